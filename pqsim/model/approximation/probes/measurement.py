"""What a probe finds out about one load."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from pqsim.model.execution.accounts import TimeSheet
from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_run import PhaseOutcome
from pqsim.model.workload.times import Column
from pqsim.oracle.site import Cursor


class CallTimes(NamedTuple):
    """The executions of one statement."""

    elapsed_s: Column
    queued_s: Column
    is_done: Column
    weight: Column  # adding up to 1
    batch: Column
    examples: list[tuple[Coordinator, float]]  # with their elapsed times; they fill lists and views, and no statistic
    mean_cpu_s: float


@dataclass(eq=False)
class Measurement:
    """Of one unit of a load."""

    time_s: float
    error: float  # the standard error, as a share
    spread: float = 0  # the standard deviation of one unit's time, as a share
    io_bytes: float = 0  # expected, and not measured
    time: TimeSheet = field(default_factory=TimeSheet)
    starts: float = 0  # of processes
    dirty_blocks: float = 0  # that it leaves on the fullest node
    variety: Column = field(default_factory=lambda: np.ones(1))  # the times of a phase's runs, over their mean
    outcomes: list[PhaseOutcome] = field(default_factory=list)
    spread_in_company: float = 0  # beside other work, whose meetings with it on a datafile are a matter of luck
    has_fine_skips: bool = False  # so many that a longer probe would be no less biased
    calls: dict[Cursor, CallTimes] = field(default_factory=dict)


def pooled(measurements: Sequence[Measurement]) -> Measurement:
    """Of like probes. Their own claim to accuracy counts as two more observations of how they scatter."""
    count = len(measurements)
    time_s = fmean(each.time_s for each in measurements)
    claimed = fmean(each.error**2 for each in measurements)
    scatter = sum((each.time_s / time_s - 1) ** 2 for each in measurements) if time_s else 0
    error = math.sqrt((scatter + 2 * claimed) / (count + 1) / count)
    cursors = dict.fromkeys(cursor for each in measurements for cursor in each.calls)
    calls = {
        cursor: _together([each.calls[cursor] for each in measurements if cursor in each.calls]) for cursor in cursors
    }
    return replace(measurements[-1], time_s=time_s, error=error, calls=calls)


def _together(parts: Sequence[CallTimes]) -> CallTimes:
    """Each probe's calls count alike."""
    return CallTimes(
        elapsed_s=np.concatenate([part.elapsed_s for part in parts]),
        queued_s=np.concatenate([part.queued_s for part in parts]),
        is_done=np.concatenate([part.is_done for part in parts]),
        weight=np.concatenate([part.weight for part in parts]) / len(parts),
        batch=np.concatenate([part.batch for part in parts]),
        examples=parts[-1].examples,
        mean_cpu_s=fmean(part.mean_cpu_s for part in parts),
    )


class Member(ABC):
    """A load at work on a scratch machine."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._env = database.env

    @property
    @abstractmethod
    def units(self) -> int:
        """How many have been measured."""

    @abstractmethod
    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        """`weigh` gives the true time that each moment of the probe stands for."""

    def warmed_up(self) -> None:  # noqa: B027
        """What came before is left out, if it is not typical."""
