"""What a plan's actual figures say of it as a whole: what never ran, at what DOP the rest did, and who read what."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from pqsim.importers.plans.printed_plan import PlanLine, waits
from pqsim.importers.plans.tree import INDEX_SCAN, JOIN, ROW_FETCH, Node, adopt
from pqsim.spec import limits

ASSUMED_DOP = 4
FEWEST_SAMPLES = 10
"""Of activity, for their shares to mean anything."""
_READING = r"read(?! temp)|smart \w+ scan"
_ROUNDING = 0.3  # a report cuts 1.9GB to 1GB, so the lines may fall this far short of the total. A guess.


class Dops(NamedTuple):
    """None where the source does not say."""

    asked: int | None
    granted: int | None


def drop_what_never_ran(root: Node) -> list[int]:
    """Takes out the branches that were never started, and gives the ids of their first lines."""
    dropped: list[int] = []
    for node in () if root.plan.is_partial else root.walk():
        # The coordinator's own statistics show nothing of the servers, which did run.
        if not _has_run(node.line) or node.operation.startswith(("PX COORDINATOR", "PX RECEIVE")):
            continue
        if idle := [child for child in node.children if all(map(_is_idle, child.walk()))]:
            dropped += [child.line.id for child in idle]
            others = [child for child in node.children if child not in idle]
            adopt(node, others or [Node(PlanLine(idle[0].line.id, 0, "FAST DUAL"), root.plan)])
            if JOIN.match(node.operation):
                node.line = replace(node.line, operation="VIEW")
    return dropped


def _has_run(line: PlanLine) -> bool:
    return any((line.starts, line.actual_rows, line.buffer_gets, line.read_bytes, line.activity))


def _is_idle(node: Node) -> bool:
    """Older traces count no starts, but nothing is read without a buffer get."""
    line = node.line
    is_counted = line.starts == 0 or line.buffer_gets == 0 or (node.plan.is_monitored and node.plan.lines[0].starts)
    return bool(is_counted) and not _has_run(line)


def is_serial(root: Node) -> bool:
    return not any(node.operation.startswith("PX SEND") for node in root.walk())


def is_forced_serial(root: Node) -> bool:
    return any("FORCED SERIAL" in node.operation for node in root.walk())


def dops(root: Node) -> Dops:
    if is_serial(root) or is_forced_serial(root):
        return Dops(1, 1)
    plan = root.plan
    nodes = list(root.walk())
    # Each server starts the iterator once. If the coordinator did it all, it started the send too.
    starts = max((node.line.starts or 0 for node in nodes if node.operation.startswith("PX BLOCK")), default=0)
    sends = [node.line.starts for node in nodes if node.operation.startswith("PX SEND QC")]
    ran_serially = starts <= 1 and set(sends) == {1} and not plan.servers and not plan.is_partial
    granted = 1 if ran_serially else plan.dop or (round(starts) if starts > 1 else None)
    asked = plan.dop or granted
    if granted and (plan.servers_requested or 0) > (plan.servers or 0):
        has_two_sets = any(node.operation.startswith("PX RECEIVE") for node in nodes)
        sets = plan.servers / granted if plan.servers and granted > 1 else 1 + has_two_sets
        asked = max(granted, round((plan.servers_requested or 0) / sets))
    return Dops(asked and min(limits.DOP, asked), granted and min(limits.DOP, granted))


def tree_dops(root: Node) -> dict[Node, int]:
    """By PX COORDINATOR, the DOPs that are below the highest. Each server of a DFO tree starts its last send once."""
    sends = (node for node in root.walk() if node.operation.startswith("PX SEND QC"))
    starts = {send.parent: round(send.line.starts) for send in sends if send.parent and send.line.starts}
    highest = min(max(starts.values(), default=0), dops(root).granted or 0)
    return {} if root.plan.is_partial else {tree: dop for tree, dop in starts.items() if dop < highest}


def reads(root: Node, costed_bytes: Mapping[Node, float]) -> dict[Node, float]:
    """The bytes that each line read, temp apart. `costed_bytes` has what the optimizer expected of each full scan."""
    nodes = list(root.walk())
    total_bytes = root.plan.scanned_bytes or 0
    if own := {node: node.read_bytes for node in nodes if node.read_bytes}:
        # Reads by functions and recursive SQL are in the total, but in no line.
        if (rest_bytes := total_bytes - sum(own.values())) > _ROUNDING * total_bytes:
            own[root] = own.get(root, 0) + rest_bytes
        return own
    # 11.1, and a report that has lost its columns, give only the total.
    weights: Mapping[Node, float] = {node: waits(node.line.activity, _READING) for node in nodes}
    all_waits = sum(weights.values())
    is_all_scans = sum(weights[node] for node in costed_bytes) >= 0.9 * all_waits or all_waits < FEWEST_SAMPLES
    if costed_bytes and all(costed_bytes.values()) and is_all_scans:
        # Much less than the cost implies means that the cache held the rest.
        weights = costed_bytes if total_bytes > sum(costed_bytes.values()) / 2 else {}
    elif all_waits < FEWEST_SAMPLES:
        lookups = [node for node in nodes if ROW_FETCH.match(node.operation) or INDEX_SCAN.match(node.operation)]
        weights = {node: node.rows or 1 for node in costed_bytes or lookups}
    all_weight = sum(weights.values())
    return {node: total_bytes * weight / all_weight for node, weight in weights.items() if weight and total_bytes}
