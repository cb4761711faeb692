"""Bounded queues between two stages.

Really each producer trickles messages to every consumer. Here a producer hands its output over in batches, each to
the consumer that is furthest behind its share, so that cost grows with the servers and not with their square.
"""

import math
from collections import deque
from heapq import heapreplace

import simpy

from pqsim.model.execution.process import Process, Steps
from pqsim.model.execution.sources import Fetch, Lot
from pqsim.model.hardware.device import Cause
from pqsim.oracle.compile.flow import remote_shares
from pqsim.oracle.program import Stage

_BUFFERS = 3  # for each connection, as in Oracle's VLDB and Partitioning Guide


class Inbox:
    """A consumer's end. A producer needs one of its credits to send, and gets it back when the batch is taken."""

    cpu_s_per_byte = 0.0

    def __init__(
        self, queue: "TableQueue", process: Process, quota_bytes: float, remote_share: float, credits: int
    ) -> None:
        self._queue, self.process = queue, process
        self.quota_bytes, self.remote_share, self.credits = quota_bytes, remote_share, credits
        self.promised_bytes = self.received_bytes = 0.0
        self.waits = 0.0
        self.batches: deque[tuple[Lot, float, float, Cause]] = deque()
        self.blocked: deque[simpy.Event] = deque()
        self.has_more = True
        self._arrival: simpy.Event | None = None

    def fetch(self) -> Fetch:
        process = self.process
        while not self.batches:
            if not self._queue.open_outlets:
                return None
            self._arrival = process.env.event()
            yield self._arrival
            process.waited("PX Deq: Table Q Normal")
            self.waits += process.clock.pace
        lot, sent_s, ready_s, cause = self.batches.popleft()
        if ready_s > process.env.now:
            yield process.env.timeout(ready_s - process.env.now)
            process.waited("PX Deq: Table Q Normal", cause, sent_s)
        if self.blocked:
            self.blocked.popleft().succeed()
        else:
            self.credits += 1
        self.received_bytes += lot[0]
        return lot

    def wake(self) -> None:
        if self._arrival:
            self._arrival.succeed()
            self._arrival = None


class Outlet:
    """A producer's end."""

    def __init__(self, queue: "TableQueue", process: Process, output_per_byte: float, remote_share: float) -> None:
        self._queue, self.process = queue, process
        self._output_per_byte, self.remote_share = output_per_byte, remote_share
        self.sent_bytes = self.waits = 0.0

    def send(self, input_bytes: float, pace: float) -> Steps:
        process, queue = self.process, self._queue
        left_bytes = input_bytes * pace * self._output_per_byte
        self.sent_bytes += left_bytes
        process.execution.interconnect_bytes += left_bytes * self.remote_share
        while left_bytes > 0:
            inbox, batch_bytes = queue.deal(left_bytes)
            left_bytes -= batch_bytes
            if inbox.credits:
                inbox.credits -= 1
            else:
                inbox.blocked.append(credit := process.env.event())
                yield credit
                process.waited("PX Deq Credit: send blkd")
                self.waits += pace
            lot = batch_bytes, batch_bytes / pace, 1
            inbox.batches.append((lot, process.end_s, *self._cross(inbox, batch_bytes / pace)))
            inbox.wake()

    def close(self) -> None:
        self._queue.open_outlets -= 1
        if not self._queue.open_outlets:
            for inbox in self._queue.inboxes:
                inbox.wake()

    def _cross(self, inbox: Inbox, size_bytes: float) -> tuple[float, Cause]:
        """When a batch arrives. Each end's link carries the share of its traffic that is with other nodes."""
        database, queue = self.process.database, self._queue
        outbound = database.machine.nodes[self.process.node].outbound
        if not (self.remote_share or inbox.remote_share):
            return 0, outbound.cause
        now_s, messages = database.env.now, size_bytes / queue.message_bytes
        inbound = database.machine.nodes[inbox.process.node].inbound
        ready_s = now_s
        for link, share in (outbound, messages * self.remote_share), (inbound, messages * inbox.remote_share):
            ready_s = max(ready_s, link.carry(now_s, queue.message_bytes, share, share * database.clock.pace))
        # A batch of more than a message from each producer would really have taken several trips.
        trips = max(1 / self.process.clock.pace, messages / queue.senders)
        return ready_s + trips * database.machine.latency_s, outbound.cause


class TableQueue:
    def __init__(
        self, sending: Stage, producers: list[Process], receiving: Stage, consumers: list[Process], in_turn: bool
    ) -> None:
        assert sending.sent_bytes is not None
        self.sending, self.receiving = sending, receiving
        execution = producers[0].execution
        self.message_bytes = execution.cursor.settings.message_bytes
        self.senders = 1 if in_turn else len(producers)
        self.open_outlets = len(producers)
        outward = remote_shares(sending.nodes, receiving.nodes, receiving.input_bytes).tolist()
        inward = remote_shares(receiving.nodes, sending.nodes, sending.sent_bytes).tolist()
        self.outlets = [
            Outlet(self, process, sent_bytes / input_bytes if input_bytes else 0, remote)
            for process, sent_bytes, input_bytes, remote in zip(
                producers, sending.sent_bytes.tolist(), sending.input_bytes.tolist(), outward, strict=True
            )
        ]
        credits = _BUFFERS * math.ceil(self.senders / len(consumers))
        self.inboxes = [
            Inbox(self, process, quota_bytes, remote, credits)
            for process, quota_bytes, remote in zip(consumers, receiving.input_bytes.tolist(), inward, strict=True)
        ]
        self._turns = [(0.0, number) for number, inbox in enumerate(self.inboxes) if inbox.quota_bytes]
        mean_bytes = float(receiving.input_bytes.sum()) / max(1, len(self._turns))
        self._most_bytes = max(self.message_bytes, mean_bytes / execution.database.sampler.fewest_lots)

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
