"""Which statements are short calls, and which are simulated execution by execution."""

import math
from graphlib import TopologicalSorter
from typing import NamedTuple

from pqsim.model.approximation.probes.counters import Row
from pqsim.model.approximation.rates.rates import FIRST_EVENTS, Rates
from pqsim.model.approximation.timeline.flows import Flows
from pqsim.model.approximation.timeline.phase_flows import PhaseFlows
from pqsim.model.approximation.timeline.short_calls import CallPlan
from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.workload.jobs import DEFAULT_HORIZON_S, FAILURE_PAUSE_S, repeats, statement_shares
from pqsim.oracle.site import Cursor, Site
from pqsim.spec.errors import InputError

SHORT = 256
"""A serial statement with fewer bursts of CPU than this is a short call, of which a first probe holds a dozen. It must
run this many times, or in a steady job the root of that. Any other that a probe can hold must run the square of this
many times, which would take over ten seconds as flows."""

MOST_EXECUTIONS = 2_000_000  # that are simulated one by one; a limit, of some minutes and a gigabyte


class _Alone(NamedTuple):
    elapsed_s: float
    bursts: float


def call_plans(site: Site, rates: Rates) -> dict[str, CallPlan]:
    """For the jobs that have any short calls. Counts are judged by each statement's time on an idle machine."""
    if not any(job.is_steady or repeats(job) * job.sessions > SHORT for job in site.jobs.values()):
        return {}
    alone = _each_alone(site, rates)
    plans = {}
    flows = 0.0
    for name, (executions, length_s) in _extents(site, alone).items():
        short = {}
        for cursor, share in statement_shares(site, name).items():
            bursts = alone[cursor].bursts
            count = share * executions
            is_serial_call = (
                cursor.request.dop == 1
                and bursts < SHORT
                and count > (SHORT**0.5 if site.jobs[name].is_steady else SHORT)
            )
            is_call = is_serial_call or (bursts < FIRST_EVENTS and count > SHORT**2)
            if is_call and not site.jobs[name].every_s:  # a probe knows only of calls that come at random
                short[cursor] = share
            else:
                flows += count
        if short:
            plans[name] = CallPlan(short, executions * sum(short.values()), length_s)
    if flows > MOST_EXECUTIONS:
        raise InputError(
            f"this workload has about {flows:,.0f} executions of long statements, and the limit is "
            f"{MOST_EXECUTIONS:,}; simulate a shorter time"
        )
    return plans


def _each_alone(site: Site, rates: Rates) -> dict[Cursor, _Alone]:
    database = Database(site, "alone")
    flows = Flows(database, rates)
    phases = PhaseFlows(database, rates, flows)
    found = {}
    for cursor in site.all_cursors:
        execution = Coordinator(database, cursor, cursor.nodes[0] if cursor.nodes else 0, phases.run)
        earlier = len(flows.history)
        database.env.run(database.env.process(execution.run()))
        flows.advance()
        bursts = sum(
            time_s * each.counters_per_s[Row.REQUESTS, rates.pools.is_cpu].sum()
            for _, time_s, each in flows.history[earlier:]
        )
        found[cursor] = _Alone(sum(phase.duration_s for phase in execution.phases) or FAILURE_PAUSE_S, bursts)
    return found


def _extents(site: Site, alone: dict[Cursor, _Alone]) -> dict[str, tuple[float, float]]:
    """About how many executions each job has, and how long it lasts."""
    starts_s: dict[str, float] = {}
    lengths_s: dict[str, float] = {}
    per_s: dict[str, float] = {}
    for name in TopologicalSorter({name: job.after for name, job in site.jobs.items()}).static_order():
        job = site.jobs[name]
        starts_s[name] = max([job.earliest_s, *(starts_s[other] + lengths_s[other] for other in job.after)])
        cycle_s = sum(share * alone[cursor].elapsed_s for cursor, share in statement_shares(site, name).items())
        per_s[name] = job.arrivals_per_s or job.sessions / (job.every_s or cycle_s + (job.think_time_s or 0) or 1)
        allowed_s = job.window_s[1] - starts_s[name] if job.window_s else job.duration_s or math.inf
        lengths_s[name] = max(
            0, min(allowed_s, math.inf if job.background else repeats(job) * job.sessions / per_s[name])
        )
    ends_s = [starts_s[name] + length_s for name, length_s in lengths_s.items() if length_s < math.inf]
    end_s = max(ends_s, default=max(job.earliest_s for job in site.jobs.values()) + DEFAULT_HORIZON_S)
    lengths_s = {
        name: max(0, min(length_s, end_s - starts_s[name])) if starts_s[name] < math.inf else 0
        for name, length_s in lengths_s.items()
    }
    return {name: (per_s[name] * lengths_s[name], lengths_s[name]) for name in site.jobs}
