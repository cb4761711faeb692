"""The default mode against exact runs, in cases that are hard for it."""

import math
from statistics import fmean

import numpy as np
import pytest
from pytest import approx

from pqsim.model.approximation.decomposition import Decomposition
from pqsim.model.simulation import sketch
from pqsim.oracle.site import Site
from pqsim.spec.loading import load
from tests.model.agreement import (
    FLASH_SCAN,
    LOCK_STEP,
    ONE_MORE_DISK,
    SCENARIOS,
    SMALL_PARTITIONS,
    assert_agrees,
    by_probes,
    checked,
    job,
    on_array,
    times_s,
)
from tests.model.cases import GB, MB, case, causes, devices, exact_run, only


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


def test_granules_that_share_a_stripe_spread_their_servers_over_its_disks():
    """A stripe is 2G, and a granule under a tenth of that."""
    scans = {"statements__scan__dop": 32, "workload__w": job("scan", sessions=2), "cpu__cores": 32}
    scenario = on_array(
        "64G", storage__array__disks=32, tablespaces__users="{striping: asm, stripe_size: 64M}", **scans
    )
    exact_s = fmean(exact_run(scenario, seed).elapsed_s for seed in range(4))
    assert [by_probes(scenario, seed).elapsed_s for seed in range(3)] == approx([exact_s] * 3, rel=0.05)


def test_short_calls_that_are_slow_only_while_a_scan_runs():
    calls = job("lookup", arrivals="100/s", duration="1 min")
    result, exact = checked(on_array("15G", workload={"scan": job("scan"), "calls": calls}), widest=0.15)
    calls = result.jobs[1]
    assert max(execution.weight for execution in result.executions) > 1
    assert_agrees(
        calls.p95_s, calls.p95_uncertainty_s, [np.quantile(times_s(run, "calls"), 0.95) for run in exact], 0.2
    )


def test_a_serial_scan_of_many_disks_beside_busy_lookups():
    jobs = {"scan": job("scan"), "calls": job("lookup", arrivals="400/s")}
    checked(on_array("6G", storage__array__disks=16, statements__scan__dop=1, workload=jobs))


def test_partitions_of_only_a_few_reads_each():
    checked(case(SMALL_PARTITIONS, tables__s="{size: 12.5G, partitions: 5000}"), runs=4)


def test_a_few_servers_that_read_a_spill_from_many_disks():
    result, _ = checked(on_array("20G", statement="sort", storage__array__disks=24, statements__sort__dop=2))
    assert only(result).temp_read_bytes > GB


def test_one_percent_more_data_makes_no_jump():
    times = [checked(case(LOCK_STEP, tables__sales__size=size))[0].elapsed_s for size in ("29.7G", "30G", "30.3G")]
    assert max(times) < 1.05 * min(times)


def test_one_more_disk_is_no_slower():
    eight, nine = (checked(case(ONE_MORE_DISK, storage__data__disks=disks))[0] for disks in (8, 9))
    assert nine.elapsed_s < eight.elapsed_s + math.hypot(eight.uncertainty_s, nine.uncertainty_s)


def test_no_number_of_asm_disks_is_lucky():
    """Fewer scans meet on a disk as disks are added, whether their number is round or prime."""
    asm = case(FLASH_SCAN, tablespaces__users="{striping: asm, stripe_size: 2M}", tables__sales__size="20G", dop=8)
    volume = "{capacity: 4 TB, iops: 3000, latency: 1 ms, transfer_rate: 125 MB/s}"
    asm = case(asm, storage__data__disk=volume)
    elapsed_s = [exact_run(case(asm, storage__data__disks=disks)).elapsed_s for disks in (11, 12, 13, 14)]
    assert elapsed_s == sorted(elapsed_s, reverse=True)


def test_a_scan_of_large_stripe_units_on_flash():
    checked(case(FLASH_SCAN, tables__sales__size="50G"))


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


def test_updates_at_once_share_the_room_for_dirty_blocks():
    """One alone fits into a quarter of the cache. The pilot probes only that, and must foresee the wait of three."""
    three = case(SCAN_AFTER_UPDATE, parameters__db_cache_size="2G", workload={"update": job("update", sessions=3)})
    three = case(three, workload__scan=None)
    assert sketch(three).elapsed_s == approx(exact_run(three).elapsed_s, rel=0.1)


def test_the_writer_catches_up_while_a_phase_is_held_up():
    """Flows do not see that, so the interval must allow for it."""
    scenario = load(SCENARIOS / "writer-catches-up.yaml")
    large = by_probes(scenario).jobs[0]
    assert large.mean_s == approx(exact_run(scenario).elapsed_s, abs=large.uncertainty_s)


def test_calls_queue_behind_the_rows_that_a_sort_sends_between_nodes():
    """The pilot has probed each only alone, when a lookup's time on the links is next to nothing."""
    nodes = {"hardware__architecture": "mpp", "hardware__nodes": 2, "hardware__interconnect": "{bandwidth: 20 MB/s}"}
    jobs = {"sort": job("sort"), "calls": job("lookup", sessions=16, think_time="1 s")}
    scenario = on_array("10G", workload=jobs, **nodes)
    alone_s = sketch(on_array("10G", workload__w=job("lookup", repeat=50), **nodes)).jobs[0].mean_s
    exact_s = fmean(times_s(exact_run(scenario), "calls"))
    assert exact_s > 4 * alone_s
    assert exact_s / 2 < sketch(scenario).jobs[1].mean_s < 3 * exact_s


def test_calls_that_only_read_leave_the_cache_its_room_for_dirty_blocks():
    update = {"dop": 4, "plan": [{"scan": "large"}, {"update": "large"}]}
    jobs = {"update": job("update"), "calls": job("lookup", arrivals="100/s")}
    checked(on_array("600M", parameters__db_cache_size="1G", statements__update=update, workload=jobs), widest=0.25)


def test_a_short_query_beside_an_update_that_outruns_the_writer():
    """It is slowest in the first moments, before the cache is full of dirty blocks and holds the update back."""
    update = {"dop": 8, "plan": [{"scan": "large"}, {"update": "large"}]}
    jobs = {"update": job("update"), "short": job("brief", think_time="1 s")}
    checked(on_array("600M", parameters__db_cache_size="100M", statements__update=update, workload=jobs), widest=0.15)


def test_how_the_writers_batches_fall_across_stripe_units_is_no_luck_that_lasts_the_run():
    """A batch of eight blocks lies on one disk or on two, and the writer is the limit."""
    insert = {"dop": 1, "plan": [{"scan": "small"}, {"insert": {"table": "large"}}]}
    small = {"tablespaces__users__stripe_size": "64k", "parameters__db_cache_size": "16M"}
    scenario = on_array(statements__insert=insert, statement="insert", **small)
    times = [exact_run(scenario, seed).elapsed_s for seed in range(5)]
    assert max(times) < 1.05 * min(times)


def test_a_second_update_finds_the_cache_still_full_of_dirty_blocks():
    """The one writer is the limit, so the second run must wait for what the first left as well as for its own."""
    update = {"dop": 4, "plan": [{"scan": "large"}, {"update": "large"}]}
    scenario = on_array("600M", parameters__db_cache_size="1G", statements__update=update)
    scenario = case(scenario, workload__w=job("update", repeat=2))
    first, second = (each.elapsed_s for each in sketch(scenario).executions)
    assert second > 1.1 * first
    assert [first, second] == approx(times_s(exact_run(scenario), "w"), rel=0.1)


@pytest.mark.parametrize("start", ["0 s", "20 s"])
def test_serial_scans_of_a_datafile_on_each_disk(start):
    jobs = {"first": job("scan", sessions=2), "second": job("scan", start=start)}
    checked(on_array("40G", statements__scan__dop=1, workload=jobs, tablespaces__users__striping="oracle"))


def test_a_serial_scan_meets_the_one_slow_disk_among_a_hundred():
    """A hundredth of the table takes twenty times as long."""
    sound = on_array("2T", statement="scan", dop=1, storage__array__disks=100, tablespaces__users__striping="oracle")
    slow = case(sound, failures__slow_disks="array.disk3", failures__slowdown=20)
    for seed in range(3):
        assert by_probes(slow, seed).elapsed_s == approx(1.19 * sketch(sound).elapsed_s, rel=0.05)


def test_a_serial_scan_spends_the_credits_of_its_volumes_evenly():
    volume = "{transfer_rate: 30 MB/s, latency: 1 ms, burst: {rate: 250 MB/s, duration: 10 s}}"
    checked(case(tables__t__size="100G", dop=1, tablespaces__users__striping="oracle", storage__data__disk=volume))


def test_scans_of_fixed_ranges_that_start_apart():
    scan = {"dop": 4, "plan": [{"scan": {"table": "large", "granules": "fixed"}}, "aggregate"]}
    jobs = {"first": job("scan"), "second": job("scan", start="60 s")}
    checked(on_array("80G", statements__scan=scan, workload=jobs, tablespaces__users__striping="oracle"), widest=0.4)


def in_release_7_1(size, workload):
    """Each scan reads one datafile after another."""
    others = {f"statements__{name}": None for name in ("sort", "join")}
    old = {"release": "7.1", "parameters": None, "tablespaces__users__striping": "oracle", "statements__scan__dop": 4}
    return on_array(size, workload=workload, **old, **others)


def test_scans_of_datafiles_in_turn_that_start_together():
    scenario = in_release_7_1("4G", {"w": job("scan", sessions=2)})
    times = [exact_run(scenario, seed).elapsed_s for seed in range(4)]
    assert max(times) < 1.1 * min(times)
    result = by_probes(scenario)
    assert result.elapsed_s == approx(fmean(times), abs=result.uncertainty_s)


def test_a_scan_that_outlasts_another_is_as_unsure_as_the_time_that_it_loses_beside_it():
    """The second is serial, and crawls until the first has ended. The first's time is hard to measure."""
    scenario = in_release_7_1("100G", {"first": job("scan"), "second": job("scan", start="30 s")})
    exact_s = exact_run(scenario).elapsed_s
    for seed in range(2):
        result = by_probes(scenario, seed)
        assert result.elapsed_s == approx(exact_s, abs=result.uncertainty_s)


def test_scans_of_two_nodes_without_node_affinity():
    """A server reads its own node's disks or the other's by chance, so exact runs differ by a tenth."""
    scenario = case(load(SCENARIOS / "no-node-affinity.yaml"), tables__facts="{size: 1G}")
    exact_s = fmean(exact_run(scenario, seed).elapsed_s for seed in range(20))
    assert fmean(by_probes(scenario, seed).elapsed_s for seed in range(3)) == approx(exact_s, rel=0.1)


def test_the_final_merge_of_a_sort_by_many_servers():
    """Each server's turn is only a few windows long."""
    scenario = on_array("60G", statement="sort", statements__sort__dop=32, parameters__pga_aggregate_target="500M")
    merges_s = [sketch_phases(scenario, seed)[-1].duration_s for seed in range(4)]
    assert fmean(merges_s) == approx(exact_run(scenario).longest[0].phases[-1].duration_s, rel=0.03)


def sketch_phases(scenario, seed):
    return Decomposition(Site(scenario), seed, 1).pilot.longest[0].phases


def test_busy_cores_that_slow_each_other_are_shown_as_busy_as_in_an_exact_run():
    """One core alone is a third quicker than all eight."""
    jobs = {"w": job("lookup", sessions=7, repeat=2000)}
    scenario = on_array(cpu__turbo=1 / 3, statements__lookup__plan__0__index_lookup__cpu_time="0.1 s", workload=jobs)
    assert devices(by_probes(scenario), "cpu")[0].utilization == approx(exact_run(scenario).utilizations[0], rel=0.02)


@pytest.mark.parametrize("sessions", [3, 4, 9])
def test_scans_that_never_pause_are_predicted_to_share_four_cores_as_they_do(sessions):
    """A sketch probes no mix. Three scans leave a core idle, and each busy core slows the others at the memory bus."""
    plan = "[{scan: {table: t, cpu_time: 100 s}}, aggregate]"
    scenario = case(cpu__cores=4, cpu__memory_bus_load=0.6, plan=plan, workload__w=job("q", sessions=sessions))
    assert sketch(scenario).elapsed_s == approx(exact_run(scenario).elapsed_s, rel=0.01)


def test_calls_are_predicted_to_queue_at_a_controller_that_a_scan_fills():
    """Alone they wait only for disks."""
    jobs = {"scan": job("scan"), "calls": job("lookup", arrivals="20/s")}
    scenario = on_array("4G", storage__array__controller__bandwidth="100 MB/s", workload=jobs)
    assert sketch(scenario).jobs[1].mean_s == approx(fmean(times_s(exact_run(scenario), "calls")), rel=0.3)


def test_an_execution_has_all_its_cpu_time_however_few_it_shares_the_cores_with():
    plan = "[{scan: {table: t, cpu_time: 100 s}}, aggregate]"
    scenario = case(cpu__cores=2, plan=plan, workload__w=job("q", sessions=8, think_time="500 s", duration="10 h"))
    assert min(each.cpu_s for each in by_probes(scenario).executions) > 0.99 * 100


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


def test_a_small_statement_after_a_huge_one_is_still_measured_closely():
    after = by_probes(on_array("10T", workload={"huge": job("scan"), "w": job("brief", after=["huge"])})).jobs[1]
    alone = [exact_run(on_array(statement="brief"), seed).elapsed_s for seed in range(10)]
    assert after.mean_s == approx(fmean(alone), rel=0.15)


def beside_rare_lookups(size):
    jobs = {"scan": job("scan"), "calls": job("lookup", arrivals="2/s")}
    return on_array(size, statements__scan__dop=1, statements__lookup__plan__0__index_lookup__rows=1, workload=jobs)


def test_rare_lookups_slow_a_serial_scan_by_only_their_own_seeks():
    """Each of two lookups a second can cost it a read and a seek back, or some 20 ms: 4% at most."""
    alone = by_probes(on_array("3T", statement="scan", statements__scan__dop=1))
    assert by_probes(beside_rare_lookups("3T")).jobs[0].mean_s == approx(1.02 * alone.elapsed_s, rel=0.03)


def test_rare_lookups_beside_a_serial_scan_agree_with_exact_runs():
    checked(beside_rare_lookups("100G"), runs=4)


def test_sessions_that_never_pause_have_the_tail_of_the_company_that_they_keep():
    """Beside each other and the lookups, their times vary far more than those of one alone."""
    scan = {"tables__small__size": "40M", "statements__brief__plan__0__scan": {"table": "small", "cpu_time": "0.4 s"}}
    jobs = {"w": job("brief", sessions=2, repeat=500), "calls": job("lookup", arrivals="200/s")}
    scenario = on_array(parameters__db_cache_size="16M", workload=jobs, **scan)
    exact_s = np.percentile(times_s(exact_run(scenario), "w"), 95)
    assert by_probes(scenario).jobs[0].p95_s == approx(exact_s, rel=0.03)
