"""The keys that can have no effect in a scenario, each with the reason.

A user who gave one is told so. One that was not given is left out of a result's assumptions and of its range.
"""

from collections.abc import Iterator
from typing import NamedTuple

from pqsim.oracle.parameter_values import applies
from pqsim.oracle.site import Cursor, Site
from pqsim.spec import checks, plan
from pqsim.spec.base import Spec
from pqsim.spec.parameters import SessionParameters, init_ora_name
from pqsim.spec.processor import Cpu
from pqsim.spec.scenario import Scenario

_ONE_NODE = "there is one node"
_NO_COOKED_FILES = "no tablespace is on cooked files"
_NO_AUTO_DOP = "no statement uses Auto DOP"
_NO_QUEUING = "no statement queues for servers"


class UnusedKey(NamedTuple):
    key: str
    reason: str
    owner: Spec | None = None  # the model that has the key; None if the key is there only because it was given

    @property
    def is_given(self) -> bool:
        return self.owner is None or bool(self.owner.given(self.key.rpartition(".")[2]))


Unused = Iterator[UnusedKey]


def unused_keys(site: Site) -> Unused:
    """Given or not. What is under such a key is unused too."""
    yield from unused_hardware(site.scenario)
    for section in _tablespaces, _segments, _resource_manager, _statements, _jobs:
        yield from section(site)
    yield from _parameters(site, "database.parameters", site.scenario.database.parameters, site.all_cursors)


def unused(site: Site) -> dict[str, str]:
    """The reasons, by dotted key, for those that were given."""
    return {each.key: each.reason for each in unused_keys(site) if each.is_given}


def _unused_if(condition: object, key: str, part: Spec, names: str, reason: str) -> list[UnusedKey]:
    """Some keys of a part, if the condition holds. `names` are separated by spaces."""
    return [UnusedKey(f"{key}.{name}", reason, part) for name in names.split()] if condition else []


def unused_hardware(scenario: Scenario) -> Unused:
    hardware = scenario.hardware
    yield from _unused_if(hardware.nodes == 1, "hardware", hardware, "interconnect", _ONE_NODE)
    yield from _processor("hardware.cpu", hardware.cpu)
    used = scenario.used_storage
    for name, group in hardware.storage.items():
        key = f"hardware.storage.{name}"
        if name not in used:
            yield UnusedKey(key, "no tablespace is on it")
        has_limit = group.controller or group.offload
        yield from _unused_if(not has_limit, key, group, "controllers attach", "no controller is described")
        yield from _unused_if(hardware.architecture != "cluster", key, group, "local", "this is not a cluster")
        if controller := group.controller:
            has_none = not controller.read_cache_bytes
            yield from _unused_if(has_none, f"{key}.controller", controller, "cache_latency", "it has no read_cache")
        if offload := group.offload:
            yield from _processor(f"{key}.offload", offload)
            names = "memory_bus_load turbo time_slice other_load"
            reason = "storage processors are modelled by their speed alone"
            yield from _unused_if(True, f"{key}.offload", offload, names, reason)


def _processor(key: str, cpu: Cpu) -> Unused:
    yield from _unused_if(cpu.threads_per_core == 1, key, cpu, "thread_yield", "a core has one thread")
    yield from _unused_if(cpu.cores == 1, key, cpu, "turbo", "there is one core")
    yield from _unused_if(cpu.cores * cpu.threads_per_core == 1, key, cpu, "memory_bus_load", "there is one thread")
    is_from_catalogue = cpu.source and cpu.given("clock")  # which gives both
    yield from _unused_if(cpu.rating and not is_from_catalogue, key, cpu, "clock", "the rating sets the speed")


def _tablespaces(site: Site) -> Unused:
    is_raw = not site.layout.has_cooked_files
    yield from _unused_if(is_raw, "hardware", site.scenario.hardware, "os_read_ahead", _NO_COOKED_FILES)
    dictionary = site.dictionary
    in_role: dict[str, set[str | None]] = {
        "temp": {dictionary.temp_tablespace, *(job.temp_tablespace for job in site.jobs.values())},
        "redo": {dictionary.redo.tablespace},
        "undo": {dictionary.undo.tablespace},
    }
    for name, space in site.layout.tablespaces.items():
        key = f"database.tablespaces.{name}"
        layout = f"striping is {space.striping}"
        yield from _unused_if(not space.is_in_stripes, key, space, "stripe_size", layout)
        yield from _unused_if(space.striping != "both", key, space, "width", layout)
        is_shared = not site.scenario.hardware.is_local(site.layout.group(name))
        yield from _unused_if(is_shared, key, space, "nodes", "every node shares its disks")
        for role, users in in_role.items():
            is_spare = getattr(space, role) and name not in users
            yield from _unused_if(is_spare, key, space, role, f"an earlier tablespace takes the {role}")


def _segments(site: Site) -> Unused:
    scenario = site.scenario
    for name, table in scenario.database.tables.items():
        yield from _unused_if(scenario.hardware.nodes == 1, f"database.tables.{name}", table, "instances", _ONE_NODE)
    for name, index in scenario.database.indexes.items():
        key = f"database.indexes.{name}"
        yield from _unused_if(index.kind != "bitmap", key, index, "distinct_keys", "it sizes only a bitmap index")


def _resource_manager(site: Site) -> Unused:
    database = site.scenario.database
    cursors = site.all_cursors
    no_auto_dop = not any(cursor.uses_auto_dop for cursor in cursors)
    yield from _unused_if(no_auto_dop, "database", database, "io_calibration", _NO_AUTO_DOP)
    for name, group in database.consumer_groups.items():
        key = f"database.consumer_groups.{name}"
        if members := [cursor for cursor in cursors if cursor.job.consumer_group == name]:
            directives = "shares server_limit queue_timeout timeout_action bypass_queue"
            yield from _unused_if(not any(cursor.queues for cursor in members), key, group, directives, _NO_QUEUING)
            yield from _unused_if(
                group.queue_timeout_s is None, key, group, "timeout_action", "there is no queue_timeout"
            )
        else:
            yield UnusedKey(key, "no job is in it")


def _statements(site: Site) -> Unused:
    cursors: dict[str, list[Cursor]] = {}
    for cursor in site.all_cursors:
        cursors.setdefault(cursor.name, []).append(cursor)
    with_measured_areas = {cursor.name for cursor in site.all_cursors if cursor.settings.are_areas_measured}
    for name, statement in site.scenario.statements.items():
        key = f"statements.{name}"
        if name not in cursors:
            yield UnusedKey(key, "no job runs it")
            continue
        yield from _unused_if(site.scenario.hardware.nodes == 1, key, statement, "instances", _ONE_NODE)
        is_pooled = site.scenario.database.parameters.given("parallel_max_servers")
        yield from _unused_if(is_pooled, key, statement, "granted_dop", "parallel_max_servers decides")
        has_none = name not in with_measured_areas
        yield from _unused_if(
            has_none, key, statement, "work_area least_work_area", "the parameters decide the work areas"
        )
        is_serial = not site.settings.allows_parallel(statement)
        yield from _unused_if(
            is_serial and statement.dop != 1, key, statement, "dop", "Standard Edition runs it serially"
        )
        for step_key, step in checks.keyed_operations(statement.plan, f"{key}.plan"):
            if isinstance(step, plan.Starting) and step.tree_dop:
                is_above = all(step.tree_dop > cursor.request.dop for cursor in cursors[name])
                yield from _unused_if(is_above, step_key, step, "tree_dop", "the statement's own DOP is lower")
            yield from _step(site, step_key, step, statement.imported)


def _step(site: Site, key: str, step: plan.Operation, is_imported: bool) -> Unused:
    if isinstance(step, plan.Scan):
        has_none = not any(group.offload for group in site.scenario.hardware.storage.values())
        yield from _unused_if(has_none, key, step, "offload", "no storage group has offload processors")
        yield from _unused_if(step.selectivity == 1, key, step, "clustered", "every row is kept")
    elif isinstance(step, plan.Join | plan.Redistribute):
        is_keyless = step.distribution in ("broadcast", "round_robin")
        yield from _unused_if(is_keyless, key, step, "skew", f"{step.distribution} distribution ignores the keys")
        reason = "servers take whole partitions; give the table uneven partitions instead"
        yield from _unused_if(step.distribution == "partition_wise", key, step, "skew", reason)
    elif isinstance(step, plan.Window):
        yield from _unused_if(step.local or step.presorted, key, step, "skew", "no rows are sent")
    elif isinstance(step, plan.CreateIndex):
        is_local = site.scenario.database.indexes[step.index].local
        yield from _unused_if(is_local, key, step, "skew sample_rows", "a local index is not cut into key ranges")
    elif isinstance(step, plan.Dml | plan.Load):
        is_conventional = isinstance(step, plan.Update | plan.Delete) or getattr(step, "direct", None) is False
        if isinstance(step, plan.Insert):
            is_conventional |= site.release.is_oracle7 or not (step.direct or step.is_parallel(is_imported))
        yield from _unused_if(is_conventional, key, step, "unrecoverable", "only direct writes can go without redo")


def _jobs(site: Site) -> Unused:
    scenario = site.scenario
    for name, job in scenario.workload.items():
        key = f"workload.{name}"
        own = list(site.cursors[name].values())
        group = scenario.database.consumer_groups.get(job.consumer_group or "")
        may_fail = any(cursor.settings.min_percent for cursor in own) or (group and group.queue_timeout_s is not None)
        yield from _unused_if(not may_fail, key, job, "retry", "there is no parallel_min_percent or queue_timeout")
        are_hinted = all(scenario.statements[cursor.name].dop for cursor in own)
        yield from _unused_if(are_hinted, key, job, "force_parallel", "a statement's own dop comes first")
        yield from _parameters(site, f"{key}.parameters", job.parameters, own)


def _parameters(site: Site, key: str, given: SessionParameters, cursors: list[Cursor]) -> Unused:
    """`cursors` are those that the parameters apply to, whose jobs may each have changed the policies.

    Every parameter file has sizes for sorts and servers, so none is called unused only because no plan needs it.
    """
    settings = site.settings
    sessions = [cursor.settings for cursor in cursors] or [settings]
    min_servers = site.scenario.database.parameters.parallel_min_servers
    rules: list[tuple[object, str, str]] = [
        (not site.layout.has_cooked_files, "filesystemio_options", _NO_COOKED_FILES),
        (
            not any(each.auto_work_areas for each in sessions),
            "_smm_max_size _smm_px_max_size _pga_max_size",
            "workarea_size_policy is manual",
        ),
        (
            all(each.auto_work_areas for each in sessions),
            "sort_area_size hash_area_size sort_area_retained_size",
            "workarea_size_policy is auto",
        ),
        (
            not any(each.direct_spills for each in sessions),
            "sort_write_buffers sort_write_buffer_size",
            "sorts do not write direct",
        ),
        (
            not any(cursor.uses_auto_dop for cursor in cursors),
            "parallel_degree_limit parallel_min_degree parallel_min_time_threshold",
            _NO_AUTO_DOP,
        ),
        (not any(cursor.queues for cursor in cursors), "parallel_servers_target", _NO_QUEUING),
        (all(len(cursor.nodes) == 1 for cursor in cursors), "parallel_force_local", "no job has a second node"),
        (
            isinstance(given.parallel_min_degree, int) and given.parallel_min_degree > settings.cpu_count,
            "parallel_min_degree",
            "a value above cpu_count is ignored",
        ),
        (
            min_servers is not None and min_servers < settings.least_min_servers,
            "parallel_min_servers",
            f"from 12.1 a value below the default of {settings.least_min_servers} is ignored",
        ),
        (given.given("db_block_buffers"), "db_cache_size", "db_block_buffers is set"),
        (not site.release.is_oracle7, "recovery_parallelism", "later releases recover at the CPU count"),
    ]
    for condition, names, reason in rules:
        yield from _unused_if(condition, key, given, names, reason)
    for name, value in vars(given).items():
        if value is not None and not applies(name, site.release):
            yield UnusedKey(f"{key}.{init_ora_name(name)}", f"no effect in release {site.release}")
    yield from (UnusedKey(f"{key}.{name}", "not modelled") for name in given.unmodelled)
