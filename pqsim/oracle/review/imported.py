"""What an import had to guess or leave out, as far as the statements that run rest on it."""

from collections.abc import Iterable

from pqsim.oracle.defaults import Assumed
from pqsim.oracle.program import Program
from pqsim.oracle.site import Site
from pqsim.spec.display import format_size
from pqsim.spec.imports import BASIS_IN_WORDS

_LEAST_SHARE = 0.02  # of the bytes that a statement scans, for a table's size to matter. A guess.


def estimated_sizes(site: Site, programs: Iterable[Program]) -> Assumed:
    """Of the scanned tables that no run or dictionary measured, and that the user has not since corrected."""
    records, found = site.scenario.imports.tables, {}
    for program in programs if records else ():
        scans = [stage.scan for phase in program.phases for stage in phase.stages if stage.scan]
        all_bytes = sum(scan.segment.size_bytes for scan in scans)
        for stored in (scan.stored for scan in scans if scan.segment.size_bytes > _LEAST_SHARE * all_bytes):
            record = records.get(stored.name)
            if record and record.basis != "read" and record.size_bytes == stored.size_bytes:
                basis = f"imported: {BASIS_IN_WORDS[record.basis]}"
                found[f"database.tables.{stored.name}.size"] = format_size(stored.size_bytes), basis
    return found


def measured_settings(site: Site) -> Assumed:
    """What is taken from an imported run because the scenario does not say."""
    found = {}
    for cursor in site.all_cursors:
        if cursor.settings.are_areas_measured:
            statement = site.scenario.statements[cursor.name]
            size = format_size(statement.work_area_bytes or statement.least_work_area_bytes or 0)
            found[f"statements.{cursor.name}.work_area"] = (
                size,
                "from the imported run, until a parameter sizes the PGA",
            )
    return found
