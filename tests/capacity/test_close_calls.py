"""Capacity studies of a random workload, on a made-up engine whose curve and noise are known."""

import json
import random
from dataclasses import replace

import pytest

from pqsim.report.capacity.forecast import forecast_document
from pqsim.report.capacity.headroom import headroom_document
from pqsim.studies.advice.change_runner import ChangeRunner
from pqsim.studies.advice.dop_search import Curve
from pqsim.studies.advice.search import advise
from pqsim.studies.capacity import forecasting
from pqsim.studies.capacity.forecasting import Event, forecast
from pqsim.studies.capacity.growth import read_growth
from pqsim.studies.capacity.headroom import dimensions, headroom
from pqsim.studies.running.executor import COARSE_PRECISION, CachedExecutor, Executor
from tests.cli.running import pqsim
from tests.studies.made_up import HALF_THE_DEFAULT, engine, target

USERS = {"workload.report": {"statement": "total", "think_time": "9 min", "duration": "1 h", "target": {"p95": "60 s"}}}
USERS |= {"workload.report.deadline": None, "hardware.storage.flash.disk.capacity": "1 TB"}


def grown(scenario):
    return scenario.database.tables["sales"].size_bytes / (10 * 2**30)


def noisy(curve, width):
    """A p95 that is out by as much as its interval says: by the same share at every point, as one seed makes it."""

    def targets(scenario, seed, precision):
        share = precision if isinstance(precision, float) else width
        actual = curve(scenario) * (1 + random.Random(seed).gauss(0, share / 2))
        return [target(actual, uncertainty=share * actual)]

    return targets


def test_a_forecast_of_a_queue_needs_few_simulations_and_any_seed_will_do(scan, monkeypatch):
    # 12 g / (1 - 0.4 g) is 60 s at g = 5/3, which 3% a month reaches in month 17.3.
    calls = engine(monkeypatch, noisy(lambda each: 12 * grown(each) / max(0.01, 1 - 0.4 * grown(each)), 0.08))
    scenario, months = scan(USERS), []
    for seed in range(5):
        calls.clear()
        found = forecast(scenario, read_growth(scenario, ["3%/month"]), 60, Executor(seed))
        months.append(found.first.month)

        assert found.first.earliest_month <= 18 <= found.first.latest_month
        assert (found.simulations, found.sketches) == (len(calls) - calls.count("sketch"), calls.count("sketch"))
        assert found.simulations <= 4
        assert calls.count(HALF_THE_DEFAULT) == 1
    assert max(months) - min(months) <= 2


def test_a_trend_is_not_taken_from_a_step_that_differs_only_by_chance(scan, monkeypatch):
    # 30 g^2 is 60 s in month 11.7. Month 6 comes out 15% too slow, which would flatten a trend that was taken from it.
    def targets(scenario, seed, precision):
        actual = 30 * grown(scenario) ** 2 * (1.15 if grown(scenario) == pytest.approx(1.03**6, rel=0.01) else 1)
        return [target(actual, uncertainty=(0.08 if isinstance(precision, float) else 0.15) * actual)]

    engine(monkeypatch, targets)
    scenario = scan(USERS)
    assert forecast(scenario, read_growth(scenario, ["3%/month"]), 60, Executor()).first.month == 12


def test_the_steps_beside_a_precise_one_are_read_off_the_curve(scan, monkeypatch):
    # 30 g^2 is 60 s at g = 1.414, which lies between the steps 1.02^17 and 1.02^18. No precision gets within 8%.
    def targets(scenario, seed, precision):
        return [target(30 * grown(scenario) ** 2, uncertainty=2.4 * grown(scenario) ** 2)]

    calls = engine(monkeypatch, targets)
    scenario = scan(USERS)
    (room,) = headroom(scenario, dimensions(scenario, ["data"]), Executor())

    assert room.first_miss == pytest.approx(1.02**18 * room.dimension.today)
    assert room.trials[room.most].is_projected
    assert room.trials[room.most].targets[0].actual == pytest.approx(30 * 1.02**34)
    assert calls.count(HALF_THE_DEFAULT) == 1
    assert len(calls) - calls.count("sketch") == sum(not trial.is_projected for trial in room.trials.values())


def test_a_cliff_in_a_noisy_curve_is_simulated_on_both_sides(scan, monkeypatch):
    # 1.03^m passes 1.5 at m = 13.7.
    engine(monkeypatch, noisy(lambda each: (20 if grown(each) < 1.5 else 90) * grown(each), 0.1))
    scenario = scan(USERS)
    found = forecast(scenario, read_growth(scenario, ["3%/month"]), 60, Executor())

    assert found.first.month == 14
    assert not (found.months[13].is_projected or found.months[14].is_projected)


def test_an_upgrade_is_sketched_and_then_corrected_by_the_sketches_bias(scan, monkeypatch):
    def targets(scenario, seed, precision):
        return [target(160 * grown(scenario) / scenario.hardware.cpu.cores * (0.8 if precision == "sketch" else 1))]

    # 40 s x 1.03^m passes 60 s at m = 13.7, and half of that at 37.2. By sketches alone it would be 44.7.
    engine(monkeypatch, targets)
    scenario = scan(USERS)
    found = forecast(scenario, read_growth(scenario, ["3%/month"]), 60, Executor())

    assert (found.first.month, found.upgrades[0].month) == (14, 38)
    assert found.simulations == len(found.months)


def test_slow_growth_gets_more_precision_where_it_matters(scan, monkeypatch):
    # At 1% a month, ± 8% is eight months either way. 40 s x 1.01^m passes 60 s at m = 40.7.
    calls = engine(monkeypatch, noisy(lambda each: 40 * grown(each), 0.08))
    scenario = scan(USERS)
    first = forecast(scenario, read_growth(scenario, ["1%/month"]), 60, Executor()).first

    assert calls[0] is None
    assert HALF_THE_DEFAULT in calls
    assert first.earliest_month <= 41 <= first.latest_month <= first.earliest_month + 11


def test_headroom_gives_the_whole_range_that_is_too_close_to_call(scan, monkeypatch):
    engine(monkeypatch, lambda each, *_: [target(30 * grown(each), uncertainty=1.2 * grown(each))])
    scenario = scan(USERS)
    (room,) = headroom(scenario, dimensions(scenario, ["data"]), Executor())

    # 60 s is within 4% of 30 g from g = 1.923 to 2.083, which holds the steps 1.02^34 to 1.02^37.
    assert [room.doubtful[end] / room.dimension.today for end in (0, -1)] == pytest.approx([1.02**34, 1.02**37])
    assert room.most <= 2 * room.dimension.today < room.first_miss


def test_headroom_goes_on_until_the_range_in_doubt_has_an_end(scan, monkeypatch):
    # From g = 1.8 the interval is wider than the figure, so no trend shows a sure miss. From g = 3 it overloads.
    def targets(scenario, seed, precision):
        return [target(30 * grown(scenario), uncertainty=1 if grown(scenario) < 1.8 else 400)]

    engine(monkeypatch, targets, status=lambda each: "done" if grown(each) < 3 else "unfinished")
    scenario = scan(USERS)
    (room,) = headroom(scenario, dimensions(scenario, ["data"]), Executor())

    assert room.doubtful[-1] < room.sure_miss
    assert 3 <= room.sure_miss / room.dimension.today <= 3 * 1.6
    assert "it surely misses" in " ".join(headroom_document("", [room]).answer)


def temp_ends_at(size):
    return lambda scenario: "done" if grown(scenario) < size else "ORA-01652"


@pytest.mark.parametrize("month", range(9, 17))
def test_no_error_is_overlooked_beside_a_precise_step(scan, monkeypatch, month):
    # 40 s x 1.03^m passes 60 s at m = 13.7, give or take the noise, and the work fails from `month` on.
    engine(
        monkeypatch, lambda each, *_: [target(40 * grown(each), 60, 4 * grown(each))], temp_ends_at(1.03**month - 0.01)
    )
    monkeypatch.setattr(forecasting, "upgrades", lambda *_: [])
    scenario = scan(USERS)
    found = forecast(scenario, read_growth(scenario, ["3%/month"]), 60, Executor())
    (room,) = headroom(scenario, dimensions(scenario, ["data"]), Executor())

    assert found.first.month == min(month, 14)
    assert room.most / room.dimension.today < min(1.03**month - 0.01, 1.5) < room.first_miss / room.dimension.today
    assert all(each < month for each, trial in found.months.items() if trial.is_projected)


def test_a_forecast_stops_where_the_work_fails(scan, monkeypatch):
    # 1.03^m passes 1.25 at m = 7.5. A stride is twelve months at most.
    engine(monkeypatch, lambda *_: [target(30, uncertainty=1)], temp_ends_at(1.25))
    scenario = scan(USERS)
    found = forecast(scenario, read_growth(scenario, ["3%/month"]), 60, Executor())

    assert (found.first.month, found.broken_month) == (8, 8)
    assert max(found.months) <= 12
    assert Event(("report", "p95"), None, None, None) in found.events
    assert "From month 8, the p95 of report cannot be judged" in " ".join(forecast_document("", found).answer)


@pytest.mark.parametrize(("size", "month"), [(1.25, 8), (0, 0)])
@pytest.mark.parametrize(("today_s", "lasts_to"), [(40, 14), (59, None)])
def test_a_free_cure_for_an_error_is_always_offered(scan, monkeypatch, size, month, today_s, lasts_to):
    # Sketches are 60% too slow, so by them alone no month after the cure meets the target. From 40 s, month 14 is the
    # first to miss it. From 59 s, in month 8 or today, the cure ends the error and buys next to no time.
    def targets(scenario, seed, precision):
        is_cured = not scenario.database.tablespaces["users"].size_bytes
        actual_s = today_s * grown(scenario) if is_cured else 40 * grown(scenario)
        return [target(actual_s * (1.6 if precision == "sketch" else 1) * 4 / scenario.hardware.cpu.cores)]

    def status(scenario):
        return temp_ends_at(size)(scenario) if scenario.database.tablespaces["users"].size_bytes else "done"

    engine(monkeypatch, targets, status)
    scenario = scan(USERS | {"database.tablespaces.users.size": "500G"})
    found = forecast(scenario, read_growth(scenario, ["3%/month"]), 60, Executor())
    (free,) = (upgrade for upgrade in found.upgrades if upgrade.is_free)
    answer = " ".join(forecast_document("", found).answer)

    assert (found.first.month, free.cures, free.month) == (month, "ORA-01652", lasts_to or max(month, 1))
    assert "Without buying anything: Let users grow past 500 GiB" in answer
    assert "after the free changes (let users grow past 500 GiB)" in answer


def test_an_upgrade_is_not_followed_past_an_error_by_its_trend(scan, monkeypatch):
    # With twice the cores 20 s x 1.03^m would pass 60 s at m = 37.2, but 1.03^m passes 2.85 at m = 35.4.
    engine(monkeypatch, lambda each, *_: [target(160 * grown(each) / each.hardware.cpu.cores)], temp_ends_at(2.85))
    scenario = scan(USERS)

    assert forecast(scenario, read_growth(scenario, ["3%/month"]), 60, Executor()).upgrades[0].month == 36


def test_no_advice_rests_on_a_coarse_simulation(scan, monkeypatch):
    # Only coarse simulations say that a higher DOP meets the target.
    def targets(scenario, seed, precision):
        is_lucky = precision == COARSE_PRECISION and scenario.statements["total"].dop > 4
        return [target(30 if is_lucky else 90, uncertainty=1)]

    calls = engine(monkeypatch, targets)
    advice = advise(scan(USERS), Executor())

    assert COARSE_PRECISION in calls
    assert (advice.free, advice.steps, advice.purchases) == ([], [], [])
    assert not any(curve.cases[curve.knee].is_coarse for curve in advice.curves)


def test_a_dop_with_a_huge_interval_is_not_near_the_best(scan):
    base = ChangeRunner(scan(), CachedExecutor(Executor())).base

    def at(time_s, uncertainty_s):
        deadline = target(time_s, 40, uncertainty_s, measure="deadline")
        return replace(
            base, result=replace(base.result, elapsed_s=time_s, uncertainty_s=uncertainty_s, targets=(deadline,))
        )

    assert Curve("total", 4, {4: at(140, 5), 7: at(140, 145), 16: at(100, 5)}).knee == 16
    assert Curve("total", 4, {4: at(140, 5), 7: at(99, 145), 16: at(100, 5)}).knee == 16


COMMANDS = {
    "run": lambda found: found["targets"][0]["verdict"],
    "sweep --dop 4,8": lambda found: found["points"][0]["verdict"],
    "compare --vary hardware.cpu.cores=4,8": lambda found: found["points"][0]["targets.report.deadline.verdict"],
    "bad-days": lambda found: found["points"][-1]["verdict"],
    "size --dop 4": lambda found: (found["best"] or found["closest"])["verdict"],
    "headroom --of data": lambda found: found["verdict_today"],
    "forecast --growth 9%/month --months 3": lambda found: found["verdict_today"],
    "advise": lambda found: found["verdict"],
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("first_s", "precise_s", "verdict", "status"),
    [
        (41, 37, "met", 0),
        (39, 43, "missed", 1),
        (39, 39.5, "too close to call", 0),
        (39, 40.5, "too close to call", 1),
    ],
)
def test_a_close_call_is_simulated_again_before_it_is_given_up(
    file, monkeypatch, command, first_s, precise_s, verdict, status
):
    def targets(scenario, seed, precision):
        actual_s, share = (precise_s, precision) if isinstance(precision, float) else (first_s, 0.1)
        return [target(actual_s * grown(scenario), 40, share * actual_s * grown(scenario), measure="deadline")]

    calls = engine(monkeypatch, targets)
    line = f"{command} {file} --jobs 1 --no-store"

    assert COMMANDS[command](json.loads(pqsim(f"{line} --format json", status).stdout)) == verdict
    assert {each for each in calls if each != "sketch"} == {None, HALF_THE_DEFAULT}
    if verdict == "too close to call":
        answer = " ".join(pqsim(line, status).stdout.split("\n\n")[0].split())
        assert "too close to call" in answer
        assert "is met" not in answer


def test_advice_that_brings_a_target_into_doubt_does_not_claim_to_meet_it(file, monkeypatch):
    def targets(scenario, seed, precision):
        return [target(79 * 4 / scenario.hardware.cpu.cores, 40, 1, measure="deadline")]

    calls = engine(monkeypatch, targets)
    found = json.loads(pqsim(f"advise {file} --jobs 1 --no-store --format json", 1).stdout)

    assert (found["purchases"][0]["met"], found["purchases"][0]["verdict"]) == ([], "too close to call")
    assert "may meet the 40 s deadline of report" in found["answer"]
    assert 0.013 in calls  # half of 1 s in 39.5


@pytest.mark.parametrize(("at_five_s", "is_edge"), [(29, False), (90, True)])
def test_size_names_a_knife_edge(file, monkeypatch, at_five_s, is_edge):
    times_s = {3: 45, 4: 30, 5: at_five_s}
    engine(monkeypatch, lambda each, *_: [target(times_s[each.hardware.cpu.cores], 40, measure="deadline")])
    found = json.loads(pqsim(f"size {file} --vary hardware.cpu.cores=3,4,5 --jobs 1 --no-store --format json").stdout)

    assert found["best"]["settings"] == {"hardware.cpu.cores": 4}
    assert ("knife edge: cores=5 misses" in found["answer"]) == is_edge


def test_advice_names_a_knife_edge(file, monkeypatch):
    def targets(scenario, seed, precision):
        dop = scenario.statements["total"].dop
        return [target(150 / dop if dop <= 4 else 300, 40, measure="deadline")]

    engine(monkeypatch, targets)
    found = json.loads(pqsim(f"advise {file} --jobs 1 --no-store --format json").stdout)

    assert (found["dop"][0]["lowest_near_best"], found["dop"][0]["knife_edge"]) in ((4, 6), (4, 8))
    assert "DOP 4 for total is a knife edge" in found["answer"]
