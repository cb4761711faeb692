"""The order in which a scan's granules are handed out."""

from collections import defaultdict
from itertools import pairwise
from random import Random

import pytest
from pytest import approx

from pqsim.model.execution.granules import BlockScheduler, Extents, PartitionScheduler
from pqsim.oracle.program import Line, TableScan
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Datafile, Piece, Segment
from tests.model.cases import MB, case, exact_run

SITES = {release: Site(case(release=release, parameters=None)) for release in ("7.1", "7.2", "7.3", "19")}


def table(sizes_mb, homes=None, shares=(), wanted_share=1):
    """A scan, in reads of 1 MiB, of a table with a piece of each size in a datafile of its own."""
    homes = homes or [None] * len(sizes_mb)
    pieces = tuple(Piece(Datafile(((n,),), MB, homes[n], False), size * MB, 0) for n, size in enumerate(sizes_mb))
    segment = Segment("users", pieces, sum(sizes_mb) * MB, True)
    return TableScan(None, segment, Line("scan"), shares, MB, 1, True, "no", None, wanted_share, 0, 1, (1,))


def blocks(scan, nodes, release="19", seed=0):
    return BlockScheduler(scan, SITES[release], nodes, Random(seed).random(), Random(seed).random)


def partitions(scan, seed=0):
    return PartitionScheduler(scan, SITES["19"].release, Random(seed).random(), Random(seed).random)


def take_all(scheduler, nodes):
    """Servers come free in a random order, and each stops when it is first refused. Returns what each took."""
    rng = Random(0)
    taken = [[] for _ in nodes]
    working = list(range(len(nodes)))
    while working:
        server = rng.choice(working)
        if granule := scheduler.take(server, nodes[server]):
            taken[server].append(granule)
        else:
            working.remove(server)
    return taken


def size_mb(granule):
    return (granule.end_bytes - granule.start_bytes) / MB


def assert_every_byte_once(scan, taken):
    ranges = defaultdict(list)
    for granule in (granule for granules in taken for granule in granules):
        ranges[granule.piece].append((granule.start_bytes, granule.end_bytes))
    for piece in scan.segment.pieces:
        in_order = [(0, 0), *sorted(ranges[piece]), (piece.size_bytes, piece.size_bytes)]
        assert all(before[1] == approx(after[0], abs=1e-3) for before, after in pairwise(in_order))


LAYOUTS = [
    pytest.param([520], None, (0, 0, 0, 0), id="one file"),
    pytest.param([300, 7.5, 91], None, (0, 0, 0), id="unequal files"),
    pytest.param([2.5], None, (0,) * 8, id="more servers than reads"),
    pytest.param([400, 20], [0, 1], (0, 1, 0, 1), id="unequal nodes"),
    pytest.param([100, 100, 50], [0, 2, None], (0, 1), id="a node with no servers"),
]


@pytest.mark.parametrize("release", SITES)
@pytest.mark.parametrize(("sizes_mb", "homes", "nodes"), LAYOUTS)
def test_block_granules_cover_every_byte_once(sizes_mb, homes, nodes, release):
    scan = table(sizes_mb, homes)
    scheduler = blocks(scan, nodes, release)
    taken = take_all(scheduler, nodes)
    assert_every_byte_once(scan, taken)
    assert sum(map(len, taken)) == scheduler.granules


@pytest.mark.parametrize(("sizes_mb", "homes", "nodes"), LAYOUTS)
def test_partitions_cover_every_byte_once(sizes_mb, homes, nodes):
    scan = table(sizes_mb, homes, shares=(0.1, 0.35, 0.05, 0.3, 0.2))
    scheduler = partitions(scan)
    assert_every_byte_once(scan, take_all(scheduler, nodes))
    assert scheduler.granules == 5


@pytest.mark.parametrize(("release", "sizes_mb"), [("19", [10] * 26), ("7.3", [90, 90, 30, 30, 10, 10])])
def test_each_server_has_13_equal_granules_or_in_oracle_7_three_that_shrink(release, sizes_mb):
    scheduler = blocks(table([260]), (0, 0), release)
    assert [size_mb(granule) for granule in iter(lambda: scheduler.take(0, 0), None)] == sizes_mb


@pytest.mark.parametrize(("release", "files"), [("19", 4), ("7.1", 1)])
def test_servers_start_on_different_datafiles_except_before_7_2(release, files):
    scheduler = blocks(table([520] * 4), (0,) * 16, release)
    assert len({scheduler.take(server, 0).piece for server in range(4)}) == files


def test_a_server_that_comes_free_keeps_off_the_files_that_others_are_reading():
    scheduler = blocks(table([130] * 3), (0,) * 3)
    first = [scheduler.take(server, 0).piece for server in range(3)]
    assert {scheduler.take(1, 0).piece for _ in range(12)} == {first[1]}


def test_of_idle_files_the_fullest_goes_first():
    scheduler = blocks(table([100, 300, 200]), (0,) * 3)
    assert [scheduler.take(server, 0).piece.size_bytes / MB for server in range(3)] == [300, 200, 100]


def test_like_scans_do_not_all_start_on_the_same_file():
    scan = table([130] * 4)
    assert {blocks(scan, (0,), seed=seed).take(0, 0).piece for seed in range(50)} == set(scan.segment.pieces)


def test_a_server_reads_its_own_node_first_and_leaves_others_a_granule_for_each_server():
    """There are 13 granules on each node."""
    scheduler = blocks(table([130, 130], homes=[0, 1]), (0, 1))
    assert [granule.piece.file.node for granule in iter(lambda: scheduler.take(1, 1), None)] == [1] * 13 + [0] * 12
    assert [granule.piece.file.node for granule in iter(lambda: scheduler.take(0, 0), None)] == [0]


def test_oracle_7_takes_datafiles_in_order_from_the_scans_start():
    scan = table([130] * 4)
    scheduler = BlockScheduler(scan, SITES["7.2"], (0,) * 4, 0.25, Random(0).random)
    assert [scan.segment.pieces.index(scheduler.take(server, 0).piece) for server in range(4)] == [1, 2, 3, 0]


def test_without_node_affinity_a_server_is_as_likely_to_start_on_either_node():
    scan = table([130] * 4, homes=[0, 0, 1, 1])
    schedulers = [BlockScheduler(scan, SITES["7.2"], (0, 1), 0.25, Random(seed).random) for seed in range(400)]
    assert 170 < sum(scheduler.take(0, 0).piece.file.node for scheduler in schedulers) < 230


def test_scans_before_7_2_all_start_on_the_first_file():
    scan = table([130] * 4)
    assert {blocks(scan, (0,), "7.1", seed).take(0, 0).piece for seed in range(20)} == {scan.segment.pieces[0]}


def test_a_serial_scan_takes_an_extent_from_each_file_in_rounds_of_differing_order():
    """An extent is 64 reads, so each file has five and a half."""
    scan = table([352] * 4, shares=(1,))
    extents = Extents(scan, Random(0).random)
    rounds = [[extents.next() for _ in range(4)] for _ in range(6)]
    assert_every_byte_once(scan, rounds)
    assert [{size_mb(extent) for extent in each} for each in rounds] == [{64}] * 5 + [{32}]
    assert len({tuple(extent.piece for extent in each) for each in rounds}) > 3


def test_a_serial_scan_reads_as_much_from_each_disk():
    run = exact_run(case(dop=1, tables__t__size="1410M", tablespaces__users__striping="oracle"))
    assert [disk.moved_bytes / MB for disk in run.database.machine.disks] == approx([352.5] * 4)


def test_partitions_go_largest_first():
    scheduler = partitions(table([100], shares=(0.1, 0.4, 0.2, 0.3)))
    assert [size_mb(scheduler.take(server, 0)) for server in range(4)] == approx([40, 30, 20, 10])
    assert scheduler.take(0, 0) is None


def test_a_partition_that_spans_datafiles_stays_with_one_server():
    scheduler = partitions(table([50, 50], shares=(0.7, 0.3)))
    assert [size_mb(scheduler.take(server, 0)) for server in (0, 1)] == approx([50, 30])
    assert scheduler.take(1, 0) is None
    assert size_mb(scheduler.take(0, 0)) == approx(20)


def test_a_server_takes_its_own_nodes_partitions_before_larger_ones_elsewhere():
    scheduler = partitions(table([70, 30], homes=[0, 1], shares=(0.3, 0.4, 0.1, 0.2)))
    assert [size_mb(granule) for granule in iter(lambda: scheduler.take(0, 1), None)] == approx([20, 10, 40, 30])


def test_each_scan_starts_at_a_unit_of_its_own_and_wraps_round():
    scan = table([8])
    (piece,) = scan.segment.pieces
    schedulers = [blocks(scan, (0,), seed=seed) for seed in range(100)]
    orders = {tuple(each.offset_bytes(piece, unit * MB) / MB for unit in range(8)) for each in schedulers}
    assert orders == {tuple((first + unit) % 8 for unit in range(8)) for first in range(8)}


@pytest.mark.parametrize(
    ("number", "start_mb", "end_mb", "richness"), [(0, 0, 50, 0), (1, 0, 25, 0), (1, 20, 30, 2), (1, 25, 50, 4)]
)
def test_rows_in_the_last_quarter_are_four_times_as_dense_there(number, start_mb, end_mb, richness):
    scan = table([50, 50], wanted_share=0.25)
    assert blocks(scan, (0,)).richness(scan.segment.pieces[number], start_mb * MB, end_mb * MB) == approx(richness)


@pytest.mark.parametrize("striping", ["os", "asm"])
@pytest.mark.parametrize("disks", [2, 4])
def test_granules_of_one_read_each_fall_evenly_on_the_disks(striping, disks):
    """Their servers would read two at a time, and neighbouring granules must not both read the first of the two."""
    layout = {"storage__data__disks": disks, "tablespaces__users": {"striping": striping, "stripe_size": "1M"}}
    run = exact_run(case(dop=8, tables__t__size="100M", parameters__db_cache_size="16M", **layout))
    assert [disk.moved_bytes / MB for disk in run.database.machine.disks] == approx([100 / disks] * disks, abs=1)
