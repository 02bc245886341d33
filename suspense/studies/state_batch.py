"""Many tables of states scored into one run, ready to be compared."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.from_states import analyze_states
from suspense.output import StrPath, check_outputs
from suspense.settings import SCORING
from suspense.story.tables import is_table
from suspense.studies.batch import Entry, Run, file_entries, write_run
from suspense.studies.batch.entries import Source
from suspense.studies.batch.writer import TABLE_FILES, BatchProgress


def batch_states(
    tables: StrPath | Iterable[StrPath],
    folder: StrPath,
    *,
    columns: Sequence[str] | str | None = None,
    smoothing: int | None = None,
    pivot: str = "jsd",
    progress: BatchProgress | None = None,
) -> Run:
    """Each table is one story, and the name of its folder is carried as the column `folder`.

    `tables` are files, folders or globs. The other keywords are those of `analyze_states`.
    """
    given = [tables] if isinstance(tables, str | os.PathLike) else tables
    found = [path for name in given for path in _tables(Path(name), Path(folder).resolve())]
    if Path(folder).is_dir():
        check_outputs([Path(folder) / name for name in TABLE_FILES], found)

    def analyse(entry: Entry) -> Analysis:
        if entry.problem:
            raise InputError(entry.problem)
        return analyze_states(entry.content, columns=columns, smoothing=smoothing, pivot=pivot)

    settings = {"reader": "table", "columns": columns, "smoothing": smoothing, "pivot": pivot}
    entries = list(file_entries(dict.fromkeys(found)))
    return write_run(entries, folder, analyse, settings | {"scoring": SCORING}, progress=progress)


def _tables(path: Path, run: Path) -> list[Path]:
    if not path.is_dir():
        return Source(path).paths
    # A run that lies among the tables is made of tables too.
    files = [file for file in sorted(path.rglob("[!.~]*")) if file.resolve().parent != run]
    if not (tables := [file for file in files if file.is_file() and is_table(file)]):
        raise InputError(f"{path} holds no tables of states, apart from the folder for the run.")
    return tables
