"""How long sessions think between executions. A pause is exponential, and is counted here in mean think times.

A job whose sessions each run a set number of times ends with the one that thought longest. That luck does not average
out over a crowd, and would move the job's end and throughput by a tenth from run to run. So the sessions' totals are
the quantiles that such a crowd has on average (descriptive sampling), and chance only divides each among its pauses.
"""

import math
from random import Random

_CROWD = 16  # sessions. The quantiles are too coarse for fewer


class Pauses:
    """Of the session with this `number`, which makes so many `executions`."""

    def __init__(self, rng: Random, number: int, sessions: int, executions: float) -> None:
        self._rng = rng
        self._left = executions if sessions >= _CROWD else math.inf
        self._left_total = _typical_total(number, sessions, executions) if self._left < math.inf else math.inf

    def next(self, count: float = 1) -> float:
        """The sum of the next so many."""
        if self._left == math.inf:
            return self._rng.gammavariate(count, 1)
        self._left -= count
        taken = self._left_total * (self._rng.betavariate(count, self._left) if self._left else 1)
        self._left_total -= taken
        return taken


def _typical_total(rank: int, sessions: int, pauses: float) -> float:
    """A quantile of the gamma distribution, at Gringorten's plotting position."""
    from scipy.special import gammaincinv

    return float(gammaincinv(pauses, (rank + 0.56) / (sessions + 0.12)))
