"""Where the time goes when a machine misses a target, and what would cure that."""

from pqsim.model.result import Execution
from pqsim.report.common.words import listed, percent
from pqsim.spec.display import format_seconds
from pqsim.spec.scenario import Scenario
from pqsim.spec.work_totals import Totals
from pqsim.studies.capacity.trials import Trial
from pqsim.studies.measures import DONE

_MAIN_SHARE = 0.4  # of a job's time: a cause with less is not worth naming alone


def cure(trial: Trial, can_raise_dop: bool) -> str:
    """For the tightest target. Empty unless it is on a time, and one cause stands out."""
    target = trial.tightest
    result = trial.result
    if not (result and target and trial.status == DONE and target.unit == "s"):
        return ""
    job = trial.deciding_job(target)
    assert job
    if job.limits and job.limits[0].kind in ("adapter", "controller"):
        return f"It is held at the cap of its {job.limits[0].name}. The cure is a higher cap, or reading less."
    executions = [execution for execution in result.executions if execution.job == job.name]
    shares = _time_shares(trial.scenario, executions)
    cause = max(shares, key=shares.__getitem__)
    if shares[cause] < _MAIN_SHARE:
        return ""
    slowest = max(executions, key=lambda execution: execution.elapsed_s)
    hardware = trial.scenario.hardware
    cures = {
        "on the CPU": ["faster cores", "tuning the SQL"],
        "waiting for I/O": ["quicker storage", "fewer reads"],
        "in waits that no hardware cures": ["tuning the application"],
    }[cause]
    if slowest.dop == 1 and target.measure == "deadline" and cause != "in waits that no hardware cures":
        cures.append("running it in parallel")
    elif can_raise_dop and 1 < slowest.dop < hardware.nodes * hardware.cpu.cores:
        cures.append(f"more servers (try --vary statements.{slowest.statement}.dop={slowest.dop},{2 * slowest.dop})")
    subject = job.name
    if job.name != target.job:
        subject = f"The longest job up to it, {job.name} ({format_seconds(job.end_s - job.start_s)}),"
    return f"{subject} spends {percent(shares[cause])} of its time {cause}. The cure is {listed(cures, joint='or')}."


def _time_shares(scenario: Scenario, executions: list[Execution]) -> dict[str, float]:
    """Of the time of all their processes."""

    def other_waits_s(execution: Execution) -> float:
        source = scenario.statements[execution.statement].plan[0].operation
        return source.other_waits_s if isinstance(source, Totals) else 0

    parts_s = {
        "on the CPU": sum(each.weight * each.cpu_s for each in executions),
        "waiting for I/O": sum(each.weight * each.io_wait_s for each in executions),
        "in waits that no hardware cures": sum(each.weight * other_waits_s(each) for each in executions),
    }
    total_s = max(sum(parts_s.values()), sum(each.weight * each.elapsed_s * (each.servers or 1) for each in executions))
    return {cause: time_s / (total_s or 1) for cause, time_s in parts_s.items()}
