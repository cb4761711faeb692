"""A plan's lines as a tree, and what a line's place in it says about who runs it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from pqsim.importers.plans.printed_plan import Plan, PlanLine
from pqsim.importers.printed_text import BLOCK_BYTES, Unreadable
from pqsim.spec import limits

Granules = Literal["block", "partition", "one", "repeated", "serial"]
"""How servers share a scan. `repeated` is by each of them in full, and `serial` by the coordinator."""

JOIN = re.compile(r"HASH JOIN|MERGE JOIN|NESTED LOOP")
FULL_SCAN = re.compile(r"(EXTERNAL )?(TABLE|MAT_VIEW).* ACCESS.* (FULL|SAMPLE|ROWID RANGE)|(BITMAP )?INDEX.* FAST FULL")
INDEX_SCAN = re.compile(r"(BITMAP )?INDEX (?!BUILD|MAINTENANCE|.*FAST FULL)|DOMAIN INDEX")
ROW_FETCH = re.compile(r"(TABLE|MAT_VIEW).* ACCESS(?!.* (FULL|SAMPLE|ROWID RANGE))")
HOLDS_ROWS = re.compile(r"HASH |SORT (?!AGGREGATE)|WINDOW|BUFFER SORT|CONNECT BY|SQL MODEL|BITMAP (MERGE|CONS)|MATCH ")
"""Lines that have a work area, and whose I/O is therefore to temp."""
NO_WORK = re.compile(
    r"PX (RECEIVE|BLOCK|PARTITION|SELECTOR)|PARTITION |(PART )?JOIN FILTER|STATISTICS COLLECTOR|BUFFER SORT|SORT JOIN"
    r"|SORT CREATE INDEX|INLIST ITERATOR|PROJECTION"
)
"""Lines whose work pqsim's steps imply."""
_HAS_A_CHILD = re.compile(r"PX |SORT |HASH |BUFFER |PARTITION |.*JOIN FILTER|.* STATEMENT|STATISTICS COLLECTOR")
_HAS_SEVERAL = re.compile(
    r"UNION|CONCATENATION|MINUS|EXCEPT|INTERSECT|TEMP TABLE TRANS|BITMAP (AND|OR|KEY)|CONNECT BY WITH "
)
_IS_SOURCE = re.compile(r"(TABLE|MAT_VIEW).* ACCESS|REMOTE|FAST DUAL|FIXED TABLE|.* PUMP|.*(FETCH|TABLE EVALUATION)")
_SHARES_WORK = ("PX BLOCK", "PX PARTITION", "PX RECEIVE", "PX SELECTOR", "PX TASK")
_ADDS_NO_ROWS = ("PX ", "PARTITION", "COUNT", "VIEW", "BUFFER SORT", "JOIN FILTER", "STATISTICS COLLECTOR")


@dataclass(eq=False)
class Node:
    line: PlanLine
    plan: Plan
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    @property
    def operation(self) -> str:
        return self.line.operation

    def walk(self, stop: tuple[str, ...] = ()) -> Iterator["Node"]:
        """This node and those under it, in the plan's order, short of the operations that start as in `stop`."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += [child for child in reversed(node.children) if not child.operation.startswith(stop)]

    def above(self) -> Iterator["Node"]:
        """The nodes above it that the same processes run, nearest first. A send is the last of them."""
        node = self.parent
        while node and not node.operation.startswith("PX COORDINATOR"):
            yield node
            node = None if node.operation.startswith("PX SEND") else node.parent

    @cached_property
    def shares_work(self) -> bool:
        """Whether servers divide the rows that come out of it, and don't each make all of them."""
        return any(node.operation.startswith(_SHARES_WORK) for node in self.walk(("PX SEND", "PX COORDINATOR")))

    @cached_property
    def in_servers(self) -> bool:
        if self.operation.startswith("PX SEND"):
            return " QC" in self.operation or self.line.in_out.startswith("P") or self.shares_work
        return bool(self.parent and self.parent.in_servers) and not self.operation.startswith("PX COORDINATOR")

    @cached_property
    def granules(self) -> Granules:
        if not self.in_servers:
            return "serial"
        kinds: dict[str, Granules] = {"PX BLOCK": "block", "PX PARTITION": "partition", "PX SELECTOR": "one"}
        found = (kind for node in self.above() for start, kind in kinds.items() if node.operation.startswith(start))
        return next(found, "repeated")

    @cached_property
    def actual_rows(self) -> float | None:
        """None where it is unknown, which the coordinator's own statistics show as no starts and no rows."""
        line = self.line
        if line.starts == 0 or not (line.starts or line.actual_rows):
            return None
        if line.actual_rows is None and not any(other.actual_rows for other in self.plan.lines[:50]):
            return None
        return (line.actual_rows or 0) / self.repeats

    @property
    def repeats(self) -> float:
        """How often a full scan read the same blocks."""
        if not FULL_SCAN.match(self.operation) or self.granules not in ("serial", "repeated"):
            return 1
        is_partitioned = any(node.operation.startswith("PARTITION") for node in self.above())
        return 1 if is_partitioned else max(1, self.line.starts or 1)

    @cached_property
    def rows(self) -> float | None:
        """What came out of it if that is known, or else what the optimizer expected. Never less than one."""
        actual = self.actual_rows
        estimated = self.line.estimated_rows
        # A Bloom filter is applied inside the scan, so the count is taken after it; pqsim applies it later.
        is_floor = self.plan.is_partial or (
            FULL_SCAN.match(self.operation) and any(node.operation == "JOIN FILTER USE" for node in self.above())
        )
        if actual is None and estimated is None:
            return self._rows_counted_above() if FULL_SCAN.match(self.operation) else None
        return max(1, actual or 0, (estimated or 0) if actual is None or is_floor else 0)

    def _rows_counted_above(self) -> float | None:
        """A coordinator's trace counts only the rows that reach it."""
        node = self.parent
        while node and node.operation.startswith(_ADDS_NO_ROWS) and "BROADCAST" not in node.operation:
            if node.actual_rows:
                return node.actual_rows
            node = node.parent
        return None

    @cached_property
    def _blocks(self) -> tuple[float, float]:
        """Read and written by it and the lines below it."""
        below = [child._blocks for child in self.children]
        return (
            sum(reads for reads, _ in below) if self.line.disk_reads is None else self.line.disk_reads,
            sum(writes for _, writes in below) if self.line.disk_writes is None else self.line.disk_writes,
        )

    def _own_bytes(self, column: int) -> float:
        return max(0, self._blocks[column] - sum(child._blocks[column] for child in self.children)) * BLOCK_BYTES

    @property
    def read_bytes(self) -> float:
        """What it read from disk itself, temp apart. 0 if that is unknown."""
        return 0 if HOLDS_ROWS.match(self.operation) else self.line.read_bytes or self._own_bytes(0)

    @property
    def temp_bytes(self) -> float:
        return (self.line.temp_bytes or self._own_bytes(1)) if HOLDS_ROWS.match(self.operation) else 0

    def area_bytes(self, dop: int) -> float:
        """The work area of one of its processes. 0 if that is unknown."""
        if not HOLDS_ROWS.match(self.operation):
            return 0
        return self.line.area_bytes or (self.line.memory_bytes or 0) / self.processes(dop)

    def processes(self, dop: int) -> int:
        return dop if self.in_servers else 1

    @property
    def is_looped(self) -> bool:
        """Whether nested loops start it again for each row. An iterator's starts read different rows."""
        path = pairwise([self, *self.above()])
        return any(above.operation.startswith("NESTED LOOP") and above.children[0] is not node for node, above in path)

    @property
    def row_bytes(self) -> int | None:
        line = self.line
        if not (line.estimated_bytes and line.estimated_rows):
            return None
        return min(2**20, max(1, round(line.estimated_bytes / line.estimated_rows)))


def build_tree(plan: Plan) -> Node:
    """The tree of a plan's active lines, under a statement, with table queues spelt out as they are since 10g."""
    lines = list(plan.lines)
    if not lines[0].operation.endswith("STATEMENT"):
        lines.insert(0, PlanLine(-1, -1, "SELECT STATEMENT"))
    path = [Node(lines[0], plan)]
    find_parent = _parent_by_inputs if plan.is_flat else _parent_by_indent
    for line in lines[1:]:
        del path[find_parent(path, line) + 1 :]
        path[-1].children.append(node := Node(line, plan, path[-1]))
        path.append(node)
        if len(path) > limits.PLAN_LEVELS:
            raise Unreadable(f"has a plan nested deeper than the limit of {limits.PLAN_LEVELS} levels")
    root = path[0]
    if cut := next((node for node in path[::-1] if _lacks_input(node)), None):
        raise Unreadable(f"has a plan that is cut short: line {cut.line.id}, {cut.operation}, lacks its input")
    for node in reversed(list(root.walk())):
        adopt(node, [kept for each in node.children for kept in ([each] if each.line.is_active else each.children)])
    if not any(line.operation.startswith("PX ") for line in lines):
        _spell_out_queues(root)
    return root


def _parent_by_indent(path: list[Node], line: PlanLine) -> int:
    """Pasting spoils indents, so a line that still lacks an input takes the next one wherever that starts."""
    depths = range(len(path) - 1, 0, -1)
    return next((at for at in depths if path[at].line.indent < line.indent or _takes(path[at], line)), 0)


def _parent_by_inputs(path: list[Node], line: PlanLine) -> int:
    """With no indents at all: the nearest line that needs an input, or else the nearest that may have more."""
    depths = range(len(path) - 1, 0, -1)
    in_need = (at for at in depths if len(path[at].children) < _fewest_inputs(path[at]))
    with_room = (at for at in depths if _HAS_SEVERAL.match(path[at].operation) or path[at].operation == "FILTER")
    return next(in_need, 0) or next(with_room, 0)


def _fewest_inputs(node: Node) -> int:
    if JOIN.match(node.operation) or _HAS_SEVERAL.match(node.operation):
        return 2
    if "INDEX ROWID" in node.operation and node.parent:
        # Since 11g its index may be the inner side of the nested loops beside it.
        first = node.parent.children[0]
        return 0 if first.operation.startswith("NESTED LOOP") and INDEX_SCAN.match(first.children[-1].operation) else 1
    return 0 if any(pattern.match(node.operation) for pattern in (FULL_SCAN, INDEX_SCAN, _IS_SOURCE)) else 1


def _lacks_input(node: Node) -> bool:
    if JOIN.match(node.operation):
        return len(node.children) < 2
    return not node.children and _HAS_A_CHILD.match(node.operation) is not None


def _takes(node: Node, line: PlanLine) -> bool:
    """Whether a line must be this node's input. Only under nested loops may a fetch by rowid lack its index."""
    is_bare_fetch = "INDEX ROWID" in node.operation and not node.children
    is_looped = node.parent and node.parent.operation.startswith("NESTED LOOP") and node.parent.children[0] is not node
    return _lacks_input(node) or bool(is_bare_fetch and not is_looped and INDEX_SCAN.match(line.operation))


def adopt(parent: Node, children: list[Node]) -> None:
    parent.children = children
    for child in children:
        child.parent = parent


def _spell_out_queues(root: Node) -> None:
    """Before 10g a line only had a tag for where its rows went, and before 7.3 only the name of its DFO."""
    for parent in list(root.walk()):
        children = []
        for child in parent.children:
            tag = child.line.in_out or _tag_from_nodes(child.line.node, parent.line.node if parent.parent else "")
            method = child.line.distribution or ("RANGE" if re.search("ORDER BY|INDEX", parent.operation) else "HASH")
            above = {
                "P->S": ["PX COORDINATOR", "PX SEND QC (RANDOM)"],
                "P->P": ["PX RECEIVE", f"PX SEND {method}"],
                "S->P": ["PX RECEIVE", f"PX SEND {method}"],
            }.get(tag, [])
            if tag.startswith("P") and FULL_SCAN.match(child.operation):
                above.append("PX BLOCK ITERATOR")
            for operation in reversed(above):
                wrapper = Node(PlanLine(child.line.id, 0, operation, in_out=tag), child.plan)
                adopt(wrapper, [child])
                child = wrapper
            children.append(child)
        adopt(parent, children)


def _tag_from_nodes(own: str, parents: str) -> str:
    if own == parents:
        return "PCWP" if own else ""
    return f"{'P' if own else 'S'}->{'P' if parents else 'S'}"
