"""Small samples of each kind, whole and damaged."""

import base64
import contextlib
import random
import zlib

import pytest
import yaml

import pqsim
from pqsim.importers.files import import_files, read_reports
from pqsim.spec.errors import InputError

MACHINE = """
hardware: {cpu: {cores: 8}, storage: {a: {disks: 4, disk: {capacity: 9 TB, transfer_rate: 1 GB/s}}}}
database: {release: "11.2", parameters: {parallel_adaptive_multi_user: false}}
"""
SCAN = "PX BLOCK ITERATOR/TABLE ACCESS FULL"
XML = """<sql_monitor_report><target><user>SECRET</user><duration>9</duration></target>
<stats><stat name="cpu_time">4000000</stat></stats><plan_monitor>
<operation id="1" depth="1" name="TABLE ACCESS" options="FULL"/></plan_monitor></sql_monitor_report>"""
QUEUES = "TQ_ID SERVER_TYPE PROCESS NUM_ROWS\n0 Consumer P000 900\n0 Consumer P001 100\n"
SAMPLES = {
    "*.sga_target=2G\n*.cpu_count=0\n*.db_name=SECRET": "sga_target: 2G",
    "max_iops = 900\nmax_mbps = 70": "transfer_rate: 70 MiB/s",
    '{"fio version": "3", "jobs": [{"read": {"bw": 1000, "iops": 1}}]}': "transfer_rate: 1.02 MB/s",
    "pqsim|table|ANT|1048576|50|1|USERS|1": "ANT: {size: 1 MiB, rows: 50}",
    " SORT ORDER BY  PARALLEL_TO_SERIAL\n   TABLE ACCESS FULL ANTPARALLEL_TO_PARALLEL": "table: ANT,",
    QUEUES: "hot_key_share: 80%",
    XML: "cpu_time: 4 s",
}


def plan(operations):
    """Without indents, which the number of each operation's inputs makes up for."""
    lines = f"SELECT STATEMENT/PX COORDINATOR/PX SEND QC (RANDOM)/{operations}".split("/")
    return "| Id | Operation |\n" + "".join(f"| {at} | {line} |\n" for at, line in enumerate(lines))


def saved(folder, text, name="input"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def run(folder, source, dop):
    files = saved(folder, MACHINE, "machine.yaml"), saved(folder, import_files(source).text, "imported.yaml")
    return pqsim.simulate(pqsim.load(*files, overrides={"dop": dop})).to_dict()["executions"][0]


@pytest.mark.parametrize(
    ("operations", "sets"),
    [
        (f"HASH JOIN/TABLE ACCESS FULL/{SCAN}", 1),
        (f"HASH JOIN/PX RECEIVE/PX SEND BROADCAST/TABLE ACCESS FULL/{SCAN}", 1),
        (f"HASH JOIN/PX RECEIVE/PX SEND BROADCAST/PX SELECTOR/TABLE ACCESS FULL/{SCAN}", 2),
        (f"HASH JOIN/{SCAN}/PX RECEIVE/PX SEND BROADCAST/{SCAN}", 2),
        (f"HASH JOIN/PX RECEIVE/PX SEND HYBRID HASH/{SCAN}/PX RECEIVE/PX SEND HYBRID HASH/{SCAN}", 2),
        (f"HASH JOIN/PX RECEIVE/PX SEND BROADCAST/PX TASK/TABLE ACCESS FULL/{SCAN}", 2),
        (f"WINDOW SORT/HASH GROUP BY/{SCAN}", 1),
        ("PX PARTITION RANGE ALL/INDEX RANGE SCAN", 1),
    ],
)
@pytest.mark.parametrize("dop", [1, 3])
def test_server_sets_are_oracles(tmp_path, operations, sets, dop):
    assert run(tmp_path, saved(tmp_path, plan(operations)), dop)["servers"] == sets * dop * (dop > 1)


@pytest.mark.parametrize(("text", "expected"), SAMPLES.items())
def test_each_kind(tmp_path, text, expected):
    imported = import_files(saved(tmp_path, text))
    assert expected in imported.text
    assert "SECRET" not in imported.text
    assert yaml.safe_load(imported.text) == imported.scenario


def test_a_report_is_bounded_and_has_no_entities(tmp_path):
    def packed(text):
        payload = base64.b64encode(zlib.compress(text.encode())).decode()
        return saved(tmp_path, f'<report encode="base64" compress="zlib">{payload}</report>')

    assert read_reports(packed(XML))[0].elapsed_s == 9
    with pytest.raises(InputError, match="limit"):
        read_reports(packed(" " * 2**26))
    with pytest.raises(InputError, match="undefined entity"):
        read_reports(saved(tmp_path, '<!DOCTYPE a [<!ENTITY e "x">]>' + XML.replace("SECRET", "&e;")))


@pytest.mark.parametrize("text", [*SAMPLES, plan(f"HASH JOIN/{SCAN}/PX RECEIVE/PX SEND HASH/{SCAN}")])
def test_damage_gives_a_message_or_a_scenario(tmp_path, text):
    chance = random.Random(0)
    for _ in range(150):
        at = chance.randrange(len(text))
        noise = chance.choice(["", "|", "\n", "0", "-", '"', "9" * 30, " "])
        with contextlib.suppress(InputError):
            import_files(saved(tmp_path, text[:at] + noise + text[at + chance.randrange(9) :]))
