"""Measured storage. A benchmark measures a whole array, which becomes one device."""

from typing import Any

from pqsim.importers.draft import Draft
from pqsim.spec.imports import MEASURED_DISK, MEASURED_RATE
from pqsim.spec.imports import MEASURED_STORAGE as GROUP

_CAPACITY = "100 TB"


def write(draft: Draft, tool: str, disk: dict[str, Any], trusted: bool) -> None:
    """`trusted` says that the transfer rate is a scan's, which a calibration should then keep."""
    key = MEASURED_DISK
    earlier = draft.get(*key) or {"capacity": _CAPACITY}
    figures = {name: value for name, value in disk.items() if value}
    if earlier.keys() & figures.keys():
        draft.assume("storage", "where benchmarks give the same figure, a scan's rate holds, or else the last file's")
    if draft.get("calibration", "measured") and not trusted:
        del figures["transfer_rate"]
    tools = dict.fromkeys([*draft.comments.get(key, "").removeprefix("from ").split(" and "), tool])
    draft.put(key, earlier | figures, f"from {' and '.join(filter(None, tools))}")
    if trusted:
        draft.put(("calibration", "measured"), [MEASURED_RATE])
    draft.assume("storage", f"one device of {_CAPACITY} with the whole array's limits, and no seeks")


def place_tables(draft: Draft) -> None:
    """Puts what was imported on the measured storage, since a machine file's own storage would come first."""
    if not draft.get("hardware", "storage", GROUP):
        return
    if not draft.get("calibration", "measured"):
        draft.put(("imports", "rough_rate"), True)
    spaces = draft.section("database", "tablespaces")
    homeless = [table for table in (draft.get("database", "tables") or {}).values() if "tablespace" not in table]
    if homeless or not spaces:
        spaces[GROUP] = {}
    for table in homeless:
        table["tablespace"] = GROUP
    for name, space in spaces.items():
        space["storage"] = GROUP
        if space.pop("redundancy", None):
            draft.omit(f"tablespace {name}", "the measured storage is one device, so ASM's copies are not written")
    draft.assume("storage", f"a machine file's own tablespaces stay where they are; give them `storage: {GROUP}`")
