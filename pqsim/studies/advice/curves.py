"""The search along each statement's DOP, for the lowest that is nearly as good as the best."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pqsim.studies.advice.case import Case
from pqsim.studies.advice.generators import degree
from pqsim.studies.advice.judging import Gain, overall_s, troubles
from pqsim.studies.advice.trials import Trials
from pqsim.studies.ranking import KNEE_SHARE

_MOST_STEPS = 6
_MOST_DOP_PER_CORE = 16
_FINEST_STEP = 1.2  # DOPs closer than this differ by little more than the uncertainty


@dataclass(frozen=True)
class Curve:
    """One statement's DOPs, with everything else as given."""

    statement: str
    dop: int
    """The one that it asks for."""
    cases: dict[int, Case]

    @property
    def knee(self) -> int | None:
        return _knee(self.cases, self.statement)


def dop_curves(trials: Trials) -> list[Curve]:
    """All statements' searches go in step, so that they share the budget and the cores."""
    base = trials.base
    curves = [Curve(name, dop, {dop: base}) for name, dop in degree.dops(base).items()][: degree.MOST_STATEMENTS]
    wanted = [(curve, dop) for curve in curves for dop in degree.first_dops(base, curve.dop)]
    for _ in range(_MOST_STEPS):
        tries = [(curve, degree.at_dop(base, {curve.statement: dop})) for curve, dop in wanted]
        owners = {change.topic: curve for curve, change in tries}
        for case in trials.run(([change] for _, change in tries), optional=True):
            curve = owners[case.changes[0].topic]
            curve.cases.setdefault(next(c.request.dop for c in case.cursors if c.name == curve.statement), case)
        wanted = [(curve, dop) for curve in curves for dop in _next_dops(base, curve.cases, curve.statement)]
    return [replace(curve, cases=dict(sorted(curve.cases.items()))) for curve in curves]


def _next_dops(case: Case, curve: Mapping[int, Case], statement: str) -> list[int]:
    """Where the curve so far leaves the best or the knee in doubt."""
    if not (times_s := _times_s(curve)):
        return [min(curve) // 2] if min(curve) > 1 else []
    best, low = min(times_s, key=lambda dop: times_s[dop]), _knee(curve, statement)
    assert low is not None
    wanted = []
    if below := max((dop for dop in curve if dop < low), default=0):
        if low > _FINEST_STEP * below:
            wanted.append(round(math.sqrt(below * low)))
    else:
        wanted.append(low // 2)
    if above := min((dop for dop in curve if dop > best), default=0):
        if above > 2 * best:
            wanted.append(round(math.sqrt(best * above)))
    elif low > best / 2 and best < _MOST_DOP_PER_CORE * case.cores:
        wanted.append(2 * best)
    return [dop for dop in wanted if dop >= 1 and dop not in curve]


def _knee(curve: Mapping[int, Case], statement: str) -> int | None:
    """The lowest DOP at which workload and statement are both close to the best; None if work is undone at each."""
    if not (times_s := _times_s(curve)):
        return None
    best = min(times_s, key=lambda dop: times_s[dop])
    most_s, most_own_s = ((1 + KNEE_SHARE) * time_s for time_s in (times_s[best], curve[best].mean_s(statement)))
    near = [dop for dop, time_s in times_s.items() if time_s <= most_s and curve[dop].mean_s(statement) <= most_own_s]
    # With several yardsticks, being near on their mean can hide a large loss on one.
    return min(dop for dop in near if not Gain(curve[dop], curve[best]).pays)


def _times_s(curve: Mapping[int, Case]) -> dict[int, float]:
    return {dop: overall_s(case) for dop, case in curve.items() if not troubles(case)}
