"""A probe: a short request-level run of one mix, on a `Database` of its own.

After a warm-up it simulates a *window* of requests, *skips* each long phase ahead at the rates that the window showed,
and repeats until every phase has ended once. Only phases are skipped; calls and other traffic simply go on.

Its budget is in SimPy *events*. A *slice* is one pass of a server's loop: a burst of CPU, and the I/O that then falls
due. A *round* is a slice for each working server of a phase's first stage, or a call for each one that is running.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from pqsim.model.approximation.constants import CROWD, FIRST_EVENTS, ROUNDS, WINDOWS
from pqsim.model.approximation.loads import (
    BackgroundReads,
    CallLoad,
    DirtyBlocks,
    Load,
    MissShares,
    Mix,
    PhaseLoad,
    Rebuilding,
)
from pqsim.model.approximation.probes.burst_credits import BurstCredits
from pqsim.model.approximation.probes.counters import Pools, Row, Table
from pqsim.model.approximation.probes.dirty_room import DirtyRoom
from pqsim.model.approximation.probes.measurement import Measurement, Member
from pqsim.model.approximation.probes.probed_phases import (
    Phases,
    Skip,
    scans_several_files,
    windows_for_files,
    with_few_granules,
)
from pqsim.model.approximation.probes.probed_traffic import Calls, Copying, Reads, Writing
from pqsim.model.execution.buffer_cache import BufferCache
from pqsim.model.execution.database import Database
from pqsim.model.hardware.disk import SpinningDisk
from pqsim.model.workload.times import BATCHES, Column
from pqsim.oracle.site import Site
from pqsim.oracle.storage.dictionary import Stored
from pqsim.oracle.storage.layout import Segment


class Arrangement(NamedTuple):
    """How a load is to run in a probe."""

    sessions: int  # 0 for an open load, whose calls arrive at a set rate
    think_s: float  # for an open load, the mean time between arrivals
    running: int  # calls under way at the start, so that queues need not build up
    places: tuple[float, ...] = ()  # how far each phase is through its scan, if that decides which others it meets


class Probed(NamedTuple):
    """What a probe measured, and what it cost."""

    mix: Mix
    measurements: dict[Load, Measurement]  # of the loads that completed at least one unit
    counters: Table  # the devices' totals over `elapsed_s`
    asked_bytes: Column  # in that time, before any mirroring or parity: read, written, and left in dirty blocks
    elapsed_s: float  # with the skips, if a phase is alone
    wanted_events: float  # its budget
    events: int
    simulated_s: float  # without the skips
    steps: float  # its cost, as `Database.steps` counts it


class _Plan(NamedTuple):
    windows: int
    full_events: float  # in one window
    least_events: float  # that its rounds take in any case


class _FrozenCache(BufferCache):
    """A probe is too short to change what the cache holds."""

    def __init__(self, miss_shares: MissShares) -> None:
        super().__init__(0)
        self._miss_shares = miss_shares

    def missed_bytes(self, stored: Stored, wanted_bytes: float, size_bytes: float, in_order: bool) -> float:
        return wanted_bytes * self._miss_shares.get((stored, in_order), 1)

    def admit(self, stored: Stored | None, size_bytes: float) -> None:
        pass


def _calls_in(rounds: int, running: int) -> int:
    """How many calls must end to make so many rounds. Once each has run, a crowd of them counts as a round."""
    return min(rounds * running, running + rounds * CROWD)


def least_slices(load: PhaseLoad) -> int:
    """About the fewest slices of a long phase that a probe simulates when the phase has company."""
    servers = len(load.work.phase.stages[0].nodes)
    has_many_windows = scans_several_files(load.work) and servers <= CROWD
    return servers * (ROUNDS * windows_for_files(0) if has_many_windows else 2 * WINDOWS)


class Probe:
    """Windows of true requests, with each long phase skipped ahead between them until it has been through once."""

    def __init__(
        self, site: Site, seed: str, pools: Pools, mix: Mix, arrangements: Sequence[Arrangement] | None, events: float
    ) -> None:
        """`events` is its budget, which it exceeds if a phase needs more.

        `arrangements` has one for each member of the mix. None measures a load alone, one unit at a time.
        """
        calls = [load for load, _ in mix.members if isinstance(load, CallLoad)]
        cache = _FrozenCache({key: share for load in calls for key, share in load.miss_shares.items()})
        if arrangements is not None:
            site = with_few_granules(site, windows_for_files(events))
        self._database = database = Database(site, seed, cache)
        self._env = database.env
        self._pools = pools
        self._mix = mix
        self._is_alone = arrangements is None
        self._wanted_events = events
        self._events = 0
        self._warm_events = math.inf  # until it has warmed up
        for node in database.machine.nodes:
            node.cpu.add_background(site.scenario.hardware.cpu.other_load)
        segments = dict.fromkeys(segment for load, _ in mix.members for segment in load.segments)
        self._credits = BurstCredits(database, [load for load, _ in mix.members], mix.spent)
        for load in calls:
            for node, used_bytes in zip(database.machine.nodes, load.memory_bytes, strict=True):
                node.memory.take(max(0, used_bytes - node.memory.used_bytes))
        self._room = DirtyRoom(database)
        self._place_arms(segments)
        self._members = {
            load: self._member(load, count, arrangement)
            for (load, count), arrangement in zip(mix.members, arrangements or [Arrangement(1, 0, 1)], strict=True)
        }
        self._copies = [copy for each in self._members.values() if isinstance(each, Phases) for copy in each.copies]
        servers = max((len(copy.first_run.run.work.phase.stages[0].nodes) for copy in self._copies), default=0)
        self._rounds = ROUNDS if servers < ROUNDS * CROWD else ROUNDS // 2
        self._calls = [each for each in self._members.values() if isinstance(each, Calls)]
        # What the skips would have added:
        self._skipped_counters = np.zeros((len(Row), len(pools.sizes)))
        self._skipped_bytes = np.zeros(3)
        self._window_ends_s: list[float] = [0]
        self._time_weights: list[float] = []  # between those ends: the true seconds that a simulated one stands for

    def run(self) -> Probed:
        self._warm_up()
        plan = self._plan()
        size = 1.0
        while not self._is_over():
            size = self._window(plan, size)
        return self._probed()

    def _warm_up(self) -> None:
        """Lets queues fill, and drops the calls made meanwhile. A load that is alone keeps them, as it has no queue.

        It takes at least one batch's worth of the budget, as is usual with batch means.
        """
        self._advance(self._wanted_events / BATCHES, ROUNDS + self._rounds)
        self._warm_events = 0
        if not self._is_alone:
            self._warm_events = self._events
            for member in self._members.values():
                member.warmed_up()
        for load, member in self._members.items():
            if isinstance(load, CallLoad) and isinstance(member, Calls) and load.dirties_blocks:
                # The probe makes only this share of the job's calls, so it may dirty only that share of the cache.
                self._room.keep(BATCHES * member.ended / load.calls)

    def _plan(self) -> _Plan:
        """The windows that the budget allows, going by what the warm-up cost.

        It also tells each phase how much to expect of a window, and staggers the I/O of those that will be skipped.
        """
        slices_per_event = {copy: copy.first_run.slices_done / self._events for copy in self._copies}
        round_events = max(
            (copy.first_run.at_work / rate for copy, rate in slices_per_event.items() if rate), default=0
        )
        least_events = self._rounds * round_events or 1
        has_files = any(copy.scans_several_files for copy in self._copies)
        most_windows = windows_for_files(self._wanted_events) if has_files else WINDOWS
        windows = min(most_windows, max(3, int(self._wanted_events / least_events)))
        servers = sum(copy.first_run.at_work for copy in self._copies)
        if not self._is_alone and servers <= CROWD and has_files:
            # Which scans share a datafile changes with each granule, and needs many samples.
            windows = max(windows, windows_for_files(0))
        full_events = max(self._wanted_events / windows, least_events)
        for copy, rate in slices_per_event.items():
            copy.slices_per_window = rate * full_events
            if not copy.outcomes and copy.times_to_skip(windows) >= 1:
                copy.first_run.stagger()
        return _Plan(windows, full_events, least_events)

    def _place_arms(self, segments: Iterable[Segment]) -> None:
        """Starts each arm among the data in use. With thousands of disks, long first seeks would distort a probe."""
        disks = self._database.machine.disks
        random = self._database.files.random
        for piece in (piece for segment in segments for piece in segment.pieces):
            for drive in (column[0] for column in piece.file.columns):
                if isinstance(disk := disks[drive], SpinningDisk):
                    disk.head_bytes = piece.start_bytes + random() * piece.size_bytes * piece.file.bytes_per_column

    def _member(self, load: Load, count: int, arrangement: Arrangement) -> Member:
        if isinstance(load, PhaseLoad):
            places = [None] if self._is_alone else list(islice(cycle(arrangement.places or [0.0]), count))
            return Phases(self._database, load, places, self._room, self._is_ending)
        if isinstance(load, CallLoad):
            return Calls(self._database, load, arrangement.sessions, arrangement.think_s, arrangement.running)
        if isinstance(load, BackgroundReads):
            return Reads(self._database, load, self._is_alone, is_overload=arrangement.sessions > 0)
        if isinstance(load, DirtyBlocks):
            return Writing(self._database, load)
        assert isinstance(load, Rebuilding)
        return Copying(self._database, load)

    def _window(self, plan: _Plan, size: float) -> float:
        """Simulates one window, of `size` times a full one, and skips ahead. Returns the size for the next.

        If every skip was cut short, as in a phase's tail, the next is smaller in proportion, down to its rounds.
        """
        windows, full_events, least_events = plan
        unfinished = [copy for copy in self._copies if not copy.outcomes]
        if any(copy.first_run.has_moved for copy in unfinished):
            self._advance(0, self._rounds)
        elif any(copy.first_run.has_stopped for copy in unfinished):
            self._advance(0, 1)
        for copy in unfinished:
            copy.open_window()
        counters = self._pools.read(self._database) if self._is_alone and unfinished else None
        asked_bytes = self._asked_bytes()
        events = self._events
        opened_s = self._env.now
        self._room.open_window()
        self._credits.open_window()
        self._advance(size * full_events, self._rounds)
        skips = [copy.close_window(windows, (self._events - events) / full_events) for copy in unfinished]
        skipped = max(skips, default=Skip(0, 0)).made  # by the longest phase, which planned the longest skip
        dirtying = [skip.made for skip, copy in zip(skips, unfinished, strict=True) if copy.dirties_blocks]
        self._room.skip(max(dirtying, default=skipped))
        self._credits.skip(self._env.now - opened_s, skipped)
        if counters is not None and skipped:
            self._skipped_counters += skipped * (self._pools.read(self._database) - counters)
            self._skipped_bytes += skipped * (self._asked_bytes() - asked_bytes)
        now_s = self._env.now
        if now_s > self._window_ends_s[-1]:
            self._time_weights.append(1 + skipped * (now_s - opened_s) / (now_s - self._window_ends_s[-1]))
            self._window_ends_s.append(now_s)
        reached = max((skip.made / skip.planned for skip in skips if skip.planned >= 1), default=1)
        return min(1, 2 * size) if reached > 1 / 2 else max(size * reached, least_events / full_events)

    def _advance(self, events: float, rounds: int) -> None:
        """Simulates at least so many events, and so many rounds of each unfinished phase.

        Until the first window has ended, it also waits for so many rounds of each load of calls.
        """
        env = self._env
        copies = [(copy, copy.first_run.slices_done) for copy in self._copies if not copy.outcomes]
        calls = [(each, each.ended) for each in self._calls if not self._window_ends_s[-1]]
        goal = self._events + events
        while True:
            # The check below costs about an event for each server, so it is made only after a block of events.
            # The root balances that cost against the events by which the last block overshoots.
            servers = len(self._copies) + sum(copy.first_run.at_work for copy, _ in copies)
            block = max(ROUNDS, servers, math.isqrt(max(0, int(servers * (goal - self._events)))))
            env.advance(block)
            self._events += block
            if self._is_over() or (
                self._events >= goal
                and all(copy.first_run.slices_done - done >= rounds * copy.first_run.at_work for copy, done in copies)
                and (
                    self._has_overrun or all(each.ended - was >= _calls_in(rounds, each.running) for each, was in calls)
                )
            ):
                return

    @property
    def _has_overrun(self) -> bool:
        """Whether it has waited for calls to end for as long as if each window had taken the whole budget.

        Those that it has not measured are left to prediction.
        """
        return self._events > WINDOWS * self._wanted_events

    def _is_ending(self) -> bool:
        return all(copy.is_in_tail for copy in self._copies)

    def _is_over(self) -> bool:
        if self._env.peek() == math.inf:
            return True
        if not all(copy.outcomes for copy in self._copies):
            return False
        if any(copy.first_run.skips_s for copy in self._copies):
            return True
        if self._events - self._warm_events >= self._wanted_events:
            if self._is_alone:
                return all(member.units for member in self._members.values())
            # Many long calls at once may use all the events before any of them has ended.
            return self._has_overrun or all(each.units >= each.running for each in self._calls)
        # A short phase need not use all the events to be measured well. Three runs show their scatter.
        runs = 3 * self._wanted_events / FIRST_EVENTS
        return not self._calls and bool(self._copies) and all(copy.has_run_enough(runs) for copy in self._copies)

    def _asked_bytes(self) -> Column:
        """Bytes so far: read, written, and in dirty blocks that still wait for a database writer."""
        asked = self._database.machine.asked
        dirty_bytes = self._room.simulated_blocks * self._database.site.settings.block_bytes
        return np.array([asked.moved_bytes - asked.written_bytes, asked.written_bytes, dirty_bytes])

    def _weigh(self, moments_s: Column) -> Column:
        """The weight of a call that ended at each of these times: more, if a long skip followed."""
        weights = np.array([*self._time_weights, 1.0])
        return weights[np.searchsorted(self._window_ends_s[1:], moments_s)]

    def _probed(self) -> Probed:
        measurements = {load: each.measurement(self._weigh) for load, each in self._members.items() if each.units}
        servers = sum(len(copy.first_run.run.servers[0]) for copy in self._copies)
        # Whatever luck lasts through a phase also falls on the calls that wait behind it.
        luck = max((each.spread for load, each in measurements.items() if isinstance(load, PhaseLoad)), default=0)
        for load, measurement in measurements.items():
            if isinstance(load, CallLoad) and any(copy.first_run.skips_s for copy in self._copies):
                measurement.error = math.hypot(measurement.error, luck)
            if isinstance(load, PhaseLoad) and measurement.time_s:
                # A skip goes on at the burst rate after a volume has run out. Shorter skips cure that.
                measurement.error = math.hypot(
                    measurement.error, self._credits.overdrawn_s / servers / measurement.time_s
                )
        skipped_s = sum(self._copies[0].first_run.skips_s) if self._is_alone and self._copies else 0
        return Probed(
            self._mix,
            measurements,
            self._pools.read(self._database) + self._skipped_counters,
            self._asked_bytes() + self._skipped_bytes,
            self._env.now + skipped_s,
            self._wanted_events,
            self._events,
            self._env.now,
            self._database.steps,
        )
