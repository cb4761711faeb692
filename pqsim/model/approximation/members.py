"""How each kind of load runs in a probe, and what is measured of it."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Generator
from copy import copy
from dataclasses import dataclass, field
from itertools import count, pairwise
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import simpy

from pqsim.model.approximation.fast_forward import FastForward
from pqsim.model.approximation.loads import BackgroundReads, CallLoad, DirtyBlocks, PhaseLoad, Rebuilding
from pqsim.model.execution.accounts import TimeSheet
from pqsim.model.execution.addresses import AddressGenerator
from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_run import PhaseOutcome, PhaseRun, run_requests
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.model.execution.process import Steps
from pqsim.model.execution.writer import Writer, most_dirty_blocks
from pqsim.model.workload.background import BackgroundLoad
from pqsim.model.workload.jobs import FAILURE_PAUSE_S
from pqsim.model.workload.times import Column
from pqsim.oracle.site import Cursor

BATCHES = 12
"""For batch means. Fewer would make a standard error itself too noisy, and more would each be too short to be
independent. Schmeiser (1982) advises 10 to 30."""

EXAMPLES = 200
"""Executions that are kept whole, of each statement in a probe. They fill the lists and views, and no statistic."""


class CallTimes(NamedTuple):
    """The executions of one statement."""

    elapsed_s: Column
    queued_s: Column
    is_done: Column
    weight: Column  # adding up to 1
    batch: Column
    examples: list[tuple[Coordinator, float]]  # with their elapsed times


@dataclass(eq=False)
class Measurement:
    """Of one unit of a load."""

    time_s: float
    error: float  # the standard error, as a share
    spread: float = 0  # the standard deviation of one unit's time, as a share
    io_bytes: float = 0  # expected, and not measured
    time: TimeSheet = field(default_factory=TimeSheet)
    starts: float = 0  # of processes
    dirty_blocks: float = 0  # that it leaves on the fullest node
    variety: Column = field(default_factory=lambda: np.ones(1))  # the times of a phase's runs, over their mean
    outcomes: list[PhaseOutcome] = field(default_factory=list)
    calls: dict[Cursor, CallTimes] = field(default_factory=dict)


class Member(ABC):
    """A load at work on a scratch machine."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._env = database.env

    @property
    @abstractmethod
    def units(self) -> int:
        """How many have been measured."""

    @abstractmethod
    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        """`weigh` gives the true time that each moment of the probe stands for."""

    def warmed_up(self) -> None:  # noqa: B027
        """What came before is left out, if it is not typical."""


class _Window(NamedTuple):
    length_s: float
    slices: int
    servers: int
    skipped_s: float


class PhaseCopy:
    """One execution's phase, over and over. Only the first time is it skipped through."""

    def __init__(self, database: Database, load: PhaseLoad) -> None:
        self._database = database
        self._work = _with_own_space(database, load.work)
        self._home = load.home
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
        per_slice = max(*lasting, self._least_variance_per_slice())
        whole = math.sqrt(brief * lasting[0]) * duration_s(self.outcomes[0]) ** 2 / self._work.slices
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
        self.dirty_blocks = max(dirty_blocks(database, instance.writer) for instance in database.instances)
        while duration_s(self.outcomes[-1]):
            self.outcomes.append((yield from run_requests(database, self._work, self._home)))


class Phases(Member):
    def __init__(self, database: Database, load: PhaseLoad, copies: int) -> None:
        super().__init__(database)
        self._work = load.work
        self.copies = [PhaseCopy(database, load) for _ in range(copies)]

    @property
    def units(self) -> int:
        return min(len(copy.outcomes) for copy in self.copies)

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        # A later run that ended within the probe would be one of the quicker, unless all are short.
        runs = [copy.outcomes[: 1 if copy.first.skips_s or copy.dirty_blocks else None] for copy in self.copies]
        outcomes = [outcome for each in runs for outcome in each]
        durations_s = np.array([duration_s(outcome) for outcome in outcomes])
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


class Calls(Member):
    """Whole executions, each led by its own coordinator."""

    def __init__(self, database: Database, load: CallLoad, sessions: int, think_s: float, running: int) -> None:
        """With no sessions, calls arrive with `think_s` between them. So many are `running` at the start."""
        super().__init__(database)
        self._load = load
        self._rng = database.rng(f"{load.name} calls")
        self._think_s = think_s
        self._numbers = count()
        self._ended: defaultdict[Cursor, list[tuple[float, float, float, bool]]] = defaultdict(list)
        self._examples: defaultdict[Cursor, list[tuple[Coordinator, float]]] = defaultdict(list)
        self._io_bytes: defaultdict[Cursor, dict[object, float]] = defaultdict(dict)  # by phase
        self._untried = list(load.shares)  # so that a rare statement is seen at all
        self.ended = self.running = 0
        for number in range(sessions):
            self._env.process(
                self._session(load.homes[number % len(load.homes)] if sessions > 1 else None, number < running)
            )
        if not sessions:
            self._env.process(self._arrive(running))

    @property
    def units(self) -> int:
        return sum(map(len, self._ended.values()))

    def warmed_up(self) -> None:
        self._ended.clear()
        self._examples.clear()
        self._untried = list(self._load.shares)

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        """Each statement has its true share, whatever chance gave it."""
        found = Measurement(0, 0)
        seen = sum(self._load.shares[cursor] for cursor in self._ended)
        deviations_s = np.zeros(BATCHES)
        first_s = min(rows[0][0] for rows in self._ended.values())
        for cursor, rows in self._ended.items():
            share = self._load.shares[cursor] / seen
            end_s, elapsed_s, queued_s, is_done = np.array(rows, dtype=float).T
            weight = weigh(end_s)
            weight /= weight.sum()
            batch = np.minimum(BATCHES * (end_s - first_s) // (self._env.now - first_s or 1), BATCHES - 1)
            examples = self._examples[cursor]
            found.calls[cursor] = CallTimes(elapsed_s, queued_s, is_done, weight, batch, examples)
            mean_s = float(weight @ elapsed_s)
            found.time_s += share * mean_s
            deviations_s += share * np.bincount(batch.astype(int), weight * (elapsed_s - mean_s), BATCHES)
            for execution, _ in examples:
                phases = execution.phases
                found.time.add(execution.time, share / len(examples))
                found.io_bytes += share / len(examples) * sum(self._io_bytes[cursor][each.phase] for each in phases)
                found.starts += share / len(examples) * sum(len(p) for each in phases for p in each.outcome.processes)
        found.starts += 1
        error = math.sqrt(deviations_s @ deviations_s * BATCHES / (BATCHES - 1)) / (found.time_s or 1)
        found.error = error if self.units > BATCHES else 1 / math.sqrt(self.units)
        return found

    def _session(self, home: int | None, is_running: bool) -> Steps:
        while True:
            if self._think_s and not is_running:
                yield self._env.timeout(self._think_s * self._rng.expovariate(1))
            is_running = False
            since_s = self._env.now
            yield from self._call(home)
            if self._env.now == since_s and not self._think_s:
                yield self._env.timeout(FAILURE_PAUSE_S)

    def _arrive(self, running: int) -> Steps:
        for _ in range(running):
            self._env.process(self._call(None))
        while True:
            yield self._env.timeout(self._think_s * self._rng.expovariate(1))
            if self.running < self._load.most_at_once:
                self._env.process(self._call(None))

    def _call(self, home: int | None) -> Steps:
        load = self._load
        cursor = self._untried.pop() if self._untried else self._rng.choices(list(load.shares), load.shares.values())[0]  # type: ignore[arg-type]
        home = load.homes[next(self._numbers) % len(load.homes)] if home is None else home
        execution = Coordinator(self._database, cursor, home, self._run_phase)
        self.running += 1
        yield from execution.run()
        self.running -= 1
        self.ended += 1
        elapsed_s = self._env.now - execution.start_s
        self._ended[cursor].append((self._env.now, elapsed_s, execution.queued_s, execution.status == "done"))
        if len(self._examples[cursor]) < EXAMPLES:
            self._examples[cursor].append((execution, elapsed_s))

    def _run_phase(self, database: Database, work: PhaseWork, home: int) -> Generator[simpy.Event, Any, PhaseOutcome]:
        """An example stands for many calls, so it is given their mean I/O."""
        outcome = yield from run_requests(database, work, home)
        if len(self._examples[work.cursor]) >= EXAMPLES and work.phase in self._io_bytes[work.cursor]:
            return outcome
        self._io_bytes[work.cursor][work.phase] = work.io_bytes
        return outcome._replace(traffic=work.traffic)


class Reads(Member):
    def __init__(self, database: Database, load: BackgroundReads, is_alone: bool) -> None:
        super().__init__(database)
        self._background = background = BackgroundLoad(database, load.job)
        if is_alone:
            self._env.process(self._one_at_a_time())
        else:
            background.take_cpu(1)
            self._env.process(background.run(self._env.event()))

    @property
    def units(self) -> int:
        return int(self._background.reads)

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        load = self._background
        return Measurement(
            load.response_s / load.reads, 1 / math.sqrt(load.reads), 0, load.bytes_per_s / load.reads_per_s
        )

    def _one_at_a_time(self) -> Steps:
        while True:
            yield self._env.timeout(self._background.read() - self._env.now)


class Copying(Member):
    def __init__(self, database: Database, load: Rebuilding) -> None:
        super().__init__(database)
        self._rebuild = database.machine.rebuilds[load.drive]
        self._env.process(self._rebuild.run(self._env, self._env.event()))

    @property
    def units(self) -> int:
        return int(self._rebuild.requests)

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        return Measurement(self._rebuild.spent_s / self._rebuild.requests, 1 / math.sqrt(self._rebuild.requests))


class Writing(Member):
    def __init__(self, database: Database, load: DirtyBlocks) -> None:
        super().__init__(database)
        self._nodes = len(load.nodes)
        self._blocks = 0
        (segment,) = load.segments
        for node in load.nodes:
            addresses = AddressGenerator(
                database.files, node, load.io, segment, 0, segment.size_bytes / load.io.request_bytes
            )
            for _ in range(database.site.settings.writers):
                self._env.process(self._write(addresses))

    @property
    def units(self) -> int:
        return self._blocks // self._nodes

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        return Measurement(self._env.now / self.units, 1 / math.sqrt(self.units))

    def _write(self, addresses: AddressGenerator) -> Steps:
        """A writer that never runs out of blocks."""
        batch = self._database.writer_batch
        while True:
            yield self._env.timeout(addresses.issue(self._env.now, batch)[0] - self._env.now)
            self._blocks += batch


def _with_own_space(database: Database, work: PhaseWork) -> PhaseWork:
    """Executions spill to different places, and the arms must travel between them."""
    nodes = {node for stage in work.phase.stages for node in stage.nodes}
    own = copy(work)
    own.segments = {
        allocation: database.space.allocate(allocation.tablespace, allocation.size_bytes, nodes) or segment
        for allocation, segment in work.segments.items()
    }
    return own


def dirty_blocks(database: Database, writer: Writer) -> float:
    """Beyond those being written, and with those of the time skipped, for which the probe has taken away room."""
    in_hand = 2 * database.site.settings.writers * database.writer_batch
    return (
        max(0, writer.dirty_blocks - in_hand)
        and writer.dirty_blocks + most_dirty_blocks(database.site.settings) - writer.most_dirty_blocks
    )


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


def duration_s(outcome: PhaseOutcome) -> float:
    return outcome.end_s - outcome.start_s
