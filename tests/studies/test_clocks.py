import pytest

import pqsim
from pqsim.spec.loading import override
from pqsim.studies.grid.points import lay_out
from tests.round_costs import ROUND_COSTS_YAML

TIMED = """
hardware:
  cpu: {cores: 1, clock: 2 GHz}
  storage: {ssd: {disk: {transfer_rate: 10 GB/s}}}
database: {tables: {t: {size: 1G}}}
statements: {q: {plan: [{scan: {table: t, cpu_time: 100 s}}, aggregate]}}
"""
TIMED += ROUND_COSTS_YAML
CLOCK = "hardware.cpu.clock"


@pytest.fixture
def timed(tmp_path):
    (tmp_path / "timed.yaml").write_text(TIMED)
    return pqsim.load(tmp_path / "timed.yaml")


def test_twice_the_clock_halves_a_measured_cpu_time(timed):
    assert pqsim.sweep(timed, {CLOCK: ["1 GHz", "4 GHz"]})["elapsed_s"].tolist() == pytest.approx([200, 50], rel=0.01)


def test_a_stated_clock_holds_on_any_machine(timed):
    assert pqsim.simulate(override(timed, {"statements.q.cpu_clock": "1 GHz"})).elapsed_s == pytest.approx(50, rel=0.01)


def test_a_rival_with_cpu_times_of_its_own_keeps_them(timed):
    faster = override(timed, {CLOCK: "4 GHz"})
    retimed = override(faster, {"statements.q.plan.0.scan.cpu_time": "70 s"})
    points = lay_out({"base": timed, "faster": faster, "retimed": retimed}, []).points
    assert [pqsim.simulate(point.scenario).elapsed_s for point in points] == pytest.approx([100, 50, 70], rel=0.01)
