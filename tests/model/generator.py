"""Seeded random scenarios that between them use every step, layout, architecture, release and kind of job."""

from random import Random

from pqsim.spec.scenario import Scenario

RELEASES = ["7.1", "7.2", "7.3", "11.2", "12.2", "19", "23"]
STRIPINGS = ["none", "oracle", "os", "both", "asm"]
TABLES = ["big", "middle", "small"]


def random_scenario(seed: int) -> Scenario:
    return Scenario.model_validate(_Author(seed).scenario())


class _Author:
    """Writes only what its release has. Sizes are in proportion to the era, so that an exact run stays short."""

    def __init__(self, seed):
        self.rng = Random(seed)
        self.release = RELEASES[seed % len(RELEASES)]
        self.number = float(self.release)
        self.old = self.number < 8
        self.architecture = self.pick("smp", "smp", "cluster", "mpp")
        self.nodes = 1 if self.architecture == "smp" else self.pick(1, 2, 3, 4)
        self.megabyte = 2**20 * self.pick(0.05, 0.3, 1) * (1 if self.old else 10)
        self.groups = {"data": self.storage(), "scratch": self.storage() | self.some(local=[True])}
        self.partitioned = []

    def pick(self, *choices):
        return self.rng.choice(choices)

    def some(self, since=7, until=99, **options):
        """About a third of some optional keys, each with one of its values."""
        if not since <= self.number <= until:
            return {}
        return {key: self.pick(*values) for key, values in options.items() if self.rng.random() < 0.35}

    def scenario(self):
        database = self.database()
        statements = {name: self.statement() for name in ["q", "r", "s"][: self.pick(1, 2, 3)]}
        statements["lookup"] = {"plan": [{"index_lookup": {"index": "big_key", "rows": self.pick(1, 5)}}]}
        return {
            "hardware": self.hardware(),
            "database": database,
            "statements": statements,
            "workload": self.workload([name for name in statements if name != "lookup"]),
        }

    def hardware(self):
        cpu = {"cores": self.pick(1, 2, 4, 16), "clock": "200 MHz" if self.old else "2.5 GHz"}
        return {
            "architecture": self.architecture,
            "nodes": self.nodes,
            "cpu": cpu | self.some(threads_per_core=[2, 4]),
            "memory": self.pick("6M", "256M", "256M", "1G") if self.old else self.pick("300M", "16G", "64G", "64G"),
            "storage": self.groups,
            **self.some(interconnect=["fast-ethernet", "10gbe"], adapter=["ultra-wide-scsi", "aws-r6i-8xlarge"]),
        }

    def storage(self):
        disks = ["rz26", "barracuda-4lp"] if self.old else ["cheetah-15k5", "pm893", "pm9a3", "aws-gp3"]
        bus = "fast-wide-scsi" if self.old else "fc-8g"
        return (
            {"disks": self.pick(1, 3, 4, 6), "disk": self.pick(*disks), "controllers": self.pick(1, 2)}
            | self.some(controller=[bus, {"part": bus, "write_cache": "32M"}], attach=["blocks"])
            | self.some(since=11, offload=[{"cores": 1}])
        )

    def tablespace(self, storage):
        space = {"storage": storage, "striping": self.pick(*STRIPINGS)}
        space |= self.some(stripe_size=["8k", "64k", "100k", "4M"], files=["cooked"], nodes=[[0]])
        space |= self.some(initial=["16k", "5M"], next=["64k", "10M"], pctincrease=[0, 50], extents=["dictionary"])
        disks = self.groups[storage]["disks"]
        if disks >= 3:
            parity = ["raid5"] * (space["striping"] in ("os", "both", "asm"))
            space |= self.some(redundancy=["mirror", "triple", *parity])
        return space

    def database(self):
        tablespaces = {"users": self.tablespace("data")}
        for role in "temp", "redo", "undo":
            if self.rng.random() < 0.7:
                tablespaces[role] = self.tablespace(self.pick("data", "scratch")) | {role: True}
                tablespaces[role] |= self.some(size=["2M", "1G"]) if role == "temp" else {}
        tables = {
            name: {"size": round(size * self.megabyte), "rows": round(size * self.megabyte / self.pick(50, 200, 1000))}
            | self.some(degree=[2, 5, "default"], cache=[True], partitions=[4, [1, 1, 10]])
            | self.some(since=11, compression=[3])
            | self.some(until=8, instances=[2, "default"])
            for name, size in zip(TABLES, (40, 6, 0.1), strict=True)
        }
        self.partitioned = [name for name, table in tables.items() if "partitions" in table]
        indexes = {
            f"{name}_key": {"table": name}
            | self.some(clustering=[0.5, 1], key_size=[4, 40], local=[True], distinct_keys=[2, 1000])
            | self.some(since=7.3, kind=["bitmap"])
            for name in TABLES
        }
        group = self.some(
            degree_limit=[2], server_limit=["50%"], queue_timeout=["0.1 s"], timeout_action=["run"], bypass_queue=[True]
        )
        return {
            "release": self.release,
            "parameters": self.parameters(),
            "tablespaces": tablespaces,
            "tables": tables,
            "indexes": indexes,
            "consumer_groups": {} if self.old else {"batch": group, "online": {"shares": 3}},
        } | self.some(since=11, io_calibration=[{"max_pmbps": "1 MB/s"}])

    def session_parameters(self):
        return (
            self.some(sort_area_size=["64k", "1M", "30M"], db_file_multiblock_read_count=[4, 16])
            | self.some(sort_area_retained_size=["32k"])
            | self.some(until=8, sort_read_fac=[1, 8])
            | self.some(7.2, 8, sort_direct_writes=[True, False, "auto"], sort_write_buffers=[1, 4])
            | self.some(since=7.3, hash_area_size=["100k", "8M"], parallel_min_percent=[0, 50, 100])
            | self.some(since=7.3, hash_join_enabled=[False], always_anti_join=["hash", "nested_loops"])
            | self.some(since=11, workarea_size_policy=["manual"], parallel_degree_policy=["auto", "limited"])
            | self.some(since=11, parallel_force_local=[True], parallel_degree_limit=["io", 4], _smm_max_size=[512])
        )

    def parameters(self):
        return (
            self.session_parameters()
            | self.some(db_block_size=["4k", "16k"], disk_asynch_io=[False], filesystemio_options=["setall", "asynch"])
            | self.some(parallel_min_servers=[4], shared_pool_size=["1M", "50M"], db_writer_processes=[2])
            | {"parallel_max_servers": self.pick(0, 5, 12, 64, 64, 64)}
            | self.some(until=8, db_block_buffers=[50, 2000], parallel_server_idle_time=[0], compatible=["7.1.3"])
            | self.some(since=11, pga_aggregate_target=["10M", "1G"], sga_target=["400M"])
            | self.some(since=11, parallel_servers_target=[4, 16], parallel_adaptive_multi_user=[True, False])
            | self.some(since=12, pga_aggregate_limit=["40M"])
        )

    def statement(self):
        kind = self.rng.random()
        if kind < 0.06:
            options = self.some(direct=[False], input=["users"]) | self.some(since=7.2, unrecoverable=[True])
            plan = [{"load": {"table": self.pick(*TABLES), "size": round(self.megabyte), **options}}]
        elif kind < 0.1:
            plan = [{"recover": {"redo": round(self.megabyte / 20)}}]
        else:
            plan = self.query(depth=2) + (self.change() if kind < 0.35 else [])
        hints = self.some(since=11, dop=["auto", "manual"], queuing=[True, False])
        return {"plan": plan} | self.pick(hints, {"dop": self.pick(1, 2, 3, 4, 8, 16, "default")}, {"dop": 4})

    def query(self, depth):
        plan = [self.source(depth)]
        for _ in range(self.pick(0, 1, 1, 2, 3) if depth else 0):
            plan += self.steps(depth)
        return plan

    def source(self, depth):
        table, kind = self.pick(*TABLES), self.rng.random()
        if kind < 0.06:
            return {"index_lookup": {"rows": self.pick(0, 1, 200)} | self.pick({"table": table}, self.index(table))}
        if kind < 0.12:
            return {"index_range_scan": self.index(table) | {"selectivity": "0.1%"} | self.some(parallel=[True])}
        if kind < 0.2 and depth:
            return {"union_all": {"branches": [self.query(depth - 1) for _ in range(self.pick(1, 2, 3))]}}
        scan = {"table": table} if kind < 0.9 else {"index": f"{table}_key"}
        scan |= self.some(selectivity=["0%", "1%", "30%"], row_size=[8, 60], clustered=[True], cpu_time=["0 s", "2 s"])
        scan |= self.some(granules=["fixed", "one"]) | self.some(since=11, granules=["partition"], offload=[False])
        scan |= self.some(since=7.3, partitions=[2]) if scan.get("table") in self.partitioned else {}
        return {"scan": scan | ({"serial": True} if self.rng.random() < 0.08 else {})}

    def index(self, table):
        return {"index": f"{table}_key"} | self.some(covering=[True])

    def skew(self):
        return self.some(skew=[self.some(hot_key_share=["30%", "100%"], zipf=[1], distinct_keys=[1, 3, 500])])

    def steps(self, depth):
        join = self.some(distribution=["broadcast", "partition_wise", "broadcast_probe"])
        join |= self.some(since=12, distribution=["hybrid", "replicate"])
        join |= self.some(selectivity=["0%", "20%"], fanout=[2], row_size=[30]) | self.skew()
        join["build"] = self.query(depth - 1)
        hashing = self.pick(self.some(anti=[True]), self.some(since=11, bloom_filter=[True]))
        # The steps that do I/O for each row get few rows.
        few = {"selectivity": 1e-4}
        steps = {
            "filter": self.some(selectivity=["50%"], row_size=[20]),
            "aggregate": {},
            "group_by": self.some(groups=[1, 7, 100_000], pushdown=[True, False], row_size=[16]) | self.skew(),
            "sort": self.some(sample_rows=[1, 100], local=[True]) | self.skew(),
            "merge_join": join,
            "hash_join" if self.number >= 7.3 else "merge_join": join | (hashing if self.number >= 7.3 else {}),
            "nested_loops": self.index(self.pick(*TABLES)) | {"fanout": self.pick(0, 1, 3)},
            "not_in": {"table": "small"},
            "redistribute": self.some(distribution=["hash", "range"]) | self.skew(),
            "subquery": {"plan": self.query(0)},
            "serial": self.some(selectivity=["10%"]),
        }
        name = self.pick(*steps)
        step = {name: steps[name] | self.some(cpu_time=["0.5 s"])}
        return [{"filter": few}, step] if name in ("nested_loops", "not_in") else [step]

    def change(self):
        table, logging = self.pick(*TABLES), self.some(since=7.2, unrecoverable=[True])
        dml = {"table": table} | self.some(since=11, parallel=[True, False])
        steps = {
            "create_table": logging,
            "create_index": {"index": f"{table}_key"} | logging | self.skew(),
            "insert": dml | self.some(since=11, direct=[True, False]) | logging,
            "update": dml,
            "delete": dml,
        }
        name = self.pick(*steps)
        return [{"filter": {"selectivity": "100%" if name.startswith("create") else "0.2%"}}, {name: steps[name]}]

    def workload(self, statements):
        jobs = {}
        for number in range(self.pick(0, 1, 2, 3)):
            job = self.pick(*({"statement": name} for name in statements), {"mix": dict.fromkeys(statements, 1)})
            job |= self.pick(
                {"sessions": self.pick(1, 2, 4), "repeat": self.pick(1, 1, 2)},
                {"sessions": 2, "think_time": "5 s", "duration": "8 s"},
                {"arrivals": "1/s", "repeat": 3},
                {"arrivals": "1/min", "window": "00:01-00:03"},
            )
            job |= self.some(parameters=[self.session_parameters()], nodes=[[self.nodes - 1]], deadline=["10 s"])
            job |= self.some(hold_cursor=["1 s"], retry=[{"after": "1 s", "times": 2}], target=[{"p95": "1 s"}])
            job |= self.some(after=[list(jobs)[-1:]]) | self.some(since=11, force_parallel=[3, "default"])
            jobs[f"job{number}"] = job | self.some(since=11, consumer_group=["batch", "online"])
        if jobs:
            oltp = {"statement": "lookup", "arrivals": "2/s", "duration": "30 s"}
            load = {"background": {"cpu": "30%", "iops": 3, "throughput": "100 kB/s"}}
            jobs |= self.some(oltp=[oltp, {"statement": "lookup", "sessions": 2, "repeat": 80}], load=[load])
        return jobs
