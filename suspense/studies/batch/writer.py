"""Writing a run: one writer at a time, one set of settings, and no story lost or doubled."""

from __future__ import annotations

import json
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.output import StrPath, write_text
from suspense.stored import stored
from suspense.studies.batch.entries import Entry
from suspense.studies.batch.job import PART_STORIES
from suspense.studies.batch.rows import TABLES
from suspense.studies.batch.run import FORMAT, RECORD, Run, differences
from suspense.studies.batch.store import Part, Store
from suspense.studies.batch.tables import write_tables

RESULTS = "results.sqlite"
_LOCK = ".lock"
_HELD_BYTES = 10_000_000  # of stories still to score, which then need no second pass
TABLE_FILES = tuple(f"{table}.parquet" for table in TABLES)

# Takes the entries that have no result, and gives what came of them in any order.
Scorer = Callable[[Iterator[Entry]], Iterable[Part]]
# Called with the stories done and the stories to do, if that is known.
BatchProgress = Callable[[int, int | None], None]


def write_run(
    entries: Iterable[Entry],
    folder: StrPath,
    analyse: Callable[[Entry], Analysis],
    settings: Mapping[str, Any] | None = None,
    *,
    progress: BatchProgress | None = None,
) -> Run:
    """A run from any function of an entry. An `InputError` from it is recorded as a failure.

    `settings` holds, as JSON values, whatever else the results depend on.
    """

    def score(unscored: Iterator[Entry]) -> Iterator[Part]:
        results: dict[str, Analysis | InputError] = {}
        signature = None
        for entry in unscored:
            try:
                results[entry.id] = analysis = analyse(entry)
            except InputError as error:
                results[entry.id] = error
            else:
                signature = signature or analysis.signature
                _check_signature(signature, analysis.signature, entry.id)
            if len(results) == PART_STORIES:
                yield Part.of(results)
                results = {}
        yield Part.of(results)

    return write_parts(entries, Path(folder), score, settings or {}, progress)


def write_parts(
    entries: Iterable[Entry],
    folder: Path,
    score: Scorer,
    settings: Mapping[str, Any],
    progress: BatchProgress | None = None,
) -> Run:
    record = {"format": FORMAT, "finished": False, "settings": json.loads(json.dumps(settings))}
    with _sole_writer(folder), closing(Store(folder / RESULTS)) as store:
        started = _check_settings(folder, record["settings"], store)
        unscored, total = _unscored(entries, store)
        if not started:
            _write_record(folder, record)
        done = 0
        for part in score(unscored) if total != 0 else ():
            if part.scenes:
                if kind := store.kind():
                    _check_signature(kind[0], part.signature, next(iter(part.scenes)))
                if started:
                    _write_record(folder, record)
                    started = False
            store.add(part)
            done += len(part.scenes) + len(part.errors)
            if progress:
                progress(done, total)
        counts = store.counts()
        if not counts["scored"] + counts["failed"]:
            raise InputError("The input holds no stories.")
        signature, space = store.kind() or ({}, None)
        _write_record(folder, record)
        carried = write_tables(store, folder, signature)
        facts = {"finished": True, "signature": signature, "space": space, "carried": carried}
        _write_record(folder, record | facts | counts)
    return Run.open(folder)


def _unscored(entries: Iterable[Entry], store: Store) -> tuple[Iterator[Entry], int | None]:
    """Where there can be two passes, the first refuses a bad input before any slow work."""
    if isinstance(entries, Iterator):
        return store.enlist(entries), None
    held: list[Entry] = []
    total = size = 0
    for entry in store.enlist(entries):
        total += 1
        size += sum(map(sys.getsizeof, [entry.content, entry.columns, *entry.columns.values()]))
        if size < _HELD_BYTES:
            held.append(entry)
    return iter(held) if len(held) == total else store.enlist(entries), total


@contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    """The system frees the lock when its holder dies, however that happens."""
    try:
        ours = (folder / RECORD).exists()
        for name in () if ours else TABLE_FILES:
            if (folder / name).exists():
                raise InputError(f"{folder / name} is not from a run. Name another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK, blocking=False):
            for leftover in folder.glob(".*.partial.parquet"):
                leftover.unlink()
            yield
    except Timeout:
        raise InputError(
            f"Another batch is writing to {folder}. Wait for it, or name another folder."
        ) from None
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{folder} is a file, or lies under one. Name a folder.") from None
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise InputError(
                f"{folder / RESULTS} is damaged. Delete it, and the stories will be scored again."
            ) from error
        raise _stopped(folder, str(error)) from error
    except OSError as error:
        if Path(error.filename or "-") not in (folder, *folder.parents, folder / _LOCK):
            raise  # from the caller's own iterable or function
        raise _stopped(folder, error.strerror or str(error)) from error


def _stopped(folder: Path, cause: str) -> InputError:
    return InputError(
        f"Cannot write to {folder}: {cause}. Finished stories are kept; once that is mended, "
        "the same command resumes."
    )


def _check_settings(folder: Path, settings: Mapping[str, Any], store: Store) -> bool:
    """Whether the folder holds results already, in which case the settings must be theirs."""
    saved: dict[str, Any] = {}
    if (folder / RECORD).exists():
        with stored(folder / RECORD, "a batch run", FORMAT) as saved:
            unlike = differences(saved["settings"], settings)
    store.prepare()
    if not store.kind() and not saved.get("scored"):
        return False
    if not saved:
        raise InputError(f"{folder} has lost its {RECORD}. Name another folder.")
    if unlike:
        raise InputError(
            f"{folder} holds a run with other settings: {unlike}. "
            "Use the same settings, or name another folder."
        )
    return True


def _check_signature(run: Mapping[str, Any], story: Mapping[str, Any], id: str) -> None:
    if unlike := differences(run, json.loads(json.dumps(story))):
        raise InputError(
            f"The story {id!r} has another signature than the rest of the run ({unlike}), "
            "so their numbers do not compare. Score it in a run of its own."
        )


def _write_record(folder: Path, record: Mapping[str, Any]) -> None:
    write_text(folder / RECORD, json.dumps(record, indent=2) + "\n")
