"""A draft as YAML with comments, which PyYAML cannot write."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from pqsim.importers.draft import Draft, Key, Note

_WIDTH = 118
_BULLET = textwrap.TextWrapper(_WIDTH, initial_indent="# - ", subsequent_indent="#   ")
_COMMENT = textwrap.TextWrapper(_WIDTH, initial_indent="# ", subsequent_indent="# ")
_PLAIN = re.compile(r"[^\W\d][\w$]*|\d[\d.]* ?(%|[A-Za-z]{1,3}(/s)?)")
_OTHER_MEANINGS = re.compile(r"(?i)true|false|yes|no|on|off|null|0[xob].*")


def to_yaml(draft: Draft) -> str:
    """Text that loads to `draft.scenario`, with the comments beside their keys and the notes at the end."""
    lines = ["# Written by pqsim import. Run it after a machine: pqsim run machine.yaml THIS_FILE"]
    if draft.intervals:
        lines = ["# Written by pqsim import. It has today's machine: pqsim compare THIS_FILE --machine ANOTHER"]
    elif draft.reports:
        lines.append("# It will take the measured time only once fitted: pqsim calibrate machine.yaml REPORT -o FITTED")
    lines += [line for advice in draft.advice for line in _COMMENT.wrap(advice)]
    for name, value in draft.scenario.items():
        lines += ["", *_entry(f"{name}:", value, (name,), draft.comments)]
    lines += [*_notes("Assumed", draft.assumed), *_notes("Not modelled", draft.unmodelled)]
    return "\n".join(lines if draft.scenario else [*lines, "{}"]) + "\n"


def _notes(title: str, notes: list[Note]) -> Iterator[str]:
    if notes:
        yield from ("", f"# {title}:")
    for note in notes:
        text = _one_line(f"{note.subject}: {note.text}")
        yield from [f"# - {text}"] if len(text) < _WIDTH else _BULLET.wrap(text)


def _entry(head: str, value: Any, key: Key, comments: Mapping[Key, str]) -> Iterator[str]:
    """A key or a list's dash, and its value."""
    comment = f"  # {_one_line(comments[key])}" if comments.get(key) else ""
    if head == "-" and isinstance(value, dict):  # a step
        [(name, value)] = value.items()
        head, key = f"- {name}:", (*key, name)
    if _fits_a_line(value, key):
        yield f"{head} {_inline(value)}{comment}"
        return
    yield head + comment
    indent = "    " if head.startswith("- ") else "  "
    for name, item in value.items() if isinstance(value, dict) else enumerate(value):
        inner_head = f"{_inline(name)}:" if isinstance(value, dict) else "-"
        yield from (indent + line for line in _entry(inner_head, item, (*key, name), comments))


def _fits_a_line(value: Any, key: Key) -> bool:
    if not isinstance(value, dict | list) or not value:
        return True
    if isinstance(value, list):
        return key[-1] == "after" or (key[-1] == "measured" and len(value) == 1)
    is_section = len(key) == 1 or key == ("database", "parameters")
    return not is_section and all(
        not isinstance(item, dict | list) or name in ("skew", "after", "background") for name, item in value.items()
    )


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(name)}: {_inline(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    if isinstance(value, str) and _PLAIN.fullmatch(value) and not _OTHER_MEANINGS.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def _one_line(text: str) -> str:
    return text if text.isprintable() else "".join(letter if letter.isprintable() else "?" for letter in text)
