"""Rivals side by side: the winner and why, or that there is none, and what each costs for what it gains."""

from pqsim.report.common.document import Column, Document, Section, Table
from pqsim.report.common.money import money, term
from pqsim.report.common.provenance import assumptions
from pqsim.report.common.words import TimeUnit, against, digits, ends, limit, percent
from pqsim.report.grid.caveats import caveats, targets_section
from pqsim.report.grid.labels import StudyLabels
from pqsim.report.grid.study_charts import disk_loads, ranking_bars
from pqsim.studies.grid.points import Outcome
from pqsim.studies.grid.study import Study
from pqsim.studies.measures import NEGLIGIBLE_SHARE, device_groups
from pqsim.studies.pricing import cost

_MOST_NAMED = 4
_MOST_RIVALS = 6  # that fit across a table


def ranking_document(title: str, study: Study) -> Document:
    labels = StudyLabels(study)
    headline, *rest = verdict(labels)
    contrasts = [labels.contrast(study.ranked[0], other) for other in ends(study.beaten)]
    return Document(
        title,
        [headline, *rest, *caveats(labels)],
        [
            Section("Ranking", [ranking_bars(labels, headline), labels.points(labels.ranking())]),
            targets_section(labels),
            value_for_money(labels),
            Section("Why", [*contrasts, *map(labels.findings, study.ranked[:1])]),
            Section("Jobs", [_jobs(labels)]),
            Section("Devices", [_devices(labels), disk_loads(labels, labels.ranking())]),
            assumptions(outcome.result for outcome in study.outcomes),
        ],
    )


def verdict(labels: StudyLabels) -> list[str]:
    """Who wins and by how much, or that the results cannot be told apart."""
    study = labels.study
    if not study.ranked:
        return ["Nothing ran to completion."]
    best = study.ranked[0]
    leaders = labels.leaders
    margins = labels.margins({labels.apart([other, best])[0][0]: other for other in ends(study.beaten)})
    if labels.winner:
        alone = (
            "No other does as well on the targets."
            if study.passed_over
            else "It is the only one that ran to completion."
        )
        return [
            f"The winner is {labels.name(best)}: {labels.outcome(best)}, limited by {limit(best.result)}.",
            f"That is {margins}." if margins else alone,
        ]
    names, common = labels.apart(leaders)
    merit = "best" if study.passed_over else "quickest"
    differing = labels.differing(leaders, study.grid.others())
    if len(differing) == 1 and len(leaders) <= _MOST_NAMED:
        between = labels.several(leaders, differing)
    else:
        between = f"the {len(leaders)} {merit}" if study.beaten or study.passed_over else f"the {len(leaders)}"
    span = " to ".join(dict.fromkeys(labels.unit.text(study.time(outcome).value_s) for outcome in ends(leaders)))
    if common:
        opening = [f"The {merit} have {common}: {span}.", f"There is no material difference between {between}."]
    else:
        loser = f"; {labels.name(max(study.beaten, key=study.time))} is slowest" if study.beaten else ""
        opening = [
            f"No material difference between {between}: {span}{loser}.",
            "They are too close to matter, or to tell apart given their uncertainty.",
        ]
    lead = f", and {margins}" if margins else ""
    return [*opening, f"Of those, {names[0]} is limited by {limit(best.result)}{lead}."]


def _jobs(labels: StudyLabels) -> Table | None:
    """A rival that wins overall may do so at one job's expense."""
    jobs = {labels.name(o): [job for job in o.result.jobs if job.mean_s] for o in labels.study.ranked}
    if all(len(each) < 2 for each in jobs.values()):
        return None
    units = {job.name: TimeUnit.fitting(job.mean_s) for each in jobs.values() for job in each}
    means = {
        rival: {job.name: units[job.name].estimate(job.mean_s, job.uncertainty_s) for job in each}
        for rival, each in jobs.items()
    }
    return _across("Job", means, "Mean response")


def _devices(labels: StudyLabels) -> Table:
    busiest = {
        labels.name(o): {
            name: percent(most)
            for name, like in device_groups(o.result).items()
            if (most := max(device.utilization for device in like)) > NEGLIGIBLE_SHARE
        }
        for o in labels.ranking()
    }
    return _across("Group", busiest, "Utilisation of the busiest in each group")


def _across(header: str, cells: dict[str, dict[str, str]], caption: str) -> Table:
    """A column for each of the first rivals."""
    rivals = list(cells)[:_MOST_RIVALS]
    rows = list(dict.fromkeys(row for rival in rivals for row in cells[rival]))
    columns = [Column(rival, [cells[rival].get(row, "") for row in rows]) for rival in rivals]
    return Table([Column(header, rows), *columns] if rows else [], caption)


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
