"""Storage on a bad day: what answers for a missing disk, the rebuild of one, and a disk that has turned slow.

A stand-in takes the missing disk's place in a path, so that a healthy request pays nothing for any of this.
"""

from collections.abc import Sequence
from copy import copy

import simpy

from pqsim.model.hardware.disk import Disk, Trail
from pqsim.model.sampling import Clock
from pqsim.spec import hardware

_REBUILD_REQUEST_BYTES = 2**20  # a guess
_REMEMBERED_REQUESTS = 12  # a disk's queue has forgotten what came before its last few


def slowed(spec: hardware.Disk, slowdown: float) -> hardware.Disk:
    """The same disk, with every time that much longer and every rate that much lower."""
    changes = {}
    for name, value in spec:
        if value and (name.endswith(("_per_s", "iops")) or name == "rpm"):
            changes[name] = value / slowdown
        elif value and name.endswith("_s"):
            changes[name] = value * slowdown
    return spec.model_copy(update=changes | {"burst": None})


def _reach(
    disk: Disk, now_s: float, write: bool, trail: Trail | None, at_bytes: float, size_bytes: float, *weights: float
) -> float:
    """One request to a disk, through its controller."""
    end_s = disk.serve(now_s, write, trail, at_bytes, size_bytes, *weights)
    return max(end_s, disk.controller.carry(now_s, size_bytes, *weights)) if disk.controller else end_s


class Mirrors(Disk):
    """Reads a missing disk's data from the disks that hold its copies, a stripe unit from each in turn."""

    def __init__(self, missing: Disk, sources: Sequence[Disk], unit_bytes: int) -> None:
        super().__init__(missing.name, missing.cause.name)
        self._sources, self._unit_bytes = sources, unit_bytes
        self._read_bytes = 0.0
        self._trail: Trail | None = None
        self._detour: Trail | None = None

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
        if trail is not self._trail:
            if self._trail and self._detour:
                self._detour.ended = self._trail.ended
            # The copies do not lie among the source's own share of the scan, so its arm must move between the two.
            self._trail, self._detour = trail, copy(trail)
        source = self._sources[int(self._read_bytes // self._unit_bytes) % len(self._sources)]
        self._read_bytes += size_bytes if trail else self._unit_bytes  # each random read is in another unit
        self.controller, self.storage_cpu = source.controller, source.storage_cpu  # the stream goes on through these
        return source.serve(now_s, write, self._detour, at_bytes, size_bytes, share, count)


class Parity(Disk):
    """Works out a missing disk's data from the same place on every other disk of its set.

    A write to it does nothing: the parity that is written with it holds the data. Left out: the time for the XOR, and
    a cache that would spare a scan from reading the other disks twice.
    """

    def __init__(self, missing: Disk, sources: Sequence[Disk]) -> None:
        super().__init__(missing.name, missing.cause.name)
        self._sources = sources
        self.write_cache_bytes, self.storage_cpu = missing.write_cache_bytes, sources[0].storage_cpu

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
        if write:
            return now_s
        return max(_reach(disk, now_s, False, trail, at_bytes, size_bytes, share, count) for disk in self._sources)


class Rebuild:
    """Copies a failed disk's data from its stand-in to a spare, one request at a time and no faster than a set rate.

    Nothing waits for it, so it needs no events: it is made up for just before anyone else's request.
    """

    def __init__(
        self, env: simpy.Environment, stand_in: Disk, spare: Disk, bytes_per_s: float, capacity_bytes: int, clock: Clock
    ) -> None:
        self._env, self._clock = env, clock
        self._stand_in, self.spare, self._capacity_bytes = stand_in, spare, capacity_bytes
        self._period_s = _REBUILD_REQUEST_BYTES / bytes_per_s
        self._trail = Trail(1)
        self._next_at_s = self._copied_bytes = self._spent_s = 0.0

    @property
    def bytes_per_s(self) -> float:
        """The rate that it has kept up against everyone else."""
        return self._copied_bytes / self._spent_s if self._spent_s else _REBUILD_REQUEST_BYTES / self._period_s

    def catch_up(self) -> None:
        now_s, pace = self._env.now, self._clock.pace
        if self._next_at_s >= now_s:
            return
        at_s = max(self._next_at_s, now_s - _REMEMBERED_REQUESTS * _REBUILD_REQUEST_BYTES / self.bytes_per_s)
        # Before the first request of the run, nothing was being measured.
        count = pace * (now_s - self._next_at_s) / (now_s - at_s) if self._spent_s else 1
        while at_s < now_s:
            request = self._trail, self._copied_bytes % self._capacity_bytes, _REBUILD_REQUEST_BYTES, 1, count
            read_s, written_s = _reach(self._stand_in, at_s, False, *request), _reach(self.spare, at_s, True, *request)
            next_s = max(at_s + self._period_s, read_s, written_s)
            self._copied_bytes += count * _REBUILD_REQUEST_BYTES
            self._spent_s += count * (next_s - at_s)
            at_s = next_s
        self._next_at_s = at_s
