"""The inputs that a scenario left to defaults, and that its result rests on."""

from collections.abc import Iterable, Iterator

from pqsim.oracle.program import Area, Program
from pqsim.oracle.settings import Settings
from pqsim.oracle.site import Site
from pqsim.spec import plan
from pqsim.spec.base import Spec
from pqsim.spec.display import format_count, format_rate, format_seconds, format_size
from pqsim.spec.parameters import Parameters

Assumed = dict[str, tuple[str, str]]
"""By dotted key: the value taken, and on what basis."""

GUESS = "a guess"
_SIZE_PARAMETERS = ("size", "pga_aggregate_target", "pga_aggregate_limit")


def assumptions(site: Site, programs: Iterable[Program]) -> Assumed:
    """Only those that the programs which ran could have felt."""
    programs = list(programs)
    areas = [area for program in programs for area in program.areas]
    used = set(_used_parameters(site.settings, programs, areas))
    parameters = {
        key: both for key, both in parameter_defaults(site.settings).items() if key.rpartition(".")[2] in used
    }
    return (
        _hardware(site, bool(areas))
        | _failures(site)
        | database_defaults(site)
        | parameters
        | _work(site, any(area.passes for area in areas))
    )


def parameter_defaults(settings: Settings) -> Assumed:
    found = {}
    for name, (value, basis) in settings.defaults.items():
        spelt = Parameters.model_fields[name].alias or name
        is_size = name.endswith(_SIZE_PARAMETERS) and not spelt.startswith("_") and "scansize" not in name
        found[f"database.parameters.{spelt}"] = format_size(value) if is_size else str(value).lower(), basis
    return found


def database_defaults(site: Site) -> Assumed:
    database, found = site.scenario.database, {}
    if site.release.is_nearest or "release" not in database.model_fields_set:
        basis = f"the nearest modelled to {database.release}" if site.release.is_nearest else "the default"
        found["database.release"] = str(site.release), basis
    for name, space in database.tablespaces.items():
        key = f"database.tablespaces.{name}"
        if "striping" not in space.model_fields_set:
            found[f"{key}.striping"] = space.striping, "the default"
        if space.stripe_size_bytes is None and space.striping in ("os", "both", "asm"):
            found[f"{key}.stripe_size"] = format_size(site.layout.default_unit_bytes), "the default"
        if space.width is None and space.striping == "both":
            found[f"{key}.width"] = str(len(site.layout.files[name][0].columns)), "the narrowest that divides its disks"
    for name, table in database.tables.items():
        if table.rows is None:
            found[f"database.tables.{name}.rows"] = format_count(site.dictionary.tables[name].rows), GUESS
    return found


def _used_parameters(settings: Settings, programs: list[Program], areas: list[Area]) -> Iterator[str]:
    yield from ("db_block_size", "db_file_multiblock_read_count", "parallel_max_servers")
    if any(program.sets for program in programs):
        yield from ("parallel_min_servers", "parallel_execution_message_size")
    if any(stage.page_touches and not phase.areas for p in programs for phase in p.phases for stage in phase.stages):
        yield from ("db_cache_size", "db_block_buffers")
    if areas and settings.auto_work_areas:
        yield "pga_aggregate_target"
    for area in areas if not settings.auto_work_areas else ():
        yield f"{area.kind}_area_size"
        if area.passes:
            yield from ("sort_direct_writes", "sort_read_fac")
    if settings.policy in ("auto", "adaptive"):
        yield from ("parallel_servers_target", "parallel_degree_limit", "parallel_min_time_threshold")


def _hardware(site: Site, uses_memory: bool) -> Assumed:
    hardware, cpu = site.scenario.hardware, site.scenario.hardware.cpu
    link = hardware.interconnect
    candidates: list[tuple[bool, str, Spec, str, str]] = [
        (True, "cpu.cores", cpu, "cores", str(cpu.cores)),
        (True, "cpu.clock", cpu, "clock_hz", f"{cpu.clock_hz / 1e9:g} GHz"),
        (cpu.threads_per_core > 1, "cpu.thread_yield", cpu, "thread_yield", f"{cpu.thread_yield:.0%}"),
        (cpu.cores > 1, "cpu.memory_bus_load", cpu, "memory_bus_load", f"{cpu.memory_bus_load:g}"),
        (uses_memory, "memory", hardware, "memory_bytes", format_size(hardware.memory_bytes)),
        (
            hardware.nodes > 1,
            "interconnect.bandwidth",
            link,
            "bandwidth_bytes_per_s",
            format_rate(link.bandwidth_bytes_per_s),
        ),
        (hardware.nodes > 1, "interconnect.latency", link, "latency_s", format_seconds(link.latency_s)),
    ]
    for name, group in hardware.storage.items():
        disk, key, spins = group.disk, f"storage.{name}.disk", group.disk.rpm is not None
        candidates += [
            (True, f"storage.{name}.controller", group, "controller", "no limit"),
            (spins, f"{key}.average_seek", disk, "average_seek_s", "one revolution"),
            (spins, f"{key}.track_seek", disk, "track_seek_s", "a sixth of the average"),
            (spins, f"{key}.overhead", disk, "overhead_s", format_seconds(disk.overhead_s)),
            (not spins, f"{key}.latency", disk, "latency_s", format_seconds(disk.latency_s)),
        ]
    return {
        f"hardware.{key}": (value, GUESS)
        for matters, key, part, field, value in candidates
        if matters and field not in part.model_fields_set
    }


def _failures(site: Site) -> Assumed:
    failures, found = site.scenario.failures, {}
    if failures.slow_disks and not failures.given("slowdown"):
        found["failures.slowdown"] = f"{failures.slowdown:g}", GUESS
    if site.outage.rebuilding and not failures.given("rebuild_rate"):
        found["failures.rebuild_rate"] = format_rate(site.outage.rebuild_bytes_per_s(site.outage.rebuilding[0])), GUESS
    return found


def _work(site: Site, spilled: bool) -> Assumed:
    found = {}
    for name in dict.fromkeys(name for cursors in site.cursors.values() for name in cursors):
        operations = list(plan.operations(site.scenario.statements[name].plan))
        steps = [step for step in operations if not isinstance(step, plan.Aggregate | plan.UnionAll)]
        if any(step.cpu_time_s is None for step in steps) and not site.scenario.statements[name].given("cpu_factor"):
            found[f"statements.{name}.plan"] = (
                "CPU from the cycles in costs",
                "estimates; give a step's cpu_time to replace them",
            )
        if any(isinstance(step, plan.GroupBy) and "groups" not in step.model_fields_set for step in operations):
            found[f"statements.{name}.plan.group_by.groups"] = format_count(plan.GroupBy().groups), GUESS
    if spilled and not site.scenario.database.tablespaces[site.dictionary.temp_tablespace].temp:
        found["database.tablespaces"] = (
            f"spills go to {site.dictionary.temp_tablespace}",
            "no tablespace is marked temp",
        )
    if "read_depth" not in site.scenario.costs.model_fields_set and site.release.has("asynchronous read-ahead"):
        found["costs.read_depth"] = str(site.scenario.costs.read_depth), GUESS
    return found
