"""The default mode against exact runs and against the laws that any answer must keep."""

import builtins
import math
from functools import cache
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

import numpy as np
import pytest
from pytest import approx

from pqsim.model import simulation
from pqsim.model.simulation import simulate, sketch, steps_if_exact
from pqsim.model.summary.intervals import across
from pqsim.spec.errors import InputError
from pqsim.spec.loading import load
from tests.model.cases import GB, MB, case, causes, devices, exact_run, only
from tests.round_costs import ROUND_COSTS

SCENARIOS = Path(__file__).parent / "scenarios"
ARRAY, LOCK_STEP, ONE_MORE_DISK, FLASH_SCAN, SMALL_PARTITIONS, P95_BY_SEED, BI_DAY = (
    load(SCENARIOS / f"{name}.yaml", overrides={"costs": ROUND_COSTS})
    for name in (
        *("array", "lock-step", "one-more-disk", "default-against-exact"),
        *("small-partitions", "p95-by-seed", "bi-day-fixed-hours"),
    )
)


def job(statement, **keys):
    return {"statement": statement, **keys}


def on_array(size="30G", **settings):
    """One of the statements of array.yaml, or a `workload` of them."""
    if statement := settings.pop("statement", None):
        settings["workload__w"] = job(statement)
    return case(ARRAY, tables__large__size=size, **settings)


def by_probes(scenario, seed=0, precision=None):
    with patch.object(simulation, "_EXACT_BUDGETS", 0):  # or the hardest cases would be run exactly
        result = simulate(scenario, seed, precision=precision)
    assert not result.exact, "too small to say anything of the default mode"
    return result


def assert_agrees(value, margin, exact_values, widest=0.1):
    """Within the stated margin plus that of the exact runs' mean. Together they must be at most a share of it."""
    exact = across(exact_values)
    assert margin + exact.margin < widest * exact.value, "too noisy to prove anything"
    assert value == approx(exact.value, abs=margin + exact.margin)


def times_s(run, name):
    return [execution.elapsed_s for execution in run.recorder.executions[name]]


def checked(scenario, runs=3, widest=0.1, precision=None):
    """The default's result and some exact runs, once each job's mean time is found to agree."""
    result = by_probes(scenario, precision=precision)
    exact = [exact_run(scenario, seed) for seed in range(runs)]
    for each in result.jobs:
        assert_agrees(each.mean_s, each.uncertainty_s, [fmean(times_s(run, each.name)) for run in exact], widest)
    return result, exact


@pytest.mark.parametrize(
    ("statement", "striping"), [("scan", "none"), ("scan", "oracle"), ("scan", "os"), ("sort", "both"), ("join", "asm")]
)
def test_one_statement_agrees_with_exact_runs(statement, striping):
    result, (run, *_) = checked(on_array("20G", statement=statement, tablespaces__users__striping=striping))
    (exact,) = run.recorder.executions["w"]
    assert result.bottleneck == "disk"
    for measure in "read_bytes", "temp_written_bytes", "temp_read_bytes":
        assert getattr(only(result), measure) == approx(getattr(exact, measure))


def test_scans_that_start_together_have_no_luck_that_lasts_the_run():
    scenario = on_array("10G", statements__scan__dop=2, workload__w=job("scan", sessions=3))
    result, exact = checked(scenario)
    assert [run.elapsed_s for run in exact] == approx([result.elapsed_s] * 3, abs=2 * result.uncertainty_s)


def test_granules_that_are_whole_rounds_of_the_stripe_set():
    """Each of 26 granules is 12 rounds of 12 disks."""
    flash = case(FLASH_SCAN, storage__data__disks=12, tablespaces__users="{striping: os, stripe_size: 8M}", dop=2)
    checked(case(flash, tables__sales__size=26 * 12 * 12 * 8 * MB))


def test_short_calls_that_are_slow_only_while_a_scan_runs():
    calls = job("lookup", arrivals="100/s", duration="1 min")
    result, exact = checked(on_array("15G", workload={"scan": job("scan"), "calls": calls}), widest=0.15)
    calls = result.jobs[1]
    assert max(execution.weight for execution in result.executions) > 1
    assert_agrees(
        calls.p95_s, calls.p95_uncertainty_s, [np.quantile(times_s(run, "calls"), 0.95) for run in exact], 0.2
    )


def test_a_serial_scan_of_many_disks_beside_busy_lookups():
    """At the default precision, a case this small would be run exactly."""
    jobs = {"scan": job("scan"), "calls": job("lookup", arrivals="400/s")}
    checked(on_array("2G", storage__array__disks=16, statements__scan__dop=1, workload=jobs), precision=0.029)


def test_partitions_of_only_a_few_reads_each():
    checked(case(SMALL_PARTITIONS, tables__s="{size: 12.5G, partitions: 5000}"), runs=4)


def test_a_few_servers_that_read_a_spill_from_many_disks():
    result, _ = checked(on_array("20G", statement="sort", storage__array__disks=24, statements__sort__dop=2))
    assert only(result).temp_read_bytes > GB


def test_each_of_a_days_many_jobs_has_its_true_count():
    """A count is Poisson, with a standard deviation of 20."""
    result = by_probes(on_array(workload={f"j{n}": job("brief", arrivals="400/d", duration="24 h") for n in range(12)}))
    assert len(result.executions) == sum(each.executions for each in result.jobs)
    for each in result.jobs:
        assert each.executions == approx(400, abs=4 * 20)
        assert each.throughput_per_s == approx(400 / 86_400, abs=2 * each.throughput_uncertainty_per_s)


def test_one_percent_more_data_makes_no_jump():
    times = [checked(case(LOCK_STEP, tables__sales__size=size))[0].elapsed_s for size in ("29.7G", "30G", "30.3G")]
    assert max(times) < 1.05 * min(times)


def test_one_more_disk_is_no_slower():
    eight, nine = (checked(case(ONE_MORE_DISK, storage__data__disks=disks))[0] for disks in (8, 9))
    assert nine.elapsed_s < eight.elapsed_s + math.hypot(eight.uncertainty_s, nine.uncertainty_s)


def test_a_scan_of_large_stripe_units_on_flash():
    checked(case(FLASH_SCAN, tables__sales__size="50G"))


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


SCAN_AFTER_UPDATE = on_array(
    "10G",
    parameters__db_cache_size="1G",
    statements={"scan": {"dop": 2}, "update": {"dop": 4, "plan": [{"scan": "small"}, {"update": "small"}]}},
    workload={"update": job("update"), "scan": job("scan", after=["update"])},
)


def test_the_writers_backlog_slows_the_job_that_comes_next():
    """The update leaves up to a quarter of the cache dirty, and those blocks are written while the scan runs."""
    after = by_probes(SCAN_AFTER_UPDATE).jobs[1]
    (alone,) = by_probes(on_array("10G", statement="scan", statements__scan__dop=2)).jobs
    assert after.mean_s - after.uncertainty_s > alone.mean_s + alone.uncertainty_s


def test_the_writers_backlog_costs_what_it_does_in_exact_runs():
    checked(SCAN_AFTER_UPDATE, widest=0.15)


def test_a_second_update_finds_the_cache_still_full_of_dirty_blocks():
    """The one writer is the limit, so the second run must wait for what the first left as well as for its own."""
    update = {"dop": 4, "plan": [{"scan": "large"}, {"update": "large"}]}
    scenario = on_array("600M", parameters__db_cache_size="1G", statements__update=update)
    scenario = case(scenario, workload__w=job("update", repeat=2))
    first, second = (each.elapsed_s for each in sketch(scenario).executions)
    assert second > 1.1 * first
    assert [first, second] == approx(times_s(exact_run(scenario), "w"), rel=0.1)


def test_serial_scans_that_start_apart_do_not_follow_each_other_from_disk_to_disk():
    jobs = {"first": job("scan"), "second": job("scan", start="100 s")}
    disks = {"storage__array__disks": 48, "tablespaces__users__striping": "oracle"}
    scenario = on_array("60G", statements__scan__dop=1, workload=jobs, **disks)
    times = [by_probes(scenario, seed).elapsed_s for seed in range(3)]
    assert median(times) == approx(exact_run(scenario).elapsed_s, rel=0.03)


def test_serial_scans_that_start_together_on_datafiles_are_given_a_wide_margin():
    """They follow each other from disk to disk until one happens to get clear, which skips cannot show."""
    scenario = on_array("1T", statements__scan__dop=1, tablespaces__users__striping="oracle")
    alone, together = (by_probes(case(scenario, workload__w=job("scan", sessions=count))) for count in (1, 3))
    assert alone.uncertainty_s < 0.04 * alone.elapsed_s
    assert together.uncertainty_s > 0.2 * together.elapsed_s


def test_a_scan_empties_the_credits_of_the_volume_that_it_is_on():
    """Four servers ask less than twelve volumes earn, but each stays on one for longer than its credits last."""
    volume = "{transfer_rate: 60 MB/s, latency: 1 ms, burst: {rate: 250 MB/s, duration: 2 s}}"
    layout = {"storage__data__disks": 12, "storage__data__disk": volume, "tablespaces__users__striping": "oracle"}
    result, _ = checked(case(tables__t__size="40G", dop=4, **layout), runs=4, widest=0.25)
    assert result.elapsed_s > 1.1 * 40 * GB / (4 * 250e6)


def test_volumes_run_out_of_credits_in_the_second_of_two_scans():
    """Four volumes do 1,600 reads a second for 15 s and then 400. Each scan is 16,000 reads."""
    volume = "{transfer_rate: 10 GB/s, iops: 100, burst: {iops: 400, duration: 15 s}}"
    jobs = {"first": job("q"), "second": job("q", after=["first"])}
    result, _ = checked(case(storage__data__disk=volume, tables__t__size=16_000 * MB, dop=32, workload=jobs))
    assert [each.mean_s for each in result.jobs] == approx([10, 5 + 20], rel=0.05)
    assert "burst_credits" in causes(result)


def test_many_sessions_on_full_disks_keep_them_full():
    """A disk with twenty streams never idles, so the run takes as long as its busiest disk works."""
    scenario = on_array("10G", workload__w=job("scan", sessions=20))
    result, run = by_probes(scenario), exact_run(scenario)
    busy_s = max(disk.busy_s for disk in run.database.machine.disks)
    assert busy_s > 0.98 * run.elapsed_s
    assert result.elapsed_s == approx(run.elapsed_s, abs=result.uncertainty_s)
    assert max(disk.utilization for disk in devices(result, "disk")) == approx(busy_s / run.elapsed_s, abs=0.02)


def test_a_wide_stripe_set_is_loaded_evenly():
    wide = {"dop": 160, "cpu__cores": 160, "storage__array__disks": 240, "tablespaces__users__striping": "asm"}
    moved = [disk.moved_bytes for disk in devices(by_probes(on_array("1T", statement="scan", **wide)), "disk")]
    assert moved == approx([1024 * GB / 240] * 240, rel=0.05)


def test_extra_threads_cannot_get_more_through_a_full_memory_bus():
    """Eight cores would ask twice what the bus can carry, so no more than four cores' worth of work gets done."""
    cpu = "{threads_per_core: 2, thread_yield: 0.5, memory_bus_load: 2}"
    scenario = on_array(statement="scan", cpu=cpu, dop=16, statements__scan__plan__0__scan__cpu_time="4000 s")
    assert 1000 <= by_probes(scenario).elapsed_s < 1100


def test_a_small_statement_after_a_huge_one_is_still_measured_closely():
    after = by_probes(on_array("10T", workload={"huge": job("scan"), "w": job("brief", after=["huge"])})).jobs[1]
    alone = [exact_run(on_array(statement="brief"), seed).elapsed_s for seed in range(10)]
    assert after.mean_s == approx(fmean(alone), rel=0.15)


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


def test_thinking_sessions_end_with_the_unluckiest_of_them():
    """Each pauses for Gamma(25) x 10 s. The longest of 400 such sums is 38 to 49 pauses, 19 times in 20."""
    result = by_probes(on_array("3T", workload__w=job("lookup", sessions=400, think_time="10 s", repeat=25)))
    assert result.jobs[0].executions == approx(10_000, abs=1)
    assert 380 < result.elapsed_s < 490


def test_short_calls_end_after_their_repeats():
    result = by_probes(on_array("3T", workload__w=job("lookup", repeat=50_000, think_time="10 ms")))
    assert result.jobs[0].executions == approx(50_000, abs=1)
    assert result.elapsed_s == approx(50_000 * (0.01 + result.jobs[0].mean_s), rel=0.03)


def beside_rare_lookups(size):
    jobs = {"scan": job("scan"), "calls": job("lookup", arrivals="2/s")}
    return on_array(size, statements__scan__dop=1, statements__lookup__plan__0__index_lookup__rows=1, workload=jobs)


def test_rare_lookups_slow_a_serial_scan_by_only_their_own_seeks():
    """Each of two lookups a second can cost it a read and a seek back, or some 20 ms: 4% at most."""
    alone = by_probes(on_array("3T", statement="scan", statements__scan__dop=1))
    assert by_probes(beside_rare_lookups("3T")).jobs[0].mean_s == approx(1.02 * alone.elapsed_s, rel=0.03)


def test_rare_lookups_beside_a_serial_scan_agree_with_exact_runs():
    checked(beside_rare_lookups("100G"), runs=4)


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
