"""Limits on what a scenario adds up to: each key can be reasonable and their product still take all memory."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pqsim.spec import limits
from pqsim.spec.checks import keyed_operations
from pqsim.spec.errors import KeyProblem
from pqsim.spec.plan import Aggregate, GroupBy, Statement, operations

if TYPE_CHECKING:
    from pqsim.spec.scenario import Scenario


def check(scenario: "Scenario") -> None:
    """Raises a `KeyProblem` at the key that takes a total past its limit. Every name must be known to exist."""
    database, jobs = scenario.database, scenario.workload.items()
    groups = ((f"hardware.storage.{name}", 1) for name in scenario.hardware.storage)
    _add_up(groups, limits.STORAGE_GROUPS, "storage groups")
    _add_up(_placements(scenario), limits.PLACEMENTS, "tablespaces, tables and indexes, counted on each of their disks")
    partitions = ((f"database.tables.{name}.partitions", t.partition_count) for name, t in database.tables.items())
    _add_up(partitions, limits.PARTITIONS, "partitions")
    started = (database.parameters.parallel_min_servers or 0) * scenario.hardware.nodes
    _add_up([("database.parameters.parallel_min_servers", started)], limits.SERVERS, "servers started on all nodes")
    _add_up(((f"workload.{name}.sessions", job.sessions) for name, job in jobs), limits.SESSIONS, "sessions")
    cursors = ((f"workload.{name}", len(job.mix) if job.mix else 1) for name, job in jobs)
    _add_up(cursors, limits.CURSORS, "statements, counted in each job that runs them")
    for name, statement in scenario.statements.items():
        _check_plan(statement, f"statements.{name}.plan")
    if scenario.variants:
        parts = _parts(scenario)
        noun = "tablespaces, tables, indexes, steps, jobs and tens of disks, counted in each variant"
        _add_up(((f"variants.{name}", parts) for name in scenario.variants), limits.VARIED_PARTS, noun)


def _add_up(amounts: Iterable[tuple[str, int]], limit: int, noun: str) -> None:
    total = 0
    for key, amount in amounts:
        if (total := total + amount) > limit:
            raise KeyProblem(key, f"goes past the limit of {limit:,} {noun}")


def _placements(scenario: "Scenario") -> Iterator[tuple[str, int]]:
    hardware, database = scenario.hardware, scenario.database
    disks: dict[str | None, int] = {}
    for name, space in database.tablespaces.items():
        group = space.storage or next(iter(hardware.storage))
        nodes = len(space.nodes or range(hardware.nodes)) if hardware.is_local(group) else 1
        disks[name] = nodes * len(space.disks or range(hardware.storage[group].disks))
        yield f"database.tablespaces.{name}", disks[name]
    disks[None] = max(disks.values())  # at most, for a segment that names no tablespace
    for name, table in database.tables.items():
        yield f"database.tables.{name}", disks[table.tablespace]
    for name, index in database.indexes.items():
        yield f"database.indexes.{name}", disks[index.tablespace or database.tables[index.table].tablespace]


def _parts(scenario: "Scenario") -> int:
    """What it costs to check a scenario, which each of its variants costs again."""
    hardware, database = scenario.hardware, scenario.database
    disks = sum(g.disks * (hardware.nodes if hardware.is_local(name) else 1) for name, g in hardware.storage.items())
    steps = sum(1 for statement in scenario.statements.values() for _ in operations(statement.plan))
    segments = len(database.tables) + len(database.indexes)
    return disks // 10 + len(database.tablespaces) + segments + steps + len(scenario.workload)


def _check_plan(statement: Statement, plan_key: str) -> None:
    steps = list(keyed_operations(statement.plan, plan_key))
    _add_up(((key, 1) for key, _ in steps), limits.STEPS, "steps in a statement")
    growth: dict[str, float] = {}  # of the rows since they were last grouped, by the key of their own plan
    for key, step in steps:
        own_plan = key.rsplit(".", 2)[0]
        so_far = 1 if isinstance(step, Aggregate | GroupBy) else growth.get(own_plan, 1)
        growth[own_plan] = so_far * vars(step).get("selectivity", 1) * vars(step).get("fanout", 1)
        if growth[own_plan] > limits.MAGNITUDE:
            raise KeyProblem(f"{key}.fanout", f"multiplies the rows by more than the limit of {limits.MAGNITUDE:.0e}")
