"""What a job's short calls came to on one timeline, put together from the calls that the probes saw."""

import math
from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from pqsim.model.approximation.constants import SAMPLE
from pqsim.model.approximation.loads import CallLoad
from pqsim.model.approximation.probes.measurement import CallTimes, Measurement
from pqsim.model.approximation.rates.rates import MixRates, Rates
from pqsim.model.approximation.timeline.flow_jobs import FlowJob
from pqsim.model.approximation.timeline.flows import Flows
from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_run import run_requests
from pqsim.model.execution.pool import Slave
from pqsim.model.workload.backlog import MOST_AT_ONCE
from pqsim.model.workload.gauge import Gauge
from pqsim.model.workload.recorder import Recorder
from pqsim.model.workload.times import Column, Times
from pqsim.oracle.site import Cursor


@dataclass
class _Group:
    """Calls of one statement that are taken to be like those of one probe."""

    seen: CallTimes
    calls: float = 0
    scaled: float = 0  # the calls, each times its mix's mean response over the probe's
    start_s: float = math.inf
    end_s: float = 0


class CallLog:
    def __init__(self, job: FlowJob, rates: Rates, flows: Flows) -> None:
        assert job.calls
        self._job = job
        self._calls = job.calls
        self._rates = rates
        numbers = {
            each: number
            for each in flows.mix_times_s()
            for number, (load, _) in enumerate(each.mix.members)
            if isinstance(load, CallLoad) and load.job == job.name
        }
        self._numbers = numbers
        self._history = [(start_s, time_s, each) for start_s, time_s, each in flows.history if each in numbers]
        self.units = sum(time_s * float(each.per_s[numbers[each]]) for _, time_s, each in self._history)
        self.starts = 0.0
        for _, time_s, each in self._history:
            alone = rates.profile(each.mix.members[numbers[each]][0], each.mix.spent).measurement
            calls = time_s * float(each.per_s[numbers[each]]) * self._calls.made / self.units
            self.starts += calls * alone.starts
        self._excess = sum(
            time_s * (each.mix.members[numbers[each]][0].arrivals_per_s - float(each.per_s[numbers[each]]))
            for _, time_s, each in self._history
            if each.is_overloaded(numbers[each])
        )

    @property
    def has_piled_up(self) -> bool:
        return any(each.is_overloaded(number) for each, number in self._numbers.items())

    @property
    def is_overloaded(self) -> bool:
        """A burst of arrivals is seen through to its end, unless so many pile up that some are refused."""
        return self._excess > (MOST_AT_ONCE if self._job.spec.repeat else math.sqrt(self.units))

    def times(self, statements: list[Cursor], slices: int) -> Iterator[Times]:
        numbers: dict[Measurement, int] = self._rates.measurement_numbers
        for (_, measurement, cursor), group in self._groups(slices, same_load=False).items():
            seen = group.seen
            scale = group.scaled / group.calls
            same = np.ones(len(seen.weight))
            number = numbers.setdefault(measurement, len(numbers))
            middle_s = (group.start_s + group.end_s) / 2
            columns = _scaled_s(seen, scale), seen.queued_s * scale, seen.weight * group.calls, same, same
            yield Times(same * statements.index(cursor), same * middle_s, *columns, same * number, seen.batch).rows(
                seen.is_done > 0
            )

    def record(self, database: Database, recorder: Recorder, gauge: Gauge) -> None:
        """Lists some of the calls, each standing for many."""
        for group in self._groups(1, same_load=True).values():
            examples = group.seen.examples[: math.ceil(group.calls * min(1, SAMPLE / self._calls.made))]
            for number, (execution, elapsed_s) in enumerate(examples):
                start_s = group.start_s + max(0, group.end_s - group.start_s - elapsed_s) * number / len(examples)
                weight = group.calls / len(examples)
                recorder.record(_moved(execution, database, elapsed_s, weight), start_s, elapsed_s, weight)
                recorder.unlisted_elapsed_s -= weight * elapsed_s
                recorder.unlisted_cpu_s -= weight * execution.time.cpu_s
        for group in self._groups(1, same_load=False).values():
            recorder.unlisted_elapsed_s += group.scaled * float(group.seen.weight @ group.seen.elapsed_s)
            recorder.unlisted_cpu_s += group.calls * group.seen.mean_cpu_s
        if self.is_overloaded and self._excess > MOST_AT_ONCE and not self._job.spec.repeat:
            for cursor, share in self._calls.shares.items():
                refused = Coordinator(database, cursor, cursor.nodes[0], run_requests)
                refused.refuse()
                recorder.record(refused, self._job.end_s, 0, share * (self._excess - MOST_AT_ONCE))
        pools = self._rates.pools
        times_s: defaultdict[MixRates, float] = defaultdict(float)
        for _, time_s, each in self._history:
            times_s[each] += time_s * float(each.per_s[self._numbers[each]] * each.times_s[self._numbers[each]])
        for each, time_s in times_s.items():
            taken = 1 - each.prediction.population.room / pools.capacities  # by load that is known only by its share
            gauge.count_work(time_s, time_s * (each.utilizations + taken)[pools.of_device])

    def _groups(self, slices: int, same_load: bool) -> dict[tuple[int, Measurement, Cursor], _Group]:
        job = self._job
        nearest = {each: self._rates.nearest_calls(each, number, same_load) for each, number in self._numbers.items()}
        slice_s = (job.end_s - job.start_s) / slices
        spans: dict[tuple[int, MixRates], list[float]] = {}  # time, first moment and last
        for start_s, time_s, each in self._history:
            first = min(slices - 1, int((start_s - job.start_s) / slice_s))
            for number in range(first, min(slices, math.ceil((start_s + time_s - job.start_s) / slice_s))):
                from_s = max(start_s, job.start_s + number * slice_s)
                to_s = min(start_s + time_s, job.start_s + (number + 1) * slice_s)
                if to_s > from_s:
                    span = spans.setdefault((number, each), [0, from_s, to_s])
                    span[0] += to_s - from_s
                    span[2] = to_s
        groups: dict[tuple[int, Measurement, Cursor], _Group] = {}
        for (number, each), (time_s, from_s, to_s) in spans.items() if self._calls.made else ():
            member = self._numbers[each]
            calls = time_s * float(each.per_s[member]) * self._calls.made / self.units
            alone = self._rates.profile(each.mix.members[member][0], each.mix.spent).measurement
            for cursor, share in self._calls.shares.items():
                measurement = nearest[each] if cursor in nearest[each].calls else alone
                group = groups.setdefault((number, measurement, cursor), _Group(measurement.calls[cursor]))
                group.calls += share * calls
                group.scaled += share * calls * float(each.times_s[member]) / (measurement.time_s or 1)
                group.start_s = min(group.start_s, from_s)
                group.end_s = max(group.end_s, to_s)
        return groups


def _scaled_s(seen: CallTimes, times: float) -> Column:
    """Times with so many times the mean. A lower mean comes out of the waits, as no call can beat the quickest."""
    least_s = float(seen.elapsed_s.min())
    mean_s = float(seen.weight @ seen.elapsed_s)
    if not least_s < times * mean_s < mean_s:
        return seen.elapsed_s * times
    return least_s + (seen.elapsed_s - least_s) * (times * mean_s - least_s) / (mean_s - least_s)


def _moved(execution: Coordinator, database: Database, elapsed_s: float, weight: float) -> Coordinator:
    """From a probe's scratch machine to the run's own, whose totals take in its temp space and servers."""
    database.peak_temp_bytes = max(database.peak_temp_bytes, execution.peak_temp_bytes)
    statistics = database.pool.statistics
    statistics["Servers Highwater"] = max(statistics["Servers Highwater"], execution.grant.servers)

    def own(slave: Slave) -> Slave:
        found = database.pool.slot(slave.node, slave.number)
        found.sessions += weight
        found.busy_s += weight * (elapsed_s - execution.queued_s)
        return found

    moved = copy(execution)
    moved.grant = replace(execution.grant, sets=[[own(slave) for slave in servers] for servers in execution.grant.sets])
    return moved
