"""One run of a site's workload, at one size of sample."""

import math

from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.execution.process import Steps
from pqsim.model.sample_size import Sample
from pqsim.model.summary.recorder import Recorder
from pqsim.model.workload.jobs import DEFAULT_HORIZON_S, JobRun
from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError

MOST_SAMPLE_STEPS = 20_000_000
_STEPS_PER_START = 8  # of a process or an execution; measured


class Run:
    """Builds the database, runs every job to its end, and keeps what was counted.

    A smaller sample, if there was one, shows where this one's effort is best spent.
    """

    def __init__(self, site: Site, seed: str, lots: float = math.inf, smaller: "Run | None" = None) -> None:
        self.database = database = Database(site, seed, smaller._sample_of(lots) if smaller else Sample(lots))
        self.recorder = Recorder(database)
        self._check(_STEPS_PER_START * sum(_fewest_processes(site, name) for name in site.jobs))
        self.jobs = {name: JobRun(database, name, self._record) for name in site.jobs}
        first_s = min(job.earliest_s for job in site.jobs.values() if not job.after)
        for node in database.machine.nodes:
            node.cpu.count_background(site.scenario.hardware.cpu.other_load, first_s)
        database.env.run(database.env.process(self._run()))
        self.elapsed_s = max(job.end_s for job in self.jobs.values())
        self.active_s = self.elapsed_s - min(job.start_s for job in self.jobs.values())
        database.pool.settle()

    @property
    def bursts(self) -> int:
        """Of CPU, as simulated. There is about one for every request or batch of them."""
        return sum(node.cpu.bursts for node in self.database.machine.nodes)

    @property
    def effort(self) -> float:
        """What it cost to simulate, in steps: a step is a burst, with the requests that go with it."""
        return 1 + self.bursts + _STEPS_PER_START * self.database.starts

    @property
    def exact_effort(self) -> float:
        """The same, were every request simulated."""
        bursts = sum(node.cpu.requests for node in self.database.machine.nodes)
        return 1 + bursts + _STEPS_PER_START * self.database.true_starts

    @property
    def is_exact(self) -> bool:
        """Whether no time and no request was left out, as happens to a sample too when short work sets its pace."""
        database = self.database
        return math.isclose(database.clock.now_s(), database.env.now) and self.effort == self.exact_effort

    @property
    def longest(self) -> list[Coordinator]:
        """The longest execution of each statement in each job."""
        return [execution for _, execution in self.recorder.longest.values()]

    def _check(self, effort: float) -> None:
        if effort > MOST_SAMPLE_STEPS and not self.database.sampler.is_exact:
            raise InputError(
                f"even a sample of this workload takes more than {MOST_SAMPLE_STEPS:,} steps, which is the limit; "
                "use fewer jobs, sessions, servers or plan steps"
            )

    def _record(self, execution: Coordinator, weight: float) -> None:
        self.recorder.record(execution, weight)
        self._check(self.effort)

    def _sample_of(self, lots: float) -> Sample:
        executions = {name: sum(e.weight for e in each) for name, each in self.recorder.executions.items()}
        phases_s = {e.cursor: [phase.end_s - phase.start_s for phase in e.phases] for e in self.longest}
        return self.database.sampler.sample.grown(lots, self.effort, executions, phases_s)

    def _run(self) -> Steps:
        env, jobs = self.database.env, list(self.jobs.values())
        for job in jobs:
            env.process(job.run([self.jobs[name] for name in job.spec.after]))
        if finite := [job.ended for job in jobs if not job.spec.is_open_ended]:
            yield env.all_of(finite)
        else:
            yield self.database.clock.sleep(max(job.start_s for job in jobs) + DEFAULT_HORIZON_S)
        for job in jobs:
            job.stop()
        yield env.all_of([job.ended for job in jobs])
        for job in jobs:
            job.unfinished()


def _fewest_processes(site: Site, job: str) -> int:
    """That a job must set up, were each of its sessions to run its shortest statement once, serially."""
    phases = (len(cursor.alone.phases) for cursor in site.cursors[job].values())
    return site.jobs[job].sessions * min(phases, default=0)
