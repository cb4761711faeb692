"""Seeded random scenarios, sized so that an exact run takes seconds."""

import math
from random import Random

from pqsim.spec.scenario import Scenario

ERAS = {
    "1996": {
        "releases": ["7.1", "7.2", "7.3", "7.3"],
        "capacity_gb": 9,
        "disk": {"rpm": 7200, "average_seek": "9 ms", "transfer_rate": "7 MB/s"},
        "controller_mb_per_s": [10, 20, 40],
        "link": ["10 MB/s", "40 MB/s"],
        "clock": "200 MHz",
        "read_bytes": 2**16,
    },
    "2010": {
        "releases": ["11.2", "12.2", "19"],
        "capacity_gb": 600,
        "disk": {"rpm": 15000, "average_seek": "3.5 ms", "transfer_rate": "160 MB/s"},
        "controller_mb_per_s": [400, 800, 1600],
        "link": ["1 Gbit/s", "10 Gbit/s"],
        "clock": "2.6 GHz",
        "read_bytes": 2**20,
    },
    "flash": {
        "releases": ["19", "23"],
        "capacity_gb": 2000,
        "disk": {"latency": "90 us", "iops": "400k", "transfer_rate": "2 GB/s"},
        "controller_mb_per_s": [1600, 3200, 12000],
        "link": ["10 Gbit/s", "100 Gbit/s"],
        "clock": "3 GHz",
        "read_bytes": 2**20,
    },
}


def statement_scenario(seed, scale=1):
    """One scan, sort, group by or join, run by one to three sessions."""
    return Scenario.model_validate(_statement(Random(seed), scale))


def mixed_scenario(seed, scale=1):
    """The same, with OLTP and short queries beside it."""
    rng = Random(f"mixed {seed}")
    scenario = _statement(rng, scale)
    disks, tables = scenario["hardware"]["storage"]["data"], scenario["database"]["tables"]
    old = scenario["database"]["release"].startswith("7")
    # Roughly how long the large statement takes, so that the others run a few hundred or thousand times beside it.
    bytes_per_s = 10e6 if old else 500e6 if "rpm" in disks["disk"] else 3e9
    long_s = tables["facts"]["size"] / bytes_per_s
    tables["orders"] = {"size": tables["facts"]["size"] // 4}
    tables["recent"] = {"size": rng.choice([50, 100, 200]) * (2**16 if old else 2**20)}
    scenario["statements"] |= {
        "lookup": {"plan": [{"index_lookup": {"table": "orders", "rows": rng.choice([1, 3, 5])}}]},
        "short": {"dop": rng.choice([1, 2, 4]), "plan": [{"scan": "recent"}, "aggregate"]},
    }
    calls_per_s = min(scale * rng.uniform(1000, 5000) / long_s, 8 if old else 20 if "rpm" in disks["disk"] else 2000)
    closed = {"sessions": (sessions := rng.choice([4, 16])), "think_time": f"{sessions / calls_per_s} s"}
    scenario["workload"]["oltp"] = {"statement": "lookup"} | rng.choice([{"arrivals": f"{calls_per_s}/s"}, closed])
    if rng.random() < 0.7:
        pause = f"{long_s / scale / rng.uniform(20, 100)} s"
        scenario["workload"]["short"] = {"statement": "short", "sessions": rng.choice([1, 2]), "think_time": pause}
    return Scenario.model_validate(scenario)


def layout_scenario(seed, scale=1):
    """A scan of spinning disks, in the round numbers that people type. Those line granules up with stripes."""
    rng = Random(f"layout {seed}")
    return _layout(rng, ERAS[rng.choice(["1996", "2010"])], scale)


def volume_scenario(seed, scale=1):
    """The same on SSDs or cloud volumes, which have no rotation to shake scans out of step."""
    rng = Random(f"volume {seed}")
    disks = [
        {"latency": "1 ms", "iops": 3000, "transfer_rate": "125 MB/s"},
        {"latency": "100 us", "iops": "90k", "transfer_rate": "500 MB/s"},
    ]
    return _layout(rng, ERAS["flash"] | {"disk": rng.choice(disks)}, scale)


def workload_scenario(seed, scale=1):
    """One to three jobs of thousands of short executions, in every shape of load, from near idle to near full."""
    rng = Random(f"workload {seed}")
    scenario = {
        "hardware": {
            "cpu": {"cores": rng.choice([4, 8, 16]), "clock": "2.6 GHz"},
            "storage": {"data": _storage(rng, ERAS[rng.choice(["2010", "flash"])], [12, 24], 1)},
        },
        "database": {
            "parameters": {"parallel_max_servers": rng.choice([8, 64]), "parallel_adaptive_multi_user": False},
            "tables": {"orders": {"size": "100G"}, "recent": {"size": "40M"}},
        },
        "statements": {
            "call": {"plan": [{"index_lookup": {"table": "orders", "rows": 2, "cpu_time": "40 ms"}}]},
            "report": {"dop": 4, "plan": [{"scan": {"table": "recent", "cpu_time": "0.4 s"}}, "aggregate"]},
        },
        "workload": {},
        "max_utilization": {"cpu": 1},
    }
    if rng.random() < 0.3:
        scenario["database"]["parameters"] |= {"parallel_degree_policy": "auto", "parallel_servers_target": 8}
    jobs, load = rng.choice([1, 2, 3]), rng.choice([0.03, 0.3, 0.6, 0.8])
    for number in range(jobs):
        what, cpu_s = rng.choice(
            [({"statement": "call"}, 0.04), ({"statement": "report"}, 0.4), ({"mix": {"call": 9, "report": 1}}, 0.08)]
        )
        per_s = rng.uniform(0.5, 1) * load * scenario["hardware"]["cpu"]["cores"] / jobs / cpu_s
        count, sessions = round(scale * _log_uniform(rng, 200, 1000) / cpu_s), rng.choice([4, 40, 400])
        thinking = {"sessions": sessions, "think_time": f"{sessions / per_s} s"}
        timed = {"duration": f"{count / per_s} s"}
        shapes = [
            {"arrivals": f"{per_s}/s"} | timed,
            {"arrivals": f"{per_s}/s", "repeat": count},
            thinking | timed,
            thinking | {"repeat": math.ceil(count / sessions)},
            {"sessions": 2, "repeat": count // 2},
        ]
        start = {"start": f"{rng.choice([0, 0, 0.5]) * count / per_s} s"}
        scenario["workload"][f"job{number}"] = what | rng.choice(shapes) | start | {"target": {"throughput": "1/d"}}
    return Scenario.model_validate(scenario)


def feature_scenario(seed, scale=1):
    """A night of two to four jobs, with loads, lookups, partitions, failures, caps and other load drawn together."""
    rng = Random(f"features {seed}")
    scenario = _statement(rng, scale / 2)
    hardware, database = scenario["hardware"], scenario["database"]
    data, facts = hardware["storage"]["data"], database["tables"]["facts"]
    is_old = database["release"].startswith("7")
    read_bytes = 2**16 if is_old else 2**20
    long_s = facts["size"] / (10e6 if is_old else 500e6)
    if not is_old:
        facts["partitions"] = rng.choice([1, 7, 400])
        database["parameters"]["sga_target"] = rng.choice(["1G", "8G"])
    database["tables"] |= {"stage": {"size": rng.choice([300, 2000]) * read_bytes}, "keys": {"size": 500 * read_bytes}}
    database["indexes"] = {"keys_pk": {"table": "keys"}, "stage_pk": {"table": "stage"}}
    rows = facts["rows"]
    plans = [
        [{"scan": "stage"}, {"create_table": {}}],
        [{"scan": "stage"}, {"insert": {"table": "facts"}}],
        [{"scan": "stage"}, {"create_index": {"index": "stage_pk"}}],
        [
            {"scan": {"table": "facts", "selectivity": 20_000 / rows}},
            {"nested_loops": {"index": "keys_pk"}},
            "aggregate",
        ],
        [{"scan": {"table": "facts", "selectivity": 0.02, "clustered": True}}, {"group_by": {"groups": 10**5}}],
        [{"scan": {"table": "facts", "granules": "block" if is_old else "partition"}}, "aggregate"],
        [{"scan": "stage"}, "sort"],
    ]
    for number, plan in enumerate(rng.sample(plans, rng.choice([1, 2, 3]))):
        scenario["statements"][f"s{number}"] = {"dop": rng.choice([1, 4, 8]), "plan": plan}
        when = rng.choice([{}, {"start": f"{long_s * rng.random() / 3} s"}, {"after": "large"}])
        scenario["workload"][f"s{number}"] = {"statement": f"s{number}", "repeat": rng.choice([1, 1, 2])} | when
    if rng.random() < 0.3:
        scenario["workload"]["other"] = {"background": {"cpu": rng.choice([0, 0.3]), "iops": rng.choice([0, 5, 40])}}
    if rng.random() < 0.2:
        hardware["cpu"]["other_load"] = 0.25
    if hardware["architecture"] != "mpp" and rng.random() < 0.3:
        if rng.random() < 0.5:
            scenario["failures"] = {"slow_disks": ["data.disk1"]}
        else:
            database["tablespaces"]["users"] |= {"striping": "os", "redundancy": rng.choice(["mirror", "raid5"])}
            database["tablespaces"]["temp"]["storage"] = "scratch"
            scenario["failures"] = {"failed_disks": ["data.disk1"], "rebuild": rng.random() < 0.5}
    elif "rpm" not in data["disk"] and rng.random() < 0.6:
        burst = {"rate": "250 MB/s", "duration": f"{long_s * rng.choice([0.05, 0.2])} s"}
        data["disk"] |= {"latency": "1 ms", "iops": 3000, "transfer_rate": "60 MB/s", "burst": burst}
    return Scenario.model_validate(scenario)


def day_scenario(seed, scale=1):
    """Some 1,000 scans, joins and sorts by 10 to 60 users, at any load, perhaps with lookups and a bulk load."""
    rng = Random(f"day {seed}")
    name = rng.choice(["2010", "flash", "flash"])
    disks = rng.choice([12, 24] if name == "2010" else [2, 4, 8])
    cores = rng.choice([4, 8, 16, 32])
    sizes_mb = {"small": rng.choice([100, 300]), "medium": rng.choice([500, 1000]), "lookup": 20, "stage": 4000}
    dop = rng.choice([2, 4, 8])
    join = {"hash_join": {"build": [{"scan": "lookup"}], "distribution": rng.choice(["hash", "broadcast"])}}
    cpu_s_per_mb = rng.choice([0.002, 0.01])

    def scan(table, kept):
        return {"scan": {"table": table, "selectivity": kept, "cpu_time": f"{sizes_mb[table] * cpu_s_per_mb} s"}}

    statements = {
        "glance": {"dop": dop, "plan": [scan("small", 0.1), {"group_by": {"groups": 500}}]},
        "join": {"dop": dop, "plan": [scan("medium", 0.1), join, "aggregate"]},
        "listing": {"dop": rng.choice([1, dop]), "plan": [scan("medium", 0.02), "sort"]},
        "load": {"dop": 8, "plan": [{"scan": "stage"}, {"create_table": {}}]},
        "call": {"plan": [{"index_lookup": {"table": "orders", "rows": 3}}]},
    }
    mix = {"glance": 6, "join": 3, "listing": 1} | ({"call": 20} if rng.random() < 0.25 else {})
    mean_mb = (6 * sizes_mb["small"] + 4 * sizes_mb["medium"]) / 10
    # Roughly, from the busier of the disks and the CPUs.
    most_per_s = min(disks * (70 if name == "2010" else 1900) / mean_mb, cores / (mean_mb * (cpu_s_per_mb + 0.001)))
    long_per_s = rng.choice([0.2, 0.5, 0.7, 1.0]) * most_per_s
    per_s = long_per_s * sum(mix.values()) / 10
    sessions = rng.choice([10, 40, 60])
    length = f"{scale * 1000 / long_per_s} s"
    users = {"sessions": sessions, "think_time": f"{sessions / per_s} s"}
    if long_per_s < 0.6 * most_per_s and rng.random() < 0.4:
        users = {"arrivals": f"{per_s}/s"}
    workload = {"users": {"mix": mix, "duration": length} | users}
    if rng.random() < 0.4:
        workload["load"] = {"statement": "load", "start": f"{300 / long_per_s} s"}
    if rng.random() < 0.3:
        workload["oltp"] = {"statement": "call", "arrivals": f"{5 * long_per_s}/s", "duration": length}
    parameters = {"pga_aggregate_target": rng.choice(["500M", "8G"]), "parallel_max_servers": rng.choice([48, 256])}
    if rng.random() < 0.4:
        parameters |= {"parallel_degree_policy": "auto", "parallel_servers_target": 32}
    storage = {"disks": disks, "disk": ERAS[name]["disk"] | {"capacity": "2000 GB"}}
    return Scenario.model_validate(
        {
            "hardware": {"cpu": {"cores": cores, "threads_per_core": rng.choice([1, 2])}, "storage": {"data": storage}},
            "database": {
                "parameters": parameters | {"sga_target": "512M"},
                "tables": {table: {"size": f"{size_mb}M"} for table, size_mb in sizes_mb.items()}
                | {"orders": {"size": "50G"}},
            },
            "statements": statements,
            "workload": workload,
        }
    )


def _layout(rng, era, scale):
    read_bytes, sessions = era["read_bytes"], rng.choice([1, 1, 1, 2, 4, 12])
    size_bytes = scale * read_bytes * rng.choice([65_536, 102_400, 131_072]) // min(sessions, 4)
    scenario = {
        "hardware": {
            "cpu": {"cores": rng.choice([8, 32]), "clock": era["clock"]},
            "memory": "256G",
            "storage": {"data": _storage(rng, era, [4, 8, 12, 16, 32, 64], 2 * scale) | {"controllers": 4}},
        },
        "database": {
            "release": era["releases"][-1],
            "parameters": {"db_block_size": "8k", "parallel_max_servers": 512},
            "tablespaces": {
                "users": {
                    "striping": rng.choice(["os", "os", "asm", "both", "oracle"]),
                    "stripe_size": read_bytes * rng.choice([1, 1, 2, 4, 8, 16, 64]),
                }
            },
            "tables": {"facts": {"size": size_bytes}},
        },
        "statements": {"large": {"dop": rng.choice([2, 4, 8, 16, 32]), "plan": [{"scan": "facts"}, "aggregate"]}},
        "workload": {"large": {"statement": "large", "sessions": sessions}},
    }
    return Scenario.model_validate(scenario)


def _statement(rng, scale):
    era = ERAS[rng.choice(["1996", "1996", "2010", "2010", "flash"])]
    release, read_bytes = rng.choice(era["releases"]), era["read_bytes"]
    architecture = rng.choice(["smp", "smp", "smp", "cluster", "mpp"])
    nodes = 1 if architecture == "smp" else rng.choice([2, 3, 4])
    dop, sessions = rng.choice([1, 2, 3, 4, 6, 8, 12, 16, 24, 32]), rng.choice([1, 1, 1, 2, 3])
    kind = rng.choice(["scan", "scan", "sort", "group", "join"])
    reads = scale * _log_uniform(rng, 50_000, 250_000) / sessions / (1 if kind == "scan" else 2)
    size_bytes, kept = int(reads * read_bytes), rng.choice([0.05, 0.1, 0.25])
    scan = {"scan": {"table": "facts", "selectivity": kept}}
    join = {"build": [{"scan": "dimension"}], "distribution": rng.choice(["hash", "hash", "broadcast"])}
    join["skew"] = {"hot_key_share": rng.choice([0, 0, 0.3])}
    plans = {
        "scan": [{"scan": "facts"}, "aggregate"],
        "sort": [scan, "sort"],
        "group": [scan, {"group_by": {"groups": rng.choice([100, 10_000, 10**6])}}],
        "join": [scan, {"merge_join" if release in ("7.1", "7.2") else "hash_join": join}, "aggregate"],
    }
    if release.startswith("7"):
        parameters = {"db_block_size": "8k", "sort_area_size": rng.choice(["1M", "2M", "8M", "32M"])}
        parameters |= {"sort_direct_writes": rng.random() < 0.8} if release != "7.1" else {}
    else:
        parameters = {"pga_aggregate_target": rng.choice(["500M", "2G", "16G"]), "parallel_adaptive_multi_user": False}
    return {
        "hardware": {
            "architecture": architecture,
            "nodes": nodes,
            "cpu": {"cores": rng.choice([2, 4, 8, 16]), "threads_per_core": rng.choice([1, 2]), "clock": era["clock"]},
            "memory": "256G",
            **({"interconnect": {"bandwidth": rng.choice(era["link"])}} if nodes > 1 else {}),
            "storage": {
                "data": _storage(rng, era, [4, 6, 8, 12, 16, 24], scale),
                "scratch": _storage(rng, era, [4, 6, 8], scale),
            },
        },
        "database": {
            "release": release,
            "parameters": parameters | {"parallel_max_servers": 256},
            "tablespaces": {
                "users": _tablespace(rng, "data", read_bytes),
                "temp": _tablespace(rng, rng.choice(["scratch", "scratch", "data"]), read_bytes) | {"temp": True},
            },
            "tables": {
                "facts": {"size": size_bytes, "rows": size_bytes // rng.choice([100, 200, 500])},
                "dimension": {
                    "size": size_bytes // rng.choice([100, 300] if join["distribution"] != "hash" else [10, 50])
                },
            },
        },
        "statements": {"large": {"dop": dop, "plan": plans[kind]}},
        "workload": {"large": {"statement": "large", "sessions": sessions}},
    }


def _storage(rng, era, counts, scale):
    return {
        "disks": rng.choice(counts),
        "disk": era["disk"] | {"capacity": f"{era['capacity_gb'] * max(1, scale)} GB"},
        "controllers": rng.choice([1, 2, 4]),
        "controller": {"bandwidth": f"{rng.choice(era['controller_mb_per_s'])} MB/s"},
    }


def _tablespace(rng, storage, read_bytes):
    return {
        "storage": storage,
        "striping": rng.choice(["none", "oracle", "os", "os", "both", "asm"]),
        "stripe_size": int(read_bytes * rng.choice([0.25, 1, 1, 2, 4, 16])),
        "redundancy": rng.choice(["none", "none", "none", "mirror"]),
    }


def _log_uniform(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))
