"""Nothing that is given is ignored in silence, and nothing that is guessed goes unsaid."""

import pytest

from pqsim.model.simulation import sketch
from pqsim.oracle.review.survey import survey
from pqsim.spec.loading import load, override
from tests.model.cases import case, run
from tests.properties.generator import random_scenario

JOIN = "[{scan: t}, {hash_join: {build: [{scan: u}], distribution: broadcast, skew: {zipf: 1}}}]"


@pytest.mark.parametrize(
    ("key", "settings"),
    [
        ("hardware.interconnect", {"hardware__interconnect": "1gbe"}),
        ("hardware.cpu.thread_yield", {"cpu__thread_yield": "10%"}),
        ("hardware.cpu.clock", {"cpu__rating": 5}),
        (
            "hardware.storage.data.controller.cache_latency",
            {"storage__data__controller": "{bandwidth: 1 GB/s, cache_latency: 1 ms}"},
        ),
        ("hardware.storage.spare", {"storage__spare": "{disk: pm893}"}),
        ("hardware.storage.data.controllers", {"storage__data__controllers": 2}),
        ("database.tablespaces.users.stripe_size", {"tablespaces__users": "{striping: oracle, stripe_size: 1M}"}),
        ("database.tablespaces.users.width", {"tablespaces__users__width": 2}),
        ("database.tablespaces.b.temp", {"tablespaces__a": "{temp: true}", "tablespaces__b": "{temp: true}"}),
        ("database.parameters.sort_area_size", {"parameters__sort_area_size": "1M"}),
        ("database.parameters.sort_read_fac", {"parameters__sort_read_fac": 4}),
        ("database.parameters.open_cursors", {"parameters__open_cursors": 300}),
        ("database.parameters.parallel_degree_limit", {"parameters__parallel_degree_limit": 4}),
        ("database.parameters.parallel_servers_target", {"parameters__parallel_servers_target": 4}),
        ("database.parameters.filesystemio_options", {"parameters__filesystemio_options": "setall"}),
        ("database.parameters.parallel_min_servers", {"parameters__parallel_min_servers": 4}),
        ("database.io_calibration", {"database__io_calibration": "{max_pmbps: 1 GB/s}"}),
        ("database.consumer_groups.g", {"consumer_groups__g": "{shares: 2}"}),
        ("statements.q.plan.1.hash_join.skew", {"plan": JOIN}),
        (
            "statements.q.plan.1.delete.unrecoverable",
            {"plan": "[{scan: t}, {delete: {table: t, unrecoverable: true}}]"},
        ),
        ("statements.r", {"statements__r": "{plan: [{scan: t}]}", "workload__w": "{statement: q}"}),
        ("workload.w.retry", {"workload__w": "{statement: q, retry: {times: 2}}"}),
        ("workload.w.force_parallel", {"workload__w": "{statement: q, force_parallel: 2}", "dop": 4}),
    ],
)
def test_an_idle_setting_is_listed(key, settings):
    assert list(survey(case(**settings)).unused) == [key]


def test_a_job_with_manual_work_areas_uses_the_instances_sizes():
    job = "{statement: q, parameters: {workarea_size_policy: manual}}"
    assert not survey(case(parameters__sort_area_size="1M", workload__w=job)).unused


@pytest.mark.parametrize("name", ["smp-1996", "mpp-1996", "cluster-1996", "nvme-server", "rac-cluster"])
def test_the_bundled_machines_give_nothing_idle(name):
    assert not survey(load(name)).unused


@pytest.mark.parametrize(
    ("key", "settings"),
    [
        ("database.release", {"release": "10g"}),
        ("database.tables.t.rows", {"tables__t__rows": None}),
        ("database.parameters.pga_aggregate_target", {"plan": "[{scan: t}, sort]"}),
        ("database.parameters.hash_area_size", {"plan": JOIN, "release": "7.3", "tables__t": "{size: 1M, rows: 100}"}),
        ("database.parameters.parallel_adaptive_multi_user", {"release": "11.2", "dop": 2}),
        ("database.parameters.parallel_degree_limit", {"dop": "auto", "parameters__parallel_min_time_threshold": 0}),
        ("database.parameters.db_block_lru_latches", {"plan": "[{index_lookup: {table: t}}]"}),
        ("database.io_calibration.max_pmbps", {"dop": "auto"}),
        ("database.tablespaces.users.redo", {"plan": "[{scan: t}, create_table]"}),
        ("database.indexes.i.clustering", {"indexes__i": "{table: u}", "plan": "[{index_range_scan: i}]"}),
        ("statements.q.plan.1.group_by.groups", {"plan": "[{scan: t}, group_by]"}),
        ("costs.server_start", {"parameters__parallel_min_servers": None, "dop": 64}),
    ],
)
def test_a_default_that_is_felt_is_listed(key, settings):
    assert key in {assumption.key for assumption in run(**settings).assumed}
    assert key not in {assumption.key for assumption in run().assumed}


def test_the_guesses_of_disks_that_got_no_request_are_not_listed():
    def listed(**settings):
        settings["storage__scratch"] = "{disk: {transfer_rate: 1 GB/s}}"
        result = run(tablespaces__temp="{storage: scratch, temp: true}", **settings)
        return "hardware.storage.scratch.disk.latency" in {each.key for each in result.assumed}

    assert not listed()
    assert listed(plan="[{scan: t}, sort]", parameters__workarea_size_policy="manual")


def test_the_layout_of_a_tablespace_is_listed_only_if_it_is_read_or_written():
    def listed(**settings):
        result = run(tablespaces__users="{striping: asm}", tablespaces__temp="{striping: asm, temp: true}", **settings)
        return {each.key.split(".")[2] for each in result.assumed if each.key.endswith(".stripe_size")}

    assert listed() == {"users"}
    assert listed(plan="[{scan: t}, sort]", parameters__workarea_size_policy="manual") == {"users", "temp"}


def test_a_default_in_kilobytes_says_so():
    # An instance's servers may have half of the PGA target.
    result = run(plan="[{scan: t}, sort]", dop=2, parameters__pga_aggregate_target="4G")
    assumed = {each.key: each.value for each in result.assumed}
    assert assumed["database.parameters._smm_px_max_size"] == f"{2 * 2**20} KB (2 GiB)"


@pytest.mark.parametrize("seed", range(12))
def test_a_result_is_the_same_without_the_settings_that_are_called_unused(seed):
    scenario = random_scenario(seed)
    # On one node `local` changes only the disks' names, but those seed their random streams.
    keys = [key for key in survey(scenario).unused if not key.endswith(".local")]
    assert sketch(override(scenario, dict.fromkeys(keys))).jobs == sketch(scenario).jobs


OTHER_VALUES = {
    **{"db_block_size": "16k", "db_file_multiblock_read_count": 2, "disk_asynch_io": False},
    **{"db_writer_processes": 3, "db_block_lru_latches": 2, "filesystemio_options": "setall"},
    **{"sort_area_size": "3M", "hash_area_size": "3M", "sort_read_fac": 2, "sort_direct_writes": True},
    **{"sort_write_buffers": 4, "sort_write_buffer_size": "16k", "always_anti_join": "hash"},
    **{"parallel_execution_message_size": "4k", "parallel_servers_target": 1, "parallel_force_local": True},
    **{"parallel_degree_limit": 2, "parallel_min_degree": 3, "parallel_min_time_threshold": 0},
    **{"parallel_threads_per_cpu": 2, "parallel_server_idle_time": 0},
}
SMALL_JOIN = "[{scan: t}, {hash_join: {build: [{scan: u}]}}, sort]"


@pytest.mark.parametrize(
    "settings",
    [
        {"dop": 2},
        {"dop": "auto", "plan": SMALL_JOIN},
        {"dop": 2, "plan": SMALL_JOIN, "release": "7.3"},
        {"plan": "[{scan: t}, {hash_join: {build: [{scan: u}]}}]", "parameters__workarea_size_policy": "manual"},
        {"plan": "[{scan: u}, {update: {table: u}}]", "tablespaces__users__files": "cooked"},
    ],
    ids=["scan", "automatic", "oracle7", "manual", "update"],
)
def test_a_parameter_that_moves_a_result_is_listed_as_assumed_and_never_as_unused(settings):
    settings = settings | {"tables__t": "{size: 1M, rows: 5k}", "tables__u": "{size: 200k, rows: 1k}"}
    plain = sketch(case(**settings))
    assumed = {assumption.key for assumption in plain.assumed}
    defaults = survey(case(**settings)).defaults
    moved = []
    for name, value in OTHER_VALUES.items():
        if f"database.parameters.{name}" in defaults:
            changed = case(**settings, **{f"parameters__{name}": value})
            if sketch(changed).elapsed_s != plain.elapsed_s:
                moved.append(f"database.parameters.{name}")
                assert moved[-1] not in survey(changed).unused
    assert moved
    assert [key for key in moved if key not in assumed] == []
