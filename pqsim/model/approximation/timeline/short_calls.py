"""Statements that are too short and too many to be flows one by one. A job's calls together are one load.

Their response times are those seen in the probes, each mix's counted as often as calls were made in it.
"""

import math
from collections import defaultdict
from typing import NamedTuple

from pqsim.model.approximation.constants import ALIKE
from pqsim.model.approximation.loads import CallLoad, MissShares, segments_of
from pqsim.model.approximation.rates.rates import Rates
from pqsim.model.approximation.timeline.flows import Flows, Lane
from pqsim.model.approximation.timeline.phase_flows import rounded
from pqsim.model.execution.database import Database
from pqsim.model.execution.process import Steps
from pqsim.model.workload.backlog import MOST_AT_ONCE
from pqsim.model.workload.jobs import FAILURE_PAUSE_S, repeats
from pqsim.oracle.program import Io
from pqsim.oracle.site import Cursor
from pqsim.oracle.storage.dictionary import Stored
from pqsim.oracle.storage.outage import nodes_for


class CallPlan(NamedTuple):
    """A job's short statements."""

    shares: dict[Cursor, float]  # of all its executions
    calls: float  # about how many it makes
    length_s: float  # and in about what time


class CallLane:
    """A job's calls on the timeline. Their load changes as the cache fills."""

    def __init__(self, database: Database, job: str, plan: CallPlan, rates: Rates, flows: Flows) -> None:
        self._database = database
        self._job = job
        self._plan = plan
        self._rates = rates
        self._flows = flows
        self.share = sum(plan.shares.values())
        self.shares = {cursor: share / self.share for cursor, share in plan.shares.items()}
        self._wanted_bytes = _wanted_bytes(self.shares)
        self._lane: Lane | None = None
        self._admitted = 0.0  # calls whose blocks are in the cache
        self.made = 0.0  # by the flows that have ended
        self.is_stopped = False

    @property
    def lane(self) -> Lane:
        if self._lane is None:
            self._lane = Lane(self._load(self._next_calls()))
            if self._wanted_bytes:
                self._database.env.process(self._follow_memory(self._lane))
        return self._lane

    @property
    def alone_s(self) -> float:
        return self._rates.profile(self.lane.load, self._flows.credits.spent).measurement.time_s

    def make(self, calls: float, units: float) -> Steps:
        """So many calls, which by chance take as long as so many `units` would on average."""
        lane = self.lane
        if units == math.inf:
            yield self._flows.start(lane, units)
            self.made = lane.units
        else:
            units_left = yield self._flows.start(lane, units)
            # The last call ends with the flow, so one that was stopped has made only its share of the others.
            self.made += (calls - 1) * (1 - units_left / units) if units_left else calls

    def stop(self) -> None:
        self.is_stopped = True
        if self._lane:
            self._flows.stop(self._lane)

    def _next_calls(self) -> float:
        """How many calls are taken to find the cache alike. It changes fastest at first."""
        most = ALIKE * self._plan.calls
        return min(most, max(ALIKE * most, self._admitted / 2))

    def _follow_memory(self, lane: Lane) -> Steps:
        """Now and then, puts the calls' blocks in the cache, and sees what they now miss and what is paged out."""
        env = self._database.env
        cache = self._database.cache
        while not self.is_stopped:
            yield from self._flows.settled()
            per_s = max(self._plan.calls / self._plan.length_s, lane.per_s * len(lane.goals))
            yield env.timeout(self._next_calls() / per_s)
            self._flows.change()
            calls = lane.units - self._admitted
            self._admitted = lane.units
            for (stored, in_order), (wanted_bytes, size_bytes, is_kept) in self._wanted_bytes.items():
                if is_kept and calls:
                    cache.admit(stored, cache.missed_bytes(stored, calls * wanted_bytes, size_bytes, in_order))
            if not self.is_stopped:
                lane.load = self._load(self._next_calls())

    def _load(self, calls: float) -> CallLoad:
        """For the next so many calls."""
        cache = self._database.cache
        miss_shares: MissShares = {}
        for key, (wanted_bytes, size_bytes, is_kept) in self._wanted_bytes.items():
            wanted_bytes = wanted_bytes * calls if is_kept else size_bytes
            miss_shares[key] = cache.missed_bytes(key[0], wanted_bytes, size_bytes, key[1]) / wanted_bytes
        memories = [node.memory for node in self._database.machine.nodes]
        signature = self._job, *map(rounded, [*miss_shares.values(), *(memory.paged_share for memory in memories)])
        if not (load := self._rates.loads.get(signature)):
            site = self._database.site
            spec = site.jobs[self._job]
            nodes = nodes_for(site.scenario, spec)
            load = self._rates.loads[signature] = CallLoad(
                name=f"{self._job}: calls",
                job=self._job,
                think_s=spec.think_time_s or 0,
                arrivals_per_s=(spec.arrivals_per_s or 0) * self.share,
                most_at_once=MOST_AT_ONCE,
                segments=segments_of((phase for cursor in self.shares for phase in cursor.alone.phases), {}),
                shares=self.shares,
                homes=nodes if spec.arrivals_per_s else nodes[: spec.sessions],
                miss_shares=miss_shares,
                memory_bytes=tuple(memory.used_bytes * bool(memory.paged_share) for memory in memories),
                calls=self._plan.calls,
                length_s=self._plan.length_s,
            )
            if repeats(spec) == math.inf and not (load.think_s or load.arrivals_per_s):
                seen = self._rates.profile(load, self._flows.credits.spent).measurement.calls
                fails_at_once = sum(
                    self.shares[cursor] * (each.weight @ (each.elapsed_s == 0)) for cursor, each in seen.items()
                )
                load.think_s = FAILURE_PAUSE_S * float(fails_at_once)
        assert isinstance(load, CallLoad)
        return load


def _wanted_bytes(shares: dict[Cursor, float]) -> dict[tuple[Stored, bool], tuple[float, float, bool]]:
    """What a call wants through the cache: how many bytes, from within how many, and whether they stay there."""
    wanted: defaultdict[tuple[Stored, bool], tuple[float, float, bool]] = defaultdict(lambda: (0, 0, False))
    for cursor, share in shares.items():
        for stage in (stage for phase in cursor.alone.phases for stage in phase.stages):
            if (scan := stage.scan) and scan.through_cache != "no":
                size_bytes = scan.segment.size_bytes
                key = scan.stored, True
                wanted[key] = wanted[key][0] + share * size_bytes, size_bytes, scan.through_cache == "kept"
            for io, counts, _ in stage.demands:
                if isinstance(io, Io) and io.cached:
                    key = io.cached, io.order != "random"
                    wanted[key] = (
                        wanted[key][0] + share * float(counts.sum()) * io.request_bytes,
                        io.cached.size_bytes,
                        True,
                    )
    return wanted
