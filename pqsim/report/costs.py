"""Money in words. pqsim knows no currency: amounts are in whatever the prices are in."""

from pqsim.report.document import Section, Table
from pqsim.report.telling import Telling
from pqsim.report.words import digits, faster
from pqsim.spec.scenario import Scenario
from pqsim.studies.grid import Outcome
from pqsim.studies.pricing import bill, cost


def money(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 100 or amount % 1 == 0 else f"{amount:,.2f}"


def bill_table(scenario: Scenario) -> Table:
    charges = bill(scenario)
    recurs = any(charge.recurring for charge in charges)
    return Table.of(
        charges,
        {
            "Item": lambda c: c.name,
            "Count": lambda c: f"{c.count:,.6g}",
            "Purchase": lambda c: money(c.purchase) * recurs,
            f"Support and rent over {scenario.prices.years or 0:g} years": lambda c: money(c.recurring) * recurs,
            "Cost": lambda c: money(c.total),
        },
    ).noting(f"In all {money(cost(scenario) or 0)}. Whatever has no price is left out.")


def value_for_money(telling: Telling) -> Section:
    """Each rival's cost, and what it gains over the cheapest. Empty unless the costs differ."""
    study = telling.study
    costs = {outcome: paid for outcome in study.ranked if (paid := cost(outcome.scenario)) is not None}
    if len(set(costs.values())) < 2:
        return Section("Cost", [])
    cheapest = min(costs, key=costs.__getitem__)  # of several, the quickest
    base = study.time(cheapest)

    def gain(outcome: Outcome) -> str:
        time = study.time(outcome)
        if time.beats(base):
            return faster(time.value_s, base.value_s)
        return "" if outcome is cheapest else "slower" if base.beats(time) else "no material gain"

    def price_of_time(outcome: Outcome) -> str:
        saved = (base.value_s - study.time(outcome).value_s) / telling.unit.seconds
        return digits((costs[outcome] - costs[cheapest]) / saved) if study.time(outcome).beats(base) else ""

    cells = {
        "Rival": telling.name,
        "Cost": lambda o: money(costs[o]),
        telling.measure: telling.estimate,
        "Against the cheapest": gain,
        f"Extra cost for each {telling.unit.name} saved": price_of_time,
    }
    return Section("Cost", [Table.of(sorted(costs, key=costs.__getitem__), cells, most=40)])
