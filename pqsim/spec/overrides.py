"""Dotted keys and their values, as after `--set`, merged into a scenario by the same rules as a later file."""

from collections.abc import Iterator, Mapping
from typing import Any, get_origin

from pqsim.spec import limits
from pqsim.spec.base import fields, is_model, kind_under
from pqsim.spec.errors import InputError, quoted, unknown
from pqsim.spec.input_files import Document
from pqsim.spec.keys import as_text, canonical, child, forget, walk
from pqsim.spec.merging import merge
from pqsim.spec.parsing import NULLS, parse_yaml
from pqsim.spec.plan import Step
from pqsim.spec.scenario import Scenario

SET = "--set"
"""The origin of a setting that no file holds."""


def apply(
    document: Document, settings: Mapping[str, Any], origins: Mapping[str, str] | None = None, source: str = SET
) -> None:
    """Changes a scenario's document by dotted keys. A setting comes from `source`, unless `origins` has its place."""
    for key, value in settings.items():
        origin = (origins or {}).get(key, source)
        if not isinstance(key, str) or not all(key.split(".")) or not key.isprintable() or len(key) > limits.KEY_LENGTH:
            raise InputError(f"{origin}: {quoted(key)} is not a dotted key such as hardware.cpu.cores")
        value = as_text(_parsed(value, f"{origin}: {key}"), key.lower())
        if key != "dop" and key.partition(".")[0] not in fields(Scenario) and (meant := _keys_ending_in(key, document)):
            raise InputError(f"{origin}: unknown key {quoted(key)}; write it in full, as {' or '.join(meant[:3])}")
        if key == "dop":
            origin = "--dop" if origin == SET else origin
            statements = document.data.get("statements")
            if not isinstance(statements, dict):
                continue  # Validation will say what is wrong with them.
            key = "statements"
            value = {name: {"dop": value} for name in statements if statements[name]}
        document.data = _Override(document.origins, value, origin).put(Scenario, document.data, "", key.split("."))


def _keys_ending_in(end: str, document: Document) -> list[str]:
    """The dotted keys, given or not, that a short one may stand for."""

    def keys(kind: Any, node: Any, key: str) -> Iterator[str]:
        node = kind.long_form(node) if is_model(kind) else node
        node = {str(at): item for at, item in enumerate(node)} if isinstance(node, list) else node
        inside = node if isinstance(node, dict) else {}
        for name in fields(kind) if is_model(kind) and kind is not Step else inside:
            yield (inner_key := child(key, name))
            yield from keys(kind_under(kind, name), inside.get(name) or _default_entries(kind, name), inner_key)

    return [key for key in keys(Scenario, document.data, "") if key.endswith(f".{end.lower()}")]


def _parsed(value: Any, label: str) -> Any:
    """Text is read as YAML only where it looks like it, so that `50% #1` or `a: b` needs no quotes."""
    if not isinstance(value, str):
        return value
    text = value.strip().encode(errors="replace").decode()  # A command line may hold bytes that are not text.
    is_yaml = text.startswith(("[", "{", '"', "'")) or text in NULLS
    return parse_yaml(text, label)[0] if is_yaml else text


class _Override:
    """Puts one value at a dotted key. The mappings and lists on the way are copied, never changed."""

    def __init__(self, origins: dict[str, str], value: Any, origin: str) -> None:
        self._origins = origins
        self._value = value
        self._origin = origin

    def put(self, kind: Any, node: Any, key: str, path: list[str]) -> Any:
        node = kind.long_form(node) if is_model(kind) else node
        if isinstance(node, list):
            return self._put_in_list(kind, node, key, path)
        if node is None and (is_model(kind) or get_origin(kind) is dict or kind is Any):
            node = {}
        if not isinstance(node, dict):
            raise self._error(key, f"has no key {quoted(path[0])} inside it; set it as a whole")
        name, rest = self._name(kind, node, key, path)
        inner_key = child(key, name)
        if rest:
            self._origins.setdefault(inner_key, self._origin)
            # An entry that is added whole takes the place of the default ones, as it would in a file.
            defaults = _default_entries(kind, name)
            inner = node.get(name) or (defaults if len(rest) > 1 or rest[0] in (defaults or ()) else None)
            return node | {name: self.put(kind_under(kind, name), inner, inner_key, rest)}
        merged = merge(kind, node, {name: self._value}, key, self._origins)
        self._record_origin(inner_key)
        return merged

    def _name(self, kind: Any, node: dict[str, Any], key: str, path: list[str]) -> tuple[str, list[str]]:
        """The next key on the path, and the rest of the path."""
        if get_origin(kind) is not dict:
            return canonical(key, path[0]), path[1:]
        for length in range(len(path), 0, -1):  # A name may have dots of its own, as in `sh.sales`.
            if (name := ".".join(path[:length])) in node:
                return name, path[length:]
        if len(path) > 1 or (is_model(kind_under(kind, path[0])) and not isinstance(self._value, dict)):
            advice = f" (to add one, set {child(key, 'NAME')} to a whole mapping)"
            raise self._error(child(key, ".".join(path)), unknown("name", path[0], node) + advice)
        return path[0], []

    def _put_in_list(self, kind: Any, node: list[Any], key: str, path: list[str]) -> list[Any]:
        if path[0] not in map(str, range(len(node))):
            raise self._error(child(key, path[0]), f"no such item; the list has {len(node)}, numbered from 0")
        index = int(path[0])
        inner_key = child(key, path[0])
        if path[1:]:
            items = [self.put(kind_under(kind, path[0]), node[index], inner_key, path[1:])]
        elif self._value is None:
            items = []
            self._renumber_origins(node, key, index)
        else:
            items = [self._value]
            forget(node[index], inner_key, self._origins)
            self._record_origin(inner_key)
        return [*node[:index], *items, *node[index + 1 :]]

    def _renumber_origins(self, node: list[Any], key: str, deleted: int) -> None:
        """Renumbers the origins of the items after a deleted one."""
        forget(node[deleted], child(key, deleted), self._origins)
        for index in range(deleted + 1, len(node)):
            old = child(key, index)
            new = child(key, index - 1)
            for inner_key, _ in walk(node[index], old):
                if inner_key in self._origins:
                    self._origins[new + inner_key.removeprefix(old)] = self._origins.pop(inner_key)

    def _record_origin(self, key: str) -> None:
        for inner_key, _ in walk(self._value, key):
            self._origins.setdefault(inner_key, self._origin)

    def _error(self, key: str, problem: str) -> InputError:
        return InputError(f"{self._origin}: {key}: {problem}")


def _default_entries(kind: Any, name: str) -> dict[str, Any] | None:
    """What a mapping holds when no file gives it: a setting may change the default tablespace."""
    default = fields(kind)[name].default if is_model(kind) and name in fields(kind) else None
    return as_text(default) if isinstance(default, dict) else None
