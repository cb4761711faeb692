"""SQL Monitor reports, as text, XML or active HTML."""

from pqsim.importers.monitor import from_text, from_xml
from pqsim.importers.monitor.from_xml import is_xml
from pqsim.importers.monitor.monitor_report import Process, Report, Usage
from pqsim.importers.plans.printed_plan import check_length

__all__ = ["Process", "Report", "Usage", "is_xml", "read_reports"]


def read_reports(text: str) -> list[Report]:
    """Every report in a text; none if it is of another kind. Raises `Unreadable` for one that is empty or damaged."""
    reports = []
    plan_lines = 0
    for report in (from_xml if is_xml(text) else from_text).read_reports(text):
        check_length(plan_lines := plan_lines + len(report.plan.lines))  # now, and not after reading the rest
        reports.append(report)
    return reports
