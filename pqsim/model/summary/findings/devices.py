"""Findings about the machine: disks, CPUs, the paths between them, and memory."""

from collections.abc import Iterator
from statistics import fmean

from pqsim.model.result import Device, Finding, Result
from pqsim.model.summary.findings.plans import low_dop
from pqsim.model.summary.findings.shares import NOTABLE, busy, share
from pqsim.model.workload.run import Run
from pqsim.spec.display import format_size

_SATURATED = 0.85
_WAITS = {
    "interconnect": "Data that crosses between nodes waits for the interconnect",
    "controller": "Requests wait for the controllers, which carry less than the disks behind them could",
    "adapter": "Requests wait for the nodes' adapters, which carry less than the storage could",
    "storage_cpu": "The storage's own processors cannot filter as fast as its disks read",
    "log_writer": "Redo waits for the log writer, one stream for each instance; direct writes can go UNRECOVERABLE",
    "lock": "Processes take the ST lock for every new extent, one at a time",
    "latch": "Blocks that go through the buffer cache wait for its latches",
    "writer": "Blocks go through the buffer cache, and processes wait for the database writer to free buffers",
}


def disks(run: Run, result: Result) -> Iterator[Finding]:
    for limit in result.limits:
        if limit.kind != "disk" or limit.share < NOTABLE:
            continue
        group = [device for device in result.devices if device.group == limit.name]
        busiest, mean = _busiest(group), fmean(disk.working_utilization for disk in group)
        load = f"{busiest.name} is {busy(busiest)}"
        if is_uneven := busiest.working_utilization > 1.5 * mean:
            yield Finding("hot_disk", f"The load is uneven: {load}, the {limit.name} {mean:.0%} on average.")
        if busiest.working_utilization > _SATURATED:
            source = "it" if is_uneven or len(group) == 1 else f"the {limit.name}"
            yield Finding("storage_full", f"{load}, so more servers cannot get much more from {source}.")
        elif busiest.working_utilization < 0.7 * limit.share:
            yield Finding(
                "latency",
                f"The {limit.name} are at most {busy(busiest)}, yet processes wait for them: too few "
                "requests are in flight at once to keep them all at work.",
            )
        if busiest.seek_share > 0.2:
            yield from _seeks(run, busiest)


def _busiest(devices: list[Device]) -> Device:
    return max(devices, key=lambda device: device.working_utilization)


def _seeks(run: Run, disk: Device) -> Iterator[Finding]:
    yield Finding(
        "seeks",
        f"{disk.name}, the busiest of the {disk.group}, spends {disk.seek_share:.0%} of its busy time on head movement "
        f"and rotation, as one request seldom continues the last; a request averages "
        f"{format_size(disk.moved_bytes / (disk.requests or 1))}.",
    )
    layout = run.database.site.layout
    group = next(drive.group for drive in layout.drives if drive.name == disk.name)
    for scan in (phase.phase.stages[0].scan for execution in run.longest for phase in execution.phases):
        if scan and layout.group(scan.segment.tablespace) == group:
            file = scan.segment.pieces[0].file
            if len(file.columns) > 1 and file.unit_bytes <= scan.read_bytes and len(scan.cycles) > 1:
                yield Finding(
                    "stripe_size",
                    f"A scan of tablespace {scan.segment.tablespace} moves to another disk after each stripe unit of "
                    f"{format_size(file.unit_bytes)}, so its data comes in many small pieces, each with its own seek.",
                )


def cpus(run: Run, result: Result) -> Iterator[Finding]:
    if share(result, "cpu") <= 0.5:
        return
    spec = run.database.scenario.hardware.cpu
    busiest = _busiest([device for device in result.devices if device.kind == "cpu"])
    if busiest.working_utilization > _SATURATED:
        yield Finding("cpu_full", f"The CPUs are {busy(busiest)}, so more servers would only share them.")
    elif busiest.working_utilization < 0.5 and not _is_crowded(result):
        yield low_dop(run, result, busiest) or Finding(
            "few_processes",
            f"The CPUs are only {busy(busiest)}, but a process gets at most one core, and the busiest fills it.",
        )
    if spec.threads_per_core > 1 and busiest.working_utilization * (1 + spec.thread_yield) > 1:
        yield Finding(
            "threads",
            f"A node's {spec.cores * spec.threads_per_core} hardware threads share {spec.cores} cores: using them all "
            f"adds {spec.thread_yield:.0%} to what the cores do, not {spec.threads_per_core - 1:.0%}.",
        )


def _is_crowded(result: Result) -> bool:
    """CPUs that are idle for most of a statement may still be short whenever it has work for them."""
    return result.waits_s.get("CPU queue", 0) > NOTABLE * result.waits_s.get("CPU", 0)


def waits(run: Run, result: Result) -> Iterator[Finding]:
    for kind, text in _WAITS.items():
        if (part := share(result, kind)) > NOTABLE:
            yield Finding(kind, f"{text}. This sets the pace for {part:.0%} of the time.")


def paging(run: Run, result: Result) -> Iterator[Finding]:
    needed_bytes, memory_bytes = result.peak_memory_bytes, run.database.site.settings.pages_above_bytes
    if needed_bytes > memory_bytes:
        yield Finding(
            "paging",
            f"A node needs {format_size(needed_bytes)} of memory and has {format_size(memory_bytes)}, so "
            f"{1 - memory_bytes / needed_bytes:.0%} of it is paged out; page faults take "
            f"{share(result, 'memory'):.0%} of the time.",
        )


def next_limit(run: Run, result: Result) -> Iterator[Finding]:
    if (after := result.headroom) and after.speedup < 1.25:
        yield Finding(
            "next_limit_close",
            f"The next limit is close: {after.name}, at {after.utilization:.0%}. Removing the first "
            f"({result.limits[0].name}) would gain at most {max(0.01, after.speedup - 1):.0%}.",
        )
