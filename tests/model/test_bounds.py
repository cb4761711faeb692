"""Cases worked by hand, in which one resource sets the time. Everything that they do not name is left to default."""

import pytest
import yaml

from pqsim.model.simulation import simulate
from pqsim.spec.scenario import Scenario
from tests.model.cases import GB, MB, case
from tests.round_costs import ROUND_COSTS_YAML

OLD = "{capacity: 4 GB, rpm: 7200, average_seek: 9 ms, transfer_rate: 7 MB/s}"
NEW = "{capacity: 600 GB, rpm: 15000, average_seek: 3.5 ms, transfer_rate: 180 MB/s}"
FLASH = "{capacity: 2 TB, latency: 90 us, iops: 400k, transfer_rate: 2 GB/s}"
SLOW_FLASH = "{capacity: 2 TB, latency: 100 us, transfer_rate: 100 MB/s}"


def machine(release, disks, disk, size, dop, **settings):
    text = f"""
    hardware:
      cpu: {{cores: 8, clock: {"200 MHz" if release < 8 else "2.5 GHz"}}}
      storage: {{data: {{disks: {disks}, disk: {disk}}}}}
    database:
      release: "{release}"
      parameters: {{parallel_max_servers: 64}}
      tablespaces: {{users: {{}}}}
      tables: {{t: {{size: {size}, rows: {size // 200}}}, u: {{size: 1M, rows: 5000}}}}
    statements: {{q: {{dop: {dop}, plan: [{{scan: t}}, aggregate]}}}}
    """
    return case(Scenario.model_validate(yaml.safe_load(text + ROUND_COSTS_YAML)), **settings)


def striped(striping):
    return {"tablespaces__users__striping": striping}


def buses(count, rate):
    return {"storage__data__controllers": count, "storage__data__controller": {"bandwidth": rate}}


def burning(seconds, **more):
    return {"plan__0__scan__cpu_time": f"{seconds} s", **more}


def cluster(nodes, link, architecture="cluster", distribution="hash"):
    join = f"{{hash_join: {{build: [{{scan: u}}], distribution: {distribution}}}}}"
    return {
        "hardware": {"architecture": architecture, "nodes": nodes, "interconnect": {"bandwidth": link}},
        "plan": f"[{{scan: {{table: t, row_size: 100}}}}, {join}, aggregate]",
    }


def crossing_s(size_bytes, nodes, bytes_per_s):
    """Each node sends (n - 1)/n of its nth of the rows, which are cut to half their size."""
    return (size_bytes / 2 + MB) / nodes * (nodes - 1) / nodes / bytes_per_s


S, L = 200 * MB, 2 * GB
CASES = {
    "one old disk": ("disk", S / 7e6, (7.3, 1, OLD, S, 1), {}),
    "one new disk": ("disk", L / 180e6, (19, 1, NEW, L, 1), {}),
    "a datafile for each old scanner": ("disk", 2 * S / 28e6, (7.3, 4, OLD, 2 * S, 4), striped("oracle")),
    "a datafile for each new scanner": ("disk", 4 * L / 720e6, (19, 4, NEW, 4 * L, 4), striped("oracle")),
    "unstriped flash": ("disk", L / 1e8, (19, 4, SLOW_FLASH, L, 8), striped("none")),
    **{
        f"flash, {striping}": ("disk", L / 4e8, (19, 4, SLOW_FLASH, L, 8), striped(striping))
        for striping in ("oracle", "os", "both", "asm")
    },
    "flash with a busy CPU": ("disk", L / 4e8, (19, 4, SLOW_FLASH, L, 8), burning(0.7 * 8 * L / 4e8)),
    "flash short of IOPS": ("disk", 2048 / 400, (19, 4, SLOW_FLASH, L, 8), {"storage__data__disk__iops": 100}),
    "each node's own disks": (
        *("disk", 2 * S / 28e6, (7.3, 1, OLD, 2 * S, 4)),
        {"hardware": {"architecture": "mpp", "nodes": 4}, **striped("oracle")},
    ),
    "an old bus": ("controller", S / 10e6, (7.3, 8, OLD, S, 8), buses(1, "10 MB/s")),
    "two old buses": ("controller", S / 10e6, (7.3, 8, OLD, S, 8), buses(2, "5 MB/s") | striped("oracle")),
    "a bus before new disks": ("controller", L / 4e8, (19, 16, NEW, L, 16), buses(2, "200 MB/s")),
    "a bus before flash": ("controller", L / 4e8, (19, 4, FLASH, L, 4), buses(1, "400 MB/s")),
    "a bus, serially": ("controller", L / 2e8, (19, 4, FLASH, L, 1), buses(1, "200 MB/s")),
    "a bus with a busy CPU": ("controller", L / 2e8, (19, 4, FLASH, L, 8), buses(1, "200 MB/s") | burning(60)),
    "a bus that nodes share": (
        *("controller", L / 2e8, (19, 4, FLASH, L, 8)),
        buses(1, "200 MB/s") | {"hardware": {"architecture": "cluster", "nodes": 2}},
    ),
    "an old adapter": ("adapter", S / 10e6, (7.3, 8, OLD, S, 8), {"hardware__adapter": "fast-scsi"}),
    "an adapter on each node": (
        *("adapter", 2 * L / 8e8, (19, 4, FLASH, 2 * L, 8)),
        {"hardware": {"architecture": "cluster", "nodes": 2, "adapter": "fc-4g"}},
    ),
    "one core": ("cpu", 100, (19, 4, FLASH, L, 1), burning(100)),
    "half the cores": ("cpu", 25, (19, 4, FLASH, L, 4), burning(100)),
    "every core": ("cpu", 25, (19, 4, FLASH, L, 8), burning(200)),
    "more servers than cores": ("cpu", 25, (19, 4, FLASH, L, 32), burning(200)),
    "two cores": ("cpu", 50, (11.2, 4, FLASH, L, 4), burning(100, cpu__cores=2)),
    "cores before busy disks": ("cpu", 4 * L / 720e6 / 0.6, (19, 4, NEW, 4 * L, 4), burning(80, **striped("oracle"))),
    "cores before striped disks": ("cpu", 25, (19, 16, NEW, 2 * L, 8), burning(200)),
    "old cores": ("cpu", 100, (7.3, 8, OLD, S, 8), burning(800)),
    "old cores, reading synchronously": ("cpu", 100, (7.1, 8, OLD, S, 8), burning(800)),
    "four sessions": ("cpu", 50, (19, 4, FLASH, L, 4), burning(100, workload__w={"statement": "q", "sessions": 4})),
    "two nodes' cores": ("cpu", 25, (19, 4, FLASH, L, 16), burning(400, hardware={"architecture": "mpp", "nodes": 2})),
    "two nodes' link": ("interconnect", crossing_s(L, 2, 12.5e6), (19, 4, FLASH, L, 8), cluster(2, "100 Mbit/s")),
    "four nodes' links": ("interconnect", crossing_s(L, 4, 12.5e6), (19, 4, FLASH, L, 16), cluster(4, "100 Mbit/s")),
    "a server on each node": ("interconnect", crossing_s(L, 4, 1e7), (19, 4, FLASH, L, 4), cluster(4, "10 MB/s")),
    "an old switch": (
        *("interconnect", crossing_s(S, 4, 5e5), (7.3, 2, OLD, S, 8)),
        cluster(4, "0.5 MB/s", "mpp") | striped("oracle") | {"parameters__hash_area_size": "1M"},
    ),
}


@pytest.mark.parametrize("exact", [False, True], ids=["default", "exact"])
@pytest.mark.parametrize("name", CASES)
def test_elapsed_time_is_just_above_the_bound(name, exact):
    bottleneck, bound_s, basics, settings = CASES[name]
    result = simulate(machine(*basics, **settings), exact=exact)
    assert 1 <= result.elapsed_s / bound_s <= 1.2
    assert result.bottleneck == bottleneck


def test_a_rare_wait_does_not_take_the_blame_for_cpu_work():
    """The disks are 75% busy, so a scanner does sometimes catch up with its read-ahead."""
    result = simulate(machine(19, 6, FLASH, 200 * GB, 8, **burning(8 * 200 * GB / 12e9 / 0.75)))
    assert result.bottleneck == "cpu"
    assert result.headroom.kind == "disk"
    assert result.headroom.speedup == pytest.approx(1 / 0.75, rel=0.1)
