"""Changes to plans that a hint or a clause can make, and that leave the rows the same."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pqsim.spec import plan
from pqsim.spec.checks import keyed_operations
from pqsim.studies.advice.case import NOTABLE_SHARE, Case
from pqsim.studies.advice.change import Change, hint, hint_name


@dataclass(frozen=True)
class _Step:
    case: Case
    statement: str
    key: str
    own_plan: tuple[plan.Step, ...]

    def set(self, field: str, value: str, title: str, line: str, *rules: str) -> Change:
        key = f"{self.key}.{field}"
        return Change(key, f"{title} in {self.statement}", {key: value}, (line,) if line else (), rules)

    def hint(self, text: str) -> str:
        return hint(self.statement, text)

    @property
    def probe(self) -> str:
        """A hint about a join names its second input: the first table of the plan, or subplan, that the join is in."""
        return hint_name(next(iter(scanned_tables(self.own_plan)), "probe"))


def changes(case: Case) -> Iterator[Change]:
    for name, share in case.statement_shares.items():
        if share < NOTABLE_SHARE:
            break
        plan_key = f"statements.{name}.plan"
        steps = case.scenario.statements[name].plan
        plans = {plan_key: steps}
        for key, operation in keyed_operations(steps, plan_key):
            plans |= {f"{key}.{field}": subplan for field, subplan in plan.subplans(operation).items()}
            step = _Step(case, name, key, plans[key.rsplit(".", 2)[0]])
            if isinstance(operation, plan.Join):
                yield from _distribution(step, operation)
                yield from _join_method(step, operation)
            elif isinstance(operation, plan.Change):
                yield from _writing(step, operation)
            yield from _others(step, operation)


def scanned_tables(steps: tuple[plan.Step, ...]) -> list[str]:
    return [step.table for step in plan.operations(steps) if isinstance(step, plan.Scan) and step.table]


def _distribution(step: _Step, join: plan.Join) -> Iterator[Change]:
    case = step.case
    now = join.distribution
    if now == "partition_wise" or not (
        case.is_limited_by("cpu", "interconnect") or case.result.spills or case.is_paging
    ):
        return
    is_skewed = join.skew != plan.Skew()
    build = next(iter(scanned_tables(join.build)), "")
    name = build or "the build rows"
    rule = "hash-skew" if is_skewed or not case.is_limited_by("interconnect") else "force-local"
    probe = step.probe
    if now == "broadcast":
        line = step.hint(f"PQ_DISTRIBUTE({probe} HASH HASH)")
        yield _hinted(step, step.set("distribution", "hash", f"Distribute {name} by hash, not broadcast,", line, rule))
    else:
        line = step.hint(f"PQ_DISTRIBUTE({probe} BROADCAST NONE)")
        yield _hinted(step, step.set("distribution", "broadcast", f"Broadcast {name}", line, rule))
    if now != "hybrid" and is_skewed and case.site.release.has("hybrid distribution"):
        line = step.hint(f"PQ_DISTRIBUTE({probe} HASH HASH) PQ_SKEW({probe})")
        change = step.set("distribution", "hybrid", f"Join {name} by hybrid hash", line, "hash-skew")
        yield replace(change, caveat="Oracle needs a histogram on the join column.")


def _hinted(step: _Step, change: Change) -> Change:
    if not step.case.site.release.is_oracle7:
        return change
    return replace(change, oracle=(), caveat="Oracle 7 has no hint for this: its optimizer must choose it.")


def _join_method(step: _Step, join: plan.Join) -> Iterator[Change]:
    case = step.case
    rule = "hash-vs-merge-join"
    table = step.probe
    if not case.site.release.has("hash join"):
        return
    if isinstance(join, plan.HashJoin):
        if not all(cursor.settings.hash_joins for cursor in case.cursors):
            yield case.set_parameters("hash joins", "Enable hash joins", {"hash_join_enabled": True}, rule)
        can_filter = join.selectivity < 0.5 and not join.anti and case.site.release.has("Bloom filters")
        if can_filter and not join.bloom_filter and (case.is_limited_by("cpu", "interconnect") or case.result.spills):
            yield step.set("bloom_filter", "true", "Use a Bloom filter", step.hint(f"PX_JOIN_FILTER({table})"), rule)
        return
    key = step.key.rpartition(".")[0]
    yield Change(
        key,
        f"Use a hash join instead of sort-merge in {step.statement}",
        {key: json.dumps({"hash_join": join.as_written()})},
        (step.hint(f"USE_HASH({table})"),),
        (rule,),
        "Only for a join on equality whose order nothing relies on.",
    )


def _writing(step: _Step, change: plan.Change) -> Iterator[Change]:
    release = step.case.site.release
    is_imported = step.case.scenario.statements[step.statement].imported
    is_serial = isinstance(change, plan.Dml) and not change.is_parallel(is_imported)
    if is_serial and release.has("parallel DML"):
        line = "ALTER SESSION ENABLE PARALLEL DML;"
        parallel = step.set("parallel", "true", "Enable parallel DML", line, "parallel-load")
        yield replace(parallel, caveat="It locks the table, and the session cannot read it until the commit.")
    is_conventional = isinstance(change, plan.Insert) and (is_serial if change.direct is None else not change.direct)
    if is_conventional and release.has("direct-path insert"):
        direct = step.set("direct", "true", "Insert by direct path", step.hint("APPEND"), "parallel-load")
        yield replace(direct, caveat="It locks the table until the commit.")
    if isinstance(change, plan.Load) and not change.direct:
        direct = step.set("direct", "true", "Load by direct path", "DIRECT=TRUE", "parallel-load")
        yield replace(direct, caveat="Triggers do not fire, and indexes must be built afterwards.")
    if not change.unrecoverable and not isinstance(change, plan.Update | plan.Delete):
        clause = "UNRECOVERABLE" if release.is_oracle7 else "NOLOGGING"
        unlogged = step.set("unrecoverable", "true", "Write no redo", clause, "parallel-index-build")
        caveat = "What it writes cannot be recovered, nor reach a standby, until the next backup."
        yield replace(unlogged, price="risk", caveat=caveat)


def _others(step: _Step, operation: plan.Operation) -> Iterator[Change]:
    case = step.case
    match operation:
        case plan.Scan(serial=True, table=str(table)):
            line = step.hint(f"PARALLEL({hint_name(table)})")
            yield step.set("serial", "false", f"Scan {table} in parallel", line, "redistribute")
        case plan.Scan(granules="fixed" | "partition"):
            yield step.set("granules", "block", "Hand out block granules", "", "partition-granule-skew")
        case plan.GroupBy(pushdown=False) if not case.site.release.is_oracle7:
            yield step.set("pushdown", "true", "Group rows before sending them", step.hint("GBY_PUSHDOWN"), "hash-skew")
        case plan.NotIn() if any(cursor.settings.anti_join != "hash" for cursor in case.cursors):
            values = {"always_anti_join": "hash"}
            caveat = "The compared columns must be NOT NULL."
            yield case.set_parameters(
                "anti-joins", "Run NOT IN as a hash anti-join", values, "hash-anti-join", caveat=caveat
            )
