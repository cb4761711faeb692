"""The inputs that a scenario left to defaults, and that its result rests on."""

from collections.abc import Iterable, Iterator

from pqsim.oracle.parameter_values import Settings, is_size
from pqsim.oracle.program import Hold, Io, Program
from pqsim.oracle.review.relevance import Activity, relevance
from pqsim.oracle.site import Cursor, Site
from pqsim.spec import checks, plan
from pqsim.spec.base import Spec, fields
from pqsim.spec.database import IoCalibration
from pqsim.spec.display import format_count, format_rate, format_seconds, format_size
from pqsim.spec.import_evidence import BASIS_IN_WORDS
from pqsim.spec.parameters import Parameters
from pqsim.spec.units import written

Candidate = tuple[bool, str, Spec, str]
"""Whether a key matters, the dotted key, the part that has it, and its value."""

_LEAST_SHARE = 0.02  # of the bytes that a statement scans, for a table's size to matter. A guess.

Assumed = dict[str, tuple[str, str]]
"""By dotted key: the value taken, and on what basis."""

GUESS = "a guess"


def assumptions(site: Site, programs: Iterable[Program]) -> Assumed:
    """Only those that could have changed the result of the programs that ran."""
    programs = list(programs)
    areas = [area for program in programs for area in program.areas]
    used = set(_used_parameters(site, programs))
    parameters = {
        key: assumed for key, assumed in parameter_defaults(site.settings).items() if key.rpartition(".")[2] in used
    }
    return (
        _hardware(site, programs)
        | _failures(site)
        | database_defaults(site)
        | parameters
        | _other_inputs(site, programs)
        | _estimated_sizes(site, programs)
        | _measured_settings(site)
        | _statement_defaults(site, any(area.passes for area in areas))
    )


def _used_parameters(site: Site, programs: list[Program]) -> Iterator[str]:
    areas = [area for program in programs for area in program.areas]
    requests = _requests(programs)
    activity = Activity(
        sorts=any(area.kind == "sort" for area in areas),
        hashes=any(area.kind == "hash" for area in areas),
        spills=any(area.passes for area in areas),
        uses_cache=any(isinstance(request, Hold) and request.lock == "cache latch" for request in requests),
        dirties_blocks=any(isinstance(request, Io) and request.by_writer for request in requests),
    )
    for each in relevance(site, site.all_cursors, activity):
        yield from each.names.split() if each.matters else ()


def _requests(programs: list[Program]) -> list[Io | Hold]:
    stages = (stage for program in programs for phase in program.phases for stage in phase.stages)
    return [demand.request for stage in stages for demand in stage.demands]


def _statements_run(site: Site) -> list[str]:
    return list(dict.fromkeys(cursor.name for cursor in site.all_cursors))


def _steps(site: Site) -> Iterator[tuple[str, plan.Operation]]:
    """Of the statements that run, by dotted key."""
    for name in _statements_run(site):
        yield from checks.keyed_operations(site.scenario.statements[name].plan, f"statements.{name}.plan")


def _other_inputs(site: Site, programs: list[Program]) -> Assumed:
    database = site.scenario.database
    costs = site.scenario.costs
    requests = _requests(programs)
    starts_servers = any(cursor.servers > site.settings.min_servers for cursor in site.all_cursors)
    takes_extents = any(isinstance(request, Hold) and request.lock == "space transaction" for request in requests)
    is_auto = any(cursor.uses_auto_dop for cursor in site.all_cursors)
    calibration = database.io_calibration or IoCalibration()
    rate = format_rate(calibration.max_pmbps_bytes_per_s)
    candidates: list[Candidate] = [
        (starts_servers, "costs.server_start", costs, format_seconds(costs.server_start_s)),
        (takes_extents, "costs.extent", costs, format_seconds(costs.extent_s)),
        (site.release.has("asynchronous read-ahead"), "costs.read_depth", costs, str(costs.read_depth)),
        (is_auto, "database.io_calibration.max_pmbps", calibration, rate),
    ]
    grown = {each.tablespace for program in programs for phase in program.phases for each in phase.allocations}
    for name, space in database.tablespaces.items():
        candidates.append((name in grown, f"database.tablespaces.{name}.next", space, format_size(space.next_bytes)))
    touched = {line.name for program in programs for line in program.lines}
    touched |= {request.cached.name for request in requests if isinstance(request, Io) and request.cached}
    for name, index in database.indexes.items():
        key = f"database.indexes.{name}"
        candidates.append((name in touched, f"{key}.key_size", index, format_size(index.key_size_bytes)))
        candidates.append((name in touched, f"{key}.clustering", index, f"{index.clustering:.0%}"))
    for key, step in _steps(site):
        if isinstance(step, plan.GroupBy):
            candidates.append((True, f"{key}.groups", step, format_count(step.groups)))
        elif isinstance(step, plan.NotIn):
            candidates.append((True, f"{key}.selectivity", step, f"{step.selectivity:.0%}"))
    found = _guesses(candidates)
    for role, segment in ("redo", site.dictionary.redo), ("undo", site.dictionary.undo):
        is_written = any(isinstance(request, Io) and request.target is segment for request in requests)
        if is_written and not getattr(database.tablespaces[segment.tablespace], role):
            found[f"database.tablespaces.{segment.tablespace}.{role}"] = "true", f"no tablespace is marked {role}"
    return found


def _guesses(candidates: list[Candidate]) -> Assumed:
    return {
        key: (value, GUESS)
        for matters, key, part, value in candidates
        if matters and not part.given(key.rpartition(".")[2])
    }


def _hardware(site: Site, programs: list[Program]) -> Assumed:
    uses_memory = any(program.areas for program in programs)
    takes_space = any(phase.allocations for program in programs for phase in program.phases)
    makes_redo = any(isinstance(request, Io) and request.order == "log" for request in _requests(programs))
    hardware = site.scenario.hardware
    cpu = hardware.cpu
    link = hardware.interconnect
    candidates: list[Candidate] = [
        (True, "cpu.cores", cpu, str(cpu.cores)),
        (cpu.rating is None, "cpu.clock", cpu, f"{cpu.clock_hz / 1e9:g} GHz"),
        (cpu.threads_per_core > 1, "cpu.thread_yield", cpu, f"{cpu.thread_yield:.0%}"),
        (cpu.cores > 1, "cpu.memory_bus_load", cpu, f"{cpu.memory_bus_load:g}"),
        (uses_memory, "memory", hardware, format_size(hardware.memory_bytes)),
        (True, "adapter", hardware, "no limit"),
        (makes_redo, "log_writer_rate", hardware, format_rate(hardware.log_writer_rate_bytes_per_s)),
        (site.layout.has_cooked_files, "os_read_ahead", hardware, format_size(hardware.os_read_ahead_bytes)),
        (hardware.nodes > 1, "interconnect.bandwidth", link, format_rate(link.bandwidth_bytes_per_s)),
        (hardware.nodes > 1, "interconnect.latency", link, format_seconds(link.latency_s)),
    ]
    for name in dict.fromkeys(map(site.layout.group, site.layout.tablespaces)):
        group = hardware.storage[name]
        disk = group.disk
        by_key = zip(fields(type(disk)).items(), vars(disk.with_defaults()).values(), strict=True)
        values = {"iops": "no limit"} | {
            key: written(field, value) for (key, field), value in by_key if value is not None
        }
        used = (*disk.own_keys, "capacity") if disk.is_spinning or takes_space else disk.own_keys
        keys = [key for key in used if key in values]
        candidates.append((True, f"storage.{name}.controller", group, "no limit"))
        if (controller := group.controller) and controller.read_cache_bytes:
            latency = format_seconds(controller.cache_latency_s)
            candidates.append((True, f"storage.{name}.controller.cache_latency", controller, latency))
        candidates += [(True, f"storage.{name}.disk.{key}", disk, values[key]) for key in keys]
    return {f"hardware.{key}": assumed for key, assumed in _guesses(candidates).items()}


def _failures(site: Site) -> Assumed:
    failures = site.scenario.failures
    found = {}
    if failures.slow_disks and not failures.given("slowdown"):
        found["failures.slowdown"] = f"{failures.slowdown:g}", GUESS
    if site.outage.rebuilding and not failures.given("rebuild_rate"):
        found["failures.rebuild_rate"] = format_rate(site.outage.rebuild_bytes_per_s(site.outage.rebuilding[0])), GUESS
    return found


def serial_dml(site: Site, cursor: Cursor) -> list[str]:
    """The keys that would enable parallel DML, where the coordinator changes a parallel query's rows by default."""
    statement = site.scenario.statements[cursor.name]
    if cursor.request.dop == 1 or statement.imported or not site.release.has("parallel DML"):
        return []
    steps = checks.keyed_operations(statement.plan, f"statements.{cursor.name}.plan")
    return [f"{key}.parallel" for key, step in steps if isinstance(step, plan.Dml) and step.parallel is None]


def _statement_defaults(site: Site, spilled: bool) -> Assumed:
    found = {}
    for name in _statements_run(site):
        operations = list(plan.operations(site.scenario.statements[name].plan))
        steps = [step for step in operations if not isinstance(step, plan.Aggregate | plan.UnionAll)]
        if any(step.cpu_time_s is None for step in steps) and not site.scenario.statements[name].given("cpu_factor"):
            found[f"statements.{name}.plan"] = (
                "CPU from the cycles in costs",
                "estimates; give a step's cpu_time to replace them",
            )
    for cursor in site.all_cursors:
        for key in serial_dml(site, cursor):
            found[key] = "false", "Oracle's default, until ALTER SESSION ENABLE PARALLEL DML"
    if spilled and not site.scenario.database.tablespaces[site.dictionary.temp_tablespace].temp:
        found["database.tablespaces"] = (
            f"spills go to {site.dictionary.temp_tablespace}",
            "no tablespace is marked temp",
        )
    return found


def _estimated_sizes(site: Site, programs: Iterable[Program]) -> Assumed:
    """Of the scanned tables that no run or dictionary measured, and that the user has not since corrected."""
    records = site.scenario.imports.tables
    found = {}
    for program in programs if records else ():
        scans = [stage.scan for phase in program.phases for stage in phase.stages if stage.scan]
        all_bytes = sum(scan.segment.size_bytes for scan in scans)
        for stored in (scan.stored for scan in scans if scan.segment.size_bytes > _LEAST_SHARE * all_bytes):
            record = records.get(stored.name)
            if record and record.basis != "read" and record.size_bytes == stored.size_bytes:
                basis = f"imported: {BASIS_IN_WORDS[record.basis]}"
                found[f"database.tables.{stored.name}.size"] = format_size(stored.size_bytes), basis
    return found


def _measured_settings(site: Site) -> Assumed:
    """What is taken from an imported run because the scenario does not say."""
    found = {}
    for cursor in site.all_cursors:
        if cursor.settings.are_areas_measured:
            statement = site.scenario.statements[cursor.name]
            size = format_size(statement.work_area_bytes or statement.least_work_area_bytes or 0)
            found[f"statements.{cursor.name}.work_area"] = (
                size,
                "from the imported run, until a parameter sizes the PGA",
            )
    return found


def parameter_defaults(settings: Settings) -> Assumed:
    found = {}
    for name, (value, basis) in settings.defaults.items():
        text = format_size(value) if is_size(_init_ora_name(name)) else str(value).lower()
        found[_key(name)] = text, basis or f"the default in {settings.release}"
    return found


def oracle_default_keys(settings: Settings) -> set[str]:
    """Those of `parameter_defaults` that are the release's own, and no guess of pqsim's."""
    return {_key(name) for name, (_, basis) in settings.defaults.items() if not basis}


def _key(name: str) -> str:
    return f"database.parameters.{_init_ora_name(name)}"


def _init_ora_name(name: str) -> str:
    return Parameters.model_fields[name].alias or name


def database_defaults(site: Site) -> Assumed:
    database = site.scenario.database
    found = {}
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
        if table.rows is None and table.row_size_bytes is None:
            found[f"database.tables.{name}.rows"] = format_count(site.dictionary.tables[name].rows), GUESS
    return found
