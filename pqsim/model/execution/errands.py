"""The I/O and locks that go with a stage's rows: spills, lookups, new blocks, redo, paging, extents."""

import math
from abc import ABC, abstractmethod

from pqsim.model.execution.places import Places
from pqsim.model.execution.process import Process, Steps
from pqsim.model.hardware.device import Cause
from pqsim.oracle.layout import Segment
from pqsim.oracle.program import Hold, Io, Line

PAGING = Cause("memory", "paging")


def batch_size(errand: Io | Hold, writer_batch: int) -> float:
    """How many of an errand's requests a process makes at one go."""
    if isinstance(errand, Hold):
        return math.inf if errand.lock == "cache latch" else 1
    return writer_batch if errand.by_writer else errand.batch


class Errand(ABC):
    """Falls due in step with a process's input, and is run a batch at a time."""

    def __init__(self, process: Process, count: float, input_bytes: float, batch: float) -> None:
        self._process, self._per_byte = process, count / input_bytes
        self.batches_per_byte = self._per_byte / batch
        self._full_batch = self._batch = batch if batch < math.inf else 0
        # A rare errand may still be what takes the time, so a sample runs it in many short batches, not a few whole.
        self._most = max(self._full_batch, count / process.database.sampler.fewest_lots)
        self._due = 0.0  # in the sample
        self.true_count = 0.0
        self._pending: tuple[float, str, Cause, float] | None = None  # its end, event, cause and issue

    def accrue(self, input_bytes: float, pace: float) -> bool:
        """Whether a batch is now due."""
        self._due += input_bytes * self._per_byte
        self.true_count += input_bytes * self._per_byte * pace
        self._batch = min(self._full_batch, self._most / pace)
        return self._due > self._batch * (1 - 1e-6)

    def run(self) -> Steps:
        while self._due > self._batch * (1 - 1e-6):
            count = self._batch or self._due
            self._due -= count
            yield from self._do(count)

    def finish(self) -> Steps:
        if self._due > 1e-6 * min(1, self.true_count):
            yield from self._do(self._due)
        yield from self._wait()

    @abstractmethod
    def _do(self, count: float) -> Steps: ...

    def _wait(self) -> Steps:
        """For the batch in flight."""
        if self._pending:
            (end_s, event, cause, issued_s), env, self._pending = self._pending, self._process.env, None
            if end_s > env.now:
                yield env.timeout(end_s - env.now)
                self._process.waited(event, cause, issued_s)


class Transfer(Errand):
    """Reads or writes that the process issues itself, or leaves in dirty buffers for the database writer."""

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
        super().__init__(process, count, input_bytes, batch_size(io, process.database.writer_batch))
        self._io, self._line, self._segment = io, line, segment
        self._places = Places(process.database, process.node, io, segment, number, count, process.clock.pace)

    def finish(self) -> Steps:
        yield from super().finish()
        self._places.end()
        execution, size_bytes = self._process.execution, self.true_count * self._io.request_bytes
        execution.interconnect_bytes += size_bytes * self._places.remote_share
        if self._line:
            execution.count_io(self._line, self._io.target, self._io.write, self.true_count, size_bytes)

    def _do(self, count: float) -> Steps:
        process, io = self._process, self._io
        if io.by_writer:
            yield from process.database.instances[process.node].writer.dirty(process, self._places, count)
            return
        yield from self._wait()
        end_s, cause = self._places.issue(count, process.clock.pace)
        self._pending = end_s, io.wait_event, cause if self._line else PAGING, process.end_s
        if not io.asynchronous:
            yield from self._wait()


class Locking(Errand):
    """The ST lock, which the process waits out; or a cache latch, held during CPU work that is counted elsewhere."""

    def __init__(self, process: Process, hold: Hold, count: float, input_bytes: float) -> None:
        super().__init__(process, count, input_bytes, batch_size(hold, 0))
        database = process.database
        self._is_latch = hold.lock == "cache latch"
        instance = database.instances[process.node]
        self._lock = instance.latches if self._is_latch else database.space_lock
        self._hold_s = hold.hold_s + hold.cycles / database.clock_hz / instance.settings.latches

    def _do(self, count: float) -> Steps:
        process = self._process
        yield from self._wait()
        end_s = self._lock.occupy(process.env.now, self._hold_s, count, count * process.database.clock.pace)
        if self._is_latch:
            self._pending = end_s - count * self._hold_s, "latch free", self._lock.cause, process.end_s
        else:
            self._pending = end_s, "enq: ST - contention", self._lock.cause, process.end_s
            yield from self._wait()
