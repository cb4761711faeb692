"""A scenario in the making, with what had to be assumed and what was left out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pqsim.importers.monitor import Report
from pqsim.importers.plans.record import Plan
from pqsim.spec.display import format_rate, format_seconds, format_size

Key = tuple[str | int, ...]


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
    plans: list[Plan] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    queues: list[TableQueue] = field(default_factory=list)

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
