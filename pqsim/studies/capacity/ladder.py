"""A row of ever larger scenarios, searched for the first step at which something goes wrong.

It strides, and then halves each stride across which anything changed or in which a target is nearly missed. So it
simulates every step near a miss, where chance and small steps in the model can go back and forth, and few elsewhere.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.trials import NO_ROOM, Trial, tried
from pqsim.studies.measures import DONE
from pqsim.studies.running.bench import Bench

_NEAR = 0.06  # a margin this small, beyond twice the uncertainty, could be gone at the next step

WORK = ("", "work")
"""Stands beside the targets for getting all the work done, without an ORA- error or an overload."""
SPACE = ("", "space")
"""And for the tables and indexes fitting."""
Check = tuple[str, str]
"""A target's job and measure."""


def failures(trial: Trial) -> set[Check]:
    if trial.status == NO_ROOM:
        return {SPACE}
    return {(t.job, t.measure) for t in trial.targets if not t.met} | ({WORK} if trial.status != DONE else set())


def spills(trial: Trial) -> dict[tuple[str, str], int]:
    """The passes of each statement's step that spills."""
    return {(s.statement, s.step): s.passes for s in trial.result.spills} if trial.result else {}


class Ladder:
    def __init__(self, at: Callable[[int], Scenario], bench: Bench) -> None:
        self.at, self._bench = at, bench
        self._known: dict[int, Trial] = {}

    @property
    def rungs(self) -> dict[int, Trial]:
        """The steps that were tried, in order."""
        return dict(sorted(self._known.items()))

    def visit(self, steps: Iterable[int]) -> list[Trial]:
        steps = list(steps)
        trials = tried(self._bench, [self.at(step) for step in steps])
        self._known.update(zip(steps, trials, strict=True))
        return trials

    def climb(self, strides: Sequence[int], enough: Callable[[Trial], bool], roughly: bool = False) -> None:
        """Takes these steps until a trial is `enough`, then fills in where a first failure or new spill could hide.

        `roughly` only bisects the last stride.
        """
        for step in strides:
            if enough(self.visit([step])[0]):
                break
        while middles := self._gaps(strides[0], enough, roughly):
            self.visit(middles)

    def first(self, test: Callable[[Trial], bool], start: int = 0) -> int | None:
        return next((step for step, trial in self.rungs.items() if step >= start and test(trial)), None)

    def _gaps(self, first: int, enough: Callable[[Trial], bool], roughly: bool) -> list[int]:
        middles: list[int] = []
        failed: set[Check] = set()
        for (low, below), (high, above) in pairwise(rung for rung in self.rungs.items() if rung[0] >= first):
            failed |= failures(below)
            if enough(below):
                break
            at_risk = (failures(above) | _near(below) | _near(above)) - failed
            hides = at_risk or (above.result and spills(below) != spills(above))
            if high > low + 1 and (enough(above) or (hides and not roughly)):
                middles.append((low + high) // 2)
        return middles


def _near(trial: Trial) -> set[Check]:
    return {(t.job, t.measure) for t in trial.targets if abs(t.actual - t.limit) < _NEAR * t.limit + 2 * t.uncertainty}
