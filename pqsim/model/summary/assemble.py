"""A run as a result."""

from dataclasses import astuple, replace

from pqsim.model.result import Assumption, Job, Result, TablespaceIo
from pqsim.model.run import Run
from pqsim.model.summary import resources, views
from pqsim.model.summary.findings import findings
from pqsim.model.summary.targets import targets
from pqsim.oracle.review.assumptions import assumptions

_MOST_POOL_SAMPLES = 2000


def assemble(run: Run, jobs: list[Job], uncertainty_s: float, seed: int) -> Result:
    database, tally = run.database, run.database.tally
    devices, limits = resources.devices(run), resources.limits(run)
    programs = [execution.program for execution in run.longest if execution.program]
    executions = [execution for each in run.recorder.executions.values() for execution in each]
    samples = database.pool.samples
    result = Result(
        elapsed_s=run.elapsed_s,
        uncertainty_s=uncertainty_s,
        bottleneck=resources.bottleneck(limits),
        limits=limits,
        headroom=resources.headroom(run, limits, devices),
        findings=(),
        seed=seed,
        exact=run.is_exact,
        sampled_share=run.bursts / sum(node.cpu.requests for node in database.machine.nodes) if run.bursts else 1,
        steps=round(run.effort),
        peak_temp_bytes=round(tally.peak_temp_bytes),
        peak_memory_bytes=round(max(node.memory.peak_bytes for node in database.machine.nodes)),
        jobs=tuple(jobs),
        targets=targets(run, jobs, devices, uncertainty_s),
        executions=tuple(sorted(executions, key=lambda execution: execution.start_s)),
        devices=devices,
        waits_s=_waits_s(run),
        spills=resources.spills(run),
        tablespaces=tuple(
            TablespaceIo(name, *map(round, astuple(tally.traffic[name])))
            for name in database.scenario.database.tablespaces
        ),
        monitors=tuple(views.monitor(execution) for execution in run.longest),
        pq_sysstat=views.pq_sysstat(database.pool),
        pq_slave=views.pq_slave(database.pool),
        pool=tuple(samples[: -1 : len(samples) // _MOST_POOL_SAMPLES + 1] + samples[-1:]),
        assumed=tuple(Assumption(key, *both) for key, both in assumptions(database.site, programs).items()),
    )
    return replace(result, findings=findings(run, result))


def _waits_s(run: Run) -> dict[str, float]:
    waits_s = dict(run.database.tally.waits_s)
    if run.database.site.release.is_oracle7:
        # Oracle 7 had one event for every kind of message.
        waits_s["parallel query dequeue wait"] = sum(waits_s.pop(e) for e in list(waits_s) if e.startswith("PX Deq"))
    least_s = 1e-6 * sum(waits_s.values())
    return {event: waits_s[event] for event in sorted(waits_s, key=lambda e: -waits_s[e]) if waits_s[event] > least_s}
