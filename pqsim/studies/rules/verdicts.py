"""From the measures at a rule's points to its verdict. Nothing here simulates."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import Any, Literal

from pqsim.model.result import Result
from pqsim.studies.measures import DONE, device_groups, measures, status, total
from pqsim.studies.rules.rule import Test

Verdict = Literal["holds", "conditional", "fails", "not_applicable"]
Measures = Mapping[str, Any]

SPEEDUP = "speedup"
"""The measure that needs its point simulated at DOP 1 too."""
_LEAST_UNCERTAINTY = 0.014  # 2% on a ratio. An exact run reports none, yet it too rests on one seed's draws.
_NEAR = 0.1  # of a value: a bound this close calls for more than one seed


@dataclass(frozen=True)
class Check:
    """A test, made in one case."""

    test: Test
    case: str
    """Empty if the rule has no cases."""
    points: tuple[str, ...]
    """Those compared: the lowest of each side."""
    value: float | str
    """The ratio or measure; or, if one of the points did not finish, its status."""
    passed: bool
    close: bool = False
    """A bound lies within the value's uncertainty."""
    margin: float = math.inf
    """How far the nearest bound is, as a share of the value."""
    uncertainty: float = 0
    """The value's uncertainty, likewise."""

    def needs_more_seeds(self, is_repeated: bool) -> bool:
        """One run can understate its uncertainty, so it must clear the bound by more than several must."""
        return self.uncertainty > 0 and self.margin < max(2 * self.uncertainty, 0 if is_repeated else _NEAR)

    @property
    def has_no_value(self) -> bool:
        """Whether an error or overload left nothing to compare."""
        return isinstance(self.value, str) and self.test.equals is None


def rule_measures(result: Result, serial: Result | None = None) -> dict[str, Any]:
    """The columns of results.csv, and a few that only rules ask for."""
    groups = [[d.requests for d in group] for group in device_groups(result).values() if group[0].kind == "disk"]
    requests = max(groups, key=max)
    found = measures(result) | {
        "min_dop": min((execution.dop for execution in result.executions), default=0),
        "message_buffer_bytes": total(result, "message_buffer_bytes"),
        "servers_started": result.pq_sysstat["Servers Started"],
        "disk_imbalance": _ratio(max(requests), fmean(requests)),
    }
    if serial:
        found[SPEEDUP] = _ratio(serial.elapsed_s, result.elapsed_s)
        found["status"] = status(result) if status(serial) == DONE else status(serial)
    return found


def over_seeds(runs: Sequence[Measures]) -> dict[str, Any]:
    """A point's mean measures. Its times are as uncertain as twice their standard error."""
    found = dict(next((run for run in runs if run["status"] != DONE), runs[0]))
    if len(runs) == 1 or found["status"] != DONE:
        return found
    found |= {name: fmean(run.get(name, 0) for run in runs) for name in found if isinstance(found[name], int | float)}
    for name in list(found):
        if name == "elapsed_s" or name.endswith(".mean_s"):
            found[_uncertainty_of(name)] = 2 * stdev(run[name] for run in runs) / math.sqrt(len(runs))
    return found


def check(test: Test, case: str, points: Mapping[str, Measures]) -> Check:
    if test.equals is not None:
        word = str(points[test.of[0]][test.measure])
        return Check(test, case, test.of, word, word == test.equals)
    # A run that failed early is quick, which must not count for or against anything.
    for name in test.of + test.over:
        if points[name]["status"] != DONE:
            return Check(test, case, (name,), points[name]["status"], passed=False)
    names = tuple(min(side, key=lambda name: points[name][test.measure]) for side in (test.of, test.over) if side)
    values = [float(points[name][test.measure]) for name in names]
    value = _ratio(*values) if test.over else values[0]
    uncertainty = (
        math.hypot(*(_relative_uncertainty(points[name], test.measure) for name in names))
        if len(set(names)) == len(names)
        else 0
    )
    low = -math.inf if test.at_least is None else test.at_least
    high = math.inf if test.at_most is None else test.at_most
    margin = min(abs(value - bound) for bound in (low, high)) / value if 0 < value < math.inf else math.inf
    return Check(test, case, names, value, low <= value <= high, margin < uncertainty, margin, uncertainty)


def passed_cases(checks: Sequence[Check]) -> dict[str, bool]:
    """Whether every test passed, by case."""
    return {case: all(c.passed for c in checks if c.case == case) for case in dict.fromkeys(c.case for c in checks)}


def verdict(checks: Sequence[Check]) -> Verdict:
    """A claim that lies on one of its bounds is at its boundary on this machine, and chance must not pick a side."""
    return "conditional" if is_close(checks) else _verdict_by_estimates(checks)


def is_close(checks: Sequence[Check]) -> bool:
    """Whether the results' uncertainty reaches from one verdict to another."""
    extremes = ([replace(c, passed=side) if c.close else c for c in checks] for side in (True, False))
    return len(set(map(_verdict_by_estimates, extremes))) > 1


def _verdict_by_estimates(checks: Sequence[Check]) -> Verdict:
    """A claim holds only where all its parts do."""
    passed = passed_cases(checks).values()
    return "holds" if all(passed) else "conditional" if any(passed) else "fails"


def _ratio(top: float, bottom: float) -> float:
    """Nothing over nothing is 1."""
    if bottom:
        return top / bottom
    return math.inf if top else 1


def _relative_uncertainty(point: Measures, measure: str) -> float:
    """A measure's uncertainty as a share of it. Only times carry one."""
    measure = "elapsed_s" if measure in ("cpu_s", SPEEDUP) else measure
    if measure != "elapsed_s" and not measure.endswith(".mean_s"):
        return 0
    return max(_LEAST_UNCERTAINTY, float(point[_uncertainty_of(measure)] / (point[measure] or 1)))


def _uncertainty_of(time: str) -> str:
    return time.removesuffix("elapsed_s").removesuffix("mean_s") + "uncertainty_s"
