"""Draws charts with matplotlib, in one style."""

import io
import math
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import singledispatch
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps, style, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch

from pqsim.report.common.charts import MAX_LABELLED, Bars, Columns, Gantt, HeatMap, Lines, Mark, Scatter, Series
from pqsim.report.common.document import Chart, printable, wrapped
from pqsim.report.output.label_placement import place_labels

_WIDTH_IN = 8.0  # the counts of characters below are those that fit this width
_LEAST_FONT = 6  # in points
_MOST_TICKS = 16
_ROUND = [1, 2, 5, 10]  # steps between ticks
_INK, _MUTED, _RULE = "#1c2530", "#56616e", "#e3e6ea"
# Okabe and Ito's palette for the colour-blind, with a wine for its yellow, which is faint on white.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#333333", "#882255")
_MARKERS = "os^DvPX*"
_GUIDE: dict[str, Any] = {"color": _MUTED, "linestyle": (0, (4, 3)), "linewidth": 1.1}
_MARKS: dict[str, dict[str, Any]] = {
    "ring": {"marker": "o", "markersize": 14, "markerfacecolor": "none", "markeredgewidth": 1.5},
    "triangle": {"marker": "v", "markersize": 11, "markerfacecolor": "none", "markeredgewidth": 0.8},
    "square": {"marker": "s", "markersize": 11, "markerfacecolor": "none", "markeredgewidth": 1.5},
    "dot": {"marker": ".", "markersize": 6, "alpha": 0.45},
    "cross": {"marker": "x", "markersize": 8, "markeredgewidth": 2},
}
_DOTS: dict[str, dict[str, Any]] = {
    "chosen": {"marker": "*", "markersize": 14, "color": _COLOURS[2]},
    "plain": {"marker": "o", "markersize": 6, "color": _COLOURS[0]},
    "missed": {"marker": "X", "markersize": 7, "color": _COLOURS[3], "markeredgewidth": 0},
}
_BACKING = {"facecolor": "white", "linewidth": 0, "pad": 1}  # so that no line runs through a text
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a name is a $
    "svg.fonttype": "none",
    "font.size": 10.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": _INK,
    "axes.labelcolor": _MUTED,
    "axes.edgecolor": _MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or every draw measures every tick, in search of room for the title
    "grid.color": _RULE,
    "xtick.color": _MUTED,
    "ytick.color": _MUTED,
    "legend.frameon": False,
    "legend.fontsize": 10,
}

Legend = dict[str, Artist]


class Picture(NamedTuple):
    png: bytes
    svg: str
    """An element to put inside HTML, or to stand as a file."""


def draw(chart: Chart) -> Picture:
    with style.context(["default", _STYLE, {"svg.hashsalt": chart.name}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has the fonts that the PNG lacks
        figure = Figure((_WIDTH_IN, 4.8), layout="constrained")
        _frame(figure, chart, _plot(chart, figure))
        if isinstance(chart, Scatter):
            _label_dots(chart, figure.axes[0])
        png, svg = io.BytesIO(), _svg(figure)
        figure.savefig(png, format="png", dpi=150, pil_kwargs={"compress_level": 3})
    return Picture(png.getvalue(), svg)


def _svg(figure: Figure) -> str:
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    element = svg.getvalue()[svg.getvalue().index("<svg") :]
    # Every figure gives its groups the same ids, which one page may not repeat.
    return re.sub(r'<g id="[^"]*"', "<g", element)


def _frame(figure: Figure, chart: Chart, legend: Legend) -> None:
    """Makes room for the titles above the plot and the legend below it, and lays the figure out once."""
    title = _wrap(chart.title.removesuffix("."), 68)
    subtitle = _wrap(chart.subtitle, 98)
    title_in = 0.18 + 0.22 * len(title.splitlines())
    top_in = title_in + 0.17 * len(subtitle.splitlines()) + 0.1
    labels = [_short(label, 88) for label in legend]
    columns = max(1, min(len(labels), 96 // (max(map(len, labels), default=0) + 7)))
    bottom_in = 0.22 * math.ceil(len(labels) / columns) + 0.15
    height_in = figure.get_figheight() + top_in + bottom_in
    figure.set_figheight(height_in)
    figure.text(0.02, 1 - 0.14 / height_in, title, va="top", fontsize=12.5, fontweight="bold")
    figure.text(0.02, 1 - title_in / height_in, subtitle, va="top", fontsize=10, color=_MUTED)
    if legend:
        figure.legend(list(legend.values()), labels, loc="lower center", ncols=columns, columnspacing=1.4)
    rect = (0.015, bottom_in / height_in, 0.96, 1 - (top_in + bottom_in) / height_in)
    ConstrainedLayoutEngine(rect=rect).execute(figure)
    figure.set_layout_engine(None)  # or each format would be laid out and drawn twice more


@singledispatch
def _plot(chart: Chart, figure: Figure) -> Legend:
    """Draws the chart's axes, and sets the figure's height to what they need."""
    raise NotImplementedError(type(chart))


@_plot.register
def _lines(chart: Lines, figure: Figure) -> Legend:
    all_axes = _panels(figure, [panel.title for panel in chart.panels], chart.x_label, chart.y_label)
    data = [series for panel in chart.panels for series in panel.series if not series.guide]
    styles = _numbered(series.label for series in data)
    top = max((y for series in data for y in series.y if math.isfinite(y)), default=0) or 1
    is_whole = all(x % 1 == 0 for series in data for x in series.x)
    lines: Legend = {}
    marks: Legend = {}
    for axes, panel in zip(all_axes, chart.panels, strict=True):
        lines |= {series.label: _line(axes, series, styles.get(series.label, 0), chart) for series in panel.series}
        for label in dict.fromkeys(mark.label for mark in panel.marks):
            marks[label] = _marks(axes, [mark for mark in panel.marks if mark.label == label])
        axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", steps=_ROUND, integer=is_whole))
        axes.xaxis.set_major_formatter(_plain_number)
        axes.tick_params(labelbottom=bool(axes.get_xlabel()))
        if chart.log_x:
            axes.set_xscale("log")
        if chart.x_ticks:
            _label_some(axes.xaxis, chart.x_ticks, _panel_room(len(all_axes)), even=not chart.log_x)
        if chart.log_y:
            axes.set_yscale("log")
            _label_log(axes.yaxis)
        else:
            axes.set_ylim(0, (chart.y_max or top * 1.1) * 1.04)
            axes.yaxis.set_major_locator(ticker.MaxNLocator(6, steps=_ROUND, integer=chart.steps))
    legend = lines | marks
    legend.pop("", None)
    return legend


def _line(axes: Axes, series: Series, number: int, chart: Lines) -> Artist:
    if series.guide:
        return axes.plot(series.x, series.y, **_GUIDE)[0]
    colour = _colour(number)
    if chart.steps:
        axes.fill_between(series.x, series.y, step="post", color=colour, alpha=0.12, linewidth=0)
        dashes = ("-", "--")[number % 2]
        return axes.step(series.x, series.y, where="post", color=colour, linestyle=dashes, clip_on=False, zorder=3)[0]
    if series.error:
        y = np.array(series.y)
        axes.fill_between(series.x, y - series.error, y + series.error, color=colour, alpha=0.16, linewidth=0)
    marker, size = _MARKERS[number % len(_MARKERS)], 5 if len(chart.panels) == 1 else 3.5
    every = max(1, len(series.x) // 32)
    (line,) = axes.plot(series.x, series.y, color=colour, lw=1.8, marker=marker, markersize=size, markevery=every)
    return line


def _marks(axes: Axes, alike: Sequence[Mark]) -> Artist:
    shape, x = alike[0].shape, [mark.x for mark in alike]
    y = [0.97 if shape == "cross" else mark.y for mark in alike]
    transform = axes.get_xaxis_transform() if shape == "cross" else axes.transData
    return axes.plot(x, y, linestyle="none", color=_INK, transform=transform, zorder=4, **_MARKS[shape])[0]


@_plot.register
def _bars(chart: Bars, figure: Figure) -> Legend:
    labels = [_wrap(_short(bar.label, 72), 38, 4) for bar in chart.bars]
    lines = max(label.count("\n") + 1 for label in labels)
    figure.set_figheight(0.75 + len(labels) * max(0.32, 0.06 + 0.18 * lines))
    axes = figure.add_subplot(xlabel=_wrap(chart.x_label, 60))
    groups = _numbered(bar.group for bar in chart.bars)
    for y, bar in enumerate(chart.bars):
        axes.barh(y, bar.value, height=0.66, xerr=bar.error or None, color=_colour(groups[bar.group]), ecolor=_INK)
        end = (bar.value + bar.error, y)
        axes.annotate(
            printable(bar.text), end, (5, 0), textcoords="offset points", va="center", fontsize=10, bbox=_BACKING
        )
    axes.set_yticks(range(len(labels)), labels, color=_INK)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    beyond = 0.25  # room for the longest bar's text
    longest = max(bar.value + bar.error for bar in chart.bars)
    axes.set_xlim(0, chart.x_max or max(longest * (1 + beyond), 1.04 * (chart.target or 0)) or 1)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return _swatches(groups) | ({"Target": axes.axvline(chart.target, **_GUIDE)} if chart.target else {})


@_plot.register
def _columns(chart: Columns, figure: Figure) -> Legend:
    all_axes = _panels(figure, list(chart.panels), chart.x_label, chart.y_label)
    groups = _numbered(bar.group for bars in chart.panels.values() for bar in bars)
    top = max(bar.value for bars in chart.panels.values() for bar in bars) or 1
    alike = len({tuple(bar.label for bar in bars) for bars in chart.panels.values()}) == 1
    for axes, bars in zip(all_axes, chart.panels.values(), strict=True):
        half = 0.4 if len(bars) < 100 else 0.5
        boxes = [_box(x - half, x + half, 0, bar.value) for x, bar in enumerate(bars)]
        axes.add_collection(PolyCollection(boxes, facecolors=[_colour(groups[bar.group]) for bar in bars]))
        axes.set(xlim=(-0.7, len(bars) - 0.3), ylim=(0, (chart.y_max or top) * 1.04))
        if axes.get_xlabel() or not alike:
            _label_some(axes.xaxis, {x: bar.label for x, bar in enumerate(bars)}, _panel_room(len(all_axes)))
        else:
            axes.set_xticks([])  # the panel below has them, and ticks are most of the cost of drawing
    return _swatches(groups)


@_plot.register
def _heat_map(chart: HeatMap, figure: Figure) -> Legend:
    figure.set_figheight(max(2.2, 0.8 + 0.34 * len(chart.rows)))
    axes = figure.add_subplot(xlabel=_short(chart.x_label, 70))
    axes.set_ylabel(_wrap(_short(chart.y_label, 60), round(figure.get_figheight() * 9)))
    values = np.ma.masked_invalid(chart.values)
    # At least a factor of 1.5 from end to end, or noise would be coloured like a finding.
    norm = LogNorm(values.min(), max(values.max(), values.min() * 1.5))
    colours = colormaps["YlGnBu"].with_extremes(bad="#b4b4b4")
    mesh = axes.pcolormesh(values, cmap=colours, norm=norm, edgecolors="white", linewidth=0.5)
    rows = [_short(row, 34) for row in chart.rows]
    room = 94 - max(map(len, rows))
    widest = max(len(text) for row in chart.texts for text in row)
    size = min(10, 9.6 * room / len(chart.columns) / (widest + 1))
    if size >= _LEAST_FONT and len(chart.columns) <= MAX_LABELLED:
        for (y, x), text in np.ndenumerate(np.array(chart.texts)):
            colour = "white" if math.isfinite(chart.values[y][x]) and norm(values[y, x]) > 0.55 else _INK
            axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", size=size, color=colour, in_layout=False)
    else:
        scale = figure.colorbar(mesh, label=_wrap(chart.value_label, 22), pad=0.02, aspect=figure.get_figheight() * 6)
        _label_log(scale.ax.yaxis)
    _label_some(axes.xaxis, {x + 0.5: label for x, label in enumerate(chart.columns)}, room - 16)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows, color=_INK)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return {}


@_plot.register
def _gantt(chart: Gantt, figure: Figure) -> Legend:
    rows = _numbered(stretch.row for stretch in chart.stretches)
    activities = _numbered(stretch.activity for stretch in sorted(chart.stretches, key=lambda s: s.start))
    figure.set_figheight(0.9 + 0.22 * min(len(rows), 24))
    axes = figure.add_subplot(xlabel=chart.x_label)
    end = max(stretch.end for stretch in chart.stretches)
    least = end / 300  # or the legend would name activities that are too brief to be seen
    boxes = [
        _box(s.start, max(s.end, s.start + least), rows[s.row] - 0.38, rows[s.row] + 0.38) for s in chart.stretches
    ]
    axes.add_collection(PolyCollection(boxes, facecolors=[_colour(activities[s.activity]) for s in chart.stretches]))
    axes.set(xlim=(0, end * 1.01 or 1), ylim=(len(rows) - 0.4, -0.6))
    every = math.ceil(len(rows) / 26)
    axes.set_yticks(range(0, len(rows), every), [_short(row, 20) for row in rows][::every], size=9)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return _swatches(activities)


@_plot.register
def _scatter(chart: Scatter, figure: Figure) -> Legend:
    figure.set_figheight(3.4 + 0.06 * len(chart.dots))
    axes = figure.add_subplot(xlabel=_wrap(chart.x_label, 70), ylabel=_wrap(chart.y_label, 40))
    legend: Legend = {}
    for kind, look in _DOTS.items():
        if dots := [dot for dot in chart.dots if dot.kind == kind]:
            places = [dot.x for dot in dots], [dot.y for dot in dots]
            legend[chart.kinds.get(kind, "")] = axes.plot(*places, linestyle="none", zorder=4, **look)[0]
    if chart.x_target:
        legend[chart.target_label] = axes.axvline(chart.x_target, **_GUIDE)
    if chart.y_target:
        legend[chart.target_label] = axes.axhline(chart.y_target, **_GUIDE)
    for name, axis, values in (
        ("x", axes.xaxis, [dot.x for dot in chart.dots] + [chart.x_target or chart.dots[0].x]),
        ("y", axes.yaxis, [dot.y for dot in chart.dots] + [chart.y_target or chart.dots[0].y]),
    ):
        if 0 < 20 * min(values) <= max(values):
            axes.set(**{f"{name}scale": "log", f"{name}lim": (min(values) / 1.5, max(values) * 1.5)})
            _label_log(axis)
        else:
            axes.set(**{f"{name}lim": (0, max(values) * 1.15 or 1)})
            axis.set_major_locator(ticker.MaxNLocator(5, steps=_ROUND))
            axis.set_major_formatter(_plain_number)
    axes.grid()
    legend.pop("", None)
    return legend


def _label_dots(chart: Scatter, axes: Axes) -> None:
    """Comes after the layout, because it needs to know where on the page each dot is."""
    dots = sorted(chart.dots, key=lambda dot: dot.kind != "chosen")
    texts = [
        axes.text(0, 0, _short(dot.label, 28), size=9, ha="center", va="center", transform=axes.transAxes)
        for dot in dots
    ]
    texts[0].set_fontweight("bold" if dots[0].kind == "chosen" else "normal")
    plot = axes.get_window_extent()
    points = [tuple(axes.transData.transform((dot.x, dot.y)) - plot.p0) for dot in dots]
    sizes = [tuple(text.get_window_extent().padded(1.5).size) for text in texts]
    centres = place_labels(points, sizes, (plot.width, plot.height), clearance=8)
    for text, point, size, centre in zip(texts, np.array(points), np.array(sizes), np.array(centres), strict=True):
        text.set_position(centre / plot.size)
        edge = np.clip(point, centre - size / 2, centre + size / 2)
        axes.plot(*(np.array([point, edge]) / plot.size).T, color=_MUTED, linewidth=0.5, transform=axes.transAxes)


def _panels(figure: Figure, titles: Sequence[str], x_label: str, y_label: str) -> list[Axes]:
    """Small multiples on one vertical scale."""
    across, room = _across(len(titles)), _panel_room(len(titles))
    down = math.ceil(len(titles) / across)
    figure.set_figheight(3.7 if len(titles) == 1 else 0.6 + 2.3 * down)
    panels: list[Axes] = []
    for number, title in enumerate(titles):
        axes = figure.add_subplot(down, across, number + 1, sharey=panels[0] if panels else None)
        axes.set_title(_wrap(_short(title, 2 * room), room))
        axes.grid(axis="y")
        axes.yaxis.set_major_formatter(_plain_number)
        axes.tick_params(left=False, labelleft=number % across == 0)  # the grid marks the places
        axes.set_ylabel(_wrap(y_label, 40 if len(titles) == 1 else 24) if number % across == 0 else "")
        axes.set_xlabel(_wrap(_short(x_label, 80), room + 2) if number >= len(titles) - across else "")
        panels.append(axes)
    return panels


def _across(panels: int) -> int:
    return min(2 if panels == 4 else panels, 3)


def _panel_room(panels: int) -> int:
    """Characters across one panel."""
    return 80 // _across(panels)


def _label_some(axis: Axis, labels: Mapping[float, str], room: int, even: bool = True) -> None:
    """Labels as many places as fit in `room` characters."""
    texts = {x: _short(label, max(10, room // len(labels) - 1)) for x, label in labels.items()}
    place = (lambda x: x) if even else math.log
    gap = (place(max(texts)) - place(min(texts))) * (max(map(len, texts.values())) + 1) / room
    kept: list[float] = []
    for x in (even and _round_places(texts, gap)) or sorted(texts):
        if not kept or place(x) - place(kept[-1]) >= gap:
            kept.append(x)
    axis.set_ticks(kept, [texts[x] for x in kept])
    axis.set_minor_locator(ticker.NullLocator())


def _round_places(texts: Mapping[float, str], gap: float) -> list[float]:
    """Of a long run of whole numbers, such as DOP 1 to 40, the places of the round ones."""
    numbers = [int(text) for text in texts.values() if text.isdecimal()]
    if len(numbers) <= _MOST_TICKS or numbers != list(range(numbers[0], numbers[0] + len(texts))):
        return []
    least = max(gap, len(numbers) / _MOST_TICKS)
    step = next(step for power in count() for first in (1, 2, 5) if (step := first * 10**power) >= least)
    return [x for x, number in zip(texts, numbers, strict=True) if number % step == 0]


def _label_log(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)) if high > 6 * low else ticker.MaxNLocator(4))
    axis.set_major_formatter(_plain_number)
    axis.set_minor_locator(ticker.NullLocator())


def _plain_number(value: float, position: float) -> str:
    return f"{value:,.10g}"


def _box(left: float, right: float, bottom: float, top: float) -> list[tuple[float, float]]:
    return [(left, bottom), (left, top), (right, top), (right, bottom)]


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _colour(number: int) -> tuple[float, float, float, float]:
    """The palette, and then the same again paler."""
    rounds, place = divmod(number, len(_COLOURS))
    return to_rgba(_COLOURS[place], alpha=0.45**rounds)


def _swatches(groups: Mapping[str, int]) -> Legend:
    return {name: Patch(facecolor=_colour(number)) for name, number in groups.items() if name}


def _short(text: str, width: int) -> str:
    """Cut in the middle, because long labels tend to differ at their ends."""
    text = printable(text)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[width // 2 - width + 1 :]}"


def _wrap(text: str, width: int, lines: int = 3) -> str:
    return "\n".join(wrapped(text, width, max_lines=lines, placeholder="…"))
