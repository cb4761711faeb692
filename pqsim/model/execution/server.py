"""The one loop that every process runs, whatever the operation."""

import math
from collections.abc import Sequence

from pqsim.model.execution.errands import Errand
from pqsim.model.execution.process import Process, Steps
from pqsim.model.execution.sources import Lot, Source
from pqsim.model.execution.table_queue import Outlet


def serve(
    process: Process,
    source: Source,
    setup_s: float,
    cpu_s_per_byte: float,
    errands: Sequence[Errand],
    outlet: Outlet | None,
) -> Steps:
    """Takes a lot of input, works on it, does the I/O that goes with it, and passes rows on, until none is left."""
    database, clock, cpu = process.database, process.clock, process.cpu
    random, variation = database.burst_random, database.scenario.costs.burst_variation
    most_put_off = 2 * variation / (1 + variation)
    # A lot is worked through in slices, so that no errand falls due more than once in each.
    slices_per_byte = max((errand.batches_per_byte for errand in errands), default=0)
    owed_s = setup_s / clock.pace
    pace = clock.pace
    rest: Lot | None = None
    while lot := rest or (yield from source.fetch()):
        (true_bytes, sampled_bytes, wanted), rest = lot, None
        pace = true_bytes / sampled_bytes
        slices = math.ceil(sampled_bytes * wanted * slices_per_byte - 1e-6) or 1
        work_s = sampled_bytes * (source.cpu_s_per_byte + wanted * cpu_s_per_byte) / slices
        slice_bytes, true_slice_bytes = sampled_bytes * wanted / slices, true_bytes / slices
        while slices:
            slices -= 1
            # Bursts vary, as real ones do, by putting some work off until the next. The total stays exact.
            owed_s += work_s
            burst_s = owed_s * (1 - most_put_off * random()) if slices or source.has_more else owed_s
            if burst_s:
                owed_s -= burst_s
                process.computed(pace * (yield from cpu.run(burst_s, database.clock.pace)))
            for errand in errands:
                if count := errand.accrue(slice_bytes, pace):
                    yield from errand.run(count)
            if outlet and slice_bytes:
                yield from outlet.send(slice_bytes, pace)
            if slices and not math.isclose(pace, clock.pace):
                # One lot can mean thousands of lookups, each of which would otherwise count at the wrong pace.
                rest = slices * true_slice_bytes, slices * true_slice_bytes / clock.pace, wanted
                break
    if owed_s:
        process.computed(pace * (yield from cpu.run(owed_s, database.clock.pace)))
    for errand in errands:
        yield from errand.finish()
    if outlet:
        outlet.close()
    process.finish()
