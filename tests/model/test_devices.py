"""Disks, layouts, memory and threads, each against a figure worked by hand."""

from random import Random
from statistics import fmean

import pytest
from pytest import approx

from pqsim.model.hardware.disk import SequentialRun, SpinningDisk, seek_curve
from pqsim.spec.hardware import Disk
from tests.model.cases import GB, KB, MB, SPINDLE, case, causes, devices, only, run

ONE_DISK = case(storage__data=f"{{disks: 1, disk: {SPINDLE}}}", plan__0__scan__cpu_time="0 s")
COPY = case(dop=1, plan="[{scan: t}, {create_table: {tablespace: new, unrecoverable: true}}]", tablespaces__new={})


def new_disks(result):
    return [disk for disk in devices(result, "disk") if disk.name.startswith("new")]


@pytest.mark.parametrize("name", ["rz26", "barracuda-4lp", "cheetah-15k5"])
def test_the_seek_curve_has_the_data_sheets_mean(name):
    spec, rng = Disk.model_validate(name), Random(0)
    shortest_s, stroke_s, power = seek_curve(spec.with_defaults())
    seeks_s = [shortest_s + stroke_s * abs(rng.random() - rng.random()) ** power for _ in range(20_000)]
    assert fmean(seeks_s) == approx(spec.average_seek_s, rel=0.01)


def test_a_random_read_of_a_full_disk_takes_a_seek_and_half_a_turn():
    result = run(ONE_DISK, tables__t__size="9.3G", plan="[{index_lookup: {table: t, rows: 2000}}]")
    assert devices(result, "disk")[0].mean_service_s == approx(0.010 + 0.005 + 8192 / 10e6, rel=0.03)


@pytest.mark.parametrize(("lookups", "reads", "share"), [(1, 1, 1), (5, 1, 1), (1, 5, 0.2), (0, 1, 0)])
def test_a_scan_finds_the_arm_moved_no_more_often_than_lookups_moved_it(lookups, reads, share):
    """So many lookups take turns with so many of the scan's reads."""
    disk = SpinningDisk("d", "g", Disk.model_validate("rz26").with_defaults(), lambda _: Random(0))
    scan = SequentialRun()
    disk.serve(0, False, scan, 0, MB)
    moved = 0
    for _ in range(100):
        for _ in range(lookups):
            disk.serve(0, False, None, GB / 2, 8 * KB)
        for _ in range(reads):
            before_s = disk.seek_s
            disk.serve(0, False, scan, 0, MB)
            moved += disk.seek_s > before_s
    assert moved == share * 100 * reads


def test_one_stream_never_seeks_and_two_seek_for_every_chunk():
    """A chunk is two reads. Their halves of the table are a twentieth of the stroke apart: 1.7 to 10 ms of seek."""
    alone, chunks = run(ONE_DISK, parameters__db_file_multiblock_read_count=8), GB / (128 * KB)
    assert alone.elapsed_s == approx(GB / 10e6, rel=0.01)
    two = run(ONE_DISK, parameters__db_file_multiblock_read_count=8, dop=2, plan__0__scan__granules="fixed")
    assert 0.005 + 0.0017 < (two.elapsed_s - alone.elapsed_s) / chunks < 0.005 + 0.010
    assert "seeks" in causes(two)
    assert "seeks" not in causes(alone)


@pytest.mark.parametrize(("read_ahead", "elapsed_s"), [("1M", GB / 10e6), (0, GB / 10e6 + 50 + 1024 * 0.005)])
def test_a_disk_reads_ahead_while_a_synchronous_reader_works(read_ahead, elapsed_s):
    """Without that, each of its 1,024 reads also waits half a turn for its sector."""
    settings = {"storage__data__disk__read_ahead": read_ahead, "parameters__disk_asynch_io": False}
    result = run(ONE_DISK, plan__0__scan__cpu_time="50 s", **settings)
    assert result.elapsed_s == approx(elapsed_s, rel=0.02)


@pytest.mark.parametrize(("asynchronous", "elapsed_s"), [(True, 10.74), (False, 18.74)])
def test_asynchronous_reads_overlap_with_work(asynchronous, elapsed_s):
    disk = "{disks: 1, disk: {transfer_rate: 100 MB/s}}"
    result = run(storage__data=disk, plan__0__scan__cpu_time="8 s", parameters__disk_asynch_io=asynchronous)
    assert result.elapsed_s == approx(elapsed_s, rel=0.03)


@pytest.mark.parametrize(("stripe", "requests"), [("1M", 1024), ("4M", 1024), ("512k", 2048), ("64k", 4096)])
def test_a_read_becomes_a_request_for_each_disk_that_it_spans(stripe, requests):
    disks = devices(run(tablespaces__users__stripe_size=stripe), "disk")
    assert sum(disk.requests for disk in disks) == approx(requests, rel=0.01)
    assert [disk.moved_bytes for disk in disks] == approx([GB / 4] * 4, rel=0.05)


def test_an_unstriped_table_fills_one_disk_after_another():
    result = run(storage__data__disk__capacity="400 MiB", tablespaces__users__striping="none", dop=4)
    assert [disk.moved_bytes for disk in devices(result, "disk")] == approx([400 * MB, 400 * MB, 224 * MB, 0], rel=0.01)


@pytest.mark.parametrize(
    ("redundancy", "stripe", "factor"),
    [("none", "1M", 1), ("mirror", "1M", 2), ("triple", "1M", 3), ("raid5", "256k", 5 / 4), ("raid5", "1M", 4)],
)
def test_what_redundancy_adds_to_writes(redundancy, stripe, factor):
    """Parity is a fifth of a full stripe; a part of one reads and writes both data and parity."""
    space = {"storage": "new", "redundancy": redundancy, "stripe_size": stripe}
    result = run(COPY, storage__new="{disks: 5, disk: pm9a3}", tablespaces__new=space)
    assert only(result).written_bytes == approx(GB)
    assert sum(disk.moved_bytes for disk in new_disks(result)) == approx(factor * GB, rel=0.01)


def test_a_mirror_is_read_once():
    result = run(tablespaces__users__redundancy="mirror")
    assert sum(disk.moved_bytes for disk in devices(result, "disk")) == approx(GB, rel=0.01)


@pytest.mark.parametrize(("cache", "each_s"), [("64M", 64 * KB / 10e6), (0, 0.010 + 64 * KB / 10e6)])
def test_a_write_cache_saves_a_revolution_for_each_synchronous_write(cache, each_s):
    result = run(
        COPY,
        storage__new=f"{{disk: {SPINDLE}, controller: {{bandwidth: 1 GB/s, write_cache: {cache}}}}}",
        tablespaces__new={"storage": "new"},
        parameters="{disk_asynch_io: false, db_file_multiblock_read_count: 8}",
    )
    assert result.elapsed_s == approx(GB / (64 * KB) * each_s, rel=0.03)


def test_cooked_files_write_their_inode_on_one_disk():
    cooked = case(COPY, storage__new="{disks: 4, disk: pm9a3}", tablespaces__new="{storage: new, files: cooked}")
    assert sorted(disk.requests for disk in new_disks(run(cooked))) == approx([256, 256, 256, 256 + 1024], rel=0.05)
    direct = run(cooked, parameters__filesystemio_options="directio")
    assert [disk.requests for disk in new_disks(direct)] == approx([256] * 4, rel=0.05)


def test_smart_scan_passes_on_only_the_wanted_rows():
    settings = {"hardware__adapter": "fc-4g", "plan__0__scan": "{selectivity: 10%, row_size: 50}", "dop": 4}
    result = run(storage__data__offload="{cores: 1, clock: 1 GHz}", **settings)
    assert devices(result, "adapter")[0].moved_bytes == approx(1e6 * 50, rel=0.01)
    assert result.bottleneck == "storage_cpu"
    assert result.elapsed_s == approx((131_072 * 7121.44 + 1e7 * 200) / 1e9, rel=0.03)


def test_work_areas_beyond_memory_page():
    """Four sorters hold 104 MB between them."""
    sort = case(
        dop=4,
        storage__data__disk=SPINDLE,
        tables__t="{size: 100M, rows: 1M, row_size: 100}",
        plan="[{scan: t}, sort]",
        parameters="{workarea_size_policy: manual, sort_area_size: 50M, db_cache_size: 1M}",
        costs__process_memory=1024,
    )
    roomy, tight = run(sort, hardware__memory="150M"), run(sort, hardware__memory="80M")
    assert "page fault" not in roomy.waits_s
    assert tight.elapsed_s > 10 * roomy.elapsed_s
    assert tight.bottleneck == "memory"
    assert "paging" in causes(tight)


@pytest.mark.parametrize(("dop", "cores_worth"), [(2, 2), (4, 4), (6, 4.5), (8, 5), (16, 5)])
def test_a_second_thread_adds_only_its_yield(dop, cores_worth):
    result = run(cpu="{cores: 4, threads_per_core: 2, thread_yield: 25%}", dop=dop, plan__0__scan__cpu_time="100 s")
    assert result.elapsed_s == approx(100 / cores_worth, rel=0.03)


def test_mpp_scanners_read_their_own_nodes_disks():
    mpp = case(hardware="{architecture: mpp, nodes: 4}", dop=4, plan__0__scan__cpu_time="10 s")
    assert only(run(mpp)).interconnect_bytes < 0.02 * GB
    assert only(run(mpp, tablespaces__users__nodes=[0])).interconnect_bytes == approx(0.75 * GB, rel=0.1)


def test_a_cluster_spills_to_each_nodes_own_disks():
    result = run(
        hardware="{architecture: cluster, nodes: 2}",
        storage__new="{disk: pm9a3, local: true}",
        tablespaces__temp="{storage: new, temp: true}",
        parameters__pga_aggregate_target="100M",
        dop=4,
        plan="[{scan: t}, sort]",
    )
    local = [disk.moved_bytes for disk in devices(result, "disk") if ".new." in disk.name]
    assert local == approx([only(result).temp_written_bytes] * 2, rel=0.02)  # half of it written, and read
