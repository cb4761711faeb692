"""Changes of DOP."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from pqsim.spec import plan
from pqsim.studies.advice.case import NOTABLE_SHARE, Case
from pqsim.studies.advice.change import Change, hint, hint_name, merged, sql_name
from pqsim.studies.advice.generators.hints import scanned_tables
from pqsim.studies.measures import downgraded

MOST_STATEMENTS = 3  # whose DOPs are searched one by one


def dops(case: Case) -> dict[str, int]:
    """The DOP asked for by each statement whose DOP could matter, the heaviest first."""
    asked = {cursor.name: cursor.request.dop for cursor in case.cursors}
    names = [
        name
        for name, share in case.statement_shares.items()
        if asked[name] > 1 or (share > NOTABLE_SHARE and _could_be_parallel(case.scenario.statements[name]))
    ]
    return {name: asked[name] for name in names}


def first_dops(case: Case, dop: int) -> list[int]:
    """The DOPs to try first: half, double, and the number of cores if that is far from the present DOP."""
    usual = [] if _is_usual(case, dop) else [case.cores]
    higher = [2 * dop] if dop < 4 * case.cores or not (case.is_limited_by("cpu") or downgraded(case.result)) else []
    return [each for each in (*usual, *higher, dop // 2) if each >= 1]


def changes(case: Case) -> Iterator[Change]:
    asked = dops(case)
    for name, dop in list(asked.items())[:MOST_STATEMENTS]:
        yield from (at_dop(case, {name: other}) for other in first_dops(case, dop))
    # Statements that share a table's degree, or a habit, are often wrong together.
    far = {name: case.cores for name, dop in asked.items() if not _is_usual(case, dop)}
    if len(together := far or {name: dop // 2 for name, dop in asked.items() if dop > 1}) > 1:
        yield at_dop(case, together)


def at_dop(case: Case, new: Mapping[str, int]) -> Change:
    """Hints for some statements, with whatever else would keep them from the new DOPs."""
    cursors = {cursor.name: cursor for cursor in case.cursors}
    settings = {}
    lines = []
    words = []
    for name, dop in new.items():
        statement = case.scenario.statements[name]
        request = cursors[name].request
        tables = scanned_tables(statement.plan)
        degree = dop
        text = f"PARALLEL({dop})" if dop > 1 else "NO_PARALLEL"
        if case.site.release.is_oracle7:
            # With INSTANCES, the degree is for each of them.
            nodes = request.instances if statement.instances or _has_instances(case, tables) else 1
            degree = math.ceil(dop / nodes) if dop > 1 else 1
            dop = degree * nodes if dop > 1 else 1
            text = " ".join(_oracle7_hint(table, dop, request.instances) for table in dict.fromkeys(tables))
        key = f"statements.{name}.dop"
        settings[key] = str(degree)
        lines += [hint(name, text)] if tables else []
        instead = "" if key in merged(case.changes) else f" instead of {request.dop}"
        words.append(f"{name} at DOP {dop}{instead}")
    is_higher = any(dop > cursors[name].request.dop for name, dop in new.items())
    if is_higher:
        rules = ("sort-servers-twice-cpus" if case.is_limited_by("cpu") else "scan-dop-equals-disks",)
    else:
        rules = ("small-work-stays-serial" if case.is_limited_by("startup") else "default-dop-too-high",)
    change = Change(f"DOP of {', '.join(new)}", f"Run {', '.join(words)}", settings, tuple(lines), rules)
    if not is_higher:
        return change
    for needed in (*_group_limits(case, new), *_pool(case, new)):
        change = change.along_with(needed)
    return replace(change, adds_servers=all(dop >= cursors[name].request.dop for name, dop in new.items()))


def _group_limits(case: Case, new: Mapping[str, int]) -> Iterator[Change]:
    """No hint can take a statement past its consumer group's limit."""
    for name, group in case.scenario.database.consumer_groups.items():
        dop = max((new.get(c.name, 0) for c in case.cursors if c.job.consumer_group == name), default=0)
        if group.degree_limit and dop > group.degree_limit:
            yield Change(
                "",
                f"with the degree limit of {name} raised",
                {f"database.consumer_groups.{name}.degree_limit": str(dop)},
                (f"-- UPDATE_PLAN_DIRECTIVE for {sql_name(name)}: new_parallel_degree_limit_p1 => {dop}",),
                ("degree-limit",),
                "The limit holds for every session in the group, those that the scenario leaves out too.",
            )


def _pool(case: Case, new: Mapping[str, int]) -> Iterator[Change]:
    """A larger pool, if the new DOPs would cause downgrades or queuing where there is none now."""
    wanted = case.servers_wanted(new)
    values = {} if downgraded(case.result) else case.pool_parameters(wanted)
    if not case.is_limited_by("queue") and case.servers_wanted() <= case.settings.servers_target:
        values |= case.queuing_parameters(wanted)
    if values:
        yield case.set_parameters("", "with a pool to match", values, "max-servers")


def _oracle7_hint(table: str, dop: int, instances: int) -> str:
    if dop == 1:
        return f"NOPARALLEL({hint_name(table)})"
    degree = f"{math.ceil(dop / instances)}, {min(dop, instances)}" if instances > 1 else dop
    return f"PARALLEL({hint_name(table)}, {degree})"


def _is_usual(case: Case, dop: int) -> bool:
    return dop / 2 <= case.cores <= 2 * dop


def _has_instances(case: Case, tables: list[str]) -> bool:
    return any(case.scenario.database.tables[table].instances for table in tables)


def _could_be_parallel(statement: plan.Statement) -> bool:
    return any(isinstance(step, plan.Scan | plan.Load | plan.Recover) for step in plan.operations(statement.plan))
