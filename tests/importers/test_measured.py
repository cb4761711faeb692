"""What a run measured reaches the scenario, and comes back when that is run. Expected values are the sources' own."""

import pytest
from pytest import approx

import pqsim
from pqsim.importers.files import read_reports, report_scenario
from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from pqsim.spec.plan import operations
from tests.cli.running import pqsim as command
from tests.importers.sources import FAULTS, GB, report, table

BLOCK = 8192
READS, SPILLS, STATS = "Execs|A-Rows|Read Bytes", "Execs|A-Rows|Mem|Temp", "Starts|A-Rows|Buffers|Reads"


def fault(name):
    return (FAULTS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("status", ["EXECUTING", "DONE (ERROR)", "DONE (FIRST N ROWS)"])
def test_an_unfinished_run_has_read_at_least_so_much(folder, status):
    text = fault("unfinished-report.txt").replace("EXECUTING", status)
    assert folder.scenario(text).database.tables["PARCELS"].size_bytes == 200 * GB
    assert "had not finished" in command(f"calibrate {FAULTS / 'machine.yaml'} {folder.saved(text)}", 2).stderr


def test_an_unfinished_scan_may_go_on_to_what_the_optimizer_expects(folder):
    """A cost of 30,000 is 110,762 blocks."""
    text = fault("unfinished-report.txt").replace("200GB", " 20MB")
    assert folder.scenario(text).database.tables["PARCELS"].size_bytes == approx(110_762 * BLOCK, rel=0.01)


READ_CASES = {
    "rows fetched by rowid": (fault("rowid-reads.txt"), 30.1 * GB),
    "a branch that never started": (fault("never-started.txt"), 1000 * BLOCK),
    "the inner side of nested loops": (
        report(
            READS,
            "SELECT STATEMENT||1|1M|",
            " NESTED LOOPS||1|1M|",
            "  TABLE ACCESS FULL|ANT|1|1M|1GB",
            "  TABLE ACCESS BY INDEX ROWID|BEE|1M|1M|3GB",
            "   INDEX UNIQUE SCAN|BEE_PK|1M|1M|2GB",
        ),
        6 * GB,
    ),
    "an update's own reads": (
        report(READS, "UPDATE STATEMENT||1||", " UPDATE|ANT|1||2GB", "  TABLE ACCESS FULL|ANT|1|100K|1GB"),
        3 * GB,
    ),
    "a line that pqsim does not model": (
        report(READS, "SELECT STATEMENT||1|1M|", " SEQUENCE||1|1M|2GB", "  TABLE ACCESS FULL|ANT|1|1M|1GB"),
        3 * GB,
    ),
    "a function's reads, on no line": (
        report(READS, "SELECT STATEMENT||1|1M|", " TABLE ACCESS FULL|ANT|1|1M|1GB", stats={"Read Bytes": "4GB"}),
        4 * GB,
    ),
    "two scans of one table": (
        report(
            READS,
            "SELECT STATEMENT||1|2|",
            " UNION-ALL||1|2|",
            "  TABLE ACCESS FULL|ANT|1|1|8GB",
            "  TABLE ACCESS FULL|ANT|1|1|1GB",
        ),
        9 * GB,
    ),
    "a scan that is repeated": (
        report(
            READS,
            "SELECT STATEMENT||1|5|",
            " FILTER||1|5|",
            "  TABLE ACCESS FULL|ANT|1|10|1MB",
            "  TABLE ACCESS FULL|BEE|10|10|20GB",
        ),
        20 * GB,
    ),
    "a table that the cache held": (
        report(
            READS,
            "SELECT STATEMENT||1|51M|",
            " UNION-ALL||1|51M|",
            "  TABLE ACCESS FULL|ANT|1|1M|1GB",
            "  TABLE ACCESS FULL|BEE|1|50M|",
        ),
        GB,
    ),
    "a report's blank Execs": (
        report(
            "Execs|A-Rows|Rows|Read Bytes",
            "SELECT STATEMENT||1|0||",
            " HASH JOIN||1|0||",
            "  TABLE ACCESS FULL|ANT|1|0|5|1GB",
            "  TABLE ACCESS FULL|BEE|||900M|",
        ),
        GB,
    ),
    "an index read whole": (report(READS, "SELECT STATEMENT||1|9M|", " INDEX FAST FULL SCAN|IX|1|9M|1GB"), GB),
    "ALLSTATS, whose reads include those below": (
        table(
            STATS,
            "SELECT STATEMENT||1|900K|500K|300K",
            " TABLE ACCESS BY INDEX ROWID|ANT|1|900K|500K|300K",
            "  INDEX RANGE SCAN|IX|1|900K|2000|2000",
        ),
        300_000 * BLOCK,
    ),
    "ALLSTATS of four executions": (
        table(STATS, "SELECT STATEMENT||4|40|400K|400K", " TABLE ACCESS FULL|ANT|4|40|400K|400K"),
        100_000 * BLOCK,
    ),
    "a table half in the cache": (
        table(STATS, "SELECT STATEMENT||1|40|400K|200K", " TABLE ACCESS FULL|ANT|1|40|400K|200K"),
        200_000 * BLOCK,
    ),
    "a trace that counts no starts": (
        "Rows Row Source Operation\n 5 UNION-ALL (cr=1000 pr=1000 pw=0)\n 0  FILTER (cr=0 pr=0 pw=0)\n"
        " 0   TABLE ACCESS FULL ANT (cr=0 pr=0 pw=0 cost=900000)\n 5  TABLE ACCESS FULL BEE (cr=1000 pr=1000 pw=0)\n",
        1000 * BLOCK,
    ),
}


@pytest.mark.parametrize(("text", "read_bytes"), READ_CASES.values(), ids=READ_CASES)
def test_bytes_read_come_back(folder, text, read_bytes):
    assert folder.execution(text).read_bytes == approx(read_bytes, rel=0.03)
    assert "does not give back" not in folder.imported(text).text


def test_reads_by_rowid_wait_for_the_disks(folder):
    execution = folder.execution("rowid-reads.txt")
    assert execution.io_wait_s > 3 * execution.cpu_s


SCAN = "TABLE ACCESS FULL|ANT|1|10M||"
TEMP_CASES = {
    "a sort, with no memory given": (fault("measured-temp.txt"), 12 * GB),
    "a small sort": (
        report(SPILLS, "SELECT STATEMENT||1|10M||", " SORT ORDER BY||1|10M|20MB|90MB", f"  {SCAN}"),
        90 * 2**20,
    ),
    "a hash join": (
        report(SPILLS, "SELECT STATEMENT||1|10M||", " HASH JOIN||1|10M|100MB|5GB", f"  {SCAN}", f"  {SCAN}"),
        5 * GB,
    ),
    "a group by": (report(SPILLS, "SELECT STATEMENT||1|1M||", " HASH GROUP BY||1|1M|100MB|2GB", f"  {SCAN}"), 2 * GB),
    "a merge join's sorts": (
        report(
            SPILLS,
            "SELECT STATEMENT||1|10M||",
            " MERGE JOIN||1|10M||",
            "  SORT JOIN||1|10M|100MB|2GB",
            f"   {SCAN}",
            "  SORT JOIN||10M|10M|100MB|2GB",
            f"   {SCAN}",
        ),
        4 * GB,
    ),
    "a window that ranks": (
        report(SPILLS, "SELECT STATEMENT||1|5||", " WINDOW SORT PUSHED RANK||1|5|100MB|3GB", f"  {SCAN}"),
        3 * GB,
    ),
    "ALLSTATS, whose Used-Tmp is in kilobytes": (
        table(
            "Starts|A-Rows|Used-Mem|Used-Tmp",
            "SELECT STATEMENT||1|10M||",
            " SORT ORDER BY||1|10M|97M (1)|900K",
            f"  {SCAN}",
        ),
        900 * 2**20,
    ),
    "a trace's writes": (
        "Rows Row Source Operation\n 9000000 SORT ORDER BY (cr=90000 pr=290000 pw=200000)\n"
        " 9000000  TABLE ACCESS FULL ANT (cr=90000 pr=90000 pw=0)\n",
        200_000 * BLOCK,
    ),
}


@pytest.mark.parametrize(("text", "temp_bytes"), TEMP_CASES.values(), ids=TEMP_CASES)
def test_temp_comes_back(folder, text, temp_bytes):
    assert folder.execution(text).peak_temp_bytes == approx(temp_bytes, rel=0.1)


def test_memory_that_held_everything_still_does_until_a_parameter_says_otherwise(folder):
    text = report(SPILLS, "SELECT STATEMENT||1|10M||", " SORT ORDER BY||1|10M|3GB|", f"  {SCAN}")
    held = folder.execution(text)
    assert (held.peak_temp_bytes, held.peak_memory_bytes) == (0, approx(3 * GB, rel=0.05))
    short = folder.execution(text, database__parameters__pga_aggregate_target="1G")
    # Of a row's 40 bytes, header of 4 and pointers of 14, the pointers are not written.
    assert short.peak_temp_bytes == approx(3 * GB * 44 / 58, rel=0.05)


def test_a_larger_pga_cures_a_measured_spill(folder):
    text, _ = TEMP_CASES["a small sort"]
    assert folder.execution(text, database__parameters__pga_aggregate_target="10G").peak_temp_bytes == 0


def test_cpu_comes_back_with_that_of_messages_and_spills(folder):
    text, _ = TEMP_CASES["a hash join"]
    assert folder.execution(text).cpu_s == approx(50, rel=0.05)


def test_an_iterators_starts_add_up(folder):
    [cursor] = Site(folder.scenario("inlist-rows.txt")).all_cursors
    assert cursor.alone.lines[0].rows == 8_000_000


def test_a_downgrade_keeps_both_dops_and_the_cost_of_the_first(folder):
    """A cost of 20,000 at DOP 16 is 19,998 x 14.4 x 8 x 12/26 blocks."""
    execution = folder.execution("downgraded-cost.txt")
    assert (execution.requested_dop, execution.dop, execution.servers) == (16, 2, 2)
    assert execution.read_bytes == approx(8.11 * GB, rel=0.01)
    assert not execution.dop_reason.startswith("hint")
    assert "bytes read: 0 B in the source, but 8.11 GiB here" in folder.imported("downgraded-cost.txt").text


@pytest.mark.parametrize(
    ("setting", "dop"),
    [({"dop": 16}, 16), ({"statements__plan_1234__dop": 8}, 8), ({"database__parameters__parallel_max_servers": 6}, 6)],
)
def test_a_downgrade_yields_to_what_the_user_sets(folder, setting, dop):
    assert folder.execution("downgraded-cost.txt", **setting).dop == dop


def test_a_parallel_plan_that_the_coordinator_ran_alone(folder):
    lines = [
        "SELECT STATEMENT",
        " PX COORDINATOR",
        "  PX SEND QC (RANDOM)",
        "   PX BLOCK ITERATOR",
        "    TABLE ACCESS FULL",
    ]
    text = table("Starts|A-Rows", *(f"{line}|ANT|1|900" for line in lines)) + "- Degree of Parallelism is 8\n"
    execution = folder.execution(text)
    assert (execution.requested_dop, execution.dop) == (8, 1)


@pytest.mark.parametrize("method", ["(HYBRID TSM/HWMB)", "(TEMP SEGMENT MERGE)", "(HIGH WATER MARK BROKERED)", ""])
def test_a_loads_method_is_not_its_table(folder, method):
    text = fault("tkprof-option.txt").replace("(HYBRID TSM/HWMB)", method)
    assert set(folder.scenario(text).database.tables) == {"CRATES", "CRATES_COPY"}


def test_a_selector_sends_once_from_a_set_of_its_own(folder):
    [statement] = folder.scenario("selector-twice.txt").statements.values()
    assert [type(step).__name__ for step in operations(statement.plan)].count("Redistribute") == 1
    assert folder.execution("selector-twice.txt").servers == 2 * 4


def test_trees_that_run_in_turn_use_the_same_servers(folder):
    assert folder.execution("trees-in-turn.txt").servers == 12
    assert "writes redo" not in folder.imported("trees-in-turn.txt").text


@pytest.mark.parametrize(
    ("stats", "duration", "expected_s"),
    [
        ({}, "100s", (100, 0, 0)),
        ({"Elapsed Time(s)": 400, "Queuing Time(s)": 300}, "400s", (100, 300, 0)),
        ({"Fetch Calls": 9000}, "700s", (100, 0, 600)),
        ({"Elapsed Time(s)": 120}, "2 min", (120, 0, 0)),
    ],
)
def test_only_work_is_fitted(folder, stats, duration, expected_s):
    text = report(READS, "SELECT STATEMENT||1|1M|", " TABLE ACCESS FULL|ANT|1|1M|1GB", stats=stats, duration=duration)
    [run] = read_reports(folder.saved(text))
    assert (run.elapsed_s, run.queued_s, run.client_s) == expected_s
    assert run.wall_s == sum(expected_s)


def test_the_queue_and_the_client_of_a_parallel_run_in_xml(folder):
    """The coordinator worked for 5 s and the slower server for 20 s, so the other 75 s after the queue were idle."""

    def stats(**seconds):
        return "<stats>" + "".join(f'<stat name="{name}">{s}000000</stat>' for name, s in seconds.items()) + "</stats>"

    sessions = "".join(
        f"<session {attributes}>{stats(elapsed_time=busy_s)}</session>"
        for attributes, busy_s in [("", 5), ('server_set="1"', 20), ('server_set="1"', 18)]
    )
    [run] = read_reports(
        folder.saved(
            f"<sql_monitor_report><target><duration>160</duration></target>{stats(elapsed_time=43, queuing_time=60)}"
            f'<parallel_info dop="2"><sessions>{sessions}</sessions></parallel_info><plan_monitor>'
            '<operation id="0" name="SELECT STATEMENT" depth="0"/><operation id="1" name="TABLE ACCESS" depth="1"/>'
            "</plan_monitor></sql_monitor_report>"
        )
    )
    assert (run.elapsed_s, run.queued_s, run.client_s) == (25, 60, 75)


def test_a_duration_that_is_no_time_is_refused(folder):
    with pytest.raises(InputError, match="Duration is '3 lots'"):
        folder.imported(report(READS, "SELECT STATEMENT||1|1|", " TABLE ACCESS FULL|ANT|1|1|", duration="3 lots"))


def test_a_result_names_a_size_that_is_still_a_guess(folder):
    def assumed(**overrides):
        return {each.key for each in pqsim.simulate(folder.scenario("no-hash-2.txt", **overrides)).assumed}

    assert "database.tables.STORES.size" in assumed()
    assert "database.tables.STORES.size" not in assumed(database__tables__STORES__size="1M")


@pytest.mark.parametrize(("widths", "has_factor"), [("", True), ("|Rows|Bytes", False)])
def test_calibration_is_left_to_fit_temp_only_where_the_plan_gives_the_rows_widths(folder, widths, has_factor):
    figures = "|10M|400M" if widths else ""
    rows = ["SELECT STATEMENT||1|10M||", " SORT ORDER BY||1|10M|20MB|900MB", f"  {SCAN}"]
    [run] = read_reports(folder.saved(report(SPILLS + widths, *(row + figures for row in rows))))
    [statement] = report_scenario(run)["statements"].values()
    assert (statement["work_area"], "area_factor" in str(statement)) == ("20 MiB", has_factor)
