"""How a run simulates only some of the requests: it slows the clock, not the devices.

At a pace of k, a simulated second stands for k true seconds and a request for k requests. Each request keeps its
true size and service time, so queues, seeks and back-pressure behave as they really would.

The pace changes as work comes and goes. Each running phase names the fastest pace that still leaves it a fair
sample, and the slowest of those holds. A job with many executions is also thinned: one execution stands for b, and
the job's own clock, on which its responses are measured, runs at k / b. In an exact run the pace is always 1.
"""

import math
from collections import Counter
from heapq import heappop, heappush
from itertools import count
from random import Random

import simpy

from pqsim.model.sample_size import Sample

_FEWEST_LOTS = 32


class Clock:
    """True time, as read from simulated time at a changing pace."""

    def __init__(self, env: simpy.Environment, pace: float = 1) -> None:
        self._env = env
        self.pace = pace
        self._read_s, self._read_at_s = 0.0, env.now
        self._alarms: list[tuple[float, int, simpy.Event]] = []
        self._order = count()
        self._timer_at_s = math.inf

    def now_s(self) -> float:
        return self._read_s + (self._env.now - self._read_at_s) * self.pace

    def sleep(self, delay_s: float) -> simpy.Event:
        alarm = self._env.event()
        heappush(self._alarms, (self.now_s() + delay_s, next(self._order), alarm))
        self._set_timer()
        return alarm

    def set_pace(self, pace: float) -> None:
        if pace != self.pace:
            self._read_s, self._read_at_s, self.pace = self.now_s(), self._env.now, pace
            self._set_timer()

    def _next_at_s(self) -> float:
        return self._read_at_s + (self._alarms[0][0] - self._read_s) / self.pace if self._alarms else math.inf

    def _set_timer(self) -> None:
        if (at_s := self._next_at_s()) < self._timer_at_s:
            self._timer_at_s = at_s
            self._env.timeout(max(0, at_s - self._env.now), at_s).callbacks.append(self._ring)

    def _ring(self, timer: simpy.Event) -> None:
        if timer.value == self._timer_at_s:
            while self._next_at_s() <= self._timer_at_s:
                heappop(self._alarms)[2].succeed()
            self._timer_at_s = math.inf
            self._set_timer()


class JobClock(Clock):
    """A job's own time, and the limits that its running phases put on the pace."""

    def __init__(self, env: simpy.Environment, true_clock: Clock) -> None:
        super().__init__(env, true_clock.pace)
        self._true_clock = true_clock
        self.accepted: dict[str, float] = {}  # the thinning that each job on this clock would accept
        self.thinning = 1.0  # the least of those
        self.limits: Counter[float] = Counter()

    @property
    def stands_for(self) -> float:
        """The executions that one stands for now. Another job's short work can hold that below its thinning."""
        return min(self.thinning, self._true_clock.pace)


class Deck:
    """Uniform random numbers, dealt from a shuffled deck of `size` equal strata.

    A thinned job draws its pauses and its mix from a large deck, so that its few executions offer the load of the many.
    """

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self.size = 1
        self._cards: list[float] = []

    def draw(self) -> float:
        if self.size == 1:
            return self._rng.random()
        if not self._cards:
            self._cards = [(card + self._rng.random()) / self.size for card in range(self.size)]
            self._rng.shuffle(self._cards)
        return self._cards.pop()


class Sampler:
    """Sets the pace."""

    def __init__(self, env: simpy.Environment, sample: Sample) -> None:
        self._env = env
        self.sample = sample
        self.clock = Clock(env)
        self._has_sped_up = False
        self._job_clocks: dict[str, JobClock] = {}

    @property
    def is_exact(self) -> bool:
        return self.sample.lots == math.inf

    @property
    def fewest_lots(self) -> float:
        """A process with little to do still does it in this many steps, so that it overlaps with the others."""
        return min(_FEWEST_LOTS, self.sample.lots / 4) if self._has_sped_up else _FEWEST_LOTS

    def job_clock(self, name: str) -> JobClock:
        """Jobs that ask for the same name are thinned alike."""
        if name not in self._job_clocks:
            self._job_clocks[name] = JobClock(self._env, self.clock)
        return self._job_clocks[name]

    def thin(self, clock: JobClock, job: str, thinning: float) -> None:
        if clock.accepted.get(job) != thinning:
            clock.accepted[job] = thinning
            self._set_thinning(clock)

    def leave(self, clock: JobClock, job: str) -> None:
        """A job has ended, and no longer has a say in how the others on its clock are thinned."""
        del clock.accepted[job]
        self._set_thinning(clock)

    def limit(self, clock: JobClock, pace: float) -> None:
        """Keeps a job's clock at or below a pace until `release`."""
        clock.limits[pace] += 1
        if clock.limits[pace] == 1:
            self._set_pace()

    def release(self, clock: JobClock, pace: float) -> None:
        clock.limits[pace] -= 1
        if not clock.limits[pace]:
            del clock.limits[pace]
            self._set_pace()

    def linger(self, clock: JobClock, pace: float, duration_s: float) -> None:
        """Keeps a limit for a while after the work that needed it.

        The moments just after an execution are not typical, since others were queued behind it. If the pace rose at
        once, they would stand for all the time until the next.
        """
        if not self.is_exact:
            self.limit(clock, pace)
            clock.sleep(duration_s).callbacks.append(lambda _: self.release(clock, pace))

    def _set_thinning(self, clock: JobClock) -> None:
        clock.thinning = min(clock.accepted.values(), default=1)
        self._set_pace()
        clock.set_pace(max(1, self.clock.pace / clock.thinning))

    def _set_pace(self) -> None:
        clocks = self._job_clocks.values()
        if limits := [min(clock.limits) * clock.thinning for clock in clocks if clock.limits]:
            pace = min(limits)
        else:
            # Any slower, and a job would arrive as if thinned less than it is once it runs, and so add to its load.
            pace = max(self.clock.pace, *(clock.thinning for clock in clocks))
        if pace != self.clock.pace:
            self._has_sped_up = True
            self.clock.set_pace(pace)
            for clock in clocks:
                clock.set_pace(max(1, pace / clock.thinning))
