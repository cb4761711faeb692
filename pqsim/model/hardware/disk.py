"""The kinds of disk.

Each knows when a request ends as soon as it arrives, so a read costs one event. A drive that reorders its commands
still ends them in arrival order here, but positions its head as quickly as reordering would let it.
"""

import math
from abc import ABC, abstractmethod
from collections import deque
from random import Random
from typing import Final

from pqsim.model.hardware.device import Channel, Device
from pqsim.model.hardware.metered import Meter
from pqsim.spec import hardware

_LATENCY_SPREAD: Final = 0.5  # a flash request's latency lies evenly within this share of the mean, either way; a guess
_HIT_S: Final = 0.0002  # from command to completion of a read from the buffer; DiskSim's drives take 0.1 to 0.25 ms

# With k commands to choose from, the wait for a sector and the length of a seek shrink by k to these powers. An arm
# reaches t^2 tracks in a time t and sees t of each, so the best choice would give -1/3 for both. Real drives also let
# no command wait too long, and so must cross the disk. The second is set from them and from DiskSim's schedulers.
ROTATION_POWER: Final = -1 / 3
_SEEK_POWER: Final = -1 / 7


class SequentialRun:
    """Requests that each continue the last one on the same disk, as a scan's do. It only tells them from others."""


class ReadCache:
    """The caches of a group's controllers, taken to be warm. A read finds its data there by chance.

    Their bandwidth and IOPS are the controllers' own. Left out: that they would favour the data most often read.
    """

    def __init__(self, hit_share: float, latency_s: float, rng: Random) -> None:
        self._hit_share = hit_share
        self._latency_s = latency_s
        self._random = rng.random

    def hits(self) -> bool:
        return self._random() < self._hit_share

    def draw_latency_s(self) -> float:
        return _varied_s(self._latency_s, self._random())


def _varied_s(mean_latency_s: float, chance: float) -> float:
    return mean_latency_s * (1 + _LATENCY_SPREAD * (2 * chance - 1))


class Disk(Device, ABC):
    """One drive. A request that is part of no run is a random one."""

    def __init__(self, name: str, group: str) -> None:
        super().__init__(name, "disk", group)
        self.controller: Channel | None = None
        self.storage_cpu: Device | None = None
        self.read_cache: ReadCache | None = None
        self.write_cache_bytes = 0.0  # its own, and its share of its controller's
        self.gathers_stripes = False  # its controller holds sequential writes until it has a whole stripe

    @abstractmethod
    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        """Returns when the request ends."""


class SpinningDisk(Disk):
    """An arm, a platter, a queue of commands, and a buffer with a segment for each of several runs.

    After a read from the platter an idle arm reads on, until that run's segment is full or another command comes.
    It starts again only when the segment is nearly empty. Left out: zones.
    """

    def __init__(self, name: str, group: str, spec: hardware.Disk, rng: Random) -> None:
        super().__init__(name, group)
        spec = spec.with_defaults()
        assert spec.queue_depth and spec.interface_rate_bytes_per_s
        self._random = rng.random
        self._revolution_s = spec.revolution_s
        self._overhead_s = spec.overhead_s
        self._interface_s_per_byte = 1 / spec.interface_rate_bytes_per_s
        write_bytes_per_s = spec.write_rate_bytes_per_s or spec.transfer_rate_bytes_per_s
        self._read_s_per_byte = max(self._interface_s_per_byte, 1 / spec.transfer_rate_bytes_per_s)
        self._write_s_per_byte = max(self._interface_s_per_byte, 1 / write_bytes_per_s)
        self._capacity_bytes = float(spec.capacity_bytes)
        self._track_s, self._stroke_s, self._power = seek_curve(spec)
        self.write_cache_bytes = float(spec.write_cache_bytes)
        self.head_bytes = 0.0
        self._run: SequentialRun | None = None  # that the arm is on

        self._queue_depth = spec.queue_depth
        self._seek_ends_s: deque[float] = deque()  # of the commands that move the arm and have not ended

        self._segments = spec.cache_segments or 0
        self._segment_bytes = float(spec.read_ahead_bytes or 0)
        self._buffered_bytes: dict[SequentialRun, float] = {}  # the least recently used first
        self._ahead_bytes = 0.0  # that the arm may still read for its run
        self._arm_stops_s = 0.0  # when the arm last moved data, for a command or for the buffer
        self._interface_free_s = 0.0

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        self.moved_bytes += size_bytes
        if self._ahead_bytes and now_s > self._arm_stops_s:
            self._read_ahead(now_s)
        if write:
            return self._use_arm(now_s, True, run, at_bytes, size_bytes * self._write_s_per_byte)
        buffered_bytes = self._buffered_bytes.pop(run, 0.0) if run and self._buffered_bytes else 0.0
        if not (run and buffered_bytes):
            return self._use_arm(now_s, False, run, at_bytes, size_bytes * self._read_s_per_byte)

        # Reading ahead counts as work only once it is wanted, or a disk that nobody waits for would look busy.
        self.busy_s += min(buffered_bytes, size_bytes) * self._read_s_per_byte
        start_s = max(now_s, self._interface_free_s, self._free_at_s if self._queue_depth == 1 else 0.0)
        delivered_s = start_s + _HIT_S + size_bytes * self._interface_s_per_byte
        if buffered_bytes < size_bytes:
            transfer_s = (size_bytes - buffered_bytes) * self._read_s_per_byte
            return max(delivered_s, self._use_arm(now_s, False, run, at_bytes, transfer_s))
        if buffered_bytes > size_bytes:
            self._buffered_bytes[run] = buffered_bytes - size_bytes
        if run is not self._run:
            self._ahead_bytes = 0.0
        elif self._ahead_bytes:
            self._ahead_bytes += size_bytes
        elif buffered_bytes < 2 * size_bytes:  # the next would miss, so it reads on when that sector comes round
            self._arm_stops_s = now_s + self._missed_turn_s(now_s, False)
            self._ahead_bytes = self._segment_bytes - (buffered_bytes - size_bytes)
        self._interface_free_s = delivered_s
        self.requests += 1
        self.wait_s += start_s - now_s
        return delivered_s

    def _read_ahead(self, now_s: float) -> None:
        """Puts in the buffer what the idle arm has read by now."""
        assert self._run
        read_bytes = min(self._ahead_bytes, (now_s - self._arm_stops_s) / self._read_s_per_byte)
        self._ahead_bytes -= read_bytes
        self._arm_stops_s += read_bytes * self._read_s_per_byte
        buffered_bytes = self._buffered_bytes
        buffered_bytes[self._run] = buffered_bytes.pop(self._run, 0.0) + read_bytes
        if len(buffered_bytes) > self._segments:
            del buffered_bytes[next(iter(buffered_bytes))]

    def _use_arm(
        self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, transfer_s: float
    ) -> float:
        moves = run is None or run is not self._run
        positioning_s = self._seek_s(now_s, at_bytes) if moves else self._missed_turn_s(now_s, write)
        self.seek_s += positioning_s
        self.head_bytes = at_bytes
        self._run = run
        self._ahead_bytes = self._segment_bytes if run and not write else 0.0
        self._arm_stops_s = end_s = self.occupy(now_s, positioning_s + transfer_s)
        if moves and self._queue_depth > 1:
            self._seek_ends_s.append(end_s)
        return end_s

    def _seek_s(self, now_s: float, at_bytes: float) -> float:
        """Command, seek and rotation. The drive chooses among as many commands as a new one finds before it."""
        distance = abs(at_bytes - self.head_bytes) / self._capacity_bytes
        ends_s = self._seek_ends_s
        while ends_s and (ends_s[0] <= now_s or len(ends_s) >= self._queue_depth):
            ends_s.popleft()
        seek_s = self._stroke_s * math.pow(distance, self._power)
        rotation_s = self._revolution_s * self._random()
        if len(ends_s) > 1:
            seek_s *= math.pow(len(ends_s), _SEEK_POWER)
            rotation_s *= math.pow(len(ends_s), ROTATION_POWER)
        return self._overhead_s + self._track_s + seek_s + rotation_s

    def _missed_turn_s(self, now_s: float, write: bool) -> float:
        """A run's next sector passes the head unless its command is in the drive by then, or the head reads on."""
        late_s = now_s - self._arm_stops_s
        if write and self.write_cache_bytes:
            return 0.0
        if late_s > self._revolution_s:
            # Were the angle kept exactly, a scan would lock on to the spindles' rhythm, as no real one does for long.
            return self._revolution_s * self._random()
        if late_s > 1e-9:
            return self._revolution_s - late_s
        if self._arm_stops_s > self._free_at_s and late_s < 0:
            return -late_s
        has_command = self._queue_depth > 1 or (not write and self._segment_bytes > 0)
        return 0.0 if has_command else self._revolution_s


def seek_curve(spec: hardware.Disk) -> tuple[float, float, float]:
    """a, b and p of a + b d^p, the seek over a share d of the stroke, that give the three times of a data sheet."""
    spec = spec.with_defaults()
    track_s, average_s, full_s = spec.track_seek_s, spec.average_seek_s, spec.full_seek_s
    assert track_s is not None and average_s is not None and full_s is not None
    if not track_s < average_s < full_s:
        return average_s, 0.0, 1.0
    # Between two random places, the mean of d^p is 2 / ((p + 1)(p + 2)).
    return track_s, full_s - track_s, (math.sqrt(1 + 8 * (full_s - track_s) / (average_s - track_s)) - 3) / 2


class Flash(Disk):
    """Bandwidth and IOPS are used up one request at a time, while any number wait out their latency together.

    A drive works on latency x IOPS requests at once, each on a die of its own. A new one may find its die busy, so
    latency rises with the depth, up to twice that of an idle drive, before the IOPS run out.
    """

    def __init__(self, name: str, group: str, spec: hardware.Disk, rng: Random) -> None:
        super().__init__(name, group)
        self._random = rng.random
        write_iops = spec.write_iops or spec.iops
        self._read_latency_s = float(spec.latency_s)
        self._write_latency_s = float(spec.latency_s if spec.write_latency_s is None else spec.write_latency_s)
        self._read_s_per_byte = 1 / spec.transfer_rate_bytes_per_s
        self._write_s_per_byte = 1 / (spec.write_rate_bytes_per_s or spec.transfer_rate_bytes_per_s)
        self._least_read_s = 1 / spec.iops if spec.iops else 0.0
        self._least_write_s = 1 / write_iops if write_iops else 0.0
        self._ends_s: deque[float] = deque()  # of the requests under way, nearly in order

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        latency_s = self._write_latency_s if write else self._read_latency_s
        busy_s = size_bytes * (self._write_s_per_byte if write else self._read_s_per_byte)
        least_s = self._least_write_s if write else self._least_read_s
        if busy_s < least_s:
            latency_s = max(0.0, latency_s + busy_s - least_s)
            busy_s = least_s
        ends_s = self._ends_s
        while ends_s and ends_s[0] <= now_s:
            ends_s.popleft()
        # The wait for a die and the wait for the drive's bandwidth pass together.
        die_wait_s = min(latency_s, len(ends_s) * busy_s) - max(0.0, self._free_at_s - now_s)
        end_s = self._serve(now_s, size_bytes, busy_s, latency_s)
        if die_wait_s > 0:
            self.wait_s += die_wait_s
            end_s += die_wait_s
        ends_s.append(end_s)
        return end_s

    def _serve(self, now_s: float, size_bytes: float, busy_s: float, mean_latency_s: float) -> float:
        latency_s = _varied_s(mean_latency_s, self._random())
        self.moved_bytes += size_bytes
        self.latency_s += latency_s
        return self.occupy(now_s, busy_s) + latency_s


class Volume(Flash):
    """A cloud volume, whose limits are caps and not dies. Reads and writes draw on the same credits.

    Left out: the provider's merging of small requests.
    """

    def __init__(self, name: str, group: str, spec: hardware.Disk, rng: Random) -> None:
        super().__init__(name, group, spec, rng)
        self.meter = Meter(spec, spec.transfer_rate_bytes_per_s, spec.iops)

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        latency_s = self._write_latency_s if write else self._read_latency_s
        return self._serve(now_s, size_bytes, self.meter.charge(now_s, size_bytes), latency_s)


def make_disk(name: str, group: str, spec: hardware.Disk, rng: Random) -> Disk:
    if spec.is_spinning:
        return SpinningDisk(name, group, spec, rng)
    return Volume(name, group, spec, rng) if spec.is_metered else Flash(name, group, spec, rng)
