"""Simulates for a search, which asks for a few scenarios at a time."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from pqsim.model.result import Result
from pqsim.spec.scenario import Scenario
from pqsim.studies.running.executor import Executor
from pqsim.studies.running.precision import tighter_precision

COARSE_PRECISION = 0.075  # the model spends no less on any that is wider


class CachedExecutor:
    """Simulates nothing twice, and shows one count over all the batches, of which `expected` is a guess."""

    def __init__(self, executor: Executor, expected: int = 0) -> None:
        self._executor = replace(executor, brief=True, progress=self._advance)
        self._progress = executor.progress
        self._expected = expected
        self._results: dict[str, Result] = {}
        self._sketched: set[str] = set()

    def __len__(self) -> int:
        return len(self._results)

    @property
    def sketches(self) -> int:
        """How many of its simulations were only rough."""
        return len(self._sketched)

    def sketching(self) -> "CachedExecutor":
        """The same cache and count, for sifting many changes cheaply.

        Sketches err alike, so their difference is surer than either. Their targets therefore come with no uncertainty.
        """
        view = copy(self)
        view._executor = self._executor.sketching()
        return view

    def coarse(self) -> "CachedExecutor":
        """The same cache and count, at a quarter of the cost and with wider intervals. A user's precision holds."""
        executor = self._executor
        if executor.precision or executor.exact or executor.rough:
            return self
        view = copy(self)
        view._executor = replace(executor, precision=COARSE_PRECISION)
        return view

    def run(self, scenarios: Sequence[Scenario], later_seed: int = 0, rough: bool = False) -> list[Result]:
        """`later_seed` is added to the executor's. If `rough`, they are only sketched."""
        executor = self._executor.sketching() if rough else self._executor
        results = self._run(scenarios, replace(executor, seed=executor.seed + later_seed))
        return list(map(_at_face_value, results)) if self._executor.rough else results

    def settle(self, scenario: Scenario, result: Result) -> Result:
        """As `Executor.settle`, for a result of the executor's own seed."""
        precision = tighter_precision(result, self._executor.precision)
        return self._run([scenario], replace(self._executor, precision=precision))[0] if precision else result

    def _run(self, scenarios: Sequence[Scenario], executor: Executor) -> list[Result]:
        keys = [executor.key(scenario) for scenario in scenarios]
        if new := {key: each for key, each in zip(keys, scenarios, strict=True) if key not in self._results}:
            self._results.update(zip(new, executor.run(list(new.values())), strict=True))
            self._sketched.update(new if executor.rough else ())
        return [self._results[key] for key in keys]

    def _advance(self, done: int, total: int) -> None:
        self._progress(len(self) + done, max(self._expected, len(self) + total + 1))


def _at_face_value(result: Result) -> Result:
    return replace(result, targets=tuple(replace(target, uncertainty=0) for target in result.targets))
