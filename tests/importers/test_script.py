"""What the collection script spools. The sample is of 8 cores with two threads each."""

import re

import pytest
from pytest import approx

from pqsim.importers.collected import SCRIPT
from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from tests.cli.running import pqsim
from tests.importers.sources import FAULTS, GB

SPOOL = (FAULTS / "spool.txt").read_text(encoding="utf-8")
PLAN = "same-table-1.txt"


def flagged(*set_by_hand):
    """With each parameter's ISDEFAULT."""
    return re.sub(
        r"(?m)^pqsim\|parameter\|(\w+).*", lambda it: f"{it[0]}|{str(it[1] not in set_by_hand).upper()}", SPOOL
    )


SIZED = ("sga_target", "pga_aggregate_target")


@pytest.mark.parametrize(
    ("spool", "dop", "pool"),
    [
        (SPOOL, 64, 1280),
        (SPOOL.replace("max_servers|320", "max_servers|100"), 64, 100),
        (flagged(*SIZED), 64, 1280),
        (flagged(*SIZED, "parallel_max_servers"), 64, 320),
        (flagged(*SIZED, "cpu_count"), 16, 320),
    ],
    ids=["as derived", "not as derived", "flagged", "a pool that was set", "a caged instance"],
)
def test_on_four_times_the_cores_only_what_was_derived_grows(folder, spool, dop, pool):
    site = Site(folder.scenario((spool, PLAN), hardware__cpu__cores=32, dop="default"))
    assert (site.all_cursors[0].request.dop, site.settings.max_servers) == (dop, pool)


@pytest.mark.parametrize(("cores", "nodes", "share"), [(8, 1, 1 / 48), (32, 1, 1 / 192), (8, 2, 1 / 96)])
def test_the_existing_load_stays_the_same_work(folder, cores, nodes, share):
    """It was busy for 10,000 of 480,000 ticks."""
    hardware = {"architecture": "cluster", "nodes": nodes, "cpu": {"cores": cores}}
    site = Site(folder.scenario((SPOOL, PLAN), hardware=hardware))
    assert site.jobs["existing_load"].background.cpu == approx(share, rel=0.001)


@pytest.mark.parametrize(
    ("ending", "files", "striping"),
    [
        ("||", "cooked", "os"),
        ("|||FILE", "cooked", "os"),
        ("|||RAW", "raw", "os"),
        ("|4194304|EXTERN|ASM", "raw", "asm"),
    ],
)
def test_what_holds_a_tablespace(folder, ending, files, striping):
    spool = SPOOL.replace("USERS|PERMANENT|1||", f"USERS|PERMANENT|1{ending}")
    space = folder.scenario((spool, PLAN)).database.tablespaces["USERS"]
    assert (space.files, space.striping) == (files, striping)


def test_the_edition_calibration_groups_compression_and_cache(folder):
    more = "pqsim|parallel|FALSE\npqsim|calibration|900|150\npqsim|group|REPORTS|30|8|50|600\n"
    database = folder.scenario((SPOOL.replace("USERS|1\n", "USERS|1|Y|ENABLED|322\n") + more, PLAN)).database
    group, table = database.consumer_groups["REPORTS"], database.tables["DIM"]
    assert database.edition == "standard"
    assert database.io_calibration.max_pmbps_bytes_per_s == 150 * 2**20
    assert (group.shares, group.degree_limit, group.server_limit, group.queue_timeout_s) == (30, 8, 0.5, 600)
    assert (table.cache, table.compression) == (True, 3)


@pytest.mark.parametrize("spool", ["spool-root.txt", SPOOL + "pqsim|container|1\n"], ids=["no tables", "the root"])
def test_the_root_container_says_where_to_run(folder, spool):
    [advice] = folder.imported(spool).advice
    assert "ALTER SESSION SET CONTAINER" in advice


def test_a_pluggable_database_has_the_instances_sga(folder):
    spool = (FAULTS / "spool-pdb.txt").read_text(encoding="utf-8")
    assert "The SGA reads 0" in folder.imported(spool).advice[0]
    settings = Site(folder.scenario((f"{spool}pqsim|container|3\npqsim|sga|{96 * GB}\n", PLAN))).settings
    assert settings.sga_bytes == 96 * GB


def test_a_figure_that_a_spreadsheet_rewrote_is_refused(folder):
    with pytest.raises(InputError, match="line 40 is not as"):
        folder.imported(SPOOL.replace("107374182400", "1,07E+11"))


def test_every_line_that_the_script_prints_is_read(folder):
    code = re.sub(r"(?m)^--.*", "", SCRIPT.read_text(encoding="utf-8"))
    lines = [
        f"pqsim|{kind}" + "|19" * (1 + rest.count("'|'")) for kind, rest in re.findall(r"'pqsim\|(\w+)\|'([^;]*)", code)
    ]
    assert len(lines) == 12
    spool = "\n".join(line.replace("|19", "|4096") if "tablespace" in line else line for line in lines)
    assert folder.imported(spool).scenario["database"]["release"] == "19"


@pytest.mark.parametrize(
    "files", [["spool.txt", PLAN], ["spool-pdb.txt", PLAN], ["spool.txt", "orion-usecs.txt", PLAN]]
)
def test_the_next_step_works(tmp_path, monkeypatch, files):
    monkeypatch.chdir(tmp_path)
    said = pqsim(f"import {' '.join(str(FAULTS / file) for file in files)} -o mine.yaml").stderr
    printed = [pqsim(line).stdout for line in re.findall(r"pqsim ((?:init|run) [^`\n]+)", said)]
    assert "plan_111" in printed[-1]


def test_a_dash_is_standard_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "statements:" in pqsim(f"import {FAULTS / PLAN} -o -").stdout
    assert not list(tmp_path.iterdir())
