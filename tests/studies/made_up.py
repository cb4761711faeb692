"""Studies whose times are made up, so that what should be concluded is known by hand."""

from dataclasses import replace
from functools import cache

import pqsim
from pqsim.model.result import Target
from pqsim.model.simulation import simulate as true_simulate
from pqsim.spec.loading import override
from pqsim.studies.grid.points import Grid, Outcome
from pqsim.studies.grid.study import Study
from pqsim.studies.ranking import Objective, natural_objective
from pqsim.studies.running import executor
from tests.round_costs import ROUND_COSTS_YAML

# One core scans 1 GiB with 8 s of CPU work; the flash could deliver it in about a tenth of a second.
SCAN = """
hardware:
  cpu: {cores: 4, memory_bus_load: 0}
  storage:
    flash: {disks: 4, disk: {transfer_rate: 2 GB/s}}
database:
  parameters: {parallel_max_servers: 8, parallel_min_servers: 8}
  tables:
    sales: {size: 1G}
statements:
  total:
    dop: 2
    plan: [{scan: {table: sales, cpu_time: 8 s}}, aggregate]
"""
SCAN += ROUND_COSTS_YAML


@cache
def _simulated():
    scenario = pqsim.load("nvme-server", overrides={"dop": 2})
    return scenario, pqsim.simulate(scenario)


HALF_THE_DEFAULT = 0.015  # the precision of a second try, if the first interval was wider than the default's 3%


def target(actual, limit=60, uncertainty=0.0, job="report", measure="p95", unit="s"):
    return Target(job, measure, unit, limit, actual, uncertainty, 1 - actual / limit, actual <= limit)


def engine(monkeypatch, targets, status=lambda scenario: "done"):
    """Puts `targets(scenario, seed, precision)` in place of the simulation. A sketch's precision is "sketch".

    `status(scenario)` is how its executions end. Gives a list, which gains the precision of each call.
    """
    calls, template = [], []

    def simulate(scenario, seed=0, exact=False, precision=None):
        calls.append(precision)
        if not template:  # all else comes from one true run of the first scenario's statement
            template.append(true_simulate(override(scenario, {"workload": None})))
        (result,) = template
        jobs = tuple(replace(result.jobs[0], name=name) for name in scenario.workload) or result.jobs
        executions = tuple(replace(each, status=status(scenario)) for each in result.executions)
        return replace(result, jobs=jobs, executions=executions, targets=tuple(targets(scenario, seed, precision)))

    monkeypatch.setattr(executor, "simulate", simulate)
    monkeypatch.setattr(executor, "sketch", lambda scenario, seed: simulate(scenario, seed, precision="sketch"))
    return calls


def study(key, times_s, uncertainty=0.0, failed=(), targets=None):
    """A study of one key, from its time at each value. `uncertainty` is a share of each time.

    With `targets`, a list for each value, it is judged as a sweep would be.
    """
    scenario, result = _simulated()
    outcomes = []
    for value, time_s in times_s.items():
        executions = tuple(replace(e, status="ORA-12827" if value in failed else "done") for e in result.executions)
        made_up = replace(result, elapsed_s=time_s, uncertainty_s=uncertainty * time_s, executions=executions)
        made_up = replace(made_up, targets=tuple(targets[value])) if targets else made_up
        outcomes.append(Outcome({key: value}, scenario, {}, made_up))
    return Study(
        Grid({key: list(times_s)}, outcomes, []), outcomes, natural_objective(outcomes) if targets else Objective()
    )
