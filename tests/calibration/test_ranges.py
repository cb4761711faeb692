"""What a range holds when nothing was calibrated."""

import json
import math

import pytest

from pqsim import simulate
from pqsim.model.simulation import sketch
from pqsim.spec.loading import override
from pqsim.studies.calibration.guesses import Guess, scaled_time
from pqsim.studies.calibration.quantities import CPU, KINDS, Z90
from pqsim.studies.calibration.ranges import MODEL_ERROR, estimate_range
from pqsim.studies.running.executor import Executor
from tests.properties.invariants import scenario_of

RATE = "hardware.storage.ssd.disk.transfer_rate"
CPU_FACTOR = math.exp(Z90 * KINDS["cpu_factor"].width)


def range_of(scenario, settings, executor=None, more=()):
    scenario = override(scenario, {"hardware.cpu.clock": "2.5 GHz"} | settings)
    return estimate_range(scenario, simulate(scenario), executor, more_guesses=more)


@pytest.mark.parametrize("executor", [None, Executor()])
def test_estimated_cpu_work_decides_a_run_that_the_cpus_limit(scan, executor):
    found = range_of(scan, {}, executor)
    assert found.widest.guess.noun == "the CPU work of total"
    assert found.widest.high_s == pytest.approx(CPU_FACTOR * found.time_s, rel=0.05)
    assert found.low_s < found.widest.low_s < found.time_s / 2


def test_a_measured_cpu_time_leaves_only_the_models_error(scan):
    plan = [{"scan": {"table": "sales", "cpu_time": "400 s"}}, {"aggregate": {"cpu_time": "1 s"}}]
    found = range_of(scan, {"statements.total.plan": plan}, Executor())
    assert found.high_s / found.time_s == pytest.approx(math.exp(Z90 * MODEL_ERROR), rel=0.01)


def test_a_disk_rate_matters_until_it_is_listed_as_measured(scan):
    slow = {RATE: "100 MB/s"}
    assert range_of(scan, slow).widest.guess.noun == "the disk rate"
    effects = range_of(scan, slow | {"calibration.measured": [RATE]}).effects
    assert not any(RATE in each.guess.slow for each in effects)


@pytest.mark.parametrize("scale", [0.1, 0.5, 2, 10])
def test_bottleneck_analysis_finds_a_limit_behind_another(scan, scale):
    """At 2 GB/s the disk takes 10.7 s, and the four servers about 6 s of CPU each."""
    scenario = override(scan, {RATE: "2 GB/s"})
    result = simulate(scenario)
    changed = simulate(override(scenario, {"statements.total.cpu_factor": scale}))
    assert scaled_time(result, CPU, scale) == pytest.approx(changed.elapsed_s / result.elapsed_s, rel=0.1)


def test_a_callers_guess_is_simulated_at_both_ends(scan):
    guess = Guess("the DOP", "it", {"dop": 8}, {"dop": 1})
    found = range_of(scan, {"statements.total.cpu_factor": 2}, Executor(), [guess])
    assert found.widest.guess is guess
    assert (found.widest.low_s, found.widest.high_s) == pytest.approx((found.time_s / 2, found.time_s * 4), rel=0.1)


def test_cpu_time_from_another_processor_widens_the_range(scan):
    timed = {"statements.total.cpu_factor": 2}
    found = range_of(scan, timed | {"statements.total.cpu_clock": "2 GHz"}, Executor())
    assert "processor" in found.widest.guess.noun
    assert found.high_s / found.low_s > 2 * range_of(scan, timed).high_s / range_of(scan, timed).low_s


def test_a_run_opens_with_its_range_and_has_it_in_json(pqsim):
    opening = " ".join(pqsim("run scan.yaml").stdout.partition("\n\n")[0].split())
    assert "The guess that matters most is the CPU work of total" in opening
    found = json.loads(pqsim("run scan.yaml --format json").stdout)["range"]
    assert not found["calibrated"]
    assert found["guesses"][0]["keys"] == ["statements.total.cpu_factor"]
    assert found["low_s"] < found["guesses"][0]["low_s"] < found["time_s"] < found["guesses"][0]["high_s"]


@pytest.mark.parametrize("seed", range(10, 16))
def test_any_scenarios_range_holds_its_time_and_each_guess(seed):
    scenario = scenario_of(seed)
    found = estimate_range(scenario, sketch(scenario))
    assert found is None or all(
        0 < found.low_s < each.low_s <= found.time_s <= each.high_s < found.high_s for each in found.effects
    )


def test_a_run_that_fails_has_no_range(scan):
    sort = {"statements.total.plan": [{"scan": "sales"}, "sort"]}
    assert range_of(scan, sort | {"database.tablespaces": {"users": {}, "temp": {"temp": True, "size": "10M"}}}) is None
