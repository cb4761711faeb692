"""The rule for a statement that is known only by its totals: one stage, with its CPU and I/O spread evenly over it."""

import math
from dataclasses import replace

from pqsim.oracle import workareas
from pqsim.oracle.compile.compiler import compiles
from pqsim.oracle.compile.flow import Flow
from pqsim.oracle.compile.spills import take_space
from pqsim.oracle.parameter_values import Settings
from pqsim.oracle.program import Allocation, Hold, Io, Line, ServerSet
from pqsim.spec.work_totals import Requests, Totals

_TEMP = ("temp_reads", "temp_writes")
_LONGEST_WAIT_S = 0.1  # other waits come in pieces, so that the work between them keeps an even pace
_FEW_BATCHES = 16  # with fewer in a process, a fraction of a batch would matter, so whole ones are drawn at random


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

    # Page touches matter only on a machine that pages. The CPU time says roughly how many blocks were visited.
    branch.stage.page_touches += (step.cpu_time_s or 0) * compiler.measured_clock_hz / (compiler.block_cycles() or 1)

    kinds = _requests_with_current_memory(flow, step)
    temp = Allocation(compiler.job.temp_tablespace or dictionary.temp_tablespace, "ORA-01652", is_temp=True, line=line)
    spilled_bytes = [each.count * (each.size_bytes or block_bytes) for kind, each in kinds.items() if kind in _TEMP]
    if any(spilled_bytes):
        take_space(flow, temp, flow.even() * max(spilled_bytes))
    scanned = dictionary.tables[step.scanned or step.table].segment
    ios = {
        "lookups": Io(dictionary.tables[step.table].segment, False, block_bytes, "db file sequential read"),
        "reads": Io(scanned, False, block_bytes, "direct path read", order="sequential"),
        "writes": Io(scanned, True, block_bytes, "direct path write", order="sequential"),
        "temp_reads": Io(temp, False, block_bytes, "direct path read temp"),
        "temp_writes": Io(temp, True, block_bytes, "direct path write temp", order="sequential"),
        "commits": Io(dictionary.redo, True, block_bytes, "log file sync", order="log"),
    }
    for kind, requests in kinds.items():
        _demand(flow, line, ios[kind], requests)
    if each_s := step.other_waits_s / compiler.dop:
        waits = math.ceil(each_s / _LONGEST_WAIT_S)
        flow.demand(branch, line, Hold("other", hold_s=each_s / waits), flow.even() * compiler.dop * waits)
    flow.keep(line, 1)
    flow.close()


def _requests_with_current_memory(flow: Flow, step: Totals) -> dict[str, Requests]:
    """A hybrid hash join keeps what fits and spills the rest, so each byte more of memory is one less of temp."""
    kinds = step.requests()
    settings = flow.compiler.settings
    if step.work_areas_bytes is None or not (step.temp_writes and step.temp_writes.count):
        return kinds
    gained_bytes = work_areas_bytes(settings, flow.nodes) - step.work_areas_bytes
    left = max(0, 1 - gained_bytes / (step.temp_writes.count * (step.temp_writes.size_bytes or settings.block_bytes)))
    return {
        kind: each.model_copy(update={"count": each.count * left}) if kind in _TEMP else each
        for kind, each in kinds.items()
    }


def work_areas_bytes(settings: Settings, nodes: tuple[int, ...]) -> int:
    """For processes on these nodes together, with no other statement beside them."""
    return round(len(nodes) * workareas.area_bytes("hash", settings, nodes, math.inf))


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
