"""A physical quantity that calibration may move: its kinds, its scale, and whether a run would feel it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pqsim.model.result import Result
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
            return self.place_of(0), min(_FAR, self.place_of(self.most))
        edge = self.place_of(self.most)
        return (-_FAR, min(_FAR, edge)) if self.width > 0 else (max(-_FAR, edge), _FAR)

    @property
    def widest_step(self) -> float:
        """The furthest to move for a slope. A long tail starts with steps too small to show in a simulation."""
        return max(1, self.tail)

    @property
    def first_step(self) -> float:
        """A move that should show in a simulation, before anything is known of its slope."""
        return 0.1 if self.key.endswith("cpu_factor") else self.widest_step

    def as_measured(self) -> "Quantity":
        """With the prior of a direct measurement."""
        return replace(self, width=math.copysign(_MEASURED, self.width), tail=0)

    def place_of(self, value: float) -> float:
        if self.tail:
            return math.asinh((value - self.prior) * math.sinh(self.tail) / self.width) / self.tail
        return math.log(value / self.prior) / self.width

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

    def _value(self, place: float) -> float:
        if self.tail:
            return self.prior + self.width * math.sinh(self.tail * place) / math.sinh(self.tail)
        return self.prior * math.exp(self.width * place)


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
    processes = sum((1 + execution.servers) * execution.weight for execution in result.executions)
    parallel = [execution for execution in result.executions if execution.servers]

    def busiest(group: str) -> float:
        return max((each.working_utilization for each in result.devices if each.group == group), default=0)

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
