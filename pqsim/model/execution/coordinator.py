"""One execution of a statement, as its query coordinator leads it."""

import math
from collections import defaultdict
from collections.abc import Generator
from typing import Any, NamedTuple

import simpy

from pqsim.model.execution.database import Database
from pqsim.model.execution.phases import PhaseRun
from pqsim.model.execution.pool import Grant
from pqsim.model.execution.process import Process, Steps
from pqsim.model.execution.tally import Traffic
from pqsim.model.execution.time_sheet import TimeSheet
from pqsim.model.hardware.device import Cause
from pqsim.model.sample_size import Crowd
from pqsim.model.sampling import JobClock
from pqsim.oracle.program import Allocation, Io, Line, Phase, Placement, Program, Stage
from pqsim.oracle.site import Cursor
from pqsim.oracle.storage.layout import Segment
from pqsim.oracle.storage.outage import NO_INSTANCE
from pqsim.oracle.workareas import memory_bound_bytes

QUEUE = Cause("queue", "waiting for servers")
START_UP = Cause("startup", "start-up")
_LINGERING_LOTS = 8  # time enough for the queues that a phase leaves behind it to settle


class Use(NamedTuple):
    """What an execution's I/O is counted under."""

    line: Line
    tablespace: str
    is_temp: bool


class Coordinator:
    """Gets servers and memory, runs the phases, and gives everything back. Times are on its job's clock."""

    def __init__(self, database: Database, cursor: Cursor, clock: JobClock, home: int, crowd: Crowd) -> None:
        self.database, self.cursor, self.clock, self._home = database, cursor, clock, home
        self._crowd = crowd
        database.count_start(clock)
        self.status = "unfinished"
        self.grant = Grant(Placement(home), "still queued")
        self.program: Program | None = None
        self.phases: list[PhaseRun] = []
        self.true_start_s, self.start_s = database.clock.now_s(), clock.now_s()
        self.queued_s = self.interconnect_bytes = 0.0
        self.temp_bytes = self.peak_temp_bytes = self.pga_bytes = 0.0
        self.retries, self.steps = 0, 0.0
        self.rivals = 1  # statements with work areas on its instances at its start, itself included
        self.is_queued = True
        self.time = TimeSheet()
        self.traffic: defaultdict[Use, Traffic] = defaultdict(Traffic)
        self._segments: dict[Allocation, Segment] = {}

    def run(self) -> Steps:
        database, job = self.database, self.cursor.job
        if not database.site.outage.nodes_up:
            self.status, self.grant.reason = self._fail_at_once(NO_INSTANCE), "no node is up"
            return
        yield from self._get_servers()
        if self.grant.error:
            self.status = self.grant.error
            return
        yield from self._get_memory()
        assert self.program
        error = self._take_memory(self.program, 1)
        if not error:
            yield from self._start_up()
            error = yield from self._run_phases(self.program)
        self._take_memory(self.program, -1)
        for allocation in list(self._segments):
            self._free(allocation)
        for instance in database.instances:
            instance.wanted_areas.pop(self, None)
        self.status = error or "done"
        if job.hold_cursor_s and not error:
            grant = self.grant
            self.clock.sleep(job.hold_cursor_s).callbacks.append(lambda _: database.pool.release(grant))
        else:
            database.pool.release(self.grant)

    def refuse(self) -> None:
        """Ends at once, as the instance has no process left for its session."""
        self.status, self.is_queued = "ORA-00020", False
        self.grant.reason = "refused"

    def processes_for(self, stage: Stage) -> list[Process]:
        assert self.program
        if stage.server_set:
            slaves = self.grant.sets[self.program.sets[stage.server_set][0] % len(self.grant.sets)]
            return [Process(self, slave.name, slave.node) for slave in slaves]
        if len(stage.nodes) > 1:
            return [Process(self, f"loader {number}", node) for number, node in enumerate(stage.nodes)]
        return [Process(self, "QC", self._home, is_bottleneck_alone=bool(self.grant.sets))]

    def segment(self, target: Segment | Allocation) -> Segment:
        return self._segments[target] if isinstance(target, Allocation) else target

    def count_io(
        self, line: Line, target: Segment | Allocation, write: bool, requests: float, size_bytes: float
    ) -> None:
        is_temp = isinstance(target, Allocation) and target.is_temp
        self.traffic[Use(line, target.tablespace, is_temp)].count(write, requests, size_bytes)

    def _get_servers(self) -> Steps:
        retry = self.cursor.job.retry
        while True:
            self.grant = yield from self.database.pool.admit(self.cursor, self._home, self.clock)
            if not (self.grant.error and retry and self.retries < retry.times):
                break
            self.retries += 1
            yield self.clock.sleep(retry.after_s)
        self.queued_s, self.is_queued = self.clock.now_s() - self.start_s, False
        if self.queued_s:
            self.time.waits_s["retrying" if self.retries else "resmgr:pq queued"] = self.queued_s
            self.time.causes_s[QUEUE] = self.queued_s

    def _get_memory(self) -> Steps:
        """Sizes its work areas beside those that the instances have now. They keep that size to the end."""
        database, settings, placement = self.database, self.cursor.settings, self.grant.placement
        self.program = self.cursor.program(placement)
        if not (self.program.peak_areas and settings.auto_work_areas):
            return
        for node, areas in self.program.peak_areas.items():
            database.instances[node].wanted_areas[self] = areas
        yield database.env.timeout(0)  # so that statements which start together see each other
        wanted = [database.instances[node].wanted_areas.values() for node in self.program.peak_areas]
        self.rivals = max(map(len, wanted))
        bound_bytes = min(
            memory_bound_bytes((size for areas in each for size in areas), settings.pga_target_bytes) for each in wanted
        )
        if bound_bytes < math.inf:
            # Two figures are enough, and let executions share a compiled program.
            unit_bytes = 2 ** (math.floor(math.log2(bound_bytes)) - 6)
            self.program = self.cursor.program(placement, bound_bytes // unit_bytes * unit_bytes)

    def _take_memory(self, program: Program, sign: int) -> str | None:
        """Takes its peak for its whole length, or gives it back. Returns the error if an instance is past a limit."""
        database, settings, error = self.database, self.cursor.settings, None
        self.pga_bytes = sum(program.memory_bytes.values())
        for node, size_bytes in program.memory_bytes.items():
            database.machine.nodes[node].memory.take(sign * size_bytes)
            database.instances[node].pga_bytes += sign * size_bytes
            if 0 < settings.pga_limit_bytes < database.instances[node].pga_bytes:
                error = "ORA-04036"
        for node in set(program.placement.servers) if program.sets else ():
            database.instances[node].message_buffer_bytes += sign * program.message_buffer_bytes
            if 0 < settings.message_pool_bytes < database.instances[node].message_buffer_bytes:
                error = "ORA-04031"
        return error

    def _start_up(self) -> Steps:
        """Servers that the pool lacks are started one after another on each node, and then each is enlisted."""
        database, costs = self.database, self.database.scenario.costs
        if not self.grant.sets:
            return
        process = Process(self, "QC", self._home)
        if self.grant.started:
            yield self.clock.sleep(self.grant.started * costs.server_start_s)
            process.waited("os thread startup")
        database.sampler.limit(self.clock, 1)
        work_s = self.grant.servers * costs.enlist_server_cycles / database.clock_hz
        process.computed((yield from process.cpu.run(work_s, database.clock.pace)))
        database.sampler.release(self.clock, 1)
        process.finish()
        self.time.add_process(process)
        self.time.causes_s[START_UP] += process.end_s - process.start_s

    def _run_phases(self, program: Program) -> Generator[simpy.Event, Any, str | None]:
        sampler = self.database.sampler
        for number, phase in enumerate(program.phases):
            for allocation in phase.allocations:
                if not self._allocate(allocation, program.placement):
                    return allocation.error
            if self.database.site.outage.lost_files and (error := self._io_error(phase)):
                return self._fail_at_once(error)
            run = PhaseRun(self, phase)
            steps = run.steps
            pace = sampler.sample.pace_limit(self.cursor, program, number, steps, self._crowd)
            sampler.limit(self.clock, pace)
            yield from run.run()
            if self.cursor.job.is_steady:
                lots = steps / pace / len(phase.stages[0].nodes)
                sampler.linger(self.clock, pace, (run.end_s - run.start_s) * _LINGERING_LOTS / max(1, lots))
            sampler.release(self.clock, pace)
            self.steps += steps / pace
            self.phases.append(run)
            self.time.add_phase(run, self.grant.servers)
            needed = {allocation for later in program.phases[number + 1 :] for allocation in later.allocations}
            for allocation in dict.fromkeys(phase.allocations):
                if allocation.is_temp and allocation not in needed:
                    self._free(allocation)
        return None

    def _fail_at_once(self, error: str) -> str:
        """It still has its say in the pace, or a job of a million such failures would never be thinned."""
        self.database.sampler.limit(self.clock, 1)
        self.database.sampler.release(self.clock, 1)
        return error

    def _io_error(self, phase: Phase) -> str | None:
        """A phase that needs a lost datafile fails at its start; in truth it would run until it met the gap."""
        uses = [(stage.scan.segment, False) for stage in phase.stages if stage.scan]
        for errand, counts, _ in (demand for stage in phase.stages for demand in stage.demands):
            if isinstance(errand, Io) and counts.any():
                uses.append((self.segment(errand.target), errand.write))
        return next(filter(None, (self.database.site.outage.error(*use) for use in uses)), None)

    def _allocate(self, allocation: Allocation, placement: Placement) -> bool:
        if allocation in self._segments or not allocation.size_bytes:
            return True
        nodes = placement.servers or (placement.coordinator,)
        segment = self.database.space.allocate(allocation.tablespace, allocation.size_bytes, set(nodes))
        if segment:
            self._segments[allocation] = segment
            self._count_temp(allocation, 1)
        return segment is not None

    def _free(self, allocation: Allocation) -> None:
        """A segment that was built is dropped too, so that every execution finds the same database."""
        if segment := self._segments.pop(allocation, None):
            self.database.space.release(segment)
            self._count_temp(allocation, -1)

    def _count_temp(self, allocation: Allocation, sign: int) -> None:
        tally = self.database.tally
        self.temp_bytes += sign * allocation.is_temp * allocation.size_bytes
        tally.temp_bytes += sign * allocation.is_temp * allocation.size_bytes
        self.peak_temp_bytes = max(self.peak_temp_bytes, self.temp_bytes)
        tally.peak_temp_bytes = max(tally.peak_temp_bytes, tally.temp_bytes)
