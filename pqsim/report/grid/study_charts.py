"""The charts of a study."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from pqsim.report.common.charts import (
    MAX_LABELLED,
    MAX_PANELS,
    MAX_SERIES,
    Bar,
    Bars,
    Columns,
    HeatMap,
    Lines,
    Mark,
    Panel,
    Series,
)
from pqsim.report.common.words import limit, times, trouble
from pqsim.report.grid.labels import PRESENT, StudyLabels, star
from pqsim.report.run.run_charts import disk_load
from pqsim.studies.grid.points import Outcome
from pqsim.studies.measures import DONE, by_check, device_groups, downgraded, status
from pqsim.studies.ranking import KNEE_SHARE, Knee

_IDEAL = "Perfect scaling"
_MOST_BARS = 24
_MOST_HEAT_ROWS = 32
_MOST_DOWNGRADES_MARKED = 4  # at the end of a line
_FAR = 4  # times the longest time, past which a target is left off a chart
_WIDE_RANGE = 12  # from the least to the most, past which a scale is logarithmic


@dataclass(frozen=True)
class Line:
    """Outcomes that differ only in the key along the horizontal axis."""

    name: str
    label: str
    """Shorter: the values without their keys."""
    outcomes: list[Outcome]
    knee: Knee | None


@dataclass(frozen=True)
class Plot:
    """A study laid out as lines along one key."""

    labels: StudyLabels
    key: str
    lines: list[Line]

    @property
    def values(self) -> list[object]:
        return [outcome.settings[self.key] for outcome in self.lines[0].outcomes]

    @property
    def x(self) -> list[float]:
        """Whole numbers in rising order stand at their own places; other values are spaced evenly."""
        numbers: list[float] = [value for value in self.values if isinstance(value, int)]
        return numbers if sorted(numbers) == self.values else list(range(len(self.values)))

    def quickest(self, most: int) -> list[Line]:
        """The lines that reach the shortest times, in their own order."""
        ranks = {outcome: rank for rank, outcome in enumerate(self.labels.study.ranked)}
        kept = sorted(self.lines, key=lambda line: min(ranks.get(o, math.inf) for o in line.outcomes))[:most]
        return [line for line in self.lines if line in kept]

    def of_all(self, most: int) -> str:
        """For the subtitle of a chart that has room for only `most` lines."""
        return f" Shows the {most} quickest of {len(self.lines):,} combinations." if len(self.lines) > most else ""

    def chart(self, name: str, title: str, subtitle: str, y_label: str, panels: list[Panel]) -> Lines:
        return Lines(
            name=name,
            title=title,
            subtitle=subtitle,
            panels=panels,
            x_label="Degree of parallelism (DOP)" if self.key == "dop" else self.labels.key(self.key),
            y_label=y_label,
            x_ticks=dict(zip(self.x, map(str, self.values), strict=True)),
            # Doublings crowd together at the left of an even scale.
            log_x=self.x[0] > 0 and len(self.x) > 3 and self.x[-1] - self.x[-2] > 8 * (self.x[1] - self.x[0]),
        )

    def panel(self, y: Callable[[Outcome], float], error: Callable[[Outcome], float]) -> Panel:
        """A measure along each line, with the present setting, knees, downgrades and failures marked."""
        series = []
        marks: list[Mark] = []
        for line in self.quickest(MAX_SERIES):
            heights = [y(o) if status(o.result) == DONE else math.nan for o in line.outcomes]
            knee = f" (knee at {knee_words(line.knee)})" if line.knee and line.name else ""
            series.append(Series(line.name + knee, self.x, heights, [error(o) for o in line.outcomes]))
            marks += self._marks(line, heights)
        present = self.labels.study.present
        is_marked = any(mark.shape == "star" for mark in marks)
        if present and not is_marked and self.labels.study.objective.ranked([present]):
            series.append(Series(PRESENT.capitalize(), [self.x[0], self.x[-1]], [y(present)] * 2, guide=True))
        return Panel(series, marks)

    def _marks(self, line: Line, heights: Sequence[float]) -> Iterator[Mark]:
        # A mark on each of many points would hide the line.
        tail = list(takewhile(star, reversed(line.outcomes)))
        tail = tail if len(tail) > _MOST_DOWNGRADES_MARKED else []
        for x, height, outcome in zip(self.x, heights, line.outcomes, strict=True):
            if status(outcome.result) != DONE:
                yield Mark("cross", f"No result: {status(outcome.result)}", x)
                continue
            if tail and outcome is tail[-1]:
                yield Mark("triangle", "From here on, ran at a lower DOP than asked for", x, height)
            elif downgraded(outcome.result) and outcome not in tail:
                yield Mark("triangle", "Ran at a lower DOP than asked for", x, height)
            if outcome is self.labels.study.present:
                yield Mark("star", PRESENT.capitalize(), x, height)
            if line.knee and outcome is line.knee.outcome:
                yield Mark("ring", f"Knee: lowest DOP within {KNEE_SHARE:.0%} of the best", x, height)


def knee_words(knee: Knee) -> str:
    return f"DOP {knee.dop}" if knee.lowest_dop == knee.dop else f"DOP {knee.lowest_dop} to {knee.dop}"


def elapsed(plot: Plot, title: str) -> Lines:
    labels = plot.labels
    study = labels.study
    unit_s = labels.unit.seconds
    panel = plot.panel(lambda o: study.time(o).value_s / unit_s, lambda o: study.time(o).uncertainty_s / unit_s)
    heights = [y for series in panel.series for y in series.y if y > 0]
    log_y = max(heights) > _WIDE_RANGE * min(heights)
    guides = []
    if allowed := _allowed(labels):
        guides = [Series("Target", [plot.x[0], plot.x[-1]], [allowed, allowed], guide=True)]
    elif study.curves and study.serial:
        guides = [Series(_IDEAL, plot.x, [study.serial.value_s / unit_s / dop for dop in plot.x], guide=True)]
    subtitle = f"Lower is better{'; the scale is logarithmic' if log_y else ''}. Shading is the uncertainty."
    panels = [Panel([*panel.series, *guides], panel.marks)]
    chart = plot.chart("elapsed", title, subtitle + plot.of_all(MAX_SERIES), labels.measure_label, panels)
    return replace(chart, log_y=log_y, y_max=1.1 * max(allowed or 0, *heights))


def speedup(plot: Plot) -> Lines | None:
    labels = plot.labels
    study = labels.study
    if not study.curves or not study.serial:
        return None

    def ratio(outcome: Outcome) -> float:
        return study.speedup(outcome) or math.nan

    def error(outcome: Outcome) -> float:
        """The baseline's own uncertainty is left out, as it moves every line alike."""
        time = study.time(outcome)
        return ratio(outcome) * time.uncertainty_s / (time.value_s or 1)

    panel = plot.panel(ratio, error)
    most = max(y for series in panel.series for y in series.y if y > 0)
    chosen = labels.choices[0]
    title = f"The speed-up is {labels.speedup(chosen)} with {labels.name(chosen)}"
    subtitle = f"Every line is against {labels.baseline}. Higher is better.{plot.of_all(MAX_SERIES)}"
    dense = [plot.x[0] + (plot.x[-1] - plot.x[0]) * (step / 60) ** 2 for step in range(61)]  # curved on a log scale
    panels = [Panel([*panel.series, Series(_IDEAL, dense, dense, guide=True)], panel.marks)]
    y_max = max(most * 1.1, min(most * 1.4, plot.x[-1]))
    return replace(plot.chart("speedup", title, subtitle, "Speed-up (times serial)", panels), y_max=y_max)


def utilization(plot: Plot) -> Lines:
    lines = plot.quickest(MAX_PANELS)
    busy = [
        [
            {name: 100 * max(d.utilization for d in like) for name, like in device_groups(o.result).items()}
            for o in line.outcomes
        ]
        for line in lines
    ]
    peaks: Counter[str] = Counter()
    for points in busy:
        for point in points:
            peaks |= Counter({name: round(value) for name, value in point.items()})
    groups = [name for name, peak in peaks.most_common(MAX_SERIES) if peak >= 2]
    panels = [
        Panel([Series(name, plot.x, [point.get(name, math.nan) for point in points]) for name in groups], (), line.name)
        for line, points in zip(lines, busy, strict=True)
    ]
    chosen = plot.labels.choices[0]
    title = f"With {plot.labels.name(chosen)}, the limit is {limit(chosen.result)}"
    subtitle = "Utilisation of the busiest device of each kind, over the whole run." + plot.of_all(MAX_PANELS)
    return replace(plot.chart("utilization", title, subtitle, "Busy (%)", panels), y_max=100)


def heat_map(plot: Plot) -> HeatMap | None:
    labels = plot.labels
    study = labels.study
    keys = study.grid.others(plot.key)
    if not keys:
        return None
    lines = plot.quickest(_MOST_HEAT_ROWS)
    ranked = {outcome: study.time(outcome).value_s / labels.unit.seconds for outcome in study.ranked}
    ratio = max(ranked.values()) / min(ranked.values())
    starred = _starred(study.outcomes) if len(plot.values) <= MAX_LABELLED else ""
    failed = " A grey cell is a failure." if len(ranked) < len(study.outcomes) else ""
    return HeatMap(
        name="heatmap",
        title=f"The worst combination takes {times(ratio)} as long as the best"
        if study.beaten
        else "No combination is materially quicker than another",
        subtitle=f"{labels.measure_label}; lighter is quicker.{starred}{failed}{plot.of_all(_MOST_HEAT_ROWS)}",
        x_label=labels.key(plot.key),
        y_label=", ".join(map(labels.key, keys)),
        value_label=labels.measure_label,
        columns=[str(value) for value in plot.values],
        rows=[line.label for line in lines],
        values=[[ranked.get(outcome, math.nan) for outcome in line.outcomes] for line in lines],
        texts=[[labels.cell(outcome) if outcome in ranked else "-" for outcome in line.outcomes] for line in lines],
    )


def ranking_bars(labels: StudyLabels, title: str) -> Bars:
    study = labels.study
    unit_s = labels.unit.seconds

    def bar(outcome: Outcome) -> Bar:
        name = labels.name(outcome)
        if outcome is study.present and outcome.settings:
            name += " (present)"
        if status(outcome.result) != DONE:
            return Bar(name, 0, f"No result: {trouble(outcome.result)}")
        time = study.time(outcome)
        text = labels.estimate(outcome) + star(outcome)
        group = f"Limited by {limit(outcome.result)}"
        return Bar(name, time.value_s / unit_s, text, time.uncertainty_s / unit_s, group)

    ranking = labels.ranking()
    shown = ranking[:_MOST_BARS]
    if study.present and study.present not in shown:
        shown.append(study.present)
    of_all = f" Shows the {_MOST_BARS} quickest of {len(ranking):,}." if len(ranking) > _MOST_BARS else ""
    return Bars(
        name="elapsed",
        title=title,
        subtitle=f"Shorter is better. Whiskers are the uncertainty.{_starred(shown)}{of_all}",
        bars=[bar(outcome) for outcome in shown],
        x_label=labels.measure_label,
        target=_allowed(labels),
    )


def _allowed(labels: StudyLabels) -> float | None:
    """The limit on the time that is plotted, if all points share it and it would not dwarf them."""
    study = labels.study
    check = study.objective.target
    limits_s = {by_check(o.result.targets)[check].limit - study.objective.wait_s for o in study.ranked if check}
    if len(limits_s) != 1 or not 0 < min(limits_s) <= _FAR * max(map(study.time, study.ranked)).value_s:
        return None
    return min(limits_s) / labels.unit.seconds


def disk_loads(labels: StudyLabels, outcomes: Sequence[Outcome]) -> Columns | None:
    """The load on each disk in the first few of these outcomes."""
    shown = outcomes[:MAX_PANELS]
    names, common = labels.apart(shown)
    return disk_load({name: outcome.result for name, outcome in zip(names, shown, strict=True)}, common)


def _starred(outcomes: Sequence[Outcome]) -> str:
    return " * marks a downgrade." if any(map(star, outcomes)) else ""
