"""fio's usual output, put into the form of its JSON."""

import re
from typing import Any

from pqsim.importers.figures import latency_s, number
from pqsim.importers.text import Unreadable, lines_of
from pqsim.spec.errors import quoted

_DEFINITION = re.compile(r"\s*(.{1,200}?): \(g=(\d+)\): rw=(\w+)")
_JOB = re.compile(r"\s*(.{1,200}?): \(groupid=(\d+), jobs=\d+\): err= ?(\d+)")
_DIRECTION = re.compile(r"\s*(read|write|mixed|trim) ?: (?:IOPS|io)=")
_IOPS = re.compile(r"(?i)\biops= ?([\d.]+)([km]?)")
_BANDWIDTH = re.compile(r"(?i)\bbw= ?([\d.]+) ?([kmgt]?)(i?)(b|bit)/s")
_LATENCY = re.compile(r"\s*clat \((\w+)\): min= ?([\d.]+)([kKM]?)\b.*\bavg= ?([\d.]+)")
_OPTION = re.compile(r"(?:^\s*|--)(direct|buffered)[= ]([01])\b")

Output = dict[str, Any]


def outputs(text: str) -> list[Output]:
    """One for each run. Whether it bypassed the page cache shows only if its command or job file is there too."""
    found: list[Output] = []
    options: dict[str, str] = {}
    patterns: dict[tuple[str, str], str] = {}
    figures: dict[str, Any] = {}
    is_open = False
    for at, line in enumerate(lines_of(text) if "groupid=" in text else (), 1):
        if found and re.search(r"\bfio +[-\w./]", line):
            options = {}  # another command
        options |= dict(_OPTION.findall(line))
        if definition := _DEFINITION.match(line):
            patterns[definition[1], definition[2]], is_open = definition[3], False
        elif job := _JOB.match(line):
            if job[3] != "0":
                raise Unreadable(f"line {at} is a fio job that failed with error {job[3]}; run it again")
            if not is_open:
                found.append({"jobs": [], "global options": dict(options)})
            own = {"rw": patterns.get((job[1], job[2]))}
            found[-1]["jobs"].append({"jobname": job[1], "groupid": job[2], "job options": own})
            figures, is_open = {}, True
        elif is_open and (direction := _DIRECTION.match(line)):
            figures = found[-1]["jobs"][-1][direction[1]] = _rates(line, at)
        elif times := _LATENCY.match(line):
            least, mean = (latency_s(digits, times[1], at) or 0 for digits in (times[2] + times[3].upper(), times[4]))
            figures["clat_ns"] = {"min": round(least * 1e9), "mean": round(mean * 1e9)}
        elif line.lstrip().startswith("Run status group"):
            is_open = False
    return found


def _rates(line: str, at: int) -> dict[str, Any]:
    iops, rate = _IOPS.search(line), _BANDWIDTH.search(line)
    if not (iops and rate):
        raise Unreadable(f"line {at} is fio's, but lacks its IOPS or its bandwidth: {quoted(line.strip())}")
    # Before 3.0, which writes `iops=` in lower case, a KB was 1,024 bytes.
    thousand = 1024 if rate[3] or "iops=" in line else 1000
    bytes_per_s = (number(rate[1] + rate[2].upper(), thousand) or 0) / (8 if rate[4].lower() == "bit" else 1)
    return {"bw_bytes": round(bytes_per_s), "iops": number(iops[1] + iops[2].upper())}
