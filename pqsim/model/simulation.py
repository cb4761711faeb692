"""A scenario in, a result out: larger and larger samples until two agree, or else every request."""

import math
from dataclasses import replace

from pqsim.model.result import Job, Result
from pqsim.model.run import Run
from pqsim.model.summary.assemble import assemble
from pqsim.model.summary.responses import summarize
from pqsim.oracle.site import Site
from pqsim.spec.scenario import Scenario

_FIRST_LOTS = 54
_GROWTH = 3
_AGREEMENT = 0.035  # between the last two samples
_CHANCE = 0.06  # the widest 95% interval on a job's mean that is good enough
_MOST_EFFORT = 60_000  # no larger sample follows one that took this much
_LEAST_UNCERTAINTY = 0.01  # two samples can agree by luck


def simulate(scenario: Scenario, seed: int = 0, exact: bool = False) -> Result:
    """Simulates a scenario. The same seed gives the same result."""
    site = Site(scenario)
    if exact:
        run = Run(site, str(seed))
        return assemble(run, _jobs(run), 0, seed)
    lots: float = _FIRST_LOTS
    run = Run(site, f"{seed} pilot", lots)
    jobs = _jobs(run)
    while True:
        lots *= _GROWTH if run.effort < _MOST_EFFORT else _GROWTH / 2
        before_s, before = run.elapsed_s, jobs
        run = Run(site, str(seed), lots, {job.name: job.executions for job in before})
        jobs = _jobs(run)
        agreed = math.isclose(run.elapsed_s, before_s, rel_tol=_AGREEMENT) and all(
            _is_settled(job, last, len(run.recorder.executions[job.name]))
            for job, last in zip(jobs, before, strict=True)
        )
        if agreed or run.database.sampler.top_pace == 1 or run.effort > _MOST_EFFORT:
            break
    jobs = [
        replace(job, uncertainty_s=max(job.uncertainty_s, _uncertainty_s(job.mean_s, last.mean_s, last.uncertainty_s)))
        for job, last in zip(jobs, before, strict=True)
    ]
    return assemble(run, jobs, _uncertainty_s(run.elapsed_s, before_s), seed)


def sketch(scenario: Scenario, seed: int = 0) -> Result:
    """One small sample. It may be well out, but errs alike for like scenarios, so it shows what a change does."""
    run = Run(Site(scenario), str(seed), _FIRST_LOTS / 2)
    return assemble(run, _jobs(run), 0, seed)


def requests_in(scenario: Scenario) -> float:
    """About how many requests an exact run would simulate, judged from the smallest sample."""
    run = Run(Site(scenario), "estimate", _FIRST_LOTS)
    return sum(device.requests for device in run.database.machine.devices if device.cause.kind in ("disk", "cpu"))


def _jobs(run: Run) -> list[Job]:
    return [summarize(job, run.recorder.executions[name]) for name, job in run.jobs.items()]


def _is_settled(job: Job, before: Job, simulated: int) -> bool:
    """A larger sample cannot narrow chance once it has every execution, nor find the mean of an overloaded job."""
    gap_s = abs(job.mean_s - before.mean_s) - before.uncertainty_s
    is_narrow = job.uncertainty_s <= _CHANCE * job.mean_s or 2 * simulated > job.executions
    return job.overloaded or (gap_s <= _AGREEMENT * job.mean_s and is_narrow)


def _uncertainty_s(last_s: float, before_s: float, chance_s: float = 0) -> float:
    """The gap between the last two samples, less what chance in the smaller one explains."""
    return max(0, abs(last_s - before_s) - chance_s) + _LEAST_UNCERTAINTY * last_s
