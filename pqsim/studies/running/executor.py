"""Simulates many scenarios. Every study goes through here."""

import hashlib
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pydantic import ConfigDict, TypeAdapter

from pqsim.model.result import Result
from pqsim.model.simulation import exact_s, simulate, sketch
from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario
from pqsim.studies.running.brief import in_brief
from pqsim.studies.running.precision import tighter_precision
from pqsim.studies.running.store import Store
from pqsim.studies.running.version import BUILD_VERSION, MODEL_VERSION
from pqsim.studies.running.workers import on_cluster, on_cores

_ESTIMATED = 5  # scenarios, from which the time for them all is judged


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
    """Whether each scenario is only sketched. `sketching` sets it."""
    brief: bool = False
    """Whether results lose the detail that would fill memory in a large study."""

    def sketching(self) -> "Executor":
        """The same, but with only a rough simulation of each scenario, which is not worth storing."""
        return replace(self, rough=True, exact=False, precision=None, store=None)

    def key(self, scenario: Scenario) -> str:
        """Every value counts, and so does which were given: a result lists those that were not as assumed."""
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
                outcomes[new[number]] = self._kept(new[number], answer)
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
        return len(new) * fmean(map(exact_s, some)) if new else 0

    def _kept(self, key: str, answer: _Attempt | Exception) -> Result | Exception:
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
        return in_brief(result) if self.brief else result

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
    """Never raises, so that one point cannot take the others with it. A fault travels as text, which always can."""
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
