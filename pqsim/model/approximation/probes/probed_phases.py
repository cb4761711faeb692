"""Phases in a probe, and the error of their measured time. `probe.py` defines window, skip and slice.

Each phase runs over and over, to keep up its load on the others. A short one is measured by its many runs, and their
scatter gives the error. A long one is measured by its first run, with skips, and its windows give the error.
"""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cache
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from pqsim.model.approximation.loads import PhaseLoad
from pqsim.model.approximation.probes.dirty_room import DirtyRoom
from pqsim.model.approximation.probes.fast_forward import FastForward
from pqsim.model.approximation.probes.measurement import EXAMPLES, Measurement, Member
from pqsim.model.execution.accounts import TimeSheet
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_run import PhaseOutcome, PhaseRun, run_requests
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.model.execution.process import Steps
from pqsim.model.execution.sources import Scanner
from pqsim.model.workload.times import BATCHES, Column
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Segment

WINDOWS = 32
"""The most windows that are planned for a phase. A server has 13 granules or more, so a skip passes under half of one.
A scan of several datafiles has up to four times as many, since each granule puts it beside other scans."""


class Skip(NamedTuple):
    """In multiples of the length of the window before it."""

    planned: float
    made: float


class _Window(NamedTuple):
    length_s: float
    slices: int
    servers: int  # still at work when it ended
    skipped_s: float  # after it

    @property
    def server_s_per_slice(self) -> float:
        return self.length_s * max(1, self.servers) / self.slices


class PhaseCopy:
    """One of the concurrent executions of a phase, run over and over. Only its first run has skips.

    A long one is not restarted if all the others are in their tails too. They would really end together, and the last
    would have the machine to themselves.
    """

    def __init__(
        self, database: Database, load: PhaseLoad, has_company: bool, room: DirtyRoom, is_ending: Callable[[], bool]
    ) -> None:
        self._database = database
        self._work = _with_own_space(database, load.work)
        if has_company:
            _start_elsewhere(database, self._work)
        self._home = load.home
        self._room = room
        self._is_ending = is_ending
        self.outcomes: list[PhaseOutcome] = []
        self.windows: list[_Window] = []
        self.first_run = FastForward(PhaseRun(database, self._work, load.home), database.files.random)
        self.dirty_blocks = 0.0  # that its first run left for the database writers
        self._opened_at_s = 0.0
        self._opened_slices = 0
        self.slices_per_window = 0.0  # a moving average, for a window of full size
        database.env.process(self._repeat())

    @property
    def most_windows(self) -> int:
        scan = self._work.phase.stages[0].scan
        return 4 * WINDOWS if scan and len(scan.segment.pieces) > 1 else WINDOWS

    @property
    def dirties_blocks(self) -> bool:
        return any(io.by_writer for io in self._work.miss_shares)

    def has_run_enough(self, runs: float) -> bool:
        """All the `runs` are needed only if some reads happen by chance, and may be rare."""
        if self.dirty_blocks:
            return True  # later runs would be slowed by the writers' backlog, and are not counted
        return len(self.outcomes) >= (runs if self._work.has_chance_reads else runs / WINDOWS)

    @property
    def is_in_tail(self) -> bool:
        return bool(self.outcomes) or self.first_run.has_reached_tail

    def open_window(self) -> None:
        self.first_run.open_window()
        self._opened_at_s = self._database.env.now
        self._opened_slices = self.first_run.slices_done

    def times_to_skip(self, windows: int) -> float:
        """How many window lengths to skip after each window, for the phase to take so many windows in all.

        Only earlier windows count. If a quick window shortened its own skip, slow ones would get too much weight.
        """
        return max(0, self._work.slices / (windows * self.slices_per_window or 1) - 1)

    def close_window(self, windows: int, size: float) -> Skip:
        """Records the window and skips ahead. `size` is the window's share of a full one."""
        now_s = self._database.env.now
        length_s = now_s - self._opened_at_s
        slices = self.first_run.slices_done - self._opened_slices
        if self.outcomes or not (length_s and slices):
            return Skip(0, 0)
        servers = self.first_run.at_work
        times = self.times_to_skip(windows)
        skipped_s = self.first_run.skip(now_s, length_s, times) if times >= 1 else 0
        self.windows.append(_Window(length_s, slices, servers, skipped_s))
        self.slices_per_window += (slices / size - self.slices_per_window) / 2
        return Skip(times, skipped_s / length_s)

    def variance_s2(self, has_company: bool) -> tuple[float, float]:
        """Two variances of the first run's time: of this estimate, skips included, and of a run with no skips.

        By batch means of the windows. Neighbouring batches are compared, so that a trend is not taken for noise.
        """
        windows = self.windows
        changes = _lasting_changes([window for window in windows if window.slices >= 2 * window.servers > 0])
        by_window = _variance_per_slice(windows, len(windows) or 1, changes)
        by_batch = _variance_per_slice(windows, BATCHES, changes)
        by_long_batch = _variance_per_slice(windows, BATCHES // 3, changes)
        # Autocorrelation shows only in long batches. So does a trend, which is an error only where it is skipped over.
        per_slice = max(fmean([by_batch, by_long_batch]), self._least_variance_per_slice())
        unskipped_s2 = max(math.sqrt(by_window * by_batch) / self._work.slices, self.granule_variance(has_company))
        unskipped_s2 *= self.outcomes[0].duration_s ** 2
        skips_s2 = per_slice * sum(w.skipped_s * (w.length_s + w.skipped_s) / w.slices for w in windows)
        # The skip before a lasting change may have gone past it, by an even chance of any share of its length.
        skips_s2 += sum((a.skipped_s * (b.server_s_per_slice / a.server_s_per_slice - 1)) ** 2 / 3 for a, b in changes)
        convoys_s2 = self._convoy_variance() * sum(self.first_run.skips_s) ** 2
        return unskipped_s2 + skips_s2 + convoys_s2 + self._straggling_s() ** 2, unskipped_s2

    def _least_variance_per_slice(self) -> float:
        """A floor for a striped scan, which counts all the slices on one stripe unit as one observation.

        Which scans share a disk changes only from one stripe unit to the next, and a short probe may see no change.
        """
        scan = self._work.phase.stages[0].scan
        if not scan or len((file := scan.segment.pieces[0].file).columns) == 1:
            return 0
        return file.unit_bytes / scan.segment.size_bytes * self._work.slices * self._variance_of_sharing("disk")

    def _straggling_s(self) -> float:
        """The part of a scan's tail that may be an artefact of short windows.

        A server that spends a whole window behind one long request makes no progress in the skip either, and ends late.
        A tail of two of a server's 13 granules is normal. The rest is suspect if a window had few slices a server.
        """
        scan = self._work.phase.stages[0].scan
        if not (scan and self.first_run.skips_s) or scan.shares or scan.wanted_share < 1:
            return 0
        first = self.windows[0]
        outcome = self.outcomes[0]
        tail_s = outcome.end_s - min(process.end_s for process in outcome.processes[0])
        # A tail whose servers went more slowly than before, as on a slow disk, is long for that reason.
        if in_tail := [window.server_s_per_slice for window in self.windows if window.servers < first.servers]:
            tail_s *= min(1, first.server_s_per_slice / median(in_tail))
        return max(0, tail_s - 2 / 13 * outcome.duration_s) * min(1, (8 * first.servers / first.slices) ** 2)

    def _convoy_variance(self) -> float:
        """The relative variance of skipped time, for convoys that the probe was too short to show.

        Scans of a striped volume take a pass or two over its disks to bunch up. Under ASM they never do.
        """
        scan = self._work.phase.stages[0].scan
        if not scan or self._database.site.layout.tablespaces[scan.segment.tablespace].striping == "asm":
            return 0
        file = scan.segment.pieces[0].file
        simulated_bytes = sum(server.done_bytes for server in self.first_run.run.servers[0]) / len(scan.cycles)
        unseen = max(0, 1 - simulated_bytes / (2 * file.unit_bytes * len(file.columns))) * (len(file.columns) > 1)
        return self._variance_of_sharing("disk") * (unseen / 3) ** 2

    def granule_variance(self, has_company: bool) -> float:
        """The relative variance of a parallel scan of several datafiles, with each granule as one observation.

        Which scans share a controller, a link or a disk changes only when one of them takes another granule.
        """
        source = self.first_run.run.servers[0][0].source
        scan = self._work.phase.stages[0].scan
        if not (isinstance(source, Scanner) and scan and len(scan.segment.pieces) > 1 and len(scan.cycles) > 1):
            return 0
        shared = ["controller", "interconnect"]
        if has_company:
            shared.append("disk")
        return self._variance_of_sharing(*shared) / max(source.scheduler.granules, len(scan.segment.pieces))

    def _variance_of_sharing(self, *kinds: str) -> float:
        """The relative variance of one observation, if waits for these kinds of device are doubled half of the time.

        The standard deviation of such a wait is a third of its mean.
        """
        causes_s = self.outcomes[0].time.causes_s
        waits_s = sum(time_s for cause, time_s in causes_s.items() if cause.kind in kinds)
        return (waits_s / (sum(causes_s.values()) or 1) / 3) ** 2

    def _repeat(self) -> Steps:
        database = self._database
        yield from self.first_run.run.run()
        self.outcomes.append(self.first_run.outcome(database.env.now))
        self.dirty_blocks = self._room.backlog_blocks
        if self.first_run.skips_s and self._is_ending():
            return
        while self.outcomes[-1].duration_s:
            self.outcomes.append((yield from run_requests(database, self._work, self._home)))


class Phases(Member):
    """All the concurrent copies of one phase. `has_company` is false when it is probed alone."""

    def __init__(
        self,
        database: Database,
        load: PhaseLoad,
        copies: int,
        has_company: bool,
        room: DirtyRoom,
        is_ending: Callable[[], bool],
    ) -> None:
        super().__init__(database)
        self._work = load.work
        self._has_company = has_company
        self.copies = [PhaseCopy(database, load, has_company, room, is_ending) for _ in range(copies)]

    @property
    def units(self) -> int:
        return min(len(copy.outcomes) for copy in self.copies)

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        # Of a long phase only the first run counts: later ones that ended within the probe would be the quicker ones.
        runs = [copy.outcomes[: 1 if copy.first_run.skips_s or copy.dirty_blocks else None] for copy in self.copies]
        outcomes = [outcome for each in runs for outcome in each]
        durations_s = np.array([outcome.duration_s for outcome in outcomes])
        mean_s = float(durations_s.mean())
        variety = durations_s[:EXAMPLES] / (durations_s[:EXAMPLES].mean() or 1)
        if len(outcomes) > 2 * len(self.copies) and mean_s:
            spread_s = float(durations_s.std(ddof=1))
            autocorrelation = 0.0  # at lag 1
            if spread_s > 1e-6 * mean_s and len(outcomes) > BATCHES:
                autocorrelation = max(0, float(np.corrcoef(durations_s[1:], durations_s[:-1])[0, 1]))
            # The standard error of the mean of an AR(1) series.
            inflation = (1 + autocorrelation) / max(1 - autocorrelation, 1 / len(outcomes))
            error_s = spread_s * math.sqrt(inflation / len(outcomes))
            job = self._work.cursor.job
            if job.arrivals_per_s or job.think_time_s:
                # Back-to-back runs oversample quick spells. This job's come at random times, so correct for that.
                mean_s += autocorrelation * spread_s**2 / mean_s
        else:
            variances_s2 = [copy.variance_s2(self._has_company) for copy in self.copies]
            estimate_s2, unskipped_s2 = np.mean(variances_s2, axis=0).tolist()
            spread_s = math.sqrt(unskipped_s2)
            error_s = math.sqrt(estimate_s2 / len(outcomes))
            if not self._work.cursor.job.is_steady:
                # A batch job ends with its slowest copy, but in the timeline all copies end together.
                # So take a time between the mean and the slowest, and widen the error.
                gap_s = min(spread_s, (float(durations_s.max()) - mean_s) / 2)
                mean_s += gap_s / 2
                error_s = math.hypot(error_s, gap_s / 2)
        time = TimeSheet()
        for outcome in outcomes:
            time.add(outcome.time, 1 / len(outcomes))
        starts = sum(map(len, outcomes[0].processes))
        spread = spread_s / (mean_s or 1)
        example = self.copies[0]
        return Measurement(
            time_s=mean_s,
            error=error_s / (mean_s or 1),
            spread=spread,
            io_bytes=self._work.io_bytes,
            time=time,
            starts=starts,
            dirty_blocks=example.dirty_blocks,
            variety=variety,
            outcomes=outcomes[:1],
            spread_in_company=max(spread, math.sqrt(example.granule_variance(has_company=True))),
            has_fine_skips=len(example.first_run.skips_s) >= 2 * WINDOWS,
        )


def with_few_granules(site: Site) -> Site:
    """A copy of the site in which scans of several datafiles have larger granules, each lasting for many windows.

    Scans that meet on a disk slow each other, and so stay there longer. Skips of a whole granule would scatter them and
    hide most of that. The last granules of each datafile stay small, so that the tail is as before.

    Not where volumes have burst credits, which a larger granule would use up.
    """
    if any(group.disk.burst for group in site.scenario.hardware.storage.values()):
        return site

    def granule_ends(segment: Segment, dop: int, read_bytes: int) -> list[list[float]]:
        ends = site.granule_ends(segment, dop, read_bytes)
        joined = round(sum(map(len, ends)) / (dop * WINDOWS / 3)) if len(ends) > 1 else 1
        if joined < 2:
            return ends
        return [each[joined - 1 : -(joined // 2) : joined] + each[-(joined // 2) :] for each in ends]

    coarse = copy(site)
    coarse.granule_ends = cache(granule_ends)
    return coarse


def _with_own_space(database: Database, work: PhaseWork) -> PhaseWork:
    """The same work with temp space of its own. Executions spill to different places, which costs seeks."""
    nodes = {node for stage in work.phase.stages for node in stage.nodes}
    own = copy(work)
    own.segments = {
        allocation: database.space.allocate(allocation.tablespace, allocation.size_bytes, nodes) or segment
        for allocation, segment in work.segments.items()
    }
    return own


def start_of_serial_scan(work: PhaseWork) -> str:
    """When its job starts, if one process scans several datafiles in order. Otherwise that makes no difference."""
    scan = work.phase.stages[0].scan
    job = work.cursor.job
    is_serial = scan and len(scan.shares) == 1 and len(scan.segment.pieces) > 1
    return f"start {job.after} {job.earliest_s}" if is_serial else ""


def _start_elsewhere(database: Database, work: PhaseWork) -> None:
    """Starts a serial scan in a datafile of its own, unless its job starts with another's.

    All the members of a probe begin at once, and would otherwise follow each other from disk to disk.
    """
    first, *later = work.phase.stages
    if not (first.scan and (start := start_of_serial_scan(work))):
        return
    random = database.files.random if work.cursor.job.is_steady else database.rng(start).random
    pieces = first.scan.segment.pieces
    number = int(random() * len(pieces))
    scan = replace(first.scan, segment=replace(first.scan.segment, pieces=pieces[number:] + pieces[:number]))
    work.phase = replace(work.phase, stages=[replace(first, scan=scan), *later])


def _lasting_changes(windows: list[_Window]) -> list[tuple[_Window, _Window]]:
    """The windows between which the servers' pace halves or doubles, if it never changes back. That is not luck.

    The cache's room for dirty blocks may have filled, or only a slow disk be left to scan.
    """
    paces = [window.server_s_per_slice for window in windows]
    paces[1:-1] = map(median, zip(paces, paces[1:], paces[2:], strict=False))  # one odd window is no change
    pairs = list(zip(pairwise(windows), pairwise(paces), strict=True))
    slower = [pair for pair, (before, after) in pairs if after > 2 * before]
    faster = [pair for pair, (before, after) in pairs if before > 2 * after]
    return [] if slower and faster else slower + faster


def _variance_per_slice(windows: list[_Window], batches: int, changes: list[tuple[_Window, _Window]]) -> float:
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


def _total(windows: list[_Window]) -> _Window:
    return _Window(
        length_s=sum(window.length_s for window in windows),
        slices=sum(window.slices for window in windows),
        servers=windows[-1].servers,
        skipped_s=sum(window.skipped_s for window in windows),
    )
