"""Getting servers: the worked examples of the articles and manuals, queuing, and every error."""

import pytest
from pytest import approx

from pqsim.model.simulation import simulate
from tests.model.cases import case, causes, only, run

# With cores for everyone, q takes 80 s / DOP.
BUSY = case(cpu__cores=128, plan__0__scan__cpu_time="80 s", dop=8)
SORT = "[{scan: {table: t, cpu_time: 80 s, selectivity: 1%}}, sort]"
QUEUING = case(BUSY, parameters="{parallel_degree_policy: auto, parallel_servers_target: 16}")


def sessions(count, **keys):
    return {"statement": "q", "sessions": count, **keys}


def by_job(result):
    return {execution.job: execution for execution in result.executions}


def dops(result):
    return sorted((execution.dop for execution in result.executions), reverse=True)


def test_gurrys_pool_of_twenty():
    pool = case(BUSY, release="7.3", parameters__parallel_max_servers=20, dop=5, workload__w=sessions(5))
    pool = case(pool, tables__t="{size: 10M, rows: 100k}")
    assert dops(run(pool)) == [5, 5, 5, 5, 1]
    assert dops(run(pool, plan=SORT)) == [5, 5, 1, 1, 1]


def test_a_shortage_downgrades_and_never_upgrades():
    late = by_job(
        run(BUSY, parameters__parallel_max_servers=11, workload__a=sessions(1), workload__b=sessions(1, start="9 s"))
    )["b"]
    assert (late.requested_dop, late.dop, late.servers) == (8, 3, 3)
    assert late.elapsed_s == approx(80 / 3, rel=0.05)
    assert "3 were free" in late.dop_reason


def test_geists_default_dop_takes_128_servers():
    assert only(run(release="11.2", cpu__cores=32, dop="default", plan=SORT)).servers == 128


def test_a_minimum_percent_fails_or_retries():
    short = case(BUSY, parameters="{parallel_max_servers: 11, parallel_min_percent: 50}", workload__w=sessions(2))
    failed = run(short)
    assert sorted(execution.status for execution in failed.executions) == ["ORA-12827", "done"]
    assert "ORA-12827" in causes(failed)["error"]
    assert dops(run(short, parameters__parallel_max_servers=12)) == [8, 4]
    retried = max(run(short, workload__w__retry="{after: 4 s}").executions, key=lambda e: e.retries)
    assert (retried.status, retried.dop, retried.retries, retried.queued_s) == ("done", 8, 3, approx(12))
    assert run(short, workload__w__retry="{after: 1 s, times: 2}").jobs[0].failed == 1


def test_sixty_active_and_sixteen_more_pass_a_target_of_64():
    """The example in the note on Auto DOP in 11g. A small statement behind it would fit, but keeps its place."""
    scan = [{"scan": {"table": "t", "cpu_time": "8 s"}}, "aggregate"]
    jobs = by_job(
        run(
            QUEUING,
            parameters__parallel_servers_target=64,
            q="{dop: 60, plan: [{scan: {table: t, cpu_time: 600 s}}, aggregate]}",
            statements={name: {"dop": dop, "plan": scan} for name, dop in [("r", 16), ("s", 2), ("one", 1)]},
            workload={name: {"statement": name, "start": f"{n} s"} for n, name in enumerate(["q", "r", "s", "one"])},
        )
    )
    end_s = jobs["q"].elapsed_s
    assert [jobs[name].queued_s for name in ("q", "r", "s", "one")] == approx([0, end_s - 1, end_s - 2, 0])
    assert jobs["r"].dop == 16


def test_queued_statements_run_in_waves_at_full_dop():
    result = run(QUEUING, workload__w=sessions(6))
    assert dops(result) == [8] * 6
    assert sorted(e.queued_s for e in result.executions) == approx([0, 0, 10, 10, 20, 20], rel=0.06)
    assert result.waits_s["resmgr:pq queued"] == approx(60, rel=0.06)
    assert max(sample.queued_statements for sample in result.pool) == 4
    assert result.pq_sysstat["Servers Highwater"] == 16


@pytest.mark.parametrize(
    ("settings", "queued"),
    [
        ({"q__queuing": False}, 0),
        ({"parameters__parallel_degree_policy": "limited"}, 0),
        ({"parameters__parallel_degree_policy": "manual", "q__queuing": True}, 2),
        ({"plan": SORT}, 3),
        ({"dop": 32}, 3),
        ({"hardware": "{architecture: cluster, nodes: 2}"}, 0),
        ({"consumer_groups__g": "{server_limit: 50%}", "workload__w__consumer_group": "g"}, 3),
        ({"consumer_groups__g": "{bypass_queue: true}", "workload__w__consumer_group": "g"}, 0),
    ],
)
def test_how_many_of_four_queue(settings, queued):
    result = run(QUEUING, workload__w=sessions(4), **settings)
    assert sum(execution.queued_s > 0 for execution in result.executions) == queued


@pytest.mark.parametrize(("action", "status"), [("cancel", "ORA-07454"), ("run", "done")])
def test_a_queue_timeout(action, status):
    group = {"queue_timeout": "3 s", "timeout_action": action}
    result = run(QUEUING, consumer_groups__g=group, workload__w=sessions(3, consumer_group="g"))
    last = max(result.executions, key=lambda execution: execution.queued_s)
    assert (last.status, last.queued_s) == (status, approx(3))


def test_groups_are_drawn_by_their_shares():
    scenario = case(
        QUEUING,
        dop=2,
        parameters__parallel_servers_target=2,
        tables__t="{size: 16k, rows: 10}",
        consumer_groups="{high: {shares: 3}, low: {shares: 1}}",
        workload={name: sessions(100, consumer_group=name) for name in ("high", "low")},
    )
    first = sorted(simulate(scenario, exact=True).executions, key=lambda execution: execution.queued_s)[:100]
    assert sum(execution.job == "high" for execution in first) == approx(75, abs=3 * (100 * 0.75 * 0.25) ** 0.5)


@pytest.mark.parametrize(
    ("parameters", "started"),
    [("{parallel_server_idle_time: 1}", 16), ("{parallel_server_idle_time: 3}", 8), ("{parallel_min_servers: 8}", 0)],
)
def test_idle_servers_exit(parameters, started):
    cold = case(release="7.3", dop=8, parameters__parallel_min_servers=0, tables__t="{size: 1M, rows: 100}")
    result = run(cold, parameters=parameters, workload__a=sessions(1), workload__b=sessions(1, start="2 min"))
    assert result.pq_sysstat["Servers Started"] == started
    assert result.waits_s.get("os thread startup", 0) == approx(started * 0.05)


@pytest.mark.parametrize(("start", "dop"), [("60 s", 1), ("80 s", 8)])
def test_an_open_cursor_keeps_its_servers(start, dop):
    jobs = {"a": sessions(1, hold_cursor="1 min"), "b": sessions(1, start=start)}
    assert by_job(run(BUSY, parameters__parallel_max_servers=8, workload=jobs))["b"].dop == dop


@pytest.mark.parametrize(
    ("settings", "instances"),
    [({}, {1, 2, 3, 4}), ({"workload__w__nodes": [2, 3]}, {3, 4}), ({"parameters__parallel_force_local": True}, {1})],
)
def test_servers_spread_over_the_allowed_nodes(settings, instances):
    result = run(BUSY, hardware="{architecture: cluster, nodes: 4}", workload__w=sessions(1), **settings)
    assert sorted(server.instance for server in result.pq_slave) == sorted([*instances] * (8 // len(instances)))


MANUAL = "{workarea_size_policy: manual, sort_area_size: 1G, pga_aggregate_limit: %s}"
SMALL_AREAS = {"plan": "[{scan: t}, sort]", "parameters__pga_aggregate_target": "100M"}
ERRORS = {
    # Twelve builders each take an INITIAL extent of 5M, as in Oracle7 Tuning.
    "extents": (
        *("ORA-01652", "tablespaces__new__size", "59M", "60M"),
        {"dop": 12, "tablespaces__new": "{initial: 5M}", "plan": "[{scan: u}, {create_table: new}]"},
    ),
    "temp": (
        "ORA-01652",
        "tablespaces__temp__size",
        "1G",
        "1.1G",
        {"tablespaces__temp": "{temp: true}", **SMALL_AREAS},
    ),
    "table": (
        "ORA-01653",
        "tablespaces__users__size",
        "1.5G",
        "2.1G",
        {"plan": "[{scan: t}, {insert: {table: t, direct: true}}]"},
    ),
    "messages": ("ORA-04031", "parameters__shared_pool_size", "3839k", "3840k", {"plan": SORT}),
    "pga": ("ORA-04036", "parameters", MANUAL % "1G", MANUAL % "2G", {"plan": "[{scan: t}, sort]"}),
}


@pytest.mark.parametrize("name", ERRORS)
def test_running_out_is_a_result(name):
    error, key, too_little, enough, settings = ERRORS[name]
    scenario = case(case(dop=8), **settings)
    failed = run(scenario, **{key: too_little})
    assert only(failed).status == error
    assert error in causes(failed)["error"]
    assert only(run(scenario, **{key: enough})).status == "done"
