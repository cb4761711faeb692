"""The I/O and locks that go with a stage's rows: spills, lookups, new blocks, redo, paging, extents."""

import math
from abc import ABC, abstractmethod

from pqsim.model.execution.places import Places
from pqsim.model.execution.process import Process, Steps
from pqsim.model.hardware.device import Cause
from pqsim.oracle.program import Hold, Io, Line
from pqsim.oracle.storage.layout import Segment

PAGING = Cause("memory", "paging")

InFlight = tuple[float, str, Cause, float]
"""A batch that has been issued: when it ends, its wait event, what it is held up by, and when it was issued."""


def batch_size(errand: Io | Hold, writer_batch: int) -> float:
    """How many of an errand's requests a process makes at one go."""
    if isinstance(errand, Hold):
        return math.inf if errand.lock == "cache latch" else 1
    return writer_batch if errand.by_writer else errand.batch


class Errand(ABC):
    """Falls due in step with a process's input, and is run a batch at a time."""

    def __init__(self, process: Process, count: float, input_bytes: float, batch: float, overlaps: bool) -> None:
        self._process, self._per_byte, self._overlaps = process, count / input_bytes, overlaps
        self.batches_per_byte = self._per_byte / batch
        self._full_batch = self._batch = batch if batch < math.inf else 0
        # A rare errand may still be what takes the time, so a sample runs it in many short batches, not a few whole.
        self._most = max(self._full_batch, count / process.database.sampler.fewest_lots)
        self._due = 0.0  # in the sample
        self.true_count = 0.0
        self._in_flight: InFlight = 0, "", PAGING, 0

    def accrue(self, input_bytes: float, pace: float) -> float:
        """The size of the batch that is now due, if any."""
        count, most = input_bytes * self._per_byte, self._most / pace
        self._due += count
        self.true_count += count * pace
        self._batch = most if most < self._full_batch else self._full_batch
        return self._take()

    def run(self, count: float) -> Steps:
        """That batch, and any more that are due. If they overlap with its work, a process waits for the one before."""
        process, overlaps = self._process, self._overlaps
        while count:
            end_s, event, cause, issued_s = self._in_flight if overlaps else self._issue(count)
            if (delay_s := end_s - process.env.now) > 0:
                yield process.env.timeout(delay_s)
                process.waited(event, cause, issued_s)
            if overlaps:
                self._in_flight = self._issue(count)
            count = self._take()

    def finish(self) -> Steps:
        count, self._due = self._due, 0
        if count > 1e-6 * min(1, self.true_count):
            yield from self.run(count)
        end_s, event, cause, issued_s = self._in_flight
        if (delay_s := end_s - self._process.env.now) > 0:
            yield self._process.env.timeout(delay_s)
            self._process.waited(event, cause, issued_s)

    def _take(self) -> float:
        if self._due <= self._batch * (1 - 1e-6):
            return 0
        count = self._batch or self._due
        self._due -= count
        return count

    @abstractmethod
    def _issue(self, count: float) -> InFlight: ...


class Transfer(Errand):
    """Reads or writes that the process issues itself."""

    def __init__(
        self,
        process: Process,
        io: Io,
        line: Line | None,
        segment: Segment,
        number: int,
        count: float,
        input_bytes: float,
    ) -> None:
        super().__init__(process, count, input_bytes, batch_size(io, process.database.writer_batch), io.asynchronous)
        self._io, self._line = io, line
        self._places = Places(process.database, process.node, io, segment, number, count, process.clock.pace)

    def finish(self) -> Steps:
        yield from super().finish()
        self._places.end()
        execution, size_bytes = self._process.execution, self.true_count * self._io.request_bytes
        execution.interconnect_bytes += size_bytes * self._places.remote_share
        if self._line:
            execution.count_io(self._line, self._io.target, self._io.write, self.true_count, size_bytes)

    def _issue(self, count: float) -> InFlight:
        end_s, cause = self._places.issue(count, self._process.clock.pace)
        return end_s, self._io.wait_event, cause if self._line else PAGING, self._process.end_s


class Dirtying(Transfer):
    """Writes that the process leaves in dirty buffers for the database writer."""

    def run(self, count: float) -> Steps:
        process = self._process
        while count:
            yield from process.database.instances[process.node].writer.dirty(process, self._places, count)
            count = self._take()


class Locking(Errand):
    """The ST lock, which the process waits out; or a cache latch, held during CPU work that is counted elsewhere."""

    def __init__(self, process: Process, hold: Hold, count: float, input_bytes: float) -> None:
        self._is_latch = hold.lock == "cache latch"
        super().__init__(process, count, input_bytes, batch_size(hold, 0), overlaps=self._is_latch)
        database = process.database
        instance = database.instances[process.node]
        self._lock = instance.latches if self._is_latch else database.space_lock
        self._hold_s = hold.hold_s + hold.cycles / database.clock_hz / instance.settings.latches

    def _issue(self, count: float) -> InFlight:
        process = self._process
        end_s = self._lock.occupy(process.env.now, self._hold_s, count, count * process.database.clock.pace)
        if self._is_latch:
            return end_s - count * self._hold_s, "latch free", self._lock.cause, process.end_s
        return end_s, "enq: ST - contention", self._lock.cause, process.end_s
