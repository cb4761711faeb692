"""What Oracle's own views and SQL Monitor would have shown."""

from collections import defaultdict
from itertools import pairwise

from pqsim.model.execution.accounts import Traffic
from pqsim.model.execution.coordinator import Coordinator, EndedPhase
from pqsim.model.execution.pool import Pool
from pqsim.model.result import Monitor, PlanLine, QueueTraffic, Server, Span
from pqsim.model.workload.recorder import message_counts
from pqsim.oracle.program import Line, Program

_SYSSTAT = (
    *("Servers Highwater", "Server Sessions", "Servers Started", "Servers Shutdown", "Servers Cleaned Up"),
    *("Queries Initiated", "DML Initiated", "DDL Initiated", "DFO Trees"),
    *("Local Msgs Sent", "Distr Msgs Sent", "Local Msgs Recv'd", "Distr Msgs Recv'd"),
)


def pq_sysstat(pool: Pool) -> dict[str, float]:
    slaves = [slave for node in pool.slaves for slave in node if slave.is_alive]
    busy = sum(slave.is_busy for slave in slaves)
    counted = {**pool.statistics, "Server Sessions": sum(slave.sessions for node in pool.slaves for slave in node)}
    return {"Servers Busy": busy, "Servers Idle": len(slaves) - busy} | {
        name: round(counted.get(name, 0)) for name in _SYSSTAT
    }


def pq_slave(pool: Pool) -> tuple[Server, ...]:
    """Only the servers that did any work."""
    return tuple(
        Server(
            slave.name,
            slave.node + 1,
            "BUSY" if slave.is_busy else "IDLE" if slave.is_alive else "EXITED",
            round(slave.sessions),
            slave.busy_s,
            slave.idle_s,
            slave.cpu_s,
            round(slave.msgs_sent),
            round(slave.msgs_rcvd),
        )
        for node in pool.slaves
        for slave in node
        if slave.sessions
    )


def monitor(execution: Coordinator, start_s: float) -> Monitor:
    assert execution.program

    def since_start_s(ended: EndedPhase, at_s: float) -> float:
        return ended.start_s - execution.start_s + ended.duration_s * min(1, ended.share(at_s - ended.outcome.start_s))

    spans = [
        Span(name, node, stage.activity, since_start_s(ended, p.start_s), since_start_s(ended, p.end_s), p.cpu_s)
        for ended in execution.phases
        for stage, processes in zip(ended.phase.stages, ended.outcome.processes, strict=True)
        for name, node, p in zip(execution.process_names(stage), stage.nodes, processes, strict=True)
    ]
    return Monitor(
        execution.cursor.job_name,
        execution.cursor.name,
        start_s,
        _plan_lines(execution, execution.program),
        tuple(spans),
        _pq_tqstat(execution, execution.program),
        _pq_sesstat(execution, execution.program),
    )


def _plan_lines(execution: Coordinator, program: Program) -> tuple[PlanLine, ...]:
    """In the order that rows flow. CPU time is the execution's, shared out by each line's work."""
    moved: defaultdict[Line, Traffic] = defaultdict(Traffic)
    for use, traffic in execution.traffic.items():
        moved[use.line].add(traffic)
    cycles = sum(line.cycles for line in program.lines) or 1
    lines = []
    for number, line in enumerate(program.lines, 1):
        runs = [run for run in execution.phases if line in run.phase.lines]
        areas = [area for area in program.areas if area.line is line]
        lines.append(
            PlanLine(
                id=number,
                operation=line.operation,
                name=line.name,
                rows=round(line.rows),
                cpu_s=execution.time.cpu_s * line.cycles / cycles,
                read_bytes=round(moved[line].read_bytes),
                written_bytes=round(moved[line].written_bytes),
                memory_bytes=round(sum(float(area.held_bytes.sum()) for area in areas)),
                temp_bytes=round(sum(area.temp.size_bytes for area in areas)),
                start_s=runs[0].start_s - execution.start_s if runs else 0,
                active_s=sum(run.duration_s for run in runs),
            )
        )
    return tuple(lines)


def _pq_tqstat(execution: Coordinator, program: Program) -> tuple[QueueTraffic, ...]:
    """Rows and bytes as the simulated queues carried them."""
    numbers: dict[int, list[Line | None]] = {}
    totals: dict[tuple[int, int, str, str, int], list[float]] = {}
    queues = [
        each
        for ended in execution.phases
        for each in zip(pairwise(ended.phase.stages), ended.outcome.queues, strict=True)
    ]
    for (sending, receiving), queue in queues:
        server_set = sending.server_set or receiving.server_set
        assert server_set and sending.sent_rows is not None and sending.sent_bytes is not None
        tree = program.sets[server_set][1]
        if sending.queue not in numbers.setdefault(tree, []):
            numbers[tree].append(sending.queue)
        rows = float(sending.sent_rows.sum())
        size_bytes = float(sending.sent_bytes.sum())
        producers = [(outlet.sent_bytes, outlet.waits) for outlet in queue.outlets]
        consumers = [(inbox.received_bytes, inbox.waits) for inbox in queue.inboxes]
        for role, stage, ends in ("Producer", sending, producers), ("Consumer", receiving, consumers):
            for name, node, (own_bytes, waits) in zip(execution.process_names(stage), stage.nodes, ends, strict=True):
                key = tree, numbers[tree].index(sending.queue), role, name, node + 1
                share = own_bytes / (queue.size_bytes or 1)
                before = totals.get(key, (0, 0, 0))
                totals[key] = [before[0] + share * rows, before[1] + share * size_bytes, before[2] + waits]
    return tuple(QueueTraffic(*key, *map(round, values)) for key, values in totals.items())


def _pq_sesstat(execution: Coordinator, program: Program) -> dict[str, float]:
    grant = execution.grant
    instances = len(set(grant.placement.servers)) if grant.sets else 0
    return {
        **{
            f"{kind} Parallelized": int(bool(grant.sets) and kind == program.kind) for kind in ("Queries", "DML", "DDL")
        },
        "DFO Trees": program.trees,
        "Server Threads": grant.servers,
        "Allocation Height": -(-grant.placement.dop // instances) if instances else 0,
        "Allocation Width": instances,
        **{name: round(count) for name, count in message_counts(execution).items()},
        "DOP": grant.placement.dop,
        "Slave Sets": len(grant.sets),
    }
