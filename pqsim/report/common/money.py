"""Money in words. pqsim knows no currency: amounts are in whatever the prices are in."""

from pqsim.report.common.document import Table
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
