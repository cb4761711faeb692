"""Whether one run is better than another, over the whole workload and outside the uncertainty."""

import math
from dataclasses import dataclass
from statistics import geometric_mean
from typing import NamedTuple

from pqsim.model.result import Target
from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change import Change, in_effect
from pqsim.studies.measures import DONE, OVERLOADED
from pqsim.studies.pricing import extra_cost
from pqsim.studies.ranking import MATERIAL_SHARE, Time, is_batch, running_time

WORTHWHILE_SHARE = 0.10  # a smaller gain would not repay the work, nor survive the model's assumptions
ELAPSED = "elapsed time"
BATCH = "batch time"
TIGHTEST = "share of the tightest target"


class Shift(NamedTuple):
    """One time, before and after a change."""

    name: str
    before: Time
    after: Time

    @property
    def speedup(self) -> float:
        """Exactly 1 unless the difference is material."""
        is_material = self.after.beats(self.before) or self.before.beats(self.after)
        return self.before.value_s / self.after.value_s if is_material else 1


@dataclass(frozen=True, eq=False)
class Gain:
    """What going from one case to another does."""

    before: Case
    after: Case

    @property
    def changes(self) -> tuple[Change, ...]:
        """Those that it comes from."""
        return in_effect(self.after.changes[len(self.before.changes) :])

    @property
    def rules(self) -> list[str]:
        return list(dict.fromkeys(rule for change in self.changes for rule in change.rules))

    @property
    def cost(self) -> float | None:
        return extra_cost(self.before.scenario, self.after.scenario)

    @property
    def cost_per_percent(self) -> float | None:
        """The cost of each hundredth of the time that it saves."""
        return self.cost / (100 - 100 / self.speedup) if self.cost and self.speedup > 1 else None

    @property
    def shifts(self) -> list[Shift]:
        """The times that the workload is judged by."""
        return _shifts(yardsticks(self.before), yardsticks(self.after))

    @property
    def jobs(self) -> list[Shift]:
        """Each job's mean response."""
        return _shifts(_responses(self.before), _responses(self.after))

    @property
    def speedup(self) -> float:
        return geometric_mean([shift.speedup for shift in self.shifts] or [1])

    @property
    def cured(self) -> list[str]:
        return sorted(troubles(self.before) - troubles(self.after))

    @property
    def met(self) -> list[Target]:
        """The missed targets that it meets, by a change too large to be chance."""
        return [new for old, new in self._targets if new.met and not old.met and (not old.sound or _moved(old, new))]

    @property
    def relief(self) -> float:
        """How many times nearer it comes to the target that is missed by most; 1 if none is, or nothing moves."""
        before, after = _tightest(self.before), _tightest(self.after)
        return Shift(TIGHTEST, before, after).speedup if before and after and before.value_s > 1 else 1

    @property
    def surely_missed(self) -> int:
        """How many targets are still missed, by more than the uncertainty."""
        return sum(not (target.met or target.is_close) for target in self.after.result.targets)

    @property
    def standing(self) -> tuple[int, int, float, float]:
        """Sorts the best first, of those that start from one case."""
        relief = self.relief if self.surely_missed else 1
        return len(troubles(self.after)), self.surely_missed, -relief, overall_s(self.after)

    @property
    def objection(self) -> str:
        """Why the change must not be advised, however quick it is; empty if it may be."""
        before, after = self.before, self.after
        if new := troubles(after) - troubles(before):
            return ", ".join(sorted(new))
        if _failed_share(after) > _failed_share(before):
            return "more executions fail"
        if after.pages and (not before.pages or after.result.peak_memory_bytes > before.result.peak_memory_bytes):
            return "the machine pages"
        if self.relief < 1 and not (self.cured or self.met):
            worst = min(after.result.targets, key=lambda target: target.margin)
            return f"{worst.job} misses its {worst.measure} by more"
        lost = (new for old, new in self._targets if old.met and not new.met and (not new.sound or _moved(old, new)))
        return next((f"{target.job} misses its {target.measure}" for target in lost), "")

    @property
    def pays(self) -> bool:
        """Work that now gets done, or a missed target that is met or much nearer, is a gain whatever else is slower."""
        if self.objection or self.cured or self.met or self.relief >= 1 + WORTHWHILE_SHARE:
            return not self.objection
        # Both on some yardstick and on balance: small gains on several may be one gain, counted again.
        speedups = [shift.speedup for shift in self.shifts] or [1]
        is_quicker = min(max(speedups), math.prod(speedups)) >= 1 + WORTHWHILE_SHARE
        # To fail sooner is no gain.
        return is_quicker and all(job.mean_s for job in self.after.result.jobs if job.failed)

    @property
    def is_harmless(self) -> bool:
        return not self.objection and (self.speedup >= 1 or self.relief > 1)

    @property
    def _targets(self) -> list[tuple[Target, Target]]:
        return list(zip(self.before.result.targets, self.after.result.targets, strict=False))


def yardsticks(case: Case) -> dict[str, Time]:
    """How long batch work keeps the machine, each deadline's time, and each steady job's mean response."""
    if case.aim == "margin" and (tightest := _tightest(case)):
        return {TIGHTEST: tightest}
    result, specs = case.result, case.site.jobs
    batch = {name for name, spec in specs.items() if is_batch(spec)}
    times = {f"{name} response": time for name, time in _responses(case).items() if name not in batch}
    if not (running := running_time(result, batch)).value_s:
        return times
    if len(batch) == len(specs) and not any(spec.start_s for spec in specs.values()):
        times[ELAPSED] = Time(result.elapsed_s, result.uncertainty_s)
    else:
        times[BATCH] = running
    for target in result.targets:
        # The end of a job that waits for all the rest is the end of the batch, which is counted already.
        if target.measure == "deadline" and 0 < target.actual < math.inf and batch - case.leading_to(target.job):
            times[f"time to finish {target.job}"] = Time(target.actual, target.uncertainty)
    return times


def overall_s(case: Case) -> float:
    """The yardsticks in one figure, in which a tenth off any of them counts the same."""
    return geometric_mean([time.value_s for time in yardsticks(case).values()] or [math.inf])


def troubles(case: Case) -> set[str]:
    """ORA- codes and overload: the ways in which work was left undone."""
    statuses = {execution.status for execution in case.result.executions} - {DONE}
    found = {status if status.startswith("ORA-") else OVERLOADED for status in statuses}
    return found | {OVERLOADED for job in case.result.jobs if job.overloaded}


def _tightest(case: Case) -> Time | None:
    """The most that is used of any target's limit; None without targets, or if work was left undone."""
    targets = [target for target in case.result.targets if target.limit and target.margin < 1]
    if not targets or troubles(case):
        return None
    target = min(targets, key=lambda target: target.margin)
    return Time(1 - target.margin, target.uncertainty / target.limit)


def _moved(old: Target, new: Target) -> bool:
    return abs(new.actual - old.actual) > max(old.uncertainty + new.uncertainty, MATERIAL_SHARE * old.actual)


def _failed_share(case: Case) -> float:
    return sum(job.failed / job.executions for job in case.result.jobs if job.executions)


def _responses(case: Case) -> dict[str, Time]:
    return {job.name: Time(job.mean_s, job.uncertainty_s) for job in case.result.jobs if job.mean_s}


def _shifts(before: dict[str, Time], after: dict[str, Time]) -> list[Shift]:
    return [Shift(name, time, after[name]) for name, time in before.items() if name in after]
