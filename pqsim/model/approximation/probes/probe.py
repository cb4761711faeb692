"""A short request-level run of one mix on a scratch machine."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from simpy.core import EmptySchedule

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
from pqsim.model.approximation.probes.counters import Pools, Row, Table, buckets
from pqsim.model.approximation.probes.dirty_room import DirtyRoom
from pqsim.model.approximation.probes.measurement import Measurement, Member
from pqsim.model.approximation.probes.probed_phases import WINDOWS, Phases, with_few_granules
from pqsim.model.approximation.probes.probed_traffic import Calls, Copying, Reads, Writing
from pqsim.model.execution.buffer_cache import BufferCache
from pqsim.model.execution.database import Database
from pqsim.model.hardware.disk import SpinningDisk
from pqsim.model.workload.times import Column
from pqsim.oracle.site import Site
from pqsim.oracle.storage.dictionary import Stored
from pqsim.oracle.storage.layout import Segment

TURNS = 4
"""The fewest slices of work that each server does in a window. A table queue holds three batches for each consumer and
one is in hand, so it takes this many for back-pressure to be felt. A probe warms up for twice as many, and settles for
as many after a skip that moved a server to another disk. Hundreds of servers are at every point of their cycles at
once, and need only half as many."""


class Arrangement(NamedTuple):
    """How a load is to run in a probe."""

    sessions: int  # none if its units arrive by themselves
    think_s: float  # or the time between two arrivals
    running: int  # at the start, so that its queue need not build up


class Probed(NamedTuple):
    mix: Mix
    measurements: dict[Load, Measurement]  # of the loads that were seen
    counters: Table  # over `elapsed_s`
    asked_bytes: float
    elapsed_s: float  # with the skips, if a phase is alone
    wanted_events: float
    events: int
    simulated_s: float
    steps: float


class _FrozenCache(BufferCache):
    """A probe is too short to change what the cache holds."""

    def __init__(self, miss_shares: MissShares) -> None:
        super().__init__(0)
        self._miss_shares = miss_shares

    def missed_bytes(self, stored: Stored, wanted_bytes: float, size_bytes: float, in_order: bool) -> float:
        return wanted_bytes * self._miss_shares.get((stored, in_order), 1)

    def admit(self, stored: Stored | None, size_bytes: float) -> None:
        pass


def _calls_for(turns: int, running: int) -> int:
    """Hundreds of calls at once are at every point of their cycles, so one turn each is nearly enough."""
    return min(turns * running, running + turns * TURNS**3)


class Probe:
    """Windows of true requests, with each long phase skipped ahead between them until it has been through once."""

    def __init__(
        self, site: Site, seed: str, pools: Pools, mix: Mix, arrangements: Sequence[Arrangement] | None, events: float
    ) -> None:
        """It aims to simulate so many `events`. With no arrangements, it runs its one load a unit at a time."""
        calls = [load for load, _ in mix.members if isinstance(load, CallLoad)]
        cache = _FrozenCache({key: share for load in calls for key, share in load.miss_shares.items()})
        self._database = database = Database(site if arrangements is None else with_few_granules(site), seed, cache)
        self._env = database.env
        self._pools = pools
        self._mix = mix
        self._is_alone = arrangements is None
        self._wanted_events = events
        self._events = 0
        self._warm_events = math.inf  # until it has warmed up
        for node in database.machine.nodes:
            node.cpu.add_background(site.scenario.hardware.cpu.other_load)
        for number, (_, _, bucket) in enumerate(buckets(database)):
            bucket.credits = bucket.most = math.inf if bucket.most and number not in mix.spent else 0
        for load in calls:
            for node, used_bytes in zip(database.machine.nodes, load.memory_bytes, strict=True):
                node.memory.take(max(0, used_bytes - node.memory.used_bytes))
        self._room = DirtyRoom(database)
        self._place_arms()
        self._members = {
            load: self._member(load, count, arrangement)
            for (load, count), arrangement in zip(mix.members, arrangements or [Arrangement(1, 0, 1)], strict=True)
        }
        self._copies = [copy for each in self._members.values() if isinstance(each, Phases) for copy in each.copies]
        servers = max((len(copy.first.run.work.phase.stages[0].nodes) for copy in self._copies), default=0)
        self._turns = TURNS if servers < TURNS**4 else TURNS // 2
        self._calls = [each for each in self._members.values() if isinstance(each, Calls)]
        # What the skips would have added:
        self._skipped_counters = np.zeros((len(Row), len(pools.sizes)))
        self._skipped_bytes = 0.0
        self._closed_s: list[float] = [0]  # when each window did
        self._stands_for: list[float] = []  # the true seconds of the longest phase, for each second up to then

    def run(self) -> Probed:
        self._warm_up()
        windows, full_events = self._plan()
        size = 1.0
        while not self._is_over():
            size = self._window(windows, size, full_events)
        return self._probed()

    def _warm_up(self) -> None:
        """Lets queues fill. One load alone has none, so all that it does counts."""
        self._advance(self._wanted_events / (2 * TURNS), TURNS + self._turns)
        self._warm_events = 0
        if not self._is_alone:
            self._warm_events = self._events
            for member in self._members.values():
                member.warmed_up()
        for load, member in self._members.items():
            if isinstance(load, CallLoad) and isinstance(member, Calls):
                self._room.keep(2 * TURNS * member.ended / load.calls)

    def _plan(self) -> tuple[int, float]:
        """How many windows the events allow, and the events in each, going by what the warm-up cost."""
        slices_per_event = {copy: copy.first.slices_done / self._events for copy in self._copies}
        turn_events = max((copy.first.at_work / rate for copy, rate in slices_per_event.items() if rate), default=0)
        least_events = self._turns * turn_events or 1
        most_windows = max((copy.most_windows for copy in self._copies), default=WINDOWS)
        windows = min(most_windows, max(3, int(self._wanted_events / least_events)))
        if not self._is_alone and sum(copy.first.at_work for copy in self._copies) <= 2 * WINDOWS:
            windows = max(windows, most_windows * (most_windows > WINDOWS))  # who meets whom on a datafile
        full_events = max(self._wanted_events / windows, least_events)
        for copy, rate in slices_per_event.items():
            copy.slices_per_window = rate * full_events
            if not copy.outcomes and copy.times_to_skip(windows) >= 1:
                copy.first.stagger()
        return windows, full_events

    def _place_arms(self) -> None:
        """Among the data in use. With thousands of disks, the first seek of each would be much of a probe."""
        segments: dict[Segment, None] = {}
        for load, _ in self._mix.members:
            segments |= dict.fromkeys(load.segments)
        disks = self._database.machine.disks
        random = self._database.files.random
        for piece in (piece for segment in segments for piece in segment.pieces):
            for drive in (column[0] for column in piece.file.columns):
                if isinstance(disk := disks[drive], SpinningDisk):
                    disk.head_bytes = piece.start_bytes + random() * piece.size_bytes * piece.file.bytes_per_column

    def _member(self, load: Load, count: int, arrangement: Arrangement) -> Member:
        if isinstance(load, PhaseLoad):
            return Phases(self._database, load, count, not self._is_alone, self._room, self._is_ending)
        if isinstance(load, CallLoad):
            return Calls(self._database, load, *arrangement)
        if isinstance(load, BackgroundReads):
            return Reads(self._database, load, self._is_alone, is_overload=arrangement.sessions > 0)
        if isinstance(load, DirtyBlocks):
            return Writing(self._database, load)
        assert isinstance(load, Rebuilding)
        return Copying(self._database, load)

    def _window(self, windows: int, size: float, full_events: float) -> float:
        """Returns the size for the next: a skip that was cut short, as in a phase's tail, needed less of a window."""
        unfinished = [copy for copy in self._copies if not copy.outcomes]
        if any(copy.first.has_moved for copy in unfinished):
            self._advance(0, self._turns)
        elif any(copy.first.has_stopped for copy in unfinished):
            self._advance(0, 1)
        for copy in unfinished:
            copy.open_window()
        counters = self._pools.read(self._database) if self._is_alone and unfinished else None
        asked_bytes = self._asked_bytes()
        events = self._events
        opened_s = self._env.now
        self._room.open_window()
        self._advance(size * full_events, self._turns)
        skips = [copy.close_window(windows, (self._events - events) / full_events) for copy in unfinished]
        _, made = max(skips, default=(0, 0))
        self._room.skip(made)
        if counters is not None and made:
            self._skipped_counters += made * (self._pools.read(self._database) - counters)
            self._skipped_bytes += made * (self._asked_bytes() - asked_bytes)
        if self._env.now > self._closed_s[-1]:
            self._stands_for.append(1 + made * (self._env.now - opened_s) / (self._env.now - self._closed_s[-1]))
            self._closed_s.append(self._env.now)
        reached = max((made / planned for planned, made in skips if planned >= 1), default=1)
        return min(1, 2 * size) if reached > 1 / 2 else max(size * reached, 1 / WINDOWS)

    def _advance(self, events: float, turns: int) -> None:
        """By so many events, and until each server of a phase and each running call has had so many turns."""
        env = self._env
        copies = [(copy, copy.first.slices_done) for copy in self._copies if not copy.outcomes]
        calls = [(each, each.ended) for each in self._calls if not self._closed_s[-1]]
        goal = self._events + events
        while True:
            # A look at the servers costs about as much as an event of each.
            servers = len(self._copies) + sum(copy.first.at_work for copy, _ in copies)
            block = max(TURNS, min(int(goal - self._events), WINDOWS), servers)
            with suppress(EmptySchedule):
                for _ in range(block):
                    env.step()
            self._events += block
            if self._is_over() or (
                self._events >= goal
                and all(copy.first.slices_done - done >= turns * copy.first.at_work for copy, done in copies)
                and all(each.ended - ended >= _calls_for(turns, each.running) for each, ended in calls)
            ):
                return

    def _is_ending(self) -> bool:
        return all(copy.is_in_tail for copy in self._copies)

    def _is_over(self) -> bool:
        if self._env.peek() == math.inf:
            return True
        if not all(copy.outcomes for copy in self._copies):
            return False
        if any(copy.first.skips_s for copy in self._copies):
            return True
        if self._events - self._warm_events >= self._wanted_events:
            if self._is_alone:
                return all(member.units for member in self._members.values())
            # Many long calls at once may use all the events before any of them has ended.
            return all(each.units >= each.running for each in self._calls)
        # A short phase need not use all the events to be measured well.
        runs = self._wanted_events / WINDOWS
        return not self._calls and bool(self._copies) and all(copy.has_run_enough(runs) for copy in self._copies)

    def _asked_bytes(self) -> float:
        """With those that still wait for a writer."""
        database = self._database
        return database.machine.asked.moved_bytes + self._room.simulated_blocks * database.site.settings.block_bytes

    def _weigh(self, moments_s: Column) -> Column:
        stands_for = np.array([*self._stands_for, 1.0])
        return stands_for[np.searchsorted(self._closed_s[1:], moments_s)]

    def _probed(self) -> Probed:
        measurements = {load: each.measurement(self._weigh) for load, each in self._members.items() if each.units}
        skipped_s = sum(self._copies[0].first.skips_s) if self._is_alone and self._copies else 0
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
