import pytest

import pqsim
from tests.round_costs import ROUND_COSTS_YAML

# 100 s of CPU work, and 10 GiB at 1 GB/s a disk: 10.7 s on one. Each figure in these tests follows from those two.
SCAN = """
hardware:
  cpu: {cores: 4, memory_bus_load: 0}
  storage:
    flash: {disks: 1, disk: {capacity: 100 GB, transfer_rate: 1 GB/s}}
database:
  parameters: {parallel_max_servers: 64, parallel_min_servers: 64}
  tables:
    sales: {size: 10G, rows: 100M}
statements:
  total:
    dop: 4
    plan: [{scan: {table: sales, cpu_time: 100 s}}, aggregate]
workload:
  report: {statement: total, deadline: 40 s}
prices: {core: 1000, disk: 100}
"""
SCAN += ROUND_COSTS_YAML


@pytest.fixture
def file(tmp_path):
    (tmp_path / "scan.yaml").write_text(SCAN)
    return tmp_path / "scan.yaml"


@pytest.fixture
def scan(file):
    """The scenario above, with some settings changed."""
    return lambda changes=None: pqsim.load(file, overrides=changes)
