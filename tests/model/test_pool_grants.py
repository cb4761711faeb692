"""The pool alone: statements take servers, hold them for a time and do no work."""

from itertools import pairwise
from random import Random
from typing import NamedTuple

import pytest
from pytest import approx

from pqsim.model.execution.pool import Grant, Pool
from pqsim.model.hardware.environment import Environment
from pqsim.model.hardware.machine import Memory
from pqsim.oracle.site import Site
from tests.model.cases import GB, case

SCAN = [{"scan": "t"}, "aggregate"]  # one server set
SORT = [{"scan": "t"}, "sort"]  # two


class Ask(NamedTuple):
    dop: int
    at_s: float = 0
    hold_s: float = 10
    plan: list = SCAN
    queuing: bool = False
    group: str | None = None


class Got(NamedTuple):
    at_s: float
    grant: Grant


def play(*asks, nodes=1, groups=None, **parameters):
    """Returns the pool, each node's memory and what each statement got. Parameters leave out their `parallel_`."""
    parameters = {"min_servers": 0, "max_servers": 16, "servers_target": 8, "adaptive_multi_user": False} | parameters
    site = Site(
        case(
            hardware={"architecture": "cluster", "nodes": nodes} if nodes > 1 else {"nodes": 1},
            parameters={f"parallel_{name}": value for name, value in parameters.items()},
            release="11.2",  # later ones ignore a low parallel_min_servers
            consumer_groups=groups or {},
            costs__process_memory=1000,
            statements={f"s{n}": {"dop": a.dop, "plan": a.plan, "queuing": a.queuing} for n, a in enumerate(asks)},
            workload={f"s{n}": {"statement": f"s{n}", "consumer_group": a.group} for n, a in enumerate(asks)},
        )
    )
    env = Environment()
    memories = [Memory(GB) for _ in range(nodes)]
    pool = Pool(env, site, memories, Random(0))

    def hold(cursor, ask):
        yield env.timeout(ask.at_s)
        grant = yield from pool.admit(cursor, 0)
        got = Got(env.now, grant)
        yield env.timeout(ask.hold_s)
        pool.release(grant)
        return got

    processes = [env.process(hold(cursor, ask)) for cursor, ask in zip(site.all_cursors, asks, strict=True)]
    env.run(env.all_of(processes))
    pool.settle()
    return pool, memories, [process.value for process in processes]


def grants(*asks, **settings):
    return [got.grant for got in play(*asks, **settings)[2]]


def starts_s(*asks, **settings):
    return [got.at_s for got in play(*(ask._replace(queuing=True) for ask in asks), **settings)[2]]


def names(grant):
    return [[slave.name for slave in servers] for servers in grant.sets]


def test_a_statement_gets_the_lowest_free_servers_for_each_of_its_sets():
    serial, scan, sort, later = grants(Ask(1), Ask(2, hold_s=1), Ask(2, plan=SORT), Ask(3, at_s=2))
    assert names(serial) == []
    assert names(scan) == [["P000", "P001"]]
    assert names(sort) == [["P002", "P003"], ["P004", "P005"]]
    assert names(later) == [["P000", "P001", "P006"]]


@pytest.mark.parametrize(
    ("held", "plan", "dop", "servers"),
    [(8, SCAN, 8, 8), (11, SCAN, 5, 5), (11, SORT, 2, 4), (13, SORT, 1, 0), (15, SCAN, 1, 0), (16, SCAN, 1, 0)],
)
def test_a_shortage_downgrades_to_what_is_free(held, plan, dop, servers):
    _, grant = grants(Ask(held), Ask(8, plan=plan))
    assert (grant.placement.dop, grant.servers, grant.error) == (dop, servers, None)
    assert ("downgraded" in grant.reason) == (dop < 8)


@pytest.mark.parametrize(("held", "servers", "error"), [(12, 4, None), (13, 0, "ORA-12827")])
def test_less_than_the_minimum_percent_is_an_error_and_takes_no_servers(held, servers, error):
    _, grant = grants(Ask(held), Ask(8), min_percent=50)
    assert (grant.servers, grant.error) == (servers, error)


@pytest.mark.parametrize(("held", "dop"), [(32, 8), (64, 4)])
def test_adaptive_multi_user_cuts_the_dop_by_the_load(held, dop):
    """The default DOP of 16 cores is 32."""
    _, grant = grants(Ask(held), Ask(8), max_servers=128, adaptive_multi_user=True)
    assert grant.placement.dop == dop


def test_servers_are_spread_over_the_nodes_that_have_room():
    even, rest = grants(Ask(5), Ask(4), nodes=2, max_servers=4, servers_target=4)
    assert sorted(even.placement.servers) == [0, 0, 0, 1, 1]
    assert sorted(rest.placement.servers) == [0, 1, 1]
    assert [slave.node for slave in rest.sets[0]] == list(rest.placement.servers)


@pytest.mark.parametrize(
    ("asks", "expected_s"),
    [
        pytest.param([Ask(4)] * 5, [0, 0, 10, 10, 20], id="in waves"),
        pytest.param([Ask(6), Ask(6, 1), Ask(2, 2)], [0, 10, 10], id="none overtakes"),
        pytest.param([Ask(2), Ask(12), Ask(2)], [0, 10, 20], id="one above the target runs alone"),
        pytest.param([Ask(8), Ask(8), Ask(1, 1)], [0, 10, 1], id="a serial one never queues"),
        pytest.param([Ask(3, plan=SORT), Ask(3)], [0, 10], id="both sets count"),
    ],
)
def test_statements_queue_for_a_target_of_eight_servers(asks, expected_s):
    assert starts_s(*asks) == expected_s


def test_the_pool_records_each_change_of_its_servers_and_its_queue():
    pool, _, _ = play(*(Ask(6, at_s, queuing=True) for at_s in (0, 1, 2)))
    history = [(each.time_s, each.busy_servers, each.queued_statements) for each in pool.samples]
    assert history == [(0, 6, 0), (1, 6, 1), (2, 6, 2), (10, 6, 1), (20, 6, 0), (30, 0, 0)]


@pytest.mark.parametrize(("action", "error", "next_s"), [("cancel", "ORA-07454", 3), ("run", None, 5)])
def test_a_statement_that_times_out_leaves_the_queue_to_the_next(action, error, next_s):
    """The third fits beside the first, but not beside the second as well."""
    asks = (Ask(*ask, queuing=True, group="g") for ask in ((6, 0, 10), (6, 0, 2), (2, 2.5, 10)))
    _, _, (_, second, third) = play(*asks, groups={"g": {"queue_timeout": "3 s", "timeout_action": action}})
    assert (second.at_s, second.grant.error) == (3, error)
    assert third.at_s == next_s


def test_a_group_at_its_limit_waits_and_lets_others_by():
    assert starts_s(Ask(4, group="g"), Ask(4, group="g"), Ask(4, 1), groups={"g": {"server_limit": "50%"}}) == [
        0,
        10,
        1,
    ]


def test_a_group_may_bypass_the_queue():
    assert starts_s(Ask(8), Ask(8), Ask(8, 1, 5, group="g"), groups={"g": {"bypass_queue": True}}) == [0, 10, 1]


@pytest.mark.parametrize(("idle_s", "started", "shut_down"), [(299, 0, 0), (300, 4, 4)])
def test_idle_servers_above_the_minimum_retire_after_five_minutes(idle_s, started, shut_down):
    pool, _, (first, second) = play(Ask(6), Ask(6, 10 + idle_s), min_servers=2)
    assert (first.grant.started, second.grant.started) == (4, started)
    assert pool.statistics["Servers Started"] == 4 + started
    assert pool.statistics["Servers Shutdown"] == shut_down


def test_a_retired_server_gives_back_its_memory_and_stops_counting_idle_time():
    pool, (memory,), _ = play(Ask(6), Ask(1, hold_s=1000), min_servers=2)
    assert (memory.peak_bytes, memory.used_bytes) == (6000, 2000)
    assert [(slave.busy_s, slave.idle_s) for slave in pool.slaves[0]] == [(10, 990)] * 2 + [(10, 300)] * 4


def test_no_server_is_given_twice_and_all_come_back():
    rng = Random(0)
    asks = [
        Ask(rng.randint(1, 12), rng.uniform(0, 60), rng.uniform(1, 10), rng.choice([SCAN, SORT]), rng.random() < 0.5)
        for _ in range(40)
    ]
    pool, _, got = play(*asks, nodes=2, max_servers=10)
    holds = [
        (slave, at_s, at_s + ask.hold_s)
        for ask, (at_s, grant) in zip(asks, got, strict=True)
        for servers in grant.sets
        for slave in servers
    ]
    assert [len(slaves) for slaves in pool.slaves] == [10, 10]
    for slave in (slave for slaves in pool.slaves for slave in slaves):
        own = sorted((start_s, end_s) for held, start_s, end_s in holds if held is slave)
        assert all(before[1] <= after[0] for before, after in pairwise(own))
        assert slave.busy_s == approx(sum(end_s - start_s for start_s, end_s in own))
        assert (slave.sessions, slave.is_busy) == (len(own), False)
    assert pool.samples[-1].busy_servers == 0
