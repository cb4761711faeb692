"""A grid of scenarios: laid out and validated."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from pqsim.model.result import Result
from pqsim.oracle.review.survey import survey
from pqsim.spec.cpu_conversion import timed_on
from pqsim.spec.errors import InputError
from pqsim.spec.loading import override, variant
from pqsim.spec.scenario import Scenario
from pqsim.studies.grid.experiment import MAX_POINTS, Axis, is_dop

RIVAL = "scenario"
"""The key whose values are rival scenarios' names."""
VARIANT = "variant"
"""The key whose values are the names of a scenario's variants."""
BASE = "base"
"""The variant that changes nothing."""

Settings = dict[str, Any]
"""A value for each varied key."""


@dataclass(frozen=True, eq=False)
class Point:
    """One scenario of a grid. It equals only itself, so it can be a key."""

    settings: Settings
    scenario: Scenario
    unused: dict[str, str]
    """Why each setting that has no effect here has none."""

    @property
    def effective(self) -> Settings:
        return {key: value for key, value in self.settings.items() if key not in self.unused}


@dataclass(frozen=True, eq=False)
class Outcome(Point):
    """A point, simulated."""

    result: Result
    serial: Result | None = None
    """The same point at DOP 1, if the DOP is varied."""


@dataclass(frozen=True)
class Grid:
    """Every combination of the axes' values."""

    axes: dict[str, list[Any]]
    """Each key's values."""
    points: list[Point]
    baselines: list[Point]
    """Serial points that speed-up needs and that the axes lack."""
    present: Point | None = None
    """The scenario as given, which may be one of the points. None among rivals, or if it cannot run."""

    @property
    def dop_key(self) -> str | None:
        return next(filter(is_dop, self.axes), None)

    @property
    def all_points(self) -> list[Point]:
        """The points, and whatever else they are measured against."""
        return list(dict.fromkeys([*self.points, *self.baselines, *filter(None, [self.present])]))

    @property
    def scenarios(self) -> list[Scenario]:
        """What to simulate for each of `all_points`. Those that differ only in settings without effect share one."""
        firsts: dict[str, Scenario] = {}
        return [firsts.setdefault(str(point.effective), point.scenario) for point in self.all_points]

    @property
    def unused(self) -> dict[str, str]:
        """Settings that have no effect at any of a rival's points."""
        return {
            key: reason
            for points in group(self.points, [RIVAL])
            for key, reason in points[0].unused.items()
            if all(key in point.unused for point in points)
        }

    def others(self, *keys: str | None) -> list[str]:
        """The keys with several values, apart from these."""
        return [key for key, values in self.axes.items() if key not in keys and len(values) > 1]


P = TypeVar("P", bound=Point)


def lay_out(scenarios: Scenario | Mapping[str, Scenario], axes: Iterable[Axis]) -> Grid:
    """The grid over one scenario and its variants, or over rivals by name. Raises InputError if any point is bad.

    An axis replaces an earlier one with the same key.
    """
    values, origins = _axis_values(scenarios, axes)

    def points(values: dict[str, list[Any]]) -> list[Point]:
        return [_point(scenarios, settings, origins) for settings in _combinations(values)]

    grid = Grid(values, points(values), [])
    if grid.dop_key and 1 not in values[grid.dop_key]:
        grid = replace(grid, baselines=points(values | {grid.dop_key: [1]}))
    return replace(grid, present=_present(scenarios, grid)) if isinstance(scenarios, Scenario) else grid


def _present(scenario: Scenario, grid: Grid) -> Point | None:
    """A key with only one value is held at it, so that a gain over the present comes from what is varied."""
    held = {key: values[0] for key, values in grid.axes.items() if len(values) == 1}
    try:
        given = replace(_point(scenario, held, {}), settings={})
    except InputError:  # the varied keys may be just what it needs in order to run
        return None
    return next((point for point in grid.points if point.scenario == given.scenario), given)


def variations(scenario: Scenario | Mapping[str, Scenario], axes: Iterable[Axis]) -> list[tuple[Settings, Scenario]]:
    """The same combinations, well formed but not yet surveyed, for a study that has a use for those that cannot run."""
    values, origins = _axis_values(scenario, axes)
    return [(settings, _varied(scenario, settings, origins)) for settings in _combinations(values)]


@contextmanager
def naming_point(settings: Settings) -> Iterator[None]:
    """Adds to an InputError the point at which it arose."""
    try:
        yield
    except InputError as error:
        where = ", ".join(f"{key}={value}" for key, value in settings.items())
        raise InputError(f"{error} (at {where})") from None


def group(points: Iterable[P], keys: list[str]) -> list[list[P]]:
    """The points that agree on these keys, together, in order of first appearance."""
    groups: dict[tuple[str, ...], list[P]] = {}
    for point in points:
        # As text, because a value may be a list.
        groups.setdefault(tuple(str(point.settings.get(key)) for key in keys), []).append(point)
    return list(groups.values())


def _axis_values(
    scenarios: Scenario | Mapping[str, Scenario], axes: Iterable[Axis]
) -> tuple[dict[str, list[Any]], dict[str, str]]:
    """Each key's values, and where they were given."""
    by_key = {axis.key: axis for axis in axes}
    values = {key: axis.values for key, axis in by_key.items()}
    if not isinstance(scenarios, Scenario):
        values = {RIVAL: list(scenarios)} | values
    elif scenarios.variants:
        values.setdefault(VARIANT, list(dict.fromkeys([BASE, *scenarios.variants])))
    if (size := math.prod(map(len, values.values()))) > MAX_POINTS:
        raise InputError(f"{size:,} points are more than the {MAX_POINTS:,} that a study may have; vary fewer values")
    return values, {key: axis.origin for key, axis in by_key.items()}


def _combinations(values: dict[str, list[Any]]) -> list[Settings]:
    return [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]


def _point(scenarios: Scenario | Mapping[str, Scenario], settings: Settings, origins: Mapping[str, str]) -> Point:
    scenario = _varied(scenarios, settings, origins)
    with naming_point(settings):
        return Point(settings, scenario, survey(scenario).unused)


def _varied(scenarios: Scenario | Mapping[str, Scenario], settings: Settings, origins: Mapping[str, str]) -> Scenario:
    changes = dict(settings)
    scenario = scenarios if isinstance(scenarios, Scenario) else scenarios[changes.pop(RIVAL)]
    name = str(changes.pop(VARIANT, BASE))
    with naming_point(settings):
        if name != BASE or name in scenario.variants:
            scenario = variant(scenario, name)
        if scenario.variants:
            changes = {"variants": None} | changes  # a point need not suit the other variants
        if changes:
            scenario = override(scenario, changes, origins)
    base = scenarios if isinstance(scenarios, Scenario) else next(iter(scenarios.values()))
    is_as_fast = scenario.hardware.cpu.cycles_per_s == base.hardware.cpu.cycles_per_s
    return scenario if is_as_fast else timed_on(base, scenario)
