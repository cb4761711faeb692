"""What a sweep's gains are measured against: the scenario's present setting, and one serial run."""

import pytest

import pqsim
from pqsim.report.grid.labels import StudyLabels
from pqsim.report.grid.sweep import sweep_document
from pqsim.studies.grid.experiment import read_axis
from pqsim.studies.grid.points import lay_out
from pqsim.studies.grid.study import run_study
from pqsim.studies.running.executor import Executor
from tests.studies.made_up import SCAN, engine, target


@pytest.fixture
def sweep(tmp_path, monkeypatch):
    """The scenario has DOP 2 and 4 cores. It takes 48 s over its DOP, up to 4; and with 1 core, 240 s over its DOP."""

    def targets(scenario, *_):
        serial_s = 240 if scenario.hardware.cpu.cores == 1 else 48
        return [target(serial_s / min(4, scenario.statements["total"].dop), limit=300)]

    def sweep(values, **overrides):
        scenario = pqsim.load(tmp_path / "scan.yaml", overrides=overrides)
        return run_study(lay_out(scenario, [read_axis(key, each, "") for key, each in values.items()]), Executor())

    engine(monkeypatch, targets)
    (tmp_path / "scan.yaml").write_text(SCAN)
    return sweep


def panel(study, name):
    return next(chart for chart in sweep_document("", study).charts if chart.name == name).panels[0]


def test_the_present_setting_is_marked_and_the_gain_is_over_it(sweep):
    study = sweep({"dop": "1,2,4,8,16"})
    answer = sweep_document("", study).answer

    assert answer[0] == "Use DOP 4: 12.0 s (p95 response of report), 2.0x faster than the present setting."
    assert "The present setting (DOP 2) takes 24.0 s." in answer
    assert [(mark.x, mark.y) for mark in panel(study, "elapsed").marks if mark.shape == "star"] == [(2, 24)]


def test_a_present_setting_outside_the_grid_is_simulated_too_but_is_no_row(sweep):
    study = sweep({"dop": "1,2"}, dop=4)
    (line,) = (series for series in panel(study, "elapsed").series if series.label == "The present setting")

    assert "The present setting takes 12.0 s, which is quicker still." in sweep_document("", study).answer
    assert line.y == [12, 12]
    assert StudyLabels(study).to_dict([])["present"] == {"settings": {}, "time_s": 12}
    assert [row["dop"] for row in study.rows()] == [1, 2]


def test_a_scenario_that_cannot_run_as_given_has_no_present_setting(sweep):
    assert sweep({"database.tables.sales.size": "1G,2G"}, **{"database.tables.sales.size": "1P"}).present is None


def test_every_line_of_speed_up_has_the_same_baseline(sweep):
    study = sweep({"dop": "1,2,4", "hardware.cpu.cores": "1,4"})
    slow, quick, _ = panel(study, "speedup").series

    assert (slow.y, quick.y) == ([0.2, 0.4, 0.8], [1, 2, 4])
    assert [row["speedup"] for row in study.rows()] == [1, 1, 2, 2, 4, 4]  # the column is each point's own


def test_a_key_with_one_value_is_held_for_the_present_setting_too(sweep):
    assert sweep({"dop": "4", "hardware.cpu.cores": "1,4"}).present.settings == {"dop": 4, "hardware.cpu.cores": 4}
