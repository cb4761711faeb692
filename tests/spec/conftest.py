from pathlib import Path
from textwrap import dedent

import pytest

from pqsim.spec.errors import InputError
from pqsim.spec.loading import load

BASE = """\
hardware:
  architecture: cluster
  nodes: 2
  storage:
    data:
      disks: 8
      disk: &spindle {rpm: 7200, average_seek: 9 ms, transfer_rate: 7 MB/s}
    scratch: {disks: 2, disk: *spindle}
database:
  parameters: {SORT_AREA_SIZE: 2M}
  tablespaces:
    users: {storage: data, disks: 0..5}
    temp: {storage: scratch, temp: true}
  tables:
    sales: {size: 1G}
    customers: {size: 10M}
  indexes:
    sales_pk: {table: sales}
statements:
  q:
    plan:
      - scan: sales
      - hash_join: {build: [{scan: customers}]}
      - sort
  count: {dop: 2, plan: [{scan: sales}, aggregate]}
workload:
  reports: {statement: q}
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in the current folder, which is a new one that holds base.yaml."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")
        return name

    write("base.yaml", BASE)
    return write


@pytest.fixture
def base(write):
    return load("base.yaml")


@pytest.fixture
def refusal(write):
    """The message with which base.yaml is refused, given a later file or some settings."""

    def refusal(change):
        files, settings = ([write("more.yaml", change)], None) if isinstance(change, str) else ([], change)
        with pytest.raises(InputError) as caught:
            load("base.yaml", *files, overrides=settings)
        return str(caught.value)

    return refusal


@pytest.fixture
def shared():
    """Outside material that a developer may keep beside the checkout."""
    folder = Path(__file__).resolve().parents[3] / "shared"
    if not folder.is_dir():
        pytest.skip("no outside material beside the checkout")
    return folder
