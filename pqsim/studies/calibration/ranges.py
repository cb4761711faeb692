"""The 90% range of a real machine's time: the model's own error, combined with the uncertainty of its inputs.

Each input's effect comes from one-at-a-time sensitivity analysis. Calibrated inputs keep their correlations.
"""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqsim.model.result import Result
from pqsim.spec.calibration import CalibratedInput, Calibration, Covered
from pqsim.spec.errors import InputError
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.guesses import Guess, could_affect, guesses, scaled_time
from pqsim.studies.calibration.quantities import Z90, kind_of, quantity, value_at
from pqsim.studies.measures import DONE, OVERLOADED, status
from pqsim.studies.ranking import Objective, runs_by_the_clock
from pqsim.studies.running.executor import Executor

Array = NDArray[np.float64]

# The model's own error, as a standard deviation of the logarithm of a time. `pqsim validate` measures both.
MODEL_ERROR = 0.15
INTERPOLATION_ERROR = 0.05  # between DOPs at which the very same scenario was measured

_WORTH_SIMULATING = 0.1  # on the logarithm of a time: a smaller effect is estimated by bottleneck analysis alone
_SPARE_STEPS = 40_000  # the least budget for simulating guesses; it takes less time than starting pqsim


class Effect(NamedTuple):
    """The times that one guess alone could give."""

    guess: Guess
    low_s: float
    high_s: float
    overloads: bool = False
    """At its slow end the machine cannot keep up, so `high_s` is only a lower bound."""


@dataclass(frozen=True)
class Fitted:
    """The uncertainty of a time that comes from calibrated inputs."""

    inputs: Sequence[CalibratedInput]
    stale: frozenset[str]
    """The keys that have been changed or removed since the calibration."""
    effects: Array
    """Of each input at the slow end of its range, on the logarithm of the time."""
    correlations: Array

    @property
    def spread(self) -> float:
        """Half the width of the 90% range that they give together, in the logarithm."""
        return _half_width(self.effects, self.correlations)

    @property
    def least_certain(self) -> CalibratedInput:
        return self.inputs[_most_informative(self.effects, self.correlations)]


@dataclass(frozen=True)
class Range:
    """About 90% likely to hold the real time. Independent errors add in quadrature, on the logarithm of the time."""

    time_s: float
    error: float
    """The model's own, as a standard deviation of the logarithm."""
    interpolates: bool
    """Whether this very scenario was measured at this DOP, or on both sides of it."""
    effects: Sequence[Effect]
    """Of the guesses, the largest first."""
    fitted: Fitted | None
    """None if the scenario is not calibrated."""
    could_win_by: CalibratedInput | None = None
    """For a rival of the quickest: the input most able to put it ahead, if their ranges allow that at all."""

    @property
    def low_s(self) -> float:
        return self.time_s / self._factor([each.low_s for each in self.effects])

    @property
    def high_s(self) -> float:
        return self.time_s * self._factor([each.high_s for each in self.effects])

    def holds(self, time_s: float) -> bool:
        return self.low_s <= time_s <= self.high_s

    @property
    def widest(self) -> Effect | None:
        """The input that could move the time most, fitted or guessed. None if nothing moves it."""
        effects = list(self.effects[:1])
        if self.fitted and self.fitted.spread:
            each = self.fitted.least_certain
            kind = kind_of(each.key)
            assert kind, "an input of no known kind is stale, and has no effect"
            guess = Guess(f"the {kind.noun} ({each.key})", kind.measurement)
            factor = math.exp(min(self.fitted.spread, abs(self.fitted.effects[self.fitted.inputs.index(each)])))
            effects.append(Effect(guess, self.time_s / factor, self.time_s * factor))
        return max(effects, key=_size, default=None)

    def _factor(self, ends_s: Sequence[float]) -> float:
        by_guesses = [math.log(end_s / self.time_s) for end_s in ends_s]
        return math.exp(math.hypot(Z90 * self.error, self.fitted.spread if self.fitted else 0, *by_guesses))


def headline_objective(scenario: Scenario, result: Result) -> Objective:
    """The time that `pqsim run` opens with: the run's, or if the clock ends the run, its slowest job's mean."""
    job = max(result.jobs, key=lambda job: job.mean_s, default=None)
    return Objective(job.name) if job and runs_by_the_clock(scenario) else Objective()


def estimate_range(
    scenario: Scenario,
    result: Result,
    executor: Executor | None = None,
    objective: Objective | None = None,
    more_guesses: Sequence[Guess] = (),
) -> Range | None:
    """None unless the run did all its work. With no executor nothing is simulated, and the range is rougher.

    With one, the largest guesses are checked by sketches, for about half as long as the result took. A calibrated
    scenario also takes a sketch for each fitted input that matters, and so does each end of a guess with no `devices`.
    """
    objective = objective or headline_objective(scenario, result)
    if status(result) != DONE or not (time_s := objective.time(result).value_s):
        return None
    record = scenario.calibration if scenario.calibration and scenario.calibration.runs else None
    inputs = record.inputs if record else ()
    sensitivity = _Sensitivity(scenario, result, objective, executor)
    fitted = _fitted(inputs, sensitivity) if record else None
    found = [*guesses(scenario, result, {each.key for each in inputs}), *more_guesses]
    interpolates = record is not None and _is_covered(scenario, result, record)
    error = max(record.error if record else 0, INTERPOLATION_ERROR if interpolates else MODEL_ERROR)
    return Range(time_s, error, interpolates, _effects(found, sensitivity), fitted)


def estimate_ranges(
    rivals: Mapping[str, tuple[Scenario, Result]], executor: Executor, objective: Objective
) -> dict[str, Range]:
    """By name, in the same order, the quickest first. There are none unless it was calibrated and ran to its end."""
    ranges = {
        name: found
        for name, (scenario, result) in rivals.items()
        if scenario.calibration and scenario.calibration.runs
        if (found := estimate_range(scenario, result, executor, objective))
    }
    if next(iter(rivals), None) not in ranges:
        return {}
    first, *others = ranges
    for name in others:
        if reversal := _rank_reversal(ranges[first], ranges[name]):
            pair = [override(rivals[each][0], ends) for each, ends in zip((first, name), reversal.ends, strict=True)]
            leader, rival = (objective.time(result) for result in executor.run(pair))
            if leader.value_s - rival.value_s > math.hypot(leader.uncertainty_s, rival.uncertainty_s):
                ranges[name] = replace(ranges[name], could_win_by=reversal.cause)
    return ranges


def coverage(runs: Iterable[tuple[Scenario, Result]]) -> list[Covered]:
    """The DOPs that some runs span, for each scenario that differs in more than its DOP."""
    simulated = {"hardware", "database", "statements", "workload", "failures", "costs"}
    dops: dict[str, list[int]] = {}
    for scenario, result in runs:
        keys = scenario.model_dump_json(include=simulated, exclude={"statements": {"__all__": {"dop", "granted_dop"}}})
        digest = hashlib.sha256(keys.encode()).hexdigest()[:12]
        dops.setdefault(digest, []).append(max((each.dop for each in result.executions), default=1))
    return [Covered(digest=digest, least_dop=min(own), most_dop=max(own)) for digest, own in dops.items()]


def _is_covered(scenario: Scenario, result: Result, record: Calibration) -> bool:
    (own,) = coverage([(scenario, result)])
    return any(each.digest == own.digest and each.least_dop <= own.most_dop <= each.most_dop for each in record.covers)


class _Response(NamedTuple):
    scale: float
    """What a change multiplies the time by."""
    overloads: bool = False


class _Sensitivity:
    """Sketches of a scenario with some keys changed."""

    def __init__(self, scenario: Scenario, result: Result, objective: Objective, executor: Executor | None) -> None:
        self.scenario = scenario
        self.result = result
        self.time_s = objective.time(result).value_s
        self._spare_steps = max(_SPARE_STEPS, result.steps // 2)
        self._last_steps = 0
        self._objective = objective
        self._executor = executor.sketching() if executor else None
        self._baseline_s = 0.0

    def run(self, settings: Mapping[str, Any], is_optional: bool = False) -> _Response | None:
        """None if there is no executor, if the changed scenario cannot run, or if an optional one costs too much."""
        if not self._executor or not settings:
            return None
        # Sketches share their bias, so the baseline is a sketch too. For a slow scenario that sketch is skipped
        # if the change is optional: such a change is large, and shows well enough against the full result.
        if not self._baseline_s and not (is_optional and self.result.steps > _SPARE_STEPS):
            self._baseline_s = self._objective.time(self._sketch(self.scenario)).value_s
        if is_optional and self._last_steps > self._spare_steps:
            return None
        try:
            result = self._sketch(override(self.scenario, settings))
        except InputError:
            return None
        time_s = self._objective.time(result).value_s
        if status(result) not in (DONE, OVERLOADED) or not time_s:
            return None
        return _Response(time_s / (self._baseline_s or self.time_s), status(result) == OVERLOADED)

    def _sketch(self, scenario: Scenario) -> Result:
        assert self._executor
        (result,) = self._executor.run([scenario])
        self._last_steps = result.steps
        self._spare_steps -= result.steps
        return result


def _effects(found: Sequence[Guess], sensitivity: _Sensitivity) -> list[Effect]:
    """By bottleneck analysis first. Then the largest are simulated, slow end first, while there are steps to spare."""

    def estimated(guess: Guess) -> list[float]:
        return [scaled_time(sensitivity.result, guess.devices, scale) if scale != 1 else 1 for scale in guess.scales]

    def simulated(guess: Guess, settings: Mapping[str, Any], scale: float) -> _Response:
        if guess.devices and abs(math.log(scale)) < _WORTH_SIMULATING:
            return _Response(scale)
        response = sensitivity.run(settings, is_optional=bool(guess.devices))
        # A large move in the wrong direction is the sketch's noise, so the estimate stands.
        is_noise = (
            response and (response.scale - 1) * (scale - 1) < 0 and abs(math.log(response.scale)) > _WORTH_SIMULATING
        )
        return response if response and not is_noise else _Response(scale)

    effects = []
    for guess in sorted(found, key=lambda guess: estimated(guess)[0] / estimated(guess)[1]):
        slow = simulated(guess, guess.slow, estimated(guess)[1])
        fast = simulated(guess, guess.fast, estimated(guess)[0])
        scales = 1, fast.scale, slow.scale
        overloads = slow.overloads or fast.overloads
        effects.append(Effect(guess, sensitivity.time_s * min(scales), sensitivity.time_s * max(scales), overloads))
    return sorted((each for each in effects if each.overloads or each.high_s > each.low_s), key=_size, reverse=True)


def _size(effect: Effect) -> tuple[bool, float]:
    return effect.overloads, effect.high_s / effect.low_s


def _fitted(inputs: Sequence[CalibratedInput], sensitivity: _Sensitivity) -> Fitted:
    scenario = sensitivity.scenario
    stale = frozenset(each.key for each in inputs if not _applies(each, scenario))
    effects = np.zeros(len(inputs))
    correlations = np.eye(len(inputs))
    for number, each in enumerate(inputs):
        for earlier, correlation in enumerate(each.correlations[:number]):
            correlations[number, earlier] = correlation
            correlations[earlier, number] = correlation
        if each.slow and each.key not in stale and kind_of(each.key):
            is_wanted = could_affect(quantity(scenario, each.key), scenario, sensitivity.result)
            response = sensitivity.run({each.key: each.slow}) if is_wanted else None
            effects[number] = math.log(response.scale) if response else 0
    return Fitted(inputs, stale, effects, correlations)


def _applies(recorded: CalibratedInput, scenario: Scenario) -> bool:
    value = value_at(scenario, recorded.key)
    kind = kind_of(recorded.key)
    if recorded.value is None or kind is None:
        return value is not None
    return isinstance(value, int | float) and kind.write(value) == recorded.value


class _Reversal(NamedTuple):
    cause: CalibratedInput
    ends: list[dict[str, str | None]]
    """For the leader and the rival, the ends of the inputs' ranges that favour the rival most."""


def _rank_reversal(first: Range, second: Range) -> _Reversal | None:
    """The inputs at which the second would win, by linear propagation of errors; None if there are none in range.

    Effects are not linear where the bottleneck changes, so the caller checks this by simulating.

    Rivals on one calibration share its errors, so only the difference that each input makes counts.
    """
    leader = first.fitted
    rival = second.fitted
    assert leader
    assert rival
    count = len(leader.inputs)
    if leader.inputs == rival.inputs:
        inputs = leader.inputs
        effects = leader.effects - rival.effects
        correlations = leader.correlations
    else:
        inputs = [*leader.inputs, *rival.inputs]
        effects = np.concatenate([leader.effects, -rival.effects])
        apart = np.zeros((count, len(rival.inputs)))
        correlations = np.block([[leader.correlations, apart], [apart.T, rival.correlations]])
    if (spread := _half_width(effects, correlations)) <= max(0, math.log(second.time_s / first.time_s)):
        return None
    moves = (correlations @ effects / spread).tolist()  # 1 is an input's slow end
    least = max(map(abs, moves)) / 2
    ends = [
        {
            each.key: each.slow if move > 0 else each.fast
            for each, move in zip(fitted.inputs, own, strict=True)
            if abs(move) >= least and each.slow and each.key not in fitted.stale
        }
        for fitted, own in ((leader, moves[:count]), (rival, moves[len(moves) - len(rival.inputs) :]))
    ]
    return _Reversal(inputs[_most_informative(effects, correlations)], ends)


def _half_width(effects: Array, correlations: Array) -> float:
    return math.sqrt(max(0, float(effects @ correlations @ effects)))


def _most_informative(effects: Array, correlations: Array) -> int:
    """The input whose measurement would remove most variance: the square of its covariance with the result."""
    return int(np.argmax(np.where(effects, abs(correlations @ effects), -1)))
