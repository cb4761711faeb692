"""How a sample lets a few of a job's executions stand for many. In an exact run each stands for itself."""

import math
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from pqsim.model.execution.database import Database
from pqsim.model.sample_size import Crowd, never_brief, never_thinned
from pqsim.model.sampling import Deck
from pqsim.model.workload.backlog import MOST_AT_ONCE


class Moment(NamedTuple):
    true_s: float
    own_s: float  # on the job's clock


class Thinning:
    """A job's clock and dice, and the counts that decide how far it is thinned."""

    def __init__(self, database: Database, name: str, repeat: float, length_s: float) -> None:
        """The job ends after `repeat` executions a session or `length_s`, either of which may be infinite."""
        self._database, self._sampler, self._name = database, database.sampler, name
        self._spec = spec = database.site.jobs[name]
        self._repeat, self._length_s = repeat, length_s
        self._total = total = repeat * spec.sessions
        self._jobs = database.site.repeating_jobs
        self._counted = self._sampler.sample.executions.get(name, total if total < math.inf else 0)
        self.has_many = total > never_thinned(self._jobs)
        self._may_thin = self.has_many and not self._sampler.is_exact
        self._was_thinned = False
        # Waiting for servers is only true to life among jobs whose clocks run alike.
        cursors = database.site.cursors[name].values()
        waits = spec.retry or any(cursor.queues and cursor.request.dop > 1 for cursor in cursors)
        self.clock = self._sampler.job_clock("queuing" if waits else f"job {name}" if self._may_thin else "whole")
        self.choices, self._pauses = (Deck(database.workload_rng(f"{name} {use}")) for use in ("mix", "pauses"))
        self.started = 0.0  # executions, in truth
        self._live = self._most_live = self._finished = 0  # as simulated
        self._steps = self._elapsed_s = 0.0  # of those finished

    @property
    def has_started_all(self) -> bool:
        return self.started >= self._total - 0.5

    def now(self) -> Moment:
        return Moment(self._database.clock.now_s(), self.clock.now_s())

    def weight(self, since: Moment) -> float:
        """True time over the job's own, since a moment."""
        true_s, own_s = self._database.clock.now_s() - since.true_s, self.clock.now_s() - since.own_s
        if self.clock.thinning == 1 and abs(true_s - own_s) <= 1e-9 * since.true_s + 1e-6 * own_s:
            return 1
        return max(1, true_s / own_s) if own_s else self.clock.stands_for

    def pause_s(self, mean_s: float) -> float:
        """Exponential."""
        chance, strata = self._pauses.draw(), self._pauses.size
        if strata > 1 and chance > 1 - 1 / strata:
            # The longest pauses take their mean, or one of them might stand for hours in which nothing arrived.
            return mean_s * (1 + math.log(strata))
        return -mean_s * math.log1p(-chance)

    def has_more_for(self, session: int, done: int) -> bool:
        """Once thinned, the sessions share out the job's executions, since each of those stands for many."""
        if self._total == math.inf:
            return True
        return self.started < self._leaving[session] - 0.5 if self._was_thinned else done < self._repeat

    def count_start(self) -> Crowd:
        """Takes in a new execution, and says what company it has."""
        spec = self._spec
        self._live += 1
        self._most_live = max(self._most_live, self._live)
        # Sessions that run only once or twice start and end together, which a brief look would make too much of.
        is_of_many = max(self._expected(), self.started) > max(never_brief(self._jobs), 3 * spec.sessions)
        at_once = self._live if spec.arrivals_per_s or spec.think_time_s else spec.sessions
        return Crowd(is_of_many, at_once, len(self._database.site.all_cursors))

    def count_end(self, steps: float, elapsed_s: float) -> None:
        self._live -= 1
        self._finished += 1
        self._steps += steps
        self._elapsed_s += elapsed_s

    def adjust(self, is_overloaded: bool) -> None:
        """Thins more as executions add up, and less as a fixed number of them runs out."""
        if not (self._may_thin and self._finished):
            return
        sample = self._sampler.sample
        wanted = sample.executions_wanted(self._steps / self._finished, self._most_live, self._jobs)
        wanted = 3 * MOST_AT_ONCE if is_overloaded else wanted
        if self._finished < 2 * self._most_live:
            wanted = max(wanted, sample.executions_wanted_when_cold(self._live))
        each_round = 1 if is_overloaded else max(self._most_live, self._spec.sessions)
        # Evenly if the count is known, so that the end of a day is seen as well as its start. Otherwise ever more.
        foreseen = 1.4 * max(expected, self.started) if (expected := self._expected()) else 3 * self.started
        most = min(foreseen / wanted, (self._total - self.started) / each_round / 2)
        # Whole powers of the root of two, so that the pace seldom changes.
        self._sampler.thin(self.clock, self._name, 2 ** (math.floor(2 * math.log2(most)) / 2) if most >= 2 else 1)
        self._was_thinned |= self.clock.thinning > 1
        self.choices.size = self._pauses.size = round(wanted / 2) if self.clock.thinning > 1 else 1

    def suspend(self) -> None:
        """Each execution stands for itself, until the next `adjust`."""
        self._sampler.thin(self.clock, self._name, 1)

    def end(self) -> None:
        self._sampler.leave(self.clock, self._name)

    @cached_property
    def _leaving(self) -> list[float]:
        """How many executions the job has started when each session leaves.

        In truth some pause for longer than others, so the load tapers and the unluckiest sets the end.
        """
        repeat, think_s, rng = self._repeat, self._spec.think_time_s, self._database.workload_rng(f"{self._name} ends")
        thinking = think_s / (think_s + self._elapsed_s / self._finished) if think_s else 0
        stays = sorted(repeat + thinking * (rng.gammavariate(repeat, 1) - repeat) for _ in range(self._spec.sessions))
        totals = [gone + stays[number] * (len(stays) - 1 - number) for number, gone in enumerate(accumulate(stays))]
        return [self._total * each / totals[-1] for each in totals]

    def _expected(self) -> float:
        """How many executions it will have, going by its rate if it has a length, or else by a smaller sample."""
        spec = self._spec
        if self._length_s == math.inf or not (spec.arrivals_per_s or self._elapsed_s):
            return self._counted
        if spec.arrivals_per_s:
            return min(self._total, self._length_s * spec.arrivals_per_s)
        cycle_s = (spec.think_time_s or 0) + self._elapsed_s / self._finished
        return min(self._total, self._length_s * spec.sessions / cycle_s)
