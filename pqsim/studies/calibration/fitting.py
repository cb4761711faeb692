"""The most probable quantities, given the priors and the runs, on a budget of simulations.

Times are nearly linear in costs, so one simulation for each quantity gives a linear surrogate that holds
over long distances. A trust-region search is done on that, and each of its answers is then checked by a simulation.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pqsim.studies.calibration.problem import Array, Problem
from pqsim.studies.calibration.runs import Run

Z90 = 1.645
"""Standard deviations either way that hold 90%."""

BUDGET = 120
"""Simulations, after which no third or later round of slopes is begun."""

_ROUNDS, _STEPS = 4, 5
_TRUST_RADIUS = 3.0  # in standard deviations of the prior
_RETREAT = 0.7  # of the trust radius, after a step that did no good
_BLAMELESS = 0.1  # of the longest move in that step
_SETTLED = 0.3  # a round that moves no quantity further, in the same unit, is the last
_TOO_SHORT = 0.02  # a step that changes a measure by less shows mostly noise
_SMALL_GAIN = 0.3  # in chi-squared
_DIFFERENCE = 0.12  # the change in a measure to aim for when taking a slope: well above a simulation's noise
_SLIGHT = 0.5  # of a measure's scatter, over a standard deviation of the prior
_FAITH = 3  # in the stated scatter, as so many measurements' worth


@dataclass(frozen=True)
class Surrogate:
    """The simulator near a place: each of the problem's ratios, linear in each quantity's burden."""

    problem: Problem
    place: Array
    ratios: Array
    slopes: Array

    def residuals(self, place: Array) -> Array:
        ratios = self.ratios + self.slopes @ (self.problem.burdens(place) - self.problem.burdens(self.place))
        return self.problem.residuals(np.maximum(ratios, self.ratios / 10))

    def effects(self, moves: Array) -> Array:
        """On each residual, of moving each quantity alone, for each unit of its move."""
        here = self.residuals(self.place)
        return np.array([self.residuals(self.place + move) - here for move in np.diag(moves)]).T / moves

    def cost(self, place: Array) -> float:
        return _cost(self.residuals(place), place)

    def best(self, radius: Array | float = math.inf, without: Collection[Run] = ()) -> Array:
        """The most probable place within the trust radius, with no regard for some runs."""
        from scipy.optimize import least_squares

        problem = self.problem
        heeded = np.array([run not in without for run, _ in problem.rows])
        bounds = np.maximum(problem.lows, self.place - radius), np.minimum(problem.highs, self.place + radius)
        # A heavy-tailed parameter has almost no gradient near zero, so also start from +2 standard deviations.
        leaps = np.diag([2.0 if quantity.tail else 0.0 for quantity in problem.quantities])
        fits = [
            least_squares(lambda at: _robust(self.residuals(at)[heeded], at), start, bounds=bounds, ftol=1e-4)
            for start in np.unique(np.vstack([self.place, self.place + leaps]).clip(*bounds), axis=0)
        ]
        place = min(fits, key=lambda fit: fit.cost).x
        return np.where(abs(place) < 0.005, 0, place.round(4))

    def moved(self, place: Array) -> "Surrogate":
        """The same slopes, from a simulation somewhere else."""
        return replace(self, place=place, ratios=self.problem.ratios(place))

    def corrected(self, trial: "Surrogate") -> "Surrogate":
        """With the slopes that led to a trial bent to match it, each in proportion to its part in the step."""
        step = self.problem.burdens(trial.place) - self.problem.burdens(self.place)
        surprise = trial.ratios - self.ratios - self.slopes @ step
        parts = abs(self.slopes) @ abs(step) + _TOO_SHORT
        return replace(self, slopes=self.slopes + (surprise / parts)[:, None] * abs(self.slopes) * np.sign(step))

    def covariance(self) -> Array:
        """Of the places that the runs allow. Slopes are taken out to the end of each range, since tails curve."""
        here = self.residuals(self.place)
        misfit = max(1.0, (float(here @ here) + _FAITH) / (len(here) + _FAITH))
        widths = np.ones(len(self.place))
        for _ in range(4):
            effects = self.effects(Z90 * widths)
            covariance = np.linalg.inv(effects.T @ effects / misfit + np.eye(len(widths)))
            widths = np.sqrt(widths * np.sqrt(np.diag(covariance)))
        return np.asarray(covariance)


def solve(problem: Problem, starts: Sequence[Array]) -> Surrogate:
    """Slopes cost a sketch for each run and quantity, so each set is used for several steps."""
    problem.anchor(np.zeros(len(problem.quantities)))
    places = [start.clip(problem.lows, problem.highs) for start in starts]
    place = min(places, key=lambda at: _cost(problem.residuals(problem.ratios(at)), at))
    surrogate = Surrogate(problem, place, problem.ratios(place), np.zeros((len(problem.rows), len(place))))
    steps, widest = np.array([(each.first_step, each.widest_step) for each in problem.quantities]).reshape(-1, 2).T
    checked: list[Surrogate] = []
    for number in range(_ROUNDS):
        before = surrogate.place
        if number < 2:  # the start may be far from the answer, and the next place is not
            problem.gauge_noise(before)
        surrogate = _descend(_with_slopes(surrogate, steps))
        place = surrogate.place
        problem.anchor(place)
        checked.append(surrogate := surrogate.moved(place))
        moved = abs(place - before).max()
        if number and (moved < _SETTLED or len(problem.cached) > BUDGET):
            break
        effects = abs(surrogate.effects(widest))
        steps = (_DIFFERENCE / (effects * problem.scatter[:, None]).max(axis=0).clip(min=1e-9)).clip(0.1, widest)
        # A slope that was slight is not worth taking again, unless the place was far from where it is now.
        steps[(effects.max(axis=0) < _SLIGHT) & (moved < _TRUST_RADIUS / 2)] = 0
    return min(checked, key=lambda each: each.cost(each.place))


def _with_slopes(surrogate: Surrogate, steps: Array) -> Surrogate:
    """A quantity whose finite-difference step is 0 keeps the slopes that it had."""
    problem, place = surrogate.problem, surrogate.place
    steps = np.where(place + steps > problem.highs, -steps, steps)
    added = np.where(steps, problem.burdens(place + steps) - problem.burdens(place), 1)
    return replace(surrogate, slopes=np.where(steps, problem.changes(place, steps) / added, surrogate.slopes))


def _descend(surrogate: Surrogate) -> Surrogate:
    radius = np.full(len(surrogate.place), _TRUST_RADIUS)
    for _ in range(_STEPS):
        here, place = surrogate.cost(surrogate.place), surrogate.best(radius)
        if here - surrogate.cost(place) < _SMALL_GAIN:
            break
        trial = surrogate.moved(place)
        if trial.cost(place) < here:
            surrogate = trial
        else:
            # What hardly moved is not to blame, and may yet do what the rest could not.
            moves = abs(place - surrogate.place)
            radius = np.where(moves > _BLAMELESS * moves.max(), np.minimum(radius, moves.max() * _RETREAT), radius)
            surrogate = surrogate.corrected(trial)
    return surrogate


def _robust(residuals: Array, place: Array) -> Array:
    """Student's t with one scale for all: runs that the model cannot match say less than their scatter suggests."""
    total = float(residuals @ residuals) + 1e-12
    return np.concatenate(
        [residuals * math.sqrt((len(residuals) + _FAITH) * math.log1p(total / _FAITH) / total), place]
    )


def _cost(residuals: Array, place: Array) -> float:
    return float(np.sum(_robust(residuals, place) ** 2))
