"""What fio measured, from its JSON or its text output."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pqsim.importers.draft import Draft, rate_text, time_text
from pqsim.importers.printed_text import Unreadable, latency_s, lines_of, number
from pqsim.importers.storage_benchmarks import measured_array
from pqsim.spec.errors import quoted

_DIRECTIONS = ("read", "write", "mixed")
_SMALL_REQUEST_BYTES = 64 * 1024
_OPENING = re.compile(r"(?m)^\{")
_PATTERN = re.compile("(rand)?(read|write|trim|rw)")
_FEW_IN_FLIGHT = 2.5

_DEFINITION = re.compile(r"\s*(.{1,200}?): \(g=(\d+)\): rw=(\w+)")
_JOB = re.compile(r"\s*(.{1,200}?): \(groupid=(\d+), jobs=\d+\): err= ?(\d+)")
_DIRECTION = re.compile(r"\s*(read|write|mixed|trim) ?: (?:IOPS|io)=")
_IOPS = re.compile(r"(?i)\biops= ?([\d.]+)([km]?)")
_BANDWIDTH = re.compile(r"(?i)\bbw= ?([\d.]+) ?([kmgt]?)(i?)(b|bit)/s")
_LATENCY = re.compile(r"\s*clat \((\w+)\): min= ?([\d.]+)([kKM]?)\b.*\bavg= ?([\d.]+)")
_OPTION = re.compile(r"(?:^\s*|--)(direct|buffered)[= ]([01])\b")

Output = dict[str, Any]


@dataclass
class _Load:
    """The reads or the writes of jobs that ran at the same time."""

    bytes_per_s: float = 0
    iops: float = 0
    latency_s: float = 0
    is_random: bool = False
    is_queued: bool = False
    """Many requests were in flight, so its latency is that of the quickest."""
    is_buffered: bool = False

    @property
    def is_small(self) -> bool:
        """With no count of its requests, only a sequential load is taken to have had large ones."""
        return self.bytes_per_s < _SMALL_REQUEST_BYTES * self.iops if self.iops else self.is_random

    @property
    def is_small_and_random(self) -> bool:
        return self.is_random and self.is_small


def read(text: str, draft: Draft) -> bool:
    try:
        if not (outputs := list(_json_outputs(text)) or _text_outputs(text)):
            return False
        reads, writes, mixed = ([load for each in outputs for load in _loads(each, key)] for key in _DIRECTIONS)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is fio output that is not valid JSON ({str(error)[:100]})") from None
    except (AttributeError, KeyError, TypeError):
        raise Unreadable("is fio output without the usual jobs; use --output-format=json") from None
    if mixed and not reads:
        reads = mixed
        measured_array.assume(draft, "storage", "reads are as fast as the reads and writes that fio reported together")
    if not (reads or writes):
        raise Unreadable("is fio output in which no job read or wrote anything")
    if not reads:
        measured_array.assume(draft, "storage", "reads are as fast as writes, which are all that fio measured")
    fastest = max(reads or writes, key=lambda load: load.bytes_per_s)
    if fastest.is_small:
        measured_array.assume(
            draft, "storage transfer_rate", "that of small requests, so scans will be too slow; test bs=1M"
        )
    if fastest.is_buffered:
        measured_array.assume(
            draft, "storage transfer_rate", "as measured, although without direct=1 it may be the page cache's"
        )
    if all(load.is_queued for load in reads or writes):
        measured_array.assume(
            draft, "storage latency", "that of the quickest request, as the others queued; test iodepth=1"
        )
    disk = {
        "transfer_rate": rate_text(fastest.bytes_per_s),
        "iops": _most_iops(reads or writes),
        "latency": _least_latency(reads or writes),
        "write_rate": rate_text(max(load.bytes_per_s for load in writes)) if writes else None,
        "write_iops": _most_iops(writes),
        "write_latency": _least_latency(writes),
    }
    measured_array.write(draft, "fio", disk, trusted=bool(reads) and not (fastest.is_small or fastest.is_buffered))
    return True


def _json_outputs(text: str) -> Iterator[Any]:
    """fio prints its warnings first, and a file may hold several runs or interim results."""
    text = re.sub(r": -?(nan|inf)\b", ": 0", text)
    end = 0
    while (found := text.find('"fio version"', end)) >= 0:
        # An output starts at the margin. Its version need not come first, since other tools sort the keys.
        starts = [brace.start() for brace in _OPENING.finditer(text, end, found)] or [text.rfind("{", end, found)]
        output, parsed = json.JSONDecoder().raw_decode(text, max(end, starts[-1]))
        end = max(parsed, found + 1)
        yield output


def _loads(output: Any, direction: str) -> list[_Load]:
    groups: dict[str, _Load] = defaultdict(_Load)
    jobs = output.get("jobs") or [job for job in output["client_stats"] if job.get("jobname") != "All clients"]
    for job in jobs:
        figures = job.get(direction, {})
        if not (kib_per_s := _figure(figures, "bw") or _figure(figures, "bw_bytes") / 1024):
            continue
        options = output.get("global options", {}) | job.get("job options", {})
        load = groups[f"{job.get('groupid')} after {options.get('wait_for')}"]
        iops = _figure(figures, "iops")
        load.bytes_per_s += kib_per_s * 1024
        load.iops += iops
        pattern = str(options.get("rw") or options.get("readwrite") or "").lower()
        if pattern and not _PATTERN.match(pattern):
            raise Unreadable(
                f"is fio output with rw={quoted(pattern)}, which is none of fio's; give it as fio wrote it"
            )
        load.is_random |= "rand" in (pattern or str(job.get("jobname")).lower())
        times, unit_s = (figures["clat_ns"], 1e-9) if "clat_ns" in figures else (figures.get("clat", {}), 1e-6)
        mean_s = _figure(times, "mean") * unit_s
        # With many requests in flight the mean is mostly queueing, which the simulation adds by itself.
        load.is_queued = mean_s * load.iops > _FEW_IN_FLIGHT
        load.latency_s = _figure(times, "min") * unit_s if load.is_queued else mean_s
        # A flag with no value is on, and fio's own default is through the page cache.
        load.is_buffered |= str(options.get("direct", 0)) == "0" and str(options.get("buffered", 1)) != "0"
    return list(groups.values())


def _figure(figures: Any, name: str) -> float:
    return number(str(figures.get(name, ""))) or 0


def _most_iops(loads: list[_Load]) -> int | None:
    """Only small random loads count: others are held back by bandwidth, or have their requests merged."""
    return round(max((load.iops for load in loads if load.is_small_and_random), default=0)) or None


def _least_latency(loads: list[_Load]) -> str | None:
    random = [load for load in loads if load.is_small_and_random]
    times_s = [load.latency_s for load in random or loads if load.latency_s >= 1e-9]
    return time_text(min(times_s)) if times_s else None


def _text_outputs(text: str) -> list[Output]:
    """fio's usual output in the form of its JSON, one for each run.

    Whether a run bypassed the page cache shows only if its command or job file is in the text too.
    """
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
            patterns[definition[1], definition[2]] = definition[3]
            is_open = False
        elif job := _JOB.match(line):
            if job[3] != "0":
                raise Unreadable(f"line {at} is a fio job that failed with error {job[3]}; run it again")
            if not is_open:
                found.append({"jobs": [], "global options": dict(options)})
            own = {"rw": patterns.get((job[1], job[2]))}
            found[-1]["jobs"].append({"jobname": job[1], "groupid": job[2], "job options": own})
            figures = {}
            is_open = True
        elif is_open and (direction := _DIRECTION.match(line)):
            figures = _rates(line, at)
            found[-1]["jobs"][-1][direction[1]] = figures
        elif times := _LATENCY.match(line):
            least, mean = (latency_s(digits, times[1], at) or 0 for digits in (times[2] + times[3].upper(), times[4]))
            figures["clat_ns"] = {"min": round(least * 1e9), "mean": round(mean * 1e9)}
        elif line.lstrip().startswith("Run status group"):
            is_open = False
    return found


def _rates(line: str, at: int) -> dict[str, Any]:
    iops = _IOPS.search(line)
    rate = _BANDWIDTH.search(line)
    if not (iops and rate):
        raise Unreadable(f"line {at} is fio's, but lacks its IOPS or its bandwidth: {quoted(line.strip())}")
    # Before 3.0, which writes `iops=` in lower case, a KB was 1,024 bytes.
    thousand = 1024 if rate[3] or "iops=" in line else 1000
    bytes_per_s = (number(rate[1] + rate[2].upper(), thousand) or 0) / (8 if rate[4].lower() == "bit" else 1)
    return {"bw_bytes": round(bytes_per_s), "iops": number(iops[1] + iops[2].upper())}
