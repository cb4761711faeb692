"""One execution of a statement, as its query coordinator leads it."""

import math
from collections import defaultdict
from collections.abc import Callable, Generator
from itertools import chain
from typing import Any, NamedTuple

import simpy

from pqsim.model.execution.accounts import TimeSheet, Traffic, Use
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_run import START_UP, PhaseOutcome, is_coordinators
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.model.execution.pool import Grant, Slave
from pqsim.model.execution.process import Steps
from pqsim.model.hardware.device import Cause
from pqsim.oracle.program import Allocation, Conditions, Io, Phase, Placement, Program, Stage
from pqsim.oracle.site import Cursor
from pqsim.oracle.storage.layout import Segment
from pqsim.oracle.storage.outage import NO_INSTANCE
from pqsim.oracle.workareas import memory_bound_bytes

QUEUE = Cause("queue", "waiting for servers")

PhaseRunner = Callable[[Database, PhaseWork, int], Generator[simpy.Event, Any, PhaseOutcome]]
"""Takes a phase from its start to its end, for a coordinator on the given node."""


class EndedPhase(NamedTuple):
    phase: Phase
    start_s: float
    end_s: float
    outcome: PhaseOutcome

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    def share(self, time_s: float) -> float:
        """A time that one of its processes counted, as a share of the phase."""
        return time_s / (self.outcome.duration_s or 1)


class Coordinator:
    """Gets servers and memory, runs the phases, and gives everything back."""

    def __init__(self, database: Database, cursor: Cursor, home: int, run_phase: PhaseRunner) -> None:
        database.starts += 1
        self._database = database
        self.cursor = cursor
        self._home = home
        self._run_phase = run_phase
        self.status = "unfinished"
        self.grant = Grant(Placement(home), "still queued")
        self.conditions = Conditions(self.grant.placement)
        self.program: Program | None = None
        self.phases: list[EndedPhase] = []
        self.start_s = database.env.now_s
        self.is_queued = True
        self.queued_s = 0.0
        self.retries = 0
        self.rivals = 1  # statements with work areas on its instances at its start, itself included
        self.interconnect_bytes = 0.0
        self.temp_bytes = self.peak_temp_bytes = self.pga_bytes = 0.0
        self.time = TimeSheet()
        self.traffic: defaultdict[Use, Traffic] = defaultdict(Traffic)
        self._segments: dict[Allocation, Segment] = {}

    def __getnewargs__(self) -> tuple[Database, Cursor, int, PhaseRunner]:
        """For `copy`, which cannot make a compiled object without calling `__init__`."""
        return self._database, self.cursor, self._home, self._run_phase

    def run(self) -> Steps:
        database = self._database
        job = self.cursor.job
        if not database.site.outage.nodes_up:
            self.status = NO_INSTANCE
            self.grant.reason = "no node is up"
            return
        yield from self._get_servers()
        if self.grant.error:
            self.status = self.grant.error
            return
        yield from self._get_memory()
        assert self.program
        error = self._take_memory(self.program, 1)
        if not error:
            yield from self._start_servers()
            error = yield from self._run_phases(self.program)
        self._take_memory(self.program, -1)
        for allocation in list(self._segments):
            self._free(allocation)
        for instance in database.instances:
            instance.wanted_areas.pop(self, None)
        self.status = error or "done"
        if job.hold_cursor_s and not error:
            grant = self.grant
            database.env.timeout(job.hold_cursor_s).callbacks.append(lambda _: database.pool.release(grant))
        else:
            database.pool.release(self.grant)

    def refuse(self) -> None:
        """Ends at once, as the instance has no process left for its session."""
        self.status = "ORA-00020"
        self.is_queued = False
        self.grant.reason = "refused"

    def slaves(self, stage: Stage) -> list[Slave]:
        """The servers that run a stage; none if the coordinator or loaders do."""
        assert self.program
        if not stage.server_set:
            return []
        return self.grant.sets[self.program.sets[stage.server_set][0] % len(self.grant.sets)][: len(stage.nodes)]

    def process_names(self, stage: Stage) -> list[str]:
        if is_coordinators(stage):
            return ["QC"]
        return [slave.name for slave in self.slaves(stage)] or [f"loader {n}" for n in range(len(stage.nodes))]

    def _get_servers(self) -> Steps:
        retry = self.cursor.job.retry
        while True:
            self.grant = yield from self._database.pool.admit(self.cursor, self._home)
            if not (self.grant.error and retry and self.retries < retry.times):
                break
            self.retries += 1
            yield self._database.env.timeout(retry.after_s)
        self.queued_s = self._database.env.now_s - self.start_s
        self.is_queued = False
        if self.queued_s:
            self.time.waits_s["retrying" if self.retries else "resmgr:pq queued"] = self.queued_s
            self.time.causes_s[QUEUE] = self.queued_s

    def _get_memory(self) -> Steps:
        """Sizes its work areas beside those that the instances have now. They keep that size to the end."""
        database = self._database
        settings = self.cursor.settings
        self.conditions = Conditions(self.grant.placement, self.cursor.mostly_cached(database.cache.resident_bytes))
        self.program = self.cursor.program(*self.conditions)
        if not (self.program.peak_areas and settings.auto_work_areas):
            return
        for node, areas in self.program.peak_areas.items():
            database.instances[node].wanted_areas[self] = areas
        yield database.env.timeout(0)  # so that statements which start together see each other
        wanted = [database.instances[node].wanted_areas.values() for node in self.program.peak_areas]
        self.rivals = max(map(len, wanted))
        bound_bytes = min(memory_bound_bytes(chain.from_iterable(each), settings.pga_target_bytes) for each in wanted)
        if bound_bytes < math.inf:
            # Two figures are enough, and let executions share a compiled program.
            unit_bytes = 2 ** (math.floor(math.log2(bound_bytes)) - 6)
            self.conditions = self.conditions._replace(bound_bytes=bound_bytes // unit_bytes * unit_bytes)
            self.program = self.cursor.program(*self.conditions)

    def _take_memory(self, program: Program, sign: int) -> str | None:
        """Takes its peak for its whole length, or gives it back. Returns the error if an instance is past a limit."""
        database = self._database
        settings = self.cursor.settings
        error = None
        self.pga_bytes = math.fsum(program.memory_bytes.values())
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

    def _start_servers(self) -> Steps:
        """Those that the pool lacks are started one after another on each node."""
        if self.grant.started:
            starting_s = self.grant.started * self.cursor.settings.costs.server_start_s
            yield self._database.env.timeout(starting_s)
            self.time.waits_s["os thread startup"] += starting_s
            self.time.causes_s[START_UP] += starting_s

    def _run_phases(self, program: Program) -> Generator[simpy.Event, Any, str | None]:
        database = self._database
        for number, phase in enumerate(program.phases):
            for allocation in phase.allocations:
                if not self._allocate(allocation, program.placement):
                    return allocation.error
            if database.site.outage.lost_files and (error := self._io_error(phase)):
                return error
            start_s = database.env.now_s
            work = PhaseWork(database, self.cursor, phase, dict(self._segments), self.grant.servers, not number)
            outcome = yield from self._run_phase(database, work, self._home)
            work.fill_cache()
            self._count(EndedPhase(phase, start_s, database.env.now_s, outcome))
            later = program.phases[number + 1 :]
            for allocation in phase.allocations:
                if allocation.is_temp and not any(allocation in each.allocations for each in later):
                    self._free(allocation)
        return None

    def _count(self, ended: EndedPhase) -> None:
        self.phases.append(ended)
        self.time.add(ended.outcome.time)
        self.interconnect_bytes += ended.outcome.interconnect_bytes
        for use, traffic in ended.outcome.traffic.items():
            self.traffic[use].add(traffic)

    def _io_error(self, phase: Phase) -> str | None:
        """A phase that needs a lost datafile fails at its start; in truth it would run until it met the gap."""
        uses = [(stage.scan.segment, False) for stage in phase.stages if stage.scan]
        for io, counts, _ in (demand for stage in phase.stages for demand in stage.demands):
            if isinstance(io, Io) and counts.any():
                uses.append((self._segments[io.target] if isinstance(io.target, Allocation) else io.target, io.write))
        return next(filter(None, (self._database.site.outage.error(*use) for use in uses)), None)

    def _allocate(self, allocation: Allocation, placement: Placement) -> bool:
        if allocation in self._segments or not allocation.size_bytes:
            return True
        nodes = placement.servers or (placement.coordinator,)
        segment = self._database.space.allocate(allocation.tablespace, allocation.size_bytes, set(nodes))
        if segment:
            self._segments[allocation] = segment
            self._count_temp(allocation, 1)
        return segment is not None

    def _free(self, allocation: Allocation) -> None:
        """A segment that was built is dropped too, so that every execution finds the same database."""
        if segment := self._segments.pop(allocation, None):
            self._database.space.release(segment)
            self._count_temp(allocation, -1)

    def _count_temp(self, allocation: Allocation, sign: int) -> None:
        database = self._database
        self.temp_bytes += sign * allocation.is_temp * allocation.size_bytes
        database.temp_bytes += sign * allocation.is_temp * allocation.size_bytes
        self.peak_temp_bytes = max(self.peak_temp_bytes, self.temp_bytes)
        database.peak_temp_bytes = max(database.peak_temp_bytes, database.temp_bytes)
