"""A scenario in the making, with what had to be assumed and what was left out, and its text as commented YAML."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pqsim.importers.awr.interval import Interval
from pqsim.importers.monitor import Report
from pqsim.importers.plans.printed_plan import Plan
from pqsim.spec.display import format_rate, format_seconds, format_size, inline_yaml
from pqsim.spec.keys import section

Key = tuple[str | int, ...]

_WIDTH = 118
_BULLET = textwrap.TextWrapper(_WIDTH, initial_indent="# - ", subsequent_indent="#   ")
_COMMENT = textwrap.TextWrapper(_WIDTH, initial_indent="# ", subsequent_indent="# ")
_PLAIN = re.compile(r"[^\W\d][\w$]*|\d[\d.]* ?(%|[A-Za-z]{1,3}(/s)?)")
_OTHER_MEANINGS = re.compile(r"(?i)true|false|yes|no|on|off|null|0[xob].*")


class Note(NamedTuple):
    subject: str
    text: str


class TableQueue(NamedTuple):
    """What V$PQ_TQSTAT shows of one."""

    name: str
    """As plans have it: `:TQ10002`."""
    consumer_rows: tuple[float, ...]
    """For each server; empty if the coordinator got them."""
    producers: int
    rows: float
    size_bytes: float


@dataclass
class Draft:
    """Importers write to it. Plans wait in it until every file is read, since others may know their tables."""

    scenario: dict[str, Any] = field(default_factory=dict)
    comments: dict[Key, str] = field(default_factory=dict)
    assumed: list[Note] = field(default_factory=list)
    unmodelled: list[Note] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Those assumptions about a plan that can change its result many times over, which a run repeats."""
    advice: list[str] = field(default_factory=list)
    """What the user should do for a better import."""
    plans: list[Plan] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    intervals: list[Interval] = field(default_factory=list)
    """Of AWR and Statspack reports, one for each."""
    queues: list[TableQueue] = field(default_factory=list)
    benchmark_tools: list[str] = field(default_factory=list)
    """Those that measured the storage."""
    benchmark_notes: set[Note] = field(default_factory=set)
    """Those of `assumed` that hold only while the storage is a benchmark's."""

    def section(self, *key: str) -> dict[str, Any]:
        """The mapping under a key, made if need be."""
        mapping = self.scenario
        for name in key:
            mapping = mapping.setdefault(name, {})
        return mapping

    def get(self, *key: str) -> Any:
        """What is under a key, or None."""
        value: Any = self.scenario
        for name in key:
            value = (value or {}).get(name)
        return value

    def put(self, key: tuple[str, ...], value: Any, comment: str = "") -> None:
        self.section(*key[:-1])[key[-1]] = value
        self.comments[key] = comment

    def assume(self, subject: str, text: str) -> None:
        self.assumed.append(Note(subject, text))

    def omit(self, subject: str, text: str) -> None:
        self.unmodelled.append(Note(subject, text))


def completed(scenario: Mapping[str, Any]) -> dict[str, Any]:
    """With placeholder storage and a placeholder statement where it has none, so that it can be validated."""
    storage = {"any": {"disks": 3, "disk": {"transfer_rate": "1 GB/s"}}}
    statements = {"any": {"plan": [{"recover": {"redo": 1}}]}}
    return {"statements": statements, **scenario, "hardware": {"storage": storage} | section(scenario, "hardware")}


def size_text(size_bytes: float) -> str:
    return format_size(round(size_bytes)).replace(",", "")


def table_keys(size_bytes: float, rows: int | None) -> dict[str, Any]:
    """A stand-in, or stale statistics, may have more rows than bytes. A scenario takes that only with a row size."""
    is_packed = (rows or 0) > 0.99 * size_bytes  # the size is written to three figures
    return {"size": size_text(size_bytes), "rows": rows} | ({"row_size": 1} if is_packed else {})


def rate_text(bytes_per_s: float) -> str:
    return format_rate(bytes_per_s).replace(",", "")


def time_text(time_s: float) -> str:
    return f"{time_s:.0f} s" if time_s >= 100 else format_seconds(time_s).replace(",", "")


def share_text(share: float) -> str:
    return f"{100 * min(1, max(1e-15, share)):.4g}%"


def to_yaml(draft: Draft) -> str:
    """Text that loads to `draft.scenario`, with comments, which PyYAML cannot write: beside keys, and at the end."""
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
        head = f"- {name}:"
        key = (*key, name)
    if _fits_a_line(value, key):
        yield f"{head} {inline_yaml(value, _scalar)}{comment}"
        return
    yield head + comment
    indent = "    " if head.startswith("- ") else "  "
    for name, item in value.items() if isinstance(value, dict) else enumerate(value):
        inner_head = f"{_scalar(name)}:" if isinstance(value, dict) else "-"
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


def _scalar(value: object) -> str:
    """Quoted wherever YAML could read it as something else."""
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    if isinstance(value, str) and _PLAIN.fullmatch(value) and not _OTHER_MEANINGS.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def _one_line(text: str) -> str:
    return text if text.isprintable() else "".join(letter if letter.isprintable() else "?" for letter in text)
