"""The physical quantities that calibration may move, and what is believed of each before any run is seen."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pqsim.model.result import Result
from pqsim.spec import plan
from pqsim.spec.base import Spec
from pqsim.spec.display import format_rate
from pqsim.spec.scenario import Scenario
from pqsim.studies.measures import total

_FAR = 8.0  # standard deviations, past which no fit may go
_MEASURED = 0.05  # a guess at how far a benchmark's figure is from what the database gets
_BUSY = 0.25  # below this utilisation, a channel's exact speed hardly matters


def _number(value: float) -> str:
    return f"{float(f'{value:.3g}'):.12g}"


def _time(value_s: float) -> str:
    return f"{_number(value_s)} s" if value_s >= 0.1 or not value_s else f"{_number(value_s * 1000)} ms"


def _share(value: float) -> str:
    return f"{round(100 * value, 2 if value < 0.1 else 1):g}%"


def _bytes(value: float) -> str:
    return str(round(value))


class Kind(NamedTuple):
    """What the quantities whose keys end alike have in common."""

    noun: str
    write: Callable[[float], str]
    measurement: str
    """What would pin one down."""


KINDS = {
    "cpu_factor": Kind("CPU work", _number, "the CPU time of one run"),
    "serial_time": Kind("fixed time", _time, "a run on much less data"),
    "serial_share": Kind("serial work", _share, "elapsed and CPU time at a much higher DOP"),
    "hot_key_share": Kind("skew", _share, "V$PQ_TQSTAT after one run"),
    "thread_yield": Kind("thread yield", _share, "a run that keeps every hardware thread busy"),
    "memory_bus_load": Kind("memory bus load", _number, "CPU time at DOP 1 and with every core busy"),
    "turbo": Kind("turbo", _share, "CPU time at DOP 1 and with a quarter of the cores busy"),
    "other_load": Kind("other CPU load", _share, "the host's CPU use, from sar or vmstat, during a run"),
    "send_row": Kind("message cost", _number, "CPU time of a serial run and of a parallel one"),
    "remote_message": Kind("remote message cost", _number, "CPU time of a run on one node and of one on several"),
    "row_overhead": Kind("work-area bytes a row", _bytes, "the temp written by a run that spills"),
    "hash_entry": Kind("hash table bytes a row", _bytes, "the temp written at two sizes of work area"),
    "transfer_rate": Kind("disk rate", format_rate, "a scan that the disks limit, or CALIBRATE_IO"),
    "overhead": Kind("disk overhead", _time, "the latency of random reads, from fio or CALIBRATE_IO"),
    "latency": Kind("disk latency", _time, "the latency of random reads, from fio or CALIBRATE_IO"),
    "bandwidth": Kind("bandwidth", format_rate, "a run that fills that link"),
    "read_depth": Kind("reads in flight", _bytes, "the I/O wait time of one run"),
    "temp_read_ahead": Kind("read-ahead of temp", lambda on: str(on).lower(), "the I/O wait time of a run that spills"),
}


def kind_of(key: str) -> Kind | None:
    return KINDS.get(key.rpartition(".")[2])


@dataclass(frozen=True)
class Quantity:
    """An input, placed on a scale on which its prior is a standard normal and more is slower."""

    key: str
    prior: float
    width: float
    """One standard deviation of the logarithm; negative for a speed. With a `tail`, of the value itself."""
    tail: float = 0
    """For what is often nothing: even steps at first, and then ones that grow by e to this power."""
    most: float = math.inf

    @property
    def bounds(self) -> tuple[float, float]:
        if self.tail:
            low, high = (math.asinh(gap * math.sinh(self.tail) / self.width) / self.tail for gap in self._room)
            return low, min(_FAR, high)
        edge = math.log(self.most / self.prior) / self.width
        return (-_FAR, min(_FAR, edge)) if self.width > 0 else (max(-_FAR, edge), _FAR)

    @property
    def widest_nudge(self) -> float:
        """The furthest to move for a slope. A long tail starts with steps too small to show in a simulation."""
        return max(1, self.tail)

    @property
    def first_nudge(self) -> float:
        """A move that should show in a simulation, before anything is known of its slope."""
        return 0.1 if self.key.endswith("cpu_factor") else self.widest_nudge

    def as_measured(self) -> "Quantity":
        """With the prior of a direct measurement."""
        return replace(self, width=math.copysign(_MEASURED, self.width), tail=0)

    def burden(self, place: float) -> float:
        """The value on a scale on which times are nearly linear: for a rate, the time that a byte takes."""
        return 1 / self._value(place) if self._kind.write is format_rate else self._value(place)

    def text(self, place: float) -> str:
        """The value at a place on the scale, as a scenario takes it."""
        low, high = self.bounds
        value = self._value(min(max(place, low), high))
        return self._kind.write(value if value > 1e-9 * self.prior else 0)

    @property
    def _kind(self) -> Kind:
        return KINDS[self.key.rpartition(".")[2]]

    @property
    def _room(self) -> tuple[float, float]:
        return -self.prior, self.most - self.prior

    def _value(self, place: float) -> float:
        if self.tail:
            return self.prior + self.width * math.sinh(self.tail * place) / math.sinh(self.tail)
        return self.prior * math.exp(self.width * place)


def quantities(scenario: Scenario, names: Iterable[str], measures: Collection[str], profiled: bool) -> list[Quantity]:
    """Those worth fitting, given the statements that ran and the measures that the runs have."""
    found = [*_hardware(scenario, measures), *_costs(scenario, measures)]
    for name in names:
        key, statement = f"statements.{name}", scenario.statements[name]
        found.append(cpu_factor(scenario, name))
        if not profiled:
            found.append(Quantity(f"{key}.serial_time", statement.serial_time_s, 0.1, tail=2))
            found.append(Quantity(f"{key}.serial_share", statement.serial_share, 0.006, tail=2, most=1))
            found += _skews(statement.plan, f"{key}.plan")
    found = [each.as_measured() if is_measured(each.key, scenario) else each for each in found]
    return [each for each in found if each.tail or each.prior]


def is_measured(key: str, scenario: Scenario) -> bool:
    return scenario.calibration is not None and key in scenario.calibration.measured


def cpu_factor(scenario: Scenario, name: str) -> Quantity:
    """Counts of cycles are easily out by a factor of several."""
    return Quantity(f"statements.{name}.cpu_factor", scenario.statements[name].cpu_factor, 1.5)


def _hardware(scenario: Scenario, measures: Collection[str]) -> Iterator[Quantity]:
    hardware, cpu = scenario.hardware, scenario.hardware.cpu

    def trusting(part: Spec, quantity: Quantity) -> Quantity:
        """A figure that the user gave is trusted more than a default."""
        return replace(quantity, width=quantity.width / 2) if part.given(quantity.key.rpartition(".")[2]) else quantity

    if cpu.threads_per_core > 1:
        yield trusting(cpu, Quantity("hardware.cpu.thread_yield", cpu.thread_yield, -0.5, most=1))
    yield trusting(cpu, Quantity("hardware.cpu.memory_bus_load", cpu.memory_bus_load, 0.5))
    # Makers' tables give one busy core a clock that is 10% to 30% above that of all.
    yield trusting(cpu, Quantity("hardware.cpu.turbo", cpu.turbo, 0.15, tail=0.1, most=1))
    if "cpu_s" in measures:  # without it, this cannot be told from a slower CPU
        yield Quantity("hardware.cpu.other_load", cpu.other_load, 0.035, tail=1, most=0.9)
    for name, group in hardware.storage.items():
        key, disk = f"hardware.storage.{name}", group.disk
        yield Quantity(f"{key}.disk.transfer_rate", disk.transfer_rate_bytes_per_s, -0.3)
        if disk.rpm:
            yield trusting(disk, Quantity(f"{key}.disk.overhead", disk.overhead_s, 0.0006, tail=1))
        else:
            yield trusting(disk, Quantity(f"{key}.disk.latency", disk.latency_s, 1))
        if group.controller:
            yield Quantity(f"{key}.controller.bandwidth", group.controller.bandwidth_bytes_per_s, -0.2)
    if hardware.adapter:
        yield Quantity("hardware.adapter.bandwidth", hardware.adapter.bandwidth_bytes_per_s, -0.2)
    if hardware.architecture != "smp":
        yield Quantity("hardware.interconnect.bandwidth", hardware.interconnect.bandwidth_bytes_per_s, -0.3)


def _costs(scenario: Scenario, measures: Collection[str]) -> Iterator[Quantity]:
    costs = scenario.costs
    yield Quantity("costs.send_row", costs.send_row_cycles, 1)
    if scenario.hardware.architecture != "smp":
        yield Quantity("costs.remote_message", costs.remote_message_cycles, 1)
    if "temp_written_bytes" in measures:
        yield Quantity("costs.row_overhead", costs.row_overhead_bytes, 5, tail=1)
        steps = (step for statement in scenario.statements.values() for step in plan.operations(statement.plan))
        if any(isinstance(step, plan.HashJoin) for step in steps):
            # A few pointers for each row.
            yield Quantity("costs.hash_entry", costs.hash_entry_bytes, 28, tail=1)


def _skews(steps: tuple[plan.Step, ...], key: str) -> Iterator[Quantity]:
    """Of the steps that deal rows out by their keys. Times alone cannot say which is skewed, so one stands for all."""
    for number, step in enumerate(steps):
        operation = step.operation
        by_key = getattr(operation, "distribution", "hash") in ("hash", "range")
        if by_key and isinstance(operation, plan.Join | plan.RangeSort | plan.Redistribute):
            name = f"{key}.{number}.{step.name}.skew.hot_key_share"
            yield Quantity(name, operation.skew.hot_key_share, 0.024, tail=1, most=1)
            return


def value_at(scenario: Scenario, key: str) -> Any:
    """What a dotted key holds, given or by default; None if there is no such key."""
    node: Any = scenario
    for name in key.split("."):
        if isinstance(node, Spec):
            node = {field.alias or own: getattr(node, own) for own, field in type(node).model_fields.items()}
        elif isinstance(node, tuple):
            node = {str(number): item for number, item in enumerate(node)}
        node = node.get(name) if isinstance(node, dict) else None
    return node


def is_felt(key: str, scenario: Scenario, result: Result) -> bool:
    """Whether a quantity could matter to a run. One that could not is never simulated."""
    if value_at(scenario, key) is None:
        return False
    cpu, parts = scenario.hardware.cpu, key.split(".")
    processes = sum(1 + execution.servers for execution in result.executions)
    parallel = [execution for execution in result.executions if execution.servers]

    def busiest(group: str) -> float:
        return max((device.utilization for device in result.devices if device.group == group), default=0)

    match parts[-1]:
        case "thread_yield":
            return cpu.threads_per_core > 1 and processes > cpu.cores + 1
        case "memory_bus_load" | "turbo":
            return processes > 1 and cpu.cores > 1
        case "hot_key_share":
            return processes > 1
        case "send_row":
            return any(execution.servers > execution.dop or execution.rows > 1000 for execution in parallel)
        case "remote_message":
            return total(result, "interconnect_bytes") > 2**20
        case "row_overhead" | "hash_entry":
            return total(result, "peak_memory_bytes") > 0
        case "transfer_rate" | "overhead" | "latency":
            waits = total(result, "io_wait_s") > 0.02 * total(result, "cpu_s")
            return busiest(f"{parts[2]} disks") > (0 if waits else _BUSY)
        case "bandwidth":
            groups = {"storage": f"{parts[2]} controllers", "adapter": "adapters", "interconnect": "interconnect"}
            return busiest(groups.get(parts[1], "")) > _BUSY
    return True
