"""Later files laid over earlier ones: mappings merge, lists replace, null deletes."""

from pathlib import Path
from typing import Any

from pqsim.spec import bundled, limits
from pqsim.spec.base import is_model, kind_under
from pqsim.spec.document import Document, read_yaml
from pqsim.spec.errors import InputError, located
from pqsim.spec.hardware import Part
from pqsim.spec.keys import child, walk
from pqsim.spec.parsing import Allowance
from pqsim.spec.scenario import Scenario


def read(*files: str | Path) -> Document:
    """Files or bundled names merged in order, each after those that it extends."""
    if not files:
        raise InputError("name at least one scenario file")
    merged, allowance = Document(), Allowance()
    seen: set[Path] = set()
    for file in files:
        _add_file(merged, bundled.find(file), (), seen, allowance)
    return merged


def _add_file(merged: Document, path: Path, chain: tuple[Path, ...], seen: set[Path], allowance: Allowance) -> None:
    layer = read_yaml(path, allowance)
    seen.add(path.resolve())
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
            _add_file(merged, parent, chain, seen, allowance)
    merged.data = merge(Scenario, merged.data, layer.data, "", merged.origins)
    merged.origins |= {key: origin for key, origin in layer.origins.items() if not key or key not in merged.origins}


def _find_parent(name: object, chain: tuple[Path, ...], seen: set[Path]) -> Path:
    if not isinstance(name, str) or not name.isprintable():
        raise InputError("must be a list of files or bundled names")
    parent = bundled.find(name, beside=chain[-1].parent)
    if any(parent.samefile(link) for link in chain):
        raise InputError("goes round in a cycle: " + " -> ".join(map(bundled.label, (*chain, parent))))
    if len(chain) > limits.EXTENDS_DEPTH:
        raise InputError(f"goes deeper than the limit of {limits.EXTENDS_DEPTH} files")
    if len(seen) >= limits.FILES:
        raise InputError(f"brings in more than the limit of {limits.FILES} files")
    return parent


def merge(kind: Any, old: Any, new: Any, key: str, origins: dict[str, str]) -> Any:
    """`new` laid over `old`, whose replaced values lose their origins."""
    opened = kind.long_form(old) if is_model(kind) else old
    is_another_part = is_model(kind) and issubclass(kind, Part) and isinstance(new, dict) and "part" in new
    if not (isinstance(opened, dict) and isinstance(new, dict)) or is_another_part:
        forget(old, key, origins)
        return new
    merged = dict(opened)
    for name, item in new.items():
        if item is None and merged.get(name) is not None:
            forget(merged.pop(name), child(key, name), origins)
        else:
            # A null with nothing to delete stays, so that validation notices if its key is misspelt.
            merged[name] = merge(kind_under(kind, name), merged.get(name), item, child(key, name), origins)
    return merged


def forget(value: Any, key: str, origins: dict[str, str]) -> None:
    """Drops the origins of a value and of all inside it."""
    for inner_key, _ in walk(value, key):
        origins.pop(inner_key, None)
