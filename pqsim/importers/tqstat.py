"""V$PQ_TQSTAT: how evenly each table queue distributed its rows."""

import re
from collections import defaultdict
from functools import lru_cache

from pqsim.importers.draft import Draft, TableQueue
from pqsim.importers.plans.printed_plan import Plan, PlanLine
from pqsim.importers.printed_text import Row, Unreadable, number, query_rows, tabbed_lines_of, whole
from pqsim.spec.errors import quoted

_COLUMNS = {
    "tree": "DFO.*",
    "queue": "TQ(_?ID)?",
    "role": "SERVER_?T.*|TYPE",
    "process": "PROC.*",
    "rows": r"(SUM\()?(NUM_?)?ROWS\)?",
    "bytes": "BYTES",
}
_COUNT = re.compile(r"[\d,]+(\.0)?|[\d.,]+(E\+\d+|[KMG])")
_PROCESS = re.compile(r"QC|P\w{3,4}", re.IGNORECASE)
_ROLE = re.compile("PROD|CONS", re.IGNORECASE)
_CARRIED_DOWN = ("tree", "queue", "role")
_BETWEEN_QUERIES = re.compile(r"(?m)^\S{1,40}> |rows selected")


def read(text: str, draft: Draft) -> bool:
    if not re.search("producer|consumer", text, re.IGNORECASE):
        return False
    queues: dict[tuple[int, int], list[Row]] = {}
    for output in _BETWEEN_QUERIES.split("\n".join(tabbed_lines_of(text))):
        groups = _by_queue(output.splitlines())
        if groups.keys() & queues.keys():
            draft.assume("V$PQ_TQSTAT", "where several queries show the same table queue, the last holds")
        queues |= groups
    draft.queues += [_queue(*key, rows) for key, rows in queues.items()]
    return bool(queues)


def _by_queue(lines: list[str]) -> dict[tuple[int, int], list[Row]]:
    """One query's rows, by DFO tree and table queue."""
    groups: dict[tuple[int, int], list[Row]] = defaultdict(list)
    above: Row = {}
    for cells in query_rows(lines, lambda names: {"queue", "role"} <= set(map(_column, names))):
        own = {_column(name): cell for name, cell in cells.items()}
        if _is_a_process(own):
            row = above | own
            above = {name: row[name] for name in _CARRIED_DOWN if name in row}  # BREAK blanks what repeats
            groups[whole(row.get("tree")) or 1, whole(row.get("queue")) or 0].append(row)
    return groups


def apply(draft: Draft) -> None:
    """Lists the queues that no plan has. With no plan at all, the busiest queue gets one of its own."""
    if draft.queues and not draft.plans:
        draft.plans.append(_stand_in(max(draft.queues, key=lambda queue: max(queue.consumer_rows, default=0))))
        draft.assume("V$PQ_TQSTAT", "with no plan, a scan feeds its busiest queue; import the plan together with it")
    names = {line.name for plan in draft.plans for line in plan.lines}
    for queue in draft.queues:
        if queue.name not in names and queue.consumer_rows:
            draft.omit(f"table queue {queue.name}", "no imported plan has it")


@lru_cache(maxsize=256)
def _column(header: str) -> str:
    return next((name for name, pattern in _COLUMNS.items() if re.fullmatch(pattern, header)), "")


def _is_a_process(row: Row) -> bool:
    """Other lines are totals, feedback and the like. One process left out would hide the very skew that is sought."""
    if "rows" not in row or not _PROCESS.fullmatch(row.get("process", "P000")):
        return False
    if _COUNT.fullmatch(row["rows"]):
        return True
    if "process" in row or _ROLE.match(row.get("role", "")) or re.fullmatch(r"#+|[\d. ]+", row["rows"]):
        cure = "print NUM_ROWS in a wider column, without points or spaces between the thousands"
        raise Unreadable(f"is V$PQ_TQSTAT output with {quoted(row['rows'])} rows; {cure}")
    return False


def _queue(tree: int, queue: int, rows: list[Row]) -> TableQueue:
    """One table queue from its producers' and consumers' rows. A Ranger's are only samples, and are left out."""
    producers = [row for row in rows if row.get("role", "").lower().startswith("prod")]
    consumers = [row for row in rows if row.get("role", "").lower().startswith("cons")]
    servers = [row for row in consumers if row.get("process", "").upper() != "QC"]
    return TableQueue(
        name=f":TQ{tree}{queue:04}",
        consumer_rows=tuple(number(row["rows"]) or 0 for row in servers) if len(servers) > 1 else (),
        producers=len(producers),
        rows=sum(number(row["rows"]) or 0 for row in consumers or producers),
        size_bytes=sum(number(row.get("bytes")) or 0 for row in consumers or producers),
    )


def _stand_in(queue: TableQueue) -> Plan:
    operations = ["PX COORDINATOR", "PX SEND QC (RANDOM)", "PX RECEIVE", "PX SEND HASH", "PX BLOCK ITERATOR"]
    if not queue.consumer_rows:
        del operations[2:4]
    lines = [PlanLine(-1, at, text, queue.name if text == "PX SEND HASH" else "") for at, text in enumerate(operations)]
    scan = PlanLine(-1, len(lines), "TABLE ACCESS FULL", "QUEUED_ROWS", queue.rows, queue.size_bytes)
    return Plan((*lines, scan), dop=max(queue.producers, len(queue.consumer_rows)))
