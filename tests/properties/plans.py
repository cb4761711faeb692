"""Random statements."""

from tests.properties.databases import TABLES

_ROWS_WITH_IO = 30  # about how many reach a step that does I/O for each
_HOLDING = ("hash_join", "merge_join", "group_by", "sort", "window", "create_index")
_FETCHING = ("index_lookup", "index_range_scan", "nested_loops", "insert", "update", "delete")


class Plans:
    def __init__(self, dice, tables, unit_bytes):
        self.dice, self.tables, self.unit_bytes = dice, tables, unit_bytes

    def statement(self):
        dice, kind = self.dice, self.dice.rng.random()
        if kind < 0.06:
            options = dice.some(direct=[False], input=["users"]) | dice.some(since=7.2, unrecoverable=[True])
            plan = [self.step("load", {"table": dice.pick(*TABLES), "size": dice.pick(1, self.unit_bytes), **options})]
        elif kind < 0.1:
            plan = [
                self.step("recover", {"redo": dice.pick(1, self.unit_bytes // 20), **dice.some(tablespace=["other"])})
            ]
        else:
            plan = self.query(depth=2) + (self.change() if kind < 0.4 else [])
        plan = dice.aside(plan=[[{"totals": self.totals()}]]).get("plan", plan)
        hints = dice.some(odds=0.75, dop=[1, 2, 2, 3, 4, 4, 8, "default"]) | dice.rare(dop=[30])
        hints |= dice.some(since=11, odds=0.15, dop=["auto", "manual"], queuing=[True, False])
        hints |= dice.rare(instances=[1, 2, "default"], imported=[True], cpu_factor=[0.01, 20], serial_time=["1 s"])
        hints |= dice.rare(serial_share=["5%"], cpu_clock=["1 GHz"], cpu_rating=[3])
        hints |= dice.aside(granted_dop=[1, 2], work_area=["200k"], least_work_area=["8M"])
        hints |= dice.aside(work_area_dop=[2, 16], work_area_nodes=[2])
        return {"plan": plan} | hints

    def totals(self):
        kinds = ("lookups", "reads", "writes", "temp_reads", "temp_writes", "commits")
        requests = [{"count": 0.4, "size": "8k", "in_flight": 1}, {"count": 7.5, "size": "20k", "in_flight": 2.5}]
        keys = {"table": next(iter(TABLES)), "scanned": list(TABLES)[-1], "cpu_time": "0.1 s", "other_waits": "0.3 s"}
        return keys | {"work_areas": "64k"} | {kind: requests[at % 2] for at, kind in enumerate(kinds)}

    def step(self, name, keys):
        if name in _HOLDING:
            keys = keys | self.dice.aside(area_factor=[0.1, 3])
        elif name in _FETCHING:
            keys = keys | self.dice.aside(read_per_row=[0, 900])
        elif name == "scan":
            keys = keys | self.dice.aside(passes=[0.3, 2], cached=["60%", "100%"])
        if name in ("scan", "index_range_scan", "redistribute") and not self.dice.old:
            keys = keys | self.dice.aside(tree_dop=[1, 2, 3])
        if name == "union_all":
            keys = keys | self.dice.aside(concurrent=[False, float(self.dice.release) > 12])
        if name == "index_range_scan":
            keys = keys | self.dice.aside(parallel=["one"])
        return {name: keys | self.dice.some(odds=0.15, cpu_time=["0 s", "0.5 s"])}

    def query(self, depth):
        plan = [self.source(depth)]
        for _ in range(self.dice.pick(0, 1, 1, 2) if depth else 0):
            plan += self.middle(depth)
        if self.dice.old and any("serial" in step or "aggregate" in step for step in plan):
            return [step for step in plan if "redistribute" not in step]  # Oracle 7 has one DFO tree
        return plan

    def source(self, depth):
        dice, table, kind = self.dice, self.dice.pick(*TABLES), self.dice.rng.random()
        if kind < 0.08:
            return self.step("index_lookup", self.lookup() | dice.some(rows=[0, 50], latest=["1%"]))
        if kind < 0.16:
            keys = {"index": f"{table}_key", "selectivity": dice.pick(0, self.few())}
            return self.step("index_range_scan", keys | dice.some(parallel=[True], covering=[True], row_size=[12]))
        if kind < 0.24 and depth:
            return self.step("union_all", {"branches": [self.query(depth - 1) for _ in range(dice.pick(1, 2, 3))]})
        scan = {"table": table} if kind < 0.9 else {"index": f"{table}_key"}
        scan |= dice.some(selectivity=[0, "1%", "30%"], row_size=[1, 8, 60], clustered=[True])
        scan |= dice.some(granules=["fixed", "one"]) | dice.some(since=11, granules=["partition"], offload=[False])
        if "table" in scan and "partitions" in self.tables[table]:
            scan |= dice.some(since=7.3, partitions=[1, 2])
        return self.step("scan", scan | dice.rare(serial=[True]))

    def few(self):
        """The share of the largest table that is a few rows."""
        return min(1, _ROWS_WITH_IO * 100 / (40 * self.unit_bytes))

    def lookup(self):
        dice, table = self.dice, self.dice.pick(*TABLES)
        by_index = {"index": f"{table}_key"} | dice.some(covering=[True], table=[table])
        return dice.pick({"table": table}, by_index) | dice.some(row_size=[12])

    def skew(self):
        some = self.dice.some
        return some(skew=[some(odds=0.5, hot_key_share=["30%", "100%"], zipf=[0.5, 1, 8], distinct_keys=[1, 3, 500])])

    def join(self, name, depth):
        dice = self.dice
        join = dice.some(odds=0.5, distribution=["broadcast", "partition_wise", "broadcast_probe"])
        join |= dice.some(since=12, distribution=["hybrid", "replicate"])
        join |= dice.some(selectivity=[0, "20%"], fanout=[2], row_size=[30]) | self.skew()
        if name == "hash_join":
            join |= dice.pick(dice.some(anti=[True]), dice.some(since=11, odds=0.5, bloom_filter=[True]))
        return [self.step(name, join | {"build": self.query(depth - 1)})]

    def middle(self, depth):
        dice, some = self.dice, self.dice.some
        if dice.chance(0.3):
            has_hashing = dice.release not in ("7.1", "7.2")
            return self.join("hash_join" if has_hashing and dice.chance(0.7) else "merge_join", depth)
        steps = {
            "filter": some(selectivity=[0, "50%"], row_size=[20]),
            "aggregate": {},
            "group_by": some(groups=[1, 7, 10**9], pushdown=[True, False], row_size=[16], local=[True]) | self.skew(),
            "sort": some(sample_rows=[1, 100], local=[True]) | self.skew(),
            "nested_loops": self.lookup() | some(odds=0.5, fanout=[0, 0.5, 3]),
            "not_in": {"table": "small"} | some(selectivity=[0, "100%"]),
            "redistribute": some(odds=0.6, distribution=["hash", "range"]) | self.skew(),
            "subquery": {"plan": self.query(0) + (self.change() if dice.chance(0.3) else [])},
            "serial": some(selectivity=["10%"]),
        }
        if not dice.old:
            steps["window"] = some(local=[True], presorted=[True], row_size=[40]) | self.skew()
        name = dice.pick("group_by", "sort", *steps)
        thinning = [{"filter": {"selectivity": self.few()}}] if name in ("nested_loops", "not_in") else []
        return [*thinning, self.step(name, steps[name])]

    def change(self):
        some, table = self.dice.some, self.dice.pick(*TABLES)
        dml = {"table": table} | some(since=11, parallel=[True, False])
        steps = {
            "create_table": some(tablespace=["other"]),
            "create_index": {"index": f"{table}_key"} | some(sample_rows=[1, 100]) | self.skew(),
            "insert": dml | some(since=11, direct=[True, False]),
            "update": dml,
            "delete": dml,
        }
        name = self.dice.pick(*steps)
        thinning = [] if name.startswith("create") else [{"filter": {"selectivity": self.few()}}]
        return [*thinning, self.step(name, steps[name] | some(since=7.2, unrecoverable=[True]))]
