"""Findings about how statements ran: start-up, a low DOP, serial steps, skew, spills and the cache."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from pqsim.model.execution.coordinator import Coordinator, EndedPhase
from pqsim.model.execution.table_queue import BLOCKED
from pqsim.model.result import Device, Finding, Result
from pqsim.model.summary.findings.shares import NOTABLE, busy, share
from pqsim.model.summary.resources import spill
from pqsim.model.workload.run import Run
from pqsim.oracle.program import Area, Placement, Program, Stage
from pqsim.oracle.review.assumptions import serial_dml
from pqsim.oracle.workareas import area_bytes
from pqsim.spec import plan
from pqsim.spec.display import format_seconds, format_size

_WORTH_SHARING_S = 1  # of CPU time: a shorter statement is best left serial. A guess.


def start_up(run: Run, result: Result) -> Iterator[Finding]:
    costs = run.database.scenario.costs
    each_s = (costs.enlist_server_cycles + costs.server_parse_cycles) / run.database.clock_hz
    done = [e for e in result.executions if e.status == "done"]
    cpu_s = sum(e.weight * e.cpu_s for e in done)
    cpu_share = sum(e.weight * e.servers * each_s for e in done) / (cpu_s or 1)
    if done and (share(result, "startup") > NOTABLE or cpu_share > 2 * NOTABLE):
        yield Finding(
            "startup",
            f"Starting and enlisting up to {max(e.servers for e in result.executions):,} servers for a statement takes "
            f"{share(result, 'startup'):.0%} of the elapsed time and {cpu_share:.0%} of the CPU time.",
        )


def low_dop(run: Run, result: Result, cpus: Device) -> Finding | None:
    """Why CPU work sets the pace on idle CPUs, if more servers could share it."""
    cpu_s: defaultdict[tuple[str, str], float] = defaultdict(float)
    for record in result.executions:
        cpu_s[record.job, record.statement] += record.weight * record.cpu_s
    execution = max(run.longest, key=lambda each: cpu_s[each.cursor.job_name, each.cursor.name], default=None)
    if execution is None or any(skew(run, result)) or not execution.cursor.settings.has_parallel_query:
        return None
    if execution.time.cpu_s < _WORTH_SHARING_S or not _gains_from_more_servers(execution):
        return None
    name = execution.cursor.name
    dop = execution.grant.placement.dop
    how = f"at DOP {dop}" if dop > 1 else "serially"
    hardware = run.site.scenario.hardware
    return Finding(
        "low_dop",
        f"{name} runs {how} ({execution.grant.reason}), and a process can use only one core. The "
        f"{hardware.nodes * hardware.cpu.cores:,} cores are {busy(cpus)}, so it needs a higher DOP, not more of them.",
    )


def _gains_from_more_servers(execution: Coordinator) -> bool:
    """Whether twice the DOP would take a quarter off the CPU work of each phase's busiest process."""
    assert execution.program
    coordinator, servers = execution.grant.placement
    doubled = execution.cursor.program(Placement(coordinator, 2 * (servers or (coordinator,))))
    return _busiest_cycles(doubled) < 0.75 * _busiest_cycles(execution.program)


def _busiest_cycles(program: Program) -> float:
    def cycles(stage: Stage) -> float:
        return max(stage.cycles) + (float(stage.scan.cycles.max()) if stage.scan else 0)

    return sum(max(map(cycles, phase.stages)) for phase in program.phases)


def coordinator(run: Run, result: Result) -> Iterator[Finding]:
    for execution in (execution for execution in run.longest if execution.grant.sets):
        name = execution.cursor.name
        for phase in _long_phases(execution):
            stages = phase.phase.stages
            time = format_seconds(phase.duration_s)
            if phase.phase.in_turn:
                yield Finding(
                    "ordered_fetch",
                    f"After ORDER BY the coordinator drains one server at a time. That takes {time} of {name}, and "
                    "more servers do not share the work.",
                )
            elif stages[0].server_set is None and _work(phase, 0)[0] > 1 / 2:
                yield Finding(
                    "coordinator", f"The coordinator works alone for {time} of {name} ({stages[0].activity})."
                )
            elif len(stages) > 1 and stages[-1].server_set is None and (blocked := _blocked_share(phase)) > 0.5:
                yield Finding(
                    "coordinator",
                    f"Every row of {name} passes through the coordinator ({stages[-1].activity}), which works alone. "
                    f"The servers that feed it wait on {BLOCKED} for {blocked:.0%} of {time}.",
                )


def dml(run: Run, result: Result) -> Iterator[Finding]:
    for cursor in (execution.cursor for execution in run.longest):
        if keys := serial_dml(run.site, cursor):
            yield Finding(
                "serial_dml",
                f"The coordinator makes all the changes of {cursor.name} alone, as parallel DML is off until a session "
                f"enables it. For ALTER SESSION ENABLE PARALLEL DML, set {' and '.join(keys)} to true.",
            )


def skew(run: Run, result: Result) -> Iterator[Finding]:
    for execution in run.longest:
        for phase in _long_phases(execution):
            for number, stage in enumerate(phase.phase.stages):
                work = _work(phase, number)
                is_uneven = max(work) > max(1.3 * fmean(work), 1 / 2)
                if is_uneven and (reasons := " or ".join(dict.fromkeys(_reasons_for_skew(run, execution, stage)))):
                    yield Finding(
                        "skew",
                        f"Skew in {execution.cursor.name} ({stage.activity}): one of {len(work)} servers does "
                        f"{max(work) / sum(work):.0%} of the work, as {reasons}.",
                    )


def _reasons_for_skew(run: Run, execution: Coordinator, stage: Stage) -> Iterator[str]:
    if stage.scan:
        if stage.scan.shares:
            yield "each partition or fixed range is read whole by one server"
        if stage.scan.wanted_share < 1:
            yield "the wanted rows lie together"
    elif stage.input_rows.max() > 1.1 * stage.input_rows.mean():
        for step in plan.operations(run.site.scenario.statements[execution.cursor.name].plan):
            keys = getattr(step, "skew", plan.Skew())
            if keys.hot_key_share or keys.zipf:
                yield "all rows of a popular key go to one server"
            if keys.distinct_keys or (isinstance(step, plan.GroupBy) and step.groups < 30 * len(stage.nodes)):
                yield "there are too few distinct keys to share out evenly"
            if isinstance(step, plan.RangeSort) and step.sample_rows:
                yield "the key ranges come from a small sample"


def bypassed_cache(run: Run, result: Result) -> Iterator[Finding]:
    for execution in run.longest:
        for stage in (phase.phase.stages[0] for phase in _long_phases(execution)):
            scan = stage.scan
            if scan and scan.through_cache == "no" and scan.stored in execution.conditions.mostly_cached:
                yield Finding(
                    "cache_bypassed",
                    f"Most of {scan.stored.name} is in the buffer cache, but the servers of {execution.cursor.name} "
                    "read it direct from disk. A serial scan would use the cache, and may be quicker.",
                )


def broadcasts(run: Run, result: Result) -> Iterator[Finding]:
    for execution in run.longest:
        assert execution.program
        for area in (area for area in execution.program.areas if area.copies > 1):
            if found := spill(execution, area):
                yield Finding(
                    "broadcast_spill",
                    f"{found.step} in {found.statement} writes {format_size(found.written_bytes)} to temp because one "
                    f"input is broadcast: its servers hold {area.copies} copies of {format_size(area.data_bytes)}, "
                    f"each with a work area of {format_size(found.area_bytes)}. Distributed by hash, each would need "
                    f"{format_size(found.needed_bytes / area.copies)}.",
                )


def spills(run: Run, result: Result) -> Iterator[Finding]:
    for execution in run.longest:
        assert execution.program
        for area in (area for area in execution.program.areas if area.copies == 1):
            if found := spill(execution, area):
                passes = "one pass" if found.passes == 1 else f"{found.passes} passes"
                text = (
                    f"{found.step} in {found.statement} writes {format_size(found.written_bytes)} to temp in {passes}: "
                    f"a process has {format_size(found.area_bytes)} and would need {format_size(found.needed_bytes)}."
                )
                if area.needed_bytes.sum() / len(set(area.nodes)) > run.database.site.settings.pages_above_bytes:
                    text += " The machine has too little memory to hold it all."
                if "BUFFER" in found.step:
                    why = "Servers that are receiving rows cannot send any on, so they keep them until the last is in."
                    yield Finding("buffered_spill", f"{text} {why} A serial plan keeps none.")
                else:
                    yield Finding("spill", text)
                yield from _area_limit(execution, area)


def _area_limit(execution: Coordinator, area: Area) -> Iterator[Finding]:
    """Why an automatic work area got so little of the PGA."""
    settings = execution.cursor.settings
    size = format_size(area.limit_bytes)
    if not settings.auto_work_areas:
        return
    target = f"a PGA target of {format_size(settings.pga_target_bytes)}"
    if area.limit_bytes == settings.area_ceiling_bytes:
        name = "_smm_max_size" if "pga_max_size" in settings.defaults else "_smm_max_size, or half of _pga_max_size"
        yield Finding("area_ceiling", f"One process may use only {size} for a work area ({name}), of {target}.")
    elif area.limit_bytes == execution.conditions.bound_bytes:
        users = f"{execution.rivals} statements" if execution.rivals > 1 else f"the steps of {execution.cursor.name}"
        yield Finding("pga_shared", f"With {users} sharing {target}, a process gets only {size} for a work area.")
    elif area.limit_bytes < area_bytes(area.kind, settings, area.nodes, execution.conditions.bound_bytes):
        total = format_size(settings.process_ceiling_bytes)
        yield Finding("area_ceiling", f"The work areas of one process share {total} (_pga_max_size), of {target}.")
    elif len(area.nodes) > 1:
        yield Finding(
            "area_ceiling",
            f"An instance's servers share {format_size(settings.px_ceiling_bytes)} for one step (_smm_px_max_size), "
            f"of {target}.",
        )


def _long_phases(execution: Coordinator) -> list[EndedPhase]:
    least_s = NOTABLE * (sum(execution.time.causes_s.values()) - execution.queued_s)
    return [phase for phase in execution.phases if phase.duration_s > least_s]


def _work(phase: EndedPhase, stage: int) -> list[float]:
    """Each process's share of the phase, less its waits for other processes."""
    return [phase.share(process.causes_s.total_s) for process in phase.outcome.processes[stage]]


def _blocked_share(phase: EndedPhase) -> float:
    """Of the time of the servers that send to the last stage."""
    return phase.share(fmean(process.waits_s[BLOCKED] for process in phase.outcome.processes[-2]))
