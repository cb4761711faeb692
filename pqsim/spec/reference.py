"""The key tables of the manual, made from the models' docstrings.

`python -m pqsim.spec.reference docs/scenario.md` rewrites that page below its marker.
"""

import sys
from collections.abc import Iterator
from datetime import time
from pathlib import Path
from typing import Any, get_origin

from pydantic import TypeAdapter

from pqsim.spec.base import Spec, choices, fields, is_model, kind_under, members
from pqsim.spec.catalogue import Listed, catalogue
from pqsim.spec.display import inline_yaml
from pqsim.spec.keys import child
from pqsim.spec.plan import Step
from pqsim.spec.scenario import Design, Scenario
from pqsim.spec.schema import defaults, descriptions

MARKER = "<!-- Generated from here on by: python -m pqsim.spec.reference docs/scenario.md -->"

_HEADER = ("Key", "Value", "Default", "Meaning")
_PLAIN = {float: "number", str: "text", bool: "true or false", int: "count", Any: "any value"}

Row = tuple[str, ...]


def refreshed(page: str) -> str:
    """A page with its hand-written part kept and the rest made anew."""
    return "\n\n".join([page.partition(MARKER)[0] + MARKER, "## Keys", *_sections(), "## Catalogue", *_parts()]) + "\n"


def _sections() -> Iterator[str]:
    """A table for each top-level key that has keys of its own, and one for the steps of a plan."""
    keys = _Keys()
    sections = [key for key in fields(Scenario) if _model_in(kind_under(Scenario, key))]
    plain = [row for key in fields(Scenario) if key not in sections for row in keys.rows(Scenario, key)]
    yield _table(_HEADER, plain + [row for key in fields(Design) for row in keys.rows(Design, key)])
    for key in sections:
        (name, _, required, meaning), *rows = keys.rows(Scenario, key)
        prefix = name.strip("*`") + "."
        rows = [(inner.replace(f"`{prefix}", "`"), *rest) for inner, *rest in rows]
        yield f"### {key}\n\n{name}{' is required' if required else ''}. {meaning}\n\n{_table(_HEADER, rows)}"
        if key == "statements":
            steps = [row for name in fields(Step) for row in keys.rows(Step, name)]
            yield f"### Steps\n\n{_summary(Step)}\n\n{_table(_HEADER, steps)}"


class _Keys:
    """Lists dotted keys. One that models share is described where it first comes, and only named after that."""

    def __init__(self) -> None:
        self._places: dict[tuple[type, str], str] = {}

    def rows(self, model: type[Spec], key: str, parent: str = "") -> Iterator[Row]:
        """A key's row, and those of the keys under it."""
        model.model_rebuild()  # to resolve forward references; it replaces the fields, so `fields` may be stale
        field = dict(zip(fields(model), model.model_fields.values(), strict=True))[key]
        kind = kind_under(model, key)
        path = child(parent, key)
        written = defaults(model).get(key)
        default = "required" if field.is_required() else "" if written is None else f"`{inline_yaml(written)}`"
        meaning = descriptions(model).get(key, "")
        if not (inner := _model_in(kind)):
            yield f"`{path}`", _describe(field.rebuild_annotation()), default, meaning
            return
        path += {dict: ".NAME", tuple: ".N"}.get(get_origin(kind), "")
        by_place: dict[str, list[str]] = {}
        for name in _listed_keys(inner):
            by_place.setdefault(self._places.setdefault((_owner(inner, name), name), path), []).append(name)
        own = by_place.pop(path, [])
        shared = [f"As for `{place}`: {', '.join(f'`{n}`' for n in names)}." for place, names in by_place.items()]
        is_new = self._places.setdefault((inner, ""), path) == path
        meaning = " ".join(filter(None, [_summary(inner) if is_new else "", meaning, *shared]))
        yield f"**`{path}`**", _short_form(inner), default, meaning
        for name in own:
            yield from self.rows(inner, name, path)


def _model_in(kind: Any) -> type[Spec] | None:
    """The model that a key holds one or several of. Steps have a table of their own."""
    inner = kind_under(kind, "") if get_origin(kind) in (dict, tuple) else kind
    return inner if is_model(inner) and inner is not Step else None


def _short_form(model: type[Spec]) -> str:
    if issubclass(model, Listed):
        return "keys, or just a catalogue name"
    return f"keys, or just `{model.shorthand}`" if model.shorthand else ""


def _listed_keys(model: type[Spec]) -> list[str]:
    return [key for key in fields(model) if key != "unmodelled"]


def _owner(model: type[Spec], key: str) -> type:
    """The class that brought a key in."""
    return next(each for each in reversed(model.__mro__) if is_model(each) and key in fields(each))


def _summary(model: type[Spec]) -> str:
    return " ".join((model.__doc__ or "").split())


def _describe(annotation: Any) -> str:
    """What a key takes, in words."""
    return " or ".join(dict.fromkeys(_describe_member(member, annotation) for member in members(annotation)))


def _describe_member(member: Any, annotation: Any) -> str:
    if member == tuple[Step, ...]:
        return "[steps](#steps)"
    if words := choices(member):
        return ", ".join(f"`{word}`" for word in words)
    if member in (int, float, str, time) or get_origin(member) is tuple:
        # Only the JSON Schema still knows that an int is a size.
        schema = TypeAdapter(annotation).json_schema()
        titles = [option["title"] for option in (schema, *schema.get("anyOf", ())) if "title" in option]
        if titles and (get_origin(member) is not tuple or len(members(annotation)) == 1):
            return str(titles[0])
    if get_origin(member) in (dict, list, tuple):
        inner = member.__args__[1 if get_origin(member) is dict else 0]
        return f"{'mapping' if get_origin(member) is dict else 'list'} of {_describe(inner)}"
    return _PLAIN[member]


def _parts() -> Iterator[str]:
    for kind, parts in catalogue().items():
        rows = []
        for name, part in parts.items():
            figures = ", ".join(f"{key} {inline_yaml(value)}" for key, value in part.items() if key != "source")
            if kind != "adapter" or name not in catalogue()["controller"]:
                rows.append((f"`{name}`", figures, part["source"]))
        note = "Every controller's name serves too.\n\n" if kind == "adapter" else ""
        title = "Processor" if kind == "cpu" else kind.capitalize()
        yield f"### {title}s\n\n{note}{_table(('Name', 'Figures', 'Source'), rows)}"


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
