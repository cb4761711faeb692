"""The files given to `calibrate`, told apart by their content: parts of a scenario, and measured runs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from pqsim.importers import printed_text as texts
from pqsim.importers.files import read_reports, report_scenario
from pqsim.importers.measured_runs import is_table, read_table
from pqsim.importers.monitor import Report
from pqsim.importers.plans.printed_plan import NARROWED
from pqsim.spec import bundled
from pqsim.spec.base import fields
from pqsim.spec.errors import InputError
from pqsim.spec.hardware import Hardware
from pqsim.spec.input_files import Document
from pqsim.spec.keys import as_text, section
from pqsim.spec.loading import build
from pqsim.spec.merging import read
from pqsim.spec.scenario import Design, Scenario
from pqsim.studies.calibration.runs import Run

_NOTABLE = 0.05  # of a run, for the waits that are not modelled to get a note
_UNMODELLED_WAITS = "application", "cluster", "concurrency"
_FEWEST_SERVERS = 3  # of a set on each node, for a median to tell
_SCENARIO = re.compile(rf"(?m)^[{{\s]*\"?({'|'.join(['extends', *fields(Scenario)])})\"?:")


@dataclass
class Evidence:
    runs: list[Run] = field(default_factory=list)
    measured: list[str] = field(default_factory=list)
    """The scenario's keys that were read from the runs' reports."""
    notes: list[str] = field(default_factory=list)


def gather(files: Sequence[str | Path], settings: Mapping[str, str]) -> tuple[Scenario, Evidence]:
    evidence = Evidence()
    parts: list[str | Path] = []
    reports: dict[str, Report] = {}
    for file in files:
        path = bundled.find(file)
        text = texts.read(path)
        if is_table(text) or path.suffix.lower() in (".csv", ".tsv"):
            rows, notes = read_table(text, str(file))
            evidence.runs += [Run(*row) for row in rows]
            evidence.notes += notes
        elif path.suffix.lower() in (".yaml", ".yml") or _SCENARIO.search(text):
            parts.append(file)
        else:
            first, *others = read_reports(path)
            reports[str(file)] = first
            reports |= {f"{file} ({number})": report for number, report in enumerate(others, start=2)}
    if not evidence.runs and not reports:
        raise InputError("no measured runs: add a SQL Monitor report, or a CSV with columns such as dop,elapsed_s")
    if not parts:
        raise InputError("no scenario: add a YAML file or a bundled name that describes the machine")
    document = read(*parts)
    document.take(*fields(Design))
    statements = _import_statements(document, reports, evidence)
    scenario = build(document, settings)
    for source, report in reports.items():
        run = _as_run(source, report, statements[source], scenario.hardware)
        evidence.runs.append(run)
        if report.plan.is_narrowed:
            evidence.notes.append(f"{source}: {NARROWED}")
        if (wait_s := _unmodelled_wait_s(report)) > _NOTABLE * run.elapsed_s:
            evidence.notes.append(
                f"{source}: a process waited {wait_s:.3g} s for locks or other instances' blocks. "
                "pqsim leaves such waits out, so this run's elapsed time counts for less"
            )
    return scenario, evidence


def _import_statements(document: Document, reports: Mapping[str, Report], evidence: Evidence) -> dict[str, str]:
    """Each report's statement. One that the scenario lacks is imported from the first report of its plan."""
    names: dict[str, str] = {}
    has_added = False
    for source, report in reports.items():
        addition = as_text(report_scenario(report))
        names[source] = next(iter(addition["statements"]))
        statements = document.data.get("statements")
        if isinstance(statements, dict) and names[source] in statements:
            continue
        if statements and not has_added:
            evidence.notes.append(
                f"{source}: added as {names[source]}; the scenario's own statements are not fitted to it"
            )
        has_added = True
        # A size that the import had to estimate is no measurement, and nor is one that the user's own files give.
        own_tables = section(document.data, "database", "tables")
        for name, record in section(addition, "imports", "tables").items():
            if record["basis"] == "read" and name not in own_tables:
                evidence.measured.append(f"database.tables.{name}.size")
        if not document.data.get("workload"):
            addition.pop("workload", None)
        # What the user wrote, a table's true size for one, is better than what a report implies.
        document.data = _filled_from(document.data, addition)
    evidence.measured = list(dict.fromkeys(evidence.measured))
    return names


def _filled_from(upper: Any, lower: Any) -> Any:
    """`upper`, with whatever it lacks taken from `lower`, at every depth."""
    if isinstance(upper, dict) and isinstance(lower, dict):
        return {key: _filled_from(upper.get(key), lower.get(key)) for key in upper | lower}
    return lower if upper is None else upper


def _as_run(source: str, report: Report, statement: str, hardware: Hardware) -> Run:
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
    tolerance = {name: 0.5 for name, value in measured.items() if name.endswith("_s") and value == round(value)}
    tolerance["elapsed_s"] = tolerance.get("elapsed_s", 0) + _unmodelled_wait_s(report)
    profiled = bool(report.processes) and report.dop != 1
    return Run(source, settings, measured, statement, tolerance, _node_cpu_s(report), profiled)


def _unmodelled_wait_s(report: Report) -> float:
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
