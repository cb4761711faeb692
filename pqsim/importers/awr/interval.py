"""What a report measured, and several reports as one. It holds no name and no SQL text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from pqsim.importers.printed_text import Unreadable
from pqsim.model.result import Load
from pqsim.spec.display import format_clock
from pqsim.spec.units import DAY_S

READ_BYTES = "physical read total bytes"
WRITTEN_BYTES = "physical write total bytes"
READS = "physical read total io requests"
WRITES = "physical write total io requests"
REDO_BYTES = "redo size"
RATES = (READ_BYTES, WRITTEN_BYTES, READS, WRITES, REDO_BYTES)
"""The statistics behind a `Load`, in its order."""

IO_WAITS = ("lookups", "batched_lookups", "reads", "writes", "temp_reads", "temp_writes", "commits", "other_io")
NON_HARDWARE_WAITS = {
    "cluster": "cluster waits",
    "locks": "locks and latches",
    "network": "the network",
    "other": "other waits",
}
"""With "scheduler", these are the groups of wait events that make up DB time."""

_SAME_MOMENT_S = 120  # instances take one snapshot within seconds of each other


class Totals(dict[str, float]):
    """Figures by name. Oracle leaves out those that are zero."""

    def __missing__(self, name: str) -> float:
        return 0

    def __add__(self, other: "Totals") -> "Totals":
        return Totals({name: self[name] + other[name] for name in (*self, *other)})


@dataclass(frozen=True)
class Sql:
    """One statement's totals. None stands for a figure that the report lacks."""

    elapsed_s: float = 0
    """Summed over its servers, if it is parallel."""
    cpu_s: float = 0
    executions: float = 0
    """Those that began in the interval."""
    blocks_read: float = 0
    requests: float | None = None
    io_wait_s: float | None = None
    hinted_dop: int = 0
    inserts: bool = False

    def __add__(self, other: "Sql") -> "Sql":
        return Sql(
            self.elapsed_s + other.elapsed_s,
            self.cpu_s + other.cpu_s,
            self.executions + other.executions,
            self.blocks_read + other.blocks_read,
            None if self.requests is None or other.requests is None else self.requests + other.requests,
            None if self.io_wait_s is None or other.io_wait_s is None else self.io_wait_s + other.io_wait_s,
            max(self.hinted_dop, other.hinted_dop),
            self.inserts or other.inserts,
        )


@dataclass(frozen=True)
class System:
    """The database, and one of its hosts."""

    database_id: str
    release: str
    threads: int
    cores: int | None = None
    memory_bytes: float | None = None
    sga_bytes: float | None = None
    block_bytes: int = 8192
    is_cluster: bool = False
    cluster_instances: int = 1
    is_multitenant: bool = False
    is_standard_edition: bool = False
    is_x86: bool = False
    parameters: Mapping[str, str] = field(default_factory=dict)
    """Only those that pqsim models."""


@dataclass(frozen=True, eq=False)
class Interval:
    """The time between two snapshots, for some instances."""

    system: System
    instances: frozenset[int]
    snapshots: tuple[int, int]
    start_s: float
    """From midnight."""
    elapsed_s: float
    db_time_s: float
    cpu_s: float
    background_cpu_s: float = 0
    host_busy: float = 0
    """The share of the hosts' CPUs."""
    statistics: Totals = field(default_factory=Totals)
    """Totals, by their names in lower case."""
    waits: Totals = field(default_factory=Totals)
    """How many there were in the foreground, by group of events."""
    waits_s: Totals = field(default_factory=Totals)
    statements: Mapping[str, Sql] = field(default_factory=dict)
    """By SQL ID. PL/SQL blocks are left out, since their figures include those of the SQL in them."""
    containers: frozenset[str] = frozenset()
    """The IDs of the pluggable databases that it is confined to."""

    @property
    def io_wait_s(self) -> float:
        return sum(self.waits_s[group] for group in IO_WAITS)

    @property
    def unaccounted_s(self) -> float:
        """DB time that is neither CPU nor a wait. Negative where they overlap."""
        return self.db_time_s - self.cpu_s - self.io_wait_s - sum(self.waits_s[each] for each in NON_HARDWARE_WAITS)


def measured(intervals: Sequence[Interval]) -> Load:
    elapsed_s = sum(each.elapsed_s for each in intervals)
    rates = (sum(each.statistics[name] for each in intervals) / elapsed_s for name in RATES)
    return Load(elapsed_s, sum(each.db_time_s for each in intervals), sum(each.cpu_s for each in intervals), *rates)


def check_compatible(report: Interval, earlier: Iterable[Interval]) -> None:
    """Refuses a report that cannot be added to those before it."""
    for other in earlier:
        if report.system.database_id != other.system.database_id:
            raise Unreadable("is of another database than the report before it; import each by itself")
        first, last = report.snapshots
        overlaps = first < other.snapshots[1] and other.snapshots[0] < last
        are_apart = report.containers and other.containers and not report.containers & other.containers
        if overlaps and report.instances & other.instances and not are_apart:
            raise Unreadable(
                f"covers the same instance and time as an earlier report, from {format_clock(report.start_s)}, "
                "which would be counted twice; give only one of them"
            )
        if overlaps and not _are_simultaneous(report, other):
            raise Unreadable("partly overlaps an earlier report; make every instance's between the same snapshots")


def timeline(reports: Sequence[Interval]) -> list[Interval]:
    """The intervals in order, with the reports of each added up.

    Each starts at its time of day, after the one before has ended.
    """
    # Those with the same snapshots are added first, since another day's report may have the same time of day.
    by_snapshots = groupby(sorted(reports, key=lambda each: each.snapshots), key=lambda each: each.snapshots)
    intervals = _add_simultaneous(each for _, same in by_snapshots for each in _add_simultaneous(same))
    end_s = 0.0
    for at, interval in enumerate(intervals):
        start_s = end_s - _SAME_MOMENT_S + (interval.start_s - end_s + _SAME_MOMENT_S) % DAY_S
        intervals[at] = replace(interval, start_s=max(start_s, end_s) if at else interval.start_s)
        end_s = intervals[at].start_s + interval.elapsed_s
    return intervals


def _add_simultaneous(reports: Iterable[Interval]) -> list[Interval]:
    intervals: list[Interval] = []
    for report in reports:
        partners = (at for at, each in enumerate(intervals) if _are_simultaneous(report, each))
        if (at := next(partners, None)) is None:
            intervals.append(report)
        else:
            intervals[at] = _added(intervals[at], report)
    return intervals


def _are_simultaneous(one: Interval, other: Interval) -> bool:
    """Statspack numbers each instance's snapshots apart, so for different instances only the clock can tell."""
    apart_s = abs((one.start_s - other.start_s + DAY_S / 2) % DAY_S - DAY_S / 2)
    are_alike = max(apart_s, abs(one.elapsed_s - other.elapsed_s)) < _SAME_MOMENT_S
    return are_alike and (one.snapshots == other.snapshots or not one.instances & other.instances)


def _added(one: Interval, other: Interval) -> Interval:
    statements = dict(one.statements)
    for sql_id, sql in other.statements.items():
        statements[sql_id] = statements[sql_id] + sql if sql_id in statements else sql
    hosts = len(one.instances), len(other.instances)
    return replace(
        one,
        instances=one.instances | other.instances,
        containers=one.containers | other.containers,
        db_time_s=one.db_time_s + other.db_time_s,
        cpu_s=one.cpu_s + other.cpu_s,
        background_cpu_s=one.background_cpu_s + other.background_cpu_s,
        host_busy=(one.host_busy * hosts[0] + other.host_busy * hosts[1]) / sum(hosts),
        statistics=one.statistics + other.statistics,
        waits=one.waits + other.waits,
        waits_s=one.waits_s + other.waits_s,
        statements=statements,
    )
