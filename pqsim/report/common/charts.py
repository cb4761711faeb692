"""Charts as plain data. Describing one costs nothing; `pqsim.report.output.drawing` draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pqsim.report.common.document import Chart

MAX_SERIES = 8  # that the palette can tell apart
MAX_PANELS = 6
MAX_LABELLED = 20  # columns of a heat map whose cells may have room for their text


@dataclass(frozen=True)
class Series:
    """A line. Those with the same label look the same in every panel."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    """NaN leaves a gap."""
    error: Sequence[float] | None = None
    guide: bool = False
    """A reference, such as the ideal, which may run off the chart."""


@dataclass(frozen=True)
class Mark:
    """A point singled out. A cross is a failure, which has no true height and is drawn at the top."""

    shape: Literal["ring", "triangle", "square", "star", "dot", "cross"]
    label: str
    x: float
    y: float = 0


@dataclass(frozen=True)
class Panel:
    series: Sequence[Series]
    marks: Sequence[Mark] = ()
    title: str = ""


@dataclass(frozen=True, kw_only=True)
class Lines(Chart):
    panels: Sequence[Panel]
    x_label: str
    y_label: str
    x_ticks: Mapping[float, str] = field(default_factory=dict)
    log_x: bool = False
    log_y: bool = False
    y_max: float | None = None
    steps: bool = False
    """Counts that hold until the next point."""


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str = ""
    error: float = 0
    group: str = ""
    """Bars of one group share a colour, named in the legend."""


@dataclass(frozen=True, kw_only=True)
class Bars(Chart):
    """A few horizontal bars, each with its text."""

    bars: Sequence[Bar]
    x_label: str
    x_max: float | None = None
    target: float | None = None
    """Drawn as a line across the bars."""


@dataclass(frozen=True, kw_only=True)
class Columns(Chart):
    """Many upright bars, in panels by title."""

    panels: Mapping[str, Sequence[Bar]]
    x_label: str
    y_label: str
    y_max: float | None = None


@dataclass(frozen=True, kw_only=True)
class HeatMap(Chart):
    x_label: str
    y_label: str
    value_label: str
    columns: Sequence[str]
    rows: Sequence[str]
    values: Sequence[Sequence[float]]
    """By row. NaN is a cell without a value."""
    texts: Sequence[Sequence[str]]
    """Shown in the cells if there is room; otherwise a scale of colours is."""


@dataclass(frozen=True)
class Stretch:
    row: str
    activity: str
    start: float
    end: float


@dataclass(frozen=True, kw_only=True)
class Gantt(Chart):
    stretches: Sequence[Stretch]
    x_label: str


@dataclass(frozen=True)
class Dot:
    label: str
    x: float
    y: float
    kind: Literal["plain", "chosen", "missed"] = "plain"


@dataclass(frozen=True, kw_only=True)
class Scatter(Chart):
    """Up to about 35 labelled points. An axis whose values span a factor of 20 or more is logarithmic."""

    dots: Sequence[Dot]
    x_label: str
    y_label: str
    kinds: Mapping[str, str] = field(default_factory=lambda: {"chosen": "Recommended", "missed": "Misses a target"})
    """What the legend calls each kind of dot. A kind that is not named here is left out of it."""
    x_target: float | None = None
    y_target: float | None = None
    target_label: str = "Target"
