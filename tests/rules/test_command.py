import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from pqsim.cli import main
from tests.round_costs import ROUND_COSTS_YAML

RULE = """\
claim: More servers <b>help</b>.
setup: {workload.main.statement: compute}
cases:
  one core: {hardware.cpu.cores: 1}
  four cores: {hardware.cpu.cores: 4}
points:
  serial: {dop: 1}
  parallel: {dop: $cpus}
tests:
  - {says: Parallel is quicker, of: serial, over: parallel, at_least: 2}
"""
MINE = """\
hardware: {cpu: {cores: 2}, memory: 4G, storage: {array: {disks: 2, disk: pm893}}}
database: {tables: {t: {size: 1G}}}
statements: {s: {plan: [{scan: t}]}}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my-rule.yaml").write_text(RULE)
    Path("mine.yaml").write_text(MINE + ROUND_COSTS_YAML)


def rules(line, status=0):
    result = CliRunner().invoke(main, ["rules", *shlex.split(line), "--jobs", "1"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def entries(line):
    return json.loads(rules(f"{line} --format json").stdout)["rules"]


def test_json_gives_each_rule_once_with_its_own_eras_verdict():
    (entry,) = entries("must-stripe")
    assert (entry["id"], entry["verdict"], entry["now"]["verdict"]) == ("must-stripe", "holds", "fails")
    assert entry["checks"][0]["claimed"] == "at least 1.05x"
    assert "data disks" in entry["mechanism"][0]


def test_a_users_rule_is_run_by_path_and_its_boundary_found():
    (entry,) = entries("my-rule.yaml")
    assert (entry["id"], entry["verdict"]) == ("my-rule", "conditional")
    assert entry["boundary"] == "with four cores, not with one core"


def test_a_users_rule_may_bring_its_own_machine():
    Path("my-rule.yaml").write_text(RULE + "then: mine.yaml\n")
    assert entries("my-rule.yaml")[0]["machine"].endswith("release 19")


def test_on_a_users_machine_a_rule_applies_or_says_why_not():
    found = entries("partition-pruning sort-read-fac force-local parallel-load spread-controllers --on mine.yaml")
    assert [entry["verdict"] for entry in found] == ["holds", *["not_applicable"] * 4]
    for entry, words in zip(
        found[1:], ["SORT_READ_FAC", "cluster", "here (there is no disk 3", "controller"], strict=True
    ):
        assert words in entry["reason"]


def test_on_a_users_machine_its_own_parts_decide():
    assert entries("must-stripe --on mine.yaml")[0]["verdict"] == "fails"
    old = "--set database.release=7.3 --set hardware.storage.array.disk=cheetah-9lp"
    assert entries(f"must-stripe --on mine.yaml {old}")[0]["checks"][0]["passed"]


def test_the_scorecard_has_a_chart_for_each_rule_and_keeps_text_as_text():
    rules("my-rule.yaml held-cursors -o out")
    page = Path("out/report.html").read_text()
    assert page.count("<figure") == len(list(Path("out").glob("*.png"))) == 2
    assert "&lt;b&gt;help" in page
    *_, mine, bundled = Path("out/verdicts.md").read_text().splitlines()
    assert "<b>" not in mine
    assert bundled.endswith("| holds | holds |")


def test_an_unknown_id_gets_the_nearest():
    assert "unknown rule 'must-strip'; did you mean 'must-stripe'?" in rules("must-strip", 2).stderr


@pytest.mark.parametrize("on", ["", "--on mine.yaml"])
@pytest.mark.parametrize(
    ("right", "wrong", "line", "advice"),
    [
        ("claim:", "clam:", 1, "did you mean 'claim'?"),
        ("of: serial", "of: serail", 10, "did you mean 'serial'?"),
        ("at_least: 2", "measure: cpu_s", 10, "needs either bounds"),
        ("at_least: 2", "measure: elapsed, at_least: 2", 10, "did you mean 'elapsed_s'?"),
        ("at_least: 2", "measure: status, at_least: 2", 10, "a word is tested by equals"),
        ("$cpus", "$cpu", 8, "did you mean '$cpus'?"),
        ("cores: 4", "core: 4", 5, "did you mean 'cores'?"),
        ("statement: compute", "statement: comptue", 2, "did you mean 'compute'?"),
        ("setup:", "then: smp-1997\nsetup:", 2, "did you mean 'smp-1996'?"),
    ],
)
def test_a_broken_file_gets_a_located_error(right, wrong, line, advice, on):
    Path("my-rule.yaml").write_text(RULE.replace(right, wrong))
    error = rules(f"my-rule.yaml {on}", 2).stderr
    assert f"my-rule.yaml:{line}:" in error
    assert advice in error
