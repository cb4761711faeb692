"""Sets up a fit: the quantities to move, the places to start from, and the choices that have no slope."""

from collections.abc import Sequence
from statistics import geometric_mean

import numpy as np

from pqsim.model.hardware.cpu import output
from pqsim.model.result import Result
from pqsim.spec.errors import InputError
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.priors import cpu_factor, quantities
from pqsim.studies.calibration.problem import Array, Problem
from pqsim.studies.calibration.quantities import Quantity
from pqsim.studies.calibration.runs import Run
from pqsim.studies.measures import DONE, status, total
from pqsim.studies.running.cached_executor import CachedExecutor

_DEPTH, _AHEAD = "costs.read_depth", "costs.temp_read_ahead"
_OTHER_LOAD = "hardware.cpu.other_load"


def set_up(scenario: Scenario, runs: list[Run], cached: CachedExecutor) -> tuple[Problem, list[Array], dict[str, str]]:
    """The problem, places to start from, and another way to read if the runs call for one."""
    results = cached.run([run.scenario(scenario) for run in runs])
    for run, result in zip(runs, results, strict=True):
        if status(result) != DONE:
            raise InputError(f"{run.source}: this run ended, but its simulation is {status(result)}; see `pqsim run`")
    scales = _cpu_guesses(scenario, runs, results)
    measures = {name for run in runs for name in run.measured}
    found = quantities(scenario, scales, measures, all(run.profiled for run in runs))

    # A slope cannot see a limit that is still far off, so each of the usual limits gets a start of its own.
    slower = geometric_mean(run.elapsed_s / result.elapsed_s for run, result in zip(runs, results, strict=True))
    by_cpu = _place(found, {cpu_factor(scenario, name).key: scale for name, scale in scales.items()})
    by_disks = _place(found, {q.key: 1 / slower for q in found if q.key.endswith("transfer_rate")})
    starts = [np.zeros(len(found)), by_cpu, by_disks + by_cpu if "cpu_s" in measures else by_disks]
    if idle := _least_idle_share(scenario, runs):
        starts.append(by_cpu + np.array([max(0, q.place_of(idle)) if q.key == _OTHER_LOAD else 0 for q in found]))

    ways = _ways_to_read(scenario, results) if "io_wait_s" in measures else [{}]
    problems = [Problem(override(scenario, way), runs, found, cached) for way in ways]
    misfits = [np.sum(each.residuals(each.ratios(by_cpu))[each.is_io_wait] ** 2) for each in problems]
    best = int(np.argmin([misfit + len(way) for misfit, way in zip(misfits, ways, strict=True)]))
    return problems[best], starts, ways[best]


def _ways_to_read(scenario: Scenario, results: list[Result]) -> list[dict[str, str]]:
    """Choices that have no slope. Only I/O wait time tells them from a slower disk."""
    ways: list[dict[str, str]] = [{}]
    if not scenario.costs.given("read_depth"):
        ways += [{_DEPTH: "1"}, {_DEPTH: "4"}]
    if not scenario.costs.given("temp_read_ahead") and any(total(each, "temp_read_bytes") for each in results):
        ways += [way | {_AHEAD: "false"} for way in ways[:2]]
    return ways


def _cpu_guesses(scenario: Scenario, runs: list[Run], results: list[Result]) -> dict[str, float]:
    """For each statement, the scale on its CPU that the runs suggest.

    Where CPU time was not measured, this is the most that the elapsed time leaves room for.
    """
    scales: dict[str, list[tuple[bool, float]]] = {}
    for run, result in zip(runs, results, strict=True):
        hardware = run.scenario(scenario).hardware
        cores = hardware.nodes * output(hardware.cpu, hardware.cpu.cores * hardware.cpu.threads_per_core)
        at_once = sum(e.weight * e.dop * e.elapsed_s for e in result.executions) / result.elapsed_s
        scale = run.measured.get("cpu_s", run.elapsed_s * min(cores, at_once)) / total(result, "cpu_s")
        if "cpu_s" not in run.measured and result.elapsed_s > run.elapsed_s:
            scale = min(1, scale)  # more CPU cannot explain a run that was quicker than simulated
        for execution in result.executions:
            scales.setdefault(execution.statement, []).append(("cpu_s" not in run.measured, scale))
    # A measured CPU time goes before any inferred one, and then the smallest scale.
    return {name: min(each)[1] for name, each in scales.items() if name in scenario.statements}


def _least_idle_share(scenario: Scenario, runs: list[Run]) -> float:
    """Of the cores, in the run that used them most: the most that other work can have had. 0 without CPU times."""
    shares = [
        1 - run.measured["cpu_s"] / (run.elapsed_s * hardware.nodes * hardware.cpu.cores)
        for run in runs
        if "cpu_s" in run.measured
        for hardware in [run.scenario(scenario).hardware]
    ]
    return max(0, min(shares, default=0))


def _place(found: Sequence[Quantity], scales: dict[str, float]) -> Array:
    return np.array([np.clip(q.place_of(q.prior * scales.get(q.key, 1)), *q.bounds) for q in found])
