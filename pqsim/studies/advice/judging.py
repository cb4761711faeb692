"""Whether one run is better than another, over the whole workload and outside the uncertainty.

A grid ranks its points by one objective. A change must pay over all of the workload's objectives together.
"""

import math
from dataclasses import dataclass
from statistics import geometric_mean
from typing import NamedTuple

from pqsim.model.result import Target
from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change import Change, in_effect
from pqsim.studies.measures import MISSED, error_codes
from pqsim.studies.pricing import extra_cost
from pqsim.studies.ranking import MATERIAL_SHARE, Objective, Time

TIGHTEST = "share of the tightest target"
WORTHWHILE_SHARE = 0.10  # a smaller gain would not repay the work, nor survive the model's assumptions
_NARROW_MISS = 0.10  # of a limit; a guess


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


def overall_high_s(case: Case) -> float:
    """The same, at the slow end of each objective's interval."""
    return geometric_mean([time.high_s for time in objectives(case).values()] or [math.inf])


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


class TimeChange(NamedTuple):
    """An objective's time, before and after a change."""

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
        """The changes that lead from one case to the other."""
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
    def time_changes(self) -> list[TimeChange]:
        """The times that the workload is judged by."""
        return _time_changes(objectives(self.before), objectives(self.after))

    @property
    def jobs(self) -> list[TimeChange]:
        """Each job's mean response."""
        return _time_changes(responses(self.before), responses(self.after))

    @property
    def speedup(self) -> float:
        return geometric_mean([each.speedup for each in self.time_changes] or [1])

    @property
    def cured(self) -> list[str]:
        return sorted(self.before.troubles - self.after.troubles)

    @property
    def met(self) -> list[Target]:
        """The missed targets whose estimates it brings inside the limit, by a change too large to be chance."""
        return self._flipped_targets(met=True)

    @property
    def worst_target_speedup(self) -> float:
        """How many times nearer it comes to the target that is missed by most; 1 if none is, or nothing moves."""
        before = tightest(self.before)
        after = tightest(self.after)
        return TimeChange(TIGHTEST, used(before), used(after)).speedup if before and after and not before.met else 1

    @property
    def misses(self) -> int:
        """How many targets are still missed. A close call is not counted, unless only a wide ± makes it one."""
        targets = self.after.result.targets
        return sum(each.verdict == MISSED or each.margin < -_NARROW_MISS for each in targets)

    @property
    def rank(self) -> tuple[int, int, float, float]:
        """Sorts the best first, of those that start from one case."""
        worst_target_speedup = self.worst_target_speedup if self.misses else 1
        return len(self.after.troubles), self.misses, -worst_target_speedup, overall_s(self.after)

    @property
    def objection(self) -> str:
        """Why the change must not be advised, however quick it is; empty if it may be."""
        before = self.before
        after = self.after
        if new := after.troubles - before.troubles:
            return ", ".join(sorted(new))
        if _failed_share(after) > _failed_share(before):
            return "more executions fail"
        if after.is_paging and (
            not before.is_paging or after.result.peak_memory_bytes > before.result.peak_memory_bytes
        ):
            return "the machine pages"
        if self.worst_target_speedup < 1 and not self.met and (worst := tightest(after)):
            return f"{worst.job} misses its {worst.measure} by more"
        if set(error_codes(before.result)) - after.troubles:
            return ""  # a target that was met only while other work failed is no loss
        lost = self._flipped_targets(met=False)
        return next((f"{t.job} {'may miss' if t.is_close else 'misses'} its {t.measure}" for t in lost), "")

    @property
    def pays(self) -> bool:
        """Work that now gets done, or a missed target that is met or much nearer, is a gain whatever else is slower."""
        if self.objection or self.cured or self.met or self.worst_target_speedup >= 1 + WORTHWHILE_SHARE:
            return not self.objection
        # It must gain on one objective and also overall: small gains on several may be one gain, counted several times.
        speedups = [each.speedup for each in self.time_changes] or [1]
        is_quicker = min(max(speedups), math.prod(speedups)) >= 1 + WORTHWHILE_SHARE
        # A job whose executions all fail may end sooner, which is no gain.
        return is_quicker and all(job.mean_s for job in self.after.result.jobs if job.failed)

    @property
    def may_pay(self) -> bool:
        """Whether it does not surely pay, but would if its estimates were certain."""
        ratios = [each.before.value_s / each.after.value_s for each in self.time_changes if each.after.value_s] or [1]
        return not (self.pays or self.objection) and min(max(ratios), math.prod(ratios)) >= 1 + WORTHWHILE_SHARE

    @property
    def is_harmless(self) -> bool:
        return not self.objection and (self.speedup >= 1 or self.worst_target_speedup > 1)

    def _flipped_targets(self, met: bool) -> list[Target]:
        """The targets that become met, or missed, by a change too large to be chance."""
        flipped = []
        for old, new in zip(self.before.result.targets, self.after.result.targets, strict=False):
            noise = max(old.uncertainty + new.uncertainty, MATERIAL_SHARE * net_of_waiting(self.before, old).actual)
            if old.met != new.met == met and (abs(new.actual - old.actual) > noise or not (old.sound and new.sound)):
                flipped.append(new)
        return flipped


def _failed_share(case: Case) -> float:
    return sum(job.failed / job.executions for job in case.result.jobs if job.executions)


def _time_changes(before: dict[str, Time], after: dict[str, Time]) -> list[TimeChange]:
    return [TimeChange(name, time, after[name]) for name, time in before.items() if name in after]
