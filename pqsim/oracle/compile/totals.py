"""The rule for a statement that is known only by its totals: one stage, with its CPU and I/O spread evenly over it."""

import math
from dataclasses import replace

from pqsim.oracle.compile.compiler import compiles
from pqsim.oracle.compile.flow import Flow
from pqsim.oracle.compile.spills import take_space
from pqsim.oracle.program import Allocation, Hold, Io, Line, ServerSet
from pqsim.spec.work_totals import Requests, Totals

_LONGEST_WAIT_S = 0.1  # other waits come in pieces, so that the work between them keeps an even pace
_FEW_BATCHES = 16  # with fewer in a process, a part of a batch would be felt, so whole ones are drawn by chance


@compiles(Totals)
def totals(flow: Flow, step: Totals) -> None:
    compiler = flow.compiler
    dictionary = compiler.dictionary
    block_bytes = compiler.settings.block_bytes
    line = compiler.line("TOTALS")
    flow.server_set = ServerSet() if compiler.dop > 1 else None
    flow.row_bytes = 1
    branch = flow.start(flow.even(), "work known by its totals")
    flow.charge(line, compiler.costs.row_cycles)

    temp = Allocation(compiler.job.temp_tablespace or dictionary.temp_tablespace, "ORA-01652", is_temp=True, line=line)
    spilled_bytes = [
        each.count * (each.size_bytes or block_bytes) for each in (step.temp_reads, step.temp_writes) if each
    ]
    if any(spilled_bytes):
        take_space(flow, temp, flow.even() * max(spilled_bytes))
    scanned = dictionary.tables[step.scanned or step.table].segment
    kinds = {
        "lookups": Io(dictionary.tables[step.table].segment, False, block_bytes, "db file sequential read"),
        "reads": Io(scanned, False, block_bytes, "direct path read", order="sequential"),
        "writes": Io(scanned, True, block_bytes, "direct path write", order="sequential"),
        "temp_reads": Io(temp, False, block_bytes, "direct path read temp"),
        "temp_writes": Io(temp, True, block_bytes, "direct path write temp", order="sequential"),
        "commits": Io(dictionary.redo, True, block_bytes, "log file sync", order="log"),
    }
    for kind, requests in step.requests().items():
        _demand(flow, line, kinds[kind], requests)
    if each_s := step.other_waits_s / compiler.dop:
        waits = math.ceil(each_s / _LONGEST_WAIT_S)
        flow.demand(branch, line, Hold("other", hold_s=each_s / waits), flow.even() * compiler.dop * waits)
    flow.keep(line, 1)
    flow.close()


def _demand(flow: Flow, line: Line, io: Io, requests: Requests) -> None:
    """A mean of 2.25 in flight is three batches of two for each batch of three."""
    batches = requests.count / requests.in_flight
    smaller, larger_share = divmod(requests.in_flight, 1)
    for batch, share in (int(smaller), 1 - larger_share), (int(smaller) + 1, larger_share):
        each_batches = flow.even() * batches * share
        sized = replace(io, request_bytes=requests.size_bytes or io.request_bytes, batch=batch)
        flow.demand(
            flow.branches[0], line, replace(sized, by_chance=bool(each_batches[0] < _FEW_BATCHES)), each_batches * batch
        )
