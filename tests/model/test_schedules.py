"""Jobs that start on a schedule."""

import pytest
import yaml

from pqsim.model.simulation import simulate, sketch
from pqsim.spec.scenario import Scenario
from tests.round_costs import ROUND_COSTS_YAML

MACHINE = """
hardware: {cpu: {cores: 8}, storage: {data: {disks: 2, disk: {latency: 1 ms, transfer_rate: 100 MB/s}}}}
database: {tables: {t: {size: 1M}}}
statements: {q: {plan: [{scan: {table: t, cpu_time: 90 s}}, aggregate]}}
"""
MACHINE += ROUND_COSTS_YAML


def scheduled(job):
    return Scenario.model_validate(yaml.safe_load(MACHINE + f"workload: {{j: {{statement: q, {job}}}}}"))


@pytest.mark.parametrize("mode", [sketch, lambda scenario: simulate(scenario, exact=True)], ids=["flows", "exact"])
@pytest.mark.parametrize(
    ("job", "starts_s"),
    [
        ('every: 1 h, window: "08:00-11:00"', [28_800, 32_400, 36_000]),
        ("every: 1 min, start: 10 s, repeat: 3", [10, 70, 130]),
        ("every: 0.1 h, duration: 0.3 h, sessions: 2", [0, 0, 360, 360, 720, 720]),
        ("every: 25 min", [0, 1500, 3000]),
    ],
)
def test_a_schedule_starts_on_time_whatever_still_runs_and_leaves_out_its_end(mode, job, starts_s):
    result = mode(scheduled(job))
    assert [execution.start_s for execution in result.executions] == pytest.approx(starts_s)
    assert {execution.status for execution in result.executions} == {"done"}


def test_a_schedule_that_outruns_the_cores_is_overloaded():
    """Each start brings 90 s of work, and eight cores do 40 s of it before the next."""
    assert sketch(scheduled("every: 5 s, duration: 10 min")).jobs[0].overloaded
    assert not sketch(scheduled("every: 20 s, duration: 10 min")).jobs[0].overloaded
