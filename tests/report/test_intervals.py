"""A run's figures with their intervals, and a day of many executions."""

from dataclasses import replace

import pytest

import pqsim
from pqsim.model.result import PoolSample, Responses
from pqsim.report.common.target_words import targets_table
from pqsim.report.run.chrome_trace import timeline
from pqsim.report.run.job_tables import executions_table, jobs_table
from pqsim.report.run.run_charts import by_period, pool_chart
from pqsim.report.run.summary import run_document
from pqsim.studies.measures import measures, total
from pqsim.studies.running.executor import without_detail
from tests.studies.made_up import SCAN, target

FIGURES = {
    "executions": 780,
    "throughput_per_s": 780 / 3600,
    "throughput_uncertainty_per_s": 12 / 3600,
    "mean_s": 4.2,
    "uncertainty_s": 0.1,
    "p50_s": 2.5,
    "p50_uncertainty_s": 0.2,
    "p95_s": 19,
    "p95_uncertainty_s": 2,
    "p99_s": 41,
    "p99_uncertainty_s": 6,
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("scan") / "scan.yaml"
    path.write_text(SCAN)
    scenario = pqsim.load(path)
    return scenario, pqsim.simulate(scenario)


@pytest.fixture
def hour(run):
    (job,) = run[1].jobs
    users = replace(job, name="bi", **FIGURES, statements=(Responses("dash", **FIGURES | {"p95_uncertainty_s": 3}),))
    return replace(run[1], jobs=(users, replace(job, name="etl10", mean_s=52, uncertainty_s=3)))


@pytest.fixture
def day(run):
    """8,000 executions, one every 10 s. Each holds 4 servers for 5 s, but one holds 40."""
    (one,) = run[1].executions
    executions = tuple(replace(one, start_s=10 * n, elapsed_s=5, cpu_s=n % 3, dop=2 + n % 2) for n in range(8000))
    pool = [PoolSample(5 * n, 0 if n % 2 else 40 if n == 5000 else 4, 0) for n in range(16000)]
    return replace(run[1], elapsed_s=80_000, executions=executions, pool=tuple(pool))


def test_each_job_and_each_statement_of_a_mix_has_its_intervals(hour):
    table = jobs_table(hour)
    cells = {column.header: column.cells for column in table.columns}

    assert cells["Job"] == ["bi", "bi: dash", "etl10"]
    assert table.rows[0][2:7] == ("780 ± 12", "4.20 ± 0.10 s", "2.5 ± 0.2 s", "19 ± 2 s", "41 ± 6 s")
    assert cells["p95"][1:] == ["19 ± 3 s", ""]
    assert cells["Mean"][2] == "52 ± 3 s"


def test_the_csv_has_them_too(hour):
    row = measures(hour)
    assert (row["jobs.bi.p95_uncertainty_s"], row["jobs.bi.statements.dash.p95_uncertainty_s"]) == (2, 3)
    assert row["jobs.bi.throughput_uncertainty_per_s"] == 12 / 3600


def test_a_job_that_runs_once_has_no_average(run, hour):
    users = run[0].model_copy(update={"workload": pqsim.load("downgrades").workload})
    steady = {name: job.model_copy(update={"duration_s": 3600}) for name, job in users.workload.items()}
    scenario = users.model_copy(update={"workload": steady})

    assert run_document("", scenario, hour).answer[0].startswith("etl10 takes 52 ± 3 s;")
    assert "4.20 ± 0.10 s on average" in run_document("", scenario, replace(hour, jobs=hour.jobs[:1])).answer[0]


def test_a_target_has_its_interval_in_its_own_unit():
    targets = [target(55, 60, 9), target(0.5, 0.7, 0.03, unit="share"), target(5, 4, 0.2, unit="per_s")]
    assert [(row[3], row[5]) for row in targets_table(targets).rows] == [
        ("55 ± 9 s", "too close to call"),
        ("50 ± 3%", "met"),
        ("5.0 ± 0.2/s", "MISSED"),
    ]


def test_periods_have_their_peak_and_their_mean_over_time():
    # 2 until 5 s, 8 until 25 s, and then none.
    assert by_period([0, 5, 25], [2, 8, 0], 10, 40) == ([8, 8, 8, 0], [5, 8, 4, 0])


def test_the_pool_chart_of_a_day_has_few_steps_and_keeps_the_peak(day):
    peak, mean = pool_chart(day).panels[0].series

    assert len(peak.x) <= 101
    assert sorted(set(peak.y)) == [4, 40]
    assert mean.y[0] == pytest.approx(2)


def test_the_timeline_of_a_day_has_every_execution_and_repeats_no_count(day):
    events = timeline(replace(day, monitors=()))["traceEvents"]

    assert sum(event["ph"] == "X" for event in events) == 8000
    assert sum(event["name"] == "queued statements" for event in events) == 1


def test_a_study_keeps_a_day_in_brief_with_the_same_totals(day):
    brief = without_detail(day)

    assert [(each.dop, each.weight) for each in brief.executions] == [(2, 4000), (3, 4000)]
    assert total(brief, "cpu_s") == pytest.approx(sum(n % 3 for n in range(8000)))
    assert executions_table(brief).rows == executions_table(day).rows
