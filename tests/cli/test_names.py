"""Names that look like markup, formulas, terminal codes or paths, through every command that shows one."""

import csv
import io
import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from pqsim import load
from tests.cli.running import pqsim, written

NAME = "=1+1;@x <script>$\\y_$ [/red] {{ 7*7 }} \"'`| # /é表"
CONTROLS = "\x1b[2J\x07\u202e\n"  # refused in a name, but not in other text
FILE = "<script>$\\y$ \x1b[2J.yaml"
JOB = {"statement": NAME, "deadline": "1 min"}
SCENARIO = {
    "description": NAME + CONTROLS,
    "hardware": {"cpu": {"cores": 4}, "storage": {NAME: {"disks": 2, "disk": {"transfer_rate": "20 MB/s"}}}},
    "database": {"tablespaces": {NAME: {"striping": "none"}}, "tables": {NAME: {"size": "32M"}}},
    "statements": {NAME: {"dop": 2, "plan": [{"scan": NAME}, "sort"]}},
    "workload": {NAME: JOB},
    "variants": {NAME: {"hardware.cpu.cores": 2}},
    "prices": {"core": 1},
}


@pytest.fixture
def file():
    Path(FILE).write_text(yaml.safe_dump(SCENARIO))
    return shlex.quote(FILE)


def assert_is_text(text):
    assert not re.search("\x1b\\[2J|[\x07\u202e]", text)


def assert_has_no_formula(text):
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not any(cell.startswith(("=", "@")) for cell in cells)


@pytest.mark.parametrize(
    "command",
    [
        "run",
        "sweep --dop 1,2",
        "compare",
        "bad-days",
        "headroom --of data",
        "forecast --growth 90%/month --months 6",
        "size --dop 1,2",
        "rules must-stripe --on",
    ],
)
def test_in_a_report(file, command):
    status = 1 if command == "bad-days" else 0  # nothing is mirrored
    result = pqsim(f"{command} {file} --detail --jobs 1 -o out", status, color=True)
    assert_is_text(result.output)
    assert {path.name for path in Path().iterdir()} == {FILE, "out", "scan.yaml", "small.yaml"}
    assert all(re.fullmatch(r"[\w.-]+", name, re.ASCII) for name in written())
    html = Path("out/report.html").read_text(encoding="utf-8")
    assert_is_text(html)
    assert html.count("<script") == 1  # the page's own
    assert "&lt;script&gt;$\\y" in html
    assert_has_no_formula(Path("out/results.csv").read_text(encoding="utf-8"))
    for path in Path("out").glob("*.svg"):
        assert not any(element.tag.endswith("script") for element in ElementTree.parse(path).iter())


def test_in_what_check_prints(file):
    assert_is_text(pqsim(f"check {file}", color=True).output)
    assert_has_no_formula(pqsim(f"check {file} --format csv").stdout)


def test_json_has_the_name_itself(file):
    assert json.loads(pqsim(f"run {file} --format json").stdout)["executions"][0]["job"] == NAME


@pytest.mark.parametrize("command", ["advise", "calibrate runs.csv"])
def test_in_a_scenario_that_pqsim_writes(file, command):
    Path("runs.csv").write_text("dop,elapsed_s\n2,2\n")
    assert_is_text(pqsim(f"{command} {file} --detail --jobs 1 -o new.yaml", color=True).output)
    scenario = load("new.yaml")
    assert scenario.description.strip() == (NAME + CONTROLS).strip()
    assert [*scenario.database.tables, *scenario.statements, *scenario.workload] == [NAME] * 3


def test_in_an_import():
    name = "=1+1 <b>$x$: {#'\"\x1b[2J"
    Path("report.txt").write_text(pqsim("import --sample").stdout.replace("ORDER_LINES", name))
    assert_is_text(pqsim("import report.txt", color=True).output)
    assert_has_no_formula(pqsim("import report.txt --format csv -o query.yaml").stdout)
    assert any(table.startswith("=1+1 <b>$x$: {#'\"") for table in load("rac-cluster", "query.yaml").database.tables)


@pytest.mark.parametrize(
    "arguments", [shlex.quote(NAME + CONTROLS), f"scan.yaml --set {shlex.quote('dop=' + CONTROLS + NAME)}"]
)
def test_in_an_error(arguments):
    result = pqsim(f"run {arguments}", 2, color=True)
    assert_is_text(result.stderr)
    assert len(result.stderr.splitlines()) == 1
