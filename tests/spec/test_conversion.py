"""CPU time moves between processors by their ratings, or else their clocks."""

import statistics

import pytest

import pqsim
from pqsim.report.common.uncertainty import conversion_note
from pqsim.spec.cpu_conversion import conversion, with_cpu_speed
from pqsim.spec.loading import dump, override
from pqsim.spec.machines import on_machine
from pqsim.spec.processor import RATING_PER_HZ, Cpu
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


def moved(scenario, write, cpu):
    storage = "storage: {ssd: {disk: {transfer_rate: 10 GB/s}}}"
    return on_machine(scenario, write("new.yaml", f"hardware: {{cpu: {cpu}, {storage}}}"))


def test_an_old_xeon_and_a_new_epyc_at_one_clock_differ_by_their_ratings(timed, write):
    old = override(timed, {"hardware.cpu": {"part": "xeon-e5-2699-v4", "clock": "2.4 GHz"}})
    new = moved(old, write, "{part: epyc-9654, cores: 1}")
    assert old.hardware.cpu.clock_hz == new.hardware.cpu.clock_hz
    assert pqsim.simulate(old).elapsed_s == pytest.approx(100, rel=0.01)
    assert pqsim.simulate(new).elapsed_s == pytest.approx(100 * 4.13 / 8.65, rel=0.01)
    assert "4.13 to 8.65: a core here is taken to be 2.1 times as fast (1.6 to 2.7)" in conversion_note(new)
    assert conversion(old) is None


def test_estimated_costs_and_background_load_follow_the_rating_too(timed, write):
    settings = {"statements.q.plan.0.scan.cpu_time": None, "hardware.cpu.rating": 4}
    old = override(timed, settings)
    new = moved(old, write, "{rating: 8, cores: 1, clock: 2 GHz}")
    assert pqsim.simulate(new).executions[0].cpu_s == pytest.approx(pqsim.simulate(old).executions[0].cpu_s / 2, 0.01)
    busy = override(old, {"workload.rest": {"background": {"cpu": "60%"}}})
    assert moved(busy, write, "{rating: 8, cores: 1}").jobs()["rest"].background.cpu == pytest.approx(0.3)
    assert with_cpu_speed(busy, 1.5).jobs()["rest"].background.cpu == pytest.approx(0.4)


def test_a_processor_without_a_rating_is_typical_of_its_clock_and_less_sure(timed, write):
    parts = [Cpu.model_validate(name) for name in Cpu.listed()]
    assert pytest.approx(statistics.median(cpu.rating / cpu.clock_hz for cpu in parts), rel=0.01) == RATING_PER_HZ
    found = conversion(moved(timed, write, "{rating: 9, cores: 1}"))
    assert (found.speed_ratio, found.range_factor) == (pytest.approx(2), 2)


@pytest.mark.parametrize("name", ["Xeon E5-2699 v4", "Intel(R) Xeon(R) CPU E5-2699 v4 @ 2.20GHz", "XEON_E5_2699_V4"])
def test_a_processor_is_found_as_people_write_it(name):
    assert Cpu.model_validate(name) == Cpu.model_validate({"part": "xeon-e5-2699-v4", "cores": 22})


def test_naming_a_processor_keeps_the_cores_and_replaces_the_last_one(timed, write):
    power = override(timed, {"hardware.cpu.part": "power8-s824"})
    xeon = override(power, {"hardware.cpu.part": "xeon-gold-6144"})
    assert (power.hardware.cpu.threads_per_core, power.hardware.cpu.core_factor) == (8, 1)
    assert xeon.hardware.cpu == Cpu.model_validate({"part": "xeon-gold-6144", "cores": 1})
    assert pqsim.load(write("dump.yaml", dump(xeon))) == xeon
    with pytest.raises(pqsim.InputError, match="rating"):
        override(timed, {"hardware.cpu.part": "z80"})
