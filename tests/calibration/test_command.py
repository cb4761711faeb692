import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from pqsim.cli import main
from pqsim.report.validation import cases_in_detail, validation_page
from pqsim.spec import bundled
from pqsim.studies.calibration.calibrate import SlowNodes
from pqsim.studies.calibration.evidence import gather
from pqsim.studies.calibration.ranges import INTERPOLATION_ERROR, MODEL_ERROR
from pqsim.studies.running.executor import Executor
from pqsim.studies.validation import LAWS, fit_law, load_cases, try_cases

SHARED = Path(__file__).resolve().parents[3] / "shared"


@pytest.fixture
def fitted(pqsim, folder):
    (folder / "runs.csv").write_text("dop,elapsed_s,cpu_s\n1,400,400\n2,206,402\n4,104,405\n")
    return pqsim("calibrate scan.yaml runs.csv -o fitted.yaml")


def test_later_runs_have_a_range(pqsim, fitted):
    assert "left them out" in fitted.stdout
    near, far = (json.loads(pqsim(f"run fitted.yaml --dop {dop} --format json").stdout) for dop in (3, 16))
    assert near["range"]["low_s"] < 138 < near["range"]["high_s"]
    assert far["range"]["high_s"] / far["elapsed_s"] > near["range"]["high_s"] / near["elapsed_s"]
    assert "busy" in far["range"]["narrowed_by"], "nothing was measured on a full machine"
    assert {each["basis"] for each in far["inputs"]} >= {"measured", "assumed"}
    assert "changed since" in pqsim("run fitted.yaml --set hardware.cpu.thread_yield=40%").stdout
    assert near["range"]["high_s"] < 1.15 * near["elapsed_s"], "it was measured on both sides"
    other = json.loads(pqsim("run fitted.yaml --dop 3 --set database.tables.sales.size=21G --format json").stdout)
    assert [each["range"]["model_error"] for each in (near, far, other)] == [INTERPOLATION_ERROR, *[MODEL_ERROR] * 2]


def test_a_little_io_wait_does_not_pin_down_a_link_that_no_run_filled(pqsim, folder):
    """The sample's servers wait for I/O 4% of their time, and read 1.04 GB/s through links that carry 1.6."""
    (folder / "report.txt").write_text(CliRunner().invoke(main, ["import", "--sample"]).stdout)
    (folder / "cluster.yaml").write_text(
        "hardware: {architecture: cluster, nodes: 2, cpu: {cores: 4, clock: 2.6 GHz}, memory: 128G,\n"
        "  interconnect: 10gbe, storage: {array: {disks: 8, disk: pm893, controllers: 2, controller: fc-8g}}}"
    )
    inputs = json.loads(pqsim("calibrate cluster.yaml report.txt --format json").stdout)["inputs"]
    assert [each["basis"] for each in inputs if "controller" in each["key"]] == ["assumed"]


@pytest.mark.parametrize(("cores", "flips"), [(10, True), (16, False)])
def test_compare_says_when_the_winner_flips(pqsim, folder, fitted, cores, flips):
    (folder / "cores.yaml").write_text(f"hardware: {{cpu: {{cores: {cores}, threads_per_core: 1}}}}")
    printed = " ".join(pqsim("compare --base fitted.yaml cores.yaml --dop 16").stdout.split())
    assert ("The winner could change" in printed) == flips


@pytest.mark.parametrize(
    ("table", "line", "complaint"),
    [
        ("", "scan.yaml", "no measured runs"),
        ("dop,elapsed_s\n1,5\n", "runs.csv", "no scenario"),
        ("dop,elapsed_s\n1,5\n", "scan.yaml runs.csv -o scan.yaml", "already exists"),
        ("hardware.cpu.coers,elapsed_s\n1,5\n", "scan.yaml runs.csv", "runs.csv:2: hardware.cpu.coers"),
        ("statement,elapsed_s\ntotl,5\n", "scan.yaml runs.csv", "did you mean 'total'"),
    ],
)
def test_bad_input(pqsim, folder, table, line, complaint):
    (folder / "runs.csv").write_text(table)
    outcome = pqsim(f"calibrate {line}")
    assert outcome.exit_code == 2
    assert complaint in outcome.stderr


@pytest.mark.skipif(not (SHARED / "corpus").is_dir(), reason="needs real SQL Monitor reports")
def test_reports_of_one_plan_are_runs_of_one_statement():
    reports = sorted((SHARED / "corpus" / "monitor").glob("0[12]-*"))
    scenario, evidence = gather([SHARED / "measurements" / "rac-2009.yaml", *reports], {})
    assert [(run.settings["hardware.nodes"], run.elapsed_s) for run in evidence.runs] == [("1", 294), ("2", 235)]
    assert len(scenario.statements) == 1
    assert SlowNodes(evidence.runs).worst_excess == pytest.approx(0.43, abs=0.02)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("dop,elapsed_s,cpu_s\n32,10,300\n", "kept 30.0 CPUs busy, and the scenario has only 16"),
        ("dop,elapsed_s\n4,10\n4,20\n", "Repeats of one run (dop 4) took from 10 s to 20 s"),
        ("dop,elapsed_s,temp_written_bytes\n4,10,5000000000\n", "work areas were probably smaller"),
    ],
)
def test_a_poor_fit_opens_with_its_likely_cause(pqsim, folder, table, cause):
    (folder / "runs.csv").write_text(table)
    assert cause in " ".join(pqsim("calibrate scan.yaml runs.csv").stdout.partition("Fitted to")[0].split())


def test_a_default_cannot_be_listed_as_measured(pqsim, folder):
    (folder / "runs.csv").write_text("dop,elapsed_s\n1,5\n")
    outcome = pqsim("calibrate scan.yaml runs.csv --set calibration.measured=[hardware.cpu.thread_yield]")
    assert "gives no value for hardware.cpu.thread_yield" in outcome.stderr


def test_every_report_in_a_file_is_a_run(tmp_path):
    report = (bundled.ROOT / "configs" / "samples" / "sql-monitor.txt").read_text()
    (tmp_path / "both.txt").write_text(report + report.replace("215s", "230s"))
    _, evidence = gather(["rac-cluster", tmp_path / "both.txt"], {})
    assert [run.elapsed_s for run in evidence.runs] == [215, 230]


def test_amdahl_through_two_points():
    assert fit_law(LAWS["Amdahl"], [1, 2], [100, 60])(4) == pytest.approx(40)
    assert fit_law(LAWS["USL"], [1, 2], [100, 60]) is None


def test_validation_never_predicts_a_fitted_run():
    fitted, unfitted = try_cases(load_cases(["cpu-exp*", "alpha-striping"]), Executor())[::-1]
    assert [point.run.settings for point in fitted.points] == [{"dop": "8"}]
    assert "| dop 8 | 10.2 s |" in cases_in_detail([fitted])
    assert "The median of the 2 mean errors" in validation_page([fitted, unfitted])


def test_the_page_is_of_the_cases_and_allowances_that_there_are():
    page = (Path(__file__).parents[2] / "docs" / "validation.md").read_text(encoding="utf-8")
    assert [name for name in load_cases() if f"| `{name}` |" not in page] == []
    measured, allowed = (
        re.search(r"own error is (\d+%), and (\d+%)", page),
        re.search(r"allow (\S+) and (\S+)", page),
    )
    assert allowed.groups() == (f"{MODEL_ERROR:.0%}", f"{INTERPOLATION_ERROR:.0%}")
    assert all(
        int(one[:-1]) <= int(other[:-1]) + 2 for one, other in zip(measured.groups(), allowed.groups(), strict=True)
    )


def test_an_unknown_case_is_named(pqsim):
    assert "did you mean 'rac'" in pqsim("validate rak").stderr
