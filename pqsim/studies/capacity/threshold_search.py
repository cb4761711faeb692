"""Finds the first step that misses a target, in a series of ever larger scenarios. `headroom` and `forecast` use it.

It first brackets the failure, in strides that stop where the trend so far would reach the limit. It then narrows the
bracket by false position, safeguarded by bisection. A trend is a power law: a straight line on log-log axes.
`steps.py` decides how precisely each step is simulated.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from pqsim.studies.capacity.steps import Steps
from pqsim.studies.capacity.trials import Trial

LOG_STRIDE = math.log(1.6)
"""No step that is tried is more than 1.6 times as large as the one before, unless it is the very next."""
_ROUNDING = 1e-9
# Like the stride, each of these thresholds is a guess.
_SMOOTH = 1.5  # the ratio between two neighbouring slopes, past which a cliff may lie between their points
_RECHECKED = 3  # steps below a narrow miss, since a result that close to its limit need not be monotonic
_NEAR = 1.4  # the ratio between a miss and a pass, within which `estimate` interpolates
_LEAST_NOISE = 0.02  # of a limit: even exact runs differ by this much

Gauge = Callable[[Trial, int], float]
"""The share of some limit that a trial uses, plus a given number of error bars (times its uncertainty).

It fails above 1. It is infinite for a failure that has no size, such as an ORA- error.
"""


class Crossing(NamedTuple):
    """Where a gauge first fails. None is past the end of the search."""

    step: int | None
    earliest: int | None
    """The first step that fails or is too close to call."""
    latest: int | None
    """The first that fails beyond the uncertainty."""


class ThresholdSearch:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._log_sizes = steps.log_sizes
        self.visit = steps.visit
        self.settle = steps.settle

    @property
    def trials(self) -> dict[int, Trial]:
        """The steps that were tried, in order."""
        return self._steps.trials

    def find(self, gauges: Sequence[Gauge], start: int, end: int, thorough: bool = False) -> None:
        """Tries steps until each gauge's first failure, from `start` to `end` inclusive, is among them.

        That the step before it passes may rest on interpolation, unless the search is `thorough`.
        """
        self.visit([start])
        # The lowest goes first: it may make the others needless, and an overloaded run is slow to simulate.
        while wanted := [step for gauge in gauges for step in self._next_steps(gauge, start, end, thorough)]:
            self.visit([min(wanted)])

    def estimate(self, gauge: Gauge, start: int, end: int) -> int | None:
        """The first failure, in fewer tries than `find` takes: it is read off the curve, once that is near it."""
        self.visit([start])
        while wanted := self._next_steps(gauge, start, end, thorough=False):
            high = self.first(gauge, start)
            low = max(step for step in self.trials if high is None or step < high)
            below = gauge(self.trials[low], 0)
            if high is not None and gauge(self.trials[high], 0) <= _NEAR * below:
                return self._interpolated(gauge, start, error_bars=0)
            if high is None and below * math.sqrt(_NEAR) >= 1 and gauge(self.trials[start], 0) * _NEAR <= below:
                ahead = self._projected_failure(gauge, low, self._slope(gauge, start, low))
                last = min(ahead - 1, end)
                self.visit([last])  # no trend foretells an error or a cliff
                if self.first(gauge, start) is None:
                    return ahead if ahead <= end else None
            else:
                self.visit(wanted)
        return self.first(gauge, start)

    def refine(self, gauge: Gauge, start: int, end: int, most_steps: int, thorough: bool = False) -> None:
        """If more than `most_steps` are too close to call, finds the first failure again, more precisely."""
        step, earliest, latest = self.crossing(gauge, start, end)
        is_sure = earliest is None or (latest is not None and latest - earliest <= most_steps)
        if is_sure or self._steps.method == "noisy":  # whose close calls have had their precision already
            return
        high = end if step is None else step
        for each in [each for each in self.trials if start <= each <= high][-2:]:
            self.settle(each)
        while wanted := self._next_steps(gauge, start, end, thorough):
            self.settle(*wanted)

    def find_sure_failure(self, gauge: Gauge, start: int, end: int) -> None:
        """After `find`. Strides on past a failure that is too close to call, until the range in doubt has an end."""
        while (last := max(self.trials)) < end:
            step, _, latest = self.crossing(gauge, start, end)
            if step is None or latest is not None:
                return
            self._steps.simulate([min(self._stride_from(last), end)])

    def first(self, gauge: Gauge, start: int = 0, error_bars: int = 0) -> int | None:
        """The first step tried at which a gauge fails."""
        return next(
            (step for step, trial in self.trials.items() if step >= start and gauge(trial, error_bars) > 1), None
        )

    def crossing(self, gauge: Gauge, start: int, end: int) -> Crossing:
        """After `find`. The ends of the range are read off the curve, and cost no simulation."""
        step = self.first(gauge, start)
        earliest = self._interpolated(gauge, self._past_idle_doubts(gauge, start), error_bars=1)
        latest = self._interpolated(gauge, start, error_bars=-1)
        if (ahead := self._sure_failure_ahead(gauge, start, end)) is not None:
            latest = ahead if latest is None else min(ahead, latest)
        return Crossing(step, earliest, latest)

    def _past_idle_doubts(self, gauge: Gauge, start: int) -> int:
        """The step from which close calls count. One does not if a larger step surely passes, with no fall between."""
        passes = list(takewhile(lambda step: gauge(self.trials[step], 0) <= 1, (s for s in self.trials if s >= start)))
        for step in reversed(passes):
            most = gauge(self.trials[step], 1)
            doubts = [self.trials[each] for each in passes if each < step and gauge(self.trials[each], 1) > 1]
            if most <= 1 and all(gauge(trial, -1) <= most for trial in doubts):
                return step
        return start

    def _sure_failure_ahead(self, gauge: Gauge, start: int, end: int) -> int | None:
        """Where the trend passes the limit by its uncertainty, if no step did. It is followed one stride at most."""
        within = (step for step in self.trials if start <= step <= end)
        sized = list(takewhile(lambda step: math.isfinite(gauge(self.trials[step], 0)), within))
        if not any(gauge(self.trials[step], 0) > 1 for step in sized):
            return None
        if any(gauge(self.trials[step], -1) > 1 for step in sized):
            return None
        last = sized[-1]
        # A slope between near steps is mostly noise, so it is taken from the last step that clearly passes.
        clear = max((step for step in sized if gauge(self.trials[step], 1) <= 1), default=start)
        ahead = self._projected_failure(gauge, last, self._slope(gauge, clear, last), error_bars=-1)
        return ahead if ahead <= min(end, self._stride_from(last)) else None

    def _interpolated(self, gauge: Gauge, start: int, error_bars: int) -> int | None:
        high = self.first(gauge, start, error_bars)
        if high is None or high == start:
            return high
        low = max(step for step in self.trials if step < high)
        return min(high, self._projected_failure(gauge, low, self._slope(gauge, low, high, error_bars), error_bars))

    def _next_steps(self, gauge: Gauge, start: int, end: int, thorough: bool) -> list[int]:
        """The next step to try, if any."""
        high = self.first(gauge, start)
        passes = [step for step in self.trials if start <= step < (end + 1 if high is None else high)]
        if not passes:
            return []
        low = passes[-1]
        if high is None:
            return [min(self._next_stride(gauge, passes), end)] if low < end else []
        if high > low + 1:
            slope = self._slope(gauge, low, high)
            aim = self._projected_failure(gauge, low, slope) if slope else (low + high) // 2
            if aim >= high and not thorough and self._is_smooth(gauge, low, high):
                return []
            # Interpolation stalls at a cliff, so each try must take at least a quarter off the bracket.
            least = (high - low) // 4 or 1
            return [min(max(aim, low + least), high - least)]
        rechecks = thorough and self._steps.method == "usual"
        for step in range(low, max(start, high - _RECHECKED), -1) if rechecks else ():
            if max(gauge(self.trials[step], 0) + _LEAST_NOISE, gauge(self.trials[step], 2)) <= 1:
                break
            if step - 1 not in self.trials:
                return [step - 1]
        return []

    def _next_stride(self, gauge: Gauge, passes: Sequence[int]) -> int:
        """How far it is safe to go without looking in between.

        A gauge can fall, as when more data earns a higher DOP, and then rise again as it did before. So the steepest
        rise so far counts as well as the last, though as no more than in proportion to size, which is the first guess.
        """
        low = passes[-1]
        spans = list(pairwise(passes))
        rises = [self._slope(gauge, *span) for span in spans if self._surely_rises(gauge, *span)]
        slope = max(self._slope(gauge, *spans[-1]), min(1, max(rises, default=0))) if spans else 1
        # A short first stride gives a noisy curve its trend, by which its one precise simulation is aimed.
        log_stride = LOG_STRIDE / 2 if self._steps.method == "noisy" and not spans else LOG_STRIDE
        return max(low + 1, min(self._stride_from(low, log_stride), self._projected_failure(gauge, low, slope)))

    def _stride_from(self, step: int, log_stride: float = LOG_STRIDE) -> int:
        return max(step + 1, bisect_right(self._log_sizes, self._log_sizes[step] + log_stride + _ROUNDING) - 1)

    def _surely_rises(self, gauge: Gauge, low: int, high: int) -> bool:
        return gauge(self.trials[high], -1) > gauge(self.trials[low], 1) + _LEAST_NOISE

    def _is_smooth(self, gauge: Gauge, low: int, high: int) -> bool:
        """Whether the curve beside two neighbouring trials has much the same slope as between them."""
        slope = self._slope(gauge, low, high)
        beside = [self._slope(gauge, *span) for span in pairwise(self.trials) if span[1] == low or span[0] == high]
        return any(slope / _SMOOTH < other < slope * _SMOOTH for other in beside)

    def _slope(self, gauge: Gauge, low: int, high: int, error_bars: int = 0) -> float:
        """The exponent of the power law through two trials; 0 unless the gauge rises by a measurable amount."""
        below = gauge(self.trials[low], error_bars)
        above = gauge(self.trials[high], error_bars)
        return (
            math.log(above / below) / (self._log_sizes[high] - self._log_sizes[low])
            if 0 < below < above < math.inf
            else 0
        )

    def _projected_failure(self, gauge: Gauge, low: int, slope: float, error_bars: int = 0) -> int:
        """The first step at which the trend from a pass fails; one past the last if it never does."""
        used = gauge(self.trials[low], error_bars)
        return (
            bisect_right(self._log_sizes, self._log_sizes[low] - math.log(used) / slope)
            if slope and used > 0
            else len(self._log_sizes)
        )
