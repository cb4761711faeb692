"""The kinds of work that share the machine, and the mixes of them that run at one time.

Each advances in units: a whole phase, a call, or a request.
"""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from pqsim.model.execution.granules import reads_files_in_turn
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.oracle.program import Allocation, Io, Phase
from pqsim.oracle.site import Cursor
from pqsim.oracle.storage.dictionary import Stored
from pqsim.oracle.storage.layout import Segment

_numbers = count()

MissShares = dict[tuple[Stored, bool], float]
"""The share that must come from disk, for each table or index and for whether it is read in order."""


@dataclass(eq=False, kw_only=True)
class Load:
    name: str  # shared by loads that differ only in degree, such as a phase with a cold cache and with a warm one
    job: str
    think_s: float = 0  # between two units
    arrivals_per_s: float = 0  # if units come whether or not earlier ones have ended
    most_at_once: float = math.inf  # of those
    segments: tuple[Segment, ...] = ()  # that it reads or writes
    number: int = field(default_factory=lambda: next(_numbers))  # only to keep a mix in order


@dataclass(eq=False, kw_only=True)
class PhaseLoad(Load):
    """The first of some like phases, which stands for them all."""

    work: PhaseWork
    home: int

    @property
    def scans_files_in_turn(self) -> bool:
        scan = self.work.phase.stages[0].scan
        return bool(scan and reads_files_in_turn(scan, self.work.release))

    @property
    def scanned_tablespace(self) -> str | None:
        scan = self.work.phase.stages[0].scan
        return scan.segment.tablespace if scan else None


@dataclass(eq=False, kw_only=True)
class CallLoad(Load):
    """A job's short statements."""

    shares: dict[Cursor, float]
    homes: tuple[int, ...]
    miss_shares: MissShares
    memory_bytes: tuple[float, ...]  # in use on each node that is paging
    calls: float  # about how many there are in all
    length_s: float

    @property
    def dirties_blocks(self) -> bool:
        phases = [phase for cursor in self.shares for phase in cursor.alone.phases]
        return any(io.by_writer for phase in phases for io, _ in phase.buffered_requests)


@dataclass(eq=False, kw_only=True)
class BackgroundReads(Load):
    cpu_shares: dict[int, float]  # by node


@dataclass(eq=False, kw_only=True)
class Rebuilding(Load):
    drive: int


class Dirtying(NamedTuple):
    """One kind of block that a phase leaves for the database writers, such as a table's or its undo."""

    io: Io
    segment: Segment
    blocks: float
    homes: tuple[int, ...]  # of the processes that dirty them


@dataclass(eq=False, kw_only=True)
class DirtyBlocks(Load):
    """What phases have left for the database writers. A unit is a block on each of the nodes."""

    kinds: tuple[Dirtying, ...]
    nodes: tuple[int, ...]

    @property
    def signature(self) -> Hashable:
        return tuple((kind.segment.tablespace, kind.io.order, tuple(sorted(kind.homes))) for kind in self.kinds)


def dirty_blocks_of(work: PhaseWork) -> DirtyBlocks:
    kinds = tuple(
        Dirtying(io, work.segments[io.target] if isinstance(io.target, Allocation) else io.target, blocks, stage.nodes)
        for stage, demands in zip(work.phase.stages, work.demands, strict=True)
        for due in demands
        if isinstance(io := due.request, Io) and io.by_writer and (blocks := sum(due.counts))
    )
    return DirtyBlocks(
        name=f"dirty blocks of {max(kinds, key=lambda kind: kind.blocks).segment.tablespace}",
        job="",
        segments=tuple(kind.segment for kind in kinds),
        kinds=kinds,
        nodes=tuple(sorted({node for kind in kinds for node in kind.homes})),
    )


def segments_of(phases: Iterable[Phase], allocated: Mapping[Allocation, Segment]) -> tuple[Segment, ...]:
    stages = [stage for phase in phases for stage in phase.stages]
    targets = [demand.request.target for stage in stages for demand in stage.demands if isinstance(demand.request, Io)]
    found = [allocated.get(target) if isinstance(target, Allocation) else target for target in targets]
    return (*(stage.scan.segment for stage in stages if stage.scan), *filter(None, found))


Places = dict[Load, tuple[float, ...]]
"""For the phases that scan datafiles in turn: how far through each is, as a share."""


class Mix(NamedTuple):
    members: tuple[tuple[Load, int], ...]  # each with how many phases or sessions of it
    spent: frozenset[int]  # the token buckets that have no credits left
