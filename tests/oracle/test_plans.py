"""Window steps, concurrent UNION ALL, each DFO tree's DOP, offloaded Bloom filters, the cache, and memory for rows."""

import math

import pytest
from pytest import approx

from pqsim.model.simulation import simulate
from pqsim.oracle import admission
from pqsim.oracle.review.unused import unused
from pqsim.oracle.site import Site
from pqsim.spec.costs import Costs
from pqsim.spec.errors import InputError
from tests.model.cases import GB, MB, case, causes, exact_run, lines, only, run

BRANCH = "[{scan: {table: u, serial: true, cpu_time: %s s}}]"
SMALL_TREE = "{subquery: {plan: [{scan: {table: u%s}}, group_by, create_table]}}"
CELLS = {"storage__data__offload": "{cores: 64, clock: 1 GHz}"}
BLOOM = "{hash_join: {build: [{scan: u}], distribution: broadcast, selectivity: 10%, bloom_filter: true}}"
PASSED = 0.1 + 0.9 * (1 - math.exp(-2 / 8)) ** 2  # the matches, and Bloom's false positives


def program(**settings):
    [cursor] = Site(case(**settings)).all_cursors
    return cursor.alone


def union(*cpu_s, keys=""):
    return f"[{{union_all: {{branches: [{', '.join(BRANCH % each for each in cpu_s)}]{keys}}}}}, aggregate]"


def widths(compiled):
    """The DOP of each DFO tree."""
    stages = [stage for phase in compiled.phases for stage in phase.stages if stage.server_set]
    return {compiled.sets[stage.server_set][1]: len(stage.nodes) for stage in stages}


@pytest.mark.parametrize(
    ("plan", "settings", "elapsed_s"),
    [
        (union(6, 6, 6, 6), {"dop": 4}, 6),
        (union(6, 6, 6, 6), {"dop": 3}, 12),
        (union(9, 2, 2, 2, 2), {"dop": 2}, 9),  # one server has the first, and the other all the rest
        (union(6, 6, 6, 6), {"dop": 1}, 24),
        (union(6, 6, 6, 6), {"dop": 4, "release": "11.2"}, 24),
        (union(6, 6, 6, 6, keys=", concurrent: false"), {"dop": 4}, 24),
        (union(6, 6, 6, 6), {"dop": 4, "q__imported": True}, 24),
    ],
)
def test_serial_branches_run_at_once_from_12c(plan, settings, elapsed_s):
    assert run(plan=plan, **settings).elapsed_s == approx(elapsed_s, rel=0.02)


def test_concurrent_branches_read_sort_and_return_what_they_would_in_turn():
    branch = "[{scan: {table: t, serial: true, selectivity: 10%}}, sort]"
    plan = f"[{{union_all: {{branches: [{branch}, {branch}, [{{scan: u}}]]}}}}]"
    settings = {"plan": plan, "parameters": "{_smm_max_size: 10240}"}
    at_once = only(run(dop=2, **settings))
    in_turn = only(run(dop=1, **settings))
    assert (at_once.rows, at_once.read_bytes) == approx((2.1e6, 2 * GB + 10 * MB))
    assert at_once.temp_written_bytes == approx(in_turn.temp_written_bytes) == 2e6 * (GB / 1e7 + 4)


def test_a_window_shares_its_sort_by_partition():
    # 10M rows, each with 46 cycles for a comparison and 1000 for the function.
    settings = {"dop": 4, "costs__aggregate": 1000, "parameters__pga_aggregate_target": "100G"}
    even = lines(run(plan="[{scan: t}, window]", **settings))["WINDOW SORT"]
    assert (even.rows, even.cpu_s) == approx((1e7, 1e7 * (46 * math.log2(1e7 / 4) + 1000) / 1e9), rel=1e-3)
    [area] = program(plan="[{scan: t}, {window: {skew: {distinct_keys: 1}}}]", **settings).areas
    assert sorted(area.needed_bytes > 0) == [False, False, False, True]
    ordered = program(plan="[{scan: t}, {window: {presorted: true}}]", **settings)
    assert (ordered.areas, ordered.set_widths) == ((), (4,))


@pytest.mark.parametrize(
    ("plan", "release", "feature"),
    [("[{scan: t}, window]", "7.3", "analytic"), (union(1, 1, keys=", concurrent: true"), "11.2", "concurrent")],
)
def test_older_releases_refuse_them(plan, release, feature):
    with pytest.raises(InputError, match=feature):
        program(plan=plan, release=release)


def test_trees_in_turn_share_servers_each_at_its_own_dop():
    plan = f"[{{scan: t}}, {SMALL_TREE % ', tree_dop: 2'}, group_by]"
    assert widths(program(plan=plan, dop=8)) == {1: 2, 2: 8}
    assert only(run(plan=plan, dop=8)).servers == 16
    assert widths(program(plan=plan, dop=1)) == {}
    assert "statements.q.plan.1.subquery.plan.0.scan.tree_dop" in unused(Site(case(plan=plan, dop=1)))


def test_trees_at_once_take_only_the_servers_that_each_uses():
    plan = "[{scan: {table: t, cpu_time: 16 s}}, serial, {redistribute: {tree_dop: 2}}, {filter: {cpu_time: 16 s}}]"
    result = run(plan=plan, dop=8)
    assert (only(result).servers, result.pq_sysstat["Servers Highwater"]) == (10, 10)
    assert only(run(plan=plan, dop=8, parameters__parallel_max_servers=7)).dop == 5


def test_a_narrow_set_takes_room_only_on_the_first_nodes():
    assert admission.spread(4, [4, 1], {0: 3, 1: 1}) == (0, 1, 0)


def test_a_tables_degree_is_its_own_trees_and_a_hint_is_every_trees():
    settings = {"plan": f"[{{scan: t}}, {SMALL_TREE % ''}, group_by]", "tables__t__degree": 8, "tables__u__degree": 3}
    assert widths(program(**settings)) == {1: 3, 2: 8}
    assert widths(program(dop=4, **settings)) == {1: 4, 2: 4}


def test_the_storage_applies_every_bloom_filter_of_a_star_join():
    plan = f"[{{scan: t}}, {BLOOM}, {BLOOM}]"
    offloaded = program(plan=plan, dop=4, **CELLS)
    [scan] = (phase.stages[0].scan for phase in offloaded.phases if phase.stages[0].activity == "scan t")
    assert scan.returned_share == approx(PASSED**2)
    assert scan.offload_cycles == approx(GB / 8192 * (4500 + 0.32 * 8192) + 1e7 * (200 + 50 + PASSED * 50))
    assert offloaded.rows == approx(program(plan=plan, dop=4).rows) == 1e5


def test_cpu_factor_scales_messages_spills_filters_and_offloaded_work():
    for cells in {}, CELLS:
        plain, doubled = (
            program(plan=f"[{{scan: t}}, {BLOOM}, sort]", dop=4, q__cpu_factor=factor, **cells) for factor in (1, 2)
        )
        assert [line.cycles for line in doubled.lines] == approx([2 * line.cycles for line in plain.lines])
        for one, two in zip(plain.phases, doubled.phases, strict=True):
            assert two.stages[-1].cycles == approx([2 * cycles for cycles in one.stages[-1].cycles])
            if scan := one.stages[0].scan:
                assert two.stages[0].scan.offload_cycles == 2 * scan.offload_cycles


def test_a_serial_scan_of_a_cached_table_beats_a_parallel_one():
    settings = {"storage__data__disk__transfer_rate": "10 MB/s", "parameters__sga_target": "8G"}
    serial, parallel = (run(dop=dop, tables__t__resident="100%", **settings) for dop in (1, 8))
    assert (only(serial).read_bytes, only(parallel).read_bytes) == approx((0, GB))
    assert parallel.elapsed_s > GB / 40e6 > 5 * serial.elapsed_s
    assert "Most of t is in the buffer cache" in causes(parallel)["cache_bypassed"]
    assert only(run(dop=1, tables__t__resident="40%", **settings)).read_bytes == approx(GB)


def test_lookups_keep_a_table_cached_for_a_serial_scan():
    jobs = "{calls: {statement: get}, report: {statement: q, after: [calls]}}"
    result = run(statements__get="{plan: [{index_lookup: {table: t}}]}", workload=jobs, parameters__sga_target="8G")
    assert [execution.read_bytes for execution in result.executions] == [0, 0]


def test_a_sort_takes_what_published_tests_found():
    """From 16 to 21 bytes a row beyond the data, of which Jonathan Lewis saw about 5 go to temp."""
    defaults = {"costs__sort_entry": Costs().sort_entry_bytes, "plan": "[{scan: {table: t, row_size: 7}}, sort]"}
    [area] = program(parameters__pga_aggregate_target="100M", **defaults).areas
    assert 7 + 16 <= area.needed_bytes[0] / 1e7 <= 7 + 21
    assert area.temp.size_bytes / 1e7 == approx(12.2, rel=0.15)


def test_a_large_hash_table_misses_the_processors_cache():
    plan = "[{scan: t}, {hash_join: {build: [{scan: {table: u, row_size: 96}}]}}]"
    costs = {"costs__hash_miss": 1000, "costs__cpu_cache": 2_500_000}  # a quarter of 100k rows of 100 bytes
    [join] = (line for line in program(plan=plan, **costs).lines if line.operation == "HASH JOIN")
    assert join.cycles == approx(1e5 * (150 + 750) + 1e7 * (100 + 750))


@pytest.mark.parametrize(("pga_max_size", "area_bytes"), [(None, 400 * MB), ("100M", 50 * MB), ("8G", 800 * MB)])
def test_one_work_area_has_half_of_pga_max_size_and_a_fifth_of_the_target(pga_max_size, area_bytes):
    parameters = {"pga_aggregate_target": "4000M", "_pga_max_size": pga_max_size}
    assert Site(case(parameters=parameters)).settings.area_ceiling_bytes == area_bytes


def test_the_work_areas_of_one_process_share_pga_max_size():
    join = "{hash_join: {build: [{scan: {table: t, row_size: 35}}], row_size: 8}}"  # 372M, under the 400M for one
    settings = {
        "plan": f"[{{scan: u}}, {join}, {join}, {join}, aggregate]",
        "parameters__pga_aggregate_target": "4000M",
    }
    result = run(**settings)
    assert [spill.area_bytes for spill in result.spills] == approx([800 * MB / 3] * 3)
    assert "_pga_max_size" in causes(result)["area_ceiling"]
    cure = dict(change.split(" = ") for change in result.spills[0].cure.split(", "))
    assert not run(parameters=cure, **settings).spills


def test_a_spill_is_blamed_on_the_broadcast_behind_it():
    plan = "[{scan: u}, {hash_join: {build: [{scan: t}], distribution: %s}}, aggregate]"
    settings = {"dop": 8, "parameters__pga_aggregate_target": "4G"}
    result = run(plan=plan % "broadcast", **settings)
    assert "8 copies of 1 GiB" in result.findings[0].text
    assert "spill" not in causes(result)
    assert result.spills[0].cure == "distribution: hash"
    assert not run(plan=plan % "hash", **settings).spills


def test_idle_cpus_are_blamed_on_the_dop_only_if_a_higher_one_would_help():
    assert "at DOP 2 (hint)" in causes(run(dop=2))["low_dop"]
    assert "low_dop" not in causes(run(dop=16))
    assert "low_dop" not in causes(run(plan=union(6, 6), dop=2))
    assert "low_dop" not in causes(run(plan="[{scan: {table: t, serial: true}}, aggregate]"))


SLOW_DISKS = {"storage__data__disk__transfer_rate": "50 MB/s", "tables__t": "{size: 4G, rows: 20M}", "dop": 4}
SERIAL_SCANS = ", ".join(f"[{{scan: {{table: t, serial: true, passes: {share}}}}}]" for share in (1, 0.2, 0.5, 0.3, 1))


@pytest.mark.parametrize(
    "settings",
    [
        {"plan": f"[{{union_all: {{branches: [{SERIAL_SCANS}]}}}}, group_by]"},
        {"plan": "[{scan: t}, {window: {skew: {zipf: 1}}}, aggregate]", "parameters__pga_aggregate_target": "1G"},
        {"plan": "[{scan: t}, serial, {redistribute: {tree_dop: 2}}, sort]"},
        {"plan": f"[{{scan: t}}, {BLOOM}, aggregate]", "storage__data__offload": "{cores: 1, clock: 100 MHz}"},
        {"dop": 1, "tables__t__resident": "70%", "parameters__sga_target": "8G"},
    ],
    ids=["union", "window", "trees", "bloom", "cached"],
)
def test_the_default_mode_agrees_with_exact_runs(settings):
    scenario = case(**SLOW_DISKS | settings)
    assert simulate(scenario, precision=0.3).elapsed_s == approx(exact_run(scenario).elapsed_s, rel=0.05)


def test_a_measured_scan_includes_the_aggregate_after_it():
    def cpu_s(plan):
        return sum(line.cycles for line in program(plan=plan, costs__aggregate=500).lines) / 1e9

    assert cpu_s("[{scan: {table: t, cpu_time: 9 s}}, aggregate]") == approx(9)
    assert cpu_s("[{scan: {table: t, cpu_time: 9 s}}, {aggregate: {cpu_time: 1 s}}]") == approx(10)
    assert cpu_s("[{scan: {table: t, cpu_time: 9 s}}, {filter: {}}, aggregate]") == approx(9 + 0.5 + 5)


@pytest.mark.parametrize(
    ("read_ahead", "elapsed_s", "reads"), [(0, 10 + GB / 1e8, GB / 8192), ("128k", GB / 1e8, 8192)]
)
def test_the_operating_system_reads_cooked_files_ahead_in_larger_pieces(read_ahead, elapsed_s, reads):
    result = run(
        plan="[{scan: {table: t, cpu_time: 10 s}}, aggregate]",
        storage__data="{disks: 1, disk: {transfer_rate: 100 MB/s, latency: 0 s}}",
        tablespaces__users__files="cooked",
        parameters__db_file_multiblock_read_count=1,
        hardware__os_read_ahead=read_ahead,
    )
    assert result.elapsed_s == approx(elapsed_s, rel=0.1)
    assert result.tablespaces[0].reads == approx(reads, rel=0.01)
