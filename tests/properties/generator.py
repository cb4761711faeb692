"""Seeded random scenarios that between them set every key that a simulation reads, to extremes too."""

from pqsim.spec.scenario import Scenario
from tests.properties import databases, machines
from tests.properties.costs import costs
from tests.properties.dice import Dice
from tests.properties.plans import Plans


def random_scenario(seed, is_large=False):
    """A small one is quick to run exactly. A large one has up to terabytes and hours, and must be sampled."""
    dice = Dice(seed)
    unit_bytes = dice.pick(2**11, 2**13, 2**15) * (1 if dice.old else 8) * (dice.pick(100, 10**5) if is_large else 1)
    machine = machines.hardware(dice)
    database = databases.database(dice, machine, unit_bytes)
    plans = Plans(dice, database["tables"], unit_bytes)
    statements = {name: plans.statement() for name in "qr"[: dice.pick(1, 1, 2)]}
    workload = _batches(dice, list(statements), machine["nodes"])
    workload |= _crowds(dice, is_large) if workload else {}
    statements["lookup"] = {"plan": [{"index_lookup": {"index": "big_key", "rows": dice.pick(1, 3)}}]}
    kinds = ["cpu", "disk", "controller", "adapter", "interconnect"]
    return Scenario.model_validate(
        {
            "hardware": machine,
            "database": database,
            "statements": statements,
            "workload": workload,
            "failures": machines.failures(dice, machine),
            "costs": costs(dice),
            "max_utilization": dice.rare(**{kind: [0, "70%"] for kind in kinds}),
        }
    )


def _batches(dice, statements, nodes):
    jobs = {}
    for number in range(dice.pick(0, 1, 1, 2)):
        job = dice.pick(*({"statement": name} for name in statements), {"mix": dict.fromkeys(statements, 1)})
        job |= dice.pick(
            {"sessions": dice.pick(1, 2, 3)},
            {"repeat": 2, **dice.some(start=["5 s", "23:59"])},
            {"sessions": 2, "think_time": "5 s", "duration": "5 s"},
            {"arrivals": "10/s", "repeat": 3},
            {"arrivals": "1/min", "window": "00:01-00:03"},
        )
        target = dice.some(mean=["0 s", "1 s"], p50=["1 s"], p95=["1 s"], p99=["1 h"], throughput=["1/s"])
        job |= dice.some(parameters=[databases.session_parameters(dice)], nodes=[[nodes - 1]], deadline=["0 s", "10 s"])
        job |= dice.some(hold_cursor=["1 s"], retry=[{"after": "1 s", "times": 2}], target=[target])
        job |= dice.some(after=[list(jobs)[-1:]], temp_tablespace=["other"])
        job |= dice.some(since=11, force_parallel=[3, "default"], consumer_group=["batch", "online"])
        if job.get("after") and job.get("deadline") == "10 s":
            job["deadline"] = "24 h"  # not over before the other job starts
        if job.get("repeat") == 2:
            job |= dice.aside(every=["3 s"])
        jobs[f"job{number}"] = job
    return jobs


def _crowds(dice, is_large):
    """Many short calls, some more than the machine can take, and background load."""
    calls = [{"arrivals": "2/s", "duration": "10 s"}, {"sessions": 2, "repeat": 10}]
    calls += [{"arrivals": "5000/s", "duration": "0.01 s"}, {"think_time": "0 s", "repeat": 5}]
    if is_large:
        calls += [{"arrivals": "2/s"}, {"sessions": 4, "think_time": "1 s"}, {"sessions": 2, "repeat": 10**5}]
    load = dice.some(odds=0.6, cpu=["30%", "99%"], iops=[3, 100], throughput=["100 kB/s"], tablespace=["other"])
    changes = dice.aside(writes=[2], write_size=["64k"], redo=["20 kB/s"], redo_write_size=["4k"], read_size=["32k"])
    changes |= dice.aside(owner=["sessions", "instance", "container"])
    load = {"background": load | dice.aside(of_cores=[1, 64]) | changes} | ({} if is_large else {"duration": "10 s"})
    return dice.some(odds=0.25, oltp=[{"statement": "lookup"} | each for each in calls], load=[load])
