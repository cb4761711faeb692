"""Which objectives advice weighs. A grid ranks its points by one; a change must pay over all of these together."""

import math
from statistics import geometric_mean

from pqsim.model.result import Target
from pqsim.studies.advice.case import Case
from pqsim.studies.ranking import Objective, Time

TIGHTEST = "share of the tightest target"


def objectives(case: Case) -> dict[str, Time]:
    """By name: each steady job's mean response, how long batch work keeps the machine, and each deadline's time."""
    if case.aim == "margin" and (target := tightest(case)):
        return {TIGHTEST: used(target)}
    site = case.site
    batch = Objective.of_batch(site.jobs)
    chosen = [Objective(job) for job in responses(case) if job not in batch.batch]
    if batch.batch and batch.time(case.result).value_s:
        is_whole_run = len(batch.batch) == len(site.jobs) and not any(job.start_s for job in site.jobs.values())
        chosen.append(Objective() if is_whole_run else batch)
        # The end of a job that waits for all the rest is the end of the batch, which is counted already.
        deadlines = [t for t in case.result.targets if t.measure == "deadline" and batch.batch - site.leading_to(t.job)]
        chosen += [_objective_of(case, target) for target in deadlines if 0 < target.actual < math.inf]
    return {objective.name: objective.time(case.result) for objective in chosen}


def overall_s(case: Case) -> float:
    """The geometric mean of the objectives, in which a tenth off any of them counts the same."""
    return geometric_mean([time.value_s for time in objectives(case).values()] or [math.inf])


def responses(case: Case) -> dict[str, Time]:
    return {job.name: Objective(job.name).time(case.result) for job in case.result.jobs if job.mean_s}


def tightest(case: Case) -> Target | None:
    """The target with least to spare; None without targets, or if work was left undone."""
    targets = [net_of_waiting(case, target) for target in case.result.targets if target.limit and not case.troubles]
    return min((target for target in targets if target.margin < 1), key=lambda target: target.margin, default=None)


def used(target: Target) -> Time:
    """The share of its limit that is used, which is compared as a time is."""
    return Time(1 - target.margin, target.uncertainty / target.limit)


def net_of_waiting(case: Case, target: Target) -> Target:
    return _objective_of(case, target).net(target)


def _objective_of(case: Case, target: Target) -> Objective:
    return Objective.of_target((target.job, target.measure), case.site, [case.result])
