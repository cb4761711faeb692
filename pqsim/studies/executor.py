"""Simulates many scenarios. Every study goes through here."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pqsim.model.result import Result
from pqsim.model.simulation import requests_in, simulate, sketch
from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario
from pqsim.studies.cluster import connected, on_cluster
from pqsim.studies.store import MODEL_VERSION, Store, StudyError, key
from pqsim.studies.workers import on_cores

EXACT_REQUESTS_PER_S = 100_000  # very roughly, on one core


class _Attempt(NamedTuple):
    outcome: Result | Exception
    model_version: str  # of the process that made it


@dataclass(frozen=True)
class Executor:
    """How to simulate. A result depends on the scenario, `seed` and `exact`, and never on where or when it was run."""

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
    rough: bool = False
    """See `sketching`."""

    def sketching(self) -> "Executor":
        """The same, but with one small sample of each scenario, which is not worth storing."""
        return replace(self, rough=True, exact=False, store=None)

    def run(self, scenarios: Sequence[Scenario]) -> Iterator[Result]:
        """Each scenario's result, in order. All get the same seed, so that chance favours none of them.

        If one fails, the rest are still finished and stored before its error is raised.
        """
        keys = self._keys(scenarios)
        new = self._unstored(keys, len(scenarios))
        tasks = {number: partial(_attempt, scenarios[number], self.seed, self.exact, self.rough) for number in new}
        with ExitStack() as stack:
            if self.scheduler:
                answers = on_cluster(tasks, stack.enter_context(connected(self.scheduler)))
            else:
                # Foreseeing the cost takes a small sample, so judge them all by the first.
                first = [scenarios[number] for number in new[:1] if self.jobs != 1 and len(new) > 1]
                answers = on_cores(tasks, self.jobs, self.expected_s(first) * len(new))
            stack.enter_context(closing(answers))
            self.progress(len(scenarios) - len(new), len(scenarios))

            def finished() -> Iterator[tuple[int, Result | Exception]]:
                for done, (number, answer) in enumerate(answers, start=len(scenarios) - len(new) + 1):
                    outcome = self._keep(keys.get(number), answer)
                    self.progress(done, len(scenarios))
                    yield number, outcome

            arrivals, early = finished(), dict[int, Result | Exception]()
            for number, scenario in enumerate(scenarios):
                while number in tasks and number not in early:
                    early.update([next(arrivals)])
                outcome = early.pop(number) if number in tasks else self._recall(keys[number], scenario)
                if isinstance(outcome, Exception):
                    others = [*early.values(), *(other for _, other in arrivals)] if self.store else []
                    raise self._failure(outcome, number, len(scenarios), others)
                yield outcome

    def expected_s(self, scenarios: Sequence[Scenario]) -> float:
        """Roughly how long one core would take over those not yet stored. Zero if sampling: there is no telling."""
        new = self._unstored(self._keys(scenarios), len(scenarios)) if self.exact else []
        return sum(requests_in(scenarios[number]) for number in new) / EXACT_REQUESTS_PER_S

    def _keys(self, scenarios: Sequence[Scenario]) -> dict[int, str]:
        return {n: key(scenario, self.seed, self.exact) for n, scenario in enumerate(scenarios)} if self.store else {}

    def _unstored(self, keys: dict[int, str], count: int) -> list[int]:
        return [number for number in range(count) if not (self.store and keys[number] in self.store)]

    def _recall(self, key: str, scenario: Scenario) -> Result | Exception:
        """A stored result. One that is damaged, or has since made way for others, is simulated again."""
        assert self.store
        return self.store.get(key) or self._keep(key, _attempt(scenario, self.seed, self.exact))

    def _keep(self, key: str | None, answer: _Attempt | Exception) -> Result | Exception:
        if isinstance(answer, Exception):
            return answer
        if answer.model_version != MODEL_VERSION:
            if self.scheduler:
                raise StudyError("a Dask worker has another version of pqsim, Python, numpy or SimPy; install the same")
        elif self.store and key and isinstance(answer.outcome, Result):
            # Not if pqsim was upgraded after this process began and before its workers did.
            self.store.put(key, answer.outcome)
        return answer.outcome

    def _failure(self, error: Exception, number: int, count: int, others: list[Result | Exception]) -> Exception:
        if isinstance(error, InputError):
            return error
        more = sum(isinstance(other, Exception) for other in others)
        return StudyError(
            f"simulation {number + 1} of {count} failed: {error}"
            + f"; so did {more} more" * bool(more)
            + ". The others are stored, and will not be run again" * bool(self.store and count > more + 1)
        )


def _attempt(scenario: Scenario, seed: int, exact: bool, rough: bool = False) -> _Attempt:
    """Never raises, so that one point cannot take the others with it. A fault travels as text, which always can."""
    try:
        return _Attempt(sketch(scenario, seed) if rough else simulate(scenario, seed, exact), MODEL_VERSION)
    except InputError as error:
        return _Attempt(error, MODEL_VERSION)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        fault = f"a fault in pqsim, {error!r} at {Path(frame.filename).name}:{frame.lineno}"
        return _Attempt(RuntimeError(fault), MODEL_VERSION)
