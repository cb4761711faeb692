"""Plans of shapes that real statements have, written as `PARENT[CHILD,CHILD]` with `@` before an object's name."""

import re
from html import escape

import pytest

import pqsim
from pqsim.importers.files import import_files

MACHINE = "hardware: {cpu: {cores: 8}, storage: {a: {disks: 4, disk: {capacity: 9 TB, transfer_rate: 1 GB/s}}}}"
ANT, BEE = (f"PX BLOCK ITERATOR[TABLE ACCESS STORAGE FULL@{name}]" for name in ("ANT", "BEE"))
LOOKUP = "TABLE ACCESS BY INDEX ROWID BATCHED@CAT[INDEX RANGE SCAN@CAT_IX]"


def tree(below):
    return f"PX COORDINATOR[PX SEND QC (RANDOM)[{below}]]"


def sent(method, below):
    return f"PX RECEIVE[PX SEND {method}[{below}]]"


def drawn(shape, indent=" "):
    """A `-` before an operation marks it inactive."""
    rows, depth = [], 0
    for token in re.findall(r"[\[\]]|[^\[\],]+", f"SELECT STATEMENT[{shape}]"):
        depth += (token == "[") - (token == "]")
        if token not in "[]":
            operation, _, name = token.removeprefix("-").partition("@")
            rows.append(f"|{'-' * token.startswith('-')} {len(rows)} | {indent * depth}{operation} | {name} | 20000 |")
    return "\n".join(["| Id | Operation | Name | Rows |", *rows])


def imported(folder, text):
    (folder / "plan.txt").write_text(text, encoding="utf-8")
    return import_files(folder / "plan.txt")


def result(folder, text):
    (folder / "machine.yaml").write_text(MACHINE, encoding="utf-8")
    (folder / "imported.yaml").write_text(imported(folder, text).text, encoding="utf-8")
    return pqsim.simulate(pqsim.load(folder / "machine.yaml", folder / "imported.yaml", overrides={"dop": 3}))


FILTERED = f"JOIN FILTER CREATE[{sent('HASH', ANT)}],{sent('HASH', f'JOIN FILTER USE[{BEE}]')}"
INACTIVE_SIDE = "-PX RECEIVE[-PX SEND BROADCAST[-PX BLOCK ITERATOR[-TABLE ACCESS FULL@CAT]]]"
WITH_CLAUSE = f"{tree(f'LOAD AS SELECT@SYS_TEMP_1[{ANT}]')},{tree('PX BLOCK ITERATOR[TABLE ACCESS FULL@SYS_TEMP_1]')}"
SHAPES = {
    "remote": (tree(f"HASH JOIN[BUFFER SORT[{sent('BROADCAST', 'REMOTE@FAR')}],{ANT}]"), 1, "REMOTE"),
    "connect by": (f"CONNECT BY WITH FILTERING[{tree(ANT)},HASH JOIN[CONNECT BY PUMP,{tree(ANT)}]]", 2, "CONNECT BY"),
    "window": (tree(f"WINDOW SORT[{sent('HASH', ANT)}]"), 2, ""),
    "with clause": (f"TEMP TABLE TRANSFORMATION[{WITH_CLAUSE}]", 1, "TEMP TABLE TRANSFORMATION"),
    "bloom filter": (tree(f"HASH JOIN BUFFERED[{FILTERED}]"), 2, ""),
    "bloom filter on an anti-join": (tree(f"HASH JOIN RIGHT ANTI[{FILTERED}]"), 2, ""),
    "adaptive": (tree(f"-HASH JOIN[NESTED LOOPS[-STATISTICS COLLECTOR[{ANT}],{LOOKUP}],{INACTIVE_SIDE}]"), 1, ""),
    "selector": (tree(f"SORT ORDER BY[{sent('RANGE', f'PX SELECTOR[{LOOKUP}]')}]"), 2, ""),
    "filter subquery": (f"FILTER[{tree(ANT)},{tree(BEE)}]", 2, "FILTER"),
    "union": (tree(f"UNION-ALL[HASH GROUP BY[{sent('HASH', ANT)}],{BEE},PX SELECTOR[FAST DUAL]]"), 2, ""),
    "a tree under a tree": (tree(f"HASH JOIN[{sent('HASH', ANT)},{sent('HASH', f'COUNT[{tree(BEE)}]')}]"), 3, ""),
    "serial, with no scan": (f"HASH JOIN[{LOOKUP},{LOOKUP}]", 2, ""),
}


@pytest.mark.parametrize(("shape", "sets", "unmodelled"), SHAPES.values(), ids=SHAPES)
def test_server_sets_and_what_is_left_out(tmp_path, shape, sets, unmodelled):
    [execution] = result(tmp_path, drawn(shape)).executions
    assert (execution.status, execution.servers) == ("done", 3 * sets)
    subjects = " ".join(note.subject for note in imported(tmp_path, drawn(shape)).unmodelled)
    assert unmodelled in subjects if unmodelled else not subjects


@pytest.mark.parametrize("shape", [shape for shape, *_ in SHAPES.values()], ids=SHAPES)
def test_a_plan_that_lost_its_indents_keeps_its_shape(tmp_path, shape):
    flat = imported(tmp_path, drawn(shape, indent=""))
    assert "indents were lost" in flat.text
    assert flat.scenario == imported(tmp_path, drawn(shape)).scenario


def test_rows_from_no_table_are_still_worked_on(tmp_path):
    scenario = imported(tmp_path, drawn("SORT ORDER BY[REMOTE@FAR]")).scenario
    assert [table["rows"] for table in scenario["database"]["tables"].values()] == [20000]


def test_lines_that_were_cut_out_are_listed(tmp_path):
    assert "goes on at line 9" in imported(tmp_path, drawn(tree(ANT)).replace("| 4 |", "| 9 |")).text


@pytest.mark.parametrize("name", ['a: #b"c', "{x}, [y]", "null", "*ref", "- 1", "1e3", "a\\n'b", "é", "a\nb: 1", "<<"])
def test_an_objects_name_stays_text(tmp_path, name):
    line = f'<operation name="TABLE ACCESS" options="FULL"><object><name>{escape(name)}</name></object></operation>'
    result(tmp_path, f"<sql_monitor_report><plan_monitor>{line}</plan_monitor></sql_monitor_report>")
    scenario = pqsim.load(tmp_path / "machine.yaml", tmp_path / "imported.yaml")
    assert list(scenario.database.tables) == [name.replace("\n", "")]
