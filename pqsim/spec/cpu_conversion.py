"""CPU time is seconds on some processor. On another, the same work takes another time."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pqsim.spec.loading import override
from pqsim.spec.plan import Statement, operations
from pqsim.spec.processor import Cpu
from pqsim.spec.scenario import Scenario

# How far out a conversion may be, either way, at about 90% confidence.
_RANGE_BY_RATINGS = 1.3  # a guess: two versions of SPEC's own benchmark disagree by up to 1.2, and Oracle is neither
_RANGE_BY_CLOCK = 2.0  # nine in ten of the catalogue's ratings for each GHz are within about this of the median


@dataclass(frozen=True)
class Conversion:
    """The conversion of measured CPU time, from the processor that it was measured on to the scenario's."""

    speed_ratio: float
    """How many times as fast a core is here."""
    from_rating: float | None
    to_rating: float | None

    @property
    def by_ratings(self) -> bool:
        return bool(self.from_rating and self.to_rating)

    @property
    def range_factor(self) -> float:
        return _RANGE_BY_RATINGS if self.by_ratings else _RANGE_BY_CLOCK


def conversion(scenario: Scenario) -> Conversion | None:
    """The conversion for the first statement that was timed on a processor of another speed; None if none was."""
    cpu = scenario.hardware.cpu
    for statement in scenario.statements.values():
        speed_ratio = cpu.cycles_per_s / statement.cycles_per_measured_s(cpu)
        if not math.isclose(speed_ratio, 1):
            return Conversion(speed_ratio, statement.cpu_rating, cpu.rating)
    return None


def with_cpu_speed(scenario: Scenario, ratio: float) -> Scenario:
    """The same work on cores that are so many times as fast."""
    cpu = scenario.hardware.cpu
    speed = {"rating": cpu.rating * ratio} if cpu.rating else {"clock": f"{cpu.clock_hz * ratio!r} Hz"}
    settings = same_work(scenario, cpu.cycles_per_s * ratio)
    return override(scenario, {"hardware.cpu": speed, **settings})


def same_work(scenario: Scenario, cycles_per_s: float) -> dict[str, Any]:
    """The keys that keep a scenario's CPU times and shares the same amounts of work, on cores of another speed."""
    old = scenario.hardware
    workload = {}
    for name, job in scenario.workload.items():
        if job.background and job.background.cpu:
            cores = job.background.of_cores or old.cpu.cores * (len(job.nodes or ()) or old.nodes)
            workload[name] = {"background": {"of_cores": f"{cores * old.cpu.cycles_per_s / cycles_per_s:.6g}"}}
    statements = _measured_on(old.cpu, scenario, scenario.statements)
    return {"statements": statements} | ({"workload": workload} if workload else {})


def timed_on(base: Scenario, scenario: Scenario) -> Scenario:
    """A scenario whose CPU times, in the plans that it shares with `base`, were measured on that one's machine."""
    shared = [
        name
        for name, statement in scenario.statements.items()
        if name in base.statements and base.statements[name].plan == statement.plan
    ]
    statements = _measured_on(base.hardware.cpu, scenario, shared)
    return override(scenario, {"statements": statements}) if statements else scenario


def _measured_on(cpu: Cpu, scenario: Scenario, names: Iterable[str]) -> dict[str, Any]:
    """The key that names a processor, for each of some statements that has a measured time and names none."""
    key = {"cpu_rating": repr(cpu.rating)} if cpu.rating else {"cpu_clock": f"{cpu.clock_hz!r} Hz"}
    statements = {name: scenario.statements[name] for name in names}
    return {
        name: dict(key)
        for name, statement in statements.items()
        if _is_measured(statement) and not statement.given("cpu_clock", "cpu_rating")
    }


def _is_measured(statement: Statement) -> bool:
    is_fitted = bool(statement.given("cpu_factor", "serial_time"))
    return is_fitted or any(step.cpu_time_s for step in operations(statement.plan))
