"""Runs as a result."""

from dataclasses import astuple, replace
from typing import NamedTuple

from pqsim.model.result import Assumption, Result, TablespaceIo
from pqsim.model.summary import resources, views
from pqsim.model.summary.estimates import Estimates
from pqsim.model.summary.findings import findings
from pqsim.model.summary.load import load
from pqsim.model.summary.targets import end_s, targets
from pqsim.model.workload.run import Run
from pqsim.oracle.review.assumptions import assumptions

_MOST_POOL_SAMPLES = 100_000  # two or three for each parallel execution; past this, only every so many are kept


class Method(NamedTuple):
    """How a result was reached. The fields are those of `Result`."""

    seed: int
    exact: bool
    sampled_share: float
    steps: int


def assemble(estimates: Estimates, method: Method) -> Result:
    run = estimates.typical
    database = run.database
    devices = resources.devices(run)
    limits = resources.limits(run.recorder.time.causes_s)
    programs = [execution.program for execution in run.longest if execution.program]
    executions = [execution for each in run.recorder.executions.values() for execution in each]
    samples = database.pool.samples
    last = max(run.jobs.values(), key=lambda job: (not job.spec.is_open_ended, job.end_s))
    end = end_s(estimates, last.name)
    assumed = assumptions(database.site, programs, {each.name: each.kind for each in devices if each.utilization})
    result = Result(
        elapsed_s=run.elapsed_s,
        uncertainty_s=end.margin + abs(end.value - last.end_s),
        bottleneck=resources.bottleneck(limits),
        limits=limits,
        headroom=resources.headroom(run, limits, devices),
        findings=(),
        **method._asdict(),
        peak_temp_bytes=round(database.peak_temp_bytes),
        peak_memory_bytes=round(max(node.memory.peak_bytes for node in database.machine.nodes)),
        load=load(run, estimates.jobs),
        jobs=tuple(replace(job, limits=resources.limits(run.recorder.causes_s[job.name])) for job in estimates.jobs),
        targets=targets(estimates),
        executions=tuple(sorted(executions, key=lambda execution: execution.start_s)),
        devices=devices,
        waits_s=_waits_s(run),
        spills=resources.spills(run),
        tablespaces=tuple(
            TablespaceIo(name, *map(round, astuple(run.recorder.traffic[name])))
            for name in database.scenario.database.tablespaces
        ),
        monitors=tuple(views.monitor(execution, record.start_s) for record, execution in run.recorder.longest.values()),
        pq_sysstat=views.pq_sysstat(database.pool),
        pq_slave=views.pq_slave(database.pool),
        pool=tuple(samples[: -1 : len(samples) // _MOST_POOL_SAMPLES + 1] + samples[-1:]),
        assumed=tuple(Assumption(key, *each) for key, each in assumed.items()),
    )
    return replace(result, findings=findings(run, result))


def _waits_s(run: Run) -> dict[str, float]:
    waits_s = dict(run.recorder.time.waits_s)
    if run.database.site.release.is_oracle7:
        # Oracle 7 had one event for every kind of message.
        waits_s["parallel query dequeue wait"] = sum(waits_s.pop(e) for e in list(waits_s) if e.startswith("PX Deq"))
    least_s = 1e-6 * sum(waits_s.values())
    return {event: waits_s[event] for event in sorted(waits_s, key=lambda e: -waits_s[e]) if waits_s[event] > least_s}
