"""Work that is known only by its totals, and a result's load, on cases worked by hand."""

import pytest

import pqsim

MACHINE = """
hardware:
  cpu: {cores: 8, memory_bus_load: 0}
  storage: {flash: {disk: {transfer_rate: 1000 GB/s, latency: 1 ms}}}
database:
  parameters: {pga_aggregate_target: 1000M}
  tables: {orders: {size: 1G}}
"""


@pytest.fixture
def simulate(tmp_path):
    def simulated(text, exact=False, **overrides):
        (path := tmp_path / "scenario.yaml").write_text(MACHINE + text)
        return pqsim.simulate(pqsim.load(path, overrides=overrides), exact=exact)

    return simulated


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("dop", [1, 4])
def test_cpu_reads_commits_and_other_waits_add_up(simulate, dop, exact):
    totals = "{table: orders, cpu_time: 4 s, lookups: {count: 6000}, commits: {count: 40, size: 1k}, other_waits: 10 s}"
    result = simulate(f"statements: {{q: {{dop: {dop}, plan: [{{totals: {totals}}}]}}}}", exact)
    load = result.load
    assert load.db_time_s == pytest.approx(4 + 6.04 + 10, rel=0.03)
    assert load.elapsed_s == pytest.approx(20.04 / dop, rel=0.05)
    assert load.cpu_s == pytest.approx(4, rel=0.01)
    assert load.reads_per_s * load.elapsed_s == pytest.approx(6000)
    assert load.redo_bytes_per_s * load.elapsed_s == pytest.approx(40 * 1024)
    assert result.bottleneck == "wait"


def test_a_batch_waits_for_its_slowest_request(simulate):
    """Latencies are uniform from 0.5 to 1.5 ms, so the longest of three averages 1.25 ms."""
    result = simulate("statements: {q: {plan: [{totals: {table: orders, reads: {count: 9000, in_flight: 3}}}]}}")
    assert result.elapsed_s == pytest.approx(3000 * 0.00125, rel=0.03)


def test_temp_shrinks_by_the_memory_gained(simulate):
    """One process gets a tenth of the target as its work area."""
    totals = "{table: orders, temp_writes: {count: 300, size: 1M}, work_areas: 100M}"
    text = f"statements: {{q: {{plan: [{{totals: {totals}}}]}}}}"
    results = [simulate(text, **{"database.parameters.pga_aggregate_target": f"{mib}M"}) for mib in (1000, 2000, 5000)]
    assert [each.executions[0].temp_written_bytes / 2**20 for each in results] == pytest.approx([300, 200, 0], abs=0.01)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("owner", "db_time_s", "writes_per_s"), [("sessions", 210, 60), ("instance", 0, 60), ("container", 0, 0)]
)
def test_background_load_counts_by_its_owner(simulate, owner, db_time_s, writes_per_s, exact):
    load = f"{{cpu: 25%, iops: 100, writes: 50, redo: 10 KiB/s, redo_write_size: 1k, owner: {owner}}}"
    workload = f"workload: {{load: {{background: {load}, duration: 100 s}}}}"
    result = simulate(f"statements: {{q: {{plan: [{{scan: orders}}]}}}}\n{workload}", exact)
    assert result.load.db_time_s == pytest.approx(db_time_s, rel=0.01)
    assert result.load.writes_per_s == pytest.approx(writes_per_s, abs=1e-6)
    assert result.load.redo_bytes_per_s == pytest.approx(10240)
    assert result.tablespaces[0].written_bytes == pytest.approx(100 * (50 * 8192 + 10240), rel=0.05)


def test_a_machine_too_small_for_the_sga_pages(simulate):
    text = "statements: {q: {plan: [{totals: {table: orders, cpu_time: 0.1 s}}]}}"
    result = simulate(text, **{"hardware.memory": "4G", "database.parameters.sga_target": "8G"})
    assert result.bottleneck == "memory"
