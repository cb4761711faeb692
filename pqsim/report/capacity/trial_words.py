"""A trial in words, as data, and as a point on a chart."""

import math
from collections.abc import Mapping
from typing import Any

from pqsim.model.result import Job, Result, Target
from pqsim.report.common.charts import MAX_SERIES, Series
from pqsim.report.common.target_words import amount, marked, missed_by, named, simulated
from pqsim.report.common.words import counted, limit, listed, percent
from pqsim.spec.display import format_seconds
from pqsim.studies.capacity.trials import Trial
from pqsim.studies.measures import DONE, MISSED, OVERLOADED, active_s, measures

OF_TARGET = "Share of the target used (%)"
_IDLE = 0.5  # CPUs that are less busy than this are not what is short


def verdict(trial: Trial, target: Target | None = None) -> str:
    """How it fares on one target, by default its tightest, and why. A clause without a subject."""
    result = trial.result
    target = target or trial.tightest
    if result is None:
        return f"runs out of space: {trial.no_room}"
    if trial.status == OVERLOADED:
        jobs = listed(job.name for job in result.jobs if job.overloaded) or "the workload"
        return f"cannot keep up with {jobs}, limited by {limit(result)}"
    if trial.status != DONE:
        errors = [finding.text.removesuffix(".") for finding in result.findings if finding.cause == "error"]
        return f"cannot do the work: {errors[0] if errors else trial.status}"
    if target is None:
        return f"does all the work in {format_seconds(active_s(result))}"
    if target.is_close:
        return f"may miss {named(target)} ({marked(target)})"
    if target.met:
        return f"meets {named(target)} ({simulated(target)}, {percent(target.margin)} to spare)"
    return _misses(trial, result, target)


def cause(trial: Trial, target: Target | None = None) -> str:
    """Why the first failing step fails. That step is always near its limit, so it is not called a close call."""
    target = target or min(trial.targets, key=lambda each: (each.met, each.margin), default=None)
    if trial.result and trial.status == DONE and target:
        return _misses(trial, trial.result, target)
    return verdict(trial, target)


def _misses(trial: Trial, result: Result, target: Target) -> str:
    actual = simulated(target)
    facts = ["only just" if actual == amount(target.limit, target.unit) else actual]
    for job in (job for job in result.jobs if job.name == target.job):  # a ceiling is no job's
        facts.append(f"limited by {job_limit(result, trial.deciding_job(target))}")
        if job.downgraded:
            facts.append(f"with {job.downgraded:,.0f} of {counted(job.executions, 'execution')} downgraded")
    is_measurable = target.sound and target.verdict == MISSED
    words = missed_by if is_measurable else named
    return f"misses {words(target)} ({', '.join(facts)})"


def job_limit(result: Result, job: Job | None) -> str:
    """What set one job's pace for longest, in words. Other jobs may have made something else the run's limit."""
    if job is None or not job.limits or job.limits[0].name == result.limits[0].name:
        return limit(result)
    cpus_busy = max(device.working_utilization for device in result.devices if device.kind == "cpu")
    return "the speed of one core" if job.limits[0].kind == "cpu" and cpus_busy < _IDLE else job.limits[0].name


def used(target: Target) -> float:
    """In percent: past 100 a target is missed, whichever way it points."""
    return 100 * (1 - target.margin)


def target_lines(trials: Mapping[float, Trial]) -> list[Series]:
    """A line for each target, the tightest first, and the limit that they share."""
    done = {x: trial for x, trial in trials.items() if trial.status == DONE}
    along = sorted(zip(*(trial.targets for trial in done.values()), strict=True), key=lambda ts: -max(map(used, ts)))
    lines = [
        Series(
            f"{targets[0].job}: {targets[0].measure} ({amount(targets[0].limit, targets[0].unit)})",
            list(done),
            [used(target) for target in targets],
            [100 * target.uncertainty / (target.limit or math.inf) for target in targets],
        )
        for targets in along[:MAX_SERIES]
    ]
    return [*lines, Series("Target", [min(trials), max(trials)], [100, 100], guide=True)]


def targets_cell(trial: Trial) -> str:
    """Where work was left undone, the figures of the other jobs are not those of the whole workload."""
    return listed(f"{t.job} {t.measure} {marked(t)}" for t in trial.targets if trial.status == DONE or not t.sound)


def limit_cell(trial: Trial) -> str:
    """What holds back the job that decides its tightest target."""
    if trial.result is None:
        return ""
    return job_limit(trial.result, trial.deciding_job(trial.tightest) if trial.tightest else None)


def status_cell(trial: Trial) -> str:
    return "read off the curve" if trial.is_projected else "" if trial.status == DONE else trial.status


def trial_row(trial: Trial) -> dict[str, Any]:
    """Its columns in a CSV."""
    row = {"met": trial.met, "status": trial.status} | (measures(trial.result) if trial.result else {})
    row |= {"verdict": trial.verdict, "projected": trial.is_projected}
    return row | {f"margins.{target.job}.{target.measure}": target.margin for target in trial.targets}
