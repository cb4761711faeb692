"""Later files laid over earlier ones: mappings merge, lists replace, null deletes.

There are two exceptions. A second whole machine takes the place of the first, and a second import is laid beside it.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pqsim.spec import bundled, limits
from pqsim.spec.base import is_model, kind_under
from pqsim.spec.catalogue import Listed
from pqsim.spec.combined_imports import Data, make_way_for_import
from pqsim.spec.errors import InputError, located, origin_of
from pqsim.spec.hardware import Hardware
from pqsim.spec.import_evidence import MEASURED_STORAGE
from pqsim.spec.input_files import Document, read_yaml, valid_or_none
from pqsim.spec.keys import child, forget, section
from pqsim.spec.parsing import ValueBudget
from pqsim.spec.scenario import Scenario

_HOW_TO_CHOOSE = "to move the workload onto it, give it as --machine; to change the other, name that under `extends`"


@dataclass
class _Reading:
    merged: Document = field(default_factory=Document)
    budget: ValueBudget = field(default_factory=ValueBudget)
    seen: dict[Path, set[str]] = field(default_factory=dict)
    """Each file read so far, with its top-level keys and those of the files that it extends."""
    imported_jobs: list[str] = field(default_factory=list)


def read(*files: str | Path) -> Document:
    """Files or bundled names merged in order, each after those that it extends."""
    if not files:
        raise InputError("name at least one scenario file")
    reading = _Reading()
    for file in files:
        _add_file(reading, bundled.find(file), ())
    return reading.merged


def _add_file(reading: _Reading, path: Path, chain: tuple[Path, ...]) -> None:
    layer = read_yaml(path, reading.budget)
    merged = reading.merged
    seen = reading.seen
    seen[path.resolve()] = set()
    inherited: set[str] = set()
    chain = (*chain, path)
    extends = layer.data.pop("extends", None) or []
    names = extends if isinstance(extends, list) else [extends]
    if len(names) > limits.FILES:
        raise located(layer.origins, "extends", f"names more than the limit of {limits.FILES} files")
    for name in names:
        try:
            parent = _find_parent(name, chain, seen)
        except InputError as error:
            raise located(layer.origins, "extends", str(error)) from None
        # Merging a shared base a second time would undo what the first file to extend it changed.
        if parent.resolve() not in seen:
            _add_file(reading, parent, chain)
        inherited |= seen[parent.resolve()]
    seen[path.resolve()] = inherited | layer.data.keys()
    # A section that a file inherits by `extends` is merged key by key. Any other may displace the earlier one.
    if "hardware" not in inherited:
        _make_way_for_machine(merged, layer)
    if "imports" not in inherited:
        # A calibrated or advised scenario has its machine. It is a new version of whatever reads the same tables.
        make_way_for_import(merged, layer, reading.imported_jobs, is_new_version=_is_machine(layer.data))
    merged.data = merge(Scenario, merged.data, layer.data, "", merged.origins)
    merged.origins |= {key: origin for key, origin in layer.origins.items() if not key or key not in merged.origins}


def _find_parent(name: object, chain: tuple[Path, ...], seen: Collection[Path]) -> Path:
    if not isinstance(name, str) or not name.isprintable():
        raise InputError("must be a list of files or bundled names")
    parent = bundled.find(name, beside=chain[-1].parent)
    if any(parent.resolve() == link.resolve() for link in chain):
        raise InputError("goes round in a cycle: " + " -> ".join(map(bundled.label, (*chain, parent))))
    if len(chain) > limits.EXTENDS_DEPTH:
        raise InputError(f"goes deeper than the limit of {limits.EXTENDS_DEPTH} files")
    if len(seen) >= limits.FILES:
        raise InputError(f"brings in more than the limit of {limits.FILES} files")
    return parent


def merge(kind: Any, old: Any, new: Any, key: str, origins: dict[str, str]) -> Any:
    """`new` laid over `old`, whose replaced values lose their origins."""
    opened = kind.long_form(old) if is_model(kind) else old
    if not (isinstance(opened, dict) and isinstance(new, dict)):
        forget(old, key, origins)
        return new
    merged = dict(opened)
    if is_model(kind) and issubclass(kind, Listed) and "part" in new:
        merged = kind.kept_with_another_part(opened)
        forget({name: item for name, item in opened.items() if name not in merged}, key, origins)
    for name, outdated in kind.outdates.items() if is_model(kind) else ():
        if name in new:
            forget(merged.pop(outdated, None), child(key, outdated), origins)
    for name, item in new.items():
        if item is None and merged.get(name) is not None:
            forget(merged.pop(name), child(key, name), origins)
        else:
            # A null with nothing to delete stays, so that validation notices if its key is misspelt.
            merged[name] = merge(kind_under(kind, name), merged.get(name), item, child(key, name), origins)
    return merged


def _make_way_for_machine(merged: Document, layer: Document) -> None:
    """A file that describes a whole machine takes the place of an earlier one, or is refused where that is unclear."""
    old = section(merged.data, "hardware")
    new = section(layer.data, "hardware")
    had_one = _own_storage(old) or {"cpu", "memory"} <= old.keys()
    if not (had_one and _is_machine(layer.data)) or not (left := _left_over(old, new, "hardware")):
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


def _is_machine(data: Data) -> bool:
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
