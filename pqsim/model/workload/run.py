"""One run of a site's workload, request by request."""

from functools import cached_property

import numpy as np

from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_run import run_requests
from pqsim.model.execution.process import Steps
from pqsim.model.workload.gauge import Gauge, PerDevice
from pqsim.model.workload.jobs import DEFAULT_HORIZON_S, JobRun, statement_shares
from pqsim.model.workload.recorder import Recorder
from pqsim.model.workload.times import Times, times_of
from pqsim.oracle.site import Site


class Run:
    """A database, its jobs, and what is counted as they run."""

    tail_margin = 0.0  # the least on an upper percentile of its executions' times, as a share

    def __init__(self, site: Site, seed: str) -> None:
        self.site = site
        self.database = database = Database(site, seed)
        self.gauge = Gauge(database.env, len(database.devices), self._used_s)
        self.recorder = Recorder(database, self.gauge)
        self._over = database.env.event()
        self.jobs: dict[str, JobRun] = {}
        self.elapsed_s = self.active_s = 0.0

    def run(self) -> None:
        """Every job, to its end."""
        self.jobs = {name: self._job(name) for name in self.site.jobs}
        self.database.env.run(self.database.env.process(self._run()))
        self.elapsed_s = max(job.end_s for job in self.jobs.values())
        self.active_s = self.elapsed_s - min(job.start_s for job in self.jobs.values())
        self._settle()

    @property
    def effort(self) -> float:
        """What it cost to simulate, in steps."""
        return self.database.steps

    @property
    def longest(self) -> list[Coordinator]:
        """The longest execution of each statement in each job."""
        return [execution for _, execution in self.recorder.longest.values()]

    @property
    def is_random(self) -> bool:
        return any(job.is_random for job in self.jobs.values())

    @cached_property
    def utilizations(self) -> PerDevice:
        """From the first job's start to the end."""
        return self.gauge.read().used_s / (self.active_s or 1)

    def complete(self) -> None:
        """Makes it ready to be described in full. A run of every request already is."""

    def times(self, job: str, slices: int) -> Times:
        """Told apart by their starts at least as finely as so many slices of the job's time."""
        return times_of(self.recorder.executions[job], list(self.site.cursors[job]))

    def _job(self, name: str) -> JobRun:
        shares = statement_shares(self.site, name)
        return JobRun(self.database, name, self.site.jobs[name], shares, run_requests, self.recorder)

    def _used_s(self) -> PerDevice:
        now_s = self.database.env.now
        return np.array([device.used_s(now_s) for device in self.database.devices])

    def _start_rebuilds(self) -> None:
        for rebuild in self.database.machine.rebuilds.values():
            self.database.env.process(rebuild.run(self.database.env, self._over))

    def _run(self) -> Steps:
        env = self.database.env
        jobs = list(self.jobs.values())
        yield env.timeout(min(job.start_s for job in jobs if not job.spec.after))
        for node in self.database.machine.nodes:
            node.cpu.add_background(self.site.scenario.hardware.cpu.other_load)
        self._start_rebuilds()
        for job in jobs:
            env.process(self._run_job(job))
        if finite := [job.ended for job in jobs if not job.spec.is_open_ended]:
            yield env.all_of(finite)
        else:
            yield env.timeout(max(job.start_s for job in jobs) + DEFAULT_HORIZON_S - env.now)
        for job in jobs:
            job.stop()
        yield env.all_of([job.ended for job in jobs])
        self._over.succeed()

    def _run_job(self, job: JobRun) -> Steps:
        yield from job.wait([self.jobs[name] for name in job.spec.after])
        at_start = self.gauge.read()
        yield from job.run()
        self.gauge.count_job(at_start)
        job.ended.succeed()

    def _settle(self) -> None:
        """Brings the counts up to the end."""
        self.gauge.read()
        self.database.pool.settle()
        for job in self.jobs.values():
            for execution in job.live:
                self.recorder.ended(execution)
            if load := job.background:
                self.recorder.record_background(load)
