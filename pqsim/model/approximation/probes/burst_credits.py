"""Burst credits in a probe.

The timeline counts the mean balance of each pool of like devices, and tells a probe only whether that is spent. Where
the load is even that is enough, and the probe runs with either plenty or none. But a parallel scan of datafiles on
separate volumes empties those that it is on, while the others save. Until the mean is spent, they keep their own.
"""

import math
from collections.abc import Iterable

from pqsim.model.approximation.loads import Load, PhaseLoad
from pqsim.model.approximation.probes.counters import buckets
from pqsim.model.execution.database import Database
from pqsim.model.execution.granules import goes_by_extents
from pqsim.oracle.storage.layout import Segment


class BurstCredits:
    def __init__(self, database: Database, loads: Iterable[Load], spent: frozenset[int]) -> None:
        disks = database.machine.disks
        can_burst = any(group.disk.burst for group in database.scenario.hardware.storage.values())
        segments = [segment for load in loads if can_burst for segment in _read_apart(load)]
        apart = {disks[drive] for segment in segments for drive in _drives_apart(segment)}
        self._marks = {}  # what each bucket that keeps its balance had spent when the window opened
        for number, (device, _, bucket) in enumerate(buckets(database)):
            if number in spent or not bucket.most:
                bucket.most = 0.0
            elif database.devices[device] in apart:
                self._marks[bucket] = 0.0
            else:
                bucket.most = math.inf
            bucket.credits = bucket.most
        # The time that the volumes would need, in all, to serve what skips took on credits that they lacked.
        self.overdrawn_s = 0.0

    def open_window(self) -> None:
        self._marks = {bucket: bucket.spent for bucket in self._marks}

    def skip(self, window_s: float, times: float) -> None:
        """So many times the window."""
        for bucket, mark in self._marks.items():
            balance = max(0.0, bucket.credits) + times * (bucket.per_s * window_s - (bucket.spent - mark))
            self.overdrawn_s += max(0.0, -balance) / bucket.per_s
            bucket.credits = min(bucket.most, max(0.0, balance))


def _read_apart(load: Load) -> tuple[Segment, ...]:
    """Its segments, but for one that it scans by extents, which loads all the volumes evenly."""
    scan = load.work.phase.stages[0].scan if isinstance(load, PhaseLoad) else None
    return tuple(each for each in load.segments if not (scan and each is scan.segment and goes_by_extents(scan)))


def _drives_apart(segment: Segment) -> set[int]:
    """Its drives, if its datafiles on any one node have different ones."""
    drives = {(piece.file.node, frozenset(column[0] for column in piece.file.columns)) for piece in segment.pieces}
    if len(drives) == len({node for node, _ in drives}):
        return set()
    return {drive for _, of_file in drives for drive in of_file}
