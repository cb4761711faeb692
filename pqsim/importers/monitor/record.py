"""Everything that a SQL Monitor report measured. None stands for a figure that the report lacks."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from pqsim.importers.plans.record import Plan


@dataclass(frozen=True)
class Usage:
    """What one process used, or all of them together. Oracle leaves out what is zero."""

    database_s: float = 0
    """Time spent working or in a wait that is not idle. Oracle calls it elapsed time, but it is not wall time."""
    cpu_s: float = 0
    waits_s: Mapping[str, float] = field(default_factory=dict)
    """By class: `io`, `application`, `concurrency`, `cluster` and `other`."""
    read_bytes: float = 0
    """Temp included. 11.1 counts blocks, which are taken to be of 8k."""
    written_bytes: float = 0
    activity: Mapping[str, int] = field(default_factory=dict)
    """Samples, each a second of one process, by wait event or `plans.record.CPU`."""


@dataclass(frozen=True)
class Process:
    name: str
    instance: int
    server_set: int | None
    """From 1; None for the coordinator."""
    usage: Usage
    tree: int = 1


@dataclass(frozen=True)
class Report:
    elapsed_s: float | None
    """Wall time."""
    dop: int | None
    """As granted; 1 when serial."""
    servers: int | None
    """0 when serial."""
    servers_requested: int | None
    total: Usage
    processes: tuple[Process, ...]
    plan: Plan
    """With each line's own figures."""
    has_other_plans: bool = False
    """Its text also held plans that are no part of it."""

    @property
    def cpu_s(self) -> float:
        return self.total.cpu_s

    @property
    def servers_by_node(self) -> dict[int, int]:
        """By instance number."""
        return dict(sorted(Counter(each.instance for each in self.processes if each.server_set).items()))

    @property
    def nodes(self) -> int:
        return len(self.servers_by_node) or 1

    @property
    def temp_bytes(self) -> float:
        """The most that each line held, added up."""
        return sum(line.temp_bytes or 0 for line in self.plan.lines)


def completed(report: Report, status: str, started: str, refreshed: str) -> Report:
    """A report with what it only implies filled in, and with its totals in its plan."""
    plan, total = report.plan, report.total
    if not total.database_s:  # a fragment without its totals
        total = _with_sums(total, [each.usage for each in report.processes])
    servers = report.servers or sum(report.servers_by_node.values()) or None
    sets = Counter((each.tree, each.server_set) for each in report.processes if each.server_set)
    dop = report.dop or max(sets.values(), default=None)
    if dop is None and servers is None:
        starts = [line.starts for line in plan.lines if line.operation.startswith(("PX SEND QC", "PX BLOCK"))]
        if all(count is not None and count <= 1 for count in starts):
            dop, servers = 1, 0
    elapsed_s = report.elapsed_s or _seconds_between(started, refreshed) or (total.database_s if dop == 1 else None)
    # What was written to temp is read back at least once.
    scanned_bytes = total.read_bytes - (total.written_bytes if report.temp_bytes else 0)
    plan = replace(
        plan,
        dop=dop or plan.dop,
        cpu_s=total.cpu_s or None,
        scanned_bytes=scanned_bytes if scanned_bytes > 0 else None,
        is_partial=any(word in status.upper() for word in ("EXECUTING", "ERROR", "QUEUED")),
    )
    return replace(report, elapsed_s=elapsed_s, dop=dop, servers=servers, total=total, plan=plan)


def _with_sums(total: Usage, parts: list[Usage]) -> Usage:
    return replace(
        total,
        database_s=sum(each.database_s for each in parts),
        cpu_s=total.cpu_s or sum(each.cpu_s for each in parts),
        read_bytes=total.read_bytes or sum(each.read_bytes for each in parts),
        written_bytes=total.written_bytes or sum(each.written_bytes for each in parts),
    )


def _seconds_between(*moments: str) -> float | None:
    try:
        first, last = (datetime.strptime(moment.strip(), "%m/%d/%Y %H:%M:%S") for moment in moments)
    except ValueError:
        return None
    return max(0, (last - first).total_seconds())
