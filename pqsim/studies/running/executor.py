"""Simulates many scenarios. Every study uses an `Executor`; a search wraps it in a `CachedExecutor`."""

import hashlib
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from copy import copy
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import ConfigDict, TypeAdapter

from pqsim.model.result import Execution, Result
from pqsim.model.simulation import simulate, sketch, steps_if_exact
from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario
from pqsim.studies.running.precision import tighter_precision
from pqsim.studies.running.store import Store
from pqsim.studies.running.version import BUILD_VERSION, MODEL_VERSION
from pqsim.studies.running.workers import on_cluster, on_cores

_STEPS_PER_S = 600_000 if BUILD_VERSION else 140_000  # as measured on one core, over statements of all kinds
_ESTIMATED = 5  # scenarios that are sampled to estimate the time for them all
_MOST_EXECUTIONS = 200  # that are kept one by one
_SHARED = ("job", "statement", "status", "requested_dop", "dop", "dop_reason", "servers")
_MEANS = [each.name for each in fields(Execution) if each.type is float and each.name != "weight"]
COARSE_PRECISION = 0.075  # asking for wider intervals than this saves no more time


class _Attempt(NamedTuple):
    outcome: bytes | Exception  # a result travels as it is stored, so that a fresh one cannot differ from a stored one
    model_version: str  # of the process that made it


@dataclass(frozen=True)
class Executor:
    """How to simulate. A result depends on the scenario, `seed`, `exact` and `precision`, never on where it ran."""

    seed: int = 0
    exact: bool = False
    jobs: int | None = 1
    """The most processes to use; None is one for each core."""
    progress: Callable[[int, int], None] = lambda done, total: None
    """Told how many simulations are done, and of how many."""
    store: Store | None = None
    """Where results are looked for, and kept as they finish."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers are used in place of this machine's cores."""
    precision: float | None = None
    """How narrow the intervals should be, as a share; None leaves it to the model."""
    rough: bool = False
    """Whether each scenario gets only a *sketch*: a rough, quick simulation. `sketching` sets it."""
    brief: bool = False
    """Whether results lose the detail that would fill memory in a large study."""

    def sketching(self) -> "Executor":
        """The same, but with only a rough simulation of each scenario, which is not worth storing."""
        return replace(self, rough=True, exact=False, precision=None, store=None)

    def key(self, scenario: Scenario) -> str:
        """The store's key. It covers which values were given, too, since a result lists the others as assumed."""
        code = MODEL_VERSION + BUILD_VERSION
        parts = code, self.seed, self.exact, self.precision, self.rough, scenario, scenario.as_written()
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def run(self, scenarios: Sequence[Scenario]) -> list[Result]:
        """Each scenario's result, in order. All get the same seed, so that chance favours none of them.

        Equal scenarios are simulated once. If one fails, the rest are finished and stored before its error is raised.
        """
        keys = [self.key(scenario) for scenario in scenarios]
        distinct = dict(zip(keys, scenarios, strict=True))
        outcomes: dict[str, Result | Exception] = {}
        if self.store:
            outcomes |= {key: self._decoded(content) for key in distinct if (content := self.store.get(key))}
            self.store.reused += len(outcomes)
        new = [key for key in distinct if key not in outcomes]
        attempt = partial(_attempt, self.seed, self.exact, self.precision, self.rough)
        tasks = {number: partial(attempt, distinct[key]) for number, key in enumerate(new)}
        with closing(on_cluster(tasks, self.scheduler) if self.scheduler else on_cores(tasks, self.jobs)) as answers:
            self.progress(len(outcomes), len(distinct))
            for number, answer in answers:
                outcomes[new[number]] = self._store_answer(new[number], answer)
                self.progress(len(outcomes), len(distinct))
        return self._results(keys, outcomes)

    def settle(self, scenario: Scenario, result: Result) -> Result:
        """A scenario's result or, if that is too close to call, a more precise one. It may be close still."""
        precision = tighter_precision(result, self.precision)
        return replace(self, precision=precision).run([scenario])[0] if precision else result

    def expected_s(self, scenarios: Sequence[Scenario]) -> float:
        """Roughly how long one core would take over those not yet stored. Zero unless they are exact."""
        new = [each for each in scenarios if self.exact and not (self.store and self.store.get(self.key(each)))]
        some = [new[len(new) * part // _ESTIMATED] for part in range(_ESTIMATED)] if len(new) > _ESTIMATED else new
        return len(new) * fmean(map(steps_if_exact, some)) / _STEPS_PER_S if new else 0

    def _store_answer(self, key: str, answer: _Attempt | Exception) -> Result | Exception:
        if isinstance(answer, Exception):
            return answer
        if answer.model_version != MODEL_VERSION:
            if self.scheduler:
                raise InputError("a Dask worker has another version of pqsim, Python, numpy or SimPy; install the same")
            raise InputError("pqsim was changed while this study was under way; run it again")
        if isinstance(answer.outcome, Exception):
            return answer.outcome
        if self.store:
            self.store.put(key, answer.outcome)
        return self._decoded(answer.outcome)

    def _decoded(self, content: bytes) -> Result:
        (result,) = _json().validate_json(content)
        return without_detail(result) if self.brief else result

    def _results(self, keys: list[str], outcomes: Mapping[str, Result | Exception]) -> list[Result]:
        results: list[Result] = []
        for outcome in map(outcomes.__getitem__, keys):
            if isinstance(outcome, InputError):
                raise outcome
            if isinstance(outcome, Exception):
                failed = sum(isinstance(each, Exception) for each in outcomes.values())
                problem = f"simulation {len(results) + 1} of {len(keys)} failed: {outcome}"
                if failed > 1:
                    problem += f"; so did {failed - 1} more"
                if self.store and len(outcomes) > failed:
                    problem += ". The others are stored, and will not be run again"
                raise InputError(problem)
            results.append(outcome)
        return results


def _attempt(seed: int, exact: bool, precision: float | None, rough: bool, scenario: Scenario) -> _Attempt:
    """Never raises, so that one point cannot stop the others. A fault is returned as text, which can be pickled."""
    try:
        result = sketch(scenario, seed) if rough else simulate(scenario, seed, exact, precision)
        return _Attempt(_json().dump_json((result,), warnings=False, fallback=lambda n: n.item()), MODEL_VERSION)
    except InputError as error:
        return _Attempt(error, MODEL_VERSION)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        fault = f"a fault in pqsim, {error!r} at {Path(frame.filename).name}:{frame.lineno}"
        return _Attempt(RuntimeError(fault), MODEL_VERSION)


@cache
def _json() -> TypeAdapter[tuple[Result]]:
    """In a tuple, because pydantic takes no settings for a plain dataclass."""
    return TypeAdapter(tuple[Result], config=ConfigDict(ser_json_inf_nan="constants"))


def without_detail(result: Result) -> Result:
    """Leaves out the detail by process. Of many executions, those that fared alike become one, with their weight."""
    executions = result.executions
    if len(executions) > _MOST_EXECUTIONS:
        executions = tuple(map(mean_execution, group_alike(executions)))
    return replace(result, executions=executions, monitors=(), pq_slave=(), pool=())


def group_alike(executions: Sequence[Execution]) -> list[list[Execution]]:
    """Groups the executions of one statement in one job that got the same DOP and ended the same way."""
    sets: dict[tuple[object, ...], list[Execution]] = {}
    for execution in executions:
        sets.setdefault(tuple(getattr(execution, name) for name in _SHARED), []).append(execution)
    return list(sets.values())


def mean_execution(executions: Sequence[Execution]) -> Execution:
    """Their weighted mean, with the sum of their weights, so that every total stays as it was."""
    weights = [execution.weight for execution in executions]
    means: dict[str, Any] = {name: fmean([getattr(each, name) for each in executions], weights) for name in _MEANS}
    return replace(executions[0], **means, weight=sum(weights))


class CachedExecutor:
    """Simulates nothing twice, and shows one progress count over all batches. `expected` is a guess at its total."""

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
        """The same cache and count, for screening many changes cheaply.

        Sketches share their bias, so a difference between two is more accurate than either. Their targets are
        therefore given no uncertainty.
        """
        return self._with(self._executor.sketching())

    def coarse(self) -> "CachedExecutor":
        """The same cache and count, at a quarter of the cost and with wider intervals. A user's precision holds."""
        executor = self._executor
        if executor.precision or executor.exact or executor.rough:
            return self
        return self._with(replace(executor, precision=COARSE_PRECISION))

    def run(self, scenarios: Sequence[Scenario], seed_offset: int = 0, rough: bool = False) -> list[Result]:
        """`seed_offset` is added to the executor's. If `rough`, they are only sketched."""
        executor = self._executor.sketching() if rough else self._executor
        results = self._run(scenarios, replace(executor, seed=executor.seed + seed_offset))
        return list(map(_without_uncertainty, results)) if self._executor.rough else results

    def settle(self, scenario: Scenario, result: Result) -> Result:
        """As `Executor.settle`, for a result of the executor's own seed."""
        precise = self.for_close_call(result)
        return result if precise is None else precise.run([scenario])[0]

    def for_close_call(self, result: Result) -> "CachedExecutor | None":
        """The same cache and count, at the precision that could decide this result. None if no precision would help."""
        precision = tighter_precision(result, self._executor.precision)
        return self._with(replace(self._executor, precision=precision)) if precision else None

    def _with(self, executor: Executor) -> "CachedExecutor":
        view = copy(self)
        view._executor = executor
        return view

    def _run(self, scenarios: Sequence[Scenario], executor: Executor) -> list[Result]:
        keys = [executor.key(scenario) for scenario in scenarios]
        if new := {key: each for key, each in zip(keys, scenarios, strict=True) if key not in self._results}:
            self._results.update(zip(new, executor.run(list(new.values())), strict=True))
            self._sketched.update(new if executor.rough else ())
        return [self._results[key] for key in keys]

    def _advance(self, done: int, total: int) -> None:
        self._progress(len(self) + done, max(self._expected, len(self) + total + 1))


def _without_uncertainty(result: Result) -> Result:
    return replace(result, targets=tuple(replace(target, uncertainty=0) for target in result.targets))
