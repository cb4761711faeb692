"""A scenario as pqsim understood it."""

from collections.abc import Callable
from typing import Any

from pqsim.oracle.review.survey import DiskUse, Survey
from pqsim.report.common.document import Document, Section, Table
from pqsim.report.common.words import counted, listed, percent
from pqsim.spec.display import format_size
from pqsim.spec.resolving import DEFAULT, UNSET, Resolved, resolved
from pqsim.spec.scenario import Scenario


def values(scenario: Scenario, survey: Survey) -> list[Resolved]:
    """Every key's value and origin, with what follows from the release or from other keys filled in."""
    by_key = {each.key: each for each in resolved(scenario)}
    for key, (value, basis, _) in survey.defaults.items():
        if key not in by_key or by_key[key].origin == DEFAULT:
            by_key[key] = Resolved(key, value, basis)
    return list(by_key.values())


def check_document(title: str, scenario: Scenario, survey: Survey, resolved_values: list[Resolved]) -> Document:
    counts = [counted(len(survey.disks), "disk"), counted(len(scenario.statements), "statement")]
    if scenario.variants:
        counts.append(counted(len(scenario.variants), "variant"))
    counts.append(counted(len(survey.unused), "unused setting"))
    by_top: dict[str, list[Resolved]] = {}
    for each in resolved_values:
        if each.value != UNSET and each.key != "description":
            by_top.setdefault(each.key.partition(".")[0], []).append(each)
    cells: dict[str, Callable[[Resolved], str]] = {
        "Key": lambda each: each.key.partition(".")[2] or each.key,
        "Value": lambda each: each.value,
        "From": lambda each: each.origin,
    }
    untouched = [top for top, keys in by_top.items() if all(each.origin == DEFAULT for each in keys)]
    sections = [
        Section(top, [Table.of(keys, cells, most=len(keys))], detail=top in untouched) for top, keys in by_top.items()
    ]
    answer = [f"{title} is valid: {', '.join(counts)}."]
    if scenario.description:
        answer.append(scenario.description)
    if untouched:
        answer.append(f"Left at the defaults, which --detail lists: {listed(untouched, most=len(untouched))}.")
    unused = Table.of(survey.unused, {"Key": str, "Why": survey.unused.__getitem__})
    return Document(
        title,
        answer,
        [*sections, Section("Unused settings", [unused]), Section("Tablespaces on disks", [_disk_map(survey)])],
    )


def check_dict(survey: Survey, resolved_values: list[Resolved]) -> dict[str, Any]:
    """The same, as `--format json` prints it."""
    return {
        "values": [each._asdict() for each in resolved_values],
        "unused": survey.unused,
        "disks": [vars(disk) for disk in survey.disks],
    }


def _disk_map(survey: Survey) -> Table:
    """A row for each controller's disks that hold the same."""
    alike: dict[object, list[DiskUse]] = {}
    for disk in survey.disks:
        group = disk.group, disk.node
        alike.setdefault((group, disk.controller, disk.tablespaces, format_size(disk.used_bytes)), []).append(disk)

    def names(disks: list[DiskUse]) -> str:
        return ", ".join([disks[0].name, *(str(disk.number) for disk in disks[1:])])

    return Table.of(
        alike.values(),
        {
            "Controller": lambda disks: disks[0].controller,
            "Disks": names,
            "Tablespaces": lambda disks: ", ".join(disks[0].tablespaces) or "none",
            "Used on each": lambda disks: format_size(disks[0].used_bytes),
            "Full": lambda disks: percent(disks[0].used_bytes / disks[0].capacity_bytes),
        },
    )
