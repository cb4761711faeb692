"""Asymptotic bounds: the best that a scenario could do on each target, given the work that must be done.

Sizing uses them to rule out configurations without simulating. A bound must therefore never be too pessimistic.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import NamedTuple

from pqsim.model.workload.jobs import DEFAULT_HORIZON_S
from pqsim.oracle.site import Site
from pqsim.spec.scenario import Scenario
from pqsim.spec.workload import Job
from pqsim.studies.capacity.demands import Busy, Demand, added, least_demands

_ALLOWANCE = 0.95  # a simulation can come out a little quicker than the work allows
_RANDOM_ALLOWANCE = 0.7  # and a sample of random executions can be much lighter than the average
_MANY_ARRIVALS = 200
_MANY_ROUNDS = 20
_MOST_TAKEN = 0.9  # of a resource, by calls: past this they may be refused or pile up instead


@dataclass(frozen=True)
class Bound:
    """A target, and the best value that its measure could have."""

    job: str
    measure: str
    """As in a `Target`, or `overload` where arrivals ask for `best` times what a resource can do."""
    limit: float
    best: float
    cause: str
    margin: float
    """The largest margin that a simulation could show, allowing for its error. If negative, the target is missed."""


class _End(NamedTuple):
    at_s: float
    cause: str


def tightest_bound(scenario: Scenario) -> Bound | None:
    """Raises DoesNotFit if the data does not."""
    return min(bounds(scenario), key=lambda bound: bound.margin, default=None)


def bounds(scenario: Scenario) -> Iterator[Bound]:
    site = Site(scenario)
    demands = least_demands(site)
    ends: dict[str, _End] = {}
    for name in TopologicalSorter({name: job.after for name, job in site.jobs.items()}).static_order():
        job = site.jobs[name]
        ends[name] = _earliest_end(site, name, demands, ends)
        if job.deadline_s:
            best_s = ends[name].at_s - job.earliest_s
            wait_s = site.certain_wait_s(name)
            margin = 1 - (wait_s + _ALLOWANCE * (best_s - wait_s)) / job.deadline_s
            yield Bound(name, "deadline", job.deadline_s, best_s, ends[name].cause, margin)
    yield from _of_ceilings(site, demands)
    finite_s = [ends[name].at_s for name, job in site.jobs.items() if not job.is_open_ended]
    for name, each in demands.items():
        yield from _of_responses(name, site.jobs[name], each)
        yield from _of_rates(name, site.jobs[name], each, max(finite_s, default=DEFAULT_HORIZON_S))


def _earliest_end(site: Site, name: str, demands: dict[str, Demand], ends: dict[str, _End]) -> _End:
    """The latest of three bounds: one session's executions in a row; the job's work on its busiest resource; and the
    same with the work of all the jobs that it waits for.
    """
    job = site.jobs[name]
    start_s, cause = max([(job.earliest_s, ""), *(ends[other] for other in job.after)])
    if not _executions(job):
        return _End(start_s, cause)

    def all_done(jobs: set[str], from_s: float) -> _End:
        taken = _taken_by_calls(site, demands, from_s, job.earliest_s + job.deadline_s) if job.deadline_s else {}
        work = added((_executions(site.jobs[each]), demands[each].busy_s) for each in jobs if each in demands)
        time_s, cause = _busiest({resource: work[resource] / (1 - taken.get(resource, 0)) for resource in work})
        return _End(from_s + time_s, cause)

    in_a_row = 1 if job.arrivals_per_s else job.repeat or 1
    earlier = site.leading_to(name)
    return max(
        _End(start_s + in_a_row * demands[name].elapsed_s, demands[name].limit),
        all_done({name}, start_s),
        all_done(earlier, min(site.jobs[each].earliest_s for each in earlier)),
    )


def _taken_by_calls(site: Site, demands: dict[str, Demand], from_s: float, to_s: float) -> Busy:
    """The least share of each resource that goes to short calls which arrive throughout a span, whatever else runs."""
    calls = [
        (_RANDOM_ALLOWANCE * job.arrivals_per_s, demands[name].busy_s)
        for name, job in site.jobs.items()
        if job.arrivals_per_s
        and job.arrivals_per_s * (to_s - from_s) >= _MANY_ARRIVALS
        and not (job.after or job.repeat or job.consumer_group)
        and job.earliest_s <= from_s
        and to_s <= _last_start_s(job, math.inf)
        and all(cursor.request.dop == 1 for cursor in site.cursors[name].values())
        and demands[name].elapsed_s < 1
    ]
    return {resource: min(share, _MOST_TAKEN) for resource, share in added(calls).items()}


def _last_start_s(job: Job, horizon_s: float) -> float:
    return job.window_s[1] if job.window_s else job.start_s + job.duration_s if job.duration_s else horizon_s


def _of_responses(name: str, job: Job, each: Demand) -> Iterator[Bound]:
    """The time of an execution alone or, for sessions that run long, the closed-system bound N x D - think time."""
    wanted = job.target
    (busy_s, cause) = _busiest(each.busy_s)
    round_s = job.sessions * busy_s
    is_long = not (job.repeat or job.after) and _last_start_s(job, 0) - job.earliest_s >= _MANY_ROUNDS * round_s
    crowded_s = _RANDOM_ALLOWANCE * round_s - (job.think_time_s or 0) if is_long and not job.hold_cursor_s else 0
    # A short execution is the likeliest to be lucky with the cache and the disks' rotation.
    allowance = _ALLOWANCE if each.elapsed_s > 1 else _RANDOM_ALLOWANCE
    responses_s = {"mean": wanted.mean_s, "p50": wanted.p50_s, "p95": wanted.p95_s, "p99": wanted.p99_s}
    for measure, limit_s in responses_s.items():
        if limit_s and crowded_s > each.elapsed_s and measure != "p50":
            yield Bound(name, measure, limit_s, crowded_s, cause, 1 - crowded_s / limit_s)
        elif limit_s:
            yield Bound(name, measure, limit_s, each.elapsed_s, each.limit, 1 - allowance * each.elapsed_s / limit_s)


def _of_rates(name: str, job: Job, each: Demand, horizon_s: float) -> Iterator[Bound]:
    wanted = job.target
    (busy_s, cause) = _busiest(each.busy_s)
    if wanted.throughput_per_s and busy_s:
        sessions = math.inf if job.arrivals_per_s else job.sessions
        best, limit = min((1 / busy_s, cause), (sessions / each.elapsed_s, each.limit))
        margin = best / (_ALLOWANCE if busy_s > 1 else _RANDOM_ALLOWANCE) / wanted.throughput_per_s - 1
        yield Bound(name, "throughput", wanted.throughput_per_s, best, limit, margin)
    if job.arrivals_per_s and not job.after:
        arrivals = min(job.repeat or math.inf, job.arrivals_per_s * (_last_start_s(job, horizon_s) - job.earliest_s))
        if arrivals >= _MANY_ARRIVALS and (load := job.arrivals_per_s * busy_s) * _RANDOM_ALLOWANCE > 1:
            yield Bound(name, "overload", 1, load, cause, 1 - load * _RANDOM_ALLOWANCE)


def _of_ceilings(site: Site, demands: dict[str, Demand]) -> Iterator[Bound]:
    """If deadlines say when the run must be over, its work must be packed into the time until then."""
    finite = [job for job in site.jobs.values() if not job.is_open_ended]
    if not finite or not all(job.deadline_s for job in finite):
        return
    end_s = max(job.earliest_s + (job.deadline_s or 0) for job in finite)
    span_s = end_s - min(job.earliest_s for job in site.jobs.values())
    shares = added((_executions(site.jobs[name]) / span_s, each.busy_s) for name, each in demands.items())
    for kind, ceiling in site.scenario.max_utilization:
        share, cause = _busiest({resource: share for resource, share in shares.items() if resource.kind == kind})
        # Only a run that misses a deadline can be less busy, so this says nothing of how much margin there is.
        if ceiling and _ALLOWANCE * share > ceiling:
            yield Bound("the machine", f"{kind} utilization", ceiling, share, cause, 1 - _ALLOWANCE * share / ceiling)


def _executions(job: Job) -> int:
    """How many executions a job must run; 0 if the clock can end it."""
    is_timed = job.duration_s or job.window_s or job.is_open_ended or job.background
    return 0 if is_timed else job.sessions * (job.repeat or 1)


def _busiest(busy_s: Busy) -> tuple[float, str]:
    return max(((time_s, resource.name) for resource, time_s in busy_s.items()), default=(0, ""))
