"""The search along each statement's DOP, for the lowest that is nearly as good as the best."""

import math
from dataclasses import dataclass, replace

from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change_runner import ChangeRunner
from pqsim.studies.advice.generators import degree
from pqsim.studies.advice.judging import Gain, overall_high_s, overall_s, tightest, used
from pqsim.studies.grid.knife_edges import is_much_worse
from pqsim.studies.ranking import KNEE_SHARE

_MOST_STEPS = 6
_MOST_DOP_PER_CORE = 16
_FINEST_STEP = 1.2  # DOPs closer than this differ by little more than the uncertainty
_MOST_DOUBT = 1.2  # times the best, that the slow end of an interval may be for a DOP to be near the best; a guess


@dataclass(frozen=True)
class Curve:
    """One statement's DOPs, with everything else as given."""

    statement: str
    dop: int
    """The one that it asks for."""
    cases: dict[int, Case]

    @property
    def knee(self) -> int | None:
        """The lowest DOP at which workload and statement are both close to the best; None if each is ruled out."""
        if not (times_s := self._times_s):
            return None
        cases = self.cases
        highs_s = {dop: overall_high_s(cases[dop]) for dop in times_s}
        sure = [dop for dop in times_s if highs_s[dop] <= _MOST_DOUBT * min(highs_s.values())]
        best = min(sure, key=times_s.__getitem__)
        own_s = {dop: cases[dop].mean_s(self.statement) for dop in times_s}
        near = [dop for dop in sure if all(each[dop] <= (1 + KNEE_SHARE) * each[best] for each in (times_s, own_s))]
        # With several objectives, being near on their mean can hide a large loss on one.
        return min(dop for dop in near if not Gain(cases[dop], cases[best]).pays)

    @property
    def knife_edge(self) -> int | None:
        """A DOP tried next to the knee at which the workload fails, or is much slower than the step would explain."""
        if (knee := self.knee) is None:
            return None
        above = min((dop for dop in self.cases if dop > knee), default=None)
        below = max((dop for dop in self.cases if dop < knee), default=None)
        for dop in filter(None, (above, below)):
            case = self.cases[dop]
            pairs = [(each.before, each.after) for each in Gain(self.cases[knee], case).time_changes]
            if (ours := tightest(self.cases[knee])) and (theirs := tightest(case)):
                pairs.append((used(ours), used(theirs)))
            if any(is_much_worse(before, None if case.troubles else after, dop / knee) for before, after in pairs):
                return dop
        return None

    def next_dops(self) -> list[int]:
        """Where the curve so far leaves the best or the knee in doubt."""
        tried = self.cases
        times_s = self._times_s
        if (knee := self.knee) is None:
            return [min(tried) // 2] if min(tried) > 1 else []
        best = min(times_s, key=times_s.__getitem__)
        wanted = []
        if below := max((dop for dop in tried if dop < knee), default=0):
            if knee > _FINEST_STEP * below:
                wanted.append(round(math.sqrt(below * knee)))
        else:
            wanted.append(knee // 2)
        if above := min((dop for dop in tried if dop > best), default=0):
            if above > 2 * best:
                wanted.append(round(math.sqrt(best * above)))
        elif knee > best / 2 and best < _MOST_DOP_PER_CORE * tried[best].cores:
            wanted.append(2 * best)
        return [dop for dop in wanted if dop >= 1 and dop not in tried]

    @property
    def _times_s(self) -> dict[int, float]:
        """At each DOP that could be advised, and that misses no target which another of those meets."""
        gains = {dop: Gain(self.cases[self.dop], case) for dop, case in self.cases.items()}
        fit = {dop: gain for dop, gain in gains.items() if not (gain.after.troubles or gain.objection)}
        fewest = min((gain.misses for gain in fit.values()), default=0)
        return {dop: overall_s(gain.after) for dop, gain in fit.items() if gain.misses == fewest}


def dop_curves(runner: ChangeRunner) -> list[Curve]:
    """All statements' searches go in step, so that they share the budget and the cores."""
    base = runner.base
    curves = [Curve(name, dop, {dop: base}) for name, dop in degree.dops(base).items()][: degree.MOST_STATEMENTS]
    wanted = [(curve, dop) for curve in curves for dop in degree.first_dops(base, curve.dop)]
    for _ in range(_MOST_STEPS):
        tries = [(curve, degree.at_dop(base, {curve.statement: dop})) for curve, dop in wanted]
        owners = {change.topic: curve for curve, change in tries}
        for case in runner.run(([change] for _, change in tries), optional=True):
            curve = owners[case.changes[0].topic]
            curve.cases.setdefault(next(c.request.dop for c in case.cursors if c.name == curve.statement), case)
        wanted = [(curve, dop) for curve in curves for dop in curve.next_dops()]
    return [replace(curve, cases=dict(sorted(curve.cases.items()))) for curve in curves]
