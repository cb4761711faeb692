"""What every kind of chart is made with: colours, panels, ticks, and text cut to the room that it has."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any

from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from pqsim.report.common.document import printable, wrapped

WIDTH_IN = 8.0
PHONE_WIDTH_IN = 3.9
LEAST_FONT = 9  # in points, which come to 11 pixels on a small phone
CHARACTERS_PER_IN = 12  # of the usual font

INK = "#1c2530"
MUTED = "#56616e"
# Okabe and Ito's palette for the colour-blind, with a wine for its yellow, which is faint on white.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#333333", "#882255")
GUIDE: dict[str, Any] = {"color": MUTED, "linestyle": (0, (4, 3)), "linewidth": 1.1}
BACKING = {"facecolor": "white", "linewidth": 0, "pad": 0.6}  # so that no line runs through a text

_MOST_TICKS = 16
_Y_AXIS_CHARACTERS = 12  # the room that a vertical axis takes, with its label

Legend = dict[str, Artist]


def characters(figure: Figure) -> int:
    """How many fit across a figure."""
    return int(CHARACTERS_PER_IN * figure.get_figwidth())


def is_for_phone(figure: Figure) -> bool:
    return figure.get_figwidth() < WIDTH_IN


def add_panels(figure: Figure, titles: Sequence[str], x_label: str, y_label: str) -> list[Axes]:
    """Small multiples on one vertical scale."""
    across = _across(figure, len(titles))
    down = math.ceil(len(titles) / across)
    room = panel_room(figure, len(titles))
    single_in, each_in = (3.0, 1.8) if is_for_phone(figure) else (3.7, 2.3)
    figure.set_figheight(single_in if len(titles) == 1 else 0.6 + each_in * down)
    panels: list[Axes] = []
    for number, title in enumerate(titles):
        axes = figure.add_subplot(down, across, number + 1, sharey=panels[0] if panels else None)
        is_leftmost = number % across == 0
        is_lowest = number >= len(titles) - across
        axes.set_title(wrap(shortened(title, 2 * room), room))
        axes.grid(axis="y")
        axes.tick_params(left=False, labelleft=is_leftmost)  # the grid marks the places
        axes.set_ylabel(wrap(y_label, 32 if len(titles) == 1 else 20) if is_leftmost else "")
        axes.set_xlabel(wrap(shortened(x_label, 80), room) if is_lowest else "")
        panels.append(axes)
    return panels


def panel_room(figure: Figure, panels: int) -> int:
    """Characters across one panel."""
    return (characters(figure) - _Y_AXIS_CHARACTERS) // _across(figure, panels)


def _across(figure: Figure, panels: int) -> int:
    if is_for_phone(figure):
        return 1
    return 2 if panels == 4 else min(panels, 3)


def tick_round_numbers(axis: Axis, most: int, is_whole: bool = False) -> None:
    axis.set_major_locator(ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=is_whole))
    axis.set_major_formatter(partial(_plain_number, axis))


def ticks_that_fit(room: int, largest: float) -> int:
    """How many numbers as long as this one stand side by side in `room` characters."""
    return max(2, min(8, room // (min(7, len(f"{largest:,.0f}")) + 2)))


def tick_logarithms(axis: Axis, most: int = 12) -> None:
    low, high = axis.get_view_interval()
    if high <= 6 * low:
        axis.set_major_locator(ticker.MaxNLocator(4))
    else:
        steps = (1, 2, 5) if 3 * math.log10(high / low) <= most else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=steps))
    axis.set_major_formatter(partial(_plain_number, axis))
    axis.set_minor_locator(ticker.NullLocator())


def tick_labels(axis: Axis, labels: Mapping[float, str], room: int, is_log: bool = False) -> None:
    """Labels as many places as fit in `room` characters."""
    texts = {x: shortened(label, max(10, room // len(labels) - 1)) for x, label in labels.items()}
    place = math.log if is_log else float
    gap = (place(max(texts)) - place(min(texts))) * (max(map(len, texts.values())) + 1) / room
    kept: list[float] = []
    for x in (not is_log and _round_places(texts, gap)) or sorted(texts):
        if not kept or place(x) - place(kept[-1]) >= gap:
            kept.append(x)
    axis.set_ticks(kept, [texts[x] for x in kept])
    axis.set_minor_locator(ticker.NullLocator())


def _round_places(texts: Mapping[float, str], gap: float) -> list[float]:
    """Of a long run of whole numbers, such as DOP 1 to 40, the places of the round ones."""
    numbers = [int(text) for text in texts.values() if text.isdecimal()]
    least = max(gap, len(numbers) / _MOST_TICKS)
    if least <= 1 or not numbers or numbers != list(range(numbers[0], numbers[0] + len(texts))):
        return []
    step = next(step for power in count() for first in (1, 2, 5) if (step := first * 10**power) >= least)
    return [x for x, number in zip(texts, numbers, strict=True) if number % step == 0]


def _plain_number(axis: Axis, value: float, position: float) -> str:
    """With no exponent or offset. An axis that reaches millions counts in them, or a phone would fit only two."""
    is_in_millions = value and max(axis.get_view_interval()) >= 1e6 and axis.get_scale() == "linear"
    return f"{value / 1e6:,.10g}M" if is_in_millions or value >= 1e6 else f"{value:,.10g}"


def numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def colour(number: int) -> tuple[float, float, float, float]:
    """The palette, and then the same again paler."""
    rounds, place = divmod(number, len(COLOURS))
    return to_rgba(COLOURS[place], alpha=0.45**rounds)


def swatches(groups: Mapping[str, int]) -> Legend:
    return {name: Patch(facecolor=colour(number)) for name, number in groups.items() if name}


def shortened(text: str, width: int) -> str:
    """Cut in the middle, because long labels tend to differ at their ends."""
    text = printable(text)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[width // 2 - width + 1 :]}"


def wrap(text: str, width: int, lines: int = 3) -> str:
    return "\n".join(wrapped(text, width, max_lines=lines, placeholder="…"))
