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
from pqsim.studies.capacity.trials import Trial, lack_of_room, tried, used
from pqsim.studies.pricing import extra_cost
from pqsim.studies.running.cached_executor import CachedExecutor

_MOST_BIAS = 1.5  # the ratio between a sketch and its full simulation, past which sketches are not used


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

    There are dozens of changes to try, so costly scenarios are only sketched, with one full simulation an upgrade.
    """
    found = []
    rough = failure.is_costly and tried(cached.sketching(), [failure.scenario])[0].status == failure.status
    for changes in _remedies(partial(growth.after, scenario), month, cached.sketching() if rough else cached):
        try:
            upgraded = override(scenario, {"variants": None, **merged(changes)})
            lasts_to = first_failure(upgraded, growth, month, horizon_months, cached, rough)
        except InputError:
            continue  # it would pass a limit of what a scenario can describe
        found.append(Upgrade(changes, lasts_to, extra_cost(scenario, upgraded)))
        if found[-1].is_free and found[-1].month is None:
            break  # nothing need be bought
    return sorted(found, key=_rank)


def first_failure(
    scenario: Scenario, growth: Growth, start: int, end: int, cached: CachedExecutor, rough: bool
) -> int | None:
    """The first month from `start` to `end` in which a target is missed. If `rough`, it is sought by sketches."""
    sketches = growth.search(scenario, end, cached.sketching()) if rough else None
    return _first_failure(growth.search(scenario, end, cached), sketches, start, end)


def _first_failure(search: ThresholdSearch, sketches: ThresholdSearch | None, start: int, end: int) -> int | None:
    """By sketches if there are any, corrected by their bias in the last month that they pass."""
    if sketches:
        month = _first_failure(sketches, None, start, end)
        anchor = max((each for each in sketches.trials if month is None or each < month), default=start)
        sketched, full = used(sketches.trials[anchor]), used(search.visit([anchor])[0])
        if sketched / _MOST_BIAS <= full <= sketched * _MOST_BIAS < math.inf:
            bias = full / sketched if sketched else 1

            def corrected(trial: Trial, doubt: int) -> float:
                return bias * used(trial, doubt)

            sketches.find([corrected], start, end)
            return sketches.first(corrected, start)
    search.find([used], start, end)
    return search.first(used, start)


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
