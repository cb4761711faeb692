"""The files given to `calibrate`, told apart by their content: parts of a scenario, and measured runs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pqsim.importers import text as texts
from pqsim.importers.files import read_reports
from pqsim.importers.monitor import Report
from pqsim.importers.plans.record import NARROWED
from pqsim.spec import bundled
from pqsim.spec.base import fields
from pqsim.spec.document import Document
from pqsim.spec.errors import InputError
from pqsim.spec.experiment import Design
from pqsim.spec.loading import build
from pqsim.spec.merging import read
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.reports import as_run, imported, unmodelled_wait_s
from pqsim.studies.calibration.runs import Run
from pqsim.studies.calibration.table import is_table, read_table

_NOTABLE = 0.05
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
            runs, notes = read_table(text, str(file))
            evidence.runs += runs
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
    statements = _adopt(document, reports, evidence)
    scenario = build(document, settings)
    for source, report in reports.items():
        evidence.runs.append(run := as_run(source, report, statements[source], scenario.hardware))
        if report.plan.is_narrowed:
            evidence.notes.append(f"{source}: {NARROWED}")
        if (wait_s := unmodelled_wait_s(report)) > _NOTABLE * run.elapsed_s:
            evidence.notes.append(
                f"{source}: a process waited {wait_s:.3g} s for locks or other instances' blocks. "
                "pqsim leaves such waits out, so this run's elapsed time counts for less"
            )
    return scenario, evidence


def _adopt(document: Document, reports: Mapping[str, Report], evidence: Evidence) -> dict[str, str]:
    """Each report's statement. One that the scenario lacks is imported from the first report of its plan."""
    names: dict[str, str] = {}
    for source, report in reports.items():
        names[source], addition = imported(report)
        statements = document.data.get("statements")
        if isinstance(statements, dict) and names[source] in statements:
            continue
        if statements and not evidence.measured:
            evidence.notes.append(
                f"{source}: added as {names[source]}; the scenario's own statements are not fitted to it"
            )
        # What the user wrote, a table's true size for one, is better than what a report implies.
        tables = addition.get("database", {}).get("tables", {})
        evidence.measured += [f"statements.{names[source]}.plan", *(f"database.tables.{name}" for name in tables)]
        if not document.data.get("workload"):
            addition.pop("workload", None)
        document.data = _beneath(document.data, addition)
    evidence.measured = list(dict.fromkeys(evidence.measured))
    return names


def _beneath(upper: Any, lower: Any) -> Any:
    """`upper`, with whatever it lacks taken from `lower`."""
    if isinstance(upper, dict) and isinstance(lower, dict):
        return {key: _beneath(upper.get(key), lower.get(key)) for key in upper | lower}
    return lower if upper is None else upper
