"""How much of a phase, and of a job, a sample must hold. These set only the cost and the error of sampling."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pqsim.oracle.program import Phase, Program
from pqsim.oracle.site import Cursor

_FEWEST_SERVERS = 16  # a serial plan's sample is as large as theirs
_LEAST_HARM = 0.002  # of a phase's time, since two samples of it can agree by luck

# In a job with many executions, more of them help more than a closer look at each.
_BRIEF_LOTS, _FEWEST_BRIEF_LOTS = 54, 6
_BRIEF_LOTS_AT_ONCE = 16 * _BRIEF_LOTS
_BRIEF_FEWEST_SERVERS = 4
_STRAINING_EFFORT = 100_000  # a sample that follows one as costly has no room for both

# Past these, executions that run together and jobs that repeat share one sample among them.
_FEW_AT_ONCE, _FEW_JOBS = 4, 4
_FEWEST_EXECUTIONS = 4
_FEW_STATEMENTS = 6  # so do statements that run too seldom to be thinned, the longer ones taking more


class Crowd(NamedTuple):
    """An execution's fellows in its job."""

    is_of_many: bool  # so many that each gets only a brief look
    at_once: int  # itself included
    statements: int  # in all jobs


@dataclass(frozen=True)
class Sample:
    """`lots` is about how many steps of work each busy server takes. The rest is what a smaller sample found."""

    lots: float = math.inf
    brief_lots: float = _BRIEF_LOTS  # the most for an execution that is one of many
    executions: Mapping[str, float] = field(default_factory=dict)  # by job
    phases_s: Mapping[Cursor, Sequence[float]] = field(default_factory=dict)
    phase_lots: Mapping[Cursor, Sequence[float]] = field(default_factory=dict)

    @property
    def is_grown(self) -> bool:
        return bool(self.executions)

    @cached_property
    def _total_s(self) -> float:
        return sum(map(sum, self.phases_s.values())) or 1

    def grown(
        self, lots: float, effort: float, executions: Mapping[str, float], phases_s: Mapping[Cursor, Sequence[float]]
    ) -> "Sample":
        """A larger sample, given what this one found. Its lots go to the phases that can do their statement most harm.

        Error falls in step with the lots, so the least in all comes of lots in step with the root of each one's harm.
        That is how far it has moved since the sample before, or at first its length.
        """
        phase_lots = {}
        for cursor, times_s in phases_s.items():
            harms_s, least = list(times_s), [self.lots] * len(times_s)
            if len(before_s := self.phases_s.get(cursor, ())) == len(times_s) > 0:
                harms_s = [abs(a_s - b_s) + _LEAST_HARM * a_s for a_s, b_s in zip(times_s, before_s, strict=True)]
                least = list(self.phase_lots[cursor])
            worst_s = max(harms_s, default=0) or 1
            phase_lots[cursor] = [max(n, lots * math.sqrt(s / worst_s)) for n, s in zip(least, harms_s, strict=True)]
        brief_lots = min(self.lots, self.brief_lots) if effort > _STRAINING_EFFORT else self.brief_lots
        return Sample(lots, brief_lots, executions, phases_s, phase_lots)

    def pace_limit(self, cursor: Cursor, program: Program, number: int, steps: float, crowd: Crowd) -> float:
        """The fastest pace at which a phase of so many steps still gets its part of the sample."""
        if self.lots == math.inf:
            return 1
        phase, times_s = program.phases[number], self.phases_s.get(cursor, ())
        lots, share = self.lots, 1 / len(program.phases)
        if len(times_s) == len(program.phases) and any(times_s):
            lots, share = self.phase_lots[cursor][number], times_s[number] / sum(times_s)
        servers = max(len(stage.nodes) for stage in phase.stages)
        if crowd.is_of_many:
            lots = min(lots, self.brief_lots, max(_FEWEST_BRIEF_LOTS, _BRIEF_LOTS_AT_ONCE / crowd.at_once))
            width = _BRIEF_FEWEST_SERVERS / crowd.at_once
        else:
            width = max(_FEWEST_SERVERS, servers)
            width = (width + _extra_width(phase, width) * share) * min(1, _FEW_AT_ONCE / crowd.at_once)
            width *= min(1, _FEW_STATEMENTS * max(1 / crowd.statements, sum(times_s) / self._total_s))
        wanted = lots * max(servers, width)
        return steps / wanted if steps > 2 * wanted else 1

    def executions_wanted(self, steps: float, at_once: float, jobs: int) -> float:
        """How many executions of one of so many jobs to simulate, when each takes `steps`."""
        # Every execution holds the pace down for the other jobs too, so a pilot makes do with few.
        cheap = 170 / (steps + 6) * min(1, self.lots / _BRIEF_LOTS)
        return max(_FEWEST_EXECUTIONS, self.lots * max(at_once / 18, max(3 / 4, cheap) * min(1, _FEW_JOBS / jobs)))

    def executions_wanted_when_cold(self, at_once: int) -> float:
        """Thinning draws out a job's first wave, which must stay within the warm-up that its times leave out."""
        return at_once * min(25, self.lots**2 / 120)


def never_thinned(jobs: int) -> float:
    """The most executions that one of so many jobs may have, and still have them all simulated."""
    return max(_FEWEST_EXECUTIONS, 100 * min(1, _FEW_JOBS / jobs))


def never_brief(jobs: int) -> float:
    """The same, and still have a full look at each. That is given up sooner, as it costs less accuracy."""
    return never_thinned(jobs) * min(1, _FEW_JOBS / jobs)


def _extra_width(phase: Phase, servers: int) -> float:
    """How many more servers' worth of lots it takes for chance to average out, where scans meet on their disks."""
    if not (scan := phase.stages[0].scan):
        return 0
    width, file = max(servers, scan.segment.disks / 2), scan.segment.pieces[0].file
    stay = min(file.unit_bytes / scan.read_bytes, 32) / scan.depth
    if stay > 1 and len(file.columns) > 1:
        # Scans that stay on a disk for several lots meet and part slowly.
        width = max(width, width * stay / 2, min(256, 64 * stay))
    return width - servers
