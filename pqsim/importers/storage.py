"""Storage benchmarks: CALIBRATE_IO and fio. Each measures a whole array, which becomes one device."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pqsim.importers.draft import Draft, rate_text, time_text
from pqsim.importers.text import Unreadable, lines_of, number, query_rows

GROUP = "measured"
_CAPACITY = "100 TB"
_DIRECTIONS = ("read", "write", "mixed")
_MIB = 2**20
_SMALL_REQUEST_BYTES = 64 * 1024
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
_OPENING = re.compile(r"(?m)^\{")
_FEW_IN_FLIGHT = 2.5


def read_calibration(text: str, draft: Draft) -> bool:
    if not re.search(r"(?i)mbps|max(imum)?[_ ]mb/s", text):
        return False
    lines = lines_of(text)
    printed = [(name, cell) for line in lines for name, label in _PRINTED.items() for cell in label.findall(line)]
    listed = [pair for row in query_rows(lines, _is_calibration_header) for pair in _listed_figures(row)]
    # The last run wins. A zero is a value that was rounded away, or not measured.
    found = {}
    for label, cell in (*printed, *listed):
        if value := number(cell):
            found[label.lower()] = value
    if "mbps" not in found:
        if printed or listed or any(_is_calibration_header(line.split()) for line in lines):
            raise Unreadable("is CALIBRATE_IO output without a MAX_MBPS above zero; run the calibration again")
        return False
    rates = {f"max_{name}": f"{found[name]:.10g} MiB/s" for name in ("mbps", "pmbps") if name in found}
    draft.section("database", "io_calibration").update(rates)
    latency = time_text(found["lat"] / 1000) if "lat" in found else None
    iops = round(found.get("iops", 0)) or None
    _write(draft, "CALIBRATE_IO", {"transfer_rate": rates["max_mbps"], "iops": iops, "latency": latency}, trusted=True)
    if latency:
        draft.assume("storage latency", "as calibrated, although that was under full load")
    return True


def _is_calibration_header(names: list[str]) -> bool:
    return any(map(_COLUMN.fullmatch, names)) and all(re.fullmatch(r"\w+", name) for name in names)


def _listed_figures(row: dict[str, str]) -> list[tuple[str, str]]:
    """A row's figures by name; none if their columns hold anything else, such as a wrapped row's timestamp."""
    figures = [(match[1], cell) for name, cell in row.items() if (match := _COLUMN.fullmatch(name))]
    return figures if all(re.fullmatch(r"[\d.,]+", cell) for _, cell in figures) else []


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
    def is_small_and_random(self) -> bool:
        return self.is_random and self.bytes_per_s < _SMALL_REQUEST_BYTES * self.iops


def read_fio(text: str, draft: Draft) -> bool:
    if '"fio version"' not in text:
        return False
    try:
        outputs = list(_fio_outputs(text))
        reads, writes, mixed = ([load for each in outputs for load in _loads(each, key)] for key in _DIRECTIONS)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is fio output that is not valid JSON ({str(error)[:100]})") from None
    except (AttributeError, KeyError, TypeError):
        raise Unreadable("is fio output without the usual jobs; use --output-format=json") from None
    if mixed and not reads:
        reads = mixed
        draft.assume("storage", "reads are as fast as the reads and writes that fio reported together")
    if not (reads or writes):
        raise Unreadable("is fio output in which no job read or wrote anything")
    if not reads:
        draft.assume("storage", "reads are as fast as writes, which are all that fio measured")
    fastest = max(reads or writes, key=lambda load: load.bytes_per_s)
    if fastest.is_small_and_random:
        draft.assume("storage transfer_rate", "that of small random requests, so scans will be too slow; test bs=1M")
    if fastest.is_buffered:
        draft.assume("storage transfer_rate", "as measured, although it may be the page cache's; test direct=1")
    if all(load.is_queued for load in reads or writes):
        draft.assume("storage latency", "that of the quickest request, as the others queued; test iodepth=1")
    disk = {
        "transfer_rate": rate_text(fastest.bytes_per_s),
        "iops": _most_iops(reads or writes),
        "latency": _least_latency(reads or writes),
        "write_rate": rate_text(max(load.bytes_per_s for load in writes)) if writes else None,
        "write_iops": _most_iops(writes),
        "write_latency": _least_latency(writes),
    }
    _write(draft, "fio", disk, trusted=bool(reads) and not (fastest.is_small_and_random or fastest.is_buffered))
    return True


def place_tables(draft: Draft) -> None:
    """Puts what was imported on the measured storage, since a machine file's own storage would come first."""
    if not draft.get("hardware", "storage", GROUP):
        return
    spaces = draft.section("database", "tablespaces")
    homeless = [table for table in (draft.get("database", "tables") or {}).values() if "tablespace" not in table]
    if homeless or not spaces:
        spaces[GROUP] = {}
    for table in homeless:
        table["tablespace"] = GROUP
    for name, space in spaces.items():
        space["storage"] = GROUP
        if space.pop("redundancy", None):
            draft.omit(f"tablespace {name}", "the measured storage is one device, so ASM's copies are not written")
    draft.assume("storage", f"a machine file's own tablespaces stay where they are; give them `storage: {GROUP}`")


def _fio_outputs(text: str) -> Iterator[Any]:
    """fio prints its warnings first, and a file may hold several runs or interim results."""
    text, end = re.sub(r": -?(nan|inf)\b", ": 0", text), 0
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
        load, iops = groups[f"{job.get('groupid')} after {options.get('wait_for')}"], _figure(figures, "iops")
        load.bytes_per_s += kib_per_s * 1024
        load.iops += iops
        load.is_random |= "rand" in str(options.get("rw") or options.get("readwrite") or job.get("jobname")).lower()
        times, unit_s = (figures["clat_ns"], 1e-9) if "clat_ns" in figures else (figures.get("clat", {}), 1e-6)
        mean_s = _figure(times, "mean") * unit_s
        # With many requests in flight the mean is mostly queueing, which the simulation adds by itself.
        load.is_queued = mean_s * load.iops > _FEW_IN_FLIGHT
        load.latency_s = _figure(times, "min") * unit_s if load.is_queued else mean_s
        load.is_buffered |= str(options.get("direct")) == "0" or str(options.get("buffered")) == "1"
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


def _write(draft: Draft, tool: str, disk: dict[str, Any], trusted: bool) -> None:
    """`trusted` says that the transfer rate is a scan's, which a calibration should then keep."""
    key = ("hardware", "storage", GROUP, "disk")
    earlier = draft.get(*key) or {"capacity": _CAPACITY}
    if earlier.keys() & disk.keys():
        draft.assume("storage", "where benchmarks give the same figure, the last file's holds")
    draft.put(key, earlier | {name: value for name, value in disk.items() if value}, f"from {tool}")
    if trusted:
        draft.put(("calibration", "measured"), [".".join((*key, "transfer_rate"))])
    else:
        draft.scenario.pop("calibration", None)
    draft.assume("storage", f"one device of {_CAPACITY} with the whole array's limits, and no seeks")
