"""The scan of conftest.py is 100 s of CPU work at 2.5 GHz, and has 40 s. At DOP 4, that takes 25 s on four cores."""

import json
from pathlib import Path

import pytest

from pqsim.spec.machines import on_machine
from pqsim.studies.bad_days import bad_days
from pqsim.studies.decision import choice
from pqsim.studies.decision.shortlist import load_shortlist
from pqsim.studies.running.executor import Executor
from tests.cli.running import pqsim
from tests.studies.made_up import engine, target

STORAGE = "storage: {flash: {disk: {capacity: 100 GB, transfer_rate: 2 GB/s}}}"
MACHINES = {
    "slow": ("cores: 4, clock: 1.25 GHz", 1000),  # 50 s
    "enough": ("cores: 4, clock: 2 GHz", 2000),  # 31 s
    "quick": ("cores: 4, clock: 5 GHz", 9000),  # 12.5 s
    "unpriced": ("cores: 4, clock: 5 GHz", "null"),
}
ALL = " ".join(f"--machine {name}.yaml" for name in MACHINES)
NO_TARGET = "--set workload.report.deadline=null"


@pytest.fixture(autouse=True)
def machines(file, monkeypatch):
    monkeypatch.chdir(file.parent)
    for name, (cpu, price) in MACHINES.items():
        hardware = f"hardware: {{cpu: {{{cpu}, memory_bus_load: 0}}, memory: 16G, {STORAGE}}}"
        file.with_name(f"{name}.yaml").write_text(f"{hardware}\nprices: {{machine: {price}}}")


def decided(line, status=0):
    whole = json.loads(pqsim(f"{line} --jobs 1 --format json", status).stdout)
    return whole, {each["name"]: each for each in whole.get("machines", ())}


def test_the_cheapest_that_meets_the_targets_is_recommended_and_not_the_fastest():
    whole, machines = decided(f"compare scan.yaml {ALL}")
    assert whole["recommended"] == "enough"
    assert {name: (each["cost"], each["meets_targets"]) for name, each in machines.items()} == {
        "current": (4100, True),
        "slow": (1000, False),
        "enough": (2000, True),
        "quick": (9000, True),
        "unpriced": (None, True),
    }
    assert "2,100 less than staying put" in whole["answer"]
    assert "unpriced has no price, and would win if that came to under 2,000" in whole["answer"]
    assert machines["quick"]["reason"].endswith("costs 7,000 more")


def test_it_says_when_growth_breaks_the_choice_and_what_to_measure():
    """31.3 s grows past 40 s in the sixth month at 5%, and would at once on cores that are half as fast."""
    whole, _ = decided("compare scan.yaml --machine enough.yaml --growth 5%/month")
    assert whole["growth"]["first_miss_month"] in (5, 6)
    assert whole["measurement"]["changes_verdict"]
    assert "CPU time" in whole["measurement"]["measure"]


@pytest.mark.parametrize("workload", [NO_TARGET, "--set workload=null"])
def test_with_no_target_it_is_to_be_no_slower_than_today(workload):
    whole, machines = decided(f"compare scan.yaml {ALL} {workload}")
    assert [name for name, each in machines.items() if each["meets_targets"]] == ["current", "quick", "unpriced"]
    assert (whole["recommended"], whole["best_move"]) == ("current", "quick")
    assert machines["current"]["targets"][0]["limit"] == pytest.approx(25 * 1.02, rel=0.04)


def test_a_steady_job_is_to_keep_its_mean_response():
    steady = "--set workload.report.every=60s --set workload.report.repeat=3"
    _, machines = decided(f"compare scan.yaml --machine enough.yaml {NO_TARGET} {steady}")
    (target,) = machines["enough"]["targets"]
    assert (target["measure"], target["met"]) == ("mean", False)


def test_nothing_is_recommended_if_nothing_will_do():
    whole, _ = decided(f"compare scan.yaml {ALL} --set workload.report.deadline=5s", status=1)
    assert whole["recommended"] is None
    assert whole["answer"].startswith("None of the 4 machines meets the targets.")


def test_a_machine_that_cannot_hold_the_sga_or_the_data_loses_and_stops_nothing():
    big = "--set database.parameters.sga_target=20G --set workload.report.deadline=1h"
    _, machines = decided(f"compare scan.yaml --machine quick.yaml --machine aws-r5.2xlarge {big}")
    assert machines["quick"]["reason"] == "cannot hold the SGA of 20 GiB in 16 GiB of memory"
    assert (machines["quick"]["meets_targets"], machines["aws-r5.2xlarge"]["meets_targets"]) == (False, True)
    whole, machines = decided(f"size scan.yaml {ALL} --growth 100%/month --months 4", status=1)
    assert whole["best"] is None
    assert machines["quick"]["reason"].startswith("runs out of space")


def test_rival_files_with_prices_and_targets_get_a_recommendation_too():
    whole, _ = decided("compare scan.yaml --vary hardware.cpu.cores=2,3,8")
    assert whole["recommended"] == "cores=3"
    assert whole["answer"].startswith("The cheapest that meets the targets is cores=3, at 3,100.")


def test_size_takes_the_cheapest_after_growth_and_simulates_none_that_cannot_do():
    """Half as much again takes 47 s on `enough`, and 19 s on `quick`."""
    whole, machines = decided(f"size scan.yaml {ALL} --growth 50%/month --months 1")
    assert (whole["best"]["settings"], whole["recommended"]) == ({"scenario": "quick"}, "quick")
    assert (machines["enough"]["meets_targets"], machines["enough"]["elapsed_s"]) == (False, None)


def test_size_cuts_back_volumes_that_are_not_needed():
    """The included 8 x 125 MiB/s read 10 GiB in 10 s."""
    whole, _ = decided("size scan.yaml --machine aws-r6i.8xlarge --machine aws-r6i.16xlarge")
    assert whole["best"]["settings"] == {"scenario": "aws-r6i.8xlarge", "volumes": "included speed"}
    assert whole["best"]["cost"] == pytest.approx(3 * 8760 * 2.016 + 36 * 8 * 2 * 0.08)


def test_a_strong_cloud_machine_that_misses_rules_out_the_weaker(monkeypatch):
    calls = engine(monkeypatch, lambda *_: [target(80, 40, measure="deadline")])
    whole, machines = decided("size scan.yaml --machine 'aws-r6i.*' --machine 'aws-r5*' --no-store", status=1)
    assert {each["meets_targets"] for name, each in machines.items() if name != "current"} == {False}
    assert "has no more of anything than" in machines["aws-r6i.16xlarge"]["reason"]
    assert len(calls) <= whole["options"] - 4


def test_a_clouds_volume_is_slowed_on_a_bad_day_but_never_lost(scan):
    assert list(bad_days(on_machine(scan(), "aws-r5.2xlarge"))) == ["ebs.disk0 slow"]


GROWN = "--growth 100%/month --months 1"


def write_machine(name, cpu, rest):
    hardware = f"hardware: {{cpu: {{{cpu}, memory_bus_load: 0}}, memory: 16G, {STORAGE}}}"
    Path(f"{name}.yaml").write_text(f"{hardware}\n{rest}")


def write_totals(totals):
    """In place of the scan, a serial statement with no deadline."""
    statement = f"{{dop: 1, plan: [{{totals: {{table: sales, {totals}}}}}]}}"
    Path("totals.yaml").write_text(f"statements: {{total: {statement}}}\nworkload: {{report: {{deadline: null}}}}")


def test_size_raises_the_dop_if_no_machine_will_do_without():
    """Twice the data takes 50 s at DOP 4, and today's 25 s at DOP 8."""
    write_machine("wide", "cores: 16, clock: 2.6 GHz", "prices: {machine: 5000}")
    whole, _ = decided(f"size scan.yaml --machine wide.yaml --machine enough.yaml {GROWN} {NO_TARGET}")
    assert whole["best"]["settings"] == {"scenario": "wide", "DOPs": "raised"}
    assert whole["recommended"] == "wide"
    assert "total from 4 to 8" in whole["answer"]


def test_a_machine_that_needs_tuning_is_offered_beside_one_that_does_not():
    write_machine("wide", "cores: 16, clock: 2.6 GHz", "prices: {machine: 5000}")
    whole, _ = decided(f"size scan.yaml --machine wide.yaml --machine quick.yaml {GROWN}")
    assert (whole["recommended"], whole["tuned"]["name"]) == ("quick", "wide")
    assert "Tuned, wide would do for 4,000 less" in whole["answer"]


def test_size_buys_faster_volumes_for_large_reads_that_do_not_overlap():
    """A read of 1 MiB takes 1.05 + 5.3 ms at 190 MiB/s, and 1.05 + 1.3 ms at 760. A thousand have 4 s."""
    write_totals("reads: {count: 1000, size: 1M}")
    whole, _ = decided("size scan.yaml totals.yaml --machine aws-r6i.8xlarge --set workload.report.deadline=4s")
    assert whole["best"]["settings"]["volumes"] == "faster"
    volume = 2 * 0.08 + (6300 - 3000) * 0.005 + (760 - 125) * 0.04
    assert whole["best"]["cost"] == pytest.approx(3 * 8760 * 2.016 + 36 * 8 * volume)
    assert "8 volumes of 760 MiB/s and 6,300 IOPS" in whole["answer"]


def test_if_growth_puts_today_out_of_reach_it_names_the_cause_and_a_second_best():
    """Today's 10 + 30 s become 20 + 60 s if it stays, 40 + 60 on `slow`, 25 + 60 on `enough` and 10 + 60 on `quick`."""
    write_totals("cpu_time: 10 s, other_waits: 30 s")
    whole, machines = decided(f"size scan.yaml totals.yaml {ALL} {GROWN}", status=1)
    assert (whole["recommended"], whole["nearest"], whole["second_best"]) == (None, "quick", "enough")
    assert machines["enough"]["meets_targets"] is False
    assert machines["slow"]["elapsed_s"] is None
    assert "spends 86% of its time in waits that no hardware cures" in whole["answer"]


def test_a_serial_job_that_is_short_of_cpu_could_run_in_parallel():
    write_totals("cpu_time: 10 s")
    whole, _ = decided("compare scan.yaml totals.yaml --machine slow.yaml --machine enough.yaml")
    assert "nearest for the money is enough, at 2,000" in whole["answer"]
    assert "on the CPU. The cure is faster cores, tuning the SQL or running it in parallel" in whole["answer"]


def test_without_prices_size_finds_the_smallest_and_not_the_fastest():
    write_machine("huge", "cores: 64, clock: 6 GHz", "")
    whole, machines = decided("size scan.yaml --machine huge.yaml --machine unpriced.yaml --set prices=null")
    assert whole["best"]["settings"] == {"scenario": "unpriced"}
    assert machines["huge"]["reason"].endswith("no smaller than one that will do")


@pytest.mark.parametrize(("close", "simulations"), [("quick", 3), ("enough", 4)])
def test_a_close_call_is_simulated_again_only_if_it_could_win(monkeypatch, close, simulations):
    clock_hz = {"quick": 5e9, "enough": 2e9}[close]
    calls = engine(
        monkeypatch,
        lambda scenario, *_: [
            target(39 if scenario.hardware.cpu.clock_hz == clock_hz else 20, 40, 2, measure="deadline")
        ],
    )
    shortlist = load_shortlist(["scan.yaml"], {}, ["enough.yaml", "quick.yaml"])
    monkeypatch.setattr(choice, "_examined", lambda decision, *_: decision)
    choice.compare_machines(shortlist, [], [], Executor())
    assert len(calls) == simulations


def test_support_is_added_up_over_three_years_if_no_term_is_given():
    write_machine("quote", "cores: 4, clock: 5 GHz", "prices: {machine: 1000, support: 10%}")
    _, machines = decided("compare scan.yaml --machine quote.yaml")
    assert (machines["quote"]["cost"], machines["quote"]["years"]) == (1300, 3)


def test_nothing_in_a_machines_file_is_silently_ignored():
    write_machine("typo", "cores: 4", "price: {machine: 1000}")
    assert "typo.yaml:2: price: unknown key" in pqsim("compare scan.yaml --machine typo.yaml", 2).stderr
    write_machine("sga", "cores: 4", "database: {parameters: {sga_target: 8G}}")
    assert "sga.yaml: database.parameters not used" in pqsim("compare scan.yaml --machine sga.yaml --jobs 1").stderr


def test_the_hint_on_licences_owns_todays_and_an_imports_warnings_are_repeated():
    Path("partial.yaml").write_text("imports: {warnings: [This covers 1 of 2.]}\nhardware: {cpu: {core_factor: 0.5}}")
    whole, _ = decided("compare scan.yaml partial.yaml --machine enough.yaml")
    assert "{price: 47500, support: 22%, owned: 2}" in whole["answer"]
    assert "This covers 1 of 2." in whole["answer"]


def test_the_page_gives_the_batchs_time_beside_a_tighter_response():
    Path("calls.yaml").write_text("workload: {later: {statement: total, after: [report], target: {mean: 33 s}}}")
    pqsim("compare scan.yaml calls.yaml --machine enough.yaml --jobs 1 -o out")
    page = Path("out/report.html").read_text()
    assert "Time to finish report" in page
    assert "Mean response of later" in page


def test_a_deadline_that_is_a_time_of_day_is_named_as_one():
    Path("night.yaml").write_text('workload: {report: {start: "05:59", deadline: "06:00"}}')
    whole, _ = decided("compare scan.yaml night.yaml --machine enough.yaml")
    assert "the 06:00 (60 s) deadline of report" in whole["answer"]


def test_the_page_sets_what_is_to_be_typed_as_code():
    pqsim("compare scan.yaml --machine aws-r5.2xlarge --machine unpriced.yaml --jobs 1 -o out")
    page = Path("out/report.html").read_text()
    assert "<code>pqsim init NAME</code>" in page
    assert "<code>prices: {machine: AMOUNT}</code>" in page


def test_a_saving_on_a_costly_workload_is_sketched_and_then_checked():
    write_machine("wide", "cores: 16, clock: 2.6 GHz", "prices: {machine: 5000}")
    Path("steady.yaml").write_text(
        "workload: {report: {every: 100 s, repeat: 2, deadline: null, target: {mean: 40 s}}}"
    )
    whole, _ = decided(f"size scan.yaml steady.yaml --machine wide.yaml --machine quick.yaml {GROWN}")
    (mean,) = whole["tuned"]["targets"]
    assert mean["actual"] == pytest.approx(200 * 2.5 / 2.6 / 8, rel=0.05)


def test_a_machine_that_is_held_at_its_cap_is_told_so():
    """10 GiB at 850 MB/s take 12.6 s."""
    quick = "--set statements.total.plan.0.scan.cpu_time=1s --set statements.total.dop=32"
    whole, _ = decided(
        f"compare scan.yaml --machine aws-r5.8xlarge {quick} --set workload.report.deadline=5s", status=1
    )
    assert "held at the cap of its adapters" in whole["answer"]


def test_a_lead_in_cost_is_over_the_next_that_may_do_though_it_was_not_simulated():
    steady = "--set workload.report.every=100s --set workload.report.repeat=1"
    whole, _ = decided(f"size scan.yaml --machine azure-e16bds_v5 --machine azure-e32bds_v5 {steady}")
    assert f"It leads the next by {3 * 8760 * (2.672 - 1.336):,.0f}." in whole["answer"]


def test_exadata_spills_to_flash():
    """Three copies of 10 GiB take 2.1 s at a quarter rack's 15 GB/s of flash writes, and 6 s or more on its disks."""
    write_totals("temp_writes: {count: 10240, size: 1M, in_flight: 32}")
    _, machines = decided("compare scan.yaml totals.yaml --machine exadata-x9m-quarter")
    assert 2.1 < machines["exadata-x9m-quarter"]["elapsed_s"] < 4
