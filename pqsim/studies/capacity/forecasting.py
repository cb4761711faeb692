"""The month in which growth first breaks each target, and the upgrades that put that off."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.growth import Growth
from pqsim.studies.capacity.threshold_search import ThresholdSearch
from pqsim.studies.capacity.trials import NO_ROOM, Trial, lack_of_room
from pqsim.studies.capacity.upgrades import Upgrade, upgrades
from pqsim.studies.measures import DONE
from pqsim.studies.pricing import cost
from pqsim.studies.running.cached_executor import CachedExecutor
from pqsim.studies.running.executor import Executor

_STRIDE_MONTHS = 6

Check = tuple[str, str]
"""A target's job and measure."""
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
    """The first in which it fails or is within the uncertainty of failing."""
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

    @property
    def first(self) -> Event | None:
        return next((event for event in self.events if event.month is not None), None)


def forecast(scenario: Scenario, growth: Growth, horizon_months: int, executor: Executor) -> Forecast:
    cost(scenario)  # faulty prices are better refused now than after the simulations
    cached, at = CachedExecutor(executor, horizon_months + 1), partial(growth.after, scenario)
    search = ThresholdSearch(at, lambda month: month + _STRIDE_MONTHS, cached)
    checks = [(target.job, target.measure) for target in search.visit([0])[0].targets]
    full_month = _end_of_space(at, horizon_months)
    last_month = horizon_months if full_month is None else full_month - 1
    ranges = [partial(_used, check, doubt) for check in checks or [WORK] for doubt in (1, -1)]
    search.find(ranges, 0, last_month, recheck=False)
    while months := list(_hiding_spills(search.trials)):
        search.visit(months)
    # Once every target is surely missed, there is nothing more to learn.
    search.find([partial(_used, check, 0) for check in (*checks, WORK)], 0, max(search.trials))
    search.visit([] if full_month is None else [full_month])
    events = [
        Event(check, *(search.first(partial(_used, check, doubt)) for doubt in (0, 1, -1)))
        for check in (*checks, WORK, SPACE)
    ]
    events.sort(key=lambda event: horizon_months + 1 if event.month is None else event.month)
    month = events[0].month
    remedies = [] if month is None else upgrades(scenario, growth, month, horizon_months, cached)
    return Forecast(growth, horizon_months, search.trials, events, remedies, len(cached))


def spills(trial: Trial) -> dict[tuple[str, str], int]:
    """The passes of each statement's step that spills."""
    return {(s.statement, s.step): s.passes for s in trial.result.spills} if trial.result else {}


def _used(check: Check, doubt: int, trial: Trial) -> float:
    """A gauge for one check, with `doubt` times its uncertainty added."""
    for target in trial.targets:
        if (target.job, target.measure) == check:
            return 1 - target.margin + doubt * target.uncertainty / (target.limit or 1) if target.sound else math.inf
    broken = {NO_ROOM: SPACE, DONE: None}.get(trial.status, WORK)
    return math.inf if check == broken else 0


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
