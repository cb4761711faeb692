"""Rules for the steps that run whole plans: subqueries and UNION ALL."""

import heapq

import numpy as np

from pqsim.oracle.compile.compiler import Compiler, compiles
from pqsim.oracle.compile.exchanges import exchange, gather
from pqsim.oracle.compile.flow import Flow
from pqsim.oracle.compile.reads import as_reads
from pqsim.oracle.program import Io, IoDemand, Phase, ServerSet
from pqsim.spec import plan
from pqsim.spec.database import IoCalibration


@compiles(plan.Subquery)
def subquery(flow: Flow, step: plan.Subquery) -> None:
    other = flow.subplan()
    phases = flow.compiler.phases
    first = len(phases)
    flow.compiler.apply(other, step.plan)
    has_written = not other.branches
    # One that ended by writing, or at the coordinator, was a DFO tree of its own.
    if other.branches and other.server_set and flow.server_set:
        other.server_set.become(flow.server_set)
    other.close()
    if not has_written:  # Oracle runs it while the rows so far are on their way
        flow.compiler.concurrent += [(phase, flow.branches[-1].phase) for phase in phases[first:]]


@compiles(plan.UnionAll)
def union_all(flow: Flow, step: plan.UnionAll) -> None:
    compiler = flow.compiler
    serial = [steps for steps in step.branches if _is_serial(steps)]
    at_once = compiler.dop > 1 and len(serial) > 1 and _is_concurrent(compiler, step)
    parts = [_run_concurrently(compiler, serial)] if at_once else []
    apply = compiler.apply if compiler.dop > 1 else compiler.apply_serially
    for steps in step.branches:
        if not (at_once and _is_serial(steps)):
            parts.append(flow.subplan())
            apply(parts[-1], steps)
            if not (compiler.is_imported or compiler.release.has("parallel UNION ALL")):
                gather(parts[-1], "union all")
    flow.server_set = next((part.server_set for part in parts if part.server_set), None)
    for part in parts:
        if flow.server_set and part.server_set:
            part.server_set.become(flow.server_set)
        elif flow.server_set:
            exchange(part, flow.even(), "ROUND-ROBIN", "union all", flow.server_set)
        flow.branches += part.branches
    flow.row_bytes = _mean_row_bytes(parts)
    line = compiler.line("UNION-ALL")
    flow.charge(line, 0)
    flow.keep(line, 1)


def _is_concurrent(compiler: Compiler, step: plan.UnionAll) -> bool:
    """By default wherever the release can. An imported plan shows whether it was, so there it must be marked."""
    if step.concurrent is None:
        return compiler.release.has("concurrent UNION ALL") and not compiler.is_imported
    return step.concurrent


def _is_serial(steps: tuple[plan.Step, ...]) -> bool:
    """Whether one process runs all of a plan, whatever the DOP."""
    return not any(map(_starts_servers, plan.operations(steps)))


def _starts_servers(step: plan.Operation) -> bool:
    if isinstance(step, plan.Scan):
        return not step.serial and step.granules != "one"
    if isinstance(step, plan.IndexRangeScan):
        return step.parallel is True
    return isinstance(step, plan.Redistribute)


def _mean_row_bytes(parts: list[Flow]) -> float:
    rows = [float(part.rows.sum()) for part in parts]
    return float(np.average([part.row_bytes for part in parts], weights=rows if any(rows) else None))


def _run_concurrently(compiler: Compiler, plans: list[tuple[plan.Step, ...]]) -> Flow:
    """Each server that comes free takes the next plan and runs it alone, all in one phase.

    Left out: a server works on its plans side by side, not in turn, and so holds their work areas together. Servers
    that run out of plans wait for the rest before they start on any parallel branch.
    """
    together = Flow(compiler)
    together.server_set = ServerSet()
    parts = [Flow(compiler) for _ in plans]
    branch = together.start(np.zeros(compiler.dop), "union all branches")
    free_at = [(0.0, server) for server in range(compiler.dop)]  # a heap of times, each with its server
    for part, steps in zip(parts, plans, strict=True):
        first_phase = len(compiler.phases)
        first_pair = len(compiler.concurrent)
        compiler.apply_serially(part, steps)
        phases = compiler.phases[first_phase:] + [each.phase for each in part.branches]
        del compiler.phases[first_phase:]
        del compiler.concurrent[first_pair:]
        time_s, server = free_at[0]
        for phase in phases:
            time_s += _move_to_server(compiler, phase, branch.phase, server)
        heapq.heapreplace(free_at, (time_s, server))
        branch.rows = branch.rows + np.eye(1, compiler.dop, server)[0] * part.rows.sum()
    together.row_bytes = _mean_row_bytes(parts)
    return together


def _move_to_server(compiler: Compiler, serial: Phase, shared: Phase, server: int) -> float:
    """Gives one server of a shared phase all the work of a serial one. Returns a rough time for it, in seconds."""
    [own] = serial.stages
    [stage] = shared.stages
    only_server = np.eye(1, len(stage.nodes), server)[0]
    cycles = sum(float(each.sum()) for each in own.charges)
    demands = list(own.demands)
    if own.scan:
        cycles += float(own.scan.cycles.sum())
        demands.append(as_reads(own.scan))
    stage.charges.append(only_server * cycles)
    stage.demands += [IoDemand(request, only_server * counts, line) for request, counts, line in demands]
    # A stage's work is spread over its input, so a plan that finds no rows needs some too.
    stage.input_bytes = stage.input_bytes + only_server * np.maximum(1, own.input_bytes)
    stage.input_rows = stage.input_rows + only_server * own.input_rows
    stage.page_touches += own.page_touches
    for area in serial.areas:
        area.nodes = (stage.nodes[server],)
        area.owner = (stage.server_set, server)
    shared.areas += serial.areas
    shared.allocations += serial.allocations
    shared.lines += serial.lines

    io_bytes = sum(io.request_bytes * float(counts.sum()) for io, counts, _ in demands if isinstance(io, Io))
    calibration = compiler.scenario.database.io_calibration or IoCalibration()
    return cycles / compiler.scenario.hardware.cpu.cycles_per_s + io_bytes / calibration.max_pmbps_bytes_per_s
