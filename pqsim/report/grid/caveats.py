"""What a reader must know before trusting a study's ranking, and how its points stand to the targets."""

from collections import Counter
from functools import partial

from pqsim.report.common.document import Section, Table
from pqsim.report.common.target_words import limit_text, marked, missed, named
from pqsim.report.common.words import counted, ends, listed, longer
from pqsim.report.grid.labels import PRESENT, StudyLabels
from pqsim.spec.display import format_seconds
from pqsim.spec.scenario import Scenario
from pqsim.studies.grid.points import RIVAL, Outcome, group
from pqsim.studies.measures import (
    DONE,
    MET,
    MISSED,
    OVERLOADED,
    TOO_CLOSE,
    Check,
    by_check,
    downgraded,
    joint_verdict,
    status,
)

_MOST_ROWS = 24


def caveats(labels: StudyLabels) -> list[str]:
    """The paragraphs that follow the answer."""
    notes = " ".join(filter(None, [*_counts(labels), judged_by(labels)]))
    return list(
        filter(
            None, [_present(labels), _knife_edge(labels), _passed_over(labels), _best_meeting_targets(labels), notes]
        )
    )


def judged_by(labels: StudyLabels) -> str:
    """What the times are, unless they are simply the elapsed time."""
    objective = labels.study.objective
    if objective.target:
        wait = f" The net time leaves out the {format_seconds(objective.wait_s)} until the jobs before it may start."
        sentence = f"The measure is the {labels.subject}, which has a target; --by JOB takes a mean response instead."
        return sentence + (wait if objective.wait_s else "")
    if objective.job:
        return f"Times are the mean response of job {objective.job}; --by names another."
    return "Times count only while a batch job runs." if objective.batch else ""


def targets_section(labels: StudyLabels) -> Section:
    """Each point's figure for each target, best first. Empty if there are no targets."""
    points = [outcome for outcome in labels.ranking() if outcome.result.targets]
    found = {outcome: by_check(outcome.result.targets) for outcome in points}
    limits: dict[Check, set[str]] = {}
    for targets in found.values():
        for check, target in targets.items():
            limits.setdefault(check, set()).add(limit_text(target))

    def header(check: Check) -> str:
        return ": ".join(check) + (f" ({min(limits[check])})" if len(limits[check]) == 1 else "")

    def figure(check: Check, outcome: Outcome) -> str:
        if (target := found[outcome].get(check)) is None:
            return ""
        return marked(target) + (f" ({limit_text(target)})" if len(limits[check]) > 1 else "")

    cells = {header(check): partial(figure, check) for check in limits}
    table = Table.of(points, {"Point": labels.name, **cells}, most=_MOST_ROWS)
    return Section("Targets", [table.noting("Limits are in brackets. A figure with no mark is met.")])


def _counts(labels: StudyLabels) -> list[str]:
    outcomes = labels.study.outcomes
    of_all = f"of {counted(len(outcomes), 'point')}"
    failures = Counter(status(o.result) for o in outcomes if status(o.result) != DONE)
    sentences = [
        f"{count} {of_all} {'ended' if what == OVERLOADED else 'failed with'} {what} and cannot win."
        for what, count in failures.items()
    ]
    if count := sum(bool(downgraded(o.result)) for o in outcomes):
        sentences.append(f"{count} {of_all} ran with a lower DOP than asked for.")
    verdicts = Counter(joint_verdict(o.result.targets) for o in outcomes)
    if verdicts[MET] == len(outcomes):
        wanted = {listed(map(named, o.result.targets)) for o in outcomes}
        sentences.append(f"Every point meets {min(wanted) if len(wanted) == 1 else 'its targets'}.")
    if count := verdicts[MISSED]:
        sentences.append(f"{count} {of_all} missed a target.")
    if count := verdicts[TOO_CLOSE]:
        sentences.append(f"{count} {of_all} {'is' if count == 1 else 'are'} {TOO_CLOSE}.")
    if len({_work(rival[0].scenario) for rival in group(outcomes, [RIVAL])}) > 1:
        sentences.append("The rivals differ in their statements or tables, so they may not be doing the same work.")
    return sentences


def _present(labels: StudyLabels) -> str:
    """How the scenario does as it stands, beside the point that is recommended."""
    study = labels.study
    present = study.present
    if present is None or not study.ranked:
        return ""
    chosen = labels.choices[0]
    already_timed = [chosen] if study.curves else [*ends(study.beaten), *study.leaders]
    if present in already_timed:
        return f"{PRESENT.capitalize()} is {labels.name(present)}."
    subject = PRESENT.capitalize() + (f" ({labels.name(present)})" if present.settings else "")
    if not study.objective.ranked([present]):
        return f"{subject} gives no result ({status(present.result)})."
    sentence = f"{subject} takes {labels.estimate(present)}"
    if missed(present.result):
        return f"{sentence}, and misses {listed(missed(present.result))}."
    if study.time(present).beats(study.time(chosen)):
        return f"{sentence}, which is quicker still."
    return f"{sentence}, which is as quick." if study.is_as_good(present, chosen) else f"{sentence}."


def _knife_edge(labels: StudyLabels) -> str:
    if (edge := labels.knife_edge) is None:
        return ""
    time = labels.study.time
    neighbour = labels.apart([edge.point, edge.neighbour])[0][1]
    if status(edge.neighbour.result) == DONE:
        drop = f"takes {longer(time(edge.neighbour).value_s / time(edge.point).value_s)}"
    else:
        drop = f"gives no result ({status(edge.neighbour.result)})"
    warning = f"{labels.name(edge.point)} is a knife edge: {neighbour} {drop}."
    if edge.flat is None:
        return f"{warning} Every point tried has such a neighbour."
    return f"{warning} The best flat choice is {labels.name(edge.flat)}: {labels.outcome(edge.flat)}."


def _passed_over(labels: StudyLabels) -> str:
    """The quickest point, where the targets have put another before it."""
    study = labels.study
    if not study.passed_over:
        return ""
    quickest = min(study.passed_over, key=study.time)
    pace = "quicker" if study.time(quickest).beats(study.time(study.ranked[0])) else "as quick"
    misses = listed(missed(quickest.result))
    return f"{labels.name(quickest)} is {pace} ({labels.estimate(quickest)}), but misses {misses}."


def _best_meeting_targets(labels: StudyLabels) -> str:
    """What surely meets the targets, where the point that would be chosen does not."""
    study = labels.study
    meeting = [outcome for outcome in study.ranked if joint_verdict(outcome.result.targets) == MET]
    if not meeting or joint_verdict(labels.choices[0].result.targets) in (MET, None):
        return ""
    sentence = f"The quickest that meets every target is {labels.name(meeting[0])}: {labels.estimate(meeting[0])}."
    line = next((curve.outcomes for curve in study.curves if meeting[0] in curve.outcomes), meeting)
    lowest = next(outcome for outcome in line if outcome in meeting)
    return sentence if lowest is meeting[0] else f"{sentence} The lowest DOP that does: {labels.name(lowest)}."


def _work(scenario: Scenario) -> tuple[object, ...]:
    """What two rivals must share to be doing the same work."""
    sizes = sorted((name, table.size_bytes) for name, table in scenario.database.tables.items())
    return *sorted(scenario.statements), *sizes
