"""Dotted keys, such as `hardware.cpu.cores`, into nested mappings and lists."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pqsim.spec.base import Spec


def as_text(value: Any, key: str = "") -> Any:
    """A Python value in the form that YAML is read into."""
    if isinstance(value, Spec):
        value = value.as_written()
    if isinstance(value, Mapping):
        names = (canonical(key, str(name)) for name in value)
        return {name: as_text(item, child(key, name)) for name, item in zip(names, value.values(), strict=True)}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [as_text(item) for item in value]
    return None if value is None else str(value)


def child(key: str, name: object) -> str:
    return f"{key}.{name}" if key else str(name)


def canonical(parent: str, name: str) -> str:
    """A key as it is compared. Only Oracle's parameters come in any letter case."""
    return name.lower() if parent.endswith(".parameters") else name


def walk(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """A value and everything inside it, each with its dotted key."""
    yield key, value
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(item, child(key, name))


def forget(value: Any, key: str, origins: dict[str, str]) -> None:
    """Drops the origins of a value and of all inside it."""
    for inner_key, _ in walk(value, key):
        origins.pop(inner_key, None)


def section(data: Any, *key: str) -> dict[str, Any]:
    """The mapping under a key; an empty one if there is none."""
    for name in key:
        data = data.get(name) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}
