"""Storage on a bad day: what answers for a missing disk, the rebuild of one, and a disk that has turned slow.

A stand-in takes the missing disk's place in a path, so that a healthy request pays nothing for any of this.
"""

from collections.abc import Generator, Sequence

import simpy

from pqsim.model.hardware.disk import Disk, SequentialRun
from pqsim.spec import hardware

_REBUILD_REQUEST_BYTES = 2**20  # a guess


def slowed(spec: hardware.Disk, slowdown: float) -> hardware.Disk:
    """The same disk, with every time that much longer and every rate that much lower."""
    spec = spec.with_defaults()
    changes = {}
    for name, value in spec:
        if value and (name.endswith(("_per_s", "iops")) or name == "rpm"):
            changes[name] = value / slowdown
        elif value and name.endswith("_s"):
            changes[name] = value * slowdown
    return spec.model_copy(update=changes | {"burst": None})


def _reach(
    disk: Disk, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float
) -> float:
    """One request to a disk, through its controller."""
    end_s = disk.serve(now_s, write, run, at_bytes, size_bytes)
    return max(end_s, disk.controller.carry(now_s, size_bytes)) if disk.controller else end_s


class Mirrors(Disk):
    """Reads a missing disk's data from the disks that hold its copies, a stripe unit from each in turn."""

    def __init__(self, missing: Disk, sources: Sequence[Disk], unit_bytes: int) -> None:
        super().__init__(missing.name, missing.cause.name)
        self._sources = sources
        self._unit_bytes = unit_bytes
        self._read_bytes = 0.0
        self._run: SequentialRun | None = None
        self._detour: SequentialRun | None = None

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        if run is not self._run:
            self._run = run
            # The copies do not lie among the source's own share of the scan, so its arm must move between the two.
            self._detour = SequentialRun() if run else None
        source = self._sources[int(self._read_bytes // self._unit_bytes) % len(self._sources)]
        self._read_bytes += size_bytes if run else self._unit_bytes  # each random read is in another unit
        # The stream goes on through these.
        self.controller = source.controller
        self.storage_cpu = source.storage_cpu
        return source.serve(now_s, write, self._detour, at_bytes, size_bytes)


class Parity(Disk):
    """Works out a missing disk's data from the same place on every other disk of its set.

    A write to it does nothing: the parity that is written with it holds the data. Left out: the time for the XOR, and
    a cache that would spare a scan from reading the other disks twice.
    """

    def __init__(self, missing: Disk, sources: Sequence[Disk]) -> None:
        super().__init__(missing.name, missing.cause.name)
        self._sources = sources
        self.write_cache_bytes = missing.write_cache_bytes
        self.gathers_stripes = missing.gathers_stripes
        self.storage_cpu = sources[0].storage_cpu

    def serve(self, now_s: float, write: bool, run: SequentialRun | None, at_bytes: float, size_bytes: float) -> float:
        if write:
            return now_s
        return max(_reach(disk, now_s, False, run, at_bytes, size_bytes) for disk in self._sources)


class Rebuild:
    """Copies a failed disk's data from its stand-in to a spare, one request at a time and no faster than a set rate."""

    def __init__(self, stand_in: Disk, spare: Disk, bytes_per_s: float, capacity_bytes: int) -> None:
        self._stand_in = stand_in
        self.spare = spare
        self._capacity_bytes = capacity_bytes
        self._period_s = _REBUILD_REQUEST_BYTES / bytes_per_s
        self.requests = 0.0
        self.spent_s = 0.0

    @property
    def bytes_per_s(self) -> float:
        """The rate that it has kept up against everyone else."""
        return _REBUILD_REQUEST_BYTES / (self.spent_s / self.requests if self.requests else self._period_s)

    def run(self, env: simpy.Environment, stop: simpy.Event) -> Generator[simpy.Event, None, None]:
        run = SequentialRun()
        while not stop.triggered:
            at_bytes = self.requests * _REBUILD_REQUEST_BYTES % self._capacity_bytes
            read_s = _reach(self._stand_in, env.now, False, run, at_bytes, _REBUILD_REQUEST_BYTES)
            written_s = _reach(self.spare, env.now, True, run, at_bytes, _REBUILD_REQUEST_BYTES)
            taken_s = max(self._period_s, read_s - env.now, written_s - env.now)
            self.requests += 1
            self.spent_s += taken_s
            yield env.timeout(taken_s)
