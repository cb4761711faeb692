"""Changes to the server pool, and to who gets its servers when."""

import math
from collections.abc import Iterator
from dataclasses import replace

from pqsim.oracle.site import Cursor
from pqsim.oracle.storage.outage import nodes_for
from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change import Change, hint, sql_name
from pqsim.studies.measures import downgraded


def changes(case: Case) -> Iterator[Change]:
    if downgraded(case.result) or case.failed_with("ORA-12827") or case.is_limited_by("queue"):
        yield from _shortage(case)
    yield from _queuing(case)
    settings = case.settings
    servers = min(case.servers_wanted(), case.settings.max_servers)
    if case.is_limited_by("startup") and settings.min_servers < servers:
        title = f"Keep {servers} servers started"
        yield case.set_parameters("started servers", title, {"parallel_min_servers": servers}, "min-servers-idle-time")
    yield from _nodes(case)


def _nodes(case: Case) -> Iterator[Change]:
    """For work that is kept to some of the nodes, or is better kept to one."""
    hardware = case.scenario.hardware
    if hardware.architecture == "cluster" and hardware.nodes > 1:
        if any(cursor.settings.force_local for cursor in case.cursors):
            title = "Let statements use every node"
            yield case.set_parameters("locality", title, {"parallel_force_local": False}, "force-local")
        elif case.is_limited_by("interconnect"):
            title = "Keep each statement on one node"
            yield case.set_parameters("locality", title, {"parallel_force_local": True}, "force-local")
    for name, job in case.scenario.workload.items():
        if job.nodes and len(job.nodes) < hardware.nodes and not job.background:
            title = f"Run {name} on all {hardware.nodes} nodes instead of {len(job.nodes)}"
            line = f"-- offer the service of {sql_name(name)} on every instance"
            caveat = "The other nodes may have been kept free for work that the scenario leaves out."
            yield Change(
                f"nodes of {name}", title, {f"workload.{name}.nodes": "null"}, (line,), ("force-local",), caveat
            )
    for name in dict.fromkeys(cursor.name for cursor in case.cursors if _has_few_instances(case, cursor)):
        line = f"ALTER TABLE <table> PARALLEL (INSTANCES DEFAULT);  -- or in the hint of {sql_name(name)}"
        settings = {f"statements.{name}.instances": "default"}
        yield Change(f"instances of {name}", f"Run {name} on every instance", settings, (line,), ("force-local",))


def _has_few_instances(case: Case, cursor: Cursor) -> bool:
    return not cursor.settings.force_local and cursor.request.instances < len(nodes_for(case.scenario, cursor.job))


def _shortage(case: Case) -> Iterator[Change]:
    settings = case.settings
    wanted = case.servers_wanted()
    target = case.queuing_parameters(wanted)
    if values := case.pool_parameters(wanted):
        title = f"Raise parallel_max_servers from {settings.max_servers} to {wanted}"
        larger = case.set_parameters("pool", title, {**values, **target}, "max-servers", "pool-needs-cpu")
        yield replace(larger, adds_servers=True)
    elif target:
        larger = case.set_parameters("pool", f"Raise parallel_servers_target to {wanted}", target, "target-below-max")
        yield replace(larger, adds_servers=True)
    if settings.adaptive:
        title = "Turn off adaptive multi-user"
        yield case.set_parameters(
            "adaptive DOP", title, {"parallel_adaptive_multi_user": False}, "queuing-beats-downgrade"
        )
    if case.failed_with("ORA-12827"):
        title = "Accept a downgrade instead of failing"
        yield case.set_parameters("minimum percent", title, {"parallel_min_percent": 0}, "min-percent")
    for name, job in case.scenario.workload.items():
        if job.hold_cursor_s:
            title = f"Have {name} close its cursors once fetched"
            caveat = "This is a change to the application."
            keys = {f"workload.{name}.hold_cursor": "0 s"}
            yield Change(f"cursors of {name}", title, keys, (), ("held-cursors",), caveat)


def _queuing(case: Case) -> Iterator[Change]:
    """For parallel statements that run side by side and get in each other's way."""
    parallel = [cursor for cursor in case.cursors if cursor.request.dop > 1]
    most = max((c.sets * math.ceil(c.request.dop / c.request.instances) for c in parallel), default=0)
    wanted = case.servers_wanted()
    settings = case.settings
    is_crowded = (
        downgraded(case.result) or case.result.spills or case.has_finding("error", "paging", "seeks", "overload")
    )
    if wanted <= most or not is_crowded:
        return
    if not case.site.release.has("statement queuing"):
        yield from _retrying(case, {cursor.job_name for cursor in parallel})
        return
    names = list(dict.fromkeys(cursor.name for cursor in parallel if not cursor.queues))
    for target in dict.fromkeys([min(settings.max_servers, max(most, wanted // 2)), min(settings.max_servers, most)]):
        values = {"parallel_servers_target": target}
        if settings.adaptive:
            values["parallel_adaptive_multi_user"] = False
        title = f"Queue statements once {target} servers are busy"
        change = case.set_parameters("queuing", title, values, "queuing-beats-downgrade", "target-below-max")
        # Hints, because the AUTO policy would also replace the tables' degrees.
        yield replace(
            change,
            settings={**change.settings, **{f"statements.{name}.queuing": "true" for name in names}},
            oracle=change.oracle + tuple(hint(name, "STATEMENT_QUEUING") for name in names),
        )


def _retrying(case: Case, jobs: set[str]) -> Iterator[Change]:
    """Oracle 7's nearest thing to a queue."""
    if not downgraded(case.result) and not case.failed_with("ORA-12827"):
        return
    pause_s = max(1, round(min((e.elapsed_s for e in case.result.executions if e.dop > 1), default=0) / 10))
    title = "Wait for servers instead of running without them"
    caveat = "The application must retry after ORA-12827."
    change = case.set_parameters("queuing", title, {"parallel_min_percent": 50}, "min-percent", caveat=caveat)
    retries = {f"workload.{job}.retry": f"{{after: {pause_s} s, times: 1000}}" for job in sorted(jobs)}
    if change.settings:
        yield replace(change, settings={**change.settings, **retries})
