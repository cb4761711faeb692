"""A compiled statement: phases that run one after another, each a chain of stages joined by table queues.

A stage says how much work each of its processes has in all. The one server loop then does that work in step with
the stage's input, whatever the operation was.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqsim.oracle.storage.dictionary import Stored
from pqsim.oracle.storage.layout import Segment

PerServer = NDArray[np.float64]
"""A number for each process of a stage."""
Order = Literal["random", "sequential", "log"]
"""Where requests go. A log is one sequential stream that all processes share."""
CacheUse = Literal["no", "passing", "kept"]
"""Whether a scan reads direct, passes through the buffer cache, or leaves its blocks there."""


class Placement(NamedTuple):
    """The nodes that an execution runs on."""

    coordinator: int
    servers: tuple[int, ...] = ()  # for each server of a set; empty when serial

    @property
    def dop(self) -> int:
        return len(self.servers) or 1


class Conditions(NamedTuple):
    """What an execution finds when it starts, and is compiled for."""

    placement: Placement
    mostly_cached: frozenset[Stored] = frozenset()  # of the tables that it scans
    bound_bytes: float = math.inf  # on every automatic work area


@dataclass(eq=False)
class Line:
    """A line of the plan, with its totals over all servers."""

    operation: str
    name: str = ""
    rows: float = 0
    cycles: float = 0


@dataclass(eq=False)
class Allocation:
    """Space that is taken when a phase first needs it: a spill, or a segment being built."""

    tablespace: str
    error: str  # the ORA- code if it does not fit
    is_temp: bool
    line: Line
    size_bytes: float = 0


@dataclass(eq=False)
class Area:
    """The work areas of one operation, one in each process."""

    kind: Literal["sort", "hash"]
    line: Line
    nodes: tuple[int, ...]
    needed_bytes: PerServer
    limit_bytes: float
    passes: int
    temp: Allocation
    owner: tuple["ServerSet | None", int]  # the processes that hold it: their set, and the number of the first in it
    growth: float = 1  # how many times more it would have to hold if no step before it spilled
    data_bytes: float = 0  # of the rows themselves, in its fullest process
    copies: int = 1  # of the same rows, which a broadcast gives to every server

    @property
    def most_bytes(self) -> float:
        """What its fullest process needs for the statement to run without spills."""
        return float(self.needed_bytes.max()) * self.growth

    @property
    def held_bytes(self) -> PerServer:
        return np.minimum(self.needed_bytes, self.limit_bytes)


@dataclass(frozen=True, eq=False)
class Io:
    """Reads or writes that go with a stage's rows."""

    target: Segment | Allocation
    write: bool
    request_bytes: int
    wait_event: str
    batch: int = 1  # requests issued together
    asynchronous: bool = False  # the process works on while they are in flight
    order: Order = "random"
    cached: Stored | None = None  # blocks of this that the buffer cache holds are not read
    by_writer: bool = False  # the process only dirties buffers, and the database writer writes them
    by_chance: bool = False  # the counts are means, and each execution makes a whole number of batches


@dataclass(frozen=True, eq=False)
class Hold:
    """A lock or latch that a stage takes again and again."""

    lock: Literal["space transaction", "cache latch", "other"]  # nobody queues for the last, which is a measured wait
    cycles: float = 0
    hold_s: float = 0


class IoDemand(NamedTuple):
    """How often each process of a stage does something."""

    request: Io | Hold
    counts: PerServer
    line: Line


@dataclass(frozen=True, eq=False)
class TableScan:
    """Granules of a segment, as a stage's source."""

    stored: Stored
    segment: Segment  # what pruning left of it
    line: Line
    shares: tuple[float, ...]  # of granules that are read whole; empty for block granules
    read_bytes: int
    depth: int
    asynchronous: bool
    through_cache: CacheUse
    cycles: PerServer  # the scan's own, which every block costs whether or not its rows are wanted
    wanted_share: float  # the rows kept all lie in this last share of the segment
    offload_cycles: float  # spent in the storage, in all
    returned_share: float  # of the bytes read, that travel on from the controller
    partitions: tuple[float, ...]  # the share of each in the segment


class ServerSet:
    """One of the two sets of a DFO tree. Subplans start with their own, and a join merges them.

    It is a node of a union-find structure: `become` is the union, and `identity` the find.
    """

    def __init__(self) -> None:
        self._same_as: ServerSet | None = None
        self._opposite: ServerSet | None = None

    @property
    def identity(self) -> "ServerSet":
        server_set = self
        while server_set._same_as:
            server_set = server_set._same_as
        return server_set

    def opposite(self) -> "ServerSet":
        me = self.identity
        if me._opposite is None:
            me._opposite = ServerSet()
            me._opposite._opposite = me
        return me._opposite.identity

    def become(self, other: "ServerSet") -> None:
        pairs = (self.identity, other.identity), (self.opposite(), other.opposite())
        for mine, theirs in pairs:
            if mine is not theirs:
                mine._same_as = theirs


@dataclass(eq=False)
class Stage:
    """What one server set, or the coordinator, does during a phase.

    Its source is a scan, the table queue from the stage before it, or else rows that it holds or fetches itself.
    """

    server_set: ServerSet | None  # None for the coordinator, or for loaders
    nodes: tuple[int, ...]
    input_bytes: PerServer
    input_rows: PerServer
    activity: str
    scan: TableScan | None = None
    charges: list[PerServer] = field(default_factory=list)  # cycles
    demands: list[IoDemand] = field(default_factory=list)
    page_touches: float = 0  # random touches of pageable memory, by all processes
    sent_bytes: PerServer | None = None
    sent_rows: PerServer | None = None
    queue: Line | None = None  # the PX SEND that it ends in
    setup_cycles: float = 0  # of each process, before its first row

    @cached_property
    def cycles(self) -> list[float]:
        """Each process's CPU work, a scan's own apart. Read it only once the plan is compiled."""
        return np.asarray(sum(self.charges, np.zeros(len(self.nodes)))).tolist()  # type: ignore[no-any-return]


@dataclass(eq=False)
class Phase:
    """Stages that run at the same time."""

    stages: list[Stage]
    areas: list[Area] = field(default_factory=list)
    allocations: list[Allocation] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    in_turn: bool = False  # the first stage's servers run one at a time, to keep their rows in order

    @cached_property
    def buffered_requests(self) -> list[tuple[Io, float]]:
        """Its I/O that goes through the buffer cache, each with its count over all processes."""
        demands = (demand for stage in self.stages for demand in stage.demands)
        return [
            (io, float(counts.sum())) for io, counts, _ in demands if isinstance(io, Io) and (io.cached or io.by_writer)
        ]

    @cached_property
    def pageable_nodes(self) -> list[int]:
        """Those on which it touches memory that could be paged out."""
        return sorted({node for stage in self.stages if stage.page_touches for node in stage.nodes})

    @cached_property
    def redo_bytes(self) -> float:
        demands = (demand for stage in self.stages for demand in stage.demands)
        return sum(
            float(counts.sum()) * io.request_bytes
            for io, counts, _ in demands
            if isinstance(io, Io) and io.order == "log"
        )


@dataclass(frozen=True, eq=False)
class Program:
    """A statement compiled for one placement and one memory bound."""

    placement: Placement
    phases: tuple[Phase, ...]
    lines: tuple[Line, ...]
    areas: tuple[Area, ...]
    sets: dict[ServerSet, tuple[int, int]]  # each set's number, and its DFO tree's
    kind: str  # Queries, DML or DDL, as V$PQ_SYSSTAT counts it
    rows: float
    peak_areas: dict[int, list[float]]  # by node: the work areas held at the fullest moment
    fullest_process: list[Area]  # those that one process holds together, where they need most
    memory_bytes: dict[int, float]  # by node: the work areas then, and I/O buffers
    retained_bytes: float  # that the session keeps afterwards
    message_buffer_bytes: float  # on each node that has servers

    @cached_property
    def set_widths(self) -> tuple[int, ...]:
        """The servers of each set, by its number: the highest DOP of the DFO trees that use it."""
        widths: dict[int, int] = {}
        for stage in (stage for phase in self.phases for stage in phase.stages):
            if stage.server_set:
                number = self.sets[stage.server_set][0]
                widths[number] = max(widths.get(number, 0), len(stage.nodes))
        return tuple(widths[number] for number in sorted(widths))

    @property
    def trees(self) -> int:
        return len({tree for _, tree in self.sets.values()})
