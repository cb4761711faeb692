import json

import pytest
from click.testing import CliRunner

import pqsim
from pqsim.cli import main
from pqsim.report.capacity.trial_words import verdict
from pqsim.spec.bundled import ROOT
from pqsim.studies.capacity.growth import read_growth
from pqsim.studies.capacity.trials import Trial

SITUATIONS = ROOT / "configs" / "situations"


def command(*arguments, status=0):
    result = CliRunner().invoke(main, [*map(str, arguments), "--jobs", "1", "--no-store"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def test_size_rejects_options_without_room_and_writes_a_report(file, tmp_path):
    vary = "--vary=hardware.storage.flash.disks=1..3", "--set=hardware.storage.flash.disk.capacity=6 GB"
    found = json.loads(command("size", file, *vary, "--format=json", "-o", tmp_path / "out"))

    assert (found["best"]["settings"], found["best"]["cost"]) == ({"hardware.storage.flash.disks": 2}, 4200)
    assert "does not fit" in found["rejected"][0]["reason"]
    assert "The cheapest that meets the targets" in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.parametrize("setting", ["workload.report.deadline=1 s", "database.tables.sales.size=1T"])
@pytest.mark.parametrize("arguments", [["size", "--dop=1,2"], ["forecast", "--growth=9%/month", "--months=2"]])
def test_a_hopeless_case_is_an_answer(file, arguments, setting):
    found = json.loads(command(*arguments, file, "--set", setting, "--format=json", status=1))

    assert found.get("best") is None
    assert found["answer"].startswith(("Neither option", "Already today"))


def test_headroom_says_how_many_more(file):
    assert "room for 1 more" in command("headroom", file, "--of=report", "--set=workload.report.deadline=60 s")


def test_compare_shows_what_the_money_gains(file):
    printed = command("compare", file, "--set=dop=8", "--vary=hardware.cpu.cores=4,8")

    assert "8,100" in printed
    assert "2.0x faster" in printed


def test_six_hours_of_cpu_in_half_an_hour_needs_twelve_cores_to_be_licensed():
    # Each core does 1.25 with its second thread: 8 would take 36 minutes.
    choices = "--vary=hardware.cpu.cores=4,8,12", "--dop=32", "--format=json"
    best = json.loads(command("size", SITUATIONS / "fewest-cores.yaml", *choices))["best"]

    assert best["settings"]["hardware.cpu.cores"] == 12
    assert best["cost"] == 12000 + 12 * 150 + 4 * 900 + 256 * 8 + 12 * 23750 * 1.66


def test_growth_takes_the_night_past_its_deadline_and_the_chain_is_named():
    # 7 TiB through two 400 MB/s controllers takes 2.67 h of the 5 that there are: enough for 21 months at 3%.
    scenario = pqsim.load(SITUATIONS / "morning-deadline.yaml")
    before, after = (pqsim.simulate(read_growth(scenario, ["3%/month"]).after(scenario, month)) for month in (20, 23))

    assert (before.targets[0].met, after.targets[0].met, after.bottleneck) == (True, False, "controller")
    assert any("stock" in finding.text for finding in after.findings if finding.cause == "deadline")


def test_a_miss_is_put_down_to_what_limits_its_own_job(scan):
    # Calls of 200 ms on the CPU take most of the run's time. The scan's 10.7 s on the disk is what misses.
    call = {"plan": [{"index_lookup": {"table": "sales", "rows": 1, "cpu_time": "200 ms"}}]}
    changes = {"statements.total.plan.0.scan.cpu_time": "1 s", "workload.report.deadline": "8 s"}
    scenario = scan(changes | {"statements.call": call, "workload.oltp": {"statement": "call", "arrivals": "10/s"}})
    result = pqsim.simulate(scenario)

    assert result.bottleneck == "cpu"
    assert "limited by flash disks" in verdict(Trial(scenario, result))
