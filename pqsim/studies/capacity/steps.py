"""The steps of a search for a limit, each simulated no more precisely than the answer needs.

All share a seed (common random numbers), so the curve through them is smooth. The first shows which method suits:

- `usual`: simulations are cheap, or the user has set the precision.
- `coarse`: they are costly and their intervals narrow, so the rest run at low precision.
- `noisy`: they are costly, and chance leaves wide intervals. A step at a limit gets a precise simulation, from which
  its neighbours are projected, unless a threshold may lie between: see `_may_be_projected`.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from pqsim.model.simulation import DEFAULT_PRECISION
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.projection import projected, regime
from pqsim.studies.capacity.trials import Trial, lack_of_room, settled, spills, tried
from pqsim.studies.measures import DONE
from pqsim.studies.running.executor import COARSE_PRECISION, CachedExecutor

# Each of these thresholds is a guess.
_LOG_NEAR = math.log(1.3)  # how far in size a step may be from the one that it is projected from
_MOST_MOVED = 0.5  # of its limit, that a target may move in a projection
_AT_THE_LIMIT = 0.2  # the margin within which a step is expected to be the one that the answer hangs on
_STEEPEST = 4  # a target that moves faster than this power of the size is taken to have a cliff
_NARROW = (DEFAULT_PRECISION + COARSE_PRECISION) / 2  # an interval that is nearer to the usual aim than to the coarse
_LOG_APART = math.log(1.1)  # the least difference in size between two steps that give a trend


class Steps:
    def __init__(self, at: Callable[[int], Scenario], log_sizes: Sequence[float], cached: CachedExecutor) -> None:
        """`log_sizes` has the logarithm of each step's size, in any unit, and rises."""
        self._at = at
        self.log_sizes = log_sizes
        self._cached = cached
        self.method: Literal["usual", "coarse", "noisy"] = "usual"
        self._first: int | None = None
        self._settled: set[int] = set()
        self.trials: dict[int, Trial] = {}
        """The steps that were tried, in order."""

    def visit(self, steps: Iterable[int]) -> None:
        new = [step for step in dict.fromkeys(steps) if step not in self.trials]
        if self.method == "noisy":
            for step in new:
                self._visit_noisy(step)
        elif new:
            self.simulate(new)
            if self._first is None:
                self._first = new[0]
                self._choose_method(self.trials[new[0]])

    def simulate(self, steps: Sequence[int]) -> None:
        """Gives each step one simulation, however close a call it turns out to be."""
        cached = self._cached.coarse() if self.method == "coarse" else self._cached
        for step, trial in zip(steps, tried(cached, [self._at(step) for step in steps]), strict=True):
            self._keep(step, trial)

    def settle(self, step: int) -> Trial:
        """Tries a step, more precisely if it is too close to call. For a coarse one, that is the usual precision."""
        self.visit([step])
        trial = self.trials[step]
        if trial.is_close and not (step in self._settled or trial.is_projected):
            self._settled.add(step)
            if self.method == "coarse" and step != self._first:
                (self.trials[step],) = tried(self._cached, [trial.scenario])
            else:
                self.trials[step] = settled(self._cached, trial)
        return self.trials[step]

    def _choose_method(self, first: Trial) -> None:
        if first.is_costly and self._cached.coarse() is not self._cached:
            is_narrow = all(target.uncertainty < _NARROW * target.actual for target in first.targets)
            self.method = "coarse" if is_narrow else "noisy"

    def _keep(self, step: int, trial: Trial) -> None:
        self.trials = dict(sorted((self.trials | {step: trial}).items()))

    def _visit_noisy(self, step: int) -> None:
        expected = None if lack_of_room(self._at(step)) else self._expected(step)
        if expected and self._may_be_projected(step, expected):
            self._keep(step, expected)
        elif expected and (precise := self._precision_ahead(step, expected)) is not None:
            self._keep(step, *tried(precise, [self._at(step)]))
            self._settled.add(step)
        else:
            self.simulate([step])
            if self._needs_precision(step, self.trials[step]):
                self.settle(step)

    def _precision_ahead(self, step: int, expected: Trial) -> CachedExecutor | None:
        """How to simulate a step at once, if a simulation at the usual precision would only be made again."""
        assert expected.result
        is_needed = abs(expected.margin) <= _AT_THE_LIMIT and self._needs_precision(step, expected)
        return self._cached.for_close_call(expected.result) if is_needed else None

    def _nearest_simulated(self, step: int) -> list[int]:
        """The steps that had a simulation, the nearest to this one first, short of any that left work undone."""
        simulated = [other for other, trial in self.trials.items() if not trial.is_projected]
        failed = [other for other in simulated if self.trials[other].status != DONE]
        low = max((other for other in failed if other <= step), default=-1)
        high = min((other for other in failed if other >= step), default=len(self.log_sizes))
        return sorted((other for other in simulated if low < other < high), key=lambda o: self._distance(o, step))

    def _distance(self, one: int, other: int) -> float:
        return abs(self.log_sizes[one] - self.log_sizes[other])

    def _expected(self, step: int) -> Trial | None:
        """Projected from the two nearest simulations that give a trend. None if a cliff may lie between those."""
        nearest = self._nearest_simulated(step)
        apart = [other for other in nearest if self._distance(other, nearest[0]) >= _LOG_APART]
        if not apart:
            return None
        near = nearest[0]
        ours = self.trials[near]
        # A slope between two figures that chance could explain is mostly noise.
        far = next((other for other in apart if _surely_differ(ours, self.trials[other])), apart[0])
        theirs = self.trials[far]
        most_ratio = math.exp(_STEEPEST * self._distance(near, far))
        pairs = [sorted((a.actual, b.actual)) for a, b in zip(ours.targets, theirs.targets, strict=True)]
        if spills(ours) != spills(theirs) or any(high > most_ratio * low for low, high in pairs):
            return None
        assert ours.result and theirs.result
        way = (self.log_sizes[step] - self.log_sizes[near]) / (self.log_sizes[far] - self.log_sizes[near])
        return projected(self._at(step), ours.result, theirs.result, way)

    def _may_be_projected(self, step: int, expected: Trial) -> bool:
        """Whether it is so like a precise step that its own simulation would add only noise.

        A curve does not show a threshold coming, such as the end of temp. So a sketch must show none between the two.
        """
        near = self._nearest_simulated(step)[0]
        pairs = zip(self.trials[near].targets, expected.targets, strict=True)
        is_alike = all(abs(ours.margin - theirs.margin) <= _MOST_MOVED for ours, theirs in pairs)
        is_near = near in self._settled and self._distance(near, step) <= _LOG_NEAR
        if not (is_near and is_alike) or self._is_beside_failed_work(step):
            return False
        ours, theirs = tried(self._cached.sketching(), [self._at(step), self._at(near)])
        return ours.status == DONE and regime(ours) == regime(theirs)

    def _is_beside_failed_work(self, step: int) -> bool:
        """Whether the next simulation on either side left work undone. Only another can show where that starts."""
        simulated = [other for other, trial in self.trials.items() if trial.result and not trial.is_projected]
        place = bisect_left(simulated, step)
        return any(self.trials[other].status != DONE for other in simulated[max(0, place - 1) : place + 1])

    def _needs_precision(self, step: int, trial: Trial) -> bool:
        """Whether it is too close to call, and the uncertainty is more than the difference that one step makes."""
        before = self._expected(step - 1) if step and trial.is_close else None
        if before is None:
            return trial.is_close
        return any(
            now.is_close and abs(now.actual - earlier.actual) < now.uncertainty
            for now, earlier in zip(trial.targets, before.targets, strict=True)
        )


def _surely_differ(one: Trial, other: Trial) -> bool:
    """In every target that is near its limit, by twice what their intervals could explain."""
    return all(
        abs(ours.actual - theirs.actual) > 2 * math.hypot(ours.uncertainty, theirs.uncertainty)
        for ours, theirs in zip(one.targets, other.targets, strict=True)
        if abs(ours.margin) <= _AT_THE_LIMIT
    )
