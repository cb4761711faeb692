"""A document as files: one offline HTML page, and a PNG and an SVG of each chart."""

import base64
import hashlib
import re
from collections.abc import Mapping
from importlib import resources
from string import ascii_uppercase
from textwrap import dedent

import jinja2
from markupsafe import Markup, escape

from pqsim.report.common.document import Chart, Column, Document, Table, Valued, printable
from pqsim.report.output.drawing import Picture
from pqsim.spec.display import SCALES
from pqsim.studies.running.workers import map_on_cores

_CLOCK = re.compile(r"(\d\d?):(\d\d)\b")
_QUANTITY = re.compile(r"([-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?: ± [\d,.]+)?(%| ?[A-Za-z/]*)")
_SCALES = {unit.strip(): scale for unit, scale in SCALES.items()} | {"k": 1000, "K": 1000, "/h": 1 / 3600, "%": 0.01}
_PADDING = 1.7  # of a cell. Widths are counted in digits, as CSS's `ch` counts them
_BOLD = 1.1
# Roughly as in the widest fonts that a system may choose, such as Verdana.
_LETTER_WIDTHS = (
    dict.fromkeys(ascii_uppercase, 1.15) | dict.fromkeys(" .,:fijlrtI()/", 0.6) | dict.fromkeys("mwMW%±", 1.5)
)
_LONGEST_LINES = 4  # that the longest text of a column should wrap to
_WIDEST_TEXT = 22  # no column of words needs more to be read


def page_files(document: Document, jobs: int | None = 1) -> dict[str, bytes]:
    """The contents of report.html and the charts, by file name. Up to `jobs` processes draw."""
    names = [chart.name for chart in document.charts]
    pictures = dict(zip(names, map_on_cores(_draw, document.charts, jobs), strict=True))
    return (
        {"report.html": _html(document, pictures).encode()}
        | {f"{name}.png": png for name, (png, _, _) in pictures.items()}
        | {f"{name}.svg": svg.encode() for name, (_, svg, _) in pictures.items()}
    )


def _draw(chart: Chart) -> Picture:
    from pqsim.report.output.drawing.pictures import draw

    return draw(chart)


def _html(document: Document, pictures: Mapping[str, Picture]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pqsim.report.output"),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) in (str, Valued) else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = resources.files("pqsim.report.output").joinpath("templates", "sorting.js").read_text(encoding="utf-8")
    return environment.get_template("report.html").render(
        document=document,
        pictures=pictures,
        anchors={section.title: _anchor(section.title, number) for number, section in enumerate(document.sections, 1)},
        kind=lambda block: type(block).__name__,
        dedent=dedent,
        with_code=_with_code,
        sort_value=sort_value,
        least_width=least_width,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),  # no other script may run
    )


def _anchor(title: str, number: int) -> str:
    """The title itself if an address can hold it, as it can a rule's id."""
    return title if re.fullmatch(r"[A-Za-z0-9_-]+", title) else f"section.{number}"


def _with_code(paragraph: str) -> Markup:
    """What is to be typed stands between backticks."""
    escaped = str(escape(printable(paragraph)))  # as `Markup`, it would escape the tags that are put into it
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escaped))


def sort_value(cell: str) -> str | None:
    """The number that a cell sorts by, so that 900 MiB comes before 1.2 GiB and 25% before 2x. None for mere words."""
    if isinstance(cell, Valued):
        return f"{cell.value:.12g}"
    if clock := _CLOCK.match(cell):
        return str(60 * int(clock[1]) + int(clock[2]))
    if quantity := _QUANTITY.match(cell):
        return f"{float(quantity[1].replace(',', '')) * _SCALES.get(quantity[2].strip(), 1):.12g}"
    return None


def least_width(table: Table, breaks_at_intervals: bool) -> float:
    """The width that a table needs to be readable. With less, the page shows each row as a card."""
    return sum(_least_column_width(column, breaks_at_intervals) + _PADDING for column in table.columns)


def _least_column_width(column: Column, breaks_at_intervals: bool) -> float:
    longest = max(map(_width, column.cells), default=0)
    heading = _BOLD * max(map(_width, f"{column.header}\N{NO-BREAK SPACE}↕".split(" ")))
    if column.is_numeric:
        if breaks_at_intervals:
            longest = max(_width(part) for cell in column.cells for part in re.split(" (?=±)", cell))
        return max(heading, longest)
    longest_word = max((_width(word) for cell in column.cells for word in re.split("[ -]", cell)), default=0)
    return max(heading, longest_word, min(longest / _LONGEST_LINES, _WIDEST_TEXT))


def _width(text: str) -> float:
    return sum(_LETTER_WIDTHS.get(letter, 1) for letter in text)
