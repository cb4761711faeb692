"""Targets in words."""

from collections.abc import Iterable

from pqsim.model.result import Result, Target
from pqsim.report.common.document import Table
from pqsim.report.common.words import digits, percent, times
from pqsim.spec.display import format_seconds


def amount(value: float, unit: str) -> str:
    """A value in one of a target's units."""
    if unit == "per_s":
        return f"{digits(value)}/s" if value >= 1 else f"{digits(value * 3600)}/h"
    return format_seconds(value) if unit == "s" else percent(value)


def named(target: Target) -> str:
    """As in "the 30 min deadline of reports"."""
    noun = target.measure
    if noun != "deadline":
        noun += " target" if target.unit in ("s", "per_s") else " ceiling"
    return f"the {amount(target.limit, target.unit)} {noun} of {target.job}"


def missed(result: Result) -> list[str]:
    return [named(target) for target in result.targets if not target.met]


def targets_table(targets: Iterable[Target], caption: str = "") -> Table:
    def verdict(target: Target) -> str:
        if not target.sound:
            return "MISSED: executions failed or piled up"
        word = "met" if target.met else "MISSED"
        return f"{word}, within the uncertainty" if target.is_close else word

    def margin(target: Target) -> str:
        if target.margin <= -1 and target.limit and target.actual:
            return f"{times(target.actual / target.limit)} the target"
        return f"{percent(abs(target.margin))} {'to spare' if target.margin >= 0 else 'past it'}"

    return Table.of(
        targets,
        {
            "Job": lambda t: t.job,
            "Measure": lambda t: t.measure,
            "Target": lambda t: amount(t.limit, t.unit),
            "Simulated": lambda t: amount(t.actual, t.unit),
            "Margin": margin,
            "Verdict": verdict,
        },
        caption,
    )
