"""Jobs: the sessions and arrivals that start executions, and when they stop."""

import math
from collections.abc import Callable
from itertools import accumulate

import simpy

from pqsim.model.execution.background import BackgroundLoad
from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.execution.process import Steps
from pqsim.model.sample_size import Crowd, never_brief, never_thinned
from pqsim.model.sampling import Deck
from pqsim.oracle.outage import nodes_for

DEFAULT_HORIZON_S = 3600.0
MOST_AT_ONCE = 1000  # executions of one open job; past this it is overloaded, and arrivals are refused

Record = Callable[[Coordinator, float], None]
"""Takes an execution that has ended, and how many it stands for."""


class JobRun:
    def __init__(self, database: Database, name: str, record: Record) -> None:
        self._database, self.name, self._record = database, name, record
        self.spec = spec = database.site.jobs[name]
        self._cursors = list(database.site.cursors[name].values())
        self._weights = list(accumulate(spec.mix.values())) if spec.mix else [1.0]
        self._choices, self._pauses = (Deck(database.workload_rng(f"{name} {use}")) for use in ("mix", "pauses"))
        self._nodes = nodes_for(database.scenario, spec)
        self.start_s, self.end_s = spec.window_s or (spec.start_s, math.inf)
        self.due_from_s = self.start_s
        self._repeat = spec.repeat or (math.inf if spec.is_steady else 1)
        self._total = self._repeat * spec.sessions
        self._length_s = spec.duration_s or self.end_s - self.start_s
        self._counted = database.sampler.sample.executions.get(name, self._total if self._total < math.inf else 0)
        self._was_thinned = False
        self._few = never_thinned(database.site.repeating_jobs)
        # Sessions that run only once or twice start and end together, which a brief look would make too much of.
        self._few_enough = max(never_brief(database.site.repeating_jobs), 3 * spec.sessions)
        self._may_thin = self._total > self._few and not database.sampler.is_exact
        # Waiting for servers is only true to life among jobs whose clocks run alike.
        waits = spec.retry or any(cursor.queues and cursor.request.dop > 1 for cursor in self._cursors)
        self._clock = database.sampler.job_clock("queuing" if waits else f"job {name}" if self._may_thin else "whole")
        self.is_random = bool(spec.arrivals_per_s or spec.think_time_s or spec.mix) or self._total > self._few
        self.started = 0.0  # executions, in truth
        self.is_overloaded = False
        self.live: dict[Coordinator, None] = {}  # an ordered set
        self._backlog: list[int] = []  # as each arrival found it
        self._due: list[float] = []  # how many arrivals the rate promised by then
        self._finished, self._most_live = 0, 0
        self._steps = self._elapsed_s = 0.0  # of those finished
        self._stop, self._drained = database.env.event(), database.env.event()
        self.ended = database.env.event()

    def stop(self, _: object = None) -> None:
        """Starts no more executions."""
        if not self._stop.triggered:
            self._stop.succeed()
            # Executions under way now stand only for themselves, or the job would seem to end late.
            self._database.sampler.thin(self._clock, self.name, 1)

    def run(self, before: list[simpy.Event]) -> Steps:
        database, spec = self._database, self.spec
        env, clock = database.env, database.clock
        if before:
            yield env.all_of(before)
        if self.start_s > clock.now_s():
            yield clock.sleep(self.start_s - clock.now_s()) | self._stop
        self.start_s, at_start = clock.now_s(), database.gauge.read()
        database.sampler.thin(self._clock, self.name, 1)
        if (stop_s := min(self.end_s, self.start_s + (spec.duration_s or math.inf))) <= self.start_s:
            self.stop()
        elif stop_s < math.inf:
            clock.sleep(stop_s - self.start_s).callbacks.append(self.stop)
        if spec.background:
            load = BackgroundLoad(database, self.name, spec.background, self._nodes)
            self.is_overloaded = load.is_overloaded
            yield self._stop
            load.stop()
        elif spec.arrivals_per_s:
            env.process(self._arrive(spec.arrivals_per_s))
            yield self._stop
            # A fixed number of arrivals is a burst, which is seen through to its end.
            is_burst = self.started >= self._total - 0.5
            self.is_overloaded |= not is_burst and _keeps_growing(self._backlog, self._due)
            if self.live and not self.is_overloaded:
                yield self._drained
        else:
            env.process(self._run_sessions())
            yield self._stop
            if self.live:
                yield self._drained
        self.end_s = clock.now_s()
        database.gauge.count_job(at_start)
        database.sampler.leave(self._clock, self.name)
        self.ended.succeed()

    def _run_sessions(self) -> Steps:
        env = self._database.env
        yield env.all_of([env.process(self._session(number)) for number in range(self.spec.sessions)])
        self.stop()

    def _session(self, number: int) -> Steps:
        database, think_time_s = self._database, self.spec.think_time_s
        home = self._nodes[number % len(self._nodes)]
        memory, done = database.machine.nodes[home].memory, 0
        retained_bytes = 0.0
        # A thinned job's sessions share out its executions, as each stands for many.
        while self._has_more() and (self._was_thinned or done < self._repeat):
            since = self._times()
            self._thin()
            self.started += (planned := self._stands_for())
            if think_time_s:
                yield self._clock.sleep(self._pause_s(think_time_s))
                if self._stop.triggered:
                    break
            memory.take(-retained_bytes)
            execution = self._execution(home)
            yield from execution.run()
            weight = self._weight(since)
            self.started += weight - planned
            self._finish(execution, weight)
            memory.take(retained_bytes := execution.program.retained_bytes if execution.program else 0)
            done += 1
            if execution.status != "done" and self._times() == since:
                # A session that fails at once would otherwise try for ever without time passing.
                yield self._clock.sleep(1 if self._repeat == math.inf else 0)
        memory.take(-retained_bytes)

    def _arrive(self, arrivals_per_s: float) -> Steps:
        # An overloaded job with no horizon of its own would keep the others from ever reaching theirs.
        while self._has_more() and not (self.is_overloaded and self.spec.is_open_ended):
            since = self._times()
            self._thin()
            yield self._clock.sleep(self._pause_s(1 / arrivals_per_s))
            if self._stop.triggered:
                return
            self.started += (weight := self._weight(since))
            self._backlog.append(len(self.live))
            self._due.append(arrivals_per_s * self._clock.now_s())
            execution = self._execution(self._nodes[len(self._backlog) % len(self._nodes)])
            if len(self.live) > MOST_AT_ONCE:
                self.is_overloaded = True
                execution.refuse()
                self._finish(execution, weight)
            else:
                self._database.env.process(self._run_one(execution, weight))
        self.stop()

    def _run_one(self, execution: Coordinator, weight: float) -> Steps:
        yield from execution.run()
        self._finish(execution, weight)

    def _execution(self, home: int) -> Coordinator:
        chance = self._choices.draw() if len(self._cursors) > 1 else 0
        cursor = next(c for c, w in zip(self._cursors, self._weights, strict=True) if chance * self._weights[-1] <= w)
        takes_turns = self.spec.arrivals_per_s or self.spec.think_time_s
        is_of_many = max(self._expected(), self.started) > self._few_enough
        crowd = Crowd(is_of_many, len(self.live) + 1 if takes_turns else self.spec.sessions)
        execution = Coordinator(self._database, cursor, self._clock, home, crowd)
        self.live[execution] = None
        self._database.gauge.count_executions(1)
        self._most_live = max(self._most_live, len(self.live))
        return execution

    def _finish(self, execution: Coordinator, weight: float) -> None:
        del self.live[execution]
        self._database.gauge.count_executions(-1)
        self._steps += execution.steps
        self._elapsed_s += self._clock.now_s() - execution.start_s
        self._finished += 1
        if self.ended.triggered:
            execution.status = "unfinished"  # when its overloaded job ended, so it adds nothing to the throughput
        self._record(execution, weight)
        if self._stop.triggered and not self.live and not self._drained.triggered:
            self._drained.succeed()

    def unfinished(self) -> None:
        """Records the executions that an overloaded job left behind. Thinning leaves their number as it truly is."""
        for execution in self.live:
            self._record(execution, 1)

    def _pause_s(self, mean_s: float) -> float:
        chance, strata = self._pauses.draw(), self._pauses.size
        if strata > 1 and chance > 1 - 1 / strata:
            # The longest pauses take their mean, or one of them might stand for hours in which nothing arrived.
            return mean_s * (1 + math.log(strata))
        return -mean_s * math.log1p(-chance)

    def _has_more(self) -> bool:
        return not self._stop.triggered and self.started < self._total - 0.5

    def _times(self) -> tuple[float, float]:
        return self._database.clock.now_s(), self._clock.now_s()

    def _stands_for(self) -> float:
        return self._database.clock.pace / self._clock.pace

    def _weight(self, since: tuple[float, float]) -> float:
        """True time over the job's own, since a moment."""
        true_s, own_s = (now_s - since_s for now_s, since_s in zip(self._times(), since, strict=True))
        if self._clock.stands_for == 1 and abs(true_s - own_s) <= 1e-9 * since[0] + 1e-6 * own_s:
            return 1
        return max(1, true_s / own_s) if own_s else self._clock.stands_for

    def _expected(self) -> float:
        """How many executions it will have, going by its rate if it has a length, or else by a smaller sample."""
        spec = self.spec
        if self._length_s == math.inf or not (spec.arrivals_per_s or self._elapsed_s):
            return self._counted
        if spec.arrivals_per_s:
            return min(self._total, self._length_s * spec.arrivals_per_s)
        cycle_s = (spec.think_time_s or 0) + self._elapsed_s / self._finished
        return min(self._total, self._length_s * spec.sessions / cycle_s)

    def _thin(self) -> None:
        """Thins more as executions add up, and less as a fixed number of them runs out."""
        if self._may_thin and self._finished:
            sampler = self._database.sampler
            steps, jobs = self._steps / self._finished, self._database.site.repeating_jobs
            wanted = sampler.sample.executions_wanted(steps, self._most_live, jobs)
            wanted = 3 * MOST_AT_ONCE if self.is_overloaded else wanted
            if self._finished < 2 * self._most_live:
                wanted = max(wanted, sampler.sample.executions_wanted_when_cold(len(self.live)))
            each_round = 1 if self.is_overloaded else max(self._most_live, self.spec.sessions)
            most = min(max(3 * self.started, self._expected()) / wanted, (self._total - self.started) / each_round / 2)
            # Whole powers of the root of two, so that the pace seldom changes.
            sampler.thin(self._clock, self.name, 2 ** (math.floor(2 * math.log2(most)) / 2) if most >= 2 else 1)
            self._was_thinned |= self._clock.stands_for > 1
            self._choices.size = self._pauses.size = round(wanted / 2) if self._clock.stands_for > 1 else 1


def _keeps_growing(backlog: list[int], due: list[float]) -> bool:
    """Whether a queue grew throughout, by more than chance explains.

    A stable queue grows too, in a spell of arrivals above their rate. But executions then end at that rate or faster.
    """
    if len(backlog) < 20:
        return False
    quarter = len(backlog) // 4
    second, last = (sum(backlog[n * quarter : (n + 1) * quarter]) / quarter for n in (1, 3))
    emptied = max(number for number, waiting in enumerate(backlog) if not waiting)
    ended = len(backlog) - 1 - emptied - backlog[-1]
    shortfall = due[-1] - due[emptied] - ended
    return last > 1.5 * second and min(backlog[-1], shortfall) > math.sqrt(len(backlog)) + 5
