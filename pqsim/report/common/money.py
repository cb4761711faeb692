"""Money in words. pqsim knows no currency: amounts are in whatever the prices are in."""

from pqsim.report.common.document import Table
from pqsim.report.common.words import digits
from pqsim.spec.cpu_conversion import conversion
from pqsim.spec.scenario import Scenario
from pqsim.studies.pricing import COST_PARTS, bill, cost

LICENCE_CAVEAT = "Licences are an estimate from summaries of Oracle's rules. Its policy and your contract decide."


def money(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 100 or amount % 1 == 0 else f"{amount:,.2f}"


def term(scenario: Scenario) -> str:
    """As in " over 3 years"; empty if there is none."""
    years = scenario.prices.years
    return f" over {years:g} {'year' if years == 1 else 'years'}" if years else ""


def bill_table(scenario: Scenario) -> Table:
    charges = bill(scenario)
    parts = [part for part in COST_PARTS if any(getattr(charge, part) for charge in charges)]
    cells = {
        part.capitalize(): lambda charge, part=part: money(getattr(charge, part)) if getattr(charge, part) else ""
        for part in (parts if len(parts) > 1 else ())
    }
    table = Table.of(
        charges,
        {"Item": lambda c: c.name, "Count": lambda c: f"{c.count:,.6g}", **cells, "Cost": lambda c: money(c.total)},
    ).noting(f"In all {money(cost(scenario) or 0)}{term(scenario)}. Whatever has no price is left out.")
    return table.noting(LICENCE_CAVEAT) if scenario.prices.licences else table


def conversion_note(scenario: Scenario) -> str:
    """That measured CPU time came from another processor, and how sure that is; empty if none did."""
    if (found := conversion(scenario)) is None:
        return ""
    ratios = found.speed_ratio, found.speed_ratio / found.range_factor, found.speed_ratio * found.range_factor
    likely, least, most = (digits(ratio, 2) for ratio in ratios)
    speed = f"a core here is taken to be {likely} times as fast ({least} to {most})"
    if found.by_ratings:
        return (
            f"Measured CPU time was converted by SPEC ratings, {found.from_rating:g} to {found.to_rating:g}: {speed}."
        )
    unrated = "this processor" if found.from_rating else "the old processor" if found.to_rating else "each processor"
    advice = "Naming it in its file, as hardware.cpu.part, narrows that."
    return f"Measured CPU time was converted, judging {unrated} by its clock alone: {speed}. {advice}"
