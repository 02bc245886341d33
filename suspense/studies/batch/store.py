"""A run's results so far, in SQLite: each part is kept whole or not at all."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.studies.batch.carried import carried_table, common_type, encodable
from suspense.studies.batch.entries import Entry
from suspense.studies.batch.rows import TABLES, tabulate

_BLOCK_ROWS = 4096
# Each column of each part takes a fixed time to read back, so small parts are merged.
_MERGED_SCENES = 8000

# `listed` and `carried` describe the present input, and go when the connection does.
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value BLOB);
CREATE TABLE IF NOT EXISTS parts (
  part INTEGER PRIMARY KEY, stories BLOB, chapters BLOB, scenes BLOB
);
CREATE TABLE IF NOT EXISTS results (
  id TEXT, digest TEXT, title TEXT, part INTEGER, scenes INTEGER, PRIMARY KEY (id, digest, title)
) WITHOUT ROWID;
CREATE TEMP TABLE listed (id TEXT UNIQUE, digest TEXT, title TEXT, error TEXT);
CREATE TEMP TABLE carried (columns BLOB);
"""
_JOINED = "FROM listed LEFT JOIN results USING (id, digest, title)"


@dataclass(frozen=True)
class Part:
    """What came of some entries, by id, ready to be stored or sent from a worker."""

    errors: dict[str, str]
    scenes: dict[str, int] = field(default_factory=dict)
    tables: tuple[bytes, ...] = field(default=(), repr=False)
    signature: dict[str, Any] = field(default_factory=dict)
    space: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Mapping[str, Analysis | InputError]) -> Part:
        """The analyses must share one signature."""
        analyses = {id: result for id, result in results.items() if isinstance(result, Analysis)}
        errors = {id: encodable(str(results[id])) for id in results if id not in analyses}
        if not analyses:
            return cls(errors)
        first = next(iter(analyses.values()))
        scenes = {id: len(analysis.scenes) for id, analysis in analyses.items()}
        tables = tuple(map(pack, tabulate(analyses).values()))
        return cls(errors, scenes, tables, first.signature, first.space.to_dict())


class Listed(NamedTuple):
    """An entry of the present input. It has an `error`, or its result is in a `part`."""

    id: str
    digest: str
    title: str
    error: str | None
    part: int | None
    scenes: int | None


class Store:
    """Failures are not kept, so that each run tries them again."""

    def __init__(self, file: Path) -> None:
        self._database = sqlite3.connect(file)
        self.carried_types: dict[str, pa.DataType] = {}
        self._unmerged: dict[int | None, Part] = {}  # of this input alone, so no id is in two

    def prepare(self) -> None:
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def enlist(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Take these as the present input, and yield those that have no result yet."""
        execute = self._database.execute
        self._database.executescript("DELETE FROM listed; DELETE FROM carried;")
        self.carried_types = {}
        block: list[Mapping[str, Any]] = []
        for number, entry in enumerate(entries, 1):
            key = (entry.id, entry.digest, entry.title)
            try:
                execute("INSERT INTO listed VALUES (?, ?, ?, ?)", (*key, entry.problem or None))
            except sqlite3.IntegrityError:
                (first,) = execute("SELECT rowid FROM listed WHERE id = ?", [entry.id]).fetchone()
                raise InputError(
                    f"Stories {first:,} and {number:,} of the input have the same id, "
                    f"{entry.id[:80]!r}. Give each story its own, or name another column with "
                    "--id-column."
                ) from None
            block.append(entry.columns)
            if len(block) == _BLOCK_ROWS:
                self._carry(block)
            found = "SELECT 1 FROM results WHERE id = ? AND digest = ? AND title = ?"
            if not entry.problem and not execute(found, key).fetchone():
                yield entry
        self._carry(block)

    def add(self, part: Part) -> None:
        with self._database as database:
            failures = [(error, id) for id, error in part.errors.items()]
            database.executemany("UPDATE listed SET error = ? WHERE id = ?", failures)
            if not part.scenes:
                return
            added = database.execute("INSERT INTO parts VALUES (NULL, ?, ?, ?)", part.tables)
            database.executemany(
                "INSERT INTO results SELECT id, digest, title, ?, ? FROM listed WHERE id = ?",
                [(added.lastrowid, scenes, id) for id, scenes in part.scenes.items()],
            )
            facts: dict[str, Any] = {"kind": json.dumps([part.signature, part.space])}
            for table, packed in zip(TABLES, part.tables, strict=True):
                schemas = [self.schema(table), pa.ipc.open_stream(packed).schema]
                schema = pa.unify_schemas(schemas, promote_options="permissive")
                facts[table] = schema.serialize().to_pybytes()
            database.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())
            self._unmerged[added.lastrowid] = part
            if sum(sum(own.scenes.values()) for own in self._unmerged.values()) >= _MERGED_SCENES:
                self._merge()

    def kind(self) -> tuple[dict[str, Any], dict[str, Any]] | None:
        """The signature and state space of the results, if there are any."""
        found = self._fact("kind")
        return found and tuple(json.loads(found))

    def schema(self, table: str) -> pa.Schema:
        if found := self._fact(table):
            return pa.ipc.read_schema(pa.py_buffer(found))
        return pa.schema([("id", pa.string())])

    def rows(self, table: str, part: int) -> pa.Table:
        query = f"SELECT {table} FROM parts WHERE part = ?"
        return unpack(self._database.execute(query, [part]).fetchone()[0])

    def blocks(self) -> Iterator[tuple[list[Listed], pa.Table]]:
        """The present input in order, some rows at a time, with their carried columns."""
        listed = self._database.execute(
            f"SELECT id, digest, title, error, part, scenes {_JOINED} ORDER BY listed.rowid"
        )
        for (packed,) in self._database.execute("SELECT columns FROM carried ORDER BY rowid"):
            yield list(map(Listed._make, listed.fetchmany(_BLOCK_ROWS))), unpack(packed)

    def counts(self) -> dict[str, int]:
        """`absent` counts the stories that have a result and are no longer in the input."""
        scored, failed, absent = self._database.execute(
            "SELECT COUNT(part), COUNT(error), (SELECT COUNT(DISTINCT id) FROM results "
            f"WHERE id NOT IN (SELECT id FROM listed)) {_JOINED}"
        ).fetchone()
        return {"scored": scored, "failed": failed, "absent": absent}

    def _merge(self) -> None:
        parts, self._unmerged = self._unmerged, {}
        tables = [
            pack(pa.concat_tables(map(unpack, own), promote_options="permissive").combine_chunks())
            for own in zip(*(part.tables for part in parts.values()), strict=True)
        ]
        self._database.executemany("DELETE FROM parts WHERE part = ?", [[old] for old in parts])
        merged = self._database.execute("INSERT INTO parts VALUES (NULL, ?, ?, ?)", tables)
        self._database.executemany(
            "UPDATE results SET part = ? WHERE id = ? AND part = ?",
            [(merged.lastrowid, id, old) for old, part in parts.items() for id in part.scenes],
        )

    def _carry(self, block: list[Mapping[str, Any]]) -> None:
        if block:
            columns = carried_table(block)
            for name, column in columns.items():
                known = self.carried_types.get(name, pa.null())
                self.carried_types[name] = common_type(known, column.type)
            self._database.execute("INSERT INTO carried VALUES (?)", [pack(pa.table(columns))])
            block.clear()

    def _fact(self, name: str) -> Any:
        found = self._database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return found and found[0]


def pack(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    return bytes(sink.getvalue())


def unpack(packed: bytes) -> pa.Table:
    return pa.ipc.open_stream(packed).read_all()
