"""Time and memory with ten times as many of something: python benchmarks/growth.py [CASE...]

Each may be at most twelve times as much. Loading, simulating and summing up all count.
"""

import gc
import multiprocessing
import sys
import time
import tracemalloc

from pqsim.model.simulation import simulate
from pqsim.spec.scenario import Scenario

SCAN = {"dop": 4, "plan": [{"scan": "t"}, "aggregate"]}


def scenario(disks=8, table=None, **sections):
    disk = {"capacity": "9 TB", "transfer_rate": "500 MB/s"}
    return {
        "hardware": {"cpu": {"cores": 16}, "storage": {"a": {"disks": disks, "disk": disk}}},
        "database": {"tables": {"t": {"size": "20G", "rows": "20M"} | (table or {})}},
        "statements": {"q": SCAN},
    } | sections


def by_partition(count):
    scan = {"scan": {"table": "t", "granules": "partition"}}
    join = {"hash_join": {"distribution": "partition_wise", "build": [scan]}}
    return scenario(table={"partitions": count}, statements={"q": {"dop": 8, "plan": [scan, join, "aggregate"]}})


def chain(count):
    return {f"j{n}": {"statement": "q", "after": [f"j{n - 1}"] if n else []} for n in range(count)}


def union(count):
    branch = [{"scan": {"table": "t", "serial": True, "passes": 0.001}}]
    return scenario(statements={"q": {"dop": 8, "plan": [{"union_all": {"branches": [branch] * count}}, "aggregate"]}})


def cluster(count):
    data = scenario(statements={"q": SCAN | {"dop": 2 * count}})
    data["hardware"] |= {"architecture": "cluster", "nodes": count}
    return data


def steps(count):
    return scenario(statements={"q": {"dop": 2, "plan": [{"scan": "t"}, *["group_by"] * count]}})


CASES = {
    "partitions": (7000, lambda count: scenario(table={"partitions": count})),
    "partition granules": (2000, by_partition),
    "jobs in turn": (20, lambda count: scenario(workload=chain(count))),
    "jobs at once": (6, lambda count: scenario(workload={f"j{n}": {"statement": "q"} for n in range(count)})),
    "jobs that overlap": (
        6,
        lambda count: scenario(workload={f"j{n}": {"statement": "q", "start": f"{3 * n} s"} for n in range(count)}),
    ),
    "jobs that arrive": (
        6,
        lambda count: scenario(
            workload={f"j{n}": {"statement": "q", "arrivals": "5/h", "duration": "2 h"} for n in range(count)}
        ),
    ),
    "statements": (20, lambda count: scenario(statements={f"q{n}": SCAN for n in range(count)})),
    "statements of a mix": (
        10,
        lambda count: scenario(
            statements={f"q{n}": SCAN for n in range(count)},
            workload={"w": {"mix": {f"q{n}": 1 for n in range(count)}, "repeat": count}},
        ),
    ),
    "sessions": (10, lambda count: scenario(workload={"w": {"statement": "q", "sessions": count}})),
    "disks": (50, lambda count: scenario(disks=count)),
    "many disks": (500, lambda count: scenario(disks=count)),
    "nodes": (6, cluster),
    "branches": (20, union),
    "steps": (9, steps),
}


def cpu_s(data):
    start_s = time.process_time()
    simulate(Scenario.model_validate(data))
    return time.process_time() - start_s


def peak_mib(data):
    """Of what the run itself allocates. Tracing takes time, so this is a run of its own."""
    tracemalloc.start()
    simulate(Scenario.model_validate(data))
    return tracemalloc.get_traced_memory()[1] / 2**20


def warm_up():
    simulate(Scenario.model_validate(scenario()))  # so that no case pays for first use
    gc.freeze()  # nor for a search of the imported modules for cycles


def alone(measure, data):
    """In a process of its own, so that it neither reuses another run's probes nor collects its garbage."""
    with multiprocessing.Pool(1, warm_up) as pool:
        return pool.apply(measure, [data])


if __name__ == "__main__":
    print("| Of what | From | CPU time | Ratio | Peak memory | Ratio |\n|---|--:|--:|--:|--:|--:|")
    for name in sys.argv[1:] or CASES:
        count, make = CASES[name]
        cells = [name, f"{count:,}"]
        for measure, unit in (cpu_s, "s"), (peak_mib, "MiB"):
            small = alone(measure, make(count))
            large = alone(measure, make(10 * count))
            cells += [f"{small:.2f} to {large:.2f} {unit}", f"{large / small:.1f}x"]
        print(f"| {' | '.join(cells)} |", flush=True)
