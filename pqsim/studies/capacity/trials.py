"""A scenario put to its targets. Here, data that does not fit is an answer and not an error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pqsim.model.result import Result, Target
from pqsim.oracle.site import Site
from pqsim.spec.errors import DoesNotFit, invalid
from pqsim.spec.scenario import Scenario
from pqsim.studies.executor import Executor
from pqsim.studies.measures import DONE, status

NO_ROOM = "no room"


@dataclass(frozen=True, eq=False)
class Trial:
    scenario: Scenario
    result: Result | None
    """None if the data does not fit."""
    no_room: str = ""
    """What does not fit where."""

    @property
    def status(self) -> str:
        return status(self.result) if self.result else NO_ROOM

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.result.targets if self.result else ()

    @property
    def met(self) -> bool:
        """Whether all the work was done, that of jobs without targets too, and every target met."""
        return self.status == DONE and all(target.met for target in self.targets)

    @property
    def tightest(self) -> Target | None:
        return min(self.targets, key=lambda target: (target.met, target.margin), default=None)

    @property
    def margin(self) -> float:
        """The tightest target's. Failed work is further from the targets than any slow work."""
        return min((t.margin for t in self.targets), default=1) if self.status == DONE else float("-inf")

    @property
    def is_close(self) -> bool:
        """Whether the uncertainty could reverse `met`."""
        deciding = [target for target in self.targets if target.met == self.met]
        return self.status == DONE and (any if self.met else all)(target.is_close for target in deciding)


class Trials:
    """Simulates for a search that asks for a few scenarios at a time, and counts them."""

    def __init__(self, executor: Executor, at_most: int) -> None:
        self._executor, self._at_most = executor, at_most
        self.seed, self.simulations = executor.seed, 0

    def run(self, scenarios: Sequence[Scenario], seed: int | None = None) -> list[Trial]:
        problems = [lack_of_room(scenario) for scenario in scenarios]
        quiet = replace(self._executor, seed=self.seed if seed is None else seed, progress=lambda done, total: None)
        results = []
        fitting = [each for each, problem in zip(scenarios, problems, strict=True) if not problem]
        for result in quiet.run(fitting) if fitting else ():
            results.append(replace(result, monitors=(), pq_slave=(), pool=()))
            self.simulations += 1
            self._executor.progress(self.simulations, max(self._at_most, self.simulations + 1))
        return [
            Trial(scenario, None if problem else results.pop(0), problem)
            for scenario, problem in zip(scenarios, problems, strict=True)
        ]


def require_targets(scenario: Scenario) -> None:
    jobs = scenario.workload.values()
    if not scenario.max_utilization.as_written() and all(
        j.deadline_s is None and not j.target.as_written() for j in jobs
    ):
        advice = "give a job `deadline: 30 min` or `target: {p95: 2 s}`, or set `max_utilization: {cpu: 70%}`"
        raise invalid(scenario, "workload", f"has no target to meet; {advice}")


def lack_of_room(scenario: Scenario) -> str:
    try:
        Site(scenario)
    except DoesNotFit as error:
        return error.problem
    return ""
