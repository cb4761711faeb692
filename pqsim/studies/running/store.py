"""Results kept on disk, so that no study simulates the same thing twice.

Plain SQLite, because the caching libraries unpickle what they read, and a store may be a folder that others write to.
"""

import gzip
import os
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from pqsim.spec.errors import InputError

VARIABLE = "PQSIM_STORE"
FILE_NAME = "pqsim-results.sqlite"
MOST_BYTES = 2**30
_WAIT_S = 30  # for another study's write
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT")  # such a file is begun again

_FIND = "SELECT CAST(content AS BLOB) FROM results WHERE key = ?"
_CREATE = "CREATE TABLE IF NOT EXISTS results (key TEXT UNIQUE, content BLOB)"
_USED_BYTES = """
    SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_DROP_OLDEST = "DELETE FROM results WHERE rowid = (SELECT min(rowid) FROM results)"

T = TypeVar("T")


class Store:
    """Bytes by key, in a SQLite file that several studies can share. Past `most_bytes`, the oldest make way.

    Each entry is gzipped along with its key, so the checksum shows both damage and an entry in another's place.
    """

    def __init__(self, folder: str | Path, most_bytes: int = MOST_BYTES) -> None:
        self.folder = Path(folder)
        self._most_bytes = most_bytes
        self.path = self.folder / FILE_NAME
        self.reused = 0
        self.put("", b"")  # before any time is spent on a result that could not be kept

    @classmethod
    def default(cls, note: Callable[[str], None]) -> "Store | None":
        """The one that PQSIM_STORE names, or else the user's cache. A read-only home only earns a note."""
        if named := os.environ.get(VARIABLE):
            return cls(named)
        try:
            return cls(user_cache_path("pqsim", appauthor=False))
        except InputError as error:
            note(f"this study cannot be resumed: {error}")
            return None

    def get(self, key: str) -> bytes | None:
        """None if it is not there, or is damaged."""
        rows = self._transact(lambda database: database.execute(_FIND, [key]).fetchall())
        with suppress(gzip.BadGzipFile, EOFError, zlib.error):
            if rows and (entry := gzip.decompress(rows[0][0] or b"")).startswith(key.encode()):
                return entry[len(key) :]
        return None

    def put(self, key: str, content: bytes) -> None:
        def write(database: sqlite3.Connection) -> None:
            database.execute("REPLACE INTO results VALUES (?, ?)", [key, gzip.compress(key.encode() + content, 3)])
            while database.execute(_USED_BYTES).fetchone()[0] > self._most_bytes:
                if not database.execute(_DROP_OLDEST).rowcount:
                    break

        self._transact(write)

    def _transact(self, action: Callable[[sqlite3.Connection], T]) -> T:
        try:
            try:
                return self._connected(action)
            except sqlite3.DatabaseError as error:
                if not error.sqlite_errorname.startswith(_DAMAGED):
                    raise
                self.path.unlink(missing_ok=True)
                return self._connected(action)
        except (OSError, sqlite3.DatabaseError) as error:
            reason = "not a folder" if isinstance(error, FileExistsError) else getattr(error, "strerror", error)
            raise InputError(
                f"{self.folder}: results cannot be stored here: {reason}. Those already stored are kept; "
                "mend it and run again, name another folder with --store, or give --no-store"
            ) from None

    def _connected(self, action: Callable[[sqlite3.Connection], T]) -> T:
        """Opens the file afresh each time, so that it can be deleted at any time."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        self.path.touch(0o600)
        with closing(sqlite3.connect(self.path, _WAIT_S)) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # only a power cut could do harm, and only to the store
            database.execute(_CREATE)
            return action(database)
