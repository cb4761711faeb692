"""One phase of an execution: a process for each server of each stage, wired together and run to the end."""

import math
from collections import defaultdict
from collections.abc import Generator
from typing import Any, NamedTuple

import simpy

from pqsim.model.execution.accounts import TimeSheet, Traffic, Use
from pqsim.model.execution.addresses import AddressGenerator
from pqsim.model.execution.database import Database
from pqsim.model.execution.granules import scheduler_for
from pqsim.model.execution.io_streams import Dirtying, IoStream, Locking, Transfer, Waiting
from pqsim.model.execution.phase_work import DueIo, PhaseWork
from pqsim.model.execution.process import Process, Steps
from pqsim.model.execution.server import Effort, Server
from pqsim.model.execution.sources import OwnRows, Scanner, Source
from pqsim.model.execution.table_queue import BLOCKED, TableQueue
from pqsim.model.hardware.device import Cause
from pqsim.model.hardware.environment import Work
from pqsim.oracle.program import Allocation, Hold, Stage, TableScan

START_UP = Cause("startup", "start-up")


class PhaseOutcome(NamedTuple):
    """What a phase used."""

    time: TimeSheet
    traffic: dict[Use, Traffic]
    interconnect_bytes: float
    processes: list[list[Process]]  # of each stage
    queues: list[TableQueue]
    start_s: float  # on the clock that those processes kept
    end_s: float

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


class PhaseRun:
    def __init__(self, database: Database, work: PhaseWork, home: int) -> None:
        self._database = database
        self.work = work
        self._home = home
        self._start_s = database.env.now_s
        self._enlisting: Process | None = None
        self.servers: list[list[Server]] = []  # of each stage
        self.queues: list[TableQueue] = []
        self.transfers: list[tuple[Use | None, Transfer]] = []

    def run(self) -> Steps:
        database = self._database
        env = database.env
        if self.work.enlists and self.work.servers:
            yield from env.perform(self._enlist())
        self._wire()
        variation = database.scenario.costs.burst_variation
        loops = [[server.run(database.burst_random, variation) for server in servers] for servers in self.servers]
        if len(loops) == len(loops[0]) == 1:
            yield from env.perform(loops[0][0])
        else:
            if self.work.phase.in_turn:
                loops[0] = [self._in_turn(loops[0])]
            yield env.all_of([env.start(loop) for stage_loops in loops for loop in stage_loops])

    def outcome(self, end_s: float) -> PhaseOutcome:
        """Call it once the phase has ended."""
        phase = self.work.phase
        processes = [[server.process for server in servers] for servers in self.servers]
        time = TimeSheet()
        start_s = self._start_s
        if self._enlisting:
            start_s = self._enlisting.end_s
            time.add_process(self._enlisting)
            time.causes_s[START_UP] = start_s - self._start_s
        teams = [[process] for stage in processes[phase.in_turn :] for process in stage] + processes[: phase.in_turn]
        time.add_phase(teams, start_s, end_s, self.work.servers)

        traffic: defaultdict[Use, Traffic] = defaultdict(Traffic)
        remote_bytes = math.fsum(queue.remote_bytes for queue in self.queues)
        for server in self.servers[0]:
            if isinstance(scanner := server.source, Scanner) and (scan := phase.stages[0].scan):
                traffic[Use(scan.line, scan.segment.tablespace, False)].count(False, scanner.reads, scanner.read_bytes)
                remote_bytes += scanner.remote_bytes
        for use, transfer in self.transfers:
            size_bytes = transfer.issued * transfer.io.request_bytes
            remote_bytes += size_bytes * transfer.addresses.remote_share
            if use:
                traffic[use].count(transfer.io.write, transfer.issued, size_bytes)
        return PhaseOutcome(time, traffic, remote_bytes, processes, self.queues, self._start_s, end_s)

    def _process(self, node: int, leads_servers: bool = False) -> Process:
        self._database.starts += 1
        return Process(self._database.env, self._database.machine.nodes[node].cpu, node, leads_servers)

    def _enlist(self) -> Work:
        database = self._database
        self._enlisting = process = self._process(self._home)
        work_s = self.work.servers * database.scenario.costs.enlist_server_cycles / database.clock_hz
        process.computed((yield from process.cpu.run(work_s, process.end_s)))
        process.finish()

    def _wire(self) -> None:
        work = self.work
        stages = work.phase.stages
        processes = [
            [self._process(node, bool(work.servers) and is_coordinators(stage)) for node in stage.nodes]
            for stage in stages
        ]
        self.queues = [
            TableQueue(
                self._database.machine,
                work.cursor.settings.message_bytes,
                *(stages[n], processes[n], stages[n + 1], processes[n + 1]),
                in_turn=work.phase.in_turn and not n,
            )
            for n in range(len(stages) - 1)
        ]
        self.servers = [self._servers(position, processes[position]) for position in range(len(stages))]

    def _in_turn(self, loops: list[Work]) -> Work:
        for server, loop in zip(self.servers[0], loops, strict=True):
            server.process.waited(BLOCKED)
            server.process.start_s = server.process.end_s
            yield from loop

    def _servers(self, position: int, processes: list[Process]) -> list[Server]:
        stage = self.work.phase.stages[position]
        clock_hz = self._database.clock_hz
        slices_per_byte = 0 if position else self.work.slices_per_byte
        sources = self._sources(position, processes)
        servers = []
        for number, input_bytes in enumerate(stage.input_bytes.tolist()):
            process = processes[number]
            setup_s = stage.setup_cycles / clock_hz
            cpu_s = stage.cycles[number] / clock_hz
            due = self.work.demands[position]
            streams = [*filter(None, (self._stream(process, number, each, input_bytes or 1) for each in due))]
            if input_bytes:
                effort = Effort(setup_s, cpu_s / input_bytes, slices_per_byte)
            else:  # work that finds no row is all due at once
                effort = Effort(setup_s + cpu_s, 0, 0)
                for stream in streams:
                    stream.due = stream.count
            outlet = self.queues[position].outlets[number] if position < len(self.queues) else None
            servers.append(Server(process, sources[number], effort, streams, outlet))
        return servers

    def _sources(self, position: int, processes: list[Process]) -> list[Source]:
        stage = self.work.phase.stages[position]
        if position:
            return list(self.queues[position - 1].inboxes)
        if stage.scan:
            return self._scanners(stage.scan, stage.nodes, processes)
        return [OwnRows(size, self.work.own_chunks[n]) for n, size in enumerate(stage.input_bytes.tolist())]

    def _scanners(self, scan: TableScan, nodes: tuple[int, ...], processes: list[Process]) -> list[Source]:
        database = self._database
        site = database.site
        scheduler = scheduler_for(scan, site, nodes, database.files.next_scan_start(), database.files.random)
        cycles = float(scan.cycles.sum())
        if len(processes) > 1:
            cycles += scheduler.granules * database.scenario.costs.granule_cycles
        cpu_s_per_byte = cycles / database.clock_hz / scan.segment.size_bytes
        offload_s_per_byte = 0.0
        if scan.offload_cycles:
            offload_hz = database.machine.offload_hz(site.layout.group(scan.segment.tablespace))
            offload_s_per_byte = scan.offload_cycles / offload_hz / scan.segment.size_bytes
        costs = cpu_s_per_byte, offload_s_per_byte, self.work.scan_miss_share
        return [
            Scanner(process, database.machine, scan, scheduler, *costs, database.files.random())
            for process in processes
        ]

    def _stream(self, process: Process, number: int, due: DueIo, input_bytes: float) -> IoStream | None:
        database = self._database
        request = due.request
        count = due.counts[number]
        if due.is_chance:
            count = due.batch * math.floor(count / due.batch + database.files.random())
        if not count:
            return None
        instance = database.instances[process.node]
        if isinstance(request, Hold) and request.lock == "other":
            return Waiting(process, request.hold_s, count, input_bytes, database.burst_random)
        if isinstance(request, Hold):
            lock = instance.latches if request.lock == "cache latch" else database.space_lock
            hold_s = request.hold_s + request.cycles / database.clock_hz / database.site.settings.latches
            return Locking(process, lock, hold_s, count, input_bytes, due.batch)
        segment = self.work.segments[request.target] if isinstance(request.target, Allocation) else request.target
        addresses = AddressGenerator(database.files, process.node, request, segment, number, count)
        transfer = (Dirtying if request.by_writer else Transfer)(
            process, request, addresses, count, input_bytes, due.batch
        )
        if isinstance(transfer, Dirtying):
            transfer.writer = instance.writer
        self.transfers.append((due.use, transfer))
        return transfer


def is_coordinators(stage: Stage) -> bool:
    """Whether the coordinator runs a stage itself, and not its servers or a set of loaders."""
    return stage.server_set is None and len(stage.nodes) == 1


def run_requests(database: Database, work: PhaseWork, home: int) -> Generator[simpy.Event, Any, PhaseOutcome]:
    """Runs a phase request by request."""
    run = PhaseRun(database, work, home)
    yield from run.run()
    return run.outcome(database.env.now)
