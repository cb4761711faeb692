"""Output that was exported from a tool, printed under other NLS settings, wrapped or cut off."""

import re
import textwrap

import pytest

from pqsim.importers.files import import_files
from pqsim.spec.errors import InputError

PLAN = """\
| Id | Operation              | Name     | Rows    |
|  0 | SELECT STATEMENT       |          | 5000000 |
|  1 |  PX COORDINATOR        |          |         |
|  2 |   PX SEND QC (RANDOM)  | :TQ10001 | 5000000 |
|  3 |    PX RECEIVE          |          | 5000000 |
|  4 |     PX SEND HASH       | :TQ10000 | 5000000 |
|  5 |      PX BLOCK ITERATOR |          | 5000000 |
|  6 |       TABLE ACCESS FULL| ANT      | 5000000 |
"""
REPORT = f"SQL Monitoring Report\n Duration : 16s\nSQL Plan Monitoring Details\n{PLAN}"
XML = """<sql_monitor_report><target><duration>9</duration></target><plan_monitor>
<operation id="0" name="SELECT STATEMENT" options="" depth="0"/>
<operation id="1" name="TABLE ACCESS" options="FULL" depth="1"/></plan_monitor></sql_monitor_report>"""
TRACE = """\
Rows     Row Source Operation
      1  SORT AGGREGATE (cr=90000 pr=0 pw=0 time=1 us)
7000000   TABLE ACCESS FULL ANT_HILLS (cr=90000 pr=0 pw=0 time=1 us cost=123456 size=84000000 card=7000000)
"""
QUEUE = [("TQ_ID", "SERVER_TYPE", "PROCESS", "NUM_ROWS"), (0, "Consumer", "P000", 900), (0, "Consumer", "P001", 100)]
SETTINGS = [("NAME", "TYPE", "VALUE"), ("cpu_count", 3, 8), ("sga_target", 6, 2**31)]
CALIBRATION = [("START_TIME", "MAX_IOPS", "MAX_MBPS", "LATENCY"), ("08-OCT-21 04.24.06 PM", 5000, 1400, 6)]


@pytest.fixture
def imported(tmp_path):
    def of(content):
        (tmp_path / "input").write_bytes(content if isinstance(content, bytes) else content.encode())
        return import_files(tmp_path / "input")

    return of


def exported(rows, delimiter, end=""):
    return "".join(delimiter.join(map(str, row)) + end + "\n" for row in rows)


def folded(rows):
    """As SQL*Plus prints columns that are too wide for one line."""

    def pieces(row):
        return [" ".join(f"{cell:40}" for cell in row[at : at + 2]) for at in range(0, len(row), 2)]

    header = [line for pair in zip(pieces(rows[0]), pieces(["-" * 40] * len(rows[0])), strict=True) for line in pair]
    return "\n".join(header + [line for row in rows[1:] for line in (*pieces(row), "")])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (QUEUE, "hot_key_share: 80%"),
        (SETTINGS, "cpu_count: 8\n    sga_target: 2G"),
        (CALIBRATION, "transfer_rate: 1400 MiB/s, iops: 5000, latency: 6 ms"),
    ],
    ids=["queue", "settings", "calibration"],
)
@pytest.mark.parametrize(
    "save",
    [
        lambda rows: exported(rows, ";"),
        lambda rows: exported(rows, "\t"),
        lambda rows: exported(rows, ", ", end=","),
        lambda rows: exported([[name.title().replace("_", " ") for name in rows[0]], *rows[1:]], ","),
        folded,
    ],
    ids=["semicolons", "tabs", "spaces and a last comma", "headings in words", "folded"],
)
def test_a_query_is_the_same_however_it_is_saved(imported, rows, expected, save):
    assert expected in imported(save(rows)).text


def test_a_calibration_with_decimal_commas(imported):
    text = "max_iops = 24.002\nlatency = 1,250\nmax_mbps = 1.750"
    assert "transfer_rate: 1750 MiB/s, iops: 24002, latency: 1.25 ms" in imported(text).text


@pytest.mark.parametrize(
    "text",
    [
        "*.proce\nsses=300\n*.sga_target=21474\n83648\n",
        "alter system set processes=300 container=all; alter system set sga_target=2G deferred;",
        "SQL> alter system\n  2  set processes=300\n  3  scope=spfile;\nalter system set sga_target=2G\n/",
        "processes=300\nsga_target=2G\ncpu_count=8\nalter system reset cpu_count scope=spfile;",
        "processes=\u2018300\u2019\nsga_target=2097152 KB",
        "Parameter Name  Begin value\nprocesses       300\nsga_target      2147483648\n",
    ],
    ids=["strings of an spfile", "on one line", "on several", "reset", "curly quotes", "from a report"],
)
def test_parameters(imported, text):
    result = imported(text)
    assert result.scenario["database"]["parameters"] == {"processes": 300, "sga_target": "2G"}
    assert not result.unmodelled


@pytest.mark.parametrize("width", [40, 60, 80])
def test_a_trace_that_mail_wrapped(imported, width):
    wrapped = "\n".join(piece for line in TRACE.splitlines() for piece in textwrap.wrap(line, width))
    assert imported(wrapped).scenario == imported(TRACE).scenario


def test_a_grid_of_plan_table_gives_its_rows(imported):
    text = "OPERATION\tOBJECT_NAME\tOPTIONS\tCARDINALITY\nSELECT STATEMENT\n  TABLE ACCESS\tANT\tFULL\t5000000\n"
    assert imported(text).scenario["database"]["tables"]["ANT"]["rows"] == 5_000_000


def test_figures_that_were_cut_in_two_are_not_read(imported):
    result = imported(re.sub(r"(?m)... \|$", "", PLAN))
    assert "lost columns" in result.text
    assert "with no row counts" in result.text


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["TABLE ACCESS BY ROWID RANGE|ANT|9M"], "scan: {table: ANT"),
        (["EXCEPT||1M", " TABLE ACCESS FULL|ANT|1M", " TABLE ACCESS FULL|BEE|9M"], "union_all"),
        (
            ["TABLE ACCESS BY INDEX ROWID|ANT|5000", " BITMAP CONVERSION TO ROWIDS||", "  BITMAP INDEX FULL SCAN|IX|"],
            "nested_loops: {table: ANT, fanout: 5000",
        ),
    ],
)
def test_rarer_operations_keep_their_work(imported, steps, expected):
    assert (
        expected
        in imported("|Operation|Name|Rows|\n|SELECT STATEMENT|||\n" + "".join(f"| {step}|\n" for step in steps)).text
    )


def test_xml_in_a_cell_of_an_export(imported):
    assert imported('"REPORT"\n"' + XML.replace('"', '""') + '"').reports == imported(XML).reports


def test_what_is_spooled_beside_a_report_is_kept_or_listed(imported):
    result = imported(PLAN.replace("ANT", "BEE") + REPORT + "SQL> @rest\n" + exported(QUEUE, " ") + "cpu_count=8")
    assert list(result.scenario["database"]["tables"]) == ["ANT"]
    for expected in ("hot_key_share: 80%", "cpu_count: 8", "plans beside a SQL Monitor report"):
        assert expected in result.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAN.removesuffix("000 |\n"), "line 8 is a line of a plan that is cut short"),
        (exported(QUEUE, " ").replace("900", "####"), "'####' rows"),
        (exported(QUEUE, ";").replace("900", "900 000"), "'900 000' rows"),
        ("NAME;VALUE\nsga_target;2,14748E+09", "write a whole number"),
        (b'C"\0\0\0\0*.sga_target=21474\x01C\0\083648\n', "CREATE PFILE"),
        (b'C"\0\0\x81\x8d*.sga_target=2G\n\0', "CREATE PFILE"),
        ("SELECT STATEMENT Cost: 9  Cardinality: 5\n\t1 TABLE ACCESS FULL TABLE SH.ANT Cardinality: 5", "DBMS_XPLAN"),
        (XML.replace("<operation", "<oper\nation"), "if its lines were wrapped"),
    ],
)
def test_a_refusal_names_the_cause(imported, content, cause):
    with pytest.raises(InputError, match=cause):
        imported(content)
