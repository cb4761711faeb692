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
from pqsim.studies.capacity.threshold_search import ThresholdSearch
from pqsim.studies.capacity.trials import lack_of_room, used
from pqsim.studies.pricing import extra_cost
from pqsim.studies.running.cached_executor import CachedExecutor

_STRIDE_MONTHS = 12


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
    scenario: Scenario, growth: Growth, month: int, horizon_months: int, cached: CachedExecutor
) -> list[Upgrade]:
    """For a scenario that first fails in `month`: the longest lasting first, then the cheapest, then the simplest."""
    found = []
    for changes in _remedies(partial(growth.after, scenario), month, cached):
        try:
            upgraded = override(scenario, {"variants": None, **merged(changes)})
            search = ThresholdSearch(partial(growth.after, upgraded), lambda step: step + _STRIDE_MONTHS, cached)
            search.find([used], month, horizon_months, recheck=False)
        except InputError:
            continue  # it would pass a limit of what a scenario can describe
        found.append(Upgrade(changes, search.first(used), extra_cost(scenario, upgraded)))
        if found[-1].is_free and found[-1].month is None:
            break  # nothing need be bought
    return sorted(found, key=_rank)


def _rank(upgrade: Upgrade) -> tuple[float, float, int]:
    months, cost = (math.inf if each is None else each for each in (upgrade.month, upgrade.extra_cost))
    return -months, cost, len(upgrade.changes)


def _remedies(at: Callable[[int], Scenario], month: int, cached: CachedExecutor) -> Iterator[Sequence[Change]]:
    """The free changes together, and then each purchase on top of them."""
    if not lack_of_room(at(month)):
        yield from (gain.after.changes for gain in remedies(Trials(at(month), cached, aim="margin")))
    elif month:
        # What does not fit cannot be simulated, so there is no advice for it.
        case = Trials(at(0), cached).base
        holding = dict.fromkeys(segment.tablespace for segment in case.segments)
        free = [change for name in holding for change in unlimited(case, name)]
        if free:
            yield free
        yield from ([*free, more_disks(case, group)] for group in dict.fromkeys(map(case.site.layout.group, holding)))
