"""The state of one translation, the table of rules, and what is done where there is no rule."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pqsim.importers.draft import Draft
from pqsim.importers.plans.segments import Segments
from pqsim.importers.plans.steps import Chain
from pqsim.importers.plans.tree import Node

PROJECTED_ROW_BYTES = 40


@dataclass
class Translation:
    """What the rules need besides the tree."""

    draft: Draft
    segments: Segments
    statement: str
    is_serial: bool
    """The steps of a serial plan are left free to run in parallel, should a DOP be asked for."""
    has_scans: bool
    hot_shares: Mapping[Node, float]
    """By PX SEND."""
    tree_dops: Mapping[Node, int]
    """By PX COORDINATOR, of the DFO trees that ran below the statement's DOP."""

    def tree_dop(self, node: Node) -> int | None:
        above: Node | None = node
        while above and not above.operation.startswith("PX COORDINATOR"):
            above = above.parent
        return self.tree_dops.get(above) if above and node.in_servers else None

    def chain(self, node: Node) -> Chain:
        rule = next((rule for pattern, rule in _RULES if pattern.match(node.operation)), unknown)
        return rule(self, node)

    def input(self, node: Node, used: int = 0) -> Chain:
        """The rows of a line's main child. Any others are subqueries."""
        if not node.children:
            return no_table(self, node)
        chain = self.chain(node.children[used])
        self.add_subqueries(chain, [child for child in node.children if child is not node.children[used]])
        return chain

    def add_subqueries(self, chain: Chain, nodes: list[Node]) -> None:
        for node in nodes:
            if not node.line.starts:  # or else its figures are those of all its starts
                self.omit(
                    node.parent or node, f"its input at line {node.line.id} is run once, however often Oracle runs it"
                )
            chain.add("subquery", {"plan": self.chain(node)})

    def omit(self, node: Node, text: str) -> None:
        self.draft.omit(f"{self.statement} line {node.line.id}: {node.operation}", text)

    def assume(self, node: Node, text: str) -> None:
        self.draft.assume(f"{self.statement} line {node.line.id}: {node.operation}", text)


Rule = Callable[[Translation, Node], Chain]
_RULES: list[tuple[re.Pattern[str], Rule]] = []


def translates(pattern: str | re.Pattern[str]) -> Callable[[Rule], Rule]:
    """Registers the rule for the operations that start with a pattern. Within a module, the first match wins."""

    def register(rule: Rule) -> Rule:
        _RULES.append((re.compile(pattern), rule))
        return rule

    return register


def unknown(translation: Translation, node: Node) -> Chain:
    if all(child.operation == "FAST DUAL" for child in node.children):
        return no_table(translation, node)
    translation.omit(node, "its own work is left out; its rows pass on")
    chain = translation.input(node)
    chain.add_filter(node.rows, node.line)
    return chain


def no_table(translation: Translation, node: Node) -> Chain:
    """Rows that come from no segment are read by one process from a stand-in table."""
    if node.operation != "FAST DUAL":
        translation.omit(node, "making its rows is left out; as many are read from a small table in its place")
    chain = Chain([], round(node.rows or 1), node.row_bytes or PROJECTED_ROW_BYTES)
    table = translation.segments.stand_in(round(chain.rows))
    chain.in_servers = node.granules == "one"
    reader = {"granules": "one"} if chain.in_servers else {"serial": True}
    chain.add("scan", {"table": table, "row_size": chain.row_bytes, **reader}, node.line)
    return chain


def filter_if_rows_drop(chain: Chain, node: Node) -> Chain:
    """A line that needs a step only if it drops rows."""
    if node.rows and node.rows < 0.9 * chain.rows:
        chain.add_filter(node.rows, node.line)
    else:
        chain.absorb(node.line)
    return chain
