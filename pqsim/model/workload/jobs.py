"""Jobs: the sessions and arrivals that start executions, and when they stop."""

import math
from collections.abc import Callable
from itertools import accumulate

from pqsim.model.execution.background import BackgroundLoad
from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.execution.process import Steps
from pqsim.model.workload.backlog import MOST_AT_ONCE, Backlog
from pqsim.model.workload.thinning import Thinning
from pqsim.oracle.storage.outage import nodes_for

DEFAULT_HORIZON_S = 3600.0

Record = Callable[[Coordinator, float], None]
"""Takes an execution that has ended, and how many it stands for."""


class JobRun:
    def __init__(self, database: Database, name: str, record: Record) -> None:
        self._database, self.name, self._record = database, name, record
        self.spec = spec = database.site.jobs[name]
        self._cursors = list(database.site.cursors[name].values())
        self._weights = list(accumulate(spec.mix.values())) if spec.mix else [1.0]
        self._nodes = nodes_for(database.scenario, spec)
        self.start_s, self.end_s = spec.window_s or (spec.start_s, math.inf)
        self.due_from_s = self.start_s
        self.chain_start_s = self.start_s  # of the jobs that led up to it without a break
        self._repeat = spec.repeat or (math.inf if spec.is_steady else 1)
        self._thinning = Thinning(database, name, self._repeat, spec.duration_s or self.end_s - self.start_s)
        self._clock = self._thinning.clock
        self.is_random = bool(spec.arrivals_per_s or spec.think_time_s or spec.mix) or self._thinning.has_many
        self.is_overloaded = False
        self._live: dict[Coordinator, None] = {}  # an ordered set
        self._backlog, self._last_start = Backlog(), self._thinning.now()
        self._stop, self._drained = database.env.event(), database.env.event()
        self.ended = database.env.event()

    def stop(self, _: object = None) -> None:
        """Starts no more executions."""
        if not self._stop.triggered:
            self._stop.succeed()
            # Executions under way now stand only for themselves, or the job would seem to end late.
            self._thinning.suspend()

    def run(self, before: list["JobRun"]) -> Steps:
        database, spec = self._database, self.spec
        env, clock = database.env, database.clock
        if before:
            yield env.all_of([job.ended for job in before])
            if clock.now_s() >= self.start_s:
                self.chain_start_s = max(before, key=lambda job: job.end_s).chain_start_s
        if self.start_s > clock.now_s():
            yield clock.sleep(self.start_s - clock.now_s()) | self._stop
        self.start_s, at_start = clock.now_s(), database.gauge.read()
        self._thinning.suspend()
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
            self.is_overloaded |= not self._thinning.has_started_all and self._backlog.keeps_growing()
            if self._live and not self.is_overloaded:
                yield self._drained
        else:
            env.process(self._run_sessions())
            yield self._stop
            if self._live:
                yield self._drained
        self.end_s = clock.now_s()
        self.chain_start_s = min(self.chain_start_s, self.start_s)  # it may have been stopped before its time
        database.gauge.count_job(at_start)
        self._thinning.end()
        self.ended.succeed()

    def _run_sessions(self) -> Steps:
        env = self._database.env
        yield env.all_of([env.process(self._session(number)) for number in range(self.spec.sessions)])
        self.stop()

    def _session(self, number: int) -> Steps:
        database, thinning, think_time_s = self._database, self._thinning, self.spec.think_time_s
        home = self._nodes[number % len(self._nodes)]
        memory, done = database.machine.nodes[home].memory, 0
        retained_bytes = 0.0
        while self._has_more() and thinning.has_more_for(number, done):
            since = thinning.now()
            thinning.adjust(self.is_overloaded)
            thinning.started += (planned := self._clock.stands_for)
            if think_time_s:
                yield self._clock.sleep(thinning.pause_s(think_time_s))
                if self._stop.triggered:
                    break
                # Among many sessions, a pause can outlast much of the run, and with it the thinning of its time.
                since, self._last_start = max(since, self._last_start), thinning.now()
            memory.take(-retained_bytes)
            execution = self._execution(home)
            yield from execution.run()
            weight = thinning.weight(since)
            thinning.started += weight - planned
            self._finish(execution, weight)
            memory.take(retained_bytes := execution.program.retained_bytes if execution.program else 0)
            done += 1
            if execution.status != "done" and thinning.now() == since:
                # A session that fails at once would otherwise try for ever without time passing.
                yield self._clock.sleep(1 if self._repeat == math.inf else 0)
        memory.take(-retained_bytes)

    def _arrive(self, arrivals_per_s: float) -> Steps:
        thinning = self._thinning
        # An overloaded job with no horizon of its own would keep the others from ever reaching theirs.
        while self._has_more() and not (self.is_overloaded and self.spec.is_open_ended):
            since = thinning.now()
            thinning.adjust(self.is_overloaded)
            yield self._clock.sleep(thinning.pause_s(1 / arrivals_per_s))
            if self._stop.triggered:
                return
            thinning.started += (weight := thinning.weight(since))
            self._backlog.count(len(self._live), arrivals_per_s * self._clock.now_s())
            execution = self._execution(self._nodes[self._backlog.arrivals % len(self._nodes)])
            if len(self._live) > MOST_AT_ONCE:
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
        chance = self._thinning.choices.draw() if len(self._cursors) > 1 else 0
        cursor = next(c for c, w in zip(self._cursors, self._weights, strict=True) if chance * self._weights[-1] <= w)
        execution = Coordinator(self._database, cursor, self._clock, home, self._thinning.count_start())
        self._live[execution] = None
        self._database.gauge.count_executions(1)
        return execution

    def _finish(self, execution: Coordinator, weight: float) -> None:
        del self._live[execution]
        self._database.gauge.count_executions(-1)
        self._thinning.count_end(execution.steps, self._clock.now_s() - execution.start_s)
        if self.ended.triggered:
            execution.status = "unfinished"  # when its overloaded job ended, so it adds nothing to the throughput
        self._record(execution, weight)
        if self._stop.triggered and not self._live and not self._drained.triggered:
            self._drained.succeed()

    def unfinished(self) -> None:
        """Records the executions that an overloaded job left behind. Thinning leaves their number as it truly is."""
        for execution in self._live:
            self._record(execution, 1)

    def _has_more(self) -> bool:
        return not (self._stop.triggered or self._thinning.has_started_all)
