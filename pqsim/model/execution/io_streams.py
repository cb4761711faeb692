"""The I/O and locks that go with a stage's rows: spills, lookups, new blocks, redo, paging, extents."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Final

from pqsim.model.execution.addresses import AddressGenerator
from pqsim.model.execution.process import Process
from pqsim.model.execution.writer import Writer
from pqsim.model.hardware.device import Cause, Device
from pqsim.model.hardware.environment import Work
from pqsim.oracle.program import Io

PAGING: Final = Cause("memory", "paging")
OTHER_WAITS: Final = Cause("wait", "waits that no hardware cures")


class InFlight:
    """A batch that has been issued."""

    def __init__(self, end_s: float, wait_event: str, cause: Cause, issued_s: float) -> None:
        self.end_s = end_s
        self.wait_event = wait_event
        self.cause = cause
        self.issued_s = issued_s


class IoStream(ABC):
    """One process's part of an `IoDemand`. It falls due in step with the process's input, a batch at a time."""

    def __init__(self, process: Process, count: float, input_bytes: float, batch: float, overlaps: bool) -> None:
        """If it `overlaps` with the process's work, the process waits only for the batch before."""
        self._process = process
        self.count = count
        self.per_byte = count / input_bytes
        self.batches_per_byte = self.per_byte / batch
        self.batch = batch if batch < math.inf else 0.0  # or else whatever is due
        self._overlaps = overlaps
        self.due = 0.0
        self.issued = 0.0
        self._in_flight = InFlight(0.0, "", PAGING, 0.0)

    def accrue(self, input_bytes: float) -> float:
        """The size of the batch that is now due, if any."""
        self.due += input_bytes * self.per_byte
        if self.due <= self.batch * (1 - 1e-6):
            return 0
        count = self.batch or self.due
        self.due -= count
        self.issued += count
        return count

    def run(self, count: float) -> Work:
        """That batch, and any more that are due."""
        process = self._process
        while count:
            batch = self._in_flight if self._overlaps else self._issue(count)
            if (delay_s := batch.end_s - process.end_s) > 0:
                yield delay_s
                process.waited(batch.wait_event, batch.cause, batch.issued_s)
            if self._overlaps:
                self._in_flight = self._issue(count)
            count = self.accrue(0)

    def finish(self) -> Work:
        """Runs what is left of a batch, and waits for the last."""
        count = self.due
        self.due = 0.0
        if count > 1e-6 * min(1, self.count):
            self.issued += count
            yield from self.run(count)
        batch = self._in_flight
        if (delay_s := batch.end_s - self._process.end_s) > 0:
            yield delay_s
            self._process.waited(batch.wait_event, batch.cause, batch.issued_s)

    @abstractmethod
    def _issue(self, count: float) -> InFlight: ...


class Transfer(IoStream):
    """Reads or writes that the process issues itself."""

    def __init__(
        self, process: Process, io: Io, addresses: AddressGenerator, count: float, input_bytes: float, batch: float
    ) -> None:
        super().__init__(process, count, input_bytes, batch, io.asynchronous)
        self.io = io
        self.addresses = addresses
        self._wait_event = io.wait_event
        self._is_paging = io.wait_event == "page fault"

    def _issue(self, count: float) -> InFlight:
        end_s, cause = self.addresses.issue(self._process.end_s, count)
        return InFlight(end_s, self._wait_event, PAGING if self._is_paging else cause, self._process.end_s)


class Dirtying(Transfer):
    """Writes that the process leaves in dirty buffers for the database writer."""

    writer: Writer

    def run(self, count: float) -> Work:
        while count:
            yield from self.writer.dirty(self._process, self.addresses, count)
            count = self.accrue(0)


class Locking(IoStream):
    """The ST lock, which the process waits out; or a cache latch, held during CPU work that is counted elsewhere."""

    def __init__(
        self, process: Process, lock: Device, hold_s: float, count: float, input_bytes: float, batch: float
    ) -> None:
        super().__init__(process, count, input_bytes, batch, overlaps=lock.cause.kind == "latch")
        self._lock = lock
        self._hold_s = hold_s

    def _issue(self, count: float) -> InFlight:
        process = self._process
        end_s = self._lock.occupy(process.end_s, self._hold_s, count)
        if self._overlaps:
            return InFlight(end_s - count * self._hold_s, "latch free", self._lock.cause, process.end_s)
        return InFlight(end_s, "enq: ST - contention", self._lock.cause, process.end_s)


class Waiting(IoStream):
    """Waits that were measured and are not simulated, such as those for row locks.

    They vary by putting some time off until the next, or sessions would stay in step. The total stays exact.
    """

    def __init__(
        self, process: Process, wait_s: float, count: float, input_bytes: float, random: Callable[[], float]
    ) -> None:
        super().__init__(process, count, input_bytes, batch=1, overlaps=False)
        self._wait_s = wait_s
        self._random = random
        self._owed_s = 0.0

    def _issue(self, count: float) -> InFlight:
        self._owed_s += count * self._wait_s
        wait_s = self._owed_s * (self._random() if self.issued < self.count - 0.5 else 1)
        self._owed_s -= wait_s
        return InFlight(self._process.end_s + wait_s, "other waits", OTHER_WAITS, self._process.end_s)
