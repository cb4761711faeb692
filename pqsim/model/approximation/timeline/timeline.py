"""One run of a site's workload, with flows in place of requests."""

import math

import numpy as np

from pqsim.model.approximation.constants import TAIL_MARGIN
from pqsim.model.approximation.loads import Rebuilding
from pqsim.model.approximation.probes.counters import Row
from pqsim.model.approximation.rates.rates import Rates
from pqsim.model.approximation.timeline.call_log import CallLog
from pqsim.model.approximation.timeline.flow_jobs import FlowJob
from pqsim.model.approximation.timeline.flows import Flows, Lane
from pqsim.model.approximation.timeline.phase_flows import PhaseFlows
from pqsim.model.approximation.timeline.short_calls import CallLane, CallPlan
from pqsim.model.workload.gauge import PerDevice
from pqsim.model.workload.jobs import JobRun
from pqsim.model.workload.run import Run
from pqsim.model.workload.times import Times, joined
from pqsim.oracle.site import Site


class Timeline(Run):
    tail_margin = TAIL_MARGIN

    def __init__(self, site: Site, seed: str, rates: Rates, plans: dict[str, CallPlan]) -> None:
        super().__init__(site, seed)
        self._rates = rates
        self._plans = plans
        self.flows = Flows(self.database, rates)
        self._phases = PhaseFlows(self.database, rates, self.flows)
        self._rebuilding: dict[int, Lane] = {}
        self._logs: dict[str, CallLog] = {}
        self._executions_effort = 0.0
        self._asked_bytes = np.zeros(2)  # read and written, by the flows

    @property
    def effort(self) -> float:
        return self._executions_effort

    @property
    def piling_up(self) -> list[str]:
        """The jobs whose calls at some time arrived faster than they could end."""
        return [name for name, log in self._logs.items() if log.has_piled_up]

    def times(self, job: str, slices: int) -> Times:
        own = super().times(job, slices)
        log = self._logs.get(job)
        return joined([own, *log.times(list(self.site.cursors[job].values()), slices)]) if log else own

    def complete(self) -> None:
        for log in self._logs.values():
            log.record(self.database, self.recorder, self.gauge)
        if not any(job.live for job in self.jobs.values()):
            self._match_bytes()

    def _job(self, name: str) -> JobRun:
        plan = self._plans.get(name)
        calls = CallLane(self.database, name, plan, self._rates, self.flows) if plan else None
        return FlowJob(self.database, name, self._phases.run, self.recorder, self._rates, self.flows, calls)

    def _used_s(self) -> PerDevice:
        """The devices themselves know only of load that takes a fixed share of the CPUs."""
        used_s = self.flows.used_s()
        nodes = self.database.machine.nodes
        used_s[: len(nodes)] += [node.cpu.background_s(self.database.env.now) for node in nodes]
        return used_s

    def _start_rebuilds(self) -> None:
        for drive, rebuild in self.database.machine.rebuilds.items():
            load = Rebuilding(name=f"rebuild of {rebuild.spare.name}", job="", drive=drive)
            self._rebuilding[drive] = lane = Lane(self._rates.loads.setdefault(load.name, load))
            self.flows.start(lane, math.inf)

    def _settle(self) -> None:
        self.flows.advance()
        super()._settle()
        for lane in self._rebuilding.values():
            self.flows.stop(lane)
        database = self.database
        pools = self._rates.pools
        counters = np.zeros((len(Row), len(pools.sizes)))
        for rates, time_s in self.flows.mix_times_s().items():
            counters += time_s * rates.counters_per_s
            self._asked_bytes += time_s * rates.asked_bytes_per_s
        self._asked_bytes[1] += self._phases.backlog.unwritten_bytes
        self._executions_effort = database.steps + self.flows.effort
        database.starts += self._phases.starts
        for name, job in self.jobs.items():
            if isinstance(job, FlowJob) and job.calls:
                self._logs[name] = log = CallLog(job, self._rates, self.flows)
                job.is_overloaded |= log.is_overloaded
                database.starts += log.starts
        pools.write(database, counters)
        for drive, lane in self._rebuilding.items():
            database.machine.rebuilds[drive].requests = lane.units
            database.machine.rebuilds[drive].spent_s = self.active_s

    def _match_bytes(self) -> None:
        """Scales the devices' bytes to the executions'. Chance makes a flow take more or less time, but not more bytes.

        Reads and writes are scaled apart, since a write may cost several times its size.
        """
        traffic = self.recorder.traffic.values()
        planned = np.array([sum(each.read_bytes for each in traffic), sum(each.written_bytes for each in traffic)])
        if "page fault" in self.recorder.time.waits_s:  # which is in no tablespace
            planned = np.maximum(planned, self._asked_bytes)
        is_seen = self._asked_bytes > 0
        read_scale, write_scale = np.divide(planned, self._asked_bytes, out=np.ones(2), where=is_seen).tolist()
        unseen_bytes = float(planned @ ~is_seen)  # so rare that no probe saw any
        machine = self.database.machine
        for device, rebuilt_bytes in zip(self.database.devices, self._rebuilt_bytes().tolist(), strict=True):
            if device.cause.kind in ("disk", "controller", "adapter"):
                read_bytes = read_scale * max(0.0, device.moved_bytes - device.written_bytes - rebuilt_bytes)
                # A device that was full could have moved no more, so the rest of its writes are still to come.
                transfer_s = device.busy_s - device.seek_s
                most_bytes = device.moved_bytes * self.active_s / transfer_s if transfer_s > 0 else math.inf
                room_bytes = max(0.0, most_bytes - read_bytes - rebuilt_bytes)
                device.written_bytes = min(write_scale * device.written_bytes, room_bytes)
                device.moved_bytes = read_bytes + device.written_bytes + rebuilt_bytes
        for disk in machine.disks:
            disk.moved_bytes += unseen_bytes / len(machine.disks)

    def _rebuilt_bytes(self) -> PerDevice:
        """What rebuilds moved, which no execution asked for."""
        pools = self._rates.pools
        by_pool = np.zeros(len(pools.sizes))
        for rates, time_s in self.flows.mix_times_s().items() if self._rebuilding else ():
            for number, (load, _) in enumerate(rates.mix.members):
                if isinstance(load, Rebuilding):
                    by_pool += time_s * rates.per_s[number] * rates.prediction.population.counters[number, Row.BYTES]
        return np.asarray((by_pool / pools.sizes)[pools.of_device])
