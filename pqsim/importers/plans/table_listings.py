"""Plans drawn as tables with bars: DBMS_XPLAN, autotrace, 10053 traces and SQL Monitor's text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pqsim.importers.plans.printed_plan import (
    Plan,
    PlanLine,
    check_length,
    object_name,
    operation_name,
    partition_count,
    samples,
)
from pqsim.importers.printed_text import BLOCK_BYTES, SQLPLUS_WIDTH, Unreadable, is_rule, number, size

Row = dict[str, str]

_HEADER = re.compile(r"\|\s*(?:Id\s*\|\s*)?Operation\s*(\||$)", re.IGNORECASE)
_ID = re.compile(r"[-*>\\\s]{0,12}(\d{1,6})[*\s]*")
_OPERATION = re.compile(r" *[A-Za-z]{2}")
_ROW_START = re.compile(r'[-*># ":\d]*\|')  # after any quotation mark or line number
_FIGURE = re.compile(r"\s*\d+[KMGT]?\s*")
_COST = re.compile(r"\s*\d+[KMGT]? *\(\d+\)\s*")
_CUT = "cut off"
_COLUMNS = {
    **dict.fromkeys(("e-rows", "rows(estim)"), "rows"),
    "e-bytes": "bytes",
    "rows(actual)": "a-rows",
    "cost(%cpu)": "cost",
    "temp(max)": "temp",
    "mem(max)": "mem",
    "max-tmp": "used-tmp",
    "activitydetail(#samples)": "activity",
    "activitydetail(sample#)": "activity",
}
_STATED_DOP = re.compile(r"Degree of Parallelism (?:is|of) (\d{1,5})|^ *dop +: (\d{1,5})", re.MULTILINE)
_HINTED_DOP = re.compile(r"\bparallel ?(?:\( ?(?:[\w$#\"@]{1,70}[, ]{1,3}){0,2})?(\d{1,5})\b", re.IGNORECASE)
_RELEASE = re.compile(r"(?:DB_VERSION\('|db_version +: )(\d{1,2}(?:\.\d{1,2}){1,4})")
_HASH_VALUE = re.compile(r"Plan hash value ?[:=] ?(\d{1,10})", re.IGNORECASE)


@dataclass
class _Table:
    before: list[str]
    rows: list[Row] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def read_tables(lines: list[str]) -> list[Plan]:
    tables = [_Table([])]  # the first only gathers what comes before any plan
    count = 0
    for item in _rows_and_text(lines):
        table = tables[-1]
        if isinstance(item, str):
            table.after.append(item)
        elif _OPERATION.match(item["operation"]):
            if not table.rows or _starts_another(table.rows[-1], item):
                tables.append(table := _Table(table.after))
            check_length(count := count + 1)  # now, and not after reading the rest
            table.rows.append(item)
            table.after = []
        elif table.rows and "activity" in item:
            table.rows[-1]["activity"] = f"{table.rows[-1].get('activity', '')[:4000]} {item['activity'].strip()}"
    return [_plan(table) for table in tables[1:]]


def cells(line: str) -> list[str]:
    return line.split("|")[1:]


def column_names(*header_lines: str) -> list[str]:
    """Lower case and without spaces, a header's two lines joined: `rows(actual)`."""
    return ["".join("".join(parts).lower().split()) for parts in zip(*map(cells, header_lines), strict=False)]


def _rows_and_text(lines: list[str]) -> Iterator[Row | str]:
    """Each row by column name, put together again where SQL*Plus wrapped it, and every other line as it is."""
    names: list[str] = []
    at = 0
    width = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if "|" not in line or is_rule(line):
            yield line
        elif _HEADER.search(line):
            names, width, at = _header(lines, at - 1)
        elif names and (_ROW_START.match(line)):
            pieces = 1
            while width and line.count("|") < len(names) and at < len(lines) and lines[at]:
                line = line.ljust(width * pieces) + lines[at]
                pieces += 1
                at += 1
                if pieces > len(names):
                    break
            if at == len(lines) and line.count("|") < len(names) and _FIGURE.fullmatch(cells(line)[-1]):
                raise Unreadable(f"line {at} is a line of a plan that is cut short")
            row = dict(zip(names, _with_blanks(cells(line), names), strict=False))
            if "operation" in row and (_ID.fullmatch(row.get("id", "0")) or not (row["id"] + row["operation"]).strip()):
                yield row
            elif _OPERATION.match(row.get("operation", "")) and "TABLE ACCESS" in row["operation"]:
                raise Unreadable(f"line {at} is a line of a plan, but its Id is not a number")
        else:
            yield line  # SQL can hold bars too


def _with_blanks(row: list[str], names: list[str]) -> list[str]:
    """Web pages drop empty cells, which would put a line's bytes in the place of its rows."""
    if len(row) >= len(names):
        return row
    if "name" in names and (at := names.index("name")) < len(row) and _FIGURE.fullmatch(row[at]):
        row.insert(at, "")
    if "cost" in names and (costs := [at for at, cell in enumerate(row) if _COST.fullmatch(cell)]):
        row[costs[0] : costs[0]] = [""] * (names.index("cost") - costs[0])
    return row


def _header(lines: list[str], at: int) -> tuple[list[str], int, int]:
    """The column names, the width at which lines are wrapped or else 0, and where the rows begin."""
    parts = [lines[at]]
    for line in lines[at + 1 : at + 8]:
        is_row = line.count("|") > 2 and _OPERATION.match(cells(line)[1]) and _ID.fullmatch(cells(line)[0])
        if "|" not in line or is_rule(line) or is_row or "STATEMENT" in line:
            break
        parts.append(line)
    width = 0
    if len(parts) == 2 and parts[0].count("|") == parts[1].count("|") and not cells(parts[1])[0].strip():
        names = column_names(*parts)
    else:
        if len(parts) > 1:
            rules = [len(line) for line in lines[max(0, at - 5) : at] if is_rule(line) and len(line) >= len(parts[0])]
            width = min(rules, default=SQLPLUS_WIDTH)
        names = column_names("".join(parts))
    if names[-1] not in ("", "operation"):  # no bar closes it, so its figures may have lost digits
        names[-1] = _CUT
    return [_COLUMNS.get(name, name) for name in names], width, at + len(parts)


def _id(row: Row) -> int | None:
    match = _ID.fullmatch(row.get("id", ""))
    return int(match[1]) if match else None


def _starts_another(last: Row, row: Row) -> bool:
    last_id = _id(last)
    row_id = _id(row)
    return "STATEMENT" in row["operation"] if last_id is None or row_id is None else row_id <= last_id


def _plan(table: _Table) -> Plan:
    # Without LAST, DBMS_XPLAN adds up all the executions of a cursor.
    executions = number(table.rows[0].get("starts")) if "STATEMENT" in table.rows[0]["operation"] else None
    lines = [_line(position, row, executions or 1) for position, row in enumerate(table.rows)]
    if not any(line.may_filter for line in lines):  # the stars are not printed in every format
        lines = [replace(line, may_filter=True) for line in lines]
    before = " ".join(" ".join(table.before).split())
    after = "\n".join(table.after)
    stated = _STATED_DOP.search(after)
    release = _RELEASE.search(after)
    hinted = [int(dop) for dop in _HINTED_DOP.findall(before.rpartition("SQL_ID")[2])]
    hashes = _HASH_VALUE.findall(before)
    return Plan(
        tuple(lines),
        hash_value=int(hashes[-1]) if hashes else None,
        dop=int(stated[1] or stated[2]) if stated else max(hinted, default=None),
        release=release[1] if release else None,
        is_narrowed=_CUT in table.rows[0],
    )


def _line(position: int, row: Row, executions: float) -> PlanLine:
    def count(column: str) -> float | None:
        total = number(row.get(column))
        return total and total / executions

    operation = row["operation"]
    marks = row.get("id", "").replace("->", "")
    row_id = _id(row)
    return PlanLine(
        id=position if row_id is None else row_id,
        indent=len(operation) - len(operation.lstrip()),
        operation=operation_name(operation),
        name=object_name(row.get("name")),
        estimated_rows=number(row.get("rows")),
        estimated_bytes=size(row.get("bytes")),
        cost=number(row.get("cost")),
        partitions=partition_count(row.get("pstart"), row.get("pstop")),
        in_out=row.get("in-out", "").replace(" ", "").upper(),
        distribution=row.get("pqdistrib", "").strip().upper(),
        node=row.get("tq", "").strip(),
        is_active="-" not in marks,
        may_filter="*" in marks,
        starts=count("starts") if "starts" in row else count("execs"),
        actual_rows=count("a-rows"),
        buffer_gets=count("buffers"),
        disk_reads=count("reads"),
        disk_writes=count("writes"),
        read_bytes=size(row.get("readbytes")),
        temp_bytes=size(row.get("temp")) or _used_temp_bytes(size(row.get("used-tmp")), count("writes")),
        memory_bytes=size(row.get("mem")),
        area_bytes=size(row.get("used-mem")),
        activity=samples(row.get("activity", "")),
    )


def _used_temp_bytes(printed: float | None, writes: float | None) -> float | None:
    """Some releases print kilobytes as if they were bytes. Temp comes in megabytes, and holds what was written."""
    if not printed:
        return None
    is_kilobytes = printed < 2**20 or 32 * printed < (writes or 0) * BLOCK_BYTES
    return printed * 1024 if is_kilobytes else printed
