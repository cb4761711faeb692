"""Burst credits over a whole run. A probe is too short to spend them, and runs either with plenty or with none."""

import math

from pqsim.model.approximation.constants import NEGLIGIBLE
from pqsim.model.approximation.probes.counters import Pools, buckets
from pqsim.model.approximation.rates.rates import MixRates
from pqsim.model.execution.database import Database


class Credits:
    """An empty bucket bursts again once what it has saved is no longer negligible. It is looked at no sooner than after
    the same share of the time since it first ran out. That bounds how often it switches.
    """

    def __init__(self, database: Database, pools: Pools) -> None:
        self._buckets = [
            (number, row, int(pools.of_device[device]), float(pools.sizes[pools.of_device[device]]), bucket)
            for number, (device, row, bucket) in enumerate(buckets(database))
            if bucket.most
        ]
        self.spent = frozenset(number for number, *_, bucket in self._buckets if not bucket.credits)
        self._has_started = False  # nothing is earned before the first request

    def advance(self, rates: MixRates | None, since_s: float, elapsed_s: float) -> None:
        self._has_started |= rates is not None
        for number, row, pool, devices, bucket in self._buckets if self._has_started else ():
            spent_per_s = float(rates.counters_per_s[row, pool]) / devices if rates else 0
            bucket.credits = min(bucket.most, max(0, bucket.credits + (bucket.per_s - spent_per_s) * elapsed_s))
            bucket.lowest = min(bucket.lowest, bucket.credits)
            if bucket.credits <= 1e-9 * bucket.most:
                self.spent |= {number}
                if bucket.ran_out_at_s is None:
                    bucket.ran_out_at_s = since_s + elapsed_s
            elif bucket.credits >= NEGLIGIBLE * bucket.most * (1 - 1e-9):
                self.spent -= {number}

    def next_change_s(self, rates: MixRates, now_s: float) -> float:
        """How long until a bucket runs out, or can burst again."""
        wait_s = math.inf
        for number, row, pool, devices, bucket in self._buckets:
            saved_per_s = bucket.per_s - float(rates.counters_per_s[row, pool]) / devices
            if number in self.spent and saved_per_s > 0:
                saving_s = (NEGLIGIBLE * bucket.most - bucket.credits) / saved_per_s
                wait_s = min(wait_s, max(saving_s, NEGLIGIBLE * (now_s - (bucket.ran_out_at_s or 0))))
            elif number not in self.spent and saved_per_s < 0:
                wait_s = min(wait_s, bucket.credits / -saved_per_s)
        return wait_s
