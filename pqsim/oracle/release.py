"""Oracle's releases, the features that each has, and the keys of a scenario that ask for those features."""

import re
from collections.abc import Iterator

from pqsim.spec import plan
from pqsim.spec.checks import keyed_operations
from pqsim.spec.errors import invalid
from pqsim.spec.scenario import Scenario

RELEASES = (7.1, 7.2, 7.3, 11.2, 12.2, 19, 23)
_LAST = 999

# The first modelled release with each feature. Oracle 7's are from Gurry, "Oracle's Parallel Offerings".
SINCE = {
    "parallel CREATE TABLE AS SELECT": 7.2,
    "UNRECOVERABLE": 7.2,
    "direct sort writes": 7.2,
    "round-robin datafiles": 7.2,
    "hash join": 7.3,
    "parallel UNION ALL": 7.3,
    "bitmap indexes": 7.3,
    "partition pruning": 7.3,
    "TEMPORARY tablespaces": 7.3,
    "node affinity": 7.3,
    "asynchronous read-ahead": 7.3,
    "Auto DOP": 11.2,
    "statement queuing": 11.2,
    "Resource Manager": 11.2,
    "FORCE PARALLEL": 11.2,
    "parallel DML": 11.2,
    "direct-path insert": 11.2,
    "Bloom filters": 11.2,
    "several DFO trees": 11.2,
    "locally managed extents": 11.2,
    "table compression": 11.2,
    "partition granules": 11.2,
    "smart scan": 11.2,
    "analytic functions": 11.2,
    "concurrent UNION ALL": 12.2,
    "hybrid distribution": 12.2,
    "container databases": 12.2,
    "the ADAPTIVE policy": 12.2,
}

# The first and last modelled release in which a parameter has an effect; any other has one in all.
PARAMETER_RELEASES = {
    **dict.fromkeys(("parallel_default_scansize", "parallel_default_max_scans"), (7.1, 7.2)),
    **dict.fromkeys(("sort_direct_writes", "sort_write_buffers", "sort_write_buffer_size"), (7.2, 7.3)),
    **dict.fromkeys(("sort_read_fac", "parallel_server_idle_time"), (7.1, 7.3)),
    **dict.fromkeys(
        ("hash_area_size", "hash_join_enabled", "always_anti_join", "parallel_min_percent", "db_block_lru_latches"),
        (7.3, 23),
    ),
    **dict.fromkeys(
        (
            "workarea_size_policy",
            "pga_aggregate_target",
            "sga_target",
            "memory_target",
            "memory_max_target",
            "db_cache_size",
            "smm_max_size",
            "smm_px_max_size",
            "pga_max_size",
            "parallel_degree_policy",
            "parallel_degree_limit",
            "parallel_min_time_threshold",
            "parallel_force_local",
            "parallel_servers_target",
            "parallel_threads_per_cpu",
            "parallel_adaptive_multi_user",
        ),
        (11.2, 23),
    ),
    "pga_aggregate_limit": (12.2, 23),
    "parallel_min_degree": (19, 23),
}

Asked = Iterator[tuple[object, str, str]]
"""Whether a key asks for a feature, the feature, and the dotted key."""


class Release:
    """The modelled release nearest to the one that a scenario names."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        # `12cR1` is 12.1.
        parts = [int(part) for part in re.findall(r"\d+", scenario.database.release)]
        if parts[0] < 7:
            known = ", ".join(map(str, RELEASES))
            raise invalid(scenario, "database.release", f"not a release with parallel query; write one of {known}")
        self.version = (*parts, _LAST)
        """As named, to compare with such as `(11, 2, 0, 3)`. A bare 7 or 11.2 means the last of its line."""
        named = parts[0] + min(3, self.version[1]) / 10
        # Releases 8 to 10 have the parameters and plans of 11.2, not those of Oracle 7.
        self.number: float = min((r for r in RELEASES if (r < 8) == (named < 8)), key=lambda r: abs(r - named))
        self.is_oracle7 = self.number < 8
        self.needs_io_calibration = (11, 2, 0, 2) <= self.version < (11, 2, 0, 5)
        """For Auto DOP. Earlier and later releases assume a rate."""
        is_exact = ".".join(map(str, parts[:2])) == str(self) if self.number < 13 else parts[0] == self.number
        self.is_nearest = not is_exact
        """Whether it only stands in for the one named."""

    def __str__(self) -> str:
        return str(self.number)

    def has(self, feature: str) -> bool:
        return self.number >= SINCE[feature]

    def require(self, feature: str, key: str) -> None:
        """Refuses a scenario whose `key` asks for a feature that this release lacks."""
        if not self.has(feature):
            problem = f"release {self} lacks {feature}; set database.release to {SINCE[feature]} or later"
            raise invalid(self._scenario, key, problem)


def require_features(scenario: Scenario, release: Release) -> None:
    """Refuses the first key that asks for what the release lacks."""
    for is_asked, feature, key in (*_of_database(scenario), *_of_statements(scenario)):
        if is_asked:
            release.require(feature, key)


def _of_database(scenario: Scenario) -> Asked:
    database = scenario.database
    yield database.consumer_groups, "Resource Manager", "database.consumer_groups"
    yield database.multitenant, "container databases", "database.multitenant"
    for name, space in database.tablespaces.items():
        yield space.extents == "local", "locally managed extents", f"database.tablespaces.{name}.extents"
        yield space.extents == "temporary", "TEMPORARY tablespaces", f"database.tablespaces.{name}.extents"
    for name, group in scenario.hardware.storage.items():
        yield group.offload, "smart scan", f"hardware.storage.{name}.offload"
    for name, table in database.tables.items():
        yield table.compression > 1, "table compression", f"database.tables.{name}.compression"
    for name, index in database.indexes.items():
        yield index.kind == "bitmap", "bitmap indexes", f"database.indexes.{name}.kind"
    for name, job in scenario.workload.items():
        yield job.force_parallel, "FORCE PARALLEL", f"workload.{name}.force_parallel"


def _of_statements(scenario: Scenario) -> Asked:
    """Of those that run."""
    run = {name for job in scenario.workload.values() for name in job.mix or [job.statement]}
    for name, statement in scenario.statements.items():
        if name in run or not scenario.workload:
            yield statement.queuing, "statement queuing", f"statements.{name}.queuing"
            yield statement.dop == "auto", "Auto DOP", f"statements.{name}.dop"
            yield from () if statement.imported else _of_plan(statement.plan, f"statements.{name}.plan")


def _of_plan(steps: tuple[plan.Step, ...], plan_key: str) -> Asked:
    ended_trees = set()  # the plans, by key, whose rows have been through the coordinator
    for key, step in keyed_operations(steps, plan_key):
        own_plan = key.rsplit(".", 2)[0]
        if isinstance(step, plan.Serial | plan.Aggregate):
            ended_trees.add(own_plan)
        yield isinstance(step, plan.Redistribute) and own_plan in ended_trees, "several DFO trees", key
        yield isinstance(step, plan.Starting) and step.tree_dop, "several DFO trees", f"{key}.tree_dop"
        yield isinstance(step, plan.Window), "analytic functions", key
        yield isinstance(step, plan.UnionAll) and step.concurrent, "concurrent UNION ALL", f"{key}.concurrent"
        if isinstance(step, plan.Scan):
            yield step.granules == "partition", "partition granules", f"{key}.granules"
            yield step.partitions, "partition pruning", f"{key}.partitions"
        if isinstance(step, plan.HashJoin):
            yield True, "hash join", key
            yield step.bloom_filter, "Bloom filters", f"{key}.bloom_filter"
        if isinstance(step, plan.Join):
            yield step.distribution == "hybrid", "hybrid distribution", f"{key}.distribution"
        if isinstance(step, plan.Dml):
            yield step.parallel, "parallel DML", f"{key}.parallel"
            yield isinstance(step, plan.Insert) and step.direct, "direct-path insert", f"{key}.direct"
        if isinstance(step, plan.Change):
            yield step.unrecoverable, "UNRECOVERABLE", f"{key}.unrecoverable"
