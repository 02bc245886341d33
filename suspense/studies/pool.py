"""The stories of one or several runs as one table, with the user's own columns beside ours."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

import pandas as pd

from suspense.errors import InputError
from suspense.output import StrPath
from suspense.story.tables import find_column, optional_column, read_table, texts
from suspense.studies.batch import Run, require_alike

Runs = Run | StrPath | Sequence[Run | StrPath]
Metadata: TypeAlias = pd.DataFrame | StrPath | None
RUN = "run"


@dataclass(frozen=True)
class Pool:
    """Row for row: `stories` has our columns, and `given` the user's with `id` and `title`."""

    runs: tuple[Run, ...]
    stories: pd.DataFrame
    given: pd.DataFrame

    @classmethod
    def open(cls, sources: Runs, metadata: Metadata = None) -> Pool:
        listed = [sources] if isinstance(sources, Run | str | os.PathLike) else list(sources)
        runs = tuple(run if isinstance(run, Run) else Run.open(run) for run in listed)
        if not runs:
            raise InputError("Name at least one folder that `suspense batch` wrote.")
        for run in runs:
            if not run.scored:
                raise InputError(f"No story in {run.folder} was scored. See its `error` column.")
        require_alike(runs)
        own = [run.stories.drop(columns=list(run.carried)) for run in runs]
        named = zip(runs, _names(runs), strict=True)
        given = pd.concat([_given(*each, len(runs) > 1) for each in named], ignore_index=True)
        if metadata is not None:
            given = _joined(given, metadata)
        given.index = pd.Index(given["id"], name=None)
        given.attrs = {"name": "The run", "unit": "story"}
        return cls(runs, pd.concat(own, ignore_index=True), given)

    def table(self, name: str, columns: Sequence[str]) -> pd.DataFrame:
        """Some columns of every run's `scenes` or `chapters`, in the order of `stories`."""
        tables = [run.table(name, list(columns)) for run in self.runs]
        table = pd.concat(tables, ignore_index=True)
        if len(table) != self.stories[name].sum():
            raise InputError(
                f"{name}.parquet and stories.parquet do not hold the same stories. "
                "Run `suspense batch` again to restore them."
            )
        return table

    def column(self, name: str, option: str) -> str:
        """How `given` spells the column that a user asked for with `option`."""
        return find_column(self.given, name, option=option)


def listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _given(run: Run, name: str, several: bool) -> pd.DataFrame:
    """Carried columns get their names back, unless these clash with what identifies a story."""
    facts = {"id": run.stories["id"], "title": run.stories["title"]}
    if several:
        facts[RUN] = name
    original = {ours: theirs for theirs, ours in run.renamed.items()}
    table = run.stories[list(run.carried)].rename(columns=original)
    clashing = {column: f"input_{column}" for column in table if optional_column(facts, column)}
    return table.rename(columns=clashing).assign(**facts)


def _names(runs: Sequence[Run]) -> list[str]:
    folders = [Path(run.folder).resolve() for run in runs]
    if len(set(folders)) < len(folders):
        raise InputError("One run is named twice, which would count its stories twice.")
    names = [folder.name for folder in folders]
    if len(set(names)) == len(names):
        return names
    return [Path(run.folder).as_posix() for run in runs]


def _joined(given: pd.DataFrame, metadata: pd.DataFrame | StrPath) -> pd.DataFrame:
    """Rows are matched by id, which for a story from a folder is its path, suffix or not."""
    table = metadata if isinstance(metadata, pd.DataFrame) else read_table(metadata)
    source = table.attrs.get("name", "The metadata")
    key = find_column(table, "id", "file", "filename", "path", source=source)
    keys = pd.Index(texts(table, key).str.replace("\\", "/"))
    if keys.has_duplicates:
        raise InputError(f"{source} has more than one row for {keys[keys.duplicated()][0]!r}.")
    ids = texts(given, "id")
    stems = ids.map(lambda name: name.removesuffix(PurePosixPath(name).suffix))
    wanted = ids.where(ids.isin(keys), stems)
    if not wanted.isin(keys).any():
        raise InputError(
            f"No {key!r} in {source} is the id of a story. Ids look like {ids.iloc[0]!r}."
        )
    added = table.drop(columns=key).set_axis(keys).reindex(wanted).set_axis(given.index)
    replaced = [name for name in given if name != "id" and optional_column(added, name)]
    return pd.concat([given.drop(columns=replaced), added], axis=1)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as JSON can hold them, with None for whatever is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
