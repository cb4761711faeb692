"""A chart as pictures: one laid out for a desk or for paper, and one for a phone.

A wide chart that is merely shrunk to a phone's width cannot be read, so each is drawn twice, with the same fonts.
"""

import io
import math
import re
import warnings
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from pqsim.report.common.charts import Scatter
from pqsim.report.common.document import Chart
from pqsim.report.output.drawing import Picture
from pqsim.report.output.drawing.axes import (
    INK,
    MUTED,
    PHONE_WIDTH_IN,
    WIDTH_IN,
    Legend,
    characters,
    shortened,
    wrap,
)
from pqsim.report.output.drawing.plots import plot
from pqsim.report.output.drawing.scatter import label_dots

_MARGIN_IN = 0.1
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a name is a $
    "svg.fonttype": "none",
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or every draw measures every tick, in search of room for the title
    "grid.color": "#e3e6ea",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
    "legend.handlelength": 2.6,  # long enough to show a line's dashes
}


def draw(chart: Chart) -> Picture:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has the fonts that the PNG lacks
        wide = _figure(chart, WIDTH_IN)
        png = io.BytesIO()
        wide.savefig(png, format="png", dpi=150, pil_kwargs={"compress_level": 1})
        phone = _figure(chart, PHONE_WIDTH_IN)
        return Picture(png.getvalue(), _svg(wide, chart.name), _svg(phone, f"{chart.name} on a phone"))


def _figure(chart: Chart, width_in: float) -> Figure:
    figure = Figure((width_in, 4.8))
    legend = plot(chart, figure)
    _frame(figure, chart, legend)
    if isinstance(chart, Scatter):
        label_dots(chart, figure.axes[0])
    return figure


def _svg(figure: Figure, name: str) -> str:
    """One page may not repeat an id. Those that are referred to are made from `name`, and the rest are dropped."""
    svg = io.StringIO()
    with style.context({"svg.hashsalt": name}):
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    element = svg.getvalue()[svg.getvalue().index("<svg") :]
    return re.sub(r'<g id="[^"]*"', "<g", element)


def _frame(figure: Figure, chart: Chart, legend: Legend) -> None:
    """Makes room for the titles above the plot and the legend below it, and fits the plot between them."""
    room = characters(figure)
    title = wrap(chart.title.removesuffix("."), round(0.74 * room), lines=7)
    subtitle = wrap(chart.subtitle, room, lines=7)
    title_in = 0.18 + 0.21 * len(title.splitlines())
    top_in = title_in + 0.17 * len(subtitle.splitlines()) + 0.1

    labels = [wrap(shortened(label, 88), room - 8) for label in legend]
    columns = max(1, min(len(labels), room // (max(map(len, labels), default=0) + 8)))
    breaks = sum(label.count("\n") for label in labels)
    bottom_in = 0.22 * math.ceil(len(labels) / columns) + 0.17 * breaks + 0.15

    height_in = figure.get_figheight() + top_in + bottom_in
    figure.set_figheight(height_in)
    left = _MARGIN_IN / figure.get_figwidth()
    figure.text(left, 1 - 0.14 / height_in, title, va="top", fontsize=12, fontweight="bold")
    figure.text(left, 1 - title_in / height_in, subtitle, va="top", color=MUTED)
    if legend:
        figure.legend(list(legend.values()), labels, loc="lower center", ncols=columns, columnspacing=1.4)
    figure.tight_layout(pad=0.7, rect=(0, bottom_in / height_in, 1, 1 - top_in / height_in))
    figure.set_layout_engine(None)  # or each format would be laid out and drawn once more
