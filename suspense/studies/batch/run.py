"""A finished batch, opened from its folder without the model."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading import StateSpace
from suspense.stored import stored
from suspense.studies.batch.rows import TABLES, restore

FORMAT = 1
RECORD = "run.json"
_ROWS_AT_ONCE = 8192
_AGAIN = "Give the same `suspense batch` command again."


@dataclass(frozen=True, eq=False)
class Run:
    """The tables are in the input's order, and `id` joins them.

    `carried` names the input's own columns in `stories`, and `renamed` those that had to change.
    `absent` counts stories that an earlier input had and the last one did not.
    """

    folder: Path
    signature: dict[str, Any] = field(repr=False)
    space: StateSpace = field(repr=False)
    scored: int
    failed: int
    absent: int = field(repr=False)
    carried: tuple[str, ...]
    renamed: dict[str, str] = field(repr=False)

    @classmethod
    def open(cls, folder: StrPath) -> Run:
        folder = Path(folder)
        if not (folder / RECORD).is_file():
            raise InputError(f"{folder} holds no run. Name a folder that `suspense batch` wrote.")
        with stored(folder / RECORD, "a batch run", FORMAT) as saved:
            if not saved["finished"]:
                raise InputError(
                    f"The run in {folder} is not finished. Wait for it or, if it was stopped, "
                    "give the same `suspense batch` command again."
                )
            names = saved["carried"]
            return cls(
                folder,
                saved["signature"],
                StateSpace.from_dict(saved["space"]) if saved["space"] else _NO_SPACE,
                saved["scored"],
                saved["failed"],
                saved["absent"],
                tuple(names.values()),
                {old: new for old, new in names.items() if old != new},
            )

    def table(self, name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """`stories`, `chapters` or `scenes`, or only some of its columns."""
        with self._file(name) as file:
            if missing := set(columns or ()) - set(file.schema_arrow.names):
                raise InputError(f"The {name} of {self.folder} have no column {min(missing)!r}.")
            table = file.read(None if columns is None else list(columns)).to_pandas()
        table.attrs = {"name": f"The run {self.folder.name}"}
        return table

    def columns(self, name: str) -> list[str]:
        with self._file(name) as file:
            return list(file.schema_arrow.names)

    @cached_property
    def stories(self) -> pd.DataFrame:
        """A story that failed has its reason in `error`, and no measures."""
        return self.table("stories")

    @cached_property
    def chapters(self) -> pd.DataFrame:
        return self.table("chapters")

    @cached_property
    def scenes(self) -> pd.DataFrame:
        return self.table("scenes")

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each scored story's id and text, a scene to a line."""
        for id, scenes in self._by_story("scenes", ["id", "text"]):
            yield id, "\n".join(scenes["text"].to_pylist())

    def analyses(self, ids: Iterable[str] | None = None) -> Iterator[tuple[str, Analysis]]:
        """Each scored story's id and analysis in the run's order, or only those with these ids."""
        wanted = None if ids is None else set(ids)
        tables = (self._by_story(name) for name in TABLES)
        for (id, story), (_, chapters), (last, scenes) in zip(*tables, strict=False):
            if id != last:
                raise InputError(f"The tables in {self.folder} no longer match. {_AGAIN}")
            if wanted is None or id in wanted:
                row = story.to_pylist()[0]
                yield id, restore(row, chapters.to_pandas(), scenes.to_pandas(), self.space)

    def analysis(self, id: str) -> Analysis:
        for _, analysis in self.analyses([str(id)]):
            return analysis
        raise InputError(f"The run in {self.folder} has no scored story with the id {id!r}.")

    def _by_story(
        self, name: str, columns: list[str] | None = None
    ) -> Iterator[tuple[str, pa.Table]]:
        """The rows of each scored story in turn, with few in memory at once."""

        def pieces(file: parquet.ParquetFile) -> Iterator[tuple[str, pa.RecordBatch]]:
            for rows in file.iter_batches(_ROWS_AT_ONCE, columns=columns):
                if name == "stories":
                    rows = rows.filter(rows["error"].is_null())
                start = 0
                for id, own in groupby(rows["id"].to_pylist()):
                    yield id, rows.slice(start, size := len(list(own)))
                    start += size

        if self.scored:
            with self._file(name) as file:
                for id, own in groupby(pieces(file), itemgetter(0)):
                    yield id, pa.Table.from_batches([rows for _, rows in own])

    @contextmanager
    def _file(self, name: str) -> Iterator[parquet.ParquetFile]:
        path = self.folder / f"{name}.parquet"
        try:
            with parquet.ParquetFile(path) as file:
                yield file
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{path} is missing or damaged. {_AGAIN}") from error


# That of a run in which no story was scored.
_NO_SPACE = StateSpace("none", ("neither", "nor"))


def differences(first: Mapping[str, Any], second: Mapping[str, Any]) -> str:
    """Where two signatures part, in words; empty if they are alike."""
    return "; ".join(
        f"{name} is {first.get(name)!r} there and {second.get(name)!r} here"
        for name in {**first, **second}
        if first.get(name) != second.get(name)
    )


def require_alike(runs: Sequence[Run]) -> None:
    """Refuse runs whose numbers do not compare."""
    for run in runs[1:]:
        if unlike := differences(runs[0].signature, run.signature):
            raise InputError(
                f"{run.folder} has another signature than {runs[0].folder} ({unlike}), so their "
                "numbers do not compare. Score both with the same settings."
            )
