"""A report's figures, found by the titles and headings of its tables."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise, takewhile

from pqsim.importers.awr.interval import (
    RATES,
    READ_BYTES,
    READS,
    WRITTEN_BYTES,
    Interval,
    Sql,
    System,
    Totals,
)
from pqsim.importers.awr.report_tables import Numbers, Row, Table, read_tables
from pqsim.importers.printed_text import Unreadable
from pqsim.spec import limits
from pqsim.spec.parameters import MODELLED

_TITLE = re.compile(
    r"(?m)(?:^[\f >#-]{0,20}|>\s{0,20})(WORKLOAD REPOSITORY (?!SQL)[A-Za-z ]{0,30}?(?i:report)|STATSPACK report for)"
)
_ASH_TITLE = re.compile(r"(?m)(?:^\W{0,20}|>)ASH Report")
_USUAL_REPORT = "give the report of one interval, from awrrpt.sql, awrgrpt.sql or spreport.sql"
_IDENTITY_TABLES = 8  # the first, among which are those of the database, instance, container, host and snapshots
_SHORTEST_CUT = 26  # a text report cuts an event's or a parameter's name after so many letters or more
_CUT_STATISTIC = 31
_LONGEST_SQL = 4000
_LONGEST_INTERVAL_S = 400 * 86400

_STATISTICS = (
    *RATES,
    *("physical read bytes", "physical read io requests", "physical writes direct", "redo writes"),
    *("physical reads direct temporary tablespace", "physical writes direct temporary tablespace"),
    *("cell physical io bytes eligible for predicate offload", "busy_time", "idle_time"),
)
_LOAD_PROFILE = {
    "physical read total bytes": (r"Read IO \(MB\)", 2**20),
    "physical write total bytes": (r"Write IO \(MB\)", 2**20),
    "physical read total io requests": ("Read IO requests", 1),
    "physical write total io requests": ("Write IO requests", 1),
    "redo size": (r"Redo size(?: \(bytes\))?", 1),
}
_EVENT_GROUPS = {
    "lookups": "db file sequential read|cell single block",
    "batched_lookups": "db file parallel read|cell list of blocks",
    "temp_reads": "direct path read temp",
    "temp_writes": "direct path write temp",
    "reads": "db file scattered read|direct path read|cell (multiblock|smart (table|index) scan)",
    "writes": "direct path write",
    "commits": "log file sync",
    "other_io": "read by other session|local write|free buffer|write complete|log (buffer|file)|.* file |cell |"
    "external table|direct path|flashback",
    "scheduler": "resmgr:",
    "cluster": "g[ce]s? ",
    "locks": "enq:|latch|buffer busy|library cache|cursor:|row cache|.* (latch|lock)",
    "network": r"sql\*net|tcp socket|virtual circuit",
    "other": "",
}
_SQL_COLUMNS = {
    "elapsed_s": "(elapsed|elapsd|elap)(time)?s",
    "cpu_s": "cpu(time)?s",
    "executions": "exec(ution)?s",
    "blocks_read": "(physical)?(reads|rds)",
    "requests": "physicalreadreqs|requests",
    "io_wait_s": "(userio(time)?|iowait)s",
}
_RELEASE = re.compile(r"(?:^| )((\d{1,2})(?:\.\d{1,2}){3,4})(?: +(YES)\b|(?= |$))")
_SQL_ID = re.compile(r"[0-9a-z]{13}|\d{1,10}")
_COMMENTS = r"(?is)(?:\s|/\*.{0,500}?\*/)*+"
_PLSQL = re.compile(_COMMENTS + r"(begin|declare|call)\b|\s*<<")
_INSERT = re.compile(_COMMENTS + r"(insert|create|merge|alter)\b")
_HINT = re.compile(r"(?i)/\*\+[^*]{0,500}?\bparallel\s{0,9}\(\s{0,9}(?:[^\s,()]{1,130}[\s,]{1,9})?(\d{1,4})\b")


def read_intervals(text: str) -> tuple[list[Interval], bool]:
    """Every report in a text, none if it is of another kind; and whether they are whole."""
    titles = list(_TITLE.finditer(text)) if "WORKLOAD REPOSITORY" in text or "STATSPACK" in text else []
    if not titles and "ASH Report" in text and _ASH_TITLE.search(text):
        raise Unreadable(f"is an ASH report, which has samples and no totals; {_USUAL_REPORT}")
    if any("COMPARE" in title[1].upper() for title in titles):
        raise Unreadable(f"is a compare-periods report, which sets two intervals side by side; {_USUAL_REPORT}")
    reports = []
    are_whole = True
    for start, end in pairwise([*(title.start() for title in titles), len(text)]):
        tables = read_tables(text[start:end])
        if "End of Report" not in text[start:end]:
            are_whole = False
            # The parameters are the last that is read. Some other table must follow, or they may not be whole.
            if not any(map(_lists_parameters, tables[:-1])) or _lists_parameters(tables[-1]):
                raise Unreadable("is an AWR or Statspack report that is cut short: it has no 'End of Report'")
        reports.append(_Reader(tables).interval())
    return reports, are_whole


def _lists_parameters(table: Table) -> bool:
    return table.headings[:1] == ["parametername"]


class _Reader:
    def __init__(self, tables: list[Table]) -> None:
        self._tables = tables
        self._number = Numbers(islice((cell for row in self._rows() for cell in row.cells), 2000))
        self._facts: dict[str, str] = {}
        for table in tables[:_IDENTITY_TABLES]:
            for column, heading in enumerate(table.headings if table.rows else ()):
                self._facts.setdefault(heading, table.rows[0].cell(column))
        self._is_global = "beginsnaptime" in self._facts and "i" in self._facts

    def interval(self) -> Interval:
        system = self._system()
        if self._is_global:
            instances = self._by_instance("i", "beginsnaptime")
            snapshots = [self._fact("begin"), self._fact("end")]
            began = self._facts["beginsnaptime"]
            minutes = max(self._by_instance("elapsedtimemin"), default=0)
        else:
            instances = [self._fact("instnum") or 1]
            snapshots = [self._labelled("Begin Snap"), self._labelled("End Snap")]
            began = next((row.text for row in self._rows(_IDENTITY_TABLES) if "Begin Snap:" in row.text), "")
            minutes = self._labelled("Elapsed")
        clock = re.search(r"([01]\d|2[0-3]):(\d\d)(?::(\d\d))?", began)
        elapsed_s = 60 * minutes
        if not (clock and instances and 0 < elapsed_s < _LONGEST_INTERVAL_S):
            raise Unreadable("is an AWR or Statspack report without the times of its snapshots")
        db_time_s = self._time_model("db time", "dbtimes")
        if not db_time_s:
            raise Unreadable("is an AWR or Statspack report without DB time: it lacks its Time Model, or was idle")
        statistics = self._statistics(elapsed_s)
        busy = sum(self._by_instance("busy(times)?")) or statistics["busy_time"]
        idle = sum(self._by_instance("idle(times)?")) or statistics["idle_time"]
        waits, waits_s = self._waits()
        return Interval(
            system=system,
            instances=frozenset(map(round, instances)),
            snapshots=(round(snapshots[0]), round(snapshots[1])),
            start_s=3600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3] or 0),
            elapsed_s=elapsed_s,
            db_time_s=db_time_s,
            cpu_s=self._time_model("db cpu", "dbcpus"),
            background_cpu_s=self._time_model("background cpu time", "bgcpus"),
            host_busy=busy / (busy + idle or 1),
            statistics=statistics,
            waits=waits,
            waits_s=waits_s,
            statements=self._statements(),
            containers=frozenset(filter(None, [self._facts.get("containerdbid", "")])),
        )

    def _system(self) -> System:
        # In a text report, a month's name in another script pushes the release out of its column.
        rows = (row for table in self._tables[:_IDENTITY_TABLES] if "release" in table.headings for row in table.rows)
        release = _RELEASE.search(next(rows, Row([], "")).text)
        if not release:
            raise Unreadable("is an AWR or Statspack report without the table at its top that gives the release")
        if int(release[2]) < 11:
            raise Unreadable(f"is a report of release {release[1]}; pqsim reads those from 11.1 on")
        if self._is_global:
            threads = max(self._by_instance("(num)?cpus"), default=0)
            cores = max(self._by_instance("(cpu)?cores"), default=0)
            memory_mib = max(self._by_instance("mb|memorym"), default=0)
        else:
            threads = self._fact("cpus") or self._named("num_cpus")
            cores = self._fact("cores") or self._named("num_cpu_cores")
            memory_mib = 1024 * (self._fact("memorygb") or self._fact("memoryg"))
        parameters = self._parameters()
        threads = threads or self._number(parameters.get("cpu_count", "")) or 0
        if not 1 <= threads <= limits.CORES * limits.THREADS_PER_CORE:
            raise Unreadable("is an AWR or Statspack report that does not say how many CPUs its host has")
        block_bytes = parameters.get("db_block_size", self._facts.get("blocksize", ""))
        instances = self._fact("total" if self._is_global else "instances") or self._labelled("Number of Instances")
        return System(
            database_id=self._facts.get("dbid", self._facts.get("id", "")),
            release=release[1],
            threads=round(threads),
            cores=round(cores) if 1 <= cores <= threads else None,
            memory_bytes=memory_mib * 2**20 or None,
            sga_bytes=self._labelled(r"SGA use \(MB\)") * 2**20 or None,
            block_bytes=int(block_bytes) if block_bytes in ("2048", "4096", "16384", "32768") else 8192,
            is_cluster="YES" in (self._facts.get("rac"), release[3]),
            cluster_instances=round(instances) or 1,
            is_multitenant=self._facts.get("cdb") == "YES" or "containerdbid" in self._facts,
            is_standard_edition=self._facts.get("edition", "").startswith("SE"),
            is_x86=any("x86" in row.text for row in self._rows(_IDENTITY_TABLES)),
            parameters=parameters,
        )

    def _rows(self, tables: int | None = None) -> Iterator[Row]:
        return (row for table in self._tables[:tables] for row in table.rows)

    def _fact(self, heading: str) -> float:
        return self._number(self._facts.get(heading, "")) or 0

    def _labelled(self, label: str) -> float:
        """The first number after a label such as `Elapsed:`, in the summary at the top."""
        pattern = re.compile(rf"\s*{label}:\s+(\S+)")
        match = next(filter(None, (pattern.match(row.text) for row in self._rows(25))), None)
        return (match and self._number(match[1])) or 0

    def _by_instance(self, heading: str, beside: str = "i") -> list[float]:
        """In a global report: a column's figure for each instance, from the first table that has it."""
        for table in self._tables if self._is_global else ():
            if table.headings[:1] == ["i"] and table.columns(heading) and table.columns(beside):
                cells = [row.cell(table.column(heading)) for row in table.rows if row.cell(0).isdecimal()]
                return [self._number(cell) or 0 for cell in cells]
        return []

    def _named_rows(self, name: str, heading: str) -> Iterator[tuple[Table, Row]]:
        """A statistic's, in the tables that have their figures under a heading."""
        for table in self._tables:
            if table.column("statistic(name)?") == 0 and table.column(heading) == 1:
                cut = name[:_CUT_STATISTIC].strip()
                yield from ((table, row) for row in table.rows if row.cell(0)[:_CUT_STATISTIC].strip().lower() == cut)

    def _named(self, name: str, heading: str = "total|value") -> float:
        return next((self._number(row.cell(1)) or 0 for _, row in self._named_rows(name, heading)), 0)

    def _time_model(self, name: str, global_heading: str) -> float:
        return sum(self._by_instance(global_heading)) or self._named(name, "times")

    def _statistics(self, elapsed_s: float) -> Totals:
        """The elapsed time is printed to a hundredth of a minute, so the report's own rates are the better figures."""
        found = Totals()
        for name in _STATISTICS:
            for table, row in islice(self._named_rows(name, "total|value"), 1):
                total = self._number(row.cell(1))
                per_s = self._number(row.cell(table.column("persecond")))
                if total is None and per_s is None:
                    raise Unreadable(f"has no number for the statistic '{name}'; make the report again as HTML")
                found[name] = elapsed_s * per_s if per_s and (total is None or name in RATES) else total or 0
        if READ_BYTES not in found and WRITTEN_BYTES not in found:
            if not self._labelled("Read IO requests"):
                raise Unreadable("is an AWR or Statspack report without its Instance Activity Stats")
            found |= {name: self._labelled(label) * unit * elapsed_s for name, (label, unit) in _LOAD_PROFILE.items()}
            found["physical read bytes"] = found[READ_BYTES]
            found["physical read io requests"] = found[READS]
        for table in self._tables:
            rates = table.columns(".*reqspersec|readss|writess")
            temp = next((row for row in table.rows if "Temp File" in row.cells[:2]), None)
            if temp and table.column("filetypename") is not None and "temp reads" not in found:
                for name, column in zip(("temp reads", "temp writes"), rates, strict=False):
                    found[name] = elapsed_s * (self._number(temp.cell(column)) or 0)
        return found

    def _waits(self) -> tuple[Totals, Totals]:
        """An idle event has no share of DB time. Of those, only the coordinators' wait for their servers is kept."""
        tables = [table for table in self._tables if table.title.startswith("foreground wait events")]
        tables = (
            tables
            or [table for table in self._tables if re.match(r"top (\d+ .*|timed foreground )events", table.title)][:1]
        )
        waits = Totals()
        waits_s = Totals()
        for table in tables:
            event_at = table.column(".*event")
            count_at = table.column("waits")
            total_at = table.column("(tota?l?)?(wait)?time(s|sec)?|totals")
            mean_at = table.column("(wait)?avg.*")
            share_at = table.column("%db(time)?|%totalcalltime")
            for row in _rows_of_all_instances(table):
                event = row.cell(event_at).lower()
                count = self._number(row.cell(count_at))
                time_s = self._number(row.cell(total_at)) or 0
                if event.startswith("px deq: execute reply"):
                    waits_s["coordinator"] += time_s
                elif count and row.cell(share_at) and "Idle" not in row.cells[:2]:
                    # The total is rounded to seconds, and the mean may be rounded to milliseconds.
                    from_mean_s = count * (self._number(row.cell(mean_at), bare_unit=1e-3) or 0)
                    group = next(name for name, pattern in _EVENT_GROUPS.items() if re.match(pattern, event))
                    waits[group] += count
                    waits_s[group] += from_mean_s if from_mean_s and abs(from_mean_s - time_s) <= 0.5 else time_s
        return waits, waits_s

    def _statements(self) -> dict[str, Sql]:
        """Each list of top SQL has some of a statement's figures, and more or less of its text."""
        figures: dict[str, dict[str, float]] = {}
        texts: dict[str, str] = {}
        for table in self._tables:
            for sql_id, row, text in _sql_rows(table):
                texts[sql_id] = max(texts.get(sql_id, ""), text[:_LONGEST_SQL], key=len)
                if table.title.startswith("sql ordered by"):
                    self._read_sql(table, row, figures.setdefault(sql_id, {}))
        statements = {}
        for sql_id, found in figures.items():
            text = texts[sql_id]
            if found.get("elapsed_s") and not _PLSQL.match(text):
                hints = [int(dop) for dop in _HINT.findall(text)]
                sql = Sql(hinted_dop=max(hints, default=0), inserts=bool(_INSERT.match(text)))
                statements[sql_id] = replace(sql, **found)  # type: ignore[arg-type]
        return statements

    def _read_sql(self, table: Table, row: Row, found: dict[str, float]) -> None:
        """A figure in a column of its own is better than a rounded share of the elapsed time."""
        for name, heading in _SQL_COLUMNS.items():
            if (value := self._number(row.cell(table.column(heading)))) is not None:
                found[name] = value if name in ("cpu_s", "io_wait_s") else max(value, found.get(name, 0))
        for name, heading in ("cpu_s", "%cpu"), ("io_wait_s", "%io"):
            if (percent := self._number(row.cell(table.column(heading)))) is not None and "elapsed_s" in found:
                found.setdefault(name, percent / 100 * found["elapsed_s"])

    def _parameters(self) -> dict[str, str]:
        """As they were at the start. Of several values the first holds, which is the root container's."""
        found: dict[str, str] = {}
        for table in filter(_lists_parameters, self._tables):
            for row in table.rows:
                cell = row.cell(0).lower()
                names = [
                    name for name in MODELLED if name == cell or (len(cell) >= _SHORTEST_CUT and name.startswith(cell))
                ]
                value = row.cell(table.column("beginvalue"))
                if len(names) == 1 and re.fullmatch(r"[\w.]{1,30}", value):
                    found.setdefault(names[0], value)
        return found


def _rows_of_all_instances(table: Table) -> Iterable[Row]:
    """In a global report's list by instance, those under `*`, which come first."""
    if table.headings[:1] != ["i"]:
        return table.rows
    return takewhile(lambda row: not row.cell(0).isdecimal(), table.rows)


def _sql_rows(table: Table) -> Iterator[tuple[str, Row, str]]:
    """Each with its SQL ID and text. In a text report, the text is on the lines below the figures."""
    id_at = table.column(".*sqlid|.*hashvalue")
    text_at = table.column("sqltext")
    if id_at is None:
        return
    starts = [
        at
        for at, row in enumerate(table.rows)
        if _SQL_ID.fullmatch(row.cell(id_at)) and (text_at is not None or not re.search("[A-DF-Z(=]", row.text))
    ]
    for at, end in pairwise([*starts, len(table.rows)]):
        row = table.rows[at]
        below = (each.text for each in table.rows[at + 1 : end] if not re.match(r"\s*(Module|PDB):", each.text))
        yield row.cell(id_at), row, row.cell(text_at) if text_at is not None else "".join(below)
