"""What CALIBRATE_IO measured: as a DBA's block prints it, or from DBA_RSRC_IO_CALIBRATE."""

import re
from collections.abc import Iterator

from pqsim.importers import init_parameters
from pqsim.importers.draft import Draft, time_text
from pqsim.importers.printed_text import Row, Unreadable, latency_s, lines_of, number, query_rows, tabbed_lines_of
from pqsim.importers.storage_benchmarks import measured_array
from pqsim.spec.errors import quoted

_LABELS = {
    "iops": "iops|requests per second",
    "pmbps": "pmbps|(mbps|mb/s).* process",
    "mbps": "mbps|mb/s",
    "lat": "(?<!max[_ ])lat(?:ency)?",  # the maximum is what the calibration was asked to keep to
}
# The block is the DBA's own, so its labels vary. But a line holds only labels and their figures, and is no sentence.
_UNIT = r"[^\W\d_]{1,12}(?:/s)?"
_PAIR = re.compile(
    r"([^=:\d,;@]{1,70}?)(?: *[=:] *| +)(\.?\d[\d.,]*?)"
    # Before another label, only what cannot begin one is a unit.
    rf"(?: ?({_UNIT}(?=[,;]|$)|(?:[mun]?s|[mun]?secs?|\w+/s)\b))?(?:[,;]?$|[,;]? +(?=\D+\d))"
)
_MOST_WORDS = 9
_COLUMN = re.compile(r"(?:MAX_|ACTUAL_)?(IOPS|PMBPS|MBPS|LAT)(?:ENCY)?")
_RATE_UNITS = {"": 1, "mb/s": 1, "mbps": 1, "mib/s": 1, "mb": 1, "kb/s": 1 / 1024, "gb/s": 1024, "gib/s": 1024}


def read(text: str, draft: Draft) -> bool:
    if not re.search(r"(?i)mbps|max(imum)?[_ ]mb/s", text):
        return False
    lines = lines_of(text)
    printed = [pair for at, line in enumerate(lines, 1) for pair in _printed_figures(line, at)]
    # MAX_IOPS and MAX_MBPS are also parameters, which cap a pluggable database. Those come with no latency.
    if not {name for name, _ in printed} & {"lat", "pmbps"} and init_parameters.has_any(text):
        printed = []
    listed = [pair for row in query_rows(tabbed_lines_of(text), _is_header) for pair in _listed_figures(row)]
    # The last run wins. A zero is a value that was rounded away, or not measured.
    found = {name: value for name, value in (*printed, *listed) if value}
    if "mbps" not in found:
        if printed or listed or any(_is_header(re.findall(r"[^\s,;\"]+", line)) for line in lines):
            raise Unreadable(
                "is CALIBRATE_IO output without a run whose figures are numbers and whose MAX_MBPS is above zero; "
                "correct it, or run the calibration again"
            )
        return False
    write_rates(draft, found)
    latency = time_text(found["lat"]) if found.get("lat") else None
    disk = {"transfer_rate": f"{found['mbps']:.10g} MiB/s", "iops": round(found.get("iops", 0)), "latency": latency}
    measured_array.write(draft, "CALIBRATE_IO", disk, trusted=True)
    if latency:
        measured_array.assume(draft, "storage latency", "as calibrated, although that was under full load")
    return True


def write_rates(draft: Draft, found: dict[str, float]) -> None:
    """What Auto DOP reads."""
    rates = {f"max_{name}": f"{found[name]:.10g} MiB/s" for name in ("mbps", "pmbps") if found.get(name)}
    draft.section("database", "io_calibration").update(rates)


def _printed_figures(line: str, at: int) -> Iterator[tuple[str, float | None]]:
    if (
        len(line) > 200
        or not re.search("(?i)iops|mbps|mb/s|lat|per second", line)
        or re.match(r"\s*([\w*]+\.\w|#)", line)
    ):
        return
    pairs = []
    end = 0
    line = line.strip()
    while pair := _PAIR.match(line, end):
        pairs.append(pair.groups(""))
        end = pair.end()
    for label, digits, unit in pairs if end == len(line) else ():
        name = next((name for name, words in _LABELS.items() if re.search(rf"(?i)(?<![a-z])({words})\b", label)), None)
        if name and len(label.split()) <= _MOST_WORDS and not re.search("(?i)large|small", label):  # Orion's
            bracketed = re.search(rf"[(\[]({_UNIT})[)\]]|\bin ({_UNIT})$", label) if name == "lat" else None
            yield name, _figure(name, digits, unit or (bracketed[1] or bracketed[2] if bracketed else ""), at)


def _figure(name: str, cell: str, unit: str = "", line: int = 0) -> float | None:
    """The marks depend on the session's territory, but only the latency has a fraction, and it never has thousands."""
    if name == "lat":
        return latency_s(cell.replace(",", "."), unit, line)
    scale = _RATE_UNITS.get(unit.lower()) if name != "iops" else {"": 1, "iops": 1, "k": 1000}.get(unit.lower())
    if scale is None:
        raise Unreadable(f"line {line} has {name.upper()} in {quoted(unit)}; write it as CALIBRATE_IO gives it")
    is_grouped = scale == 1 and re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", cell)
    return (value := number(cell.replace(".", "") if is_grouped else cell)) and value * scale


def _is_header(names: list[str]) -> bool:
    """Columns' names, and not a sentence that has one of them in it."""
    figures = [name for name in names if _COLUMN.fullmatch(name)]
    is_named = any("_" in name for name in figures) or len(figures) >= min(2, len(names)) > 0
    is_plain = sum("_" not in name and name not in figures for name in names) <= 2
    return is_named and is_plain and all(re.fullmatch(r"\w+", name) for name in names)


def _listed_figures(row: Row) -> list[tuple[str, float | None]]:
    """A row's figures by name; none if their columns hold anything else, such as a wrapped row's timestamp."""
    figures = [(match[1].lower(), cell) for name, cell in row.items() if (match := _COLUMN.fullmatch(name))]
    are_numbers = all(re.fullmatch(r"[\d.,]+([eE][-+]?\d+)?", cell) for _, cell in figures)
    return [(name, _figure(name, cell)) for name, cell in figures if are_numbers]
