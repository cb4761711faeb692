"""The DOP that a statement asks for. The machine has 16 CPUs and 4 disks; t is 1G with 10M rows."""

import pytest

from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from tests.model.cases import case

RAC = {"hardware": "{architecture: cluster, nodes: 2}"}
DEFAULT = {"tables__t__degree": "default"}
JOIN = {"plan": "[{scan: t}, {hash_join: {build: [{scan: u}]}}, aggregate]"}
AUTO = {"parameters__parallel_degree_policy": "auto"}
LIMITED = {"parameters__parallel_degree_policy": "limited"}
TEN_SERVERS = {"tables__t": "{size: 20000M, rows: 1M}"}  # 100 s at 200 MB/s
HUGE = {"tables__t": "{size: 10T, rows: 1M}"}
EXADATA = {"database__io_calibration": "{max_mbps: 5511 MB/s, max_pmbps: 400 MB/s}"}


def job(**keys):
    return {"workload__w": {"statement": "q", **keys}}


def cursor(**settings):
    (cursors,) = Site(case(**settings)).cursors.values()
    return cursors["q"]


CASES = {
    "nothing asks": (1, {}),
    "table degree": (4, {"tables__t__degree": 4}),
    "a hint beats the table": (2, {"tables__t__degree": 4, "dop": 2}),
    "the session beats the table": (6, {"tables__t__degree": 4} | job(force_parallel=6)),
    "a hint beats the session": (2, {"dop": 2} | job(force_parallel=6)),
    "the highest degree applies": (8, JOIN | {"tables__t__degree": 2, "tables__u__degree": 8}),
    "a parallel insert sets its query's": (
        8,
        {"plan": "[{scan: t}, {insert: {table: u, parallel: true}}]", "tables__u__degree": 8},
    ),
    "DML is serial until enabled": (1, {"plan": "[{scan: t}, {insert: u}]", "tables__u__degree": 8}),
    "Standard Edition": (1, {"dop": 8, "database__edition": "standard"}),
    "its loaders are sessions of their own": (
        8,
        {"dop": 8, "database__edition": "standard", "plan": "[{load: {table: t, size: 1M}}]"},
    ),
    "auto: a floor of CPU": (16, AUTO | TEN_SERVERS | {"parameters__parallel_min_degree": "CPU"}),
    "auto: a floor above the CPUs": (10, AUTO | TEN_SERVERS | {"parameters__parallel_min_degree": 17}),
    "a serial insert does not": (
        1,
        {"plan": "[{scan: t}, {insert: {table: u, parallel: false}}]", "tables__u__degree": 8},
    ),
    "an index lookup stays serial": (1, {"plan": "[{index_lookup: {table: t}}]", "dop": 4}),
    "default in 19": (16, DEFAULT),
    "default in 11.2, Geist's 32 CPUs": (64, DEFAULT | {"release": "11.2", "cpu__cores": 32}),
    "default in 12.2 on two nodes": (64, DEFAULT | RAC | {"release": "12.2"}),
    "threads count as CPUs": (32, DEFAULT | {"cpu__threads_per_core": 2}),
    "instance caging": (4, DEFAULT | {"parameters__cpu_count": 4}),
    "force local": (16, DEFAULT | RAC | {"parameters__parallel_force_local": True}),
    "a service": (16, DEFAULT | RAC | job(nodes=[1])),
    "7.3 has fewer disks": (4, DEFAULT | {"release": "7.3"}),
    "7.3 has fewer CPUs": (2, DEFAULT | {"release": "7.3", "cpu__cores": 2}),
    "7.2 counts blocks": (5, DEFAULT | {"release": "7.2", "tables__t": "{size: 1000k, rows: 10k}"}),
    "7.2 caps its default": (12, DEFAULT | {"release": "7.2", "parameters__parallel_default_max_scans": 12}),
    "but no other degree": (20, {"release": "7.2", "parameters__parallel_default_max_scans": 12, "dop": 20}),
    "a degree for each instance": (8, RAC | {"release": "7.3", "tables__t": "{degree: 4, instances: default}"}),
    "degree 1 on two instances": (2, RAC | {"release": "7.3", "tables__t": "{degree: 1, instances: 2}"}),
    "auto: one server for 2 GB": (10, AUTO | TEN_SERVERS),
    "auto: below the threshold": (1, AUTO | {"tables__t": "{size: 1900M, rows: 1M, degree: 8}"}),
    "auto: a longer threshold": (1, AUTO | TEN_SERVERS | {"parameters__parallel_min_time_threshold": 101}),
    "auto: 12c counts rows too": (12, AUTO | {"tables__t__rows": "120M"}),
    "auto: 11.2 does not": (1, AUTO | {"tables__t__rows": "120M", "release": "11.2"}),
    "auto: the CPU limit": (32, AUTO | HUGE | RAC),
    "auto: the I/O limit": (13, AUTO | HUGE | EXADATA | {"parameters__parallel_degree_limit": "io"}),
    "auto: a number as limit": (6, AUTO | HUGE | {"parameters__parallel_degree_limit": 6}),
    "auto: the floor": (12, AUTO | TEN_SERVERS | {"parameters__parallel_min_degree": 12}),
    "auto: 11.2.0.3 needs calibration": (3, AUTO | HUGE | {"release": "11.2.0.3", "tables__t__degree": 3}),
    "auto: and has it": (32, AUTO | HUGE | EXADATA | {"release": "11.2.0.3"}),
    "a hint passes the limit": (40, AUTO | {"parameters__parallel_degree_limit": 6, "dop": 40}),
    "the auto hint under manual": (10, TEN_SERVERS | {"dop": "auto"}),
    "the manual hint under auto": (3, AUTO | TEN_SERVERS | {"dop": "manual", "tables__t__degree": 3}),
    "limited keeps a number": (3, LIMITED | TEN_SERVERS | {"tables__t__degree": 3}),
    "limited replaces default": (10, LIMITED | TEN_SERVERS | DEFAULT),
    "a group's limit binds a hint": (
        4,
        {"dop": 16, "consumer_groups__g": "{degree_limit: 4}"} | job(consumer_group="g"),
    ),
    "recovery now": (16, {"plan": "[{recover: {redo: 1M}}]", "parameters__recovery_parallelism": 3}),
    "recovery then": (3, {"plan": "[{recover: {redo: 1M}}]", "parameters__recovery_parallelism": 3, "release": "7.3"}),
}


@pytest.mark.parametrize("name", CASES)
def test_requested_dop(name):
    dop, settings = CASES[name]
    assert cursor(**settings).request.dop == dop


@pytest.mark.parametrize(
    ("plan", "sets"),
    [
        ("[{scan: t}, aggregate]", 1),
        ("[{scan: t}, group_by]", 2),
        ("[{scan: t}, sort]", 2),
        ("[{scan: t}, {hash_join: {build: [{scan: u}]}}, group_by, sort]", 2),
        ("[{scan: t}, {hash_join: {build: [{scan: u}], distribution: partition_wise}}, aggregate]", 1),
        ("[{scan: t}, sort, serial, redistribute, group_by]", 4),
        ("[{load: {table: t, size: 1M}}]", 0),
    ],
)
def test_each_dfo_tree_has_one_or_two_sets(plan, sets):
    assert cursor(plan=plan, dop=4).sets == sets


@pytest.mark.parametrize(
    ("release", "given", "servers"),
    [
        ("12.2", "{sga_target: 1G}", (128, 512, 1280)),
        ("12.2", "{sga_target: 1G, processes: 367}", (128, 352, 352)),
        ("12.2", "{pga_aggregate_target: 1G, parallel_min_servers: 2}", (128, 256, 640)),
        ("11.2", "{}", (0, 128, 320)),
        ("19", "{}", (64, 64, 160)),
    ],
)
def test_the_pools_defaults_on_32_cpus(release, given, servers):
    settings = Site(case(case(parameters=None), release=release, cpu__cores=32, parameters=given)).settings
    assert (settings.min_servers, settings.servers_target, settings.max_servers) == servers


@pytest.mark.parametrize(
    ("release", "settings"),
    [
        ("7.2", JOIN),
        ("7.2", {"parameters__parallel_min_percent": 50}),
        ("7.2", {"tablespaces__users__extents": "temporary"}),
        ("7.2", {"indexes__i": "{table: t, kind: bitmap}"}),
        ("7.1", {"parameters__sort_direct_writes": True}),
        ("7.1", {"plan": "[{scan: t}, {create_table: {unrecoverable: true}}]"}),
        ("7.3", AUTO),
        ("7.3", {"dop": "auto"}),
        ("7.3", {"q__queuing": True}),
        ("7.3", {"consumer_groups__g": {}}),
        ("7.3", {"parameters__pga_aggregate_target": "1G"}),
        ("7.3", {"storage__data__offload": {"cores": 2}}),
        ("7.3", {"tables__t__compression": 3}),
        ("7.3", {"plan": "[{scan: t}, {update: {table: t, parallel: true}}]"}),
        ("7.3", {"plan": "[{scan: t}, serial, redistribute]", "dop": 2}),
        ("7.3", JOIN | {"plan__1__hash_join__bloom_filter": True}),
        ("7.3", job(force_parallel=4)),
        ("11.2", JOIN | {"plan__1__hash_join__distribution": "hybrid"}),
        ("11.2", {"parameters__parallel_degree_policy": "adaptive"}),
        ("11.2", {"parameters__pga_aggregate_limit": "4G"}),
        ("12.2", {"parameters__parallel_min_degree": 2}),
    ],
)
def test_a_release_refuses_what_it_lacks(release, settings):
    with pytest.raises(InputError, match=f"release {release} lacks"):
        cursor(release=release, **settings)
    cursor(release="23", **settings)
