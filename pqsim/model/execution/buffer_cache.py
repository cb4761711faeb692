"""The buffer cache, as amounts rather than blocks, and the processes that write its dirty buffers."""

import math
from collections import deque
from typing import TYPE_CHECKING

import simpy

from pqsim.model.execution.places import Places
from pqsim.model.execution.process import Process, Steps
from pqsim.model.hardware.device import Cause
from pqsim.oracle.storage.dictionary import Stored

if TYPE_CHECKING:
    from pqsim.model.execution.database import Database

WRITER = Cause("writer", "the database writer")
_DIRTY_SHARE = 0.25  # of the cache, before processes wait for free buffers; a guess


class BufferCache:
    """How much of each table and index is resident. New blocks push out old ones at random.

    The instances' caches count as one. Shipping blocks between them is left out.
    """

    def __init__(self, size_bytes: float) -> None:
        self._size_bytes = size_bytes
        self._resident_bytes: dict[Stored | None, float] = {}

    def warm(self, looked_up: list[Stored]) -> None:
        """A database that has been serving lookups holds their indexes first, and then some of each table."""
        for group in [s for s in looked_up if s.height], [s for s in looked_up if not s.height]:
            free_bytes = self._size_bytes - sum(self._resident_bytes.values())
            total_bytes = sum(stored.size_bytes for stored in group)
            self._resident_bytes |= {stored: stored.size_bytes * min(1, free_bytes / total_bytes) for stored in group}

    def missed_bytes(self, stored: Stored, wanted_bytes: float, size_bytes: float, in_order: bool) -> float:
        """How much must be read from disk, of blocks wanted from within `size_bytes` of a table or index."""
        resident_bytes = min(size_bytes, self._resident_bytes.get(stored, 0))
        absent_bytes, never_bytes = size_bytes - resident_bytes, max(0, size_bytes - self._size_bytes)
        if in_order:
            # What is too large for the cache pushes out its own start before coming round to it again.
            if never_bytes:
                return wanted_bytes
            return min(wanted_bytes, size_bytes) * absent_bytes / size_bytes
        # The absent part decays exponentially as random blocks come in, until the cache is full.
        filling_bytes = size_bytes * math.log(max(1, absent_bytes / never_bytes)) if never_bytes else math.inf
        first_bytes = absent_bytes * -math.expm1(-min(wanted_bytes, filling_bytes) / size_bytes)
        return first_bytes + max(0, wanted_bytes - filling_bytes) * never_bytes / size_bytes

    def admit(self, stored: Stored | None, size_bytes: float) -> None:
        """Takes in blocks; those of no table or index are a spill's, or undo."""
        resident = self._resident_bytes
        free_bytes = max(0, self._size_bytes - sum(resident.values()))
        kept = math.exp(-max(0, size_bytes - free_bytes) / self._size_bytes)
        own_bytes = resident.pop(stored, 0) + size_bytes
        for other in resident:
            resident[other] *= kept
        resident[stored] = min(
            own_bytes, stored.size_bytes if stored else math.inf, self._size_bytes - sum(resident.values())
        )


class Writer:
    """An instance's DBWR processes. Each writes a batch of single blocks and waits for it."""

    def __init__(self, database: "Database") -> None:
        self._database = database
        settings = database.site.settings
        self._block_bytes, self._idle = settings.block_bytes, settings.writers
        self._most_blocks = _DIRTY_SHARE * settings.cache_bytes / settings.block_bytes
        self._fewest_batches = settings.writers
        self._dirty: deque[tuple[Places, float, float, float]] = deque()
        self._dirty_blocks = 0.0
        self._blocked: deque[simpy.Event] = deque()

    def dirty(self, process: Process, places: Places, blocks: float) -> Steps:
        """Leaves blocks to be written, and waits if too many are."""
        database, pace = self._database, process.clock.pace
        self._dirty.append((places, blocks, pace, database.clock.pace))
        self._dirty_blocks += blocks
        database.cache.admit(None, blocks * database.clock.pace * self._block_bytes)
        if self._idle:
            self._idle -= 1
            database.env.process(self._write())
        if self._dirty_blocks > self._most_blocks / pace and len(self._dirty) > self._fewest_batches:
            self._blocked.append(free_buffer := database.env.event())
            yield free_buffer
            process.waited("free buffer waits", WRITER, process.start_s)

    def _write(self) -> Steps:
        database = self._database
        while self._dirty:
            end_s = database.env.now
            written, issued, taken = 0.0, 0.0, 0
            while self._dirty and issued < database.writer_batch * (1 - 1e-6):
                places, blocks, pace, clock_pace = self._dirty.popleft()
                # Blocks left from a slower pace must not each come to stand for more.
                count = blocks * min(1, clock_pace / database.clock.pace)
                end_s = max(end_s, places.issue(count, pace * blocks / count)[0])
                issued += max(1, blocks * pace)  # part of a block takes a whole request
                written, taken = written + blocks, taken + 1
            yield database.env.timeout(end_s - database.env.now)
            self._dirty_blocks -= written
            for _ in range(taken if self._dirty else len(self._blocked)):
                if self._blocked:
                    self._blocked.popleft().succeed()
        self._idle += 1
