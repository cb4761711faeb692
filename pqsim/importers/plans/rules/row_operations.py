"""Rules for the lines that move, filter, group or sort one set of rows."""

import re
from typing import Any

from pqsim.importers.draft import share_text
from pqsim.importers.plans.rules.translation import Translation, filter_if_rows_drop, translates
from pqsim.importers.plans.steps import Chain
from pqsim.importers.plans.tree import NO_WORK, Node

_GROUPS = 1000


@translates("PX COORDINATOR")
def _coordinator(translation: Translation, node: Node) -> Chain:
    chain = translation.input(node)
    chain.add("serial", {}, node.line)
    chain.in_servers = False
    return chain


@translates("PX SEND")
def _send(translation: Translation, node: Node) -> Chain:
    chain = translation.input(node)
    method = node.operation.removeprefix("PX SEND").strip()
    if node.in_servers:
        chain.enter_servers()
    chain.absorb(node.line)
    if not method.startswith("QC"):
        hot_share = 1 if method == "1 SLAVE" else translation.hot_shares.get(node)
        is_keyed = hot_share or not re.match("BROADCAST|ROUND|RND|RANDOM", method)
        keys = {
            "distribution": "range" if method == "RANGE" else "hash" if is_keyed else None,
            "tree_dop": None if chain.in_servers else translation.tree_dop(node),
            "skew": {"hot_key_share": share_text(hot_share)} if hot_share else None,
        }
        chain.add("redistribute", keys).method = method
        chain.in_servers = True
    return chain


@translates(NO_WORK)
def _no_work(translation: Translation, node: Node) -> Chain:
    chain = translation.input(node)
    chain.absorb(node.line)
    return chain


@translates("VIEW|COUNT|FILTER")
def _filter(translation: Translation, node: Node) -> Chain:
    if "STOPKEY" in node.operation:
        translation.omit(node, "stopping early is left out; its input is read to the end")
    return filter_if_rows_drop(translation.input(node), node)


@translates("SORT AGGREGATE")
def _aggregate(translation: Translation, node: Node) -> Chain:
    chain = translation.input(node)
    if chain.in_servers:
        chain.add("group_by", {"groups": 1, "local": True}, node.line)
    else:
        implied = [chain.pop_step()] if chain.last("serial") else []
        if (partial := chain.last("group_by")) and partial.lines[0].operation == node.operation:
            implied.append(chain.pop_step())
        chain.add("aggregate", {}, node.line, *(line for step in implied for line in step.lines))
        chain.in_servers = False
    chain.rows = 1
    return chain


@translates(r"SORT.* NOSORT|(SORT|WINDOW).* (STOPKEY|PUSHED RANK)")
def _streamed(translation: Translation, node: Node) -> Chain:
    """These hold few rows, if any."""
    chain = translation.input(node)
    translation.omit(node, "taken as a filter, with no work area")
    chain.add_filter(node.rows, node.line)
    return chain


@translates("(HASH|SORT) (GROUP BY|UNIQUE)")
def _group(translation: Translation, node: Node) -> Chain:
    chain = translation.input(node)
    keys: dict[str, Any] = {"local": chain.in_servers or None}
    implied = []
    if chain.sent_by_servers("HASH|RANGE"):
        implied.append(chain.pop_step())
        if (partial := chain.last("group_by")) and partial.keys.get("local"):
            implied.append(chain.pop_step())
        keys = {"pushdown": len(implied) > 1, "skew": implied[0].keys.get("skew")}
    groups = min(chain.rows, node.rows or (chain.rows if "UNIQUE" in node.operation else _GROUPS))
    keys = {"groups": max(1, round(groups)), "row_size": node.row_bytes} | keys
    chain.add("group_by", keys, node.line, *(line for step in implied for line in step.lines))
    chain.rows = groups
    chain.row_bytes = node.row_bytes or chain.row_bytes
    return chain


@translates("WINDOW")
def _window(translation: Translation, node: Node) -> Chain:
    chain = translation.input(node)
    chain.row_bytes = node.row_bytes or chain.row_bytes
    keys: dict[str, Any] = {"local": chain.in_servers or None}
    implied = []
    if "NOSORT" in node.operation or ("BUFFER" in node.operation and not node.temp_bytes):
        keys = {"presorted": True}
    elif chain.sent_by_servers("HASH|RANGE"):
        implied.append(chain.pop_step())
        keys = {"skew": implied[0].keys.get("skew")}
    lines = (line for step in implied for line in step.lines)
    chain.add("window", keys | {"row_size": node.row_bytes}, node.line, *lines)
    return chain


@translates("SORT ORDER BY")
def _sort(translation: Translation, node: Node) -> Chain:
    chain = translation.input(node)
    if chain.sent_by_servers("RANGE"):
        send = chain.pop_step()
        chain.add("sort", {"skew": send.keys.get("skew")}, node.line, *send.lines)
    else:
        chain.add("sort", {"local": chain.in_servers or None}, node.line)
    return chain
