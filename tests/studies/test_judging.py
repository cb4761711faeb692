"""What a grid concludes from its targets, and from a point's neighbours."""

import pytest

import pqsim
from pqsim.importers.measured_runs import read_table
from pqsim.report.grid.compare import ranking_document
from pqsim.report.grid.labels import StudyLabels
from pqsim.report.grid.sweep import sweep_document
from pqsim.report.output.text_formats import to_csv
from pqsim.studies.grid.experiment import read_axis
from pqsim.studies.grid.points import lay_out
from pqsim.studies.grid.study import run_study
from pqsim.studies.running.executor import Executor
from tests.studies.made_up import SCAN, engine, study, target


def ceiling(share):
    return target(share, 0.7, job="the machine", measure="cpu utilization", unit="share")


def told(found, document=ranking_document):
    answer = document("", found).answer
    return " ".join(answer), StudyLabels(found).to_dict(answer)


def test_the_target_decides_where_the_elapsed_time_is_the_same():
    found = study("variant", {"a": 100, "b": 100}, targets={"a": [target(19.8)], "b": [target(8.6)]})
    answer, whole = told(found)
    (table,) = next(each for each in ranking_document("", found).sections if each.title == "Targets").blocks

    assert answer.startswith("The winner is b: 8.60 s (p95 response of report)")
    assert "Every point meets the 60 s p95 target of report." in answer
    assert [point[whole["judged_by"]] for point in whole["points"]] == [19.8, 8.6]
    assert (table.columns[1].header, table.rows) == ("report: p95 (60 s)", [("b", "8.6 s"), ("a", "19.8 s")])


def test_a_target_that_no_point_moves_does_not_hide_one_that_they_do():
    targets = {name: [target(55), target(time_s, job="load")] for name, time_s in {"a": 10, "b": 40}.items()}
    assert told(study("variant", {"a": 1, "b": 1}, targets=targets))[1]["judged_by"] == "targets.load.p95.actual"


def test_a_quicker_point_that_misses_a_target_does_not_win():
    answer, whole = told(study("variant", {"a": 50, "b": 100}, targets={"a": [ceiling(0.9)], "b": [ceiling(0.5)]}))

    assert (whole["winner"], whole["judged_by"]) == ({"variant": "b"}, "elapsed_s")
    assert "a is quicker (50.0 s), but misses the 70% ceiling on CPU utilization by 20 points." in answer


@pytest.mark.parametrize("near_s", [52, 49.9])
def test_the_knee_neither_misses_a_target_nor_risks_it(near_s):
    times_s = {1: 100, 2: near_s, 4: 48, 8: 48, 16: 48}
    targets = {dop: [target(time_s, 50, 0.5)] for dop, time_s in times_s.items()}
    assert told(study("dop", times_s, targets=targets), sweep_document)[1]["knees"] == [{"dop": 4}]


def test_the_wait_for_the_night_does_not_dilute_a_deadline(tmp_path):
    (tmp_path / "scan.yaml").write_text(SCAN)
    jobs = {
        "first": {"statement": "total", "start": "23:00"},
        "last": {"statement": "total", "after": "first", "deadline": "24 h"},
    }
    grid = lay_out(pqsim.load(tmp_path / "scan.yaml", overrides={"workload": jobs}), [read_axis("dop", "1,2", "")])
    found = run_study(grid, Executor())

    # Two scans of 8 s of CPU each.
    assert [found.time(outcome).value_s for outcome in found.outcomes] == pytest.approx([16, 8], rel=0.1)
    assert run_study(grid, Executor(), by="first").objective.target is None


def test_the_targets_columns_are_not_taken_for_settings_by_calibrate():
    rows = study("dop", {1: 100, 2: 50}, targets={1: [target(9)], 2: [target(5)]}).rows()
    assert [run.settings for run in read_table(to_csv(rows), "results.csv")[0]] == [{"dop": "1"}, {"dop": "2"}]


def test_a_best_point_beside_a_much_worse_one_is_a_knife_edge():
    answer, whole = told(study("dop", {10: 130, 11: 118, 12: 100, 13: 155, 14: 150}), sweep_document)

    assert "DOP 12 is a knife edge: DOP 13 takes 1.6x as long. The best flat choice is DOP 11: 118 s." in answer
    assert whole["knife_edge"] == {"point": {"dop": 12}, "neighbour": {"dop": 13}, "flat": {"dop": 11}}


def test_a_failure_next_door_is_an_edge_too():
    answer, _ = told(study("dop", {10: 130, 11: 118, 12: 100, 13: 1}, failed=[13]), sweep_document)
    assert "DOP 12 is a knife edge: DOP 13 gives no result (ORA-12827)." in answer


@pytest.mark.parametrize(
    ("key", "times_s", "uncertainty"),
    [
        ("dop", {1: 100, 2: 50, 4: 25, 16: 35}, 0),  # plain scaling, and a gentle decline
        ("dop", {11: 110, 12: 100, 13: 130}, 0.15),  # within the uncertainty
        ("variant", {"a": 100, "b": 900}, 0),  # names have no neighbours
    ],
)
def test_what_is_no_knife_edge(key, times_s, uncertainty):
    assert StudyLabels(study(key, times_s, uncertainty)).knife_edge is None


def test_sizes_that_are_all_enough_are_named_by_the_least(tmp_path, monkeypatch):
    def targets(scenario, *_):
        slow = 2 if scenario.hardware.memory_bytes < 4 * 2**30 else 1
        return [target(slow * 40 / min(2, scenario.statements["total"].dop))]

    engine(monkeypatch, targets)
    (tmp_path / "scan.yaml").write_text(SCAN)
    axes = [read_axis("dop", "1,2,4,8", ""), read_axis("hardware.memory", "4G,64G,2G,16G", "")]
    answer, _ = told(run_study(lay_out(pqsim.load(tmp_path / "scan.yaml"), axes), Executor()), sweep_document)

    assert answer.startswith("Use DOP 2 with memory=4G or more: 20.0 s")
