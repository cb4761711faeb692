"""SQL Monitor's text reports."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pydantic import TypeAdapter, ValidationError

from pqsim.importers.monitor.monitor_report import Process, Report, Usage, completed
from pqsim.importers.plans.printed_plan import samples
from pqsim.importers.plans.table_listings import Row, cells, column_names, read_tables
from pqsim.importers.printed_text import BLOCK_BYTES, Unreadable, is_rule, lines_of, number, size, whole
from pqsim.spec.errors import quoted
from pqsim.spec.units import Seconds

_TITLE = "SQL Monitoring Report"
_PLAN_TITLE = "SQL Plan Monitoring Details"
# A heading stands alone on its line. In a sentence it is only someone's talk of a report.
_HEADINGS = f"{_TITLE}|{_PLAN_TITLE}|Parallel Execution Details|Global Information"
_MARKS = re.compile(rf"(?m)(?:^[^\w\n]*|>)(?:{_HEADINGS})(?: ?[(<].*|[^\w\n]*)$")
_FACT = re.compile(r" *([A-Z][A-Za-z ]{2,30}): +(.*)")
_RULE_PIECE = re.compile("=+|-+")
_TOTALS = re.compile(r" *\| *Elapsed *\|")  # 11.1 gives this table no title
_PROCESSES = re.compile(r".{0,8}Parallel Execution Details")
_COLUMN_NAME = re.compile(r"[A-Za-z:][^|]*")
_HEADER = re.compile(r" *(?P<edge>\|)? *(Elapsed *\| *[A-Z]|(Instance *\| *)?Name *\| *Type|Id *\| *Operation)")
_SERVERS = re.compile(r"(DOP|Servers Requested|Servers Allocated) ?= ?(\d{1,6})")


def read_reports(text: str) -> Iterator[Report]:
    if not _MARKS.search("\n".join(lines_of(text))):
        return
    lines = list(filter(None, _unwrapped(_unpaged(lines_of(text)))))
    starts = [at for at, line in enumerate(lines) if line.strip() == _TITLE][1:]
    for start, end in pairwise([0, *starts, len(lines)]):
        yield _report(lines[start:end])


def _unpaged(lines: list[str]) -> list[str]:
    """SQL*Plus heads each page with a blank line, the column's name and dashes, even in the middle of a row."""
    kept: list[str] = []
    for line in lines:
        if kept and set(line) == {"-"} and _COLUMN_NAME.fullmatch(kept[-1]) and not _MARKS.search(kept[-1]):
            kept.pop()
            if kept and not kept[-1]:
                kept.pop()
        else:
            kept.append(line)
    return kept


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Under a short LINESIZE, each row of a table is in as many pieces as the rule above it."""
    at = 0
    pieces = 1
    width = 0
    bars: list[int] = []
    while at < len(lines):
        line = lines[at]
        end = at + 1
        if _RULE_PIECE.fullmatch(line):
            while end < len(lines) and len(lines[end - 1]) == len(line) and _RULE_PIECE.fullmatch(lines[end]):
                end += 1
            pieces = end - at
            width = len(line)
            bars = []
        elif line.startswith("|") and len(line) <= width:
            while end < min(len(lines), at + pieces) and not _RULE_PIECE.fullmatch(lines[end]):
                end += 1
        row = "".join(piece.ljust(width) for piece in lines[at : end - 1]) + lines[end - 1]
        if end - at > 1 and row.startswith("|"):
            # A piece that has lost its leading spaces would split a number in two.
            own = [column for column, char in enumerate(row) if char == "|"]
            if own != (bars := bars or own):
                raise _damaged("is wrapped, and has lost some spaces", row)
        yield row
        at = end


def _report(lines: list[str]) -> Report:
    _check_tables(lines)
    plans = read_tables(lines)
    if not plans:
        if any("<table" in line.lower() for line in lines):
            raise Unreadable("is a SQL Monitor report of type HTML; make it again with type => 'ACTIVE' or 'TEXT'")
        raise Unreadable("is a SQL Monitor report without a plan; make it again with report_level => 'ALL'")
    title = next((at for at, line in enumerate(lines) if _PLAN_TITLE in line), 0)
    plan = plans[min(len(read_tables(lines[:title])), len(plans) - 1)]
    facts = {match[1].strip(): match[2] for match in map(_FACT.match, lines) if match}
    details = " ".join(line for line in lines if _PROCESSES.match(line))
    counts = {name: int(count) for name, count in _SERVERS.findall(details)}
    activity = sum((Counter(line.activity) for line in plan.lines), Counter[str]())
    totals = next(_table(lines, _TOTALS), {})
    report = Report(
        elapsed_s=_duration_s(facts.get("Duration", "")),
        dop=counts.get("DOP"),
        servers=counts.get("Servers Allocated"),
        servers_requested=counts.get("Servers Requested", counts.get("Servers Allocated")),
        queued_s=number(totals.get("queuingtime(s)")) or 0,
        fetches=number(totals.get("fetchcalls") or facts.get("Fetch Calls")),
        sql_id=facts.get("SQL ID", "").strip(),
        total=replace(_usage(totals), activity=dict(activity)),
        processes=tuple(_processes(lines, whole(facts.get("Instance ID")) or 1)),
        # Oracle prints this column even when it is empty, and it is the last that is read.
        plan=replace(plan, is_narrowed=not any("Activity Detail" in line for line in lines)),
        has_other_plans=len(plans) > 1,
    )
    return completed(report, *(facts.get(name, "") for name in ("Status", "Execution Started", "Last Refresh Time")))


def _duration_s(text: str) -> float | None:
    """Oracle prints seconds, as `13s`. Any other unit is someone's edit, and is read too."""
    if re.fullmatch(r"[\d.,E+]* ?s?\W*", text):
        return number(text)
    try:
        duration_s: float = TypeAdapter(Seconds).validate_python(text)
    except ValidationError:
        raise Unreadable(f"is a SQL Monitor report whose Duration is {quoted(text)}; write it like 90s") from None
    return duration_s


def _check_tables(lines: list[str]) -> None:
    """Cells are told apart by counting bars, so a row that lacks any but its last would misplace its figures."""
    bars = 0
    for line in lines:
        if header := _HEADER.match(line):
            if not header["edge"]:
                raise _damaged("has lost its left edge", line)
            if not line.endswith("|"):
                raise _damaged("has lost its right edge", line)
            bars = line.count("|")
        elif bars and line.lstrip().startswith("|") and not is_rule(line) and line.count("|") not in (bars - 1, bars):
            raise _damaged("has a row with more or fewer cells than its header", line)


def _damaged(fault: str, line: str) -> Unreadable:
    cure = "spool it again after SET LINESIZE 1000 PAGESIZE 0"
    return Unreadable(f"is a SQL Monitor report with a table that {fault}, at {quoted(line.strip())}; {cure}")


def _table(lines: list[str], first_line: re.Pattern[str]) -> Iterator[Row]:
    """The rows of the first table at or after a line. Its header takes two lines."""
    start = next((at for at, line in enumerate(lines) if first_line.match(line)), len(lines))
    barred: list[str] = []
    for line in lines[start:]:
        if "|" in line:
            barred.append(line)
        elif not is_rule(line) and (len(barred) > 2 or _PLAN_TITLE in line):
            break
    names = column_names(*barred[:2])
    return (dict(zip(names, map(str.strip, cells(line)), strict=False)) for line in barred[2:])


def _processes(lines: list[str], instance: int) -> list[Process]:
    found: list[Process] = []
    for row in _table(lines, _PROCESSES):
        usage = _usage(row)
        if re.fullmatch(r"PX Coordinator|[pP]\w{3,4}", row.get("name", "")):
            server_set = None if row["name"] == "PX Coordinator" else whole(row.get("type", "")[3:]) or 1
            node = whole(row.get("instance")) or instance
            tree = whole(row.get("group#")) or 1
            found.append(Process(row["name"], node, server_set, usage, tree))
        elif found and usage.activity:  # more wait events of the process above
            merged = replace(found[-1].usage, activity={**found[-1].usage.activity, **usage.activity})
            found[-1] = replace(found[-1], usage=merged)
    return found


def _usage(row: Row) -> Usage:
    waits = {name.removesuffix("waits(s)"): number(cell) for name, cell in row.items() if name.endswith("waits(s)")}
    return Usage(
        database_s=number(row.get("elapsedtime(s)")) or 0,
        cpu_s=number(row.get("cputime(s)")) or 0,
        waits_s={name: wait_s for name, wait_s in waits.items() if wait_s},
        read_bytes=size(row.get("readbytes")) or (number(row.get("reads")) or 0) * BLOCK_BYTES,
        written_bytes=size(row.get("writebytes")) or (number(row.get("writes")) or 0) * BLOCK_BYTES,
        activity=samples(row.get("waitevents(sample#)", "")),
    )
