"""How much memory a sort or hash table gets, and what it must write to temp when that is too little.

The formulas are the textbook ones for an external merge sort and a hybrid hash join. Oracle does not publish its own.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from pqsim.oracle.parameter_values import KB, MB, Settings, area_ceiling_bytes
from pqsim.spec.costs import Costs

Kind = Literal["sort", "hash"]

_LEAST_AUTO_IO_BYTES = 64 * KB
_LEAST_AREA_BYTES = 128 * KB


class Overflow(NamedTuple):
    """What one server's work area does with what it cannot hold."""

    passes: int  # how often the spilled share is written, and read back
    share: float  # of the rows that are spilled
    read_bytes: int
    write_bytes: int


def area_bytes(kind: Kind, settings: Settings, nodes: Sequence[int], bound_bytes: float) -> float:
    """The most that one server, of a set on these nodes, gives one work area.

    `bound_bytes` is the instance's `memory_bound_bytes`. The parallel ceiling is an instance's too: in Greg Rahn's
    SQL Monitor reports, a join at DOP 16 held twice the memory on two nodes that it held on one.
    """
    if settings.auto_work_areas:
        px_bytes = settings.px_ceiling_bytes / _most_on_a_node(nodes) if len(nodes) > 1 else math.inf
        return max(_LEAST_AREA_BYTES, min(settings.area_ceiling_bytes, px_bytes, bound_bytes))
    if kind == "hash":
        return settings.hash_area_bytes
    buffers_bytes = settings.write_buffers * settings.write_buffer_bytes if settings.buffers_in_sort_area else 0
    return max(settings.sort_area_bytes / 2, settings.sort_area_bytes - buffers_bytes)


def header_bytes(kind: Kind, costs: Costs) -> int:
    """What a work area adds to each row, in memory and in temp."""
    return costs.row_overhead_bytes + (costs.hash_row_bytes if kind == "hash" else 0)


def entry_bytes(kind: Kind, costs: Costs) -> int:
    """The pointers by which a sort or a hash table finds a row. They are never written to temp."""
    return costs.hash_entry_bytes if kind == "hash" else costs.sort_entry_bytes


def memory_bound_bytes(wanted_bytes: Iterable[float], budget_bytes: float) -> float:
    """The largest cap on every work area under which they fit the budget together: Oracle's global memory bound.

    This is max-min fair sharing.
    """
    wanted = sorted(wanted_bytes)
    if sum(wanted) <= budget_bytes:
        return math.inf
    for granted, size_bytes in enumerate(wanted):
        fair_bytes = budget_bytes / (len(wanted) - granted)
        if size_bytes > fair_bytes:
            return fair_bytes
        budget_bytes -= size_bytes
    return math.inf


def sort_overflow(data_bytes: float, memory_bytes: float, settings: Settings) -> Overflow:
    """Runs the size of the memory, merged as widely as two read buffers for each run allow."""
    least_bytes, most_bytes = _io_range_bytes("sort", memory_bytes, settings)
    write_bytes = settings.write_buffer_bytes if settings.release.is_oracle7 else most_bytes
    if data_bytes <= memory_bytes:
        # What exceeds the retained size cannot wait in memory to be fetched.
        written = not settings.auto_work_areas and data_bytes > settings.retained_bytes
        return Overflow(int(written), float(written), least_bytes, write_bytes)
    runs = math.ceil(data_bytes / memory_bytes)
    passes = _passes(runs, max(2, int(memory_bytes / (2 * least_bytes)) - 1))
    width = math.ceil(runs ** (1 / passes) - 1e-9)
    read_bytes = _whole_blocks(min(most_bytes, memory_bytes / (2 * (width + 1))), settings)
    return Overflow(passes, 1, max(least_bytes, read_bytes), write_bytes)


def hash_overflow(data_bytes: float, memory_bytes: float, settings: Settings) -> Overflow:
    """Partitions that each fit the memory. What their write buffers leave free holds rows that never spill."""
    least_bytes, most_bytes = _io_range_bytes("hash", memory_bytes, settings)
    if data_bytes <= memory_bytes:
        return Overflow(0, 0, most_bytes, most_bytes)
    partitions = math.ceil(data_bytes / memory_bytes)
    passes = _passes(partitions, max(2, int(memory_bytes / (2 * least_bytes))))
    buffers = 2 * math.ceil(partitions ** (1 / passes) - 1e-9)
    io_bytes = _whole_blocks(min(most_bytes, memory_bytes / buffers), settings)
    kept_bytes = max(0, memory_bytes - buffers * io_bytes)
    return Overflow(passes, 1 - kept_bytes / data_bytes, io_bytes, io_bytes)


def one_pass_bytes(kind: Kind, data_bytes: float, settings: Settings) -> float:
    """The least memory with which the data is written and read only once, by bisection."""
    overflow = sort_overflow if kind == "sort" else hash_overflow
    low_bytes = 1.0
    high_bytes = data_bytes
    while high_bytes > 1.01 * low_bytes:
        middle_bytes = math.sqrt(low_bytes * high_bytes)
        if overflow(data_bytes, middle_bytes, settings).passes > 1:
            low_bytes = middle_bytes
        else:
            high_bytes = middle_bytes
    return high_bytes


def cure(
    kind: Kind, data_bytes: float, settings: Settings, nodes: Sequence[int], process_bytes: float, total_bytes: float
) -> dict[str, int]:
    """The parameters, in their own units, that would let one work area hold `data_bytes`.

    All those of one process would then hold `process_bytes`, and all those of a node `total_bytes`.
    """
    need_bytes = _round_up(data_bytes)
    if not settings.auto_work_areas:
        if kind == "hash":
            return {"hash_area_size": need_bytes}
        # A larger area may itself switch on direct writes, which take their buffers from it.
        buffers_bytes = settings.write_buffers * settings.write_buffer_bytes if settings.release.is_oracle7 else 0
        changes = {"sort_area_size": max(settings.sort_area_bytes, _round_up(data_bytes + buffers_bytes))}
        is_retained = "sort_area_retained_size" in settings.defaults or settings.retained_bytes >= data_bytes
        return changes if is_retained else changes | {"sort_area_retained_size": need_bytes}
    servers = _most_on_a_node(nodes)
    need_bytes = KB * math.ceil(need_bytes / KB)
    target_bytes = max(2 * servers * need_bytes, total_bytes, settings.pga_target_bytes)
    changes = {}
    if "smm_max_size" not in settings.defaults or area_ceiling_bytes(10 * need_bytes) < need_bytes:
        changes["_smm_max_size"] = max(need_bytes, settings.area_ceiling_bytes) // KB
    else:
        target_bytes = max(target_bytes, need_bytes * (5 if need_bytes <= 100 * MB else 10))
    if "smm_px_max_size" not in settings.defaults:
        changes["_smm_px_max_size"] = max(servers * need_bytes, settings.px_ceiling_bytes) // KB
    default_bytes = max(settings.process_ceiling_bytes, 2 * need_bytes)  # it follows the ceiling on one area
    is_given = "pga_max_size" not in settings.defaults
    if max(process_bytes, 2 * need_bytes) > (settings.process_ceiling_bytes if is_given else default_bytes):
        changes["_pga_max_size"] = _round_up(max(process_bytes, 2 * need_bytes))
    if target_bytes > settings.pga_target_bytes or settings.are_areas_measured:
        changes["pga_aggregate_target"] = _round_up(target_bytes)
    return changes


def _most_on_a_node(nodes: Sequence[int]) -> int:
    return max(Counter(nodes).values())


def _io_range_bytes(kind: Kind, memory_bytes: float, settings: Settings) -> tuple[int, int]:
    """The smallest and largest request. Oracle 7 merges with reads of SORT_READ_FAC blocks. The rest are guesses."""
    if not settings.release.is_oracle7:
        least_bytes = _LEAST_AUTO_IO_BYTES
        most_bytes = 256 * KB
        if kind == "sort" and not settings.auto_work_areas:
            least_bytes = 2 * settings.block_bytes  # a 1 MB sort by Jonathan Lewis merged with reads of 1.6 blocks
    elif kind == "sort":
        least_bytes = most_bytes = min(settings.merge_read_bytes, 64 * KB)
    else:
        least_bytes = settings.block_bytes
        most_bytes = 64 * KB
    fits_bytes = memory_bytes / 8
    return _whole_blocks(min(least_bytes, fits_bytes), settings), _whole_blocks(min(most_bytes, fits_bytes), settings)


def _passes(parts: int, width: int) -> int:
    return max(1, math.ceil(math.log(parts, width) - 1e-9))


def _whole_blocks(size_bytes: float, settings: Settings) -> int:
    return max(1, int(size_bytes // settings.block_bytes)) * settings.block_bytes


def _round_up(size_bytes: float) -> int:
    """To a size that a DBA would type."""
    unit_bytes = next(unit for unit in (2**30, MB, KB, 1) if size_bytes >= 10 * unit or unit == 1)
    return math.ceil(size_bytes / unit_bytes) * unit_bytes
