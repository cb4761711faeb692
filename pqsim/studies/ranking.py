"""What every study judges by, which outcome is then best, and where more DOP stops paying.

Neither a best outcome nor a knee is named inside the results' uncertainty.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from pqsim.model.result import Result, Target, running_s
from pqsim.oracle.site import Site
from pqsim.spec.scenario import Scenario
from pqsim.spec.workload import Job
from pqsim.studies.grid.points import Outcome
from pqsim.studies.measures import DONE, MISSED, TOO_CLOSE, Check, active_s, by_check, count_with, status

MATERIAL_SHARE = 0.02  # a smaller difference is no reason to change anything, however certain it is
_COSTLY_STEPS = 50_000  # about a second of simulating
KNEE_SHARE = 0.10  # the knee is the lowest DOP this close to the best time


class Time(NamedTuple):
    """A time and its uncertainty either way."""

    value_s: float
    uncertainty_s: float

    @property
    def low_s(self) -> float:
        return self.value_s - self.uncertainty_s

    @property
    def high_s(self) -> float:
        return self.value_s + self.uncertainty_s

    def beats(self, other: "Time") -> bool:
        """Whether this is shorter by more than both uncertainties, and by enough to matter."""
        return self.high_s < other.low_s and self.value_s * (1 + MATERIAL_SHARE) < other.value_s


@dataclass(frozen=True)
class Knee:
    """The lowest DOP whose time is close to the best."""

    outcome: Outcome
    dop: int
    lowest_dop: int
    """The lowest DOP whose time cannot be told from the knee's: the knee itself where the curve is sharp."""


@dataclass(frozen=True)
class Objective:
    """The time that outcomes are judged by: a target's, the whole run's, its batch jobs', or a job's mean response."""

    job: str | None = None
    batch: frozenset[str] = frozenset()
    """The jobs whose running time counts, where the rest of the run is a wait for their start times."""
    target: Check | None = None
    """The target whose time counts, in place of any other."""
    wait_s: float = 0
    """The part of that time, if it is a deadline's, that passes before any work for it may start."""
    heeds_targets: bool = False
    """Whether an outcome that misses fewer targets is the better, however slow."""

    @classmethod
    def of_batch(cls, jobs: Mapping[str, Job]) -> Self:
        return cls(batch=frozenset(name for name, job in jobs.items() if job.is_batch))

    @classmethod
    def of_target(cls, check: Check, site: Site, results: Iterable[Result]) -> Self:
        """A deadline counts from when its chain of jobs may start: no setting shortens the wait until then."""
        job, measure = check
        wait_s = site.certain_wait_s(job) if measure == "deadline" else 0
        targets = [by_check(result.targets)[check] for result in results]
        is_net = all(wait_s < min(target.limit, target.actual) for target in targets)
        return cls(target=check, wait_s=wait_s if is_net else 0)

    @property
    def name(self) -> str:
        if self.target:
            job, measure = self.target
            return f"time to finish {job}" if measure == "deadline" else f"{measure} response of {job}"
        if self.job:
            return f"{self.job} response"
        return "batch time" if self.batch else "elapsed time"

    def applies_to(self, result: Result) -> bool:
        if self.target:
            return self.target in by_check(result.targets)
        return self.job is None or any(job.name == self.job for job in result.jobs)

    def net(self, target: Target) -> Target:
        """A target without the wait."""
        if not self.wait_s:
            return target
        limit_s = target.limit - self.wait_s
        actual_s = max(0, target.actual - self.wait_s)
        return replace(target, limit=limit_s, actual=actual_s, margin=1 - actual_s / limit_s)

    def misses(self, outcome: Outcome) -> int:
        return count_with(outcome.result, MISSED) if self.heeds_targets else 0

    def time(self, result: Result) -> Time:
        if self.target:
            target = by_check(result.targets)[self.target]
            return Time(max(0, target.actual - self.wait_s), target.uncertainty)
        if self.batch:
            return running_time(result, self.batch)
        if self.job is None:
            return Time(active_s(result), result.uncertainty_s)
        return next(Time(job.mean_s, job.uncertainty_s) for job in result.jobs if job.name == self.job)

    def speedup(self, outcome: Outcome) -> float | None:
        """The time of its own settings at DOP 1, over its time, if both did all their work."""
        if outcome.serial is None or status(outcome.serial) != DONE or not self.ranked([outcome]):
            return None
        return self.time(outcome.serial).value_s / self.time(outcome.result).value_s

    def ranked(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """Those that did all their work, best first. One that failed early is quick, but is no answer."""
        done = [o for o in outcomes if status(o.result) == DONE and self.time(o.result).value_s > 0]
        return sorted(done, key=lambda o: (self.misses(o), self.time(o.result).value_s))

    def knee(self, curve: Sequence[Outcome], dop_key: str) -> Knee | None:
        """The knee of outcomes that differ only in a whole-number DOP; None unless the curve surely flattens."""
        by_dop = {o.settings[dop_key]: o for o in self.ranked(curve)}
        times = {dop: self.time(by_dop[dop].result) for dop in sorted(by_dop)}
        if not times:
            return None
        # Only the DOPs that do best on the targets may be the knee.
        risks = {dop: self._risk(outcome) for dop, outcome in by_dop.items()}
        least_risk = min(risks.values())
        safest = {dop: time for dop, time in times.items() if risks[dop] == least_risk}
        best = min(safest.values())
        dop = next(dop for dop, time in safest.items() if time.value_s <= best.value_s * (1 + KNEE_SHARE))
        # Near its end even a straight line is within 10% of its best. Flat means that, at the worst of the
        # uncertainty, going on to the highest DOP gains less than the square root of the ideal.
        later_s = min((time.low_s for later, time in times.items() if later > dop), default=0)
        if times[dop].high_s >= later_s * math.sqrt(max(times) / dop):
            return None
        return Knee(by_dop[dop], dop, next(d for d, time in safest.items() if not times[dop].beats(time)))

    def _risk(self, outcome: Outcome) -> tuple[int, int]:
        return self.misses(outcome), count_with(outcome.result, TOO_CLOSE) if self.heeds_targets else 0


def natural_objective(outcomes: Sequence[Outcome]) -> Objective:
    """The targets, and then the time of the one that decides. Without a target on a time, what suits the workload."""
    objective = replace(_by_workload(outcomes), heeds_targets=True)
    done = [outcome for outcome in outcomes if status(outcome.result) == DONE]
    if not done:
        return objective
    found = [by_check(outcome.result.targets) for outcome in outcomes]
    shared = [check for check, target in found[0].items() if target.unit == "s" and all(check in f for f in found)]
    site = Site(done[0].scenario)
    results = [outcome.result for outcome in done]
    rivals = [Objective.of_target(check, site, results) for check in shared]
    rivals = [replace(each, job=objective.job, batch=objective.batch, heeds_targets=True) for each in rivals]
    rivals = [each for each in rivals if all(each.time(outcome.result).value_s for outcome in done)]
    return max(rivals, key=lambda each: _importance(each, done), default=objective)


def _importance(objective: Objective, done: Sequence[Outcome]) -> tuple[bool, float]:
    """Prefers a target on which the outcomes differ, and then the one that comes nearest to its limit."""
    assert objective.target
    times = [objective.time(outcome.result) for outcome in done]
    used = max(1 - objective.net(by_check(outcome.result.targets)[objective.target]).margin for outcome in done)
    return min(times).beats(max(times)), used


def _by_workload(outcomes: Sequence[Outcome]) -> Objective:
    """Elapsed time, less any wait for a start. If the clock ends the run, the longest executions' mean response."""
    shared = set.intersection(*({job.name for job in o.result.jobs if job.executions} for o in outcomes))
    jobs = [job for job in outcomes[0].result.jobs if job.name in shared]
    if jobs and all(runs_by_the_clock(o.scenario) for o in outcomes):
        return Objective(max(jobs, key=lambda job: job.mean_s).name)
    workloads = [outcome.scenario.workload for outcome in outcomes]
    batches = [Objective.of_batch(workload).batch for workload in workloads]
    if all(batches) and any(job.start_s and job.is_batch for workload in workloads for job in workload.values()):
        return Objective(batch=frozenset().union(*batches))
    return Objective()


def running_time(result: Result, names: Collection[str]) -> Time:
    """The time during which any of some jobs runs."""
    jobs = [job for job in result.jobs if job.name in names]
    busy_s = running_s(jobs)
    return Time(busy_s, busy_s * max((job.uncertainty_s / job.mean_s for job in jobs if job.mean_s), default=0))


def runs_by_the_clock(scenario: Scenario) -> bool:
    """Whether the workload's schedule sets the elapsed time, which then says little about speed."""
    ending = [job for job in scenario.workload.values() if not job.is_open_ended]
    return bool(scenario.workload) and not (ending and all(job.is_batch for job in ending))


def is_costly(scenario: Scenario, result: Result | None) -> bool:
    """Whether simulations like this one are too slow to spend on what an answer does not need."""
    return runs_by_the_clock(scenario) or bool(result and result.steps > _COSTLY_STEPS)
