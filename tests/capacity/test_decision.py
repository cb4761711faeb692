"""The scan of conftest.py is 100 s of CPU work at 2.5 GHz, and has 40 s. At DOP 4, that takes 25 s on four cores."""

import json

import pytest

from pqsim.spec.machines import on_machine
from pqsim.studies.bad_days import bad_days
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
    assert "unpriced has no price, and would be cheaper at under 2,000" in whole["answer"]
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
