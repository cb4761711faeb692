"""A row of ever larger scenarios, searched for the first step at which something goes wrong.

It strides until the trend of the last two steps says that a limit is closer than a stride, aims at where the trend
meets it, and narrows what is left between a pass and a failure until they are neighbours.
"""

import math
from collections.abc import Callable, Iterable, Sequence

from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.trials import Trial, tried
from pqsim.studies.running.cached_executor import CachedExecutor

_RECHECKED = 3  # steps just below a narrow miss, where chance and small steps in the model can go back and forth
_LEAST_NOISE = 0.02  # of a limit: even exact runs differ by this much

Gauge = Callable[[Trial], float]
"""How much of some limit a trial uses. It fails above 1, and is infinite if it fails by no measurable amount."""


class ThresholdSearch:
    def __init__(self, at: Callable[[int], Scenario], stride: Callable[[int], int], cached: CachedExecutor) -> None:
        """`stride` gives the furthest step to which it is safe to go from one, without looking in between."""
        self._at, self._stride, self._cached = at, stride, cached
        self.trials: dict[int, Trial] = {}
        """The steps that were tried, in order."""

    def visit(self, steps: Iterable[int]) -> list[Trial]:
        steps = list(steps)
        trials = tried(self._cached, [self._at(step) for step in steps])
        self.trials = dict(sorted((self.trials | dict(zip(steps, trials, strict=True))).items()))
        return trials

    def find(self, gauges: Sequence[Gauge], start: int, end: int, recheck: bool = True) -> None:
        """Finds where each gauge first fails, from `start` to `end` inclusive."""
        self.visit([start])
        # The lowest first: what it shows may spare the others, and a run costs more the further it is past its limits.
        while wanted := [step for gauge in gauges for step in self._wanted(gauge, start, end, recheck)]:
            self.visit([min(wanted)])

    def first(self, gauge: Gauge, start: int = 0) -> int | None:
        """The first step tried at which a gauge fails."""
        return next((step for step, trial in self.trials.items() if step >= start and gauge(trial) > 1), None)

    def _wanted(self, gauge: Gauge, start: int, end: int, recheck: bool) -> list[int]:
        """The next step to try, if any."""
        high = self.first(gauge, start)
        passes = [step for step in self.trials if start <= step < (end + 1 if high is None else high)]
        if not passes:
            return []
        low = passes[-1]
        if high is None:
            ahead = self._crossing(gauge, passes[-2:][0], low) or math.inf
            return [max(low + 1, math.ceil(min(ahead, self._stride(low), end)))] if low < end else []
        if high > low + 1:
            # A cliff defeats the trend, so every try must take a good part off the gap.
            least = (high - low) // 4 or 1
            return [min(max(int(self._crossing(gauge, low, high) or (low + high) / 2), low + least), high - least)]
        for step in range(low, max(start, high - _RECHECKED), -1) if recheck else ():
            if not _is_near(self.trials[step]):
                break
            if step - 1 not in self.trials:
                return [step - 1]
        return []

    def _crossing(self, gauge: Gauge, low: int, high: int) -> float | None:
        """Where the gauge reaches 1, if it rises by the same factor each step as it does between these two."""
        below, above = gauge(self.trials[low]), gauge(self.trials[high])
        if 0 < below < above < math.inf:
            return low - (high - low) * math.log(below) / math.log(above / below)
        return None


def _is_near(trial: Trial) -> bool:
    return any(0 <= t.margin * t.limit < max(_LEAST_NOISE * t.limit, 2 * t.uncertainty) for t in trial.targets)
