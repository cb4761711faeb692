"""Targets in words."""

from collections.abc import Iterable

from pqsim.model.result import Target
from pqsim.report.document import Table
from pqsim.report.words import digits, percent
from pqsim.spec.display import format_seconds


def amount(value: float, unit: str) -> str:
    """A value in one of a target's units."""
    if unit == "per_s":
        return f"{digits(value)}/s" if value >= 1 else f"{digits(value * 3600)}/h"
    return format_seconds(value) if unit == "s" else percent(value)


def named(target: Target) -> str:
    """As in "the 30 min deadline of reports"."""
    kind = {"deadline": "", "throughput": " target"}.get(
        target.measure, " target" if target.unit == "s" else " ceiling"
    )
    return f"the {amount(target.limit, target.unit)} {target.measure}{kind} of {target.job}"


def targets_table(targets: Iterable[Target], caption: str = "") -> Table:
    def verdict(target: Target) -> str:
        if target.margin >= 0 and not target.met:
            return "MISSED: executions failed or piled up"
        return ("met" if target.met else "MISSED") + ", within the uncertainty" * target.is_close

    return Table.of(
        targets,
        {
            "Job": lambda t: t.job,
            "Measure": lambda t: t.measure,
            "Target": lambda t: amount(t.limit, t.unit),
            "Simulated": lambda t: amount(t.actual, t.unit),
            "Margin": lambda t: f"{percent(abs(t.margin))} {'to spare' if t.margin >= 0 else 'past it'}",
            "Verdict": verdict,
        },
        caption,
    )
