"""A small scenario for tests to change, and ways to read a result."""

import yaml

from pqsim.model.simulation import simulate
from pqsim.model.workload.run import Run
from pqsim.oracle.site import Site
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from tests.round_costs import ROUND_COSTS

KB, MB, GB = 2**10, 2**20, 2**30

# Nothing limits this machine but what a test adds: its storage is too fast to matter and its servers are started.
_BASE = """
hardware:
  cpu: {cores: 16, clock: 1 GHz, memory_bus_load: 0}
  memory: 1T
  storage:
    data: {disks: 4, disk: {capacity: 100 TB, latency: 1 us, transfer_rate: 1000 GB/s}}
database:
  release: "19"
  parameters: {parallel_max_servers: 128, parallel_min_servers: 128}
  tablespaces: {users: {}}
  tables:
    t: {size: 1G, rows: 10M}
    u: {size: 10M, rows: 100k}
statements:
  q: {plan: [{scan: t}, aggregate]}
"""
_SHORT = {"parameters": "database", "tables": "database", "tablespaces": "database", "indexes": "database"}
_SHORT |= {"release": "database", "consumer_groups": "database", "cpu": "hardware", "storage": "hardware"}
_SHORT |= {"plan": "statements.q", "q": "statements"}
BASE = Scenario.model_validate(yaml.safe_load(_BASE) | {"costs": ROUND_COSTS})

SPINDLE = "{capacity: 10 GB, rpm: 6000, average_seek: 10 ms, overhead: 0, transfer_rate: 10 MB/s, latency: null}"
"""Half a revolution is 5 ms."""


def case(base=BASE, **settings):
    """`BASE` with settings, written as after --set with `__` for a dot. Common keys may leave out their section."""
    keys = {key: key.replace("__", ".") for key in settings}
    sections = {key: _SHORT.get(dotted.partition(".")[0]) for key, dotted in keys.items()}
    return override(base, {".".join(filter(None, (sections[key], keys[key]))): settings[key] for key in settings})


def run(base=BASE, **settings):
    return simulate(case(base, **settings))


def rough(base=BASE, **settings):
    """With wide intervals and so few replications, for a test that looks at what one run did."""
    return simulate(case(base, **settings), precision=0.3)


def exact_run(scenario, seed=0):
    """One run of every request, with no pilot before it and no replications."""
    one = Run(Site(scenario), str(seed))
    one.run()
    return one


def only(result):
    (execution,) = result.executions
    return execution


def devices(result, kind):
    return [device for device in result.devices if device.kind == kind]


def lines(result):
    """The first statement's plan lines, by operation."""
    return {line.operation: line for line in result.monitors[0].lines}


def causes(result):
    return {finding.cause: finding.text for finding in result.findings}
