"""Assigns each plan line's measured lookups and work area to a step, and adds a step if the line has none."""

from collections import defaultdict
from dataclasses import dataclass, replace

from pqsim.importers.plans.rules import Translation
from pqsim.importers.plans.steps import Chain, Step
from pqsim.importers.plans.tree import FULL_SCAN, INDEX_SCAN, ROW_FETCH, Node
from pqsim.spec.combined_imports import ratio_key

_FETCHING = ("index_lookup", "index_range_scan", "nested_loops", "insert", "update", "delete")
_HOLDING = ("hash_join", "merge_join", "group_by", "sort", "window", "create_index")
_LAST = ("create_table", "create_index", "insert", "update", "delete")
_LEAST_SHARE = 0.02  # of a plan's reads, to be worth a step of their own


@dataclass
class WorkAreaUse:
    """What the lines of one step kept in memory and in temp. 0 stands for none, or unknown."""

    temp_bytes: float = 0
    memory_bytes: float = 0
    area_bytes: float = 0
    """The largest of one process."""
    processes: int = 1


def place_reads(translation: Translation, root: Node, chain: Chain) -> None:
    """Full scans have theirs already, in their tables' sizes."""
    steps_by_line = _steps_by_line(chain)
    reads = translation.segments.reads
    by_step: dict[Step, float] = defaultdict(float)
    for node, read_bytes in reads.items():
        if FULL_SCAN.match(node.operation):
            continue
        own, step = steps_by_line.get(id(node.line), (chain, chain.steps[0]))
        is_lookup = ROW_FETCH.match(node.operation) or INDEX_SCAN.match(node.operation)
        candidates = own.steps[: own.steps.index(step) + 1] if is_lookup else [step]
        if fetching := [each for each in candidates if each.name in _FETCHING]:
            by_step[fetching[-1]] += read_bytes
        elif read_bytes > _LEAST_SHARE * sum(reads.values()):
            table = f"{translation.statement.upper()}_OTHER_BLOCKS"
            translation.segments.add_looked_up(table, read_bytes)
            translation.assume(node, "what it read is of no table that the plan names, and is read a block at a time")
            added = _insert(own, 1 if node is root else _position(own, step, node), "nested_loops", node)
            added.keys = {"table": table, "row_size": max(1, round(added.row_bytes))}
            by_step[added] += read_bytes
    for step, read_bytes in by_step.items():
        step.keys["read_per_row"] = ratio_key(read_bytes / max(1, step.rows))


def place_work_areas(translation: Translation, root: Node, chain: Chain, dop: int) -> dict[Step, WorkAreaUse]:
    steps_by_line = _steps_by_line(chain)
    uses: dict[Step, WorkAreaUse] = defaultdict(WorkAreaUse)
    for node in root.walk():
        if id(node.line) not in steps_by_line or not (node.temp_bytes or node.area_bytes(dop)):
            continue
        own, step = steps_by_line[id(node.line)]
        # Such lines are printed below the join or the index build whose work they are.
        if node.parent and node.operation.startswith(("SORT JOIN", "BUFFER SORT", "SORT CREATE")):
            _, above = steps_by_line.get(id(node.parent.line), (own, step))
            step = above if above.name in _HOLDING else step
        if step.name not in _HOLDING:
            if not node.temp_bytes:
                continue
            translation.assume(node, "it spilled, and so is given a sort that spills as much")
            step = _insert(own, _position(own, step, node), "sort", node)
            step.keys = {"local": True} if node.in_servers else {}
        each = uses[step]
        each.temp_bytes += node.temp_bytes
        each.memory_bytes += node.area_bytes(dop) * node.processes(dop)
        each.area_bytes = max(each.area_bytes, node.area_bytes(dop))
        each.processes = max(each.processes, node.processes(dop))
    return uses


def _steps_by_line(chain: Chain) -> dict[int, tuple[Chain, Step]]:
    """By the identity of a line: the chain and the step that stand for it."""
    return {id(line): (own, step) for own in chain.every_chain() for step in own.steps for line in step.lines}


def _position(chain: Chain, step: Step, node: Node) -> int:
    """Where a line's new step goes: after `step`, unless the line is its first or nothing may follow it."""
    at = chain.steps.index(step)
    return max(1, at if step.name in _LAST or step.lines[:1] == [node.line] else at + 1)


def _insert(chain: Chain, at: int, name: str, node: Node) -> Step:
    """A step that passes on the rows that reach it. The line's samples stay with the step that had them."""
    following = chain.steps[at] if at < len(chain.steps) else chain
    step = Step(name, {}, [replace(node.line, activity={})], following.rows, following.row_bytes)
    chain.steps.insert(at, step)
    return step
