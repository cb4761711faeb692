"""What work areas write to temp, and that the cure named for a spill removes it. A row takes 104 bytes in one."""

import pytest
from pytest import approx

from pqsim.model.simulation import simulate
from pqsim.spec.loading import override
from tests.model.cases import MB, SPINDLE, case, causes, only, run

DATA_BYTES = 1e6 * 104
SORT = case(
    dop=4,
    tables="{t: {size: 100M, rows: 1M, row_size: 100}, u: {row_size: 100}}",
    tablespaces__temp="{temp: true}",
    plan="[{scan: t}, sort]",
)
OLD = case(SORT, release="7.3", parameters="{db_block_size: 8k, sort_read_fac: 8, sort_direct_writes: true}")
JOIN = "[{scan: t}, {hash_join: {build: [{scan: u}]}}, aggregate]"


@pytest.mark.parametrize(("area", "passes"), [("25M", 0), ("24M", 1), ("2M", 1), ("1M", 2), ("512k", 4)])
def test_a_sort_writes_its_data_once_for_each_pass(area, passes):
    """A sorter has 24.8M. With 64k reads, 2M merges 13 runs 15 wide; 1M, 25 runs 7 wide; 512k, 50 runs 3 wide."""
    result = run(OLD, parameters__sort_area_size=area)
    assert only(result).temp_written_bytes == only(result).temp_read_bytes == approx(passes * DATA_BYTES)
    assert [spill.passes for spill in result.spills] == [passes] * bool(passes)
    assert result.peak_temp_bytes == approx(DATA_BYTES * bool(passes), abs=4 * MB)


def test_the_memory_named_for_one_pass_is_just_enough():
    (spill,) = run(OLD, parameters__sort_area_size="512k").spills
    assert run(OLD, parameters__sort_area_size=spill.one_pass_bytes).spills[0].passes == 1
    assert run(OLD, parameters__sort_area_size=int(0.97 * spill.one_pass_bytes)).spills[0].passes == 2


def test_what_exceeds_the_retained_size_goes_to_temp():
    result = run(OLD, parameters="{sort_area_size: 30M, sort_area_retained_size: 1M}")
    assert only(result).temp_written_bytes == approx(DATA_BYTES)


def test_a_hash_join_spills_the_same_share_of_both_inputs():
    """The area holds half the build rows, less a few write buffers."""
    result = run(OLD, plan=JOIN, dop=1, parameters__hash_area_size=5_200_000)
    assert 0.5 < only(result).temp_written_bytes / (1.1 * DATA_BYTES) < 0.55


def test_spills_through_the_cache_wait_for_its_writer():
    slow = case(OLD, storage__data__disk=SPINDLE, parameters__sort_area_size="2M")
    direct, cached = run(slow), run(slow, parameters__sort_direct_writes=False)
    assert "direct path write temp" in direct.waits_s
    assert "free buffer waits" in cached.waits_s
    assert cached.elapsed_s > 1.5 * direct.elapsed_s


@pytest.mark.parametrize(("extents", "locked_s"), [("dictionary", DATA_BYTES / 65_536 * 0.03), ("temporary", 0)])
def test_small_extents_serialise_a_sort_on_the_st_lock(extents, locked_s):
    result = run(OLD, parameters__sort_area_size="2M", tablespaces__temp={"extents": extents, "next": "64k"})
    assert result.elapsed_s == approx(locked_s, abs=3)
    assert (result.bottleneck == "lock") == bool(locked_s)


def test_statements_share_the_pga_target():
    """Each of 16 sorters gets a 16th of 300M, which alone would have had 37M."""
    target = case(SORT, parameters__pga_aggregate_target="300M")
    assert not run(target).spills
    crowded = run(target, workload__w="{statement: q, sessions: 4}")
    assert crowded.spills[0].area_bytes == approx(300 * MB / 16, rel=0.02)
    assert "4 statements" in causes(crowded)["pga_shared"]


def cured(scenario, result):
    """With the largest value named for each parameter, set for the instance and for any job that had its own."""
    cures = [each.split(" = ") for spill in result.spills for each in spill.cure.split(", ")]
    units = {"K": 2**10, "M": 2**20, "G": 2**30}
    values = dict(sorted(cures, key=lambda cure: int(cure[1].rstrip("KMG")) * units.get(cure[1][-1], 1)))
    settings = {f"database.parameters.{name}": value for name, value in values.items()}
    for job, spec in scenario.workload.items():
        settings |= {f"workload.{job}.parameters.{name}": values[name] for name in spec.parameters.given(*values)}
    return override(scenario, settings)


@pytest.mark.parametrize(
    "plan", ["[{scan: t}, sort]", JOIN.replace(", aggregate", ""), "[{scan: t}, {group_by: {groups: 500k}}, sort]"]
)
@pytest.mark.parametrize(
    "settings",
    [
        {"release": "7.3"},
        {"release": "7.3", "parameters": "{sort_area_size: 1M, sort_area_retained_size: 64k}"},
        {"parameters__pga_aggregate_target": "50M"},
        {"parameters__pga_aggregate_target": "40M", "dop": 1},
        {"parameters__pga_aggregate_target": "50M", "dop": 32, "hardware": "{architecture: cluster, nodes: 2}"},
        {"parameters__pga_aggregate_target": "100M", "workload__w": "{statement: q, sessions: 6}"},
        {"parameters": "{pga_aggregate_target: 10G, _smm_max_size: 1024, _smm_px_max_size: 2048}"},
        {"parameters__memory_target": "200M"},
        {"tables__t": "{size: 100G, rows: 1G}", "parameters__pga_aggregate_target": "50M"},
    ],
)
def test_the_cure_removes_the_spill(plan, settings):
    scenario = case(SORT, plan=plan, **settings)
    result = simulate(scenario)
    assert result.spills
    after = simulate(cured(scenario, result))
    assert not {spill.step for spill in result.spills} & {spill.step for spill in after.spills}
    assert {execution.status for execution in after.executions} == {"done"}


def test_a_partition_wise_join_to_uneven_groups_reads_back_what_it_wrote():
    build = "[{scan: u}, {group_by: {groups: 100k, skew: {distinct_keys: 5}}}]"
    plan = f"[{{scan: {{table: t, granules: one}}}}, {{hash_join: {{build: {build}, distribution: partition_wise}}}}]"
    execution = only(run(plan=plan, dop=4, parameters="{workarea_size_policy: manual, hash_area_size: 2M}"))
    assert execution.temp_read_bytes == approx(execution.temp_written_bytes, rel=1e-4)
    assert execution.temp_written_bytes > 0
