"""The buffer cache's room for dirty blocks in a probe, which must fill as it would were no time skipped."""

from pqsim.model.execution.database import Database
from pqsim.model.execution.writer import most_dirty_blocks


class DirtyRoom:
    def __init__(self, database: Database) -> None:
        settings = database.site.settings
        self._writers = [instance.writer for instance in database.instances]
        self._most_blocks = most_dirty_blocks(settings)
        self._in_hand_blocks = 2 * settings.writers * database.writer_batch  # a batch being written, and the next
        self._marks = [0.0] * len(self._writers)
        self._skipped = [0.0] * len(self._writers)  # blocks that would have piled up

    @property
    def simulated_blocks(self) -> float:
        return sum(writer.dirty_blocks for writer in self._writers)

    @property
    def backlog_blocks(self) -> float:
        """Waiting for the slowest writer, with those from skipped time. They may be more than the cache allows."""
        return max(
            max(0, writer.dirty_blocks + skipped) * (writer.dirty_blocks > self._in_hand_blocks)
            for writer, skipped in zip(self._writers, self._skipped, strict=True)
        )

    def open_window(self) -> None:
        self._marks = [writer.dirty_blocks for writer in self._writers]

    def skip(self, times: float) -> None:
        """So many times the window."""
        for number, (writer, mark) in enumerate(zip(self._writers, self._marks, strict=True)):
            self._take(number, times * (writer.dirty_blocks - mark))

    def keep(self, share: float) -> None:
        """Only this share of the room, for a probe that is this share of a job's length."""
        for number in range(len(self._writers)):
            self._take(number, (1 - min(1, share)) * self._most_blocks - self._skipped[number])

    def _take(self, number: int, blocks: float) -> None:
        self._skipped[number] += blocks
        room = max(self._most_blocks - self._skipped[number], 2 * self._in_hand_blocks)
        self._writers[number].most_dirty_blocks = min(self._most_blocks, room)
