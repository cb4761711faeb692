"""Turns each execution into a flat record as it ends, so that little of it need be kept."""

from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.execution.tally import Traffic
from pqsim.model.result import Execution


class Recorder:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.executions: dict[str, list[Execution]] = {name: [] for name in database.site.jobs}
        self.longest: dict[tuple[str, str], tuple[float, Coordinator]] = {}

    def record(self, execution: Coordinator, weight: float) -> None:
        tally, cursor, program = self._database.tally, execution.cursor, execution.program
        elapsed_s = execution.clock.now_s() - execution.start_s
        data, temp = Traffic(), Traffic()
        for use, traffic in execution.traffic.items():
            (temp if use.is_temp else data).add(traffic)
            tally.traffic[use.tablespace].add(traffic, weight)
        for event, time_s in execution.time.waits_s.items():
            tally.waits_s[event] += weight * time_s
        for cause, time_s in execution.time.causes_s.items():
            tally.causes_s[cause] += weight * time_s
        tally.leading_cpu_s += weight * execution.time.leading_cpu_s
        if execution.grant.sets:
            self._count_servers(execution, weight)
        key = cursor.job_name, cursor.name
        if program and (key not in self.longest or elapsed_s > self.longest[key][0]):
            self.longest[key] = elapsed_s, execution
        self.executions[cursor.job_name].append(
            Execution(
                job=cursor.job_name,
                statement=cursor.name,
                status=execution.status,
                requested_dop=cursor.request.dop,
                dop=execution.grant.placement.dop,
                dop_reason=execution.grant.reason,
                servers=execution.grant.servers,
                start_s=execution.true_start_s,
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
        )

    def _count_servers(self, execution: Coordinator, weight: float) -> None:
        statistics = self._database.pool.statistics
        if execution.program:
            statistics[f"{execution.program.kind} Initiated"] += weight
            statistics["DFO Trees"] += weight * execution.program.trees
        slaves = {(slave.name, slave.node): slave for servers in execution.grant.sets for slave in servers}
        for phase in execution.phases:
            for process in (process for processes in phase.processes for process in processes):
                if slave := slaves.get((process.name, process.node)):
                    slave.cpu_s += weight * process.cpu_s
            for queue in phase.queues:
                for outlet in queue.outlets:
                    if slave := slaves.get((outlet.process.name, outlet.process.node)):
                        slave.msgs_sent += weight * outlet.sent_bytes / queue.message_bytes
                for inbox in queue.inboxes:
                    if slave := slaves.get((inbox.process.name, inbox.process.node)):
                        slave.msgs_rcvd += weight * inbox.received_bytes / queue.message_bytes
        for name, messages in message_counts(execution).items():
            statistics[name] += weight * messages


def message_counts(execution: Coordinator) -> dict[str, float]:
    """Under the names that V$PQ_SYSSTAT and V$PQ_SESSTAT share."""
    queues = [queue for phase in execution.phases for queue in phase.queues]
    sent = [(o.sent_bytes / queue.message_bytes, o.remote_share) for queue in queues for o in queue.outlets]
    received = [(i.received_bytes / queue.message_bytes, i.remote_share) for queue in queues for i in queue.inboxes]
    counts = {}
    for verb, messages in ("Sent", sent), ("Recv'd", received):
        counts[f"Local Msgs {verb}"] = sum(count * (1 - remote) for count, remote in messages)
        counts[f"Distr Msgs {verb}"] = sum(count * remote for count, remote in messages)
    return counts
