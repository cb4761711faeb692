"""Moving rows between server sets, and to the coordinator."""

import numpy as np

from pqsim.oracle.compile.flow import Flow, overhead, ratio
from pqsim.oracle.compile.spills import WorkArea
from pqsim.oracle.program import PerServer, ServerSet


def exchange(
    flow: Flow, shares: PerServer, method: str, activity: str, to: ServerSet | None = None, copies: int = 1
) -> None:
    """Sends the rows to the other server set, or from the coordinator to `to`."""
    _buffer(flow)
    if flow.server_set and to:
        flow.server_set.become(to.opposite())
    to = flow.server_set.opposite() if flow.server_set else to or ServerSet()
    flow.send(to, shares, method, activity, copies)


def gather(flow: Flow, activity: str) -> None:
    """Sends the rows to the coordinator, unless it has them."""
    if flow.server_set:
        _buffer(flow)
        flow.send(None, np.ones(1), "QC (ORDER)" if flow.is_ordered else "QC (RANDOM)", activity)


def _buffer(flow: Flow) -> None:
    """A DFO tree runs one redistribution at a time, so servers that are receiving rows must keep them for later.

    A hash join keeps the probe rows that matched, not its result, as Geist found.
    """
    if flow.server_set is None:
        return
    receiving = flow.subplan()
    receiving.server_set = flow.server_set
    receiving.row_bytes = flow.row_bytes
    receiving.branches = [branch for branch in flow.branches if len(branch.phase.stages) > 1]
    if not receiving.branches:
        return
    others = [branch for branch in flow.branches if len(branch.phase.stages) == 1]
    rows = receiving.rows
    compiler = flow.compiler
    joined = receiving.branches[0].join_input
    line = compiler.line("BUFFER SORT" if joined is None else f"{joined[0].operation} BUFFERED")
    kept_bytes = np.asarray(
        sum(b.join_input[1] if b.join_input else b.rows * flow.row_bytes for b in receiving.branches)
    )
    # A join's buffer is its own, though it is a later step that needs it.
    compiler.steps[line] = compiler.steps[joined[0]] if joined else None
    buffer = WorkArea(receiving, line, "hash", kept_bytes / flow.row_bytes, flow.row_bytes)
    buffer.limit_to_one_pass()
    if joined:
        # Rows in the join's spilled partitions pass the buffer by.
        buffer.area.growth = float(ratio(flow.rows, rows).max())
    buffer.take(receiving, buffer.area.needed_bytes)
    hash_tables = list(receiving.branches[0].phase.areas) if joined else []
    for branch in receiving.branches:
        overhead(branch.stage, line, branch.rows * flow.row_bytes * compiler.costs.copy_byte_cycles)
    receiving.close()
    branch = buffer.read_back(receiving, rows, "send buffered rows")
    branch.phase.areas += [area for area in hash_tables if joined and area.line is joined[0]]
    flow.branches = [branch, *others]
    line.rows = float(rows.sum())
