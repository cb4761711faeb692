"""The same facts as other releases, settings and tools lay them out."""

import json
import re

import pytest

import pqsim
from pqsim.importers.files import import_files
from pqsim.report.imports import import_dict
from pqsim.spec.errors import InputError

MACHINE = "hardware: {cpu: {cores: 8}, storage: {a: {disks: 4, disk: {capacity: 9 TB, transfer_rate: 1 GB/s}}}}"
PLAN = """\
| Id | Operation              | Name | Rows | Bytes | Cost (%CPU) |
|  0 | SELECT STATEMENT       |      |  500 |   10K |       2 (0) |
|  1 |  PX COORDINATOR        |      |      |       |             |
|  2 |   PX SEND QC (RANDOM)  |      |  500 |   10K |       2 (0) |
|  3 |    PX BLOCK ITERATOR   |      |  500 |   10K |       2 (0) |
|  4 |     TABLE ACCESS FULL  | ANT  |  500 |   10K |       2 (0) |
"""
TOTALS = """\
Global Stats
=========================================
| Elapsed |   Cpu   |    IO    | Buffer |
| Time(s) | Time(s) | Waits(s) |  Gets  |
=========================================
|      30 |      21 |     9.00 |    12K |
=========================================
"""
REPORT = f"""\
SQL Monitoring Report
Global Information
 Duration            :  16s

{TOTALS}
Parallel Execution Details (DOP=2 , Servers Allocated=2)
========================================================
|      Name      | Type  | Server# | Elapsed |   Cpu   |
|                |       |         | Time(s) | Time(s) |
========================================================
| PX Coordinator | QC    |         |       1 |       1 |
| p000           | Set 1 |       1 |      15 |      10 |
| p001           | Set 1 |       2 |      14 |      10 |
========================================================

SQL Plan Monitoring Details (Plan Hash Value=7)
{"=" * 67}
{PLAN}"""
DATABASE = """\
pqsim|release|19.0.0.0.0
pqsim|nodes|1
pqsim|parameter|db_block_size|16384
pqsim|tablespace|DATA|PERMANENT|4|4194304|NORMAL
pqsim|tablespace|TEMP|TEMPORARY|1|4194304|HIGH
pqsim|table|ANT|1073741824|5000000|1|DATA|1
"""
COUNTERS = {
    "seconds": 100,
    "BUSY_TIME": 250,
    "IDLE_TIME": 750,
    "physical read total IO requests": 6000,
    "physical read total multi block requests": 1000,
    "physical read total bytes": 5000 * 16384 + 10**9,
}
SNAPSHOTS = "".join(f"pqsim|counter|{name}|{77 + n * grown}\n" for n in (0, 1) for name, grown in COUNTERS.items())


@pytest.fixture
def imported(tmp_path):
    def of(*texts):
        paths = [tmp_path / f"input{at}" for at in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return import_files(*paths)

    return of


@pytest.fixture
def run(tmp_path, imported):
    def of(*texts, release="19"):
        (tmp_path / "machine.yaml").write_text(f"{MACHINE}\ndatabase: {{release: '{release}'}}", encoding="utf-8")
        (tmp_path / "imported.yaml").write_text(imported(*texts).text, encoding="utf-8")
        scenario = pqsim.load(tmp_path / "machine.yaml", tmp_path / "imported.yaml", overrides={"dop": 4})
        return pqsim.simulate(scenario).to_dict()

    return of


def wrapped(text, width):
    """As SQL*Plus does to tables."""
    pieces = []
    for line in text.splitlines():
        pieces += [line[at : at + width] for at in range(0, len(line), width)] if line[:1] in ("|", "=") else [line]
    return "\n".join(pieces)


def paged(text, rows, width):
    """As SQL*Plus does every PAGESIZE lines."""
    lines = text.splitlines()
    pages = (["", "REPORT", "-" * width, *lines[at : at + rows]] for at in range(0, len(lines), rows))
    return "\n".join(line for page in pages for line in page)


def fio(*loads, **options):
    jobs = [{"groupid": at, "job options": options} | load for at, load in enumerate(loads)]
    return json.dumps({"fio version": "fio-3.35", "jobs": jobs})


@pytest.mark.parametrize(
    "text",
    [
        REPORT,
        wrapped(REPORT, 30),
        REPORT.replace("Global Stats\n", ""),
        REPORT.replace(TOTALS, ""),
        REPORT.replace("\n", "\n\n"),
        "Ann wrote:\n> " + REPORT.replace("\n", "\n> ") + "\nAny idea?",
        REPORT.replace(" ", "&nbsp;").replace("\n", "<br />\n"),
    ],
    ids=["plain", "wrapped", "as in 11.1", "without totals", "double-spaced", "in a mail", "on a web page"],
)
def test_a_text_report_gives_its_measurements(imported, text):
    measured = import_dict(imported(text))["measured"]
    assert [measured[name] for name in ("elapsed_s", "cpu_s", "dop", "servers")] == [16, 21, 2, 2]


@pytest.mark.parametrize("rows", [5, 11, 47])
@pytest.mark.parametrize("width", [30, 80])
def test_a_report_both_wrapped_and_paged_reads_as_a_clean_one(imported, width, rows):
    assert imported(paged(wrapped(REPORT, width), rows, width)).reports == imported(REPORT).reports


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (re.sub(r"(?m)^\||\|$", "", REPORT), "lost its left edge"),
        (REPORT.replace(TOTALS, TOTALS.replace("\n|", "\n")), "lost its left edge"),
        (re.sub(r"(?m)^(.{37}).*", r"\1", REPORT), "lost its right edge"),
        (REPORT.replace("| QC    |         |       1 |", "| 1 |"), "fewer cells than its header"),
        (re.sub(r"(?m)^ +", "", wrapped(REPORT, 33)), "lost some spaces"),
    ],
    ids=["no outer bars", "in one table", "cut", "cells dropped", "wrapped and trimmed"],
)
def test_a_report_whose_columns_cannot_be_told_apart_is_refused(imported, text, cause):
    with pytest.raises(InputError, match=cause):
        imported(text)


def test_a_plan_cut_off_at_a_bar_is_listed(imported):
    header, *rows = PLAN.splitlines()
    whole = REPORT.replace(PLAN, f"{header} Activity Detail |\n" + "".join(f"{row} |\n" for row in rows))
    assert "lost columns" not in imported(whole).text
    assert "lost columns" in imported(REPORT).text


def test_cpu_that_a_fragment_lacks_is_not_zero(imported):
    assert import_dict(imported(f"SQL Plan Monitoring Details\n{PLAN}"))["measured"]["cpu_s"] is None


@pytest.mark.parametrize(
    "text",
    [
        "".join(f'"{line}"\n' for line in PLAN.splitlines()),
        "".join(f"{at:3}\t{line}\n" for at, line in enumerate(PLAN.splitlines())),
        f"select 1 from ant where\nsecret = 5 and\nprocesses = 7 and\n{PLAN}",
        "".join(f"10:11:{at + 8:02} INFO {line}\n" for at, line in enumerate(PLAN.splitlines())),
        "".join(f"| {line} |\n" for line in PLAN.splitlines()),
        "<pre>" + PLAN.replace("TABLE ACCESS FULL", "<b>TABLE ACCESS FULL</b>") + "</pre>",
        PLAN.replace("|", "\N{BROKEN BAR}"),
    ],
    ids=["exported", "numbered", "after its SQL", "in a log", "in a grid", "on a blog", "with other bars"],
)
def test_a_plan_is_the_same_however_it_is_pasted(imported, text):
    assert imported(text).scenario == imported(PLAN).scenario
    assert "secret" not in imported(text).text


def test_a_hint_gives_the_dop_though_the_sql_has_bars(imported):
    assert "dop: 6" in imported(f"select /*+ parallel(a 6) */ x || y from ant a\n{PLAN}").text


def test_dropped_empty_cells_do_not_shift_the_figures(imported):
    text = """| Id | Operation | Name | Rows | Bytes | Cost (% CPU) |
    | 0 | select statement | 35 | 700 | 6 (17) |
    | 1 | hash group by | 35 | 700 | 6 (17) |
    | 2 | table access by index rowid | ANT | 9000 | 90K | 5 (0) |
    | 3 | index range scan | ANT_IX | 9000 | 1 (0) |"""
    written = imported(text).text
    assert "groups: 35, row_size: 20" in written
    assert "ANT_IX: {table: ANT}" in written


def test_a_trace_sizes_a_scan_by_the_rows_that_reached_the_coordinator(imported):
    text = """Rows     Row Source Operation
7000000  PX COORDINATOR  (cr=7 pr=0 pw=0 time=1 us)
      0   PX SEND QC (RANDOM) :TQ10000 (cr=0 pr=0 pw=0 time=0 us)
      0    PX BLOCK ITERATOR (cr=0 pr=0 pw=0 time=0 us)
      0     TABLE ACCESS FULL ANT (cr=0 pr=0 pw=0 time=0 us)"""
    assert imported(text).scenario["database"]["tables"]["ANT"]["rows"] == 7_000_000


AUTOTRACE = """\
   0      SELECT STATEMENT Optimizer=CHOOSE (Cost=412 Card=1000 Bytes=
          26000)

   1    0   HASH JOIN* (Cost=300 Card=500000 Bytes=13000000)           :Q351001
   2    1     TABLE ACCESS* (FULL) OF 'BEE' (Cost=1 Card=21 Bytes=273) :Q351000
   3    1     TABLE ACCESS* (FULL) OF 'ANT_HILLS_ALL' (Cost=29 Card=50 :Q351001
          000 Bytes=650000)

   1 PARALLEL_TO_SERIAL            SELECT /*+ ORDERED */ A1.SECRET
   2 PARALLEL_TO_PARALLEL
   3 PARALLEL_COMBINED_WITH_PARENT
"""
OTHER_BELOW = """\
STEP
----
OTHER
-----
 Q1

   SORT GROUP BY :Q7001
SELECT A1.C0,
COUNT(SECRET) FROM :Q7000 A1 GROUP BY A1.C0

     TABLE ACCESS FULL :Q7000
SELECT /*+ ROWID(A1) */ SECRET FROM ANT A1
"""


@pytest.mark.parametrize(
    ("text", "sets"),
    [
        (AUTOTRACE, 2),
        (OTHER_BELOW, 2),
        (
            "PX COORDINATOR\n  PX SEND  :TQ10000  QC (RANDOM)\n    PX BLOCK  ITERATOR\n      TABLE ACCESS  ANT  FULL\n",
            1,
        ),
        (" mine\n   TABLE ACCESS FULL :Q15001\n", 1),
        ("mine\n  TABLE ACCESS FULL ANTPARALLEL_TO_SERIAL\n", 1),
    ],
)
def test_indented_listings(imported, run, text, sets):
    assert [each["servers"] for each in run(text)["executions"]] == [4 * sets]
    assert "SECRET" not in imported(text).text


def test_a_union_keeps_its_one_set_under_a_release_that_lacks_it(run):
    branch = ["PX BLOCK ITERATOR", " TABLE ACCESS FULL"]
    steps = ["PX COORDINATOR", " PX SEND QC (RANDOM)", "  UNION-ALL", *(f"   {step}" for step in 3 * branch)]
    text = "| Id | Operation |\n" + "".join(f"| {at} | {step} |\n" for at, step in enumerate(steps))
    assert run(text, "parallel_max_servers=64", release="7.1")["executions"][0]["servers"] == 4


def test_a_figure_that_autotrace_broke_is_put_together(imported):
    assert imported(AUTOTRACE).scenario["database"]["tables"]["ANT_HILLS_ALL"]["rows"] == 50_000


@pytest.mark.parametrize(
    "text",
    [
        "NAME TYPE\n---- ----\nVALUE\n-----\nsga_target big integer\n2G\ncpu_count integer\n8\nspfile string\n",
        "SID NAME TYPE VALUE\n--- ---- ---- -----\n* cpu_count integer 8\ndw1 sga_target big integer 2G\n",
        "NAME       VALUE\n---------- -----\ncpu_count  8\nsga_target 2G\nsecret     1\n",
        '"NAME","VALUE"\n"cpu_count","8"\n"sga_target","2147483648"\n',
        "SQL> alter system set cpu_count=8 scope=both sid='*';\nALTER SYSTEM SET sga_target = 2G;",
        "*.log_archive_dest_2='SERVICE=a\n SECRET=b\n SECRET_TOO=c'\n*.cpu_count=8\n*.sga_target=2G",
        "NAME\n----\nVALUE\n-----\ncpu_count\n8\n\nsga_target\n2147483648\n",
        "name       display_value  isdefault\ncpu_count  8              TRUE\nsga_target 2G             FALSE\n",
        "*.sga_target=1G\n+dw1.sga_target=2G\n*.cpu_count=8",
    ],
    ids=[
        "values below",
        "spparameter",
        "v$parameter",
        "csv",
        "alter system",
        "long value",
        "unformatted",
        "any",
        "sid",
    ],
)
def test_parameters(imported, text):
    assert imported(text).scenario["database"]["parameters"] == {"cpu_count": 8, "sga_target": "2G"}
    assert "secret" not in imported(text).text


def test_the_release_is_the_first_that_has_the_parameters(imported):
    text = "compatible=7.1.0\nsort_direct_writes=true\nparallel_default_max_scans=8"
    assert imported(text).scenario["database"]["release"] == "7.2"


@pytest.mark.parametrize(
    "text",
    [
        "MAX_IOPS\n--------\n    5000\n\nMAX_MBPS\n--------\n     400\n\nLATENCY\n-------\n      6\n",
        "IOPS MBPS LATENCY\n---- ---- -------\n5000  400       6\n\nA B C\n- - -\n--\n",
        "MAX_IOPS MAX_MBPS LATENCY\n-------- -------- -------\n5000 400 6\n\nA    B    C\n---- ---- ----\n1 2 3\n",
        "Maximum IOPS: 5,000\nMaximum MB/s: 400\nActual latency (ms): 6\n",
        "max_iops 5000\nactual_latency 6\nmax_latency 20\nmax_mbps 400\n",
    ],
)
def test_calibration_figures_come_from_their_own_columns(imported, text):
    assert "transfer_rate: 400 MiB/s, iops: 5000, latency: 6 ms" in imported(text).text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (fio({"read": {"bw": 10}}) + "\n" + fio({"read": {"bw": 1000}}), "transfer_rate: 1.02 MB/s"),
        (json.dumps({"disk_util": [{}]} | json.loads(fio({"read": {"bw_bytes": 10**6}}))), "transfer_rate: 1 MB/s"),
        (fio({"read": {"bw": 1000, "bw_dev": 7}}).replace("7", "-nan"), "transfer_rate: 1.02 MB/s"),
        (
            fio({"read": {"bw": 1000}, "job options": {"direct": "1"}}),
            'measured: ["hardware.storage.measured.disk.transfer_rate',
        ),
        (2 * "SQL> @tq\nTQ_ID SERVER_TYPE NUM_ROWS\n0 Consumer 900K\n0 Consumer 100K\n", "hot_key_share: 80%"),
        (fio({"mixed": {"bw": 1000}}), "transfer_rate: 1.02 MB/s"),
        (fio({"read": {"bw": 1000}}, direct="0"), "page cache"),
        (fio({"read": {"bw": 4000, "iops": 1000, "clat_ns": {"mean": 3e7, "min": 2e5}}}), "quickest request"),
        ('"TQ_ID","SERVER_TYPE","NUM_ROWS"\n0,"Consumer",900\n0,"Consumer",100\n', "hot_key_share: 80%"),
        (PLAN.replace("COORDINATOR   ", "COORDINATOR FORCED SERIAL"), "forces the plan to be serial"),
    ],
)
def test_what_is_written(imported, text, expected):
    assert expected in imported(text).text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MAX_IOPS MAX_MBPS\n-------- --------\n", "run the calibration again"),
        ("TQ_ID SERVER_TYPE BYTES\n0 Consumer 900\n", "NUM_ROWS"),
        ("<h1>SQL Monitoring Report</h1><table></table>", "of type HTML"),
        ("STAT #1 id=1 cnt=1 pid=0 pos=1 obj=5 op='TABLE ACCESS FULL ANT'", "give it to TKPROF"),
        pytest.param(PLAN * 2001, "limit of 10,000 lines", id="too many lines"),
        pytest.param("SELECT STATEMENT\n  TABLE ACCESS FULL\n" * 5001, "limit of 10,000 lines", id="in listings"),
        pytest.param("<sql_monitor_report>" + "<operation />" * 20_002, "limit of 10,000 lines", id="in XML"),
        pytest.param("pqsim|table|T|1|1|1|USERS|1\n" * 10_001, "line 10001 goes past the limit", id="tables"),
    ],
)
def test_a_refusal_names_the_cause(imported, text, cause):
    with pytest.raises(InputError, match=cause):
        imported(text)


def test_asm_redundancy_is_applied(imported, run):
    spaces = imported(DATABASE).scenario["database"]["tablespaces"]
    assert {name: space["redundancy"] for name, space in spaces.items()} == {"DATA": "mirror", "TEMP": "triple"}
    assert run(DATABASE, PLAN)["executions"][0]["read_bytes"] == pytest.approx(2**30)


def test_one_measured_device_holds_no_copies(imported, run):
    assert "ASM's copies are not written" in imported(DATABASE, "max_mbps = 400").text
    assert run(DATABASE, "max_mbps = 400", PLAN)["executions"][0]["status"] == "done"


def test_a_database_with_no_tables_has_room_for_a_plans(run):
    assert run(DATABASE.rpartition("pqsim|table|")[0], PLAN)["executions"][0]["status"] == "done"


@pytest.mark.parametrize("nodes", [1, 2])
def test_the_existing_load_is_the_difference_between_snapshots(imported, nodes):
    workload = imported(DATABASE.replace("nodes|1", f"nodes|{nodes}") + SNAPSHOTS).scenario["workload"]
    expected = {"cpu": "25%", "iops": 50 * nodes, "throughput": f"{10 * nodes} MB/s"}
    assert workload == {"existing_load": {"background": expected}}


def test_the_existing_load_runs_beside_a_plan(run):
    idle, busy = (run(DATABASE + load, PLAN)["devices"] for load in ("", SNAPSHOTS))
    idle_cpu, busy_cpu = (next(each for each in devices if each["kind"] == "cpu") for devices in (idle, busy))
    assert busy_cpu["utilization"] > idle_cpu["utilization"]


@pytest.mark.parametrize(
    "counters",
    ["pqsim|counter|seconds|5", SNAPSHOTS.replace("IDLE_TIME", "OTHER", 1), SNAPSHOTS.replace("|827", "|7")],
    ids=["one snapshot", "a counter missing", "restarted"],
)
def test_broken_snapshots_give_no_load(imported, counters):
    result = imported(DATABASE + counters)
    assert "workload" not in result.scenario
    assert "two snapshots" in result.text
