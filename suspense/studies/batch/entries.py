"""Whatever users hand to a batch, as a stream of entries."""

from __future__ import annotations

import glob
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from suspense.errors import InputError
from suspense.output import StrPath
from suspense.story import Story, story_files
from suspense.story.files import check_size, naming, opening_errors
from suspense.story.formats import UNSUPPORTED_MANUSCRIPTS
from suspense.story.tables import cell_text, find_column, is_table, optional_column, read_rows
from suspense.studies.batch.carried import encodable, typed

_WILDCARD = re.compile(r"[*?[]")


@dataclass(frozen=True)
class Entry:
    """One input. It is scored again whenever its `id`, `title` or `digest` is new.

    `digest` is a hash of `content`, and `columns` are carried into the stories table.
    `problem` says why there is nothing to score.
    """

    id: str
    content: Any = field(repr=False)
    digest: str
    columns: Mapping[str, Any] = field(default_factory=dict)
    title: str = ""
    problem: str = ""

    @classmethod
    def of_text(cls, text: str, id: str) -> Entry:
        text = encodable(text)
        return cls(id, text, hashlib.sha256(text.encode()).hexdigest())

    @classmethod
    def of_story(cls, story: Story, id: str) -> Entry:
        parts = [(part.title, part.part, part.text, part.cues) for part in story.chapters]
        whole = repr((parts, story.scene_words, story.given_scenes))
        return replace(cls.of_text(whole, id), content=story, title=story.title)

    @classmethod
    def of_file(cls, path: Path, id: str) -> Entry:
        try:
            with naming(path.name), opening_errors():
                check_size(path.stat().st_size)
                with path.open("rb") as file:
                    return cls(id, path, hashlib.file_digest(file, "sha256").hexdigest())
        except InputError as error:
            return cls(id, None, "", problem=str(error))


def file_entries(paths: Iterable[StrPath], root: Path | None = None) -> Iterator[Entry]:
    """Ids are paths from `root`, by default the deepest folder that holds all the files."""
    files = [_absolute(path) for path in paths]
    root = root or _common_folder(file.parent for file in files)
    for file in files:
        entry = Entry.of_file(file, encodable(file.relative_to(root).as_posix()))
        yield replace(entry, columns={"folder": file.parent.name})


@dataclass
class Source:
    """The entries of `given`, afresh on each pass unless `given` can be read only once."""

    given: Any
    text_column: str | None = None
    id_column: str | None = None
    paths: list[Path] = field(init=False, default_factory=list)
    _root: Path | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        if isinstance(self.given, str | os.PathLike):
            self.given = [Path(self.given)]
        if isinstance(self.given, list | tuple) and self.given and _all_paths(self.given):
            found = [_expand(Path(name)) for name in self.given]
            self.paths = list(dict.fromkeys(path for _, paths in found for path in paths))
            self._root = _common_folder(folder for folder, _ in found)
        elif isinstance(self.given, list | tuple) and self.given and _all_file_names(self.given):
            raise InputError("A list of str holds stories, not file names. Make each a Path.")

    @property
    def tables(self) -> list[Path]:
        return [path for path in self.paths if is_table(path) or str(path) == "-"]

    @property
    def single_pass(self) -> bool:
        return isinstance(self.given, Iterator) or any(not path.is_file() for path in self.tables)

    def __iter__(self) -> Iterator[Entry]:
        if not self.paths:
            yield from self._entries(_items(self.given), "The input")
            return
        tables = dict.fromkeys(self.tables)
        for table in tables:
            name = "Standard input" if str(table) == "-" else table.name
            place = _absolute(table).relative_to(self._root or "").as_posix()
            prefix = f"{place}:" if len(self.paths) > 1 else ""
            yield from self._entries(read_rows(table, lenient=True), name, prefix)
        yield from file_entries((path for path in self.paths if path not in tables), self._root)

    def _entries(self, items: Iterable[Any], name: str, prefix: str = "") -> Iterator[Entry]:
        """An item with no id of its own has its number, counted from 1."""
        wanted = {"--text-column": self.text_column or "text", "--id-column": self.id_column}
        seen: dict[str, None] = {}
        for number, item in zip(count(1), items):
            id = f"{prefix}{number}"
            if getattr(item, "problem", "") and not isinstance(item, Entry):
                yield Entry(f"{prefix}{item.place}", None, "", problem=f"{name} {item.problem}")
            elif isinstance(item, Mapping):
                seen |= dict.fromkeys(item)
                yield self._row(item, prefix, number)
            else:
                yield _entry(item, id)
        for option, column in wanted.items():
            if seen and column:
                find_column(seen, column, source=name, option=option)

    def _row(self, row: Mapping[str, Any], prefix: str, number: int) -> Entry:
        text, id, title = _roles(tuple(row), self.text_column or "text", self.id_column or "id")
        # Only the rows of a CSV file have a separator, and only their cells have no types.
        separator = getattr(row, "separator", "")
        columns = {
            str(name): typed(cell, separator) if separator else cell
            for name, cell in row.items()
            if name not in (text, id, title)
        }
        name = encodable(cell_text(row[id])) or f"{prefix}row {number}" if id else ""
        entry = _entry(row[text] if text else None, name or f"{prefix}{number}")
        heading = encodable(cell_text(row[title])) if title else entry.title
        return Entry(entry.id, entry.content, entry.digest, columns, heading, entry.problem)


@lru_cache(maxsize=64)
def _roles(columns: tuple[str, ...], text: str, id: str) -> tuple[str | None, ...]:
    found = optional_column(columns, text)
    title = optional_column(columns, "title")
    return found, optional_column(columns, id), None if title == found else title


def _entry(content: Any, id: str) -> Entry:
    if isinstance(content, str) and content.strip():
        return Entry.of_text(content, id)
    if isinstance(content, Entry):
        return content
    if isinstance(content, Story):
        return Entry.of_story(content, id)
    if isinstance(content, os.PathLike):
        return Entry.of_file(Path(content), id)
    kind = type(content).__name__
    problem = f"There is a {kind} where the text should be." if cell_text(content) else ""
    return Entry(id, None, "", problem=problem or "The text is empty or missing.")


def _items(given: Any) -> Iterable[Any]:
    """A named index is a column, and the keys of a Series or a dictionary are ids."""
    if isinstance(given, pd.DataFrame):
        named = all(name is not None and name not in given for name in given.index.names)
        table = given.reset_index() if named else given
        if table.columns.has_duplicates:
            raise InputError("The DataFrame has two columns of one name. Rename one.")
        names = [str(name) for name in table.columns]
        rows = table.itertuples(index=False, name=None)
        return (dict(zip(names, row, strict=True)) for row in rows)
    if isinstance(given, pd.Series | Mapping):
        return (_entry(content, cell_text(id)) for id, content in given.items())
    if not isinstance(given, Iterable):
        raise TypeError("Pass a path, a DataFrame, or an iterable of texts, rows or stories.")
    return given


def _all_paths(items: Iterable[Any]) -> bool:
    return all(isinstance(item, os.PathLike) for item in items)


def _all_file_names(items: Iterable[Any]) -> bool:
    return all(isinstance(item, str) and os.path.isfile(item) for item in items)  # noqa: PTH113


def _expand(path: Path) -> tuple[Path, list[Path]]:
    """The folder that ids start from, which a new file must not move, and the files."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a long name)
        return _absolute(path), _in_folder(path)
    if os.path.exists(path) or str(path) == "-":  # noqa: PTH110
        return _absolute(path).parent, [path]
    if not _WILDCARD.search(str(path)):
        raise InputError(f"{path} does not exist. Check the name and the folder.")
    pattern = os.path.expanduser(path)  # noqa: PTH111
    matches = map(Path, sorted(glob.glob(pattern, recursive=True)))  # noqa: PTH207
    files = [f for m in matches for f in (story_files(m, recursive=True) if m.is_dir() else [m])]
    if not files:
        raise InputError(f"No file matches {path}. Check the pattern and the folder.")
    fixed = _WILDCARD.split(pattern)[0] + "_"
    return _absolute(fixed).parent, files


def _in_folder(folder: Path) -> list[Path]:
    """Its manuscripts, even those that will be refused; or, if it has none, its tables."""
    files = story_files(folder, recursive=True)
    others = [path for path in sorted(folder.rglob("[!.~]*")) if path.is_file()]
    files += [path for path in others if path.suffix.lower() in UNSUPPORTED_MANUSCRIPTS]
    files = files or [path for path in others if path.parent == folder and is_table(path)]
    if not files:
        raise InputError(f"{folder} holds no stories and no tables.")
    return files


def _absolute(path: StrPath) -> Path:
    """Links are not followed, so that a story keeps the name that the user sees."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _common_folder(folders: Iterable[Path]) -> Path:
    return Path(os.path.commonpath(set(folders) or [Path.cwd()]))
