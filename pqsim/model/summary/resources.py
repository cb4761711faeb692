"""How busy each device was, which of them set the pace, and what did not fit in memory."""

from collections.abc import Mapping

from pqsim.model import result
from pqsim.model.execution.accounts import Use
from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.hardware.device import Cause, Device
from pqsim.model.workload.run import Run
from pqsim.oracle import workareas
from pqsim.oracle.program import Area
from pqsim.spec.display import typed_size


def devices(run: Run) -> tuple[result.Device, ...]:
    columns = run.utilizations, run.gauge.working_utilizations(), run.gauge.peaks
    return tuple(
        _device(device, overall, working, peak)
        for device, overall, working, peak in zip(
            run.database.devices, *(each.tolist() for each in columns), strict=True
        )
        if device.requests or device.cause.kind not in ("lock", "latch", "log_writer")
    )


def _device(device: Device, overall: float, working: float, peak: float) -> result.Device:
    requests = device.requests or 1
    return result.Device(
        name=device.name,
        kind=device.cause.kind,
        group=device.cause.name,
        utilization=_share(overall),
        working_utilization=_share(working),
        peak_utilization=_share(max(overall, peak)),
        requests=round(device.requests),
        moved_bytes=round(device.moved_bytes),
        mean_service_s=(device.busy_s + device.latency_s) / requests,
        mean_wait_s=max(0, device.wait_s / requests),
        seek_share=device.seek_s / (device.busy_s or 1),
    )


def _share(utilization: float) -> float:
    """Rounding may take it just past either end."""
    return min(1.0, max(0.0, utilization))


def limits(causes_s: Mapping[Cause, float]) -> tuple[result.Limit, ...]:
    total_s = sum(causes_s.values())
    found = [result.Limit(*cause, time_s / total_s) for cause, time_s in causes_s.items() if time_s > 1e-4 * total_s]
    return tuple(sorted(found, key=lambda limit: -limit.share))


def bottleneck(found: tuple[result.Limit, ...]) -> str:
    kinds = dict.fromkeys(limit.kind for limit in found)
    return max(kinds, key=lambda kind: sum(limit.share for limit in found if limit.kind == kind), default="none")


def headroom(run: Run, found: tuple[result.Limit, ...], measured: tuple[result.Device, ...]) -> result.Headroom | None:
    """Were the first limit gone, the busiest of the other resources would still need its own time.

    That may be a device, or the busiest process of each phase on its one core.
    """
    if not found:
        return None
    first = found[0]
    others = [device for device in measured if device.group != first.name and device.working_utilization > 0]
    rivals = [result.Headroom(d.kind, d.group, d.working_utilization, 1 / d.working_utilization) for d in others]
    busy = run.recorder.time.leading_cpu_s / sum(run.recorder.time.causes_s.values())
    if first.kind not in ("cpu", "coordinator") and busy:
        rivals.append(result.Headroom("cpu", "the busiest process's CPU", min(1, busy), max(1, 1 / busy)))
    best = max(rivals, key=lambda rival: rival.utilization, default=None)
    if best and len(found) > 1 and 1 - first.share > best.utilization:
        # What held up the rest of the time is untouched by the cure.
        busiest = max((d.working_utilization for d in measured if d.group == found[1].name), default=found[1].share)
        return result.Headroom(found[1].kind, found[1].name, busiest, 1 / (1 - first.share))
    return best


def spills(run: Run) -> tuple[result.Spill, ...]:
    areas = [(execution, area) for execution in run.longest if execution.program for area in execution.program.areas]
    return tuple(filter(None, (spill(*both) for both in areas)))


def spill(execution: Coordinator, area: Area) -> result.Spill | None:
    """None if the area fitted, or if an error stopped the execution before it needed temp."""
    settings = execution.cursor.settings
    written_bytes = execution.traffic[Use(area.line, area.temp.tablespace, is_temp=True)].written_bytes
    if not area.passes or not (written_bytes or execution.status == area.temp.error):
        return None
    needed_bytes = area.most_bytes
    return result.Spill(
        statement=execution.cursor.name,
        step=area.line.operation,
        written_bytes=round(written_bytes or area.temp.size_bytes),
        passes=area.passes,
        area_bytes=round(area.limit_bytes),
        one_pass_bytes=round(workareas.one_pass_bytes(area.kind, needed_bytes, settings)),
        needed_bytes=round(needed_bytes),
        cure=_cure(execution, area),
        kind=area.kind,
    )


def _cure(execution: Coordinator, area: Area) -> str:
    """What would let all the statement's areas fit, with as many statements beside it as there were.

    A broadcast that spills is cured by not making the copies.
    """
    assert execution.program
    program = execution.program

    def needed_bytes(each: Area) -> float:
        return each.most_bytes / each.copies if each.passes else each.most_bytes

    process_bytes = sum(map(needed_bytes, program.fullest_process))
    total_bytes = execution.rivals * max(
        sum(needed_bytes(each) * each.nodes.count(node) for each in program.areas) for node in set(area.nodes)
    )
    settings = execution.cursor.settings
    cure = workareas.cure(area.kind, needed_bytes(area), settings, area.nodes, process_bytes, total_bytes)
    changes = [f"{name} = {_as_typed(name, value)}" for name, value in cure.items()]
    if area.copies > 1:
        changes = ["distribution: hash", *(changes if needed_bytes(area) > area.limit_bytes else ())]
    return ", ".join(changes)


def _as_typed(name: str, value: int) -> str:
    """As init.ora takes it. The hidden ceilings are plain numbers."""
    return str(value) if name.startswith("_") else typed_size(value)
