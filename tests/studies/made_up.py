"""Studies whose times are made up, so that what should be concluded is known by hand."""

from dataclasses import replace
from functools import cache

import pqsim
from pqsim.studies.grid.points import Grid, Outcome
from pqsim.studies.grid.study import Study
from pqsim.studies.ranking import Objective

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


@cache
def _simulated():
    scenario = pqsim.load("nvme-server", overrides={"dop": 2})
    return scenario, pqsim.simulate(scenario)


def study(key, times_s, uncertainty=0.0, failed=()):
    """A study of one key, from its time at each value. `uncertainty` is a share of each time."""
    scenario, result = _simulated()
    outcomes = []
    for value, time_s in times_s.items():
        executions = tuple(replace(e, status="ORA-12827" if value in failed else "done") for e in result.executions)
        made_up = replace(result, elapsed_s=time_s, uncertainty_s=uncertainty * time_s, executions=executions)
        outcomes.append(Outcome({key: value}, scenario, {}, made_up))
    return Study(Grid({key: list(times_s)}, outcomes, []), outcomes, Objective())
