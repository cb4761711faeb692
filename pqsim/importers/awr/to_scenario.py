"""Reports as a scenario that runs by itself: the host, its storage, and jobs that do what the reports measured."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from pqsim.importers import init_parameters
from pqsim.importers.awr import notes
from pqsim.importers.awr.cpu_queueing import (
    SESSIONS_FOR_EACH_ACTIVE,
    background_share,
    contention,
    host_cpu,
    other_programs_share,
)
from pqsim.importers.awr.fitted_storage import HIGH_UTILIZATION, Storage
from pqsim.importers.awr.interval import Interval
from pqsim.importers.awr.workload_split import Split, Transfers, Work, split_interval
from pqsim.importers.draft import Draft, rate_text, share_text, size_text, time_text
from pqsim.importers.init_parameters import settings_of
from pqsim.importers.storage_benchmarks.measured_array import take_benchmark_rate
from pqsim.oracle.compile.totals import work_areas_bytes
from pqsim.spec import limits
from pqsim.spec.combined_imports import new_name
from pqsim.spec.costs import Costs
from pqsim.spec.display import format_clock, format_count, format_seconds
from pqsim.spec.processor import Cpu
from pqsim.spec.units import DAY_S

LOOKED_UP = "looked_up"
SCANNED = "scanned"
"""The two tables, which stand for the whole database."""

_MOST_STATEMENTS = 8
_LEAST_SHARE = 0.02  # of DB time, for a statement to have a job of its own
_LEAST_DB_TIME_S = 10
_LEAST_CALL_CPU_S = 0.001  # shorter calls are bundled, or the cost of starting them would be most of their work
_STEPS_OF_OTHER_CALLS = 8
_FEWEST_OTHER_CALLS = 5000  # so that chance hardly moves their total
_MOST_REPEATS = 50  # beyond which a batch's executions are bundled, to keep its simulation quick
_MOST_SESSIONS = 2000
_SHORTEST_BY_THE_CLOCK_S = 1500
_SHORTEST_NIGHT_S = 7000
_LEAST_TABLE_BYTES = 2**30
_CACHES_IN_A_DATABASE = 10  # a guess
_LEAST_OTHER_LOAD = 0.02
_X86_CORE_FACTOR = 0.5  # as the catalogue has it for every Xeon and EPYC
_CAPACITY = "1 PB"


def write_host(draft: Draft, intervals: Sequence[Interval]) -> None:
    """Before the plans are imported. What another file has given holds, as it is likely to be more exact."""
    system = intervals[0].system
    nodes = len(frozenset().union(*(each.instances for each in intervals)))
    host = host_cpu(intervals[0])
    # Measured CPU time includes any wait for the memory bus.
    cpu: dict[str, Any] = {"cores": host.cores, "threads_per_core": host.threads_per_core, "memory_bus_load": 0}
    if system.is_x86:
        cpu["core_factor"] = _X86_CORE_FACTOR
    others = sum(each.elapsed_s * other_programs_share(each) for each in intervals) / sum(
        each.elapsed_s for each in intervals
    )
    if others > _LEAST_OTHER_LOAD:
        cpu["other_load"] = share_text(round(others, 3))
    if system.is_cluster:
        draft.put(("hardware", "architecture"), "cluster")
    draft.put(("hardware", "nodes"), nodes)
    draft.put(("hardware", "cpu"), cpu, "add its `part` or `clock`")
    if system.memory_bytes:
        draft.put(("hardware", "memory"), size_text(system.memory_bytes))
    draft.put(("database", "release"), system.release)
    if system.is_standard_edition:
        draft.put(("database", "edition"), "standard")
    if system.is_multitenant:
        draft.put(("database", "multitenant"), True)
    given = draft.get("database", "parameters") or {}
    values = {"db_block_size": str(system.block_bytes), **system.parameters}
    if system.sga_bytes and all(values.get(name, "0") == "0" for name in ("sga_target", "memory_target")):
        values["sga_target"] = str(round(system.sga_bytes))
    values.pop("filesystemio_options", None)  # the measured waits show its effect
    init_parameters.put_modelled(draft, {name: value for name, value in values.items() if name not in given})


def write_workload(draft: Draft, intervals: Sequence[Interval], monitored: Mapping[str, str]) -> None:
    """After the plans. `monitored` has, by SQL ID, the statements that SQL Monitor reports gave."""
    heavy = _heaviest(intervals, monitored)
    splits = [split_interval(each, [sql_id for interval, sql_id in heavy if interval is each]) for each in intervals]
    storage = Storage(splits, take_benchmark_rate(draft))
    _write_storage(draft, storage, Storage(splits, storage.benchmark_bytes_per_s, HIGH_UTILIZATION))
    _write_tables(draft, splits)
    plan_jobs = draft.scenario.pop("workload", {})
    for split in splits:
        interval = split.interval
        start = _start(interval, intervals)
        suffix = f"_{format_clock(interval.start_s).replace(':', '')}" if len(intervals) > 1 else ""
        _Jobs(draft, storage, monitored, start, suffix).write(split)
    _keep_other_plans(draft, plan_jobs, monitored)
    notes.write(draft, splits, storage)


def _start(interval: Interval, intervals: Sequence[Interval]) -> dict[str, str]:
    """A time of day for a night, so that a deadline can be one. It is to the minute, too coarse for short intervals."""
    span_s = intervals[-1].start_s + intervals[-1].elapsed_s - intervals[0].start_s
    are_long = all(each.elapsed_s >= _SHORTEST_BY_THE_CLOCK_S for each in intervals)
    if are_long and _SHORTEST_NIGHT_S <= span_s < DAY_S - 60:
        return {"start": format_clock(interval.start_s)}
    return {} if interval is intervals[0] else {"start": f"{interval.start_s - intervals[0].start_s:.0f} s"}


def _heaviest(intervals: Sequence[Interval], monitored: Mapping[str, str]) -> list[tuple[Interval, str]]:
    least_s = max(_LEAST_DB_TIME_S, _LEAST_SHARE * sum(each.db_time_s for each in intervals))
    listed = [(interval, sql_id, sql) for interval in intervals for sql_id, sql in interval.statements.items()]
    listed.sort(key=lambda each: -each[2].elapsed_s)
    return [
        (interval, sql_id)
        for rank, (interval, sql_id, sql) in enumerate(listed)
        if sql_id in monitored or (rank < _MOST_STATEMENTS and sql.elapsed_s >= least_s)
    ]


def _write_storage(draft: Draft, storage: Storage, busier: Storage) -> None:
    measured = []
    for device in storage.used:
        draft.put(("hardware", "storage", device, "disk"), {"capacity": _CAPACITY} | storage.disk(device))
        if busier.disk(device) != storage.disk(device):
            record = {"transfer_rate": storage.disk(device)["transfer_rate"], "if_busier": busier.disk(device)}
            draft.put(("imports", "storage", device), record)
        known = ["latency", "transfer_rate"] if storage.benchmark_bytes_per_s else ["latency"]
        measured += [f"hardware.storage.{device}.disk.{key}" for key in known]
    draft.put(("calibration", "measured"), measured)
    # The first is where tables go by default. One device has nowhere to keep ASM's copies.
    groups = {device: device if device in storage.used else "scans" for device in storage.bytes_per_s}
    spaces: dict[str, Any] = {device: {"storage": group} for device, group in groups.items()}
    for name, space in (draft.get("database", "tablespaces") or {}).items():
        space.pop("redundancy", None)
        spaces.setdefault(name, space | {"storage": groups["temp" if space.get("temp") else "scans"]})
    for role in "temp", "redo":
        spaces[role][role] = True
    draft.put(("database", "tablespaces"), spaces)


def _write_tables(draft: Draft, splits: Sequence[Split]) -> None:
    works = [work for each in splits for work in each.works]
    sga_bytes = works[0].interval.system.sga_bytes or math.inf
    looked_up_bytes = sum(work.io.get("lookups", Transfers()).size_bytes for work in works)
    scans_bytes = [work.io.get("reads", Transfers()).size_bytes / (work.executions or math.inf) for work in works]
    sizes_bytes = {SCANNED: max(scans_bytes), LOOKED_UP: min(looked_up_bytes, _CACHES_IN_A_DATABASE * sga_bytes)}
    for (name, size_bytes), tablespace in zip(sizes_bytes.items(), ("scans", "lookups"), strict=True):
        size = size_text(max(_LEAST_TABLE_BYTES, size_bytes))
        draft.put(("database", "tables", name), {"size": size, "tablespace": tablespace}, "size a guess")
        draft.put(("imports", "tables", name), {"basis": "guess", "size": size})


def _keep_other_plans(draft: Draft, plan_jobs: dict[str, Any], monitored: Mapping[str, str]) -> None:
    """Plans that replaced no listed statement run once each, in turn. The script's load would count twice."""
    jobs = draft.section("workload")
    used = {job.get("statement") for job in jobs.values()}
    earlier: dict[str, Any] = {}
    for name, job in plan_jobs.items():
        if "background" in job:
            draft.omit("the script's existing load", "the reports' takes its place")
        elif name not in used:
            jobs[new_name(name, jobs)] = {"statement": name} | earlier
            earlier = {"after": [list(jobs)[-1]]}
            cause = "it is in none of the reports' lists of SQL" if name in monitored.values() else "it has no SQL ID"
            draft.assume(name, f"it runs once, on top of the load that the reports measured, since {cause}")


class _Jobs:
    """Writes the jobs of one interval, and their statements."""

    def __init__(
        self, draft: Draft, storage: Storage, monitored: Mapping[str, str], start: dict[str, str], suffix: str
    ) -> None:
        self._draft = draft
        self._storage = storage
        self._monitored = monitored
        self._start = start
        self._suffix = suffix
        self._chains: list[tuple[str, float]] = []  # each one's last job, and the time that it takes

    def write(self, split: Split) -> None:
        for work in sorted(split.works, key=lambda each: (not each.sql_id, -each.running_s)):
            name = self._name(f"sql_{work.sql_id}" if work.sql_id else "other_sessions")
            job = self._calls(name, work) if work.is_steady else self._batch(name, work)
            self._draft.put(("workload", name), job, _summary(work))
        self._write_background(split)

    def _name(self, stem: str) -> str:
        return new_name(stem + self._suffix, self._draft.section("workload"))

    def _calls(self, name: str, work: Work) -> dict[str, Any]:
        """Sessions that think between calls. Unlike arrivals, they cannot pile up without end on a full machine."""
        least_calls = max(_FEWEST_OTHER_CALLS, work.steps / _STEPS_OF_OTHER_CALLS)
        calls = work.executions or least_calls
        if work.sql_id not in self._monitored:
            calls = min(calls, max(least_calls, work.cpu_s / _LEAST_CALL_CPU_S))
        elapsed_s = work.interval.elapsed_s
        active = max(work.db_time_s, work.cpu_s) / elapsed_s
        sessions = max(math.ceil(2 * active), min(_MOST_SESSIONS, math.ceil(SESSIONS_FOR_EACH_ACTIVE * (active + 1))))
        think_s = (sessions - active) * elapsed_s / calls
        keys = {"sessions": min(sessions, limits.SESSIONS // 10), "think_time": f"{think_s:.4g} s"}
        return (
            {"statement": self._statement(name, work, calls)}
            | keys
            | self._start
            | {"duration": _length(work.interval)}
        )

    def _batch(self, name: str, work: Work) -> dict[str, Any]:
        """It follows the first chain of batches that leaves it time, or else starts a new one."""
        repeat = round(work.executions / work.sessions)
        if work.sql_id not in self._monitored:
            repeat = min(repeat, _MOST_REPEATS)
        job: dict[str, Any] = {"statement": self._statement(name, work, repeat * work.sessions)}
        job |= {key: value for key, value in {"sessions": work.sessions, "repeat": repeat}.items() if value > 1}
        for at, (last, taken_s) in enumerate(self._chains):
            if taken_s + work.running_s <= work.interval.elapsed_s * notes.FULLEST_CHAIN:
                self._chains[at] = name, taken_s + work.running_s
                return job | {"after": [last]}
        self._chains.append((name, work.running_s))
        return job | self._start

    def _statement(self, name: str, work: Work, executions: float) -> str:
        """Writes it, with its totals shared among so many executions, and gives its name."""
        draft = self._draft
        if work.sql_id and work.sql_id in self._monitored:
            draft.assume(name, "its SQL Monitor report takes the place of its totals, for every execution")
            return self._monitored[work.sql_id]
        slowdown, hidden_queue_s = contention(work)
        waiting_s = work.waiting_s - hidden_queue_s
        in_flight, io_wait_s = self._storage.fit_in_flight(work, executions, waiting_s)
        call_s = Costs().call_cycles / Cpu().cycles_per_s
        cpu_s = max(0, work.cpu_s / executions / slowdown - call_s)
        step: dict[str, Any] = {"table": LOOKED_UP, "scanned": SCANNED, "cpu_time": time_text(round(cpu_s, 6))}
        for kind, transfers in work.io.items():
            step[kind] = {"count": _figure(transfers.requests / executions)}
            if abs(transfers.each_bytes / work.interval.system.block_bytes - 1) > 0.001:
                step[kind]["size"] = size_text(transfers.each_bytes)
            if in_flight[kind] > 1.005:
                step[kind]["in_flight"] = round(in_flight[kind], 2)
        if "temp_writes" in work.io and not work.is_steady and (settings := settings_of(draft)):
            nodes = tuple(server % len(work.interval.instances) for server in range(work.dop))
            step["work_areas"] = work_areas_bytes(settings, nodes)
        if (other_s := waiting_s - io_wait_s) > 0.005 * work.db_time_s:
            step["other_waits"] = time_text(other_s / executions)
        basis = "from its hint" if work.is_dop_hinted else "" if work.is_steady else "assumed"
        draft.put(("statements", name, "dop"), min(limits.DOP, work.dop), basis)
        draft.put(("statements", name, "plan"), [{"totals": step}])
        if work.executions > 1.5 * executions:
            draft.comments["statements", name] = (
                f"one execution stands for {format_count(work.executions / executions)}"
            )
        notes.write_doubts(draft, name, work)
        return name

    def _write_background(self, split: Split) -> None:
        interval = split.interval
        cores = host_cpu(interval).cores * len(interval.instances)
        share = background_share(interval)
        own: dict[str, Any] = {"cpu": share_text(share), "of_cores": cores} if share else {}
        own |= _rate_keys("throughput", "read_size", split.background_reads.times(1 / interval.elapsed_s))
        if (writes := split.background_writes).requests:
            own |= {"writes": _figure(writes.requests / interval.elapsed_s), "write_size": size_text(writes.each_bytes)}
        redo = _rate_keys("redo", "redo_write_size", split.background_redo.times(1 / interval.elapsed_s))
        loads = {
            "background_processes": own | (redo if split.counts_redo else {}) | {"owner": "instance"},
            "log_writer": ({} if split.counts_redo else redo) | {"owner": "container"},
        }
        for stem, load in loads.items():
            if len(load) > 1:
                job = {"background": load} | self._start | {"duration": _length(interval)}
                self._draft.put(("workload", self._name(stem)), job)


def _rate_keys(rate_key: str, size_key: str, per_s: Transfers) -> dict[str, str]:
    return (
        {rate_key: rate_text(per_s.size_bytes), size_key: size_text(per_s.each_bytes)} if per_s.size_bytes >= 1 else {}
    )


def _summary(work: Work) -> str:
    executions = f" in {format_count(work.executions)} execution{'s' * (work.executions > 1)}" if work.sql_id else ""
    return f"{format_seconds(work.db_time_s)} of DB time{executions}"


def _length(interval: Interval) -> str:
    return f"{interval.elapsed_s:.6g} s"


def _figure(value: float) -> float:
    return round(float(f"{value:.4g}"), 9)
