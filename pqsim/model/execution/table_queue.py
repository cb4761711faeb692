"""Bounded queues between two stages.

Really each producer trickles messages to every consumer. Here a producer hands its output over in batches, each to
the consumer that is furthest behind its share, so that cost grows with the servers and not with their square.
"""

import math
from collections import deque
from heapq import heapreplace
from typing import Final

from pqsim.model.execution.process import Process
from pqsim.model.execution.sources import Fetch, Source
from pqsim.model.hardware.device import Cause
from pqsim.model.hardware.environment import UNTIL_WOKEN, Task, Work
from pqsim.model.hardware.machine import Machine
from pqsim.oracle.compile.flow import remote_shares
from pqsim.oracle.program import Stage

BLOCKED: Final = "PX Deq Credit: send blkd"
_BUFFERS: Final = 3  # for each connection, as in Oracle's VLDB and Partitioning Guide
_FEWEST_BATCHES: Final = 32  # to each consumer, so that its work overlaps with its producers'


class Inbox(Source):
    """A consumer's end. A producer needs one of its credits to send, and gets it back when the batch is taken."""

    def __init__(self, process: Process, quota_bytes: float, remote_share: float, credits: int) -> None:
        super().__init__(0.0, True)
        self.process = process
        self.quota_bytes = quota_bytes
        self.remote_share = remote_share
        self.credits = credits
        self.promised_bytes = self.received_bytes = 0.0
        self.waits = 0.0
        self.batches: deque[tuple[float, float, float, Cause]] = deque()  # size, when sent, when here, and by what
        self.blocked: deque[Task] = deque()
        self.is_open = True
        self._waiting: Task | None = None  # for a batch

    def fetch(self) -> Fetch:
        process = self.process
        while not self.batches:
            if not self.is_open:
                return None
            self._waiting = process.env.task
            yield UNTIL_WOKEN
            process.waited("PX Deq: Table Q Normal")
            self.waits += 1
        size_bytes, sent_s, ready_s, cause = self.batches.popleft()
        if ready_s > process.end_s:
            yield ready_s - process.end_s
            process.waited("PX Deq: Table Q Normal", cause, sent_s)
        if self.blocked:
            self.blocked.popleft().wake()
        else:
            self.credits += 1
        self.received_bytes += size_bytes
        return size_bytes, 1.0

    def wake(self) -> None:
        if self._waiting:
            self._waiting.wake()
            self._waiting = None


class Outlet:
    """A producer's end."""

    def __init__(self, queue: "TableQueue", process: Process, output_per_byte: float, remote_share: float) -> None:
        self._queue = queue
        self.process = process
        self.output_per_byte = output_per_byte
        self.remote_share = remote_share
        self.sent_bytes = self.waits = 0.0

    def send(self, input_bytes: float) -> Work:
        process = self.process
        left_bytes = input_bytes * self.output_per_byte
        self.sent_bytes += left_bytes
        while left_bytes > 0:
            inbox, batch_bytes = self._queue.deal(left_bytes)
            left_bytes -= batch_bytes
            if inbox.credits:
                inbox.credits -= 1
            else:
                inbox.blocked.append(process.env.task)
                yield UNTIL_WOKEN
                process.waited(BLOCKED)
                self.waits += 1
            ready_s, cause = self._queue.cross(self, inbox, batch_bytes)
            inbox.batches.append((batch_bytes, process.end_s, ready_s, cause))
            inbox.wake()

    def close(self) -> None:
        self._queue.close_outlet()


class TableQueue:
    def __init__(
        self,
        machine: Machine,
        message_bytes: int,
        sending: Stage,
        producers: list[Process],
        receiving: Stage,
        consumers: list[Process],
        in_turn: bool = False,
    ) -> None:
        assert sending.sent_bytes is not None
        self._machine = machine
        self._cause = machine.nodes[0].outbound.cause
        self.message_bytes = message_bytes
        self._senders = 1 if in_turn else len(producers)
        self._open_outlets = len(producers)
        outward = remote_shares(sending.nodes, receiving.nodes, receiving.input_bytes).tolist()
        inward = remote_shares(receiving.nodes, sending.nodes, sending.sent_bytes).tolist()
        self.outlets = [
            Outlet(self, process, sent_bytes / input_bytes if input_bytes else 0, remote)
            for process, sent_bytes, input_bytes, remote in zip(
                producers, sending.sent_bytes.tolist(), sending.input_bytes.tolist(), outward, strict=True
            )
        ]
        self.size_bytes = float(sending.sent_bytes.sum())
        self.remote_bytes = float(sending.sent_bytes @ outward)
        credits = _BUFFERS * math.ceil(self._senders / len(consumers))
        self.inboxes = [
            Inbox(process, quota_bytes, remote, credits)
            for process, quota_bytes, remote in zip(consumers, receiving.input_bytes.tolist(), inward, strict=True)
        ]
        self._turns = [(0.0, number) for number, inbox in enumerate(self.inboxes) if inbox.quota_bytes]
        mean_bytes = float(receiving.input_bytes.sum()) / max(1, len(self._turns))
        self._most_bytes = max(message_bytes, mean_bytes / _FEWEST_BATCHES)

    def deal(self, size_bytes: float) -> tuple[Inbox, float]:
        """The next consumer, and how much of `size_bytes` goes to it."""
        number = self._turns[0][1]
        inbox = self.inboxes[number]
        room_bytes = min(self._most_bytes, inbox.quota_bytes - inbox.promised_bytes)
        crumb_bytes = 1e-9 * inbox.quota_bytes
        if crumb_bytes < room_bytes < size_bytes - crumb_bytes:
            size_bytes = room_bytes
        inbox.promised_bytes += size_bytes
        heapreplace(self._turns, (inbox.promised_bytes / inbox.quota_bytes, number))
        return inbox, size_bytes

    def cross(self, outlet: Outlet, inbox: Inbox, size_bytes: float) -> tuple[float, Cause]:
        """When a batch arrives. Each end's link carries the share of its traffic that is with other nodes."""
        if not (outlet.remote_share or inbox.remote_share):
            return 0.0, self._cause
        outbound = self._machine.nodes[outlet.process.node].outbound
        now_s = outlet.process.end_s
        messages = size_bytes / self.message_bytes
        inbound = self._machine.nodes[inbox.process.node].inbound
        sent_s = outbound.carry(now_s, self.message_bytes, messages * outlet.remote_share)
        received_s = inbound.carry(now_s, self.message_bytes, messages * inbox.remote_share)
        # A batch of more than a message from each producer would really have taken several trips.
        trips = max(1.0, messages / self._senders)
        return max(sent_s, received_s) + trips * self._machine.latency_s, self._cause

    def close_outlet(self) -> None:
        self._open_outlets -= 1
        if not self._open_outlets:
            for inbox in self.inboxes:
                inbox.is_open = False
                inbox.wake()
