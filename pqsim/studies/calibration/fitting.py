"""The most probable quantities, given the priors and the runs: Gauss-Newton, on a budget of simulations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pqsim.model.result import Result
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.quantities import Quantity, is_felt, value_at
from pqsim.studies.calibration.runs import MEASURES, Run
from pqsim.studies.executor import Executor

Array = NDArray[np.float64]

_BUDGET = 120  # simulations, after which no third or later round of slopes is begun
_ROUNDS, _STEPS = 4, 3
_REACH = 1.5  # of one step, in standard deviations of the prior
_SMALL_GAIN = 0.3  # in chi-squared
_NUDGE = 0.12  # the change in a measure to aim for when taking a slope: well above a simulation's noise
_NOISE = 0.003
_MOST_BIAS = 0.2
_SLIGHT = 0.5  # of a measure's scatter, over a standard deviation of the prior


def is_fair(sketched: Result, full: Result) -> bool:
    """Whether a sketch is close enough to show what a change would do."""
    return math.isclose(sketched.elapsed_s, full.elapsed_s, rel_tol=_MOST_BIAS)


class Bench:
    """Simulates scenarios, none of them twice."""

    def __init__(self, executor: Executor) -> None:
        self._executor, self._progress = replace(executor, progress=self._advance), executor.progress
        self._results: dict[tuple[str, bool], Result] = {}

    def __len__(self) -> int:
        return len(self._results)

    def run(self, scenarios: Sequence[Scenario], rough: bool = False) -> list[Result]:
        names = [(scenario.model_dump_json(), rough) for scenario in scenarios]
        new = {name: scenario for name, scenario in zip(names, scenarios, strict=True) if name not in self._results}
        executor = self._executor.sketching() if rough else self._executor
        self._results.update(zip(new, list(executor.run(list(new.values()))), strict=True))
        return [self._results[name] for name in names]

    def _advance(self, done: int, total: int) -> None:
        """One count over all the batches. How many more there will be is a guess."""
        self._progress(len(self) + done, max(_BUDGET, len(self) + total + 10))


class Problem:
    """Runs to explain and quantities to move. A `place` has a number for each quantity, and the prior is at zero."""

    def __init__(self, scenario: Scenario, runs: Sequence[Run], quantities: Sequence[Quantity], bench: Bench) -> None:
        self.runs, self.quantities, self.bench = runs, quantities, bench
        self._scenarios = {run: run.scenario(scenario) for run in runs}
        self.rows = [(run, name) for run in runs for name in run.measured]
        self.lows, self.highs = np.array([quantity.bounds for quantity in quantities]).reshape(-1, 2).T
        # What a run set for itself, directly or by a variant, is known for that run.
        self._free = {
            run: {q.key for q in quantities if value_at(own, q.key) == value_at(scenario, q.key)} - run.settings.keys()
            for run, own in self._scenarios.items()
        }
        self.scatter = np.array([_scatter(run, name) for run, name in self.rows])
        self._bias: Array = np.zeros(len(self.rows))
        self._unsketchable: set[Run] = set()

    def settings(self, place: Array) -> dict[str, str]:
        return {q.key: q.text(at) for q, at in zip(self.quantities, place.tolist(), strict=True) if at}

    def simulate(self, trials: Sequence[tuple[Run, Array]], rough: bool = True) -> list[Result]:
        scenarios = [
            override(self._scenarios[run], {k: v for k, v in self.settings(place).items() if k in self._free[run]})
            for run, place in trials
        ]
        sketched = [rough and run not in self._unsketchable for run, _ in trials]
        results = {
            way: iter(self.bench.run([each for each, own in zip(scenarios, sketched, strict=True) if own == way], way))
            for way in set(sketched)
        }
        return [next(results[way]) for way in sketched]

    def results(self, place: Array, rough: bool = True) -> list[Result]:
        return self.simulate([(run, place) for run in self.runs], rough)

    def misses(self, place: Array) -> Array:
        """The logarithm of simulated over measured, for each of `rows`: by sketches, less their known bias."""
        return self._misses(self.results(place)) - self._bias

    def anchor(self, place: Array) -> None:
        """Learns how far sketches are from full simulations near a place, and stops sketching any run if too far."""
        full = self.results(place, rough=False)
        for run, sketched, result in zip(self.runs, self.results(place), full, strict=True):
            if not is_fair(sketched, result):
                self._unsketchable.add(run)
        self._bias = self._misses(self.results(place)) - self._misses(full)

    def cost(self, place: Array) -> float:
        return float(np.sum((self.misses(place) / self.scatter) ** 2) + place @ place)

    def slopes(self, place: Array, nudges: Array) -> Array:
        """How each miss changes with each quantity. One that is not nudged gets no slope."""
        nudges = np.where(place + nudges > self.highs, -nudges, nudges)
        results = self.results(place)
        trials = [
            (run, place + move * (q.key in self._free[run] and is_felt(q.key, self._scenarios[run], result)))
            for q, move in zip(self.quantities, np.diag(nudges), strict=True)
            for run, result in zip(self.runs, results, strict=True)
        ]
        nudged, count = self.simulate(trials), len(self.runs)
        changes = np.array([self._misses(nudged[n : n + count]) for n in range(0, len(nudged), count)]).T
        changes -= self._misses(results)[:, None]
        slopes = np.where(abs(changes) > _NOISE, changes, 0) / np.where(nudges, nudges, 1)
        # More of any quantity is slower, so a slope that says otherwise is noise.
        return np.asarray(np.where([[name == "elapsed_s"] for _, name in self.rows], slopes.clip(min=0), slopes))

    def step(self, place: Array, slopes: Array, reach: float, without: Sequence[Run] = ()) -> Array:
        """The best place within reach if the slopes held, with no regard for some runs."""
        from scipy.optimize import lsq_linear

        weights = np.array([run not in without for run, _ in self.rows]) / self.scatter
        matrix = np.vstack([slopes * weights[:, None], np.eye(len(place))])
        wanted = np.concatenate([(slopes @ place - self.misses(place)) * weights, np.zeros(len(place))])
        bounds = np.maximum(self.lows, place - reach), np.minimum(self.highs, place + reach)
        return np.asarray(lsq_linear(matrix, wanted, bounds, method="bvls").x.round(6))

    def _misses(self, results: Sequence[Result]) -> Array:
        by_run = dict(zip(self.runs, results, strict=True))
        return np.array(
            [
                math.log((MEASURES[name].of(by_run[run]) + floor) / (run.measured[name] + floor))
                for run, name in self.rows
                for floor in [_floor(run, name)]
            ]
        )


@dataclass(frozen=True)
class Solution:
    place: Array
    slopes: Array
    covariance: Array


def solve(problem: Problem, starts: Sequence[Array]) -> Solution:
    """Slopes cost a sketch for each run and quantity, so each set is used for several steps."""
    problem.anchor(np.zeros(len(problem.quantities)))
    place = min((start.clip(problem.lows, problem.highs) for start in starts), key=problem.cost)
    nudges = np.array([0.1 if q.key.endswith("cpu_factor") else 1 for q in problem.quantities])
    slopes = np.zeros((len(problem.rows), len(place)))
    for number in range(_ROUNDS):
        before = place
        slopes = np.where(nudges, problem.slopes(place, nudges), slopes)
        place = _descend(problem, place, slopes)
        problem.anchor(place)
        if number and (abs(place - before).max() < 0.3 or len(problem.bench) > _BUDGET):
            break
        nudges = (_NUDGE / abs(slopes).max(axis=0).clip(min=1e-9)).clip(0.1, 1)
        # A slope that was slight is not worth taking again, unless the place was far from where it is now.
        slight = abs(slopes / problem.scatter[:, None]).max(axis=0) < _SLIGHT
        nudges[slight & (abs(place - before).max() < _REACH)] = 0
    weighted = slopes / problem.scatter[:, None]
    # Runs that the model cannot match say less than their scatter suggests.
    misfit = max(1.0, float(np.mean((problem.misses(place) / problem.scatter) ** 2)))
    return Solution(place, slopes, np.linalg.inv(weighted.T @ weighted / misfit + np.eye(len(place))))


def _descend(problem: Problem, place: Array, slopes: Array) -> Array:
    reach = _REACH
    for _ in range(_STEPS):
        trial = problem.step(place, slopes, reach)
        move = trial - place
        expected = problem.misses(place) + slopes @ move
        if problem.cost(place) - np.sum((expected / problem.scatter) ** 2) - trial @ trial < _SMALL_GAIN:
            break
        # Broyden's update: what the step showed corrects the slopes along it, for nothing.
        slopes = slopes + np.outer(problem.misses(trial) - expected, move) / (move @ move) * (slopes != 0)
        if problem.cost(trial) < problem.cost(place):
            place = trial
        else:
            reach = float(abs(move).max()) / 2
    return place


def _floor(run: Run, name: str) -> float:
    """Keeps a measure that is next to nothing, such as no spill, from counting for everything."""
    return {"temp_written_bytes": 2**16, "io_wait_s": 0.1 * run.measured.get("cpu_s", run.elapsed_s)}.get(name, 1e-9)


def _scatter(run: Run, name: str) -> float:
    return math.hypot(MEASURES[name].scatter, run.rounding.get(name, 0) / 2 / (run.measured[name] + _floor(run, name)))
