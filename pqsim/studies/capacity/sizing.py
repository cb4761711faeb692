"""The cheapest option that meets the targets.

This is branch and bound. More hardware or DOP can be worse, so no trend is assumed. Options are taken cheapest first,
and one is skipped only if its data does not fit, `bounds` shows that its work cannot be done in time, or `dominance`
rules it out by another's miss. If simulations are slow, each is first run coarsely, and no runners-up are sought.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from pqsim.spec.scenario import Scenario
from pqsim.studies.bad_days import bad_days
from pqsim.studies.capacity.bounds import Bound
from pqsim.studies.capacity.configurations import Option, neighbours, one_a_machine, with_leaner_volumes
from pqsim.studies.capacity.dominance import bound_from
from pqsim.studies.capacity.trials import Trial, has_steady_jobs, settled, tried, used
from pqsim.studies.grid.knife_edges import is_much_worse
from pqsim.studies.measures import MISSED
from pqsim.studies.ranking import Time
from pqsim.studies.running.executor import CachedExecutor, Executor

SEEDS = 3
_BATCH = 4  # simulated together; fixed, so that --jobs changes nothing
_BUDGET_SHARE = 0.2  # simulations for each option, past which no more go on runners-up and the frontier
_LEAST_BUDGET = 24
_RUNNERS_UP = 2
_FRONTIER_POINTS = 4
_MISSES_BEFORE_STRONGEST = 3
_CLEAR_MISS = 1.1  # times a target, beyond the uncertainty: more than a lower default DOP is likely to win back


@dataclass(frozen=True)
class Sizing:
    options: list[Option]
    """Cheapest first."""
    best: Option | None
    """The cheapest that meets the targets. Ties go to the largest margin and, if that is alike, the lowest DOP."""
    safe: Option | None
    """The cheapest found that is confirmed: `best` itself, unless that is a close call."""
    simulations: int

    @property
    def simulated(self) -> list[Option]:
        return [option for option in self.options if option.trial]

    @property
    def closest(self) -> Option | None:
        """The simulated option with the best margin. Those that got as far as the bad days come first."""
        return max(self.simulated, key=lambda option: (bool(option.bad_days), option.margin), default=None)

    @property
    def runners_up(self) -> list[Option]:
        """The best found on each other machine that meets the targets."""
        met = sorted((o for o in self.options if o.met), key=lambda o: (o.cost, o is not self.best, -o.margin))
        return [option for option in one_a_machine(met) if option is not self.best]

    @property
    def knife_edge(self) -> Option | None:
        """A simulated neighbour of the best that is much worse than so small a change would explain."""
        if self.best is None or self.best.trial is None:
            return None
        ours = _share_used(self.best.trial)
        for option, step in neighbours(self.best, self.options).items():
            if ours and option.trial and option.trial.result and is_much_worse(ours, _share_used(option.trial), step):
                return option
        return None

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


def size(options: list[Option], executor: Executor, on_bad_days: bool = False) -> Sizing:
    """With `on_bad_days`, an option must also meet its targets with any one of its parts failing."""
    search = _Search(options, CachedExecutor(executor, len(options)), on_bad_days)
    best = search.cheapest(options)
    safe = None
    if best is None:
        search.closest()
    else:
        best = search.cut_back_volumes(best)
        search.confirm(best)
        safe = best if best.is_confirmed else search.safe(best)
        search.explore(best)
    return Sizing(search.options, best, safe, len(search.cached))


class _Search:
    def __init__(self, options: list[Option], cached: CachedExecutor, on_bad_days: bool) -> None:
        self.options = options
        self.cached = cached
        self._on_bad_days = on_bad_days
        self._is_costly = any(has_steady_jobs(option.scenario) for option in options[:1])
        self._is_deciding = True

    def cheapest(self, options: Sequence[Option], go_on: Callable[[], bool] = lambda: True) -> Option | None:
        """Among options of equal cost, the best bounds go first, and the rest only if they could have more margin."""
        for _, same_cost in groupby(options, key=lambda option: option.cost):
            waiting = sorted(same_cost, key=lambda option: -option.best_possible_margin)
            best = None
            while waiting := [o for o in waiting if o.best_possible_margin >= (best.margin if best else 0)]:
                if best and not self._has_budget():
                    break
                if not (best or go_on()):
                    return None
                batch = waiting[: 1 if self._is_costly else _BATCH]
                waiting = waiting[len(batch) :]
                self._simulate(batch)
                self._try_the_strongest()
                best = max((o for o in [best, *batch] if o and o.met), key=lambda o: o.margin, default=None)
            if best:
                return _lowest_dop(best, options)
        return None

    def _try_the_strongest(self) -> None:
        """While cloud machines keep missing, tries the one whose miss would rule out most of the rest."""
        while True:
            simulated = [option for option in self.options if option.trial]
            if len(simulated) < _MISSES_BEFORE_STRONGEST or any(option.met for option in simulated):
                return
            left = [o for o in self.options if o.cloud_resources and not o.trial and not o.is_ruled_out]
            weaker = {option: sum(other.is_no_stronger_than(option) for other in left) for option in left}
            strongest = max(left, key=weaker.__getitem__, default=None)
            if strongest is None or weaker[strongest] < _MISSES_BEFORE_STRONGEST:
                return
            self._simulate([strongest])
            if used(strongest.worst, doubt=-1) <= _CLEAR_MISS:
                return

    def cut_back_volumes(self, best: Option) -> Option:
        """Tries slower and cheaper cloud volumes. A machine that missed on faster ones is not tried again."""
        open_options = [option for option in self.options if option.met or option.cost >= best.cost]
        leaner = [each for option in open_options for each in with_leaner_volumes(option) if each.cost < best.cost]
        self.options = sorted([*self.options, *leaner], key=lambda option: option.cost)
        return self.cheapest(sorted(leaner, key=lambda option: option.cost)) or best

    def closest(self) -> None:
        """When none meets the targets, simulates those that could come nearer than any so far."""
        for option in sorted(self.options, key=lambda option: -option.best_possible_margin):
            margins = [o.margin for o in self.options if o.trial]
            is_pointless = margins and (option.best_possible_margin <= max(margins) or not self._has_budget())
            if is_pointless or isinstance(option.screening, Trial):
                break
            if not (option.same_as or option.weaker_than):
                self._simulate([option])

    def confirm(self, option: Option) -> None:
        if option.needs_reruns:
            option.reruns = [tried(self.cached, [option.worst.scenario], later)[0] for later in range(1, SEEDS)]

    def safe(self, best: Option) -> Option | None:
        """The cheapest confirmed alternative to a close call. This may go a little over the budget."""
        most = len(self.cached) + _BATCH * SEEDS
        left = [option for option in self.options if option.cost >= best.cost and option is not best]
        while found := self.cheapest(left, lambda: self._has_budget() or len(self.cached) < most):
            if not found.worst.is_close:
                self.confirm(found)
                if found.is_confirmed:
                    return found
            left = [option for option in left if option.cost >= found.cost and option is not found]
        return None

    def explore(self, best: Option) -> None:
        """Spends what is left of the budget on dearer options, to show what more money buys."""
        if not self._has_budget():
            return
        self._is_deciding = False
        # More of something can be much worse, which only a simulation shows.
        self._simulate([option for option, step in neighbours(best, self.options).items() if step > 1])
        # No proof is needed here, so more cores are not tried where the disks caused a miss of any size.
        missed = [o.disk_workload for o in self.options if o.trial and not o.met and o.worst.bottleneck == "disk"]
        dearer = [o for o in self.options if o.cost > best.cost and not o.is_ruled_out]
        dearer = [
            option
            for option in dearer
            if not any(option.disk_workload.only_adds_to(disk_workload) for disk_workload in missed)
        ]
        for part in range(_FRONTIER_POINTS, 0, -1):
            affordable = dearer[: len(dearer) * part // _FRONTIER_POINTS]
            if affordable and self._has_budget():
                self._simulate([max(affordable, key=lambda option: option.best_possible_margin)])
        for _ in range(_RUNNERS_UP):
            if found := self.cheapest(dearer, self._has_budget):
                dearer = [option for option in dearer if option.cost > found.cost]

    def _has_budget(self) -> bool:
        return not self._is_costly and len(self.cached) < max(_LEAST_BUDGET, _BUDGET_SHARE * len(self.options))

    def _tried(self, scenarios: Sequence[Scenario]) -> list[Trial]:
        """Until the choice is made, close calls are simulated again more precisely, as are narrow coarse passes."""
        if self._is_costly and self.cached.coarse() is not self.cached:
            coarse = tried(self.cached.coarse(), scenarios)
            return [
                each if each.verdict == MISSED or each.is_clear else tried(self.cached, [each.scenario])[0]
                for each in coarse
            ]
        return [settled(self.cached, trial) if self._is_deciding else trial for trial in tried(self.cached, scenarios)]

    def _simulate(self, options: Sequence[Option]) -> None:
        new = [option for option in options if not option.trial]
        for option, trial in zip(new, self._tried([option.scenario for option in new]), strict=True):
            option.trial = trial
            self._is_costly |= trial.is_costly
            if bound := bound_from(trial):
                self._rule_out(option, bound)
            if used(trial, doubt=-1) > _CLEAR_MISS:
                self._rule_out_weaker(option)
            if self._on_bad_days and option.met:
                self._try_bad_days(option)

    def _try_bad_days(self, option: Option) -> None:
        for name, scenario in bad_days(option.scenario).items():
            (option.bad_days[name],) = self._tried([scenario])
            if not option.met:
                break

    def _rule_out_weaker(self, missed: Option) -> None:
        for option in self.options:
            if (
                not (option.trial or option.weaker_than)
                and option.is_no_stronger_than(missed)
                and not option.is_ruled_out
            ):
                option.weaker_than = missed

    def _rule_out(self, missed: Option, bound: Bound) -> None:
        for option in self.options:
            if not option.trial and not option.is_ruled_out and option.disk_workload.only_adds_to(missed.disk_workload):
                option.screening = bound
                option.same_as = missed


def _share_used(trial: Trial) -> Time | None:
    """The share of its tightest target that is used, as a `Time` so that it can be compared. None if work failed."""
    share = used(trial)
    return Time(share, used(trial, doubt=1) - share) if math.isfinite(share) else None


def _lowest_dop(best: Option, options: Sequence[Option]) -> Option:
    """Of the options as cheap and as good as `best`, the one with the lowest DOP, which leaves servers to others."""
    as_good = [option for option in options if option.cost == best.cost and option.met and not best.beats(option)]
    return min(as_good, key=lambda option: (option.worst.is_close, option.dop, -option.margin))


def _unused_disks(scenario: Scenario) -> int:
    storage = scenario.hardware.storage
    unused = {name: set(range(group.disks)) for name, group in storage.items()}
    for space in scenario.database.tablespaces.values():
        disks = unused[space.storage or next(iter(storage))]
        disks -= set(space.disks or disks)
    return sum(map(len, unused.values()))
