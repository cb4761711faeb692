"""Money in words. pqsim knows no currency: amounts are in whatever the prices are in."""

from pqsim.report.common.document import Table
from pqsim.spec.scenario import Scenario
from pqsim.studies.pricing import bill, cost


def money(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 100 or amount % 1 == 0 else f"{amount:,.2f}"


def bill_table(scenario: Scenario) -> Table:
    charges = bill(scenario)
    recurs = any(charge.recurring for charge in charges)
    term = f"over {scenario.prices.years or 0:g} years"
    return Table.of(
        charges,
        {
            "Item": lambda c: c.name,
            "Count": lambda c: f"{c.count:,.6g}",
            "Purchase": lambda c: money(c.purchase) if recurs else "",
            f"Support and rent {term}": lambda c: money(c.recurring) if recurs else "",
            "Cost": lambda c: money(c.total),
        },
    ).noting(f"In all {money(cost(scenario) or 0)}. Whatever has no price is left out.")
