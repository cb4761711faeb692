"""Files that a released pqsim wrote still open and run."""

import json
from pathlib import Path

import pytest

from tests.cli.running import pqsim

FOLDER = Path(__file__).parent / "0.1.0"
RUNS = ["init.yaml", "calibrated.yaml", "advised.yaml", "cluster.yaml imported.yaml", "cluster.yaml collected.yaml"]


@pytest.fixture(autouse=True)
def _there(monkeypatch):
    monkeypatch.chdir(FOLDER)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # the other cores are running other tests


def test_every_file_is_tried():
    assert {path.name for path in FOLDER.iterdir()} == {*" ".join(RUNS).split(), "results.csv", "run.json"}


@pytest.mark.parametrize("files", RUNS)
def test_a_scenario_runs(files):
    executions = json.loads(pqsim(f"run {files} --format json").stdout)["executions"]
    assert {(each["status"], each["dop"] > 1) for each in executions} == {("done", True)}


def test_results_still_serve_as_measurements(tmp_path):
    pqsim(f"calibrate smp-1996 results.csv -o {tmp_path / 'fitted.yaml'}")
    assert "calibration:" in (tmp_path / "fitted.yaml").read_text(encoding="utf-8")


def fields(value, key=""):
    """Those of a result and of the records in it. The keys of its other mappings are names."""
    if isinstance(value, list):
        return {field for item in value for field in fields(item, key)}
    if not isinstance(value, dict) or key.endswith(("waits_s", "pq_sysstat", "pq_sesstat")):
        return {key}
    return {field for name, item in value.items() for field in fields(item, f"{key}.{name}")}


def test_a_result_keeps_its_fields():
    then = json.loads(Path("run.json").read_text(encoding="utf-8"))
    now = json.loads(pqsim("run morning-deadline --format json").stdout)
    assert now["format_version"] == then["format_version"]
    assert {field for field in fields(then) - fields(now) if now.get(field.split(".")[1]) != []} == set()
