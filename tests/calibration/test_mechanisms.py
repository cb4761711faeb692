"""The inputs that exist for calibration to move."""

import pytest

from pqsim import simulate
from pqsim.spec.loading import override

JOIN = {
    "hardware.architecture": "cluster",
    "hardware.memory": "64G",
    "database.parameters.pga_aggregate_target": "2G",
    "database.tables.sales": {"size": "4G"},
    "statements.total": {
        "dop": 16,
        "plan": [{"scan": "sales"}, {"hash_join": {"build": [{"scan": "sales"}]}}, "aggregate"],
    },
}


def execution(scenario, settings):
    return simulate(override(scenario, settings)).executions[0]


def test_cpu_factor_scales_and_serial_time_adds(scan):
    plain = execution(scan, {})
    assert execution(scan, {"statements.total.cpu_factor": 3}).cpu_s == pytest.approx(3 * plain.cpu_s, rel=0.01)
    later = execution(scan, {"statements.total.serial_time": "10 s"})
    assert later.elapsed_s == pytest.approx(plain.elapsed_s + 10, rel=0.01)


def test_a_serial_share_follows_amdahls_law_at_any_size(scan):
    for size in "20G", "200G":
        settings = {"database.tables.sales.size": size, "dop": 4}
        plain, held_up = execution(scan, settings), execution(scan, settings | {"statements.total.serial_share": "10%"})
        assert held_up.elapsed_s - plain.elapsed_s == pytest.approx(0.1 * plain.cpu_s, rel=0.1)


def test_other_load_takes_capacity_but_no_cpu_time(scan):
    free = {"hardware.cpu": {"threads_per_core": 1, "memory_bus_load": 0}, "dop": 8}
    loaded = execution(scan, free | {"hardware.cpu.other_load": "50%"})
    assert loaded.cpu_s == pytest.approx(execution(scan, free).cpu_s, rel=0.01)
    assert loaded.elapsed_s == pytest.approx(loaded.cpu_s / 4, rel=0.05)


def test_other_load_counts_as_busy_from_the_first_start(scan):
    late = {"hardware.cpu.other_load": "60%", "dop": 1, "workload": {"w": {"statement": "total", "start": "22:00"}}}
    cpu = next(device for device in simulate(override(scan, late)).devices if device.kind == "cpu")
    assert cpu.utilization == pytest.approx(0.6 + 1 / (8 * 1.25), abs=0.01)


def test_a_slow_node_slows_only_its_own_work(scan):
    serial = {"hardware.architecture": "cluster", "hardware.nodes": 2, "dop": 1}
    cpu_s = [execution(scan, serial | {"hardware.node_slowdowns": each}).cpu_s for each in ([], [1, 2], [2])]
    assert cpu_s[1:] == pytest.approx([cpu_s[0], 2 * cpu_s[0]], rel=0.01)


def test_each_instance_has_its_own_parallel_ceiling(scan):
    one, two = (simulate(override(scan, JOIN | {"hardware.nodes": nodes})).spills[0] for nodes in (1, 2))
    assert (one.area_bytes, two.area_bytes) == (2**30 / 16, 2**30 / 8)


def test_hash_entries_take_memory_but_not_temp(scan):
    written_bytes = [execution(scan, JOIN | {"costs.hash_entry": size}).temp_written_bytes for size in (0, 100)]
    assert written_bytes[0] < written_bytes[1] < 2 * 1.04 * 4 * 2**30


def test_turbo_costs_nothing_alone_and_half_its_loss_at_the_root_of_the_cores(scan):
    sixteen = {"hardware.cpu": {"cores": 16, "threads_per_core": 1, "memory_bus_load": 0}}
    for dop, slowdown in (1, 1), (4, 1.1), (16, 1.2):
        plain, turbo = (execution(scan, sixteen | {"dop": dop, "hardware.cpu.turbo": share}) for share in ("0%", "20%"))
        assert turbo.cpu_s == pytest.approx(slowdown * plain.cpu_s, rel=0.01)


def test_contention_grows_with_the_other_busy_cores(scan):
    for dop in 1, 5:
        plain, slow = (execution(scan, {"dop": dop, "hardware.node_contention": each}) for each in ([], ["10%"]))
        assert slow.cpu_s == pytest.approx((1 + 0.1 * (dop - 1)) * plain.cpu_s, rel=0.02)


def test_io_wait_holds_the_wait_for_a_cpu_after_each_read(scan):
    """Servers that only read and compute: Oracle would put all their time down to CPU or to I/O."""
    crowded = {"hardware.cpu": {"cores": 2, "threads_per_core": 1}, "database.parameters.disk_asynch_io": False}
    run = execution(scan, crowded | {"dop": 8})
    assert run.cpu_s + run.io_wait_s == pytest.approx(8 * run.elapsed_s, rel=0.1)


def test_a_server_whose_reads_are_always_ready_has_no_io_wait(scan):
    crowded = {"hardware.cpu": {"cores": 2, "threads_per_core": 1}, "statements.total.cpu_factor": 20}
    run = execution(scan, crowded | {"dop": 8})
    assert run.io_wait_s < 0.05 * run.cpu_s


def test_without_read_ahead_each_read_of_temp_is_waited_for(scan):
    """A slow CPU hides reads that are issued ahead, and cannot hide the others."""
    slow = JOIN | {"statements.total.cpu_factor": 50, "hardware.storage.ssd.disk.latency": "1 ms", "dop": 2}
    ahead, waited = (execution(scan, slow | {"costs.temp_read_ahead": on}) for on in (True, False))
    assert waited.io_wait_s - ahead.io_wait_s > 0.001 * waited.temp_read_bytes / 2**20


def test_a_step_that_finds_no_row_still_takes_its_cpu_time(scan):
    search = {"index_range_scan": {"index": "by_day", "selectivity": 0, "cpu_time": "3 s"}}
    case = override(scan, {"database.indexes.by_day": {"table": "sales"}, "statements.total.plan": [search]})
    assert simulate(case).executions[0].cpu_s == pytest.approx(3, rel=0.01)
