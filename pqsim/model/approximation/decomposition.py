"""Probes and timelines in turn, until the rates are known well enough where it matters."""

import math
from collections import defaultdict
from collections.abc import Iterable

from pqsim.model.approximation.constants import FIRST_EVENTS
from pqsim.model.approximation.loads import Mix
from pqsim.model.approximation.rates.rates import Rates
from pqsim.model.approximation.rates.refinement import Shares
from pqsim.model.approximation.timeline.call_plans import MANY, call_plans
from pqsim.model.approximation.timeline.timeline import Timeline
from pqsim.model.workload.run import Run
from pqsim.oracle.site import Site


class Decomposition:
    def __init__(self, site: Site, seed: int, most_executions: int) -> None:
        """Makes a pilot timeline, from a first probe of each load alone. It may have `most_executions` flows."""
        self._site = site
        self._seed = seed
        self.rates = Rates(site, str(seed))
        self._plans = call_plans(site, self.rates, most_executions)
        self._is_fresh = True  # whether the pilot has the latest rates
        self.pilot = self._timeline(0)
        # A backlog that builds and drains is no steady state, so its calls are taken one by one if few enough.
        if piling := {job for job in self.pilot.piling_up if self._plans[job].calls <= MANY}:
            self._plans = {job: plan for job, plan in self._plans.items() if job not in piling}
            self.pilot = self._timeline(0)

    @property
    def exact_steps(self) -> float:
        """What a run would cost request by request. If chance kept a statement out of the pilot, there is no saying."""
        calls = {cursor for plan in self._plans.values() for cursor in plan.shares}
        met = self.pilot.recorder.longest
        has_met_all = all(cursor in calls or (cursor.job_name, cursor.name) in met for cursor in self._site.all_cursors)
        return self.pilot.database.steps if has_met_all or not self.pilot.is_random else math.inf

    def run(self, replication: int) -> Timeline:
        return self.pilot if self._is_fresh and not replication else self._timeline(replication)

    def refine(self, error: float, steps: float) -> None:
        """Probes until each job's standard error is about this share of its time, or so many steps have gone on it."""
        rates = self.rates
        most_events = rates.events + steps * rates.events / (rates.steps or 1)
        for _ in range(3):
            pilots = [self.pilot]  # and more, if one is too short to meet the mixes that matter
            while self.pilot.is_random and sum(each.effort + FIRST_EVENTS for each in pilots) < steps / 16:
                pilots.append(self._timeline(len(pilots)))
            shares = self.shares(pilots)
            left_events = most_events - rates.events
            has_changed = shares.refine_profiles(error, rates.events + shares.profiles_share() * left_events)
            has_changed |= shares.refine_mixes(error, most_events)
            if not has_changed:
                break
            # New rates bring new mixes. In a long random run those are much like the old ones.
            self._is_fresh = not self.pilot.is_random
            if not self._is_fresh:
                break
            self.pilot = self._timeline(0)

    def luck(self) -> dict[str, float]:
        """How far chance in its requests moves each job's time in an exact run: the standard deviation, as a share."""
        executions = self.pilot.recorder.executions
        return {
            job: each / math.sqrt(len(executions[job]) or 1) for job, each in self.shares([self.pilot]).luck().items()
        }

    def shares(self, runs: Iterable[Run]) -> Shares:
        times_s: defaultdict[Mix, float] = defaultdict(float)
        for run in runs:
            assert isinstance(run, Timeline)
            for rates, time_s in run.flows.mix_times_s().items():
                times_s[rates.mix] += time_s
        return Shares(self.rates, times_s)

    def _timeline(self, replication: int) -> Timeline:
        timeline = Timeline(self._site, f"{self._seed} {replication}", self.rates, self._plans)
        timeline.run()
        return timeline
