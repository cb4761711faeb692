"""A draft's plans as statements, with their tables and a job for each.

Each plan is imported by itself and then laid beside the rest, just as separate imports are when they are run together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pqsim.importers.draft import Draft, TableQueue, time_text
from pqsim.importers.plans import actuals, round_trip
from pqsim.importers.plans.actuals import ASSUMED_DOP, FEWEST_SAMPLES
from pqsim.importers.plans.lookups_and_spills import place_reads, place_work_areas
from pqsim.importers.plans.printed_plan import CPU, NARROWED
from pqsim.importers.plans.rules import PROJECTED_ROW_BYTES, Translation
from pqsim.importers.plans.segments import Segments
from pqsim.importers.plans.steps import Chain
from pqsim.importers.plans.tree import FULL_SCAN, Node, build_tree
from pqsim.spec import limits
from pqsim.spec.combined_imports import new_name, reconcile
from pqsim.spec.display import format_count
from pqsim.spec.import_evidence import BASIS_IN_WORDS
from pqsim.spec.keys import section

_LEAST_HOT_SHARE = 0.01
_SECTIONS = ("database.tables", "database.indexes", "statements", "imports.tables", "imports.statements")


@dataclass(frozen=True)
class _Imported:
    draft: Draft
    """Its statement, tables and indexes alone."""
    root: Node
    run_dop: int
    read_bytes: float | None


def write_statements(draft: Draft) -> dict[str, list[round_trip.Figure]]:
    """Gives, by statement, the figures that its source measured."""
    imported: dict[str, _Imported] = {}
    for plan in draft.plans:
        name = new_name(f"plan_{plan.hash_value}" if plan.hash_value else "imported", imported)
        imported[name] = _import(Draft(comments=draft.comments, queues=draft.queues), name, build_tree(plan))
    reconcile([draft.scenario, *(each.draft.scenario for each in imported.values())])
    for earlier, name in pairwise(["", *imported]):
        own = imported[name].draft
        for key in (dotted.split(".") for dotted in _SECTIONS):
            for entry, value in section(own.scenario, *key).items():
                draft.section(*key, entry).update(value)
        draft.assumed += own.assumed
        draft.unmodelled += own.unmodelled
        # Without a job it would not run beside a machine file that has a workload.
        draft.put(("workload", name), {"statement": name} | ({"after": [earlier]} if earlier else {}))
    _list_segments(draft)
    return {name: _check(draft, name, each) for name, each in imported.items()}


def hot_share(busiest_rows: float, rows: float, servers: int) -> float:
    """The share of the rows that one key must have for a server to get so many. 0 if chance could explain it."""
    mean = rows / max(1, servers)
    if servers < 2 or not rows or busiest_rows <= mean + 3 * math.sqrt(mean):
        return 0
    share = min(1, (busiest_rows - mean) / (rows - mean))
    return share if share >= _LEAST_HOT_SHARE else 0


def _import(draft: Draft, name: str, root: Node) -> _Imported:
    if never_ran := actuals.drop_what_never_ran(root):
        draft.assume(name, f"what Oracle never started is left out, from line {', '.join(map(str, never_ran))}")
    plan = root.plan
    asked, granted = actuals.dops(root)
    key = ("statements", name)
    run_dop = granted or ASSUMED_DOP
    is_serial = actuals.is_serial(root)
    # The optimizer's costs are for the DOP that it asked for.
    segments = Segments(draft, root, asked if asked and (asked > 1 or actuals.is_forced_serial(root)) else ASSUMED_DOP)
    has_scans = any(FULL_SCAN.match(node.operation) for node in root.walk())
    hot_shares = _hot_shares(draft, root, granted or 0)
    translation = Translation(draft, segments, name, is_serial, has_scans, hot_shares, actuals.tree_dops(root))
    chain = translation.chain(root)
    chain.close()
    place_reads(translation, root, chain)
    uses = place_work_areas(translation, root, chain, run_dop)
    segments.write(name)
    if plan.cpu_s:
        _share_out_cpu(draft, name, chain, plan.cpu_s)
    draft.put((*key, "dop"), asked or ASSUMED_DOP, "" if asked else "assumed")
    if granted != asked:
        draft.put((*key, "granted_dop"), granted, "it was downgraded; --dop shows it with servers enough")
    draft.put((*key, "imported"), True)
    round_trip.fit_work_areas(draft.scenario, name, chain, uses, run_dop, min(limits.NODES, plan.nodes))
    draft.put((*key, "plan"), chain.written((*key, "plan"), draft.comments), "comments name Oracle's lines")
    if plan.cpu_s:
        round_trip.fit_cpu(draft.scenario, name, plan.cpu_s, run_dop)
        draft.comments[(*key, "cpu_factor")] = "leaves room for messages and spills, which the steps' times include"
    draft.section(*key)["plan"] = draft.section(*key).pop("plan")  # the longest comes last
    _list_assumptions(draft, name, root, asked)
    return _Imported(draft, root, run_dop, _read_bytes(root, sum(segments.reads.values())))


def _read_bytes(root: Node, of_lines_bytes: float) -> float | None:
    """None where the source does not say. The coordinator's own statistics lack what its servers read."""
    if root.plan.is_monitored:
        return of_lines_bytes or root.plan.scanned_bytes
    scans = [node.line for node in root.walk() if FULL_SCAN.match(node.operation)]
    is_whole = all(line.starts != 0 and line.buffer_gets != 0 for line in scans)
    return of_lines_bytes if is_whole and any(line.disk_reads is not None for line in root.plan.lines) else None


def _check(draft: Draft, name: str, imported: _Imported) -> list[round_trip.Figure]:
    figures = list(round_trip.figures(draft.scenario, name, imported.root, imported.read_bytes, imported.run_dop))
    notes = [f"{note.subject.removeprefix(name).strip()}: {note.text}" for note in imported.draft.unmodelled]
    for words, measured, here in (figure.in_words() for figure in figures if not figure.is_reproduced):
        notes.append(f"{words}: {measured} in the source, but {here} here")
        draft.omit(f"{name} does not give back", notes[-1])
    if notes := list(dict.fromkeys(imported.draft.doubts + notes)):
        draft.section("imports", "statements", name)["notes"] = notes
    return figures


def _list_segments(draft: Draft) -> None:
    for name, record in section(draft.scenario, "imports", "tables").items():
        table = draft.get("database", "tables", name)
        basis = BASIS_IN_WORDS[record["basis"]]
        draft.comments["database", "tables", name] = f"size {basis}"
        draft.assume(f"table {name}", f"{table['size']} ({basis}) and {format_count(table['rows'])} rows")
    for name, index in section(draft.scenario, "database", "indexes").items():
        draft.assume(f"index {name}", f"a B-tree on {index['table']}, in no relation to the order of its rows")


def _list_assumptions(draft: Draft, name: str, root: Node, dop: int | None) -> None:
    plan = root.plan
    nodes = list(root.walk())
    scans = [node for node in nodes if FULL_SCAN.match(node.operation)]
    has_actuals = any(node.actual_rows is not None for node in scans or nodes)
    doubts = (
        (dop is None, f"DOP {ASSUMED_DOP}, as the source gives none; table sizes from costs rest on it too"),
        (plan.is_partial, "it had not finished, so rows are the larger of actual and estimated, and CPU is a floor"),
        (not has_actuals and any(line.estimated_rows for line in plan.lines), "rows are the optimizer's estimates"),
        (any(node.rows is None for node in scans), "with no row counts, scans and joins keep every row"),
    )
    draft.doubts += [text for applies, text in doubts if applies]
    for applies, text in (
        *doubts,
        (actuals.is_serial(root), "the plan is serial; under --dop it keeps its order, and joins distribute by hash"),
        (actuals.is_forced_serial(root), "Oracle forces the plan to be serial; --dop shows it with the cause removed"),
        (plan.is_narrowed, NARROWED),
        (plan.is_flat, "its indents were lost, so its shape is inferred from how many inputs each operation takes"),
        (any(node.row_bytes is None for node in scans), f"scans pass on {PROJECTED_ROW_BYTES} bytes a row"),
        (not plan.cpu_s, "CPU time is estimated from the rows; calibrate against a real run"),
        (plan.release, f"the release of the machine or the script, not its own {plan.release}"),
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
    if sum(weights) < FEWEST_SAMPLES:
        weights = [step.rows + step.other_rows for step in steps]
        basis = "rows"
    total = sum(weights)
    for step, weight in zip(steps, weights, strict=True):
        step.keys["cpu_time"] = time_text(round(cpu_s * weight / total, 6))
    draft.assume(name, f"the measured {time_text(cpu_s)} of CPU is shared among the steps by their {basis}")
