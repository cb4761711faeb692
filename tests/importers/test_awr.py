"""AWR reports that are made up from known parts, so the right answers are those parts."""

import json
import random
from dataclasses import asdict, replace
from pathlib import Path

import pytest

import pqsim
from pqsim.importers.awr.interval import measured
from pqsim.importers.awr.report_tables import Numbers
from pqsim.report.imports import import_dict
from pqsim.spec.errors import InputError
from tests.importers.made_up_awr import GIB, MERGE, NIGHT_SQL, OTHERS, Report, Sql
from tests.importers.sources import report as monitor_report

NIGHT = Report()
HOUR = Report(
    (Sql("1madeuplookup", "SELECT 1", 500_000, 900, 1_000_000),), replace(OTHERS, scanned=0, temp=0), "09:00", 60
)


def run(folder, imported, **overrides):
    return pqsim.simulate(pqsim.load(folder.saved(imported.text, ".yaml"), overrides=overrides))


def step(imported, sql_id):
    return imported.scenario["statements"][f"sql_{sql_id}"]["plan"][0]["totals"]


def assert_comes_back(load, imported):
    expected = asdict(measured(imported.intervals))
    assert load.db_time_s == pytest.approx(expected.pop("db_time_s"), rel=0.2)
    assert {name: getattr(load, name) for name in expected} == pytest.approx(expected, rel=0.05)


def test_the_sample_is_the_made_up_night():
    assert (Path(__file__).parents[2] / "configs/samples/night-awr.html").read_text() == NIGHT.html()


def test_measured_has_the_reports_own_figures(folder):
    statistics = NIGHT.statistics()
    assert import_dict(folder.imported(NIGHT.html()))["measured"] == pytest.approx(
        {
            "elapsed_s": 8 * 3600,
            "db_time_s": NIGHT.db_time_s(),
            "cpu_s": NIGHT.total("cpu_s"),
            "read_bytes_per_s": statistics["physical read total bytes"] / 28800,
            "write_bytes_per_s": statistics["physical write total bytes"] / 28800,
            "reads_per_s": statistics["physical read total IO requests"] / 28800,
            "writes_per_s": statistics["physical write total IO requests"] / 28800,
            "redo_bytes_per_s": 70 * GIB / 28800,
        },
        rel=1e-4,
    )


@pytest.mark.parametrize(
    "text",
    [
        NIGHT.text(),
        NIGHT.text(".,").replace("\n", "\r\n"),
        NIGHT.html(".,").replace("Mar", "Mär"),
        NIGHT.html("\N{NO-BREAK SPACE},"),
        NIGHT.html().replace("</td>", "").replace("</tr>", "").replace("<td>", "<TD class=awrc>"),
        NIGHT.text().replace("PRIMARY", "主"),
        f"<html><body><pre>\n{NIGHT.text()}</pre></body></html>",
    ],
    ids=["text", "German text", "German", "French", "saved by a browser", "Japanese", "text in a page"],
)
def test_every_form_of_a_report_gives_the_same_scenario(folder, text):
    assert folder.imported(text).scenario == folder.imported(NIGHT.html()).scenario


@pytest.mark.parametrize(
    ("cell", "value"),
    [("176.5K", 176_500), ("4.8E+08", 4.8e8), (".6", 0.6), ("1,234", 1234), ("3.82ms", 0.00382), ("######", None)],
)
def test_numbers(cell, value):
    assert Numbers([])(cell) == pytest.approx(value)


def test_a_night_comes_back_with_each_statements_time(folder):
    imported = folder.imported(NIGHT.html())
    result = run(folder, imported)
    assert_comes_back(result.load, imported)
    expected_s = {f"sql_{sql.sql_id}": NIGHT.db_time_s(sql) / sql.dop / sql.executions for sql in NIGHT_SQL}
    times_s = {job.name: job.mean_s for job in result.jobs if job.name in expected_s}
    assert times_s == pytest.approx(expected_s, rel=0.08)


def test_temp_is_found_from_the_size_of_a_statements_reads(folder):
    temp = step(folder.imported(NIGHT.html()), MERGE.sql_id)["temp_writes"]
    assert temp["count"] * 248 * 1024 == pytest.approx(420 * GIB, rel=0.01)


def test_a_dop_without_a_hint_comes_from_the_coordinators_wait(folder):
    merge = replace(NIGHT_SQL[0], text="MERGE INTO sales_summary USING")
    imported = folder.imported(replace(NIGHT, statements=(merge, NIGHT_SQL[3])).html())
    assert [each["dop"] for name, each in imported.scenario["statements"].items() if "sql" in name] == [1, 16]


def test_a_plsql_block_is_not_counted_beside_its_sql(folder):
    text = NIGHT.html().replace("UPDATE accounts", "/* nightly */ BEGIN accounts")
    assert "sql_9madeupupdate" not in folder.imported(text).scenario["statements"]


def test_instances_add_up(folder):
    one = replace(HOUR, instances=2)
    alone = folder.imported(one.html())
    both = folder.imported(one.html(), replace(one, instance=2).text())
    assert "1 of the cluster's 2 instances" in " ".join(alone.advice)
    assert "1 of the cluster's 2 instances" in alone.scenario["imports"]["warnings"][0]
    assert "instances" not in " ".join(both.advice)
    assert both.scenario["hardware"]["nodes"] == 2
    assert measured(both.intervals).cpu_s == 2 * measured(alone.intervals).cpu_s
    assert_comes_back(run(folder, both).load, both)


def test_an_instance_is_added_to_its_own_day(folder):
    monday = replace(HOUR, instances=2, snapshots=(9, 10))
    tuesday = replace(monday, snapshots=(33, 34))
    imported = folder.imported(monday.html(), replace(tuesday, instance=2).html(), tuesday.html())
    assert [(each.snapshots, each.instances) for each in imported.intervals] == [((9, 10), {1}), ((33, 34), {1, 2})]


@pytest.mark.parametrize(("platform", "factor"), [("Linux x86 64-bit", 0.5), ("AIX-Based (64b) ", None)])
def test_the_platform_gives_the_core_factor(folder, platform, factor):
    imported = folder.imported(HOUR.html().replace("Linux x86 64-bit", platform))
    assert imported.scenario["hardware"]["cpu"].get("core_factor") == factor


def test_successive_intervals_follow_on_across_midnight(folder):
    first = replace(HOUR, start="23:00", snapshots=(1, 2))
    second = replace(HOUR, start="00:00", snapshots=(2, 3), statements=())
    imported = folder.imported(second.text() + first.text())
    result = run(folder, imported)
    starts_h = {job.name: job.start_s / 3600 for job in result.jobs if "other" in job.name}
    assert starts_h == {"other_sessions_2300": 23, "other_sessions_0000": 24}
    assert_comes_back(result.load, imported)


def test_a_monitor_report_takes_the_place_of_its_statement(folder):
    plan = monitor_report("Rows (Actual)|Read Bytes", "SELECT STATEMENT||1|", " TABLE ACCESS FULL|SALES|1M|10GB")
    imported = folder.imported(NIGHT.html(), plan.replace(" Status", " SQL ID : 3madeupreport\n Status"))
    totals = folder.imported(NIGHT.html()).scenario
    workload = imported.scenario["workload"]
    assert workload.keys() == totals["workload"].keys()
    assert workload["sql_3madeupreport"] == totals["workload"]["sql_3madeupreport"] | {"statement": "imported"}
    assert "sql_3madeupreport" not in imported.scenario["statements"]
    assert imported.scenario["statements"]["other_sessions"] == totals["statements"]["other_sessions"]


def test_a_benchmark_gives_the_bandwidth(folder):
    imported = folder.imported(NIGHT.html(), "max_iops = 90000\nlatency = 1\nmax_mbps = 6000\n")
    rates = {group["disk"]["transfer_rate"] for group in imported.scenario["hardware"]["storage"].values()}
    assert rates == {"6.29 GB/s"}


def test_a_benchmarks_latency_is_not_said_to_be_used_beside_a_report(folder):
    benchmark = "max_iops = 90000\nlatency = 1\nmax_mbps = 6000\n"
    assert "as calibrated" in folder.imported(benchmark).text
    assert "as calibrated" not in folder.imported(NIGHT.html(), benchmark).text


def test_full_cpus_are_said_to_hold_demand_back_and_still_come_back(folder):
    full = replace(HOUR, cores=1, host_busy=0.97, others=replace(HOUR.others, cpu_s=5600, queued_s=20_000))
    imported = folder.imported(full.html())
    assert "demand was held back" in " ".join(imported.advice)
    assert run(folder, imported).load.cpu_s == pytest.approx(full.total("cpu_s"), rel=0.05)


def test_locks_are_named_and_no_hardware_shortens_them(folder):
    locked = replace(
        HOUR, statements=(Sql("9madeupupdate", "UPDATE t", 1, 100, locked_s=2900),), others=Sql("", "", 0, 1)
    )
    imported = folder.imported(locked.html())
    assert "No hardware cures locks and latches 97%" in imported.advice[0]
    result = run(
        folder, imported, **{"hardware.cpu.clock": "5 GHz", "statements.sql_9madeupupdate.cpu_clock": "2.5 GHz"}
    )
    assert result.jobs[0].mean_s == pytest.approx(2950, rel=0.01)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ([NIGHT.html()[:5000]], "cut short"),
        ([NIGHT.text()[:-200]], "cut short"),
        (["<h1>WORKLOAD REPOSITORY COMPARE PERIOD REPORT</h1>\n"], "compare-periods"),
        (["\nASH Report For DB/db1\n\nTop User Events\n"], "ASH report"),
        ([NIGHT.html().replace("19.0.0.0.0", "10.2.0.4.0")], "from 11.1 on"),
        ([NIGHT.html().replace("physical", "other")], "Instance Activity Stats"),
        ([NIGHT.html(), NIGHT.text()], "counted twice"),
        ([NIGHT.html(), replace(HOUR, database_id=7).html()], "another database"),
        ([NIGHT.html(), replace(HOUR, instance=2, snapshots=(4121, 4122)).html()], "partly overlaps"),
    ],
)
def test_what_cannot_be_imported_is_told_why(folder, texts, cause):
    with pytest.raises(InputError, match=cause):
        folder.imported(*texts)


def test_no_name_or_sql_text_is_copied(folder):
    output = json.dumps(import_dict(imported := folder.imported(NIGHT.text()))) + imported.text
    for word in ("MADEUP", "madeup1", "nowhere", "made_up_module", "sales_summary", "order_id"):
        assert word not in output


def damaged(text, rng):
    """With a few words, or runs of them, replaced, dropped or repeated."""
    words = text.replace("<", " <").replace(">", "> ").split(" ")
    for _ in range(rng.choice([1, 2, 8])):
        at = rng.choice(
            [at for at, word in enumerate(words) if word[:1].isdigit()] if rng.random() < 0.7 else range(len(words))
        )
        odd = [
            "0",
            "######",
            "9.9E+99",
            "0.001",
            "1",
            "-5",
            "999,999,999,999",
            "<table>",
            "<![",
            "<th colspan=99>",
            "\n",
        ]
        words[at : at + rng.choice([1, 1, 1, 30])] = rng.choice([[rng.choice(odd)]] * 4 + [[], words[at : at + 30] * 2])
    return " ".join(words).replace(" <", "<").replace("> ", ">")


@pytest.mark.parametrize("seed", range(24))
def test_a_damaged_report_is_imported_or_refused(folder, seed):
    try:
        imported = folder.imported(damaged(NIGHT.html() if seed % 2 else NIGHT.text(), random.Random(seed)))
    except InputError as error:
        refusal = str(error)
    else:
        refusal = None
        assert measured(imported.intervals).db_time_s > 0
    assert refusal is None or "gives no valid scenario" not in refusal
