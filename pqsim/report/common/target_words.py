"""Targets in words."""

from collections.abc import Iterable
from typing import Any

from pqsim.model.result import Result, Target
from pqsim.report.common.document import Table, Valued
from pqsim.report.common.words import estimate, listed, percent, plus_minus, times
from pqsim.spec.display import format_seconds
from pqsim.studies.measures import MET, MISSED, TOO_CLOSE


def amount(value: float, unit: str, uncertainty: float = 0) -> str:
    """A value in one of a target's units."""
    if unit == "per_s":
        period_s, per = (1, "/s") if value >= 1 else (3600, "/h")
        return plus_minus(value * period_s, uncertainty * period_s) + per
    if not uncertainty:
        return format_seconds(value) if unit == "s" else percent(value)
    return estimate(value, uncertainty) if unit == "s" else f"{plus_minus(100 * value, 100 * uncertainty)}%"


def simulated(target: Target) -> str:
    """The figure that is set against the limit, with its ±."""
    return amount(target.actual, target.unit, target.uncertainty)


def marked(target: Target) -> str:
    """The same, with the verdict unless it is met."""
    return simulated(target) + {MET: "", MISSED: " MISSED", TOO_CLOSE: f", {TOO_CLOSE}"}[target.verdict]


def limit_text(target: Target) -> str:
    """For a table: "30 min" or, for a deadline that is a time of day, "8 h, to 06:00"."""
    limit = amount(target.limit, target.unit)
    return Valued.of(f"{limit}, to {target.time_of_day}", target.limit) if target.time_of_day else limit


def named(target: Target) -> str:
    """As in "the 30 min deadline of reports"."""
    limit = amount(target.limit, target.unit)
    if target.unit == "share":
        return f"the {limit} ceiling on {target.measure.replace('cpu', 'CPU')}"
    if target.time_of_day:
        limit = f"{target.time_of_day} ({limit})"
    noun = "deadline" if target.measure == "deadline" else f"{target.measure} target"
    return f"the {limit} {noun} of {target.job}"


def missed(result: Result) -> list[str]:
    """The targets that are missed by more than the uncertainty, each with the amount."""
    return [missed_by(target) for target in result.targets if target.verdict == MISSED]


def missed_by(target: Target) -> str:
    """As in "the 30 min deadline of reports by 4 min"."""
    name = named(target)
    if not target.sound:
        return f"{name} (executions failed or piled up)"
    gap = abs(target.actual - target.limit)
    return f"{name} by {f'{100 * gap:.2g} points' if target.unit == 'share' else amount(gap, target.unit)}"


def too_close(result: Result) -> list[str]:
    return [named(target) for target in result.targets if target.is_close]


def doubt(result: Result) -> str:
    """A clause on the targets that are too close to call; empty if none is."""
    names = too_close(result)
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'} {TOO_CLOSE}" if names else ""


def shortfall(result: Result) -> str:
    """A clause on the targets that are not surely met; empty if all are."""
    misses = f"it misses {listed(missed(result))}" if missed(result) else ""
    return ", and ".join(filter(None, [misses, doubt(result)]))


def targets_data(targets: Iterable[Target]) -> list[dict[str, Any]]:
    """As JSON has them."""
    return [target.to_dict() for target in targets]


def targets_table(targets: Iterable[Target], caption: str = "") -> Table:
    def verdict(target: Target) -> str:
        if not target.sound:
            return "MISSED: executions failed or piled up"
        return "MISSED" if target.verdict == MISSED else target.verdict

    def margin(target: Target) -> str:
        if target.is_close:
            text = "within the ±"
        elif target.margin <= -1 and target.limit and target.actual:
            text = f"{times(target.actual / target.limit)} the target"
        else:
            text = f"{percent(abs(target.margin))} {'to spare' if target.margin >= 0 else 'past it'}"
        return Valued.of(text, target.margin)

    return Table.of(
        targets,
        {
            "Job": lambda t: t.job,
            "Measure": lambda t: t.measure,
            "Target": limit_text,
            "Simulated": simulated,
            "Margin": margin,
            "Verdict": verdict,
        },
        caption,
    )
