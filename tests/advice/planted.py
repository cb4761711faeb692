"""Two well-tuned scenarios, and mistakes to plant in them."""

from pathlib import Path
from typing import Any, NamedTuple

import pqsim
from pqsim.spec.scenario import Scenario
from pqsim.studies.advice.change import merged
from pqsim.studies.advice.judging import Gain
from tests.round_costs import ROUND_COSTS

OLD, NEW = Path(__file__).with_name("old.yaml"), Path(__file__).with_name("new.yaml")
USERS, TEMP, INIT = "database.tablespaces.users", "database.tablespaces.temp", "database.parameters"
JOIN = "statements.report.plan.1.hash_join"

SORT = {"statements.report": {"dop": 4, "plan": [{"scan": {"table": "sales", "row_size": 100}}, "sort"]}}
BY_HASH = {f"{JOIN}.distribution": "hash"}
SCAN = {"statements.report.plan": [{"scan": "sales"}, "aggregate"]}
BUSY = {"statements.report": {"dop": 8, "plan": [{"scan": {"table": "sales", "cpu_time": "400 s"}}, "aggregate"]}}
TWO_NODES = {"hardware": {"architecture": "cluster", "nodes": 2}}
SLOW_MPP = {"hardware": {"architecture": "mpp", "nodes": 2, "interconnect": {"bandwidth": "1 Gbit/s"}}}
NIGHT = {"statement": "report"}


class Mistake(NamedTuple):
    file: Path
    settings: dict[str, Any]
    cure: str
    """The end of a key that the cure sets."""

    def scenario(self) -> Scenario:
        return pqsim.load(self.file, overrides={"costs": ROUND_COSTS} | self.settings)

    def rank(self, ranked: list[Gain]) -> int | None:
        """Where the cure stands among the free changes, from 1."""
        cures = (any(key.endswith(self.cure) for key in merged(gain.changes)) for gain in ranked)
        return next((rank for rank, is_cure in enumerate(cures, start=1) if is_cure), None)


MISTAKES = {
    "DOP too low": Mistake(OLD, {"dop": 1}, ".dop"),
    "DOP too high": Mistake(OLD, {"dop": 64, "database.tables.sales": {"size": "100M", "rows": "400k"}}, ".dop"),
    "no striping": Mistake(OLD, {f"{USERS}.striping": "none"}, "users.striping"),
    "few disks": Mistake(OLD, {f"{USERS}.disks": "0..1"}, "users.disks"),
    "one controller": Mistake(OLD, {"hardware.storage.data.attach": [0] * 8}, ".attach"),
    "tiny stripes": Mistake(OLD, {USERS: {"striping": "os", "stripe_size": "8k"}}, ".stripe_size"),
    "one-block reads": Mistake(OLD, {f"{INIT}.db_file_multiblock_read_count": 1, "dop": 16}, "read_count"),
    "small blocks": Mistake(OLD, {f"{INIT}.db_block_size": "2k", "hardware.cpu.clock": "40 MHz"}, "db_block_size"),
    "temp on the data disks": Mistake(OLD, SORT | {TEMP: {"storage": "data", "disks": "0..3"}}, "temp.storage"),
    "temp on one disk": Mistake(OLD, SORT | {f"{TEMP}.disks": [0]}, "temp.disks"),
    "tiny sort area": Mistake(OLD, SORT | {f"{INIT}.sort_area_size": "64k"}, "sort_area_size"),
    "paging sort area": Mistake(OLD, SORT | {f"{INIT}.sort_area_size": "128M"}, "sort_area_size"),
    "spills through the cache": Mistake(OLD, SORT | {f"{INIT}.sort_direct_writes": False}, "sort_direct_writes"),
    "small extents": Mistake(OLD, SORT | {TEMP: {"extents": "dictionary", "next": "16k"}}, "temp.extents"),
    "RAID 5 temp": Mistake(OLD, SORT | {TEMP: {"striping": "os", "redundancy": "raid5"}}, "temp.redundancy"),
    "small pool": Mistake(OLD, {f"{INIT}.parallel_max_servers": 2}, "parallel_max_servers"),
    "small PGA target": Mistake(NEW, BY_HASH | {f"{INIT}.pga_aggregate_target": "100M"}, "pga_aggregate_target"),
    "hash under skew": Mistake(
        NEW, BY_HASH | {f"{JOIN}.skew.hot_key_share": "90%", "hardware.cpu.cores": 8, "dop": 8}, ".distribution"
    ),
    "hash on a slow interconnect": Mistake(
        NEW,
        BY_HASH | {"hardware": {"architecture": "cluster", "nodes": 2, "interconnect": {"bandwidth": "1 Gbit/s"}}},
        ".distribution",
    ),
    "a service on one node": Mistake(NEW, BUSY | TWO_NODES | {"workload.night": NIGHT | {"nodes": [0]}}, ".nodes"),
    "one instance": Mistake(NEW, BUSY | TWO_NODES | {"statements.report.instances": 1}, ".instances"),
    "a low degree limit": Mistake(
        NEW,
        BUSY
        | {"database.consumer_groups.low": {"degree_limit": 2}, "workload.night": NIGHT | {"consumer_group": "low"}},
        ".degree_limit",
    ),
    "data on one node of an MPP": Mistake(NEW, BUSY | SLOW_MPP | {f"{USERS}.nodes": [0]}, "users.nodes"),
    "no queuing": Mistake(
        NEW,
        SCAN | {f"{INIT}.parallel_max_servers": 8, "workload.reports": {"statement": "report", "sessions": 3}},
        ".queuing",
    ),
}
