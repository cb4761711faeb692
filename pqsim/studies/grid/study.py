"""A grid, simulated and judged: what `sweep` and `compare` report."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pqsim.model.result import Result
from pqsim.spec.errors import InputError, unknown
from pqsim.studies.grid.points import Grid, Outcome, Point, group
from pqsim.studies.measures import measures
from pqsim.studies.pricing import cost
from pqsim.studies.ranking import Knee, Objective, Time, natural_objective
from pqsim.studies.running.executor import Executor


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

    @cached_property
    def ranked(self) -> list[Outcome]:
        return self.objective.ranked(self.outcomes)

    @cached_property
    def leaders(self) -> list[Outcome]:
        """The quickest and all that it does not beat. There is a winner only if this is one outcome."""
        return [outcome for outcome in self.ranked if not self.time(self.ranked[0]).beats(self.time(outcome))]

    @cached_property
    def beaten(self) -> list[Outcome]:
        """Those that are materially slower than the quickest, nearest first."""
        return [outcome for outcome in self.ranked if self.time(self.ranked[0]).beats(self.time(outcome))]

    @property
    def meets_targets(self) -> bool:
        """Whether any point meets all its targets."""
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

    def time(self, outcome: Outcome) -> Time:
        return self.objective.time(outcome.result)

    def rows(self) -> list[dict[str, Any]]:
        """A row for each point: the varied keys, then the measures, with speed-up where the DOP is varied."""
        return [
            outcome.settings
            | {"elapsed_s": outcome.result.elapsed_s}
            | ({"speedup": self.objective.speedup(outcome)} if outcome.serial else {})
            | ({} if (paid := cost(outcome.scenario)) is None else {"cost": paid})
            | measures(outcome.result)
            | ({"active_s": self.time(outcome).value_s} if self.objective.batch else {})
            for outcome in self.outcomes
        ]


def conduct(grid: Grid, executor: Executor, by: str | None = None) -> Study:
    """Simulates a grid, to be judged by the mean response of the job `by`, or else by what suits the workload."""
    for point in grid.points:
        cost(point.scenario)  # faulty prices are better refused now than after the simulations
        workload = point.scenario.workload
        jobs = [name for name, job in workload.items() if not job.background] or point.scenario.statements
        if by is not None and by not in jobs:
            raise InputError(f"by: {unknown('job', by, jobs)}")
    outcomes = _simulate(grid, executor)
    return Study(grid, outcomes, Objective(by) if by else natural_objective(outcomes))


def _simulate(grid: Grid, executor: Executor) -> list[Outcome]:
    """An outcome for each point, in order."""
    points = grid.points + grid.baselines
    results = dict(zip(points, replace(executor, brief=True).run(grid.scenarios), strict=True))
    serials: dict[Point, Result] = {}
    if key := grid.dop_key:
        for line in group(points, grid.others(key)):
            serials |= dict.fromkeys(line, next(results[point] for point in line if point.settings[key] == 1))
    return [Outcome(p.settings, p.scenario, p.unused, results[p], serials.get(p)) for p in grid.points]
