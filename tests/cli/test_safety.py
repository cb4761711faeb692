"""What a command does to files that are there already, and when it is cut short."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from pqsim.studies.running import executor
from tests.cli.running import pqsim, written

ROOT = Path(__file__).resolve().parents[2]
JOB = "--set 'workload.night={statement: total, deadline: 1 min}'"
WRITE_A_FOLDER = [
    "run scan.yaml",
    "sweep scan.yaml --dop 1,2",
    "compare scan.yaml --dop 1,2",
    "bad-days scan.yaml",
    "rules must-stripe",
    f"headroom scan.yaml {JOB}",
    f"forecast scan.yaml {JOB} --growth 3%/month",
    f"size scan.yaml {JOB} --dop 1,2 --set prices.core=1",
]
WRITE_A_FILE = ["init", "import --script", "import --sample", "import init.ora", "advise scan.yaml"]
WRITE_A_FILE += ["calibrate scan.yaml runs.csv"]


@pytest.fixture
def own_files(monkeypatch):
    """Files of the user's, which must be as they were afterwards. Nothing may be simulated."""

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    monkeypatch.setattr(executor.Executor, "run", None)
    Path("init.ora").write_text("parallel_max_servers=8\n")
    Path("runs.csv").write_text("dop,elapsed_s\n2,4\n")
    Path("mine").mkdir()
    Path("mine/results.csv").write_text("mine")
    Path("link").symlink_to("nowhere")
    before = contents()
    yield
    assert contents() == before


@pytest.mark.parametrize(
    "command", [f"{each} -o" for each in WRITE_A_FOLDER + WRITE_A_FILE] + ["run scan.yaml --store"]
)
def test_an_empty_name_is_not_taken_for_the_current_folder(own_files, command):
    assert "the name is empty" in pqsim(f"{command} ''", 2).stderr


@pytest.mark.parametrize("command", WRITE_A_FOLDER)
def test_an_unusable_folder_is_refused_before_simulating(own_files, command):
    for output in "scan.yaml", "scan.yaml/out", "mine", "link":
        assert "-o" in pqsim(f"{command} -o {output}", 2).stderr


@pytest.mark.parametrize("command", WRITE_A_FILE)
def test_a_name_that_is_taken_is_refused_before_simulating(own_files, command):
    for output in "scan.yaml", "init.ora", "scan.yaml/new.yaml", "mine", "link", "''":
        assert "-o" in pqsim(f"{command} -o {output}", 2).stderr


@pytest.mark.parametrize("command", ["run scan.yaml", "init"])
def test_a_folder_that_may_not_be_written_to_is_refused(own_files, command, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode == os.R_OK)  # a mode would not stop root
    assert "not a folder that can be written to" in pqsim(f"{command} -o new", 2).stderr


@pytest.mark.parametrize("command", ["run", "check", "import", "calibrate scan.yaml", "rules"])
def test_a_folder_given_for_a_file_is_refused(own_files, command):
    assert "mine" in pqsim(f"{command} mine", 2).stderr


def test_a_chart_whose_name_is_taken_gets_another():
    Path("waits.png").write_text("mine")
    assert "waits.2.png" in pqsim("run scan.yaml -o .").stderr
    assert Path("waits.png").read_text() == "mine"
    assert "waits.2.png" in written(".")


def test_ctrl_c_leaves_nothing_behind(monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr(executor, "simulate", interrupt)
    assert pqsim("sweep scan.yaml --dop 1..4 --jobs 1 -o out", 130).stderr == "Interrupted.\n"
    assert not Path("out").exists()


def run_into(stdout, *arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": ""}
    command = [sys.executable, "-m", "pqsim", *arguments]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=environment)
    return done.returncode, done.stderr


def test_a_closed_pipe_is_no_error_and_no_missed_target():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        assert run_into(pipe, "check", "scan.yaml") == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_stdout_gets_one_line():
    with Path("/dev/full").open("w") as full:
        assert run_into(full, "check", "scan.yaml") == (2, "Error: No space left on device\n")
