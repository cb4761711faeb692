"""Changes of DOP, and which DOPs to try next in looking for the lowest that is nearly as good as the best."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from pqsim.spec import plan
from pqsim.studies.advice.case import NOTABLE_SHARE, Case
from pqsim.studies.advice.change import Change, hint, hint_name, merged
from pqsim.studies.advice.judging import Gain, overall_s, troubles
from pqsim.studies.measures import downgraded
from pqsim.studies.ranking import KNEE_SHARE

MOST_STATEMENTS = 3  # whose DOPs are searched one by one
_MOST_DOP_PER_CORE = 16
_FINEST_STEP = 1.2  # DOPs closer than this differ by little more than the uncertainty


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
    """Half and double, and the usual answer if that is far off."""
    usual = [] if _is_usual(case, dop) else [case.cores]
    higher = [2 * dop] if dop < 4 * case.cores or not (case.strains("cpu") or downgraded(case.result)) else []
    return [each for each in (*usual, *higher, dop // 2) if each >= 1]


def next_dops(case: Case, curve: Mapping[int, Case], statement: str) -> list[int]:
    """Where the curve so far leaves the best or the knee in doubt."""
    if not (times_s := _times_s(curve)):
        return [min(curve) // 2] if min(curve) > 1 else []
    best, low = min(times_s, key=lambda dop: times_s[dop]), knee(curve, statement)
    assert low is not None
    wanted = []
    if below := max((dop for dop in curve if dop < low), default=0):
        wanted += [round(math.sqrt(below * low))] * (low > _FINEST_STEP * below)
    else:
        wanted.append(low // 2)
    if above := min((dop for dop in curve if dop > best), default=0):
        wanted += [round(math.sqrt(best * above))] * (above > 2 * best)
    elif low > best / 2 and best < _MOST_DOP_PER_CORE * case.cores:
        wanted.append(2 * best)
    return [dop for dop in wanted if dop >= 1 and dop not in curve]


def knee(curve: Mapping[int, Case], statement: str) -> int | None:
    """The lowest DOP at which workload and statement are both close to the best; None if work is undone at each."""
    if not (times_s := _times_s(curve)):
        return None
    best = min(times_s, key=lambda dop: times_s[dop])
    most_s, most_own_s = ((1 + KNEE_SHARE) * time_s for time_s in (times_s[best], curve[best].mean_s(statement)))
    near = [dop for dop, time_s in times_s.items() if time_s <= most_s and curve[dop].mean_s(statement) <= most_own_s]
    # With several yardsticks, being near on their mean can hide a large loss on one.
    return min(dop for dop in near if not Gain(curve[dop], curve[best]).pays)


def changes(case: Case) -> Iterator[Change]:
    asked = dops(case)
    for name, dop in list(asked.items())[:MOST_STATEMENTS]:
        yield from (at_dop(case, {name: other}) for other in first_dops(case, dop))
    # Statements that share a table's degree, or a habit, are often wrong together.
    far = {name: case.cores for name, dop in asked.items() if not _is_usual(case, dop)}
    if len(together := far or {name: dop // 2 for name, dop in asked.items() if dop > 1}) > 1:
        yield at_dop(case, together)


def at_dop(case: Case, new: Mapping[str, int]) -> Change:
    """Hints for some statements, and a larger pool if only the new DOPs need one."""
    cursors = {cursor.name: cursor for cursor in case.cursors}
    settings, lines, words = {}, [], []
    for name, dop in new.items():
        statement, request = case.scenario.statements[name], cursors[name].request
        tables = [step.table for step in plan.operations(statement.plan) if isinstance(step, plan.Scan) and step.table]
        degree, text = dop, f"PARALLEL({dop})" if dop > 1 else "NO_PARALLEL"
        if case.site.release.is_oracle7:
            # With INSTANCES, the degree is for each of them.
            nodes = request.instances if statement.instances or _has_instances(case, tables) else 1
            degree = math.ceil(dop / nodes) if dop > 1 else 1
            dop = degree * nodes if dop > 1 else 1
            each = (
                f"{math.ceil(dop / request.instances)}, {min(dop, request.instances)}" if request.instances > 1 else dop
            )
            form = f"PARALLEL({{}}, {each})" if dop > 1 else "NOPARALLEL({})"
            text = " ".join(form.format(hint_name(table)) for table in dict.fromkeys(tables))
        key = f"statements.{name}.dop"
        settings[key] = str(degree)
        lines += [hint(name, text)] if tables else []
        words.append(f"{name} at DOP {dop}" + f" instead of {request.dop}" * (key not in merged(case.changes)))
    is_higher = any(dop > cursors[name].request.dop for name, dop in new.items())
    if is_higher:
        rules = ("sort-servers-twice-cpus" if case.strains("cpu") else "scan-dop-equals-disks",)
    else:
        rules = ("small-work-stays-serial" if case.strains("startup") else "default-dop-too-high",)
    change = Change(f"DOP of {', '.join(new)}", f"Run {', '.join(words)}", settings, tuple(lines), rules)
    values = case.pool_of(case.servers_wanted(new)) if is_higher and not downgraded(case.result) else {}
    if not values:
        return change
    pool = case.tune("", "", values)
    return replace(
        change,
        title=f"{change.title}, with a pool to match",
        settings={**settings, **pool.settings},
        oracle=change.oracle + pool.oracle,
        rules=(*rules, "max-servers"),
    )


def _is_usual(case: Case, dop: int) -> bool:
    return dop / 2 <= case.cores <= 2 * dop


def _times_s(curve: Mapping[int, Case]) -> dict[int, float]:
    return {dop: overall_s(case) for dop, case in curve.items() if not troubles(case)}


def _has_instances(case: Case, tables: list[str]) -> bool:
    return any(case.scenario.database.tables[table].instances for table in tables)


def _could_be_parallel(statement: plan.Statement) -> bool:
    return any(isinstance(step, plan.Scan | plan.Load | plan.Recover) for step in plan.operations(statement.plan))
