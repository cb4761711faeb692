"""Cloud volumes and instances, whose limits are accounts that the provider keeps, and not the speed of a device."""

import math

from pqsim.model.hardware.device import Channel
from pqsim.model.sampling import Clock
from pqsim.spec import hardware


class Allowance:
    """So many bytes or I/Os a second. What is not used is saved, up to a limit, and can be spent at a higher rate.

    Credits are earned on the true clock and spent for every request that a sampled one stands for, so they run out at
    the same moment whatever the size of the sample.
    """

    def __init__(self, per_s: float, burst_per_s: float | None, burst: hardware.Burst | None) -> None:
        self.per_s, self.burst_per_s = per_s, burst_per_s or per_s
        self.most = (self.burst_per_s - per_s) * burst.duration_s if burst else 0
        self.credits = self.lowest = self.most * burst.credits if burst else 0
        self.ran_out_at_s: float | None = None
        self._counted_to_s: float | None = None

    def spend(self, amount: float, count: float, true_now_s: float) -> float:
        """The time that one request of this many bytes or I/Os takes up."""
        if not self.most or not amount * count:
            return amount / self.per_s
        earned = 0 if self._counted_to_s is None else (true_now_s - self._counted_to_s) * self.per_s
        held, self._counted_to_s = min(self.most, self.credits + earned), true_now_s
        # A request that waits for its allowance leaves a debt, or what is earned meanwhile would be spent twice.
        self.credits = held - amount * count
        self.lowest = min(self.lowest, self.credits)
        if self.credits < 0 and self.ran_out_at_s is None:
            self.ran_out_at_s = true_now_s
        covered = min(1, max(0, held) / (amount * count))
        return amount * (covered / self.burst_per_s + (1 - covered) / self.per_s)


class Meter:
    """A cap on bytes and one on I/Os, of which a large request counts as several."""

    def __init__(self, spec: hardware.Metered, bytes_per_s: float, iops: float | None, clock: Clock) -> None:
        self._clock, self.io_bytes, burst = clock, spec.io_size_bytes, spec.burst
        self.bytes = Allowance(bytes_per_s, burst.rate_bytes_per_s if burst else None, burst)
        self.ios = Allowance(iops, burst.iops if burst else None, burst) if iops else None
        self.counted_ios = self.held_by_ios_s = 0.0

    def charge(self, size_bytes: float, count: float) -> float:
        """The time that a request takes up, by whichever cap is the tighter."""
        true_now_s = self._clock.now_s()
        ios = max(1, math.ceil(size_bytes / self.io_bytes - 1e-9)) if self.io_bytes else 1
        bytes_s = self.bytes.spend(size_bytes, count, true_now_s)
        ios_s = self.ios.spend(ios, count, true_now_s) if self.ios else 0
        self.counted_ios += count * ios
        self.held_by_ios_s += count * ios_s * (ios_s > bytes_s)
        return max(bytes_s, ios_s)


class MeteredChannel(Channel):
    """An instance's cap on all its volumes together."""

    def __init__(self, name: str, kind: str, group: str, spec: hardware.Adapter, clock: Clock) -> None:
        super().__init__(name, kind, group, spec.bandwidth_bytes_per_s)
        self.meter = Meter(spec, spec.bandwidth_bytes_per_s, spec.iops, clock)

    def carry(self, now_s: float, size_bytes: float, share: float, count: float) -> float:
        self.moved_bytes += count * size_bytes
        return self.occupy(now_s, self.meter.charge(size_bytes, count), share, count)
