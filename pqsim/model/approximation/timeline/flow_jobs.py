"""Jobs on the timeline. They are the true jobs, but that their short calls and background reads are flows."""

import math

from pqsim.model.approximation.loads import BackgroundReads
from pqsim.model.approximation.rates.rates import Rates
from pqsim.model.approximation.timeline.flows import Flows, Lane
from pqsim.model.approximation.timeline.short_calls import CallLane
from pqsim.model.execution.coordinator import PhaseRunner
from pqsim.model.execution.database import Database
from pqsim.model.execution.process import Steps
from pqsim.model.workload.background import BackgroundLoad
from pqsim.model.workload.jobs import JobRun, Listener, Session, statement_shares


class FlowJob(JobRun):
    def __init__(
        self,
        database: Database,
        name: str,
        run_phase: PhaseRunner,
        listener: Listener,
        rates: Rates,
        flows: Flows,
        calls: CallLane | None,
    ) -> None:
        shares = statement_shares(database.site, name)
        long = {cursor: share for cursor, share in shares.items() if not (calls and cursor in calls.shares)}
        super().__init__(database, name, database.site.jobs[name], long, run_phase, listener)
        self._rates = rates
        self._flows = flows
        self.calls = calls
        self._long_share = sum(long.values())

    @property
    def is_random(self) -> bool:
        """The time that many calls take holds next to no chance."""
        return super().is_random and bool(self._long_share or self.spec.repeat)

    def stop(self, _: object = None) -> None:
        super().stop()
        if self.calls and not self.calls.is_stopped:
            self.calls.stop()

    def _turn(self, session: Session) -> Steps:
        """All the calls that come before its next long execution, and then that."""
        if self.calls:
            calls = session.executions_left
            if self._long_share:  # their number is geometric
                calls = min(calls, math.floor(session.rng.expovariate(-math.log(self.calls.share))))
            if calls:
                think_s = self.spec.think_time_s or 0
                thinking = think_s / (think_s + self.calls.alone_s) if think_s and calls < math.inf else 0
                # The distance of its pauses from their mean counts as more or less work.
                luck = thinking and thinking * (session.pauses.next(calls) - calls)
                yield from self.calls.make(calls, calls + luck)
                session.executions_left = 0 if calls == math.inf else session.executions_left - calls
        if session.executions_left and not self._stop.triggered:
            yield from super()._turn(session)

    def _arrive(self, arrivals_per_s: float, count: float) -> Steps:
        """A Poisson stream splits into two that are independent."""
        if not self.calls:
            yield from super()._arrive(arrivals_per_s, count)
            return
        if self._stop.triggered:
            return
        rng = self._database.rng(f"{self.name} calls")
        long = calls = count
        if count < math.inf:
            long = math.floor(count * self._long_share + rng.random())
            calls = count - long
        units = rng.gammavariate(calls, 1) if 0 < calls < math.inf else calls
        parts = [self._env.process(self.calls.make(calls, units))] if calls else []
        if long and self._long_share:
            parts.append(self._env.process(super()._arrive(arrivals_per_s * self._long_share, long)))
        yield self._env.all_of(parts)

    def _read_in_background(self, load: BackgroundLoad) -> Steps:
        assert self.spec.background
        reads = BackgroundReads(
            name=f"{self.name}: background",
            job=self.name,
            arrivals_per_s=load.requests_per_s,
            most_at_once=load.most_at_once,
            segments=load.segments,
            cpu_shares=dict.fromkeys(load.nodes, self.spec.background.cpu),
        )
        lane = Lane(self._rates.loads.setdefault(reads.name, reads))
        self._flows.start(lane, math.inf)
        yield self._stop
        self._flows.stop(lane)
        for kind in load.kinds:
            load.issued[kind] = lane.units * kind.per_s / load.requests_per_s
        for rates, time_s in self._flows.mix_times_s().items():
            for (member, _), per_s, response_s in zip(rates.mix.members, rates.per_s, rates.times_s, strict=True):
                load.response_s += float(time_s * per_s * response_s) if member is lane.load else 0
