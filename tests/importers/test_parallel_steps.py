"""Window sorts, concurrent branches, each DFO tree's DOP and Bloom filters, as plans show them."""

from pytest import approx

from pqsim.oracle.site import Site
from pqsim.spec.loading import override
from pqsim.spec.plan import UnionAll, Window, operations
from tests.importers.sources import report
from tests.importers.test_shapes import ANT, FILTERED, LOOKUP, drawn, sent, tree


def steps(scenario, kind):
    [statement] = scenario.statements.values()
    return [step for step in operations(statement.plan) if isinstance(step, kind)]


def test_window_lines_become_window_steps(folder):
    shape = tree(f"WINDOW NOSORT[WINDOW SORT[WINDOW SORT[{sent('RANGE', ANT)}]]]")
    windows = steps(folder.scenario(drawn(shape)), Window)
    assert [(each.local, each.presorted) for each in windows] == [(False, False), (True, False), (False, True)]


def test_branches_under_selectors_are_concurrent_and_the_coordinators_are_not(folder):
    for branch, is_concurrent in (f"PX SELECTOR[{LOOKUP}]", True), (sent("ROUND-ROBIN", LOOKUP), None):
        scenario = folder.scenario(drawn(tree(f"UNION-ALL[{branch},{branch},{ANT}]")))
        assert [union.concurrent for union in steps(scenario, UnionAll)] == [is_concurrent]
        [cursor] = Site(scenario).all_cursors
        activities = [phase.stages[0].activity for phase in cursor.alone.phases]
        assert ("union all branches" in activities) == bool(is_concurrent)


def test_each_tree_has_the_dop_that_its_starts_show(folder):
    def scanning(table, dop):
        return [
            "  PX COORDINATOR||1|1M",
            f"   PX SEND QC (RANDOM)||{dop}|1M",
            f"    PX BLOCK ITERATOR||{dop}|1M",
            f"     TABLE ACCESS FULL|{table}|{13 * dop}|1M",
        ]

    rows = ["SELECT STATEMENT||1|1M", " HASH JOIN||1|1M", *scanning("ANT", 2), *scanning("BEE", 8)]
    [cursor] = Site(folder.scenario(report("Execs|Rows (Actual)", *rows))).all_cursors
    assert [len(phase.stages[0].nodes) for phase in cursor.alone.phases] == [2, 8]


def test_an_imported_bloom_filter_is_offloaded_where_the_storage_can(folder):
    scenario = folder.scenario(drawn(tree(f"HASH JOIN BUFFERED[{FILTERED}]")))
    [group] = scenario.hardware.storage
    changes = {
        "statements.imported.plan.1.hash_join.selectivity": 0,
        "database.tables.BEE.size": "10G",  # so that it is read direct
        f"hardware.storage.{group}.offload.cores": 8,
    }
    [cursor] = Site(override(scenario, changes)).all_cursors
    assert cursor.alone.lines[0].rows / scenario.database.tables["BEE"].rows == approx(0.049, abs=0.001)
