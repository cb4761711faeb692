"""Files of any kind, recognised by their content and merged into one scenario."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pqsim.importers import collected, init_parameters, monitor, tqstat
from pqsim.importers.awr.interval import Interval, check_compatible, timeline
from pqsim.importers.awr.reading import read_intervals
from pqsim.importers.awr.to_scenario import write_host, write_workload
from pqsim.importers.draft import Draft, Note, completed, to_yaml
from pqsim.importers.plans.indented_listings import read_listings
from pqsim.importers.plans.printed_plan import Plan, check_length
from pqsim.importers.plans.round_trip import Figure
from pqsim.importers.plans.statements import write_statements
from pqsim.importers.plans.table_listings import read_tables
from pqsim.importers.plans.tree import build_tree
from pqsim.importers.printed_text import IF_BINARY, Unreadable, lines_of, read
from pqsim.importers.storage_benchmarks import calibrate_io, fio, measured_array, orion
from pqsim.spec.display import format_seconds
from pqsim.spec.errors import InputError
from pqsim.spec.input_files import Document
from pqsim.spec.keys import walk
from pqsim.spec.loading import build
from pqsim.spec.parsing import parse_yaml

_ORDER = ("hardware", "database", "statements", "workload", "calibration", "imports")
_SUPPORTED = (
    "pqsim imports AWR and Statspack reports, execution plans, SQL Monitor reports, parameter files, show parameter, "
    "V$PQ_TQSTAT, CALIBRATE_IO, Orion's summary, fio's output and the output of `pqsim import --script`"
)
_OTHER_KINDS = {
    r"(?m)^(hardware|statements|database):\s*(\{|#|$)": "is a scenario already; give it to `pqsim run`",
}
"""Files that hold parameters or figures, which must not be taken for the whole of what they say."""
_UNSUPPORTED = {
    r"(?m)^(\d;)?(fio-\d|Run status group)": "is fio's terse output, or lacks its jobs; give its whole usual output",
    r"(?m)^Large/Small,": "is one of Orion's tables; give the file whose name ends in _summary.txt",
    r"(?i)cannot fetch plan|could not be found|no rows selected": "holds only Oracle's message that it found nothing",
    r"(?i)\bSERVER_TYP": "is V$PQ_TQSTAT output that lacks TQ_ID, SERVER_TYPE and NUM_ROWS on one line of each row",
    r"(?m)^STAT #\d": "is a raw SQL trace; give it to TKPROF, and import what that writes",
    r"\bCardinality: |\bPARENT_ID\b|<plan\b|<th[^<>]{0,99}>Operation": (
        "is a plan in another tool's form; print it with DBMS_XPLAN"
    ),
    r"(?i)\| *Operation *\|": "has a plan's header but none of its lines",
}


@dataclass(frozen=True)
class Imported:
    scenario: dict[str, Any]
    """What `text` loads to. It lacks a machine, unless it is from AWR or Statspack."""
    text: str
    kinds: dict[str, list[str]]
    """What each file held."""
    assumed: list[Note]
    unmodelled: list[Note]
    reports: list[monitor.Report]
    figures: dict[str, list[Figure]]
    """By statement: what its source measured, beside what the scenario gives."""
    advice: list[str]
    intervals: list[Interval]
    """Of AWR and Statspack reports, in order, with the instances of each added up."""


def _add_intervals(text: str, draft: Draft) -> bool:
    intervals, are_whole = read_intervals(text)
    for interval in intervals:
        check_compatible(interval, draft.intervals)
        draft.intervals.append(interval)
    if not are_whole:
        draft.advice.append("A report is cut short, but only after the last section that is read.")
    return bool(intervals)


def _add_reports(text: str, draft: Draft) -> bool:
    reports = monitor.read_reports(text)
    draft.reports += reports
    if any(report.has_other_plans for report in reports):
        draft.omit("plans beside a SQL Monitor report", "they are not imported; give them in a file of their own")
    return _add_plans(draft, [report.plan for report in reports])


def _add_printed_plans(text: str, draft: Draft) -> bool:
    lines = lines_of(text)
    return _add_plans(draft, read_tables(lines) or read_listings(lines))


def _add_plans(draft: Draft, plans: list[Plan]) -> bool:
    draft.plans += plans
    check_length(sum(len(plan.lines) for plan in draft.plans))
    for plan in plans:
        build_tree(plan)  # so that a broken one is blamed on its own file
    return bool(plans)


Importer = Callable[[str, Draft], bool]
"""Adds what it finds in a text to the draft, and says whether the text was of its kind."""

WHOLE_FILE: dict[str, Importer] = {
    "AWR or Statspack report": _add_intervals,
    "SQL Monitor report": lambda text, draft: monitor.is_xml(text) and _add_reports(text, draft),
    "fio benchmark": fio.read,
    "database description": collected.read,
}
PLANS: dict[str, Importer] = {"SQL Monitor report": _add_reports, "execution plan": _add_printed_plans}
"""A text is read as the first of these that it is, since a report holds a plan too."""
PASTED_TOGETHER: dict[str, Importer] = {
    "V$PQ_TQSTAT": tqstat.read,
    "parameters": init_parameters.read,
    "CALIBRATE_IO": calibrate_io.read,
    "Orion benchmark": orion.read,
}
"""One spool of a session may hold several of these, and plans."""


def import_files(*paths: str | Path) -> Imported:
    """Raises `InputError` for a file that is empty, damaged or of no known kind."""
    draft = Draft()
    kinds = {}
    for path in paths:
        with _naming_file(path):
            kinds[str(path)] = _read(read(Path(path)), draft)
    with _naming_file(" + ".join(kinds)):
        imported = _finish(draft, kinds)
    _check(imported.text, " + ".join(kinds))
    return imported


def read_reports(path: str | Path) -> list[monitor.Report]:
    """Every SQL Monitor report in a file, which must have one."""
    with _naming_file(path):
        reports = monitor.read_reports(read(Path(path)))
        if not reports:
            raise Unreadable("is not a SQL Monitor report")
        for report in reports:
            build_tree(report.plan)  # so that a broken one is blamed on its own file
    return reports


def report_scenario(report: monitor.Report, measured_cpu: bool = True) -> dict[str, Any]:
    """A report's tables, its one statement and a job for it, to lay over a machine.

    With `measured_cpu`, the steps' `cpu_time` add up to the report's CPU, that of messages and spills included.
    """
    scenario = _finish(Draft(plans=[report.plan if measured_cpu else replace(report.plan, cpu_s=None)]), {}).scenario
    for statement in scenario["statements"].values():
        statement.pop("cpu_factor", None)  # a calibration finds it, for the machine's own clock
        # Given the rows' widths, it finds what memory and temp each add to them, which one factor cannot tell apart.
        if any(line.estimated_bytes for line in report.plan.lines):
            for keys in [value for _, value in walk(statement["plan"]) if isinstance(value, dict)]:
                keys.pop("area_factor", None)
    return scenario


@contextmanager
def _naming_file(path: str | Path) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise InputError(f"{path}: {error}") from None


def _read(text: str, draft: Draft) -> list[str]:
    if not text.strip():
        raise Unreadable("is empty")
    if "\0" in text and re.search(r"\*\.\w+=", text):  # an spfile whose bytes happen to pass for text
        raise Unreadable(f"is not a text file; {IF_BINARY}")
    for kind, importer in WHOLE_FILE.items():
        if importer(text, draft):
            return [kind]
    for pattern, cause in _OTHER_KINDS.items():
        if re.search(pattern, text):
            raise Unreadable(cause)
    plans = next(([kind] for kind, importer in PLANS.items() if importer(text, draft)), [])
    if kinds := plans + [kind for kind, importer in PASTED_TOGETHER.items() if importer(text, draft)]:
        return kinds
    causes = (cause for pattern, cause in _UNSUPPORTED.items() if re.search(pattern, text))
    raise Unreadable(next(causes, f"is not of a kind that pqsim recognises; {_SUPPORTED}"))


def _finish(draft: Draft, kinds: dict[str, list[str]]) -> Imported:
    if intervals := timeline(draft.intervals):
        write_host(draft, intervals)
    init_parameters.infer_release(draft)
    tqstat.apply(draft)
    figures = write_statements(draft)
    if intervals:
        names = {id(plan): name for plan, name in zip(draft.plans, figures, strict=True)}
        write_workload(draft, intervals, {each.sql_id: names[id(each.plan)] for each in draft.reports if each.sql_id})
    for report in draft.reports:
        for idle_s, where in (report.queued_s, "in the statement queue"), (report.client_s, "waiting for the client"):
            if idle_s:
                draft.omit("a report's Duration", f"{format_seconds(idle_s)} of it was spent {where}, and is not work")
    measured_array.place_tables(draft)
    draft.scenario = {name: draft.scenario[name] for name in _ORDER if name in draft.scenario}
    draft.assumed = list(dict.fromkeys(draft.assumed))
    draft.unmodelled = list(dict.fromkeys(draft.unmodelled))
    return Imported(
        draft.scenario,
        to_yaml(draft),
        kinds,
        draft.assumed,
        draft.unmodelled,
        draft.reports,
        figures,
        draft.advice,
        intervals,
    )


def _check(text: str, label: str) -> None:
    """Loads the scenario on a minimal machine, so that a figure beyond pqsim's limits is refused now."""
    try:
        build(Document(completed(parse_yaml(text, "the scenario")[0])))
    except InputError as error:
        raise InputError(f"{label}: gives no valid scenario: {error}") from None
