"""Rules for the steps that write: table and index builds, DML, loads and recovery."""

import numpy as np

from pqsim.oracle.compile.compiler import compiles
from pqsim.oracle.compile.exchanges import gather
from pqsim.oracle.compile.flow import Branch, Flow, ratio
from pqsim.oracle.compile.reads import read_as_measured, read_blocks
from pqsim.oracle.compile.rowsets import sort_by_range, sort_in_place
from pqsim.oracle.compile.spills import take_space
from pqsim.oracle.distribution import even_shares
from pqsim.oracle.program import Allocation, Io, Line, Order, PerServer, ServerSet
from pqsim.oracle.storage.dictionary import Stored
from pqsim.oracle.storage.layout import Segment
from pqsim.spec import plan

_REDO_PER_BLOCK_CHANGE_BYTES = 300  # a guess


@compiles(plan.CreateTable)
def create_table(flow: Flow, step: plan.CreateTable) -> None:
    compiler = flow.compiler
    if not compiler.release.has("parallel CREATE TABLE AS SELECT"):
        gather(flow, "create table")
    line = compiler.line("LOAD AS SELECT")
    tablespace = step.tablespace or compiler.dictionary.default_tablespace
    _write_blocks(flow, line, step, Allocation(tablespace, "ORA-01652", False, line), flow.row_bytes)
    _end(flow, line)


@compiles(plan.CreateIndex)
def create_index(flow: Flow, step: plan.CreateIndex) -> None:
    compiler = flow.compiler
    spec = compiler.scenario.database.indexes[step.index]
    index = compiler.dictionary.indexes[step.index]
    entry_bytes = index.size_bytes / max(1, index.rows)
    flow.row_bytes = index.row_bytes
    if spec.kind == "bitmap":
        # Each scanner turns its rows into pieces of bitmap, and only those are sorted.
        line = compiler.line("BITMAP CONSTRUCTION", index.name)
        flow.charge(line, compiler.costs.hash_probe_cycles)
        flow.keep(line, min(1, entry_bytes / flow.row_bytes))
        entry_bytes = max(entry_bytes, flow.row_bytes)
    if spec.local:
        sort_in_place(flow, compiler.line("SORT CREATE INDEX"))
    else:
        keys = step.skew.distinct_keys or (spec.distinct_keys if spec.kind == "bitmap" else None)
        skew = step.skew.model_copy(update={"distinct_keys": keys})
        sort_by_range(flow, step.model_copy(update={"skew": skew}), "SORT CREATE INDEX")
    line = compiler.line("INDEX BUILD", index.name)
    _write_blocks(flow, line, step, Allocation(index.segment.tablespace, "ORA-01652", False, line), entry_bytes)
    _end(flow, line)


@compiles(plan.Insert, plan.Update, plan.Delete)
def dml(flow: Flow, step: plan.Dml) -> None:
    compiler = flow.compiler
    table = flow.compiler.dictionary.tables[step.table]
    if not step.is_parallel(compiler.is_imported) or not compiler.release.has("parallel DML"):
        gather(flow, type(step).__name__.lower())
    line = compiler.line(type(step).__name__.upper(), table.name)
    if isinstance(step, plan.Insert) and (flow.server_set is not None if step.direct is None else step.direct):
        _append(flow, line, step, table)
    else:
        _change_rows(flow, line, table, is_new=isinstance(step, plan.Insert))
    _maintain_indexes(flow, line, table)
    for branch in flow.branches:
        read_as_measured(flow, branch, line, table)
    _end(flow, line)


@compiles(plan.Load)
def load(flow: Flow, step: plan.Load) -> None:
    compiler = flow.compiler
    table = flow.compiler.dictionary.tables[step.table]
    shares = even_shares(compiler.dop)
    flow.row_bytes = table.row_bytes
    line = compiler.line("DIRECT LOAD" if step.direct else "CONVENTIONAL LOAD", table.name)
    loaders = compiler.placement.servers if compiler.dop > 1 else ()
    branch = flow.start(shares * step.size_bytes / table.row_bytes, f"load {table.name}", loaders)
    flow.charge(line, compiler.costs.load_row_cycles)
    if step.input:
        read_bytes = compiler.settings.read_bytes
        io = Io(compiler.dictionary.scratch(step.input), False, read_bytes, "external table read", order="sequential")
        flow.demand(branch, line, io, shares * step.size_bytes / read_bytes)
    if step.direct:
        _append(flow, line, step, table, skip_initial=compiler.dop > 1)
    else:
        _change_rows(flow, line, table, is_new=True)
    if not (step.direct and compiler.dop > 1):
        _maintain_indexes(flow, line, table)
    _end(flow, line)


@compiles(plan.Recover)
def recover(flow: Flow, step: plan.Recover) -> None:
    """Each change reads its block and writes it back. Asynchronous I/O lets one process have a batch in flight."""
    compiler = flow.compiler
    settings = flow.compiler.settings
    flow.row_bytes = _REDO_PER_BLOCK_CHANGE_BYTES
    line = compiler.line("READ REDO")
    branch = flow.start(np.array([step.redo_bytes / flow.row_bytes]), "read redo")
    reading = Io(compiler.dictionary.redo, False, settings.read_bytes, "log file sequential read", order="sequential")
    flow.demand(branch, line, reading, np.array([step.redo_bytes / settings.read_bytes]))
    flow.keep(line, 1)
    if compiler.dop > 1:
        flow.send(ServerSet(), flow.even(), "HASH", "apply redo")
    data = compiler.dictionary.contents(step.tablespace)
    line = compiler.line("APPLY REDO", data.tablespace)
    overlaps = compiler.is_asynchronous(data.tablespace)
    batch = compiler.costs.writer_batch if overlaps else 1
    for write, event in (False, "recovery read"), (True, "db file parallel write"):
        flow.demand(branch, line, Io(data, write, settings.block_bytes, event, batch, overlaps), branch.rows)
    flow.charge(line, compiler.costs.change_row_cycles + 2 * compiler.costs.io_cycles)
    _end(flow, line)


def _append(flow: Flow, line: Line, step: plan.Change, table: Stored, skip_initial: bool = False) -> None:
    """Direct path, above the high-water mark."""
    compression = flow.compiler.scenario.database.tables[table.name].compression
    if compression > 1:
        flow.charge(line, flow.compiler.costs.compress_cycles)
    allocation = Allocation(table.segment.tablespace, "ORA-01653", False, line)
    _write_blocks(flow, line, step, allocation, table.row_bytes / compression, skip_initial)


def _write_blocks(
    flow: Flow, line: Line, step: plan.Change, allocation: Allocation, row_bytes: float, skip_initial: bool = False
) -> None:
    """Each process formats new blocks in extents of its own and writes them, and their images as redo."""
    compiler = flow.compiler
    costs = flow.compiler.costs
    settings = flow.compiler.settings
    take_space(flow, allocation, flow.rows * row_bytes, skip_initial)
    overlaps = compiler.is_asynchronous(allocation.tablespace)
    batch = costs.read_depth if overlaps else 1
    for branch in flow.branches:
        size_bytes = branch.rows * row_bytes
        if isinstance(step, plan.Load) or compiler.release.has("direct sort writes"):
            io = Io(allocation, True, settings.read_bytes, "direct path write", batch, overlaps, "sequential")
            flow.demand(branch, line, io, size_bytes / settings.read_bytes)
        else:
            _dirty(flow, branch, line, allocation, size_bytes / settings.block_bytes, in_order=True)
    block_cycles = compiler.block_cycles() / settings.block_bytes + costs.io_cycles / settings.read_bytes
    flow.charge(line, costs.row_cycles + row_bytes * (costs.copy_byte_cycles + block_cycles))
    if not step.unrecoverable:
        _log(flow, line, row_bytes)


def _change_rows(flow: Flow, line: Line, table: Stored, is_new: bool) -> None:
    """Through the cache. New rows fill blocks in turn; rows that were found dirty each block that holds one."""
    block_bytes = flow.compiler.settings.block_bytes
    rows = float(flow.rows.sum())
    table_blocks = table.size_bytes / block_bytes
    blocks = rows * table.row_bytes / block_bytes if is_new else table_blocks * -np.expm1(-rows / table_blocks)
    for branch in flow.branches:
        counts = branch.rows * blocks / (rows or 1)
        first = branch.phase.stages[0]
        scanned = first.scan is not None
        if not is_new and first.scan and first.scan.through_cache == "no":
            read_blocks(flow, branch, line, table, counts, in_order=True)
        _dirty(flow, branch, line, table.segment, counts, in_order=is_new or scanned)
    _log_changes(flow, line, table.row_bytes, 0 if is_new else table.row_bytes)


def _maintain_indexes(flow: Flow, line: Line, table: Stored) -> None:
    """A leaf for each row. One that stays in the cache is written only once."""
    compiler = flow.compiler
    settings = flow.compiler.settings
    for name, spec in compiler.scenario.database.indexes.items():
        if spec.table == table.name:
            index = compiler.dictionary.indexes[name]
            rows = flow.rows
            resident_blocks = min(index.size_bytes, settings.cache_bytes) / settings.block_bytes
            missing = max(0, 1 - settings.cache_bytes / index.size_bytes)
            writes = rows * min(1, missing + resident_blocks / max(1, float(rows.sum())))
            for branch in flow.branches:
                read_blocks(flow, branch, line, index, branch.rows)
                _dirty(flow, branch, line, index.segment, writes * ratio(branch.rows, rows), in_order=False)
            flow.charge(line, index.height * compiler.block_cycles())
            _log_changes(flow, line, index.row_bytes, index.row_bytes)


def _log_changes(flow: Flow, line: Line, new_bytes: float, old_bytes: float) -> None:
    """Each row makes undo, and redo for both itself and its undo."""
    compiler = flow.compiler
    costs = flow.compiler.costs
    flow.charge(line, costs.change_row_cycles)
    undo_bytes = old_bytes + costs.change_overhead_bytes / 2
    for branch in flow.branches:
        blocks = branch.rows * undo_bytes / compiler.settings.block_bytes
        _dirty(flow, branch, line, compiler.dictionary.undo, blocks, in_order=True)
    _log(flow, line, max(new_bytes, old_bytes) + costs.change_overhead_bytes)


def _dirty(
    flow: Flow, branch: Branch, line: Line, target: Segment | Allocation, blocks: PerServer, in_order: bool
) -> None:
    order: Order = "sequential" if in_order else "random"
    io = Io(target, True, flow.compiler.settings.block_bytes, "free buffer waits", order=order, by_writer=True)
    flow.demand(branch, line, io, blocks)
    flow.through_cache(branch, line, blocks)


def _log(flow: Flow, line: Line, row_bytes: float) -> None:
    compiler = flow.compiler
    io = Io(
        compiler.dictionary.redo, True, compiler.settings.read_bytes, "log file sync", asynchronous=True, order="log"
    )
    for branch in flow.branches:
        counts = branch.rows * row_bytes / io.request_bytes
        for demand in branch.stage.demands:
            if isinstance(demand.request, Io) and demand.request.order == "log":
                demand.counts[:] += counts
                break
        else:
            flow.demand(branch, line, io, counts)


def _end(flow: Flow, line: Line) -> None:
    flow.keep(line, 1)
    flow.close()
