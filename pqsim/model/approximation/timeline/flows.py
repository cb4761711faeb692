"""Work that advances at a rate, with one event whenever the mix changes."""

import math
from collections import defaultdict
from heapq import heappop, heappush
from itertools import count

import numpy as np
import simpy

from pqsim.model.approximation.constants import STEPS_PER_FLOW
from pqsim.model.approximation.loads import Load, Mix, PhaseLoad
from pqsim.model.approximation.rates.rates import MixRates, Rates
from pqsim.model.approximation.timeline.credits import Credits
from pqsim.model.execution.database import Database
from pqsim.model.execution.process import Steps
from pqsim.model.hardware.environment import Timer
from pqsim.model.workload.gauge import PerDevice


class Lane:
    """The flows of one load. All advance alike, so one counter serves for them all, as in `Cpu`."""

    def __init__(self, load: Load) -> None:
        self.load = load
        self.has_places = isinstance(load, PhaseLoad) and load.scans_files_in_turn
        self.per_s = 0.0
        self.progress = 0.0  # of any one flow, in units
        self.units = 0.0  # of all together
        self.goals: list[tuple[float, int, simpy.Event]] = []

    @property
    def units_left(self) -> float:
        return math.fsum(goal - self.progress for goal, _, _ in self.goals)

    @property
    def places(self) -> tuple[float, ...]:
        """How far through its phase each flow is, as a share. A phase is about one unit."""
        return tuple([max(0.0, 1 - (goal - self.progress)) for goal, _, _ in self.goals])


class Flows:
    def __init__(self, database: Database, rates: Rates) -> None:
        self._env = database.env
        self._rates = rates
        self._pools = rates.use(database)
        self.credits = Credits(database, self._pools)
        self._lanes: dict[Lane, None] = {}  # those with any flow
        self._order = count()
        self._placed: set[Mix] = set()
        self.current: MixRates | None = None
        self._since_s = 0.0
        self._timer: Timer | None = None
        self._is_changing = False
        self.effort = 0  # in steps
        self.history: list[tuple[float, float, MixRates]] = []  # when each began, and for how long
        self._used_s = np.zeros(len(self._pools.sizes))
        self._used_to = 0  # in the history

    def start(self, lane: Lane, units: float) -> simpy.Event:
        """The event's value is the units that were left, which is none unless the lane is stopped."""
        self.change()
        self.effort += STEPS_PER_FLOW
        done = simpy.Event(self._env)
        heappush(lane.goals, (lane.progress + units, next(self._order), done))
        self._lanes[lane] = None
        return done

    def stop(self, lane: Lane) -> float:
        """Returns the units that were left."""
        self.change()
        left = [goal - lane.progress for goal, _, _ in lane.goals]
        for units, (_, _, done) in zip(left, lane.goals, strict=True):
            done.succeed(units)
        lane.goals.clear()
        self._lanes.pop(lane, None)
        return sum(left)

    def change(self) -> None:
        """Call it before changing a lane. The rates are set once all else that happens at this moment has."""
        if not self._is_changing:
            self.advance()
            self._is_changing = True
            if self._timer:
                self._timer.cancel()
            Timer(self._env, 0.0, self._set_rates)

    def settled(self) -> Steps:
        """Waits until the rates are set for what has changed at this moment."""
        yield self._env.timeout(0)
        while self._is_changing:
            yield self._env.timeout(0)

    def advance(self) -> None:
        elapsed_s = self._env.now_s - self._since_s
        if elapsed_s:
            if self.current:
                self.history.append((self._since_s, elapsed_s, self.current))
                for lane in self._lanes:
                    lane.progress += lane.per_s * elapsed_s
                    lane.units += lane.per_s * elapsed_s * len(lane.goals)
            self.credits.advance(self.current, self._since_s, elapsed_s)
            self._since_s = self._env.now_s

    def used_s(self) -> PerDevice:
        for _, elapsed_s, rates in self.history[self._used_to :]:
            self._used_s += elapsed_s * rates.utilizations
        self._used_to = len(self.history)
        used_s = self._used_s
        if self.current and self._env.now_s > self._since_s:
            used_s = used_s + (self._env.now_s - self._since_s) * self.current.utilizations
        return np.asarray(used_s[self._pools.of_device])

    def mix_times_s(self) -> dict[MixRates, float]:
        times_s: defaultdict[MixRates, float] = defaultdict(float)
        for _, elapsed_s, rates in self.history:
            times_s[rates] += elapsed_s
        return times_s

    def _set_rates(self) -> None:
        self._is_changing = False
        lanes = sorted(self._lanes, key=lambda lane: lane.load.number)
        members = tuple([(lane.load, _rounded(len(lane.goals))) for lane in lanes])
        self.current = rates = self._rates.of(Mix(members, self.credits.spent)) if lanes else None
        if rates:
            if any(lane.has_places for lane in lanes) and rates.mix not in self._placed:
                self._placed.add(rates.mix)
                self._rates.places[rates.mix] = {lane.load: lane.places for lane in lanes if lane.has_places}
            now_s = self._env.now_s
            wait_s = self.credits.next_change_s(rates, now_s) + 1e-12 * now_s  # or the clock might not move
            for lane in lanes:
                lane.per_s = per_s = rates.each_per_s[lane.load]
                wait_s = min(wait_s, (lane.goals[0][0] - lane.progress) / per_s)
            if wait_s < math.inf:
                self._timer = Timer(self._env, max(0.0, wait_s), self._end_flows)

    def _end_flows(self) -> None:
        self.advance()
        for lane in list(self._lanes):
            # The clock and the progress both have their rounding.
            reached = lane.progress * (1 + 1e-13) + lane.per_s * self._env.now_s * 1e-15
            while lane.goals and lane.goals[0][0] <= reached:
                heappop(lane.goals)[2].succeed(0)
            if not lane.goals:
                del self._lanes[lane]
                lane.progress = 0.0
        self.change()


def _rounded(flows: int) -> int:
    """Up, to eight significant bits, or thousands of sessions that leave one by one would make thousands of mixes."""
    dropped_bits = max(0, flows.bit_length() - 8)
    return flows | ((1 << dropped_bits) - 1)
