"""One phase of an execution: a process for each server of each stage, wired together and run to the end."""

import math
from typing import TYPE_CHECKING, NamedTuple

import simpy

from pqsim.model.execution.errands import Dirtying, Errand, Locking, Transfer, batch_size
from pqsim.model.execution.granule_dealers import BlockDealer, Dealer, WholeDealer
from pqsim.model.execution.process import Process, Steps
from pqsim.model.execution.server import serve
from pqsim.model.execution.sources import OwnRows, Scanner, Source
from pqsim.model.execution.table_queue import TableQueue
from pqsim.model.hardware.machine import PAGE_BYTES
from pqsim.oracle.program import Hold, Io, Line, Phase, Stage
from pqsim.oracle.storage.dictionary import Stored

if TYPE_CHECKING:
    from pqsim.model.execution.coordinator import Coordinator

_LOT_BYTES = 2**20  # the most of its own rows that a process sends at one go
_FEWEST_LOTS = 16  # so that a process's CPU work overlaps with that of its consumers


class Chore(NamedTuple):
    """A demand as it stands when the phase begins, given what is in the cache and what is paged out."""

    errand: Io | Hold
    counts: list[float]
    line: Line | None  # None for paging


class PhaseRun:
    def __init__(self, execution: "Coordinator", phase: Phase) -> None:
        self._execution, self._database, self.phase = execution, execution.database, phase
        self._cached: list[tuple[Stored, float]] = []
        self._chores = [self._chores_of(stage) for stage in phase.stages]
        self.processes: list[list[Process]] = []
        self.queues: list[TableQueue] = []
        self.start_s = self.end_s = 0.0

    @property
    def steps(self) -> float:
        """About how many turns of the server loop its busiest stage would take in an exact run."""
        batches = ([[n / self._batch(chore) for n in chore.counts] for chore in chores] for chores in self._chores)
        counts = [sum(map(max, zip(*each, strict=True))) for each in batches]
        first = self.phase.stages[0]
        if first.scan:
            return max(first.scan.segment.size_bytes / first.scan.read_bytes / first.scan.depth, *counts, 1)
        return max(sum(self._own_lots(number) for number in range(len(first.nodes))), *counts, 1)

    def run(self) -> Steps:
        execution, env, stages = self._execution, self._database.env, self.phase.stages
        self.start_s = execution.clock.now_s()
        self.processes = [execution.processes_for(stage) for stage in stages]
        self.queues = [
            TableQueue(stages[n], self.processes[n], stages[n + 1], self.processes[n + 1], self.phase.in_turn and not n)
            for n in range(len(stages) - 1)
        ]
        loops = [self._loops(number) for number in range(len(stages))]
        if len(loops) == len(loops[0]) == 1:
            yield from loops[0][0]
        else:
            if self.phase.in_turn:
                loops[0] = [self._in_turn(loops[0])]
            running: list[simpy.Event] = [env.process(loop) for stage_loops in loops for loop in stage_loops]
            yield env.all_of(running)
        self.end_s = execution.clock.now_s()
        for stored, size_bytes in self._cached:
            self._database.cache.admit(stored, size_bytes * execution.clock.stands_for)

    def _in_turn(self, loops: list[Steps]) -> Steps:
        for process, loop in zip(self.processes[0], loops, strict=True):
            process.waited("PX Deq Credit: send blkd")
            process.began_s = process.end_s
            yield from loop

    def _loops(self, position: int) -> list[Steps]:
        stage, database = self.phase.stages[position], self._database
        input_bytes, cycles = stage.input_bytes.tolist(), stage.cycles
        outlets = self.queues[position].outlets if position < len(self.queues) else None
        setup_s = stage.setup_cycles / database.clock_hz
        return [
            serve(
                process,
                source,
                setup_s + (0 if input_bytes[number] else cycles[number] / database.clock_hz),  # work that finds no row
                cycles[number] / database.clock_hz / input_bytes[number] if input_bytes[number] else 0,
                [
                    self._errand(process, number, chore, input_bytes[number])
                    for chore in self._chores[position]
                    if chore.counts[number] and input_bytes[number]
                ],
                outlets[number] if outlets else None,
            )
            for number, (process, source) in enumerate(
                zip(self.processes[position], self._sources(position), strict=True)
            )
        ]

    def _sources(self, position: int) -> list[Source]:
        stage, processes, database = self.phase.stages[position], self.processes[position], self._database
        if position:
            return list(self.queues[position - 1].inboxes)
        scan, release = stage.scan, database.site.release
        if scan is None:
            return [
                OwnRows(process, float(stage.input_bytes[n]), self._own_lots(n)) for n, process in enumerate(processes)
            ]
        dealer: Dealer = (
            WholeDealer(scan, release)
            if scan.shares
            else BlockDealer(scan, database.site, stage.nodes, database.place_random)
        )
        size_bytes = missed_bytes = scan.segment.size_bytes
        if scan.through_cache != "no":
            missed_bytes = database.cache.missed_bytes(scan.stored, size_bytes, size_bytes, in_order=True)
        if scan.through_cache == "kept":
            self._cached.append((scan.stored, missed_bytes))
        cycles = float(scan.cycles.sum()) + dealer.granules * database.scenario.costs.granule_cycles * (
            len(processes) > 1
        )
        cpu_s_per_byte = cycles / database.clock_hz / size_bytes
        return [Scanner(process, scan, dealer, cpu_s_per_byte, missed_bytes / size_bytes) for process in processes]

    def _own_lots(self, number: int) -> float:
        stage, lots = self.phase.stages[0], 1.0
        if stage.sent_bytes is not None:
            sent_bytes = float(stage.sent_bytes[number])
            lots = max(
                sent_bytes / _LOT_BYTES, min(_FEWEST_LOTS, sent_bytes / self._execution.cursor.settings.message_bytes)
            )
        slices = stage.cycles[number] / self._database.clock_hz / self._database.scenario.hardware.cpu.time_slice_s
        batches = [chore.counts[number] / self._batch(chore) for chore in self._chores[0]]
        return math.ceil(max(1, lots, min(_FEWEST_LOTS, slices), *batches) - 1e-6)

    def _batch(self, chore: Chore) -> float:
        return batch_size(chore.errand, self._database.writer_batch)

    def _errand(self, process: Process, number: int, chore: Chore, input_bytes: float) -> Errand:
        errand, count = chore.errand, chore.counts[number]
        if isinstance(errand, Hold):
            return Locking(process, errand, count, input_bytes)
        kind = Dirtying if errand.by_writer else Transfer
        return kind(process, errand, chore.line, self._execution.segment(errand.target), number, count, input_bytes)

    def _chores_of(self, stage: Stage) -> list[Chore]:
        database, chores = self._database, []
        for errand, counts, line in stage.demands:
            each = counts.tolist()
            if isinstance(errand, Io) and errand.cached:
                wanted_bytes = sum(each) * errand.request_bytes
                missed_bytes = self._missed_bytes(errand.cached, wanted_bytes, errand.order != "random")
                each = self._whole([count * missed_bytes / wanted_bytes for count in each])
            chores.append(Chore(errand, each, line))
        for node in dict.fromkeys(stage.nodes) if stage.page_touches and stage.input_bytes.any() else ():
            if paged_share := database.machine.nodes[node].memory.paged_share:
                faults = stage.input_bytes * paged_share * stage.page_touches / stage.input_bytes.sum()
                each = self._whole([count * (n == node) for n, count in zip(stage.nodes, faults.tolist(), strict=True)])
                # A fault waits for its page, and another is written out to make room.
                for write in False, True:
                    io = Io(database.instances[node].swap, write, PAGE_BYTES, "page fault", asynchronous=write)
                    chores.append(Chore(io, each, None))
        return chores

    def _missed_bytes(self, stored: Stored, wanted_bytes: float, in_order: bool) -> float:
        cache, stands_for = self._database.cache, self._execution.clock.stands_for
        if in_order:
            missed_bytes = cache.missed_bytes(stored, wanted_bytes, stored.size_bytes, in_order)
            self._cached.append((stored, missed_bytes))
            return missed_bytes
        # A block is read once, by whoever wants it first: among the executions that this one stands for, and among
        # those that run beside it. So its misses are claimed now.
        missed_bytes = cache.missed_bytes(stored, wanted_bytes * stands_for, stored.size_bytes, in_order)
        cache.admit(stored, missed_bytes)
        return missed_bytes / stands_for

    def _whole(self, counts: list[float]) -> list[float]:
        """A block is either read or not, so expected numbers are rounded up or down by chance."""
        return [math.floor(count + self._database.place_random()) for count in counts]
