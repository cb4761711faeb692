"""What the scenario asks for, set against what the run gave."""

import math
from collections.abc import Iterator, Sequence

from pqsim.model.result import Device, Job, Target, running_s
from pqsim.model.run import Run
from pqsim.model.workload.jobs import JobRun

_TAIL_NOISE = 2  # how many times as uncertain as the mean a high percentile is; a guess


def targets(run: Run, jobs: Sequence[Job], devices: Sequence[Device], uncertainty_s: float) -> tuple[Target, ...]:
    noise = uncertainty_s / running_s(jobs) if uncertainty_s else 0
    # Behind background reads that pile up without end, everyone's time is only a lower bound.
    is_swamped = any(job.is_overloaded and job.spec.background for job in run.jobs.values())
    loads = {job.name: _load_noise(run, job) for job in jobs}
    found = [target for job in jobs for target in _of_job(run.jobs[job.name], job, noise, loads[job.name], is_swamped)]
    work_s = {job.name: job.executions * job.mean_s for job in jobs}
    all_work_s = sum(work_s.values()) or 1
    noise = math.hypot(noise, *(loads[name] * work_s[name] / all_work_s for name in work_s))
    for kind, ceiling in run.database.scenario.max_utilization:
        if ceiling is not None:
            busiest = max((device.peak_utilization for device in devices if device.kind == kind), default=0)
            found.append(_target("the machine", f"{kind} utilization", "share", ceiling, busiest, noise, sound=True))
    return tuple(found)


def _load_noise(run: Run, summary: Job) -> float:
    """How far chance moves the number of a job's executions in a given time, as a share: they come as a Poisson count.

    Sessions do so only for the part of their time that they think.
    """
    spec, simulated = run.jobs[summary.name].spec, len(run.recorder.executions[summary.name])
    thinking = spec.think_time_s / (spec.think_time_s + summary.mean_s) if spec.think_time_s else 0
    return 2 * (1 if spec.arrivals_per_s else thinking) / math.sqrt(simulated or 1)


def _of_job(job: JobRun, summary: Job, run_noise: float, load_noise: float, is_swamped: bool) -> Iterator[Target]:
    """A job that never ran, or whose executions failed or piled up, meets none, however quick the rest were."""
    wanted, noise = job.spec.target, summary.uncertainty_s / summary.mean_s if summary.mean_s else 0
    taken_s = max(0.0, summary.end_s - job.due_from_s)  # a sample's clock may ring a rounding error early
    pace_noise = max(noise, run_noise)
    # The wait for the clock, before its chain of jobs began, is certain.
    end_noise = pace_noise * (summary.end_s - job.chain_start_s) / taken_s if taken_s else 0
    measures = {
        "deadline": ("s", job.spec.deadline_s, taken_s, end_noise),
        "mean": ("s", wanted.mean_s, summary.mean_s, noise),
        "p50": ("s", wanted.p50_s, summary.p50_s, noise),
        "p95": ("s", wanted.p95_s, summary.p95_s, _TAIL_NOISE * noise),
        "p99": ("s", wanted.p99_s, summary.p99_s, _TAIL_NOISE * noise),
        "throughput": ("per_s", wanted.throughput_per_s, summary.throughput_per_s, max(pace_noise, load_noise)),
    }
    sound = not (summary.failed or summary.overloaded or is_swamped) and bool(summary.executions or job.spec.background)
    for measure, (unit, limit, actual, share) in measures.items():
        if limit is not None:
            yield _target(job.name, measure, unit, limit, actual, share, sound)


def _target(job: str, measure: str, unit: str, limit: float, actual: float, noise: float, sound: bool) -> Target:
    """`noise` is the uncertainty as a share of the actual value."""
    spare = actual - limit if measure == "throughput" else limit - actual
    margin = spare / (limit or actual or 1)
    return Target(job, measure, unit, limit, actual, noise * actual, margin, sound and spare >= 0, sound)
