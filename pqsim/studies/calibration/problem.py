"""Runs to explain, quantities to move, and what the simulation makes of each choice of them."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pqsim.model.result import Result
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.quantities import Quantity, is_felt, value_at
from pqsim.studies.calibration.runs import MEASURES, Run
from pqsim.studies.running.cached_executor import CachedExecutor

Array = NDArray[np.float64]

_LEAST_NOISE, _MOST_BIAS = 0.003, 0.2  # of a sketch
_OUTLYING = 3  # scatters, beyond which a residual in I/O wait counts for less and less
# Of CPU time; a guess. Read-ahead hides all I/O wait in a simulation that the CPUs limit. In truth some is left: slow
# reads, the first of each extent, and the calls themselves. It says nothing of how near the storage is to full.
_STRAY_IO_WAIT = 0.05


def is_fair(sketched: Result, full: Result) -> bool:
    """Whether a sketch is close enough to show what a change would do."""
    return math.isclose(sketched.elapsed_s, full.elapsed_s, rel_tol=_MOST_BIAS)


class Problem:
    """The words that the fit is written in:

    - a *place* gives each quantity a value, in standard deviations from its prior;
    - `rows` are the figures that were measured, each a run and a measure;
    - a *ratio* is a row's simulated figure over its measured one;
    - a *residual* is the logarithm of a ratio, in units of the scatter that even a right model would show;
    - a *sketch* is a rough simulation of a run: quick, and biased alike at nearby places.
    """

    def __init__(
        self, scenario: Scenario, runs: Sequence[Run], quantities: Sequence[Quantity], cached: CachedExecutor
    ) -> None:
        self.runs, self.quantities, self.cached = runs, quantities, cached
        self._scenarios = {run: run.scenario(scenario) for run in runs}
        self.rows = [(run, name) for run in runs for name in run.measured]
        self.lows, self.highs = np.array([quantity.bounds for quantity in quantities]).reshape(-1, 2).T
        # What a run set for itself, directly or by a variant, is known for that run.
        self._free = {
            run: {q.key for q in quantities if value_at(own, q.key) == value_at(scenario, q.key)} - run.settings.keys()
            for run, own in self._scenarios.items()
        }
        self.scatter = np.array([_scatter(run, name) for run, name in self.rows])
        self.is_io_wait = np.array([name == "io_wait_s" for _, name in self.rows])
        self._bias: Array = np.ones(len(self.rows))
        self._noise: Array = np.full(len(self.rows), _LEAST_NOISE)
        self._unsketchable: set[Run] = set()

    def settings(self, place: Array) -> dict[str, str]:
        return {q.key: q.text(at) for q, at in zip(self.quantities, place.tolist(), strict=True) if at}

    def burdens(self, place: Array) -> Array:
        return np.array([q.burden(at) for q, at in zip(self.quantities, place.tolist(), strict=True)])

    def simulate(self, trials: Sequence[tuple[Run, Array]], rough: bool = True, later_seed: int = 0) -> list[Result]:
        scenarios = [
            override(self._scenarios[run], {k: v for k, v in self.settings(place).items() if k in self._free[run]})
            for run, place in trials
        ]
        sketched = [rough and run not in self._unsketchable for run, _ in trials]
        batches = {way: [each for each, own in zip(scenarios, sketched, strict=True) if own == way] for way in sketched}
        results = {way: iter(self.cached.run(batch, later_seed, rough=way)) for way, batch in batches.items()}
        return [next(results[way]) for way in sketched]

    def results(self, place: Array, rough: bool = True) -> list[Result]:
        return self.simulate([(run, place) for run in self.runs], rough)

    def ratios(self, place: Array) -> Array:
        """Simulated over measured, for each of `rows`: by sketches, less their known bias."""
        return self._ratios(self.results(place)) / self._bias

    def residuals(self, ratios: Array) -> Array:
        """In units of each measure's scatter. I/O wait can be far out for reasons that leave the times right."""
        residuals = np.log(ratios) / self.scatter
        return np.asarray(np.where(self.is_io_wait, _OUTLYING * np.arcsinh(residuals / _OUTLYING), residuals))

    def anchor(self, place: Array) -> None:
        """Learns how far sketches are from full simulations near a place, and stops sketching any run if too far."""
        full = self.results(place, rough=False)
        for run, sketched, result in zip(self.runs, self.results(place), full, strict=True):
            if not is_fair(sketched, result):
                self._unsketchable.add(run)
        self._bias = self._ratios(self.results(place)) / self._ratios(full)

    def gauge_noise(self, place: Array) -> None:
        """Learns how far sketches near a place differ by chance alone. A change within that shows no slope."""
        trials = [(run, place) for run in self.runs]
        ratios = [self._ratios(self.simulate(trials, later_seed=seed)) for seed in range(3)]
        self._noise = np.maximum(_LEAST_NOISE, 2 * np.std(np.log(ratios), axis=0, ddof=1))

    def changes(self, place: Array, steps: Array) -> Array:
        """What each quantity's finite-difference step, alone, adds to each ratio."""
        results = self.results(place)
        trials = [
            (run, place + move if q.key in self._free[run] and is_felt(q.key, self._scenarios[run], result) else place)
            for q, move in zip(self.quantities, np.diag(steps), strict=True)
            for run, result in zip(self.runs, results, strict=True)
        ]
        stepped, count = self.simulate(trials), len(self.runs)
        shares = np.array([self._ratios(stepped[n : n + count]) for n in range(0, len(stepped), count)]).T
        shares = shares / self._ratios(results)[:, None] - 1
        # More of any quantity is slower, so a change that says otherwise is noise.
        is_backward = np.array([[name == "elapsed_s"] for _, name in self.rows]) & (shares * steps < 0)
        return np.where(is_backward | (abs(shares) < self._noise[:, None]), 0, shares) * self.ratios(place)[:, None]

    def _ratios(self, results: Sequence[Result]) -> Array:
        by_run = dict(zip(self.runs, results, strict=True))
        return np.array([_ratio(run, name, by_run[run]) for run, name in self.rows])


def _ratio(run: Run, name: str, result: Result) -> float:
    floor = _floor(run, name)
    return (MEASURES[name].of(result) + floor) / (run.measured[name] + floor)


def _floor(run: Run, name: str) -> float:
    """Keeps a measure that is next to nothing, such as no spill, from counting for everything."""
    return {"temp_written_bytes": 2**16, "io_wait_s": 0.1 * _work_s(run)}.get(name, 1e-9)


def _scatter(run: Run, name: str) -> float:
    size = run.measured[name] + _floor(run, name)
    stray = _STRAY_IO_WAIT * _work_s(run) / size if name == "io_wait_s" else 0
    return math.hypot(max(MEASURES[name].scatter, stray), run.leeway.get(name, 0) / size)


def _work_s(run: Run) -> float:
    return run.measured.get("cpu_s", run.elapsed_s)
