"""The database writer."""

import math
from collections import deque

from pqsim.model.execution.addresses import AddressGenerator
from pqsim.model.execution.process import Process
from pqsim.model.hardware.device import Cause
from pqsim.model.hardware.environment import UNTIL_WOKEN, Environment, Task, Work
from pqsim.oracle.parameter_values import Settings

WRITER = Cause("writer", "the database writer")
_DIRTY_SHARE = 0.25  # of the cache, before processes wait for free buffers; a guess


def most_dirty_blocks(settings: Settings) -> float:
    return _DIRTY_SHARE * settings.cache_bytes / settings.block_bytes


class Writer:
    """An instance's DBWR processes. Each writes a batch of single blocks and waits for it."""

    def __init__(self, env: Environment, settings: Settings, batch: int) -> None:
        self._env = env
        self._batch = batch
        self._writers = self._idle = settings.writers
        self.most_dirty_blocks = most_dirty_blocks(settings)
        self.dirty_blocks = 0.0
        self._dirty: deque[tuple[AddressGenerator, float]] = deque()
        self._blocked: deque[Task] = deque()

    def dirty(self, process: Process, addresses: AddressGenerator, blocks: float) -> Work:
        """Leaves blocks to be written, and waits if too many are."""
        self._dirty.append((addresses, blocks))
        self.dirty_blocks += blocks
        if self._idle:
            self._idle -= 1
            self._env.start(self._write())
        if self.dirty_blocks > self.most_dirty_blocks and len(self._dirty) > self._writers:
            self._blocked.append(self._env.task)
            yield UNTIL_WOKEN
            process.waited("free buffer waits", WRITER, process.start_s)

    def _write(self) -> Work:
        env = self._env
        while self._dirty:
            end_s = env.now_s
            taken: list[float] = []
            requests = 0.0
            while self._dirty and requests < self._batch * (1 - 1e-6):
                addresses, blocks = self._dirty.popleft()
                end_s = max(end_s, addresses.issue(env.now_s, blocks)[0])
                requests += max(1.0, blocks)  # part of a block takes a whole request
                taken.append(blocks)
            yield end_s - env.now_s
            self.dirty_blocks -= math.fsum(taken)
            for _ in range(min(len(taken), len(self._blocked)) if self._dirty else len(self._blocked)):
                self._blocked.popleft().wake()
        self._idle += 1
