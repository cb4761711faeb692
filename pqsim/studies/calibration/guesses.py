"""Guesses: the inputs of a scenario that were not measured, each with the two ends of its 90% range."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pqsim.model.result import Result
from pqsim.spec import plan
from pqsim.spec.cpu_conversion import conversion, same_work, with_cpu_speed
from pqsim.spec.import_evidence import Basis
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.quantities import CPU, KINDS, Z90, Kind, Quantity, is_given, machine_quantities
from pqsim.studies.measures import total

# How far out each may be, as a factor either way that holds 90%. All are guesses.
_SIZE_FACTORS: dict[Basis, float] = {"guess": 10, "rows": 2, "cost": 1.5, "part_read": 2}
_CORES_FACTOR = 4
_CLOCK_FACTOR = 1.4

_LEAST_SLOWDOWN = 1.02  # of a run whose devices are made half as quick, for a change to them to show above the noise
_EVERY_DEVICE = (*CPU, "disk", "controller", "adapter", "interconnect", "log_writer")


@dataclass(frozen=True)
class Guess:
    """An input that is not known, with the two ends of its 90% range."""

    noun: str
    """As in "the CPU work of report"."""
    measurement: str
    """What would settle it, to follow the word "measure"."""
    fast: Mapping[str, Any] = field(default_factory=dict)
    """The dotted keys and values that put it at its quick end."""
    slow: Mapping[str, Any] = field(default_factory=dict)
    """And at its slow end."""
    devices: tuple[str, ...] = ()
    """The kinds of device whose time it scales. With none, its effect can be found only by simulating both ends."""
    scales: tuple[float, float] = (1, 1)
    """What it multiplies their time by, at the quick end and at the slow one."""


def guesses(scenario: Scenario, result: Result, known: Collection[str] = ()) -> list[Guess]:
    """The guesses that a result depends on, except for the dotted keys that are `known`."""
    by_kind: dict[Kind, list[Quantity]] = {}
    for each in machine_quantities(scenario):
        if each.key not in known:
            by_kind.setdefault(each.kind, []).append(each)
    return [
        *_cpu_work(scenario, result, known),
        *_table_sizes(scenario, result),
        *_processors(scenario, result),
        *_degrees(scenario),
        *_spare_bandwidth(scenario),
        *(_speed(alike, _part_of_time(alike[0], scenario, result)) for alike in by_kind.values()),
    ]


def scaled_time(result: Result, devices: Collection[str], scale: float) -> float:
    """What a result's time is multiplied by if some kinds of device take `scale` times as long.

    This is bottleneck analysis, and simulates nothing. The time for which those devices set the pace is scaled, but
    the whole can be no shorter than any device's busy time. It leaves out the growth of queues.
    """
    paced = sum(limit.share for limit in result.limits if limit.kind in devices)
    busy = [each.working_utilization * (scale if each.kind in devices else 1) for each in result.devices]
    return max(1 + paced * (scale - 1), *busy, _busy_share_of_processes(result) * (scale if "cpu" in devices else 1))


def could_affect(each: Quantity, scenario: Scenario, result: Result) -> bool:
    """Whether a run could show a change in a quantity. One that it could not is not worth simulating."""
    if each.kind.devices == CPU:
        return _part_of_time(each, scenario, result) > 0
    return scaled_time(result, each.kind.devices, 2) > _LEAST_SLOWDOWN


def _processes(result: Result) -> float:
    return sum((execution.servers or 1) * execution.weight for execution in result.executions)


def _busy_share_of_processes(result: Result) -> float:
    """The share of their time that processes spend on CPU. A process has only one core, however many are idle."""
    available_s = sum(each.weight * each.elapsed_s * (each.servers or 1) for each in result.executions)
    return min(1, total(result, "cpu_s") / available_s) if available_s else 0


def _scales(factor: float, part: float) -> tuple[float, float]:
    """For a guess that may be out by `factor` either way, and decides only `part` of some devices' time."""
    return 1 + part * (1 / factor - 1), 1 + part * (factor - 1)


def _speed(alike: Sequence[Quantity], part: float) -> Guess:
    """Several quantities of one kind, which are taken to err together."""
    kind = alike[0].kind
    return Guess(
        f"the {kind.noun}",
        kind.measurement,
        {each.key: each.text(-Z90) for each in alike},
        {each.key: each.text(Z90) for each in alike},
        kind.devices,
        _scales(math.exp(Z90 * abs(kind.width)), part),
    )


def _part_of_time(each: Quantity, scenario: Scenario, result: Result) -> float:
    """Roughly how much of its devices' service time a quantity of the machine decides."""
    disks = [device for device in result.devices if device.kind == "disk" and device.requests]
    busiest = max(disks, key=lambda device: device.working_utilization, default=None)
    match each.key.rpartition(".")[2]:
        case "thread_yield":
            is_crowded = _processes(result) > scenario.hardware.cpu.cores * scenario.hardware.nodes
            return each.prior / (1 + each.prior) if is_crowded else 0
        case "latency" | "overhead":
            return min(1, each.prior / busiest.mean_service_s) if busiest and busiest.mean_service_s else 0
        case "average_seek":
            return busiest.seek_share / 2 if busiest else 0  # the other half is rotation
        case "transfer_rate":
            if not busiest or not busiest.mean_service_s:
                return 0
            return min(1, busiest.moved_bytes / busiest.requests / each.prior / busiest.mean_service_s)
    return 1


def _cpu_work(scenario: Scenario, result: Result, known: Collection[str]) -> Iterator[Guess]:
    """The CPU time that comes from the table of costs, and not from a measurement. All statements share that table."""
    cpu_s: dict[str, float] = {}
    runs: dict[str, float] = {}
    for execution in result.executions:
        cpu_s[execution.statement] = cpu_s.get(execution.statement, 0) + execution.cpu_s * execution.weight
        runs[execution.statement] = runs.get(execution.statement, 0) + execution.weight
    estimated = {}  # the share of each statement's CPU time, the heaviest statement first
    for name in sorted(cpu_s, key=lambda name: -cpu_s[name]):
        key = f"statements.{name}.cpu_factor"
        if name in scenario.statements and cpu_s[name] and key not in known and not is_given(scenario, key):
            timed_s = runs[name] * sum(step.cpu_time_s or 0 for step in plan.operations(scenario.statements[name].plan))
            estimated[name] = max(0, 1 - timed_s / cpu_s[name])
    if not any(estimated.values()):
        return
    kind = KINDS["cpu_factor"]
    factor = math.exp(Z90 * kind.width)
    ends = {f"statements.{name}.cpu_factor": _scales(factor, part) for name, part in estimated.items()}
    whose = next(iter(estimated)) if len(estimated) == 1 else "the statements"
    yield Guess(
        f"the CPU work of {whose}",
        kind.measurement if len(estimated) == 1 else f"the CPU time of {next(iter(estimated))}, which uses most",
        {key: kind.write(fast) for key, (fast, _) in ends.items()},
        {key: kind.write(slow) for key, (_, slow) in ends.items()},
        CPU,
        _scales(factor, sum(part * cpu_s[name] for name, part in estimated.items()) / sum(cpu_s.values())),
    )


def _table_sizes(scenario: Scenario, result: Result) -> Iterator[Guess]:
    """The table sizes that an import had to estimate."""
    assumed = {assumption.key for assumption in result.assumed}
    all_bytes = sum(table.size_bytes for table in scenario.database.tables.values())
    for name, record in scenario.imports.tables.items():
        key = f"database.tables.{name}.size"
        if key in assumed and (factor := _SIZE_FACTORS.get(record.basis)):
            least_bytes = record.size_bytes if record.basis == "part_read" else math.ceil(record.size_bytes / factor)
            fast, slow = _scales(factor, record.size_bytes / all_bytes)
            yield Guess(
                f"the size of {name}",
                f"{name} in DBA_SEGMENTS",
                {key: str(least_bytes)},
                {key: str(round(record.size_bytes * factor))},
                _EVERY_DEVICE,
                (1 if record.basis == "part_read" else fast, slow),
            )


def _degrees(scenario: Scenario) -> Iterator[Guess]:
    """The DOPs that an AWR report does not give. They are varied together, which saves a simulation for each."""
    records = {
        name: record
        for name, record in scenario.imports.statements.items()
        if record.dop and name in scenario.statements and scenario.statements[name].dop == record.dop
    }
    if records:
        yield Guess(
            f"the number of busy servers of {next(iter(records)) if len(records) == 1 else 'the statements'}",
            "a run with SQL Monitor",
            {f"statements.{name}.dop": record.most_dop for name, record in records.items()},
            {f"statements.{name}.dop": record.least_dop for name, record in records.items()},
        )


def _spare_bandwidth(scenario: Scenario) -> Iterator[Guess]:
    """The bandwidth of storage that is known only by an AWR report's waits. It matters at a higher load."""
    groups = scenario.hardware.storage
    slow = {
        f"hardware.storage.{name}.disk.{key}": value
        for name, record in scenario.imports.storage.items()
        if name in groups and groups[name].disk.transfer_rate_bytes_per_s == record.transfer_rate_bytes_per_s
        for key, value in record.if_busier.items()
    }
    if slow:
        yield Guess("the storage's spare bandwidth", "it with CALIBRATE_IO, Orion or fio", slow=slow)


def _processors(scenario: Scenario, result: Result) -> Iterator[Guess]:
    """The number of cores and their speed, where the scenario does not give them or converts from another machine."""
    assumed = {assumption.key for assumption in result.assumed}
    cpu = scenario.hardware.cpu
    is_fitted = bool(scenario.calibration and scenario.calibration.runs)
    if "hardware.cpu.cores" in assumed and _processes(result) > 1:
        cores = {"hardware.cpu.cores": str(cpu.cores * _CORES_FACTOR)}
        most_gain = min(_CORES_FACTOR, max(1, _processes(result) / cpu.cores))
        yield Guess("the number of cores", "the processor, with lscpu", cores, {}, ("cpu",), (1 / most_gain, 1))
    # Measured CPU time is the same at whatever clock it is said to have been measured.
    is_timed = any(step.cpu_time_s for each in scenario.statements.values() for step in plan.operations(each.plan))
    if converted := conversion(scenario):
        measurement = "the CPU time of one statement on both processors"
        yield _cpu_speed(scenario, "this processor's speed against the old one's", measurement, converted.range_factor)
    elif "hardware.cpu.clock" in assumed and not (cpu.rating or is_fitted or is_timed):
        yield _cpu_speed(scenario, "the processor's clock", "the processor, with lscpu", _CLOCK_FACTOR)


def _cpu_speed(scenario: Scenario, noun: str, measurement: str, factor: float) -> Guess:
    def settings(ratio: float) -> dict[str, Any]:
        cpu = with_cpu_speed(scenario, ratio).hardware.cpu
        return {"hardware.cpu": cpu.as_written(), **same_work(scenario, cpu.cycles_per_s)}

    return Guess(noun, measurement, settings(factor), settings(1 / factor), CPU, _scales(factor, 1))
