"""Rules for whole statements, and for the lines that write."""

from typing import Any

from pqsim.importers.plans.rules.translation import Translation, no_table, translates
from pqsim.importers.plans.steps import Chain, Step
from pqsim.importers.plans.tree import FULL_SCAN, INDEX_SCAN, Node


@translates("TEMP TABLE TRANSFORMATION")
def _with_clause(translation: Translation, node: Node) -> Chain:
    if not node.children:
        return no_table(translation, node)
    chain = translation.chain(node.children[-1])
    chain.absorb(node.line)
    rest = chain.steps[1:]
    del chain.steps[1:]  # so that the tables are written before any is read
    for child in node.children[:-1]:
        load = translation.chain(child)
        if load.change:
            load.change.name = "create_table"
            load.change.keys = {"unrecoverable": True}
            translation.omit(node, "its temporary table is written where tables go, not to temp")
            load.close()
        chain.add("subquery", {"plan": load})
    chain.steps += rest
    return chain


@translates(r".* STATEMENT$")
def _statement(translation: Translation, node: Node) -> Chain:
    chain = translation.input(node, used=-1)  # scalar subqueries come first
    chain.absorb(node.line)
    if not chain.change and node.operation.startswith(("INSERT", "UPDATE", "DELETE", "MERGE", "CREATE TABLE")):
        _write(translation, node, chain)
    return chain


@translates("LOAD (AS SELECT|TABLE)|(UPDATE|DELETE|MERGE|INSERT)$|INDEX BUILD|MULTI-TABLE INSERT")
def _change(translation: Translation, node: Node) -> Chain:
    if not node.children:
        return no_table(translation, node)
    chain = translation.input(node)
    _write(translation, node, chain)
    return chain


def _write(translation: Translation, node: Node, chain: Chain) -> None:
    operation = node.operation
    target = node.line.name or f"{translation.statement.upper()}_TARGET"
    keys: dict[str, Any]
    lines = [node.line]
    if operation.startswith("INDEX BUILD"):
        scans = [each for each in node.walk() if FULL_SCAN.match(each.operation) or INDEX_SCAN.match(each.operation)]
        table = translation.segments.table_of(scans[0]) if scans else translation.segments.stand_in(1)
        translation.segments.add_target(table, 1, 1)
        is_local = chain.in_servers and not chain.sent_by_servers("RANGE")
        translation.segments.add_index(target, table, is_local)
        if chain.sent_by_servers("RANGE"):
            lines += chain.pop_step().lines
        name = "create_index"
        keys = {"index": target}
    elif node.plan.lines[0].operation.startswith("CREATE") or target.startswith("SYS_TEMP"):
        name = "create_table"
        keys = {}
    else:
        if operation.startswith(("MERGE", "MULTI")):
            translation.omit(node, "taken as one insert" if operation.startswith("MULTI") else "taken as an update")
        name = {"UPDATE": "update", "MERGE": "update", "DELETE": "delete"}.get(operation.split()[0], "insert")
        keys = {"table": target}
        keys["parallel"] = chain.in_servers
        if name == "insert":
            keys["direct"] = operation.startswith(("LOAD AS", "MULTI"))
        translation.segments.add_target(target, chain.rows, chain.row_bytes)
    if not _is_in_with_clause(node):
        translation.assume(node, "it writes redo, and maintains only the indexes that the plan names")
    chain.change = Step(name, keys, lines, chain.rows, chain.row_bytes, from_servers=chain.in_servers)


def _is_in_with_clause(node: Node) -> bool:
    while node.parent and not node.parent.operation.startswith("TEMP TABLE TRANSFORMATION"):
        node = node.parent
    return bool(node.parent and node is not node.parent.children[-1])


@translates("INDEX MAINTENANCE")
def _index_maintenance(translation: Translation, node: Node) -> Chain:
    chain = translation.input(node)
    chain.absorb(node.line)
    translation.omit(node, "one index is maintained, by the servers that change the table")
    if chain.change and (table := chain.change.keys.get("table")):
        translation.segments.add_index(f"{table}_INDEX", table, is_local=False)
    return chain
