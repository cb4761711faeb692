"""Where a later file must not simply be merged key by key: a second machine, and a second import."""

from pqsim.spec.combined_imports import Data, new_name, reconcile, record_old_estimates, section
from pqsim.spec.errors import located, origin_of
from pqsim.spec.hardware import Hardware
from pqsim.spec.import_evidence import MEASURED_DISK, MEASURED_RATE, MEASURED_STORAGE
from pqsim.spec.input_files import Document, valid_or_none
from pqsim.spec.keys import forget, walk

_HOW_TO_CHOOSE = "to move the workload onto it, give it as --machine; to change the other, name that under `extends`"


def make_way_for_machine(merged: Document, layer: Document) -> None:
    """A file that describes a whole machine takes the place of an earlier one, or is refused where that is unclear."""
    old, new = section(merged.data, "hardware"), section(layer.data, "hardware")
    had_one = _own_storage(old) or {"cpu", "memory"} <= old.keys()
    if not (had_one and is_machine(layer.data)) or not (left := _left_over(old, new, "hardware")):
        return
    earlier = origin_of(merged.origins, left)
    if "memory" not in new and _own_storage(old):
        problem = f"describes a second machine, which would be mixed with {left} of the first ({earlier})"
        raise located(layer.origins, "hardware", f"{problem}; {_HOW_TO_CHOOSE}")
    if "memory" not in new:
        return  # it adds the storage that the collection script cannot see
    spaces = section(merged.data, "database", "tablespaces")
    for name in spaces.keys() & section(layer.data, "database", "tablespaces").keys():
        forget(spaces[name], f"database.tablespaces.{name}", merged.origins)
        spaces[name] = {}
    for name, space in spaces.items():
        if (group := section(space).get("storage")) and str(group) not in new["storage"]:
            problem = f"replaces the machine at {earlier}, but lacks the storage {group!r} of the tablespace {name!r}"
            raise located(layer.origins, "hardware", f"{problem}; {_HOW_TO_CHOOSE}")
    forget(merged.data.pop("hardware"), "hardware", merged.origins)
    forget_fitted_hardware(merged.data)


def is_machine(data: Data) -> bool:
    """Whether a file's hardware is whole. A benchmark's figures are only laid over a machine."""
    hardware = section(data, "hardware")
    return "cpu" in hardware and _own_storage(hardware) and valid_or_none(Hardware, hardware) is not None


def forget_fitted_hardware(data: Data) -> None:
    """What was learnt of one machine says nothing of another. What was learnt of the work still holds."""
    calibration = section(data, "calibration")
    if isinstance(measured := calibration.get("measured"), list):
        calibration["measured"] = [key for key in measured if not str(key).startswith("hardware.")]
    if isinstance(inputs := calibration.get("inputs"), list):
        kept = [at for at, each in enumerate(inputs) if not str(section(each).get("key")).startswith("hardware.")]
        calibration["inputs"] = [inputs[at] for at in kept]
        for each in map(section, calibration["inputs"]):
            if isinstance(correlations := each.get("correlations"), list):
                each["correlations"] = [correlations[at] for at in kept if at < len(correlations)]


def _own_storage(hardware: Data) -> bool:
    return bool(section(hardware, "storage").keys() - {MEASURED_STORAGE})


def _left_over(old: Data, new: Data, key: str) -> str | None:
    """The first dotted key that merging would keep from `old`."""
    for name, value in old.items():
        if name not in new:
            return f"{key}.{name}"
        is_merged = isinstance(new[name], dict) and "part" not in new[name]
        if is_merged and (inner := _left_over(section(value), new[name], f"{key}.{name}")):
            return inner
    return None


def make_way_for_import(merged: Document, layer: Document, earlier_jobs: list[str]) -> None:
    """Lays an import beside those before it, whose jobs are in `earlier_jobs`, and adds its own to that list."""
    # A calibrated or advised scenario has its machine. It is a new version of whatever reads the same tables.
    is_fresh = not is_machine(layer.data)
    if is_fresh:
        record_old_estimates(merged.data, layer.data)
    if section(layer.data, "imports") and section(merged.data, "database", "tables"):
        reconcile([merged.data, layer.data])
    is_rate_measured = any(key == MEASURED_RATE for _, key in walk(section(merged.data, "calibration").get("measured")))
    if is_rate_measured and section(layer.data, "imports").get("rough_rate") == "true":
        section(layer.data, *MEASURED_DISK).pop("transfer_rate", None)
    statements, jobs = section(layer.data, "statements"), section(layer.data, "workload")
    taken, names = (
        section(merged.data, "statements"),
        [name for name in statements if "imported" in section(statements, name)],
    )
    renamed: dict[str, str] = {}
    for name in (name for name in names if name in taken and "plan" in statements[name]):
        if (is_fresh and name in earlier_jobs and name in jobs) or _segments(statements[name]) != _segments(
            taken[name]
        ):
            others = taken | dict.fromkeys(renamed.values())
            while (fresh := new_name(name, others)) in statements:
                others |= {fresh: None}
            renamed[name] = fresh
    _rename(layer, renamed)
    names = [name for name in (renamed.get(name, name) for name in names) if name in jobs]
    if not (names and is_fresh):
        return
    first = section(jobs, names[0])
    before = [name for name in earlier_jobs if section(merged.data, "workload", name).keys() <= {"statement", "after"}]
    if before and first.keys() == {"statement"} and section(merged.data, "workload", before[-1]):
        first["after"] = before[-1:]  # in turn, as one import runs them
    earlier_jobs += names


def _segments(statement: object) -> set[str]:
    return {str(value) for key, value in walk(section(statement).get("plan")) if key.endswith((".table", ".index"))}


def _rename(layer: Document, names: dict[str, str]) -> None:
    """Statements, and the jobs of the same names."""
    if not names:
        return
    for key in ("statements",), ("workload",), ("imports", "statements"):
        entries = section(layer.data, *key)
        for name in list(entries):
            entries[names.get(name, name)] = entries.pop(name)
        for old, new in ((".".join((*key, old, "")), ".".join((*key, new))) for old, new in names.items()):
            for dotted in [dotted for dotted in layer.origins if f"{dotted}.".startswith(old)]:
                layer.origins[new + dotted[len(old) - 1 :]] = layer.origins.pop(dotted)
    for job in map(section, section(layer.data, "workload").values()):
        for reference in job.keys() & {"statement", "after", "mix"}:
            job[reference] = _renamed(job[reference], names)


def _renamed(value: object, names: dict[str, str]) -> object:
    if isinstance(value, dict):
        return {names.get(name, name): item for name, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value
