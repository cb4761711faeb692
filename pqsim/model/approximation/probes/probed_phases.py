"""Phases in a probe: each runs over and over, and a long one is skipped through the first time."""

import math
from collections.abc import Callable
from copy import copy
from functools import cache
from itertools import pairwise
from statistics import fmean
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
"""The most that a phase is cut into. A server has 13 granules or more, so a skip then passes less than half of one.
A scan of several datafiles meets other company with each granule, and has up to four times as many."""


class _Window(NamedTuple):
    length_s: float
    slices: int
    servers: int
    skipped_s: float


class PhaseCopy:
    """One execution's phase, over and over. Only the first time is it skipped through.

    A long one is not begun again if the others are ending too, or each would lose in its tail and none would gain.
    """

    def __init__(self, database: Database, load: PhaseLoad, room: DirtyRoom, is_ending: Callable[[], bool]) -> None:
        self._database = database
        self._work = _with_own_space(database, load.work)
        self._home = load.home
        self._room = room
        self._is_ending = is_ending
        self.outcomes: list[PhaseOutcome] = []
        self.windows: list[_Window] = []
        self.first = FastForward(PhaseRun(database, self._work, load.home), database.files.random)
        self.dirty_blocks = 0.0
        self._opened_at_s = 0.0
        self._opened_slices = 0
        self.slices_per_window = 0.0  # of late, in a window of full size
        database.env.process(self._repeat())

    @property
    def most_windows(self) -> int:
        scan = self._work.phase.stages[0].scan
        return 4 * WINDOWS if scan and len(scan.segment.pieces) > 1 else WINDOWS

    def has_run_enough(self, runs: float) -> bool:
        """So many `runs` are needed only to see rare reads. A second run would find the writers busy."""
        return bool(self.dirty_blocks) or len(self.outcomes) >= (
            runs if self._work.has_chance_reads else runs / WINDOWS
        )

    @property
    def is_in_tail(self) -> bool:
        return bool(self.outcomes) or self.first.has_reached_tail

    def open_window(self) -> None:
        self.first.open_window()
        self._opened_at_s = self._database.env.now
        self._opened_slices = self.first.slices_done

    def times_to_skip(self, windows: int) -> float:
        """So that it is through in so many windows. This rests on earlier windows alone, or luck would bias it."""
        return max(0, self._work.slices / (windows * self.slices_per_window or 1) - 1)

    def close_window(self, windows: int, size: float) -> tuple[float, float]:
        """`size` is the window's share of a full one. Returns the times that it was to be skipped, and was."""
        now_s = self._database.env.now
        length_s = now_s - self._opened_at_s
        slices = self.first.slices_done - self._opened_slices
        if self.outcomes or not (length_s and slices):
            return 0, 0
        servers = self.first.at_work
        times = self.times_to_skip(windows)
        skipped_s = self.first.skip(now_s, length_s, times) if times >= 1 else 0
        self.windows.append(_Window(length_s, slices, servers, skipped_s))
        self.slices_per_window += (slices / size - self.slices_per_window) / 2
        return times, skipped_s / length_s

    def variance_s2(self, has_company: bool) -> tuple[float, float]:
        """Of its first run's time: as measured here, and were it run whole.

        Neighbouring batches are compared, so that drift is not taken for chance.
        """
        windows = self.windows
        # Luck that lasts shows only in long batches. So does drift, which is no error where nothing is skipped.
        brief, *lasting = (
            _variance_per_slice(windows, batches) for batches in (len(windows) or 1, BATCHES, BATCHES // 3)
        )
        per_slice = max(fmean(lasting), self._least_variance_per_slice())
        whole = max(math.sqrt(brief * lasting[0]) / self._work.slices, self.granule_variance(has_company))
        whole *= self.outcomes[0].duration_s ** 2
        skipped = per_slice * sum(w.skipped_s * (w.length_s + w.skipped_s) / w.slices for w in windows)
        return whole + skipped + self._convoy_variance() * sum(
            self.first.skips_s
        ) ** 2 + self._straggling_s() ** 2, whole

    def _least_variance_per_slice(self) -> float:
        """Which scans share a disk changes only from one stripe unit to the next, and a short probe may see no change.

        So a stay on a unit counts as one observation.
        """
        scan = self._work.phase.stages[0].scan
        if not scan or len((file := scan.segment.pieces[0].file).columns) == 1:
            return 0
        return file.unit_bytes / scan.segment.size_bytes * self._work.slices * self._variance_of_sharing("disk")

    def _straggling_s(self) -> float:
        """The tail of a scan beyond two of a server's 13 granules, as far as short windows may have caused it.

        A server that waits out a whole window behind one long request is left behind for a whole skip.
        """
        scan = self._work.phase.stages[0].scan
        if not (scan and self.first.skips_s) or scan.shares or scan.wanted_share < 1:
            return 0
        first = self.windows[0]
        outcome = self.outcomes[0]
        tail_s = outcome.end_s - min(process.end_s for process in outcome.processes[0])
        return max(0, tail_s - 2 / 13 * outcome.duration_s) * min(1, (8 * first.servers / first.slices) ** 2)

    def _convoy_variance(self) -> float:
        """Scans of a volume take a round or two of its disks to form convoys, which a shorter probe cannot show."""
        scan = self._work.phase.stages[0].scan
        if not scan or self._database.site.layout.tablespaces[scan.segment.tablespace].striping == "asm":
            return 0
        file = scan.segment.pieces[0].file
        simulated_bytes = sum(server.done_bytes for server in self.first.run.servers[0]) / len(scan.cycles)
        unseen = max(0, 1 - simulated_bytes / (2 * file.unit_bytes * len(file.columns))) * (len(file.columns) > 1)
        return self._variance_of_sharing("disk") * (unseen / 3) ** 2

    def granule_variance(self, has_company: bool) -> float:
        """Likewise, who shares a controller, a link or a disk changes only with the datafile."""
        source = self.first.run.servers[0][0].source
        scan = self._work.phase.stages[0].scan
        if not (isinstance(source, Scanner) and scan and len(scan.segment.pieces) > 1 < len(scan.cycles)):
            return 0
        return (
            self._variance_of_sharing("controller", "interconnect", *["disk"] * has_company) / source.scheduler.granules
        )

    def _variance_of_sharing(self, *kinds: str) -> float:
        """A wait that is twice as long half of the time varies by a third."""
        causes_s = self.outcomes[0].time.causes_s
        waits_s = sum(time_s for cause, time_s in causes_s.items() if cause.kind in kinds)
        return (waits_s / (sum(causes_s.values()) or 1) / 3) ** 2

    def _repeat(self) -> Steps:
        database = self._database
        yield from self.first.run.run()
        self.outcomes.append(self.first.outcome(database.env.now))
        self.dirty_blocks = self._room.backlog_blocks
        if self.first.skips_s and self._is_ending():
            return
        while self.outcomes[-1].duration_s:
            self.outcomes.append((yield from run_requests(database, self._work, self._home)))


class Phases(Member):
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
        self.copies = [PhaseCopy(database, load, room, is_ending) for _ in range(copies)]

    @property
    def units(self) -> int:
        return min(len(copy.outcomes) for copy in self.copies)

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        # A later run that ended within the probe would be one of the quicker, unless all are short.
        runs = [copy.outcomes[: 1 if copy.first.skips_s or copy.dirty_blocks else None] for copy in self.copies]
        outcomes = [outcome for each in runs for outcome in each]
        durations_s = np.array([outcome.duration_s for outcome in outcomes])
        mean_s = float(durations_s.mean())
        variety = durations_s[:EXAMPLES] / (durations_s[:EXAMPLES].mean() or 1)
        if len(outcomes) > 2 * len(self.copies) and mean_s:
            spread_s = float(durations_s.std(ddof=1))
            likeness = (
                max(0, float(np.corrcoef(durations_s[1:], durations_s[:-1])[0, 1]))
                if spread_s > 1e-6 * mean_s and len(outcomes) > BATCHES
                else 0
            )
            error_s = spread_s * math.sqrt((1 + likeness) / max(1 - likeness, 1 / len(outcomes)) / len(outcomes))
            job = self._work.cursor.job
            if job.arrivals_per_s or job.think_time_s:
                # Runs that follow each other are most frequent in quick spells. Those that come at random are not.
                mean_s += likeness * spread_s**2 / mean_s
        else:
            measured, whole = np.mean([copy.variance_s2(self._has_company) for copy in self.copies], axis=0).tolist()
            spread_s = math.sqrt(whole)
            error_s = math.sqrt(measured / len(outcomes))
            if not self._work.cursor.job.is_steady:
                # Identical flows end together, so take a time between the mean and the slowest, and widen the error.
                gap_s = min(spread_s, (float(durations_s.max()) - mean_s) / 2)
                mean_s += gap_s / 2
                error_s = math.hypot(error_s, gap_s / 2)
        time = TimeSheet()
        for outcome in outcomes:
            time.add(outcome.time, 1 / len(outcomes))
        starts = sum(map(len, outcomes[0].processes))
        spread = spread_s / (mean_s or 1)
        first = self.copies[0]
        return Measurement(
            time_s=mean_s,
            error=error_s / (mean_s or 1),
            spread=spread,
            io_bytes=self._work.io_bytes,
            time=time,
            starts=starts,
            dirty_blocks=first.dirty_blocks,
            variety=variety,
            outcomes=outcomes[:1],
            spread_in_company=max(spread, math.sqrt(first.granule_variance(has_company=True))),
            has_fine_skips=len(first.first.skips_s) >= 2 * WINDOWS,
        )


def with_few_granules(site: Site) -> Site:
    """Scans of several datafiles get larger granules, but for their last, so that a granule lasts for many windows.

    Scans that meet on a disk stay there longer. Skips of a whole granule would scatter them, and hide most meetings.
    """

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
    """Executions spill to different places, and the arms must travel between them."""
    nodes = {node for stage in work.phase.stages for node in stage.nodes}
    own = copy(work)
    own.segments = {
        allocation: database.space.allocate(allocation.tablespace, allocation.size_bytes, nodes) or segment
        for allocation, segment in work.segments.items()
    }
    return own


def _variance_per_slice(windows: list[_Window], batches: int) -> float:
    """Of the time that a slice takes, as a share, were slices independent."""
    size = max(1, len(windows) // batches)
    groups = [windows[first : first + size] for first in range(0, len(windows), size)]
    paces = [(sum(w.length_s for w in each), sum(w.slices for w in each), each[-1].servers) for each in groups]
    steps = [
        abs(math.log(a_s / a * b / b_s)) / math.sqrt(1 / a + 1 / b)
        for (a_s, a, a_servers), (b_s, b, b_servers) in pairwise(paces)
        if a_servers == b_servers
    ]
    return math.pi / 2 * fmean(steps) ** 2 if steps else 0.01
