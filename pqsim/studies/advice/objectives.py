"""What a case is measured by: its times and its targets."""

import math
from dataclasses import replace
from statistics import geometric_mean

from pqsim.model.result import Target
from pqsim.studies.advice.case import Case
from pqsim.studies.ranking import Time, is_batch, running_time

ELAPSED = "elapsed time"
BATCH = "batch time"
TIGHTEST = "share of the tightest target"


def objectives(case: Case) -> dict[str, Time]:
    """How long batch work keeps the machine, each deadline's time, and each steady job's mean response."""
    if case.aim == "margin" and (target := tightest(case)):
        return {TIGHTEST: used(target)}
    result, specs = case.result, case.site.jobs
    batch = {name for name, spec in specs.items() if is_batch(spec)}
    times = {f"{name} response": time for name, time in responses(case).items() if name not in batch}
    if not (running := running_time(result, batch)).value_s:
        return times
    if len(batch) == len(specs) and not any(spec.start_s for spec in specs.values()):
        times[ELAPSED] = Time(result.elapsed_s, result.uncertainty_s)
    else:
        times[BATCH] = running
    for target in (net_of_waiting(case, target) for target in result.targets if target.measure == "deadline"):
        # The end of a job that waits for all the rest is the end of the batch, which is counted already.
        if 0 < target.actual < math.inf and batch - case.site.leading_to(target.job):
            times[f"time to finish {target.job}"] = Time(target.actual, target.uncertainty)
    return times


def overall_s(case: Case) -> float:
    """The objectives in one figure, in which a tenth off any of them counts the same."""
    return geometric_mean([time.value_s for time in objectives(case).values()] or [math.inf])


def responses(case: Case) -> dict[str, Time]:
    return {job.name: Time(job.mean_s, job.uncertainty_s) for job in case.result.jobs if job.mean_s}


def tightest(case: Case) -> Target | None:
    """The target with least to spare; None without targets, or if work was left undone."""
    targets = [net_of_waiting(case, target) for target in case.result.targets if target.limit and not case.troubles]
    return min((target for target in targets if target.margin < 1), key=lambda target: target.margin, default=None)


def used(target: Target) -> Time:
    """The share of its limit that is used, which is compared as a time is."""
    return Time(1 - target.margin, target.uncertainty / target.limit)


def net_of_waiting(case: Case, target: Target) -> Target:
    """A deadline counted from when the jobs before its own may start. No change shortens the hours until then."""
    if target.measure != "deadline":
        return target
    wait_s = case.site.certain_wait_s(target.job)
    if not 0 < wait_s < min(target.limit, target.actual):
        return target
    limit_s, actual_s = target.limit - wait_s, target.actual - wait_s
    return replace(target, limit=limit_s, actual=actual_s, margin=1 - actual_s / limit_s)
