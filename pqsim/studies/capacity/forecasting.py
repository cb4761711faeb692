"""The month in which growth first breaks each target, and the upgrades that put that off."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.growth import Growth
from pqsim.studies.capacity.threshold_search import Gauge, ThresholdSearch
from pqsim.studies.capacity.trials import NO_ROOM, Trial, lack_of_room, share_used, used
from pqsim.studies.capacity.upgrades import Upgrade, upgrades
from pqsim.studies.measures import DONE, Check, by_check
from pqsim.studies.pricing import cost
from pqsim.studies.running.cached_executor import CachedExecutor
from pqsim.studies.running.executor import Executor

_EXPECTED_SIMULATIONS = 10
_SURE_MONTHS = 3  # that may be too close to call before the first failure is sought more precisely
_CLOSE_LOOK_MONTHS = 6  # between points of the curve, where simulations are cheap

WORK = ("", "work")
"""Stands beside the targets for getting all the work done, without an ORA- error or an overload."""
SPACE = ("", "space")
"""And for the tables and indexes fitting."""


@dataclass(frozen=True)
class Event:
    """When a check first fails. A month of None is past the horizon, or past the day that space runs out."""

    check: Check
    month: int | None
    earliest_month: int | None
    """The first in which it fails or is too close to call."""
    latest_month: int | None
    """The first in which it fails beyond the uncertainty."""


@dataclass(frozen=True)
class Forecast:
    growth: Growth
    horizon_months: int
    months: dict[int, Trial]
    events: list[Event]
    """Soonest first."""
    upgrades: list[Upgrade]
    """Longest lasting first, and then cheapest."""
    simulations: int
    sketches: int
    """Rough simulations besides, which sifted the upgrades."""

    @property
    def first(self) -> Event | None:
        return next((event for event in self.events if event.month is not None), None)


def forecast(scenario: Scenario, growth: Growth, horizon_months: int, executor: Executor) -> Forecast:
    cost(scenario)  # faulty prices are better refused now than after the simulations
    cached = CachedExecutor(executor, _EXPECTED_SIMULATIONS)
    search = growth.search(scenario, horizon_months, cached)
    today = search.settle(0)
    gauges = {check: partial(_used, check) for check in (*by_check(today.targets), WORK, SPACE)}
    full_month = _end_of_space(partial(growth.after, scenario), horizon_months)
    last_month = horizon_months if full_month is None else full_month - 1
    leading = [gauges[check] for check in by_check(today.targets) or [WORK]]
    search.find(leading, 0, last_month)
    if not today.is_costly:
        _look_closer(search, leading, last_month)
    if today.met:
        search.sharpen(used, 0, last_month, _SURE_MONTHS)
    search.find(leading, 0, last_month)
    # Once every target is missed, there is nothing more to learn.
    search.find([gauges[WORK]], 0, max(search.trials))
    search.visit([] if full_month is None else [full_month])
    events = [Event(check, *search.crossing(gauge, 0, last_month)) for check, gauge in gauges.items()]
    events.sort(key=lambda event: horizon_months + 1 if event.month is None else event.month)
    month = events[0].month
    remedies = [] if month is None else upgrades(scenario, growth, search.trials[month], month, horizon_months, cached)
    return Forecast(
        growth, horizon_months, search.trials, events, remedies, len(cached) - cached.sketches, cached.sketches
    )


def _look_closer(search: ThresholdSearch, gauges: Sequence[Gauge], last_month: int) -> None:
    """Fills in the curve, and finds the very months in which spills start."""
    search.find(gauges, 0, last_month, thorough=True)
    while months := [*_hiding_spills(search.trials), *_in_long_gaps(search.trials)]:
        search.visit(months)


def spills(trial: Trial) -> dict[tuple[str, str], int]:
    """The passes of each statement's step that spills."""
    return {(s.statement, s.step): s.passes for s in trial.result.spills} if trial.result else {}


def _used(check: Check, trial: Trial, doubt: int) -> float:
    """A gauge for one check."""
    if target := by_check(trial.targets).get(check):
        return share_used(target, doubt)
    broken = {NO_ROOM: SPACE, DONE: None}.get(trial.status, WORK)
    return math.inf if check == broken else 0


def _in_long_gaps(months: Iterable[int]) -> Iterator[int]:
    return ((low + high) // 2 for low, high in pairwise(months) if high - low > _CLOSE_LOOK_MONTHS)


def _hiding_spills(months: dict[int, Trial]) -> Iterator[int]:
    """The middle of each gap in which a work area first spills, or first takes more passes."""
    most: dict[tuple[str, str], int] = {}
    for (low, below), (high, above) in pairwise(months.items()):
        most |= {step: max(passes, most.get(step, 0)) for step, passes in spills(below).items()}
        if high > low + 1 and any(passes > most.get(step, 0) for step, passes in spills(above).items()):
            yield (low + high) // 2


def _end_of_space(at: Callable[[int], Scenario], horizon_months: int) -> int | None:
    """The first month in which the data does not fit, which needs no simulation."""
    try:
        return next((month for month in range(horizon_months + 1) if lack_of_room(at(month))), None)
    except InputError:
        return None  # the load outgrows what a scenario can describe, usually long after the last target is missed
