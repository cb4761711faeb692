"""The month in which growth first breaks each target, and the upgrades that put that off."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.growth import Growth
from pqsim.studies.capacity.ladder import SPACE, WORK, Check, Ladder, failures
from pqsim.studies.capacity.trials import NO_ROOM, Trial, lack_of_room
from pqsim.studies.capacity.upgrades import Upgrade, upgrades
from pqsim.studies.pricing import cost
from pqsim.studies.running.bench import Bench
from pqsim.studies.running.executor import Executor

_STRIDE_MONTHS = 6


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
    bench = Bench(executor, horizon_months + 1)
    ladder = Ladder(partial(growth.after, scenario), bench)
    checks = [(target.job, target.measure) for target in ladder.visit([0])[0].targets]
    ladder.climb([*range(0, horizon_months, _STRIDE_MONTHS), horizon_months], lambda trial: _is_lost(trial, checks))
    if ladder.first(lambda trial: trial.status == NO_ROOM) is None:
        _find_end_of_space(ladder, horizon_months)
    events = [_event(ladder, check) for check in (*checks, WORK, SPACE)]
    events.sort(key=lambda event: horizon_months + 1 if event.month is None else event.month)
    month = events[0].month
    remedies = [] if month is None else upgrades(scenario, growth, month, horizon_months, bench)
    return Forecast(growth, horizon_months, ladder.rungs, events, remedies, len(bench))


def _is_lost(trial: Trial, checks: Sequence[Check]) -> bool:
    """Whether there is nothing more to learn by simulating: there is no room, or every target is surely missed."""
    all_missed = bool(checks) and not any(target.met or target.is_close for target in trial.targets)
    return trial.status == NO_ROOM or all_missed or (not checks and WORK in failures(trial))


def _find_end_of_space(ladder: Ladder, horizon_months: int) -> None:
    """Space can be checked without simulating, so it is followed to the horizon."""
    for month in range(max(ladder.rungs) + 1, horizon_months + 1):
        try:
            if lack_of_room(ladder.at(month)):
                ladder.visit([month])
                return
        except InputError:
            return  # the load has outgrown what a scenario can describe, long after the last target was missed


def _event(ladder: Ladder, check: Check) -> Event:
    def is_close(trial: Trial) -> bool:
        return any((t.job, t.measure) == check and t.is_close for t in trial.targets)

    return Event(
        check,
        ladder.first(lambda trial: check in failures(trial)),
        ladder.first(lambda trial: check in failures(trial) or is_close(trial)),
        ladder.first(lambda trial: check in failures(trial) and not is_close(trial)),
    )
