"""A trial that is read off the curve through two others, and not simulated.

Where chance leaves wide intervals, two steps a few percent apart differ more by luck than by size. One precise
simulation near a limit then says more of its neighbours than their own simulations would.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from pqsim.model.result import Job, Responses, Result, Target
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.trials import Trial, spills

_TREND_ERROR = 0.5  # of a move, since a queue steepens faster than any power law; a guess
_THRESHOLDS = ("paging", "burst_credits")  # the findings that start at some size, and slow all work at a stroke
# Each figure that moves, and the field that has its uncertainty.
_TARGET = {"actual": "uncertainty"}
_RESPONSES = {
    "mean_s": "uncertainty_s",
    "p50_s": "p50_uncertainty_s",
    "p95_s": "p95_uncertainty_s",
    "p99_s": "p99_uncertainty_s",
    "throughput_per_s": "throughput_uncertainty_per_s",
}

_Record = TypeVar("_Record", Job, Responses, Target)


def projected(scenario: Scenario, near: Result, far: Result, way: float) -> Trial:
    """By a power law through both results. `way` is 0 at `near`, 1 at `far`, and negative on the other side of `near`.

    The targets and the jobs' responses move. All else stays as `near` has it. The law's form is a guess.
    """
    targets = [_moved(*pair, way, _TARGET).judged() for pair in zip(near.targets, far.targets, strict=True)]
    jobs = []
    for ours, theirs in zip(near.jobs, far.jobs, strict=True):
        statements = [_moved(*pair, way, _RESPONSES) for pair in zip(ours.statements, theirs.statements, strict=True)]
        jobs.append(replace(_moved(ours, theirs, way, _RESPONSES), statements=tuple(statements)))
    return Trial(scenario, replace(near, targets=tuple(targets), jobs=tuple(jobs)), is_projected=True)


def regime(trial: Trial) -> set[object]:
    """What changes by a jump as a scenario grows. No curve holds between two trials that differ in it."""
    assert trial.result
    dops = {(each.job, each.statement, each.requested_dop) for each in trial.result.executions}
    findings = {finding.cause for finding in trial.result.findings if finding.cause in _THRESHOLDS}
    return {trial.status, *spills(trial).items(), *dops, *findings}


def _moved(near: _Record, far: _Record, way: float, figures: Mapping[str, str]) -> _Record:
    changes: dict[str, Any] = {}
    for figure, uncertainty in figures.items():
        ours = getattr(near, figure)
        theirs = getattr(far, figure)
        factor = (theirs / ours) ** way if ours and theirs else 1
        changes[figure] = factor * ours
        trend_error = _TREND_ERROR * (1 - way) * (factor - 1) * ours  # none at either result
        changes[uncertainty] = math.hypot(factor * getattr(near, uncertainty), trend_error)
    return replace(near, **changes)
