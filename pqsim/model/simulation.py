"""A scenario in, a result out: larger and larger samples until two agree, or else every request."""

import math
from dataclasses import replace
from typing import NamedTuple

from pqsim.model.result import Job, Result, running_s
from pqsim.model.run import Run
from pqsim.model.summary.assemble import assemble
from pqsim.model.summary.responses import summarize
from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario

MOST_EXACT_STEPS = 2 * 10**9
_STEPS_PER_S, _REQUESTS_PER_STEP = 140_000, 3  # as measured on one core

_ESTIMATE_LOTS, _PILOT_LOTS, _SKETCH_LOTS = 4, 18, 27
_LEAST_GROWTH, _MOST_GROWTH = 3, 8  # from the pilot to the next sample
_GROWTH_A_SESSION = 0.5
_ERROR, _COSTLY_ERROR = 0.012, 0.0175  # that are good enough, as the gap between the last two samples suggests them
_LATE_ERROR = 0.03  # the same, once two costly samples have followed the pilot
_AMPLE_LOTS, _LUCKY_ERROR = 140, 0.04  # a small gap between two such samples is luck, which exact runs have too
_CHANCE = 0.06  # the widest 95% interval on a job's mean that is good enough
_LEAST_UNCERTAINTY = 0.01  # two samples can agree by luck

# In steps.
_SLIGHT_EFFORT = 6_500  # the second sample is this large, even where a smaller one might do
_COSTLY_EFFORT = 10_000  # past this, more error is borne before a sample is tripled
_MOST_EFFORT = 300_000  # no sample is planned to take more, unless it is the second
_WORTH_EXACT = 1.4  # times a sample's effort


class _Trial(NamedTuple):
    run: Run
    jobs: list[Job]
    lots: float


def simulate(scenario: Scenario, seed: int = 0, exact: bool = False, precision: float | None = None) -> Result:
    """Simulates a scenario. The same seed gives the same result."""
    site = Site(scenario)
    if exact:
        exact_s(scenario)  # for its refusal
    before = last = _trial(site, seed, math.inf if exact else _PILOT_LOTS)
    while not last.run.is_exact and (growth := _growth(last, before)):
        if _is_near_whole(last, before, growth):
            last = _trial(site, seed, math.inf)
        else:
            before, last = last, _trial(site, seed, last.lots * growth, last.run)
    if last.run.is_exact:
        return assemble(last.run, last.jobs, 0, seed)
    growth, jobs = last.lots / before.lots, []
    for job, smaller in zip(last.jobs, before.jobs, strict=True):
        uncertainty_s = _uncertainty_s(job.mean_s, smaller.mean_s, growth, smaller.uncertainty_s)
        jobs.append(replace(job, uncertainty_s=max(job.uncertainty_s, uncertainty_s)))
    return assemble(last.run, jobs, _uncertainty_s(running_s(last.jobs), running_s(before.jobs), growth), seed)


def sketch(scenario: Scenario, seed: int = 0) -> Result:
    """One small sample. It may be well out, but errs alike for like scenarios, so it shows what a change does."""
    run, jobs, _ = _trial(Site(scenario), seed, _SKETCH_LOTS)
    return assemble(run, jobs, 0, seed)


def exact_s(scenario: Scenario) -> float:
    """Roughly how long an exact run would take. Refuses one that is past the limit."""
    site, lots = Site(scenario), _ESTIMATE_LOTS
    sample = Run(site, "estimate", lots)
    # The tiniest sample of a job is mostly its cold start, so take larger ones while they cost next to nothing.
    while sample.effort < _SLIGHT_EFFORT and not sample.is_exact and lots < _AMPLE_LOTS:
        sample = Run(site, "estimate", lots := lots * _MOST_GROWTH, sample)
    steps = sample.exact_effort + sum(disk.requests for disk in sample.database.machine.disks) / _REQUESTS_PER_STEP
    if steps > MOST_EXACT_STEPS:
        raise InputError(
            f"an exact run would take about {steps / 1e9:,.0f} billion steps, and the limit is "
            f"{MOST_EXACT_STEPS / 1e9:g} billion; leave out --exact, or try it on less data or a shorter time"
        )
    return steps / _STEPS_PER_S


def _trial(site: Site, seed: int, lots: float, smaller: Run | None = None) -> _Trial:
    run = Run(site, str(seed), lots, smaller)
    jobs = run.jobs.values()
    return _Trial(run, [summarize(job, run.recorder.executions[job.name], jobs) for job in jobs], lots)


def _growth(last: _Trial, before: _Trial) -> float:
    """How many times larger the next sample must be; 0 if the last will do."""
    effort, widest = last.run.effort, max(_chance(job, last.run) for job in last.jobs)
    if last is before:
        # The pilot has too few executions of a random job to say how many more it needs.
        wanted = (_MOST_EFFORT if widest else _SLIGHT_EFFORT) / effort
        # Many sessions make long queues, whose draining a sample draws out. One long stride costs less than two short.
        stride = min(max(_batch_sessions(last.run)) * _GROWTH_A_SESSION, _MOST_EFFORT / (1 + last.run.bursts))
        return max(_LEAST_GROWTH, min(_MOST_GROWTH, max(wanted, stride)))
    if 2 * effort > _MOST_EFFORT or (widest <= _CHANCE and _agree(last, before)):
        return 0
    # An interval narrows with the root of the sample. Aim a little inside it.
    return min(max(_LEAST_GROWTH, 1.5 * (widest / _CHANCE) ** 2), _MOST_EFFORT / effort)


def _is_near_whole(last: _Trial, before: _Trial, growth: float) -> bool:
    """Whether the next sample would save too little over simulating every request."""
    # The executions of a random job grow faster than the lots, and it is likely to need yet another sample.
    margin = _WORTH_EXACT * (1.8 if any(job.uncertainty_s for job in last.jobs) else 1)
    exact_effort = max(last.run.exact_effort, before.run.exact_effort)
    return exact_effort < min(margin * growth * last.run.effort, _WORTH_EXACT * max(_MOST_EFFORT, last.run.effort))


def _chance(job: Job, run: Run) -> float:
    """The share of a job's mean that a larger sample could narrow.

    It cannot once it has most of the executions, nor can it find the mean of an overloaded job.
    """
    if job.overloaded or not job.mean_s or 2 * len(run.recorder.executions[job.name]) > job.executions:
        return 0
    return job.uncertainty_s / job.mean_s


def _agree(last: _Trial, before: _Trial) -> bool:
    growth, error = last.lots / before.lots, _COSTLY_ERROR if last.run.effort > _COSTLY_EFFORT else _ERROR
    if before.lots >= _AMPLE_LOTS:
        error = _LUCKY_ERROR
    elif before.lots > _PILOT_LOTS and before.run.effort > _COSTLY_EFFORT:
        error = _LATE_ERROR

    def is_close(now_s: float, then_s: float, chance_s: float, rivals: int) -> bool:
        """The worst of many is further out by chance alone."""
        return _error_s(now_s, then_s, growth, chance_s) <= error * now_s * math.sqrt(max(1, math.log(rivals)))

    unsettled = sum(
        not (job.overloaded or is_close(job.mean_s, smaller.mean_s, smaller.uncertainty_s, len(last.jobs)))
        for job, smaller in zip(last.jobs, before.jobs, strict=True)
    )
    # Which of many jobs meet each other is luck, so one in ten may differ. Its own uncertainty then says so.
    sessions = sum(_batch_sessions(last.run))
    return unsettled <= len(last.jobs) // 10 and is_close(running_s(last.jobs), running_s(before.jobs), 0, sessions)


def _batch_sessions(run: Run) -> list[int]:
    return [job.spec.sessions for job in run.jobs.values() if not job.spec.is_steady] or [1]


def _error_s(last_s: float, before_s: float, growth: float, chance_s: float) -> float:
    """What is left of an error that falls in step with the sample, from the gap that chance does not explain."""
    return max(0, abs(last_s - before_s) - chance_s) / (growth - 1)


def _uncertainty_s(last_s: float, before_s: float, growth: float, chance_s: float = 0) -> float:
    return 2 * _error_s(last_s, before_s, growth, chance_s) + _LEAST_UNCERTAINTY * last_s
