"""Work areas in a flow, and the temp I/O of what they cannot hold."""

from functools import cache

import numpy as np

from pqsim.oracle import workareas
from pqsim.oracle.compile.flow import Branch, Flow, overhead, ratio
from pqsim.oracle.program import Allocation, Area, Hold, Io, Line, PerServer
from pqsim.oracle.storage.space import extents_for, management
from pqsim.oracle.workareas import Kind
from pqsim.spec.operation import Holding


class WorkArea:
    """One operation's work areas: what each process must hold, and so what it spills."""

    def __init__(self, flow: Flow, line: Line, kind: Kind, rows: PerServer, row_bytes: float) -> None:
        """`row_bytes` is what a row takes in memory, apart from the header that it has in temp too."""
        compiler = self._compiler = flow.compiler
        step = compiler.steps[line]
        self._factor = step.area_factor if isinstance(step, Holding) else 1
        self._flow = flow
        self._line = line
        self._kind = kind
        settings = compiler.settings
        needed_bytes = rows * self.stored_bytes(row_bytes)
        limit_bytes = float(workareas.area_bytes(kind, settings, flow.nodes, compiler.bound_bytes))  # may pass int64
        overflow = cache(workareas.sort_overflow if kind == "sort" else workareas.hash_overflow)
        overflows = [overflow(data_bytes, limit_bytes, settings) for data_bytes in needed_bytes.tolist()]
        self.share = np.array([each.share for each in overflows], dtype=float)
        self.passes = np.array([each.passes for each in overflows], dtype=float)
        self._worst = overflows[int(needed_bytes.argmax())]
        tablespace = compiler.job.temp_tablespace or compiler.dictionary.temp_tablespace
        temp = Allocation(tablespace, "ORA-01652", is_temp=True, line=line)
        owner = flow.server_set, 0
        self.area = Area(kind, line, flow.nodes, needed_bytes, limit_bytes, self._worst.passes, temp, owner)
        self.area.copies = flow.copies
        self.area.data_bytes = float(rows.max()) * flow.row_bytes
        self._spilled_bytes = np.zeros(len(rows))

    @property
    def spills(self) -> bool:
        return self.area.passes > 0

    @property
    def miss_cycles(self) -> PerServer:
        """What each visit to a hash table waits for memory: the larger the table, the less of it the CPU caches."""
        costs = self._compiler.costs
        cached_share = costs.cpu_cache_bytes / np.maximum(costs.cpu_cache_bytes, self.area.needed_bytes)
        return np.asarray(costs.hash_miss_cycles * (1 - cached_share))

    def limit_to_one_pass(self) -> None:
        """For a plain buffer, which has nothing to merge or split."""
        self.passes = np.minimum(self.passes, 1)
        self.area.passes = min(self.area.passes, 1)

    def stored_bytes(self, row_bytes: float) -> float:
        """What a row takes in temp."""
        return (row_bytes + workareas.header_bytes(self._kind, self._compiler.costs)) * self._factor

    def take(self, flow: Flow, size_bytes: PerServer) -> None:
        """Puts a flow's rows, `size_bytes` in all, into the area. The share that does not fit is written to temp."""
        rows = flow.rows
        spilled_bytes = size_bytes * self.share
        for branch in flow.branches:
            self.use(branch)
            branch.stage.page_touches += float(branch.rows.sum())
            # A buffered join holds the rows that came in, even if none come out.
            self._write(branch, spilled_bytes * np.where(rows > 0, ratio(branch.rows, rows), 1 / len(flow.branches)))
        if self.spills:
            self._spilled_bytes = self._spilled_bytes + spilled_bytes
            take_space(flow, self.area.temp, spilled_bytes)

    def use(self, branch: Branch) -> None:
        """The area stays in memory, and its spill in temp, while a branch runs."""
        branch.phase.areas.append(self.area)
        if self.spills:
            branch.phase.allocations.append(self.area.temp)

    def extra_passes(self, flow: Flow) -> Branch | None:
        """A phase that merges runs, or splits partitions, until one more reading will do. The flow must be closed."""
        if self.area.passes < 2:
            return None
        activity = "merge runs" if self._kind == "sort" else "split partitions"
        branch = flow.start(np.zeros(len(self.passes)), activity, self.area.nodes)
        self.rewrite(branch)
        flow.close()
        return branch

    def rewrite(self, branch: Branch) -> None:
        """Adds to a branch the reads and writes of every pass over the spill but the last."""
        moved_bytes = self._spilled_bytes * np.maximum(0, self.passes - 1)
        self.use(branch)
        self._read(branch, moved_bytes)
        self._write(branch, moved_bytes)

    def read_back(self, flow: Flow, rows: PerServer, activity: str) -> Branch:
        """Adds a branch of rows that come out of the area as its spill is read for the last time."""
        branch = flow.start(rows, activity, self.area.nodes)
        branch.phase.lines.append(self._line)
        self.use(branch)
        self._read(branch, self._spilled_bytes)
        return branch

    def _read(self, branch: Branch, size_bytes: PerServer) -> None:
        compiler = self._compiler
        branch.stage.input_bytes = np.maximum(branch.stage.input_bytes, size_bytes)
        direct = compiler.settings.direct_spills
        can_overlap = direct and compiler.release.has("asynchronous read-ahead") and self._is_asynchronous()
        reads_ahead = compiler.costs.temp_read_ahead
        ahead = can_overlap and (self._kind == "sort" if reads_ahead is None else reads_ahead)
        event = "direct path read temp" if direct else "db file scattered read"
        depth = compiler.costs.read_depth if ahead else 1
        self._move(branch, Io(self.area.temp, False, self._worst.read_bytes, event, depth, ahead), size_bytes)

    def _write(self, branch: Branch, size_bytes: PerServer) -> None:
        settings = self._compiler.settings
        if settings.direct_spills:
            # Half the buffers fill while the other half are written.
            batch = (
                max(1, settings.write_buffers // 2) if settings.release.is_oracle7 else self._compiler.costs.read_depth
            )
            overlaps = self._is_asynchronous() and settings.write_buffers > 1
            io = Io(
                self.area.temp, True, self._worst.write_bytes, "direct path write temp", batch, overlaps, "sequential"
            )
        else:
            io = Io(self.area.temp, True, settings.block_bytes, "free buffer waits", order="sequential", by_writer=True)
        self._move(branch, io, size_bytes)

    def _move(self, branch: Branch, io: Io, size_bytes: PerServer) -> None:
        costs = self._compiler.costs
        settings = self._compiler.settings
        requests = size_bytes / io.request_bytes
        self._flow.demand(branch, self._line, io, requests)
        cycles = requests * costs.io_cycles + size_bytes * costs.copy_byte_cycles
        if not settings.direct_spills:
            blocks = size_bytes / settings.block_bytes
            self._flow.through_cache(branch, self._line, blocks)
            cycles += blocks * costs.cache_block_cycles
        overhead(branch.stage, self._line, cycles)

    def _is_asynchronous(self) -> bool:
        return self._compiler.is_asynchronous(self.area.temp.tablespace)


def take_space(flow: Flow, allocation: Allocation, size_bytes: PerServer, skip_initial: bool = False) -> None:
    """Each process takes extents of its own as its rows arrive."""
    compiler = flow.compiler
    space = compiler.scenario.database.tablespaces[allocation.tablespace]
    extents = np.array(
        [extents_for(each_bytes, space, skip_initial) for each_bytes in size_bytes.tolist()], dtype=float
    )
    allocation.size_bytes += float(extents[:, 1].sum())
    rows = flow.rows
    for branch in flow.branches:
        branch.phase.allocations.append(allocation)
        if management(space, compiler.release) == "dictionary":
            hold = Hold("space transaction", hold_s=compiler.costs.extent_s)
            flow.demand(branch, allocation.line, hold, extents[:, 0] * ratio(branch.rows, rows))
