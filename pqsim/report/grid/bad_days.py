"""A normal day beside each single failure."""

from pqsim.report.common.charts import Bar, Bars
from pqsim.report.common.document import Bullets, Document, Section, Table
from pqsim.report.common.provenance import assumptions
from pqsim.report.common.target_words import doubt, missed, too_close
from pqsim.report.common.words import against, counted, limit, listed, trouble
from pqsim.report.grid.caveats import judged_by, targets_section
from pqsim.report.grid.labels import StudyLabels, problems_of
from pqsim.studies.grid.points import RIVAL, Outcome
from pqsim.studies.grid.study import Study
from pqsim.studies.measures import DONE, TOO_CLOSE, status


def bad_days_document(title: str, study: Study) -> Document:
    """The study's first outcome is the normal day."""
    labels = StudyLabels(study)
    normal, *days = study.outcomes
    slowest_first = sorted((day for day in study.ranked if day is not normal), key=study.time, reverse=True)
    stopped = [day for day in days if status(day.result) != DONE]
    ordered = [normal, *stopped, *(day for day in slowest_first if day not in stopped)]
    answer = _answer(labels, stopped, slowest_first)

    def time(day: Outcome) -> str:
        return labels.estimate(day) if day in study.ranked else ""

    bars = [
        Bar(
            _name(day),
            study.time(day).value_s / labels.unit.seconds if time(day) else 0,
            time(day) or trouble(day.result),
        )
        for day in ordered
    ]
    columns = {
        "Day": _name,
        labels.measure: time,
        "Against normal": lambda day: "" if day is normal else _change(study, day),
        "Limited by": lambda day: limit(day.result) if time(day) else "",
        "Note": problems_of,
    }
    chart = Bars(
        name="bad-days", title=answer[0], subtitle="Shorter is better.", bars=bars, x_label=labels.measure_label
    )
    known = {finding.cause for finding in normal.result.findings}
    why = [Bullets([f.text for f in day.result.findings if f.cause not in known], _name(day)) for day in ordered[1:]]
    return Document(
        title,
        answer,
        [
            Section("Each failure", [chart, Table.of(ordered, columns).noting("Of like parts, only one is failed.")]),
            targets_section(labels),
            Section("What happens", why),
            assumptions(outcome.result for outcome in study.outcomes),
        ],
    )


def _answer(labels: StudyLabels, stopped: list[Outcome], slowest_first: list[Outcome]) -> list[str]:
    normal, *days = labels.study.outcomes
    of_all = f"of {counted(len(days), 'kind')} of single failure"
    if status(normal.result) != DONE:
        return [f"The work does not finish even on a normal day: {status(normal.result)}."]
    close = [day for day in days if too_close(day.result) and not missed(day.result)]
    at_worst = f", at worst in {labels.estimate(slowest_first[0])}" if slowest_first else ""
    if stopped:
        answer = [f"The work does not finish under {len(stopped)} {of_all}: {listed(map(_name, stopped))}."]
    elif missing := [day for day in days if missed(day.result)]:
        worst = min(missing, key=lambda day: min(target.margin for target in day.result.targets))
        answer = [f"With {_name(worst)}, the machine misses {listed(missed(worst.result))}."]
        answer.append(f"A target is missed under {len(missing)} {of_all}: {listed(map(_name, missing))}.")
    elif close:
        answer = [f"The work finishes under any one failure{at_worst}, and misses no target for certain."]
    elif normal.result.targets:
        answer = [f"The work finishes, and meets its targets, under any one failure{at_worst}."]
    else:
        answer = [f"The work finishes under any one failure{at_worst}."]
    if close:
        answer.append(f"A target is {TOO_CLOSE} under {len(close)} {of_all}: {listed(map(_name, close))}.")
    if slowest_first:
        worst = slowest_first[0]
        answer.append(
            f"The slowest day on which it finishes has {_name(worst)}: {labels.estimate(worst)} against "
            f"{labels.estimate(normal)} on a normal day ({_change(labels.study, worst)})."
        )
    if missed(normal.result):
        answer.append(f"Even a normal day misses {listed(missed(normal.result))}.")
    if doubt(normal.result):
        answer.append(f"Even on a normal day, {doubt(normal.result)}.")
    return [*answer, *filter(None, [judged_by(labels)])]


def _change(study: Study, day: Outcome) -> str:
    normal = study.outcomes[0]
    if day not in study.ranked or normal not in study.ranked:
        return ""
    return against(study.time(day), study.time(normal))


def _name(day: Outcome) -> str:
    return str(day.settings[RIVAL])
