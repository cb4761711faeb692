"""The configurations that sizing chooses among, each with its cost and what is known of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from pqsim.spec.errors import DoesNotFit, invalid
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.bounds import Bound, tightest_bound
from pqsim.studies.capacity.dominance import CloudResources, DiskWorkload, cloud_resources_of, disk_workload_of
from pqsim.studies.capacity.trials import Trial, require_targets
from pqsim.studies.grid.experiment import Axis
from pqsim.studies.grid.knife_edges import quantity
from pqsim.studies.grid.points import RIVAL, Point, Settings, naming_point, variations
from pqsim.studies.measures import MET
from pqsim.studies.pricing import cost, is_priced, items
from pqsim.studies.ranking import MATERIAL_SHARE

VOLUMES = "volumes"
"""The key whose value says how a cloud machine's volumes differ from those that it comes with."""
_LEANER_VOLUMES = {"half speed": 0.5, "included speed": 0.0}


@dataclass(eq=False)
class Option:
    """A configuration, and what has been found out about it."""

    settings: Settings
    scenario: Scenario
    cost: float
    same_as: "Option | None" = None
    """The simulated option that its bound comes from, if it only adds idle parts to one."""
    weaker_than: "Option | None" = None
    """A simulated cloud machine that has as much of everything, and clearly missed."""
    trial: Trial | None = None
    """On a normal day."""
    bad_days: dict[str, Trial] = field(default_factory=dict)
    """By name, up to the first on which it misses."""
    reruns: list[Trial] = field(default_factory=list)
    """Its tightest day, on other seeds."""

    @cached_property
    def screening(self) -> Bound | Trial | None:
        """What is known without simulating: its tightest bound, or the trial that finds no room."""
        with naming_point(self.settings):
            try:
                return tightest_bound(self.scenario)
            except DoesNotFit as error:
                return Trial(self.scenario, None, error.problem)

    @cached_property
    def disk_workload(self) -> DiskWorkload:
        return disk_workload_of(self.scenario)

    @property
    def best_possible_margin(self) -> float:
        """The most margin that it could have."""
        if self.weaker_than:
            return self.weaker_than.margin
        return self.screening.margin if self.screening else 1

    @property
    def is_ruled_out(self) -> bool:
        """Whether it is known to miss without being simulated."""
        return self.best_possible_margin < 0

    @cached_property
    def cloud_resources(self) -> CloudResources | None:
        alike = {key: value for key, value in self.settings.items() if key not in (RIVAL, VOLUMES)}
        return cloud_resources_of(self.scenario, str(alike))

    def is_no_stronger_than(self, other: "Option") -> bool:
        return bool(
            self.cloud_resources and other.cloud_resources and self.cloud_resources.are_within(other.cloud_resources)
        )

    @property
    def worst(self) -> Trial:
        """Its tightest day, normal or bad. It must have been simulated."""
        assert self.trial
        return min([self.trial, *self.bad_days.values()], key=lambda t: (t.met, t.verdict == MET, t.margin))

    @property
    def margin(self) -> float:
        return self.worst.margin

    @property
    def met(self) -> bool:
        return bool(self.trial) and self.worst.met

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
        """Whether it meets the targets by more than the uncertainty, and on every seed that it needs."""
        return self.met and not self.is_in_doubt and bool(self.reruns or not self.needs_reruns)

    @property
    def is_in_doubt(self) -> bool:
        return self.worst.is_close or not all(trial.met for trial in self.reruns)

    @property
    def needs_reruns(self) -> bool:
        """Costly simulations are not repeated on other seeds where the margin is far beyond the uncertainty."""
        return not (self.worst.is_costly and self.worst.is_clear)


def one_a_machine(options: Iterable[Option]) -> list[Option]:
    """The first option with each distinct `hardware`."""
    firsts: dict[str, Option] = {}
    for option in options:
        firsts.setdefault(option.scenario.hardware.model_dump_json(), option)
    return list(firsts.values())


def neighbours(option: Option, options: Sequence[Option]) -> dict[Option, float]:
    """The next option up and down each varied quantity, with its value as a multiple of this one's."""
    found: dict[Option, float] = {}
    for key in option.settings:
        if not (own := _quantity(option, key)):
            continue
        line = [each for each in options if {**each.settings, key: None} == {**option.settings, key: None}]
        steps = {each: value / own for each in line if (value := _quantity(each, key))}
        above = min((each for each in steps if steps[each] > 1), key=steps.__getitem__, default=None)
        below = max((each for each in steps if steps[each] < 1), key=steps.__getitem__, default=None)
        found |= {each: steps[each] for each in (above, below) if each}
    return found


def _quantity(option: Option, key: str) -> float | None:
    return quantity(Point(option.settings, option.scenario, {}), key)


def list_options(
    scenario: Scenario | Mapping[str, Scenario],
    axes: Iterable[Axis],
    grow: Callable[[Scenario], Scenario] = lambda scenario: scenario,
) -> list[Option]:
    """Every combination, once grown, cheapest first. Each must have targets, and what varies a price."""
    options = [_option(settings, grow(each)) for settings, each in variations(scenario, axes)]
    _require_prices(options)
    return sorted(options, key=lambda option: option.cost)


def _option(settings: Settings, scenario: Scenario) -> Option:
    require_targets(scenario)
    return Option(settings, scenario, cost(scenario) or 0)


def with_leaner_volumes(option: Option) -> list[Option]:
    """The same cloud machine with less of the IOPS and throughput that are paid for, where that costs less."""
    tariff = option.scenario.prices.volumes
    if tariff is None or any(key.startswith(("hardware.storage", VOLUMES)) for key in option.settings):
        return []
    by_cost: dict[float, Option] = {}
    for name, share in _LEANER_VOLUMES.items():
        settings: dict[str, object] = {}
        for group, storage in option.scenario.hardware.storage.items():
            disk = storage.disk
            if disk.iops and tariff.included_iops:
                iops = max(share * disk.iops, min(disk.iops, tariff.included_iops))
                settings[f"hardware.storage.{group}.disk.iops"] = iops
            if included := tariff.included_rate_bytes_per_s:
                rate = max(share * disk.transfer_rate_bytes_per_s, min(disk.transfer_rate_bytes_per_s, included))
                settings[f"hardware.storage.{group}.disk.transfer_rate"] = f"{rate:.0f} B/s"
        leaner = _option(option.settings | {VOLUMES: name}, override(option.scenario, settings))
        by_cost[leaner.cost] = leaner
    return [each for each in by_cost.values() if each.cost < option.cost]


def _require_prices(options: Sequence[Option]) -> None:
    """Raises InputError if a setting varies a part that has no price. For nodes, a price on their parts will do."""
    for key in (key for key in options[0].settings if key != RIVAL):
        line = [o for o in options if {**o.settings, key: None} == {**options[0].settings, key: None}]
        for one, other in combinations([option.scenario for option in line[:100]], 2):
            ours = set(items(one))
            theirs = set(items(other))
            changed = [(one, item) for item in ours - theirs] + [(other, item) for item in theirs - ours]
            unpriced = sorted((item.name, item.kind) for scenario, item in changed if not is_priced(scenario, item))
            if one.hardware.nodes != other.hardware.nodes:
                unpriced = [("nodes", "node")] if len(unpriced) == len(changed) else []
            if unpriced:
                name, kind = unpriced[0]
                problem = f"{key} varies the {name}, which have no price; give one, as in --set prices.{kind}=500"
                raise invalid(one, f"prices.{kind}", problem)
