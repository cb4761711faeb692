import re
from dataclasses import replace

import pytest

import pqsim
from pqsim.model.result import Target
from pqsim.report.common.target_words import targets_table
from pqsim.report.common.words import digits, estimate, listed
from pqsim.report.grid.compare import ranking_document
from pqsim.report.grid.labels import StudyLabels
from pqsim.report.grid.reasons import reasons
from pqsim.report.grid.sweep import sweep_document
from pqsim.report.run.run_charts import disk_load
from pqsim.studies.grid.experiment import Axis
from pqsim.studies.grid.points import lay_out
from pqsim.studies.grid.study import run_study
from pqsim.studies.running.executor import Executor
from tests.studies.made_up import SCAN, study


@pytest.fixture
def scan(tmp_path):
    """Simulates a scan that needs next to no CPU, with some keys changed."""
    (tmp_path / "scan.yaml").write_text(SCAN.replace("8 s", "1 ms"))
    return lambda overrides: pqsim.simulate(pqsim.load(tmp_path / "scan.yaml", overrides=overrides))


@pytest.mark.parametrize(
    ("seconds", "uncertainty_s", "expected"),
    [
        (41.237, 2.6, "41 ± 3 s"),
        (41.237, 1.23, "41.2 ± 1.3 s"),
        (41.237, 0.001, "41.2 ± 0.1 s"),
        (41.237, 0, "41.2 s"),
        (1800, 180, "30 ± 3 min"),
        (0.2534, 0.04, "250 ± 40 ms"),
        (0, 0, "0 s"),
    ],
)
def test_an_estimate_has_no_more_digits_than_it_has_earned(seconds, uncertainty_s, expected):
    assert estimate(seconds, uncertainty_s) == expected


def test_digits():
    assert [digits(value) for value in (0.012345, 9.996, 12345)] == ["0.0123", "10.0", "12,300"]


def test_listed():
    assert [listed("abcde"[:count]) for count in (1, 2, 3, 5)] == ["a", "a and b", "a, b and c", "a, b, c and 2 others"]


@pytest.mark.parametrize(
    ("times_s", "failed", "expected"),
    [
        ({"a": 100, "b": 50}, [], ["The winner is b: 50.0 s", "2.0x faster than a"]),
        ({"a": 100, "b": 101}, [], ["No material difference between a and b: 100 s to 101 s."]),
        ({"a": 100, "b": 1}, ["b"], ["The winner is a", "1 of 2 points failed with ORA-12827"]),
        ({"a": 1, "b": 1}, ["a", "b"], ["Nothing ran to completion"]),
    ],
)
def test_a_comparison_states_its_verdict(times_s, failed, expected):
    answer = " ".join(ranking_document("", study("variant", times_s, failed=failed)).answer)
    assert all(part in answer for part in expected), answer


@pytest.mark.parametrize(
    ("key", "times_s", "expected"),
    [
        ("dop", {1: 100, 2: 50, 4: 49, 8: 60}, ["Use DOP 2: 50.0 s.", "DOP 8 takes 20% longer"]),
        ("dop", {1: 100, 2: 50, 4: 25}, ["do not clearly level off up to DOP 4"]),
        ("dop", {1: 100, 2: 100, 4: 100}, ["Stay serial: 100 s."]),
        ("hardware.memory", {"1G": 100, "2G": 50, "4G": 49.9}, ["Use memory=2G: 50.0 s."]),
    ],
)
def test_a_sweep_states_what_is_enough(key, times_s, expected):
    answer = " ".join(sweep_document("", study(key, times_s)).answer)
    assert all(part in answer for part in expected), answer


def test_a_knee_that_misses_a_deadline_says_so_and_names_what_meets_it():
    found = study("dop", {1: 100, 2: 52, 4: 49, 8: 48})
    for number, outcome in enumerate(found.outcomes):
        time_s = outcome.result.elapsed_s
        target = Target("night", "deadline", "s", 50, time_s, 0, 1 - time_s / 50, met=time_s <= 50)
        found.outcomes[number] = replace(outcome, result=replace(outcome.result, targets=(target,)))
    answer = sweep_document("", found).answer
    assert answer[0] == "Use DOP 2: 52.0 s, missing the 50 s deadline of night by 2 s."
    assert "The quickest that meets every target is DOP 8: 48.0 s. The lowest DOP that does: DOP 4." in answer


def test_points_that_differ_in_one_key_name_it_once():
    labels = StudyLabels(study("hardware.memory", {"1G": 1, "2G": 1, "4G": 1}))
    points = [replace(o, settings=o.settings | {"dop": 4}) for o in labels.study.outcomes]
    assert labels.several(points, ["hardware.memory", "dop"], "or") == "DOP 4, memory=1G, 2G or 4G"
    points[2].settings["dop"] = 8
    assert labels.several(points, ["hardware.memory", "dop"]) == "memory=1G, DOP 4 and 2 other combinations"


@pytest.mark.parametrize("dops", [[4], [1, 2, 4]])
def test_a_key_that_a_layout_ignores_makes_no_rival_of_it(tmp_path, dops):
    (tmp_path / "scan.yaml").write_text(SCAN.replace("8 s", "1 ms"))
    users = "database.tablespaces.users"
    keys = {"dop": dops, f"{users}.striping": ["none", "oracle", "os"], f"{users}.stripe_size": ["1M", "8M"]}
    axes = [Axis(key, values, "") for key, values in keys.items()]
    labels = StudyLabels(run_study(lay_out(pqsim.load(tmp_path / "scan.yaml"), axes), Executor(jobs=1)))
    assert len(labels.ranking()) == 4 * len(dops)  # none, oracle, and os with each size
    assert "Oracle striping, users" not in " ".join(sweep_document("", labels.study).answer)


def test_the_choice_along_the_dop_is_the_knee_and_not_the_quickest():
    (choice,) = StudyLabels(study("dop", {1: 100, 2: 50, 4: 49, 8: 60})).choices
    assert choice.settings == {"dop": 2}


def test_a_target_missed_by_failures_is_no_close_call():
    target = Target("lookups", "p95", "s", limit=2, actual=600, uncertainty=700, margin=-299, met=False, sound=False)
    assert not target.is_close
    assert targets_table([target]).rows[0][-2:] == ("300x the target", "MISSED: executions failed or piled up")


@pytest.mark.parametrize(
    ("disks", "start"), [("0..0", "1 of the 4 flash disks is"), ("0..2", "3 of the 4 flash disks are")]
)
def test_the_disk_chart_counts_the_busy_disks(scan, disks, start):
    title = disk_load({"": scan({"database.tablespaces.users": {"disks": disks, "striping": "os"}})}).title
    assert title.startswith(start)
    assert title.endswith("the rest average 0%")


def test_a_win_under_the_same_limit_has_a_reason(scan):
    quick, slow = (scan({"costs.read_depth": depth, "dop": 1}) for depth in (4, 1))
    assert any(re.match(r"It keeps the flash disks \d+% busy, against", each) for each in reasons(quick, slow))
