"""Rules for the lines that read tables and indexes."""

from pqsim.importers.plans.rules.translation import PROJECTED_ROW_BYTES, Translation, filter_if_rows_drop, translates
from pqsim.importers.plans.segments import is_index, name_of
from pqsim.importers.plans.steps import Chain, fanout
from pqsim.importers.plans.tree import FULL_SCAN, INDEX_SCAN, ROW_FETCH, Node
from pqsim.spec.combined_imports import selectivity_key


@translates(FULL_SCAN)
def _scan(translation: Translation, node: Node) -> Chain:
    table = translation.segments.table_of(node)
    rows = translation.segments.rows(table)
    granules = node.granules
    if node.operation.startswith("EXTERNAL") or "SAMPLE" in node.operation or "INMEMORY" in node.operation:
        translation.omit(node, "read as an ordinary table is")
    passes, extent = translation.segments.extent(node)
    rows *= min(1, passes)
    keys = {
        "index" if is_index(node) else "table": name_of(node),
        "selectivity": selectivity_key(node.rows or rows, rows),
        "row_size": node.row_bytes or PROJECTED_ROW_BYTES,
        **extent,
        "granules": granules if granules == "one" or (granules == "partition" and not is_index(node)) else None,
        "tree_dop": translation.tree_dop(node),
        "serial": True if granules == "serial" and not translation.is_serial else None,
    }
    chain = Chain([], rows, node.row_bytes or PROJECTED_ROW_BYTES)
    chain.add("scan", keys, node.line)
    chain.rows = min(rows, node.rows or rows)
    chain.in_servers = node.in_servers
    translation.add_subqueries(chain, node.children)
    return chain


@translates(INDEX_SCAN)
def _index_scan(translation: Translation, node: Node) -> Chain:
    if not node.operation.startswith("INDEX"):
        translation.omit(node, "read as a range of a B-tree index")
    rows = translation.segments.rows(translation.segments.table_of(node))
    parallel = {"block": True, "partition": True, "one": "one"}.get(node.granules)
    found = node.rows or (node.parent.rows if node.parent else None) or 1
    chain = Chain([], min(rows, found), node.row_bytes or PROJECTED_ROW_BYTES, bool(parallel))
    keys = {"index": name_of(node), "selectivity": selectivity_key(chain.rows, rows), "row_size": chain.row_bytes}
    sharing = {"parallel": parallel, "tree_dop": translation.tree_dop(node)}
    chain.add("index_range_scan", keys | {"covering": True} | sharing, node.line)
    translation.add_subqueries(chain, node.children)
    return chain


@translates(ROW_FETCH)
def _fetch(translation: Translation, node: Node) -> Chain:
    row_bytes = node.row_bytes or PROJECTED_ROW_BYTES
    if not node.children:
        chain = Chain([], node.rows or 1, row_bytes)
        chain.add("index_lookup", {"table": name_of(node), "rows": round(chain.rows), "row_size": row_bytes}, node.line)
        return chain
    chain = translation.input(node)
    chain.row_bytes = row_bytes
    scan = chain.last("index_range_scan")
    if scan and scan.keys.pop("covering", False):
        scan.keys["row_size"] = row_bytes
    else:
        # The lines of a bitmap plan seldom say how many rowids they find.
        rows = max(chain.rows, node.rows or 0)
        found = fanout(rows, chain.rows) if rows > chain.rows else None
        chain.add("nested_loops", {"table": name_of(node), "fanout": found, "row_size": row_bytes})
        chain.rows = rows
    return filter_if_rows_drop(chain, node)
