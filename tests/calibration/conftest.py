import pytest
from click.testing import CliRunner

from pqsim import load
from pqsim.cli import main
from tests.round_costs import ROUND_COSTS_YAML

SCAN = """
hardware:
  cpu: {cores: 8, threads_per_core: 2}
  storage: {ssd: {disk: {transfer_rate: 20 GB/s}}}
database:
  tables: {sales: {size: 20G}}
statements:
  total: {dop: 4, plan: [{scan: sales}, aggregate]}
"""
SCAN += ROUND_COSTS_YAML


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with scan.yaml in it."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scan.yaml").write_text(SCAN)
    return tmp_path


@pytest.fixture
def scan(folder):
    return load("scan.yaml")


@pytest.fixture
def pqsim(folder):
    return lambda line: CliRunner().invoke(main, [*line.split(), "--jobs", "1", "--no-store"], catch_exceptions=False)
