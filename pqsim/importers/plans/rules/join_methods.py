"""Rules for the lines that have several inputs."""

from pqsim.importers.plans.rules.translation import Translation, filter_if_rows_drop, translates, unknown
from pqsim.importers.plans.segments import name_of
from pqsim.importers.plans.steps import Chain, Step, fanout
from pqsim.importers.plans.tree import INDEX_SCAN, NO_WORK, ROW_FETCH, Node
from pqsim.spec.combined_imports import selectivity_key

_MOST_NESTING = 10  # of plans within plans; a scenario's own limits allow a little more


@translates("HASH JOIN|MERGE JOIN")
def _join(translation: Translation, node: Node) -> Chain:
    if len(node.children) < 2:
        return unknown(translation, node)
    if "CARTESIAN" in node.operation:
        translation.omit(node, "taken as a merge join; making each pair of rows costs nothing")
    name = "hash_join" if node.operation.startswith("HASH") else "merge_join"
    return _joined(translation, node, name, node.children[0], node.children[1])


@translates("NESTED LOOP")
def _nested_loops(translation: Translation, node: Node) -> Chain:
    if len(node.children) < 2:
        return unknown(translation, node)
    inner = list(node.children[1].walk())
    indexes = [each for each in inner if each.operation.startswith("INDEX") and INDEX_SCAN.match(each.operation)]
    fetches = [each for each in inner if ROW_FETCH.match(each.operation)]
    others = [each for each in inner if not NO_WORK.match(each.operation)]
    if not others or len(others) > min(1, len(indexes)) + min(1, len(fetches)):
        translation.omit(node, "taken as a hash join: its inner side is run once, not for each row")
        return _joined(translation, node, "hash_join", node.children[1], node.children[0])
    chain = translation.chain(node.children[0])
    rows = node.rows or chain.rows
    chain.row_bytes = node.row_bytes or chain.row_bytes
    keys = {
        "index" if indexes else "table": name_of((indexes or fetches)[0]),
        "covering": None if fetches else True,
        "fanout": fanout(rows, chain.rows) if rows != chain.rows else None,
        "row_size": round(chain.row_bytes),
    }
    chain.add("nested_loops", keys, node.line, *(each.line for each in inner))
    chain.rows = rows
    translation.add_subqueries(chain, node.children[2:])
    return chain


def _joined(translation: Translation, node: Node, name: str, first: Node, second: Node) -> Chain:
    build = translation.chain(first)
    probe = translation.chain(second)
    if build.nesting >= _MOST_NESTING > probe.nesting:
        translation.omit(node, "its inputs are swapped, because a scenario cannot nest so many joins")
        build, probe = probe, build
        first = second
    if translation.is_serial and not translation.has_scans:
        probe.add("redistribute", {})  # with no scan to start the servers, a DOP would do nothing
    distribution, sends = _distribution(build, probe, first.shares_work)
    skew = sends[-1].keys.get("skew") if len(sends) == 2 else None
    has_filter = any(each.operation == "JOIN FILTER CREATE" for each in first.walk(("HASH JOIN", "PX SEND", "VIEW")))
    rows = node.rows or probe.rows
    keys = {
        # Skew that was measured is skew that a hybrid distribution did not remove.
        "distribution": "hash" if skew else distribution,
        "skew": skew,
        "selectivity": selectivity_key(rows, probe.rows),
        "fanout": fanout(rows, probe.rows) if rows > 1.0005 * probe.rows else None,
        "row_size": node.row_bytes,
        "anti": True if name == "hash_join" and "ANTI" in node.operation else None,
        "bloom_filter": True if name == "hash_join" and has_filter and "ANTI" not in node.operation else None,
        "build": build,
    }
    probe.add(name, keys, node.line, *(line for send in sends for line in send.lines)).other_rows = build.rows
    probe.rows = rows
    probe.row_bytes = node.row_bytes or probe.row_bytes + build.row_bytes
    probe.in_servers = distribution is not None
    translation.add_subqueries(probe, node.children[2:])
    return probe


def _distribution(build: Chain, probe: Chain, is_build_shared: bool) -> tuple[str | None, list[Step]]:
    """How a join's inputs meet, and the sends that this implies, which are taken back."""
    if not (build.in_servers or probe.in_servers):
        return None, []
    if probe.sent("BROADCAST"):
        build.enter_servers()
        return "broadcast_probe", [probe.pop_step()]
    probe.enter_servers()
    if build.sent("BROADCAST"):
        return "broadcast", [build.pop_step()]
    hashed = "HASH|HYBRID HASH"
    sends = [send for send in (build.sent(hashed), probe.sent(hashed)) if send]
    if len(sends) == 2 and any(send.from_servers for send in sends):
        return "hybrid" if "HYBRID" in sends[0].method else "hash", [build.pop_step(), probe.pop_step()]
    return "partition_wise" if is_build_shared and build.in_servers else "replicate", []


@translates("UNION.ALL|UNION$|CONCATENATION|MINUS|EXCEPT|INTERSECT")
def _union(translation: Translation, node: Node) -> Chain:
    if len(node.children) < 2:
        return filter_if_rows_drop(translation.input(node), node)
    branches = [translation.chain(child) for child in node.children]
    rows = sum(branch.rows for branch in branches)
    chain = Chain([], rows, sum(branch.rows * branch.row_bytes for branch in branches) / rows)
    selectors = sum(child.operation == "PX SELECTOR" for child in node.children)
    chain.add("union_all", {"concurrent": True if selectors > 1 else None, "branches": branches}, node.line)
    chain.in_servers = any(branch.in_servers for branch in branches)
    if "RECURSIVE" in node.operation:
        translation.omit(node, "each branch is run once")
    if node.operation.startswith(("MINUS", "EXCEPT", "INTERSECT")):
        translation.omit(node, "taken as a UNION ALL and a filter")
        chain.add_filter(node.rows or branches[0].rows)
    return chain
