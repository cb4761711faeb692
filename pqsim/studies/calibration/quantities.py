"""The physical quantities that are seldom known exactly, and the prior of each: what is believed before any run.

A calibration fits some of them. A range takes the rest at their priors. Every width here is a guess, but for that of
CPU work, which is the error of the cost table on SQL Monitor reports that were left out of its fit.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from pqsim.oracle.review.unused import unused_hardware
from pqsim.spec import plan
from pqsim.spec.base import Spec, fields, parts
from pqsim.spec.catalogue import Part
from pqsim.spec.display import format_rate
from pqsim.spec.hardware import Disk, Metered
from pqsim.spec.scenario import Scenario

Z90 = 1.645
"""Standard deviations either way that hold 90%."""

CPU = ("cpu", "coordinator", "storage_cpu")
"""The kinds of device, and of limit, that do CPU work."""

_THREAD_YIELD = "hardware.cpu.thread_yield"
_FURTHEST = 10.0  # standard deviations, past which no fit may go


def _number(value: float) -> str:
    return f"{float(f'{value:.3g}'):.12g}"


def _time(value_s: float) -> str:
    return f"{_number(value_s)} s" if value_s >= 0.1 or not value_s else f"{_number(value_s * 1000)} ms"


def _share(value: float) -> str:
    return f"{round(100 * value, 2 if value < 0.1 else 1):g}%"


def _whole(value: float) -> str:
    return str(round(value))


@dataclass(frozen=True)
class Kind:
    """What the quantities whose keys end alike have in common. The value plus `shift` has a log-normal prior."""

    noun: str
    write: Callable[[float], str]
    measurement: str
    """What would pin one down."""
    width: float
    """One standard deviation of the logarithm. Negative for a rate, so that a step up is always slower."""
    devices: tuple[str, ...] = CPU
    """The kinds of device whose time it changes."""
    shift: float = 0
    """For what is often zero, which a plain log-normal could never leave."""
    most: float = math.inf

    @property
    def is_rate(self) -> bool:
        return self.width < 0


_DISKS = ("disk",)
_LINKS = ("controller", "adapter", "interconnect")
_RANDOM_READS = "the latency of random reads, from fio or CALIBRATE_IO"

KINDS = {
    "cpu_factor": Kind("CPU work", _number, "the CPU time of one run", 0.7),
    "serial_time": Kind("fixed time", _time, "a run on much less data", 1.5, shift=0.03),
    "serial_share": Kind("serial work", _share, "elapsed and CPU time at a much higher DOP", 1.5, shift=0.001, most=1),
    "hot_key_share": Kind("skew", _share, "V$PQ_TQSTAT after one run", 1.2, shift=0.01, most=1),
    "thread_yield": Kind("thread yield", _share, "a run that keeps every hardware thread busy", -0.5, most=1),
    "memory_bus_load": Kind("memory bus load", _number, "CPU time at DOP 1 and with every core busy", 0.5),
    "turbo": Kind("turbo", _share, "CPU time at DOP 1 and with a quarter of the cores busy", 0.1, shift=1, most=1),
    "row_overhead": Kind("work-area bytes a row", _whole, "the temp written by a run that spills", 0.5, shift=4),
    "hash_entry": Kind("hash table bytes a row", _whole, "the temp written at two sizes of work area", 0.4, shift=4),
    "transfer_rate": Kind("disk rate", format_rate, "a scan that the disks limit, or CALIBRATE_IO", -0.2, _DISKS),
    "overhead": Kind("disk overhead", _time, _RANDOM_READS, 0.5, _DISKS, shift=0.0005),
    "latency": Kind("disk latency", _time, _RANDOM_READS, 0.7, _DISKS),
    "average_seek": Kind("seek time", _time, _RANDOM_READS, 0.3, _DISKS),
    "bandwidth": Kind("link bandwidth", format_rate, "a run that fills that link", -0.15, _LINKS),
}


def kind_of(key: str) -> Kind | None:
    return KINDS.get(key.rpartition(".")[2])


@dataclass(frozen=True)
class Quantity:
    """One input of a scenario. Its *score* is how many standard deviations a value lies from the prior's centre."""

    key: str
    prior: float
    kind: Kind
    most: float = math.inf

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and highest scores that a fit may try."""
        least = self.score(0) if self.kind.shift else math.copysign(math.inf, -self.kind.width)
        low, high = sorted((least, self.score(min(self.most, self.kind.most))))
        return max(low, -_FURTHEST), min(high, _FURTHEST)

    @property
    def starts_near_zero(self) -> bool:
        return self.prior < self.kind.shift

    def score(self, value: float) -> float:
        return math.log((value + self.kind.shift) / (self.prior + self.kind.shift)) / self.kind.width

    def value(self, score: float) -> float:
        low, high = self.bounds
        growth = math.expm1(self.kind.width * min(max(score, low), high))
        return max(0, round(self.prior + (self.prior + self.kind.shift) * growth, 12))

    def text(self, score: float) -> str:
        """The value as a scenario takes it."""
        return self.kind.write(self.value(score))


def quantity(scenario: Scenario, key: str, most: float | None = None) -> Quantity:
    """With its prior centred on what the scenario says."""
    return Quantity(key, value_at(scenario, key), KINDS[key.rpartition(".")[2]], most or math.inf)


def machine_quantities(scenario: Scenario) -> list[Quantity]:
    """The speeds of the parts that are used, but for any that the user lists as measured."""
    unused = {each.key for each in unused_hardware(scenario)}
    found = [] if _THREAD_YIELD in unused else [quantity(scenario, _THREAD_YIELD)]
    for key, part in parts(scenario.hardware, "hardware", unused):
        if isinstance(part, Part):
            found += _speeds(scenario, key, part)
    return movable(scenario, found)


def _speeds(scenario: Scenario, key: str, part: Part) -> Iterator[Quantity]:
    """Each of a part's keys that `KINDS` has for its kind of device."""
    device = key.rpartition(".")[2]
    names = set(fields(type(part)))
    if isinstance(part, Disk):
        names -= part.foreign_keys.keys()
        if part.given("track_seek", "full_seek"):  # they would not follow it
            names.discard("average_seek")
    burst = part.burst if isinstance(part, Metered) else None
    for name, kind in KINDS.items():
        if name in names and device in kind.devices:
            # A baseline rate may not pass its burst rate.
            most = burst.rate_bytes_per_s if burst and kind.is_rate else None
            yield quantity(scenario, f"{key}.{name}", most)


def movable(scenario: Scenario, quantities: Iterable[Quantity]) -> list[Quantity]:
    """Without those that were measured directly, and those that are zero and have no way to leave it."""
    measured = scenario.calibration.measured if scenario.calibration else ()
    return [each for each in quantities if each.key not in measured and each.prior + each.kind.shift > 0]


def serial_work(scenario: Scenario, statement: str) -> Iterator[Quantity]:
    """What keeps a statement from gaining by more servers. Times cannot say which step is skewed, so one stands in."""
    key = f"statements.{statement}"
    yield quantity(scenario, f"{key}.serial_time")
    yield quantity(scenario, f"{key}.serial_share")
    for number, step in enumerate(scenario.statements[statement].plan):
        by_key = getattr(step.operation, "distribution", "hash") in ("hash", "range")
        if by_key and isinstance(step.operation, plan.Join | plan.RangeSort | plan.Redistribute):
            yield quantity(scenario, f"{key}.plan.{number}.{step.name}.skew.hot_key_share")
            return


def value_at(scenario: Scenario, key: str) -> Any:
    """What a dotted key holds, given or by default; None if there is no such key."""
    node: Any = scenario
    for name in key.split("."):
        if isinstance(node, Disk):
            node = node.with_defaults()
        if isinstance(node, Spec):
            node = {field.alias or own: getattr(node, own) for own, field in type(node).model_fields.items()}
        elif isinstance(node, tuple):
            node = {str(number): item for number, item in enumerate(node)}
        node = node.get(name) if isinstance(node, dict) else None
    return node


def is_given(scenario: Scenario, key: str) -> bool:
    """Whether a dotted key has a value that is not just its default."""
    parent, _, name = key.rpartition(".")
    owner = value_at(scenario, parent) if parent else scenario
    return bool(owner.given(name)) if isinstance(owner, Spec) else value_at(scenario, key) is not None
