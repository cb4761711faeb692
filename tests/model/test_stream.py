"""Where a datafile's requests go: striping, splitting, mirrors and parity."""

from collections import Counter
from itertools import pairwise
from random import Random
from statistics import fmean

import pytest
from pytest import approx

from pqsim.model.hardware.device import Channel, Device
from pqsim.model.hardware.disk import Flash, SequentialRun
from pqsim.model.hardware.machine import Path
from pqsim.model.hardware.stream import Stream
from pqsim.model.hardware.striping import Striping, draw_rounds
from pqsim.oracle.storage.layout import Datafile
from pqsim.spec.hardware import Disk
from tests.model.cases import MB

A_UNIT_A_SECOND = Disk.model_validate({"transfer_rate": "1 MiB/s", "latency": "0 s"})


def striping(width, is_asm=True, seed=0):
    return Striping(width, MB, is_asm, draw_rounds(Random(seed)))


def rounds(width, count, **keys):
    column = striping(width, **keys).column
    return [tuple(column(number * width + turn) for turn in range(width)) for number in range(count)]


def stream(width=4, offset_bytes=0, copies=1, parity=False, channels=(), latency_s=0, run=None):
    """Over units of 1 MiB. Each column has disks of its own."""
    drives = tuple(tuple(range(column * copies, (column + 1) * copies)) for column in range(width))
    columns = tuple(tuple(Flash(f"disk{n}", "disks", A_UNIT_A_SECOND, Random) for n in each) for each in drives)
    file = Datafile(drives, MB, None, parity)
    asked = Device("file", "file", "files")
    path = Path(file, columns, striping(width), channels, latency_s, False, asked)
    return Stream(path, offset_bytes, run)


def disks(stream):
    return [disk for column in stream.path.columns for disk in column]


def units_moved(stream):
    return sorted((disk.moved_bytes / MB for disk in disks(stream)), reverse=True)


@pytest.mark.parametrize("is_asm", [True, False], ids=["asm", "volume"])
@pytest.mark.parametrize("width", [1, 2, 6, 7, 12, 100])
def test_each_round_has_one_unit_on_each_disk(width, is_asm):
    assert {tuple(sorted(order)) for order in rounds(width, 1100, is_asm=is_asm)} == {tuple(range(width))}


def test_asm_deals_rounds_in_different_orders():
    """Two rounds have no more in common than two shuffles: each of 11 steps from disk to disk recurs once in 12."""
    orders = rounds(12, 1000)
    steps = [set(pairwise(order)) for order in orders]
    shared = [len(one & other) for one, other in pairwise(steps)]
    assert fmean(shared) == approx(11 / 12, abs=0.15)
    assert sum(count > 5 for count in shared) < 10


def test_no_disk_is_favoured_to_start_a_round():
    """Each count is binomial, with a mean of 125 and a standard deviation of 10.5."""
    starts = Counter(order[0] for order in rounds(8, 1000))
    assert [starts[disk] for disk in range(8)] == approx([125] * 8, abs=42)


def test_a_volume_keeps_one_order_and_starts_each_extent_anywhere_in_it():
    """An extent of 64 MiB is eight rounds of eight disks."""
    orders = rounds(8, 8 * 200, is_asm=False)
    assert set(orders) == {tuple((first + turn) % 8 for turn in range(8)) for first in range(8)}
    assert all(len(set(orders[first : first + 8])) == 1 for first in range(0, len(orders), 8))


@pytest.mark.parametrize("is_asm", [True, False], ids=["asm", "volume"])
def test_the_orders_follow_from_the_seed(is_asm):
    first, again, other = (rounds(8, 200, is_asm=is_asm, seed=seed) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(
    ("offset", "size", "parts"),
    [
        pytest.param(0.25, 0.5, [0.5], id="within a unit"),
        pytest.param(1, 1, [1], id="a whole unit"),
        pytest.param(0.75, 1, [0.75, 0.25], id="across two"),
        pytest.param(0, 2, [1, 1], id="two whole"),
        pytest.param(0.5, 2.75, [1, 1, 0.5, 0.25], id="ragged ends"),
        pytest.param(0, 4, [1, 1, 1, 1], id="a round"),
        pytest.param(0.5, 4, [1, 1, 1, 1], id="a round, unaligned"),
        pytest.param(0, 9.5, [3, 2.5, 2, 2], id="several rounds"),
    ],
)
def test_a_request_becomes_one_for_each_disk_that_it_touches(offset, size, parts):
    reader = stream(offset_bytes=offset * MB)
    assert reader.transfer(10, False, size * MB) == approx(10 + max(parts))
    assert units_moved(reader) == parts + [0] * (4 - len(parts))
    assert sum(disk.requests for disk in disks(reader)) == len(parts)
    assert reader.slowest.moved_bytes == max(parts) * MB
    assert reader.offset_bytes == (offset + size) * MB


def test_a_unit_is_on_the_same_disk_however_it_is_read():
    whole, halves = stream(7, 5 * MB), stream(7, 5 * MB)
    whole.transfer(0, False, 4 * MB)
    halves.transfer(0, False, MB / 2, requests=8)
    assert [disk.moved_bytes for disk in disks(whole)] == [disk.moved_bytes for disk in disks(halves)]


@pytest.mark.parametrize("size", [0.125, 0.75, 1, 2.5, 5, 15])
def test_reading_whole_rounds_loads_the_disks_equally(size):
    reader = stream(5)
    reader.transfer(0, False, size * MB, requests=int(60 / size))
    assert units_moved(reader) == [12] * 5


def test_requests_queue_on_one_disk_and_overlap_on_several():
    assert [stream(width).transfer(0, False, MB, requests=4) for width in (1, 2, 4)] == approx([4, 2, 1])


@pytest.mark.parametrize(("units_per_s", "returned_share", "end_s"), [(8, 1, 1), (2, 1, 2), (2, 0.25, 1)])
def test_a_transfer_ends_with_its_slowest_device(units_per_s, returned_share, end_s):
    adapter = Channel("adapter", "adapter", "adapters", units_per_s * MB)
    reader = stream(channels=(adapter,), latency_s=0.1)
    reader.returned_share = returned_share
    assert reader.transfer(0, False, 4 * MB) == approx(end_s + 0.1)
    assert (reader.slowest is adapter) == (end_s > 1)


@pytest.mark.parametrize("copies", [2, 3])
@pytest.mark.parametrize("write", [False, True], ids=["read", "write"])
def test_every_mirror_is_written_and_one_is_read(copies, write):
    adapter = Channel("adapter", "adapter", "adapters", 100 * MB)
    mirrored = stream(copies=copies, channels=(adapter,))
    touched = copies if write else 1
    assert mirrored.transfer(0, write, MB) == approx(1)
    assert units_moved(mirrored) == [1] * touched + [0] * (4 * copies - touched)
    assert mirrored.path.asked.moved_bytes == adapter.moved_bytes == MB


@pytest.mark.parametrize("unit", range(0, 25, 3))
def test_a_small_write_reads_and_writes_its_data_and_its_parity(unit):
    writer = stream(5, unit * MB, parity=True)
    assert writer.transfer(0, True, MB / 4) == approx(0.5)
    assert units_moved(writer) == [0.5, 0.5, 0, 0, 0]
    assert sum(disk.requests for disk in disks(writer)) == 4


def test_a_whole_stripe_is_written_with_its_parity_and_no_reads():
    writer = stream(5, parity=True)
    writer.transfer(0, True, 4 * MB, requests=5)
    assert units_moved(writer) == approx([5] * 5)


@pytest.mark.parametrize(("run", "units"), [(SequentialRun(), 5), (None, 16)], ids=["sequential", "random"])
def test_a_write_cache_gathers_only_sequential_writes_into_whole_stripes(run, units):
    writer = stream(5, parity=True, run=run)
    for disk in disks(writer):
        disk.gathers_stripes = True
    writer.transfer(0, True, MB, requests=4)
    assert sum(units_moved(writer)) == approx(units)


def test_parity_adds_nothing_to_a_read():
    reader = stream(5, parity=True)
    reader.transfer(0, False, MB)
    assert units_moved(reader) == [1, 0, 0, 0, 0]
