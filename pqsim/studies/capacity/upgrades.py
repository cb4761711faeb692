"""What puts off a forecast's first failure: the advice for that month, each piece followed to its own."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from pqsim.spec.errors import InputError
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.advice.change import Change, merged
from pqsim.studies.advice.generators.purchases import more_disks
from pqsim.studies.advice.generators.storage import unlimited
from pqsim.studies.advice.search import remedies
from pqsim.studies.advice.trials import Trials
from pqsim.studies.capacity.growth import Growth
from pqsim.studies.capacity.trials import Trial, lack_of_room, sketch_bias, used
from pqsim.studies.pricing import extra_cost
from pqsim.studies.running.cached_executor import CachedExecutor


@dataclass(frozen=True)
class Upgrade:
    changes: Sequence[Change]
    """A purchase comes after the free changes, if there are any."""
    month: int | None
    """Of its first failure."""
    extra_cost: float | None
    """None unless all that is bought has a price."""

    @property
    def is_free(self) -> bool:
        return all(change.price == "free" for change in self.changes)


def upgrades(
    scenario: Scenario, growth: Growth, failure: Trial, month: int, horizon_months: int, cached: CachedExecutor
) -> list[Upgrade]:
    """For a scenario that first fails in `month`: the longest lasting first, then the cheapest, then the simplest.

    There are dozens of changes to try, so costly scenarios are only sketched.
    """
    found = []
    bias = sketch_bias(failure, cached)
    for changes in _remedies(partial(growth.after, scenario), month, cached, rough=bool(bias)):
        try:
            upgraded = override(scenario, {"variants": None, **merged(changes)})
            lasts_to = first_failure(upgraded, growth, month, horizon_months, cached, bias)
        except InputError:
            continue  # it would pass a limit of what a scenario can describe
        if lasts_to != month or not bias:  # sketches are too rough to show a gain of less than a month
            found.append(Upgrade(changes, lasts_to, extra_cost(scenario, upgraded)))
        if found and found[-1].is_free and found[-1].month is None:
            break  # nothing need be bought
    return sorted(found, key=_rank)


def first_failure(
    scenario: Scenario, growth: Growth, start: int, end: int, cached: CachedExecutor, bias: float | None
) -> int | None:
    """The first month from `start` to `end` that misses a target. Given their `bias`, it is sought by sketches."""
    search = growth.search(scenario, end, cached.sketching() if bias else cached)

    def corrected(trial: Trial, doubt: int) -> float:
        return (bias or 1) * used(trial, doubt)

    search.find([corrected], start, end)
    return search.first(corrected, start)


def _rank(upgrade: Upgrade) -> tuple[float, float, int]:
    months, cost = (math.inf if each is None else each for each in (upgrade.month, upgrade.extra_cost))
    return -months, cost, len(upgrade.changes)


def _remedies(
    at: Callable[[int], Scenario], month: int, cached: CachedExecutor, rough: bool
) -> Iterator[Sequence[Change]]:
    """The free changes together, and then each purchase on top of them."""
    if not lack_of_room(at(month)):
        trials = Trials(at(month), cached.sketching() if rough else cached, aim="margin")
        yield from (gain.after.changes for gain in remedies(trials, is_brief=rough))
    elif month:
        # What does not fit cannot be simulated, so there is no advice for it.
        case = Trials(at(0), cached).base
        holding = dict.fromkeys(segment.tablespace for segment in case.segments)
        free = [change for name in holding for change in unlimited(case, name)]
        if free:
            yield free
        yield from ([*free, more_disks(case, group)] for group in dict.fromkeys(map(case.site.layout.group, holding)))
