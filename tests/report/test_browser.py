"""The report page in a real browser, driven over Chromium's DevTools pipe, which opens no port."""

import base64
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from pqsim.report.common.charts import Bar, Bars
from pqsim.report.common.document import Document, Section, Table
from pqsim.report.output.page import page_files, sort_value

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-pipe"""
SIZES = ["1.2 GiB", "", "900 MiB", "ORA-01115", "1,000 KiB"]
CHART = Bars(name="times", title="A title too long for one line of a phone", subtitle="", x_label="Time (s)",
             bars=[Bar("a rather long name for a bar", 2, "2.0 ± 0.1 s"), Bar("b", 1, "1 s")])  # fmt: skip
WIDE = Table.of(SIZES, {"Size": str} | {f"Column {number}": lambda _: "12.5 min" for number in range(8)})
DOCUMENT = Document("Title", ["<script>console.error('a name ran')</script>"], [Section("All", [CHART, WIDE])])


class Browser:
    def __init__(self, process):
        self._process, self._session, self._unread, self.events = process, {}, b"", []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self._process.stdin.write(json.dumps({"id": 1, "method": method, "params": params, **self._session}).encode())
        self._process.stdin.write(b"\0")
        while "id" not in (message := self._receive()):
            pass
        return message["result"]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self._receive()

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def _receive(self):
        while b"\0" not in self._unread:
            self._unread += self._process.stdout.read(2**16) or pytest.fail("Chromium has ended")
        text, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(text))
        return self.events[-1]


@pytest.fixture(scope="module")
def files():
    return page_files(DOCUMENT)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM or os.name != "posix":
        pytest.skip("no chromium on PATH")
    home = tmp_path_factory.mktemp("chromium")
    flags = [*FLAGS.split(), f"--user-data-dir={home}", *["--no-sandbox"] * (os.geteuid() == 0)]
    # Chromium reads commands on descriptor 3 and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags]
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()


@pytest.fixture
def page(browser, files, tmp_path):
    (tmp_path / "report.html").write_bytes(files["report.html"])
    browser.call("Emulation.setDeviceMetricsOverride", width=360, height=740, deviceScaleFactor=1, mobile=True)
    browser.open(tmp_path / "report.html")
    return browser


def test_no_console_error_and_no_request(page, tmp_path):
    page.evaluate("document.querySelector('th button').click()")
    complaints = "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded"
    assert [event for event in page.events if event.get("method") in complaints] == []
    urls = [e["params"]["request"]["url"] for e in page.events if e.get("method") == "Network.requestWillBeSent"]
    assert [url for url in urls if not url.startswith("data:")] == [(tmp_path / "report.html").as_uri()]


def test_a_table_sorts_by_quantity_and_back(page):
    click = "document.querySelector('th button').click(); "
    click += "[...document.querySelectorAll('td:first-child')].map(cell => cell.textContent)"
    assert page.evaluate(click) == ["1,000 KiB", "900 MiB", "1.2 GiB", "ORA-01115", ""]
    assert page.evaluate(click) == ["1.2 GiB", "900 MiB", "1,000 KiB", "ORA-01115", ""]
    assert page.evaluate(click) == SIZES


def test_a_phone_can_read_it(page):
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    sizes_px = page.evaluate(
        "[...document.querySelectorAll('svg text')].filter(text => text.getBoundingClientRect().width).map("
        "t => parseFloat(getComputedStyle(t).fontSize) * Math.hypot(t.getScreenCTM().a, t.getScreenCTM().b))"
    )
    assert min(sizes_px) >= 11


def test_it_prints_on_a_page_with_every_column(page):
    pdf = base64.b64decode(page.call("Page.printToPDF")["data"])
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 1
    page.call("Emulation.setDeviceMetricsOverride", width=680, height=1000, deviceScaleFactor=1, mobile=False)
    page.call("Emulation.setEmulatedMedia", media="print")
    right_px = page.evaluate("document.querySelector('table').getBoundingClientRect().right")
    page.call("Emulation.setEmulatedMedia", media="")
    assert right_px <= 680  # 18 cm, which is A4 less its margins


def test_a_chart_is_in_the_page_once(files):
    assert files["report.html"].count(b"<svg") == 1


def test_charts_come_as_png_and_svg(files):
    assert files["times.png"].startswith(b"\x89PNG")
    assert ElementTree.fromstring(files["times.svg"]).tag == "{http://www.w3.org/2000/svg}svg"


@pytest.mark.parametrize(
    ("cell", "value"), [("2.5 ± 0.1 min", "150"), ("64k", "64000"), ("85%", "85"), ("1.5x as long", "1.5"), ("a", None)]
)
def test_what_a_cell_sorts_by(cell, value):
    assert sort_value(cell) == value
