"""The keys of a scenario that ask for a feature which not every release has."""

from collections.abc import Iterator

from pqsim.oracle.release import Release
from pqsim.spec import plan
from pqsim.spec.checks import keyed_operations
from pqsim.spec.scenario import Scenario

Asked = Iterator[tuple[object, str, str]]
"""Whether a key asks for a feature, the feature, and the dotted key."""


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
