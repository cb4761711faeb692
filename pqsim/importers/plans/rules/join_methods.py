"""Rules for the lines that have several inputs."""

from pqsim.importers.plans.rules.translation import Translation, keeping, translates, unknown
from pqsim.importers.plans.segments import name_of
from pqsim.importers.plans.steps import Chain, Step, fanout
from pqsim.importers.plans.tree import INDEX_SCAN, NO_WORK, ROW_FETCH, Node
from pqsim.spec.combined_imports import selectivity_key

_MOST_NESTING = 10  # of plans within plans; a scenario's own limits allow a little more


@translates("HASH JOIN|MERGE JOIN")
def _join(work: Translation, node: Node) -> Chain:
    if len(node.children) < 2:
        return unknown(work, node)
    if "CARTESIAN" in node.operation:
        work.omit(node, "taken as a merge join; making each pair of rows costs nothing")
    name = "hash_join" if node.operation.startswith("HASH") else "merge_join"
    return _joined(work, node, name, node.children[0], node.children[1])


@translates("NESTED LOOP")
def _nested_loops(work: Translation, node: Node) -> Chain:
    if len(node.children) < 2:
        return unknown(work, node)
    inner = list(node.children[1].walk())
    indexes = [each for each in inner if each.operation.startswith("INDEX") and INDEX_SCAN.match(each.operation)]
    fetches = [each for each in inner if ROW_FETCH.match(each.operation)]
    others = [each for each in inner if not NO_WORK.match(each.operation)]
    if not others or len(others) > min(1, len(indexes)) + min(1, len(fetches)):
        work.omit(node, "taken as a hash join: its inner side is run once, not for each row")
        return _joined(work, node, "hash_join", node.children[1], node.children[0])
    chain = work.chain(node.children[0])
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
    work.add_subqueries(chain, node.children[2:])
    return chain


def _joined(work: Translation, node: Node, name: str, first: Node, second: Node) -> Chain:
    build = work.chain(first)
    probe = work.chain(second)
    if build.nesting >= _MOST_NESTING > probe.nesting:
        work.omit(node, "its inputs are swapped, because a scenario cannot nest so many joins")
        build, probe, first = probe, build, second
    if work.is_serial and not work.has_scans:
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
    work.add_subqueries(probe, node.children[2:])
    return probe


def _distribution(build: Chain, probe: Chain, is_build_shared: bool) -> tuple[str | None, list[Step]]:
    """How a join's inputs meet, and the sends that this implies, which are taken back."""
    if not (build.in_servers or probe.in_servers):
        return None, []
    if probe.sent("BROADCAST"):
        build.enter_servers()
        return "broadcast_probe", [probe.retract()]
    probe.enter_servers()
    if build.sent("BROADCAST"):
        return "broadcast", [build.retract()]
    hashed = "HASH|HYBRID HASH"
    sends = [send for send in (build.sent(hashed), probe.sent(hashed)) if send]
    if len(sends) == 2 and any(send.from_servers for send in sends):
        return "hybrid" if "HYBRID" in sends[0].method else "hash", [build.retract(), probe.retract()]
    return "partition_wise" if is_build_shared and build.in_servers else "replicate", []


@translates("UNION.ALL|UNION$|CONCATENATION|MINUS|EXCEPT|INTERSECT")
def _union(work: Translation, node: Node) -> Chain:
    if len(node.children) < 2:
        return keeping(work.input(node), node)
    branches = [work.chain(child) for child in node.children]
    rows = sum(branch.rows for branch in branches)
    chain = Chain([], rows, sum(branch.rows * branch.row_bytes for branch in branches) / rows)
    selectors = sum(child.operation == "PX SELECTOR" for child in node.children)
    chain.add("union_all", {"concurrent": True if selectors > 1 else None, "branches": branches}, node.line)
    chain.in_servers = any(branch.in_servers for branch in branches)
    if "RECURSIVE" in node.operation:
        work.omit(node, "each branch is run once")
    if node.operation.startswith(("MINUS", "EXCEPT", "INTERSECT")):
        work.omit(node, "taken as a UNION ALL and a filter")
        chain.narrow(node.rows or branches[0].rows)
    return chain
