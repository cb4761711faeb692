"""Time and memory with ten times as many of something: python benchmarks/growth.py [CASE...]

Each may be at most twelve times as much. Loading, simulating and summing up all count.
"""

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


def steps(count):
    return scenario(statements={"q": {"dop": 2, "plan": [{"scan": "t"}, *["group_by"] * count]}})


CASES = {
    "partitions": (7000, lambda count: scenario(table={"partitions": count})),
    "partition granules": (2000, by_partition),
    "jobs in turn": (20, lambda count: scenario(workload=chain(count))),
    "jobs at once": (6, lambda count: scenario(workload={f"j{n}": {"statement": "q"} for n in range(count)})),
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
    "branches": (20, union),
    "steps": (9, steps),
}


def cost(data):
    """CPU seconds, and then peak bytes in a second run, since tracing them takes time."""
    start_s = time.process_time()
    simulate(Scenario.model_validate(data))
    cpu_s = time.process_time() - start_s
    tracemalloc.start()
    simulate(Scenario.model_validate(data))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return cpu_s, peak_bytes


if __name__ == "__main__":
    simulate(Scenario.model_validate(scenario()))  # so that no case pays for the imports
    for name in sys.argv[1:] or CASES:
        count, make = CASES[name]
        small_s, small_bytes = cost(make(count))
        large_s, large_bytes = cost(make(10 * count))
        ratios = f"time {large_s / small_s:4.1f}x, memory {large_bytes / small_bytes:4.1f}x"
        print(f"{name:20} {count:5} in {small_s:5.2f} s, {10 * count:6} in {large_s:5.2f} s: {ratios}", flush=True)
