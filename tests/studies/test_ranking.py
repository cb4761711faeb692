import pytest

from pqsim.report.grid.labels import StudyLabels
from tests.studies.made_up import study


def winner(*args, **kwargs):
    outcome = StudyLabels(study("variant", *args, **kwargs)).winner
    return outcome and outcome.settings["variant"]


def knee(*args, **kwargs):
    found = study("dop", *args, **kwargs).curves[0].knee
    return found and (found.lowest_dop, found.dop)


def test_a_winner_must_be_clear_of_both_uncertainties():
    assert winner({"a": 110, "b": 100}, uncertainty=0.04) == "b"  # 104 < 105.6
    assert winner({"a": 110, "b": 100}, uncertainty=0.05) is None  # 105 > 104.5


def test_a_certain_but_trifling_difference_names_no_winner():
    assert winner({"a": 101, "b": 100}) is None


def test_a_failure_never_wins():
    assert winner({"a": 0.1, "b": 100, "c": 200}, failed=["a"]) == "b"
    assert winner({"a": 0.1}, failed=["a"]) is None


@pytest.mark.parametrize(
    ("times_s", "expected"),
    [
        ({1: 100, 2: 50, 4: 27, 8: 25, 16: 25}, (4, 4)),
        ({1: 100, 2: 50, 4: 28, 8: 25, 16: 25}, (8, 8)),
        ({16: 90, 4: 25, 1: 100}, (4, 4)),
        ({1: 100, 2: 99, 4: 120}, (1, 1)),
        ({dop: 100 / dop for dop in range(1, 33)}, None),  # DOP 30 is within 10% of DOP 32, but nothing bends
    ],
)
def test_the_knee_is_the_lowest_dop_within_a_tenth_of_the_best(times_s, expected):
    assert knee(times_s) == expected


def test_uncertainty_widens_the_knee_and_then_hides_it():
    times_s = {1: 100, 2: 50, 3: 28, 4: 26, 8: 25}
    assert knee(times_s, uncertainty=0.01) == (4, 4)
    assert knee(times_s, uncertainty=0.05) == (3, 4)
    assert knee(times_s, uncertainty=0.2) is None


def test_a_failure_is_never_the_knee():
    assert knee({1: 100, 2: 50, 4: 49, 8: 0.1}, failed=[8]) == (2, 2)
