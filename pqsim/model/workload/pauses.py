"""How long sessions think between executions. A pause is exponential, and is counted here in mean think times.

A job whose sessions each run a set number of times ends with the one that thought longest. That luck does not average
out over a crowd, and would move the job's end and throughput by a tenth from run to run. So a crowd's pauses are drawn
on the condition that the longest total is a typical one. All else is left to chance, so sessions still collide.
"""

import math
from itertools import count, islice
from random import Random

from pqsim.spec.workload import Job

_CROWD = 16  # sessions. Among fewer, the last is too large a part of the job to be held to its usual time
# Quantiles about the mean of an extreme value. They are a range, or two like crowds would end at the same instant.
_TYPICAL = (0.46, 0.66)


class Pauses:
    """Of one session. They add up to `total` over its `executions`, if it has one."""

    def __init__(self, rng: Random, executions: float, total: float | None) -> None:
        self._rng = rng
        self._left = executions
        self._left_total = total

    def next(self, count: float = 1) -> float:
        """The sum of the next so many."""
        if self._left_total is None:
            return self._rng.gammavariate(count, 1)
        self._left -= count
        taken = self._left_total * (self._rng.betavariate(count, self._left) if self._left else 1)
        self._left_total -= taken
        return taken


def pause_totals(rng: Random, job: Job, executions: float) -> list[float | None]:
    """For each session of a crowd that thinks. Other sessions need none."""
    sessions = job.sessions
    if sessions < _CROWD or executions == math.inf or not job.think_time_s:
        return [None] * sessions
    from scipy.special import gammaincinv

    longest = float(gammaincinv(executions, rng.uniform(*_TYPICAL) ** (1 / sessions)))
    drawn = (rng.gammavariate(executions, 1) for _ in count())
    totals: list[float | None] = list(islice((total for total in drawn if total < longest), sessions - 1))
    totals.insert(rng.randrange(sessions), longest)
    return totals
