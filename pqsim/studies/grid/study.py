"""A grid, simulated and judged: what `sweep` and `compare` report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pqsim.model.result import Result
from pqsim.spec.errors import InputError, unknown
from pqsim.studies.calibration.ranges import Range, estimate_ranges
from pqsim.studies.grid.points import Grid, Outcome, Point, group
from pqsim.studies.measures import DONE, TOO_CLOSE, joint_verdict, measures, status
from pqsim.studies.pricing import cost
from pqsim.studies.ranking import Knee, Objective, Time, natural_objective, running_time
from pqsim.studies.running.executor import Executor
from pqsim.studies.running.precision import narrower

_MOST_SETTLED = 6  # close calls that are simulated again
_UNSURE_TIE = 1.1  # times the best time: a tie with a point this much slower says only that the intervals are wide

Contenders = Callable[[dict[Point, Result]], dict[Point, Result]]


@dataclass(frozen=True)
class Curve:
    """Outcomes that differ only in their DOP, lowest first."""

    outcomes: list[Outcome]
    knee: Knee | None


@dataclass(frozen=True)
class Study:
    """A grid, its outcomes in the same order, and what they are judged by."""

    grid: Grid
    outcomes: list[Outcome]
    objective: Objective
    present: Outcome | None = None
    """The scenario as given: one of the outcomes, or else one with no settings."""
    ranges: Mapping[Outcome, Range] = field(default_factory=dict)
    """What to expect of the first choices on a real machine, if they were calibrated."""

    @cached_property
    def ranked(self) -> list[Outcome]:
        return self.objective.ranked(self.outcomes)

    @cached_property
    def leaders(self) -> list[Outcome]:
        """The best and all that are as good. There is a winner only if this is one outcome."""
        return [outcome for outcome in self.ranked if self.is_as_good(outcome, self.ranked[0])]

    @cached_property
    def passed_over(self) -> list[Outcome]:
        """Those that are as quick as the best, or quicker, but miss more targets."""
        others = {*self.leaders, *self.beaten}
        return [outcome for outcome in self.ranked if outcome not in others]

    @cached_property
    def beaten(self) -> list[Outcome]:
        """Those that are materially slower than the best, nearest first."""
        return [outcome for outcome in self.ranked if self.time(self.ranked[0]).beats(self.time(outcome))]

    @property
    def meets_targets(self) -> bool:
        """Whether any point meets all its targets. A close call goes by its estimate."""
        return any(all(target.met for target in outcome.result.targets) for outcome in self.outcomes)

    @cached_property
    def curves(self) -> list[Curve]:
        """A curve for each combination of the other keys; none unless the DOP takes several whole numbers."""
        key = self.grid.dop_key
        if key is None or key not in self.grid.others() or not all(isinstance(v, int) for v in self.grid.axes[key]):
            return []
        return [
            Curve(sorted(outcomes, key=lambda o: o.settings[key]), self.objective.knee(outcomes, key))
            for outcomes in group(self.outcomes, self.grid.others(key))
        ]

    @cached_property
    def choices(self) -> list[Outcome]:
        """The points that one might choose, best first. Of a curve along the DOP, that is its knee or its quickest."""
        if not self.curves:
            return self.ranked
        knees = {best: curve.knee for curve in self.curves for best in self.objective.ranked(curve.outcomes)[:1]}
        return [knee.outcome if (knee := knees[best]) else best for best in self.ranked if best in knees]

    @cached_property
    def serial(self) -> Time | None:
        """The time of the quickest serial run, if the DOP is varied."""
        serials = [each.serial for each in self.outcomes if each.serial and status(each.serial) == DONE]
        return min(map(self.objective.time, serials), default=None)

    def speedup(self, outcome: Outcome) -> float | None:
        """Against the quickest serial run. Against its own, a layout would look better for being slow when serial."""
        if self.serial is None or not self.objective.ranked([outcome]):
            return None
        return self.serial.value_s / self.time(outcome).value_s

    def time(self, outcome: Outcome) -> Time:
        return self.objective.time(outcome.result)

    def is_as_good(self, outcome: Outcome, best: Outcome) -> bool:
        """Whether it misses no more targets, and is not materially slower."""
        misses = self.objective.misses
        return misses(outcome) <= misses(best) and not self.time(best).beats(self.time(outcome))

    def rows(self) -> list[dict[str, Any]]:
        """A row for each point: the varied keys, then the measures, with speed-up where the DOP is varied."""
        return [
            outcome.settings
            | {"elapsed_s": outcome.result.elapsed_s}
            | ({"speedup": self.objective.speedup(outcome)} if outcome.serial else {})
            | ({} if (paid := cost(outcome.scenario)) is None else {"cost": paid})
            | measures(outcome.result)
            | ({"active_s": running_time(outcome.result, batch).value_s} if (batch := self.objective.batch) else {})
            for outcome in self.outcomes
        ]


def run_study(
    grid: Grid, executor: Executor, by: str | None = None, ranged: int = 0, contenders: Contenders | None = None
) -> Study:
    """Simulates a grid, to be judged by the mean response of the job `by`, or else by its targets or workload.

    The first `ranged` choices get a range, if they were calibrated. Where the quickest is not what wins,
    `contenders` picks the points whose verdict matters, and only their close calls are simulated again.
    """
    for point in grid.points:
        cost(point.scenario)  # faulty prices are better refused now than after the simulations
        workload = point.scenario.workload
        jobs = [name for name, job in workload.items() if not job.background] or point.scenario.statements
        if by is not None and by not in jobs:
            raise InputError(f"by: {unknown('job', by, jobs)}")
    study = _simulate(grid, replace(executor, brief=True), by, contenders)
    return replace(study, ranges=_ranges(study, executor, ranged))


def _ranges(study: Study, executor: Executor, most: int) -> dict[Outcome, Range]:
    distinct: dict[str, Outcome] = {}
    for outcome in study.choices:
        distinct.setdefault(str(outcome.effective), outcome)
    rivals = {name: (outcome.scenario, outcome.result) for name, outcome in list(distinct.items())[:most]}
    return {distinct[name]: found for name, found in estimate_ranges(rivals, executor, study.objective).items()}


def _simulate(grid: Grid, executor: Executor, by: str | None, contenders: Contenders | None) -> Study:
    """Every point once, and then more precisely those whose verdict or rank is too close to call."""
    scenarios = dict(zip(grid.all_points, grid.scenarios, strict=True))
    results = dict(zip(scenarios, executor.run(list(scenarios.values())), strict=True))

    def keep(point: Point, result: Result) -> None:
        results.update({each: result for each in scenarios if each.effective == point.effective})

    own = {point: results[point] for point in grid.points}
    for point in _close_calls(contenders(own) if contenders else own):
        keep(point, executor.settle(scenarios[point], results[point]))
    study = _judged(grid, results, by)
    tied, width = _unsure_tie(study)
    if contenders or not tied or not (precision := narrower(width, executor.precision)):
        return study
    points = [grid.points[study.outcomes.index(outcome)] for outcome in tied]
    again = replace(executor, precision=precision).run([scenarios[point] for point in points])
    for point, result in zip(points, again, strict=True):
        keep(point, result)
    return _judged(grid, results, by)


def _judged(grid: Grid, results: dict[Point, Result], by: str | None) -> Study:
    serials: dict[Point, Result] = {}
    if key := grid.dop_key:
        for line in group(grid.points + grid.baselines, grid.others(key)):
            serials |= dict.fromkeys(line, next(results[point] for point in line if point.settings[key] == 1))
    by_point = {p: Outcome(p.settings, p.scenario, p.unused, results[p], serials.get(p)) for p in grid.all_points}
    outcomes = [by_point[point] for point in grid.points]
    objective = Objective(by) if by else natural_objective(outcomes)
    present = by_point[grid.present] if grid.present and objective.applies_to(results[grid.present]) else None
    return Study(grid, outcomes, objective, present)


def _unsure_tie(study: Study) -> tuple[list[Outcome], float]:
    """The best, and those that look much slower but are too uncertain to be beaten; and their narrowest interval."""
    times = {outcome: study.time(outcome) for outcome in study.leaders}
    slower = [o for o, time in times.items() if time.value_s > _UNSURE_TIE * times[study.ranked[0]].value_s]
    tied = [study.ranked[0], *slower][:_MOST_SETTLED] if slower else []
    widths = [times[o].uncertainty_s / times[o].value_s for o in tied if times[o].uncertainty_s]
    return tied, min(widths, default=0)


def _close_calls(results: dict[Point, Result]) -> list[Point]:
    """The close calls that are likeliest to be chosen: the one with the best margin, then the cheapest."""
    distinct: dict[str, Point] = {}
    for point, result in results.items():
        if status(result) == DONE and joint_verdict(result.targets) == TOO_CLOSE:
            distinct.setdefault(str(point.effective), point)
    calls = list(distinct.values())
    nearest = max(calls, key=lambda point: min(target.margin for target in results[point].targets), default=None)
    return sorted(calls, key=lambda point: (point is not nearest, cost(point.scenario) or 0))[:_MOST_SETTLED]
