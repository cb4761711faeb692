"""What CALIBRATE_IO measured: as a DBA's block prints it, or from DBA_RSRC_IO_CALIBRATE."""

import re

from pqsim.importers import storage
from pqsim.importers.draft import Draft
from pqsim.importers.figures import number
from pqsim.importers.quantities import time_text
from pqsim.importers.queries import Row, query_rows
from pqsim.importers.text import Unreadable, lines_of, tabbed_lines_of

_LABELS = {
    "iops": "iops|requests per second",
    "pmbps": "pmbps",
    "mbps": "mbps|mb/s",
    "lat": "(?<!max[_ ])lat(?:ency)?",  # the maximum is what the calibration was asked to keep to
}
_PRINTED = {
    name: re.compile(rf"(?i)(?<![a-z])(?:{label})\b(?:[^=:\d]{{0,40}}[=:] *| +(?=[\d.,]+$))([\d.,]+)")
    for name, label in _LABELS.items()
}
_COLUMN = re.compile(r"(?:MAX_|ACTUAL_)?(IOPS|PMBPS|MBPS|LAT)(?:ENCY)?")


def read(text: str, draft: Draft) -> bool:
    if not re.search(r"(?i)mbps|max(imum)?[_ ]mb/s", text):
        return False
    lines = lines_of(text)
    printed = [(name, cell) for line in lines for name, label in _PRINTED.items() for cell in label.findall(line)]
    listed = [pair for row in query_rows(tabbed_lines_of(text), _is_header) for pair in _listed_figures(row)]
    # The last run wins. A zero is a value that was rounded away, or not measured.
    found = {}
    for label, cell in (*printed, *listed):
        if value := _figure(label.lower(), cell):
            found[label.lower()] = value
    if "mbps" not in found:
        if printed or listed or any(_is_header(re.findall(r"[^\s,;\"]+", line)) for line in lines):
            raise Unreadable(
                "is CALIBRATE_IO output without a run whose figures are numbers and whose MAX_MBPS is above zero; "
                "correct it, or run the calibration again"
            )
        return False
    rates = {f"max_{name}": f"{found[name]:.10g} MiB/s" for name in ("mbps", "pmbps") if name in found}
    draft.section("database", "io_calibration").update(rates)
    latency = time_text(found["lat"] / 1000) if "lat" in found else None
    iops = round(found.get("iops", 0)) or None
    storage.write(
        draft, "CALIBRATE_IO", {"transfer_rate": rates["max_mbps"], "iops": iops, "latency": latency}, trusted=True
    )
    if latency:
        draft.assume("storage latency", "as calibrated, although that was under full load")
    return True


def _figure(name: str, cell: str) -> float | None:
    """The marks depend on the session's territory, but only the latency has a fraction, and it never has thousands."""
    if name == "lat":
        return number(cell.replace(",", "."))
    return number(cell.replace(".", "") if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", cell) else cell)


def _is_header(names: list[str]) -> bool:
    return any(map(_COLUMN.fullmatch, names)) and all(re.fullmatch(r"\w+", name) for name in names)


def _listed_figures(row: Row) -> list[tuple[str, str]]:
    """A row's figures by name; none if their columns hold anything else, such as a wrapped row's timestamp."""
    figures = [(match[1], cell) for name, cell in row.items() if (match := _COLUMN.fullmatch(name))]
    return figures if all(re.fullmatch(r"[\d.,]+([eE][-+]?\d+)?", cell) for _, cell in figures) else []
