"""One run of a site's workload, at one size of sample."""

import math
from collections.abc import Mapping

from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.execution.jobs import DEFAULT_HORIZON_S, JobRun
from pqsim.model.execution.process import Steps
from pqsim.model.summary.recorder import Recorder
from pqsim.oracle.site import Site


class Run:
    """Builds the database, runs every job to its end, and keeps what was counted.

    `expected` is how many executions each job had in a smaller sample, if there was one.
    """

    def __init__(
        self, site: Site, seed: str, lots: float = math.inf, expected: Mapping[str, float] | None = None
    ) -> None:
        self.database = database = Database(site, seed, lots)
        self.recorder = Recorder(database)
        # Waiting for servers is only true to life among jobs whose clocks run alike.
        queue_clock = database.sampler.job_clock()
        self.jobs: dict[str, JobRun] = {}
        for name, job in site.jobs.items():
            waits = job.retry or any(cursor.queues and cursor.request.dop > 1 for cursor in site.cursors[name].values())
            clock = queue_clock if waits else database.sampler.job_clock()
            self.jobs[name] = JobRun(database, name, clock, (expected or {}).get(name, 0), self.recorder.record)
        database.env.run(database.env.process(self._run()))
        self.elapsed_s = max(job.end_s for job in self.jobs.values())
        self.active_s = self.elapsed_s - min(job.start_s for job in self.jobs.values())
        database.pool.settle()

    @property
    def effort(self) -> int:
        """Bursts of CPU simulated. There is about one for every request or batch of them."""
        return sum(node.cpu.bursts for node in self.database.machine.nodes)

    @property
    def longest(self) -> list[Coordinator]:
        """The longest execution of each statement in each job."""
        return [execution for _, execution in self.recorder.longest.values()]

    def _run(self) -> Steps:
        env, jobs = self.database.env, list(self.jobs.values())
        for job in jobs:
            env.process(job.run([self.jobs[name].ended for name in job.spec.after]))
        if finite := [job.ended for job in jobs if not job.spec.is_open_ended]:
            yield env.all_of(finite)
        else:
            yield self.database.clock.sleep(max(job.start_s for job in jobs) + DEFAULT_HORIZON_S)
        for job in jobs:
            job.stop()
        yield env.all_of([job.ended for job in jobs])
        for job in jobs:
            job.unfinished()
