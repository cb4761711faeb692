"""Figures from response times, each with its interval at 95% confidence.

The times are cut into batches: each run is one, or several if the runs are few. A figure's variance is that of the
batches' influences on it. A batch is compared with its like in the other runs, or with the next if there are none, so
that a change of load is not taken for chance. First, regression on a job's control variates takes out the chance that
they explain.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pqsim.model.summary.controls import Controls, explained, part_numbers
from pqsim.model.workload.times import BATCHES, ITSELF, Column, Times, joined

_FEWEST_DEGREES = 8  # of freedom, past which Student's t gains little
_PARTS = range(4, 17)  # of a batch, for the regression, which needs more points than there are batches
_EXECUTIONS_IN_A_PART = 50  # with fewer, much of a start's effect would fall in the next part


class Interval(NamedTuple):
    value: float
    margin: float  # either way

    def widened(self, share: float) -> "Interval":
        """By an independent error, of this share of the value."""
        return Interval(self.value, math.hypot(self.margin, share * self.value))


class _Chance(NamedTuple):
    explained: float  # by the controls, and so to be taken off the figure
    margin: float  # for the rest


def student(batches: int) -> float:
    """Student's t at 97.5%, to within a few percent from two degrees of freedom up."""
    return 1.96 + 2.4 / (batches - 1) + 4 / (batches - 1) ** 2


def across(values: Sequence[float]) -> Interval:
    """The mean of independent values."""
    margin = student(len(values)) * np.std(values, ddof=1) / math.sqrt(len(values)) if len(values) > 1 else 0
    return Interval(float(np.mean(values)), float(margin))


def slices_for(runs: int) -> int:
    """How many batches each run is cut into."""
    return math.ceil(_FEWEST_DEGREES / (runs - 1)) if runs > 1 else BATCHES


def parts_for(executions: float, runs: int) -> int:
    """How many parts each run is cut into, if a job has so many executions in one."""
    slices = slices_for(runs)
    return slices * min(_PARTS[-1], max(_PARTS[0], int(executions / slices / _EXECUTIONS_IN_A_PART)))


class Batches:
    """One job's times, or one statement's, over all runs."""

    def __init__(
        self,
        runs: Sequence[Times],
        spans_s: Sequence[tuple[float, float]],
        is_random: bool,
        controls: Controls | None = None,
    ) -> None:
        """`spans_s` has the job's start and end in each run. `controls` has a row for each part of each batch."""
        self._times = times = joined(runs)
        self._is_random = is_random
        self._controls = controls
        has_enough = controls is not None or min(len(each.weight) for each in runs) >= BATCHES
        self._slices = slices = slices_for(len(runs)) if has_enough else 1
        self._count = slices * len(runs)
        self._parts = 1 if controls is None else len(controls) // self._count  # of a batch
        self._spans_s = np.array([end_s - start_s for start_s, end_s in spans_s])
        # Like parts of different runs are neighbours.
        self._part = np.concatenate([
            part_numbers(each.start_s, span_s, self._parts * slices) * len(runs) + number
            for number, (each, span_s) in enumerate(zip(runs, spans_s, strict=True))
        ])  # fmt: skip
        self.executions = float(times.weight.sum()) / len(runs)
        self._shares = times.weight * times.is_warm / (times.weight @ times.is_warm or 1)

    @property
    def shows_chance(self) -> bool:
        """Whether there are batches enough to tell how far chance moves a figure."""
        return not self._is_random or self._count > 2

    @property
    def has_own_executions(self) -> bool:
        """Whether any were timed in the runs themselves, and not measured apart as short calls are."""
        return bool((self._times.measurement == ITSELF).any())

    def throughput_per_s(self) -> Interval:
        span_s = float(self._spans_s.sum())
        if not span_s:
            return Interval(0, 0)
        done = self._by_part(self._times.weight * self._times.is_done)
        per_s = float(done.sum()) / span_s
        parts = self._parts * self._slices
        chance = self._chance((done - per_s * np.tile(self._spans_s, parts) / parts) / span_s)
        return Interval(max(0, per_s - chance.explained), chance.margin)

    def mean_s(self, column: Column | None = None) -> Interval:
        times_s = self._times.elapsed_s if column is None else column
        mean_s = float(self._shares @ times_s)
        chance = self._chance(self._by_part(self._shares * (times_s - mean_s)))
        return Interval(max(mean_s / 2, mean_s - chance.explained), chance.margin)

    def queued_s(self) -> tuple[float, list[float]]:
        """The mean and the percentiles."""
        queued_s = self._times.queued_s
        return self.mean_s(queued_s).value, [
            each.value for each in self.percentiles_s(queued_s)
        ] if queued_s.any() else [0.0] * 3

    def percentiles_s(self, column: Column | None = None, unseen: float = 0) -> list[Interval]:
        """The 50th, 95th and 99th. Woodruff's method turns the interval on the share below each into times."""
        times_s = self._times.elapsed_s if column is None else column
        if not len(times_s):
            return [Interval(0, 0)] * 3
        order = times_s.argsort()
        below = self._shares[order].cumsum()

        def quantile(share: float) -> float:
            return float(times_s[order[min(len(order) - 1, int(np.searchsorted(below, share - 1e-9)))]])

        found = []
        level = 0.0  # the share, corrected for chance. It never falls, or the percentiles might be out of order
        for share in 0.5, 0.95, 0.99:
            is_below = times_s <= quantile(share)
            influences = self._shares * (is_below - self._shares @ is_below)
            chance = self._chance(self._by_part(influences))
            margin = math.hypot(chance.margin, self._probes_margin(influences))
            margin = math.hypot(margin, unseen * (1 - share))  # the slow spells may be that much longer
            if self._is_random:  # the longest of a few times says little of how long others might be
                margin = max(margin, float(self._shares[order[-1]]))
            level = max(level, share + chance.explained)
            value_s = quantile(level)
            found.append(Interval(value_s, max(quantile(level + margin) - value_s, value_s - quantile(level - margin))))
        return found

    def _by_part(self, values: Column) -> Column:
        return np.bincount(self._part, values, self._parts * self._count).astype(float)

    def _chance(self, influences: Column) -> _Chance:
        """In a figure, given each part's influence on it.

        The controls are passed over unless they narrow the margin, and move the figure by less than chance could.
        """
        if not self._is_random or self._count < 3:
            return _Chance(0, 0)
        runs = len(self._spans_s)
        slices, run_numbers = np.divmod(np.arange(len(influences)), runs)
        batches = slices // self._parts * runs + run_numbers  # of each part

        def margin(by_part: Column) -> float:
            by_batch = np.bincount(batches, by_part)
            if runs == 1:
                return student(self._count) * math.sqrt(self._count * np.mean(np.diff(by_batch) ** 2) / 2)
            variance = runs * by_batch.reshape(-1, runs).var(axis=1, ddof=1).sum()
            return student(self._count - self._slices + 1) * math.sqrt(variance)

        plain = _Chance(0, margin(influences))
        if self._controls is None:
            return plain
        by_controls = explained(influences, self._controls, batches, runs)
        controlled = _Chance(float(by_controls.sum()), margin(influences - by_controls))
        return controlled if controlled.margin < plain.margin > abs(controlled.explained) / 2 else plain

    def _probes_margin(self, influences: Column) -> float:
        """Calls that were measured apart are the same in every run, so only their own batches show their luck."""
        times = self._times
        apart = times.measurement != ITSELF
        if not apart.any():
            return 0
        batches = int(times.batch.max()) + 1
        cells = (times.measurement[apart] * batches + times.batch[apart]).astype(int)
        size = (int(times.measurement.max()) + 1) * batches
        sums, shares = (
            np.bincount(cells, each[apart], size).reshape(-1, batches) for each in (influences, self._shares)
        )
        expected = shares * (sums.sum(axis=1) / np.maximum(shares.sum(axis=1), 1e-300))[:, None]
        return student(max(2, batches)) * math.sqrt(((sums - expected) ** 2).sum() * batches / max(1, batches - 1))
