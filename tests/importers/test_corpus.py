"""Real Oracle output, where it is at hand. What is expected is read from each file without the importer's help."""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

import pqsim
from pqsim.importers.files import import_files
from pqsim.report.imports import import_dict
from pqsim.spec.errors import InputError

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
FILES = [path for path in sorted(CORPUS.glob("*/*")) if "empty" not in path.name and path.parent.name != "awr"]
HARDWARE = """
hardware:
  cpu: {cores: 4}
  storage: {array: {disks: 8, disk: {capacity: 600 GB, rpm: 15000, average_seek: 3.5 ms, transfer_rate: 180 MB/s}}}
"""
DATABASE = """
database:
  release: "11.2"
  parameters: {parallel_max_servers: 128}
  tablespaces: {users: {disks: 0..5}, temp: {disks: 6..7, temp: true}}
  tables: {sales: {size: 1G}}
statements: {total: {plan: [{scan: sales}, aggregate]}}
"""
PRIVATE = r"(?m)^ *Session +: +(\w{4,})|<user>(\w{4,})|sqlplus@([\w-]{5,})|db_name *= *['\"]?(\w{5,})"

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason="needs the corpus of real Oracle output")


def server_sets(text):
    """A report says so itself. A DFO tree has one set if servers run one DFO, or else two.

    The trees of these plans run in turn, on the same servers.
    """
    if counts := re.search(r"DOP=(\d+).*Servers Allocated=(\d+)", text):
        return int(counts[2]) // int(counts[1])
    if numbers := set(re.findall(r'server_set="(\d)"', text)):
        return len(numbers)
    trees = defaultdict(set)
    for tree, dfo in re.findall(r"\| *:?Q(\d),?(\d{2,3}) *\|", text.expandtabs()) or sends_by_servers(text):
        trees[tree].add(dfo)
    return max((min(2, len(dfos)) for dfos in trees.values()), default=0)


def sends_by_servers(text):
    """Without a TQ column, they are those with a parallel row source under them."""
    lines = text.expandtabs().splitlines()
    for at, line in enumerate(lines):
        if send := re.search(r"PX SEND.*:TQ(\d)(\d+)", line):
            for below in lines[at + 1 :]:
                step = re.search(r"[A-Z]{2}", below)
                if step and step.start() <= send.start() and "(cr=" not in below:
                    break
                if re.search("PX (BLOCK|PARTITION|RECEIVE|SELECTOR)", below) or "SEND QC" in line:
                    yield send.groups()
                    break


def execution(folder, machine, imported, **overrides):
    (folder / "machine.yaml").write_text(machine, encoding="utf-8")
    (folder / "imported.yaml").write_text(imported.text, encoding="utf-8")
    scenario = pqsim.load(folder / "machine.yaml", folder / "imported.yaml", overrides=overrides)
    [only] = pqsim.simulate(scenario).to_dict()["executions"]
    return only["status"], only["dop"], only["servers"]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_each_file_imports_and_runs_with_its_server_sets(tmp_path, path):
    text, imported = path.read_text(errors="replace"), import_files(path)
    written = imported.text + json.dumps(import_dict(imported))
    assert imported.scenario
    assert not re.search(r"(?i)/\*\+|select [^.]{1,60} from ", written.replace("SELECT STATEMENT", ""))
    for name in filter(None, (name for found in re.findall(PRIVATE, text) for name in found)):
        assert not re.search(rf"\b{name}\b", written)
    if path.parent.name not in ("plans", "monitor"):
        return
    if sets := server_sets(text):
        for machine in (HARDWARE, HARDWARE + DATABASE):
            assert execution(tmp_path, machine, imported, dop=4) == ("done", 4, 4 * sets)
    else:
        assert "serial" in path.name
        assert execution(tmp_path, HARDWARE, imported) == ("done", 1, 0)


@pytest.mark.parametrize("path", sorted(CORPUS.glob("*/*empty*")), ids=lambda path: path.name)
def test_an_empty_report_is_named(path):
    with pytest.raises(InputError, match="is an empty"):
        import_files(path)


RUNS = [path for path in FILES if path.parent.name == "monitor" or re.search(rb"A-Rows|\(cr=", path.read_bytes())]
ROOMY = (
    "hardware: {cpu: {cores: 64}, memory: 1T, storage: {a: {disks: 8, disk: {capacity: 9 TB, transfer_rate: 1 GB/s}}}}"
)
SIMULATED = {"read_bytes": 0.1, "peak_temp_bytes": 0.3, "rows": 0.1, "servers": 0, "cpu_s": 0.1}


@pytest.mark.parametrize("path", RUNS, ids=lambda path: path.name)
def test_a_simulation_gives_back_what_a_run_measured_or_the_import_says_so(tmp_path, path):
    imported = import_files(path)
    (tmp_path / "whole.yaml").write_text(f"{ROOMY}\n{imported.text}", encoding="utf-8")
    [execution] = pqsim.simulate(pqsim.load(tmp_path / "whole.yaml")).executions
    assert execution.status == "done"
    for figure in imported.figures[execution.statement]:
        name = figure.name.replace("temp", "peak_temp")
        simulated, margin = getattr(execution, name), SIMULATED[name] * figure.measured
        if not figure.is_reproduced:
            # The only exceptions: small tables that were wholly in the cache.
            assert (name, figure.measured, simulated < 2**20) == ("read_bytes", 0, True)
            assert "bytes read: 0 B in the source" in imported.text
        elif figure.is_floor:
            assert simulated >= figure.measured - margin, name
        elif name != "cpu_s" or figure.measured > 1:  # a shorter run is mostly start-up
            assert simulated == pytest.approx(figure.measured, abs=margin), name


@pytest.mark.parametrize("path", sorted(CORPUS.glob("monitor/*.xml")), ids=lambda path: path.name)
def test_the_figures_to_give_back_are_the_files_own(path):
    def stats(name):
        return [int(each) for each in re.findall(rf'<stat name="{name}">(\d+)<', path.read_text(errors="replace"))]

    [figures] = import_files(path).figures.values()
    measured = {figure.name: figure.measured for figure in figures}
    read_bytes = max(stats("read_bytes") or [8192 * (max(stats("disk_reads")) - max(stats("direct_writes")))])
    assert measured["read_bytes"] == pytest.approx(read_bytes, rel=0.02)
    assert measured["temp_bytes"] == sum(stats("max_temp"))
    assert measured["cpu_s"] == max(stats("cpu_time")) / 1e6
