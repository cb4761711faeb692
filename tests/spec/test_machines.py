"""Two machines never become a hybrid."""

from pathlib import Path

import pytest

from pqsim.oracle.site import Site
from pqsim.spec import bundled
from pqsim.spec.errors import InputError
from pqsim.spec.loading import load, override
from pqsim.spec.machines import build_on, machine_names, on_machine
from pqsim.spec.merging import read

FAULTS = Path(__file__).parents[1] / "faults" / "scenarios"
OLD, NEW, WORK = (FAULTS / f"{name}.yaml" for name in ("old-cluster", "new-server", "priced-scan"))
CALIBRATED = Path(__file__).parents[1] / "released" / "0.1.0" / "calibrated.yaml"
BARE = "hardware: {cpu: {cores: 4, clock: 5.2 GHz}, memory: 512G, storage: {ssd: {disk: pm9a3}}}"


def test_the_later_machine_is_all_that_is_left(write):
    alone = load(NEW, WORK)
    assert load(OLD, NEW, WORK) == alone
    assert load(OLD, WORK, NEW) == alone
    assert load(write("both.yaml", f"extends: [{OLD}, {NEW}]"), WORK) == alone
    assert load(OLD, write("mine.yaml", f"extends: [{NEW}]"), WORK) == alone


def test_a_collected_cluster_does_not_make_one_of_a_later_server(write):
    collected = write("collected.yaml", "hardware: {architecture: cluster, nodes: 4, cpu: {cores: 2}, memory: 8G}")
    assert load(collected, NEW, WORK) == load(NEW, WORK)


@pytest.mark.parametrize(
    ("machine", "problem"),
    [
        (BARE, "lacks the storage 'san' of the tablespace 'users'"),
        (BARE.replace("memory: 512G, ", ""), "a second machine"),
    ],
)
def test_where_that_is_unclear_the_error_says_how_to_choose(write, machine, problem):
    with pytest.raises(InputError, match=rf"new\.yaml:1: hardware: .*{problem}.*--machine.*extends"):
        load(OLD, write("new.yaml", machine), WORK)


@pytest.mark.parametrize(
    "text",
    [
        "hardware: {cpu: {cores: 4}, memory: 1T, storage: {san: {disks: 48}}}",
        "hardware: {storage: {flash: {disk: pm9a3}}}",
        "hardware: {cpu: {cores: 4}, memory: 1T, storage: {measured: {disk: {transfer_rate: 1 GB/s}}}}",
        f"extends: {OLD}\n{BARE}",
    ],
    ids=["changes", "another group", "a benchmark", "extends"],
)
def test_a_file_that_changes_a_machine_still_merges(write, text):
    hardware = load(OLD, write("more.yaml", text), WORK).hardware
    assert (hardware.nodes, hardware.cpu.threads_per_core, "san" in hardware.storage) == (2, 2, True)


def test_a_workload_takes_a_machines_hardware_and_layout_and_keeps_its_parameters():
    old, new = load(OLD, WORK), load(NEW, WORK)
    moved = on_machine(old, NEW)
    assert (moved.hardware, moved.database.tablespaces) == (new.hardware, new.database.tablespaces)
    assert (moved.database.parameters, moved.prices) == (old.database.parameters, old.prices)


def test_tablespaces_go_to_the_machines_of_the_same_use_or_else_over_all_its_disks(base, write):
    spaces = on_machine(base, "nvme-server").database.tablespaces
    assert [(space.storage, space.disks) for space in spaces.values()] == [("data", None), ("scratch", None)]
    site = Site(on_machine(load(OLD, WORK), write("bare.yaml", BARE)))
    assert {site.layout.group(name) for name in ("users", "temp")} == {"ssd"}


def test_measured_work_stays_the_same_on_twice_the_clock(write):
    """Half of 8 cores at 2.6 GHz is half of 4 at 5.2 GHz."""
    loaded = override(
        load(CALIBRATED),
        {"statements.plan_1234567890.cpu_clock": None, "workload.load": {"background": {"cpu": "50%"}}},
    )
    moved = on_machine(loaded, write("bare.yaml", BARE))
    assert moved.statements["plan_1234567890"].cpu_clock_hz == 2.6e9
    assert moved.jobs()["load"].background.cpu == 0.5


def test_only_what_was_fitted_of_the_work_is_kept(write):
    inputs = on_machine(load(CALIBRATED), write("bare.yaml", BARE)).calibration.inputs
    assert [each.key.split(".")[0] for each in inputs[:3]] == ["costs", "costs", "statements"]
    assert inputs[2].correlations == (-0.16, -0.08)


def test_names():
    assert machine_names("*-1996") == ["cluster-1996", "mpp-1996", "smp-1996"]
    with pytest.raises(InputError, match="matches none"):
        machine_names("cray-*")
    with pytest.raises(InputError, match="has no hardware"):
        on_machine(load(NEW, WORK), WORK)


def test_a_workload_needs_no_machine_of_its_own_and_settings_change_the_new_one():
    moved = build_on(read(WORK), NEW, {"hardware.cpu.cores": 4})
    assert (moved.hardware.cpu.cores, moved.database.tablespaces) == (4, load(NEW, WORK).database.tablespaces)


@pytest.mark.parametrize("name", bundled.vendor_machines())
def test_every_vendors_machine_takes_a_workload_and_its_volumes_fill_its_cap(name):
    moved = on_machine(load(OLD, WORK), name)
    assert Site(moved).all_cursors
    assert moved.hardware.cpu.rating
    if moved.prices.cloud:
        (group,) = moved.hardware.storage.values()
        assert group.disks * group.disk.transfer_rate_bytes_per_s > moved.hardware.adapter.bandwidth_bytes_per_s
        assert group.disks * group.disk.iops > (moved.hardware.adapter.iops or 0)


def test_a_vendors_machine_serves_as_a_file_does(write):
    quote = write("quote.yaml", "extends: Exadata-X9M-quarter\nprices: {machine: 900000}")
    moved = on_machine(load(OLD, WORK), quote)
    assert (moved.hardware.nodes, moved.prices.machine, moved.prices.core) == (2, 900000, None)
    assert load("aws-r6i.8xlarge", WORK).hardware.cpu.cores == 16
    assert len(machine_names("AWS-*")) == 29
    with pytest.raises(InputError, match=r"did you mean 'aws-r6i\.8xlarge'"):
        on_machine(moved, "r6i.8xlarge")


def test_a_job_that_was_tied_to_a_second_node_runs_on_the_only_one():
    old = load(OLD, WORK)
    tied = override(old, {"workload": {"job": {"statement": next(iter(old.statements)), "nodes": [1]}}})
    assert on_machine(tied, NEW).workload["job"].nodes is None
