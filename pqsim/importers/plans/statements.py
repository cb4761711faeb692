"""A draft's plans as statements, with their tables and a job for each."""

import math
from collections.abc import Sequence
from itertools import pairwise

from pqsim.importers.draft import Draft, TableQueue
from pqsim.importers.plans.record import CPU, NARROWED, Plan
from pqsim.importers.plans.rules import PROJECTED_ROW_BYTES, Translation
from pqsim.importers.plans.segments import Segments
from pqsim.importers.plans.steps import Chain
from pqsim.importers.plans.tree import FULL_SCAN, Node, grow
from pqsim.importers.quantities import time_text
from pqsim.spec import limits

_ASSUMED_DOP = 4
_FEWEST_SAMPLES = 10
_LEAST_HOT_SHARE = 0.01


def write_statements(draft: Draft) -> None:
    segments, roots = Segments(draft), [grow(plan) for plan in draft.plans]
    for root in roots:
        segments.survey(root, _dop(root) or _ASSUMED_DOP)
    segments.settle()
    earlier: list[str] = []
    for root in roots:
        name = _new_name(draft, root.plan)
        _write_statement(draft, segments, name, root)
        # Without a job it would not run beside a machine file that has a workload.
        draft.put(("workload", name), {"statement": name} | ({"after": earlier} if earlier else {}))
        earlier = [name]
    segments.write()


def hot_share(busiest_rows: float, rows: float, servers: int) -> float:
    """The share of the rows that one key must have for a server to get so many. 0 if chance could explain it."""
    mean = rows / max(1, servers)
    if servers < 2 or not rows or busiest_rows <= mean + 3 * math.sqrt(mean):
        return 0
    share = min(1, (busiest_rows - mean) / (rows - mean))
    return share if share >= _LEAST_HOT_SHARE else 0


def _new_name(draft: Draft, plan: Plan) -> str:
    stem, taken = f"plan_{plan.hash_value}" if plan.hash_value else "imported", draft.get("statements") or {}
    return f"{stem}_{len(taken) + 1}" if stem in taken else stem


def _is_serial(root: Node) -> bool:
    return not any(node.operation.startswith("PX SEND") for node in root.walk())


def _is_forced_serial(root: Node) -> bool:
    return any("FORCED SERIAL" in node.operation for node in root.walk())


def _dop(root: Node) -> int | None:
    if _is_serial(root) or _is_forced_serial(root):
        return 1
    # Each server starts the iterator once.
    starts = max((node.line.starts or 0 for node in root.walk() if node.operation.startswith("PX BLOCK")), default=0)
    return min(limits.DOP, root.plan.dop or (round(starts) if starts > 1 else 0)) or None


def _write_statement(draft: Draft, segments: Segments, name: str, root: Node) -> None:
    plan, dop, key = root.plan, _dop(root), ("statements", name)
    has_scans = any(FULL_SCAN.match(node.operation) for node in root.walk())
    work = Translation(draft, segments, name, _is_serial(root), has_scans, _hot_shares(draft, root, dop or 0))
    chain = work.chain(root)
    chain.close()
    if plan.cpu_s:
        _share_out_cpu(draft, name, chain, plan.cpu_s)
    draft.put((*key, "dop"), dop or _ASSUMED_DOP, "" if dop else "assumed")
    draft.put((*key, "imported"), True)
    draft.put((*key, "plan"), chain.written((*key, "plan"), draft.comments), "comments name Oracle's lines")
    _list_assumptions(draft, name, root)


def _list_assumptions(draft: Draft, name: str, root: Node) -> None:
    plan, nodes = root.plan, list(root.walk())
    scans = [node for node in nodes if FULL_SCAN.match(node.operation)]
    has_actuals = any(node.actual_rows is not None for node in scans or nodes)
    for applies, text in (
        (_dop(root) is None, f"DOP {_ASSUMED_DOP}, as the source gives none; table sizes from costs rest on it too"),
        (_is_serial(root), "the plan is serial; under --dop it keeps its order and its joins distribute by hash"),
        (_is_forced_serial(root), "Oracle forces the plan to be serial; --dop shows it with the cause removed"),
        (plan.is_partial, "it had not finished, so rows are the larger of actual and estimated, and CPU is a floor"),
        (plan.is_narrowed, NARROWED),
        (plan.is_flat, "its indents were lost, so its shape is inferred from how many inputs each operation takes"),
        (not has_actuals and any(line.estimated_rows for line in plan.lines), "rows are the optimizer's estimates"),
        (any(node.rows is None for node in scans), "with no row counts, scans and joins keep every row"),
        (any(node.row_bytes is None for node in scans), f"scans pass on {PROJECTED_ROW_BYTES} bytes a row"),
        (not plan.cpu_s, "CPU time is estimated from the rows; calibrate against a real run"),
        (plan.release and not draft.get("database", "release"), f"the machine's release, not its own {plan.release}"),
    ):
        if applies:
            draft.assume(name, text)
    for line, following in pairwise(plan.lines):
        if following.id > line.id + 1 and line.id >= 0:
            draft.omit(f"{name} after line {line.id}", f"the plan goes on at line {following.id}; some are missing")


def _hot_shares(draft: Draft, root: Node, dop: int) -> dict[Node, float]:
    shares = {}
    sends = [node for node in root.walk() if node.operation.startswith("PX SEND") and "BROADCAST" not in node.operation]
    for send in sends:
        if queue := _queue_of(send, draft.queues):
            shares[send] = hot_share(max(queue.consumer_rows), sum(queue.consumer_rows), len(queue.consumer_rows))
        elif send.parent and send.parent.line.busiest_rows:
            shares[send] = hot_share(send.parent.line.busiest_rows, send.parent.line.actual_rows or 0, dop)
    return shares


def _queue_of(send: Node, queues: Sequence[TableQueue]) -> TableQueue | None:
    return next((each for each in queues if each.consumer_rows and each.name == send.line.name), None)


def _share_out_cpu(draft: Draft, name: str, chain: Chain, cpu_s: float) -> None:
    """Gives each step its part of the measured CPU time."""
    steps = [step for step in chain.every_step() if step.name != "subquery"]
    weights: list[float] = [sum(line.activity.get(CPU, 0) for line in step.lines) for step in steps]
    basis = "activity samples"
    if sum(weights) < _FEWEST_SAMPLES:
        weights, basis = [step.rows for step in steps], "rows"
    total = sum(weights)
    for step, weight in zip(steps, weights, strict=True):
        step.keys["cpu_time"] = time_text(round(cpu_s * weight / total, 6))
    draft.assume(name, f"the measured {time_text(cpu_s)} of CPU is shared among the steps by their {basis}")
