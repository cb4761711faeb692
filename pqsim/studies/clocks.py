"""A step's `cpu_time` is seconds on some CPU. Tried on another, the same work must take another time."""

from pqsim.spec.loading import override
from pqsim.spec.plan import Statement, operations
from pqsim.spec.scenario import Scenario


def timed_on(base: Scenario, scenario: Scenario) -> Scenario:
    """A scenario whose CPU times, in the plans that it shares with `base`, were measured on that one's machine."""
    clock = f"{base.hardware.cpu.clock_hz / 1e6:.9g} MHz"
    settings = {
        f"statements.{name}.cpu_clock": clock
        for name, statement in scenario.statements.items()
        if _follows_any_clock(statement) and name in base.statements and base.statements[name].plan == statement.plan
    }
    return override(scenario, settings) if settings else scenario


def _follows_any_clock(statement: Statement) -> bool:
    return not statement.cpu_clock_hz and any(step.cpu_time_s for step in operations(statement.plan))
