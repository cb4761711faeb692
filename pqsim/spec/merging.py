"""Later files laid over earlier ones: mappings merge, lists replace, null deletes."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pqsim.spec import bundled, limits
from pqsim.spec.base import is_model, kind_under
from pqsim.spec.catalogue import Listed
from pqsim.spec.errors import InputError, located
from pqsim.spec.input_files import Document, read_yaml
from pqsim.spec.keys import child, forget
from pqsim.spec.layering import make_way_for_import, make_way_for_machine
from pqsim.spec.parsing import ValueBudget
from pqsim.spec.scenario import Scenario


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
    inherited = seen[path.resolve()] = set()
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
        make_way_for_machine(merged, layer)
    if "imports" not in inherited:
        make_way_for_import(merged, layer, reading.imported_jobs)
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
