import subprocess
import sys

import pytest

import pqsim
from pqsim.spec import bundled
from pqsim.studies.grid import points
from pqsim.studies.grid.experiment import load_experiment, read_axis
from pqsim.studies.grid.points import lay_out
from pqsim.studies.grid.study import run_study
from pqsim.studies.running import executor
from tests.studies.made_up import SCAN

CORES = "hardware.cpu.cores"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "scan.yaml").write_text(SCAN)
    return tmp_path / "scan.yaml"


def test_a_row_for_each_point_with_the_keys_first(path):
    frame = pqsim.sweep(pqsim.load(path), {"dop": [1, 2], CORES: "1,4"})
    assert list(frame.columns[:3]) == ["dop", CORES, "elapsed_s"]
    assert frame[["dop", CORES]].values.tolist() == [[1, 1], [1, 4], [2, 1], [2, 4]]
    assert frame["elapsed_s"].tolist() == pytest.approx([8, 8, 8, 4], rel=0.15)
    assert frame["jobs.total.mean_s"].tolist() == pytest.approx(frame["elapsed_s"].tolist())


def test_a_point_is_the_run_of_its_own_scenario(path):
    frame = pqsim.sweep(pqsim.load(path), {"dop": [3]}, seed=5)
    assert frame["elapsed_s"][0] == pqsim.simulate(pqsim.load(path, overrides={"dop": 3}), seed=5).elapsed_s


def test_speedup_is_against_a_serial_run_that_the_grid_lacks(path):
    frame = pqsim.sweep(pqsim.load(path), {"dop": [2, 4]})
    assert frame["speedup"].tolist() == pytest.approx([2, 4], rel=0.15)


def test_variants_are_swept_beside_the_scenario_itself(path):
    scenario = pqsim.load(path, overrides={"variants": {"small": {CORES: 1}}})
    assert pqsim.sweep(scenario, {})["variant"].tolist() == ["base", "small"]
    assert pqsim.sweep(scenario, {"variant": "small"})["elapsed_s"].tolist() == pytest.approx([8], rel=0.15)


def test_failures_and_downgrades_are_shown(path):
    frame = pqsim.sweep(pqsim.load(path), {"dop": [16], "database.parameters.parallel_min_percent": [0, 100]})
    assert frame["status"].tolist() == ["done", "ORA-12827"]
    assert (frame["max_dop"][0], frame["downgraded"][0]) == (8, 1)
    assert frame["speedup"].isna().tolist() == [False, True]


def test_workers_give_the_same_numbers(path):
    steps = []
    alone = pqsim.sweep(pqsim.load(path), {"dop": "1..3"})
    shared = pqsim.sweep(
        pqsim.load(path), {"dop": "1..3"}, jobs=2, store=False, progress=lambda *step: steps.append(step)
    )
    assert shared.equals(alone)
    assert steps == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_every_point_is_validated_before_any_is_simulated(path, monkeypatch):
    monkeypatch.setattr(executor, "simulate", None)
    with pytest.raises(pqsim.InputError, match=r"size=1P"):
        pqsim.sweep(pqsim.load(path), {"database.tables.sales.size": ["1G", "1P"]})


def test_points_that_differ_only_in_a_setting_without_effect_are_simulated_once(path):
    users, totals = "database.tablespaces.users", set()
    values = {f"{users}.striping": "none,oracle,os", f"{users}.stripe_size": "64k,4M"}
    frame = pqsim.sweep(pqsim.load(path), values, progress=lambda done, total: totals.add(total))
    alone = [pqsim.simulate(pqsim.load(path, overrides=dict(row))) for _, row in frame[list(values)].iterrows()]
    assert (totals, frame["elapsed_s"].tolist()) == ({4}, [result.elapsed_s for result in alone])


def test_a_grid_has_a_limit_and_is_refused_before_it_is_built(path, monkeypatch):
    monkeypatch.setattr(points, "_combinations", None)
    with pytest.raises(pqsim.InputError, match="more than the 10,000 values"):
        pqsim.sweep(pqsim.load(path), {"dop": "1..1000000000000"})
    with pytest.raises(pqsim.InputError, match="10,100 points"):
        pqsim.sweep(pqsim.load(path), {"dop": "1..100", CORES: "1..101"})


@pytest.mark.parametrize(
    "other", [{"statement": "total", "start": "05:00"}, {"background": {"cpu": "1%"}}], ids=["a gap", "load all day"]
)
def test_waiting_for_a_start_time_hides_no_difference(path, other):
    jobs = {"night": {"statement": "total", "start": "22:00"}, "other": other}
    step = {"scan": {"table": "sales", "cpu_time": "600 s"}}
    scenario = pqsim.load(path, overrides={"workload": jobs, "statements.total.plan.0": step, "dop": 2})
    study = run_study(lay_out(scenario, [read_axis(CORES, "1,2", "test")]), executor.Executor())

    one, two = (row["active_s"] for row in study.rows())
    assert [outcome.settings for outcome in study.leaders] == [{CORES: 2}]
    assert one / two == pytest.approx(2, rel=0.1)


def test_a_workload_that_runs_by_the_clock_is_judged_by_response(path):
    job = "{users: {statement: total, think_time: 10 s, duration: 2 min}}"
    scenario = pqsim.load(path, overrides={"workload": job, "database.tables.sales.size": "16M"})
    assert run_study(lay_out(scenario, []), executor.Executor()).objective.job == "users"


def test_an_experiment_locates_its_mistakes_and_yields_to_overrides(path):
    experiment = path.with_name("experiment.yaml")
    experiment.write_text("extends: [scan.yaml]\nsweep:\n  dop: 1..2\n  hardware.cpu.core: [1, 2]\n")
    loaded = load_experiment(experiment, overrides={"dop": 4})
    assert [axis.key for axis in loaded.axes] == ["hardware.cpu.core"]
    with pytest.raises(pqsim.InputError, match=r"experiment.yaml:4: .*did you mean 'cores'"):
        lay_out(loaded.scenario, loaded.axes)


@pytest.mark.parametrize("name", bundled.names("experiments"))
def test_bundled_experiments_are_valid(name):
    experiment = load_experiment(name)
    assert experiment.design.title
    assert len(lay_out(experiment.scenario, experiment.axes).points) > 1


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("pqsim.cli", {"pydantic", "numpy", "rich", "pandas", "matplotlib", "loky", "jinja2"}),
        ("pqsim.cli.invocation", {"pandas", "matplotlib", "jinja2"}),
    ],
)
def test_heavy_libraries_are_imported_only_where_used(module, absent):
    code = f"import sys, {module}; print(*sys.modules)"
    assert not absent & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
