"""A scenario in the making, with what had to be assumed and what was left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pqsim.importers.awr.record import Interval
from pqsim.importers.monitor import Report
from pqsim.importers.plans.record import Plan
from pqsim.spec.combining import section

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
    doubts: list[str] = field(default_factory=list)
    """Those assumptions about a plan that can change its result many times over, which a run repeats."""
    advice: list[str] = field(default_factory=list)
    """What the user should do for a better import."""
    plans: list[Plan] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    intervals: list[Interval] = field(default_factory=list)
    """Of AWR and Statspack reports, one for each."""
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


def completed(scenario: Mapping[str, Any]) -> dict[str, Any]:
    """With the least of storage and of statements where it has none, so that it can be checked."""
    storage = {"any": {"disks": 3, "disk": {"transfer_rate": "1 GB/s"}}}
    statements = {"any": {"plan": [{"recover": {"redo": 1}}]}}
    return {"statements": statements, **scenario, "hardware": {"storage": storage} | section(scenario, "hardware")}
