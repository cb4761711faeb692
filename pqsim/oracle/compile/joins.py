"""Rules for hash, sort-merge and anti joins."""

from dataclasses import replace

from pqsim.oracle.compile.compiler import compiles
from pqsim.oracle.compile.exchanges import exchange
from pqsim.oracle.compile.flow import Flow, overhead
from pqsim.oracle.compile.reads import filter_by_rescans, scan
from pqsim.oracle.compile.rowsets import sort_in_place
from pqsim.oracle.compile.spills import WorkArea
from pqsim.oracle.distribution import bloom_filter_share, even_shares, hash_shares
from pqsim.oracle.program import Line, ServerSet
from pqsim.spec import plan

_KEY_BYTES = 10  # of the column that NOT IN compares; a guess


@compiles(plan.HashJoin, plan.MergeJoin)
def join(probe: Flow, step: plan.Join) -> None:
    compiler = probe.compiler
    build = probe.subplan()
    first_line = len(compiler.lines)
    compiler.apply(build, step.build)
    if step.distribution == "replicate" and probe.server_set:
        _replicate(build, probe.server_set, sum(line.cycles for line in compiler.lines[first_line:]))
    if isinstance(step, plan.HashJoin) and compiler.settings.hash_joins:
        _hash_join(probe, build, step)
    else:
        _merge_join(probe, build, step)


@compiles(plan.NotIn)
def not_in(flow: Flow, step: plan.NotIn) -> None:
    if flow.compiler.settings.anti_join != "hash" or not flow.compiler.settings.hash_joins:
        filter_by_rescans(flow, step)
        return
    subquery = plan.Scan.model_construct(table=step.table, row_size_bytes=_KEY_BYTES)
    build = flow.subplan()
    scan(build, subquery)
    _hash_join(flow, build, plan.HashJoin.model_construct(build=(), anti=True, selectivity=step.selectivity))


def _replicate(build: Flow, joiners: ServerSet, cycles: float) -> None:
    """The build's blocks are read once and then found in the cache, but every server repeats its CPU work."""
    dop = build.compiler.dop
    rows = float(build.rows.sum())
    if build.server_set:
        build.server_set.become(joiners)
    build.close()
    build.server_set = joiners
    build.copies = dop
    line = build.compiler.line("REPLICATE")
    branch = build.start(build.even() * dop * rows, "build")
    overhead(branch.stage, line, build.even() * (dop - 1) * cycles)
    branch.phase.lines.append(line)
    build.keep(line, 1)


def _distribute(probe: Flow, build: Flow, step: plan.Join) -> int:
    """Brings matching rows to the same server, and says how many copies of each probe row there then are."""
    if step.distribution == "broadcast_probe" and build.server_set:
        exchange(probe, probe.even(), "BROADCAST", "probe", build.server_set, copies=probe.compiler.dop)
        return probe.compiler.dop
    _send_inputs(probe, build, step)
    return 1


def _send_inputs(probe: Flow, build: Flow, step: plan.Join) -> None:
    dop = probe.compiler.dop
    method = step.distribution
    skew = step.skew
    if not (probe.server_set or build.server_set):
        return
    if method in ("partition_wise", "replicate") and probe.server_set and build.server_set:
        build.server_set.become(probe.server_set)
        for stage in (branch.stage for branch in build.branches + probe.branches):
            if stage.scan and len(stage.scan.stored.partitions) > 1:
                stage.scan = replace(stage.scan, shares=stage.scan.partitions)
    elif method == "broadcast" and probe.server_set:
        exchange(build, probe.even(), "BROADCAST", "build", probe.server_set, copies=dop)
    else:
        joiners = probe.server_set.opposite() if probe.server_set else ServerSet()
        if method == "broadcast" or (method == "hybrid" and build.rows.sum() < 2 * dop):
            exchange(build, probe.even(), "BROADCAST", "build", joiners, copies=dop)
            exchange(probe, probe.even(), "ROUND-ROBIN", "probe", joiners)
            return
        if method == "hybrid":
            # Popular keys are broadcast on one side and sent round-robin on the other.
            skew = plan.Skew() if skew.zipf else plan.Skew.model_construct(distinct_keys=skew.distinct_keys)
        name = "HYBRID HASH" if method == "hybrid" else "HASH"
        keys = plan.Skew.model_construct(distinct_keys=None if skew.zipf else skew.distinct_keys)
        exchange(build, hash_shares(dop, keys), name, "build", joiners)
        exchange(probe, hash_shares(dop, skew), name, "probe", joiners)


def _hash_join(probe: Flow, build: Flow, step: plan.HashJoin) -> None:
    compiler = probe.compiler
    costs = probe.compiler.costs
    matching = step.selectivity / _apply_bloom_filter(probe, step)
    partitions = _partitions_per_server(probe, step)
    matching /= _distribute(probe, build, step)
    line = compiler.line("HASH JOIN ANTI" if step.anti else "HASH JOIN")

    # Scanners take whichever granule is next, so a skewed build is treated as even when scanners probe it.
    build_rows = build.rows
    if any(branch.stage.scan for branch in probe.branches):
        build_rows = even_shares(len(build_rows)) * build_rows.sum()
    table = WorkArea(build, line, "hash", build_rows / partitions, build.row_bytes + costs.hash_entry_bytes)
    build.charge(line, costs.hash_build_cycles + table.miss_cycles)
    table.take(build, build.rows * table.stored_bytes(build.row_bytes))
    build.close()

    spilled_rows = probe.rows * table.share
    table.take(probe, probe.rows * table.stored_bytes(probe.row_bytes))
    probe.keep(line, 1 - table.share)
    for branch in probe.branches:
        if len(branch.phase.stages) > 1:
            branch.join_input = branch.join_input or (line, branch.rows * matching * probe.row_bytes)
    if table.spills:
        # Partitions on disk are joined once the probe rows have all passed.
        table.rewrite(table.read_back(probe, spilled_rows, "join spilled partitions"))
    probe.charge(line, costs.hash_probe_cycles + table.miss_cycles)
    _emit(probe, line, step, matching, 0 if step.anti else build.row_bytes)


def _apply_bloom_filter(probe: Flow, step: plan.HashJoin) -> float:
    """The share of the probe rows that goes on to the join."""
    if not step.bloom_filter:
        return 1
    passed = bloom_filter_share(step.selectivity)
    if probe.is_prefiltered and any(step is join for join in probe.leading_joins):
        return passed
    line = probe.compiler.line("JOIN FILTER USE")
    for branch in probe.branches:
        overhead(branch.stage, line, branch.rows * probe.compiler.costs.filter_cycles)
        branch.phase.lines.append(line)
    probe.keep(line, passed)
    return passed


def _partitions_per_server(probe: Flow, step: plan.Join) -> float:
    """A partition-wise join holds one partition at a time. Unpartitioned tables count as one for each server."""
    scan = probe.branches[0].stage.scan
    if step.distribution != "partition_wise" or scan is None or len(scan.stored.partitions) == 1:
        return 1
    return 1 / max(scan.partitions) / len(probe.nodes)


def _merge_join(probe: Flow, build: Flow, step: plan.Join) -> None:
    compiler = probe.compiler
    copies = _distribute(probe, build, step)
    sort_in_place(build, compiler.line("SORT JOIN"))
    sort_in_place(probe, compiler.line("SORT JOIN"))
    line = compiler.line("MERGE JOIN")
    # One process reads both sorted inputs side by side.
    (other,) = build.branches
    (branch,) = probe.branches
    branch.stage.input_bytes = branch.stage.input_bytes + other.stage.input_bytes
    branch.stage.charges += other.stage.charges
    branch.stage.demands += other.stage.demands
    branch.phase.areas += other.phase.areas
    branch.phase.allocations += other.phase.allocations
    branch.stage.activity = "merge join"
    probe.charge_branch(branch, line, (branch.rows + other.rows) * compiler.costs.compare_cycles)
    _emit(probe, line, step, step.selectivity / copies, build.row_bytes)


def _emit(probe: Flow, line: Line, step: plan.Join, matching: float, build_row_bytes: float) -> None:
    probe.keep(line, matching * step.fanout, step.row_size_bytes or probe.row_bytes + build_row_bytes)
    probe.copies = 1
    probe.charge(line, probe.compiler.costs.join_row_cycles)
