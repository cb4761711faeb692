"""What studies read from a result: its status, verdict and totals, and the flat row of results.csv."""

from collections.abc import Iterable
from typing import Any

from pqsim.model.result import Device, Result, Target

DONE = "done"
OVERLOADED = "overloaded"
MET = "met"
MISSED = "missed"
TOO_CLOSE = "too close to call"
NEGLIGIBLE_SHARE = 0.005  # rounds to 0%

_TOTALS = ("cpu_s", "queued_s", "read_bytes", "written_bytes", "temp_written_bytes", "interconnect_bytes")
_TIMES = ("mean_s", "uncertainty_s", "p50_s", "p95_s", "p99_s")
_INTERVALS = ("p50_uncertainty_s", "p95_uncertainty_s", "p99_uncertainty_s", "throughput_uncertainty_per_s")
_PER_JOB = (*_TIMES, "mean_queued_s", "throughput_per_s", "end_s", "executions", "failed", "downgraded", *_INTERVALS)
_PER_STATEMENT = (*_TIMES, "throughput_per_s", "executions", *_INTERVALS)

Check = tuple[str, str]
"""A target's job and measure."""


def status(result: Result) -> str:
    """`done` if all the work was, or else the first ORA- code or `overloaded`."""
    return next(iter(troubles(result)), DONE)


def troubles(result: Result) -> list[str]:
    """The ways in which work was left undone: each ORA- code, and then `overloaded`."""
    is_unfinished = any(each.status != DONE and not each.has_failed for each in result.executions)
    is_overloaded = is_unfinished or any(job.overloaded for job in result.jobs)
    return [*error_codes(result), OVERLOADED] if is_overloaded else error_codes(result)


def error_codes(result: Result) -> list[str]:
    """The distinct ORA- codes with which executions failed."""
    return list(dict.fromkeys(each.status for each in result.executions if each.has_failed))


def joint_verdict(targets: Iterable[Target]) -> str | None:
    """The worst of the targets' verdicts; None if there are no targets."""
    verdicts = {target.verdict for target in targets}
    return next((verdict for verdict in (MISSED, TOO_CLOSE, MET) if verdict in verdicts), None)


def count_with(result: Result, verdict: str) -> int:
    """How many targets have this verdict."""
    return sum(target.verdict == verdict for target in result.targets)


def by_check(targets: Iterable[Target]) -> dict[Check, Target]:
    return {(target.job, target.measure): target for target in targets}


def target_column(check: Check) -> str:
    """What the names of a target's columns start with."""
    return f"targets.{check[0]}.{check[1]}"


def first_start_s(result: Result) -> float:
    return min((job.start_s for job in result.jobs), default=0)


def active_s(result: Result) -> float:
    """The elapsed time without the idle hours before the first job, which would dilute every ratio."""
    return result.elapsed_s - first_start_s(result)


def downgraded(result: Result) -> float:
    """How many executions got a lower DOP than they asked for."""
    return sum(job.downgraded for job in result.jobs)


def total(result: Result, measure: str) -> float:
    """A field of the executions, summed over all that they stand for."""
    return float(sum(getattr(execution, measure) * execution.weight for execution in result.executions))


def device_groups(result: Result) -> dict[str, list[Device]]:
    """Like devices together, by the name of their group."""
    groups: dict[str, list[Device]] = {}
    for device in result.devices:
        groups.setdefault(device.group, []).append(device)
    return groups


def wait_shares(result: Result) -> dict[str, float]:
    """Each wait event's share of all processes' time, without those that would round to nothing."""
    total_s = sum(result.waits_s.values())
    return {event: time_s / total_s for event, time_s in result.waits_s.items() if time_s > NEGLIGIBLE_SHARE * total_s}


def is_idle(event: str) -> bool:
    """Whether an event is a wait on a table queue: for another process, and so a symptom and not a cause."""
    return event.startswith(("PX Deq", "parallel query"))


def measures(result: Result) -> dict[str, Any]:
    """The measures of one result, `elapsed_s` first."""
    kinds = dict.fromkeys(device.kind for device in result.devices)
    return {
        "elapsed_s": result.elapsed_s,
        "uncertainty_s": result.uncertainty_s,
        "active_s": active_s(result),
        "status": status(result),
        "bottleneck": result.bottleneck,
        "max_dop": max((execution.dop for execution in result.executions), default=0),
        "max_servers": max((execution.servers for execution in result.executions), default=0),
        "failed": sum(job.failed for job in result.jobs),
        "downgraded": downgraded(result),
        "targets_missed": sum(not target.met for target in result.targets),
        **{measure: total(result, measure) for measure in _TOTALS},
        "spill_passes": max((spill.passes for spill in result.spills), default=0),
        "peak_temp_bytes": result.peak_temp_bytes,
        "peak_memory_bytes": result.peak_memory_bytes,
        **{f"{kind}_utilization": max(d.utilization for d in result.devices if d.kind == kind) for kind in kinds},
        **{f"jobs.{job.name}.{name}": getattr(job, name) for job in result.jobs for name in _PER_JOB},
        **{
            f"jobs.{job.name}.statements.{each.statement}.{name}": getattr(each, name)
            for job in result.jobs
            for each in job.statements
            for name in _PER_STATEMENT
        },
        **({"verdict": joint_verdict(result.targets)} if result.targets else {}),
        **{
            f"{target_column(check)}.{name}": getattr(target, name)
            for check, target in by_check(result.targets).items()
            for name in ("actual", "uncertainty", "verdict")
        },
    }
