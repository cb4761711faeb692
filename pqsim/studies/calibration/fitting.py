"""Least squares with priors (a maximum a posteriori fit), which moves only the quantities that the runs need.

1. A finite difference for each quantity gives a surrogate for the simulator, which costs nothing to evaluate.
2. Forward selection on the surrogate picks the quantities to move. The rest stay at their priors.
3. scipy's `least_squares` fits those to the simulator, with the surrogate's slopes as its Jacobian.

A *score* is a z-score: standard deviations from the prior's centre. A *row* is one measure of one run, and its
*residual* is the logarithm of simulated over measured, in units of the scatter that even a right model would show.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pqsim.model.result import Result
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.guesses import could_affect
from pqsim.studies.calibration.quantities import Quantity, value_at
from pqsim.studies.calibration.ranges import Array
from pqsim.studies.calibration.runs import MEASURES, SCATTER, Run
from pqsim.studies.running.executor import CachedExecutor

_ROUNDS = 2  # of the three steps, at most
_MOST_EVALUATIONS = 5  # of the simulator by the optimiser, in a round
_LEAST_GAIN = 2  # in chi-squared, for one more quantity to be moved: Akaike's criterion
_OUTLIER = 3  # standard deviations, past which a residual or a score counts by its size and not by its square
_NOISE = 0.005  # a smaller change in a sketch shows no slope
_NO_SPILL_BYTES = 2**16  # added to temp, so that a run without any has a logarithm


class Problem:
    """Runs to explain, quantities to move, and what the simulator makes of each choice of scores."""

    def __init__(
        self, scenario: Scenario, runs: Sequence[Run], quantities: Sequence[Quantity], cached: CachedExecutor
    ) -> None:
        self.runs = runs
        self.quantities = quantities
        self.rows = [(run, name) for run in runs for name in run.measured if name in SCATTER]
        self.scatter = np.array([_scatter(run, name) for run, name in self.rows])
        self.bounds = np.array([each.bounds for each in quantities]).reshape(-1, 2).T
        self._widths = np.array([abs(each.kind.width) for each in quantities])
        self._bias: Array = np.ones(len(self.rows))
        self._cached = cached
        self._scenarios = {run: run.scenario(scenario) for run in runs}
        # What a run set for itself, directly or by a variant, is known for that run.
        self._movable_keys = {
            run: {each.key for each in quantities if value_at(own, each.key) == each.prior} - run.settings.keys()
            for run, own in self._scenarios.items()
        }

    def settings(self, scores: Array) -> dict[str, str]:
        pairs = zip(self.quantities, scores.tolist(), strict=True)
        return {each.key: each.text(score) for each, score in pairs if score}

    def simulate(self, trials: Sequence[tuple[Run, Array]], rough: bool = False) -> list[Result]:
        scenarios = []
        for run, scores in trials:
            settings = {key: text for key, text in self.settings(scores).items() if key in self._movable_keys[run]}
            scenarios.append(override(self._scenarios[run], settings))
        return self._cached.run(scenarios, rough=rough)

    def results(self, scores: Array, rough: bool = False) -> list[Result]:
        return self.simulate([(run, scores) for run in self.runs], rough)

    def ratios(self, results: Sequence[Result]) -> Array:
        """Simulated over measured, for each row, from a result for each run."""
        by_run = dict(zip(self.runs, results, strict=True))
        return np.array([_size(name, MEASURES[name](by_run[run])) / _measured(run, name) for run, name in self.rows])

    def estimate(self, scores: Array) -> Array:
        """The ratios from sketches (rough, quick simulations), corrected for their bias."""
        return self.ratios(self.results(scores, rough=True)) / self._bias

    def correct_bias(self, scores: Array) -> None:
        """Measures the ratio of sketches to full simulations, which holds for nearby scores too."""
        self._bias = self.ratios(self.results(scores, rough=True)) / self.ratios(self.results(scores))

    def residuals(self, ratios: Array) -> Array:
        return np.asarray(np.log(ratios) / self.scatter)

    def demands(self, scores: Array) -> Array:
        """Each quantity on a scale on which times are nearly linear: for a speed, its inverse."""
        return np.asarray(np.exp(self._widths * scores))

    def surrogate(self, scores: Array) -> "Surrogate":
        """Finite differences: a sketch for each run and each quantity that could affect it."""
        # Each step is large enough to show above a sketch's noise: 28%, or far out for what starts at zero.
        steps = np.array([_step(each, score) for each, score in zip(self.quantities, scores.tolist(), strict=True)])
        sketches = self.results(scores, rough=True)
        trials = [
            (run, scores + move if self._could_affect(run, each, sketch) else scores)
            for each, move in zip(self.quantities, np.diag(steps), strict=True)
            for run, sketch in zip(self.runs, sketches, strict=True)
        ]
        stepped = self.simulate(trials, rough=True)
        count = len(self.runs)
        by_quantity = [self.ratios(stepped[at : at + count]) for at in range(0, len(stepped), count)]
        changes = np.reshape(by_quantity, (len(steps), len(self.rows))).T
        changes = changes / self.ratios(sketches)[:, None] - 1
        # A higher score is always slower, so a change the other way is noise too.
        changes[changes * np.sign(steps) < _NOISE] = 0
        ratios = self.estimate(scores)
        slopes = changes * ratios[:, None] / (self.demands(scores + steps) - self.demands(scores))
        return Surrogate(self, scores, ratios, slopes)

    def _could_affect(self, run: Run, each: Quantity, result: Result) -> bool:
        return each.key in self._movable_keys[run] and could_affect(each, self._scenarios[run], result)


class Solution(NamedTuple):
    scores: Array
    free: list[int]
    """The numbers of the quantities that were moved."""
    cost: float


@dataclass(frozen=True)
class Surrogate:
    """The simulator near some scores: each row's ratio, linear in each quantity's demand."""

    problem: Problem
    scores: Array
    ratios: Array
    slopes: Array

    def residuals(self, scores: Array) -> Array:
        demands = self.problem.demands
        ratios = self.ratios + self.slopes @ (demands(scores) - demands(self.scores))
        return self.problem.residuals(np.maximum(ratios, self.ratios / 100))

    def jacobian(self, scores: Array, steps: Array | float = 0.01) -> Array:
        here = self.residuals(scores)
        changes = np.array([self.residuals(scores + move) - here for move in np.eye(len(scores)) * steps])
        return np.asarray(changes.T / steps)

    def select(self, required: Sequence[int], without: Collection[Run] = ()) -> Solution:
        """Forward selection: adds the quantity that helps most, while one helps enough and the runs can pin it down."""
        included = np.array([run not in without for run, _ in self.problem.rows])
        measurements = len({(run.point, name) for run, name in self.problem.rows if run not in without})
        candidates = np.flatnonzero(self.slopes[included].any(axis=0)).tolist()

        def fit(free: list[int], start: Array) -> Solution:
            # A quantity whose prior is near zero has almost no gradient there, so start at +2 standard deviations.
            if free and self.problem.quantities[free[-1]].starts_near_zero:
                start = start + 2 * (np.arange(len(start)) == free[-1])
            return _least_squares(self.problem, lambda scores: self.residuals(scores)[included], free, start)

        best = fit(list(required), self.scores)
        while len(best.free) < measurements:
            rivals = [fit([*best.free, number], best.scores) for number in candidates if number not in best.free]
            rival = min(rivals, key=lambda each: each.cost, default=best)
            if rival.cost > best.cost - _LEAST_GAIN:
                break
            best = rival
        return best

    def covariance(self, solution: Solution) -> Array:
        """Of all the scores, moved or not, by Laplace's approximation. A poor fit widens it."""
        residuals = self.residuals(solution.scores)
        misfit = max(1.0, float(np.mean(residuals**2)))
        # A quantity that was not moved may lie anywhere in its prior, so its finite-difference step is a whole one.
        steps = np.where(np.isin(np.arange(len(self.scores)), solution.free), 0.1, 1)
        jacobian = self.jacobian(solution.scores, steps)
        return np.asarray(np.linalg.inv(jacobian.T @ jacobian / misfit + np.eye(len(steps))))


def solve(problem: Problem, starts: Sequence[Array], required: Sequence[int]) -> tuple[Solution, Surrogate]:
    """The best fit, and a surrogate that passes through it. `required` quantities are moved whatever they gain."""
    problem.correct_bias(np.zeros(len(problem.quantities)))
    scores = min(starts, key=lambda at: _cost(problem.residuals(problem.estimate(at)), at))
    surrogate = problem.surrogate(scores)
    slopes_from = scores
    fits = []
    for number in range(_ROUNDS):
        if number and np.abs(scores - slopes_from).max() > 1:
            surrogate = problem.surrogate(scores)
        guess = surrogate.select(required)
        scores = _least_squares(
            problem, lambda at: problem.residuals(problem.estimate(at)), guess.free, guess.scores, surrogate.jacobian
        ).scores
        problem.correct_bias(scores)
        surrogate = replace(surrogate, scores=scores, ratios=problem.estimate(scores))
        residuals = surrogate.residuals(scores)
        fits.append((Solution(scores, guess.free, _cost(residuals, scores)), surrogate))
        if np.mean(residuals**2) < 1:  # as close as the scatter allows
            break
    return min(fits, key=lambda fit: fit[0].cost)


def _least_squares(
    problem: Problem,
    residuals: Callable[[Array], Array],
    free: list[int],
    start: Array,
    jacobian: Callable[[Array], Array] | None = None,
) -> Solution:
    """Moves the `free` scores, with all others at their priors. Each free score is a residual too: its prior's."""
    from scipy.optimize import least_squares

    def all_scores(own: Array) -> Array:
        scores = np.zeros(len(start))
        scores[free] = own
        return scores

    own = start[free].clip(*problem.bounds[:, free])
    if free:
        own = least_squares(
            lambda own: np.concatenate([residuals(all_scores(own)), own]),
            own,
            (lambda own: np.vstack([jacobian(all_scores(own))[:, free], np.eye(len(free))])) if jacobian else "2-point",
            bounds=problem.bounds[:, free],
            loss="soft_l1",
            f_scale=_OUTLIER,
            ftol=0.01 if jacobian else 1e-4,
            max_nfev=_MOST_EVALUATIONS if jacobian else None,
        ).x
    return Solution(all_scores(own), free, _cost(residuals(all_scores(own)), own))


def _cost(residuals: Array, scores: Array) -> float:
    """Chi-squared under the soft L1 loss, as `least_squares` computes it."""
    squares = (np.concatenate([residuals, scores]) / _OUTLIER) ** 2
    return float(2 * _OUTLIER**2 * np.sum(np.sqrt(1 + squares) - 1))


def _step(each: Quantity, score: float) -> float:
    """The finite-difference step, in scores. It is negative where a step up would pass the bound."""
    step = max(2 - score, 0.5) if each.starts_near_zero else 0.25 / abs(each.kind.width)
    return step if score + step <= each.bounds[1] else -min(step, score - each.bounds[0])


def _size(name: str, amount: float) -> float:
    return amount + (_NO_SPILL_BYTES if name == "temp_written_bytes" else 1e-9)


def _measured(run: Run, name: str) -> float:
    return _size(name, run.measured[name])


def _scatter(run: Run, name: str) -> float:
    return math.hypot(SCATTER[name], run.tolerance.get(name, 0) / _measured(run, name))
