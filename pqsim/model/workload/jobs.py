"""Jobs: the sessions and arrivals that start executions, and when they stop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import Protocol

from pqsim.model.execution.coordinator import Coordinator, PhaseRunner
from pqsim.model.execution.database import Database
from pqsim.model.execution.process import Steps
from pqsim.model.workload.background import BackgroundLoad, is_overload
from pqsim.model.workload.backlog import MOST_AT_ONCE, Backlog
from pqsim.model.workload.pauses import Pauses, pause_totals
from pqsim.oracle.site import Cursor, Site
from pqsim.oracle.storage.outage import nodes_for
from pqsim.spec.workload import Job

DEFAULT_HORIZON_S = 3600.0
FAILURE_PAUSE_S = 1.0  # or a session that fails at once would try for ever without time passing


class Listener(Protocol):
    def started(self, execution: Coordinator) -> None: ...

    def ended(self, execution: Coordinator) -> None: ...


@dataclass(slots=True)
class Session:
    home: int
    rng: Random  # its own, so that it runs the same statements after the same pauses on any machine
    pauses: Pauses
    executions_left: float
    retained_bytes: float = 0


def statement_shares(site: Site, job: str) -> dict[Cursor, float]:
    """How often a job runs each of its statements."""
    mix = site.jobs[job].mix or dict.fromkeys(site.cursors[job], 1)
    total = sum(mix.values())
    return {site.cursors[job][name]: weight / total for name, weight in mix.items()}


def repeats(spec: Job) -> float:
    """The most executions of each session, or arrivals in all."""
    return spec.repeat or (math.inf if spec.is_steady else 1)


class JobRun:
    def __init__(
        self,
        database: Database,
        name: str,
        spec: Job,
        shares: dict[Cursor, float],
        run_phase: PhaseRunner,
        listener: Listener,
    ) -> None:
        self._database = database
        self._env = database.env
        self.name = name
        self.spec = spec
        self._cursors = list(shares)
        # Of each of the job's statements. One that is not started from here has 0.
        self.shares = [shares.get(cursor, 0) for cursor in database.site.cursors[name].values()]
        self._cumulative_shares = list(accumulate(shares.values()))
        self._run_phase = run_phase
        self._listener = listener
        self._nodes = nodes_for(database.scenario, spec)
        self.start_s, self.end_s = spec.window_s or (spec.start_s, math.inf)
        self.due_from_s = self.start_s
        self.chain_start_s = self.start_s  # of the jobs that led up to it without a break
        self.background = BackgroundLoad(database, name) if spec.background else None
        self.is_overloaded = False
        self.has_had_failures = False
        self.stopped_s = math.inf  # after which it started no executions
        self.live: dict[Coordinator, None] = {}  # an ordered set
        self._backlog = Backlog()
        self._has_started_all = False
        self._stop_s = math.inf
        self._stop = self._env.event()
        self._drained = self._env.event()
        self.ended = self._env.event()

    @property
    def is_random(self) -> bool:
        """Whether chance decides what it runs, or when."""
        return bool(self.spec.arrivals_per_s or self.spec.think_time_s or len(self.spec.mix or ()) > 1)

    def stop(self, _: object = None) -> None:
        """Starts no more executions."""
        if not self._stop.triggered:
            self.stopped_s = self._env.now
            self._stop.succeed()

    def wait(self, before: list["JobRun"]) -> Steps:
        """For other jobs to end, and then for its time."""
        env = self._env
        if before:
            yield env.all_of([job.ended for job in before])
            if env.now >= self.start_s:
                self.chain_start_s = max(before, key=lambda job: job.end_s).chain_start_s
        if self.start_s > env.now:
            yield env.timeout(self.start_s - env.now) | self._stop

    def run(self) -> Steps:
        env = self._env
        self.start_s = float(env.now)
        self.chain_start_s = min(self.chain_start_s, self.start_s)  # it may have been stopped before its time
        self._stop_s = min(self.end_s, self.start_s + (self.spec.duration_s or math.inf))
        if self._stop_s <= self.start_s:
            self.stop()
        elif self._stop_s < math.inf:
            env.timeout(self._stop_s - self.start_s).callbacks.append(self.stop)
        if self.background:
            self.is_overloaded = is_overload(self._database.site, self.name)
            self.background.take_cpu(1)
            env.process(self._read_in_background(self.background))
            yield self._stop
            self.background.take_cpu(-1)
        else:
            env.process(self.start_executions())
            yield self._stop
            # A fixed number of arrivals is a burst, which is seen through to its end.
            self.is_overloaded |= not self._has_started_all and self._backlog.keeps_growing()
            if self.live and not self.is_overloaded:
                yield self._drained
        self.end_s = float(env.now)

    def start_executions(self) -> Steps:
        """Until all are started, or the job is stopped."""
        if self.spec.arrivals_per_s:
            yield from self._arrive(self.spec.arrivals_per_s, repeats(self.spec))
        elif self.spec.every_s:
            yield from self._keep_schedule(self.spec.every_s, repeats(self.spec))
        else:
            yield self._env.all_of([self._env.process(self._take_turns(session)) for session in self._sessions()])
        self._has_started_all = not self._stop.triggered
        self.stop()

    def _read_in_background(self, load: BackgroundLoad) -> Steps:
        return load.run(self._stop, self.is_overloaded)

    def _sessions(self) -> Iterator[Session]:
        executions = repeats(self.spec)
        for number, total in enumerate(pause_totals(self._database.rng(f"{self.name} pauses"), self.spec, executions)):
            rng = self._database.rng(f"{self.name} session {number}")
            yield Session(self._nodes[number % len(self._nodes)], rng, Pauses(rng, executions, total), executions)

    def _take_turns(self, session: Session) -> Steps:
        while session.executions_left and not self._stop.triggered:
            yield from self._turn(session)
        self._retain(session, 0)

    def _turn(self, session: Session) -> Steps:
        """A pause for thought, and one execution."""
        since_s = self._env.now
        if self.spec.think_time_s:
            yield self._env.timeout(self.spec.think_time_s * session.pauses.next())
            if self._stop.triggered:
                return
        self._retain(session, 0)
        execution = self._execution(session.home, session.rng)
        yield from self._execute(execution)
        self._retain(session, execution.program.retained_bytes if execution.program else 0)
        session.executions_left -= 1
        if execution.status != "done" and self._env.now == since_s:
            yield self._env.timeout(FAILURE_PAUSE_S if session.executions_left == math.inf else 0)

    def _retain(self, session: Session, size_bytes: float) -> None:
        if size_bytes != session.retained_bytes:
            self._database.machine.nodes[session.home].memory.take(size_bytes - session.retained_bytes)
            session.retained_bytes = size_bytes

    def _arrive(self, arrivals_per_s: float, count: float) -> Steps:
        rng = self._database.rng(f"{self.name} arrivals")
        while self._backlog.arrivals < count and not self._is_hopeless:
            yield self._env.timeout(rng.expovariate(arrivals_per_s))
            if self._stop.triggered:
                return
            self._admit(rng, arrivals_per_s)

    def _keep_schedule(self, every_s: float, starts: float) -> Steps:
        rng = self._database.rng(f"{self.name} schedule")
        started = 0
        while started < starts and not self._is_hopeless:
            at_s = self.start_s + started * every_s
            yield self._env.timeout(max(0, at_s - self._env.now))
            if self._stop.triggered or math.isclose(at_s, self._stop_s):
                yield self._stop
                return
            for _ in range(self.spec.sessions):
                self._admit(rng, self.spec.sessions / every_s)
            started += 1

    @property
    def _is_hopeless(self) -> bool:
        """An overloaded job with no horizon of its own would keep the others from ever reaching theirs."""
        return self.is_overloaded and self.spec.is_open_ended

    def _admit(self, rng: Random, per_s: float) -> None:
        """Starts an execution in a session of its own."""
        self._backlog.count(len(self.live), per_s * self._env.now)
        execution = self._execution(self._nodes[self._backlog.arrivals % len(self._nodes)], rng)
        if len(self.live) > MOST_AT_ONCE + (self.spec.sessions - 1):
            self.is_overloaded = True
            execution.refuse()
            self._finish(execution)
        else:
            self._env.process(self._execute(execution))

    def _execution(self, home: int, rng: Random) -> Coordinator:
        cursors = self._cursors
        cursor = rng.choices(cursors, cum_weights=self._cumulative_shares)[0] if len(cursors) > 1 else cursors[0]
        execution = Coordinator(self._database, cursor, home, self._run_phase)
        self.live[execution] = None
        self._listener.started(execution)
        return execution

    def _execute(self, execution: Coordinator) -> Steps:
        yield from execution.run()
        self._finish(execution)

    def _finish(self, execution: Coordinator) -> None:
        del self.live[execution]
        self.has_had_failures |= execution.status != "done"
        if self.ended.triggered:
            execution.status = "unfinished"  # when its overloaded job ended, so it adds nothing to the throughput
        self._listener.ended(execution)
        if self._stop.triggered and not self.live and not self._drained.triggered:
            self._drained.succeed()
