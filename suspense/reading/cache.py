"""The model's work, kept by a hash of what it read. It holds numbers, and never prose."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from suspense.errors import InputError

DEFAULT_MEGABYTES = 500

# Vacuuming gives freed pages back to the disk, and takes effect only before the first table.
# Values have a table of their own, so that marking one as used does not write it again.
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA synchronous = NORMAL;
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, used REAL, size INTEGER) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_age ON uses (used);
CREATE TABLE IF NOT EXISTS work (
  key BLOB PRIMARY KEY REFERENCES uses ON DELETE CASCADE, value BLOB);
"""
_EVICT = """
DELETE FROM uses WHERE key IN (
  SELECT key FROM (SELECT key, SUM(size) OVER (ORDER BY used DESC, key) AS total FROM uses)
  WHERE total > ?)
"""


def cache_key(*parts: bytes | str) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return digest.digest()


def _folder() -> Path:
    return Path(os.environ.get("SUSPENSE_CACHE_DIR") or platformdirs.user_cache_dir("suspense"))


def _limit() -> int:
    megabytes = os.environ.get("SUSPENSE_CACHE_MB") or DEFAULT_MEGABYTES
    try:
        return int(float(megabytes) * 1e6)
    except (ValueError, OverflowError):
        raise InputError(f"SUSPENSE_CACHE_MB is {megabytes!r}. Set it to a number.") from None


@dataclass(frozen=True)
class Cache:
    """Bytes by key, least recently used out first; SQLite makes it safe under kills and races.

    A cache that is full, read-only or damaged costs time, never a result.
    """

    folder: Path = field(default_factory=_folder)
    limit: int = field(default_factory=_limit)

    @property
    def file(self) -> Path:
        return self.folder / "cache.sqlite"

    @property
    def size(self) -> int:
        return self.file.stat().st_size if self.file.exists() else 0

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        with suppress(sqlite3.Error, OSError), self._open() as database:
            for key in keys:
                found.update(database.execute("SELECT * FROM work WHERE key = ?", [key]).fetchall())
            uses = [(time.time(), key) for key in found]
            database.executemany("UPDATE uses SET used = ? WHERE key = ?", uses)
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        with suppress(sqlite3.Error, OSError), self._open() as database:
            uses = [(key, time.time(), len(value)) for key, value in values.items()]
            database.executemany("REPLACE INTO uses VALUES (?, ?, ?)", uses)
            database.executemany("REPLACE INTO work VALUES (?, ?)", values.items())
            (size,) = database.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()
            if size > self.limit:
                database.execute(_EVICT, [0.8 * self.limit])

    def clear(self) -> None:
        try:
            for file in (self.file, self.file.with_suffix(".sqlite-journal")):
                file.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"Cannot clear the cache: {error.strerror}.") from error

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.file, timeout=30)) as database, database:
                database.executescript(_SCHEMA)
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                self.file.unlink(missing_ok=True)
            raise
