"""A calibration: from a scenario and measured runs to a fitted scenario, with the errors that it can own to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from pqsim.model.result import Result
from pqsim.spec.calibration import CalibratedInput, Calibration
from pqsim.spec.conversion import timed_on
from pqsim.spec.errors import InputError
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.fitting import BUDGET, Z90, Surrogate, solve
from pqsim.studies.calibration.nodes import SlowNodes
from pqsim.studies.calibration.priors import is_measured
from pqsim.studies.calibration.problem import Problem
from pqsim.studies.calibration.quantities import value_at
from pqsim.studies.calibration.runs import MEASURES, Run
from pqsim.studies.calibration.set_up import set_up
from pqsim.studies.running.cached_executor import CachedExecutor
from pqsim.studies.running.executor import Executor

_MOST_FITTED, _MOST_CHECKED = 8, 24  # points; more would take long and teach little
_FEWEST_TO_LEAVE_OUT = 3
_UNTESTED_ERROR, _LEAST_ERROR = 0.10, 0.04
_PINNED = 0.8  # of the prior's width: a quantity that stays wider was not learnt from the runs


@dataclass(frozen=True)
class Comparison:
    """A run beside its simulation."""

    run: Run
    fitted: Result | None
    """By the fit that used it."""
    left_out: Result | None
    """By a fit that did not."""

    def error(self, result: Result, measure: str = "elapsed_s") -> float:
        return MEASURES[measure].of(result) / self.run.measured[measure] - 1


@dataclass(frozen=True)
class Fit:
    scenario: Scenario
    comparisons: list[Comparison]
    priors: dict[str, str]
    """Each quantity's value before the fit."""
    simulations: int
    slow_node_excess: float
    """The most CPU time, as a share, that one node took over another; 0 if they are taken to be alike."""

    @property
    def inputs(self) -> tuple[CalibratedInput, ...]:
        return self.scenario.calibration.inputs if self.scenario.calibration else ()


def fitted_errors(comparisons: Sequence[Comparison]) -> list[float]:
    return [abs(each.error(each.fitted)) for each in comparisons if each.fitted]


def left_out_errors(comparisons: Sequence[Comparison]) -> list[float]:
    return [abs(each.error(each.left_out)) for each in comparisons if each.left_out]


def calibrate(scenario: Scenario, runs: Sequence[Run], executor: Executor, measured: Sequence[str] = ()) -> Fit:
    """Fits a scenario to some runs. `measured` are the keys that were read straight from them."""
    _check_measured(scenario)
    nodes, cached = SlowNodes(runs), CachedExecutor(executor, BUDGET)
    slow = nodes.settings(nodes.instances)
    scenario = timed_on(scenario, override(scenario, slow))
    runs = [replace(run, settings=nodes.settings(sorted(run.node_cpu_s)) | run.settings) for run in runs]
    used = _spread(runs, _MOST_FITTED)
    spare = _spread([run for run in runs if run not in used], _MOST_CHECKED)
    problem, starts, way = set_up(scenario, used, cached)
    solution = solve(problem, starts)
    fitted = override(scenario, way | problem.settings(solution.place))

    comparisons = _compare(problem, solution, leave_out=not spare)
    checks = cached.run([run.scenario(fitted) for run in spare])
    comparisons += [Comparison(run, None, result) for run, result in zip(spare, checks, strict=True)]
    comparisons.sort(key=lambda each: runs.index(each.run))

    inputs = _inputs(problem, solution, scenario)
    inputs += [CalibratedInput(key=key, basis="fitted", value=value) for key, value in way.items()]
    inputs += [CalibratedInput(key=key, basis="measured") for key in [*measured, *slow]]
    error = max(_rms(fitted_errors(comparisons)), _rms(left_out_errors(comparisons) or [_UNTESTED_ERROR]), _LEAST_ERROR)
    record = Calibration.model_validate({"runs": len(used), "error": round(min(1, error), 2), "inputs": inputs})
    priors = {q.key: q.text(0) for q in problem.quantities} | {key: str(value_at(scenario, key)).lower() for key in way}
    excess = nodes.worst_excess if slow else 0
    return Fit(override(fitted, {"calibration": record}), comparisons, priors, len(cached), excess)


def _check_measured(scenario: Scenario) -> None:
    for key in scenario.calibration.measured if scenario.calibration else ():
        if value_at(scenario, key) is None:
            raise InputError(f"calibration.measured: the scenario has no {key}")


def _spread(runs: Sequence[Run], most: int) -> list[Run]:
    """The runs at so many points of each statement, evenly from the quickest to the slowest."""
    kept = set()
    for statement in {run.statement for run in runs}:
        own = sorted((run for run in runs if run.statement == statement), key=lambda run: run.elapsed_s)
        points = list(dict.fromkeys(run.point for run in own))
        kept |= {points[round(at)] for at in np.linspace(0, len(points) - 1, min(most, len(points)))}
    return [run for run in runs if run.point in kept]


def _compare(problem: Problem, solution: Surrogate, leave_out: bool) -> list[Comparison]:
    """Leaving a point out reuses the slopes to fit again without it, and then simulates it in full."""
    runs, left_out = problem.runs, {}
    if leave_out:
        trials = []
        for run in runs:
            repeats = [other for other in runs if other.point == run.point]
            if len({other.point for other in runs if other.statement == run.statement}) >= _FEWEST_TO_LEAVE_OUT:
                trials.append((run, solution.best(without=repeats)))
        left_out = {run: result for (run, _), result in zip(trials, problem.simulate(trials, rough=False), strict=True)}
    results = problem.results(solution.place, rough=False)
    return [Comparison(run, result, left_out.get(run)) for run, result in zip(runs, results, strict=True)]


def _inputs(problem: Problem, solution: Surrogate, scenario: Scenario) -> list[CalibratedInput]:
    covariance = solution.covariance()
    widths = np.sqrt(np.diag(covariance))
    correlations = (covariance / np.outer(widths, widths)).round(2) + 0.0  # adding zero turns -0.0 into 0.0
    timed = any("cpu_s" in run.measured for run in problem.runs)
    inputs = []
    for number, quantity in enumerate(problem.quantities):
        place, width = float(solution.place[number]), float(widths[number])
        learnt = width < _PINNED or abs(place) > 1
        direct = is_measured(quantity.key, scenario) or (timed and quantity.key.endswith("cpu_factor"))
        inputs.append(
            CalibratedInput(
                key=quantity.key,
                basis="measured" if direct else "fitted" if learnt else "assumed",
                value=quantity.text(place),
                fast=quantity.text(place - Z90 * width),
                slow=quantity.text(place + Z90 * width),
                correlations=tuple(np.trim_zeros(correlations[number, :number], "b").tolist()),
            )
        )
    return inputs


def _rms(errors: Sequence[float]) -> float:
    return math.sqrt(fmean(error**2 for error in errors))
