"""Rules for the lines that move, filter, group or sort one set of rows."""

import re
from typing import Any

from pqsim.importers.draft import share_text
from pqsim.importers.plans.rules.translation import Translation, keeping, translates
from pqsim.importers.plans.steps import Chain
from pqsim.importers.plans.tree import NO_WORK, Node

_GROUPS = 1000


@translates("PX COORDINATOR")
def _coordinator(work: Translation, node: Node) -> Chain:
    chain = work.input(node)
    chain.add("serial", {}, node.line)
    chain.in_servers = False
    return chain


@translates("PX SEND")
def _send(work: Translation, node: Node) -> Chain:
    chain = work.input(node)
    method = node.operation.removeprefix("PX SEND").strip()
    if node.in_servers:
        chain.enter_servers()
    chain.cover(node.line)
    if not method.startswith("QC"):
        hot_share = 1 if method == "1 SLAVE" else work.hot_shares.get(node)
        is_keyed = hot_share or not re.match("BROADCAST|ROUND|RND|RANDOM", method)
        keys = {
            "distribution": "range" if method == "RANGE" else "hash" if is_keyed else None,
            "tree_dop": None if chain.in_servers else work.tree_dop(node),
            "skew": {"hot_key_share": share_text(hot_share)} if hot_share else None,
        }
        chain.add("redistribute", keys).method = method
        chain.in_servers = True
    return chain


@translates(NO_WORK)
def _no_work(work: Translation, node: Node) -> Chain:
    chain = work.input(node)
    chain.cover(node.line)
    return chain


@translates("VIEW|COUNT|FILTER")
def _filter(work: Translation, node: Node) -> Chain:
    if "STOPKEY" in node.operation:
        work.omit(node, "stopping early is left out; its input is read to the end")
    return keeping(work.input(node), node)


@translates("SORT AGGREGATE")
def _aggregate(work: Translation, node: Node) -> Chain:
    chain = work.input(node)
    if chain.in_servers:
        chain.add("group_by", {"groups": 1, "local": True}, node.line)
    else:
        implied = [chain.retract()] if chain.last("serial") else []
        if (partial := chain.last("group_by")) and partial.lines[0].operation == node.operation:
            implied.append(chain.retract())
        chain.add("aggregate", {}, node.line, *(line for step in implied for line in step.lines))
        chain.in_servers = False
    chain.rows = 1
    return chain


@translates(r"SORT.* NOSORT|(SORT|WINDOW).* (STOPKEY|PUSHED RANK)")
def _streamed(work: Translation, node: Node) -> Chain:
    """These hold few rows, if any."""
    chain = work.input(node)
    work.omit(node, "taken as a filter, with no work area")
    chain.narrow(node.rows, node.line)
    return chain


@translates("(HASH|SORT) (GROUP BY|UNIQUE)")
def _group(work: Translation, node: Node) -> Chain:
    chain = work.input(node)
    keys: dict[str, Any] = {"local": chain.in_servers or None}
    implied = []
    if chain.sent_by_servers("HASH|RANGE"):
        implied.append(chain.retract())
        if (partial := chain.last("group_by")) and partial.keys.get("local"):
            implied.append(chain.retract())
        keys = {"pushdown": len(implied) > 1, "skew": implied[0].keys.get("skew")}
    groups = min(chain.rows, node.rows or (chain.rows if "UNIQUE" in node.operation else _GROUPS))
    keys = {"groups": max(1, round(groups)), "row_size": node.row_bytes} | keys
    chain.add("group_by", keys, node.line, *(line for step in implied for line in step.lines))
    chain.rows = groups
    chain.row_bytes = node.row_bytes or chain.row_bytes
    return chain


@translates("WINDOW")
def _window(work: Translation, node: Node) -> Chain:
    chain = work.input(node)
    chain.row_bytes = node.row_bytes or chain.row_bytes
    keys: dict[str, Any] = {"local": chain.in_servers or None}
    implied = []
    if "NOSORT" in node.operation or ("BUFFER" in node.operation and not node.temp_bytes):
        keys = {"presorted": True}
    elif chain.sent_by_servers("HASH|RANGE"):
        implied.append(chain.retract())
        keys = {"skew": implied[0].keys.get("skew")}
    lines = (line for step in implied for line in step.lines)
    chain.add("window", keys | {"row_size": node.row_bytes}, node.line, *lines)
    return chain


@translates("SORT ORDER BY")
def _sort(work: Translation, node: Node) -> Chain:
    chain = work.input(node)
    if chain.sent_by_servers("RANGE"):
        send = chain.retract()
        chain.add("sort", {"skew": send.keys.get("skew")}, node.line, *send.lines)
    else:
        chain.add("sort", {"local": chain.in_servers or None}, node.line)
    return chain
