"""The most probable quantities, given the priors and the runs, on a budget of simulations.

Times are nearly linear in costs, so one simulation for each quantity gives a stand-in for the simulator that holds
over long distances. The search is done on that, and each of its answers is then checked by a simulation.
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
_REACH = 3.0  # of one step, in standard deviations of the prior
_RETREAT = 0.7  # of the reach, after a step that did no good
_BLAMELESS = 0.1  # of the longest move in that step
_SETTLED = 0.3  # a round that moves no quantity further, in the same unit, is the last
_TOO_SHORT = 0.02  # a step that changes a measure by less shows mostly noise
_SMALL_GAIN = 0.3  # in chi-squared
_NUDGE = 0.12  # the change in a measure to aim for when taking a slope: well above a simulation's noise
_SLIGHT = 0.5  # of a measure's scatter, over a standard deviation of the prior
_FAITH = 3  # in the stated scatter, as so many measurements' worth


@dataclass(frozen=True)
class Tangent:
    """The stand-in for the simulator near a place: each of the problem's ratios, linear in each quantity's burden."""

    problem: Problem
    place: Array
    ratios: Array
    slopes: Array

    def misses(self, place: Array) -> Array:
        ratios = self.ratios + self.slopes @ (self.problem.burdens(place) - self.problem.burdens(self.place))
        return self.problem.misses(np.maximum(ratios, self.ratios / 10))

    def effects(self, moves: Array) -> Array:
        """On each miss, of moving each quantity alone, for each unit of its move."""
        here = self.misses(self.place)
        return np.array([self.misses(self.place + move) - here for move in np.diag(moves)]).T / moves

    def cost(self, place: Array) -> float:
        return _cost(self.misses(place), place)

    def best(self, reach: Array | float = math.inf, without: Collection[Run] = ()) -> Array:
        """The most probable place within reach, with no regard for some runs."""
        from scipy.optimize import least_squares

        problem = self.problem
        heeded = np.array([run not in without for run, _ in problem.rows])
        bounds = np.maximum(problem.lows, self.place - reach), np.minimum(problem.highs, self.place + reach)
        # Near nothing, a long tail has too little slope to show what lies along it.
        leaps = np.diag([2.0 if quantity.tail else 0.0 for quantity in problem.quantities])
        fits = [
            least_squares(lambda at: _residuals(self.misses(at)[heeded], at), start, bounds=bounds, ftol=1e-4)
            for start in np.unique(np.vstack([self.place, self.place + leaps]).clip(*bounds), axis=0)
        ]
        place = min(fits, key=lambda fit: fit.cost).x
        return np.where(abs(place) < 0.005, 0, place.round(4))

    def moved(self, place: Array) -> "Tangent":
        """The same slopes, from a simulation somewhere else."""
        return replace(self, place=place, ratios=self.problem.ratios(place))

    def corrected(self, trial: "Tangent") -> "Tangent":
        """With the slopes that led to a trial bent to match it, each in proportion to its part in the step."""
        step = self.problem.burdens(trial.place) - self.problem.burdens(self.place)
        surprise = trial.ratios - self.ratios - self.slopes @ step
        parts = abs(self.slopes) @ abs(step) + _TOO_SHORT
        return replace(self, slopes=self.slopes + (surprise / parts)[:, None] * abs(self.slopes) * np.sign(step))

    def covariance(self) -> Array:
        """Of the places that the runs allow. Slopes are taken out to the end of each range, since tails curve."""
        here = self.misses(self.place)
        misfit = max(1.0, (float(here @ here) + _FAITH) / (len(here) + _FAITH))
        widths = np.ones(len(self.place))
        for _ in range(4):
            effects = self.effects(Z90 * widths)
            covariance = np.linalg.inv(effects.T @ effects / misfit + np.eye(len(widths)))
            widths = np.sqrt(widths * np.sqrt(np.diag(covariance)))
        return np.asarray(covariance)


def solve(problem: Problem, starts: Sequence[Array]) -> Tangent:
    """Slopes cost a sketch for each run and quantity, so each set is used for several steps."""
    problem.anchor(np.zeros(len(problem.quantities)))
    places = [start.clip(problem.lows, problem.highs) for start in starts]
    place = min(places, key=lambda at: _cost(problem.misses(problem.ratios(at)), at))
    tangent = Tangent(problem, place, problem.ratios(place), np.zeros((len(problem.rows), len(place))))
    nudges, widest = np.array([(each.first_nudge, each.widest_nudge) for each in problem.quantities]).reshape(-1, 2).T
    checked: list[Tangent] = []
    for number in range(_ROUNDS):
        before = tangent.place
        if number < 2:  # the start may be far from the answer, and the next place is not
            problem.gauge_noise(before)
        tangent = _descend(_with_slopes(tangent, nudges))
        place = tangent.place
        problem.anchor(place)
        checked.append(tangent := tangent.moved(place))
        moved = abs(place - before).max()
        if number and (moved < _SETTLED or len(problem.bench) > BUDGET):
            break
        effects = abs(tangent.effects(widest))
        nudges = (_NUDGE / (effects * problem.scatter[:, None]).max(axis=0).clip(min=1e-9)).clip(0.1, widest)
        # A slope that was slight is not worth taking again, unless the place was far from where it is now.
        nudges[(effects.max(axis=0) < _SLIGHT) & (moved < _REACH / 2)] = 0
    return min(checked, key=lambda each: each.cost(each.place))


def _with_slopes(tangent: Tangent, nudges: Array) -> Tangent:
    """A quantity that is not nudged keeps the slopes that it had."""
    problem, place = tangent.problem, tangent.place
    nudges = np.where(place + nudges > problem.highs, -nudges, nudges)
    added = np.where(nudges, problem.burdens(place + nudges) - problem.burdens(place), 1)
    return replace(tangent, slopes=np.where(nudges, problem.changes(place, nudges) / added, tangent.slopes))


def _descend(tangent: Tangent) -> Tangent:
    reach = np.full(len(tangent.place), _REACH)
    for _ in range(_STEPS):
        here, place = tangent.cost(tangent.place), tangent.best(reach)
        if here - tangent.cost(place) < _SMALL_GAIN:
            break
        trial = tangent.moved(place)
        if trial.cost(place) < here:
            tangent = trial
        else:
            # What hardly moved is not to blame, and may yet do what the rest could not.
            moves = abs(place - tangent.place)
            reach = np.where(moves > _BLAMELESS * moves.max(), np.minimum(reach, moves.max() * _RETREAT), reach)
            tangent = tangent.corrected(trial)
    return tangent


def _residuals(misses: Array, place: Array) -> Array:
    """Student's t with one scale for all: runs that the model cannot match say less than their scatter suggests."""
    total = float(misses @ misses) + 1e-12
    return np.concatenate([misses * math.sqrt((len(misses) + _FAITH) * math.log1p(total / _FAITH) / total), place])


def _cost(misses: Array, place: Array) -> float:
    return float(np.sum(_residuals(misses, place) ** 2))
