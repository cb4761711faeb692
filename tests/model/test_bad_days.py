"""Failures on a machine simple enough to work out by hand: ten disks that each read their 10 GB in 100 s."""

import pytest
from click.testing import CliRunner

import pqsim
from pqsim.cli import main
from pqsim.studies.bad_days import bad_days
from tests.round_costs import ROUND_COSTS_YAML

MACHINE = """
hardware:
  architecture: cluster
  nodes: 2
  cpu: {cores: 16, memory_bus_load: 0}
  storage:
    a: {disks: 10, disk: {transfer_rate: 100 MB/s, latency: 0 s}, controllers: 2}
database:
  parameters: {parallel_min_servers: 64, parallel_max_servers: 64}
  tablespaces:
    users: {striping: os, redundancy: mirror}
  tables:
    t: {size: 100000000000}
statements:
  q: {dop: 64, plan: [{scan: {table: t, cpu_time: 1 s}}, aggregate]}
"""
MACHINE += ROUND_COSTS_YAML
USERS = "database.tablespaces.users"
FAILED = {"failures.failed_disks": "a.disk0", "failures.rebuild": False}
LOST = {"failures.lost_controllers": "a.controller0"}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "machine.yaml").write_text(MACHINE)
    return tmp_path / "machine.yaml"


@pytest.fixture
def run(path):
    return lambda settings, exact=False: pqsim.simulate(pqsim.load(path, overrides=settings), exact=exact)


def moved_gb(result):
    return [device.moved_bytes / 1e9 for device in result.devices if device.kind == "disk"]


def causes(result):
    return {finding.cause for finding in result.findings}


@pytest.mark.parametrize(
    ("settings", "each_gb", "cause"),
    [
        (FAILED, [0, 20] + [10] * 8, "degraded"),  # its one mirror reads for both
        (FAILED | {f"{USERS}.striping": "asm"}, [0] + [12, 10] * 4 + [12], "degraded"),  # five on the other controller
        (
            FAILED | {f"{USERS}.redundancy": "raid5"},
            [0] + [20] * 9,
            "degraded",
        ),  # all the others, for each of its units
        (LOST, [0, 20] * 5, "lost_controller"),
    ],
)
def test_reads_move_to_the_disks_that_are_left(run, settings, each_gb, cause):
    result = run(settings)
    assert moved_gb(result) == pytest.approx(each_gb, rel=0.03)
    assert result.elapsed_s == pytest.approx(10 * max(each_gb), rel=0.04)
    assert cause in causes(result)


@pytest.mark.parametrize("exact", [False, True])
def test_a_rebuild_takes_its_rate_from_the_mirror(run, exact):
    # The mirror has 2 GB to read for the scan, with 100 - 5 MB/s left for it. One server never queues the rebuild long.
    settings = {"failures.failed_disks": "a.disk0", "failures.rebuild_rate": "5 MB/s", "database.tables.t.size": 10**10}
    result = run(settings | {"dop": 8}, exact)
    assert moved_gb(result)[0] == pytest.approx(0.005 * result.elapsed_s, rel=0.05)
    assert moved_gb(result)[1] == pytest.approx(2 + 0.005 * result.elapsed_s, rel=0.03)
    assert result.elapsed_s > 0.99 * 2000 / 95
    assert "rebuild" in causes(result)


def test_a_rebuild_faster_than_its_disk_still_shares_it(run):
    result = run({"failures.failed_disks": "a.disk0", "failures.rebuild_rate": "10 GB/s"})
    assert 200 < result.elapsed_s < 400


def test_a_rebuild_cannot_outrun_its_spare_while_the_disks_are_quiet(run):
    settings = {"failures.failed_disks": "a.disk0", "failures.rebuild_rate": "10 GB/s", "database.tables.t.size": 10**8}
    result = run(settings | {"dop": 1, "statements.q.cpu_factor": 100})
    assert moved_gb(result)[0] == pytest.approx(0.1 * result.elapsed_s, rel=0.1)


def test_one_slow_disk_holds_back_a_whole_stripe(run):
    result = run({"failures.slow_disks": "a.disk3", "failures.slowdown": 4})
    assert result.elapsed_s == pytest.approx(400, rel=0.04)
    assert "slow_disk" in causes(result)


def test_multipath_sends_everything_through_the_other_controller(run):
    settings = {"hardware.storage.a.multipath": True, "hardware.storage.a.controller": {"bandwidth": "400 MB/s"}}
    assert run(settings | LOST | {f"{USERS}.redundancy": "none"}).elapsed_s == pytest.approx(100e9 / 400e6, rel=0.03)


def test_writes_skip_a_failed_mirror(run):
    result = run(FAILED | {"statements.q.plan": [{"load": {"table": "t", "size": 10**10}}]})
    # A tenth each of the rows and of their redo, and as much again as a neighbour's copy.
    assert moved_gb(result) == pytest.approx([0] + [4] * 9, rel=0.05)


@pytest.mark.parametrize("workload", [{}, {"workload.j": {"statement": "q", "nodes": [0]}}])
def test_the_surviving_node_does_all_the_work(run, workload):
    result = run({"failures.lost_nodes": [0], "statements.q.plan.0.scan.cpu_time": "6400 s"} | workload)
    assert result.elapsed_s == pytest.approx(6400 / 16, rel=0.04)
    assert [device.requests > 0 for device in result.devices if device.kind == "cpu"] == [False, True]


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        (FAILED | {f"{USERS}.redundancy": "none"}, "ORA-01115"),
        (FAILED | {f"{USERS}.redundancy": "none", f"{USERS}.striping": "none"}, "ORA-01115"),
        ({"failures.failed_disks": "a.disk1", f"{USERS}.redundancy": "none", f"{USERS}.striping": "none"}, "done"),
        (LOST | {f"{USERS}.redundancy": "raid5"}, "ORA-01115"),
        (LOST | {"hardware.storage.a.attach": "blocks"}, "ORA-01115"),  # both copies are behind it
        ({"failures.lost_nodes": [1], "hardware.architecture": "mpp"}, "ORA-01115"),
        ({"failures.lost_nodes": "0..1"}, "ORA-01034"),
        (
            FAILED | {f"{USERS}.redundancy": "none", "statements.q.plan": [{"load": {"table": "t", "size": "1G"}}]},
            "ORA-01114",
        ),
    ],
)
def test_unprotected_data_gives_an_error(run, settings, status):
    assert [execution.status for execution in run(settings).executions] == [status]


def test_a_day_of_failing_calls_is_counted_without_listing_each(run):
    job = {"statement": "q", "arrivals": "100/s", "duration": "8 h"}
    result = run(FAILED | {f"{USERS}.redundancy": "none", "dop": 1, "workload.j": job})
    assert result.jobs[0].failed == pytest.approx(100 * 8 * 3600, rel=0.05)
    assert len(result.executions) < 50_000


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [("failed_disks", "a.dsk9", "did you mean 'a.disk9'"), ("lost_nodes", [2], "there is no node 2")],
)
def test_a_part_must_exist(run, key, value, message):
    with pytest.raises(pqsim.InputError, match=message):
        run({f"failures.{key}": value})


def test_only_distinct_failures_are_tried(path):
    assert list(bad_days(pqsim.load(path))) == ["a.disk0 failed", "a.disk0 slow", "a.controller0 lost", "node0 lost"]
    uneven = {f"{USERS}.disks": "2..6", "workload.j": {"statement": "q", "nodes": [1]}}
    days = ["a.disk2 failed", "a.disk2 slow", "a.controller0 lost", "a.controller1 lost", "node0 lost", "node1 lost"]
    assert list(bad_days(pqsim.load(path, overrides=uneven))) == days


def test_a_second_failure_is_tried_on_top_of_the_first(path):
    days = bad_days(pqsim.load(path, overrides=FAILED))
    assert days["a.disk1 failed"].failures.failed_disks == ("a.disk0", "a.disk1")
    assert [name for name in days if name.endswith("failed")] == ["a.disk1 failed", "a.disk2 failed"]  # fatal, and not


def test_the_command_names_the_days_that_miss(path):
    job = "workload.j={statement: q, deadline: 260 s}"
    printed = CliRunner().invoke(main, ["bad-days", str(path), "--jobs", "1", "--set", job])
    assert printed.exit_code == 1
    assert "A target is missed under 1 of 4 kinds of single failure: a.disk0 slow." in printed.stdout
