"""Cloud volumes and instances, whose limits are accounts that the provider keeps, and not the speed of a device."""

import math

from pqsim.model.hardware.device import Channel
from pqsim.spec import hardware


class TokenBucket:
    """So many bytes or I/Os a second. What is not used is saved as credits, which can be spent at a higher rate."""

    def __init__(self, per_s: float, burst_per_s: float | None, burst: hardware.Burst | None) -> None:
        self.per_s = per_s
        self.burst_per_s = burst_per_s or per_s
        self.most = (self.burst_per_s - per_s) * burst.duration_s if burst else 0.0
        self.credits = self.lowest = self.most * burst.credits if burst else 0.0
        self.spent = 0.0
        self.ran_out_at_s: float | None = None
        self._counted_to_s: float | None = None

    def spend(self, amount: float, now_s: float) -> float:
        """The time that this many bytes or I/Os take up."""
        self.spent += amount
        if not (self.most and amount):
            return amount / self.per_s
        earned = 0.0 if self._counted_to_s is None else (now_s - self._counted_to_s) * self.per_s
        held = min(self.most, self.credits + earned)
        self._counted_to_s = now_s
        # A request that waits for its credits leaves a debt, or what is earned meanwhile would be spent twice.
        self.credits = held - amount
        self.lowest = min(self.lowest, self.credits)
        if self.credits < 0 and self.ran_out_at_s is None:
            self.ran_out_at_s = now_s
        covered = min(amount, max(0.0, held))
        return covered / self.burst_per_s + (amount - covered) / self.per_s


class Meter:
    """A cap on bytes and one on I/Os, of which a large request counts as several."""

    def __init__(self, spec: hardware.Metered, bytes_per_s: float, iops: float | None) -> None:
        burst = spec.burst
        self.io_bytes = spec.io_size_bytes
        self.bytes = TokenBucket(bytes_per_s, burst.rate_bytes_per_s if burst else None, burst)
        self.ios = TokenBucket(iops, burst.iops if burst else None, burst) if iops else None

    def charge(self, now_s: float, size_bytes: float, requests: float = 1) -> float:
        """The time that some like requests take up, by whichever cap is the tighter."""
        bytes_s = self.bytes.spend(requests * size_bytes, now_s)
        if not self.ios:
            return bytes_s
        ios = max(1, math.ceil(size_bytes / self.io_bytes - 1e-9)) if self.io_bytes else 1
        return max(bytes_s, self.ios.spend(requests * ios, now_s))


class MeteredChannel(Channel):
    """An instance's cap on all its volumes together."""

    def __init__(self, name: str, kind: str, group: str, spec: hardware.Adapter) -> None:
        super().__init__(name, kind, group, spec.bandwidth_bytes_per_s)
        self.meter = Meter(spec, spec.bandwidth_bytes_per_s, spec.iops)

    def carry(self, now_s: float, size_bytes: float, requests: float = 1) -> float:
        self.moved_bytes += requests * size_bytes
        return self.occupy(now_s, self.meter.charge(now_s, size_bytes, requests) / requests, requests)
