"""SQL Monitor reports as measured runs, and as the statements that they measured."""

from collections.abc import Mapping
from statistics import median
from typing import Any

from pqsim.importers.files import report_scenario
from pqsim.importers.monitor import Report
from pqsim.spec.document import as_text
from pqsim.spec.errors import InputError
from pqsim.spec.hardware import Hardware
from pqsim.studies.calibration.runs import Run

SLOWDOWNS = "hardware.node_slowdowns"

_UNLIKE = 1.2  # between two nodes' CPU time for the same work
_FEWEST_SERVERS = 3  # of a set on each node, for a median to tell


def imported(report: Report) -> tuple[str, dict[str, Any]]:
    """The name of a report's statement, and a scenario without a machine."""
    scenario = as_text(report_scenario(report))
    return next(iter(scenario["statements"])), scenario


def as_run(source: str, report: Report, statement: str, hardware: Hardware, slow: Mapping[int, float]) -> Run:
    """A run of a statement on the machine of a scenario, with as many nodes as the report had.

    `slow` holds the `slowdowns` that any report showed, for a report that cannot show its own.
    """
    if report.plan.is_partial or not report.elapsed_s:
        raise InputError(f"{source}: is of a statement that had not finished, so its times cannot be fitted")
    measured = {"elapsed_s": report.elapsed_s} | ({"cpu_s": report.cpu_s} if report.cpu_s else {})
    if report.total.database_s:
        measured["io_wait_s"] = report.total.waits_s.get("io", 0)
    if report.temp_bytes and report.total.written_bytes and _only_reads(report):
        measured["temp_written_bytes"] = report.total.written_bytes
    settings = {"dop": str(report.dop)} if report.dop else {}
    if hardware.architecture == "smp" and report.nodes > 1:
        raise InputError(f"{source}: ran on {report.nodes} nodes; set hardware.architecture to cluster")
    if hardware.architecture == "cluster" and report.processes:
        settings["hardware.nodes"] = str(report.nodes)
        own = slowdowns(report) if report.nodes > 1 else slow
        if slow:
            settings[SLOWDOWNS] = str([own.get(instance, 1) for instance in report.servers_by_node])
    rounding = {name: 1.0 for name, value in measured.items() if name.endswith("_s") and value == round(value)}
    return Run(source, settings, measured, statement, rounding, profiled=bool(report.processes) and report.dop != 1)


def slowdowns(report: Report) -> dict[int, float]:
    """By instance: its servers' CPU time over that on the quickest node. Empty if the nodes are much alike.

    Medians within each server set, so that one server with a popular key does not make its node look slow.
    """
    groups: dict[int, dict[tuple[int, int], list[float]]] = {}
    for each in report.processes:
        if each.server_set:
            groups.setdefault(each.instance, {}).setdefault((each.tree, each.server_set), []).append(each.usage.cpu_s)
    sets = {name for own in groups.values() for name in own}
    if any(len(own.get(name, ())) < _FEWEST_SERVERS for own in groups.values() for name in sets):
        return {}
    cpu_s = {instance: sum(map(median, groups[instance].values())) for instance in sorted(groups)}
    least_s = min(cpu_s.values(), default=0)
    if not least_s or max(cpu_s.values()) < _UNLIKE * least_s:
        return {}
    return {instance: round(time_s / least_s, 2) for instance, time_s in cpu_s.items()}


def _only_reads(report: Report) -> bool:
    """Otherwise not all that was written went to temp."""
    return not any(
        line.operation.startswith(("LOAD", "INSERT", "UPDATE", "DELETE", "MERGE S")) for line in report.plan.lines
    )
