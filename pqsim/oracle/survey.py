"""What can be said of a scenario without simulating it: its defaults, its unused settings, and what is on each disk."""

from collections.abc import Iterator
from dataclasses import dataclass

from pqsim.oracle.assumptions import Assumed, database_defaults, parameter_defaults
from pqsim.oracle.settings import Settings, applies
from pqsim.oracle.site import Site
from pqsim.spec.parameters import SessionParameters
from pqsim.spec.scenario import Scenario

_MANUAL_PARAMETERS = ("sort_area_size", "sort_area_retained_size", "hash_area_size")


@dataclass(frozen=True)
class DiskUse:
    name: str
    controller: str
    tablespaces: tuple[str, ...]
    used_bytes: float
    capacity_bytes: int


@dataclass(frozen=True)
class Survey:
    defaults: Assumed
    unused: dict[str, str]  # by dotted key, the reason
    disks: list[DiskUse]


def survey(scenario: Scenario) -> Survey:
    """Raises InputError for whatever could not be simulated."""
    site = Site(scenario)
    on_drive: dict[int, dict[str, None]] = {}
    for name, files in site.layout.files.items():
        for drive in (drive for file in files for drive in file.footprint()):
            on_drive.setdefault(drive, {})[name] = None
    disks = [
        DiskUse(drive.name, drive.controller, tuple(on_drive.get(number, ())), used_bytes, drive.capacity_bytes)
        for number, (drive, used_bytes) in enumerate(
            zip(site.layout.drives, site.dictionary.space.drive_bytes, strict=True)
        )
    ]
    return Survey(database_defaults(site) | parameter_defaults(site.settings), dict(_unused(site)), disks)


def _unused(site: Site) -> Iterator[tuple[str, str]]:
    scenario, hardware = site.scenario, site.scenario.hardware
    if hardware.nodes == 1 and "interconnect" in hardware.model_fields_set:
        yield "hardware.interconnect", "there is one node"
    for name, space in scenario.database.tablespaces.items():
        key = f"database.tablespaces.{name}"
        if space.stripe_size_bytes and space.striping in ("none", "oracle"):
            yield f"{key}.stripe_size", f"striping is {space.striping}"
        if space.width and space.striping != "both":
            yield f"{key}.width", f"striping is {space.striping}"
        if space.nodes and not hardware.is_local(site.layout.group(name)):
            yield f"{key}.nodes", "every node shares its disks"
    # A job may switch to manual work areas, and then the instance's sizes count.
    sessions = [site.settings, *(c.settings for cursors in site.cursors.values() for c in cursors.values())]
    yield from _unused_parameters("database.parameters", scenario.database.parameters, sessions)
    for name, job in scenario.workload.items():
        yield from _unused_parameters(
            f"workload.{name}.parameters", job.parameters, [Settings(scenario, site.release, name)]
        )
    run = {name for cursors in site.cursors.values() for name in cursors}
    yield from ((f"statements.{name}", "no job runs it") for name in scenario.statements if name not in run)


def _unused_parameters(key: str, parameters: SessionParameters, sessions: list[Settings]) -> Iterator[tuple[str, str]]:
    release = sessions[0].release
    for name in parameters.unmodelled:
        yield f"{key}.{name}", "not modelled"
    for name, field in type(parameters).model_fields.items():
        if name in parameters.model_fields_set and not applies(name, release):
            yield f"{key}.{field.alias or name}", f"no effect in release {release}"
        elif (
            name in parameters.model_fields_set
            and name in _MANUAL_PARAMETERS
            and all(s.auto_work_areas for s in sessions)
        ):
            yield f"{key}.{name}", "workarea_size_policy is auto"
