"""Turns each execution into a flat record as it ends, so that little of it need be kept."""

import math
from collections import defaultdict

from pqsim.model.execution.accounts import TimeSheet, Traffic, add_times
from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.hardware.device import Cause
from pqsim.model.result import Execution
from pqsim.model.workload.background import BackgroundLoad
from pqsim.model.workload.gauge import Gauge


class Recorder:
    def __init__(self, database: Database, gauge: Gauge) -> None:
        self._database = database
        self._gauge = gauge
        self.executions: dict[str, list[Execution]] = {name: [] for name in database.site.jobs}
        self.longest: dict[tuple[str, str], tuple[Execution, Coordinator]] = {}
        self.time = TimeSheet()
        self.causes_s: dict[str, defaultdict[Cause, float]] = {name: defaultdict(float) for name in database.site.jobs}
        self.traffic: defaultdict[str, Traffic] = defaultdict(Traffic)  # by tablespace
        self.redo_bytes = 0.0
        # Where only examples of short calls are recorded: what all of them took beyond what those stand for.
        self.unlisted_elapsed_s = 0.0
        self.unlisted_cpu_s = 0.0

    def started(self, execution: Coordinator) -> None:
        self._gauge.count_executions(1)

    def ended(self, execution: Coordinator) -> None:
        self._gauge.count_executions(-1)
        self.record(execution, execution.start_s, self._database.env.now_s - execution.start_s, 1)

    def record(self, execution: Coordinator, start_s: float, elapsed_s: float, weight: float) -> None:
        """Takes in so many executions like this one."""
        cursor = execution.cursor
        program = execution.program
        data = Traffic()
        temp = Traffic()
        for use, traffic in execution.traffic.items():
            (temp if use.is_temp else data).add(traffic)
            self.traffic[use.tablespace].add(traffic, weight)
        self.time.add(execution.time, weight)
        add_times(self.causes_s[cursor.job_name], execution.time.causes_s, weight)
        self.redo_bytes += weight * math.fsum(each.phase.redo_bytes for each in execution.phases)
        if execution.grant.sets:
            self._count_servers(execution, weight)
        record = Execution(
            job=cursor.job_name,
            statement=cursor.name,
            status=execution.status,
            requested_dop=cursor.request.dop,
            dop=execution.grant.placement.dop,
            dop_reason=execution.grant.reason,
            servers=execution.grant.servers,
            start_s=start_s,
            queued_s=elapsed_s if execution.is_queued else execution.queued_s,
            elapsed_s=elapsed_s,
            cpu_s=execution.time.cpu_s,
            io_wait_s=execution.time.io_wait_s,
            rows=program.rows if program and execution.status == "done" else 0,
            read_bytes=round(data.read_bytes),
            written_bytes=round(data.written_bytes),
            temp_read_bytes=round(temp.read_bytes),
            temp_written_bytes=round(temp.written_bytes),
            interconnect_bytes=round(execution.interconnect_bytes),
            peak_temp_bytes=round(execution.peak_temp_bytes),
            peak_memory_bytes=round(execution.pga_bytes),
            message_buffer_bytes=round(program.message_buffer_bytes) if program else 0,
            retries=execution.retries,
            weight=weight,
        )
        self.executions[cursor.job_name].append(record)
        key = cursor.job_name, cursor.name
        if program and (key not in self.longest or elapsed_s > self.longest[key][0].elapsed_s):
            self.longest[key] = record, execution

    def record_background(self, load: BackgroundLoad) -> None:
        for kind, count in load.issued.items():
            self.traffic[kind.segment.tablespace].count(kind.write, count, count * kind.size_bytes)
            self.redo_bytes += count * kind.size_bytes if kind.is_redo else 0

    def _count_servers(self, execution: Coordinator, weight: float) -> None:
        statistics = self._database.pool.statistics
        if execution.program:
            statistics[f"{execution.program.kind} Initiated"] += weight
            statistics["DFO Trees"] += weight * execution.program.trees
        for phase, _, _, outcome in execution.phases:
            slaves = [execution.slaves(stage) for stage in phase.stages]
            for servers, processes in zip(slaves, outcome.processes, strict=True):
                for number, slave in enumerate(servers):
                    slave.cpu_s += weight * processes[number].cpu_s
            for position, queue in enumerate(outcome.queues):
                per_byte = weight / queue.message_bytes
                for number, slave in enumerate(slaves[position]):
                    slave.msgs_sent += per_byte * queue.outlets[number].sent_bytes
                for number, slave in enumerate(slaves[position + 1]):
                    slave.msgs_rcvd += per_byte * queue.inboxes[number].received_bytes
        for name, messages in message_counts(execution).items():
            statistics[name] += weight * messages


def message_counts(execution: Coordinator) -> dict[str, float]:
    """Under the names that V$PQ_SYSSTAT and V$PQ_SESSTAT share. Every message that is sent is received."""
    queues = [queue for phase in execution.phases for queue in phase.outcome.queues]
    remote = math.fsum(queue.remote_bytes / queue.message_bytes for queue in queues)
    local = max(0.0, math.fsum(queue.size_bytes / queue.message_bytes for queue in queues) - remote)
    return {
        "Local Msgs Sent": local,
        "Distr Msgs Sent": remote,
        "Local Msgs Recv'd": local,
        "Distr Msgs Recv'd": remote,
    }
