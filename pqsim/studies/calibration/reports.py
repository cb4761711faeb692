"""SQL Monitor reports as measured runs, and as the statements that they measured."""

from statistics import median
from typing import Any

from pqsim.importers.files import report_scenario
from pqsim.importers.monitor import Report
from pqsim.spec.errors import InputError
from pqsim.spec.hardware import Hardware
from pqsim.spec.keys import as_text
from pqsim.studies.calibration.runs import Run

_UNMODELLED_WAITS = "application", "cluster", "concurrency"
_FEWEST_SERVERS = 3  # of a set on each node, for a median to tell


def imported(report: Report) -> tuple[str, dict[str, Any]]:
    """The name of a report's statement, and a scenario without a machine."""
    scenario = as_text(report_scenario(report))
    return next(iter(scenario["statements"])), scenario


def as_run(source: str, report: Report, statement: str, hardware: Hardware) -> Run:
    """A run of a statement on the machine of a scenario, with as many nodes as the report had."""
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
    leeway = {name: 0.5 for name, value in measured.items() if name.endswith("_s") and value == round(value)}
    leeway["elapsed_s"] = leeway.get("elapsed_s", 0) + unmodelled_wait_s(report)
    profiled = bool(report.processes) and report.dop != 1
    return Run(source, settings, measured, statement, leeway, _node_cpu_s(report), profiled)


def unmodelled_wait_s(report: Report) -> float:
    """The longest that one process waited for locks and for other instances' blocks, which may have held up all."""
    usages = [each.usage for each in report.processes]
    return max((sum(usage.waits_s.get(name, 0) for name in _UNMODELLED_WAITS) for usage in usages), default=0)


def _node_cpu_s(report: Report) -> dict[int, float]:
    """Medians within each server set, so that one server with a popular key does not make its node look slow."""
    groups: dict[int, dict[tuple[int, int], list[float]]] = {}
    for each in report.processes:
        if each.server_set:
            groups.setdefault(each.instance, {}).setdefault((each.tree, each.server_set), []).append(each.usage.cpu_s)
    sets = {name for own in groups.values() for name in own}
    if any(len(own.get(name, ())) < _FEWEST_SERVERS for own in groups.values() for name in sets):
        return dict.fromkeys(groups, 0)
    servers = sum(report.servers_by_node.values())
    return {
        instance: sum(map(median, own.values())) * servers / len(sets) / len(groups) for instance, own in groups.items()
    }


def _only_reads(report: Report) -> bool:
    """Otherwise not all that was written went to temp."""
    return not any(
        line.operation.startswith(("LOAD", "INSERT", "UPDATE", "DELETE", "MERGE S")) for line in report.plan.lines
    )
