import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import pqsim
from pqsim.cli import main
from tests.advice.planted import OLD

NARROW = ["--set", "database.tablespaces.users.disks=0..1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def advise(*arguments, status=0):
    result = CliRunner().invoke(main, ["advise", *map(str, arguments), "--jobs", "1"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_the_answer_comes_first_with_how_and_why():
    printed = advise(OLD, *NARROW).stdout
    assert printed.startswith("Stripe users over 8 disks of data instead of 2:")
    assert "--set database.tablespaces.users.disks=0..7" in printed
    assert "must-stripe" in printed
    assert "With nothing else changed, the lowest DOP" in printed


def test_an_unstriped_tablespace_is_not_called_striped():
    printed = advise(OLD, *NARROW, "--set", "database.tablespaces.users.striping=none").stdout
    assert "Stripe users over 8 disks of data instead of filling 2 in turn" in printed


def test_it_says_when_nothing_is_worth_changing():
    assert advise(OLD).stdout.startswith("Nothing is worth changing")


def test_the_written_scenario_takes_the_promised_time():
    advice = json.loads(advise(OLD, *NARROW, "--format", "json", "-o", "better.yaml").stdout)
    assert pqsim.simulate(pqsim.load("better.yaml")).elapsed_s == advice["together"]["elapsed_s"] < advice["elapsed_s"]


def test_no_file_is_overwritten():
    Path("mine.yaml").write_text("mine")
    assert "already exists" in advise(OLD, "-o", "mine.yaml", status=2).stderr
    assert Path("mine.yaml").read_text() == "mine"


def test_csv_has_the_given_scenario_and_each_piece_of_advice():
    rows = list(csv.DictReader(io.StringIO(advise(OLD, *NARROW, "--format", "csv").stdout)))
    assert [(row["list"], row["rank"]) for row in rows[:2]] == [("given", "0"), ("free", "1")]


def test_set_works_in_a_shell_whatever_the_names():
    Path("odd.yaml").write_text(OLD.read_text().replace("users:", '"it\'s $HOME; a.b":').replace("oracle}", "none}"))
    best = json.loads(advise("odd.yaml", "--format", "json").stdout)["free"][0]
    line = f"'{sys.executable}' -m pqsim run odd.yaml --format json {best['set']}"
    printed = subprocess.run(["sh", "-c", line], capture_output=True, check=True, timeout=60).stdout
    assert json.loads(printed)["elapsed_s"] == best["elapsed_s"]
