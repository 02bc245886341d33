"""The books of a study: manuscripts, saved analyses and runs, with what is known of each."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.story import Story, story_files
from suspense.story.tables import cell_text, find_column, read_table, texts
from suspense.studies.batch import Run
from suspense.studies.batch.entries import Source
from suspense.studies.batch.run import RECORD
from suspense.studies.experiments.subjects import Subject

Books = Subject | Run | Iterable[Subject | Run]


@dataclass(frozen=True, eq=False)
class Book:
    """`facts` are the columns that a run carried for it, or its row of a table about the books."""

    name: str
    subject: Subject
    facts: dict[str, Any] = field(default_factory=dict)

    def fact(self, column: str, option: str) -> str:
        if not self.facts:
            raise InputError(f"Nothing gives the {column} of {self.name}. Name a table: --about.")
        found = find_column(self.facts, column, source=f"The row for {self.name}", option=option)
        if not (value := cell_text(self.facts[found])):
            raise InputError(f"The {found} of {self.name} is empty. Fill it in.")
        return value


def listed(books: Books) -> list[Subject | Run]:
    """With each folder or glob as its files, and each run's folder as a run."""
    found: list[Subject | Run] = []
    for one in [books] if isinstance(books, str | os.PathLike | Story | Analysis | Run) else books:
        if not isinstance(one, str | os.PathLike):
            found.append(one)
        elif (Path(one) / RECORD).is_file():
            found.append(Run.open(one))
        elif Path(one).is_dir():
            found += story_files(one, recursive=True) or sorted(Path(one).glob("*.json"))
        else:
            found += Source(one).paths
    if not found:
        raise InputError("There are no books to study. Name manuscripts, analyses or a run.")
    return found


def each_book(given: Sequence[Subject | Run], about: StrPath | pd.DataFrame | None) -> list[Book]:
    """A book's row in `about` is found by its file's name, its id in a run, or its title."""
    books = [book for number, one in enumerate(given, 1) for book in _books(one, number)]
    if about is None:
        return books
    table = about if isinstance(about, pd.DataFrame) else read_table(about)
    key = find_column(table, "file", "filename", "id", "book", "title")
    rows: dict[str, list[dict[str, Any]]] = {}
    for name, row in zip(texts(table, key), table.to_dict("records"), strict=True):
        for spelling in _spellings(name):
            rows.setdefault(spelling, []).append(row)
    for book in books:
        own = next((rows[name] for name in _spellings(book.name) if name in rows), [])
        if len(own) != 1:
            raise InputError(
                f"The table about the books has {len(own)} rows whose {key} is {book.name}. "
                "It needs one for each book."
            )
        book.facts.update(own[0])
    return books


def _books(given: Subject | Run, number: int) -> Iterator[Book]:
    if isinstance(given, Run):
        carried = given.table("stories", ["id", *given.carried]).set_index("id")
        for id, analysis in given.analyses():
            yield Book(id, analysis, carried.loc[id].to_dict())
    elif isinstance(given, Story | Analysis):
        yield Book(given.title or f"book {number}", given)
    else:
        yield Book(Path(given).name, given)


def _spellings(name: str) -> list[str]:
    file = PureWindowsPath(name.casefold())  # parts at either kind of slash
    return list(dict.fromkeys([name.casefold(), file.name, file.stem]))
