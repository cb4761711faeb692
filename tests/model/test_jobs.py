"""Sessions, arrivals and the order of jobs. Each execution of q is 1 s of CPU."""

import pytest
from pytest import approx

from pqsim.model.simulation import simulate, sketch
from tests.model.cases import case, causes, devices, exact_run, rough, run

SECOND = case(tables__t="{size: 8k, rows: 1}", plan="[{scan: {table: t, cpu_time: 1 s}}]")
# The same from a cache that starts warm, so that no probes are spent on watching it fill.
WARM = case(SECOND, parameters__db_cache_size="1M", plan="[{index_lookup: {table: t, cpu_time: 1 s}}]")


def job(**keys):
    return {"statement": "q", **keys}


def test_statements_run_in_turn_without_a_workload():
    result = run(SECOND, statements__r="{plan: [{scan: {table: t, cpu_time: 2 s}}]}")
    assert [job.end_s for job in result.jobs] == approx([1, 3], rel=0.01)


def test_a_job_waits_for_its_start_and_for_those_before_it():
    jobs = {"a": job(repeat=3, start="10 s"), "b": job(after=["a"]), "c": job(after=["a", "b"], start="1 min")}
    assert [job.end_s for job in run(SECOND, workload=jobs).jobs] == approx([13, 14, 61], rel=0.01)


@pytest.mark.parametrize(("deadline", "met"), [("5 s", True), ("3 s", False)])
def test_a_deadline_counts_from_the_start_that_was_asked_for(deadline, met):
    result = run(SECOND, workload={"a": job(repeat=3), "b": job(after=["a"], deadline=deadline)})
    assert result.targets[0].met == met
    assert ("deadline" in causes(result)) != met


def test_arrivals_keep_to_their_window():
    result = run(WARM, workload__w=job(arrivals="1/s", window="08:00-18:00"))
    assert result.jobs[0].executions == approx(36_000, rel=0.1)
    assert result.jobs[0].throughput_per_s == approx(1, rel=0.1)
    assert all(8 * 3600 <= execution.start_s <= 18 * 3600 for execution in result.executions)


def test_a_mix_follows_its_weights():
    result = rough(
        WARM,
        statements__r="{plan: [{index_lookup: {table: t}}]}",
        workload__w="{mix: {q: 3, r: 1}, sessions: 4, repeat: 500}",
    )
    assert result.jobs[0].executions == approx(2000, rel=0.01)
    assert sum(e.weight for e in result.executions if e.statement == "q") == approx(1500, rel=0.07)


@pytest.mark.parametrize("exact", [False, True], ids=["default", "exact"])
def test_an_overloaded_job_ends_and_says_so(exact):
    result = simulate(case(WARM, cpu__cores=1, workload__w=job(arrivals="2/s", duration="5 min")), exact=exact)
    assert result.elapsed_s == approx(300)
    assert result.jobs[0].overloaded
    assert "overload" in causes(result)
    assert "unfinished" in {execution.status for execution in result.executions}


def test_an_overloaded_job_that_finishes_nothing_does_not_look_quick():
    """Arrivals are spread evenly over the minute, so they have waited half of it on average."""
    result = run(SECOND, q__cpu_factor=1000, workload__w=job(arrivals="2/s", duration="1 min"))
    assert result.jobs[0].mean_s == approx(30, rel=0.15)


def test_a_busy_job_is_not_called_overloaded():
    assert not rough(WARM, cpu__cores=1, workload__w=job(arrivals="0.8/s")).jobs[0].overloaded


@pytest.mark.parametrize("dop", [2, 8])
def test_background_load_takes_its_share_of_the_disks(dop):
    """It keeps the disk 30% busy with single blocks and 20% with long reads, which leaves the scan half."""
    result = run(
        storage__data="{disks: 1, disk: {transfer_rate: 100 MB/s, iops: 1000}}",
        workload={"scan": job(), "other": {"background": {"iops": 300, "throughput": "20 MB/s"}}},
        dop=dop,
    )
    assert result.elapsed_s == approx(2**30 / 50e6, rel=0.1)
    assert devices(result, "disk")[0].utilization > 0.95


def test_heavy_background_load_leaves_only_what_is_spare():
    """Nine tenths of the disk are taken, so 200 MB at 100 MB/s take 20 s."""
    result = run(
        storage__data="{disks: 1, disk: {transfer_rate: 100 MB/s, iops: 1000}}",
        tables__t__size=200_000_000,
        workload={"scan": job(), "other": {"background": {"iops": 900}}},
    )
    assert result.elapsed_s == approx(20, rel=0.2)
    assert not result.jobs[1].overloaded


def test_no_target_is_met_beside_more_background_load_than_the_disks_can_take():
    result = run(
        storage__data="{disks: 1, disk: {transfer_rate: 100 MB/s, iops: 1000}}",
        workload={"scan": job(deadline="1 h"), "other": {"background": {"iops": 1100}}},
    )
    assert [each.overloaded for each in result.jobs] == [False, True]
    assert not result.targets[0].met


def test_a_job_whose_window_closed_while_it_waited_misses_its_target():
    late = job(after=["a"], window="00:00-00:01", target={"mean": "1 h"})
    result = run(SECOND, workload={"a": job(repeat=70), "late": late})
    assert not result.targets[0].met
    assert "never_ran" in causes(result)


def test_a_pilot_sees_all_the_lookups_that_one_read_leads_to():
    """The brief job ends while the other is on its first chunk, which means 50,000 lookups of 1 ms."""
    scenario = case(
        storage__data__disk__latency="1 ms",
        tables__u="{size: 2M, rows: 100k}",
        parameters__db_cache_size="1M",
        plan="[{scan: u}, {nested_loops: {table: t}}, aggregate]",
        statements__r="{plan: [{index_lookup: {table: t, rows: 5}}]}",
        workload={"brief": {"statement": "r"}, "long": job()},
    )
    assert sketch(scenario).elapsed_s == approx(100, rel=0.1)


@pytest.mark.parametrize(
    "load", [{"arrivals": "0.1/s"}, {"think_time": "9 s"}, {"sessions": 1}], ids=["open", "thinking", "closed"]
)
def test_contention_at_the_start_of_a_window_counts(load):
    """Four others share the core early in the window, and an execution then takes five times as long."""
    jobs = {"w": job(**load, duration="3 h"), "batch": job(sessions=4, repeat=130 if "sessions" in load else 100)}
    assert run(WARM, cpu__cores=1, workload=jobs).jobs[0].p99_s > 4.5


def test_a_rough_percentile_has_an_interval_that_reaches_the_contention():
    """130 of some 10,280 executions take 5 s, which is more than one in a hundred."""
    jobs = {"w": job(duration="3 h"), "batch": job(sessions=4, repeat=130)}
    rough = simulate(case(WARM, cpu__cores=1, workload=jobs), precision=0.2).jobs[0]
    assert rough.p99_s == approx(5, abs=2 * rough.p99_uncertainty_s)


@pytest.mark.parametrize(("rate", "overloaded"), [(0.95, False), (1.2, True)])
def test_a_queue_is_overloaded_by_its_load_and_not_by_its_luck(rate, overloaded):
    scenario = case(WARM, cpu__cores=1, workload__w=job(arrivals=f"{rate}/s", duration="10 min"))
    assert {exact_run(scenario, seed).jobs["w"].is_overloaded for seed in range(8)} == {overloaded}
    assert {simulate(scenario, seed, precision=1).jobs[0].overloaded for seed in range(2)} == {overloaded}


DISK_BOUND = case(storage__data="{disks: 1, disk: {transfer_rate: 100 MB/s}}", dop=4, workload__w=job())


def test_a_quiet_job_later_in_the_day_does_not_change_the_diagnosis():
    quiet = {"statement": "r", "arrivals": "0.01/s", "window": "08:00-18:00"}
    alone, both = (
        run(DISK_BOUND),
        rough(DISK_BOUND, statements__r="{plan: [{index_lookup: {table: t}}]}", workload__o=quiet),
    )
    assert devices(both, "disk")[0].utilization == approx(2**30 / 100e6 / (18 * 3600), rel=0.05)
    assert "storage_full" in causes(both)
    assert "latency" not in causes(both)
    assert both.headroom.speedup == approx(alone.headroom.speedup, rel=0.05)


def test_rare_statements_are_judged_by_what_they_meet():
    result = rough(DISK_BOUND, workload__w=job(arrivals="0.001/s", duration="5 h"))
    assert devices(result, "disk")[0].working_utilization == approx(1, abs=0.03)


def test_background_load_between_statements_is_not_put_down_to_them():
    other = {"background": {"iops": 300, "cpu": "25%"}}
    result = run(
        SECOND,
        storage__data="{disks: 1, disk: {iops: 1000}}",
        workload={"w": job(think_time="100 s", repeat=20), "other": other},
    )
    assert devices(result, "disk")[0].working_utilization == approx(0.3, rel=0.1)
    assert devices(result, "cpu")[0].working_utilization == approx(0.25 + 1 / 16, rel=0.02)


def test_a_quiet_night_does_not_excuse_a_busy_morning():
    jobs = {"night": job(), "morning": job(arrivals="0.8/s", window="08:00-12:00")}
    (target,) = run(WARM, cpu__cores=1, workload=jobs, max_utilization="{cpu: 70%}").targets
    assert target.actual == approx(0.8, rel=0.05)
    assert not target.met
