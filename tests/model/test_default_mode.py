"""The default mode against the laws that any answer must keep."""

import builtins
from functools import cache

import numpy as np
import pytest
from pytest import approx

from pqsim.model.simulation import simulate, sketch, steps_if_exact
from pqsim.spec.errors import InputError
from tests.model.agreement import (
    BI_DAY,
    FLASH_SCAN,
    LOCK_STEP,
    P95_BY_SEED,
    assert_agrees,
    by_probes,
    job,
    on_array,
)
from tests.model.cases import GB, case, devices, exact_run, only


def test_each_of_a_days_many_jobs_has_its_true_count():
    """A count is Poisson, with a standard deviation of 20."""
    result = by_probes(on_array(workload={f"j{n}": job("brief", arrivals="400/d", duration="24 h") for n in range(12)}))
    assert len(result.executions) == sum(each.executions for each in result.jobs)
    for each in result.jobs:
        assert each.executions == approx(400, abs=4 * 20)
        assert each.throughput_per_s == approx(400 / 86_400, abs=2 * each.throughput_uncertainty_per_s)


def test_73000_partitions_change_nothing_and_cost_no_more_than_their_number(monkeypatch):
    """Terms that are added up are counted, since a test cannot go by the clock."""
    whole = by_probes(FLASH_SCAN)
    terms = 0

    def counted(items, start=0, add=sum):
        nonlocal terms
        items = list(items)
        terms += len(items)
        if terms > 100 * 73_000:
            raise AssertionError("more than linear")
        return add(items, start)

    with monkeypatch.context() as patch:
        patch.setattr(builtins, "sum", counted)
        parted = by_probes(case(FLASH_SCAN, tables__sales__partitions=73_000))
    assert parted.elapsed_s == approx(whole.elapsed_s, abs=whole.uncertainty_s + parted.uncertainty_s)
    assert parted.steps < 2 * 73_000


def test_seeds_do_not_contradict_each_other_on_a_p95_at_the_edge_of_a_slow_spell():
    """Reports run for about a twentieth of the time, and lookups are slow only then."""
    targets = [by_probes(P95_BY_SEED, seed).targets[0] for seed in range(3)]
    assert max(each.actual - each.uncertainty for each in targets) < min(
        each.actual + each.uncertainty for each in targets
    )
    assert not {"met", "missed"} <= {each.verdict for each in targets}


@cache
def bi_day():
    return by_probes(BI_DAY, precision=0.1)


def test_forty_users_who_think_for_three_minutes_run_about_780_statements_an_hour():
    users = bi_day().jobs[0]
    assert 3600 * users.throughput_per_s == approx(40 * 3600 / 184, rel=0.03)
    assert users.throughput_per_s == approx(40 / (180 + users.mean_s), abs=2 * users.throughput_uncertainty_per_s)


def test_every_execution_of_a_day_is_listed_and_holds_its_servers():
    result = bi_day()
    assert len(result.executions) == sum(each.executions for each in result.jobs) == approx(7830, rel=0.05)
    assert {execution.weight for execution in result.executions} == {1}
    assert sum(server.sessions for server in result.pq_slave) == sum(each.servers for each in result.executions)
    assert any(execution.queued_s for execution in result.executions)
    assert any(moment.queued_statements for moment in result.pool)


def mix(duration):
    """Statements of 1 s and 4 s of CPU, and more for their reads, three to one. They keep a core a quarter busy."""
    return case(
        cpu__cores=1,
        tables__t="{size: 200M, rows: 1}",
        statements={
            name: {"plan": [{"scan": {"table": "t", "cpu_time": f"{cpu_s} s"}}]} for name, cpu_s in (("q", 1), ("r", 4))
        },
        workload__w={"mix": {"q": 3, "r": 1}, "arrivals": f"{0.25 / 1.75}/s", "duration": duration},
    )


def test_each_statement_of_a_mix_has_its_own_figures_and_intervals():
    """Under processor sharing, each takes its own work over the share of the core that is idle."""
    (both,) = by_probes(mix("3 h")).jobs
    assert [each.statement for each in both.statements] == ["q", "r"]
    works_s = [only(simulate(case(mix("3 h"), workload__w=None, workload__v=job(name)))).cpu_s for name in "qr"]
    idle = 1 - 0.25 / 1.75 * np.dot(works_s, (0.75, 0.25))
    for each, share, work_s in zip(both.statements, (0.75, 0.25), works_s, strict=True):
        assert each.uncertainty_s < 0.15 * each.mean_s
        assert each.mean_s == approx(work_s / idle, abs=2 * each.uncertainty_s)
        assert each.throughput_uncertainty_per_s < 0.1 * each.throughput_per_s
        assert each.throughput_per_s == approx(share * 0.25 / 1.75, abs=2 * each.throughput_uncertainty_per_s)
        assert 0.99 * work_s < each.p50_s < each.p95_s < each.p99_s
        assert 0 < each.p50_uncertainty_s < min(each.p95_uncertainty_s, each.p99_uncertainty_s)
    assert sum(each.throughput_per_s for each in both.statements) == approx(both.throughput_per_s)
    assert sum(each.executions * each.mean_s for each in both.statements) == approx(
        both.mean_s * sum(each.executions for each in both.statements), rel=0.01
    )


def test_a_job_of_one_statement_lists_none():
    assert by_probes(LOCK_STEP).jobs[0].statements == ()


def test_precision_narrows_the_interval():
    rough, fine = (by_probes(case(mix("20 min"), dop=2), precision=precision).jobs[0] for precision in (0.3, 0.03))
    assert fine.uncertainty_s < 0.6 * rough.uncertainty_s
    assert fine.mean_s == approx(rough.mean_s, abs=fine.uncertainty_s + rough.uncertainty_s)


def test_a_result_follows_from_its_seed():
    jobs = {"scans": job("brief", arrivals="20/h"), "calls": job("lookup", arrivals="50/s", duration="1 h")}
    first, other, again = (by_probes(on_array("3T", workload=jobs), seed, precision=0.3) for seed in (1, 2, 1))
    assert first == again
    assert first.jobs != other.jobs


def test_a_wide_stripe_set_is_loaded_evenly():
    wide = {"dop": 160, "cpu__cores": 160, "storage__array__disks": 240, "tablespaces__users__striping": "asm"}
    moved = [disk.moved_bytes for disk in devices(by_probes(on_array("1T", statement="scan", **wide)), "disk")]
    assert moved == approx([1024 * GB / 240] * 240, rel=0.05)


def test_extra_threads_cannot_get_more_through_a_full_memory_bus():
    """Eight cores would ask twice what the bus can carry, so no more than four cores' worth of work gets done."""
    cpu = "{threads_per_core: 2, thread_yield: 0.5, memory_bus_load: 2}"
    scenario = on_array(statement="scan", cpu=cpu, dop=16, statements__scan__plan__0__scan__cpu_time="4000 s")
    assert 1000 <= by_probes(scenario).elapsed_s < 1100


def test_waiting_for_the_clock_adds_no_uncertainty():
    for start_h in 0, 22:
        second = job("scan", after=["first"], deadline=f"{start_h + 1} h")
        result = by_probes(on_array("300G", workload={"first": job("scan", start=f"{start_h} h"), "second": second}))
        running_s = result.elapsed_s - 3600 * start_h
        assert 0 < result.uncertainty_s < 0.05 * running_s
        assert 0 < result.targets[0].uncertainty < 0.05 * running_s


def test_short_calls_offer_their_true_load():
    result = by_probes(on_array("3T", workload__w=job("lookup", arrivals="100/s", duration="10 h")))
    assert len(result.executions) < 20_000
    assert result.jobs[0].executions == approx(100 * 36_000, rel=0.02)
    assert sum(disk.requests for disk in devices(result, "disk")) == approx(2 * 100 * 36_000, rel=0.02)


def test_rare_and_frequent_calls_each_offer_their_true_load():
    """Each takes 0.1 s of one of 8 cores."""
    rates = {"rare": 0.05, "some": 0.5, "many": 5}
    jobs = {name: job("lookup", arrivals=f"{rate}/s", duration="8 h") for name, rate in rates.items()}
    result = by_probes(on_array("3T", statements__lookup__plan__0__index_lookup__cpu_time="0.1 s", workload=jobs))
    assert {each.name: each.throughput_per_s for each in result.jobs} == approx(rates, rel=0.08)
    assert devices(result, "cpu")[0].utilization == approx(5.55 * 0.1 / 8, rel=0.08)


@pytest.mark.parametrize(("sessions", "think_s"), [(20, 1), (400, 20), (5000, 300)])
def test_thinking_sessions_keep_to_the_response_time_law(sessions, think_s):
    users = job("lookup", sessions=sessions, think_time=f"{think_s} s", duration="1 h")
    (users,) = by_probes(on_array("3T", workload__w=users)).jobs
    assert users.throughput_uncertainty_per_s < 0.1 * users.throughput_per_s
    assert users.throughput_per_s == approx(sessions / (think_s + users.mean_s), abs=users.throughput_uncertainty_per_s)


def test_sessions_that_are_stopped_between_long_statements_count_only_the_calls_that_they_made():
    """Each of 400 sessions has time for about six executions."""
    users = {"mix": {"lookup": 9, "brief": 1}, "sessions": 400, "think_time": "600 s", "duration": "1 h"}
    (users,) = by_probes(on_array("3T", workload__w=users)).jobs
    assert users.throughput_per_s == approx(400 / (600 + users.mean_s), rel=0.025)


def test_thinking_sessions_end_with_the_unluckiest_of_them():
    """Each pauses for Gamma(25) x 10 s. The longest of 400 such sums is 38 to 49 pauses, 19 times in 20."""
    result = by_probes(on_array("3T", workload__w=job("lookup", sessions=400, think_time="10 s", repeat=25)))
    assert result.jobs[0].executions == approx(10_000, abs=1)
    assert 380 < result.elapsed_s < 490


def test_short_calls_end_after_their_repeats():
    result = by_probes(on_array("3T", workload__w=job("lookup", repeat=50_000, think_time="10 ms")))
    assert result.jobs[0].executions == approx(50_000, abs=1)
    assert result.elapsed_s == approx(50_000 * (0.01 + result.jobs[0].mean_s), rel=0.03)


def test_a_swamped_job_runs_to_its_horizon_and_refuses_the_excess():
    """A read takes 0.2 ms, a seek of 0.58 and a wait of 0.64 at the least, so 8 disks do 5,600 a second of 20,000."""
    result = by_probes(on_array("3T", workload__w=job("lookup", arrivals="10000/s", window="08:00-18:00")))
    assert result.jobs[0].overloaded
    assert result.elapsed_s == approx(18 * 3600)
    assert result.jobs[0].failed > 0.72 * result.jobs[0].executions
    assert {"done", "ORA-00020"} <= {execution.status for execution in result.executions}


def test_a_scenario_too_small_for_probes_gets_the_exact_answer():
    scenario = on_array("1G", statement="scan")
    result = simulate(scenario, seed=3)
    assert (result.exact, result.sampled_share) == (True, 1)
    assert result == simulate(scenario, seed=3, exact=True)


def test_a_scenario_that_probes_cannot_settle_is_run_exactly_if_that_is_affordable():
    """Which of these scans meet on a datafile is a matter of luck, so the exact run is repeated."""
    jobs = {"wide": job("scan", sessions=2), "narrow": job("narrow", start="5 s")}
    narrow = {"dop": 1, "plan": [{"scan": "large"}]}
    layout = {"tablespaces__users__striping": "oracle", "statements__narrow": narrow, "statements__scan__dop": 2}
    small, large = (simulate(on_array(size, workload=jobs, **layout)) for size in ("30G", "3T"))
    assert small.exact
    assert not large.exact
    assert_agrees(
        small.elapsed_s,
        small.uncertainty_s,
        [exact_run(on_array("30G", workload=jobs, **layout), seed).elapsed_s for seed in range(3)],
        0.2,
    )


@pytest.mark.parametrize("statement", ["scan", "join"])
def test_effort_does_not_grow_with_the_data(statement):
    small, large = (sketch(on_array(size, statement=statement)).steps for size in ("500G", "50T"))
    assert large < 1.2 * small


def test_the_time_foreseen_for_an_exact_run_follows_its_requests():
    small, large = (steps_if_exact(on_array(size, statement="scan")) for size in ("100G", "10000G"))
    assert large == approx(100 * small, rel=0.05)


@pytest.mark.parametrize(
    ("statement", "rate", "exact", "message"),
    [("lookup", "500/s", True, "the limit is 2 billion"), ("scan", "1/s", False, "the limit is 2,000,000")],
)
def test_a_year_that_is_too_much_to_simulate_is_refused_before_it_starts(statement, rate, exact, message):
    with pytest.raises(InputError, match=message):
        simulate(on_array("3T", workload__w=job(statement, arrivals=rate, duration="365 d")), exact=exact)


def test_a_large_statement_that_the_pilot_never_drew_is_not_run_request_by_request():
    rare = {"mix": {"lookup": 999, "scan": 1}, "repeat": 2}
    assert not simulate(on_array("100T", workload__w=rare)).exact
