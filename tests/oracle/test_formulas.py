"""The pure functions, against figures from Oracle's manuals and published tests."""

import numpy as np
import pytest
from pytest import approx

from pqsim.oracle import admission, workareas
from pqsim.oracle.distribution import hash_shares, range_shares
from pqsim.oracle.site import Site
from pqsim.oracle.storage.granule_sizes import block_granule_ends
from pqsim.oracle.storage.space import extents_for
from pqsim.spec.database import Tablespace
from pqsim.spec.errors import InputError
from pqsim.spec.plan import Skew
from tests.model.cases import GB, KB, MB, case


def settings(release="19", **parameters):
    return Site(case(release=release, parameters=parameters)).settings


@pytest.mark.parametrize(
    ("dop", "sets", "free", "granted"), [(8, 1, 8, 8), (8, 2, 15, 7), (8, 2, 4, 2), (8, 2, 3, 1), (5, 1, 0, 1)]
)
def test_a_shortage_downgrades(dop, sets, free, granted):
    assert max(1, len(admission.spread(dop, [dop] * sets, {0: free}))) == granted


def test_ten_of_twenty_is_fifty_percent():
    assert admission.meets_minimum(10, 20, 50)
    assert not admission.meets_minimum(9, 20, 50)


def test_message_buffers():
    assert admission.message_buffer_bytes(8, 1, 1, 16 * KB) == 3 * 16 * KB * (64 + 16)
    assert admission.message_buffer_bytes(8, 1, 2, 16 * KB) == (3 * 40 + 2 * 40) * 16 * KB / 2


@pytest.mark.parametrize(
    ("target", "dop", "area_mb"),
    [("100M", 1, 20), ("800M", 1, 100), ("4000M", 1, 400), ("100G", 1, 1024), ("500M", 2, 100), ("4000M", 10, 200)],
)
def test_an_automatic_work_area(target, dop, area_mb):
    assert workareas.area_bytes("sort", settings(pga_aggregate_target=target), (0,) * dop, np.inf) == area_mb * MB


def test_manual_work_areas():
    assert workareas.area_bytes("sort", settings("7.3"), (0,), np.inf) == 65_536
    assert workareas.area_bytes("hash", settings("7.3"), (0,), np.inf) == 131_072
    assert workareas.area_bytes("sort", settings("7.3", sort_area_size="1M"), (0,), np.inf) == MB - 2 * 32 * KB


@pytest.mark.parametrize(
    ("release", "area", "direct"),
    [("7.1", "1M", False), ("7.2", "1M", False), ("7.3", "639k", False), ("7.3", "640k", True)],
)
def test_when_sorts_write_direct_by_default(release, area, direct):
    assert settings(release, sort_area_size=area).direct_spills == direct


@pytest.mark.parametrize(("runs", "passes"), [(1, 0), (3, 1), (4, 2), (9, 2), (10, 3)])
def test_a_64k_sort_area_merges_three_runs_at_a_time(runs, passes):
    one_block_reads = settings("7.3", db_block_size="8k", sort_read_fac=1)
    assert workareas.sort_overflow(runs * 64 * KB, 64 * KB, one_block_reads).passes == passes


@pytest.mark.parametrize("kind", ["sort", "hash"])
def test_one_pass_needs_the_root_of_twice_the_data_times_a_read(kind):
    assert workareas.one_pass_bytes(kind, 10 * GB, settings()) == approx((2 * 64 * KB * 10 * GB) ** 0.5, rel=0.02)


def test_small_areas_leave_their_share_of_the_budget_to_large_ones():
    assert workareas.memory_bound_bytes([10, 100, 100], 110) == 50
    assert workareas.memory_bound_bytes([10, 100], 110) == np.inf


@pytest.mark.parametrize(("size", "dop", "granules"), [("1G", 2, 26), ("100G", 2, 105), ("1T", 2, 200), ("4M", 8, 4)])
def test_block_granules(size, dop, granules):
    site = Site(case(tables__t__size=size, tables__t__rows=1000))
    assert len(block_granule_ends(site.dictionary.tables["t"].segment, dop, MB, site.release)[0]) == granules


def test_oracle7_deals_three_rounds():
    site = Site(case(release="7.3", tables__t__size="26M"))
    (ends,) = block_granule_ends(site.dictionary.tables["t"].segment, 2, 64 * KB, site.release)
    assert np.diff([0, *ends]).tolist() == [9 * MB, 9 * MB, 3 * MB, 3 * MB, MB, MB]


def test_extents():
    space = Tablespace.model_validate({"initial": "5M", "next": "2M", "pctincrease": 50})
    assert extents_for(1, space) == (1, 5 * MB)
    assert extents_for(11 * MB, space) == (4, (5 + 2 + 3 + 4.5) * MB)
    assert extents_for(1, space, skip_initial=True) == (1, 2 * MB)


def test_shares_of_skewed_keys():
    assert hash_shares(4, Skew(hot_key_share=0.2)) == approx([0.4, 0.2, 0.2, 0.2])
    assert hash_shares(4, Skew(distinct_keys=1)) == approx([1, 0, 0, 0])
    assert hash_shares(4, Skew(zipf=1, distinct_keys=3)) == approx([6 / 11, 3 / 11, 2 / 11, 0])
    assert range_shares(4, Skew(distinct_keys=6), None) == approx([2 / 6, 2 / 6, 1 / 6, 1 / 6])


def test_a_small_sample_makes_uneven_ranges():
    bounds = np.sort(np.random.default_rng(0).random((2000, 79)))[:, 9::10]
    largest = np.diff(bounds, prepend=0, append=1).max(axis=1).mean()
    assert range_shares(8, Skew(), 80).max() == approx(largest, rel=0.1)


@pytest.mark.parametrize(("redundancy", "most_mb"), [("none", 1200), ("mirror", 600), ("triple", 400), ("raid5", 900)])
def test_what_fits_on_four_disks(redundancy, most_mb):
    disks = case(storage__data__disk__capacity="300 MiB", tablespaces__users__redundancy=redundancy, tables__u=None)
    Site(case(disks, tables__t__size=most_mb * MB))
    with pytest.raises(InputError, match="does not fit in tablespace users"):
        Site(case(disks, tables__t__size=(most_mb + 1) * MB))
