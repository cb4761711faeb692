"""Read-ahead, command queuing, caches and the log writer, each against a figure worked by hand or published."""

from random import Random

import pytest
from pytest import approx

from pqsim.model.hardware.disk import SequentialRun, disk_class
from pqsim.spec.hardware import Disk
from tests.model.cases import GB, KB, MB, SPINDLE, case, causes, devices, only, run

HIT_S = 0.0002
# A turn takes 10 ms, any seek 5 ms, and 100 kB take 10 ms from the platter and 1 ms from the buffer.
DRIVE = {"rpm": 6000, "overhead": 0, "transfer_rate": "10 MB/s", "interface_rate": "100 MB/s", "read_ahead": "400 kB"}
DRIVE |= dict.fromkeys(("track_seek", "average_seek", "full_seek"), "5 ms")


def drive(figures=DRIVE, **more):
    spec = Disk.model_validate(figures | more).with_defaults()
    return disk_class(spec)("d", "g", spec, lambda _: Random(0))


def read_s(disk, now_s, run, size_bytes=100_000):
    return disk.serve(now_s, False, run, 0, size_bytes) - now_s


def closed_loop_iops(disk, depth, size_bytes, span_bytes=0, reads=6000):
    rng = Random(1)
    ends_s = [0.0] * depth
    for _ in range(reads):
        now_s = min(ends_s)
        ends_s[ends_s.index(now_s)] = disk.serve(now_s, False, None, rng.random() * span_bytes, size_bytes)
    return reads / max(ends_s)


def test_a_hit_in_the_buffer_costs_a_command_and_a_transfer():
    disk, scan = drive(), SequentialRun()
    read_s(disk, 0, scan)
    assert read_s(disk, 1, scan) == approx(HIT_S + 0.001)


def test_a_read_that_the_arm_has_begun_waits_only_for_the_rest():
    disk, scan = drive(), SequentialRun()
    first_s = read_s(disk, 0, scan)
    assert read_s(disk, first_s + 0.004, scan) == approx(0.006)


def test_a_read_beyond_a_full_segment_waits_for_its_sector():
    """The arm stopped after 40 ms, 3 ms ago, so the sector is 7 ms away. Then 100 kB are left."""
    disk, scan = drive(), SequentialRun()
    first_s = read_s(disk, 0, scan)
    assert read_s(disk, first_s + 0.043, scan, 500_000) == approx(0.007 + 0.010)


@pytest.mark.parametrize(("segments", "hits"), [(1, 1), (2, 2), (3, 3), (8, 3)])
def test_the_buffer_holds_the_latest_streams(segments, hits):
    disk, scans = drive(cache_segments=segments), [SequentialRun() for _ in range(3)]
    for now_s, scan in enumerate(scans):
        read_s(disk, now_s, scan)
    times_s = [read_s(disk, 10 + number / 1000, scan, 1000) for number, scan in enumerate(reversed(scans))]
    assert sum(time_s < 0.005 for time_s in times_s) == hits


@pytest.mark.parametrize("seed", range(20))
def test_no_mix_of_requests_gets_more_than_the_platter_gives(seed):
    rng = Random(seed)
    disk = drive(queue_depth=rng.choice([1, 8]), cache_segments=rng.choice([1, 4]))
    runs = [None, SequentialRun(), SequentialRun()][rng.randrange(3) :]
    now_s = last_s = 0.0
    for _ in range(300):
        end_s = disk.serve(now_s, rng.random() < 0.05, rng.choice(runs), 0, rng.choice([8e3, 1e5, 1e6]))
        assert end_s > now_s
        last_s = max(last_s, end_s)
        assert disk.moved_bytes / 10e6 <= disk.busy_s + 1e-9 <= last_s + 2e-9
        now_s = rng.choice([now_s, end_s, end_s + rng.expovariate(30)])


@pytest.mark.parametrize(
    ("depth", "elevator", "best"), [(1, 67.4, 67.4), (4, 77.9, 88.2), (8, 90.1, 103.3), (32, 111.1, 130.7)]
)
def test_reordering_gains_what_disksim_shows(depth, elevator, best):
    """Random reads of 8k a second from a Barracuda 4LP, by DiskSim 4.0 (Ganger and others)."""
    disk = drive({"part": "barracuda-4lp", "transfer_rate": "9.23 MB/s"}, queue_depth=64)
    assert 0.97 * elevator < closed_loop_iops(disk, depth, 8 * KB, 2.1e9) < 1.03 * best


def test_a_drive_that_does_not_reorder_gains_nothing_from_a_queue():
    assert closed_loop_iops(drive(queue_depth=1), 32, 10_000) == approx(1 / (0.005 + 0.005 + 0.001), rel=0.02)


@pytest.mark.parametrize(
    ("keys", "each_s"), [({"queue_depth": 1}, 0.020), ({"queue_depth": 8}, 0.010), ({"write_cache": "8M"}, 0.010)]
)
def test_a_waiting_write_misses_a_turn_unless_the_drive_holds_it(keys, each_s):
    disk, load = drive(**keys), SequentialRun()
    first_s, second_s = (disk.serve(0, True, load, 0, 100_000) for _ in range(2))
    assert second_s - first_s == approx(each_s)


@pytest.mark.parametrize(("part", "depth", "segments"), [("rz26", 1, 3), ("cheetah-15k5", 32, 16)])
def test_a_drives_era_sets_what_is_left_out(part, depth, segments):
    spec = Disk.model_validate(part).with_defaults()
    assert (spec.queue_depth, spec.cache_segments) == (depth, segments)
    assert Disk.model_validate({"part": part, "queue_depth": 4}).with_defaults().queue_depth == 4


@pytest.mark.parametrize(("depth", "latency_s"), [(1, 200e-6), (11, 300e-6), (100, 1000e-6)])
def test_flash_latency_rises_before_its_iops_run_out(depth, latency_s):
    """Each of the others adds the 10 us that it takes of the drive, and at depth 100 they make a queue of 1 ms."""
    flash = drive({"latency": "200 us", "iops": "100k", "transfer_rate": "1000 GB/s"})
    assert depth / closed_loop_iops(flash, depth, 4 * KB) == approx(latency_s, rel=0.07)


@pytest.mark.parametrize(("cache", "disk_share"), [("256M", 0.75), ("2G", 0)])
def test_a_controllers_cache_spares_the_disks_the_share_that_fits(cache, disk_share):
    controller = f"{{bandwidth: 1 GiB/s, read_cache: {cache}}}"
    result = run(
        storage__data=f"{{disks: 1, disk: {SPINDLE}, controller: {controller}}}", plan__0__scan__cpu_time="0 s"
    )
    assert devices(result, "disk")[0].moved_bytes == approx(disk_share * GB, rel=0.08)
    assert devices(result, "controller")[0].moved_bytes == approx(GB, rel=0.01)
    assert result.elapsed_s == approx(disk_share * GB / 10e6 or 1, rel=0.12)


def test_two_scanners_of_many_disks_are_quicker_than_one():
    asm = case(storage__data="{disks: 24, disk: cheetah-15k5}", tablespaces__users__striping="asm")
    free = {"plan__0__scan__cpu_time": "0 s", "tables__t__size": "100G"}
    assert run(asm, dop=2, **free).elapsed_s < 0.8 * run(asm, dop=1, **free).elapsed_s


@pytest.mark.parametrize("nodes", [1, 2])
def test_each_instance_logs_no_faster_than_its_log_writer(nodes):
    result = run(
        hardware=f"{{architecture: cluster, nodes: {nodes}, log_writer_rate: 10 MiB/s}}",
        tables__t="{size: 1G, rows: 1M, row_size: 1024}",
        plan="[{scan: t}, {create_table: {}}]",
        dop=4,
    )
    assert result.elapsed_s == approx(1e6 * 1024 / (10 * MB * nodes), rel=0.05)
    assert result.bottleneck == "log_writer"
    assert "log_writer" in causes(result)


def test_commits_that_wait_together_share_a_write():
    """One write a turn would be 100 commits a second, and each of 20 sessions would wait 20 turns."""
    result = run(
        storage__log=f"{{disk: {SPINDLE}}}",
        tablespaces__redo="{storage: log, redo: true}",
        plan="[{index_lookup: {table: u}}, {update: {table: u}}]",
        workload="{q: {statement: q, sessions: 20, repeat: 100}}",
    )
    (job,) = result.jobs
    assert 0.010 < job.mean_s < 0.025


def test_a_commit_waits_for_its_redo():
    slow = "{disk: {latency: 100 ms, transfer_rate: 1 GB/s}}"
    plan = "[{index_lookup: {table: u}}, {update: {table: u}}]"
    assert only(run(storage__log=slow, tablespaces__redo="{storage: log, redo: true}", plan=plan)).elapsed_s > 0.05


def test_the_commits_of_a_statement_known_by_its_totals_share_writes_too():
    """At one write each, 50 sessions would queue for 50 ms."""
    result = run(
        storage__data="{disks: 1, disk: {transfer_rate: 200 MB/s, latency: 1 ms, iops: 1000}}",
        plan="[{totals: {table: t, cpu_time: 0.1 ms, commits: {count: 1, size: 2k}}}]",
        workload="{q: {statement: q, sessions: 50, duration: 1 s}}",
    )
    assert result.jobs[0].mean_s < 0.005


def test_a_guessed_average_seek_is_no_shorter_than_the_shortest():
    assert Disk.model_validate(DRIVE | {"average_seek": None}).with_defaults().average_seek_s == approx(0.005)
