"""What must hold of any scenario, and the trial that one seed stands for."""

import contextlib
import io
import json
import math
from collections import Counter

import numpy as np
import pytest

from pqsim.model.approximation.decomposition import Decomposition
from pqsim.model.simulation import MOST_EXECUTIONS, simulate, sketch
from pqsim.model.workload.run import Run
from pqsim.oracle.program import Placement
from pqsim.oracle.review.survey import survey
from pqsim.oracle.site import Site
from pqsim.report.output import terminal
from pqsim.report.output.html_page import page_files
from pqsim.report.run.chrome_trace import timeline
from pqsim.report.run.summary import run_document
from pqsim.studies.measures import measures
from tests.properties.generator import random_scenario


def scenario_of(seed):
    return random_scenario(seed, is_large=seed % 10 == 9 or seed % 20 == 3)


@np.errstate(divide="raise", over="raise", invalid="raise")
def trial(seed, scenario=None):
    """Raises if anything is wrong.

    The seed also picks the mode, and how much of the report is rendered: charts cost more than ten simulations.
    """
    scenario = scenario or scenario_of(seed)
    survey(scenario)
    # A small scenario may still be long: every row may be a page fault, or a join may multiply its rows.
    exact = seed % 2 == 0 and Decomposition(Site(scenario), 0, MOST_EXECUTIONS).pilot.database.steps < 10**6
    # A small scenario is run exactly unless it is sketched. Most need not be repeated until their intervals are narrow.
    precision = None if seed % 50 == 19 else 1
    result = sketch(scenario, seed) if seed % 10 in (1, 3, 7) else simulate(scenario, seed, exact, precision)
    check(scenario, result)
    check_report(scenario, result, in_terminal=seed % 7 == 0, as_page=seed % 199 == 1)
    if seed % 3 == 0:
        check_run(scenario, seed, exact)


def check(scenario, result):
    check_numbers(result)
    check_bytes(scenario, result)
    check_rows(result)
    check_time(result)
    check_work(scenario, result)
    check_pool(scenario, result)
    check_bounds(scenario, result)


def check_report(scenario, result, in_terminal=True, as_page=False):
    json.dumps([result.to_dict(), timeline(result), measures(result)], allow_nan=False)
    document = run_document("random", scenario, result)
    if in_terminal:
        with contextlib.redirect_stdout(io.StringIO()) as text:
            terminal.show(document, detail=True)
        assert not {"nan", "inf", "None"} & set(text.getvalue().replace("%", " ").split())
    if as_page:
        assert page_files(document)["report.html"]


def numbers(value, key=""):
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from numbers(item, f"{key}.{name}")
    elif isinstance(value, int | float):
        yield key, value


def check_numbers(result):
    for key, number in numbers(result.to_dict()):
        assert type(number) in (int, float, bool), key  # and none of numpy's
        assert math.isfinite(number), key
        assert number >= 0 or key.endswith("margin"), key
    assert sum(limit.share for limit in result.limits) == pytest.approx(1 if result.limits else 0, abs=0.01)
    for e in result.executions:
        assert e.queued_s <= e.elapsed_s + 1e-9
        assert e.dop <= e.requested_dop
        assert e.servers == 0 or e.servers >= e.dop
    for job in result.jobs:
        assert job.p50_s <= job.p95_s <= job.p99_s
        assert job.failed + job.downgraded <= job.executions + 1
        assert job.start_s <= job.end_s <= result.elapsed_s
        assert job.mean_s or not job.overloaded or job.failed == job.executions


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
        # Each execution's bytes are rounded.
        assert read + written == pytest.approx(
            executions, rel=1e-4, abs=1000 + sum(e.weight for e in result.executions)
        )
    for e in result.executions:
        if e.status == "done" and scenario.statements[e.statement].plan[0].name != "totals":
            assert e.temp_read_bytes == pytest.approx(e.temp_written_bytes, rel=1e-4, abs=10)

    disks = sum(device.moved_bytes for device in result.devices if device.kind == "disk")
    slack = 1e-3
    # The database writer may still have blocks to write when the last statement ends.
    caching = [name for name, group in scenario.hardware.storage.items() if has_read_cache(group)]
    cached = sum(d.moved_bytes for d in result.devices if d.kind == "controller" and d.group.split()[0] in caching)
    assert disks + cached >= read * (1 - slack) - 1000
    # Rebuilds, reads from parity, inodes and paging all add traffic. Otherwise a byte costs at most RAID 5's four.
    spaces = scenario.database.tablespaces.values()
    is_raw = all(space.files == "raw" for space in spaces)
    if (
        is_raw
        and not scenario.failures.given("failed_disks", "lost_controllers")
        and "page fault" not in result.waits_s
    ):
        copies = 1 if all(space.redundancy == "none" for space in spaces) else 4
        assert disks <= (read + copies * written) * (1 + slack) + 10_000


def has_read_cache(group):
    return group.controller and group.controller.read_cache_bytes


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


def check_time(result):
    """Every process's time is on some wait event, and no process works outside its execution."""
    if any(job.overloaded for job in result.jobs):
        return
    least_s = sum(e.weight * e.elapsed_s for e in result.executions)
    most_s = sum(e.weight * e.elapsed_s * (1 + max(e.servers, e.dop)) for e in result.executions)
    if not any(e.dop > 1 and not e.servers for e in result.executions):  # loaders have no coordinator to wait for them
        assert sum(result.waits_s.values()) >= least_s * 0.999 - 1e-9
    assert sum(result.waits_s.values()) <= most_s * 1.001 + 1e-9
    for monitor in result.monitors:
        longest_s = max(e.elapsed_s for e in result.executions if e.job == monitor.job)
        for span in monitor.spans:
            assert 0 <= span.start_s <= span.end_s <= longest_s * 1.001 + 1e-9


def check_work(scenario, result):
    """A statement gives the same rows however many servers it gets, and a direct scan reads all of its segment."""
    cursors = Site(scenario).cursors
    for e in (e for e in result.executions if e.status == "done"):
        cursor = cursors[e.job][e.statement]
        if e.dop > 1:
            assert e.servers == sum(min(e.dop, width) for width in cursor.alone.set_widths)
        assert e.rows == pytest.approx(cursor.program(Placement(0)).rows, rel=1e-6, abs=1e-6)
        if e.dop == e.requested_dop:
            warm = cursor.program(cursor.alone.placement, frozenset(cursor.scanned))  # serial scans then use the cache
            scans = [stage.scan for phase in warm.phases for stage in phase.stages if stage.scan]
            assert e.read_bytes >= 0.9999 * sum(s.segment.size_bytes for s in scans if s.through_cache == "no") - 1


def check_pool(scenario, result):
    settings, nodes = Site(scenario).settings, scenario.hardware.nodes
    assert max(sample.busy_servers for sample in result.pool) <= nodes * settings.max_servers
    assert max((e.servers for e in result.executions), default=0) <= result.pq_sysstat["Servers Highwater"]
    assert result.peak_memory_bytes >= settings.sga_bytes
    assert result.peak_temp_bytes >= max((e.peak_temp_bytes for e in result.executions), default=0) - 1


def check_bounds(scenario, result):
    """No process or device does more than there was time for."""
    hardware, slack = scenario.hardware, 1.001
    for e in result.executions:
        assert e.cpu_s <= slack * (e.elapsed_s - e.queued_s) * (1 + max(e.servers, e.dop)) + 1e-9
    # Load that nobody waits for may be booked past the end of the run.
    if any(job.overloaded for job in result.jobs) or any(job.background for job in scenario.workload.values()):
        return
    threads = hardware.nodes * hardware.cpu.cores * hardware.cpu.threads_per_core
    assert sum(e.weight * e.cpu_s for e in result.executions) / threads <= slack * result.elapsed_s
    late_requests, late_bytes = left_in_flight(scenario, result)
    for device in result.devices:
        if part := part_of(hardware, device):
            assert device.moved_bytes - late_bytes <= slack * most(part, "bytes_per_s", result.elapsed_s), device.name
            assert device.requests - late_requests <= slack * most(part, "iops", result.elapsed_s), device.name


def left_in_flight(scenario, result):
    """The most requests and bytes that nobody waits for: each writer's last batch, and each rebuild's last megabyte."""
    settings, rebuilds = Site(scenario).settings, len(scenario.failures.failed_disks)
    writes = scenario.hardware.nodes * settings.writers * scenario.costs.writer_batch
    has_written = "page fault" in result.waits_s or any(space.written_bytes for space in result.tablespaces)
    writes *= 8 * has_written  # with copies, parity and inodes
    return 1 + writes + 6 * rebuilds, 1 + writes * settings.block_bytes + 6 * rebuilds * 2**20


def part_of(hardware, device):
    if device.kind in ("disk", "controller"):
        return getattr(hardware.storage[device.group.split()[0]], device.kind)
    return getattr(hardware, device.kind) if device.kind in ("adapter", "interconnect") else None


def most(part, unit, time_s):
    """The bytes or requests that a part's data sheet allows in a time, with a full balance of burst credits."""
    per_s = max((rate for name, rate in part if name.endswith(unit) and rate), default=math.inf)
    if per_s == math.inf:
        return per_s
    burst = getattr(part, "burst", None)
    extra_per_s = max((rate - per_s for name, rate in burst or () if name.endswith(unit) and rate), default=0)
    return per_s * time_s + (extra_per_s and extra_per_s * min(time_s, burst.duration_s))


def check_run(scenario, seed, exact):
    """What a result does not show: utilisation before it is capped at 1, and that everything is given back."""
    site = Site(scenario)
    if exact:
        run = Run(site, str(seed))
        run.run()
    else:
        run = Decomposition(site, seed, MOST_EXECUTIONS).pilot
    for utilizations in run.utilizations, run.gauge.peaks, run.gauge.working_utilizations():
        assert -1e-6 <= utilizations.min() <= utilizations.max() <= 1 + 1e-6
    database = run.database
    database.env.run()  # open cursors close, and an overloaded job's backlog ends
    assert not any(slave.is_busy for slaves in database.pool.slaves for slave in slaves)
    assert database.pool.samples[-1].busy_servers == database.pool.samples[-1].queued_statements == 0
    assert database.temp_bytes == pytest.approx(0, abs=1)
    assert database.space.drive_bytes == pytest.approx(site.dictionary.space.drive_bytes, abs=1)
    for node, instance, slaves in zip(database.machine.nodes, database.instances, database.pool.slaves, strict=True):
        idle_bytes = site.settings.sga_bytes + site.settings.process_bytes * sum(slave.is_alive for slave in slaves)
        assert node.memory.used_bytes == pytest.approx(idle_bytes, abs=1)
        assert (instance.pga_bytes, instance.message_buffer_bytes) == pytest.approx((0, 0), abs=1)
        assert not instance.wanted_areas
