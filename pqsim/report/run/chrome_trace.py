"""A run as Chrome trace events, which https://ui.perfetto.dev opens."""

import heapq
from collections.abc import Iterable, Iterator
from typing import Any

from pqsim.model.result import Execution, Monitor, Result

Event = dict[str, Any]

_POOL = 1
_FIRST_JOB = 2


def timeline(result: Result) -> dict[str, Any]:
    """The server pool, every execution of each job, and each process of the monitored executions."""
    events = [_named("process_name", "Server pool", _POOL)]
    events += _counter("busy servers", ((each.time_s, each.busy_servers) for each in result.pool))
    events += _counter("queued statements", ((each.time_s, each.queued_statements) for each in result.pool))
    for pid, job in enumerate(result.jobs, _FIRST_JOB):
        events.append(_named("process_name", f"Job {job.name}", pid))
        events.extend(_executions([e for e in result.executions if e.job == job.name], pid))
    for pid, monitor in enumerate(result.monitors, _FIRST_JOB + len(result.jobs)):
        events.append(_named("process_name", f"Longest {monitor.statement} of {monitor.job}", pid))
        events.extend(_processes(monitor, pid))
    return {"traceEvents": events, "displayTimeUnit": "ms"}


def _counter(name: str, counts: Iterable[tuple[float, int]]) -> Iterator[Event]:
    """A viewer holds a count until the next, so only changes are written."""
    last = None
    for time_s, count in counts:
        if count != last:
            yield {"ph": "C", "name": name, "pid": _POOL, "ts": _us(time_s), "args": {"count": count}}
        last = count


def _executions(executions: list[Execution], pid: int) -> Iterator[Event]:
    """Slices of one track may not overlap, so each execution takes a track that is free by then."""
    tracks: list[tuple[int, int]] = []  # a heap of (free from, id)
    for execution in sorted(executions, key=lambda e: e.start_s):
        start_s = execution.start_s
        end_s = execution.start_s + execution.elapsed_s
        if tracks and tracks[0][0] <= _us(start_s):
            tid = heapq.heappop(tracks)[1]
        else:
            tid = len(tracks) + 1
            yield _named("thread_name", "session", pid, tid)
        heapq.heappush(tracks, (_us(end_s), tid))
        details = {name: getattr(execution, name) for name in ("status", "requested_dop", "dop", "dop_reason", "cpu_s")}
        yield _slice(execution.statement, pid, tid, start_s, end_s, details)
        if execution.queued_s:
            yield _slice("queued", pid, tid, start_s, min(start_s + execution.queued_s, end_s), {})


def _processes(monitor: Monitor, pid: int) -> Iterator[Event]:
    tids: dict[tuple[int, str], int] = {}
    for span in monitor.spans:
        process = span.node, span.process
        if process not in tids:
            tids[process] = len(tids) + 1
            yield _named("thread_name", f"{span.process} on node {span.node}", pid, tids[process])
        start_s = monitor.start_s + span.start_s
        end_s = monitor.start_s + span.end_s
        yield _slice(span.activity, pid, tids[process], start_s, end_s, {"cpu_s": span.cpu_s})


def _slice(name: str, pid: int, tid: int, start_s: float, end_s: float, details: dict[str, Any]) -> Event:
    times = {"ts": _us(start_s), "dur": _us(end_s) - _us(start_s)}
    return {"ph": "X", "name": name, "pid": pid, "tid": _thread(pid, tid), **times, "args": details}


def _named(what: str, name: str, pid: int, tid: int = 0) -> Event:
    return {"ph": "M", "name": what, "pid": pid, "tid": _thread(pid, tid), "args": {"name": name}}


def _thread(pid: int, tid: int) -> int:
    return pid * 100_000 + tid  # as in an operating system, no two processes share a thread id


def _us(seconds: float) -> int:
    return round(seconds * 1e6)
