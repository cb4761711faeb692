"""Oracle's own defaults, by release. The machine has 16 CPUs and 1T of memory; t is 1G."""

from pathlib import Path

import pytest

from pqsim.model.simulation import simulate
from pqsim.oracle.review.survey import survey
from pqsim.oracle.site import Site
from pqsim.spec.loading import load
from tests.model.cases import GB, MB, case

INSERT = Path(__file__).parents[1] / "faults" / "scenarios" / "insert.yaml"
PARALLEL = "statements.ins.plan.1.insert.parallel"


@pytest.mark.parametrize(
    ("settings", "inserters"),
    [
        ({}, 1),
        ({PARALLEL: True}, 16),
        ({"statements.ins.imported": True}, 16),
        ({"statements.ins.imported": True, PARALLEL: False}, 1),
    ],
)
def test_parallel_dml_is_off_until_enabled_or_shown_by_a_plan(settings, inserters):
    [cursor] = Site(load(INSERT, overrides=settings)).all_cursors
    assert len(cursor.alone.phases[-1].stages[-1].nodes) == inserters


def test_a_result_says_how_to_enable_it():
    result = simulate(load(INSERT, overrides={"database.tables.src": {"size": "10M", "rows": 1000}}))
    [assumption] = [each for each in result.assumed if each.key == PARALLEL]
    assert "ALTER SESSION ENABLE PARALLEL DML" in assumption.basis


def test_standard_edition_says_that_a_dop_is_in_vain():
    assert "Standard Edition" in survey(case(dop=8, database__edition="standard")).unused["statements.q.dop"]


@pytest.mark.parametrize(
    ("release", "is_on"),
    [
        ("7.3", False),
        ("11.2", True),
        ("12.1.0.2", True),
        ("12cR1", True),
        ("12.2", False),
        ("12c", False),
        ("19", False),
    ],
)
def test_adaptive_multi_user(release, is_on):
    assert Site(case(release=release)).settings.adaptive is is_on


@pytest.mark.parametrize(
    ("release", "cache", "use"),
    [
        ("10.2", "1G", "passing"),
        ("11.2.0.2", "20G", "passing"),
        ("11.2.0.2", "5G", "no"),
        ("11.2.0.3", "20G", "no"),
        ("11.2", "20G", "no"),
        ("19", "60G", "kept"),
    ],
)
def test_when_a_serial_scan_goes_past_the_cache(release, cache, use):
    """A table is small up to 2% of the cache."""
    [cursor] = Site(case(release=release, parameters__db_cache_size=cache)).all_cursors
    assert cursor.alone.phases[0].stages[0].scan.through_cache == use


@pytest.mark.parametrize(
    ("parameters", "others", "limit_bytes"),
    [
        ("{pga_aggregate_target: 4G}", {}, 8 * GB),
        ("{pga_aggregate_target: 4G}", {"release": "12.1"}, 8 * GB),
        ("{pga_aggregate_target: 4G}", {"release": "11.2"}, 0),
        ("{pga_aggregate_target: 1G, processes: 2000}", {}, 6000 * MB),
        ("{pga_aggregate_target: 1G, processes: 2000}", {"hardware": "{architecture: cluster, nodes: 2}"}, 10000 * MB),
        ("{memory_target: 10G, memory_max_target: 16G}", {}, 16 * GB),
        ("{pga_aggregate_target: 0, sga_target: 40G}", {"hardware__memory": "100G"}, 50 * GB),
    ],
)
def test_the_pga_limit(parameters, others, limit_bytes):
    assert Site(case(parameters=parameters, **others)).settings.pga_limit_bytes == limit_bytes


def test_a_container_database_queues_only_when_the_pool_is_empty():
    assert [Site(case(database__multitenant=each)).settings.servers_target for each in (False, True)] == [32, 128]


def test_auto_dop_that_was_skipped_is_not_auto_dop():
    scenario = case(release="11.2.0.3", parameters="{parallel_degree_policy: auto, parallel_degree_limit: 4}")
    assert not Site(scenario).all_cursors[0].uses_auto_dop
    assert "database.parameters.parallel_degree_limit" in survey(scenario).unused


@pytest.mark.parametrize(
    ("measured_dop", "dop", "nodes", "area_mb"),
    [(16, 16, 1, 100), (16, 32, 1, 50), (16, 16, 2, 200), (16, 2, 1, 320), (4, 2, 1, 100), (4, 10, 1, 50)],
)
def test_a_measured_work_area_follows_oracles_ceilings(measured_dop, dop, nodes, area_mb):
    """Servers on a node share half of the PGA target, and one has at most a tenth: of 3,200M or of 1,000M here."""
    statement = {"plan": [{"scan": "t"}, "sort"], "dop": dop, "work_area": "100M", "work_area_dop": measured_dop}
    [cursor] = Site(case(q=statement, hardware={"architecture": "cluster", "nodes": nodes})).all_cursors
    assert cursor.alone.areas[0].limit_bytes == area_mb * MB
