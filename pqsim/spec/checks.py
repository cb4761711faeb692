"""Checks across the sections of a scenario: that every name it refers to exists, and that its totals are in limits."""

from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError
from operator import attrgetter
from typing import TYPE_CHECKING

from pqsim.spec import limits
from pqsim.spec.base import Spec
from pqsim.spec.errors import KeyProblem, unknown
from pqsim.spec.plan import (
    Aggregate,
    Change,
    GroupBy,
    HashJoin,
    IndexLookup,
    NestedLoops,
    Operation,
    Recover,
    Scan,
    Statement,
    Step,
    Subquery,
    operations,
    subplans,
)
from pqsim.spec.timetable import in_order, timetable
from pqsim.spec.work_totals import Totals

if TYPE_CHECKING:
    from pqsim.spec.scenario import Scenario

_REFERENCES = {
    "storage": ("storage group", "hardware.storage"),
    "table": ("table", "database.tables"),
    "scanned": ("table", "database.tables"),
    "index": ("index", "database.indexes"),
    "tablespace": ("tablespace", "database.tablespaces"),
    "temp_tablespace": ("tablespace", "database.tablespaces"),
    "input": ("tablespace", "database.tablespaces"),
    "consumer_group": ("consumer group", "database.consumer_groups"),
    "statement": ("statement", "statements"),
}
"""For each key whose value is a name, wherever it stands: what it names, and the section that must define it."""


def check(scenario: "Scenario") -> None:
    """Raises a `KeyProblem` for the first fault."""
    _check_database(scenario)
    for name, statement in scenario.statements.items():
        for key, operation in keyed_operations(statement.plan, f"statements.{name}.plan"):
            _check_references(scenario, key, operation)
            _check_segment(scenario, key, operation)
            if isinstance(operation, HashJoin) and operation.anti and operation.bloom_filter:
                raise KeyProblem(f"{key}.bloom_filter", "would drop the very rows that an anti-join keeps; remove it")
    _check_indices("failures.lost_nodes", "node", scenario.failures.lost_nodes, scenario.hardware.nodes)
    _check_jobs(scenario)
    _check_job_order(scenario)
    _check_limits(scenario)


def _check_name(key: str, noun: str, name: str | None, valid: Collection[str]) -> None:
    if name is not None and name not in valid:
        raise KeyProblem(key, unknown(noun, name, valid))


def _check_indices(key: str, noun: str, indices: tuple[int, ...] | None, count: int) -> None:
    if indices and max(indices) >= count:
        raise KeyProblem(key, f"there is no {noun} {max(indices)}: the last is {count - 1}, as numbers start from 0")


def _check_references(scenario: "Scenario", key: str, part: Spec) -> None:
    for name in sorted(part.model_fields_set & _REFERENCES.keys()):
        noun, section = _REFERENCES[name]
        _check_name(f"{key}.{name}", noun, getattr(part, name), attrgetter(section)(scenario))


def _check_database(scenario: "Scenario") -> None:
    hardware = scenario.hardware
    database = scenario.database
    for name, tablespace in database.tablespaces.items():
        key = f"database.tablespaces.{name}"
        _check_references(scenario, key, tablespace)
        group = hardware.storage[scenario.storage_of(name)]
        _check_indices(f"{key}.disks", "disk", tablespace.disks, group.disks)
        _check_indices(f"{key}.nodes", "node", tablespace.nodes, hardware.nodes)
    for name, table in database.tables.items():
        _check_references(scenario, f"database.tables.{name}", table)
        if not table.row_size_bytes and (table.rows or 0) > table.size_bytes * table.compression:
            problem = "is more than one row for each byte of the table; check its size, or give compression or row_size"
            raise KeyProblem(f"database.tables.{name}.rows", problem)
    for name, index in database.indexes.items():
        _check_references(scenario, f"database.indexes.{name}", index)


def keyed_operations(plan: tuple[Step, ...], plan_key: str, is_input: bool = False) -> Iterator[tuple[str, Operation]]:
    """Every operation of a plan and of the plans inside it, checked for its place.

    `is_input` says that the plan's rows feed a join or a union.
    """
    for position, step in enumerate(plan):
        key = f"{plan_key}.{position}.{step.name}"
        operation = step.operation
        if position == 0 and not operation.is_source:
            raise KeyProblem(key, "a plan must start with a source of rows, such as scan")
        if position > 0 and operation.is_source:
            raise KeyProblem(key, "only a plan's first step can be a source; put this in a join's build or a union_all")
        if isinstance(operation, Change | Recover | Totals) and (is_input or position < len(plan) - 1):
            raise KeyProblem(key, "passes on no rows, so it must be the statement's last step")
        yield key, operation
        for name, subplan in subplans(operation).items():
            if not subplan:
                raise KeyProblem(f"{key}.{name}", "must not be empty")
            yield from keyed_operations(subplan, f"{key}.{name}", is_input=not isinstance(operation, Subquery))


def _check_segment(scenario: "Scenario", key: str, operation: Operation) -> None:
    """An operation that reads a table, an index or both."""
    if not isinstance(operation, Scan | IndexLookup | NestedLoops):
        return
    table = operation.table
    index = operation.index
    if table is None and index is None:
        raise KeyProblem(key, "needs a table or an index")
    if index is None and not isinstance(operation, Scan) and operation.covering:
        raise KeyProblem(f"{key}.covering", "needs an index")
    owner = scenario.database.indexes[index].table if index else str(table)
    if table not in (None, owner):
        raise KeyProblem(f"{key}.index", f"{index!r} is an index of {owner!r}, not of {table!r}")
    if isinstance(operation, Scan) and operation.partitions:
        count = scenario.database.tables[owner].partition_count
        if operation.partitions > 1 and index and not scenario.database.indexes[index].local:
            raise KeyProblem(f"{key}.partitions", f"the index {index!r} has only 1, as it is not local")
        if operation.partitions > count:
            raise KeyProblem(f"{key}.partitions", f"the table {owner!r} has only {count}")


def _check_jobs(scenario: "Scenario") -> None:
    for name, job in scenario.workload.items():
        key = f"workload.{name}"
        _check_references(scenario, key, job)
        if job.background:
            _check_references(scenario, f"{key}.background", job.background)
        for statement in job.mix or ():
            _check_name(f"{key}.mix.{statement}", "statement", statement, scenario.statements)
        _check_indices(f"{key}.nodes", "node", job.nodes, scenario.hardware.nodes)


def _check_job_order(scenario: "Scenario") -> None:
    jobs = scenario.workload
    for name, job in jobs.items():
        for earlier in job.after:
            _check_name(f"workload.{name}.after", "job", earlier, jobs)
            if jobs[earlier].is_open_ended:
                problem = f"{earlier!r} lasts as long as the other jobs; give it a repeat, a duration or a window"
                raise KeyProblem(f"workload.{name}.after", problem)
    try:
        order = in_order(jobs)
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise KeyProblem(f"workload.{cycle[0]}.after", f"goes round in a cycle: {' after '.join(cycle)}") from None
    jobs = timetable(jobs)
    last_to_start: dict[str, str] = {}  # of each job and all that it waits for
    for name in order:
        job = jobs[name]
        last = max([name, *(last_to_start[each] for each in job.after)], key=lambda each: jobs[each].earliest_s)
        last_to_start[name] = last
        if job.deadline_s and job.earliest_s + job.deadline_s <= jobs[last].earliest_s:
            start = "this job's own start" if scenario.workload[name].given("start", "window") else "its chain's start"
            problem = f"counts from {start}, and would be over before {last!r} starts"
            raise KeyProblem(f"workload.{name}.deadline", f"{problem}; allow longer, or give this job that start")


def _check_limits(scenario: "Scenario") -> None:
    """Limits on totals: each key can be reasonable and their product still take all memory. Names must exist."""
    database = scenario.database
    jobs = scenario.workload.items()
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
        parts = _part_count(scenario)
        noun = "tablespaces, tables, indexes, steps, jobs and tens of disks, counted in each variant"
        _add_up(((f"variants.{name}", parts) for name in scenario.variants), limits.VARIED_PARTS, noun)


def _add_up(amounts: Iterable[tuple[str, int]], limit: int, noun: str) -> None:
    total = 0
    for key, amount in amounts:
        if (total := total + amount) > limit:
            raise KeyProblem(key, f"goes past the limit of {limit:,} {noun}")


def _placements(scenario: "Scenario") -> Iterator[tuple[str, int]]:
    hardware = scenario.hardware
    database = scenario.database
    disks: dict[str | None, int] = {}
    for name, space in database.tablespaces.items():
        group = scenario.storage_of(name)
        nodes = len(space.nodes or range(hardware.nodes)) if hardware.is_local(group) else 1
        disks[name] = nodes * len(space.disks or range(hardware.storage[group].disks))
        yield f"database.tablespaces.{name}", disks[name]
    disks[None] = max(disks.values())  # at most, for a segment that names no tablespace
    for name, table in database.tables.items():
        yield f"database.tables.{name}", disks[table.tablespace]
    for name, index in database.indexes.items():
        yield f"database.indexes.{name}", disks[index.tablespace or database.tables[index.table].tablespace]


def _part_count(scenario: "Scenario") -> int:
    """What it costs to check a scenario, which each of its variants costs again."""
    hardware = scenario.hardware
    database = scenario.database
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
