"""Overrides, variants, origins, and scenarios written back."""

import pickle

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pqsim.spec.errors import InputError, invalid, nearest
from pqsim.spec.loading import build, dump, load, override, variant
from pqsim.spec.merging import read
from pqsim.spec.resolving import origins, resolved
from pqsim.spec.scenario import Scenario

SHORTEST = {
    "hardware": {"storage": {"array": {"disks": 4, "disk": "cheetah-15k5"}}},
    "database": {"release": 7.3, "tables": {"sh.sales": {"size": 2**30}}},
    "statements": {"q": {"plan": [{"scan": "sh.sales"}, "aggregate"]}},
    "variants": {"wide": {"hardware.storage.array.disks": 8, "database.release": None}},
}
JUNK = st.recursive(
    st.none() | st.sampled_from(["", "0", "3", "-1", "1e30", "x", "sales", "sort", "1 s", "pm893", "[", "true"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["part", "scan", "a"]), inner),
    max_leaves=3,
)


@pytest.fixture(params=["while loading", "afterwards"])
def changed(request, base):
    if request.param == "afterwards":
        return lambda settings: override(base, settings)
    return lambda settings: build(read("base.yaml"), settings)


def test_pythons_overrides_are_not_blamed_on_the_command_line(refusal):
    assert refusal({"hardware.cpu.cores": 0}).startswith("overrides: hardware.cpu.cores: ")
    assert refusal({"dop": 0}).startswith("overrides: statements.q.dop: ")
    assert refusal({7: 0}).startswith("overrides: '7' is not a dotted key")


@pytest.mark.parametrize("value", [16, "16", " 16 ", 16.0, np.int64(16), np.float32(16), "'16'"])
def test_values_may_be_python_numpy_or_text(changed, value):
    assert changed({"hardware.cpu.cores": value}).hardware.cpu.cores == 16


@pytest.mark.parametrize("value", ["0..2", "[0, 1, 2]", (0, 1, 2), range(3), np.arange(3)])
def test_lists_replace(changed, value):
    assert changed({"database.tablespaces.users.disks": value}).database.tablespaces["users"].disks == (0, 1, 2)


def test_dop_sets_every_statement(changed):
    scenario = changed({"dop": 8})
    assert [statement.dop for statement in scenario.statements.values()] == [8, 8]
    assert origins(scenario)["statements.count.dop"] == "--dop"
    assert changed({"dop": "AUTO", "statements.q.dop": "null"}).statements["q"].dop is None


def test_settings_reach_through_shorthands(changed):
    scenario = changed(
        {
            "statements.q.plan.0.scan.selectivity": "5%",
            "statements.q.plan.1.hash_join.build.0.scan.row_size": 40,
            "statements.q.plan.2.sort.sample_rows": 100,
        }
    )
    scan, join, sort = (step.operation for step in scenario.statements["q"].plan)
    assert (scan.table, scan.selectivity) == ("sales", 0.05)
    assert (join.build[0].operation.row_size_bytes, sort.sample_rows) == (40, 100)
    assert origins(scenario)["statements.q.plan.0.scan.table"] == "base.yaml:22"
    assert origins(scenario)["statements.q.plan.0.scan.selectivity"] == "--set"


def test_an_alias_is_changed_without_its_twin(changed):
    storage = changed({"hardware.storage.data.disk.rpm": 5400}).hardware.storage
    assert (storage["data"].disk.rpm, storage["scratch"].disk.rpm) == (5400, 7200)


def test_settings_reach_through_catalogue_names(changed):
    scenario = changed({"hardware.storage.data.disk": "pm893", "hardware.storage.data.disk.iops": "50k"})
    disk = scenario.hardware.storage["data"].disk
    assert (disk.rpm, disk.iops, disk.transfer_rate_bytes_per_s) == (None, 50000, 550e6)
    assert origins(scenario)["hardware.storage.data.disk.transfer_rate"] == "--set"


def test_mappings_merge_and_add_names(changed):
    database = changed(
        {"database.tables.returns": "{size: 4k}", "database.parameters": {"PROCESSES": 90, "Open_Cursors": 300}}
    ).database
    assert database.tables["returns"].size_bytes == 4096
    assert (database.parameters.sort_area_size, database.parameters.processes) == (2097152, 90)
    assert changed({"database.parameters.Sort_Area_Size": "1k"}).database.parameters.sort_area_size == 1024


def test_steps_are_replaced_and_deleted(changed):
    scenario = changed({"statements.q.plan.2": {"group_by": {"groups": 5}}, "statements.q.plan.0": "{scan: customers}"})
    assert [step.name for step in scenario.statements["q"].plan] == ["scan", "hash_join", "group_by"]
    assert origins(changed({"statements.q.plan.1": None}))["statements.q.plan.1.sort"] == "base.yaml:24"


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("database.tablespaces.user.striping", "os", "unknown name 'user'; did you mean 'users'?"),
        ("database.tables.SALES.size", "1G", "did you mean 'sales'?"),
        ("hardware.storage.dta.disks", 2, "did you mean 'data'?"),
        ("statements.cont.dop", 2, "did you mean 'count'?"),
        ("workload.report.sessions", 2, "did you mean 'reports'?"),
        ("workload.report", None, "did you mean 'reports'?"),
        ("hardware.cpus.cores", 2, "hardware.cpus: unknown key 'cpus'; did you mean 'cpu'?"),
        ("statements.q.plan.3.sort", {}, "the list has 3, numbered from 0"),
        ("hardware.nodes.count", 2, "has no key 'count' inside it"),
        ("hardware..nodes", 2, "is not a dotted key"),
        ("hardware.interconnect.latency", 0.001, "needs a unit"),
        ("hardware.cpu", "{cores: ", "not valid YAML"),
        ("dop", 0, "statements.q.dop: must be more than 0, not '0'"),
        ("dop", "many", "'many' is not a count: write it like 16 or 40M, or as default or auto or manual"),
    ],
)
def test_bad_settings(changed, key, value, message):
    with pytest.raises(InputError, match="^--dop" if key == "dop" else "^--set") as caught:
        changed({key: value})
    assert message in str(caught.value)


def test_a_scenario_built_in_python_works_like_any_other(write):
    scenario = Scenario.model_validate(SHORTEST)
    changed = override(scenario, {"database.tablespaces.users.striping": "asm", "database.tables.sh.sales.rows": 7})
    assert (changed.database.tablespaces["users"].striping, changed.database.tables["sh.sales"].rows) == ("asm", 7)
    assert origins(scenario)["database.release"] == "Python"
    assert variant(scenario, "wide").database.release == "19"
    assert str(invalid(scenario, "hardware.nodes", "no")) == "hardware.nodes: no"
    assert load(write("dump.yaml", dump(scenario))) == scenario


def test_variants(write, refusal):
    text = "variants:\n  wide:\n    dop: 4\n    database.tablespaces.users.disks: 0..7"
    scenario = load("base.yaml", write("more.yaml", text))
    wide = variant(scenario, "wide")
    assert (wide.statements["q"].dop, len(wide.database.tablespaces["users"].disks), wide.variants) == (4, 8, {})
    assert origins(wide)["database.tablespaces.users.disks"] == "more.yaml:4"
    with pytest.raises(InputError, match="did you mean 'wide'"):
        variant(scenario, "wider")
    assert load("base.yaml", "more.yaml", overrides={"hardware.storage.data.disks": 6}).variants
    message = refusal(text.replace("0..7", "0..8"))
    assert message.startswith("more.yaml:4: database.tablespaces.users.disks: there is no disk 8")
    assert message.endswith("(in the variant 'wide')")


def test_origins_survive_pickling_and_overriding(base):
    copy = pickle.loads(pickle.dumps(override(base, {"hardware.memory": "1G"})))
    assert str(invalid(copy, "database.tables.sales.rows", "no")) == "base.yaml:15: database.tables.sales.rows: no"
    assert origins(copy) == origins(base) | {"hardware.memory": "--set"}
    assert base == load("base.yaml")


def test_resolved_gives_values_for_people(base):
    rows = {key: (value, origin) for key, value, origin in resolved(base)}
    assert rows["hardware.storage.data.disk.average_seek"] == ("9 ms", "base.yaml:7")
    assert rows["database.tablespaces.users.disks"] == ("0..5", "base.yaml:12")
    assert rows["database.tablespaces.temp.temp"] == ("true", "base.yaml:13")
    assert rows["hardware.cpu.clock"] == ("2.5 GHz", "default")
    assert rows["database.tables.sales.rows"] == ("unset", "default")
    assert not {"hardware.storage.data.disk.latency", "statements.q.plan.0.sort"} & rows.keys()


def test_nearest():
    assert nearest("sael", ["customers", "sales"]) == "sales"
    assert nearest("zzz", ["sales"]) is None


quick = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@settings(quick, max_examples=60)
@given(text=st.text(max_size=20) | st.sampled_from(["null", "007", "<<", "=", "a: b # c"]), share=st.floats(1e-9, 1))
def test_dump_loads_back_equal(write, base, text, share):
    changes = {"statements.q.plan.0.scan.selectivity": share, "workload.reports.window": "22:00:30-06:00"}
    scenario = override(base, changes).model_copy(update={"description": text})
    assert load(write("dump.yaml", dump(scenario))) == scenario


@settings(quick, max_examples=300)
@given(data=st.data(), value=JUNK)
def test_any_setting_gives_a_scenario_or_an_input_error(base, data, value):
    path = data.draw(st.sampled_from([row.key for row in resolved(base)])).split(".")
    key = ".".join(path[: data.draw(st.integers(1, len(path)))])
    try:
        scenario = override(base, {key: value})
    except InputError:
        return
    assert override(scenario, {}) == scenario
