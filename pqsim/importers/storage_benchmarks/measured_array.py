"""Measured storage. A benchmark measures a whole array, which becomes one device."""

from typing import Any

from pqsim.importers.draft import Draft, Note
from pqsim.spec.hardware import Disk
from pqsim.spec.import_evidence import MEASURED_DISK, MEASURED_RATE
from pqsim.spec.import_evidence import MEASURED_STORAGE as GROUP

_CAPACITY = "100 TB"


def write(draft: Draft, tool: str, disk: dict[str, Any], trusted: bool) -> None:
    """`trusted` says that the transfer rate is a scan's, which a calibration should then keep."""
    key = MEASURED_DISK
    earlier = draft.get(*key) or {"capacity": _CAPACITY}
    figures = {name: value for name, value in disk.items() if value}
    if earlier.keys() & figures.keys():
        assume(draft, "storage", "where benchmarks give the same figure, a scan's rate holds, or else the last file's")
    if draft.get("calibration", "measured") and not trusted:
        del figures["transfer_rate"]
    draft.benchmark_tools.append(tool)
    draft.put(key, earlier | figures, f"from {' and '.join(dict.fromkeys(draft.benchmark_tools))}")
    if trusted:
        draft.put(("calibration", "measured"), [MEASURED_RATE])
    assume(draft, "storage", f"one device of {_CAPACITY} with the whole array's limits, and no seeks")


def assume(draft: Draft, subject: str, text: str) -> None:
    """An assumption about the measured storage, which is withdrawn if a report's storage takes its place."""
    draft.assume(subject, text)
    draft.benchmark_notes.add(Note(subject, text))


def take_benchmark_rate(draft: Draft) -> float:
    """Removes the measured storage, for a report's to take its place. Gives its rate for scans, or 0 if it has none."""
    group = draft.section("hardware", "storage").pop(GROUP, None)
    is_trusted = draft.scenario.pop("calibration", None)
    draft.assumed = [note for note in draft.assumed if note not in draft.benchmark_notes]
    if group and not is_trusted:
        draft.omit("the storage benchmark", "it is not of scans, so the reports' waits alone give the storage")
    return Disk.model_validate(group["disk"]).transfer_rate_bytes_per_s if group and is_trusted else 0


def place_tables(draft: Draft) -> None:
    """Puts what was imported on the measured storage, since a machine file's own storage would come first."""
    if not draft.get("hardware", "storage", GROUP):
        return
    if not draft.get("calibration", "measured"):
        draft.put(("imports", "rough_rate"), True)
    spaces = draft.section("database", "tablespaces")
    unplaced = [table for table in (draft.get("database", "tables") or {}).values() if "tablespace" not in table]
    if unplaced or not spaces:
        spaces[GROUP] = {}
    for table in unplaced:
        table["tablespace"] = GROUP
    for name, space in spaces.items():
        space["storage"] = GROUP
        if space.pop("redundancy", None):
            draft.omit(f"tablespace {name}", "the measured storage is one device, so ASM's copies are not written")
    draft.assume("storage", f"a machine file's own tablespaces stay where they are; give them `storage: {GROUP}`")
