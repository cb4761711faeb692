"""What can be said of a scenario without simulating it: its defaults, its unused settings, and what is on each disk."""

from dataclasses import dataclass

from pqsim.oracle.review.assumptions import Assumed, database_defaults, parameter_defaults
from pqsim.oracle.review.unused import unused
from pqsim.oracle.site import Site
from pqsim.spec.scenario import Scenario


@dataclass(frozen=True)
class DiskUse:
    name: str
    controller: str
    tablespaces: tuple[str, ...]
    used_bytes: float
    capacity_bytes: int
    group: str
    node: int | None  # None if every node reaches it
    number: int  # within its group, on its node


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
    used_bytes = site.dictionary.space.drive_bytes
    disks = [
        DiskUse(
            name=drive.name,
            controller=drive.controller,
            tablespaces=tuple(on_drive.get(number, ())),
            used_bytes=used_bytes[number],
            capacity_bytes=drive.capacity_bytes,
            group=drive.group,
            node=drive.node,
            number=drive.number,
        )
        for number, drive in enumerate(site.layout.drives)
    ]
    return Survey(database_defaults(site) | parameter_defaults(site.settings.defaults), unused(site), disks)
