"""Which statements are short calls, and which are simulated execution by execution."""

import math
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from pqsim.model.approximation.constants import FEW, FIRST_EVENTS
from pqsim.model.approximation.probes.counters import Row
from pqsim.model.approximation.rates.rates import Rates
from pqsim.model.approximation.timeline.flows import Flows
from pqsim.model.approximation.timeline.phase_flows import PhaseFlows
from pqsim.model.approximation.timeline.short_calls import CallPlan
from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.workload.jobs import DEFAULT_HORIZON_S, FAILURE_PAUSE_S, repeats, statement_shares
from pqsim.oracle.site import Cursor, Site
from pqsim.spec.errors import InputError

MANY = FEW**4  # executions, which would take over ten seconds one by one


class _Alone(NamedTuple):
    elapsed_s: float
    bursts: float
    busiest_s: float  # its work on the pool of devices that it uses most


def call_plans(site: Site, rates: Rates, most_executions: int) -> dict[str, CallPlan]:
    """For the jobs that have any short calls. Counts are judged by each statement's time on an idle machine."""
    if not any(job.is_steady or repeats(job) * job.sessions > FEW**2 for job in site.jobs.values()):
        return {}
    alone = _each_alone(site, rates)
    extents = _extents(site, alone)
    shares = {cursor: share for name in site.jobs for cursor, share in statement_shares(site, name).items()}
    counts = {cursor: share * extents[cursor.job_name][0] for cursor, share in shares.items()}
    calls = {cursor for cursor in shares if _is_call(cursor, counts[cursor], alone[cursor].bursts)}
    # Calls take their servers from a probe's pool, where they would never meet those of a flow.
    if any(cursor.request.dop > 1 and cursor not in calls for cursor in shares):
        calls = {cursor for cursor in calls if cursor.request.dop == 1}
    if (flows := sum(count for cursor, count in counts.items() if cursor not in calls)) > most_executions:
        raise InputError(
            f"this workload has about {flows:,.0f} executions that must be simulated one by one, and the limit is "
            f"{most_executions:,}; simulate a shorter time"
        )
    plans = {}
    for name, (executions, length_s) in extents.items():
        if short := {cursor: shares[cursor] for cursor in site.cursors[name].values() if cursor in calls}:
            plans[name] = CallPlan(short, executions * sum(short.values()), length_s)
    return plans


def _is_call(cursor: Cursor, count: float, bursts: float) -> bool:
    job = cursor.job
    if job.every_s:  # a probe knows only of calls that come at random
        return False
    if count > MANY:
        return bursts < FIRST_EVENTS
    is_steady_at_once = job.think_time_s and not job.repeat  # sessions that start by thinking, and never leave
    fewest = max(FEW * (1 if is_steady_at_once else job.sessions), 0 if job.is_steady else FEW**2)
    # The more bursts it has, the fewer of it a probe would see, and the better a flow stands for it.
    return cursor.request.dop == 1 and bursts < FEW**2 and count > max(fewest, FEW * bursts)


def _each_alone(site: Site, rates: Rates) -> dict[Cursor, _Alone]:
    database = Database(site, "alone")
    flows = Flows(database, rates)
    phases = PhaseFlows(database, rates, flows)
    pools = rates.pools
    found = {}
    for cursor in site.all_cursors:
        execution = Coordinator(database, cursor, cursor.nodes[0] if cursor.nodes else 0, phases.run)
        earlier = len(flows.history)
        database.env.run(database.env.process(execution.run()))
        flows.advance()
        counters = np.zeros((len(Row), len(pools.sizes)))
        for _, time_s, each in flows.history[earlier:]:
            counters += time_s * each.counters_per_s
        found[cursor] = _Alone(
            sum(phase.duration_s for phase in execution.phases) or FAILURE_PAUSE_S,
            float(counters[Row.REQUESTS, pools.is_cpu].sum()),
            float(
                ((counters[Row.BUSY] - counters[Row.SEEK]) @ pools.by_cause / (pools.capacities @ pools.by_cause)).max()
            ),
        )
    return found


def _extents(site: Site, alone: dict[Cursor, _Alone]) -> dict[str, tuple[float, float]]:
    """About how many executions each job has, and how long it lasts."""
    starts_s: dict[str, float] = {}
    lengths_s: dict[str, float] = {}
    ends_s: dict[str, float] = {}
    per_s: dict[str, float] = {}
    for name in TopologicalSorter({name: job.after for name, job in site.jobs.items()}).static_order():
        job = site.jobs[name]
        starts_s[name] = max([job.earliest_s, *(ends_s[other] for other in job.after)])
        shares = statement_shares(site, name).items()
        cycle_s = sum(share * alone[cursor].elapsed_s for cursor, share in shares) + (job.think_time_s or 0)
        # Sessions get no more done than the busiest devices can do.
        cycle_s = max(cycle_s, job.sessions * sum(share * alone[cursor].busiest_s for cursor, share in shares))
        per_s[name] = job.arrivals_per_s or job.sessions / (job.every_s or cycle_s or 1)
        allowed_s = job.window_s[1] - starts_s[name] if job.window_s else job.duration_s or math.inf
        lengths_s[name] = max(
            0, min(allowed_s, math.inf if job.background else repeats(job) * job.sessions / per_s[name])
        )
        # An execution that starts at the last moment is seen through.
        longest_s = max((alone[cursor].elapsed_s for cursor, _ in shares), default=0)
        ends_s[name] = starts_s[name] + lengths_s[name] + longest_s * job.is_steady
    finite_s = [end_s for end_s in ends_s.values() if end_s < math.inf]
    end_s = max(finite_s, default=max(job.earliest_s for job in site.jobs.values()) + DEFAULT_HORIZON_S)
    lengths_s = {
        name: max(0, min(length_s, end_s - starts_s[name])) if starts_s[name] < math.inf else 0
        for name, length_s in lengths_s.items()
    }
    return {name: (per_s[name] * lengths_s[name], lengths_s[name]) for name in site.jobs}
