"""The one loop that every process runs, whatever the operation."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pqsim.model.execution.io_streams import IoStream
from pqsim.model.execution.process import Process
from pqsim.model.execution.sources import Source
from pqsim.model.execution.table_queue import Outlet
from pqsim.model.hardware.environment import Work


class Effort(NamedTuple):
    """What a process must compute."""

    setup_s: float
    cpu_s_per_byte: float  # of wanted input
    slices_per_byte: float  # the fewest that it works through that input in


class Server:
    """Takes a chunk of input, works on it, does the I/O that goes with it, and passes rows on, until none is left.

    A chunk is worked through in slices, so that no I/O falls due more than once in each.
    """

    def __init__(
        self, process: Process, source: Source, effort: Effort, streams: Sequence[IoStream], outlet: Outlet | None
    ) -> None:
        self.process = process
        self.source = source
        self.effort = effort
        self.streams = list(streams)
        self.outlet = outlet
        self._slices_per_byte = max([effort.slices_per_byte, *(stream.batches_per_byte for stream in streams)])
        self.richness = 1.0  # of the chunk in hand
        self.slice_bytes = 0.0
        self.slices_left = 0
        self.slices_done = 0
        self.done_bytes = self.done_s = 0.0  # of input, and of the CPU work for it
        self.is_finished = False

    def slices(self, size_bytes: float, richness: float) -> int:
        return math.ceil(size_bytes * richness * self._slices_per_byte - 1e-6) or 1

    def run(self, random: Callable[[], float], burst_variation: float) -> Work:
        process = self.process
        source = self.source
        most_put_off = 2 * burst_variation / (1 + burst_variation)
        cpu_s_per_byte = self.effort.cpu_s_per_byte
        owed_s = self.done_s = self.effort.setup_s
        while chunk := (yield from source.fetch()):
            size_bytes, self.richness = chunk
            slices = self.slices(size_bytes, self.richness)
            self.slices_left += slices
            self.slice_bytes = size_bytes / slices
            wanted_bytes = self.slice_bytes * self.richness
            work_s = self.slice_bytes * source.cpu_s_per_byte + wanted_bytes * cpu_s_per_byte
            while self.slices_left:
                self.slices_left -= 1
                # Bursts vary, as real ones do, by putting some work off until the next. The total stays exact.
                owed_s += work_s
                burst_s = owed_s * (1 - most_put_off * random()) if self.slices_left or source.has_more else owed_s
                if burst_s:
                    owed_s -= burst_s
                    process.computed((yield from process.cpu.run(burst_s, process.end_s)))
                self.slices_done += 1
                self.done_bytes += self.slice_bytes
                self.done_s += work_s
                for stream in self.streams:
                    if count := stream.accrue(wanted_bytes):
                        yield from stream.run(count)
                if self.outlet and wanted_bytes:
                    yield from self.outlet.send(wanted_bytes)
        if owed_s:
            process.computed((yield from process.cpu.run(owed_s, process.end_s)))
        for stream in self.streams:
            yield from stream.finish()
        if self.outlet:
            self.outlet.close()
        process.finish()
        self.is_finished = True
