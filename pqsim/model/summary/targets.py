"""What the scenario asks for, set against what the runs gave."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import time

import numpy as np

from pqsim.model.result import Job, Target
from pqsim.model.summary.estimates import Estimates
from pqsim.model.summary.intervals import Interval
from pqsim.model.workload.run import Run


def targets(estimates: Estimates) -> tuple[Target, ...]:
    # Behind background reads that pile up without end, everyone's time is only a lower bound.
    is_swamped = any(job.is_overloaded and job.spec.background for job in estimates.typical.jobs.values())
    found = [target for job in estimates.jobs for target in _of_job(estimates, job, is_swamped)]
    jobs = list(estimates.site.jobs)
    for kind, ceiling in estimates.site.scenario.max_utilization:
        if ceiling is not None:
            busiest = estimates.over_runs(lambda run: _peak(run, kind), jobs)  # noqa: B023
            busiest = busiest.widened(max(map(estimates.unseen, jobs)))
            found.append(_target("the machine", f"{kind} utilization", "share", ceiling, busiest, sound=True))
    return tuple(found)


def end_s(estimates: Estimates, job: str) -> Interval:
    """When a job ends. The wait for the clock, before its chain of jobs began, is certain."""
    chain = sorted(estimates.site.leading_to(job))
    working = estimates.over_runs(lambda run: run.jobs[job].end_s - run.jobs[job].chain_start_s, chain)
    working = working.widened(max(map(estimates.unseen, chain)))
    spec = estimates.site.jobs[job]
    ends = estimates.over_runs(lambda run: run.jobs[job].end_s, [])
    if spec.ending != "count":  # the clock ends it, but for the executions under way
        return Interval(ends.value, max(ends.margin, min(working.margin, estimates.responses(job).p95_s)))
    return Interval(ends.value, working.margin)


def _peak(run: Run, kind: str) -> float:
    peaks = np.maximum(run.utilizations, run.gauge.peaks).tolist()
    return min(
        1, max((peak for peak, d in zip(peaks, run.database.devices, strict=True) if d.cause.kind == kind), default=0)
    )


def _of_job(estimates: Estimates, job: Job, is_swamped: bool) -> Iterator[Target]:
    """A job that never ran, or whose executions failed or piled up, meets none, however quick the rest were."""
    spec = estimates.site.jobs[job.name]
    wanted = spec.target
    sound = not (job.failed or job.overloaded or is_swamped) and bool(job.executions or spec.background)
    if spec.deadline_s is not None:
        end = end_s(estimates, job.name)
        taken = Interval(max(0.0, end.value - estimates.typical.jobs[job.name].due_from_s), end.margin)
        deadline = _target(job.name, "deadline", "s", spec.deadline_s, taken, sound)
        yield replace(deadline, time_of_day=f"{spec.deadline:%H:%M}") if isinstance(spec.deadline, time) else deadline
    measures = {
        "mean": ("s", wanted.mean_s, job.mean_s, job.uncertainty_s),
        "p50": ("s", wanted.p50_s, job.p50_s, job.p50_uncertainty_s),
        "p95": ("s", wanted.p95_s, job.p95_s, job.p95_uncertainty_s),
        "p99": ("s", wanted.p99_s, job.p99_s, job.p99_uncertainty_s),
        "throughput": ("per_s", wanted.throughput_per_s, job.throughput_per_s, job.throughput_uncertainty_per_s),
    }
    for measure, (unit, limit, value, margin) in measures.items():
        if limit is not None:
            yield _target(job.name, measure, unit, limit, Interval(value, margin), sound)


def _target(job: str, measure: str, unit: str, limit: float, actual: Interval, sound: bool) -> Target:
    return Target(job, measure, unit, limit, *actual, margin=0, met=False, sound=sound).judged()
