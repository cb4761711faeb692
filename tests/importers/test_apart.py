"""Files that were imported apart, and are run together."""

from itertools import permutations

import pytest
from pytest import approx

import pqsim
from pqsim.oracle.site import Site
from pqsim.spec.loading import dump
from tests.importers.sources import FAULTS, GB, report, table

READS = "Execs|A-Rows|Read Bytes"
MEASURED = report(READS, "SELECT STATEMENT||1|1M|", " TABLE ACCESS FULL|SALES|1|1M|10GB")
PRUNED = table(
    "Rows|Pstart|Pstop", "SELECT STATEMENT||||", " PARTITION RANGE ITERATOR|||3|4", "  TABLE ACCESS FULL|SALES|5M|3|4"
)
UNCOUNTED = table("Cost", "SELECT STATEMENT||", " TABLE ACCESS FULL|SALES|")
INDEX_ALONE = table("Rows", "SELECT STATEMENT||", " INDEX RANGE SCAN|IX|5000")
WITH_TABLE = table(
    "Rows", "SELECT STATEMENT||", " TABLE ACCESS BY INDEX ROWID|SALES|900K", "  INDEX RANGE SCAN|IX|900K"
)
SPOOL = (FAULTS / "spool.txt").read_text(encoding="utf-8").replace("1000000000|1|", "1000000000|20|")


def work(scenario):
    """For each job in turn: the bytes that its first step scans, and the rows that it passes on."""
    programs = [cursor.alone for cursor in Site(scenario).all_cursors]
    scans = [program.phases[0].stages[0].scan for program in programs]
    return [
        each
        for scan, p in zip(scans, programs, strict=True)
        for each in (scan.segment.size_bytes if scan else 0, p.lines[0].rows)
    ]


CASES = {
    "a filtered scan reads the whole table": {"same-table-1.txt": (2e11, 2e9), "same-table-2.txt": (2e11, 2e7)},
    "no statement vanishes": {"no-hash-1.txt": (2e11, 2e9), "no-hash-2.txt": (2e5, 2000)},
    "bytes read beat a count of rows": {MEASURED: (10 * GB, 1e6), "same-table-2.txt": (10 * GB, 2e7)},
    "the dictionary beats an estimate": {SPOOL: (), "same-table-2.txt": (100 * GB, 2e7)},
    "bytes read stay as they were": {SPOOL: (), MEASURED: (10 * GB, 1e6), "same-table-2.txt": (100 * GB, 2e7)},
    "partitions are pruned": {SPOOL: (), PRUNED: (10 * GB, 5e6)},
    "an uncounted scan keeps every row": {SPOOL: (), UNCOUNTED: (100 * GB, 1e9)},
    "an index finds its table": {INDEX_ALONE: (0, 5000), WITH_TABLE: (0, 9e5), "same-table-1.txt": (2e11, 2e9)},
}


@pytest.mark.parametrize("sources", CASES.values(), ids=CASES)
def test_apart_or_together_and_in_any_order(folder, sources):
    for order in permutations(sources):
        expected = approx([figure for source in order for figure in sources[source]], rel=0.01)
        apart, together = folder.scenario(*order), folder.scenario(order)
        assert work(apart) == expected
        assert work(together) == expected
        assert apart.workload == together.workload
        assert apart.database.tables.keys() == together.database.tables.keys()


def test_your_own_figure_beats_an_estimate_and_a_later_one_of_yours_beats_both(folder):
    plan = folder.saved(folder.imported("same-table-2.txt").text, ".yaml")
    own = folder.saved("database: {tables: {SALES: {size: 50G, rows: 400M}}}", ".yaml")
    assert work(pqsim.load(FAULTS / "machine.yaml", own, plan)) == approx([50 * GB, 2e7])
    # As for any later file, the scan keeps its share of the rows.
    assert work(pqsim.load(FAULTS / "machine.yaml", plan, own)) == approx([50 * GB, 4e8])


def test_a_file_that_extends_an_import_changes_its_statement(folder):
    text = folder.imported("no-hash-1.txt").text
    edited = folder.saved(f"extends: {folder.saved(text, '.yaml').name}\n{text.replace('dop: 4', 'dop: 8')}", ".yaml")
    assert [each.dop for each in pqsim.load(FAULTS / "machine.yaml", edited).statements.values()] == [8]


def test_what_you_added_to_a_losing_estimate_stays(folder):
    weaker = folder.imported("same-table-2.txt").text.replace("rows: 20000000}", "rows: 20000000, degree: 8}")
    files = [folder.saved(text, ".yaml") for text in (folder.imported("same-table-1.txt").text, weaker)]
    for order in permutations(files):
        sales = pqsim.load(FAULTS / "machine.yaml", *order).database.tables["SALES"]
        assert (sales.rows, sales.degree) == (2e9, 8)


@pytest.mark.parametrize(("later", "statements"), [("no-hash-1.txt", 1), ("no-hash-2.txt", 2)])
def test_a_whole_scenario_keeps_its_statement_unless_the_import_is_of_the_same(folder, later, statements):
    whole = folder.saved(dump(folder.scenario("no-hash-1.txt")), ".yaml")
    scenario = pqsim.load(whole, folder.saved(folder.imported(later).text, ".yaml"))
    assert len(scenario.statements) == len(scenario.workload) == statements


def test_imports_that_each_extend_the_machine(folder):
    sources = "same-table-1.txt", "same-table-2.txt"
    files = [
        folder.saved(f"extends: {FAULTS / 'machine.yaml'}\n{folder.imported(each).text}", ".yaml") for each in sources
    ]
    assert pqsim.load(*files) == folder.scenario(sources)


@pytest.mark.parametrize("order", list(permutations(["all", "few"])))
def test_imports_that_the_first_release_wrote_each_keep_their_rows(tmp_path, order):
    """They say nothing of where a size came from, so the larger holds and the other scan is a filter of it."""
    for name, size, rows in ("all", 200 * 10**9, "2G"), ("few", 2 * 10**9, "20M"):
        (tmp_path / f"{name}.yaml").write_text(
            f"database: {{tables: {{SALES: {{size: {size}, rows: {rows}}}}}}}\n"
            f"statements: {{{name}: {{imported: true, plan: [{{scan: {{table: SALES}}}}]}}}}\n"
            f"workload: {{{name}: {{statement: {name}}}}}\n"
        )
    scenario = pqsim.load(FAULTS / "machine.yaml", *(tmp_path / f"{name}.yaml" for name in order))
    expected = {"all": [2e11, 2e9], "few": [2e11, 2e7]}
    assert work(scenario) == approx([figure for name in order for figure in expected[name]], rel=0.01)
