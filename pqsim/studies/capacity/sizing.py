"""The cheapest option that meets the targets.

More hardware or DOP can be worse, so no trend is assumed. Options are taken cheapest first, and one is passed over only
if its data does not fit, its work cannot be done in time, or it only adds idle parts to one that missed by far.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, groupby

from pqsim.spec.errors import DoesNotFit, invalid
from pqsim.spec.scenario import Scenario
from pqsim.studies.bad_days import bad_days
from pqsim.studies.capacity.bounds import Bound, tightest_bound
from pqsim.studies.capacity.idle_parts import Build, bound_from, build_of
from pqsim.studies.capacity.trials import Trial, require_targets, tried
from pqsim.studies.grid.axes import Axis
from pqsim.studies.grid.points import Settings, blaming, variations
from pqsim.studies.pricing import cost, is_priced, items
from pqsim.studies.ranking import MATERIAL_SHARE
from pqsim.studies.running.bench import Bench
from pqsim.studies.running.executor import Executor

SEEDS = 3
_BATCH = 4  # simulated together; fixed, so that --jobs changes nothing
_SPARE_SHARE = 0.2  # of the options: simulations that the answer does not need stop here
_LEAST_SPARE = 24
_RUNNERS_UP = 2
_FRONTIER_POINTS = 4


@dataclass(eq=False)
class Option:
    """A configuration, and what has been found out about it."""

    settings: Settings
    scenario: Scenario
    cost: float
    screening: Bound | Trial | None
    """What is known without simulating: its tightest bound, or the trial that finds no room."""
    same_as: "Option | None" = None
    """The simulated option that its bound comes from, if it only adds idle parts to one."""
    trial: Trial | None = None
    """On a normal day."""
    bad_days: dict[str, Trial] = field(default_factory=dict)
    """As far as the first that it fails."""
    reruns: list[Trial] = field(default_factory=list)
    """Its tightest day, on other seeds."""

    @cached_property
    def build(self) -> Build:
        return build_of(self.scenario)

    @property
    def hope(self) -> float:
        """The most margin that it could have."""
        return self.screening.margin if self.screening else 1

    @property
    def worst(self) -> tuple[str, Trial]:
        """Its tightest day, a normal one having no name. It must have been simulated."""
        assert self.trial
        return min({"": self.trial, **self.bad_days}.items(), key=lambda day: (day[1].met, day[1].margin))

    @property
    def margin(self) -> float:
        return self.worst[1].margin

    @property
    def met(self) -> bool:
        return bool(self.trial) and self.worst[1].met

    @property
    def dop(self) -> int:
        """The highest that a statement asks for. It must have been simulated."""
        assert self.trial
        return max((e.requested_dop for e in self.trial.result.executions), default=1) if self.trial.result else 1

    def beats(self, other: "Option") -> bool:
        """Whether it uses materially less of its tightest target."""
        return (1 - self.margin) * (1 + MATERIAL_SHARE) < 1 - other.margin

    @property
    def is_confirmed(self) -> bool:
        """Whether it meets the targets by more than the uncertainty, and on every seed."""
        return self.met and not self.worst[1].is_close and len(self.reruns) > 0 and all(t.met for t in self.reruns)


@dataclass(frozen=True)
class Sizing:
    options: list[Option]
    """Cheapest first."""
    best: Option | None
    """Of the cheapest that meet the targets, the one with most margin, or with as good a one at a lower DOP."""
    safe: Option | None
    """The cheapest found that is confirmed: `best` itself, unless that is a close call."""
    simulations: int

    @property
    def simulated(self) -> list[Option]:
        return [option for option in self.options if option.trial]

    @property
    def closest(self) -> Option | None:
        return max(self.simulated, key=lambda option: option.margin, default=None)

    @property
    def runners_up(self) -> list[Option]:
        """The best found on each other machine that meets the targets."""
        met = sorted((o for o in self.options if o.met), key=lambda o: (o.cost, o is not self.best, -o.margin))
        return [option for option in one_a_machine(met) if option is not self.best]

    @property
    def adds_unused_disks(self) -> bool:
        """Whether options with the same tablespaces differ in disks that none of those lies on."""
        layouts: dict[str, set[int]] = {}
        for option in self.options:
            layout = option.scenario.database.model_dump_json(include={"tablespaces"})
            layouts.setdefault(layout, set()).add(_unused_disks(option.scenario))
        return any(len(counts) > 1 for counts in layouts.values())

    @property
    def cheaper(self) -> list[Option]:
        """Every option that costs less than the best, or all if none is best. None of them meets the targets."""
        return [option for option in self.options if not self.best or option.cost < self.best.cost]

    @property
    def frontier(self) -> list[Option]:
        """The simulated options that beat all that cost no more."""
        found: list[Option] = []
        for option in sorted(self.simulated, key=lambda o: (o.cost, o is not self.best, -o.margin)):
            if (option.beats(found[-1]) or option is self.best) if found else math.isfinite(option.margin):
                found.append(option)
        return found


def one_a_machine(options: Iterable[Option]) -> list[Option]:
    """The first with each set of hardware."""
    firsts: dict[str, Option] = {}
    for option in options:
        firsts.setdefault(option.scenario.hardware.model_dump_json(), option)
    return list(firsts.values())


def list_options(
    scenario: Scenario, axes: Iterable[Axis], grow: Callable[[Scenario], Scenario] = lambda scenario: scenario
) -> list[Option]:
    """Every combination, once grown, cheapest first. Each must have targets, and what varies a price."""
    options = [_option(settings, grow(each)) for settings, each in variations(scenario, axes)]
    _require_prices(options)
    return sorted(options, key=lambda option: option.cost)


def size(options: list[Option], executor: Executor, on_bad_days: bool = False) -> Sizing:
    """With `on_bad_days`, an option must also meet its targets with any one of its parts failing."""
    search = _Search(options, Bench(executor, len(options)), on_bad_days)
    best = safe = search.cheapest(options)
    if best is None:
        search.closest()
    else:
        search.confirm(best)
        if not best.is_confirmed:
            safe = search.safe(best)
        search.explore(best)
    return Sizing(options, best, safe, len(search.bench))


class _Search:
    def __init__(self, options: list[Option], bench: Bench, on_bad_days: bool) -> None:
        self._options, self.bench, self._on_bad_days = options, bench, on_bad_days

    def cheapest(self, options: Sequence[Option], go_on: Callable[[], bool] = lambda: True) -> Option | None:
        """At one cost, the most hopeful go first, and the rest only while they could have more margin."""
        for _, same_cost in groupby(options, key=lambda option: option.cost):
            waiting, best = sorted(same_cost, key=lambda option: -option.hope), None
            while waiting := [o for o in waiting if o.hope >= (best.margin if best else 0)]:
                if best and not self._has_spare():
                    break
                if not (best or go_on()):
                    return None
                batch, waiting = waiting[:_BATCH], waiting[_BATCH:]
                self._simulate(batch)
                best = max((o for o in [best, *batch] if o and o.met), key=lambda o: o.margin, default=None)
            if best:
                return _most_modest(best, options)
        return None

    def closest(self) -> None:
        """When none meets the targets, simulates those that could come nearer than any so far."""
        for option in sorted(self._options, key=lambda option: -option.hope):
            margins = [o.margin for o in self._options if o.trial]
            if isinstance(option.screening, Trial) or (
                margins and (option.hope <= max(margins) or not self._has_spare())
            ):
                break
            if not option.same_as:
                self._simulate([option])

    def confirm(self, option: Option) -> None:
        option.reruns = [tried(self.bench, [option.worst[1].scenario], later)[0] for later in range(1, SEEDS)]

    def safe(self, best: Option) -> Option | None:
        """A close call deserves an alternative even if the search has had its share of simulations."""
        most = len(self.bench) + _BATCH * SEEDS
        left = [option for option in self._options if option.cost >= best.cost and option is not best]
        while found := self.cheapest(left, lambda: self._has_spare() or len(self.bench) < most):
            if not found.worst[1].is_close:
                self.confirm(found)
                if found.is_confirmed:
                    return found
            left = [option for option in left if option.cost >= found.cost and option is not found]
        return None

    def explore(self, best: Option) -> None:
        """Spends spare simulations on what more money buys: a few of the most hopeful options, and the runners-up."""
        dearer = [option for option in self._options if option.cost > best.cost]
        for part in range(_FRONTIER_POINTS, 0, -1):
            affordable = dearer[: len(dearer) * part // _FRONTIER_POINTS]
            if affordable and self._has_spare() and (option := max(affordable, key=lambda o: o.hope)).hope >= 0:
                self._simulate([option])
        for _ in range(_RUNNERS_UP):
            if found := self.cheapest(dearer, self._has_spare):
                dearer = [option for option in dearer if option.cost > found.cost]

    def _has_spare(self) -> bool:
        return len(self.bench) < max(_LEAST_SPARE, _SPARE_SHARE * len(self._options))

    def _simulate(self, options: Sequence[Option]) -> None:
        new = [option for option in options if not option.trial]
        for option, trial in zip(new, tried(self.bench, [option.scenario for option in new]), strict=True):
            option.trial = trial
            if bound := bound_from(trial):
                self._rule_out(option, bound)
            for name, scenario in bad_days(option.scenario).items() if self._on_bad_days and option.met else ():
                if option.met:
                    (option.bad_days[name],) = tried(self.bench, [scenario])

    def _rule_out(self, missed: Option, bound: Bound) -> None:
        for option in self._options:
            if not option.trial and option.hope >= 0 and option.build.only_adds_to(missed.build):
                option.screening, option.same_as = bound, missed


def _most_modest(best: Option, options: Sequence[Option]) -> Option:
    """Of those as cheap and as good. Servers that gain nothing are better left to other work."""
    as_good = [option for option in options if option.cost == best.cost and option.met and not best.beats(option)]
    return min(as_good, key=lambda option: (option.worst[1].is_close, option.dop, -option.margin))


def _unused_disks(scenario: Scenario) -> int:
    storage = scenario.hardware.storage
    unused = {name: set(range(group.disks)) for name, group in storage.items()}
    for space in scenario.database.tablespaces.values():
        disks = unused[space.storage or next(iter(storage))]
        disks -= set(space.disks or disks)
    return sum(map(len, unused.values()))


def _option(settings: Settings, scenario: Scenario) -> Option:
    require_targets(scenario)
    paid = cost(scenario) or 0
    with blaming(settings):
        try:
            return Option(settings, scenario, paid, tightest_bound(scenario))
        except DoesNotFit as error:
            return Option(settings, scenario, paid, Trial(scenario, None, error.problem))


def _require_prices(options: Sequence[Option]) -> None:
    """Looks at options that differ in one setting. Nodes may be paid for through what is in them."""
    for key in options[0].settings:
        line = [o for o in options if {**o.settings, key: None} == {**options[0].settings, key: None}]
        for one, other in combinations([option.scenario for option in line[:100]], 2):
            ours, theirs = set(items(one.hardware)), set(items(other.hardware))
            changed = [(one, item) for item in ours - theirs] + [(other, item) for item in theirs - ours]
            unpriced = sorted((item.name, item.kind) for scenario, item in changed if not is_priced(scenario, item))
            if one.hardware.nodes != other.hardware.nodes:
                unpriced = [("nodes", "node")] * (len(unpriced) == len(changed))
            for name, kind in unpriced[:1]:
                problem = f"{key} varies the {name}, which have no price; give one, as in --set prices.{kind}=500"
                raise invalid(one, f"prices.{kind}", problem)
