"""The causes that a run's measures show, each in a sentence. These only describe: nothing here feeds back."""

from collections.abc import Iterator
from statistics import fmean

from pqsim.model.result import Device, Finding, Result
from pqsim.model.run import Run
from pqsim.spec.display import format_seconds, format_size

_NOTABLE_SHARE = 0.15  # of the elapsed time
_SATURATED = 0.85

_ERRORS = {
    "ORA-12827": "too few servers were free for parallel_min_percent",
    "ORA-07454": "it timed out in the statement queue",
    "ORA-01652": "a spill or a new segment did not fit its tablespace",
    "ORA-01653": "the new rows did not fit the table's tablespace",
    "ORA-04031": "message buffers did not fit shared_pool_size",
    "ORA-04036": "work areas passed pga_aggregate_limit",
}
_WAITS = {
    "interconnect": "Rows crossing between nodes wait for the interconnect",
    "controller": "The disks could deliver more than their controllers carry",
    "adapter": "The storage could deliver more than the nodes' adapters carry",
    "storage_cpu": "The storage's own processors cannot filter as fast as its disks read",
    "lock": "Servers take the ST lock for every new extent, one at a time",
    "latch": "Blocks that go through the buffer cache wait for its latches",
    "writer": "Blocks go through the buffer cache, and processes wait for the database writer to free buffers",
    "coordinator": "The coordinator works alone, while its servers wait on PX Deq Credit: send blkd or for their next step",
    "queue": "Statements wait for servers before they start",
}


def findings(run: Run, result: Result) -> tuple[Finding, ...]:
    finders = _failures, _pool, _storage, _cpu, _waits, _skew, _memory, _next_limit, _deadlines
    return tuple(dict.fromkeys(finding for finder in finders for finding in finder(run, result)))


def _share(result: Result, kind: str, name: str | None = None) -> float:
    return sum(limit.share for limit in result.limits if limit.kind == kind and name in (None, limit.name))


def _failures(run: Run, result: Result) -> Iterator[Finding]:
    for job in result.jobs:
        if job.overloaded:
            yield Finding("overload", f"{job.name} is overloaded: executions arrive faster than they end.")
        for status in dict.fromkeys(e.status for e in run.recorder.executions[job.name] if e.status in _ERRORS):
            yield Finding("error", f"{job.name} failed with {status}: {_ERRORS[status]}.")


def _pool(run: Run, result: Result) -> Iterator[Finding]:
    site = run.database.site
    for job in result.jobs:
        cut = [e for e in run.recorder.executions[job.name] if e.dop < e.requested_dop and e.status == "done"]
        if cut:
            worst = min(cut, key=lambda e: e.dop)
            yield Finding(
                "downgrade",
                f"{job.downgraded:,.0f} of {job.executions:,.0f} executions of {job.name} were downgraded from DOP "
                f"{worst.requested_dop}, as far as {worst.dop if worst.dop > 1 else 'serial'} ({worst.dop_reason}).",
            )
    if not any(job.downgraded or job.failed or job.mean_queued_s for job in result.jobs):
        return
    if greediest := max(run.longest, key=lambda execution: execution.grant.servers, default=None):
        cursor, grant = greediest.cursor, greediest.grant
        if len(grant.sets) > 1:
            yield Finding(
                "server_sets",
                f"{cursor.name} takes {grant.servers} servers: {len(grant.sets)} sets of {grant.placement.dop}.",
            )
        if isinstance(limit := cursor.settings.degree_limit, int) and cursor.request.dop > limit:
            yield Finding(
                "degree_limit",
                f"parallel_degree_limit binds only Auto DOP, and {cursor.name} got its DOP by {cursor.request.reason}.",
            )
    for name, spec in site.jobs.items():
        if spec.hold_cursor_s and any(e.servers for e in run.recorder.executions[name]):
            yield Finding(
                "held_cursors",
                f"{name} leaves each cursor open for {format_seconds(spec.hold_cursor_s)}, which keeps its servers, idle, from others.",
            )


def _storage(run: Run, result: Result) -> Iterator[Finding]:
    for limit in result.limits:
        if limit.kind != "disk" or limit.share < _NOTABLE_SHARE:
            continue
        disks = [device for device in result.devices if device.group == limit.name]
        busiest, mean = max(disks, key=lambda disk: disk.utilization), fmean(disk.utilization for disk in disks)
        if busiest.utilization > 1.5 * mean:
            yield Finding(
                "hot_disk",
                f"The load is uneven: {busiest.name} is {busiest.utilization:.0%} busy, the {limit.name} {mean:.0%} on average.",
            )
        if busiest.utilization > _SATURATED:
            yield Finding(
                "storage_full",
                f"{busiest.name} is {busiest.utilization:.0%} busy, so more servers cannot get more from the {limit.name}.",
            )
        elif busiest.utilization < 0.5 * limit.share:
            yield Finding("latency", f"The {limit.name} are mostly idle: processes wait for a few requests at a time.")
        if busiest.seek_share > 0.2:
            yield _seeks(limit.name, busiest)


def _seeks(group: str, disk: Device) -> Finding:
    return Finding(
        "seeks",
        f"The {group} spend {disk.seek_share:.0%} of their busy time on head movement and rotation between streams, "
        f"with {format_size(disk.moved_bytes / (disk.requests or 1))} to a request.",
    )


def _cpu(run: Run, result: Result) -> Iterator[Finding]:
    spec, costs = run.database.scenario.hardware.cpu, run.database.scenario.costs
    busiest = max(device.utilization for device in result.devices if device.kind == "cpu")
    most = max((execution.dop for execution in result.executions), default=0)
    if _share(result, "cpu") > 0.5:
        if busiest > _SATURATED:
            yield Finding("cpu_full", f"The CPUs are {busiest:.0%} busy, so more servers would only share them.")
        elif busiest < 0.5:
            yield Finding(
                "few_processes",
                f"At DOP {most} the busiest processes each fill a core, while the CPUs are only {busiest:.0%} busy.",
            )
        if spec.threads_per_core > 1 and busiest * (1 + spec.thread_yield) > 1:
            yield Finding(
                "threads",
                f"Hardware threads share {spec.cores} cores: all of them together add {spec.thread_yield:.0%}, not more cores.",
            )
    cpu_s = sum(e.weight * e.cpu_s for e in result.executions)
    joining_s = (
        sum(e.weight * e.servers for e in result.executions)
        * (costs.enlist_server_cycles + costs.server_parse_cycles)
        / spec.clock_hz
    )
    if _share(result, "startup") > _NOTABLE_SHARE or joining_s > 0.3 * cpu_s > 0:
        yield Finding(
            "startup",
            f"Start-up of the servers takes {_share(result, 'startup'):.0%} of the elapsed time and {joining_s / (cpu_s or 1):.0%} of the CPU time, at DOP {most}.",
        )


def _waits(run: Run, result: Result) -> Iterator[Finding]:
    for kind, text in _WAITS.items():
        if (share := _share(result, kind)) > _NOTABLE_SHARE:
            yield Finding(kind, f"{text}: {share:.0%} of the time.")
    for execution in run.longest:
        in_turn_s = sum(phase.end_s - phase.start_s for phase in execution.phases if phase.phase.in_turn)
        if in_turn_s > 2 * _NOTABLE_SHARE * sum(phase.end_s - phase.start_s for phase in execution.phases):
            yield Finding(
                "ordered_fetch",
                f"After ORDER BY the coordinator drains one server at a time, which takes {format_seconds(in_turn_s)} of {execution.cursor.name} at any DOP.",
            )


def _skew(run: Run, result: Result) -> Iterator[Finding]:
    for execution in run.longest:
        total_s = sum(phase.end_s - phase.start_s for phase in execution.phases)
        for phase in (p for p in execution.phases if p.end_s - p.start_s > _NOTABLE_SHARE * total_s):
            for stage, processes in zip(phase.phase.stages, phase.processes, strict=True):
                cpu_s = [process.cpu_s for process in processes]
                if len(cpu_s) > 1 and max(cpu_s) > 1.5 * fmean(cpu_s) and max(cpu_s) > 0.05 * total_s:
                    why = "its granules are uneven" if stage.scan else "it gets the popular keys"
                    yield Finding(
                        "skew",
                        f"Skew in {execution.cursor.name} ({stage.activity}): one of {len(cpu_s)} servers does {max(cpu_s) / sum(cpu_s):.0%} of the work, as {why}.",
                    )


def _memory(run: Run, result: Result) -> Iterator[Finding]:
    settings = run.database.site.settings
    for spill in result.spills:
        passes = "one pass" if spill.passes == 1 else f"{spill.passes} passes"
        yield Finding(
            "buffered_spill" if "BUFFER" in spill.step else "spill",
            f"{spill.step} in {spill.statement} writes {format_size(spill.written_bytes)} to temp in {passes}: a server "
            f"has {format_size(spill.area_bytes)} and would need {format_size(spill.needed_bytes)}.",
        )
        if settings.auto_work_areas and spill.area_bytes == settings.area_ceiling_bytes:
            yield Finding(
                "area_ceiling",
                f"One process may use only {format_size(spill.area_bytes)} for a work area, of a PGA target of {format_size(settings.pga_target_bytes)}.",
            )
    if paged := run.database.tally.peak_paged_share:
        memory = format_size(run.database.scenario.hardware.memory_bytes)
        yield Finding(
            "paging",
            f"A node needs {format_size(result.peak_memory_bytes)} of its {memory}, so {paged:.0%} of it is paged out; page faults take {_share(result, 'memory'):.0%} of the time.",
        )


def _next_limit(run: Run, result: Result) -> Iterator[Finding]:
    if (after := result.headroom) and after.speedup < 1.25:
        yield Finding(
            "next_limit_close",
            f"Relieving the {result.limits[0].name.removeprefix('the ')} would gain at most {after.speedup - 1:.0%}: next come {after.name}, at {after.utilization:.0%}.",
        )


def _deadlines(run: Run, result: Result) -> Iterator[Finding]:
    for target in result.targets:
        if target.measure == "deadline" and target.actual_s > target.limit_s:
            chain = [run.jobs[target.job]]
            while chain[0].spec.after:
                chain.insert(0, max((run.jobs[name] for name in chain[0].spec.after), key=lambda job: job.end_s))
            steps = ", then ".join(f"{job.name} ({format_seconds(job.end_s - job.start_s)})" for job in chain)
            yield Finding(
                "deadline",
                f"{target.job} ends {format_seconds(target.actual_s - target.limit_s)} late. The chain that decides it: {steps}.",
            )
