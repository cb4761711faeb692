"""What must hold of any scenario. PQSIM_SCENARIOS=500 tries more of them."""

import math
import os
from collections import Counter

import pytest

from pqsim.model.run import Run
from pqsim.model.simulation import simulate
from pqsim.oracle.site import Site
from pqsim.oracle.survey import survey
from pqsim.spec.errors import InputError
from pqsim.spec.plan import Step, operations
from tests.model.generator import random_scenario

SEEDS = range(int(os.environ.get("PQSIM_SCENARIOS", 35)))


def runnable(seed):
    scenario = random_scenario(seed)
    try:
        survey(scenario)
    except InputError as error:
        assert "several DFO trees" in str(error)
        pytest.skip("Oracle 7 cannot run this plan")
    return scenario


def numbers(value, key=""):
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from numbers(item, f"{key}.{name}")
    elif isinstance(value, int | float):
        yield key, value


def check_numbers(result):
    for key, number in numbers(result.to_dict()):
        assert math.isfinite(number), key
        assert number >= 0 or key.endswith("margin"), key
    assert sum(limit.share for limit in result.limits) == pytest.approx(1 if result.limits else 0, abs=0.01)
    for e in result.executions:
        assert e.queued_s <= e.elapsed_s + 1e-9
        assert e.dop <= e.requested_dop
        assert e.servers % e.dop == 0


def check_bytes(scenario, result):
    """Executions, tablespaces and disks each count for themselves."""
    if any(job.overloaded for job in result.jobs):
        return
    executions = sum(
        e.weight * (e.read_bytes + e.written_bytes + e.temp_read_bytes + e.temp_written_bytes)
        for e in result.executions
    )
    read, written = sum(t.read_bytes for t in result.tablespaces), sum(t.written_bytes for t in result.tablespaces)
    if not any(job.background for job in scenario.workload.values()):
        assert read + written == pytest.approx(executions, rel=1e-4, abs=1000)
    for e in result.executions:
        if e.status == "done":
            assert e.temp_read_bytes == pytest.approx(e.temp_written_bytes, rel=1e-4, abs=10)

    disks = sum(device.moved_bytes for device in result.devices if device.kind == "disk")
    slack = 1e-3 if result.exact else 0.1
    # The database writer may still have blocks to write when the last statement ends.
    assert disks >= read * (1 - slack) - 1000
    spaces = scenario.database.tablespaces.values()
    plain = all(space.redundancy == "none" and space.files == "raw" for space in spaces)
    if (plain or not written) and "page fault" not in result.waits_s:
        assert disks <= (read + written) * (1 + slack) + 10_000


def check_rows(result):
    for monitor in result.monitors:
        rows = Counter()
        for traffic in monitor.pq_tqstat:
            rows[traffic.dfo_number, traffic.tq_id, traffic.server_type] += traffic.num_rows
        for tree, queue, _ in rows:
            assert rows[tree, queue, "Producer"] == pytest.approx(rows[tree, queue, "Consumer"], rel=1e-6, abs=64)
        if all(e.status == "done" for e in result.executions):
            planned = sum(line.rows for line in monitor.lines if line.operation.startswith("PX SEND"))
            assert rows.total() / 2 == pytest.approx(planned, rel=1e-4, abs=len(monitor.pq_tqstat))


def check_bounds(scenario, result):
    """Reported utilisation is capped at 1, so this works from the devices' own counts."""
    if any(job.overloaded for job in result.jobs):
        return
    hardware, allowed_s = scenario.hardware, result.elapsed_s * (1.001 if result.exact else 1.1)
    for device in result.devices:
        assert device.utilization <= 1
        group = hardware.storage.get(device.group.split()[0])
        if device.kind == "disk":
            assert device.moved_bytes / group.disk.transfer_rate_bytes_per_s <= allowed_s
        elif device.kind == "controller":
            assert device.moved_bytes / group.controller.bandwidth_bytes_per_s <= allowed_s
        elif device.kind == "interconnect":
            assert device.moved_bytes / hardware.interconnect.bandwidth_bytes_per_s <= allowed_s
    threads = hardware.nodes * hardware.cpu.cores * hardware.cpu.threads_per_core
    assert sum(e.weight * e.cpu_s for e in result.executions) / threads <= allowed_s
    assert max(sample.busy_servers for sample in result.pool) <= (
        hardware.nodes * scenario.database.parameters.parallel_max_servers
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_results_add_up(seed):
    scenario = runnable(seed)
    result = simulate(scenario, seed, exact=seed % 3 == 0)
    check_numbers(result)
    check_bytes(scenario, result)
    check_rows(result)
    check_bounds(scenario, result)


@pytest.mark.parametrize("seed", SEEDS)
def test_everything_is_given_back(seed):
    site = Site(runnable(seed))
    database = Run(site, str(seed), lots=20).database
    database.env.run()  # open cursors close, and an overloaded job's backlog ends
    assert not any(slave.is_busy for slaves in database.pool.slaves for slave in slaves)
    assert database.pool.samples[-1].busy_servers == database.pool.samples[-1].queued_statements == 0
    assert database.tally.temp_bytes == pytest.approx(0, abs=1)
    assert database.space.drive_bytes == pytest.approx(site.dictionary.space.drive_bytes, abs=1)
    for node, instance, slaves in zip(database.machine.nodes, database.instances, database.pool.slaves, strict=True):
        idle_bytes = site.settings.sga_bytes + site.settings.process_bytes * sum(slave.is_alive for slave in slaves)
        assert node.memory.used_bytes == pytest.approx(idle_bytes, abs=1)
        assert (instance.pga_bytes, instance.message_buffer_bytes) == pytest.approx((0, 0), abs=1)
        assert not instance.wanted_areas


@pytest.mark.parametrize("seed", SEEDS[::6])
def test_the_same_seed_gives_the_same_result(seed):
    assert simulate(runnable(seed), seed) == simulate(runnable(seed), seed)


def test_the_scenarios_use_every_step():
    scenarios = [random_scenario(seed) for seed in range(100)]
    used = {type(o) for each in scenarios for statement in each.statements.values() for o in operations(statement.plan)}
    assert len(used) == len(Step.model_fields)
