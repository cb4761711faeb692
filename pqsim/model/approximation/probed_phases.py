"""Phases in a probe: each runs over and over, and a long one is skipped through the first time."""

import math
from collections.abc import Callable
from copy import copy
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from pqsim.model.approximation.dirty_room import DirtyRoom
from pqsim.model.approximation.fast_forward import FastForward
from pqsim.model.approximation.loads import PhaseLoad
from pqsim.model.approximation.measurement import BATCHES, EXAMPLES, Measurement, Member
from pqsim.model.execution.accounts import TimeSheet
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_run import PhaseOutcome, PhaseRun, run_requests
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.model.execution.process import Steps
from pqsim.model.workload.times import Column


class _Window(NamedTuple):
    length_s: float
    slices: int
    servers: int
    skipped_s: float


class PhaseCopy:
    """One execution's phase, over and over. Only the first time is it skipped through."""

    def __init__(self, database: Database, load: PhaseLoad, room: DirtyRoom) -> None:
        self._database = database
        self._work = _with_own_space(database, load.work)
        self._home = load.home
        self._room = room
        self.outcomes: list[PhaseOutcome] = []
        self.windows: list[_Window] = []
        self.first = FastForward(PhaseRun(database, self._work, load.home), database.files.random)
        self.dirty_blocks = 0.0
        self._opened_at_s = 0.0
        self._opened_slices = 0
        self.slices_per_window = 0.0  # of late, in a window of full size
        database.env.process(self._repeat())

    def open_window(self) -> None:
        self.first.open_window()
        self._opened_at_s = self._database.env.now
        self._opened_slices = self.first.slices_done

    def times_to_skip(self, windows: int) -> float:
        """So that it is through in so many windows. This rests on earlier windows alone, or luck would bias it."""
        return max(0, self._work.slices / (windows * self.slices_per_window or 1) - 1)

    def close_window(self, windows: int, size: float) -> tuple[float, float]:
        """`size` is the window's share of a full one. Returns how many times it was to be skipped, and how many it was."""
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

    def variance_s2(self) -> tuple[float, float]:
        """Of its first run's time: as measured here, and were it run whole.

        Neighbouring batches are compared, so that drift is not taken for chance.
        """
        windows = self.windows
        # Luck that lasts shows only in long batches. So does drift, which is no error where nothing is skipped.
        brief, *lasting = (
            _variance_per_slice(windows, batches) for batches in (len(windows) or 1, BATCHES, BATCHES // 3)
        )
        per_slice = max(fmean(lasting), self._least_variance_per_slice())
        whole = math.sqrt(brief * lasting[0]) * self.outcomes[0].duration_s ** 2 / self._work.slices
        return whole + per_slice * sum(w.skipped_s * (w.length_s + w.skipped_s) / w.slices for w in windows), whole

    def _least_variance_per_slice(self) -> float:
        """Which scans share a disk changes only from one stripe unit to the next, and a short probe may see no change.

        So a stay on a unit counts as one observation, as varied as a wait that is shared with another half of the time.
        """
        scan = self._work.phase.stages[0].scan
        if not scan or len((file := scan.segment.pieces[0].file).columns) == 1:
            return 0
        causes_s = self.outcomes[0].time.causes_s
        waiting = sum(time_s for cause, time_s in causes_s.items() if cause.kind == "disk") / (
            sum(causes_s.values()) or 1
        )
        return file.unit_bytes / scan.segment.size_bytes * self._work.slices * (waiting / 3) ** 2

    def _repeat(self) -> Steps:
        database = self._database
        yield from self.first.run.run()
        self.outcomes.append(self.first.outcome(database.env.now))
        self.dirty_blocks = self._room.backlog_blocks
        while self.outcomes[-1].duration_s:
            self.outcomes.append((yield from run_requests(database, self._work, self._home)))


class Phases(Member):
    def __init__(self, database: Database, load: PhaseLoad, copies: int, room: DirtyRoom) -> None:
        super().__init__(database)
        self._work = load.work
        self.copies = [PhaseCopy(database, load, room) for _ in range(copies)]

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
            measured, whole = np.mean([copy.variance_s2() for copy in self.copies], axis=0).tolist()
            spread_s = math.sqrt(whole)
            error_s = math.sqrt(measured / len(outcomes))
        time = TimeSheet()
        for outcome in outcomes:
            time.add(outcome.time, 1 / len(outcomes))
        starts = sum(map(len, outcomes[0].processes))
        shares = error_s / (mean_s or 1), spread_s / (mean_s or 1)
        return Measurement(
            mean_s, *shares, self._work.io_bytes, time, starts, self.copies[0].dirty_blocks, variety, outcomes[:1]
        )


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
