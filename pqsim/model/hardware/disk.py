"""The kinds of disk. All serve in arrival order: there is no elevator and no command queuing."""

import math
from abc import ABC, abstractmethod
from random import Random

from pqsim.model.hardware.device import Channel, Device
from pqsim.model.hardware.metered import Meter
from pqsim.spec import hardware

_LATENCY_SPREAD = 0.5  # a flash request's latency lies evenly within this share of the mean, either way; a guess


class SequentialRun:
    """Requests that each continue the last one on the same disk, as a scan's do. It only tells them from others."""

    __slots__ = ()


class Disk(Device, ABC):
    """One drive. A request that is part of no run is a random one."""

    def __init__(self, name: str, group: str) -> None:
        super().__init__(name, "disk", group)
        self.controller: Channel | None = None
        self.storage_cpu: Device | None = None
        self.write_cache_bytes = 0.0

    @abstractmethod
    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        """Returns when the request ends."""


class SpinningDisk(Disk):
    """An arm, a platter, and a buffer that reads ahead for the latest run while the arm is idle."""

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
        self.head_bytes = 0.0
        self._run: SequentialRun | None = None

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        idle_s = now_s - self._free_at_s
        positioning_s = 0.0
        if run is None or run is not self._run:
            distance = abs(at_bytes - self.head_bytes) / self._capacity_bytes
            positioning_s = self._overhead_s + self._revolution_s * self._random()
            positioning_s += self._track_s + self._stroke_s * distance**self._power
            self._run = run
        elif idle_s > 1e-9:
            if not write:
                # The buffer has been filling since the arm fell idle, so in effect the request began then.
                now_s -= idle_s if idle_s < self._ahead_s else self._ahead_s
            elif not self.write_cache_bytes:
                positioning_s = self._revolution_s - idle_s % self._revolution_s
        self.head_bytes = at_bytes
        self.seek_s += positioning_s
        self.moved_bytes += size_bytes
        transfer_s = size_bytes * (self._write_s_per_byte if write else self._read_s_per_byte)
        return self.occupy(now_s, positioning_s + transfer_s)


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

    def __init__(self, name: str, group: str, spec: hardware.Disk, rng: Random) -> None:
        super().__init__(name, group)
        self._random = rng.random
        write_iops = spec.write_iops or spec.iops
        write_latency_s = spec.latency_s if spec.write_latency_s is None else spec.write_latency_s
        write_bytes_per_s = spec.write_rate_bytes_per_s or spec.transfer_rate_bytes_per_s
        self._read = spec.latency_s, 1 / spec.transfer_rate_bytes_per_s, 1 / spec.iops if spec.iops else 0
        self._write = write_latency_s, 1 / write_bytes_per_s, 1 / write_iops if write_iops else 0

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        latency_s, s_per_byte, least_s = self._write if write else self._read
        busy_s = size_bytes * s_per_byte
        if busy_s < least_s:
            latency_s = max(0, latency_s + busy_s - least_s)
            busy_s = least_s
        return self._serve(now_s, size_bytes, busy_s, latency_s)

    def _serve(self, now_s: float, size_bytes: float, busy_s: float, mean_latency_s: float) -> float:
        latency_s = mean_latency_s * (1 + _LATENCY_SPREAD * (2 * self._random() - 1))
        self.moved_bytes += size_bytes
        self.latency_s += latency_s
        return self.occupy(now_s, busy_s) + latency_s


class Volume(Flash):
    """A cloud volume. Reads and writes draw on the same credits. Left out: the merging of small requests."""

    def __init__(self, name: str, group: str, spec: hardware.Disk, rng: Random) -> None:
        super().__init__(name, group, spec, rng)
        self.meter = Meter(spec, spec.transfer_rate_bytes_per_s, spec.iops)

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        latency_s = (self._write if write else self._read)[0]
        return self._serve(now_s, size_bytes, self.meter.charge(now_s, size_bytes), latency_s)


def make_disk(name: str, group: str, spec: hardware.Disk, rng: Random) -> Disk:
    if spec.kind == "spinning":
        return SpinningDisk(name, group, spec, rng)
    return Volume(name, group, spec, rng) if spec.is_metered else Flash(name, group, spec, rng)
