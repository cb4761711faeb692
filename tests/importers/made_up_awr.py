"""AWR reports of a database that does not exist, as HTML or text. Every total is the sum of its parts.

`python -m tests.importers.made_up_awr > configs/samples/night-awr.html` writes the sample.
"""

from dataclasses import dataclass, field, replace
from html import escape

BLOCK = 8192
MIB = 2**20
GIB = 2**30
TEMP_REQUEST = 248 * 1024


@dataclass(frozen=True)
class Sql:
    sql_id: str
    text: str
    executions: int
    cpu_s: float
    lookups: int = 0
    scanned: int = 0  # bytes, as are the next two
    temp: int = 0
    written: int = 0
    commits: int = 0
    locked_s: float = 0
    dop: int = 1
    queued_s: float = 0  # for a CPU, which no wait event shows


MERGE = Sql("7madeup0merge", "MERGE /*+ parallel(16) */ INTO sales_summary USING", 1, 21_000, dop=16)
REPORTS = Sql("3madeupreport", "SELECT /*+ parallel(8) */ region, SUM(amount) FROM", 24, 12_500, dop=8)
LOAD = Sql("5madeup00load", "INSERT /*+ append parallel(8) */ INTO sales SELECT", 1, 13_000, dop=8)
NIGHT_SQL = (
    replace(MERGE, scanned=2200 * GIB, temp=420 * GIB, written=60 * GIB, commits=1, locked_s=300),
    replace(REPORTS, scanned=2900 * GIB, temp=40 * GIB),
    replace(LOAD, scanned=900 * GIB, written=380 * GIB, commits=1, locked_s=150),
    Sql("9madeupupdate", "UPDATE accounts SET balance = :1 WHERE", 1, 1_500, 4_200_000, commits=1, locked_s=120),
    Sql("1madeuplookup", "SELECT status FROM orders WHERE order_id = :1", 1_400_000, 1_900, 3_100_000),
)
OTHERS = Sql("", "", 0, 4_300, 3_600_000, 150 * GIB, 4 * GIB, 0, 950_000, 700)


@dataclass(frozen=True)
class Report:
    statements: tuple = NIGHT_SQL
    others: Sql = OTHERS
    start: str = "22:00"
    minutes: float = 480
    snapshots: tuple = (4120, 4128)
    instance: int = 1
    instances: int = 1
    database_id: int = 1234567890
    cores: int = 16
    host_busy: float | None = None  # by default, a little more than the database's own share
    redo: int = 70 * GIB
    wait_s: dict = field(
        default_factory=lambda: {
            "lookup": 0.0012,
            "scan": 0.0190,
            "temp_read": 0.0060,
            "temp_write": 0.0035,
            "write": 0.0240,
            "commit": 0.0016,
        }
    )

    @property
    def elapsed_s(self):
        return self.minutes * 60

    def events(self, sql):
        """Waits and their time. Scans and direct writes wait for two requests of 1 MiB at a time."""
        counts = {
            ("direct path read", "scan"): sql.scanned / MIB / 2,
            ("db file sequential read", "lookup"): sql.lookups,
            ("direct path read temp", "temp_read"): sql.temp / TEMP_REQUEST,
            ("direct path write temp", "temp_write"): sql.temp / TEMP_REQUEST,
            ("direct path write", "write"): sql.written / MIB / 2,
            ("log file sync", "commit"): sql.commits,
        }
        found = {event: (count, count * self.wait_s[kind]) for (event, kind), count in counts.items()}
        return found | {"enq: TX - row lock contention": (sql.locked_s * 5, sql.locked_s)}

    def db_time_s(self, *sqls):
        everyone = sqls or (*self.statements, self.others)
        return sum(
            sql.cpu_s + sql.queued_s + sum(time_s for _, time_s in self.events(sql).values()) for sql in everyone
        )

    def total(self, name):
        return sum(getattr(sql, name) for sql in (*self.statements, self.others))

    def statistics(self):
        total = self.total
        read = total("scanned") + total("temp") + total("lookups") * BLOCK
        reads = total("scanned") / MIB + total("temp") / TEMP_REQUEST + total("lookups")
        direct = total("written") + total("temp")
        direct_writes = total("written") / MIB + total("temp") / TEMP_REQUEST
        dirty_blocks = self.redo / 2 / BLOCK
        redo_writes = total("commits") + self.redo / MIB
        # The archiver reads the redo, and writes it again.
        return {
            "DB time": 100 * self.db_time_s(),
            "physical read IO requests": reads,
            "physical read bytes": read,
            "physical read total IO requests": reads + self.redo / MIB,
            "physical read total bytes": read + self.redo,
            "physical reads": read / BLOCK,
            "physical reads direct temporary tablespace": total("temp") / BLOCK,
            "physical write total IO requests": direct_writes + dirty_blocks / 2 + redo_writes + self.redo / MIB,
            "physical write total bytes": direct + dirty_blocks * BLOCK + 2 * self.redo,
            "physical writes direct": direct / BLOCK,
            "physical writes direct temporary tablespace": total("temp") / BLOCK,
            "redo size": self.redo,
            "redo writes": redo_writes,
            "user commits": total("commits"),
        }

    def tables(self):
        """Each as its title, headings and rows."""
        db_s, cpu_s, threads = self.db_time_s(), self.total("cpu_s"), 2 * self.cores
        background_s = 0.1 * self.elapsed_s
        all_cs = 100 * threads * self.elapsed_s
        busy_cs = all_cs * self.host_busy if self.host_busy else 102 * (cpu_s + background_s)
        hours, minutes = map(int, self.start.split(":"))
        days, end = divmod(round(hours * 60 + minutes + self.minutes), 1440)
        yield (
            "",
            ["DB Name", "DB Id", "Unique Name", "Role", "Edition", "Release", "RAC", "CDB"],
            [
                [
                    "MADEUP",
                    str(self.database_id),
                    "madeup",
                    "PRIMARY",
                    "EE",
                    "19.0.0.0.0",
                    "YES" if self.instances > 1 else "NO",
                    "NO",
                ]
            ],
        )
        yield (
            "",
            ["Instance", "Inst Num", "Startup Time"],
            [[f"madeup{self.instance}", str(self.instance), "01-Jan-26 08:00"]],
        )
        yield (
            "",
            ["Host Name", "Platform", "CPUs", "Cores", "Sockets", "Memory (GB)"],
            [["nowhere.example", "Linux x86 64-bit", threads, self.cores, 2, 251.5]],
        )
        yield (
            "",
            ["", "Snap Id", "Snap Time", "Sessions", "Instances"],
            [
                ["Begin Snap:", str(self.snapshots[0]), f"12-Mar-26 {self.start}:00", 140, self.instances],
                [
                    "End Snap:",
                    str(self.snapshots[1]),
                    f"{12 + days}-Mar-26 {end // 60:02}:{end % 60:02}:00",
                    146,
                    self.instances,
                ],
                ["Elapsed:", "", (float(self.minutes), " (mins)"), "", ""],
                ["DB Time:", "", (db_s / 60, " (mins)"), "", ""],
            ],
        )
        yield (
            "Time Model Statistics",
            ["Statistic Name", "Time (s)", "% of DB Time"],
            [
                ["DB CPU", float(cpu_s), 100 * cpu_s / db_s],
                ["DB time", float(db_s), ""],
                ["background cpu time", background_s, ""],
            ],
        )
        yield (
            "Operating System Statistics",
            ["Statistic", "Value", "End Value"],
            [["BUSY_TIME", round(busy_cs), ""], ["IDLE_TIME", round(all_cs - busy_cs), ""]],
        )
        yield (
            "Foreground Wait Events",
            ["Event", "Waits", "Total Wait Time (s)", "Avg wait", "% DB time"],
            self._waits(),
        )
        yield from self._sql_tables()
        rows = [[name, round(value), value / self.elapsed_s] for name, value in self.statistics().items()]
        yield "Instance Activity Stats", ["Statistic", "Total", "per Second"], rows
        parameters = {"db_block_size": BLOCK, "db_name": "madeup", "parallel_max_servers": 128, "processes": 1000}
        parameters |= {"pga_aggregate_target": 24 * GIB, "sga_target": 64 * GIB}
        rows = [[name, str(value), ""] for name, value in parameters.items()]
        yield "init.ora Parameters", ["Parameter Name", "Begin value", "End value (if different)"], rows

    def _waits(self):
        rows = []
        for event in self.events(self.others):
            waits, time_s = map(
                sum, zip(*(self.events(sql)[event] for sql in (*self.statements, self.others)), strict=True)
            )
            if waits:
                rows.append(
                    [event, round(waits), round(time_s), (1000 * time_s / waits, "ms"), 100 * time_s / self.db_time_s()]
                )
        rows.sort(key=lambda row: -row[2])
        parallel_s = sum(self.db_time_s(sql) / sql.dop for sql in self.statements if sql.dop > 1)
        return [*rows, ["PX Deq: Execute Reply", 20_000, round(parallel_s), (parallel_s / 20, "ms"), ""]]

    def _sql_tables(self):
        by_time, by_reads, by_requests = [], [], []
        for sql in sorted(self.statements, key=lambda sql: -self.db_time_s(sql)):
            time_s = float(self.db_time_s(sql))
            io_s = time_s - sql.cpu_s - sql.locked_s - sql.queued_s
            names = [sql.sql_id, "made_up_module", sql.text]
            by_time.append(
                [time_s, sql.executions, time_s / sql.executions, 100 * sql.cpu_s / time_s, 100 * io_s / time_s, *names]
            )
            by_reads.append([sql.lookups + (sql.scanned + sql.temp) // BLOCK, sql.executions, time_s, *names])
            by_requests.append(
                [round(sql.lookups + sql.scanned / MIB + sql.temp / TEMP_REQUEST), sql.executions, *names]
            )
        names = ["SQL Id", "SQL Module", "SQL Text"]
        headings = ["Elapsed Time (s)", "Executions", "Elapsed Time per Exec (s)", "%CPU", "%IO", *names]
        yield "SQL ordered by Elapsed Time", headings, by_time
        yield "SQL ordered by Reads", ["Physical Reads", "Executions", "Elapsed Time (s)", *names], by_reads
        yield "SQL ordered by Physical Reads (UnOptimized)", ["Physical Read Reqs", "Executions", *names], by_requests

    def html(self, marks=",."):
        lines = [
            '<html lang="en"><head><title>A made-up AWR report</title>',
            "<style>body {font: 10pt sans-serif} table {border-collapse: collapse; margin: 1em 0}",
            "td, th {padding: 2px 8px}</style>",
            "</head><body>",
            "<p><b>Made up for practice with pqsim. No such database exists, and nothing here was measured.</b>",
            "It has only the sections and columns that pqsim reads.</p>",
            "<h1>WORKLOAD REPOSITORY report for</h1>",
        ]
        for title, headings, rows in self.tables():
            lines += [f"<h3>{title}</h3>"] * bool(title)
            lines += ['<table border="1">', "<tr>" + "".join(f"<th>{each}</th>" for each in headings) + "</tr>"]
            lines += [
                "<tr>" + "".join(f"<td>{escape(_cell(each, marks))}</td>" for each in row) + "</tr>" for row in rows
            ]
            lines.append("</table>")
        return "\n".join([*lines, "End of Report", "</body></html>", ""])

    def text(self, marks=",."):
        """Names are cut at 32 letters, and SQL goes below its figures."""
        lines = ["WORKLOAD REPOSITORY report for", ""]
        for title, headings, rows in self.tables():
            columns = len(headings) - 2 * ("SQL Text" in headings)
            cells = [[_cell(each, marks)[:32] for each in row[:columns]] for row in [headings, *rows]]
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            printed = [" ".join(map(str.ljust, row, widths)) for row in cells]
            lines += [f"\f{title}   DB/Inst: MADEUP/madeup  Snaps: 1-2", "-> a note", ""] * bool(title)
            lines += [printed[0], " ".join("-" * width for width in widths)]
            for line, row in zip(printed[1:], rows, strict=True):
                lines += [line, f"Module: {row[-2]}", row[-1], ""] if row[columns:] else [line]
            lines.append("")
        return "\n".join([*lines, "End of Report", ""])


def _cell(value, marks):
    number, unit = value if isinstance(value, tuple) else (value, "")
    if isinstance(number, str):
        return number
    return f"{number:,.{2 * isinstance(number, float)}f}".translate(str.maketrans(",.", marks)) + unit


if __name__ == "__main__":
    print(Report().html(), end="")
