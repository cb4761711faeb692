"""What each step of a plan does to rows, bytes and time. t has 10M rows and u 100k, here of 100 bytes each."""

import pytest
from pytest import approx

from pqsim.model.simulation import simulate
from pqsim.spec.errors import InputError
from tests.model.cases import GB, KB, MB, SPINDLE, case, causes, lines, only, run

ROWS = case(
    dop=4,
    tables="{t: {row_size: 100}, u: {row_size: 100}}",
    tablespaces="{redo: {redo: true}, undo: {undo: true}}",
    parameters__pga_aggregate_target="100G",
)
INDEXED = case(ROWS, indexes__i="{table: t, key_size: 7}", parameters__db_cache_size="64k")
INDEX_BYTES = 1e7 * (7 + 6 + 5) / 0.9  # key, rowid and overhead, in blocks 90% full


def join(kind="hash_join", build="{scan: u}", then="aggregate", **keys):
    options = "".join(f", {key}: {value}" for key, value in keys.items())
    return f"[{{scan: t}}, {{{kind}: {{build: [{build}]{options}}}}}{', ' * bool(then)}{then}]"


def sent_rows(result, queue, role="Consumer"):
    return [row.num_rows for row in result.monitors[0].pq_tqstat if (row.tq_id, row.server_type) == (queue, role)]


def written(result):
    return {space.name: space.written_bytes for space in result.tablespaces}


@pytest.mark.parametrize("dop", [1, 4])
@pytest.mark.parametrize(
    ("plan", "rows"),
    [
        ("[{scan: {table: t, selectivity: 10%}}, {filter: {selectivity: 50%}}]", 5e5),
        ("[{scan: t}, aggregate]", 1),
        ("[{scan: t}, {group_by: {groups: 500}}, sort]", 500),
        ("[{scan: u}, {group_by: {groups: 1G}}]", 1e5),
        ("[{scan: t}, {serial: {selectivity: 1%}}, redistribute, sort]", 1e5),
        ("[{union_all: [[{scan: t}], [{scan: u}], [{index_lookup: {table: u, rows: 7}}]]}]", 1e7 + 1e5 + 7),
        ("[{scan: u}, {nested_loops: {table: u, fanout: 3}}]", 3e5),
        ("[{scan: t}, {not_in: {table: u, selectivity: 20%}}]", 2e6),
        (join(selectivity="10%", fanout=3, then=""), 3e6),
        (join(selectivity="10%", bloom_filter="true", then=""), 1e6),
        (join(selectivity="10%", anti="true", then=""), 1e6),
        (join("merge_join", selectivity="10%", then=""), 1e6),
    ],
)
def test_rows_that_come_out(plan, rows, dop):
    assert only(run(ROWS, plan=plan, dop=dop)).rows == approx(rows)


def test_a_scans_cpu_is_the_optimizers():
    assert only(run(dop=1)).cpu_s == approx((131_072 * 7121.44 + 1e7 * 200 + 1024 * 10_000) / 1e9, rel=0.001)


@pytest.mark.parametrize(
    "step",
    ["filter: {%s}", "aggregate: {%s}", "group_by: {%s}", "sort: {%s}", "serial: {%s}", "create_table: {%s}"]
    + [f"{kind}: {{build: [{{scan: u}}], %s}}" for kind in ("hash_join", "merge_join")]
    + [f"{kind}: {{table: u, %s}}" for kind in ("nested_loops", "not_in", "insert", "update")],
)
def test_cpu_time_replaces_a_steps_estimate(step):
    results = [run(ROWS, plan=f"[{{scan: u}}, {{{step % f'cpu_time: {time} s'}}}]") for time in (0, 40)]
    assert only(results[1]).cpu_s - only(results[0]).cpu_s == approx(40, rel=0.01)


@pytest.mark.parametrize(
    ("distribution", "build", "queues"),
    [
        ("hash", "{scan: u}", [1e5, 1e7]),
        ("broadcast", "{scan: u}", [4e5]),
        ("partition_wise", "{scan: u}", []),
        ("hybrid", "{scan: u}", [1e5, 1e7]),
        ("hybrid", "{scan: {table: u, selectivity: 0.004%}}", [16, 1e7]),
    ],
)
def test_rows_that_a_join_sends(distribution, build, queues):
    result = run(ROWS, plan=join(distribution=distribution, build=build))
    assert [sum(sent_rows(result, queue)) for queue in range(len(queues) + 1)] == approx([*queues, 4], rel=1e-4)


def test_a_bloom_filter_drops_rows_before_they_are_sent():
    assert 1e6 < sum(sent_rows(run(ROWS, plan=join(selectivity="10%", bloom_filter="true")), 1)) < 1.5e6
    with pytest.raises(InputError, match="anti-join"):
        run(ROWS, plan=join(anti="true", bloom_filter="true"))


@pytest.mark.parametrize(
    ("keys", "buffered"), [({"then": ""}, True), ({}, False), ({"then": "", "distribution": "broadcast"}, False)]
)
def test_a_join_that_receives_and_sends_is_buffered(keys, buffered):
    result = run(ROWS, plan=join(selectivity="20%", **keys))
    assert ("HASH JOIN BUFFERED" in lines(result)) == buffered
    if buffered:
        assert lines(result)["HASH JOIN BUFFERED"].memory_bytes == approx(
            2e6 * 104, rel=0.03
        )  # the probe rows that matched


@pytest.mark.parametrize("exact", [False, True], ids=["default", "exact"])
@pytest.mark.parametrize(("share", "dop"), [(0.1, 8), (0.3, 4), (0.3, 8), (0.5, 2), (0.8, 8)])
def test_a_hot_key_leaves_one_server_its_share(share, dop, exact):
    hot = case(ROWS, plan=join(skew=f"{{hot_key_share: {share}}}", cpu_time="200 s"), cpu__memory_bus_load=None)
    serial_s = simulate(case(hot, dop=1), exact=exact).elapsed_s
    hashed = simulate(case(hot, dop=dop), exact=exact)
    assert hashed.elapsed_s / serial_s == approx(share + (1 - share) / dop, rel=0.15)
    assert "popular key" in causes(hashed)["skew"]
    assert max(sent_rows(hashed, 1)) == approx(1e7 * (share + (1 - share) / dop), rel=0.001)
    for cure in "broadcast", "hybrid":
        cured = simulate(case(hot, dop=dop, plan__1__hash_join__distribution=cure), exact=exact)
        assert cured.elapsed_s / serial_s == approx(1 / dop, rel=0.15)
        assert "skew" not in causes(cured)


@pytest.mark.parametrize(
    ("settings", "elapsed_s"),
    [
        ({}, 25),
        ({"plan__0__scan__granules": "partition"}, 70),
        ({"plan__0__scan__granules": "partition", "tables__t__partitions": 2}, 50),
        ({"plan": join(distribution="partition_wise", cpu_time="100 s"), "tables__u": "{size: 8k, rows: 80}"}, 71),
    ],
)
def test_whole_partitions_leave_servers_idle(settings, elapsed_s):
    result = run(case(ROWS, tables__t__partitions=[1, 1, 1, 7], plan__0__scan__cpu_time="100 s"), **settings)
    assert result.elapsed_s == approx(elapsed_s, rel=0.06)
    assert ("skew" in causes(result)) == bool(settings)


@pytest.mark.parametrize(("granules", "step", "elapsed_s"), [("fixed", "filter", 100), ("fixed", "redistribute", 25)])
def test_redistribution_shares_out_rows_that_one_server_found(granules, step, elapsed_s):
    scan = f"{{table: t, selectivity: 25%, clustered: true, granules: {granules}}}"
    result = run(ROWS, plan=f"[{{scan: {scan}}}, {step}, {{filter: {{cpu_time: 100 s}}}}, aggregate]")
    assert result.elapsed_s == approx(elapsed_s, rel=0.1)


def test_a_slow_consumer_stalls_its_producers():
    result = run(ROWS, plan="[{scan: t}, {serial: {cpu_time: 100 s}}, aggregate]")
    assert result.bottleneck == "coordinator"
    assert result.waits_s["PX Deq Credit: send blkd"] > 0.8 * 4 * 100


@pytest.mark.parametrize(
    ("settings", "read_bytes"),
    [
        ({"tables__t__partitions": 8, "plan__0__scan__partitions": 2}, GB / 4),
        ({"plan": "[{scan: {index: i}}, aggregate]"}, INDEX_BYTES),
        ({"plan": "[{index_lookup: {table: t, rows: 3000}}]"}, 3000 * 8 * KB),
        ({"plan": "[{index_lookup: {index: i, rows: 3000}}]"}, 6000 * 8 * KB),
        ({"plan": "[{index_lookup: {index: i, rows: 3000, covering: true}}]"}, 3000 * 8 * KB),
        ({"plan": "[{index_range_scan: {index: i, selectivity: 10%, covering: true}}]"}, INDEX_BYTES / 10),
        ({"plan": "[{index_range_scan: {index: i, selectivity: 1%}}]"}, INDEX_BYTES / 100 + 1e5 * 8 * KB),
        ({"plan": "[{index_range_scan: i}]", "indexes__i__clustering": 1}, INDEX_BYTES + GB),
        ({"plan": "[{scan: u}, {nested_loops: i}]"}, 10 * MB + 2e5 * 8 * KB),
        (
            {
                "plan": "[{index_lookup: {table: t, rows: 100}}, {not_in: {table: u, selectivity: 50%}}]",
                "parameters__always_anti_join": "nested_loops",
            },
            100 * 8 * KB + 100 * 0.75 * 10 * MB,
        ),
    ],
)
def test_bytes_that_are_read(settings, read_bytes):
    assert only(run(INDEXED, **settings)).read_bytes == approx(read_bytes, rel=0.01)


@pytest.mark.parametrize(
    ("settings", "second_bytes"),
    [
        ({}, GB),
        ({"tables__t__cache": True}, 0),
        ({"tables__t__cache": True, "parameters__db_cache_size": "900M"}, GB),
        ({"parameters__db_cache_size": "60G"}, 0),
        ({"parameters__parallel_degree_policy": "auto"}, 0),
        ({"parameters": "{parallel_degree_policy: auto, db_cache_size: 1G}"}, GB),
        (
            {
                "parameters": "{parallel_degree_policy: auto, db_cache_size: 1G}",
                "hardware": "{architecture: cluster, nodes: 2}",
            },
            0,
        ),
    ],
)
def test_a_second_scan_reads_again_unless_the_table_stays_cached(settings, second_bytes):
    result = run(case(ROWS, parameters__db_cache_size="2G", workload__w="{statement: q, repeat: 2}"), **settings)
    assert [execution.read_bytes for execution in result.executions] == approx([GB, second_bytes])


def test_lookups_miss_the_share_of_a_table_that_the_cache_cannot_hold():
    result = run(parameters__db_cache_size="256M", plan="[{index_lookup: {table: t, rows: 1M}}]")
    assert only(result).read_bytes == approx(0.75e6 * 8 * KB, rel=0.01)


@pytest.mark.parametrize(
    ("step", "users", "redo", "undo"),
    [
        ("create_table", 1e7, 1e7, 0),
        ("{create_table: {unrecoverable: true}}", 1e7, 0, 0),
        ("{insert: {table: u, parallel: true}}", 1e7, 1e7, 0),
        ("{insert: {table: u, parallel: true, unrecoverable: true}}", 1e7, 0, 0),
        ("{insert: {table: u, direct: false}}", 1e7, 3e7, 1e7),
        ("{update: u}", 10 * MB, 3e7, 2e7),
        ("{delete: u}", 10 * MB, 3e7, 2e7),
    ],
)
def test_what_a_change_to_every_row_writes(step, users, redo, undo):
    """Through the cache, a row adds 200 bytes to its redo and 100 to its undo."""
    result = run(ROWS, plan=f"[{{scan: u}}, {step}]")
    assert written(result) == approx({"users": users, "redo": redo, "undo": undo}, rel=0.001)


def test_a_compressed_table_takes_more_cpu_and_fewer_writes():
    plain, packed = (
        run(ROWS, plan="[{scan: t}, {insert: {table: u, direct: true}}]", tables__u__compression=ratio)
        for ratio in (1, 4)
    )
    assert written(packed)["users"] == approx(written(plain)["users"] / 4)
    assert only(packed).cpu_s > only(plain).cpu_s + 5


@pytest.mark.parametrize(
    ("settings", "servers", "read_bytes", "index_bytes"),
    [
        ({}, 8, GB, INDEX_BYTES),
        ({"plan__0__scan": "{table: null, index: i}"}, 8, INDEX_BYTES, INDEX_BYTES),
        ({"indexes__i__local": True}, 4, GB, INDEX_BYTES),
        ({"indexes__i": "{kind: bitmap, distinct_keys: 4}"}, 8, GB, 1e7 * 4 / 8 / 0.9),
    ],
)
def test_index_builds(settings, servers, read_bytes, index_bytes):
    result = run(case(INDEXED, plan="[{scan: t}, {create_index: i}]"), **settings)
    assert (only(result).servers, only(result).read_bytes) == (servers, approx(read_bytes))
    assert written(result)["users"] == approx(index_bytes, rel=0.001)


@pytest.mark.parametrize(("dop", "direct", "maintains"), [(4, True, False), (1, True, True), (4, False, True)])
def test_loaders_take_no_servers_and_in_parallel_direct_mode_skip_indexes(dop, direct, maintains):
    execution = only(run(INDEXED, dop=dop, plan=[{"load": {"table": "t", "size": "10M", "direct": direct}}]))
    assert (execution.dop, execution.servers, execution.rows) == (dop, 0, approx(10 * MB / 100))
    assert (execution.read_bytes > 0) == maintains


def test_recovery_gains_from_servers_most_without_asynchronous_io():
    recovery = case(ROWS, release="7.3", parameters=None, storage__data=f"{{disks: 8, disk: {SPINDLE}}}")
    recovery = case(recovery, plan="[{recover: {redo: 3M}}]", parameters__parallel_max_servers=16)

    def gain(asynchronous):
        serial, parallel = (run(recovery, dop=dop, parameters__disk_asynch_io=asynchronous) for dop in (1, 16))
        assert written(parallel)["users"] == approx(3 * MB / 300 * 2 * KB)  # a block for each change
        return serial.elapsed_s / parallel.elapsed_s

    assert gain(False) > 4
    assert gain(True) < gain(False) / 2


def test_every_group_comes_out_though_one_server_gets_all_the_rows():
    plan = "[{scan: t}, {group_by: {groups: 500, pushdown: false, skew: {hot_key_share: 100%}}}]"
    assert only(run(plan=plan, dop=4)).rows == pytest.approx(500)


def test_an_empty_range_on_a_machine_that_pages():
    plan = "[{index_range_scan: {index: i, selectivity: 0}}]"
    assert only(run(plan=plan, indexes__i="{table: t}", hardware__memory="1M")).status == "done"
