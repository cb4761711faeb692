"""A grid, explained: the best settings, where more DOP stops paying, and what each key is worth."""

from dataclasses import replace

from pqsim.report import study_charts
from pqsim.report.compare import compare_document, verdict
from pqsim.report.contrast import reasons
from pqsim.report.document import Block, Bullets, Column, Document, Section, Table
from pqsim.report.provenance import assumptions
from pqsim.report.run import run_document
from pqsim.report.study_charts import Line, Plot, knee_words
from pqsim.report.telling import Telling
from pqsim.report.words import faster, limit, listed, percent, times
from pqsim.studies.grid import RIVAL, VARIANT, Outcome, group
from pqsim.studies.measures import downgraded
from pqsim.studies.ranking import KNEE_SHARE
from pqsim.studies.study import Study

_MOST_COLUMNS = 6
_MOST_ROWS = 64
_MOST_LEADING = 12


def sweep_document(title: str, study: Study) -> Document:
    telling = Telling(study)
    if len(study.outcomes) == 1:
        only = study.outcomes[0]
        document = run_document(title, only.result)
        point = Section(
            "The one point", [study_charts.ranking_bars(telling, document.answer[0]), telling.points([only])]
        )
        return replace(document, sections=[point, *document.sections])
    if not study.ranked or (plot := _plot(telling)) is None:
        return compare_document(title, study)
    headline, *rest = _dop_answer(plot) if study.curves else verdict(telling)
    bests = _bests(plot)
    chart_title = _dop_title(plot) if study.curves else headline.rstrip(".")
    return Document(
        title,
        [headline, *rest, *telling.caveats()],
        [
            Section(telling.measure, [study_charts.elapsed(plot, chart_title), _summary(plot), _times(plot)]),
            Section("Speed-up", [study_charts.speedup(plot)]),
            Section("Why", [*_why(plot), study_charts.utilization(plot), study_charts.disk_loads(telling, bests)]),
            Section("What each setting is worth", [study_charts.heat_map(plot), _worth(telling)]),
            Section("Every point", [telling.points(study.outcomes) if len(plot.lines) > 1 else None], detail=True),
            assumptions((outcome.result for outcome in study.outcomes), detail=True),
        ],
    )


def comparison_document(title: str, study: Study) -> Document:
    """Rivals over several DOPs are best shown as curves, so that each is judged at its own best."""
    return sweep_document(title, study) if study.curves else compare_document(title, study)


def _plot(telling: Telling) -> Plot | None:
    """Lines along the DOP, or else along the quantity with most values. None if every key is a choice among names."""
    study, axes = telling.study, telling.study.grid.axes
    if study.curves and (key := study.grid.dop_key):
        curves = [(curve.outcomes, curve.knee) for curve in study.curves]
    else:
        keys = [key for key in study.grid.others(RIVAL, VARIANT) if all(str(v)[0].isdigit() for v in axes[key])]
        if not keys and len(study.grid.others()) < 2:
            return None
        key = max(keys or study.grid.others(), key=lambda key: len(axes[key]))
        curves = [(outcomes, None) for outcomes in group(study.outcomes, study.grid.others(key))]
    others = study.grid.others(key)
    return Plot(telling, key, [Line(telling.name(outcomes[0], others), outcomes, knee) for outcomes, knee in curves])


def _contenders(plot: Plot) -> list[tuple[Line, Outcome]]:
    """Each line that has a result, with its quickest point, quickest first."""
    study = plot.telling.study
    bests = [(line, best) for line in plot.lines for best in study.yardstick.ranked(line.outcomes)[:1]]
    return sorted(bests, key=lambda pair: study.time(pair[1]).value_s)


def _bests(plot: Plot) -> list[Outcome]:
    """Points whose disks are worth a look: each line's quickest or, on a single line, its slowest too."""
    ranked = plot.telling.study.ranked
    return [best for _, best in _contenders(plot)] if len(plot.lines) > 1 else ranked[:1] + ranked[1:][-1:]


def _dop_answer(plot: Plot) -> list[str]:
    """Which line to choose, if one can be told from the rest, and which DOP on it."""
    telling, study = plot.telling, plot.telling.study
    (line, best), *others = _contenders(plot)
    best_time = study.time(best)
    tied = [other.name for other, outcome in others if not best_time.beats(study.time(outcome))]
    beaten = [(other, outcome) for other, outcome in others if best_time.beats(study.time(outcome))]
    chosen = line.knee.outcome if line.knee else best
    ratio = study.yardstick.speedup(chosen)
    gain = f", {times(ratio)} as fast as serial" if ratio and chosen.serial is not chosen.result else ""
    result = f"{telling.estimate(chosen)}{gain}"
    where = f" with {line.name}" * bool(line.name)
    if line.knee:
        sentences = [f"{knee_words(line.knee)} is enough{where * (not tied)}: {result}.", _past_the_knee(plot, line)]
    else:
        last = plot.values[-1]
        sentences = [
            f"No knee up to DOP {last}: DOP {chosen.settings[plot.key]}{where * (not tied)} takes {result}.",
            f"Times do not clearly level off in this range. There it is limited by {limit(chosen.result)}.",
        ]
    if tied:
        same = f"At their best DOPs there is no material difference between {listed([line.name, *tied])}"
        sentences.append(f"{same}; the figures above are for the first.")
    margins = [
        f"{faster(best_time.value_s, study.time(outcome).value_s)} than {other.name}"
        for other, outcome in beaten[:1] + beaten[1:][-1:]
    ]
    if margins:
        sentences.append(f"Each at its best DOP, {line.name} is {listed(margins)}.")
    return sentences


def _past_the_knee(plot: Plot, line: Line) -> str:
    assert line.knee
    study = plot.telling.study
    ranked = study.yardstick.ranked(line.outcomes)
    best, knee = ranked[0], line.knee.outcome
    last = max(ranked, key=lambda outcome: outcome.settings[plot.key])
    if study.time(best).beats(study.time(knee)):
        saving = percent(1 - study.time(best).value_s / study.time(knee).value_s)
        sentence = f"A higher DOP saves at most {saving} more ({plot.telling.estimate(best)})"
    else:
        sentence = "A higher DOP gains nothing material"
    sentence += f"; the limit is then {limit(best.result)}."
    if study.time(knee).beats(study.time(last)):
        loss = percent(study.time(last).value_s / study.time(knee).value_s - 1)
        sentence += f" DOP {last.settings[plot.key]} takes {loss} longer."
    return sentence


def _dop_title(plot: Plot) -> str:
    study = plot.telling.study
    (line, best), *others = _contenders(plot)
    finding = f"gains little past {knee_words(line.knee)}" if line.knee else f"has no knee up to DOP {plot.values[-1]}"
    if others and all(study.time(best).beats(study.time(outcome)) for _, outcome in others):
        return f"{line.name} is quickest, and {finding}"
    return f"{'The quickest line' if others else 'The run'} {finding}"


def _summary(plot: Plot) -> Table | None:
    """A row for each line of a DOP sweep."""
    telling = plot.telling
    if not telling.study.curves or len(plot.lines) == 1:
        return None
    table = Table.of(
        _contenders(plot),
        {
            "Setting": lambda pair: pair[0].name,
            "Knee": lambda pair: knee_words(pair[0].knee) if pair[0].knee else "none",
            "At the knee": lambda pair: telling.estimate(pair[0].knee.outcome) if pair[0].knee else "",
            "Best": lambda pair: telling.estimate(pair[1]),
            "Speed-up": lambda pair: times(ratio) if (ratio := telling.study.yardstick.speedup(pair[1])) else "",
            "Limited by": lambda pair: limit(pair[1].result),
        },
        most=_MOST_LEADING,
    )
    return table.noting(f"The knee is the lowest DOP within {KNEE_SHARE:.0%} of the row's best time.")


def _times(plot: Plot) -> Table:
    """Every time if they fit on a page, or else the quickest points."""
    telling, study = plot.telling, plot.telling.study
    if len(plot.lines) > _MOST_COLUMNS or len(plot.values) > _MOST_ROWS:
        return replace(telling.points(telling.ranking(), _MOST_LEADING), caption="The quickest points")
    if len(plot.lines) == 1:
        return telling.points(plot.lines[0].outcomes)
    keys = study.grid.others(plot.key)
    columns = [
        Column(", ".join(str(line.outcomes[0].settings[key]) for key in keys), list(map(telling.cell, line.outcomes)))
        for line in plot.lines
    ]
    return Table(
        [Column(telling.key(plot.key), list(map(str, plot.values))), *columns],
        caption=f"{telling.measure_label} by {listed(map(telling.key, keys))}",
        note="* Ran at a lower DOP than asked for." * any(downgraded(outcome.result) for outcome in study.outcomes),
    )


def _why(plot: Plot) -> list[Block]:
    """The quickest point against the best that the slowest line can do, and what its own run found."""
    telling, study = plot.telling, plot.telling.study
    best, worst = study.ranked[0], _bests(plot)[-1]
    blocks: list[Block] = []
    if study.time(best).beats(study.time(worst)) and (len(plot.lines) > 1 or not study.curves):
        blocks += [f"{telling.name(best)} against {telling.name(worst)}:", Bullets(reasons(best.result, worst.result))]
    if best.result.findings:
        blocks += [f"At {telling.name(best)}:", Bullets([finding.text for finding in best.result.findings])]
    return blocks


def _worth(telling: Telling) -> Table | None:
    """For three keys or more: what a wrong choice of each costs, with the others at their best."""
    study = telling.study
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
            "Key": telling.key,
            "At the quickest point": lambda key: str(best.settings[key]),
            "Worst value": lambda key: str(worst[key].settings[key]) if matters[key] else "",
            "Which takes": lambda key: (
                f"{percent(ratios[key] - 1)} longer" if matters[key] else "no material difference"
            ),
        },
        "Changing one key at a time, from the quickest point",
    )
