"""The month in which growth first breaks each target, and the upgrades that put that off."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pqsim.spec.errors import InputError, quoted, unknown
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.ladder import SPACE, WORK, Check, Ladder, failures
from pqsim.studies.capacity.scaling import is_load, scaled
from pqsim.studies.capacity.trials import NO_ROOM, Trial, lack_of_room
from pqsim.studies.capacity.upgrades import Upgrade, upgrades
from pqsim.studies.pricing import cost
from pqsim.studies.running.bench import Bench
from pqsim.studies.running.executor import Executor

_STRIDE_MONTHS = 6
_MONTHS_IN = {"week": 12 / 52, "month": 1, "quarter": 3, "year": 12}
_RATE = re.compile(rf"([-+]?\d{{1,4}}(?:\.\d+)?) ?% ?(?:/|a |per ) ?({'|'.join(_MONTHS_IN)})", re.IGNORECASE)
_MOST_A_MONTH = 2.0


@dataclass(frozen=True)
class Growth:
    """What each table's size and each job's load is multiplied by in a month."""

    tables: dict[str, float]
    jobs: dict[str, float]

    def after(self, scenario: Scenario, months: int) -> Scenario:
        tables, jobs = ({name: factor**months for name, factor in each.items()} for each in (self.tables, self.jobs))
        return scaled(scenario, tables, jobs)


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


def read_growth(scenario: Scenario, texts: Sequence[str]) -> Growth:
    """From `RATE` or `WHAT=RATE`. A rate for one table or job wins over that for all `data` or all `load`."""
    tables, jobs = scenario.database.tables, scenario.workload
    subjects: dict[str, tuple[list[str], list[str]]] = {name: ([], [name]) for name in jobs}
    subjects |= {name: ([name], []) for name in tables}
    subjects |= {f"tables.{name}": ([name], []) for name in tables} | {f"jobs.{name}": ([], [name]) for name in jobs}
    overall = {"data": (list(tables), []), "load": ([], [name for name, job in jobs.items() if is_load(job)])}
    subjects |= overall
    growth, given = Growth({}, {}), [text.rpartition("=") for text in texts]
    for what, _, rate in sorted(given, key=lambda parts: (parts[0].strip() or "data") not in overall):
        what = what.strip() or "data"
        if what not in subjects:
            raise InputError(f"--growth: {unknown('table or job', what, [*overall, *tables, *jobs])}")
        if what in tables and what in jobs:
            raise InputError(f"--growth: {quoted(what)} is both a table and a job; write tables.{what} or jobs.{what}")
        if not any(subjects[what]):
            raise InputError(f"--growth: the scenario has no {what} to grow; name a table or a job")
        for factors, names in zip((growth.tables, growth.jobs), subjects[what], strict=True):
            factors.update(dict.fromkeys(names, _monthly_factor(rate.strip())))
    return growth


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
    remedies = [] if month is None else upgrades(scenario, growth.after, month, horizon_months, bench)
    return Forecast(growth, horizon_months, ladder.rungs, events, remedies, len(bench))


def _monthly_factor(text: str) -> float:
    if not (match := _RATE.fullmatch(text)):
        raise InputError(f"--growth: {quoted(text)} is not a rate of growth: write it like 3%/month or 40%/year")
    factor: float = max(0, 1 + float(match[1]) / 100) ** (1 / _MONTHS_IN[match[2].lower()])
    if not 1 / _MOST_A_MONTH <= factor <= _MOST_A_MONTH:
        raise InputError(f"--growth: {quoted(text)} more than doubles or halves in a month")
    return factor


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
