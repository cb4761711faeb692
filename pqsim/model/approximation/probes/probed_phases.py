"""Phases in a probe. `probe.py` defines window, skip and slice.

Each phase runs over and over, to keep up its load on the others. A short one is measured by its many runs, and their
scatter gives the error. A long one is measured by its first run, with skips, and `phase_error.py` gives the error.
"""

import math
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from pqsim.model.approximation.constants import FIRST_EVENTS, SAMPLE, WINDOWS
from pqsim.model.approximation.loads import PhaseLoad
from pqsim.model.approximation.probes.dirty_room import DirtyRoom
from pqsim.model.approximation.probes.fast_forward import FastForward
from pqsim.model.approximation.probes.measurement import Measurement, Member
from pqsim.model.approximation.probes.phase_error import PhaseError, Window
from pqsim.model.execution.accounts import TimeSheet
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_run import PhaseOutcome, PhaseRun, run_requests
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.model.execution.process import Steps
from pqsim.model.workload.times import BATCHES, Column
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Piece, Segment


class Skip(NamedTuple):
    """In multiples of the length of the window before it."""

    planned: float
    made: float


def scans_several_files(work: PhaseWork) -> bool:
    scan = work.phase.stages[0].scan
    return bool(scan and len(scan.segment.pieces) > 1)


def windows_for_files(events: float) -> int:
    """The most for a scan of several datafiles, whose rate changes whenever a server moves to another.

    Long skips miss those changes and short windows are noisy, so a larger budget is shared between the two.
    """
    return round(4 * WINDOWS * math.sqrt(max(1, events / (3 * FIRST_EVENTS))))


class PhaseCopy:
    """One of the concurrent executions of a phase, run over and over. Only its first run has skips.

    A long one is not restarted if all the others are in their tails too. They would really end together, and the last
    would have the machine to themselves.
    """

    def __init__(
        self, database: Database, load: PhaseLoad, place: float | None, room: DirtyRoom, is_ending: Callable[[], bool]
    ) -> None:
        """`place` is how far through its scan it starts, as a share. It is None if the phase is alone."""
        self._database = database
        self._work = _with_own_space(database, load.work)
        if place is not None:
            _start_elsewhere(database, self._work, place)
        self.scans_several_files = scans_several_files(load.work)
        self._home = load.home
        self._room = room
        self._is_ending = is_ending
        self.outcomes: list[PhaseOutcome] = []
        self.windows: list[Window] = []
        self.first_run = FastForward(PhaseRun(database, self._work, load.home), database.files.random)
        self.dirty_blocks = 0.0  # that its first run left for the database writers
        self._opened_at_s = 0.0
        self._opened_slices = 0
        self.slices_per_window = 0.0  # a moving average, for a window of full size
        database.env.process(self._repeat())

    @property
    def dirties_blocks(self) -> bool:
        return any(io.by_writer for io in self._work.miss_shares)

    def has_run_enough(self, runs: float) -> bool:
        """Reads that happen by chance may be rare, so a phase that has any needs `WINDOWS` times as many runs."""
        if self.dirty_blocks:
            return True  # later runs would be slowed by the writers' backlog, and are not counted
        return len(self.outcomes) >= runs * (WINDOWS if self._work.has_chance_reads else 1)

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
        self.windows.append(Window(length_s, slices, servers, skipped_s))
        self.slices_per_window += (slices / size - self.slices_per_window) / 2
        return Skip(times, skipped_s / length_s)

    @property
    def error(self) -> PhaseError:
        """Of its first run, once that has ended."""
        return PhaseError(self._database.site, self.first_run, self.windows, self.outcomes[0])

    def _repeat(self) -> Steps:
        database = self._database
        yield from self.first_run.run.run()
        self.outcomes.append(self.first_run.outcome(database.env.now))
        self.dirty_blocks = self._room.backlog_blocks if self.dirties_blocks else 0
        if self.first_run.skips_s and self._is_ending():
            return
        while self.outcomes[-1].duration_s:
            self.outcomes.append((yield from run_requests(database, self._work, self._home)))


class Phases(Member):
    """All the concurrent copies of one phase."""

    def __init__(
        self,
        database: Database,
        load: PhaseLoad,
        places: Sequence[float | None],
        room: DirtyRoom,
        is_ending: Callable[[], bool],
    ) -> None:
        """There is a copy for each of the `places`."""
        super().__init__(database)
        self._work = load.work
        self._has_company = None not in places
        self.copies = [PhaseCopy(database, load, place, room, is_ending) for place in places]

    @property
    def units(self) -> int:
        return min(len(copy.outcomes) for copy in self.copies)

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        # Of a long phase only the first run counts: later ones that ended within the probe would be the quicker ones.
        runs = [copy.outcomes[: 1 if copy.first_run.skips_s or copy.dirty_blocks else None] for copy in self.copies]
        outcomes = [outcome for each in runs for outcome in each]
        durations_s = np.array([outcome.duration_s for outcome in outcomes])
        mean_s = float(durations_s.mean())
        # In company the first runs all start at one instant, and collide as later ones do not.
        later = [outcome for each in runs for outcome in each[1:]] if self._has_company else []
        variety = np.array([outcome.duration_s for outcome in (later or outcomes)[:SAMPLE]])
        variety /= variety.mean() or 1
        if len(outcomes) > 2 * len(self.copies) and mean_s:
            spread_s = float(durations_s.std(ddof=1))
            autocorrelation = 0.0  # at lag 1
            if spread_s > 1e-6 * mean_s and len(outcomes) > BATCHES:
                deviations_s = durations_s - mean_s
                autocorrelation = max(0, float(deviations_s[1:] @ deviations_s[:-1] / (deviations_s @ deviations_s)))
            # The standard error of the mean of an AR(1) series.
            inflation = (1 + autocorrelation) / max(1 - autocorrelation, 1 / len(outcomes))
            error_s = spread_s * math.sqrt(inflation / len(outcomes))
            job = self._work.cursor.job
            if job.arrivals_per_s or job.think_time_s:
                # Back-to-back runs oversample quick spells. This job's come at random times, so correct for that.
                mean_s += autocorrelation * spread_s**2 / mean_s
        else:
            variances_s2 = [copy.error.variance_s2(self._has_company) for copy in self.copies]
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
            spread_in_company=max(spread, math.sqrt(example.error.granule_variance(has_company=True))),
            has_fine_skips=len(example.first_run.skips_s) >= 2 * WINDOWS,
        )


def with_few_granules(site: Site, windows: int) -> Site:
    """A copy of the site in which scans of several datafiles have larger granules, each lasting for a dozen windows.

    Scans that meet on a disk slow each other, and so stay there longer. Skips of a whole granule would scatter them and
    hide most of that. The last granules of each datafile stay small, so that the tail is as before.

    Not under Oracle 7, whose few granules decide which servers meet. Nor where volumes have burst credits, which a
    larger granule would use up.
    """
    if site.release.is_oracle7 or any(group.disk.burst for group in site.scenario.hardware.storage.values()):
        return site

    def granule_ends(segment: Segment, dop: int, read_bytes: int) -> list[list[float]]:
        ends = site.granule_ends(segment, dop, read_bytes)
        joined = round(sum(map(len, ends)) / (dop * windows / 12)) if len(ends) > 1 else 1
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


def _start_elsewhere(database: Database, work: PhaseWork, place: float) -> None:
    """Starts each spill in a datafile of its own, and the scan at its place.

    All the members of a probe begin at one instant, and would otherwise follow each other from disk to disk.
    """
    work.segments = {
        allocation: _from_file(segment, database.files.random()) if segment.spread else segment
        for allocation, segment in work.segments.items()
    }
    first, *later = work.phase.stages
    if first.scan and place:
        # Servers that each have a range of their own go through them side by side.
        share = place / len(first.nodes) if first.scan.shares else place
        scan = replace(first.scan, segment=_from_byte(first.scan.segment, share))
        work.phase = replace(work.phase, stages=[replace(first, scan=scan), *later])


def _from_file(segment: Segment, share: float) -> Segment:
    first = int(share * len(segment.pieces))
    return replace(segment, pieces=segment.pieces[first:] + segment.pieces[:first])


def _from_byte(segment: Segment, share: float) -> Segment:
    """The same bytes, with so much of them moved from the front to the end."""
    front, rest = [], []
    left_bytes = share * segment.size_bytes
    for piece in segment.pieces:
        cut_bytes = min(piece.size_bytes, max(0, left_bytes))
        left_bytes -= piece.size_bytes
        front.append(replace(piece, size_bytes=cut_bytes))
        start_bytes = piece.start_bytes + cut_bytes * piece.file.bytes_per_column
        rest.append(Piece(piece.file, piece.size_bytes - cut_bytes, start_bytes))
    return replace(segment, pieces=tuple(piece for piece in rest + front if piece.size_bytes >= 1))
