"""Simulates changes to one scenario: each combination once, and within a budget."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change import Change, merged
from pqsim.studies.running.bench import Bench

_LEAST_EFFORT = 3000  # so that the cheapest scenarios do not get a limitless search
_MOST_EFFORT = 500_000  # some ten seconds of one core
_FEWEST_TRIALS = 3

_Key = frozenset[tuple[str, str]]  # a trial's settings


class Trials:
    """The budget is counted in simulated work, not seconds, so that a busy machine gives the same advice."""

    def __init__(self, scenario: Scenario, bench: Bench) -> None:
        self._scenario, self._bench = scenario, bench
        self._cases: dict[_Key, Case] = {}
        self._allowed = 0.0
        self._refused: set[_Key] = set()
        self._simulate({frozenset(): ((), Site(scenario))})
        self.base = self._cases[frozenset()]

    def __len__(self) -> int:
        return len(self._cases)

    @property
    def skipped(self) -> int:
        """How many trials the budget has left out."""
        return len(self._refused - self._cases.keys())

    def allow(self, effort: float) -> None:
        """Sets what optional trials may spend from now on: less once the search has cost much, but always a few."""
        left = _MOST_EFFORT - len(self) * self._mean_effort()
        self._allowed = max(min(effort, left), (_FEWEST_TRIALS + 0.5) * self._mean_effort())

    def run(self, plans: Iterable[Sequence[Change]], optional: bool = False) -> list[Case]:
        """A case for each list of changes, without those that Oracle or the disks could not take, or repeat another.

        If they are `optional`, only as many of the first as the budget allows.
        """
        keyed = {frozenset(merged(changes).items()): tuple(changes) for changes in reversed(list(plans))}
        keyed = dict(reversed(keyed.items()))
        new = {}
        for key, changes in keyed.items():
            if key not in self._cases and (site := self._site(changes)):
                new[key] = changes, site
        if optional:
            kept = max(0, int(self._allowed / self._mean_effort()))
            self._refused.update(list(new)[kept:])
            new = dict(list(new.items())[:kept])
        self._simulate(new)
        return [replace(self._cases[key], changes=changes) for key, changes in keyed.items() if key in self._cases]

    def _site(self, changes: Sequence[Change]) -> Site | None:
        try:
            return Site(override(self._scenario, merged(changes)))
        except InputError:
            return None

    def _simulate(self, new: dict[_Key, tuple[tuple[Change, ...], Site]]) -> None:
        results = self._bench.run([site.scenario for _, site in new.values()])
        for (key, (changes, site)), result in zip(new.items(), results, strict=True):
            self._cases[key] = Case(changes, site, result)
            self._allowed -= _effort(self._cases[key])

    def _mean_effort(self) -> float:
        return sum(map(_effort, self._cases.values())) / len(self)


def _effort(case: Case) -> float:
    """The bursts of CPU that were simulated, which a run's cost follows."""
    bursts = sum(device.requests for device in case.result.devices if device.kind == "cpu")
    return max(_LEAST_EFFORT, bursts * case.result.sampled_share)
