"""Draws lines, bars, columns, heat maps and Gantt charts."""

import math
from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from pqsim.report.common.charts import MAX_LABELLED, Bars, Columns, Gantt, HeatMap, Lines, Mark, Series
from pqsim.report.common.document import Chart
from pqsim.report.output.drawing.axes import (
    BACKING,
    CHARACTERS_PER_IN,
    GUIDE,
    INK,
    LEAST_FONT,
    Legend,
    add_panels,
    characters,
    colour,
    is_for_phone,
    numbered,
    panel_room,
    shortened,
    swatches,
    tick_labels,
    tick_logarithms,
    tick_round_numbers,
    ticks_that_fit,
    wrap,
)

_MARKERS = "os^DvPX*"
_DASHES: Sequence[Any] = ("-", (0, (4, 2)), (0, (1, 1.5)), (0, (5, 2, 1, 2)))
_MOST_MARKERS = 16  # on one line
_MARKS: dict[str, dict[str, Any]] = {
    "ring": {"marker": "o", "markersize": 14, "markerfacecolor": "none", "markeredgewidth": 1.5},
    "triangle": {"marker": "v", "markersize": 10, "markerfacecolor": "none", "markeredgewidth": 0.7},
    "square": {"marker": "s", "markersize": 11, "markerfacecolor": "none", "markeredgewidth": 1.5},
    "star": {"marker": "*", "markersize": 15, "markeredgecolor": "white", "markeredgewidth": 0.6},
    "dot": {"marker": ".", "markersize": 6, "alpha": 0.45},
    "cross": {"marker": "x", "markersize": 8, "markeredgewidth": 2},
}
_LINE_IN = 0.17  # the height of a line of text


@singledispatch
def plot(chart: Chart, figure: Figure) -> Legend:
    """Draws the chart's axes, and sets the figure's height to what they need."""
    raise NotImplementedError(type(chart))


@plot.register
def _lines(chart: Lines, figure: Figure) -> Legend:
    all_axes = add_panels(figure, [panel.title for panel in chart.panels], chart.x_label, chart.y_label)
    room = panel_room(figure, len(all_axes))
    data = [series for panel in chart.panels for series in panel.series if not series.guide]
    numbers = numbered(series.label for series in data)
    top = max((y for series in data for y in series.y if math.isfinite(y)), default=0) or 1
    all_x = [x for series in data for x in series.x]
    lines: Legend = {}
    marks: Legend = {}
    for axes, panel in zip(all_axes, chart.panels, strict=True):
        for series in panel.series:
            if not series.guide:
                lines[series.label] = _line(axes, series, numbers[series.label], len(numbers), chart)
        for number, guide in enumerate(series for series in panel.series if series.guide):
            lines[guide.label] = axes.plot(guide.x, guide.y, **GUIDE | {"linestyle": _DASHES[1 + number % 3]})[0]
        for label in dict.fromkeys(mark.label for mark in panel.marks):
            marks[label] = _marks(axes, [mark for mark in panel.marks if mark.label == label])

        if chart.log_x:
            axes.set_xscale("log")
        if not axes.get_xlabel():
            axes.set_xticks([])  # the panel below has them, and ticks are most of the cost of drawing
            axes.minorticks_off()
        elif chart.x_ticks:
            tick_labels(axes.xaxis, chart.x_ticks, room, chart.log_x)
        else:
            is_whole = all(x % 1 == 0 for x in all_x)
            tick_round_numbers(axes.xaxis, ticks_that_fit(room, max(all_x, default=1)), is_whole)
        if chart.log_y:
            axes.set_yscale("log")
            tick_logarithms(axes.yaxis)
        else:
            axes.set_ylim(0, (chart.y_max or top * 1.1) * 1.04)
            tick_round_numbers(axes.yaxis, 6 if len(all_axes) == 1 else 3, chart.steps)
    legend = lines | marks
    legend.pop("", None)
    return legend


def _line(axes: Axes, series: Series, number: int, lines: int, chart: Lines) -> Artist:
    """Lines often coincide. So that none hides another, each is thinner than the last and has its own dashes."""
    look: dict[str, Any] = {"color": colour(number), "linestyle": _DASHES[number % len(_DASHES)]}
    if chart.steps:
        axes.fill_between(series.x, series.y, step="post", color=colour(number), alpha=0.12, linewidth=0)
        return axes.step(series.x, series.y, where="post", clip_on=False, zorder=3, **look)[0]
    if series.error:
        y = np.array(series.y)
        axes.fill_between(series.x, y - series.error, y + series.error, color=colour(number), alpha=0.16, linewidth=0)
    above = (lines - 1 - number) / lines  # the share of the lines that are drawn over this one
    every = max(1, len(series.x) // _MOST_MARKERS)
    is_gap = np.pad(np.isnan(series.y), 1, constant_values=True)
    is_alone = is_gap[:-2] & is_gap[2:]  # such a point has no line to show it
    return axes.plot(
        series.x,
        series.y,
        linewidth=1.6 + 1.4 * above,
        marker=_MARKERS[number % len(_MARKERS)],
        markersize=(4.5 + 4 * above) * (1 if len(chart.panels) == 1 else 0.7),
        markevery=is_alone | (np.arange(len(series.x)) % every == number % every),
        **look,
    )[0]


def _marks(axes: Axes, alike: Sequence[Mark]) -> Artist:
    shape = alike[0].shape
    x = [mark.x for mark in alike]
    y = [0.97 if shape == "cross" else mark.y for mark in alike]
    transform = axes.get_xaxis_transform() if shape == "cross" else axes.transData
    return axes.plot(x, y, linestyle="none", color=INK, transform=transform, zorder=4, **_MARKS[shape])[0]


@plot.register
def _bars(chart: Bars, figure: Figure) -> Legend:
    """Each label stands left of its bar or, on a phone, above it. The vertical axis counts inches from the top."""
    is_above = is_for_phone(figure)
    labels = [wrap(shortened(bar.label, 120), 44 if is_above else 38, lines=4) for bar in chart.bars]
    label_room = 0 if is_above else max(len(line) for label in labels for line in label.split("\n"))
    room = characters(figure) - label_room - 4
    axes = figure.add_subplot(xlabel=wrap(chart.x_label, room))
    groups = numbered(bar.group for bar in chart.bars)

    right = 1.04 * (chart.target or 0)
    used_in = 0.0
    middles_in = []
    for bar, label in zip(chart.bars, labels, strict=True):
        label_in = _LINE_IN * (label.count("\n") + 1)
        if is_above:
            axes.text(0, used_in + 0.03, label, va="top", bbox=BACKING, in_layout=False)
            used_in += label_in
        row_in = 0.32 if is_above else max(0.32, label_in + 0.08)
        middle_in = used_in + (0.14 if is_above else row_in / 2)
        middles_in.append(middle_in)
        used_in += row_in

        axes.barh(middle_in, bar.value, 0.2, xerr=bar.error or None, color=colour(groups[bar.group]), ecolor=INK)
        end = bar.value + bar.error
        text = shortened(bar.text, round(0.7 * room) if end else room)
        axes.annotate(text, (end, middle_in), (5, 0), textcoords="offset points", va="center", bbox=BACKING)
        if end:
            right = max(right, end / (1 - (len(text) + 1.5) / room))  # so that the text ends inside the plot

    figure.set_figheight(0.75 + used_in)
    axes.set(xlim=(0, chart.x_max or right or 1), ylim=(used_in, -0.03))
    axes.set_yticks([] if is_above else middles_in, [] if is_above else labels, color=INK)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(not is_above)
    tick_round_numbers(axes.xaxis, ticks_that_fit(room, right))
    axes.grid(axis="x")
    return swatches(groups) | ({"Target": axes.axvline(chart.target, **GUIDE)} if chart.target else {})


@plot.register
def _columns(chart: Columns, figure: Figure) -> Legend:
    all_axes = add_panels(figure, list(chart.panels), chart.x_label, chart.y_label)
    groups = numbered(bar.group for bars in chart.panels.values() for bar in bars)
    top = max(bar.value for bars in chart.panels.values() for bar in bars) or 1
    are_alike = len({tuple(bar.label for bar in bars) for bars in chart.panels.values()}) == 1
    for axes, bars in zip(all_axes, chart.panels.values(), strict=True):
        half = 0.4 if len(bars) < 100 else 0.5
        boxes = [_box(x - half, x + half, 0, bar.value) for x, bar in enumerate(bars)]
        axes.add_collection(PolyCollection(boxes, facecolors=[colour(groups[bar.group]) for bar in bars]))
        axes.set(xlim=(-0.7, len(bars) - 0.3), ylim=(0, (chart.y_max or top) * 1.04))
        tick_round_numbers(axes.yaxis, 6 if len(all_axes) == 1 else 3)
        if axes.get_xlabel() or not are_alike:
            tick_labels(axes.xaxis, {x: bar.label for x, bar in enumerate(bars)}, panel_room(figure, len(all_axes)))
        else:
            axes.set_xticks([])
    return swatches(groups)


@plot.register
def _heat_map(chart: HeatMap, figure: Figure) -> Legend:
    rows = [wrap(shortened(row, 34), 14 if is_for_phone(figure) else 34) for row in chart.rows]
    row_in = max(0.34, 0.06 + _LINE_IN * max(row.count("\n") + 1 for row in rows))
    room = characters(figure) - max(len(line) for row in rows for line in row.split("\n")) - 8
    widest = max(len(text) for row in chart.texts for text in row)
    has_texts = len(chart.columns) <= MAX_LABELLED and (widest + 1) * len(chart.columns) * LEAST_FONT <= 10 * room
    plot_in = max(1.4, row_in * len(rows))
    figure.set_figheight(plot_in + (0.8 if has_texts else 1.6))
    if has_texts:
        axes = figure.add_subplot()
    else:
        axes, scale_axes = figure.subplots(2, height_ratios=[plot_in, 0.14])
    axes.set_xlabel(wrap(shortened(chart.x_label, 70), room))
    axes.set_ylabel(wrap(shortened(chart.y_label, 60), round(plot_in * CHARACTERS_PER_IN)))

    values = np.ma.masked_invalid(chart.values)
    # At least a factor of 1.5 from end to end, or noise would be coloured like a finding.
    norm = LogNorm(values.min(), max(values.max(), values.min() * 1.5))
    colours = colormaps["YlGnBu"].with_extremes(bad="#b4b4b4")
    mesh = axes.pcolormesh(values, cmap=colours, norm=norm, edgecolors="white", linewidth=0.5)
    if has_texts:
        for (y, x), text in np.ndenumerate(np.array(chart.texts)):
            is_dark = math.isfinite(chart.values[y][x]) and norm(values[y, x]) > 0.55
            look: dict[str, Any] = {"size": LEAST_FONT, "color": "white" if is_dark else INK}
            axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", in_layout=False, **look)
    else:
        figure.colorbar(mesh, scale_axes, orientation="horizontal", label=wrap(chart.value_label, room))
        tick_logarithms(scale_axes.xaxis, ticks_that_fit(room, values.max()))
    tick_labels(axes.xaxis, {x + 0.5: label for x, label in enumerate(chart.columns)}, room)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows, color=INK)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return {}


@plot.register
def _gantt(chart: Gantt, figure: Figure) -> Legend:
    rows = numbered(stretch.row for stretch in chart.stretches)
    activities = numbered(stretch.activity for stretch in sorted(chart.stretches, key=lambda s: s.start))
    room = characters(figure) - 16
    figure.set_figheight(1.0 + 0.22 * min(len(rows), 24))
    axes = figure.add_subplot(xlabel=wrap(chart.x_label, room))
    end = max(stretch.end for stretch in chart.stretches)
    least = end / 300  # or the legend would name activities that are too brief to be seen
    boxes = [
        _box(s.start, max(s.end, s.start + least), rows[s.row] - 0.38, rows[s.row] + 0.38) for s in chart.stretches
    ]
    axes.add_collection(PolyCollection(boxes, facecolors=[colour(activities[s.activity]) for s in chart.stretches]))
    axes.set(xlim=(0, end * 1.01 or 1), ylim=(len(rows) - 0.4, -0.6))
    every = math.ceil(len(rows) / 26)
    axes.set_yticks(range(0, len(rows), every), [shortened(row, 20) for row in rows][::every], size=LEAST_FONT)
    axes.tick_params(axis="y", length=0)
    tick_round_numbers(axes.xaxis, ticks_that_fit(room, end))
    axes.grid(axis="x")
    return swatches(activities)


def _box(left: float, right: float, bottom: float, top: float) -> list[tuple[float, float]]:
    return [(left, bottom), (left, top), (right, top), (right, bottom)]
