"""Statements and the steps of their plans."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Literal

from pydantic import Field

from pqsim.spec.base import Guessed, Spec, fields
from pqsim.spec.database import Degree, Dop, NodeCount, Weight
from pqsim.spec.errors import KeyProblem, unknown
from pqsim.spec.operation import Change as Change
from pqsim.spec.operation import Fetching, Holding, Projection
from pqsim.spec.operation import Operation as Operation
from pqsim.spec.operation import RangeSort as RangeSort
from pqsim.spec.operation import Skew as Skew
from pqsim.spec.operation import Starting as Starting
from pqsim.spec.processor import Timed
from pqsim.spec.units import Count, Number, Seconds, Share, Size
from pqsim.spec.work_totals import Totals


class Scan(Projection, Starting):
    """A full scan of a table, or a fast full scan of an index."""

    shorthand = "table"
    is_source = True

    table: str | None = None
    """What is read."""
    index: str | None = None
    """Read this covering index instead."""
    selectivity: Share = 1
    """Rows kept, of those read."""
    partitions: Degree | None = None
    """Pruning leaves only this many, the last ones."""
    passes: Weight = 1
    """How much of what pruning leaves is read: 0.2 is its last fifth; 3 is all of it thrice, for the same rows."""
    cached: Share = 0
    """The share of that which a measured run found in the buffer cache. Servers then share the scan evenly."""
    granules: Literal["block", "partition", "fixed", "one"] = "block"
    """Block ranges or whole partitions taken as servers come free, one fixed range for each, or one in all."""
    clustered: bool = False
    """The rows kept lie together at the end of the table."""
    serial: bool = False
    """The coordinator reads it, even in a parallel plan."""
    offload: bool = True
    """Use smart scan where the storage has it."""


class IndexLookup(Projection, Fetching):
    """Rows fetched one at a time, by one process."""

    is_source = True

    table: str | None = None
    """A random block of it is read for each row; by default the index's table."""
    index: str | None = None
    """If named, its blocks are read too."""
    rows: Count = 1
    """How many."""
    latest: Share = Field(default=1, gt=0)
    """They all lie in this last share of the table, as this year's rows do."""
    covering: bool = False
    """The index has every column, so the table is not read."""


class IndexRangeScan(Projection, Fetching, Starting):
    """Rows in key order from a range of an index."""

    shorthand = "index"
    is_source = True

    index: str
    """What is read."""
    selectivity: Share = 1
    """The share of its keys in the range."""
    parallel: bool | Literal["one"] = False
    """The servers share it evenly, as with a local index, or `one` of them reads it; by default the coordinator."""
    covering: bool = False
    """The index has every column, so the table is not read."""


class Filter(Projection):
    """A predicate or an expression, evaluated where the rows are."""

    selectivity: Share = 1
    """Rows kept."""


class Aggregate(Operation):
    """Totals without GROUP BY: one row. A `cpu_time` on the step before covers it, unless it has its own."""


class GroupBy(Projection, Holding):
    """GROUP BY or DISTINCT."""

    groups: Guessed[Degree] = 1000
    """Rows that come out."""
    pushdown: bool | None = None
    """Servers group their own rows before sending them; by default where that at least halves them."""
    local: bool = False
    """Each server has whole groups already, so no rows are sent."""
    skew: Skew = Skew.unset()
    """Of the rows sent."""


class Sort(RangeSort):
    """ORDER BY. The coordinator then drains one server at a time."""

    local: bool = False
    """Each server sorts the rows that it has, and none are sent."""


class Window(Projection, Holding):
    """An analytic function. Each window partition goes whole to one server, which sorts it and computes each row."""

    skew: Skew = Skew.unset()
    """Of the PARTITION BY keys. With no such clause, `distinct_keys` is 1."""
    local: bool = False
    """Each server has whole window partitions already, so no rows are sent."""
    presorted: bool = False
    """The rows come in order, as for WINDOW NOSORT, so they are neither sent nor sorted."""


class Join(Projection, Holding):
    """Joins the rows so far to those of another plan."""

    build: tuple["Step", ...] = Field(min_length=1, fail_fast=True)
    """The other plan, which runs first."""
    distribution: Literal["hash", "broadcast", "partition_wise", "hybrid", "replicate", "broadcast_probe"] = "hash"
    """How matching rows reach the same server. Under `replicate` each server goes through the whole build itself."""
    skew: Skew = Skew.unset()
    """Of the probe rows."""
    selectivity: Share = 1
    """Probe rows that are kept."""
    fanout: Number = Field(default=1, ge=1)
    """Rows that come out for each one kept."""


class HashJoin(Join):
    """A hybrid hash join."""

    anti: bool = False
    """Keeps the probe rows that have no match."""
    bloom_filter: bool = False
    """Scanners drop probe rows that cannot match before they send them. Under smart scan, the storage does."""


class MergeJoin(Join):
    """Sorts both inputs and merges them."""


class NestedLoops(Projection, Fetching):
    """Looks each row up in another table, where the row is."""

    shorthand = "index"

    table: str | None = None
    """What is looked up; by default the index's table."""
    index: str | None = None
    """If named, its blocks are read too."""
    fanout: Number = 1
    """Rows found for each lookup."""
    covering: bool = False
    """The index has every column, so the table is not read."""


class NotIn(Operation):
    """NOT IN: a serial filter that rescans a table for each row, or a hash anti-join if `always_anti_join` says so."""

    shorthand = "table"

    table: str
    """The subquery's table."""
    selectivity: Guessed[Share] = 0.5
    """Rows kept: those with no match."""


class Subquery(Operation):
    """Runs another plan once, before the rows so far go on. It may end by writing a table, as a WITH clause does."""

    shorthand = "plan"

    plan: tuple["Step", ...] = Field(min_length=1, fail_fast=True)
    """The other plan, whose rows go no further."""


class UnionAll(Operation):
    """The rows of several plans, as in a partition view."""

    shorthand = "branches"
    is_source = True

    branches: tuple[tuple["Step", ...], ...] = Field(min_length=1, fail_fast=True)
    """The plans."""
    concurrent: bool | None = None
    """Serial branches run at once, each on one server. By default they do from 12.1, unless the plan is `imported`."""


class Redistribute(Starting):
    """Sends the rows to the other server set. After a serial step, this starts a new DFO tree."""

    shorthand = "distribution"

    distribution: Literal["round_robin", "hash", "range"] = "round_robin"
    """Round-robin ignores the keys."""
    skew: Skew = Skew.unset()
    """Of the keys."""


class Serial(Operation):
    """Every row passes through the coordinator, as for ROWNUM."""

    selectivity: Share = 1
    """Rows kept."""


class CreateTable(Change):
    """CREATE TABLE AS SELECT."""

    shorthand = "tablespace"

    tablespace: str | None = None
    """Where the new table goes; by default where tables do."""


class CreateIndex(Change, RangeSort):
    """Builds an index from the rows so far: a scan of its table or, for a rebuild, of itself."""

    shorthand = "index"

    index: str
    """One of `database.indexes`."""


class Dml(Change, Fetching):
    """Changes a row of a table for each row so far, and maintains its indexes."""

    shorthand = "table"

    table: str
    """What is changed."""
    parallel: bool | None = None
    """ENABLE PARALLEL DML. By default the coordinator changes every row, unless the plan is `imported`."""

    def is_parallel(self, is_imported: bool) -> bool:
        """A plan that Oracle printed shows who changes the rows, so there only a serial change is marked."""
        return is_imported if self.parallel is None else self.parallel


class Insert(Dml):
    """INSERT ... SELECT."""

    direct: bool | None = None
    """Writes above the high-water mark, past the cache; by default when parallel."""


class Update(Dml):
    """UPDATE."""


class Delete(Dml):
    """DELETE."""


class Load(Change):
    """SQL*Loader, with as many loaders as the DOP. They take no servers from the pool."""

    is_source = True

    table: str
    """What is loaded."""
    size_bytes: Size = Field(gt=0)
    """How much."""
    direct: bool = True
    """Direct path, which maintains no index in parallel; otherwise conventional inserts."""
    input: str | None = None
    """The tablespace whose disks hold the input files; by default reading them takes no time."""


class Recover(Operation):
    """Media recovery: one process reads redo and the servers apply it."""

    is_source = True

    redo_bytes: Size = Field(gt=0)
    """How much there is to apply."""
    tablespace: str | None = None
    """What is recovered; by default where tables go."""


class Step(Spec):
    """A plan is a list of these, each one operation: `scan: {table: sales}`, or only its name, as in `sort`."""

    scan: Scan | None = None
    index_lookup: IndexLookup | None = None
    index_range_scan: IndexRangeScan | None = None
    union_all: UnionAll | None = None
    filter: Filter | None = None
    aggregate: Aggregate | None = None
    group_by: GroupBy | None = None
    sort: Sort | None = None
    window: Window | None = None
    hash_join: HashJoin | None = None
    merge_join: MergeJoin | None = None
    nested_loops: NestedLoops | None = None
    not_in: NotIn | None = None
    subquery: Subquery | None = None
    redistribute: Redistribute | None = None
    serial: Serial | None = None
    create_table: CreateTable | None = None
    create_index: CreateIndex | None = None
    insert: Insert | None = None
    update: Update | None = None
    delete: Delete | None = None
    load: Load | None = None
    recover: Recover | None = None
    totals: Totals | None = None

    @classmethod
    def long_form(cls, value: Any) -> Any:
        return {value: {}} if isinstance(value, str) else value

    @classmethod
    def prepare(cls, given: dict[str, Any]) -> dict[str, Any]:
        if len(given) != 1:
            found = " and ".join(map(str, given)) or "none"
            raise ValueError(f"a step has exactly one operation, with its keys indented under it; this has {found}")
        [(name, keys)] = given.items()
        if name not in fields(cls):
            raise KeyProblem(str(name), unknown("operation", str(name), fields(cls)))
        return {name: {} if keys is None else keys}

    @property
    def name(self) -> str:
        """The operation's key, such as `hash_join`."""
        return next(iter(self.model_fields_set))

    @property
    def operation(self) -> Operation:
        operation: Operation = getattr(self, self.name)
        return operation


class Statement(Timed):
    """A plan and its hints."""

    outdates: ClassVar = {"dop": "granted_dop"}

    plan: tuple[Step, ...] = Field(min_length=1, fail_fast=True)
    """Steps in the order that rows flow."""
    dop: Dop | Literal["default", "auto", "manual"] | None = None
    """As a PARALLEL hint; absent, the session's and then the tables' degree applies."""
    instances: NodeCount | Literal["default"] | None = None
    """Oracle 7: the nodes that each run `dop` servers. Absent, `dop` is the total over all nodes."""
    queuing: bool | None = None
    """The STATEMENT_QUEUING or NO_STATEMENT_QUEUING hint."""
    imported: bool = False
    """Oracle printed this plan, so a release that lacks one of its features does not refuse it."""
    granted_dop: Dop | None = None
    """The DOP that a measured run found servers for. It holds until `dop` or `parallel_max_servers` is set."""
    work_area_bytes: Size | None = Field(default=None, gt=0)
    """The work area of one process in a measured run that spilled. It holds unless a parameter sizes the PGA."""
    work_area_dop: Dop = 1
    """How many processes had one. Above five to a node, they share a total, so fewer of them each get more."""
    work_area_nodes: NodeCount = 1
    """The nodes that they were on."""
    least_work_area_bytes: Size | None = Field(default=None, gt=0)
    """The work area of a run that did not spill, and so may have had more."""
    cpu_factor: Weight = 1
    """Multiplies all the plan's CPU work, estimated or given, with its messages, its spills and what it offloads."""
    serial_time_s: Seconds = 0
    """CPU time that the coordinator spends alone before the first step, as on a long parse."""
    serial_share: Share = 0
    """Work that it does alone after the last, as a share of the plan's CPU time. This grows with the data."""


def operations(steps: Iterable[Step]) -> Iterator[Operation]:
    """Every operation of a plan, those of its subplans included."""
    for step in steps:
        yield (operation := step.operation)
        for plan in subplans(operation).values():
            yield from operations(plan)


def subplans(operation: Operation) -> dict[str, tuple[Step, ...]]:
    """The plans inside an operation, by dotted key."""
    if isinstance(operation, Join):
        return {"build": operation.build}
    if isinstance(operation, Subquery):
        return {"plan": operation.plan}
    if isinstance(operation, UnionAll):
        return {f"branches.{number}": branch for number, branch in enumerate(operation.branches)}
    return {}
