"""Runs simulated with known inputs must give those inputs back, and predict runs that the fit never saw."""

import pytest

from pqsim import simulate
from pqsim.spec.loading import override
from pqsim.studies.calibration.calibrate import calibrate, fitted_errors, left_out_errors
from pqsim.studies.calibration.quantities import value_at
from pqsim.studies.calibration.runs import MEASURES, Run
from pqsim.studies.running.executor import Executor

FACTOR, SERIAL, FIXED = (f"statements.total.{key}" for key in ("cpu_factor", "serial_share", "serial_time"))
YIELD, RATE = "hardware.cpu.thread_yield", "hardware.storage.ssd.disk.transfer_rate"


def measure(truth, dop, names=("elapsed_s", "cpu_s")):
    result = simulate(override(truth, {"dop": dop}), seed=7)
    return Run(f"dop {dop}", {"dop": str(dop)}, {name: MEASURES[name](result) for name in names})


def bases(fit):
    return {each.key: each.basis for each in fit.inputs}


def test_cpu_serial_work_and_thread_yield(scan):
    truth = override(scan, {FACTOR: 10, SERIAL: "5%", YIELD: "45%"})
    fit = calibrate(scan, [measure(truth, dop) for dop in (1, 4, 16)], Executor())
    assert value_at(fit.scenario, FACTOR) == pytest.approx(10, rel=0.05)
    assert value_at(fit.scenario, SERIAL) == pytest.approx(0.05, rel=0.3)
    assert value_at(fit.scenario, YIELD) == pytest.approx(0.45, abs=0.1)
    assert [bases(fit)[key] for key in (FACTOR, SERIAL, RATE)] == ["measured", "fitted", "assumed"]
    for dop in 2, 8, 12:
        assert measure(fit.scenario, dop).elapsed_s == pytest.approx(measure(truth, dop).elapsed_s, rel=0.05)


def test_a_slow_disk_is_not_taken_for_cpu(scan):
    sheet = override(scan, {RATE: "500 MB/s"})
    truth = override(sheet, {RATE: "300 MB/s"})
    fit = calibrate(sheet, [measure(truth, dop, ["elapsed_s"]) for dop in (2, 4, 8)], Executor())
    assert value_at(fit.scenario, RATE) == pytest.approx(300e6, rel=0.05)
    assert bases(fit)[YIELD] == "assumed"


def test_cpu_far_from_its_estimate_is_found_behind_a_disk(scan):
    sheet = override(scan, {RATE: "200 MB/s"})
    truth = override(sheet, {FACTOR: 40})
    fit = calibrate(sheet, [measure(truth, dop, ["elapsed_s"]) for dop in (1, 4)], Executor())
    assert value_at(fit.scenario, FACTOR) == pytest.approx(40, rel=0.06)
    assert not left_out_errors(fit.comparisons)


def test_a_run_left_out_cannot_bend_its_own_prediction(scan):
    runs = [measure(scan, dop, ["elapsed_s"]) for dop in (1, 2, 4)]
    odd = Run("odd", {"dop": "3"}, {"elapsed_s": 1.3 * measure(scan, 3).elapsed_s})
    repeat = Run("again", odd.settings, odd.measured)
    fit = calibrate(scan, [*runs, odd, repeat], Executor())
    last = fit.comparisons[-1]
    assert last.error(last.left_out) == pytest.approx(1 / 1.3 - 1, abs=0.03)
    assert sum(left_out_errors(fit.comparisons)) > sum(fitted_errors(fit.comparisons))


def test_runs_beyond_those_needed_are_only_predicted(scan):
    fit = calibrate(scan, [measure(scan, dop) for dop in range(1, 11)], Executor())
    assert len(fitted_errors(fit.comparisons)) == 8
    assert not any(each.fitted and each.left_out for each in fit.comparisons)
    assert max(left_out_errors(fit.comparisons)) < 0.04


def test_a_fixed_time_is_found_beside_a_disk_that_limits(scan):
    sheet = override(scan, {RATE: "500 MB/s", "database.tables.sales.size": "2G"})
    truth = override(sheet, {FIXED: "2 s"})
    runs = [
        Run(rate, {RATE: rate}, {"elapsed_s": simulate(override(truth, {RATE: rate})).elapsed_s})
        for rate in ("250 MB/s", "1 GB/s")
    ]
    assert value_at(calibrate(sheet, runs, Executor()).scenario, FIXED) == pytest.approx(2, rel=0.2)


def test_a_rate_that_was_measured_directly_stays_put(scan):
    sheet = override(scan, {RATE: "500 MB/s"})
    runs = [measure(override(sheet, {RATE: "300 MB/s"}), 4, ["elapsed_s"])]
    fit = calibrate(override(sheet, {"calibration.measured": [RATE]}), runs, Executor())
    assert value_at(fit.scenario, RATE) == 500e6
    assert bases(fit)[RATE] == "measured"
    assert fit.scenario.calibration.measured == (RATE,)


def test_one_elapsed_time_moves_one_input_and_not_the_cpu(scan):
    sheet = override(scan, {RATE: "2 GB/s"})  # the servers are busy half the time
    fit = calibrate(sheet, [measure(override(sheet, {RATE: "700 MB/s"}), 4, ["elapsed_s"])], Executor())
    assert list(fit.priors) == [RATE]
    assert "measured" not in bases(fit).values()


def test_a_measured_cpu_time_pins_the_cpu_work_down(scan):
    fit = calibrate(scan, [measure(override(scan, {FACTOR: 5}), 4)], Executor())
    (factor,) = [each for each in fit.inputs if each.key == FACTOR]
    assert 4.5 < float(factor.fast) < 5 < float(factor.slow) < 5.5
    assert list(fit.priors) == [FACTOR]


def test_cpu_time_of_one_statement_does_not_measure_another(scan):
    both = override(scan, {"statements.other": {"plan": [{"scan": "sales"}]}})
    runs = [Run("a", {}, {"elapsed_s": 10, "cpu_s": 40}, "total"), Run("b", {}, {"elapsed_s": 50}, "other")]
    found = bases(calibrate(both, runs, Executor()))
    assert (found[FACTOR], found["statements.other.cpu_factor"]) == ("measured", "fitted")
