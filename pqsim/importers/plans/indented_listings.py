"""Plans that are only indented: TKPROF's row sources, and EXPLAIN PLAN and autotrace from Oracle 7 to 9."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pqsim.importers.plans.printed_plan import (
    Plan,
    PlanLine,
    check_length,
    object_name,
    operation_name,
    partition_count,
)
from pqsim.importers.printed_text import is_rule, number

_TAGS = {
    "PARALLEL_TO_SERIAL": "P->S",
    "PARALLEL_TO_PARALLEL": "P->P",
    "PARALLEL_FROM_SERIAL": "S->P",
    "SERIAL_TO_PARALLEL": "S->P",
    "PARALLEL_COMBINED_WITH_P": "PCWP",
    "PARALLEL_COMBINED_WITH_C": "PCWC",
}
# Not anchored to a word: the usual query prints the tag hard against the object's name.
_TAG = re.compile("|".join(_TAGS), re.IGNORECASE)
_TAG_BELOW = re.compile(rf" *(\d{{1,6}}) ({_TAG.pattern})")
_NODE = re.compile(r":Q\d+")
_MARGIN = re.compile(r"((?: {0,20}\d{1,20}(?= )){0,3})( *)(?=[A-Z]{2})")
_FIRST_WORDS = re.compile(
    r"[A-Z ]{1,20} STATEMENT|(SORT|HASH|NESTED LOOPS?|MERGE JOIN|TABLE ACCESS|MAT_VIEW|INDEX|VIEW|FILTER|COUNT|PX|LOAD"
    r"|UNION|CONCATENATION|PROJECTION|MINUS|INTERSECTION|PARTITION|WINDOW|TEMP TABLE|BITMAP|CONNECT BY)\b"
)
_SQL = re.compile(r"(SELECT|FROM|WHERE|AND|ORDER BY|GROUP BY|SQL|ORA)\b(?! STATEMENT| MODEL|-EQUAL)")
_OPTIONS = (
    "ACCESS|REWRITE|STORAGE|INMEMORY|FULL|FAST|BY|LOCAL|GLOBAL|USER|INDEX|ROWID|RANGE|BATCHED|CLUSTER|HASH|SAMPLE|FIXED"
    "|UNIQUE|NON|SKIP|SCAN|DESCENDING|SINGLE|VALUE|BUILD|MAINTENANCE|AS|SELECT|TABLE|CONVENTIONAL|PUSHED|PREDICATE"
    "|FIRST|ROWS"
)
_WITH_OBJECT = re.compile(
    r"((?:EXTERNAL |FIXED |BITMAP |DOMAIN )?(?:TABLE|MAT_VIEW|INDEX|VIEW|LOAD|UPDATE|DELETE|MERGE(?! JOIN))"
    rf"(?: (?:{_OPTIONS}|MIN/MAX))*)(?! STATEMENT)(?: (?:OF )?(\S+)|$)(?: |$)"
)
_NAME_BEFORE_OPTIONS = re.compile(rf"^(TABLE ACCESS|INDEX) (?!(?:{_OPTIONS}) )(\S+)((?: (?:{_OPTIONS})\b)+)")
"""As SQL Developer lays a plan out."""
_LOAD_METHOD = re.compile(r"^(LOAD[A-Z ]*?) ?\((?!AS SELECT)[^()]*\)")
"""Such as `(HYBRID TSM/HWMB)`, before the table's name. Each release has new ones."""
_PARTITIONS = re.compile(r"PARTITION: (\d+) (\d+)")
_WORDS = re.compile(r"(?:[A-Z1][A-Z_/-]*(?: |$)){1,8}")
_FIGURE = re.compile(r"(cr|pr|pw|cost|card|size|bytes|starts)=(\d+)", re.IGNORECASE)
_FIGURES_START = re.compile(
    r"\(?\b(?:cr|cost|card|optimizer)(?: ?=|:)|\[|\(object id|\b(?:GOAL|MODE|PARTITION):", re.IGNORECASE
)
_PLAN_END = re.compile(r"\S*> |\d+ rows selected|[A-Z ]{1,20} STATEMENT")
_HEADINGS = re.compile(r" *(Parallel Query Plan Step|Plan Step with|Query Plan|Execution Plan|PLAN_TABLE_OUTPUT)", re.I)
_FIGURE_HEADINGS = re.compile(r"\bOPERATION\b.*?((?: +(?:CARDINALITY|ROWS|BYTES|COST))+)$")
_TRACED = "(cr="
_AUTOTRACE_IDS = re.compile(r"[ \d]{3}\d [ \d]{4} ")
_AUTOTRACE_STEP = slice(10, 70)
_OTHER_COLUMN = 50  # from here on a line only continues the OTHER column's SQL


def read_listings(lines: list[str]) -> list[Plan]:
    blocks: list[dict[int, PlanLine]] = [{}]
    columns: list[str] = []
    is_open = False
    counts_rows = False
    count = 0
    if any("Cardinality: " in text for text in lines):  # Toad's, whose names and order differ
        return []
    # Where OTHER does not fit beside the steps, its SQL comes between them, at the margin.
    has_sql_between = any(text.strip() == "OTHER" for text in lines)
    for text in _unwrapped(lines):
        if tagged := _TAG_BELOW.match(text):
            if line := blocks[-1].get(int(tagged[1])):
                blocks[-1][line.id] = replace(line, in_out=_TAGS[tagged[2]])
            continue
        if heading := _FIGURE_HEADINGS.search(text):
            columns = heading[1].lower().replace("cardinality", "card").replace("rows", "card").split()
        if not text[:_OTHER_COLUMN].strip() or is_rule(text) or _HEADINGS.match(text):
            continue
        if has_sql_between and not text.startswith(" ") and not _PLAN_END.match(text):
            continue
        counts_rows |= text.lstrip().startswith("Rows ") or _TRACED in text
        margin = _MARGIN.match(text)
        rest = text[margin.end() :] if margin else ""
        is_known = _FIRST_WORDS.match(rest) or _TRACED in rest
        if not margin or _SQL.match(rest) or not (is_known or (is_open and margin[2] and _WORDS.match(rest))):
            is_open = False
            continue
        if not is_open or " STATEMENT" in rest:
            blocks.append({})
        check_length(count := count + 1)  # now, and not after reading the rest
        is_open = True
        position = len(blocks[-1])
        # A count of rows can overflow its column, whereas autotrace's line numbers keep to theirs.
        indent, rows = (len(margin[2]), margin[1].split()) if counts_rows else (margin.end(), [])
        blocks[-1][position] = _line(position, indent, _labelled(rest, columns), number(rows[0]) if rows else None)
    plans = [Plan(tuple(block.values())) for block in blocks]
    return [plan for plan in plans if any(map(_reads, plan.lines)) and _is_more_than_prose(plan)]


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Autotrace breaks a step after 60 characters, wherever that falls, and prints its node beside the first piece.

    Mail breaks TKPROF's long lines before or among their figures.
    """
    at = 0
    while at < len(lines):
        first = lines[at]
        end = at + 1
        if _AUTOTRACE_IDS.match(first) and len(first) >= _AUTOTRACE_STEP.stop - 1:
            while end < min(len(lines), at + 8) and lines[end] and not lines[end][: _AUTOTRACE_STEP.start].strip():
                end += 1
            step = "".join(piece.ljust(_AUTOTRACE_STEP.stop)[_AUTOTRACE_STEP] for piece in lines[at:end])
            node = "".join(piece[_AUTOTRACE_STEP.stop :].strip() for piece in lines[at:end])
            first = f"{first[: _AUTOTRACE_STEP.start]}{step} {node}" if end > at + 1 else first
        while end < min(len(lines), at + 4) and _goes_on(first, lines[end]):
            first += lines[end]
            end += 1
        yield first
        at = end


def _goes_on(line: str, following: str) -> bool:
    if line.count("(") > line.count(")"):
        return _TRACED in line + following[:3] and _TRACED not in following
    return following.startswith(_TRACED)


def _labelled(text: str, columns: list[str]) -> str:
    """A query of PLAN_TABLE, or SQL Developer's grid, has its figures in the last columns. Not every line has all."""
    step, *figures = text.rsplit(maxsplit=len(columns))
    if not columns or len(figures) != len(columns) or not all(map(str.isdecimal, figures)):
        return text
    return f"{step} [{' '.join(map('='.join, zip(columns, figures, strict=True)))}]"


def _is_more_than_prose(plan: Plan) -> bool:
    """A lone line counts only if it is tagged or indented, as where a statement's id takes the first line's place."""
    only = plan.lines[0]
    return len(plan.lines) > 1 or bool(only.in_out or only.node or only.indent)


def _reads(line: PlanLine) -> bool:
    return re.search("(TABLE|VIEW) ACCESS|INDEX .*SCAN|FAST DUAL|FIXED TABLE", line.operation) is not None


def _line(position: int, indent: int, text: str, rows: float | None) -> PlanLine:
    figures = {name.lower(): number(value) for name, value in _FIGURE.findall(text)}
    tag = _TAG.search(text)
    node = _NODE.search(text)
    end = min((mark.start() for mark in (tag, node, _FIGURES_START.search(text)) if mark), default=len(text))
    words = " ".join(re.sub(r"[()*]|\bANALYZED\b", " ", _LOAD_METHOD.sub(r"\1", text[:end])).split())
    pruned = _PARTITIONS.search(text)
    queue = re.search(r":TQ\d+", words)
    words = _NAME_BEFORE_OPTIONS.sub(r"\1\3 \2", re.sub(r" (\w+\.)?:TQ\d+", "", words))
    named = _WITH_OBJECT.match(words)
    plain = _WORDS.match(words)
    return PlanLine(
        id=position,
        indent=indent,
        operation=operation_name(named[1] if named else plain[0] if plain else "UNREADABLE OPERATION"),
        name=queue[0] if queue else object_name(named[2] if named else ""),
        estimated_rows=figures.get("card"),
        estimated_bytes=figures.get("size", figures.get("bytes")),
        cost=figures.get("cost"),
        partitions=partition_count(*pruned.groups()) if pruned else None,
        in_out=_TAGS[tag[0].upper()] if tag else "",
        node=node[0] if node else "",
        starts=figures.get("starts"),
        actual_rows=rows,
        buffer_gets=figures.get("cr"),
        disk_reads=figures.get("pr"),
        disk_writes=figures.get("pw"),
    )
