"""Results kept on disk, so that no study simulates the same thing twice.

Each is one file of gzipped JSON, put in place by a rename. So a killed study leaves no half result, studies can share
a store without locks, and loading runs no code.
"""

import gzip
import hashlib
import json
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from pqsim.model.result import Result
from pqsim.spec.base import members
from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario

VARIABLE = "PQSIM_STORE"
MOST_BYTES = 2**30
_SHELVES = 256  # subfolders, each kept to its share of the size, so that tidying never reads the whole store
_OURS = re.compile(r"[0-9a-f]{64}\.json\.gz(\.\w+\.part)?")


class StudyError(InputError):
    """A study could not go on. What it had finished is in its store."""


def model_version(package: Path = Path(__file__).parents[1]) -> str:
    """A digest of all the code that a result depends on, which nobody has to remember to raise."""
    digest = hashlib.sha256(f"{sys.version_info[:2]} {version('numpy')} {version('simpy')}".encode())
    paths = [path for layer in ("spec", "oracle", "model") for path in (package / layer).rglob("*.py")]
    for path in sorted([*paths, package / "studies" / "store.py"], key=Path.as_posix):
        digest.update(path.relative_to(package).as_posix().encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


MODEL_VERSION = model_version()  # at import, so that it describes the code that was loaded and not a later edit


def key(scenario: Scenario, seed: int, exact: bool) -> str:
    """Every value counts, and so does which were given: a result lists those that were not as assumed."""
    parts = [MODEL_VERSION, seed, exact, repr(scenario), scenario.as_written()]
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()


class Store:
    """A folder of results by key. Past `most_bytes`, those used longest ago make way."""

    def __init__(self, folder: str | Path, most_bytes: int = MOST_BYTES) -> None:
        self.folder, self._shelf_bytes = Path(folder), most_bytes / _SHELVES
        self.reused = 0
        with self._writing():
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=self.folder, buffering=0) as probe:
                probe.write(b"before any time is spent on a result that could not be kept")

    @classmethod
    def default(cls, note: Callable[[str], None]) -> "Store | None":
        """The one that PQSIM_STORE names, or else the user's cache. A read-only home only earns a note."""
        if named := os.environ.get(VARIABLE):
            return cls(named)
        try:
            return cls(_cache_folder() / "pqsim" / "results")
        except (StudyError, RuntimeError) as error:  # the second if there is no home at all
            note(f"this study cannot be resumed: {error}")
            return None

    def __contains__(self, key: str) -> bool:
        return os.path.lexists(self._path(key))

    def get(self, key: str) -> Result | None:
        """None if it is not there, or is damaged."""
        try:
            stored_key, data = json.loads(gzip.decompress(self._path(key).read_bytes()))
            result = _reader(Result)(data)
        except (OSError, EOFError, zlib.error, ValueError, TypeError, AttributeError, RecursionError):
            return None
        if stored_key != key or not isinstance(result, Result):
            return None
        with suppress(OSError):
            os.utime(self._path(key))
        self.reused += 1
        return result

    def put(self, key: str, result: Result) -> None:
        path, content = self._path(key), gzip.compress(json.dumps([key, result], default=_plain).encode(), 3)
        with self._writing():
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._make_room(path.parent, len(content))
            handle, name = tempfile.mkstemp(".part", f"{path.name}.", path.parent)
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(content)
                Path(name).replace(path)
            finally:
                Path(name).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json.gz"

    def _make_room(self, shelf: Path, size_bytes: int) -> None:
        """Removes only files that are named as results are, since the folder may be the user's own."""
        found = {}
        for path in shelf.iterdir():
            if _OURS.fullmatch(path.name):
                with suppress(FileNotFoundError):  # another study may be tidying too
                    found[path] = path.stat()
        for path in sorted(found, key=lambda path: -found[path].st_mtime):
            size_bytes += found[path].st_size
            if size_bytes > self._shelf_bytes:
                path.unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            reason = "not a folder" if isinstance(error, FileExistsError) else error.strerror or error
            raise StudyError(
                f"{self.folder}: results cannot be stored here: {reason}. Those already stored are kept; "
                "mend it and run again, name another folder with --store, or give --no-store"
            ) from None


def _cache_folder() -> Path:
    named = Path(os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME", ""))
    if named.is_absolute():
        return named
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")


def _plain(value: Any) -> Any:
    """A record as the list of its fields, whose names the model's version fixes; or one of numpy's numbers."""
    return [getattr(value, field.name) for field in fields(value)] if is_dataclass(value) else value.item()


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    """Makes JSON into a type. Not pydantic, which would make a whole number of bytes a float, and print it so."""
    if len(allowed := members(kind)) == 1 and allowed[0] != kind:
        read = _reader(allowed[0])
        return lambda data: None if data is None else read(data)
    if isinstance(kind, type) and (is_dataclass(kind) or issubclass(kind, tuple)):
        readers = [_reader(hint) for hint in get_type_hints(kind).values()]
        return lambda data: kind(*(read(item) for read, item in zip(readers, data, strict=True)))
    if get_origin(kind) is tuple:
        read = _reader(get_args(kind)[0])
        return lambda data: tuple(map(read, data))
    if get_origin(kind) is dict:
        read = _reader(get_args(kind)[1])
        return lambda data: {name: read(item) for name, item in data.items()}
    return lambda data: data
