"""The constants behind every estimate, in one overridable table."""

from pydantic import Field

from pqsim.spec.base import Spec
from pqsim.spec.units import Count, Number, Seconds, Share, Size


class Costs(Spec):
    """CPU cycles for each piece of work, and a few fixed times and sizes.

    "Optimizer" marks a figure from Oracle's own cost model, which is an estimate and not a timing.
    """

    block_cycles: Number = 4500
    """Visiting a block. Optimizer."""
    block_byte_cycles: Number = 0.32
    """And each of its bytes. Optimizer."""
    row_cycles: Number = 200
    """Reading a row and testing one predicate. Optimizer."""
    filter_cycles: Number = 50
    """One more predicate. Optimizer."""
    decompress_cycles: Number = 100
    """Expanding a compressed row. A guess."""
    compress_cycles: Number = 1000
    """Compressing a row. A guess."""
    aggregate_cycles: Number = 0
    """Adding a row to a total. The optimizer charges nothing beyond reading it."""
    compare_cycles: Number = 46
    """One comparison in a sort, which makes n log2 n of them. Optimizer."""
    hash_build_cycles: Number = 150
    """Putting a row in a hash table. Optimizer."""
    hash_probe_cycles: Number = 100
    """Looking a row up in one. Optimizer."""
    send_row_cycles: Number = 50
    """Packing a row into a message, and again unpacking it. A guess."""
    copy_byte_cycles: Number = 0.5
    """Copying a byte to or from a message, a spill or a new block. A guess."""
    message_cycles: Number = 4000
    """Sending a message within a node, and again receiving it. A guess."""
    remote_message_cycles: Number = 20000
    """The same between nodes. A guess."""
    fetch_row_cycles: Number = 100
    """Returning a row to the client. A guess."""
    io_cycles: Number = 10000
    """Issuing a read or write. A guess."""
    cache_block_cycles: Number = 3000
    """Finding a buffer for a block that goes through the cache. A guess."""
    latch_cycles: Number = 1000
    """How long that holds a cache latch. A guess."""
    change_row_cycles: Number = 5000
    """Changing a row or index entry through the cache, with its undo and redo. A guess."""
    load_row_cycles: Number = 2000
    """Parsing a row of a loader's input. A guess."""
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

    server_start_s: Seconds = 0.05
    """Starting a server process that the pool does not have yet. A guess."""
    extent_s: Seconds = 0.03
    """How long allocating and freeing an extent in the dictionary holds the ST lock. A guess."""
    read_depth: Count = Field(default=2, gt=0, le=64)
    """Asynchronous reads that a process issues together, while it works on the last ones. A guess."""
    temp_read_ahead: bool = True
    """Whether a spill is read back like that too. Otherwise a process waits for each read of it."""
    writer_batch: Count = Field(default=8, gt=0, le=1024)
    """Blocks that a database writer has in flight, given asynchronous I/O. A guess."""
    process_memory_bytes: Size | None = None
    """A server's memory apart from work areas; by default 512k under Oracle 7 and 4M since. A guess."""
    row_overhead_bytes: Size = 4
    """What a work area adds to each row. A guess."""
    hash_entry_bytes: Size = 0
    """What a join's hash table adds to that in memory, but not in temp. Unknown until a spill is measured."""
    change_overhead_bytes: Size = 200
    """Redo for a row changed through the cache, beyond its data; undo takes half as much. A guess."""
