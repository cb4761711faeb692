"""A user's file: read as text, parsed to a mapping that knows each key's line, and validated as a model.

Every fault becomes one message with its file, line and key.
"""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pqsim.spec import bundled, limits
from pqsim.spec.base import Spec, choices, kind_under, members
from pqsim.spec.errors import InputError, KeyProblem, located, nearest, quoted
from pqsim.spec.keys import child
from pqsim.spec.parsing import ValueBudget, parse_yaml

# Text pasted from a web page has no-break spaces where YAML needs plain ones: in indents and after colons.
_PASTED_SPACES = re.compile(r"^[- ]*\xa0[- \xa0]*|:\xa0+", re.MULTILINE)

Model = TypeVar("Model", bound=Spec)

_EXPECTED = {
    "model_type": "a mapping of keys to values",
    "dict_type": "a mapping of names to values",
    "tuple_type": "a list",
    "list_type": "a list",
    "string_type": "a name or other text",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
}
_BOUNDS = {
    "greater_than": "more than {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than": "less than {lt}",
    "less_than_equal": "within the limit of {le}",
}


@dataclass
class Document:
    """A mapping that is not yet validated."""

    data: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    """Where each dotted key was set, as `file:line`. The key "" names the file."""

    def take(self, *keys: str) -> "Document":
        """Moves some top-level keys, those that are present, to a document of their own."""
        return Document({key: self.data.pop(key) for key in keys if key in self.data}, dict(self.origins))


def read_text(path: Path, limit_bytes: int = limits.FILE_BYTES, if_binary: str = "save it as UTF-8") -> str:
    """A user's file, in any of the usual encodings. `if_binary` is the advice for one that is in none."""
    label = bundled.label(path)
    try:
        with path.open("rb") as file:
            content = file.read(limit_bytes + 1)
    except OSError as error:
        raise InputError(f"{label}: {error.strerror}") from None
    if len(content) > limit_bytes:
        raise InputError(f"{label}: is larger than the limit of {limit_bytes // 2**20} MiB")
    # Validity must decide, not looks: by its look, UTF-8 with a euro sign passes for Windows-1252.
    text = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1, threshold=math.inf
    ).best()
    if text is None:
        raise InputError(f"{label}: is not a text file; {if_binary}")
    return str(text)


def read_yaml(path: Path, budget: ValueBudget | None = None) -> Document:
    """One file, as it stands: `extends` is not followed."""
    label = bundled.label(path)
    text = bundled.vendor_text(path) or read_text(path)
    if "\xa0" in text:
        text = _PASTED_SPACES.sub(lambda run: run[0].replace("\xa0", " "), text)
    data, origins = parse_yaml(text, label, budget)
    if not isinstance(data, dict):
        fault = "is empty" if data is None else "is not a YAML mapping"
        raise InputError(f"{label}:1: {fault}; it should have keys such as 'hardware:'")
    return Document(data, origins | {"": label})


def validate(model: type[Model], document: Document) -> Model:
    """The model, or an `InputError` with the file, line and key of the first thing wrong."""
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        findings = error.errors(include_url=False)
    key, kind = _key_and_type(model, findings[0])
    # A union reports once for each of its members. The one that got furthest is the one that the user meant.
    of_same_key = [finding for finding in findings[: len(members(kind))] if _key_and_type(model, finding)[0] == key]
    finding = max(of_same_key, key=lambda it: (len(it["loc"]), it["type"] not in ("tuple_type", "literal_error")))
    cause = finding.get("ctx", {}).get("error")
    if isinstance(cause, KeyProblem):
        raise located(document.origins, child(key, cause.key), cause.problem)
    raise located(document.origins, key, _problem(finding, choices(kind)))


def valid_or_none(model: type[Model], value: Any) -> Model | None:
    """For a look at part of a file. Any fault is reported later, with its line, when the whole is validated."""
    try:
        return model.model_validate(value)
    except ValidationError:
        return None


def _key_and_type(model: type[Spec], finding: ErrorDetails) -> tuple[str, Any]:
    """The dotted key that a finding is about, and its type."""
    key = ""
    kind: Any = model
    for name in finding["loc"]:
        if len(members(kind)) > 1:  # What follows is pydantic's name for a member of the union.
            break
        key = child(key, name)
        kind = kind_under(kind, str(name))
    return key, kind


def _problem(finding: ErrorDetails, words: list[str]) -> str:
    fault = finding["type"]
    value = finding["input"]
    context = finding.get("ctx", {})
    shown = "a mapping" if isinstance(value, dict) else "a list" if isinstance(value, list) else quoted(value)
    if fault == "missing":
        return "is required"
    if value is None:
        return "has no value, and there is nothing of that name to delete"
    if fault == "too_short":
        return "must not be empty"
    if fault == "too_long":
        return f"has more than the limit of {context['max_length']:,}"
    if fault in _BOUNDS:
        bounds = {name: f"{bound:,}".removesuffix(".0") for name, bound in context.items()}
        return f"must be {_BOUNDS[fault].format(**bounds)}, not {shown}"
    meant = nearest(value, words) if isinstance(value, str) else None
    advice = f"; did you mean {meant!r}?" if meant else ""
    if fault == "literal_error":
        return f"must be one of {', '.join(words)}, not {shown}{advice}"
    if fault in ("model_type", "dict_type") and isinstance(value, str) and re.match(r"\w+(:\S| ?=)", value):
        advice = "; write 'name: value', with a space after the colon"
    if fault in _EXPECTED:
        return f"must be {' or '.join([_EXPECTED[fault], *words])}, not {shown}{advice}"
    problem = str(context.get("error", finding["msg"]))
    return f"{problem}, or as {' or '.join(words)}" if words and "write it like" in problem else problem
