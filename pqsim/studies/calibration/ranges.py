"""What a calibration leaves unknown, carried through to a result. It costs a sketch for each input that matters."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pqsim.model.result import Result
from pqsim.spec.calibration import CalibratedInput, Calibration
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.fitting import Z90
from pqsim.studies.calibration.problem import Array, is_fair
from pqsim.studies.calibration.quantities import is_felt, kind_of, value_at
from pqsim.studies.executor import Executor
from pqsim.studies.measures import DONE, status
from pqsim.studies.ranking import Yardstick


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
        if 2 * _spread(self.effects, self.correlations) < Z90 * self.error:
            return None
        return self.inputs[_most_telling(self.effects, self.correlations)]

    def flipped_by(self, slower: "Range") -> CalibratedInput | None:
        """The input most able to put a slower rival ahead of this, if their ranges allow that at all.

        Rivals on one calibration share its errors, so only the difference that each input makes counts.
        """
        if self.inputs == slower.inputs:
            inputs, effects, correlations = self.inputs, slower.effects - self.effects, self.correlations
        else:
            inputs, effects = [*self.inputs, *slower.inputs], np.concatenate([self.effects, slower.effects])
            apart = np.zeros((len(self.inputs), len(slower.inputs)))
            correlations = np.block([[self.correlations, apart], [apart.T, slower.correlations]])
        can_flip = _spread(effects, correlations) > math.log(slower.time_s / self.time_s)
        return inputs[_most_telling(effects, correlations)] if can_flip else None


def estimate_ranges(
    rivals: Mapping[str, tuple[Scenario, Result]], executor: Executor, yardstick: Yardstick
) -> dict[str, Range]:
    """By name, in the same order. There are none unless the first was calibrated and ran to its end."""
    ranges = {
        name: _range(scenario, scenario.calibration, result, executor, yardstick)
        for name, (scenario, result) in rivals.items()
        if scenario.calibration and scenario.calibration.runs
        if status(result) == DONE and yardstick.time(result).value_s
    }
    return ranges if next(iter(rivals), None) in ranges else {}


def _range(scenario: Scenario, record: Calibration, result: Result, executor: Executor, yardstick: Yardstick) -> Range:
    time_s, inputs = yardstick.time(result).value_s, record.inputs
    stale = frozenset(each.key for each in inputs if not _applies(each, scenario))
    varied = [n for n, each in enumerate(inputs) if each.slow and each.key not in stale]
    varied = [n for n in varied if is_felt(inputs[n].key, scenario, result)]
    changed = [override(scenario, {inputs[n].key: inputs[n].slow}) for n in varied]
    (base,) = executor.sketching().run([scenario])
    base, executor = (base, executor.sketching()) if is_fair(base, result) else (result, executor)
    trials = executor.run(changed)
    effects = np.zeros(len(inputs))
    for number, trial in zip(varied, trials, strict=True):
        if status(trial) == DONE and yardstick.time(trial).value_s and yardstick.time(base).value_s:
            effects[number] = math.log(yardstick.time(trial).value_s / yardstick.time(base).value_s)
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
    return int(np.argmax(abs(correlations @ effects) * (effects != 0)))
