"""Findings about jobs: errors, overload, the server pool and deadlines."""

from collections.abc import Iterator

from pqsim.model.result import Finding, Result
from pqsim.model.summary.findings.shares import NOTABLE, share
from pqsim.model.workload.run import Run
from pqsim.spec.display import format_seconds

_SHORTAGES = {
    "ORA-12827": "too few servers were free for parallel_min_percent",
    "ORA-07454": "it timed out in the statement queue",
}
_ERRORS = _SHORTAGES | {
    "ORA-01034": "no node is left to run it",
    "ORA-01114": "it must write to a datafile that is lost",
    "ORA-01115": "it must read a datafile that is lost",
    "ORA-01652": "a spill or a new segment did not fit its tablespace",
    "ORA-01653": "the new rows did not fit the table's tablespace",
    "ORA-04031": "message buffers did not fit shared_pool_size",
    "ORA-00020": "so many sessions had piled up that new ones were refused",
    "ORA-04036": "work areas passed pga_aggregate_limit",
}


def failures(run: Run, result: Result) -> Iterator[Finding]:
    for job in result.jobs:
        if job.overloaded:
            work = "its reads" if run.jobs[job.name].spec.background else "executions"
            yield Finding("overload", f"{job.name} is overloaded: {work} arrive faster than they end.")
        if not (job.executions or run.jobs[job.name].spec.background):
            yield Finding("never_ran", f"{job.name} ran nothing: its time was over before it could start an execution.")
        for status in dict.fromkeys(e.status for e in run.recorder.executions[job.name] if e.status in _ERRORS):
            yield Finding("error", f"{job.name} failed with {status}: {_ERRORS[status]}.")


def downgrades(run: Run, result: Result) -> Iterator[Finding]:
    for job in result.jobs:
        if cut := [e for e in run.recorder.executions[job.name] if e.dop < e.requested_dop and e.status == "done"]:
            worst = min(cut, key=lambda e: e.dop)
            some = f"{job.downgraded:,.0f} of {job.executions:,.0f} executions of " if job.executions > 1 else ""
            got = f"at DOP {worst.dop}" if worst.dop > 1 else "serially"
            if len(cut) > 1:
                got += " at worst"
            why = worst.dop_reason.partition("; ")[2]
            yield Finding("downgrade", f"{some}{job.name} asked for DOP {worst.requested_dop} but ran {got} ({why}).")
    if (queued := share(result, "queue")) > NOTABLE:
        where = "before they retry" if any(e.retries for e in result.executions) else "in the statement queue"
        yield Finding("queue", f"Statements spend {queued:.0%} of their time waiting for servers, {where}.")


def pool_users(run: Run, result: Result) -> Iterator[Finding]:
    """Who has the servers, if anyone went short of them."""
    if not any(e.dop < e.requested_dop or e.queued_s or e.status in _SHORTAGES for e in result.executions):
        return
    if greediest := max(run.longest, key=lambda execution: execution.grant.servers, default=None):
        cursor = greediest.cursor
        grant = greediest.grant
        if len(grant.sets) > 1:
            yield Finding(
                "server_sets",
                f"{cursor.name} takes {grant.servers} servers at DOP {grant.placement.dop}: its plan needs "
                f"{len(grant.sets)} server sets.",
            )
        if isinstance(limit := cursor.settings.degree_limit, int) and grant.placement.dop > limit:
            yield Finding(
                "degree_limit",
                f"parallel_degree_limit = {limit} binds only Auto DOP, and {cursor.name} got DOP "
                f"{cursor.request.dop} another way ({cursor.request.reason}).",
            )
    for name, job in run.jobs.items():
        servers = max((e.servers for e in run.recorder.executions[name]), default=0)
        if job.spec.hold_cursor_s and servers:
            yield Finding(
                "held_cursors",
                f"{name} leaves each cursor open for {format_seconds(job.spec.hold_cursor_s)}. An open cursor keeps "
                f"its {servers} servers, idle, from other statements.",
            )


def deadlines(run: Run, result: Result) -> Iterator[Finding]:
    for target in result.targets:
        if target.measure == "deadline" and target.actual > target.limit:
            chain = [run.jobs[target.job]]
            while before := [run.jobs[name] for name in chain[0].spec.after]:
                if (last := max(before, key=lambda job: job.end_s)).end_s < chain[0].due_from_s:
                    break
                chain.insert(0, last)
            steps = ", then ".join(f"{job.name} ({format_seconds(job.end_s - job.start_s)})" for job in chain)
            text = f"{target.job} ends {format_seconds(target.actual - target.limit)} after its deadline."
            if len(chain) > 1:
                text += f" Each of these waits for the one before: {steps}."
            yield Finding("deadline", text)
