"""What `collect.sql` spools: lines of `pqsim|kind|field|...`."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from pqsim.importers import parameters
from pqsim.importers.draft import Draft
from pqsim.importers.figures import BLOCK_BYTES, number, whole
from pqsim.importers.plans.record import object_name
from pqsim.importers.quantities import rate_text, share_text, size_text, table_keys
from pqsim.importers.text import Unreadable, lines_of
from pqsim.spec import limits

SCRIPT = Path(__file__).with_name("collect.sql")

_MARK = "pqsim|"
_FIELDS = {"release": 1, "os": 2, "nodes": 1, "parameter": 2, "tablespace": 5, "table": 6, "counter": 2}
_REDUNDANCIES = {"NORMAL": "mirror", "HIGH": "triple", "FLEX": "mirror", "EXTEND": "mirror"}
_REQUESTS = "physical read total IO requests"
_LARGE_REQUESTS = "physical read total multi block requests"
_BYTES = "physical read total bytes"
_COUNTERS = {"seconds", "BUSY_TIME", "IDLE_TIME", _REQUESTS, _LARGE_REQUESTS, _BYTES}
_BUSIEST_CPU = 0.95

Rows = list[list[str]]


def read(text: str, draft: Draft) -> bool:
    if _MARK not in text:
        return False
    found: dict[str, Rows] = defaultdict(list)
    for at, line in enumerate(map(str.strip, lines_of(text)), 1):
        if line.startswith(_MARK):
            _, kind, *cells = map(str.strip, line.split("|"))
            if len(cells) != _FIELDS.get(kind):
                raise Unreadable(f"line {at} is not as collect.sql prints it; run the script again")
            found[kind].append(cells)
            if len(found[kind]) > limits.DESCRIBED:
                raise Unreadable(f"line {at} goes past the limit of {limits.DESCRIBED:,} {kind} lines")
        elif line.startswith("ORA-"):
            draft.omit(f"line {at} of the script's output", f"a query failed with {line[:9]}")
    if not found:
        return False
    for (release,) in found["release"]:
        draft.put(("database", "release"), release)
    _hardware(draft, {name: whole(value) or 0 for name, value in found["os"]}, found["nodes"])
    parameters.write(draft, settings := {name.lower(): value for name, value in found["parameter"]})
    _tablespaces(draft, found["tablespace"], {table[4] for table in found["table"]})
    _tables(draft, found["table"])
    _load(draft, found["counter"], whole(settings.get("db_block_size")) or BLOCK_BYTES)
    return True


def _hardware(draft: Draft, os: dict[str, int], nodes: Rows) -> None:
    if cores := os.get("NUM_CPU_CORES") or os.get("NUM_CPUS"):
        draft.put(("hardware", "cpu"), {"cores": cores, "threads_per_core": max(1, os.get("NUM_CPUS", 0) // cores)})
    if os.get("PHYSICAL_MEMORY_BYTES"):
        draft.put(("hardware", "memory"), size_text(os["PHYSICAL_MEMORY_BYTES"]))
    if nodes and (count := whole(nodes[0][0]) or 1) > 1:
        draft.section("hardware").update(architecture="cluster", nodes=count)


def _tablespaces(draft: Draft, rows: Rows, used: set[str]) -> None:
    for name, contents, files, unit, redundancy in rows:
        keys: dict[str, Any] = {"TEMPORARY": {"temp": True}, "UNDO": {"undo": True}}.get(contents, {})
        if not keys and name not in used:
            continue
        if unit_bytes := number(unit):
            keys |= {"striping": "asm", "stripe_size": size_text(unit_bytes)}
        if redundancy in _REDUNDANCIES:
            keys["redundancy"] = _REDUNDANCIES[redundancy]
        if redundancy in ("FLEX", "EXTEND"):
            draft.assume(f"tablespace {name}", f"two copies; in a {redundancy} disk group each file group has its own")
        draft.put(("database", "tablespaces", object_name(name)), keys, f"files: {whole(files)}")
    if draft.get("database", "tablespaces") and not used & {row[0] for row in rows}:
        draft.put(("database", "tablespaces", "users"), {}, "for tables")
    draft.assume("tablespaces", "each is striped over all the disks of the first storage group")


def _tables(draft: Draft, rows: Rows) -> None:
    for name, size, count, segments, tablespace, degree in rows:
        key = ("database", "tables", object_name(name))
        if draft.get(*key):
            draft.omit(f"table {key[-1]}", "several schemas have one of this name; the largest is kept")
            continue
        keys = {
            **table_keys(number(size) or BLOCK_BYTES, whole(count)),
            "partitions": whole(segments) if segments != "1" else None,
            "tablespace": tablespace if draft.get("database", "tablespaces", tablespace) is not None else None,
            "degree": "default" if degree == "DEFAULT" else whole(degree) if degree != "1" else None,
        }
        draft.put(key, {name: value for name, value in keys.items() if value})


def _load(draft: Draft, counters: Rows, block_bytes: int) -> None:
    readings: dict[str, list[float]] = defaultdict(list)
    for name, value in counters:
        readings[name].append(number(value) or 0)
    grown = {name: values[-1] - values[0] for name, values in readings.items() if len(values) > 1}
    if not grown.keys() >= _COUNTERS or min(grown.values()) < 0 or not (seconds := grown["seconds"]):
        draft.omit("the existing load", "it needs two snapshots, whole and some time apart, with no restart between")
        return
    if (nodes := draft.get("hardware", "nodes") or 1) > 1:
        draft.assume("the existing load", "every instance is as busy as the one that ran the script")
    small_reads = max(0, grown[_REQUESTS] - grown[_LARGE_REQUESTS])
    bytes_per_s = (grown[_BYTES] - small_reads * block_bytes) * nodes / seconds
    busy = grown["BUSY_TIME"] / (grown["BUSY_TIME"] + grown["IDLE_TIME"] or 1)
    load = {"cpu": share_text(min(_BUSIEST_CPU, busy)), "iops": round(small_reads * nodes / seconds, 1)}
    if bytes_per_s >= 1:
        load["throughput"] = rate_text(bytes_per_s)
    draft.put(("workload", "existing_load"), {"background": load}, f"the mean over {seconds:.0f} s")
    draft.assume("the existing load", "steady, and only reads; statements run beside it only if a job names them")
