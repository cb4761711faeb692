"""Runs an execution's phases as flows."""

import math
from collections.abc import Generator, Hashable
from copy import copy
from typing import Any, NamedTuple

import simpy

from pqsim.model.approximation.constants import ALIKE
from pqsim.model.approximation.loads import Load, PhaseLoad, segments_of
from pqsim.model.approximation.probes.measurement import Measurement
from pqsim.model.approximation.rates.rates import Rates
from pqsim.model.approximation.timeline.flows import Flows, Lane
from pqsim.model.approximation.timeline.writer_backlog import WriterBacklog
from pqsim.model.execution.accounts import CPU_QUEUE, TimeSheet, Traffic, Use, add_times
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_run import PhaseOutcome
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.model.execution.process import ON_CPU
from pqsim.oracle.program import Io, Phase


class _Known(NamedTuple):
    """A phase that has been met before, in the same conditions."""

    lane: Lane
    measurements: list[Measurement]  # of its load, from each probe
    work: PhaseWork
    io_bytes: float


class PhaseFlows:
    def __init__(self, database: Database, rates: Rates, flows: Flows) -> None:
        self._rates = rates
        self._flows = flows
        self._rng = database.rng("phase times")
        self._known: dict[Hashable, _Known] = {}
        self._lanes: dict[Load, Lane] = {}
        self._lately_s: dict[Lane, float] = {}  # that a unit took, in the last flow that ended
        self.backlog = WriterBacklog(database, rates, flows)
        self.starts = 0.0  # had every request been simulated

    def run(self, database: Database, work: PhaseWork, home: int) -> Generator[simpy.Event, Any, PhaseOutcome]:
        # A statement that runs again and again is as varied as the probe found it. One that runs once is typical.
        varies = work.cursor.job.is_steady or (work.cursor.job.repeat or 1) > 1
        if varies and work.miss_shares:
            work = self._with_or_without_a_miss(work)
        key = work.phase, work.scan_miss_share, *work.miss_shares.values(), *work.paged_shares.items()
        if not (known := self._known.get(key)):
            known = self._known[key] = self._meet(work, home)
        profile = self._rates.profile(known.lane.load, self._flows.credits.spent)
        alone = profile.measurement
        self.starts += alone.starts
        start_s = database.env.now_s
        traffic = known.work.traffic
        found_blocks = self.backlog.enter() if alone.dirty_blocks else 0.0
        if alone.time_s:
            # Any bytes that it has beyond those of the phase that was probed take their time on the busiest device.
            units = 1 + profile.io_utilization * (known.io_bytes / alone.io_bytes - 1) if alone.io_bytes else 1.0
            if varies:
                variety = _nearest(known.measurements, self._lately_s.get(known.lane, alone.time_s)).variety
                luck = variety.item(int(self._rng.random() * len(variety)))
                units *= luck
                traffic = _with_luck(known.work, luck)
            yield self._flows.start(known.lane, units)
            self._lately_s[known.lane] = (database.env.now_s - start_s) / (units or 1)
        if alone.dirty_blocks:
            yield from self.backlog.leave(work, alone.dirty_blocks, found_blocks)
        taken_s = database.env.now_s - start_s
        like = _nearest(known.measurements, taken_s).outcomes[0]
        return like._replace(time=stretched(like.time, taken_s / (like.duration_s or 1)), traffic=traffic)

    def _with_or_without_a_miss(self, work: PhaseWork) -> PhaseWork:
        """If it misses the cache less than once on average, draws whether it does this time.

        The two are unlike loads. One that does not miss needs only a CPU, where their mean would mostly wait for disks.
        """
        misses = math.fsum([count * work.miss_shares[io] for io, count in work.phase.buffered_requests if io.cached])
        if not 0 < misses < 1:
            return work
        times = 1 / misses if self._rng.random() < misses else 0.0
        drawn = copy(work)
        drawn.miss_shares = {io: share * times if io.cached else share for io, share in work.miss_shares.items()}
        return drawn

    def _meet(self, work: PhaseWork, home: int) -> _Known:
        signature = _signature(work)
        if not (load := self._rates.loads.get(signature)):
            name = f"{work.cursor.name}: {', '.join(stage.activity for stage in work.phase.stages)}"
            load = self._rates.loads[signature] = PhaseLoad(
                name=name,
                job=work.cursor.job_name,
                segments=segments_of([work.phase], work.segments),
                work=work,
                home=home,
            )
        measurements = self._rates.measurements(load, self._flows.credits.spent)
        return _Known(self._lanes.setdefault(load, Lane(load)), measurements, work, work.io_bytes)


def _nearest(measurements: list[Measurement], time_s: float) -> Measurement:
    """The first of those whose time is nearest to this."""
    nearest = measurements[0]
    for each in measurements:
        if abs(each.time_s - time_s) < abs(nearest.time_s - time_s):
            nearest = each
    return nearest


def _with_luck(work: PhaseWork, times: float) -> dict[Use, Traffic]:
    """A run that takes longer has missed the cache more often."""
    traffic = work.traffic | {use: Traffic() for use in work.cached_uses}
    for use in work.cached_uses:
        traffic[use].add(work.traffic[use], times)
    return traffic


def stretched(time: TimeSheet, times: float) -> TimeSheet:
    """The same work in so many times the time. The difference is in the waits, for as long as there are any."""
    # The work stays whole, unless it would not fit into the time. Even then it shrinks no more than the time does.
    work_times = min(1.0, times * math.fsum(time.causes_s.values()) / (time.leading_cpu_s or 1))
    work_times = max(min(1.0, times), work_times)
    found = TimeSheet()
    found.add(time, times)
    if times != work_times:
        more_s = (times - work_times) * time.waits_s[ON_CPU]
        found.cpu_s = work_times * time.cpu_s
        found.leading_cpu_s = work_times * time.leading_cpu_s
        found.waits_s[ON_CPU] = 0.0
        if waited_s := math.fsum(found.waits_s.values()):
            more_s = max(more_s, -waited_s)
            found.io_wait_s *= 1 + more_s / waited_s
            add_times(found.waits_s, dict(found.waits_s), more_s / waited_s)
        else:
            found.waits_s[CPU_QUEUE] = max(0.0, more_s)
        found.waits_s[ON_CPU] = work_times * time.waits_s[ON_CPU]
    return found


def rounded(share: float) -> int:
    """Small shares are told apart more finely, since few misses may still take most of the time."""
    return math.ceil(2 * math.sqrt(share) / ALIKE)


def _signature(work: PhaseWork) -> Hashable:
    """The same for phases that are alike enough to share their probes. Each is still given its own bytes."""
    shares = work.scan_miss_share, *work.miss_shares.values(), *work.paged_shares.values()
    return work.cursor, work.servers, work.enlists, _shape(work.phase), tuple(work.paged_shares), *map(rounded, shares)


def _shape(phase: Phase) -> Hashable:
    def size(amount: float) -> int:
        return round(math.log1p(amount) / ALIKE)

    return tuple(
        (
            stage.activity,
            tuple(sorted(stage.nodes)),
            size(float(stage.input_bytes.sum())),
            size(sum(stage.cycles)),
            *((isinstance(io, Io) and io.request_bytes, size(float(counts.sum()))) for io, counts, _ in stage.demands),
        )
        for stage in phase.stages
    )
