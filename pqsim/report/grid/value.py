"""What the rivals cost, set against what they gain."""

from pqsim.report.common.costs import money, term
from pqsim.report.common.document import Section, Table
from pqsim.report.common.words import against, digits
from pqsim.report.grid.labels import StudyLabels
from pqsim.studies.grid.points import Outcome
from pqsim.studies.pricing import cost


def value_for_money(labels: StudyLabels) -> Section:
    """Each rival's cost, and what it gains over the cheapest. Empty unless the costs differ."""
    study = labels.study
    costs = {outcome: paid for outcome in labels.distinct(study.ranked) if (paid := cost(outcome.scenario)) is not None}
    if len(set(costs.values())) < 2:
        return Section("Cost", [])
    cheapest = min(costs, key=costs.__getitem__)  # of several, the quickest
    base = study.time(cheapest)

    def gain(outcome: Outcome) -> str:
        return "" if outcome is cheapest else against(study.time(outcome), base)

    def price_of_time(outcome: Outcome) -> str:
        saved = (base.value_s - study.time(outcome).value_s) / labels.unit.seconds
        return digits((costs[outcome] - costs[cheapest]) / saved) if study.time(outcome).beats(base) else ""

    cells = {
        "Rival": labels.name,
        f"Cost{term(cheapest.scenario)}": lambda o: money(costs[o]),
        labels.measure: labels.estimate,
        "Against the cheapest": gain,
        f"Extra cost for each {labels.unit.name} saved": price_of_time,
    }
    return Section("Cost", [Table.of(sorted(costs, key=costs.__getitem__), cells, most=40)])
