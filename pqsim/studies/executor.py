"""Simulates many scenarios. Every study goes through here."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pqsim.model.result import Result
from pqsim.model.simulation import requests_in, simulate
from pqsim.spec.scenario import Scenario

EXACT_REQUESTS_PER_S = 100_000  # very roughly, on one core
WORTH_WORKERS_S = 2.0  # a worker takes most of a second to start


@dataclass(frozen=True)
class Executor:
    """How to simulate. A result depends on the scenario, `seed` and `exact`, and never on `jobs`."""

    seed: int = 0
    exact: bool = False
    jobs: int | None = 1
    """The most processes to use; None is one for each core."""
    progress: Callable[[int, int], None] = lambda done, total: None
    """Told how many simulations are done, and of how many."""

    def run(self, scenarios: Sequence[Scenario]) -> Iterator[Result]:
        """Each scenario's result, in order. All get the same seed, so that chance favours none of them."""
        self.progress(0, len(scenarios))
        for done, result in enumerate(self._results(scenarios), start=1):
            self.progress(done, len(scenarios))
            yield result

    def expected_s(self, scenarios: Sequence[Scenario]) -> float:
        """Roughly how long one core would take. Zero if sampling, whose cost shows only as it runs."""
        return sum(map(requests_in, scenarios)) / EXACT_REQUESTS_PER_S if self.exact else 0

    def _results(self, scenarios: Sequence[Scenario]) -> Iterator[Result]:
        """Works in this process until what is left looks long enough to repay starting workers."""
        started_s = time.perf_counter()
        left_s = self.expected_s(scenarios)
        for done, scenario in enumerate(scenarios):
            left = len(scenarios) - done
            if done:
                left_s = (time.perf_counter() - started_s) / done * left
            if self.jobs != 1 and left > 1 and left_s > WORTH_WORKERS_S:
                yield from self._in_workers(scenarios[done:])
                return
            yield simulate(scenario, self.seed, self.exact)

    def _in_workers(self, scenarios: Sequence[Scenario]) -> Iterator[Result]:
        import joblib

        workers = min(self.jobs or joblib.cpu_count(), len(scenarios))
        # Ctrl-C reaches the whole process group. Workers leave it to this process, which then ends them.
        with joblib.parallel_config("loky", initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)):
            parallel = joblib.Parallel(workers, return_as="generator")
        yield from parallel(joblib.delayed(simulate)(scenario, self.seed, self.exact) for scenario in scenarios)
