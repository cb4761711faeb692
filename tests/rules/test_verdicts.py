"""The logic of verdicts and formulas, on figures made up by hand."""

import math

import pytest

from pqsim.studies.rules import rule
from pqsim.studies.rules.rule import evaluated
from pqsim.studies.rules.verdicts import check, over_seeds, passed_cases, verdict


def point(elapsed_s, status="done", uncertainty_s=0):
    return {"elapsed_s": elapsed_s, "uncertainty_s": uncertainty_s, "status": status}


POINTS = {
    "slow": point(30),
    "quick": point(10),
    "quicker": point(8),
    "noisy": point(10, uncertainty_s=1),
    "instant": point(0),
    "broken": point(1, "ORA-01652"),
}


def made(case="", **test):
    return check(rule.Test.model_validate({"says": "it is so", **test}), case, POINTS)


@pytest.mark.parametrize(
    ("test", "value", "passed"),
    [
        ({"of": "slow", "over": "quick", "at_least": 3}, 3, True),
        ({"of": "slow", "over": "quick", "at_least": 3.1}, 3, False),
        ({"of": "slow", "over": "quick", "at_least": 1, "at_most": 2}, 3, False),
        ({"of": "quick", "over": ["slow", "quicker"], "at_most": 1.1}, 1.25, False),
        ({"of": ["slow", "quicker"], "over": "quick", "at_most": 1.1}, 0.8, True),
        ({"of": "quick", "at_most": 10}, 10, True),
        ({"of": "quick", "over": "instant", "at_least": 2}, math.inf, True),
        ({"of": "instant", "over": "instant", "at_least": 2}, 1, False),
        ({"of": "broken", "measure": "status", "equals": "ORA-01652"}, "ORA-01652", True),
        ({"of": "quick", "measure": "status", "equals": "ORA-01652"}, "done", False),
        ({"of": "slow", "over": "broken", "at_least": 2}, "ORA-01652", False),
    ],
)
def test_a_check(test, value, passed):
    assert (made(**test).value, made(**test).passed) == (value, passed)


def test_a_claim_holds_in_the_cases_where_all_its_parts_do():
    def outcome(case, passed):
        return made(case, of="quick", at_most=20 if passed else 1)

    assert verdict([outcome("a", True), outcome("b", True)]) == "holds"
    assert verdict([outcome("a", True), outcome("a", False)]) == "fails"
    mixed = [outcome("a", True), outcome("b", True), outcome("a", True), outcome("b", False)]
    assert (verdict(mixed), passed_cases(mixed)) == ("conditional", {"a": True, "b": False})


def test_a_bound_inside_the_uncertainty_decides_nothing():
    close, clear_failure = made(of="slow", over="noisy", at_least=2.9), made(of="quick", at_most=1)
    assert close.close
    assert not made(of="slow", over="noisy", at_least=2.5).close
    assert verdict([close]) == verdict([made(of="slow", over="noisy", at_least=3.1)]) == "conditional"
    assert verdict([close, clear_failure]) == "fails"


def test_formulas_go_from_left_to_right_and_round_up():
    known = {"$cpus": 3, "$memory": 1200, "$data": "array"}
    given = {"a": ["0..$cpus/2-1", "$memory*0.5/$cpus"], "b": "hardware.storage.$data.disks", "c": None}
    assert evaluated(given, known) == {"a": ["0..1", "200"], "b": "hardware.storage.array.disks", "c": None}
    for text in "$cpu", "$cpus/0", "$data*2":
        with pytest.raises(ValueError, match=r"did you mean|cannot work out"):
            evaluated(text, known)


def test_several_seeds_give_their_mean_and_twice_its_standard_error():
    runs = [{"status": "done", "elapsed_s": time_s, "uncertainty_s": 0} for time_s in (9, 9, 11, 11)]
    # The standard deviation is the root of 4/3, and there are four runs.
    assert over_seeds(runs) == {"status": "done", "elapsed_s": 10, "uncertainty_s": pytest.approx((4 / 3) ** 0.5)}


def test_one_failed_seed_fails_the_point():
    runs = [{"status": status, "elapsed_s": 1, "uncertainty_s": 0} for status in ("done", "ORA-01652")]
    assert over_seeds(runs)["status"] == "ORA-01652"
