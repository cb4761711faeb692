"""A table queue between processes that do nothing but send, take and wait."""

from random import Random

import numpy as np
import pytest
from pytest import approx

from pqsim.model.execution.process import Process
from pqsim.model.execution.table_queue import BLOCKED, TableQueue
from pqsim.model.hardware.environment import Environment
from pqsim.model.hardware.machine import Machine
from pqsim.oracle.program import Stage
from pqsim.oracle.site import Site
from tests.model.cases import case

MESSAGE_BYTES = 1000
EMPTY = "PX Deq: Table Q Normal"
# A message takes a second to cross.
SITE = Site(case(hardware="{architecture: cluster, nodes: 2, interconnect: {bandwidth: 1 kB/s, latency: 250 ms}}"))


class Exchange:
    """Sizes are in messages. Each producer reads twice what it sends."""

    def __init__(self, sent, received, consumer_nodes=None, in_turn=False):
        self.env = Environment()
        self.machine = Machine(self.env, SITE, Random)
        sent_bytes, received_bytes = (MESSAGE_BYTES * np.array(each, dtype=float) for each in (sent, received))
        sending = Stage(None, (0,) * len(sent), 2 * sent_bytes, sent_bytes, "send", sent_bytes=sent_bytes)
        receiving = Stage(None, consumer_nodes or (0,) * len(received), received_bytes, received_bytes, "receive")
        producers, consumers = (
            [Process(self.env, self.machine.nodes[node].cpu, node) for node in stage.nodes]
            for stage in (sending, receiving)
        )
        self.queue = TableQueue(self.machine, MESSAGE_BYTES, sending, producers, receiving, consumers, in_turn)
        self._sent = sent
        self.taken = [[] for _ in received]  # by each consumer: when, and how much

    def run(self, taking_s=None, closing_s=None, at_once=1):
        """Returns when each producer and each consumer ended. A consumer takes so long over each batch."""
        producers = [
            self._start(self._produce(outlet, self._sent[n], at_once, closing_s[n] if closing_s else 0))
            for n, outlet in enumerate(self.queue.outlets)
        ]
        consumers = [
            self._start(self._consume(inbox, self.taken[n], taking_s[n] if taking_s else 0))
            for n, inbox in enumerate(self.queue.inboxes)
        ]
        self.env.run()
        return [each.value for each in producers], [each.value for each in consumers]

    def _start(self, work):
        """A process that does the work, and returns when it ended."""

        def timed():
            yield from self.env.perform(work)
            return self.env.now

        return self.env.process(timed())

    def _produce(self, outlet, left, at_once, closing_s):
        while left > 0:
            yield from outlet.send(2 * MESSAGE_BYTES * min(left, at_once))
            left -= at_once
        yield closing_s
        outlet.close()

    def _consume(self, inbox, taken, taking_s):
        while batch := (yield from inbox.fetch()):
            taken.append((self.env.now, batch[0] / MESSAGE_BYTES))
            yield taking_s
            inbox.process.computed(taking_s)


@pytest.mark.parametrize("at_once", [0.3, 1, 7, 1000])
@pytest.mark.parametrize(
    ("sent", "received"),
    [([90], [30, 30, 30]), ([50, 30, 20], [100]), ([60, 40], [70.5, 20, 9.5]), ([10, 0], [0, 10]), ([0], [0, 0])],
)
def test_each_consumer_gets_its_share_and_no_byte_is_lost(sent, received, at_once):
    exchange = Exchange(sent, received)
    exchange.run(at_once=at_once)
    assert [sum(size for _, size in taken) for taken in exchange.taken] == approx(received)
    assert [inbox.received_bytes / MESSAGE_BYTES for inbox in exchange.queue.inboxes] == approx(received)
    assert [outlet.sent_bytes / MESSAGE_BYTES for outlet in exchange.queue.outlets] == approx(sent)


def test_shares_hold_all_along_and_not_only_at_the_end():
    queue = Exchange([40], [30, 10]).queue
    for dealt in range(1, 41):
        queue.deal(MESSAGE_BYTES)
        assert queue.inboxes[0].promised_bytes / MESSAGE_BYTES == approx(0.75 * dealt, abs=1)


@pytest.mark.parametrize(("messages", "batches"), [(320, [10] * 32), (5, [1] * 5)])
def test_a_large_output_goes_in_32_batches_of_at_least_a_message(messages, batches):
    exchange = Exchange([messages], [messages])
    exchange.run(at_once=messages)
    assert [size for _, size in exchange.taken[0]] == approx(batches)


@pytest.mark.parametrize(
    ("producers", "consumers", "in_turn", "credits"),
    [(4, 4, False, 3), (1, 4, False, 3), (4, 1, False, 12), (5, 2, False, 9), (4, 1, True, 3)],
)
def test_a_consumer_has_three_credits_for_each_producer_that_falls_to_it(producers, consumers, in_turn, credits):
    exchange = Exchange([20 / producers] * producers, [20 / consumers] * consumers, in_turn=in_turn)
    assert [inbox.credits for inbox in exchange.queue.inboxes] == [credits] * consumers
    exchange.run(taking_s=[1] * consumers)
    assert [inbox.credits for inbox in exchange.queue.inboxes] == [credits] * consumers


def test_a_producer_runs_only_three_batches_ahead_of_a_slow_consumer():
    """The tenth can be sent when the seventh is taken, at 6 s."""
    exchange = Exchange([10], [10])
    assert exchange.run(taking_s=[1]) == ([6], [10])
    (outlet,) = exchange.queue.outlets
    assert outlet.process.waits_s[BLOCKED] == 6


def test_one_slow_consumer_holds_back_the_others():
    """The quick one's tenth batch comes after the slow one's."""
    exchange = Exchange([20], [10, 10])
    assert exchange.run(taking_s=[1, 0]) == ([6], [10, 6])
    assert exchange.taken[1][-1] == (6, 1)
    assert exchange.queue.inboxes[1].process.waits_s[EMPTY] == 6


def test_blocked_producers_get_credits_in_the_order_that_they_asked():
    """The first uses all nine credits. The first batch taken frees one at once, and the next at 1 s."""
    producers_s, _ = Exchange([9, 1, 1], [11]).run(taking_s=[1])
    assert producers_s == [0, 0, 1]


def test_consumers_end_only_when_the_last_producer_closes():
    assert Exchange([2, 2], [4, 0]).run(closing_s=[1, 5]) == ([1, 5], [5, 5])


def test_batches_that_were_sent_before_the_close_are_still_taken():
    exchange = Exchange([3], [3])
    assert exchange.run(taking_s=[2]) == ([0], [6])
    assert exchange.taken == [[(0, 1), (2, 1), (4, 1)]]


def test_batches_for_another_node_queue_for_the_link_and_then_take_its_latency():
    exchange = Exchange([3], [3], consumer_nodes=(1,))
    exchange.run()
    assert [at_s for at_s, _ in exchange.taken[0]] == approx([1.25, 2.25, 3.25])


@pytest.mark.parametrize(("nodes", "remote"), [((0, 0), 0), ((0, 1), 5), ((1, 0), 15), ((1, 1), 20)])
def test_a_link_carries_only_what_goes_to_another_node(nodes, remote):
    exchange = Exchange([20], [15, 5], consumer_nodes=nodes)
    exchange.run()
    assert exchange.queue.remote_bytes == approx(remote * MESSAGE_BYTES)
    assert exchange.machine.nodes[0].outbound.moved_bytes == approx(remote * MESSAGE_BYTES)
    assert exchange.machine.nodes[1].inbound.moved_bytes == approx(remote * MESSAGE_BYTES)
