"""How far out the time of a long phase may be, from the windows of the one run that a probe made of it.

`probe.py` defines window, skip and slice.
"""

import math
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from pqsim.model.approximation.probes.fast_forward import FastForward
from pqsim.model.execution.phase_run import PhaseOutcome
from pqsim.model.execution.sources import Scanner
from pqsim.model.workload.times import BATCHES
from pqsim.oracle.site import Site


class Window(NamedTuple):
    length_s: float
    slices: int
    servers: int  # still at work when it ended
    skipped_s: float  # after it

    @property
    def server_s_per_slice(self) -> float:
        return self.length_s * max(1, self.servers) / self.slices


class PhaseError:
    """Of one run of a phase that has ended."""

    def __init__(self, site: Site, run: FastForward, windows: list[Window], outcome: PhaseOutcome) -> None:
        self._site = site
        self._run = run
        self._work = run.run.work
        self._servers = run.run.servers[0]
        self._windows = windows
        self._outcome = outcome
        source = self._servers[0].source
        self._extents = source.scheduler.extents if isinstance(source, Scanner) else None

    def variance_s2(self, has_company: bool) -> tuple[float, float]:
        """Two variances of its time: of this estimate, skips included, and of a run with no skips.

        By batch means of the windows. Neighbouring batches are compared, so that a trend is not taken for noise.
        """
        windows = self._windows
        changes = _lasting_changes([window for window in windows if window.slices >= 2 * window.servers > 0])
        by_window = _variance_per_slice(windows, len(windows) or 1, changes)
        by_batch = _variance_per_slice(windows, BATCHES, changes)
        by_long_batch = _variance_per_slice(windows, BATCHES // 3, changes)
        # Autocorrelation shows only in long batches. So does a trend, which is an error only where it is skipped over.
        per_slice = max(fmean([by_batch, by_long_batch]), self._least_variance_per_slice(has_company))
        unskipped_s2 = max(math.sqrt(by_window * by_batch) / self._work.slices, self.granule_variance(has_company))
        unskipped_s2 *= self._outcome.duration_s**2
        skips_s2 = per_slice * sum(w.skipped_s * (w.length_s + w.skipped_s) / w.slices for w in windows)
        # The skip before a lasting change may have gone past it, by an even chance of any share of its length.
        skips_s2 += sum((a.skipped_s * (b.server_s_per_slice / a.server_s_per_slice - 1)) ** 2 / 3 for a, b in changes)
        convoys_s2 = self._convoy_variance() * sum(self._run.skips_s) ** 2
        skips_s2 += self._slow_disk_variance() * self._outcome.duration_s**2
        return (
            unskipped_s2 + skips_s2 + convoys_s2 + self._straggling_s() ** 2 + self._scattering_s() ** 2,
            unskipped_s2,
        )

    def _scattering_s(self) -> float:
        """What a scan of several datafiles may gain or lose by its last long skip.

        That takes servers to other datafiles at their old rates, and so leaves them more or less even for the tail.
        """
        scan = self._work.phase.stages[0].scan
        is_scattered = scan and len(scan.segment.pieces) > 1 and len(scan.cycles) > 1
        return max(self._run.skips_s, default=0) / 4 if is_scattered else 0

    def _least_variance_per_slice(self, has_company: bool) -> float:
        """A floor for a striped scan, which counts all the slices on one stripe unit as one observation.

        Which scans share a disk changes only from one stripe unit to the next, and a short probe may see no change.
        """
        scan = self._work.phase.stages[0].scan
        if self._extents:
            return self._work.slices * self.granule_variance(has_company)
        if not scan or len((file := scan.segment.pieces[0].file).columns) == 1:
            return 0
        return file.unit_bytes / scan.segment.size_bytes * self._work.slices * self._variance_of_sharing("disk")

    def _straggling_s(self) -> float:
        """The part of a scan's tail that may be an artefact of short windows.

        A server that spends a whole window behind one long request makes no progress in the skip either, and ends late.
        A tail of two of a server's 13 granules is normal. The rest is suspect if a window had few slices a server.
        """
        scan = self._work.phase.stages[0].scan
        if not (scan and self._run.skips_s) or scan.shares or scan.wanted_share < 1:
            return 0
        first = self._windows[0]
        outcome = self._outcome
        tail_s = outcome.end_s - min(process.end_s for process in outcome.processes[0])
        # A tail whose servers went more slowly than before, as on a slow disk, is long for that reason.
        if in_tail := [window.server_s_per_slice for window in self._windows if window.servers < first.servers]:
            tail_s *= min(1, first.server_s_per_slice / median(in_tail))
        return max(0, tail_s - 2 / 13 * outcome.duration_s) * min(1, (8 * first.servers / first.slices) ** 2)

    def _convoy_variance(self) -> float:
        """The relative variance of skipped time, for convoys that the probe was too short to show.

        Scans of a striped volume take a pass or two over its disks to bunch up. Under ASM they never do. A few scans
        that share an arm slow each other, and so stay together for some 16 passes, as measured in exact runs.
        """
        scan = self._work.phase.stages[0].scan
        if not scan or len((file := scan.segment.pieces[0].file).columns) == 1:
            return 0
        layout = self._site.layout
        if layout.tablespaces[scan.segment.tablespace].striping == "asm":
            return 0
        servers = len(scan.cycles)
        passes = sum(server.done_bytes for server in self._servers) / servers / (file.unit_bytes * len(file.columns))
        unseen = (max(0, 1 - passes / 2) / 3) ** 2
        gap = len(file.columns) / servers
        disk = self._site.scenario.hardware.storage[layout.group(scan.segment.tablespace)].disk
        if disk.is_spinning and servers > 1 and gap > 1:  # with a scan for every disk, some are always together
            unseen = max(unseen, min(1, gap - 1) ** 2 / (2 * servers * (1 + passes / 16)))
        # The gap between two scans is a random walk, which takes about the square of its length to close.
        meeting = min(1, scan.segment.size_bytes / scan.read_bytes / servers / gap**2)
        return self._variance_of_sharing("disk") * unseen * meeting

    def granule_variance(self, has_company: bool) -> float:
        """The relative variance of a scan of several datafiles, with each granule as one observation.

        Which scans share a controller, a link or a disk, or are on a slow one, changes only with a server's granule.
        """
        source = self._servers[0].source
        scan = self._work.phase.stages[0].scan
        if not (isinstance(source, Scanner) and scan and len(scan.segment.pieces) > 1):
            return 0
        files = len(scan.segment.pieces)
        servers = len(scan.cycles)
        shared = ["controller", "interconnect"] if has_company or servers > 1 else []
        # A statement's own servers keep to separate datafiles, until too few are left.
        if has_company or (servers > 1 and (files <= servers or self._site.outage.slow)):
            shared.append("disk")
        granules = scan.segment.size_bytes / self._extents.size_bytes if self._extents else source.scheduler.granules
        return self._variance_of_sharing(*shared) / max(granules, files)

    def _slow_disk_variance(self) -> float:
        """The relative variance of a scan by extents, whose probe may meet a slow disk too seldom, or never.

        A whole round of the datafiles meets each once. Only the last, unfinished round is left to chance.
        """
        scan = self._work.phase.stages[0].scan
        if not (scan and self._extents and self._run.skips_s):
            return 0
        pieces = scan.segment.pieces
        slow = sum(any(column[0] in self._site.outage.slow for column in piece.file.columns) for piece in pieces)
        excess = self._site.scenario.failures.slowdown - 1
        rounds = self._servers[0].done_bytes / self._extents.size_bytes / len(pieces)
        return slow * min(rounds, 1 / 4) * (excess / (len(pieces) + slow * excess) / rounds) ** 2

    def _variance_of_sharing(self, *kinds: str) -> float:
        """The relative variance of one observation, if waits for these kinds of device are doubled half of the time.

        The standard deviation of such a wait is a third of its mean.
        """
        causes_s = self._outcome.time.causes_s
        waits_s = sum(time_s for cause, time_s in causes_s.items() if cause.kind in kinds)
        return (waits_s / (sum(causes_s.values()) or 1) / 3) ** 2


def _lasting_changes(windows: list[Window]) -> list[tuple[Window, Window]]:
    """The windows between which the servers' pace halves or doubles, if it never changes back. That is not luck.

    The cache's room for dirty blocks may have filled, or only a slow disk be left to scan.
    """
    paces = [window.server_s_per_slice for window in windows]
    paces[1:-1] = map(median, zip(paces, paces[1:], paces[2:], strict=False))  # one odd window is no change
    pairs = list(zip(pairwise(windows), pairwise(paces), strict=True))
    slower = [pair for pair, (before, after) in pairs if after > 2 * before]
    faster = [pair for pair, (before, after) in pairs if before > 2 * after]
    return [] if slower and faster else slower + faster


def _variance_per_slice(windows: list[Window], batches: int, changes: list[tuple[Window, Window]]) -> float:
    """The relative variance of one slice's time that would explain the scatter of so many batches of windows.

    It comes from the mean absolute difference between successive batches, in the logarithm of their time per slice.
    """
    size = max(1, len(windows) // batches)
    ends = [0, *(windows.index(after) for _, after in changes), len(windows)]
    spells = [windows[start:end] for start, end in pairwise(ends)]
    totals = [[_total(spell[first : first + size]) for first in range(0, len(spell), size)] for spell in spells]
    differences = [
        abs(math.log(a.length_s / a.slices * b.slices / b.length_s)) / math.sqrt(1 / a.slices + 1 / b.slices)
        for of_spell in totals
        for a, b in pairwise(of_spell)
        if a.servers == b.servers
    ]
    # A normal variable's variance is pi / 2 times the square of its mean absolute deviation. The default is a guess.
    return math.pi / 2 * fmean(differences) ** 2 if differences else 0.01


def _total(windows: list[Window]) -> Window:
    return Window(
        length_s=sum(window.length_s for window in windows),
        slices=sum(window.slices for window in windows),
        servers=windows[-1].servers,
        skipped_s=sum(window.skipped_s for window in windows),
    )
