"""Writes output all at once, and never over a file that pqsim did not write."""

import hashlib
import os
import tempfile
from collections.abc import Container, Iterable, Mapping
from itertools import chain, count
from pathlib import Path

from pqsim.spec.errors import InputError

LEDGER = ".pqsim-files"
"""In each output folder: the checksum and name of what pqsim wrote there, as `sha256sum` lists them."""


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Raises InputError unless these files could be written. Changes nothing, so it can come before a long study."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"{existing}: not a folder that can be written to; choose another with -o")
    ours = _our_files(folder)
    for name in names:
        if os.path.lexists(folder / name) and name not in ours:
            raise InputError(
                f"{folder / name}: pqsim did not write this, or it has been changed since; "
                "move it, or choose another folder with -o"
            )


def write_folder(folder: Path, files: Mapping[str, bytes]) -> dict[str, str]:
    """Replaces pqsim's earlier output with these files, so that no stale chart is left beside new results.

    It is too late by now to refuse, so a file whose name is taken gets a number. Gives the name that each has got.
    """
    old = _our_files(folder)
    names = {name: _free_name(folder, name, old) for name in files}
    files = {names[name]: content for name, content in files.items()}
    # The ledger goes first and lists old and new, so that whatever an interruption leaves is still known.
    entries = dict.fromkeys([*(_entry(name, content) for name, content in files.items()), *old.values()])
    _put(folder, {LEDGER: "".join(f"{entry}\n" for entry in entries).encode(), **files})
    for name in old.keys() - files.keys():
        (folder / name).unlink()
    return names


def check_new(path: Path) -> None:
    """Raises InputError unless `write_new` could write this. Changes nothing."""
    if os.path.lexists(path):
        raise InputError(f"{path}: already exists; choose another name with -o")
    check_folder(path.parent, [])


def write_new(path: Path, text: str) -> None:
    """Writes a file that must not exist yet."""
    check_new(path)
    _put(path.parent, {path.name: text.encode(errors="backslashreplace")})


def _put(folder: Path, files: Mapping[str, bytes]) -> None:
    """No file appears until all are complete."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".pqsim-", dir=folder) as staging:
        for name, content in files.items():
            Path(staging, name).write_bytes(content)
        for name in files:
            Path(staging, name).replace(folder / name)


def _free_name(folder: Path, name: str, ours: Container[str]) -> str:
    numbered = (f"{Path(name).stem}.{number}{Path(name).suffix}" for number in count(2))
    return next(each for each in chain([name], numbered) if each in ours or not os.path.lexists(folder / each))


def _our_files(folder: Path) -> dict[str, str]:
    """The ledger's entries, by name, for the files that are still as pqsim wrote them."""
    if not (folder / LEDGER).is_file():
        return {}
    entries = (folder / LEDGER).read_text(encoding="utf-8", errors="replace").splitlines()
    names = {entry.partition("  ")[2] for entry in entries}
    present = [path for path in folder.iterdir() if path.name in names and path.is_file() and not path.is_symlink()]
    return {path.name: entry for path in present if (entry := _entry(path.name, path.read_bytes())) in entries}


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"
