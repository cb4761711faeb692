"""Scenarios for the default mode, and how it is checked against exact runs."""

from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from pytest import approx

from pqsim.model import simulation
from pqsim.model.simulation import simulate
from pqsim.model.summary.intervals import across
from pqsim.spec.loading import load
from tests.model.cases import case, exact_run
from tests.round_costs import ROUND_COSTS

SCENARIOS = Path(__file__).parent / "scenarios"
ARRAY, LOCK_STEP, ONE_MORE_DISK, FLASH_SCAN, SMALL_PARTITIONS, P95_BY_SEED, BI_DAY = (
    load(SCENARIOS / f"{name}.yaml", overrides={"costs": ROUND_COSTS})
    for name in (
        *("array", "lock-step", "one-more-disk", "default-against-exact"),
        *("small-partitions", "p95-by-seed", "bi-day-fixed-hours"),
    )
)


def job(statement, **keys):
    return {"statement": statement, **keys}


def on_array(size="30G", **settings):
    """One of the statements of array.yaml, or a `workload` of them."""
    if statement := settings.pop("statement", None):
        settings["workload__w"] = job(statement)
    return case(ARRAY, tables__large__size=size, **settings)


def by_probes(scenario, seed=0, precision=None):
    with patch.object(simulation, "_exact_is_better", return_value=False):  # or the hardest cases would be run exactly
        result = simulate(scenario, seed, precision=precision)
    assert not result.exact, "too small to say anything of the default mode"
    return result


def assert_agrees(value, margin, exact_values, widest=0.1):
    """Within the stated margin plus that of the exact runs' mean. Together they must be at most a share of it."""
    exact = across(exact_values)
    assert margin + exact.margin < widest * exact.value, "too noisy to prove anything"
    assert value == approx(exact.value, abs=margin + exact.margin)


def times_s(run, name):
    return [execution.elapsed_s for execution in run.recorder.executions[name]]


def checked(scenario, runs=3, widest=0.1, precision=None):
    """The default's result and some exact runs, once each job's mean time is found to agree."""
    result = by_probes(scenario, precision=precision)
    exact = [exact_run(scenario, seed) for seed in range(runs)]
    for each in result.jobs:
        assert_agrees(each.mean_s, each.uncertainty_s, [fmean(times_s(run, each.name)) for run in exact], widest)
    return result, exact
