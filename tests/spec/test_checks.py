"""What is refused though each value is well formed."""

import re

import pytest

from pqsim.spec.loading import override
from pqsim.spec.parameters import Parameters

DISK = "hardware.storage.data.disk"
JOB = "workload.reports"
PLAN = "statements.q.plan"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hardware.architecture": "smp"}, "base.yaml:3: hardware.nodes: an smp has one node"),
        ({"hardware.architecture": "clustre"}, "one of smp, cluster, mpp, not 'clustre'; did you mean 'cluster'?"),
        ({"hardware.swap": "scrach"}, "hardware.swap: unknown storage group 'scrach'; did you mean 'scratch'?"),
        ({"hardware.interconnect": "10gb"}, "unknown catalogue interconnect '10gb'; did you mean '10gbe'?"),
        ({"hardware.storage.data.attach": [0, 0]}, "attach: must list a controller for each of 8 disks"),
        ({"hardware.storage.scratch.attach": [0, 1]}, "attach: there is no controller 1"),
        ({"hardware.storage.scratch.attach": [0, "x"]}, "attach: must be a whole number"),
        ({"hardware.storage.scratch.attach": "block"}, "did you mean 'blocks'?"),
        ({"hardware.storage.data.disks": 4}, "base.yaml:12: database.tablespaces.users.disks: there is no disk 5"),
        ({f"{DISK}.track_seek": "10 ms"}, "track_seek: must not exceed 'average_seek'"),
        ({f"{DISK}.full_seek": "8 ms"}, "average_seek: must not exceed 'full_seek'"),
        ({f"{DISK}.rpm": None}, "average_seek: is for spinning disks"),
        ({f"{DISK}.iops": 100}, "iops: is for flash"),
        ({"database.tablespaces.users.storage": "date"}, "did you mean 'data'?"),
        ({"database.tablespaces.users.nodes": [2]}, "there is no node 2"),
        ({"database.tablespaces.users.temp": "maybe"}, "must be true or false, not 'maybe'"),
        ({"database.tables.sales.tablespace": "user"}, "did you mean 'users'?"),
        ({"database.tables.sales": {"size": "4G", "rows": "4T"}}, "sales.rows: is more than one row for each byte"),
        ({"database.tables.sales.partitions": [1, 0]}, "partitions: must be more than 0"),
        ({"database.indexes.sales_pk.table": "sale"}, "did you mean 'sales'?"),
        ({"database.parameters.sort_area_sise": 1}, "did you mean 'sort_area_size'?"),
        ({"database.parameters.open_cursor": 1}, "did you mean 'open_cursors'?"),
        ({"database.parameters.sort_direct_writes": "x"}, "must be true or false or auto"),
        ({f"{JOB}.parameters.sga_target": "1G"}, "sga_target: is an instance parameter"),
        ({f"{PLAN}.1.hash_join.build.0.scan": "x"}, "build.0.scan.table: unknown table 'x'; choose from sales, cust"),
        ({f"{PLAN}.2": "srot"}, "unknown operation 'srot'; did you mean 'sort'?"),
        ({f"{PLAN}.2": {}}, "exactly one operation"),
        ({f"{PLAN}.2.aggregate": {}}, "this has sort and aggregate"),
        ({PLAN: []}, "plan: must not be empty"),
        ({PLAN: ["sort"]}, "must start with a source"),
        ({f"{PLAN}.2": {"scan": "sales"}}, "only a plan's first step can be a source"),
        ({f"{PLAN}.1": {"delete": "sales"}}, "must be the statement's last step"),
        ({f"{PLAN}.0": {"recover": {"redo": "1G"}}}, "must be the statement's last step"),
        ({f"{PLAN}.1.hash_join.build": [{"scan": "sales"}, "create_table"]}, "must be the statement's last step"),
        ({f"{PLAN}.0": {"union_all": [[]]}}, "branches.0: must not be empty"),
        ({f"{PLAN}.0": "scan"}, "needs a table or an index"),
        ({f"{PLAN}.1": "nested_loops"}, "needs a table or an index"),
        ({f"{PLAN}.0": {"index_lookup": {"table": "sales", "covering": True}}}, "covering: needs an index"),
        ({f"{PLAN}.0.scan": {"table": "customers", "index": "sales_pk"}}, "is an index of 'sales', not of 'customers'"),
        ({f"{PLAN}.0.scan.partitions": 2}, "the table 'sales' has only 1"),
        ({f"{JOB}.statement": None}, "needs a statement, a mix or background load"),
        ({f"{JOB}.statement": "cont"}, "did you mean 'count'?"),
        ({f"{JOB}.mix": {"q": 1}}, "mix: cannot go with 'statement'"),
        ({JOB: {"statement": None, "mix": {"cont": 1}}}, "mix.cont: unknown statement"),
        ({JOB: {"arrivals": "1/s", "sessions": 2}}, "sessions: cannot go with 'arrivals'"),
        ({JOB: {"arrivals": "1/s", "think_time": "1 s"}}, "think_time: cannot go with 'arrivals'"),
        ({JOB: {"window": "08:00-09:00", "start": "1 h"}}, "start: cannot go with 'window'"),
        ({"workload.noise": {"background": {"cpu": "5%"}, "repeat": 2}}, "repeat: cannot go with 'background'"),
        ({"workload.noise": {"background": {"tablespace": "user"}}}, "did you mean 'users'?"),
        ({"workload.noise": {"background": {}}, f"{JOB}.after": "noise"}, "lasts as long as the other jobs"),
        ({f"{JOB}.consumer_group": "low"}, "unknown consumer group 'low'; none is defined"),
        ({f"{JOB}.nodes": "0..2"}, "there is no node 2"),
        ({f"{JOB}.after": ["report"]}, "did you mean 'reports'?"),
        ({"workload.b": {"statement": "q", "after": "reports"}, f"{JOB}.after": "b"}, "reports after b after reports"),
        ({"hardware.nodes": 2000}, "limit of 1,024"),
        ({"hardware.cpu.cores": "1M"}, "limit of 4,096"),
        ({"hardware.architecture": "mpp", "hardware.storage.data.disks": "20k"}, "limit of 32,768 disks"),
        ({"dop": "1M"}, "limit of 32,768"),
        ({f"{JOB}.sessions": "1M"}, "limit of 100,000 sessions"),
        ({f"{JOB}.repeat": "1G"}, "limit of 10,000,000"),
    ],
)
def test_refused(refusal, settings, message):
    assert message in refusal(settings)


def test_the_largest_real_machines_are_within_the_limits(base):
    machine = {"hardware.architecture": "mpp", "hardware.nodes": 64, "hardware.storage.data.disks": 48}
    scenario = override(base, machine | {"dop": 4096, "database.tables.sales": {"size": "20P", "rows": "200T"}})
    assert scenario.database.tables["sales"].size_bytes == 20 * 2**50


def test_real_parameter_files_have_no_unknown_name(shared):
    setting = re.compile(r"^(?:[\w*:]+\.)?(\w+)(?:\s*=|\s+(?:big integer|integer|string|boolean)\b)", re.MULTILINE)
    texts = [path.read_text(encoding="latin-1") for path in (shared / "corpus" / "params").iterdir()]
    names = {name.lower() for text in texts for name in setting.findall(text)}
    assert len(names) > 100
    Parameters.model_validate(dict.fromkeys(names))
