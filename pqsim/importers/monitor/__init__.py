"""SQL Monitor reports, as text, XML or active HTML."""

from pqsim.importers.monitor import from_text, from_xml
from pqsim.importers.monitor.record import Process, Report, Usage

__all__ = ["Process", "Report", "Usage", "read_reports"]


def read_reports(text: str) -> list[Report]:
    """Every report in a text; none if it is of another kind. Raises `Unreadable` for one that is empty or damaged."""
    return from_xml.read_reports(text) or from_text.read_reports(text)
