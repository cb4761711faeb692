"""Draws a scatter chart, with its labels placed so that none covers another or a dot."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from pqsim.report.common.charts import Scatter
from pqsim.report.output.drawing.axes import (
    BACKING,
    COLOURS,
    GUIDE,
    LEAST_FONT,
    MUTED,
    Legend,
    is_for_phone,
    panel_room,
    shortened,
    tick_logarithms,
    tick_round_numbers,
    ticks_that_fit,
    wrap,
)
from pqsim.report.output.drawing.plots import plot

Pair = Sequence[float]

_DOTS: dict[str, dict[str, Any]] = {
    "chosen": {"marker": "*", "markersize": 14, "color": COLOURS[2], "zorder": 5},
    "plain": {"marker": "o", "markersize": 6, "color": COLOURS[0], "zorder": 4},
    "missed": {"marker": "X", "markersize": 7, "color": COLOURS[3], "markeredgewidth": 0, "zorder": 4},
}
_WIDE_RANGE = 20  # from the least to the most, at which a scale becomes logarithmic
_STEPS = 60  # places tried for a label, along each side of the plot


@plot.register
def _scatter(chart: Scatter, figure: Figure) -> Legend:
    room = panel_room(figure, 1)
    figure.set_figheight(3.2 + len(chart.dots) * (0.14 if is_for_phone(figure) else 0.06))
    axes = figure.add_subplot(xlabel=wrap(chart.x_label, room), ylabel=wrap(chart.y_label, 36))
    legend: Legend = {}
    for kind, look in _DOTS.items():
        if dots := [dot for dot in chart.dots if dot.kind == kind]:
            (markers,) = axes.plot([dot.x for dot in dots], [dot.y for dot in dots], linestyle="none", **look)
            legend[chart.kinds.get(kind, "")] = markers
    all_x = [dot.x for dot in chart.dots]
    all_y = [dot.y for dot in chart.dots]
    if chart.x_target:
        legend[chart.target_label] = axes.axvline(chart.x_target, **GUIDE)
        all_x.append(chart.x_target)
    if chart.y_target:
        legend[chart.target_label] = axes.axhline(chart.y_target, **GUIDE)
        all_y.append(chart.y_target)
    _scale(axes, "x", all_x, ticks_that_fit(room, max(all_x)))
    _scale(axes, "y", all_y, 8)
    axes.grid()
    legend.pop("", None)
    return legend


def _scale(axes: Axes, name: str, values: Sequence[float], most_ticks: int) -> None:
    axis = axes.xaxis if name == "x" else axes.yaxis
    if 0 < _WIDE_RANGE * min(values) <= max(values):
        axes.set(**{f"{name}scale": "log", f"{name}lim": (min(values) / 1.5, max(values) * 1.5)})
        tick_logarithms(axis, most_ticks)
    else:
        # The labels need the room that starting at zero would waste, but a trifling spread must not fill the plot.
        margin = 0.2 * max(max(values) - min(values), 0.5 * max(values)) or 1
        axes.set(**{f"{name}lim": (max(0, min(values) - margin), max(values) + margin)})
        tick_round_numbers(axis, most_ticks)


def label_dots(chart: Scatter, axes: Axes) -> None:
    """Comes after the layout, because it needs to know where on the page each dot is. Lengths are in pixels."""
    dots = sorted(chart.dots, key=lambda dot: dot.kind != "chosen")  # the first gets the best place
    look: dict[str, Any] = {"size": LEAST_FONT, "ha": "center", "va": "center", "bbox": BACKING}
    texts = [
        axes.text(0, 0, shortened(dot.label, 28), weight="bold" if dot.kind == "chosen" else "normal", **look)
        for dot in dots
    ]
    area = axes.get_window_extent()
    points = axes.transData.transform([(dot.x, dot.y) for dot in dots]) - area.p0
    sizes = np.array([text.get_window_extent().padded(2).size for text in texts])
    centres = np.array(place_labels(points.tolist(), sizes.tolist(), area.size, clearance=8))
    for text, point, size, centre in zip(texts, points, sizes, centres, strict=True):
        text.set(transform=axes.transAxes, position=centre / area.size)
        edge = np.clip(point, centre - size / 2, centre + size / 2)
        leader_x, leader_y = (np.array([point, edge]) / area.size).T
        axes.plot(leader_x, leader_y, color=MUTED, linewidth=0.5, transform=axes.transAxes)


def place_labels(points: Sequence[Pair], sizes: Sequence[Pair], area: Pair, clearance: float) -> list[Pair]:
    """The centre of each label, given its width and height, inside an area whose corner is at (0, 0).

    A greedy search: each label in turn takes the nearest free place to its point.
    `clearance` is the radius that is kept free round each point.
    """
    taken = [(x, y, 2 * clearance, 2 * clearance) for x, y in points]
    centres: list[Pair] = []
    for (x, y), (width, height) in zip(points, sizes, strict=True):
        beside = width / 2 + clearance + 0.01
        above = height / 2 + clearance + 0.01
        across, up = np.meshgrid(
            _candidates([x + beside, x - beside, x], width, area[0]),
            _candidates([y, y + above, y - above], height, area[1]),
        )
        gap = np.hypot(np.maximum(abs(across - x) - width / 2, 0), np.maximum(abs(up - y) - height / 2, 0))
        penalty = np.round(gap + 0.1 * abs(up - y), 3)  # level with its point, a label is easiest to match
        for other_x, other_y, other_width, other_height in taken:
            overlaps = (2 * abs(across - other_x) < width + other_width) & (
                2 * abs(up - other_y) < height + other_height
            )
            penalty += overlaps * sum(area)
        best = int(penalty.argmin())
        centre = float(across.flat[best]), float(up.flat[best])
        centres.append(centre)
        taken.append((*centre, width, height))
    return centres


def _candidates(nearest: Sequence[float], size: float, room: float) -> NDArray[np.float64]:
    """Centres along one axis at which a label of this size stays inside the plot."""
    centres = np.array([*nearest, *np.linspace(0, room, _STEPS)], dtype=np.float64)
    return centres.clip(size / 2, room - size / 2)
