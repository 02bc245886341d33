"""What comes from outside the effects: another system's candidates, and scores to blend with."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from suspense.arrays import FloatArray
from suspense.effects.catalogue import Catalogue
from suspense.effects.importing import ID_COLUMNS, TITLE_COLUMNS
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.story import decode
from suspense.story.files import read_bytes
from suspense.story.prose import opening
from suspense.story.tables import find_column, is_table, numbers, optional_column, read_table, texts

Candidates: TypeAlias = StrPath | pd.DataFrame | Iterable[str | int]
Blend: TypeAlias = StrPath | pd.DataFrame | pd.Series | Mapping[str, float]
WEIGHT = 0.5


def percentiles(values: FloatArray) -> FloatArray:
    """From 0 to 1. Ties share a rank, and NaN ranks last."""
    known = np.nan_to_num(values, nan=-np.inf)
    _, places, counts = np.unique(known, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[places] / len(values))


def blended(scores: FloatArray, other: FloatArray, weight: float) -> FloatArray:
    """In standard scores. The other is taken by its percentile, so its scale does not matter."""
    return (1 - weight) * _standard(scores) + weight * _standard(percentiles(other))


def _standard(values: FloatArray) -> FloatArray:
    return (
        np.asarray((values - values.mean()) / max(values.std(), 1e-12)) if len(values) else values
    )


def candidate_rows(catalogue: Catalogue, source: Candidates, notes: list[str]) -> list[int]:
    """From ids or titles: a list of them, a text file with one to a line, or a table's column."""
    if isinstance(source, str | os.PathLike) and not is_table(source):
        source = [line for line in decode(read_bytes(Path(source))).splitlines() if line.strip()]
    if isinstance(source, str | os.PathLike | pd.DataFrame):
        source = _names(_table(source))
    rows = _rows(catalogue, [str(name) for name in source], "candidates", notes)
    return [row for row in rows if row is not None]


def blend_scores(
    catalogue: Catalogue, source: Blend, column: str | None, notes: list[str]
) -> tuple[str, FloatArray]:
    """What to call the other score, and each story's: from a column of the catalogue or a table."""
    if isinstance(source, str) and not is_table(source):
        if not (name := optional_column(catalogue.columns, source)):
            raise InputError(
                f"{source!r} is neither a table nor one of the catalogue's numeric columns "
                f"({', '.join(catalogue.columns) or 'it has none'})."
            )
        return name, catalogue.columns[name]
    if isinstance(source, Mapping | pd.Series):
        label, names = "your scores", [str(name) for name in source.keys()]  # noqa: SIM118
        values = numbers(pd.DataFrame({"score": [v for _, v in source.items()]}), "score")
    else:
        table = _table(source)
        label = find_column(table, column or "score", option="--score-column")
        names, values = _names(table), numbers(table, label)
        label += f" in {table.attrs['name']}" if "name" in table.attrs else ""
    scores = np.full(len(catalogue), np.nan)
    for row, value in zip(_rows(catalogue, names, "scores", notes), values, strict=True):
        if row is not None:
            if not np.isnan(scores[row]) and scores[row] != value:
                raise InputError(
                    f"{catalogue.lookup.label(row)} has two scores to blend. Keep one."
                )
            scores[row] = value
    return label, scores


def _table(source: StrPath | pd.DataFrame) -> pd.DataFrame:
    return source if isinstance(source, pd.DataFrame) else read_table(source)


def _names(table: pd.DataFrame) -> list[str]:
    column = find_column(table, *ID_COLUMNS, *TITLE_COLUMNS)
    by_id = optional_column([column], *ID_COLUMNS)
    return (("id:" if by_id else "") + texts(table, column)).tolist()


def _rows(catalogue: Catalogue, names: list[str], what: str, notes: list[str]) -> list[int | None]:
    lookup = catalogue.lookup
    # Another system speaks in ids, so here one is not doubted for being a title too.
    found = [
        [lookup.rows[name]] if name in lookup.rows else lookup.matching(name) for name in names
    ]
    lost = [
        name.removeprefix("id:") for name, rows in zip(names, found, strict=True) if len(rows) != 1
    ]
    shown = ", ".join(repr(opening(name, 40)) for name in lost[:3]) + ", …" * (len(lost) > 3)
    if len(lost) == len(names):
        raise InputError(f"None of the {what} names a story in the catalogue: {shown or 'empty'}.")
    if lost:
        notes.append(
            f"Of the {what}, {len(lost):,} name no single story in the catalogue: {shown}."
        )
    return [rows[0] if len(rows) == 1 else None for rows in found]
