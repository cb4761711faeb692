"""The rivals with their costs and verdicts, and the one to recommend."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Literal

from pqsim.model.result import Result
from pqsim.oracle.parameter_values import Settings
from pqsim.oracle.release import Release
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.configurations import Option, list_options
from pqsim.studies.capacity.forecasting import first_failure
from pqsim.studies.capacity.growth import is_load, read_growth
from pqsim.studies.capacity.sizing import Sizing, size
from pqsim.studies.capacity.trials import Trial, lack_of_room, sketch_bias, tried, used
from pqsim.studies.decision.doubts import Doubt, telling_doubt
from pqsim.studies.decision.shortlist import CURRENT, Shortlist
from pqsim.studies.decision.tuning import ABOUT_AS_QUICK, dop_factor, second_best, size_tuned, together, tuned_saving
from pqsim.studies.grid.experiment import Axis
from pqsim.studies.grid.points import RIVAL, Outcome, Point, lay_out
from pqsim.studies.grid.study import Study, run_study
from pqsim.studies.measures import MET
from pqsim.studies.pricing import bill, cost, is_licensable
from pqsim.studies.running.executor import CachedExecutor, Executor

HORIZON_MONTHS = 60
EXAMPLE_GROWTH = "2%/month"

Obstacle = Literal["memory", "licence", "space"]


@dataclass(frozen=True, eq=False)
class Rival:
    """A machine, in the best configuration that was found for it."""

    name: str
    option: Option
    is_priced: bool = True
    obstacle: Obstacle | None = None
    """What rules it out before any simulation."""

    @property
    def scenario(self) -> Scenario:
        return self.option.scenario

    @property
    def cost(self) -> float | None:
        return self.option.cost if self.is_priced and bill(self.scenario) else None

    @property
    def meets_targets(self) -> bool | None:
        """By the estimate, if it is close. None if the search had no need to find out."""
        if self.option.trial:
            return self.option.met
        return False if self.obstacle or self.option.is_ruled_out else None


@dataclass(frozen=True)
class Lifetime:
    """How long a choice goes on meeting the targets."""

    growth: Sequence[str]
    """As `--growth` takes it."""
    first_miss_month: int | None
    """None if it lasts to the horizon."""
    horizon_months: int


@dataclass(frozen=True)
class Decision:
    rivals: list[Rival]
    """Today's machine, and then the others from the cheapest."""
    shortlist: Shortlist | None = None
    """The machines as they were given, before any growth. None where the rivals are not machines."""
    must_move: bool = False
    """Whether today's machine is there only to be compared with."""
    months: int = 0
    """Of growth, that the rivals have had."""
    lifetime: Lifetime | None = None
    doubt: Doubt | None = None
    saving: Rival | None = None
    """A move that costs less than the choice, but needs higher DOPs or faster volumes."""
    fallback_name: str | None = None
    """If growth puts today's times out of reach, a move that is about as quick as staying put would be."""

    @property
    def targets_are_todays(self) -> bool:
        return bool(self.shortlist and self.shortlist.targets_are_todays)

    @property
    def current(self) -> Rival | None:
        return next((rival for rival in self.rivals if rival.name == CURRENT), None)

    @property
    def others(self) -> list[Rival]:
        return [rival for rival in self.rivals if rival.name != CURRENT]

    @property
    def has_targets(self) -> bool:
        return any(rival.option.trial.targets for rival in self.rivals if rival.option.trial)

    @property
    def best_move(self) -> Rival | None:
        return _cheapest(self.others) if self.has_targets else None

    @property
    def recommended(self) -> Rival | None:
        return _cheapest(self.others if self.must_move else self.rivals) if self.has_targets else None

    @property
    def choice(self) -> Rival | None:
        """The one that the page is about: a move if any will do."""
        return self.best_move or self.recommended

    @property
    def subject(self) -> Rival | None:
        """The choice or, failing one, what comes next."""
        return self.choice or self.fallback or self.nearest

    @property
    def fallback(self) -> Rival | None:
        return next((rival for rival in self.others if rival.name == self.fallback_name), None)

    @property
    def nearest(self) -> Rival | None:
        """If no move will do, the cheapest of those that come about as near as any."""
        simulated = [rival for rival in self.others if rival.option.trial]
        if not simulated or any(rival.meets_targets for rival in simulated):
            return None
        least_used = min(used(rival.option.worst) for rival in simulated)
        return next(rival for rival in simulated if used(rival.option.worst) <= ABOUT_AS_QUICK * least_used)


def obstacle(scenario: Scenario) -> Obstacle | None:
    settings = Settings(scenario, Release(scenario))
    if settings.sga_bytes >= settings.pages_above_bytes:
        return "memory"
    if scenario.prices.licences and not is_licensable(scenario):
        return "licence"
    return "space" if lack_of_room(scenario) else None


def among_outcomes(outcomes: Mapping[str, Outcome]) -> Decision:
    """Between points of a grid, by name."""
    rivals = [Rival(name, replace(_simulated(outcome), settings={})) for name, outcome in outcomes.items()]
    return Decision(sorted(rivals, key=lambda rival: rival.option.cost))


def compare_machines(
    shortlist: Shortlist, axes: Sequence[Axis], growth: Sequence[str], executor: Executor, by: str | None = None
) -> tuple[Study, Decision]:
    """Simulates every machine that could run at all. Today's evidently does."""
    read_growth(next(iter(shortlist.machines.values())), growth)  # a slip is better refused before the simulations
    shortlist = shortlist.with_targets(executor)
    feasible = {name: each for name, each in shortlist.scenarios.items() if name == CURRENT or not obstacle(each)}
    grid = lay_out(feasible or shortlist.scenarios, axes)
    study = run_study(grid, executor, by, contenders=partial(_contenders, shortlist))
    rivals = _rivals(shortlist, shortlist.scenarios, [_simulated(outcome) for outcome in study.outcomes])
    return study, _examined(Decision(rivals, shortlist), growth, CachedExecutor(executor))


def _contenders(shortlist: Shortlist, results: dict[Point, Result]) -> dict[Point, Result]:
    """The points that cost no more than a move which surely meets the targets. Today's times are met by today."""
    unpriced = shortlist.unpriced
    if shortlist.targets_are_todays:
        results = {point: result for point, result in results.items() if point.settings[RIVAL] != CURRENT}
    costs = {point: cost(point.scenario) or 0 for point in results}
    sure = [
        costs[point]
        for point, result in results.items()
        if point.settings[RIVAL] not in (CURRENT, *unpriced) and Trial(point.scenario, result).verdict == MET
    ]
    return {point: result for point, result in results.items() if costs[point] <= min(sure, default=math.inf)}


def size_one(
    shortlist: Shortlist, axes: Sequence[Axis], growth: Sequence[str], months: int, executor: Executor, bad_days: bool
) -> tuple[Sizing, bool]:
    """Among the configurations of a shortlist's one machine, for the data and load after so many months.

    Also gives whether the targets are today's times, because none was given.
    """
    shortlist = shortlist.with_targets(executor)
    (scenario,) = shortlist.machines.values()
    options = list_options(scenario, axes, partial(_grown, growth, months))
    return size(options, executor, bad_days), shortlist.targets_are_todays


def size_machines(
    shortlist: Shortlist, axes: Sequence[Axis], growth: Sequence[str], months: int, executor: Executor, bad_days: bool
) -> tuple[Sizing, Decision]:
    """The same among several machines. One that needs tuning is the answer only if none will do as it is."""
    read_growth(next(iter(shortlist.machines.values())), growth)
    shortlist = shortlist.with_targets(executor)
    grown = {name: _grown(growth, months, each) for name, each in shortlist.scenarios.items()}
    candidates = {name: grown[name] for name in shortlist.machines if not obstacle(grown[name])}
    # One without a price cannot be placed in the order, unless none has one.
    unpriced = shortlist.unpriced
    candidates = {name: each for name, each in candidates.items() if name not in unpriced} or candidates
    as_given = _cheapest_or_smallest(list_options(candidates, axes) if candidates else [], executor, bad_days)

    first = next(iter(shortlist.machines))
    factor = dop_factor(shortlist.machines[first], grown[first])
    sizing = as_given if as_given.best else together(as_given, size_tuned(as_given, factor, executor, bad_days))
    saving = tuned_saving(as_given, factor, executor, bad_days)

    cached = CachedExecutor(executor)
    options = list(sizing.options)
    fallback = None
    if CURRENT in grown:
        (staying,) = tried(cached, [grown[CURRENT]])
        options.append(Option({RIVAL: CURRENT}, staying.scenario, cost(staying.scenario) or 0, trial=staying))
        if months and shortlist.targets_are_todays and not (sizing.best or bad_days):
            fallback = second_best(staying, sizing.options, cached)
    rivals = _rivals(shortlist, grown, options, [sizing.best, fallback])
    decision = Decision(
        rivals,
        shortlist,
        must_move=True,
        months=months,
        saving=Rival(saving.settings[RIVAL], saving) if saving else None,
        fallback_name=fallback.settings[RIVAL] if fallback else None,
    )
    return sizing, _examined(decision, growth, cached)


def _cheapest_or_smallest(options: list[Option], executor: Executor, bad_days: bool) -> Sizing:
    """Where nothing has a price, those with the fewest cores go first, as they would need the fewest licences."""

    def cores(option: Option) -> int:
        return option.scenario.hardware.nodes * option.scenario.hardware.cpu.cores

    if any(option.cost for option in options):
        return size(options, executor, bad_days)
    sizing = size([], executor)
    for _, alike in groupby(sorted(options, key=cores), key=cores):
        sizing = together(sizing, size(list(alike), executor, bad_days))
        if sizing.best:
            break
    return sizing


def _grown(growth: Sequence[str], months: int, scenario: Scenario) -> Scenario:
    return read_growth(scenario, growth).after(scenario, months) if months else scenario


def _simulated(outcome: Outcome) -> Option:
    trial = Trial(outcome.scenario, outcome.result)
    return Option(outcome.settings, outcome.scenario, cost(outcome.scenario) or 0, trial=trial)


def _rivals(
    shortlist: Shortlist,
    scenarios: Mapping[str, Scenario],
    options: Sequence[Option],
    preferred: Collection[Option | None] = (),
) -> list[Rival]:
    def merit(option: Option) -> tuple[bool, bool, float, float]:
        """The cheapest that meets the targets, or else the one that comes nearest."""
        margin = option.margin if option.trial else -math.inf
        return option not in preferred, not option.met, option.cost if option.met else 0, -margin

    unpriced = shortlist.unpriced
    rivals = []
    for name, scenario in scenarios.items():
        if own := [option for option in options if option.settings[RIVAL] == name]:
            rivals.append(Rival(name, min(own, key=merit), name not in unpriced))
        else:
            untried = Option({RIVAL: name}, scenario, cost(scenario) or 0)
            rivals.append(Rival(name, untried, name not in unpriced, obstacle(scenario)))
    return sorted(rivals, key=lambda rival: (rival.name != CURRENT, not rival.is_priced, rival.option.cost))


def _cheapest(rivals: Iterable[Rival]) -> Rival | None:
    """Of those at one cost, today's machine, or else the one with most to spare."""
    meeting = [rival for rival in rivals if rival.meets_targets and rival.cost is not None]
    return min(meeting, key=lambda r: (r.option.cost, r.name != CURRENT, -r.option.margin), default=None)


def _examined(decision: Decision, growth: Sequence[str], cached: CachedExecutor) -> Decision:
    """With how long the choice lasts, and what could overturn it."""
    choice = decision.choice
    if choice is None or (choice.name == CURRENT and decision.targets_are_todays):
        return decision
    assert choice.option.trial
    growth = growth or _example_growth(choice.scenario)
    months = decision.months
    horizon_months = max(HORIZON_MONTHS, months + 12)
    rates = read_growth(choice.scenario, growth)
    bias = sketch_bias(choice.option.trial, cached)
    month = first_failure(choice.scenario, rates, 0, horizon_months - months, cached, bias)
    lifetime = Lifetime(growth, None if month is None else months + month, horizon_months) if growth else None
    cheaper = [r for r in decision.others if r.option.trial and r.is_priced and r.option.cost < choice.option.cost]
    nearest = max(cheaper, key=lambda rival: rival.option.margin, default=None)
    trials = {rival.name: rival.option.worst for rival in (choice, nearest) if rival}
    return replace(decision, lifetime=lifetime, doubt=telling_doubt(trials, decision.targets_are_todays, cached))


def _example_growth(scenario: Scenario) -> list[str]:
    grows = {"data": bool(scenario.database.tables), "load": any(map(is_load, scenario.workload.values()))}
    return [f"{what}={EXAMPLE_GROWTH}" for what, is_there in grows.items() if is_there]
