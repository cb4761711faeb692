"""The kinds of disk. All serve in arrival order: there is no elevator and no command queuing."""

import math
from abc import ABC, abstractmethod
from random import Random

from pqsim.model.hardware.device import Channel, Device
from pqsim.model.hardware.metered import Meter
from pqsim.model.sampling import Clock
from pqsim.spec import hardware


class Trail:
    """Requests that each continue the last one on the same disk, as a scan's do."""

    __slots__ = ("ended", "start_share")

    def __init__(self, rarity: float) -> None:
        self.ended = False
        # Finding the start of a trail on a free disk happens once however much is read, so a sample shrinks it too.
        self.start_share = 1 / rarity


class Disk(Device, ABC):
    """One drive. A request with no trail is a random one."""

    def __init__(self, name: str, group: str) -> None:
        super().__init__(name, "disk", group)
        self.controller: Channel | None = None
        self.storage_cpu: Device | None = None
        self.write_cache_bytes = 0.0

    @abstractmethod
    def serve(
        self,
        now_s: float,
        write: bool,
        trail: Trail | None,
        at_bytes: float,
        size_bytes: float,
        share: float,
        count: float,
    ) -> float:
        """Returns when the request ends."""


class SpinningDisk(Disk):
    """An arm, a platter, and a buffer that reads ahead for the latest trail while the arm is idle."""

    def __init__(self, name: str, group: str, spec: hardware.Disk, rng: Random) -> None:
        super().__init__(name, group)
        assert spec.rpm
        self._random = rng.random
        self._revolution_s = 60 / spec.rpm
        self._overhead_s = spec.overhead_s
        self._read_s_per_byte = 1 / spec.transfer_rate_bytes_per_s
        self._write_s_per_byte = 1 / (spec.write_rate_bytes_per_s or spec.transfer_rate_bytes_per_s)
        ahead_bytes = spec.read_ahead_bytes
        self._ahead_s = 2 * self._revolution_s if ahead_bytes is None else ahead_bytes * self._read_s_per_byte
        self._capacity_bytes = spec.capacity_bytes
        self._track_s, self._stroke_s, self._power = seek_curve(spec)
        self._head_bytes = 0.0
        self._trail: Trail | None = Trail(1)
        self._trail.ended = True
        self._interrupted, self._interruptions = self._trail, 0.0  # by random requests; in truth

    def serve(
        self,
        now_s: float,
        write: bool,
        trail: Trail | None,
        at_bytes: float,
        size_bytes: float,
        share: float,
        count: float,
    ) -> float:
        last, idle_s = self._trail, now_s - self._free_at_s
        positioning_s = 0.0
        if trail is None:
            if last:
                self._interrupted, self._interruptions = last, 0.0
            self._interruptions += count / share
        elif last is None and trail is self._interrupted and self._interruptions < count / share:
            # The pace has risen since, so only some of the requests that this one stands for find the arm moved.
            last = self._trail = None if self._random() * count / share < self._interruptions else trail
        if trail is None or trail is not last:
            distance = abs(at_bytes - self._head_bytes) / self._capacity_bytes
            positioning_s = self._overhead_s + self._revolution_s * self._random()
            positioning_s += self._track_s + self._stroke_s * distance**self._power
            if trail and last and last.ended:
                positioning_s *= trail.start_share
            self._trail = trail
        elif idle_s > 1e-9:
            if not write:
                # The buffer has been filling since the arm fell idle, so in effect the request began then.
                now_s -= idle_s if idle_s < self._ahead_s * share else self._ahead_s * share
            elif not self.write_cache_bytes:
                positioning_s = self._revolution_s - idle_s / share % self._revolution_s
        self._head_bytes = at_bytes
        self.seek_s += count * positioning_s
        self.moved_bytes += count * size_bytes
        transfer_s = size_bytes * (self._write_s_per_byte if write else self._read_s_per_byte)
        return self.occupy(now_s, positioning_s + transfer_s, share, count)


def seek_curve(spec: hardware.Disk) -> tuple[float, float, float]:
    """a, b and p of a + b d^p, the seek over a share d of the stroke, that give the three times of a data sheet."""
    assert spec.rpm
    track_s, average_s, full_s = spec.track_seek_s, spec.average_seek_s, spec.full_seek_s
    if average_s is None:
        average_s = min(max(60 / spec.rpm, 2 * (track_s or 0)), (full_s or math.inf) / 1.9)
    track_s = average_s / 6 if track_s is None else track_s
    full_s = average_s * 1.9 if full_s is None else full_s
    if not track_s < average_s < full_s:
        return average_s, 0, 1
    # Between two random places, the mean of d^p is 2 / ((p + 1)(p + 2)).
    return track_s, full_s - track_s, (math.sqrt(1 + 8 * (full_s - track_s) / (average_s - track_s)) - 3) / 2


class Flash(Disk):
    """Bandwidth and IOPS are used up one request at a time, while any number wait out their latency together."""

    def __init__(self, name: str, group: str, spec: hardware.Disk) -> None:
        super().__init__(name, group)
        write_iops = spec.write_iops or spec.iops
        write_latency_s = spec.latency_s if spec.write_latency_s is None else spec.write_latency_s
        write_bytes_per_s = spec.write_rate_bytes_per_s or spec.transfer_rate_bytes_per_s
        self._read = spec.latency_s, 1 / spec.transfer_rate_bytes_per_s, 1 / spec.iops if spec.iops else 0
        self._write = write_latency_s, 1 / write_bytes_per_s, 1 / write_iops if write_iops else 0

    def serve(
        self,
        now_s: float,
        write: bool,
        trail: Trail | None,
        at_bytes: float,
        size_bytes: float,
        share: float,
        count: float,
    ) -> float:
        latency_s, s_per_byte, least_s = self._write if write else self._read
        busy_s = size_bytes * s_per_byte
        if busy_s < least_s:
            busy_s, latency_s = least_s, max(0, latency_s + busy_s - least_s)
        self.moved_bytes += count * size_bytes
        self.latency_s += count * latency_s
        return self.occupy(now_s, busy_s, share, count) + latency_s * share


class Volume(Flash):
    """A cloud volume. Reads and writes draw on the same allowances. Left out: the merging of small requests."""

    def __init__(self, name: str, group: str, spec: hardware.Disk, clock: Clock) -> None:
        super().__init__(name, group, spec)
        self.meter = Meter(spec, spec.transfer_rate_bytes_per_s, spec.iops, clock)

    def serve(
        self,
        now_s: float,
        write: bool,
        trail: Trail | None,
        at_bytes: float,
        size_bytes: float,
        share: float,
        count: float,
    ) -> float:
        latency_s = (self._write if write else self._read)[0]
        self.moved_bytes += count * size_bytes
        self.latency_s += count * latency_s
        return self.occupy(now_s, self.meter.charge(size_bytes, count), share, count) + latency_s * share


def make_disk(name: str, group: str, spec: hardware.Disk, rng: Random, clock: Clock) -> Disk:
    if spec.kind == "spinning":
        return SpinningDisk(name, group, spec, rng)
    return Volume(name, group, spec, clock) if spec.is_metered else Flash(name, group, spec)
