"""What an import found, assumed and left out."""

from dataclasses import asdict
from operator import itemgetter
from typing import Any

from pqsim.importers.awr.interval import measured
from pqsim.importers.awr.notes import db_time_shares
from pqsim.importers.draft import Note
from pqsim.importers.files import Imported
from pqsim.importers.monitor import Report
from pqsim.report.common.document import Document, Section, Table
from pqsim.report.common.words import counted, listed, size_or_blank
from pqsim.report.run.oracle_views import LOAD_COLUMNS
from pqsim.spec.display import format_seconds

_MOST_NOTES = 30


def import_document(imported: Imported) -> Document:
    database = imported.scenario.get("database", {})
    parts = {
        "statement": imported.scenario.get("statements"),
        "table": database.get("tables"),
        "parameter": database.get("parameters"),
        "storage group": imported.scenario.get("hardware", {}).get("storage"),
    }
    found = [counted(len(part), noun) for noun, part in parts.items() if part]
    files = Table.of(imported.kinds, {"File": str, "Holds": lambda name: ", ".join(imported.kinds[name])})
    runs = Table.of(
        imported.reports,
        {
            "Wall time": lambda report: format_seconds(report.wall_s) if report.wall_s else "",
            "CPU": lambda report: format_seconds(report.cpu_s),
            "DOP": lambda report: str(report.dop or ""),
            "Servers": lambda report: str(report.servers or ""),
            "Nodes": lambda report: str(report.nodes) if report.processes else "",
            "Read, temp included": lambda report: size_or_blank(report.total.read_bytes),
            "Temp": lambda report: size_or_blank(report.temp_bytes),
        },
    )
    loads = [measured(imported.intervals)] if imported.intervals else []
    return Document(
        "Import",
        [f"Imported {listed(found) if found else 'nothing that pqsim models'}.", *imported.advice],
        [
            Section("Files", [files]),
            Section("Measured", [Table.of(loads, LOAD_COLUMNS), runs]),
            Section("Round trip", [_round_trip(imported)]),
            Section("Assumed", [_notes(imported.assumed)]),
            Section("Not modelled", [_notes(imported.unmodelled)]),
        ],
    )


def import_dict(imported: Imported) -> dict[str, Any]:
    """The same, as `--format json` prints it. `measured` is an AWR report's, or else the first of `runs`."""
    runs = [_measured(report) for report in imported.reports]
    found: dict[str, Any] = {
        "scenario": imported.scenario,
        "assumed": [note._asdict() for note in imported.assumed],
        "unmodelled": [note._asdict() for note in imported.unmodelled],
        "advice": imported.advice,
        "round_trip": [
            {
                "statement": name,
                "figure": each.name,
                "measured": each.measured,
                "imported": each.imported,
                "comes_back": each.is_reproduced,
            }
            for name, figures in imported.figures.items()
            for each in figures
        ],
    }
    if runs:
        found |= {"measured": runs[0], "runs": runs}
    if imported.intervals:
        found |= {
            "measured": asdict(measured(imported.intervals)),
            "db_time_shares": db_time_shares(imported.intervals),
        }
    return found


def import_rows(imported: Imported) -> list[dict[str, str]]:
    lists = {"assumed": imported.assumed, "unmodelled": imported.unmodelled}
    return [{"list": name} | note._asdict() for name, notes in lists.items() for note in notes]


def _measured(report: Report) -> dict[str, float | None]:
    return {
        "elapsed_s": report.wall_s,
        "queued_s": report.queued_s,
        "client_s": report.client_s,
        "cpu_s": report.cpu_s if report.cpu_s or report.total.database_s else None,
        "dop": report.dop,
        "servers": report.servers,
        "servers_requested": report.servers_requested,
        "nodes": report.nodes,
        "database_s": report.total.database_s,
        "read_bytes": report.total.read_bytes,
        "written_bytes": report.total.written_bytes,
        "temp_bytes": report.temp_bytes,
    }


def _round_trip(imported: Imported) -> Table:
    """Whatever does not come back is first, in case the table is cut."""
    rows = [
        (name, *figure.in_words(), "yes" if figure.is_reproduced else "no")
        for name, figures in imported.figures.items()
        for figure in figures
        if figure.measured or figure.imported
    ]
    titles = ("Statement", "Figure", "In the source", "As imported", "Comes back")
    columns = {title: itemgetter(at) for at, title in enumerate(titles)}
    return Table.of(sorted(rows, key=itemgetter(-1)), columns, most=_MOST_NOTES)


def _notes(notes: list[Note]) -> Table:
    table = Table.of(notes, {"Of": lambda note: note.subject, "What": lambda note: note.text}, most=_MOST_NOTES)
    return table.noting("The scenario's last lines list them all.") if table.note else table
