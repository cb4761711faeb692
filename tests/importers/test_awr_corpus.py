"""Real AWR and Statspack reports, where they are at hand."""

import html
import json
import re
from dataclasses import asdict
from functools import cache
from pathlib import Path

import pytest
import yaml

import pqsim
from pqsim.importers.awr.interval import measured
from pqsim.importers.files import import_files
from pqsim.report.imports import import_dict, import_document

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
NAMES = [path.name for path in sorted(CORPUS.glob("awr/[0-9]*"))]

pytestmark = pytest.mark.skipif(not NAMES, reason="needs the corpus of real Oracle output")


@cache
def imported(*numbers):
    return import_files(*(next(CORPUS.glob(f"awr/{number}*")) for number in numbers))


def test_the_figures_are_the_reports_own():
    for name, expected in yaml.safe_load((CORPUS / "awr" / "expected.yaml").read_text()).items():
        found = import_dict(imported(name[:2]))
        assert found["measured"] == pytest.approx({key: expected[key] for key in found["measured"]}, rel=0.01)
        cpu = found["scenario"]["hardware"]["cpu"]
        assert (cpu["cores"], cpu["cores"] * cpu["threads_per_core"]) == (expected["cores"], expected["cpus"])
        assert found["scenario"]["database"]["release"] == expected["release"]


def test_an_instances_and_a_global_report_agree():
    own, whole = imported("18"), imported("19")
    assert asdict(measured(own.intervals)) == pytest.approx(asdict(measured(whole.intervals)), rel=0.01)
    assert own.scenario["workload"]["sql_19ss2pafw6ck9"] == whole.scenario["workload"]["sql_19ss2pafw6ck9"]
    assert "demand was held back" in " ".join(own.advice)


@pytest.mark.parametrize("number", ["01", "12", "14", "18", "20"])
def test_the_load_comes_back(number, tmp_path):
    (path := tmp_path / "today.yaml").write_text(imported(number).text)
    load = asdict(pqsim.simulate(pqsim.load(path)).load)
    expected = asdict(measured(imported(number).intervals))
    assert load.pop("db_time_s") == pytest.approx(expected.pop("db_time_s"), rel=0.2)
    assert load == pytest.approx(expected, rel=0.05)


def test_a_monitor_report_is_not_counted_twice():
    both = import_files(*CORPUS.glob("awr/01*"), *CORPUS.glob("monitor/01*")).scenario
    assert both["workload"].keys() == imported("01").scenario["workload"].keys()
    assert "sql_a6r9zzu06tudh" not in both["statements"]


@pytest.mark.parametrize("name", NAMES)
def test_no_word_of_a_report_is_copied_but_those_that_pqsim_has_itself(name):
    """Stronger than a list of names: whatever is in both the report and the output must be in pqsim's own source."""
    found = imported(name[:2])
    output = found.text + json.dumps(import_dict(found)) + repr(import_document(found).sections[1:])
    source = html.unescape((CORPUS / "awr" / name).read_text(errors="replace"))
    sql_ids = {name.removeprefix("sql_") for name in found.scenario["statements"]}
    assert words(output.replace("sql_", " ")) & words(source) <= own_words() | sql_ids


def words(text):
    return set(re.findall(r"\b[a-z][\w$]{2,}", text.lower()))


@cache
def own_words():
    return words(" ".join(path.read_text() for path in Path(pqsim.__file__).parent.rglob("*.py")))
