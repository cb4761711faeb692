"""The constants behind every estimate, in one overridable table."""

from typing import Any

from pydantic import Field

from pqsim.spec.base import Guessed, Spec
from pqsim.spec.units import Count, Number, Seconds, Share, Size

FIRST_TABLE = {
    **{"row": 200, "filter": 50, "decompress": 100, "compress": 1000, "aggregate": 0, "compare": 46},
    **{"hash_build": 150, "hash_probe": 100, "hash_miss": 0, "join_row": 0},
    **{"send_row": 50, "copy_byte": 0.5, "message": 4000, "remote_message": 20000, "fetch_row": 100},
    **{"change_row": 5000, "load_row": 2000, "hash_row": 0, "hash_entry": 0, "sort_entry": 0},
}
"""The defaults of pqsim 0.1.0, where they differ. What it fitted is right only with these."""


class Costs(Spec):
    """CPU cycles for each piece of work, and a few fixed times and sizes.

    "Fitted" marks a figure fitted to SQL Monitor reports of releases 11.1 to 19 by `benchmarks/cpu_costs.py`.
    "Optimizer" marks one from Oracle's own cost model, which is an estimate and not a timing. "Scaled" means that it is
    multiplied by 3.4, the factor that the fitted costs share. Every release takes the same cycles, as no timing of
    Oracle 7 was found to say otherwise.
    """

    block_cycles: Number = 4500
    """Visiting a block. Optimizer."""
    block_byte_cycles: Number = 0.32
    """And each of its bytes. Optimizer."""
    row_cycles: Number = 410
    """Reading a row and testing one predicate. Fitted."""
    filter_cycles: Number = 170
    """One more predicate. Optimizer, scaled."""
    decompress_cycles: Number = 340
    """Expanding a compressed row. A guess, scaled."""
    compress_cycles: Number = 3400
    """Compressing a row. A guess, scaled."""
    aggregate_cycles: Number = 720
    """Adding a row to its totals, or its group's. A bare COUNT(*) takes far less. Fitted."""
    compare_cycles: Number = 160
    """One comparison in a sort, which makes n log2 n of them. Optimizer, scaled."""
    hash_build_cycles: Number = 570
    """Putting a row in a hash table. Fitted."""
    hash_probe_cycles: Number = 260
    """Looking a row up in one. Fitted."""
    hash_miss_cycles: Number = 720
    """Waiting for memory, on top of either, when the entry is not in the processor's cache. Fitted."""
    join_row_cycles: Number = 220
    """Putting together a row that comes out of a join. Fitted."""
    send_row_cycles: Number = 310
    """Packing a row into a message, and again unpacking it. Fitted."""
    copy_byte_cycles: Number = 2.1
    """Copying a byte to or from a message, a spill or a new block. Fitted."""
    message_cycles: Number = 15000
    """Sending a message within a node, and again receiving it. Fitted."""
    remote_message_cycles: Number = 70000
    """The same between nodes. Fitted."""
    fetch_row_cycles: Number = 340
    """Returning a row to the client, beyond copying it. A guess, scaled."""
    io_cycles: Number = 10000
    """Issuing a read or write. A guess."""
    cache_block_cycles: Number = 3000
    """Finding a buffer for a block that goes through the cache. A guess."""
    latch_cycles: Number = 1000
    """How long that holds a cache latch. A guess."""
    change_row_cycles: Number = 17000
    """Changing a row or index entry through the cache, with its undo and redo. A guess, scaled."""
    load_row_cycles: Number = 6900
    """Parsing a row of a loader's input. A guess, scaled."""
    context_switch_cycles: Number = 10000
    """Switching a CPU to another process. A guess."""
    granule_cycles: Number = 50000
    """Taking a granule. A guess."""
    call_cycles: Number = 100000
    """Starting any execution. A guess."""
    enlist_server_cycles: Number = 1e6
    """The coordinator's work to enlist one server and send it the plan. A guess."""
    server_parse_cycles: Number = 2e6
    """That server's own work to join the statement. A guess."""
    connect_cycles: Number = 10000
    """Connecting one producer to one consumer. A guess."""
    burst_variation: Share = Field(default=0.3, lt=1)
    """How far a burst of CPU work strays from its mean, either way. A guess."""

    server_start_s: Guessed[Seconds] = 0.05
    """Starting a server process that the pool does not have yet. A guess."""
    extent_s: Guessed[Seconds] = 0.03
    """How long allocating and freeing an extent in the dictionary holds the ST lock. A guess."""
    read_depth: Guessed[Count] = Field(default=2, gt=0, le=64)
    """Asynchronous reads that a process issues together, while it works on the last ones. A guess."""
    temp_read_ahead: bool | None = None
    """Whether a spill is read back like that too. By default only a sort's is: measured hash joins did wait."""
    writer_batch: Count = Field(default=8, gt=0, le=1024)
    """Blocks that a database writer has in flight, given asynchronous I/O. A guess."""
    process_memory_bytes: Size | None = None
    """A server's memory apart from work areas; by default 512k under Oracle 7 and 4M since. A guess."""
    cpu_cache_bytes: Size = Field(default=4 * 2**20, gt=0)
    """How much of one process's hash table stays in the processor's cache. A guess."""
    row_overhead_bytes: Size = 4
    """What any work area adds to each row, in memory and in temp. A guess."""
    hash_row_bytes: Size = 8
    """What hashing adds to that, in both. The optimizer's TempSpc, and spills measured by Greg Rahn, show 12 in all."""
    hash_entry_bytes: Size = 32
    """What a hash table adds to both in memory, but not in temp. From the Used-Mem of one plan."""
    sort_entry_bytes: Size = 14
    """What a sort adds in memory, but not in temp. Published tests of releases 8 to 10 show 16 to 21 in all."""
    change_overhead_bytes: Size = 200
    """Redo for a row changed through the cache, beyond its data; undo takes half as much. A guess."""


class CostsRead:
    """Stands in for `Costs`, and keeps each one that is read as an attribute of its own."""

    def __init__(self, costs: Costs) -> None:
        self._costs = costs

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = getattr(self._costs, name)
        return vars(self)[name]
