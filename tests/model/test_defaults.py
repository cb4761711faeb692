"""What a scenario leaves out is guessed sensibly, and no guess makes a statement page or fail."""

import pytest
from pytest import approx

from pqsim.oracle.site import Site
from tests.model.cases import GB, MB, case, causes, only, rough, run

BIG_SORT = case(
    tables__t="{size: 12G, rows: 1M}",
    plan="[{scan: t}, sort]",
    dop=4,
    parameters="{workarea_size_policy: manual, sort_area_size: 4G}",
)


@pytest.mark.parametrize(
    ("settings", "sga_bytes"),
    [
        ({}, 50 * GB),
        ({"parameters__pga_aggregate_target": "60G"}, 20 * GB),
        ({"parameters__workarea_size_policy": "manual"}, 10 * GB),
        ({"parameters__db_cache_size": "3G"}, 3 * GB),
        ({"release": "7.3"}, 100 * MB),
    ],
)
def test_the_sga_suits_the_machine(settings, sga_bytes):
    assert Site(case(hardware__memory="100G", **settings)).settings.sga_bytes == sga_bytes


def test_a_scan_is_not_served_from_a_cache_that_is_only_guessed():
    result = run(workload__w="{statement: q, repeat: 2}")
    assert [execution.read_bytes for execution in result.executions] == approx([GB, GB])


@pytest.mark.parametrize(("memory", "pages"), [("16G", False), ("8G", True)])
def test_work_areas_that_fit_the_memory_neither_page_nor_fail(memory, pages):
    result = run(BIG_SORT, hardware__memory=memory)
    assert only(result).status == "done"
    assert ("paging" in causes(result)) == pages


def test_a_machine_whose_memory_is_not_given_has_enough():
    assert "paging" not in causes(run(BIG_SORT, hardware__memory=None, parameters__sga_target="100G"))


@pytest.mark.parametrize(
    ("parameters", "limit_bytes"),
    [
        ("{pga_aggregate_target: 5G}", 10 * GB),
        ("{pga_aggregate_target: 100M}", 2 * GB),
        ("{memory_target: 9G}", 9 * GB),
    ],
)
def test_the_pga_limit_follows_the_targets(parameters, limit_bytes):
    assert Site(case(parameters=parameters)).settings.pga_limit_bytes == limit_bytes


LOOKUPS = case(plan="[{index_lookup: {table: u, rows: 200}}]", storage__data__disk__latency="5 ms")


def test_only_a_cache_whose_size_is_given_starts_warm():
    steady = case(LOOKUPS, workload__w="{statement: q, arrivals: 2/s, duration: 1 min}")
    assert rough(steady, parameters__db_cache_size="1G").tablespaces[0].read_bytes == 0
    assert rough(steady).tablespaces[0].read_bytes == approx(10 * MB, rel=0.05)


@pytest.mark.parametrize(
    "job",
    [
        "sessions: 50",
        "repeat: 300",
        "repeat: 30000",
        "sessions: 8, repeat: 2000",
    ],
    ids=["together", "in turn", "as short calls", "as short calls together"],
)
def test_a_cold_table_that_fits_the_cache_is_read_once(job):
    """Ten thousand lookups or more leave under a thousandth of its 1,280 blocks untouched."""
    result = run(LOOKUPS, workload__w=f"{{statement: q, {job}}}")
    assert result.tablespaces[0].read_bytes == approx(10 * MB, rel=0.05)


def test_an_sga_larger_than_the_memory_is_found_even_by_a_direct_scan():
    result = run(hardware__memory="50G", parameters__sga_target="200G", tables__t__size="1T")
    assert "75% of it is paged out" in causes(result)["paging"]
