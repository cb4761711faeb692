"""SQL Monitor's XML reports, alone or inside an active HTML page."""

import base64
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from pqsim.importers.monitor.monitor_report import Process, Report, Usage, completed
from pqsim.importers.plans.printed_plan import (
    CPU,
    Plan,
    PlanLine,
    check_length,
    object_name,
    operation_name,
    partition_count,
)
from pqsim.importers.printed_text import BLOCK_BYTES, Unreadable, number, whole
from pqsim.spec.limits import IMPORT_BYTES

_OPEN = "<sql_monitor_report"
_CLOSE = "</sql_monitor_report>"
_WRAPPER = re.compile(r"<report(\s[^<>]{0,2000})?>")
_DOUBLED_QUOTE = re.compile(r'=""\w')  # as in a cell of a CSV export
_WAIT_CLASSES = {"user_io": "io", **{name: name for name in ("application", "concurrency", "cluster", "other")}}
_EMPTY = "is an empty SQL Monitor report: the statement was not monitored, or had aged out; make the report again"


def is_xml(text: str) -> bool:
    return bool(_WRAPPER.search(text)) or _OPEN in text or "FXTMODEL" in text


def read_reports(text: str) -> Iterator[Report]:
    if _DOUBLED_QUOTE.search(text):
        text = text.replace('""', '"')
    wrapper = _WRAPPER.search(text)
    facts = dict(re.findall(r'(\w{1,30})="([^"]*)"', wrapper[0])) if wrapper else {}
    if wrapper and facts.get("encode") == "base64" and _OPEN not in text:
        text = _unpack(text[wrapper.end() :].partition("</report>")[0].rpartition(">")[2], "compress" in facts)
    if _OPEN not in text:
        raise Unreadable(_EMPTY)
    check_length(text.count("<operation ") // 2)  # before it is parsed; a line may be given twice
    return (_report(_parse(_OPEN + part), facts) for part in text.split(_OPEN)[1:])


def _unpack(payload: str, is_compressed: bool) -> str:
    try:
        content = base64.b64decode(payload)
        content = zlib.decompressobj().decompress(content, IMPORT_BYTES + 1) if is_compressed else content
    except (ValueError, zlib.error):
        raise Unreadable("has a damaged compressed report; spool it again with a larger LONG and LINESIZE") from None
    if len(content) > IMPORT_BYTES:
        raise Unreadable(f"has a compressed report that is larger than the limit of {IMPORT_BYTES // 2**20} MiB")
    return content.decode(errors="replace")


def _parse(text: str) -> Element:
    """Only the report's own element reaches the parser. No DOCTYPE can stand inside it, so no entity is defined."""
    body, closed, _ = text.partition(_CLOSE)
    if not closed:
        is_empty = re.match(r"[^>]*/>", body)
        raise Unreadable(_EMPTY if is_empty else "has a SQL Monitor report that is cut short; SET LONG higher")
    try:
        return fromstring(body + closed)
    except ParseError as error:
        cure = "if its lines were wrapped, spool it again after SET LINESIZE 32767 LONGCHUNKSIZE 10000000"
        raise Unreadable(f"has a SQL Monitor report that is not valid XML ({error} of the report); {cure}") from None


def _report(root: Element, facts: dict[str, str]) -> Report:
    target = _child(root, "target")
    parallel = _child(root, "parallel_info")
    estimates = {each.get("id"): each for each in root.iterfind("plan/operation")}
    operations = root.findall("plan_monitor/operation") or list(estimates.values())
    if not operations:
        raise Unreadable("is a SQL Monitor report without a plan" if len(target) else _EMPTY)
    release = re.match(r"\d{1,2}(\.\d{1,2}){1,4}", facts.get("db_version", ""))
    lines = tuple(_line(each, estimates.get(each.get("id"), each)) for each in operations)
    instance = whole(target.get("instance_id")) or 1
    report = Report(
        elapsed_s=number(target.findtext("duration")),
        dop=whole(parallel.get("dop")),
        servers=whole(target.findtext("servers_allocated")),
        servers_requested=whole(target.findtext("servers_requested")),
        queued_s=_stats(root).get("queuing_time", 0) / 1e6,
        fetches=_stats(root).get("user_fetch_count"),
        sql_id=target.get("sql_id", ""),
        total=_usage(root),
        processes=tuple(_process(session, instance) for session in parallel.iterfind("sessions/session")),
        plan=Plan(lines, whole(target.get("sql_plan_hash")), release=release[0] if release else None),
    )
    started = target.get("sql_exec_start", "")
    return completed(report, target.findtext("status", ""), started, target.findtext("last_refresh_time", ""))


def _child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return Element(tag) if found is None else found


def _stats(element: Element) -> dict[str, float]:
    pairs = ((stat.get("name", ""), number(stat.text)) for stat in element.iterfind("stats/stat"))
    return {name: value for name, value in pairs if value is not None}


def _activity(element: Element) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for each in element.iterfind("activity_sampled/activity"):
        counts[CPU if each.get("class") == CPU else each.get("event", "other")] += whole(each.text) or 0
    return dict(counts)


def _usage(element: Element) -> Usage:
    stats = _stats(element)
    waits_us = {name: stats.get(f"{prefix}_wait_time") for prefix, name in _WAIT_CLASSES.items()}
    return Usage(
        database_s=stats.get("elapsed_time", 0) / 1e6,
        cpu_s=stats.get("cpu_time", 0) / 1e6,
        waits_s={name: wait_us / 1e6 for name, wait_us in waits_us.items() if wait_us},
        read_bytes=stats.get("read_bytes", stats.get("disk_reads", 0) * BLOCK_BYTES),
        written_bytes=stats.get("write_bytes", stats.get("direct_writes", 0) * BLOCK_BYTES),
        activity=_activity(element),
    )


def _process(session: Element, instance: int) -> Process:
    node = whole(session.get("inst_id")) or instance
    tree = whole(session.get("server_group")) or 1
    return Process(session.get("process_name", ""), node, whole(session.get("server_set")), _usage(session), tree)


def _line(element: Element, estimate: Element) -> PlanLine:
    stats = _stats(element)
    operation = operation_name(f"{element.get('name', '')} {element.get('options') or estimate.get('options', '')}")
    if operation == "TABLE ACCESS":  # 11.1 leaves the options out where the scan is offloaded
        operation += " FULL"
    return PlanLine(
        id=whole(element.get("id")) or 0,
        indent=whole(element.get("depth")) or 0,
        operation=operation,
        name=object_name(element.findtext("object/name") or estimate.findtext("object")),
        estimated_rows=number(element.findtext("optimizer/cardinality") or estimate.findtext("card")),
        estimated_bytes=number(element.findtext("optimizer/bytes") or estimate.findtext("bytes")),
        cost=number(element.findtext("optimizer/cost") or estimate.findtext("cost")),
        partitions=partition_count(element.findtext("partition_start"), element.findtext("partition_stop")),
        is_active=element.get("skp", "0") == "0",
        starts=stats.get("starts"),
        actual_rows=stats.get("cardinality"),
        busiest_rows=stats.get("max_card"),
        read_bytes=stats.get("read_bytes"),
        temp_bytes=stats.get("max_temp", stats.get("temp")),
        memory_bytes=stats.get("max_memory", stats.get("memory")),
        activity=_activity(element),
    )
