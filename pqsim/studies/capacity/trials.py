"""A trial: one scenario, simulated and judged by its targets. Data that does not fit is a miss here, not an error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pqsim.model.result import Job, Result, Target
from pqsim.oracle.site import Site
from pqsim.spec.errors import DoesNotFit, invalid
from pqsim.spec.scenario import Scenario
from pqsim.studies.measures import DONE, MET, MISSED, TOO_CLOSE, joint_verdict, status
from pqsim.studies.ranking import is_costly
from pqsim.studies.running.executor import CachedExecutor

NO_ROOM = "no room"
_MOST_BIAS = 2  # the ratio between a sketch and its full simulation


@dataclass(frozen=True, eq=False)
class Trial:
    scenario: Scenario
    result: Result | None
    """None if the data does not fit."""
    no_room: str = ""
    """What does not fit where."""
    is_projected: bool = False
    """Whether its figures were read off the curve through two simulations, and it had none of its own."""

    @property
    def status(self) -> str:
        return status(self.result) if self.result else NO_ROOM

    @property
    def bottleneck(self) -> str | None:
        return self.result.bottleneck if self.result else None

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.result.targets if self.result else ()

    @property
    def met(self) -> bool:
        """Whether all the work was done, that of jobs without targets too, and every target met by its estimate."""
        return self.status == DONE and all(target.met for target in self.targets)

    @property
    def tightest(self) -> Target | None:
        return min(self.targets, key=lambda t: (t.verdict != MISSED, not t.is_close, t.margin), default=None)

    def deciding_job(self, target: Target) -> Job | None:
        """The target's own or, for a deadline, the longest of those that it waits for. A ceiling has none."""
        is_chain = target.measure == "deadline" and self.scenario.workload[target.job].after
        names = Site(self.scenario).leading_to(target.job) if is_chain else {target.job}
        jobs = [job for job in self.result.jobs if job.name in names] if self.result else []
        return max(jobs, key=lambda job: job.end_s - job.start_s, default=None)

    @property
    def margin(self) -> float:
        """The tightest target's. Failed work is further from the targets than any slow work."""
        return min((t.margin for t in self.targets), default=1) if self.status == DONE else float("-inf")

    @property
    def verdict(self) -> str:
        """On all its work and targets together."""
        return (joint_verdict(self.targets) or MET) if self.status == DONE else MISSED

    @property
    def is_close(self) -> bool:
        """Whether the uncertainty could reverse `met`."""
        return self.verdict == TOO_CLOSE

    @property
    def is_clear(self) -> bool:
        """Whether it meets its targets by twice the uncertainty, which no other seed would undo."""
        return self.met and used(self, doubt=2) <= 1

    @property
    def is_costly(self) -> bool:
        """Whether simulations like this one are too slow to spend on what the answer does not need."""
        return has_steady_jobs(self.scenario) or is_costly(self.scenario, self.result)


def used(trial: Trial, doubt: int = 0) -> float:
    """The share of its tightest target that a trial uses; infinite if it leaves work undone."""
    return max((share_used(t, doubt) for t in trial.targets), default=0) if trial.status == DONE else math.inf


def share_used(target: Target, doubt: int = 0) -> float:
    """The share of its limit that a target uses, plus `doubt` times its uncertainty. It is missed above 1."""
    return 1 - target.margin + doubt * target.uncertainty / (target.limit or 1) if target.sound else math.inf


def spills(trial: Trial) -> dict[tuple[str, str], int]:
    """The passes of each statement's step that spills."""
    return {(s.statement, s.step): s.passes for s in trial.result.spills} if trial.result else {}


def settled(cached: CachedExecutor, trial: Trial) -> Trial:
    """The trial or, if it is too close to call, a more precise one."""
    if trial.result and trial.is_close:
        return replace(trial, result=cached.settle(trial.scenario, trial.result))
    return trial


def tried(cached: CachedExecutor, scenarios: Sequence[Scenario], seed_offset: int = 0) -> list[Trial]:
    """A trial of each scenario. Only those whose data fits are simulated."""
    problems = [lack_of_room(scenario) for scenario in scenarios]
    fitting = [scenario for scenario, problem in zip(scenarios, problems, strict=True) if not problem]
    results = iter(cached.run(fitting, seed_offset))
    return [
        Trial(scenario, None if problem else next(results), problem)
        for scenario, problem in zip(scenarios, problems, strict=True)
    ]


def sketch_bias(trial: Trial, cached: CachedExecutor) -> float | None:
    """The ratio of a full simulation to its sketch. It also corrects sketches of similar scenarios on that seed.

    None if full simulations are cheap enough, or if the sketch is too far out to use.
    """
    if not trial.is_costly:
        return None
    (sketch,) = tried(cached.sketching(), [trial.scenario])
    if sketch.status != trial.status:
        return None
    bias = used(trial) / used(sketch) if 0 < used(sketch) < math.inf and used(trial) < math.inf else 1
    return bias if 1 / _MOST_BIAS <= bias <= _MOST_BIAS else None


def has_steady_jobs(scenario: Scenario) -> bool:
    """Their work overlaps in many ways, each of which needs its own probes, so any full simulation is costly."""
    return any(job.is_steady for job in scenario.workload.values())


def has_targets(scenario: Scenario) -> bool:
    on_jobs = any(job.deadline_s is not None or job.target.as_written() for job in scenario.workload.values())
    return on_jobs or bool(scenario.max_utilization.as_written())


def require_targets(scenario: Scenario) -> None:
    if not has_targets(scenario):
        advice = "give a job `deadline: 30 min` or `target: {p95: 2 s}`, or set `max_utilization: {cpu: 70%}`"
        raise invalid(scenario, "workload", f"has no target to meet; {advice}")


def lack_of_room(scenario: Scenario) -> str:
    try:
        Site(scenario)
    except DoesNotFit as error:
        return error.problem
    return ""
