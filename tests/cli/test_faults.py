"""Ordinary inputs that once gave a confident wrong answer."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pqsim import load
from pqsim.studies.pricing import cost
from tests.cli.running import pqsim

FAULTS = Path(__file__).parents[1] / "faults"
OLD, NEW, WORK, INSERT = (
    FAULTS / "scenarios" / f"{name}.yaml" for name in ("old-cluster", "new-server", "priced-scan", "insert")
)
SMALL = "--set database.tables.sales.size=1G"


def test_a_night_is_told_by_the_clock():
    """Each job is 1.5 h of one process's CPU, so the second runs from 00:30 to 02:00."""
    Path("night.yaml").write_text(
        "database: {tables: {t: {size: 1M}}}\nstatements: {q: {plan: [{scan: {table: t, cpu_time: 90 min}}]}}\n"
        "workload: {load: {statement: q, start: 23:00}, report: {statement: q, after: load, deadline: 1:30}}"
    )
    assert re.search(r"report ends at 0(2:00|1:59), (30|29)(\.\d)? min late", pqsim(f"run {NEW} night.yaml", 1).stdout)


def test_a_machine_takes_the_place_of_the_scenarios():
    def devices(line):
        found = json.loads(pqsim(f"run {line} {SMALL} --format json").stdout)["devices"]
        return [each["name"] for each in found if each["kind"] != "latch"]

    assert devices(f"{OLD} {WORK} --machine {NEW}") == devices(f"{WORK} --machine {NEW}") == devices(f"{NEW} {WORK}")


@pytest.mark.parametrize("command", ["check", "sweep --dop 2,4", "bad-days", "size --dop 2,4"])
def test_other_commands_take_one_too(command):
    assert "san" not in pqsim(f"{command} {OLD} {WORK} {SMALL} --machine {NEW}").stdout


def test_machines_are_rivals():
    points = json.loads(pqsim(f"compare {OLD} {WORK} {SMALL} --machine {NEW} --format json").stdout)["points"]
    assert [point["scenario"] for point in points] == ["current", "new-server"]
    prices = "--set prices.controller=1 --set prices.adapter=1 --set prices.interconnect=1 --set prices.memory_gib=1"
    answer = pqsim(f"size {OLD} {WORK} {SMALL} {prices} --machine {NEW} --machine 'nvme-*'").stdout
    assert "new-server" in answer.splitlines()[0]


def test_storage_that_holds_nothing_is_not_billed():
    """16 cores at 1,000 and 8 disks at 400."""
    spare = {"hardware.storage.spare": {"disks": 50, "disk": "pm9a3"}}
    assert cost(load(OLD, NEW, WORK)) == cost(load(NEW, WORK, overrides=spare)) == 19_200


def test_advice_enables_parallel_dml():
    printed = pqsim(f"advise {INSERT} --set 'database.tables.src={{size: 1G, rows: 10M}}' --jobs 1").stdout
    assert "ALTER SESSION ENABLE PARALLEL DML" in printed


def test_a_run_repeats_what_the_import_guessed_and_left_out():
    pqsim(f"import {FAULTS / 'imports' / 'trees-in-turn.txt'} {FAULTS / 'imports' / 'no-hash-2.txt'} -o mine.yaml")
    printed = " ".join(pqsim(f"run {NEW} mine.yaml").stdout.split())
    for expected in (
        "its temporary table is written where tables go",
        "DOP 4, as the source gives none",
        "STORES.size",
    ):
        assert expected in printed


def in_a_process(**options):
    line = [sys.executable, "-m", "pqsim", "run", NEW, WORK, *SMALL.split()]
    return subprocess.run(line, stderr=subprocess.PIPE, check=False, **options)


@pytest.mark.skipif(os.name != "posix", reason="closes a file descriptor before the command starts")
def test_a_closed_stdout_is_no_fault():
    done = in_a_process(preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (0, b"")


def test_rules_are_plain_where_the_encoding_has_no_others():
    printed = in_a_process(stdout=subprocess.PIPE, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout
    assert b"-----" in printed
    assert b"\\u" not in printed
