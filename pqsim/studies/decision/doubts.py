"""The one measurement that could change a choice: the largest guesses are each taken to the end of their range."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pqsim.spec.errors import InputError
from pqsim.spec.loading import override
from pqsim.studies.calibration.guesses import Guess, guesses, scaled_time
from pqsim.studies.capacity.trials import Trial, sketch_bias, tried, used
from pqsim.studies.running.executor import CachedExecutor

_MOST_TRIED = 3  # guesses, for each rival


@dataclass(frozen=True)
class Doubt:
    """What a rival would do if one guess were wrong: at its slow end if it meets the targets, or else its quick end."""

    rival: str
    guess: Guess
    was_met: bool
    used: float
    """The share of its tightest target."""

    @property
    def changes_verdict(self) -> bool:
        return (self.used <= 1) != self.was_met


def telling_doubt(trials: Mapping[str, Trial], targets_are_todays: bool, cached: CachedExecutor) -> Doubt | None:
    """One that changes a verdict, in the rivals' order. Failing that, the one that brings the first nearest to it."""
    doubts: list[Doubt] = []
    for name, trial in trials.items():
        own = list(_doubts(name, trial, targets_are_todays, cached))
        if changing := [doubt for doubt in own if doubt.changes_verdict]:
            return max(changing, key=lambda doubt: doubt.used if trial.met else -doubt.used)
        doubts = doubts or own
    return max((doubt for doubt in doubts if doubt.was_met), key=lambda doubt: doubt.used, default=None)


def _doubts(name: str, trial: Trial, targets_are_todays: bool, cached: CachedExecutor) -> Iterator[Doubt]:
    result = trial.result
    if result is None:
        return
    calibration = trial.scenario.calibration
    found = guesses(trial.scenario, result, calibration.measured if calibration else ())
    if targets_are_todays:
        # A wrong guess at the work would move today's times too, and the targets with them.
        found = [guess for guess in found if any(key.startswith("hardware.") for key in guess.slow)]
    end = 1 if trial.met else 0
    found.sort(key=lambda guess: -abs(math.log(scaled_time(result, guess.devices, guess.scales[end]) or 1)))
    bias = sketch_bias(trial, cached)
    cached = cached.sketching() if bias else cached
    for guess in found[:_MOST_TRIED]:
        try:
            changed = override(trial.scenario, guess.slow if trial.met else guess.fast)
        except InputError:
            continue  # that end is past a limit of what a scenario can describe
        yield Doubt(name, guess, trial.met, (bias or 1) * used(tried(cached, [changed])[0]))
