"""The inputs that a scenario left to defaults, and that its result rests on.

Parameters and costs are listed if the engine read them. Any other key is listed if it is marked `Guessed`, unless
it can have no effect or the run never touched its part. Last come the defaults that follow from other keys.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from pqsim.oracle.parameter_values import KB, Default, is_size
from pqsim.oracle.review.unused import unused_keys
from pqsim.oracle.site import Cursor, Site
from pqsim.spec import checks, plan
from pqsim.spec.base import Spec, guessed_fields, parts
from pqsim.spec.database import IoCalibration
from pqsim.spec.display import format_count, format_rate, format_size
from pqsim.spec.hardware import Disk
from pqsim.spec.import_evidence import BASIS_IN_WORDS
from pqsim.spec.parameters import init_ora_name
from pqsim.spec.units import shown

if TYPE_CHECKING:  # programs need NumPy, which `pqsim check` has no time to import
    from pqsim.oracle.program import Io, Program

_LEAST_SHARE = 0.02  # of the bytes that a statement scans, for a table's size to matter. A guess.


class Taken(NamedTuple):
    """The value taken for a key that was not given, and on what basis."""

    value: str
    basis: str = "a guess"
    is_oracle_default: bool = False


Assumed = dict[str, Taken]
"""By dotted key."""


def assumptions(site: Site, programs: Sequence["Program"], busy_devices: Mapping[str, str]) -> Assumed:
    """For a run that has just ended. `busy_devices` has the kind, by name, of each device that did any work."""
    # This comes first, since what follows reads settings too.
    found = _read_by_engine(site)
    left_out = {each.key for each in unused_keys(site)} | set(_untouched(site, programs, busy_devices))
    # A tablespace's guessed keys are all about how it grows. Its layout matters as soon as it is read.
    not_grown = _tablespace_keys(site, without=_grown(programs))
    found = _guessed_keys(site, left_out | not_grown) | database_defaults(site) | found
    found |= _rebuild_rate(site) | _tablespace_roles(site, programs) | _estimated_sizes(site, programs)
    found |= _statement_defaults(site)
    return {key: taken for key, taken in found.items() if left_out.isdisjoint(_with_parents(key))}


def _with_parents(key: str) -> Iterator[str]:
    """From `a.b.c`: `a`, `a.b` and `a.b.c`."""
    return accumulate(key.split("."), "{}.{}".format)


def _read_by_engine(site: Site) -> Assumed:
    sessions = [*(cursor.settings for cursor in site.all_cursors), site.settings]
    defaults = {name: default for each in sessions for name, default in each.defaults_used.items()}
    costs = site.scenario.costs
    read = [name for name in guessed_fields(type(costs)) if any(each.has_read(name) for each in sessions)]
    return parameter_defaults(dict(sorted(defaults.items()))) | _not_given("costs", costs, read)


def _untouched(site: Site, programs: Sequence["Program"], busy_devices: Mapping[str, str]) -> Iterator[str]:
    """The keys of what the run did not use, such as a device or a tablespace that got no request."""
    database = site.scenario.database
    groups = {drive.group for drive in site.layout.drives if busy_devices.keys() & {drive.name, drive.controller}}
    yield from (f"hardware.storage.{name}" for name in site.scenario.hardware.storage if name not in groups)
    if "interconnect" not in busy_devices.values():
        yield "hardware.interconnect.bandwidth"  # its latency also delays messages that are too small to count
    if "log_writer" not in busy_devices.values():
        yield "hardware.log_writer_rate"
    if not site.outage.slow:
        yield "failures.slowdown"
    if not any(program.areas for program in programs):
        yield "database.parameters.pga_aggregate_limit"
    stages = (stage for program in programs for phase in program.phases for stage in phase.stages)
    scanned = {stage.scan.segment.tablespace for stage in stages if stage.scan}
    yield from _tablespace_keys(site, scanned | _grown(programs) | {io.target.tablespace for io in _ios(programs)})
    used = {line.name for program in programs for line in program.lines}
    used |= {io.cached.name for io in _ios(programs) if io.cached}
    yield from (f"database.indexes.{name}" for name in database.indexes if name not in used)


def _grown(programs: Sequence["Program"]) -> set[str]:
    return {each.tablespace for program in programs for phase in program.phases for each in phase.allocations}


def _tablespace_keys(site: Site, without: Collection[str]) -> set[str]:
    return {f"database.tablespaces.{name}" for name in site.scenario.database.tablespaces if name not in without}


def _ios(programs: Sequence["Program"]) -> list["Io"]:
    from pqsim.oracle.program import Io

    stages = (stage for program in programs for phase in program.phases for stage in phase.stages)
    return [demand.request for stage in stages for demand in stage.demands if isinstance(demand.request, Io)]


def _guessed_keys(site: Site, left_out: Collection[str]) -> Assumed:
    scenario = site.scenario
    sections = {
        "hardware": scenario.hardware,
        "failures": scenario.failures,
        "database": scenario.database,
        "database.io_calibration": scenario.database.io_calibration or IoCalibration.unset(),
        "statements": scenario.statements,
    }
    found: Assumed = {}
    for key, part in parts(sections, "", left_out):
        if names := guessed_fields(type(part)):
            found |= _not_given(key, part, names)
    return found


def _not_given(key: str, part: Spec, names: Collection[str]) -> Assumed:
    """Those of a part's guessed fields that were left to their defaults."""
    fields = guessed_fields(type(part))
    filled = part.with_defaults() if isinstance(part, Disk) else part
    foreign_keys = part.foreign_keys if isinstance(part, Disk) else ()
    found = {}
    for name in names:
        field = fields[name]
        is_given = name in part.model_fields_set and getattr(part, name) is not None
        if not is_given and field.alias not in foreign_keys:
            value = getattr(filled, name)
            found[f"{key}.{field.alias}"] = Taken("no limit" if value is None else shown(field, value))
    return found


def parameter_defaults(defaults: Mapping[str, Default]) -> Assumed:
    found = {}
    for field_name, (value, basis, is_oracles) in defaults.items():
        name = init_ora_name(field_name)
        text = format_size(value) if is_size(name) else str(value).lower()
        if name.startswith("_smm"):  # which Oracle counts in kilobytes, as a scenario must
            text = f"{value} KB ({format_size(value * KB)})"
        found[f"database.parameters.{name}"] = Taken(text, basis, is_oracles)
    return found


def database_defaults(site: Site) -> Assumed:
    database = site.scenario.database
    found = {}
    if site.release.is_nearest or "release" not in database.model_fields_set:
        basis = f"the nearest modelled to {database.release}" if site.release.is_nearest else "the default"
        found["database.release"] = Taken(str(site.release), basis)
    for name, space in database.tablespaces.items():
        key = f"database.tablespaces.{name}"
        if "striping" not in space.model_fields_set:
            found[f"{key}.striping"] = Taken(space.striping, "the default")
        if space.stripe_size_bytes is None and space.is_in_stripes:
            found[f"{key}.stripe_size"] = Taken(format_size(site.layout.default_unit_bytes), "the default")
        if space.width is None and space.striping == "both":
            width = len(site.layout.files[name][0].columns)
            found[f"{key}.width"] = Taken(str(width), "the narrowest that divides its disks")
    for name, table in database.tables.items():
        if table.rows is None and table.row_size_bytes is None:
            found[f"database.tables.{name}.rows"] = Taken(format_count(site.dictionary.tables[name].rows))
    return found


def _rebuild_rate(site: Site) -> Assumed:
    outage = site.outage
    if not outage.rebuilding or site.scenario.failures.given("rebuild_rate"):
        return {}
    return {"failures.rebuild_rate": Taken(format_rate(outage.rebuild_bytes_per_s(outage.rebuilding[0])))}


def _tablespace_roles(site: Site, programs: Sequence["Program"]) -> Assumed:
    """Where redo, undo and spills went, if no tablespace is marked for them."""
    dictionary = site.dictionary
    spaces = site.scenario.database.tablespaces
    ios = _ios(programs)
    found = {}
    for role, segment in ("redo", dictionary.redo), ("undo", dictionary.undo):
        if any(io.target is segment for io in ios) and not getattr(spaces[segment.tablespace], role):
            key = f"database.tablespaces.{segment.tablespace}.{role}"
            found[key] = Taken("true", f"no tablespace is marked {role}")
    has_spilled = any(area.passes for program in programs for area in program.areas)
    temp = dictionary.temp_tablespace
    if has_spilled and not spaces[temp].temp:
        found["database.tablespaces"] = Taken(f"spills go to {temp}", "no tablespace is marked temp")
    return found


def _estimated_sizes(site: Site, programs: Sequence["Program"]) -> Assumed:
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
                found[f"database.tables.{stored.name}.size"] = Taken(format_size(stored.size_bytes), basis)
    return found


def _statement_defaults(site: Site) -> Assumed:
    found = {}
    for cursor in site.all_cursors:
        key = f"statements.{cursor.name}"
        statement = site.scenario.statements[cursor.name]
        operations = plan.operations(statement.plan)
        steps = [each for each in operations if not isinstance(each, plan.Aggregate | plan.UnionAll)]
        if any(step.cpu_time_s is None for step in steps) and not statement.given("cpu_factor"):
            basis = "estimates; give a step's cpu_time to replace them"
            found[f"{key}.plan"] = Taken("CPU from the cycles in costs", basis)
        if cursor.settings.are_areas_measured:
            size = format_size(statement.work_area_bytes or statement.least_work_area_bytes or 0)
            found[f"{key}.work_area"] = Taken(size, "from the imported run, until a parameter sizes the PGA")
        for dml_key in serial_dml(site, cursor):
            found[dml_key] = Taken("false", "Oracle's default, until ALTER SESSION ENABLE PARALLEL DML")
    return found


def serial_dml(site: Site, cursor: Cursor) -> list[str]:
    """The keys that would enable parallel DML, where the coordinator changes a parallel query's rows by default."""
    statement = site.scenario.statements[cursor.name]
    if cursor.request.dop == 1 or statement.imported or not site.release.has("parallel DML"):
        return []
    steps = checks.keyed_operations(statement.plan, f"statements.{cursor.name}.plan")
    return [f"{key}.parallel" for key, step in steps if isinstance(step, plan.Dml) and step.parallel is None]
