"""The month in which growth first breaks each target, and the upgrades that put that off."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from pqsim.spec.errors import InputError
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.advice.change import Change, merged
from pqsim.studies.advice.change_runner import ChangeRunner
from pqsim.studies.advice.generators.placement import unlimited
from pqsim.studies.advice.generators.purchases import more_disks
from pqsim.studies.advice.search import remedies
from pqsim.studies.capacity.growth import Growth
from pqsim.studies.capacity.threshold_search import Gauge, ThresholdSearch
from pqsim.studies.capacity.trials import NO_ROOM, Trial, lack_of_room, share_used, sketch_bias, spills, tried, used
from pqsim.studies.measures import DONE, Check, by_check
from pqsim.studies.pricing import cost, extra_cost
from pqsim.studies.running.executor import CachedExecutor, Executor

_EXPECTED_SIMULATIONS = 10
_SURE_MONTHS = 3  # that may be too close to call before the first failure is sought more precisely
_CLOSE_LOOK_MONTHS = 6  # between points of the curve, where simulations are cheap

WORK = ("", "work")
"""The check that all the work gets done, without an ORA- error or an overload. It is treated like a target."""
SPACE = ("", "space")
"""The check that the tables and indexes fit."""


@dataclass(frozen=True)
class Event:
    """When a check first fails. A month of None is past the horizon, or past the last month that can be judged."""

    check: Check
    month: int | None
    earliest_month: int | None
    """The first in which it fails or is too close to call."""
    latest_month: int | None
    """The first in which it fails beyond the uncertainty."""


@dataclass(frozen=True)
class Upgrade:
    changes: Sequence[Change]
    """A purchase comes after the free changes, if there are any."""
    month: int | None
    """When a target is first missed with this upgrade; None if never, within the horizon."""
    extra_cost: float | None
    """None unless all that is bought has a price."""
    is_rough: bool
    """Whether its month comes from sketches."""
    cures: str
    """The failure of work that it ends in the month of the first failure, such as an ORA- code; or else empty."""

    @property
    def is_free(self) -> bool:
        return all(change.price == "free" for change in self.changes)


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
    """Rough simulations, which screened the upgrades. They are not counted in `simulations`."""

    @property
    def first(self) -> Event | None:
        return next((event for event in self.events if event.month is not None), None)

    @property
    def broken_month(self) -> int | None:
        """The first in which work fails or the data does not fit. No target can be judged from then on."""
        return _broken_month(self.months)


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
        _fill_in_curve(search, leading, last_month)
    if today.met:
        search.refine(used, 0, last_month, _SURE_MONTHS)
    search.find(leading, 0, last_month)
    # Once every target is missed, there is nothing more to learn.
    search.find([gauges[WORK]], 0, max(search.trials))
    search.visit([] if full_month is None else [full_month])
    events = [_event(search, check, last_month) for check in gauges]
    events.sort(key=lambda event: horizon_months + 1 if event.month is None else event.month)
    month = events[0].month
    found = [] if month is None else upgrades(scenario, growth, search.trials, month, horizon_months, cached)
    return Forecast(
        growth, horizon_months, search.trials, events, found, len(cached) - cached.sketches, cached.sketches
    )


def _fill_in_curve(search: ThresholdSearch, gauges: Sequence[Gauge], last_month: int) -> None:
    """Fills in the curve, and finds the very months in which spills start."""
    search.find(gauges, 0, last_month, thorough=True)
    while True:
        broken = _broken_month(search.trials)
        curve = {month: trial for month, trial in search.trials.items() if broken is None or month <= broken}
        if not (months := [*_where_spills_start(curve), *_in_long_gaps(curve)]):
            return
        search.visit(months)


def _used(check: Check, trial: Trial, error_bars: int) -> float:
    """A gauge for one check. A target's also fails where work does, so that the search goes no further."""
    if check in (WORK, SPACE):
        broken = {NO_ROOM: SPACE, DONE: None}.get(trial.status, WORK)
        return math.inf if check == broken else 0
    return share_used(by_check(trial.targets)[check], error_bars) if trial.status == DONE else math.inf


def _event(search: ThresholdSearch, check: Check, last_month: int) -> Event:
    """Failed work misses its own job's targets. Of the other jobs' it says nothing."""
    month, earliest, latest = search.crossing(partial(_used, check), 0, last_month)
    broken = _broken_month(search.trials)
    if broken is None or check in (WORK, SPACE):
        return Event(check, month, earliest, latest)
    target = by_check(search.trials[broken].targets).get(check)
    if target and not target.sound:
        return Event(check, month, earliest, latest)
    return Event(check, *(None if each == broken else each for each in (month, earliest, latest)))


def _broken_month(months: Mapping[int, Trial]) -> int | None:
    return next((month for month, trial in months.items() if trial.status != DONE), None)


def _in_long_gaps(months: Iterable[int]) -> Iterator[int]:
    return ((low + high) // 2 for low, high in pairwise(months) if high - low > _CLOSE_LOOK_MONTHS)


def _where_spills_start(months: dict[int, Trial]) -> Iterator[int]:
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


def upgrades(
    scenario: Scenario,
    growth: Growth,
    months: Mapping[int, Trial],
    month: int,
    horizon_months: int,
    cached: CachedExecutor,
) -> list[Upgrade]:
    """For a scenario that first fails in `month`: the longest lasting first, then the cheapest, then the simplest.

    There are dozens of changes to try, so costly scenarios are only sketched. Only a trial that did its work shows the
    sketches' bias: the last month that did or, if none did, the upgrade's own first.
    """
    found = []
    failure = months[month]
    last_done = [trial for each, trial in months.items() if each <= month and trial.status == DONE][-1:]
    is_rough = all(sketch_bias(trial, cached) for trial in (failure, *last_done))
    for changes in _remedies(partial(growth.after, scenario), month, cached, is_rough):
        try:
            upgraded = override(scenario, {"variants": None, **merged(changes)})
            then = growth.after(upgraded, month)
            bias = sketch_bias((last_done or tried(cached, [then]))[0], cached) if is_rough else None
            lasts_to = first_failure(upgraded, growth, month, horizon_months, cached, bias)
        except InputError:
            continue  # it would pass a limit of what a scenario can describe
        (first,) = tried(cached.sketching() if bias else cached, [then])  # from the cache
        cures = failure.status if failure.status != DONE and first.status == DONE else ""
        if cures or lasts_to != month or not bias:  # sketches are too rough to show a gain of less than a month
            found.append(Upgrade(changes, lasts_to, extra_cost(scenario, upgraded), bool(bias), cures))
        if found and found[-1].is_free and found[-1].month is None:
            break  # nothing need be bought
    return sorted(found, key=_rank)


def first_failure(
    scenario: Scenario, growth: Growth, start: int, end: int, cached: CachedExecutor, bias: float | None
) -> int | None:
    """The first month from `start` to `end` that misses a target. Given their `bias`, it is sought by sketches."""
    search = growth.search(scenario, end, cached.sketching() if bias else cached)

    def corrected(trial: Trial, error_bars: int) -> float:
        return (bias or 1) * used(trial, error_bars)

    if bias:
        return search.estimate(corrected, start, end)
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
        runner = ChangeRunner(at(month), cached.sketching() if rough else cached, aim="margin")
        yield from (gain.after.changes for gain in remedies(runner, is_brief=rough))
    elif month:
        # What does not fit cannot be simulated, so there is no advice for it.
        case = ChangeRunner(at(0), cached).base
        holding = dict.fromkeys(segment.tablespace for segment in case.segments)
        free = [change for name in holding for change in unlimited(case, name)]
        if free:
            yield free
        yield from ([*free, more_disks(case, group)] for group in dict.fromkeys(map(case.site.layout.group, holding)))
