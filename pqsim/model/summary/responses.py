"""A job's response times, and how far chance could have moved them."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pqsim.model.result import Execution, Job
from pqsim.model.workload.jobs import JobRun

_WARM_UP_SHARE = 0.05  # of a steady job's executions
_FEWEST_FOR_WARM_UP = 30
_BATCHES = 20


def summarize(job: JobRun, executions: list[Execution], jobs: Iterable[JobRun]) -> Job:
    done = sorted((e for e in executions if e.status == "done"), key=lambda e: e.start_s)
    # Those left behind are the slowest. Without them, the worse an overload was the better it would look.
    measured = done[_warm_up(job, done, jobs) :] + [e for e in executions if e.status == "unfinished"]
    weights = np.array([e.weight for e in measured] or [1.0])
    elapsed_s = np.array([e.elapsed_s for e in measured] or [0.0])
    queued_s = np.array([e.queued_s for e in measured] or [0.0])
    p50_s, p95_s, p99_s = _percentiles(elapsed_s, weights)
    p50_queued_s, p95_queued_s, p99_queued_s = _percentiles(queued_s, weights)
    span_s = job.end_s - job.start_s
    return Job(
        name=job.name,
        executions=round(sum(e.weight for e in executions)),
        failed=round(sum(e.weight for e in executions if e.status.startswith("ORA-"))),
        downgraded=round(sum(e.weight for e in done if e.dop < e.requested_dop)),
        start_s=job.start_s,
        end_s=job.end_s,
        throughput_per_s=sum(e.weight for e in done) / span_s if span_s else 0,
        mean_s=float(np.average(elapsed_s, weights=weights)),
        uncertainty_s=_margin_s(elapsed_s, weights) if job.is_random else 0,
        p50_s=p50_s,
        p95_s=p95_s,
        p99_s=p99_s,
        mean_queued_s=float(np.average(queued_s, weights=weights)),
        p50_queued_s=p50_queued_s,
        p95_queued_s=p95_queued_s,
        p99_queued_s=p99_queued_s,
        overloaded=job.is_overloaded,
    )


def _warm_up(job: JobRun, done: list[Execution], jobs: Iterable[JobRun]) -> int:
    """How many executions to leave out, because sessions that start together meet as they never will again.

    Arrivals, and sessions that think first, have no such wave. And what a passing job does to the first is real.
    """
    spec = job.spec
    if not spec.is_steady or spec.arrivals_per_s or spec.think_time_s or len(done) < _FEWEST_FOR_WARM_UP:
        return 0
    counts = np.cumsum([e.weight for e in done])
    first = int(np.searchsorted(counts, counts[-1] * _WARM_UP_SHARE))
    middle_s = (job.start_s + job.end_s) / 2
    meets_passing_job = any(each.start_s < done[first].start_s and job.start_s < each.end_s < middle_s for each in jobs)
    return 0 if meets_passing_job else first


def _percentiles(times_s: NDArray[np.float64], weights: NDArray[np.float64]) -> list[float]:
    order = times_s.argsort()
    shares = weights[order].cumsum() / weights.sum()
    return [float(times_s[order[np.searchsorted(shares, share - 1e-9)]]) for share in (0.5, 0.95, 0.99)]


def _margin_s(times_s: NDArray[np.float64], weights: NDArray[np.float64]) -> float:
    """By batch means, since neighbouring executions are alike.

    Each batch is compared with the next rather than with the mean, so that a change of load is not taken for chance.
    """
    batches = min(_BATCHES, len(times_s))
    if batches < 2:
        return 0
    starts = np.arange(batches) * len(times_s) // batches
    shares = np.add.reduceat(weights, starts)
    means_s = np.add.reduceat(times_s * weights, starts) / shares
    variance = np.mean(np.diff(means_s) ** 2) / 2 * np.sum(shares**2) / shares.sum() ** 2
    # Student's t at 97.5%, to within a few percent from two degrees of freedom up.
    return (1.96 + 2.4 / (batches - 1) + 4 / (batches - 1) ** 2) * math.sqrt(variance)
