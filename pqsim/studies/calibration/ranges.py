"""What a calibration leaves unknown, carried through to a result. It costs a sketch for each input that matters."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pqsim.model.result import Result
from pqsim.spec.calibration import CalibratedInput, Calibration
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.fitting import Z90
from pqsim.studies.calibration.problem import Array, is_fair
from pqsim.studies.calibration.quantities import is_felt, kind_of, value_at
from pqsim.studies.measures import DONE, status
from pqsim.studies.ranking import Objective
from pqsim.studies.running.executor import Executor


@dataclass(frozen=True)
class Range:
    """About 90% likely to hold the real time, if the model has the mechanisms that matter."""

    time_s: float
    inputs: Sequence[CalibratedInput]
    stale: frozenset[str]
    """The keys that have been changed or removed since the calibration."""
    effects: Array
    """Of each input at the slow end of its range, on the logarithm of the time."""
    correlations: Array
    error: float
    could_win_by: CalibratedInput | None = None
    """For a rival of the quickest: the input most able to put it ahead, if their ranges allow that at all."""

    @property
    def factor(self) -> float:
        return math.exp(math.hypot(_spread(self.effects, self.correlations), Z90 * self.error))

    @property
    def low_s(self) -> float:
        return self.time_s / self.factor

    @property
    def high_s(self) -> float:
        return self.time_s * self.factor

    def holds(self, time_s: float) -> bool:
        return self.low_s <= time_s <= self.high_s

    @property
    def widest(self) -> CalibratedInput | None:
        """The input that it would help most to know; None if the model's own error is most of the range."""
        if 2 * _spread(self.effects, self.correlations) <= Z90 * self.error:
            return None
        return self.inputs[_most_telling(self.effects, self.correlations)]


def estimate_ranges(
    rivals: Mapping[str, tuple[Scenario, Result]], executor: Executor, objective: Objective
) -> dict[str, Range]:
    """By name, in the same order, the quickest first. There are none unless it was calibrated and ran to its end."""
    ranges = {
        name: _range(scenario, scenario.calibration, result, executor, objective)
        for name, (scenario, result) in rivals.items()
        if scenario.calibration and scenario.calibration.runs
        if status(result) == DONE and objective.time(result).value_s
    }
    if next(iter(rivals), None) not in ranges:
        return {}
    first, *others = ranges
    for name in others:
        if threat := _threat(ranges[first], ranges[name]):
            pair = [override(rivals[each][0], ends) for each, ends in zip((first, name), threat.ends, strict=True)]
            leader, rival = (objective.time(result) for result in executor.run(pair))
            if leader.value_s - rival.value_s > math.hypot(leader.uncertainty_s, rival.uncertainty_s):
                ranges[name] = replace(ranges[name], could_win_by=threat.cause)
    return ranges


class _Threat(NamedTuple):
    cause: CalibratedInput
    ends: list[dict[str, str | None]]
    """For the leader and the rival, the ends of the inputs' ranges that favour the rival most."""


def _threat(leader: Range, rival: Range) -> _Threat | None:
    """How the rival might win, were effects linear. They are not where a limit moves, so it needs simulating.

    Rivals on one calibration share its errors, so only the difference that each input makes counts.
    """
    count = len(leader.inputs)
    if leader.inputs == rival.inputs:
        inputs, effects, correlations = leader.inputs, leader.effects - rival.effects, leader.correlations
    else:
        inputs, effects = [*leader.inputs, *rival.inputs], np.concatenate([leader.effects, -rival.effects])
        apart = np.zeros((count, len(rival.inputs)))
        correlations = np.block([[leader.correlations, apart], [apart.T, rival.correlations]])
    if (spread := _spread(effects, correlations)) <= max(0, math.log(rival.time_s / leader.time_s)):
        return None
    moves = (correlations @ effects / spread).tolist()  # 1 is an input's slow end
    least = max(map(abs, moves)) / 2
    ends = [
        {
            each.key: each.slow if move > 0 else each.fast
            for each, move in zip(span.inputs, own, strict=True)
            if abs(move) >= least and each.slow and each.key not in span.stale
        }
        for span, own in ((leader, moves[:count]), (rival, moves[len(moves) - len(rival.inputs) :]))
    ]
    return _Threat(inputs[_most_telling(effects, correlations)], ends)


def _range(scenario: Scenario, record: Calibration, result: Result, executor: Executor, objective: Objective) -> Range:
    time_s, inputs = objective.time(result).value_s, record.inputs
    stale = frozenset(each.key for each in inputs if not _applies(each, scenario))
    varied = [n for n, each in enumerate(inputs) if each.slow and each.key not in stale]
    varied = [n for n in varied if is_felt(inputs[n].key, scenario, result)]
    changed = [override(scenario, {inputs[n].key: inputs[n].slow}) for n in varied]
    (sketched,) = executor.sketching().run([scenario])
    if is_fair(sketched, result):
        base, trials = sketched, executor.sketching().run(changed)
    else:
        base, trials = result, executor.run(changed)
    effects = np.zeros(len(inputs))
    for number, trial in zip(varied, trials, strict=True):
        if status(trial) == DONE and objective.time(trial).value_s and objective.time(base).value_s:
            effects[number] = math.log(objective.time(trial).value_s / objective.time(base).value_s)
    correlations = np.eye(len(inputs))
    for number, each in enumerate(inputs):
        for earlier, correlation in enumerate(each.correlations[:number]):
            correlations[number, earlier] = correlations[earlier, number] = correlation
    return Range(time_s, inputs, stale, effects, correlations, record.error)


def _applies(recorded: CalibratedInput, scenario: Scenario) -> bool:
    value, kind = value_at(scenario, recorded.key), kind_of(recorded.key)
    if recorded.value is None:
        return value is not None
    return kind is not None and isinstance(value, int | float) and kind.write(value) == recorded.value


def _spread(effects: Array, correlations: Array) -> float:
    return math.sqrt(max(0, float(effects @ correlations @ effects)))


def _most_telling(effects: Array, correlations: Array) -> int:
    """Knowing an input removes the square of its covariance with the result."""
    return int(np.argmax(np.where(effects, abs(correlations @ effects), 0)))
