"""The page in a real browser, with every kind of chart at its most crowded."""

import base64
import random
import re
import zlib
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from pqsim.report.common.charts import (
    Bar,
    Bars,
    Columns,
    Dot,
    Gantt,
    HeatMap,
    Lines,
    Mark,
    Panel,
    Scatter,
    Series,
    Stretch,
)
from pqsim.report.common.document import Document, Section, Table
from pqsim.report.common.words import NO_DIFFERENCE, faster, longer
from pqsim.report.output.html_page import page_files, sort_value
from tests.report.browser import PAPER_PX

LONG = "Oracle over OS striping, stripes of 256k, parallel_max_servers=128"
TITLES = {"title": f"Use DOP 28 with {LONG}: 2.9 ± 0.1 min", "subtitle": "Lower is better. Shading is the uncertainty."}
AXES = {"x_label": "Cost over 36 months, with licences", "y_label": "Net time to finish totals (min)"}
DOPS = range(1, 51)
DICE = random.Random(0)
MACHINES = [(f"aws-r{family}i.{size}xlarge", size) for family in "34567" for size in (2, 4, 8, 12, 16, 24, 32)]
CHARTS = [
    Bars(
        name="bars",
        bars=[
            Bar(LONG, 2e6, "2,000 ± 100 s*", 1e5, "Limited by scratch controllers"),
            Bar("b", 0, "No result: ORA-01652"),
        ],
        x_label=AXES["x_label"],
        target=1e6,
        **TITLES,
    ),
    Lines(
        name="lines",
        panels=[
            Panel([Series(f"{LONG} {n}", DOPS, [9e4 / d for d in DOPS]) for n in range(8)], [Mark("star", "Now", 4, 9)])
        ],
        x_ticks={dop: str(dop) for dop in DOPS},
        log_y=True,
        **TITLES | AXES,
    ),
    Columns(
        name="columns", panels={f"{LONG} {n}": [Bar(str(d), d) for d in range(200)] for n in range(4)}, **TITLES | AXES
    ),
    HeatMap(
        name="heat",
        value_label="Elapsed time (s)",
        columns=list(map(str, DOPS)),
        rows=[LONG, "none"],
        values=[list(DOPS)] * 2,
        texts=[list(map(str, DOPS))] * 2,
        **TITLES | AXES,
    ),
    Gantt(
        name="gantt", stretches=[Stretch(f"node 12 P{n:03}", LONG, 0, 1200) for n in range(99)], x_label="s", **TITLES
    ),
    Scatter(
        name="scatter",
        dots=[
            Dot(name, 9e4 * size * DICE.uniform(0.8, 1.2), 20 + DICE.uniform(300, 500) / size)
            for name, size in MACHINES
        ],
        y_target=60,
        **TITLES | AXES,
    ),
]
SIZES = ["1.2 GiB", "", "900 MiB", "ORA-01115", "1,000 KiB"]
WIDE = Table.of(SIZES, {"Size": str} | {f"Column {number}": lambda _: "12.5 ± 0.2 min" for number in range(8)})
GAINS = [faster(1, 2.5), faster(1, 1.25), NO_DIFFERENCE, longer(1.25), longer(2)]
CONTENTS = replace(Table.of(["must-stripe", "Two words"], {"Rule": str}), is_contents=True)
DOCUMENT = Document(
    "Title",
    ["<script>console.error('a name ran')</script>"],
    [
        Section("All", [WIDE, Table.of(sorted(GAINS), {"Gain": lambda gain: gain}), CONTENTS, *CHARTS]),
        Section("must-stripe", ["A rule."]),
        Section("Two words", ["Another."]),
    ],
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    for name, content in page_files(DOCUMENT).items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def page(browser, folder):
    browser.open(folder / "report.html", 360)
    return browser


def sorted_by_a_click(page, number):
    table = f"document.querySelectorAll('table')[{number}]"
    page.evaluate(f"{table}.querySelector('th').click()")
    return page.evaluate(f"[...{table}.querySelectorAll('td:first-child')].map(cell => cell.textContent)")


def test_no_console_error_and_no_request(page, folder):
    sorted_by_a_click(page, 0)
    complaints = "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded"
    assert [event for event in page.events if event.get("method") in complaints] == []
    urls = [e["params"]["request"]["url"] for e in page.events if e.get("method") == "Network.requestWillBeSent"]
    assert [url for url in urls if not url.startswith("data:")] == [(folder / "report.html").as_uri()]


def test_a_table_sorts_by_quantity_and_back(page):
    assert sorted_by_a_click(page, 0) == ["1,000 KiB", "900 MiB", "1.2 GiB", "ORA-01115", ""]
    assert sorted_by_a_click(page, 0) == ["1.2 GiB", "900 MiB", "1,000 KiB", "ORA-01115", ""]
    assert sorted_by_a_click(page, 0) == SIZES


def test_ratios_and_their_words_sort_by_value(page):
    assert sorted_by_a_click(page, 1) == ["2.5x faster", "25% faster", NO_DIFFERENCE, "25% longer", "2.0x as long"]


def test_a_table_of_contents_leads_to_its_sections(page):
    follow = (
        "[...document.querySelectorAll('td a')].map(a => (a.click(), document.querySelector(':target h2').innerText))"
    )
    assert page.evaluate(follow) == ["must-stripe", "Two words"]


@pytest.mark.parametrize(
    ("width_px", "media"), [(360, "screen"), (390, "screen"), (760, "screen"), (1280, "screen"), (PAPER_PX, "print")]
)
def test_every_chart_and_column_shows_whole_and_can_be_read(browser, folder, width_px, media):
    browser.open(folder / "report.html", width_px, media)
    assert browser.faults() == []


def test_a_printed_table_has_its_headings_on_every_page(browser, tmp_path):
    table = Table.of(range(150), {"Number": str, "Square": lambda number: str(number**2)})
    (tmp_path / "report.html").write_bytes(page_files(Document("", [], [Section("", [table])]))["report.html"])
    browser.open(tmp_path / "report.html", PAPER_PX, "print")
    pdf = base64.b64decode(browser.call("Page.printToPDF")["data"])

    streams = [zlib.decompress(each) for each in re.findall(rb"(?s)stream\n(x.*?)\nendstream", pdf)]
    pages = [stream for stream in streams if b"\nBT\n" in stream]
    assert len(pages) > 2
    # The headings are the only bold text, so a page that has them uses two fonts.
    assert all(len(set(re.findall(rb"/F\d+", page))) == 2 for page in pages)


def test_charts_come_as_png_and_svg(folder):
    assert (folder / "bars.png").read_bytes().startswith(b"\x89PNG")
    assert ElementTree.parse(folder / "bars.svg").getroot().tag == "{http://www.w3.org/2000/svg}svg"


@pytest.mark.parametrize(
    ("cell", "value"),
    [("2.5 ± 0.1 min", "150"), ("64k", "64000"), ("85%", "0.85"), ("1.5x", "1.5"), ("06:30", "390"), ("a", None)],
)
def test_what_a_cell_sorts_by(cell, value):
    assert sort_value(cell) == value
