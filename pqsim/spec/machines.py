"""A scenario moved onto another machine, as `--machine` does."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pqsim.spec import bundled
from pqsim.spec.base import fields
from pqsim.spec.cpu_conversion import same_work
from pqsim.spec.database import Database, Tablespace
from pqsim.spec.errors import InputError, located, unknown
from pqsim.spec.hardware import Hardware
from pqsim.spec.input_files import Document, Model, validate
from pqsim.spec.keys import section
from pqsim.spec.loading import build, override
from pqsim.spec.merging import forget_fitted_hardware, merge, read
from pqsim.spec.prices import Prices, UnitPrices
from pqsim.spec.scenario import Design, Scenario
from pqsim.spec.workload import Job

_PLACE = ("storage", "disks", "nodes", "width")
_LAYOUT = (*_PLACE, "striping", "stripe_size", "redundancy", "files")
_ROLES = ("temp", "redo", "undo")
_FEWEST_DISKS = {"mirror": 2, "triple": 3, "raid5": 3}


def machine_names(pattern: str) -> list[str]:
    """The bundled machines that a name with `*` stands for; any other name as it is."""
    if "*" not in pattern:
        return [pattern.lower() if pattern.lower() in bundled.vendor_machines() else pattern]
    if found := [name for name in bundled.machines() if fnmatchcase(name, pattern.lower())]:
        return found
    raise InputError(f"--machine {pattern}: matches none of {bundled.machines_in_brief()}")


def build_on(document: Document, machine: str | Path, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """As `build`, with the overrides made on the new machine. The files need not have had one of their own."""
    if not section(document.data, "hardware", "storage"):
        document = Document(document.data | {"hardware": _read_machine(machine).data["hardware"]}, document.origins)
    return override(on_machine(build(document), machine), overrides or {})


def _read_machine(machine: str | Path) -> Document:
    source = read(machine)
    known = [*fields(Scenario), *fields(Design)]
    if strange := [key for key in source.data if key not in known]:
        raise located(source.origins, strange[0], unknown("key", strange[0], known))
    if "hardware" not in source.data:
        raise InputError(f"{machine}: has no hardware, so it is not a machine")
    _part(Hardware, source, "hardware", source.data["hardware"])
    return source


def unused_keys(machine: str) -> list[str]:
    """What a machine's file says of the database, and a move leaves out. A whole scenario is expected to say more."""
    data = read(machine).data
    return [f"database.{key}" for key in section(data, "database") if key != "tablespaces" and "statements" not in data]


def on_machine(scenario: Scenario, machine: str | Path) -> Scenario:
    """With the whole `hardware` of a file or bundled machine, its prices for parts, and its layout of tablespaces.

    The release, parameters, data and workload stay. So does the amount of work, wherever it was given as CPU time.
    """
    source = _read_machine(machine)
    hardware = Hardware.model_validate(source.data["hardware"])
    layout = {"tablespaces": section(source.data, "database", "tablespaces") or None}
    offered = _part(Database, source, "database", layout)
    data = scenario.as_written() | {"hardware": source.data["hardware"]}
    data.setdefault("database", {})["tablespaces"] = _tablespaces(scenario.database, offered, hardware)
    origins = {key: origin for key, origin in scenario.provenance.origins.items() if not key.startswith("hardware")}
    origins |= {key: origin for key, origin in source.origins.items() if key.startswith("hardware")}
    origins |= {key: origin for key, origin in source.origins.items() if key.startswith("prices.")}
    if prices := _prices(section(data, "prices"), section(source.data, "prices")):
        data["prices"] = prices
    else:
        data.pop("prices", None)
    forget_fitted_hardware(data)
    _forget_old_machine(data, hardware)
    data = merge(Scenario, data, same_work(scenario, hardware.cpu.cycles_per_s), "", origins)
    # A variant may name parts of the old machine. That is a fault only if it is tried.
    variants = data.pop("variants", None)
    moved = build(Document(data, origins))
    return override(moved, {"variants": variants}) if variants else moved


def _prices(buyers: dict[str, Any], machines: dict[str, Any]) -> dict[str, Any]:
    """The term and licences are the buyer's, and the rest is the machine's. It may add licences, or change them.

    A machine that says nothing of its price is built from parts at the buyer's prices.
    """
    kept: dict[str, Any] = {key: buyers[key] for key in ("licences", "years") if key in buyers}
    if machines.keys() <= {"licences", "years"} and "cloud" not in buyers:
        for_parts = (*(key for key in UnitPrices.model_fields if key != "machine"), "support")
        kept |= {key: buyers[key] for key in for_parts if key in buyers}
        if monthly := {key: rent for key, rent in section(buyers, "monthly").items() if key != "machine"}:
            kept["monthly"] = monthly
    offered = {key: value for key, value in machines.items() if not (key == "years" and key in kept)}
    merged: dict[str, Any] = merge(Prices, kept, offered, "prices", {})
    return merged


def _forget_old_machine(data: dict[str, Any], hardware: Hardware) -> None:
    """Its I/O calibration goes, and a job that was tied to a node which is not there may use any."""
    section(data, "database").pop("io_calibration", None)
    for job in section(data, "workload").values():
        if "nodes" in job and max(Job.model_validate(job).nodes or (0,)) >= hardware.nodes:
            del job["nodes"]


def _part(model: type[Model], source: Document, key: str, value: Any) -> Model:
    """One section of a machine's file, whose faults are blamed on their own lines."""
    origins = {name.removeprefix(f"{key}."): origin for name, origin in source.origins.items()}
    return validate(model, Document(value, origins))


def _tablespaces(database: Database, offered: Database, hardware: Hardware) -> dict[str, Any]:
    """Each is laid out as the machine's for the same use. With none there, it is spread over a whole storage group."""
    models = offered.tablespaces if offered.given("tablespaces") else {}
    moved = {}
    for name, space in database.tablespaces.items():
        alike = [each for each in (models.get(name), *models.values()) if each and _role(each) == _role(space)]
        model = next(iter(alike or [each for each in models.values() if each.is_for_tables]), None)
        keys = {key: value for key, value in space.as_written().items() if key not in (_LAYOUT if model else _PLACE)}
        if model:
            keys |= {key: value for key, value in model.as_written().items() if key in _LAYOUT}
        else:
            group = space.storage if space.storage in hardware.storage else next(iter(hardware.storage))
            keys["storage"] = group
            if hardware.storage[str(group)].disks < _FEWEST_DISKS.get(space.redundancy, 1):
                del keys["redundancy"]  # one volume of an array or a cloud keeps its own copies
        moved[name] = keys
    roles = {_role(space) for space in database.tablespaces.values()}
    return moved | {
        name: each.as_written() for name, each in models.items() if _role(each) not in roles and name not in moved
    }


def _role(space: Tablespace) -> str:
    return next((role for role in _ROLES if getattr(space, role)), "tables")
