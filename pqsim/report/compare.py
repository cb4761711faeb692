"""Rivals side by side: the winner and why, or that there is none."""

from pqsim.report.contrast import reasons
from pqsim.report.document import Bullets, Column, Document, Section, Table
from pqsim.report.provenance import assumptions
from pqsim.report.study_charts import disk_loads, ranking_bars
from pqsim.report.telling import Telling
from pqsim.report.words import counted, estimate, faster, listed, percent
from pqsim.studies.measures import device_groups
from pqsim.studies.study import Study

_MOST_RIVALS = 6  # that fit across a table


def compare_document(title: str, study: Study) -> Document:
    telling = Telling(study)
    headline, *rest = verdict(telling)
    return Document(
        title,
        [headline, *rest, *telling.caveats()],
        [
            Section("Ranking", [ranking_bars(telling, headline), telling.points(telling.ranking())]),
            why(telling),
            Section("Jobs", [_jobs(telling)]),
            Section("Devices", [_devices(telling), disk_loads(telling, telling.ranking())]),
            assumptions((outcome.result for outcome in study.outcomes), detail=True),
        ],
    )


def verdict(telling: Telling) -> list[str]:
    """Who wins and by how much, or that the results cannot be told apart."""
    study = telling.study
    if not study.ranked:
        return ["Nothing ran to completion."]
    best, leaders, beaten = study.ranked[0], study.leaders, study.beaten
    margins = [
        f"{faster(study.time(best).value_s, study.time(o).value_s)} than {telling.name(o)} ({telling.estimate(o)})"
        for o in beaten[:1] + beaten[1:][-1:]
    ]
    if study.winner:
        alone = "It is the only one that ran to completion."
        headline = f"{telling.name(best)} wins, at {telling.estimate(best)}."
        return [headline, f"That is {listed(margins)}." if margins else alone]
    span = telling.unit.number(study.time(best).value_s), telling.unit.text(study.time(leaders[-1]).value_s)
    names = listed(map(telling.name, leaders), most=3) if beaten or len(leaders) < 4 else counted(len(leaders), "point")
    tie = f"They take {span[0]} to {span[1]}: too close to matter, or to tell from the results' uncertainty."
    return [f"No material difference between {names}.", tie + f" That is {listed(margins)}." * bool(margins)]


def why(telling: Telling) -> Section:
    """What sets the quickest apart from the nearest that it beats, and from the slowest."""
    study = telling.study
    beaten = study.beaten
    blocks: list[str | Bullets] = []
    for other in beaten[:1] + beaten[1:][-1:]:
        best = study.ranked[0]
        blocks += [f"{telling.name(best)} against {telling.name(other)}:", Bullets(reasons(best.result, other.result))]
    return Section("Why", blocks)


def _jobs(telling: Telling) -> Table | None:
    """A rival that wins overall may do so at one job's expense."""
    means = {
        telling.name(o): {job.name: estimate(job.mean_s, job.uncertainty_s) for job in o.result.jobs if job.mean_s}
        for o in telling.ranking()
    }
    table = _across("Job", means, "Mean response")
    return table if table and len(table.rows) > 1 else None


def _devices(telling: Telling) -> Table:
    busiest = {
        telling.name(o): {
            name: percent(max(d.utilization for d in group)) for name, group in device_groups(o.result).items()
        }
        for o in telling.ranking()
    }
    return _across("Group", busiest, "Utilisation of the busiest in each group")


def _across(header: str, cells: dict[str, dict[str, str]], caption: str) -> Table:
    """A column for each of the first rivals."""
    rivals = list(cells)[:_MOST_RIVALS]
    rows = list(dict.fromkeys(row for rival in rivals for row in cells[rival]))
    columns = [Column(rival, [cells[rival].get(row, "") for row in rows]) for rival in rivals]
    return Table([Column(header, rows), *columns] if rows else [], caption)
