"""Everything that a SQL Monitor report measured. None stands for a figure that the report lacks."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from pqsim.importers.plans.printed_plan import Plan, waits
from pqsim.importers.plans.tree import HOLDS_ROWS

_QUEUED = "resmgr:pq queued|statement queue"
_LEAST_IDLE_SHARE = 0.1  # of the Duration; less may be rounding, or waits between servers. A guess.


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
    """Samples, each a second of one process, by wait event or `printed_plan.CPU`."""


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
    """Wall time, less what was spent in the statement queue or waiting for the client."""
    dop: int | None
    """As granted; 1 when serial."""
    servers: int | None
    """0 when serial."""
    servers_requested: int | None
    total: Usage
    processes: tuple[Process, ...]
    plan: Plan
    """With each line's own figures."""
    queued_s: float = 0
    client_s: float = 0
    """In which no process can have been at work, so that the client had not asked for the next rows."""
    fetches: float | None = None
    sql_id: str = ""
    has_other_plans: bool = False
    """Its text also held plans that are no part of it."""

    @property
    def wall_s(self) -> float | None:
        """The report's Duration."""
        return None if self.elapsed_s is None else self.elapsed_s + self.queued_s + self.client_s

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
    plan = report.plan
    total = report.total
    if not total.database_s:  # a fragment without its totals
        total = _with_sums(total, [each.usage for each in report.processes])
    servers = report.servers or sum(report.servers_by_node.values()) or None
    sets = Counter((each.tree, each.server_set) for each in report.processes if each.server_set)
    dop = report.dop or max(sets.values(), default=None)
    if dop is None and servers is None:
        starts = [line.starts for line in plan.lines if line.operation.startswith(("PX SEND QC", "PX BLOCK"))]
        if all(count is not None and count <= 1 for count in starts):
            dop = 1
            servers = 0
    elapsed_s = report.elapsed_s or _seconds_between(started, refreshed) or (total.database_s if dop == 1 else None)
    plan = _with_temp(plan, total.written_bytes)
    scanned_bytes = max(0, total.read_bytes - _temp_read_bytes(plan, total.written_bytes))
    plan = replace(
        plan,
        dop=dop or plan.dop,
        servers=servers,
        nodes=report.nodes,
        servers_requested=report.servers_requested,
        cpu_s=total.cpu_s or None,
        scanned_bytes=scanned_bytes if scanned_bytes or total.database_s else None,
        is_monitored=True,
        is_partial=any(word in status.upper() for word in ("EXECUTING", "ERROR", "QUEUED", "FIRST")),
    )
    return _without_idle_time(replace(report, elapsed_s=elapsed_s, dop=dop, servers=servers, total=total, plan=plan))


def _with_temp(plan: Plan, written_bytes: float) -> Plan:
    """A report that lacks the column still shows, by their waits, which lines wrote to temp."""
    writes = sum(waits(line.activity, "direct path write") for line in plan.lines)
    if not (writes and written_bytes) or any(line.temp_bytes for line in plan.lines):
        return plan
    lines = (
        replace(line, temp_bytes=waits(line.activity, "direct path write temp") / writes * written_bytes or None)
        for line in plan.lines
    )
    return replace(plan, lines=tuple(lines))


def _temp_read_bytes(plan: Plan, written_bytes: float) -> float:
    """Where the lines do not say, what was written to temp was read back once."""
    if any(line.read_bytes for line in plan.lines):
        return sum(line.read_bytes or 0 for line in plan.lines if HOLDS_ROWS.match(line.operation))
    temp_bytes = sum(line.temp_bytes or 0 for line in plan.lines)
    return written_bytes if temp_bytes and _is_query(plan) else min(temp_bytes, written_bytes)


def _is_query(plan: Plan) -> bool:
    return plan.lines[0].operation.startswith("SELECT")


def _without_idle_time(report: Report) -> Report:
    """No machine would shorten it, so it must not be fitted as work."""
    if not report.elapsed_s:
        return report
    queued_s = min(report.elapsed_s, report.queued_s or waits(report.total.activity, _QUEUED))
    elapsed_s = report.elapsed_s - queued_s
    # At its slowest, the coordinator and each set's busiest server worked one after another.
    sets: dict[tuple[int, int | None], list[float]] = {}
    for each in report.processes:
        sets.setdefault((each.tree, each.server_set), []).append(each.usage.database_s)
    is_all_listed = len(report.processes) > (report.servers or 0)
    most_s = sum(map(max, sets.values())) if is_all_listed else report.total.database_s
    may_wait = _is_query(report.plan) and (report.dop == 1 or report.fetches != 1)
    is_idle = may_wait and 0 < most_s < (1 - _LEAST_IDLE_SHARE) * elapsed_s - 1  # whole seconds are rounded
    client_s = elapsed_s - most_s if is_idle else 0
    return replace(report, elapsed_s=elapsed_s - client_s, queued_s=queued_s, client_s=client_s)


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
