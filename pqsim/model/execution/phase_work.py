"""What one phase of one execution has to do, given what is in the cache and what is paged out as it begins."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pqsim.model.execution.accounts import Traffic, Use
from pqsim.model.execution.database import Database
from pqsim.model.hardware.machine import PAGE_BYTES
from pqsim.oracle.program import Allocation, Hold, Io, Line, Phase, Stage
from pqsim.oracle.site import Cursor
from pqsim.oracle.storage.dictionary import Stored
from pqsim.oracle.storage.layout import Segment

_CHUNK_BYTES = 2**20  # the most of its own rows that a process sends at one go
_FEWEST_CHUNKS = 16  # so that a process's CPU work overlaps with that of its consumers
_LONGEST_SLICE_S = 0.1  # of CPU work, after which a process passes on the rows that it has
_CONSUMER_SLICES = 4  # or sooner, if they are this many slices of work for the stages after it


class DueIo(NamedTuple):
    """An `IoDemand` as it stands when the phase begins."""

    request: Io | Hold
    counts: list[float]  # for each process
    batch: float  # requests that a process makes at one go
    line: Line | None = None  # None for paging
    is_chance: bool = False  # whether the counts are expected values, of blocks that are either read or not

    @property
    def use(self) -> Use | None:
        if not (self.line and isinstance(self.request, Io)):
            return None
        target = self.request.target
        return Use(self.line, target.tablespace, isinstance(target, Allocation) and target.is_temp)


class PhaseWork:
    """Making one claims the phase's random reads in the cache: a block is read once, by whoever wants it first."""

    def __init__(
        self,
        database: Database,
        cursor: Cursor,
        phase: Phase,
        segments: dict[Allocation, Segment],
        servers: int,
        enlists: bool,
    ) -> None:
        """Its execution has so many `servers`, which the coordinator `enlists` before the first phase."""
        self._database = database
        self.release = database.site.release
        self.cursor = cursor
        self.phase = phase
        self.segments = segments
        self.servers = servers
        self.enlists = enlists
        self._kept: list[tuple[Stored | None, float]] = []
        self.scan_miss_share = self._scan_miss_share()
        self.miss_shares = {io: self._miss_share(io, count) for io, count in phase.buffered_requests}
        nodes = database.machine.nodes
        self.paged_shares = {node: share for node in phase.pageable_nodes if (share := nodes[node].memory.paged_share)}

    def fill_cache(self) -> None:
        """Leaves in the cache what the phase has read in order, and what it has dirtied."""
        for stored, size_bytes in self._kept:
            self._database.cache.admit(stored, size_bytes)

    @cached_property
    def demands(self) -> list[list[DueIo]]:
        """For each stage."""
        return [list(self._demands(stage)) for stage in self.phase.stages]

    @cached_property
    def traffic(self) -> dict[Use, Traffic]:
        """The I/O that it is expected to do."""
        traffic: defaultdict[Use, Traffic] = defaultdict(Traffic)
        if scan := self.phase.stages[0].scan:
            size_bytes = scan.segment.size_bytes * self.scan_miss_share
            traffic[Use(scan.line, scan.segment.tablespace, False)].count(
                False, size_bytes / scan.read_bytes, size_bytes
            )
        for due in (due for demands in self.demands for due in demands):
            if (use := due.use) and isinstance(io := due.request, Io):
                traffic[use].count(io.write, sum(due.counts), sum(due.counts) * io.request_bytes)
        return traffic

    @cached_property
    def has_chance_reads(self) -> bool:
        """Whether the cache or paging makes it a matter of chance if a block is read."""
        return 0 < self.scan_miss_share < 1 or any(
            due.is_chance and any(due.counts) for each in self.demands for due in each
        )

    @cached_property
    def cached_uses(self) -> set[Use]:
        """Those of its reads that the cache may spare it."""
        uses = {due.use for each in self.demands for due in each if due.is_chance and due.use}
        if (scan := self.phase.stages[0].scan) and self.scan_miss_share < 1:
            uses.add(Use(scan.line, scan.segment.tablespace, False))
        return uses

    @property
    def io_bytes(self) -> float:
        """All of it, with paging."""
        paging = [due for demands in self.demands for due in demands if due.line is None]
        moved_bytes = sum(each.read_bytes + each.written_bytes for each in self.traffic.values())
        return moved_bytes + PAGE_BYTES * sum(sum(due.counts) for due in paging)

    @cached_property
    def own_chunks(self) -> list[int]:
        """How many chunks each process of the first stage makes of its own rows."""
        return [self._own_chunks(number) for number in range(len(self.phase.stages[0].nodes))]

    def _own_chunks(self, number: int) -> int:
        stage = self.phase.stages[0]
        chunks = 1.0
        if stage.sent_bytes is not None:
            sent_bytes = float(stage.sent_bytes[number])
            chunks = max(
                sent_bytes / _CHUNK_BYTES, min(_FEWEST_CHUNKS, sent_bytes / self.cursor.settings.message_bytes)
            )
        time_slices = stage.cycles[number] / self._database.clock_hz / self._database.scenario.hardware.cpu.time_slice_s
        slices = max(self._slices(0, number), self.slices_per_byte * float(stage.input_bytes[number]))
        return math.ceil(max(1, chunks, min(_FEWEST_CHUNKS, time_slices), slices) - 1e-6)

    @cached_property
    def slices_per_byte(self) -> float:
        """The fewest that the first stage works through its input in, so that rows trickle as real ones do."""
        stages = self.phase.stages
        input_bytes = float(stages[0].input_bytes.sum())
        own = sum(stages[0].cycles) / self._database.clock_hz / _LONGEST_SLICE_S
        later = sum(
            self._slices(position, n) for position in range(1, len(stages)) for n in range(len(stages[position].nodes))
        )
        return max(own, later / _CONSUMER_SLICES) / input_bytes if input_bytes else 0

    @cached_property
    def slices(self) -> float:
        """About how many the first stage has in all."""
        stage = self.phase.stages[0]
        numbers = range(len(stage.nodes))
        if not (scan := stage.scan):
            return sum(self.own_chunks)
        chunks = max(scan.segment.size_bytes / (scan.read_bytes * scan.depth), len(scan.shares))
        slices = max(sum(self._slices(0, number) for number in numbers), self.slices_per_byte * scan.segment.size_bytes)
        return chunks * (1 - scan.wanted_share) + chunks * scan.wanted_share * math.ceil(
            slices / (chunks * scan.wanted_share) or 1
        )

    def _slices(self, position: int, number: int) -> float:
        """That one process needs for its own CPU work and I/O."""
        cpu_s = self.phase.stages[position].cycles[number] / self._database.clock_hz
        return max([cpu_s / _LONGEST_SLICE_S, *(due.counts[number] / due.batch for due in self.demands[position])])

    def _demands(self, stage: Stage) -> Iterator[DueIo]:
        database = self._database
        for request, counts, line in stage.demands:
            if isinstance(request, Hold):
                yield DueIo(request, counts.tolist(), math.inf if request.lock == "cache latch" else 1, line)
            else:
                batch = database.writer_batch if request.by_writer else request.batch
                missed = counts * self.miss_shares[request] if request.cached else counts
                yield DueIo(request, missed.tolist(), batch, line, is_chance=bool(request.cached) or request.by_chance)
        for node, paged_share in self.paged_shares.items() if stage.page_touches and stage.input_bytes.any() else ():
            faults = stage.input_bytes * paged_share * stage.page_touches / stage.input_bytes.sum()
            each = [count * (n == node) for n, count in zip(stage.nodes, faults.tolist(), strict=True)]
            # A fault waits for its page, and another is written out to make room.
            for write in False, True:
                io = Io(database.instances[node].swap, write, PAGE_BYTES, "page fault", asynchronous=write)
                yield DueIo(io, each, 1, is_chance=True)

    def _scan_miss_share(self) -> float:
        scan = self.phase.stages[0].scan
        if not scan or scan.through_cache == "no":
            return 1
        size_bytes = scan.segment.size_bytes
        missed_bytes = self._database.cache.missed_bytes(scan.stored, size_bytes, size_bytes, in_order=True)
        if scan.through_cache == "kept":
            self._kept.append((scan.stored, missed_bytes))
        return missed_bytes / size_bytes

    def _miss_share(self, io: Io, count: float) -> float:
        cache = self._database.cache
        wanted_bytes = count * io.request_bytes
        if io.by_writer:
            self._kept.append((None, wanted_bytes))
        if not io.cached:
            return 1
        missed_bytes = cache.missed_bytes(io.cached, wanted_bytes, io.cached.size_bytes, in_order=io.order != "random")
        if io.order == "random":
            cache.admit(io.cached, missed_bytes)
        else:
            self._kept.append((io.cached, missed_bytes))
        return missed_bytes / wanted_bytes
