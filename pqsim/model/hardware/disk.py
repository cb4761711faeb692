"""The kinds of disk.

Each knows when a request ends as soon as it arrives, so a read costs one event. A drive that reorders its commands
still ends them in arrival order here, but positions its head as quickly as reordering would let it.
"""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from random import Random
from typing import Final

from pqsim.model.hardware.device import Channel, Device
from pqsim.model.hardware.metered import Meter
from pqsim.spec import hardware

_LATENCY_SPREAD: Final = 0.5  # a flash request's latency lies evenly within this share of the mean, either way; a guess
_HIT_S: Final = 0.0002  # from command to completion of a read from the buffer; DiskSim's drives take 0.1 to 0.25 ms

# Shortest positioning time first: with k commands to choose from, rotational delay and seek time are multiplied by k to
# these powers. In a time t the arm can reach about t^2 tracks, and a share t of each passes the head, so the nearest of
# k commands is k^(-1/3) away. Seeks gain less, because a real drive lets no command wait too long and so must still
# cross the disk. Their power is set from measured drives and from DiskSim's schedulers.
ROTATION_POWER: Final = -1 / 3
_SEEK_POWER: Final = -1 / 7


class SequentialRun:
    """Requests that each continue the last one on the same disk, as a scan's do. A token, compared by identity."""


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


def _varied_s(mean_latency_s: float, uniform_draw: float) -> float:
    return mean_latency_s * (1 + _LATENCY_SPREAD * (2 * uniform_draw - 1))


class _Draws:
    """A disk's own random numbers. They are seeded on first use, as a probe may reach few of a thousand disks."""

    def __init__(self, name: str, rng: Callable[[str], Random]) -> None:
        self._name = name
        self._rng = rng
        self._random: Callable[[], float] | None = None

    def uniform(self) -> float:
        if self._random is None:
            self._random = self._rng(self._name).random
        return self._random()


class Disk(Device, ABC):
    """One drive. `Stream` applies its controller, its read cache and its write cache, so `serve` does not."""

    def __init__(self, name: str, group: str) -> None:
        super().__init__(name, "disk", group)
        self.controller: Channel | None = None
        self.storage_cpu: Device | None = None
        self.read_cache: ReadCache | None = None
        self.write_cache_bytes = 0.0  # its own, and its share of its controller's
        self.gathers_stripes = False  # its controller holds sequential writes until it has a whole stripe

    @abstractmethod
    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        """Takes a request that arrives now, and returns the time at which it ends.

        `run` is None for a random request. `at_bytes` is its place on this disk, for the length of a seek.
        """


class SpinningDisk(Disk):
    """An arm, a platter, a queue of commands, and a buffer with a segment for each of several runs.

    After a sequential read from the platter, an idle arm reads ahead until that run's segment is full or another
    command comes. It starts again only when the segment is nearly empty. Read-ahead has no events: the next request
    works out how far it got. Left out: zones.
    """

    def __init__(self, name: str, group: str, spec: hardware.Disk, rng: Callable[[str], Random]) -> None:
        super().__init__(name, group)
        assert spec.queue_depth and spec.interface_rate_bytes_per_s
        self._draws = _Draws(name, rng)
        self._revolution_s = spec.revolution_s
        self._overhead_s = spec.overhead_s
        self._interface_s_per_byte = 1 / spec.interface_rate_bytes_per_s
        write_bytes_per_s = spec.write_rate_bytes_per_s or spec.transfer_rate_bytes_per_s
        self._read_s_per_byte = max(self._interface_s_per_byte, 1 / spec.transfer_rate_bytes_per_s)
        self._write_s_per_byte = max(self._interface_s_per_byte, 1 / write_bytes_per_s)
        self._capacity_bytes = float(spec.capacity_bytes)
        self._least_seek_s, self._seek_range_s, self._seek_exponent = seek_curve(spec)
        self.write_cache_bytes = float(spec.write_cache_bytes)
        self.head_bytes = 0.0
        self._run: SequentialRun | None = None  # the run that the arm last served

        self._queue_depth = spec.queue_depth
        self._seek_ends_s: list[float] = []  # when each queued command that needs a seek will end

        self._segments = spec.cache_segments or 0
        self._segment_bytes = float(spec.read_ahead_bytes or 0)
        self._buffered_bytes: dict[SequentialRun, float] = {}  # by run, the least recently used first
        self._ahead_bytes = 0.0  # how much further the arm may read ahead for `_run`
        self._arm_stops_s = 0.0  # when its last transfer ends, and so when reading ahead starts or goes on
        self._interface_free_s = 0.0
        self._counted_to_s = 0.0  # when its work would end, had each read-ahead been done only once it was used

    def used_s(self, now_s: float) -> float:
        return self.busy_s - max(0.0, self._counted_to_s - now_s)

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        self.moved_bytes += size_bytes
        if self._ahead_bytes and now_s > self._arm_stops_s:
            self._read_ahead(now_s)
        if write:
            return self._use_arm(now_s, True, run, at_bytes, size_bytes * self._write_s_per_byte)
        buffered_bytes = self._buffered_bytes.pop(run, 0.0) if run and self._buffered_bytes else 0.0
        if not (run and buffered_bytes):
            return self._use_arm(now_s, False, run, at_bytes, size_bytes * self._read_s_per_byte)

        # A hit in the buffer, in whole or in part.
        # Read-ahead counts as busy time only once it is used, or a disk that nobody waits for would look busy.
        read_ahead_s = min(buffered_bytes, size_bytes) * self._read_s_per_byte
        self.busy_s += read_ahead_s
        self._counted_to_s = max(self._counted_to_s, now_s) + read_ahead_s
        start_s = max(now_s, self._interface_free_s)
        if self._queue_depth == 1:
            start_s = max(start_s, self._free_at_s)
        delivered_s = start_s + _HIT_S + size_bytes * self._interface_s_per_byte
        if buffered_bytes < size_bytes:
            transfer_s = (size_bytes - buffered_bytes) * self._read_s_per_byte
            return max(delivered_s, self._use_arm(now_s, False, run, at_bytes, transfer_s))
        if buffered_bytes > size_bytes:
            self._buffered_bytes[run] = buffered_bytes - size_bytes
        if run is not self._run:
            self._ahead_bytes = 0.0  # a command for another run stops the read-ahead
        elif self._ahead_bytes:
            self._ahead_bytes += size_bytes  # still reading ahead, and this much of the segment is free again
        elif buffered_bytes < 2 * size_bytes:
            # The next request would miss, so read-ahead starts again when its sector comes round.
            self._arm_stops_s = now_s + self._rotational_delay_s(now_s, False)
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
        """Queues a request that needs the platter, and returns when it ends."""
        needs_seek = run is None or run is not self._run
        positioning_s = self._seek_s(now_s, at_bytes) if needs_seek else self._rotational_delay_s(now_s, write)
        self.seek_s += positioning_s
        self.head_bytes = at_bytes
        self._run = run
        self._ahead_bytes = self._segment_bytes if run and not write else 0.0
        self._arm_stops_s = end_s = self.occupy(now_s, positioning_s + transfer_s)
        self._counted_to_s = max(self._counted_to_s, now_s) + positioning_s + transfer_s
        if needs_seek and self._queue_depth > 1:
            self._seek_ends_s.append(end_s)
        return end_s

    def _seek_s(self, now_s: float, at_bytes: float) -> float:
        """Overhead, seek and rotational delay. The last two shrink with the number of commands already queued."""
        distance = abs(at_bytes - self.head_bytes) / self._capacity_bytes
        ends_s = self._seek_ends_s
        while ends_s and (ends_s[0] <= now_s or len(ends_s) >= self._queue_depth):
            del ends_s[0]
        seek_s = self._seek_range_s * math.pow(distance, self._seek_exponent)
        rotation_s = self._revolution_s * self._draws.uniform()
        if (queued := float(len(ends_s))) > 1:
            seek_s *= math.pow(queued, _SEEK_POWER)
            rotation_s *= math.pow(queued, ROTATION_POWER)
        return self._overhead_s + self._least_seek_s + seek_s + rotation_s

    def _rotational_delay_s(self, now_s: float, write: bool) -> float:
        """The rotational delay of a request that continues the arm's run, and so needs no seek."""
        late_s = now_s - self._arm_stops_s  # since its first sector passed the head; negative if that is yet to come
        if write and self.write_cache_bytes:
            return 0.0  # the cache keeps the platter fed
        if late_s > self._revolution_s:
            # Were the angle kept exactly, a scan would lock on to the spindles' rhythm, as no real one does for long.
            return self._revolution_s * self._draws.uniform()
        if late_s > 1e-9:
            return self._revolution_s - late_s
        if self._arm_stops_s > self._free_at_s and late_s < 0:
            return -late_s  # read-ahead is about to start again, and is already waiting for this sector
        # It follows the last request at once. A drive with no command queue and no read-ahead still loses a turn.
        keeps_streaming = self._queue_depth > 1 or (not write and self._segment_bytes > 0)
        return 0.0 if keeps_streaming else self._revolution_s


def seek_curve(spec: hardware.Disk) -> tuple[float, float, float]:
    """Fits a + b d^p, the time to seek over a share d of the disk, to a data sheet's three seek times.

    Returns a, b and p. Unless the three times rise strictly, every seek takes the average.
    """
    track_s, average_s, full_s = spec.track_seek_s, spec.average_seek_s, spec.full_seek_s
    assert track_s is not None and average_s is not None and full_s is not None
    if not track_s < average_s < full_s:
        return average_s, 0.0, 1.0
    # Between two random places, the mean of d^p is 2 / ((p + 1)(p + 2)).
    return track_s, full_s - track_s, (math.sqrt(1 + 8 * (full_s - track_s) / (average_s - track_s)) - 3) / 2


class Flash(Disk):
    """Requests queue for the drive's bandwidth and IOPS. Each then takes its latency, which holds up no other.

    A drive works on latency x IOPS requests at once, each on a die of its own. A new one may find its die busy, so
    latency rises with the depth, up to twice that of an idle drive, before the IOPS run out.
    """

    def __init__(self, name: str, group: str, spec: hardware.Disk, rng: Callable[[str], Random]) -> None:
        super().__init__(name, group)
        self._draws = _Draws(name, rng)
        write_iops = spec.write_iops or spec.iops
        self._read_latency_s = float(spec.latency_s)
        self._write_latency_s = float(spec.latency_s if spec.write_latency_s is None else spec.write_latency_s)
        self._read_s_per_byte = 1 / spec.transfer_rate_bytes_per_s
        self._write_s_per_byte = 1 / (spec.write_rate_bytes_per_s or spec.transfer_rate_bytes_per_s)
        self._least_read_s = 1 / spec.iops if spec.iops else 0.0
        self._least_write_s = 1 / write_iops if write_iops else 0.0
        self._ends_s: deque[float] | None = None  # of the requests under way, nearly in order

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        latency_s = self._write_latency_s if write else self._read_latency_s
        busy_s = size_bytes * (self._write_s_per_byte if write else self._read_s_per_byte)
        least_s = self._least_write_s if write else self._least_read_s
        if busy_s < least_s:
            # The IOPS limit sets the busy time. The extra comes out of the latency, so an idle drive is no slower.
            latency_s = max(0.0, latency_s + busy_s - least_s)
            busy_s = least_s
        if self._ends_s is None:  # an empty deque takes more memory than all the rest of an unused drive
            self._ends_s = deque()
        ends_s = self._ends_s
        while ends_s and ends_s[0] <= now_s:
            ends_s.popleft()
        # The wait for a die overlaps the wait for the drive's bandwidth, so only its excess is added.
        die_wait_s = min(latency_s, len(ends_s) * busy_s) - max(0.0, self._free_at_s - now_s)
        end_s = self._serve(now_s, size_bytes, busy_s, latency_s)
        if die_wait_s > 0:
            self.wait_s += die_wait_s
            end_s += die_wait_s
        ends_s.append(end_s)
        return end_s

    def _serve(self, now_s: float, size_bytes: float, busy_s: float, mean_latency_s: float) -> float:
        latency_s = _varied_s(mean_latency_s, self._draws.uniform())
        self.moved_bytes += size_bytes
        self.latency_s += latency_s
        return self.occupy(now_s, busy_s) + latency_s


class Volume(Flash):
    """A cloud volume, whose limits are caps and not dies. Reads and writes draw on the same credits.

    Left out: the provider's merging of small requests.
    """

    def __init__(self, name: str, group: str, spec: hardware.Disk, rng: Callable[[str], Random]) -> None:
        super().__init__(name, group, spec, rng)
        self.meter = Meter(spec, spec.transfer_rate_bytes_per_s, spec.iops)

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        latency_s = self._write_latency_s if write else self._read_latency_s
        return self._serve(now_s, size_bytes, self.meter.charge(now_s, size_bytes), latency_s)


def disk_class(spec: hardware.Disk) -> Callable[[str, str, hardware.Disk, Callable[[str], Random]], Disk]:
    """The class to make such a disk with. Give that a spec `with_defaults`, which are worked out once for a group."""
    if spec.is_spinning:
        return SpinningDisk
    return Volume if spec.is_metered else Flash
