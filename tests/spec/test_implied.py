"""What a scenario leaves unsaid."""

import pytest

from pqsim import load
from pqsim.spec.loading import override

BARE = """
hardware:
  cpu: {cores: 1}
  storage: {ssd: {disk: {transfer_rate: 1 GB/s}}}
database: {tables: {t: {size: 1G}}}
statements: {q: {plan: [{scan: t}]}}
"""


@pytest.fixture
def bare(tmp_path):
    (tmp_path / "bare.yaml").write_text(BARE)
    return lambda overrides: load(tmp_path / "bare.yaml", overrides=overrides)


@pytest.mark.parametrize(
    ("key", "value", "names"),
    [("users.striping", "none", ["users"]), ("data", "{}", ["data"]), ("temp", "{temp: true}", ["users", "temp"])],
)
def test_tables_have_a_tablespace_of_their_own_only_if_none_is_given(bare, key, value, names):
    assert list(bare({f"database.tablespaces.{key}": value}).database.tablespaces) == names


@pytest.mark.parametrize(("start", "hours"), [("23:00", 4), ("01:00", 2), ("03:00", 24)])
def test_a_deadline_may_be_the_next_such_time_of_day(base, start, hours):
    due = override(base, {"workload.reports.deadline": "03:00"})
    assert override(due, {"workload.reports.start": start}).workload["reports"].deadline_s == hours * 3600
