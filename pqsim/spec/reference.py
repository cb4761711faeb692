"""The key tables of the manual, made from the models' docstrings.

`python -m pqsim.spec.reference docs/scenario.md` rewrites that page below its marker.
"""

import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_origin

from pydantic import TypeAdapter

from pqsim.spec.base import Spec, choices, fields, is_model, kind_under, members
from pqsim.spec.catalogue import catalogue
from pqsim.spec.hardware import Part
from pqsim.spec.parameters import Parameters, SessionParameters
from pqsim.spec.scenario import Scenario
from pqsim.spec.schema import defaults

MARKER = "<!-- Generated from here on by: python -m pqsim.spec.reference docs/scenario.md -->"

_PLAIN = {float: "number", str: "text", bool: "true or false", int: "count", Any: "any value"}


def refreshed(page: str) -> str:
    """A page with its hand-written part kept and the rest made anew."""
    sections = [_section(model) for model in _models(Scenario, set())]
    return "\n\n".join([page.partition(MARKER)[0] + MARKER, "## Keys", *sections, "## Catalogue", *_parts()]) + "\n"


def _models(kind: Any, seen: set[type[Spec]]) -> Iterator[type[Spec]]:
    """Every model that a type leads to, each before its own parts."""
    if get_origin(kind) in (dict, tuple):
        yield from _models(kind_under(kind, ""), seen)
    elif is_model(kind) and kind not in seen:
        seen.add(kind)
        yield kind
        for key in fields(kind):
            yield from _models(kind_under(kind, key), seen)


def _section(model: type[Spec]) -> str:
    text = " ".join(inspect.cleandoc(model.__doc__ or "").split())
    keys = dict(fields(model))
    keys.pop("unmodelled", None)
    if model is Parameters:
        text += f" All the {_link(SessionParameters)} may be set here too."
        keys = {key: field for key, field in keys.items() if key not in fields(SessionParameters)}
    if model.shorthand and not issubclass(model, Part):
        text += f" A bare value stands for `{model.shorthand}`."
    written = defaults(model)
    rows = []
    for key, field in keys.items():
        inner = kind_under(model, key)
        default = "required" if field.is_required() else f"`{_yaml(written[key])}`" if key in written else ""
        meaning = field.description or (inner.__doc__.partition("\n")[0] if is_model(inner) else "")
        rows.append((f"`{key}`", _describe(field.rebuild_annotation()), default, meaning))
    return f"### {model.__name__}\n\n{text}\n\n{_table(('Key', 'Value', 'Default', 'Meaning'), rows)}"


def _describe(annotation: Any) -> str:
    """What a key takes, in words."""
    return " or ".join(_describe_member(member, annotation) for member in members(annotation))


def _describe_member(member: Any, annotation: Any) -> str:
    if is_model(member):
        return _link(member)
    if words := choices(member):
        return ", ".join(f"`{word}`" for word in words)
    if member in (int, float, str) or get_origin(member) is tuple:
        # Only the JSON Schema still knows that an int is a size.
        schema = TypeAdapter(annotation).json_schema()
        titles = [option["title"] for option in (schema, *schema.get("anyOf", ())) if "title" in option]
        if titles and (get_origin(member) is not tuple or len(members(annotation)) == 1):
            return str(titles[0])
    if get_origin(member) in (dict, tuple):
        inner = member.__args__[get_origin(member) is dict]
        return f"{'mapping' if get_origin(member) is dict else 'list'} of {_describe(inner)}"
    return _PLAIN[member]


def _parts() -> Iterator[str]:
    for kind, parts in catalogue().items():
        rows = []
        for name, part in parts.items():
            figures = ", ".join(f"{key} {value}" for key, value in part.items() if key != "source")
            if kind != "adapter" or name not in catalogue()["controller"]:
                rows.append((f"`{name}`", figures, part["source"]))
        note = "Every controller's name serves too.\n\n" if kind == "adapter" else ""
        yield f"### {kind.capitalize()}s\n\n{note}{_table(('Name', 'Figures', 'Source'), rows)}"


def _link(model: type[Spec]) -> str:
    return f"[{model.__name__}](#{model.__name__.lower()})"


def _yaml(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
