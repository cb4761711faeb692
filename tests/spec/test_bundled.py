"""What ships beside the code: machines, parts, the JSON Schema and the manual's page."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from pqsim.spec import bundled, limits
from pqsim.spec.errors import InputError
from pqsim.spec.hardware import Adapter, Controller, Disk, Interconnect
from pqsim.spec.loading import dump, load
from pqsim.spec.processor import Cpu
from pqsim.spec.reference import MARKER, refreshed
from pqsim.spec.schema import json_schema

MACHINES = ["smp-1996", "mpp-1996", "cluster-1996", "nvme-server", "rac-cluster"]
PAGE = Path(__file__).resolve().parents[2] / "docs" / "scenario.md"


@pytest.fixture(scope="module")
def editor():
    Draft202012Validator.check_schema(json_schema())
    return Draft202012Validator(json_schema())


def yaml_blocks(page):
    return re.findall(r"```yaml\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("name", MACHINES)
def test_machines(name, write, editor):
    scenario = load(name)
    assert list(scenario.database.tablespaces) == ["users", "temp"]
    assert load(f"{name}.yaml") == scenario == load(write("dump.yaml", dump(scenario)))
    editor.validate(yaml.safe_load(bundled.find(name).read_text(encoding="utf-8")))
    editor.validate(yaml.safe_load(dump(scenario)))


def test_names(write):
    assert set(MACHINES) <= set(bundled.names("configs"))
    assert "parts" not in bundled.names()
    assert bundled.find(write("smp-1996.yaml", "extends: smp-1996")) == Path("smp-1996.yaml")
    assert load("smp-1996.yaml") == load("smp-1996")
    with pytest.raises(InputError, match="did you mean 'nvme-server'"):
        load("nvme-sever")
    with pytest.raises(InputError, match="is a folder"):
        load(".")


@pytest.mark.parametrize("kind", [Disk, Controller, Adapter, Interconnect, Cpu])
def test_every_part_is_valid_and_has_a_source(kind):
    assert all(kind.model_validate(name).source for name in kind.listed())


@pytest.mark.parametrize(
    "text",
    [
        "extends: smp-1996",
        "{title: Which DOP, sweep: {dop: 1..8, hardware.cpu.cores: [4, 8]}, by: reports}",
        "{hardware: {memory: 64 GB, adapter: null, architecture: MPP}, workload: {old: null, new: {after: old}}}",
        "{failures: {failed_disks: data.disk0, slow_disks: [data.disk1]}}",
        "hardware: {storage: {data: {disk: {part: pm893, iops: 50k}, controller: fc-8g, attach: [0, 1]}}}",
        "database: {release: 7.3, parameters: {SORT_AREA_SIZE: 1M, open_cursors: 5, _x: 1, disk_asynch_io: 'TRUE'}}",
        "statements: {q: {dop: auto, plan: [{union_all: [[{scan: a}], [{scan: b}]]}, {sort: null}, aggregate]}}",
    ],
)
def test_the_schema_accepts_partial_files_and_shorthands(editor, text):
    editor.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    "text",
    [
        "hardwre: {}",
        "hardware: {interconnect: {bandwidth: 100}}",
        "hardware: {interconnect: string-and-cans}",
        "database: {parameters: {sort_area_sise: 1M}}",
        "database: {tablespaces: {users: {striping: zebra}}}",
        "statements: {q: {plan: [srot]}}",
    ],
)
def test_the_schema_catches_slips(editor, text):
    assert not editor.is_valid(yaml.safe_load(text))


def test_outside_scenarios_load_and_fit_the_schema(shared, write, editor):
    texts = [path.read_text(encoding="utf-8") for path in (shared / "scenarios").glob("*.yaml")]
    for text in texts + yaml_blocks(shared / "INTERFACE.md"):
        editor.validate(yaml.safe_load(text))
        scenario = load(write("outside.yaml", text))
        assert load(write("dump.yaml", dump(scenario))) == scenario


def test_the_manual_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == refreshed(page), MARKER
    stated = page.partition("## Limits")[2].partition(MARKER)[0]
    for name, limit in vars(limits).items():
        if name.isupper() and name not in ("FILE_BYTES", "IMPORT_BYTES", "MAGNITUDE"):
            assert f"| {limit:,} |" in stated, name


def test_the_manuals_examples_load(write):
    assert load(*(write(f"{n}.yaml", text) for n, text in enumerate(yaml_blocks(PAGE)))).variants


def test_loading_imports_nothing_heavy():
    code = "import sys, pqsim.spec.loading as l; l.load('smp-1996'); assert not {'numpy', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=PAGE.parents[1])
