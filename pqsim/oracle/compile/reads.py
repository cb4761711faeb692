"""Rules for the steps that read tables and indexes."""

from dataclasses import replace

import numpy as np

from pqsim.oracle.compile.compiler import Compiler, compiles
from pqsim.oracle.compile.exchanges import gather
from pqsim.oracle.compile.flow import Branch, Flow
from pqsim.oracle.distribution import bloom_filter_share, even_shares
from pqsim.oracle.program import CacheUse, Io, IoDemand, Line, Order, PerServer, ServerSet, TableScan
from pqsim.oracle.storage.dictionary import Stored
from pqsim.oracle.storage.layout import Segment
from pqsim.spec import plan

_ONE_BLOCK = "db file sequential read"
_SMALL_TABLE_SHARE = 0.02  # of the cache: _small_table_threshold
_IN_MEMORY_SHARE = 0.8  # of the caches together: the most that in-memory parallel execution was seen to use


@compiles(plan.Scan)
def scan(flow: Flow, step: plan.Scan) -> None:
    compiler = flow.compiler
    costs = flow.compiler.costs
    settings = flow.compiler.settings
    database = compiler.scenario.database
    stored = compiler.dictionary.scanned_by(step)
    table = None if step.index else database.tables[stored.name]
    partitions = stored.partitions[-(step.partitions or 0) :]
    read_share = sum(partitions) * min(1, step.passes)
    passes = max(1, step.passes)
    segment = stored.segment.tail(read_share)
    parallel = compiler.dop > 1 and not step.serial
    shares = even_shares(compiler.dop if parallel else 1)
    rows = stored.rows * read_share

    line = compiler.line("INDEX FAST FULL SCAN" if step.index else "TABLE ACCESS FULL", stored.name)
    through_cache = _use_of_cache(compiler, stored, segment.size_bytes, parallel)
    direct = through_cache == "no" and not step.cached
    reads_ahead = (
        direct and compiler.release.has("asynchronous read-ahead") and compiler.is_asynchronous(segment.tablespace)
    )
    depth = costs.read_depth if reads_ahead else 1
    space = database.tablespaces[segment.tablespace]
    # A read stops at the end of an extent.
    read_bytes = settings.read_bytes if space.pctincrease else min(settings.read_bytes, space.next_bytes)
    blocks = segment.size_bytes / settings.block_bytes
    decompress_cycles = costs.decompress_cycles if table and table.compression > 1 else 0
    row_cycles = blocks * compiler.block_cycles() + rows * (costs.row_cycles + decompress_cycles)
    io_cycles = segment.size_bytes / read_bytes * costs.io_cycles
    if not direct:
        io_cycles += blocks * costs.cache_block_cycles
    if compiler.is_buffered(segment.tablespace):
        io_cycles += segment.size_bytes * costs.copy_byte_cycles
        if os_bytes := compiler.scenario.hardware.os_read_ahead_bytes:
            # The operating system merges small reads, and makes the next while the process works.
            read_bytes = max(read_bytes, os_bytes)
            reads_ahead = True

    flow.server_set = ServerSet() if parallel else None
    flow.row_bytes = step.row_size_bytes or stored.row_bytes
    storage = compiler.scenario.hardware.storage[compiler.scenario.storage_of(segment.tablespace)]
    offloaded = step.offload and direct and storage.offload is not None
    kept_share = step.selectivity
    flow.is_prefiltered = offloaded
    for join in flow.leading_joins if offloaded else ():
        if join.bloom_filter:
            row_cycles += rows * kept_share * costs.filter_cycles
            kept_share *= bloom_filter_share(join.selectivity)
    returned_share = min(1, rows * kept_share * flow.row_bytes / segment.size_bytes) if offloaded else 1
    cycles = shares * passes * (io_cycles + (rows * kept_share * costs.row_cycles if offloaded else row_cycles))
    compiler.own_charges.append((line, cycles))

    branch = flow.start(shares * rows, f"scan {stored.name}")
    branch.phase.lines.append(line)
    branch.stage.input_bytes = shares * segment.size_bytes
    if step.cached:
        branch.stage.charges.append(cycles)
        reads = shares * passes * (1 - step.cached) * segment.size_bytes / read_bytes
        flow.demand(branch, line, _multiblock_read(stored, segment, read_bytes, "passing"), reads)
        flow.keep(line, step.selectivity)
        return
    scanned_share = sum(partitions)
    partition_shares = tuple(share / scanned_share for share in partitions)
    granule_shares = {"block": (), "fixed": tuple(shares.tolist()), "partition": partition_shares}
    branch.stage.scan = TableScan(
        stored=stored,
        segment=segment,
        line=line,
        shares=granule_shares[step.granules] if parallel and step.granules != "one" else (1.0,),
        read_bytes=read_bytes,
        depth=depth,
        asynchronous=reads_ahead,
        through_cache=through_cache,
        cycles=cycles,
        wanted_share=step.selectivity if step.clustered and step.selectivity else 1,
        offload_cycles=row_cycles if offloaded else 0,
        returned_share=returned_share,
        partitions=partition_shares,
    )
    if not direct:
        flow.through_cache(branch, line, shares * blocks)
    if passes > 1:
        rescan = _multiblock_read(stored, segment, read_bytes, through_cache)
        flow.demand(branch, line, rescan, shares * (passes - 1) * segment.size_bytes / read_bytes)
    flow.keep(line, kept_share)


def as_reads(scan: TableScan) -> IoDemand:
    """A serial scan's reads, for a stage that cannot take granules. The storage then returns whole blocks."""
    io = _multiblock_read(scan.stored, scan.segment, scan.read_bytes, scan.through_cache)
    io = replace(io, batch=scan.depth, asynchronous=scan.asynchronous)
    return IoDemand(io, np.array([scan.segment.size_bytes / scan.read_bytes]), scan.line)


def _multiblock_read(stored: Stored, segment: Segment, read_bytes: int, use: CacheUse) -> Io:
    """For a scan that takes no granules: one that is repeated, or mostly from the cache."""
    event = "direct path read" if use == "no" else "db file scattered read"
    return Io(segment, False, read_bytes, event, order="sequential", cached=stored if use == "kept" else None)


def _use_of_cache(compiler: Compiler, stored: Stored, size_bytes: float, parallel: bool) -> CacheUse:
    """Small and CACHE tables stay in the cache. Larger ones are read direct where they can be, or else pass through.

    A serial scan also uses the cache for a table that is mostly there. A parallel one reads it from disk all the same.
    """
    settings = compiler.settings
    if size_bytes <= _SMALL_TABLE_SHARE * settings.scan_cache_bytes or stored.is_cache_table:
        return "kept"
    if not parallel and stored in compiler.mostly_cached:
        return "kept"
    if parallel and settings.has_auto_policy:
        caches_bytes = settings.scan_cache_bytes * len(set(compiler.placement.servers))
        if size_bytes <= _IN_MEMORY_SHARE * caches_bytes:
            return "kept"
    return "no" if settings.direct_reads and (parallel or _is_serial_scan_direct(compiler, size_bytes)) else "passing"


def _is_serial_scan_direct(compiler: Compiler, size_bytes: float) -> bool:
    """For a table above the small-table threshold: never before 11g, and up to 11.2.0.2 only above five times it."""
    if compiler.release.version >= (11, 2, 0, 3):
        return True
    return (
        compiler.release.version >= (11,) and size_bytes > 5 * _SMALL_TABLE_SHARE * compiler.settings.scan_cache_bytes
    )


@compiles(plan.IndexLookup)
def index_lookup(flow: Flow, step: plan.IndexLookup) -> None:
    table, index = _table_and_index(flow.compiler, step.table, step.index)
    flow.row_bytes = step.row_size_bytes or (index if index and step.covering else table).row_bytes
    line = flow.compiler.line("INDEX UNIQUE SCAN" if step.covering else "TABLE ACCESS BY INDEX ROWID", table.name)
    branch = flow.start(np.array([float(step.rows)]), f"look up {table.name}")
    wanted = flow.compiler.dictionary.latest(table, step.latest)
    _look_up(flow, branch, line, index, None if step.covering else wanted, branch.rows, 1)
    flow.keep(line, 1)


@compiles(plan.IndexRangeScan)
def index_range_scan(flow: Flow, step: plan.IndexRangeScan) -> None:
    table, index = _table_and_index(flow.compiler, None, step.index)
    flow.row_bytes = step.row_size_bytes or (index if index and step.covering else table).row_bytes
    line = flow.compiler.line("INDEX RANGE SCAN", step.index)
    rows = table.rows * step.selectivity
    processes = flow.compiler.dop if step.parallel else 1
    flow.server_set = ServerSet() if processes > 1 else None
    readers = np.ones(processes) if step.parallel != "one" else np.eye(1, processes)[0]
    branch = flow.start(readers * rows / readers.sum(), f"range scan {step.index}")
    _look_up(flow, branch, line, index, None if step.covering else table, readers, rows / readers.sum())
    flow.keep(line, 1)


@compiles(plan.NestedLoops)
def nested_loops(flow: Flow, step: plan.NestedLoops) -> None:
    table, index = _table_and_index(flow.compiler, step.table, step.index)
    line = flow.compiler.line("NESTED LOOPS", step.index or table.name)
    for branch in flow.branches:
        _look_up(flow, branch, line, index, None if step.covering else table, branch.rows, step.fanout)
    found = index if index and step.covering else table
    flow.keep(line, step.fanout, step.row_size_bytes or flow.row_bytes + found.row_bytes)


def _table_and_index(compiler: Compiler, table: str | None, index: str | None) -> tuple[Stored, Stored | None]:
    dictionary = compiler.dictionary
    if index is None:
        return dictionary.tables[str(table)], None
    return dictionary.tables[table or compiler.scenario.database.indexes[index].table], dictionary.indexes[index]


def _look_up(
    flow: Flow, branch: Branch, line: Line, index: Stored | None, table: Stored | None, probes: PerServer, fanout: float
) -> None:
    """Each probe descends the index, whose branch blocks are cached, walks `fanout` entries, and visits their rows."""
    compiler = flow.compiler
    gets = np.zeros(len(probes))
    clustering = 0.0
    if index:
        more_leaves = max(0, fanout - 1) * index.size_bytes / compiler.settings.block_bytes / max(1, index.rows)
        read_blocks(flow, branch, line, index, probes)
        read_blocks(flow, branch, line, index, probes * more_leaves, in_order=True)
        gets += probes * (index.height + more_leaves)
        clustering = compiler.scenario.database.indexes[index.name].clustering
    if table:
        # Rows that follow the index's order still move on to a new block when one is used up.
        blocks_per_row = min(1, table.size_bytes / compiler.settings.block_bytes / max(1, table.rows))
        more_rows = probes * max(0, fanout - 1)
        scattered = probes * min(1, fanout) + more_rows * (1 - clustering)
        following = more_rows * clustering * blocks_per_row
        read_blocks(flow, branch, line, table, scattered)
        read_blocks(flow, branch, line, table, following, in_order=True)
        gets += scattered + following
    if read := table or index:
        read_as_measured(flow, branch, line, read)
    flow.charge_branch(branch, line, gets * compiler.block_cycles() + probes * fanout * compiler.costs.row_cycles)


def read_blocks(
    flow: Flow, branch: Branch, line: Line, stored: Stored, blocks: PerServer, in_order: bool = False
) -> None:
    """Single blocks through the cache. The process waits for each that is not there."""
    if flow.compiler.read_per_row is None:
        order: Order = "sequential" if in_order else "random"
        io = Io(stored.segment, False, flow.compiler.settings.block_bytes, _ONE_BLOCK, order=order, cached=stored)
        flow.demand(branch, line, io, blocks)
    flow.through_cache(branch, line, blocks)


def read_as_measured(flow: Flow, branch: Branch, line: Line, stored: Stored) -> None:
    """The current step's `read_per_row`, which takes the place of all that `read_blocks` would read for it."""
    block_bytes = flow.compiler.settings.block_bytes
    blocks = branch.rows * (flow.compiler.read_per_row or 0) / block_bytes
    flow.demand(branch, line, Io(stored.segment, False, block_bytes, _ONE_BLOCK), blocks)


def filter_by_rescans(flow: Flow, step: plan.NotIn) -> None:
    """NOT IN as a FILTER: the coordinator scans the subquery's table for each row, stopping half way on a match."""
    compiler = flow.compiler
    settings = flow.compiler.settings
    table = compiler.dictionary.tables[step.table]
    gather(flow, "filter")
    line = compiler.line("FILTER", table.name)
    scans = step.selectivity + (1 - step.selectivity) / 2
    kept = _use_of_cache(compiler, table, table.size_bytes, parallel=False) == "kept"
    io = _multiblock_read(table, table.segment, settings.read_bytes, "kept" if kept else "passing")
    for branch in flow.branches:
        flow.demand(branch, line, io, branch.rows * scans * table.size_bytes / settings.read_bytes)
    blocks = table.size_bytes / settings.block_bytes
    flow.charge(line, scans * (blocks * compiler.block_cycles() + table.rows * compiler.costs.row_cycles))
    flow.keep(line, step.selectivity)
