"""Rules for the steps that filter, group, sort or move one set of rows."""

from itertools import pairwise

import numpy as np

from pqsim.oracle import workareas
from pqsim.oracle.compile.compiler import compiles
from pqsim.oracle.compile.exchanges import exchange, gather
from pqsim.oracle.compile.flow import Flow, ratio
from pqsim.oracle.compile.spills import WorkArea
from pqsim.oracle.distribution import hash_shares, range_shares
from pqsim.oracle.program import Line, PerServer
from pqsim.spec import plan

_TOTAL_BYTES = 22  # an Oracle NUMBER


@compiles(plan.Filter)
def filter_rows(flow: Flow, step: plan.Filter) -> None:
    line = flow.compiler.line("FILTER")
    flow.charge(line, flow.compiler.costs.filter_cycles)
    flow.keep(line, step.selectivity, step.row_size_bytes)


@compiles(plan.Serial)
def serial(flow: Flow, step: plan.Serial) -> None:
    gather(flow, "serial step")
    line = flow.compiler.line("COUNT")
    flow.charge(line, flow.compiler.costs.filter_cycles)
    flow.keep(line, step.selectivity)


@compiles(plan.Redistribute)
def redistribute(flow: Flow, step: plan.Redistribute) -> None:
    compiler = flow.compiler
    dop = flow.compiler.dop
    if dop > 1:
        shares = {
            "round_robin": flow.even(),
            "hash": hash_shares(dop, step.skew),
            "range": range_shares(dop, step.skew, None),
        }
        exchange(flow, shares[step.distribution], step.distribution.upper().replace("_", "-"), "receive")
    line = compiler.line("PX RECEIVE" if dop > 1 else "VIEW")
    flow.charge(line, 0)
    flow.keep(line, 1)


@compiles(plan.Aggregate)
def aggregate(flow: Flow, step: plan.Aggregate) -> None:
    line = flow.compiler.line("SORT AGGREGATE")
    # A measured cpu_time on the step before already includes adding up its rows.
    before = next(earlier.operation for earlier, later in pairwise(flow.plan) if later.operation is step)
    is_counted = before.cpu_time_s is not None
    flow.charge(line, 0 if is_counted else flow.compiler.costs.aggregate_cycles)
    totals = np.ones(len(flow.nodes))
    flow.close()
    flow.row_bytes = _TOTAL_BYTES
    flow.start(totals, "send totals" if flow.server_set else "total")
    gather(flow, "add totals")
    flow.keep(line, 1 / len(totals))


@compiles(plan.GroupBy)
def group_by(flow: Flow, step: plan.GroupBy) -> None:
    compiler = flow.compiler
    rows = flow.rows
    flow.row_bytes = min(flow.row_bytes, step.row_size_bytes or flow.row_bytes)
    groups = min(step.groups, float(rows.sum()))
    if flow.server_set and not step.local:
        skew = step.skew
        # Each server sees the groups that its rows happen to fall in.
        seen = step.groups * -np.expm1(-rows / step.groups)
        if _pushes_down(flow, step, seen):
            _group(flow, seen, step.row_size_bytes)
            skew = plan.Skew()
        skew = skew.model_copy(update={"distinct_keys": min(step.groups, skew.distinct_keys or step.groups)})
        exchange(flow, hash_shares(compiler.dop, skew), "HASH", "group")
        # A popular key is many rows, but still one group.
        shares = np.where(flow.rows > 0, hash_shares(compiler.dop, plan.Skew(distinct_keys=skew.distinct_keys)), 0)
        _group(flow, groups * shares / (shares.sum() or 1), step.row_size_bytes)
    else:
        _group(flow, groups * rows / (rows.sum() or 1), step.row_size_bytes)


def _pushes_down(flow: Flow, step: plan.GroupBy, seen: PerServer) -> bool:
    if step.pushdown is not None:
        return step.pushdown
    compiler = flow.compiler
    kind: workareas.Kind = "sort" if compiler.release.is_oracle7 else "hash"
    memory_bytes = workareas.area_bytes(kind, compiler.settings, flow.nodes, compiler.bound_bytes)
    extra_bytes = workareas.header_bytes(kind, compiler.costs) + workareas.entry_bytes(kind, compiler.costs)
    fits = seen.max() * (flow.row_bytes + extra_bytes) <= memory_bytes
    return bool(fits and 2 * seen.sum() <= flow.rows.sum())


def _group(flow: Flow, groups: PerServer, row_bytes: int | None) -> None:
    """Oracle 7 finds a row's group by comparing, later releases by hashing. Groups that don't fit spill their rows."""
    compiler = flow.compiler
    costs = flow.compiler.costs
    by_sorting = compiler.release.is_oracle7
    line = compiler.line("SORT GROUP BY" if by_sorting else "HASH GROUP BY")
    kind: workareas.Kind = "sort" if by_sorting else "hash"
    area = WorkArea(flow, line, kind, groups, (row_bytes or flow.row_bytes) + workareas.entry_bytes(kind, costs))
    if by_sorting:
        flow.charge(line, costs.compare_cycles * np.log2(np.maximum(2, groups)) + costs.aggregate_cycles)
    else:
        flow.charge(line, costs.hash_probe_cycles + area.miss_cycles + costs.aggregate_cycles)
    area.take(flow, flow.rows * area.stored_bytes(flow.row_bytes))
    flow.close()
    flow.row_bytes = row_bytes or flow.row_bytes
    area.extra_passes(flow)
    area.read_back(flow, groups, "send groups")
    flow.keep(line, 1)


@compiles(plan.Sort)
def order_by(flow: Flow, step: plan.Sort) -> None:
    if step.local:
        sort_in_place(flow, flow.compiler.line("SORT"))
    else:
        sort_by_range(flow, step, "SORT ORDER BY")
        flow.is_ordered = True


@compiles(plan.Window)
def window(flow: Flow, step: plan.Window) -> None:
    compiler = flow.compiler
    if flow.server_set and not (step.local or step.presorted):
        exchange(flow, hash_shares(compiler.dop, step.skew), "HASH", "window sort")
    line = compiler.line("WINDOW NOSORT" if step.presorted else "WINDOW SORT")
    if not step.presorted:
        sort_in_place(flow, line)
    flow.charge(line, compiler.costs.aggregate_cycles)
    flow.keep(line, 1, step.row_size_bytes)


def sort_by_range(flow: Flow, step: plan.RangeSort, operation: str) -> None:
    if flow.server_set:
        exchange(flow, range_shares(flow.compiler.dop, step.skew, step.sample_rows), "RANGE", "sort")
    sort_in_place(flow, flow.compiler.line(operation))


def sort_in_place(flow: Flow, line: Line) -> None:
    """Each process sorts its own rows: n log2 n comparisons, shared between making runs and merging them."""
    rows = flow.rows
    compare_cycles = flow.compiler.costs.compare_cycles
    area = WorkArea(flow, line, "sort", rows, flow.row_bytes + flow.compiler.costs.sort_entry_bytes)
    comparisons = np.log2(np.maximum(1, rows))
    in_runs = np.log2(np.maximum(1, rows * ratio(area.area.held_bytes, area.area.needed_bytes)))
    flow.charge(line, compare_cycles * in_runs)
    area.take(flow, rows * area.stored_bytes(flow.row_bytes))
    flow.close()
    per_pass = compare_cycles * rows * (comparisons - in_runs) / np.maximum(1, area.passes)
    if merging := area.extra_passes(flow):
        flow.charge_branch(merging, line, per_pass * np.maximum(0, area.passes - 1))
    flow.charge_branch(area.read_back(flow, rows, "final merge" if area.spills else "send sorted rows"), line, per_pass)
    flow.keep(line, 1)
