"""Reading YAML and merging files."""

from pathlib import Path

import pytest

from pqsim.spec import limits
from pqsim.spec.base import Spec
from pqsim.spec.errors import InputError
from pqsim.spec.input_files import validate
from pqsim.spec.loading import build, load
from pqsim.spec.merging import read
from pqsim.spec.resolving import origins
from pqsim.spec.units import Count


def test_mappings_merge_lists_replace_and_null_deletes(write):
    more = """\
        database:
          parameters: {sort_area_size: 4M}
          tablespaces: {users: {disks: null, striping: ORACLE}}
        statements: {q: {plan: [{scan: customers}]}, count: null}
        """
    scenario = load("base.yaml", write("more.yaml", more))
    users = scenario.database.tablespaces["users"]
    assert (users.storage, users.disks, users.striping) == ("data", None, "oracle")
    assert scenario.database.parameters.sort_area_size == 4194304
    assert list(scenario.statements) == ["q"]
    assert [step.name for step in scenario.statements["q"].plan] == ["scan"]
    assert origins(scenario)["database.tablespaces.users.storage"] == "base.yaml:12"
    assert origins(scenario)["database.parameters.sort_area_size"] == "more.yaml:2"
    assert origins(scenario)["statements.q.plan.0.scan.table"] == "more.yaml:4"


def test_extends_is_relative_and_merges_a_shared_base_once(write):
    write("lib/three.yaml", "{extends: ../base.yaml, hardware: {nodes: 3}}")
    write("lib/big.yaml", "{extends: [../base.yaml], hardware: {memory: 1T}}")
    hardware = load(write("top.yaml", "extends: [lib/three.yaml, lib/big.yaml]")).hardware
    assert (hardware.nodes, hardware.memory_bytes) == (3, 2**40)


def test_extends_refuses_cycles_and_long_chains(write, refusal):
    write("other.yaml", "extends: more.yaml")
    assert refusal("extends: other.yaml").endswith("cycle: more.yaml -> other.yaml -> more.yaml")
    for n in range(limits.EXTENDS_DEPTH + 1):
        write(f"{n}.yaml", f"extends: {n + 1}.yaml")
    assert "deeper than the limit of 16" in refusal("extends: 0.yaml")


def test_merge_keys_give_way_to_own_keys_and_to_earlier_ones(write):
    more = """\
        database:
          tables:
            a: &a {size: 1k, rows: 1}
            b: &b {size: 2k, degree: 2}
            c: {rows: 3, <<: [*a, *b]}
        """
    table = load("base.yaml", write("more.yaml", more)).database.tables["c"]
    assert (table.size_bytes, table.rows, table.degree) == (1024, 3, 2)


def test_a_catalogue_part_replaces_figures_and_can_be_changed_later(write):
    named = write("named.yaml", "hardware: {storage: {data: {disk: PM893}}}")
    changed = write("changed.yaml", "hardware: {storage: {data: {disk: {capacity: 1 TB, write_iops: null}}}}")
    both = write("both.yaml", "hardware: {storage: {data: {disk: {part: pm893, capacity: 1 TB, write_iops: null}}}}")
    disk = load("base.yaml", named, changed).hardware.storage["data"].disk
    assert (disk.rpm, disk.iops, disk.write_iops, disk.capacity_bytes) == (None, 98000, None, 10**12)
    assert load("base.yaml", both).hardware.storage["data"].disk == disk


def test_values_stay_as_typed_until_a_field_reads_them(write):
    more = """\
        database:
          release: 7.10
          parameters: {Sort_Direct_Writes: TRUE, parallel_degree_limit: CPU, recyclebin: off, _fix_control: [a, b]}
          tables: {no: {size: 1,024k, rows: 1,000,000, degree: 08}}
        statements: {q: {plan: [{scan: no}, {sort: }]}}
        """
    database = load("base.yaml", write("more.yaml", more)).database
    assert database.release == "7.10"
    assert (database.parameters.sort_direct_writes, database.parameters.parallel_degree_limit) == (True, "cpu")
    assert database.parameters.unmodelled == {"recyclebin": "off", "_fix_control": "a, b"}
    table = database.tables["no"]
    assert (table.size_bytes, table.rows, table.degree) == (1048576, 1000000, 8)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    text = "description: Café\r\nhardware:\r\n  interconnect: {latency: 20 \N{MICRO SIGN}s}\r\n"
    Path("more.yaml").write_bytes(text.encode(encoding))
    scenario = load("base.yaml", "more.yaml")
    assert (scenario.description, scenario.hardware.interconnect.latency_s) == ("Café", 0.00002)


def test_utf_8_with_a_symbol_is_not_taken_for_windows_1252(refusal):
    assert "'€400' is not a number" in refusal("prices:\n  core: €400")


def test_no_break_spaces_from_a_web_page(write):
    assert load("base.yaml", write("more.yaml", "hardware:\n\xa0 nodes:\xa03")).hardware.nodes == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("costs:\n  row: 1\n  row: 2", "more.yaml:3: costs.row: duplicate key, first given on line 2"),
        ("database: {parameters: {processes: 1, PROCESSES: 2}}", "more.yaml:1: database.parameters.processes: dupl"),
        ("hardware:\n  memroy: 1G", "more.yaml:2: hardware.memroy: unknown key 'memroy'; did you mean 'memory'?"),
        ("hardware:\n  memroy: null", "more.yaml:2: hardware.memroy: unknown key"),
        ("workload:\n  report:", "more.yaml:2: workload.report: has no value, and there is nothing of that name"),
        ("database:\n  tables:\n    t: {rows: 5}", "more.yaml:3: database.tables.t.size: is required"),
        ("hardware: {memory: 1,5G}", "more.yaml:1: hardware.memory: '1,5' is ambiguous: write 1.5"),
        ("hardware: 5", "more.yaml:1: hardware: must be a mapping of keys to values, not '5'"),
        ("statements: null", "more.yaml:1: statements: is required; add it, or name the file"),
        ("hardware:\n\tnodes: 2", "more.yaml:2: not valid YAML: indent with spaces, not tabs"),
        ("hardware: {nodes: 2\ncosts: {}", "more.yaml:2: not valid YAML"),
        ("costs: {}\n---\ncosts: {}", "more.yaml:2: not valid YAML"),
        ("```yaml\ncosts: {}\n```", "more.yaml:1: not valid YAML: remove the Markdown fence"),
        (
            "database:\n  parameters:\n    processes: 9\n    cpu_count = 4",
            "more.yaml:4: not valid YAML: write 'name: v",
        ),
        ("database:\n  parameters:\n    *.cpu_count: 4", "more.yaml:3: not valid YAML: leave out the '*.'"),
        ("hardware:\n  nodes: 2\n  memory:4G\n", "more.yaml:3: not valid YAML: put a space after the colon"),
        ("hardware: {memory: 1.500 GB}", "more.yaml:1: hardware.memory: '1.500 GB' is ambiguous: write 1500 if"),
        ("hardware: {cpu: {clock: 2.600 MHz}}", "more.yaml:1: hardware.cpu.clock: '2.600 MHz' is ambiguous"),
        ("hardware: {memory: 1,500 TB}", "more.yaml:1: hardware.memory: '1,500 TB' is ambiguous: write 1.5 for"),
        ("prices: {core: 23.750}", "more.yaml:1: prices.core: '23.750' is ambiguous: write 23750 if"),
        ("database: {tablespaces: {users: {temp}}}", "more.yaml:1: database.tablespaces.users.temp: has no value"),
        ("costs: {}\n---\nprices: {}", "more.yaml:2: not valid YAML: a file holds one document"),
        ("costs: *nowhere", "more.yaml:1: not valid YAML"),
        ("costs: !include other.yaml", "more.yaml:1: costs: the tag '!include' is not supported"),
        ("costs: {<<: 5}", "more.yaml:1: costs: '<<' takes a mapping"),
        ('workload: {"\\e[31m": {}}', "more.yaml:1: workload: a key must be plain, printable text"),
        ("# nothing", "more.yaml:1: is empty"),
        ("- a", "more.yaml:1: is not a YAML mapping"),
        ("\nextends: [bsae.yaml]", "more.yaml:2: extends: bsae.yaml: no such file or bundled name; did you mean 'base"),
        ("extends: {a: b}", "more.yaml:1: extends: must be a list of files"),
    ],
)
def test_faults_are_located(refusal, text, message):
    assert refusal(text).startswith(message)


def test_limits_on_a_file(refusal):
    assert "limit of 8 MiB" in refusal("#" * (limits.FILE_BYTES + 1))
    assert "limit of 64 levels" in refusal("a: " + "[" * 100)
    assert "limit of 64 levels" in refusal("a0: &a0 1\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)))
    doubling = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50))
    assert "limit of 250,000 values" in refusal(doubling)
    assert "limit of 32,768 entries" in refusal(f"a: [{'1, ' * 32_769}]")
    assert "limit of 250,000 values" in refusal(f"a: [{'0..30000, ' * 400}]")
    assert "limit of 256 files" in refusal(f"extends: [{'base.yaml, ' * 257}]")
    assert "inside its own anchor" in refusal("a: &a [*a]")
    assert "limit of 400 characters" in refusal("k" * 401 + ": 1")
    assert "limit of 250,000 values" in refusal(f"a: &a {'k' * 100_000}\nb: [{'*a, ' * 500}]")


def test_the_files_of_a_scenario_share_the_limit_on_values(write, refusal):
    many = f"a: [{'0..30000, ' * 100}]\n"  # 150,000 values
    write("other.yaml", many)
    assert refusal(many + "extends: other.yaml").startswith("other.yaml:1: takes the scenario past the limit")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"database.tables.sales.partitions": 2**20}, "customers.partitions: goes past the limit of 1,048,576"),
        ({"database.parameters.parallel_min_servers": 70_000}, "limit of 131,072 servers started on all nodes"),
        ({"statements.q.plan": [{"scan": "sales"}, *5000 * ["filter"]]}, "plan.5000.filter: goes past the limit"),
        (
            {"statements.q.plan": [{"scan": "sales"}, *2 * [{"nested_loops": {"table": "sales", "fanout": 1e11}}]]},
            "plan.2.nested_loops.fanout: multiplies the rows",
        ),
        (
            {
                "hardware.storage.data.disks": 25_000,
                "database.tablespaces": {f"t{number}": {} for number in range(40)},
            },
            "t39: goes past the limit of 1,000,000",
        ),
        (
            {"hardware.storage": {f"g{number}": {"disk": {"transfer_rate": "1 GB/s"}} for number in range(1023)}},
            "g1022: goes past the limit of 1,024 storage groups",
        ),
        (
            {"hardware.storage.data.disks": 20_000, "variants": {name: {"dop": 2} for name in "abcdefgh"}},
            "variants.h: goes past the limit of 15,000",
        ),
    ],
)
def test_limits_on_totals(refusal, settings, message):
    assert message in refusal(settings)


def test_a_short_key_is_spelt_out(refusal):
    assert "as database.tablespaces.users.striping or database.tablespaces.temp.striping" in refusal({"striping": "os"})
    assert refusal({"cpu.cores": 4}).endswith("as hardware.cpu.cores")


def test_parameters_keep_oracles_own_conventions(write):
    settings = {"database.parameters": {"cpu_count": 0, "db_block_buffers": "64K"}}
    parameters = load("base.yaml", overrides=settings).database.parameters
    assert (parameters.cpu_count, parameters.db_block_buffers) == (None, 65536)


def test_a_file_may_hold_other_keys_beside_a_scenario(write):
    class Extra(Spec):
        seeds: Count

    document = read(write("study.yaml", "extends: base.yaml\nseeds: few"))
    extra = document.take("seeds")
    assert build(document) == load("base.yaml")
    with pytest.raises(InputError, match=r"study\.yaml:2: seeds: 'few' is not a count"):
        validate(Extra, extra)
