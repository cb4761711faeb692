"""Points next to each other along a quantity, and the knife edges between them."""

from dataclasses import dataclass
from itertools import pairwise

from pqsim.studies.calibration.quantities import value_at
from pqsim.studies.grid.points import Outcome, Point, group
from pqsim.studies.grid.study import Study
from pqsim.studies.measures import DONE, status
from pqsim.studies.ranking import Time

_MUCH_WORSE = 1.2  # times as long
_NEAR = 1.5  # the ratio between two values, up to which a failure at one is a danger to the other


@dataclass(frozen=True)
class KnifeEdge:
    """A point that a small change of one setting makes much worse."""

    point: Outcome
    neighbour: Outcome
    flat: Outcome | None
    """The best point that has no such neighbour; of several as good, the first in the grid."""


def quantity(point: Point, key: str) -> float | None:
    """A varied key's value as a number, whatever unit it was typed in; None for a choice among names."""
    values = value_at(point.scenario, key), point.settings[key]
    return next((value for value in values if type(value) in (int, float)), None)


def knife_edge(study: Study, point: Outcome) -> KnifeEdge | None:
    worse = _worse_neighbours(study)
    if point not in worse:
        return None
    flat = [outcome for outcome in study.ranked if outcome not in worse]
    as_good = {outcome for outcome in flat if study.is_as_good(outcome, flat[0])}
    return KnifeEdge(point, worse[point], next((outcome for outcome in study.outcomes if outcome in as_good), None))


def is_much_worse(ours: Time, theirs: Time | None, step: float) -> bool:
    """Whether a neighbour, with `step` times our value of some quantity, is much worse. It has no time if it failed.

    Half the servers may well take twice as long, and that is no edge. So a step up must lose more than in proportion
    to its size, and a step down more than in proportion to its square.
    """
    if theirs is None:
        return max(step, 1 / step) <= _NEAR
    expected = step if step > 1 else 1 / step**2
    return ours.beats(theirs) and theirs.value_s > max(_MUCH_WORSE, expected) * ours.value_s


def _worse_neighbours(study: Study) -> dict[Outcome, Outcome]:
    """Each point that has a much worse neighbour, with that neighbour."""
    worse: dict[Outcome, Outcome] = {}
    for key in study.grid.others():
        for line in group(study.outcomes, study.grid.others(key)):
            values = {outcome: value for outcome in line if (value := quantity(outcome, key))}
            for lower, higher in pairwise(sorted(values, key=values.__getitem__)):
                for point, neighbour in (lower, higher), (higher, lower):
                    theirs = study.time(neighbour) if status(neighbour.result) == DONE else None
                    if is_much_worse(study.time(point), theirs, values[neighbour] / values[point]):
                        worse.setdefault(point, neighbour)
    return worse
