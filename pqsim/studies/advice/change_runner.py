"""Simulates changes to one scenario: each combination once, and within a budget."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from pqsim.model.result import Result
from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.advice.case import Aim, Case
from pqsim.studies.advice.change import Change, merged
from pqsim.studies.advice.judging import Gain
from pqsim.studies.measures import by_check
from pqsim.studies.ranking import is_costly
from pqsim.studies.running.executor import CachedExecutor

_LEAST_EFFORT = 3000  # so that the cheapest scenarios do not get a limitless search
_MOST_EFFORT = 500_000  # some ten seconds of one core


class ChangeRunner:
    """The budget is counted in simulated steps, not seconds, so that a busy computer gives the same advice."""

    def __init__(self, scenario: Scenario, cached: CachedExecutor, aim: Aim = "speed") -> None:
        self._scenario = scenario
        self._cached = cached
        self._aim = aim
        self._results: dict[str, Result] = {}
        self._coarse: set[str] = set()
        self._budget = 0.0
        self._over_budget: set[str] = set()
        site = Site(scenario)
        self._results[_key(site)] = cached.settle(scenario, *cached.run([scenario]))
        self.base = Case((), site, self._results[_key(site)], aim)
        self._efforts = [_effort(self.base.result)]  # of first passes, which are what a budget buys
        self._first_pass = cached.coarse() if is_costly(scenario, self.base.result) else cached

    def __len__(self) -> int:
        return len(self._results)

    @property
    def skipped(self) -> int:
        """How many simulations the budget has left out."""
        return len(self._over_budget - self._results.keys())

    def set_budget(self, effort: float, fewest_simulations: int) -> None:
        """Sets the steps that optional simulations may take from now on, within the limit for the whole search."""
        left = _MOST_EFFORT - len(self) * self._mean_effort()
        self._budget = max(min(effort, left), (fewest_simulations + 0.5) * self._mean_effort())

    def run(self, plans: Iterable[Sequence[Change]], optional: bool = False) -> list[Case]:
        """A case for each list of changes, without those that Oracle or the disks could not take, or repeat another.

        If they are `optional`, only as many of the first as the budget allows.
        """
        keyed: dict[str, tuple[tuple[Change, ...], Site]] = {}
        for changes in plans:
            if site := self._site(changes):
                keyed.setdefault(_key(site), (tuple(changes), site))
        new = {key: plan for key, plan in keyed.items() if key not in self._results}
        if optional:
            kept = max(0, int(self._budget / self._mean_effort()))
            self._over_budget.update(list(new)[kept:])
            new = dict(list(new.items())[:kept])
        self._simulate(new)
        return [self._case(*keyed[key]) for key in keyed if key in self._results]

    def confirm(self, cases: Iterable[Case]) -> bool:
        """Simulates the coarse ones again at the usual precision, whatever the budget. False if none was coarse."""
        coarse = {_key(case.site): case.scenario for case in cases if case.is_coarse}
        self._results.update(zip(coarse, self._cached.run(list(coarse.values())), strict=True))
        self._coarse -= coarse.keys()
        return bool(coarse)

    def latest(self, case: Case) -> Case:
        """With its most precise result so far."""
        return self._case(case.changes, case.site) if case.is_coarse else case

    def _case(self, changes: tuple[Change, ...], site: Site) -> Case:
        key = _key(site)
        return Case(changes, site, self._results[key], self._aim, is_coarse=key in self._coarse)

    def _site(self, changes: Sequence[Change]) -> Site | None:
        try:
            return Site(override(self._scenario, merged(changes)))
        except InputError:
            return None

    def _simulate(self, new: dict[str, tuple[tuple[Change, ...], Site]]) -> None:
        """Costly scenarios are simulated coarsely, and again only where that leaves a gain in doubt."""
        results = self._first_pass.run([site.scenario for _, site in new.values()])
        for (key, (changes, site)), result in zip(new.items(), results, strict=True):
            if self._first_pass is not self._cached:
                self._results[key] = result
                self._coarse.add(key)
                case = self._case(changes, site)
                if Gain(self._before(changes), case).may_pay or self._makes_close_call(result):
                    self.confirm([case])
            elif self._makes_close_call(result):
                self._results[key] = self._cached.settle(site.scenario, result)
            else:
                self._results[key] = result
        self._efforts += map(_effort, results)
        self._budget -= sum(map(_effort, results))

    def _before(self, changes: tuple[Change, ...]) -> Case:
        """The case that the last of some changes was made to, if that was simulated."""
        site = self._site(changes[:-1])
        result = self._results.get(_key(site)) if site else None
        return Case(changes[:-1], site, result, self._aim) if site and result else self.base

    def _makes_close_call(self, result: Result) -> bool:
        """Whether a change has moved a target until it is too close to call. One that it leaves so does not count."""
        before = by_check(self.base.result.targets)
        return any(
            new.is_close
            and (old := before.get(check))
            and abs(new.actual - old.actual) > new.uncertainty + old.uncertainty
            for check, new in by_check(result.targets).items()
        )

    def _mean_effort(self) -> float:
        return fmean(self._efforts)


def _key(site: Site) -> str:
    """Includes the defaults, so that undoing a change gives the key of a scenario that was simulated already."""
    return site.scenario.model_dump_json()


def _effort(result: Result) -> float:
    return max(_LEAST_EFFORT, result.steps)
