"""A grid, explained: the best settings, where more DOP stops paying, and what each key is worth."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from pqsim.report.common.charts import MAX_PANELS, MAX_SERIES
from pqsim.report.common.document import Block, Bullets, Column, Document, Section, Table
from pqsim.report.common.provenance import assumptions
from pqsim.report.common.target_words import missed
from pqsim.report.common.uncertainty import ranges_dict, with_ranges
from pqsim.report.common.words import NO_DIFFERENCE, ends, limit, listed, longer, percent, trouble
from pqsim.report.grid import study_charts
from pqsim.report.grid.caveats import caveats, targets_section
from pqsim.report.grid.compare import ranking_document, value_for_money, verdict
from pqsim.report.grid.labels import StudyLabels, star
from pqsim.report.grid.study_charts import Line, Plot, knee_words
from pqsim.report.run.summary import run_document
from pqsim.studies.grid.points import RIVAL, VARIANT, Outcome, group
from pqsim.studies.grid.study import Study
from pqsim.studies.measures import downgraded
from pqsim.studies.ranking import KNEE_SHARE, Knee

_MOST_ROWS = 64
_MOST_LEADING = 12
_CLIFF = 1.15  # times the ideal gain from one DOP to the next


def sweep_document(title: str, study: Study) -> Document:
    labels = StudyLabels(study)
    if len(study.outcomes) == 1:
        only = study.outcomes[0]
        document = run_document(title, only.scenario, only.result)
        point = Section("The one point", [study_charts.ranking_bars(labels, document.answer[0]), labels.points([only])])
        return replace(document, sections=[point, *document.sections])
    if not study.ranked or (plot := _plot(labels)) is None:
        return ranking_document(title, study)
    answer = _answer(plot)
    return Document(
        title,
        [*answer, *caveats(labels)],
        [
            Section(labels.measure, [study_charts.elapsed(plot, answer[0]), _summary(plot), _times(plot)]),
            targets_section(labels),
            Section("Speed-up", [study_charts.speedup(plot)]),
            value_for_money(labels),
            Section("Why", _why(plot)),
            Section("What each setting is worth", [study_charts.heat_map(plot), _sensitivity(labels)]),
            assumptions(outcome.result for outcome in study.outcomes),
            Section("Every point", [labels.points(study.outcomes) if len(plot.lines) > 1 else None], detail=True),
        ],
    )


def comparison_document(title: str, study: Study) -> Document:
    """What `compare` reports. Rivals over several DOPs are shown as curves, so that each is judged at its own best."""
    return sweep_document(title, study) if study.curves else ranking_document(title, study)


def study_report(study: Study, document: Document) -> tuple[Document, dict[str, Any]]:
    """Any document of a study with its ranges added, and the same as JSON has it."""
    labels = StudyLabels(study)
    ranges = {labels.name(outcome): found for outcome, found in study.ranges.items()}
    document = with_ranges(document, ranges)
    return document, labels.to_dict(document.answer) | ranges_dict(ranges)


def _plot(labels: StudyLabels) -> Plot | None:
    """Lines along the DOP, or else along the quantity with most values. None if every key is a choice among names."""
    study = labels.study
    axes = study.grid.axes
    if study.curves and (key := study.grid.dop_key):
        curves = [(curve.outcomes, curve.knee) for curve in study.curves]
    else:
        keys = [key for key in study.grid.others(RIVAL, VARIANT) if all(str(v)[0].isdigit() for v in axes[key])]
        if not keys and len(study.grid.others()) < 2:
            return None
        key = max(keys or study.grid.others(), key=lambda key: len(axes[key]))
        curves = [(outcomes, None) for outcomes in group(study.outcomes, study.grid.others(key))]
    others = study.grid.others(key)
    lines: dict[str, Line] = {}
    for outcomes, knee in curves:
        # A key may matter at only some of a line's points. Lines that differ in none that matters are one line.
        fullest = max(outcomes, key=lambda outcome: len(outcome.effective))
        name = labels.name(fullest, others)
        label = ", ".join(labels.value(fullest, other) for other in others)
        lines.setdefault(name, Line(name, label, outcomes, knee))
    return Plot(labels, key, list(lines.values()))


def _contenders(plot: Plot) -> list[tuple[Line, Outcome]]:
    """Each line that has a result, with its best point, best first."""
    study = plot.labels.study
    bests = [(line, best) for line in plot.lines for best in study.objective.ranked(line.outcomes)[:1]]
    return sorted(bests, key=lambda pair: (study.objective.misses(pair[1]), study.time(pair[1]).value_s))


def _cross_section(plot: Plot) -> list[Outcome]:
    """Points worth setting side by side: each line's at the chosen point's place, or a lone line's best and worst."""
    ranked = plot.labels.study.ranked
    if len(plot.lines) == 1:
        return ends(ranked)
    place = plot.values.index(plot.labels.choices[0].settings[plot.key])
    return [line.outcomes[place] for line in plot.quickest(MAX_PANELS)]


def _answer(plot: Plot) -> list[str]:
    """The headline and what qualifies it."""
    labels = plot.labels
    study = labels.study
    if study.curves:
        return _dop_answer(plot)
    # Along one quantity, a tie among the last values means that the first of them is enough.
    plateau = plot.lines[0].outcomes[-len(study.leaders) :]
    if len(plot.lines) > 1 or labels.winner or not study.beaten or any(o not in study.leaders for o in plateau):
        return verdict(labels)
    return [
        f"Use {labels.name(plateau[0])}: {labels.outcome(plateau[0])}.",
        f"Going on to {plot.values[-1]} makes no material difference; the limit is then {limit(plateau[-1].result)}.",
        f"The quickest is {labels.margins({labels.name(o): o for o in ends(study.beaten)})}.",
    ]


def _dop_answer(plot: Plot) -> list[str]:
    """Which DOP to choose, and which line if one can be told from the rest."""
    labels = plot.labels
    study = labels.study
    (line, best), *others = _contenders(plot)
    beaten = {other.name: outcome for other, outcome in others if study.time(best).beats(study.time(outcome))}
    tied = [other for other, outcome in others if study.is_as_good(outcome, best)]
    chosen = labels.choices[0]
    dop = chosen.settings[plot.key]
    keys = study.grid.others(plot.key)
    beside = [o for other in tied for o in study.objective.ranked(other.outcomes) if o.settings[plot.key] == dop]
    level = [outcome for outcome in beside if study.is_as_good(outcome, chosen)]
    settings = labels.several([chosen, *level], keys, "or")
    where = f" with {settings}" if others and settings else ""
    if line.knee:
        choice = "Stay serial" if dop == 1 else f"Use DOP {dop}"
        headline = f"{choice}{where}: {labels.outcome(chosen)}."
        sentences = [headline, _past_the_knee(plot, line, line.knee)]
    else:
        last = max(outcome.settings[plot.key] for outcome in study.objective.ranked(line.outcomes))
        hint = ", so a higher one may be worth trying" if dop == max(study.grid.axes[plot.key]) else ""
        sentences = [
            f"Use DOP {dop}{where}: {labels.outcome(chosen)}.",
            f"Times do not clearly level off up to DOP {last}{hint}. At DOP {dop} the limit is {limit(chosen.result)}.",
        ]
    if tied:
        names = labels.several([best, *(outcome for other, outcome in others if other in tied)], keys)
        sentences.append(f"Each at its best DOP, there is no material difference between {names}.")
    if beaten:
        sentences.append(f"Each at its best DOP, {line.name} ({labels.estimate(best)}) is {labels.margins(beaten)}.")
    return sentences


def _past_the_knee(plot: Plot, line: Line, knee: Knee) -> str:
    study = plot.labels.study
    ranked = study.objective.ranked(line.outcomes)
    best = ranked[0]
    last = max(ranked, key=lambda outcome: outcome.settings[plot.key])
    at_knee = study.time(knee.outcome)
    if study.time(best).beats(at_knee):
        sentence = f"A higher DOP saves at most {percent(1 - study.time(best).value_s / at_knee.value_s)} more"
    else:
        sentence = "A higher DOP gains nothing material"
    if study.objective.misses(last) > study.objective.misses(best):
        sentence += f"; DOP {last.settings[plot.key]} misses {listed(missed(last.result))}."
    elif downgraded(last.result):
        sentence += f"; DOP {last.settings[plot.key]} is {trouble(last.result)}."
    else:
        sentence += f"; the limit is then {limit(last.result)}."
    if at_knee.beats(study.time(last)):
        sentence += f" DOP {last.settings[plot.key]} takes {longer(study.time(last).value_s / at_knee.value_s)}."
    if knee.lowest_dop < knee.dop:
        sentence += f" DOP {knee.lowest_dop} may do as well: it cannot be told from DOP {knee.dop}."
    return sentence


def _summary(plot: Plot) -> Table | None:
    """A row for each line of a DOP sweep."""
    labels = plot.labels
    if not labels.study.curves or len(plot.lines) == 1:
        return None
    table = Table.of(
        _contenders(plot),
        {
            "Setting": lambda pair: pair[0].name,
            "Knee": lambda pair: knee_words(pair[0].knee) if pair[0].knee else "none",
            "At the knee": lambda pair: labels.estimate(pair[0].knee.outcome) if pair[0].knee else "",
            "Best": lambda pair: labels.estimate(pair[1]),
            "Speed-up": lambda pair: labels.speedup(pair[1]),
            "Limited by": lambda pair: limit(pair[1].result),
        },
        most=_MOST_LEADING,
    )
    table = table.noting(f"The knee is the lowest DOP within {KNEE_SHARE:.0%} of the row's best time.")
    return table.noting(f"Speed-up is of the best time, over {labels.baseline}." if labels.study.serial else "")


def _times(plot: Plot) -> Table:
    """Every time if they fit on a page, or else the quickest points."""
    labels = plot.labels
    study = labels.study
    if len(plot.lines) == 1:
        return labels.points(plot.lines[0].outcomes)
    if len(study.grid.others()) > 2 or len(plot.lines) > MAX_SERIES or len(plot.values) > _MOST_ROWS:
        return replace(labels.points(labels.ranking(), _MOST_LEADING), caption="The quickest points")
    (key,) = study.grid.others(plot.key)
    # Bare numbers would read on from the first heading, as in "DOP 2 4".
    columns = [
        Column(
            line.name if line.label.isdecimal() else line.label,
            [labels.cell(o, with_interval=True) for o in line.outcomes],
        )
        for line in plot.lines
    ]
    return Table(
        [Column(labels.key(plot.key), list(map(str, plot.values))), *columns],
        caption=f"{labels.measure_label} by {labels.key(key)}",
        note="* Ran at a lower DOP than asked for." if any(map(star, study.outcomes)) else "",
    )


def _why(plot: Plot) -> list[Block | None]:
    """What sets the chosen point apart from the slowest beside it, and what its own run found."""
    labels = plot.labels
    study = labels.study
    best = labels.choices[0]
    beside = _cross_section(plot)
    return [
        labels.contrast(best, study.objective.ranked(beside)[-1]) if len(plot.lines) > 1 or not study.curves else None,
        _cliff(plot),
        labels.findings(best),
        study_charts.utilization(plot),
        study_charts.disk_loads(labels, beside),
    ]


def _cliff(plot: Plot) -> Bullets | None:
    """Why the quickest line drops by more than its added servers could explain, if it does: a spill ends, say."""
    study = plot.labels.study
    if not study.curves:
        return None
    done = [outcome for outcome in _contenders(plot)[0][0].outcomes if outcome in study.ranked]
    work = {outcome: study.time(outcome).value_s * outcome.settings[plot.key] for outcome in done}
    steps = [(after, before) for before, after in pairwise(done) if work[before] > _CLIFF * work[after]]
    return plot.labels.contrast(*steps[-1]) if steps else None


def _sensitivity(labels: StudyLabels) -> Table | None:
    """For three keys or more: what a wrong choice of each costs, with the others at their best."""
    study = labels.study
    if len(study.grid.others()) < 3:
        return None
    best = study.ranked[0]
    worst = {
        key: next(
            o for o in reversed(study.ranked) if all(o.settings[k] == best.settings[k] for k in study.grid.others(key))
        )
        for key in study.grid.others()
    }
    matters = {key: study.time(best).beats(study.time(outcome)) for key, outcome in worst.items()}
    ratios = {key: study.time(outcome).value_s / study.time(best).value_s for key, outcome in worst.items()}
    return Table.of(
        sorted(worst, key=ratios.__getitem__, reverse=True),
        {
            "Key": labels.key,
            "At the quickest point": lambda key: labels.value(best, key),
            "Worst value": lambda key: str(worst[key].settings[key]) if matters[key] else "",
            "Which takes": lambda key: longer(ratios[key]) if matters[key] else NO_DIFFERENCE,
        },
        "Changing one key at a time, from the quickest point",
    )
