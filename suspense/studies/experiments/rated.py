"""A table of people's ratings, matched with the scenes, chapters or passages that they rate."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.settings import Settings
from suspense.story import Story
from suspense.story.tables import find_column, numbers, optional_column, read_table, texts
from suspense.studies.experiments.subjects import analysed_all, measure_values


def rating_rows(
    table: StrPath | pd.DataFrame, columns: Sequence[str] | str | None, measure: str
) -> tuple[pd.DataFrame, pd.Series]:
    """The table, and every rating in it, indexed by its row."""
    if isinstance(table, pd.DataFrame):
        rows = table.reset_index(drop=not any(table.index.names))
    else:
        rows = read_table(table)
    columns = columns.split(",") if isinstance(columns, str) else columns
    # In a table from `analyze --csv`, the column with the measure's name is the measure itself.
    usual = ["rating", "ratings", "score", *([] if "ends_paragraph" in rows else [measure])]
    choices = [[name] for name in columns] if columns else [usual]
    found = [find_column(rows, *names, option="--rating-columns") for names in choices]
    # A cell of JSON or Parquet may hold a list of ratings.
    return rows, pd.concat(numbers(rows[[column]].explode(column), column) for column in found)


def rated_story(
    rows: pd.DataFrame, given: pd.Series, analysis: Analysis, measure: str, first: int | None
) -> pd.DataFrame:
    """A row for each rated scene or chapter. `first` is the number that the table counts from."""
    column = find_column(rows, "scene", "chapter")
    unit = "scene" if optional_column(rows, "scene") else "chapter"
    values = measure_values(analysis.scenes if unit == "scene" else analysis.chapters, measure)
    numbered, count = numbers(rows, column, required=True), len(values)
    if (
        optional_column(rows, "chapter")
        and texts(rows, "chapter").groupby(numbered).nunique().max() > 1
    ):
        raise InputError(
            "The ratings give one scene number in two chapters. Number the scenes through the "
            "whole story, as `suspense analyze --csv` does."
        )
    if first is None:
        if numbered.min() > 0 and numbered.max() < count:
            raise InputError(
                f"The ratings have neither a {unit} 0 nor a {unit} {count}, so they could count "
                "from 0 or from 1. Say which with --numbered-from."
            )
        first = int(numbered.min() > 0)
    if (wrong := ~(numbered - first).isin(range(count))).any():
        raise InputError(
            f"The ratings have a {unit} {numbered[wrong].iloc[0]:g} at "
            f"{rows.attrs.get('unit', 'row')} {wrong.idxmax()}, and the story's run from {first} "
            f"to {first + count - 1}. `suspense analyze --csv` lists its scenes."
        )
    rated = _averaged(given, (numbered - first).astype(int))
    at = rated.index.to_numpy()
    facts = {"story": analysis.title, unit: at, "position": at / max(count - 1, 1)}
    return pd.DataFrame(facts | {"value": values[at]}).join(rated.reset_index(drop=True))


def rated_passages(
    rows: pd.DataFrame,
    given: pd.Series,
    measure: str,
    settings: Settings,
    progress: Progress | None,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A row for each passage, read as one scene of its `story`; and the readings' signature.

    Passages are in the table's order, or that of its column `scene`, `position` or `order`.
    """
    if optional_column(rows, "text", "passage") is None:
        raise InputError(
            "The ratings have no column 'text'. Add the rated passages there or, if they go by "
            "scene or chapter, name the manuscript with --story."
        )
    text = texts(rows, find_column(rows, "text", "passage"))
    if (empty := text == "").any():
        raise InputError(
            f"The ratings have no text at {rows.attrs.get('unit', 'row')} {empty.idxmax()}."
        )
    story, order = (
        optional_column(rows, "story"),
        optional_column(rows, "scene", "position", "order"),
    )
    keys = pd.DataFrame({"text": text, "story": texts(rows, story) if story else ""})
    keys["order"] = numbers(rows, order, required=True) if order else pd.factorize(text)[0]
    which = (
        keys.assign(story=pd.factorize(keys["story"])[0])
        .groupby(["story", "order", "text"])
        .ngroup()
    )
    passages = keys.groupby(which).first()
    within = passages.groupby("story", sort=False)
    stories = [Story.from_scenes(own["text"].tolist(), title=str(name)) for name, own in within]
    analyses = analysed_all(stories, replace(settings, scene_words=None), progress)
    rated = passages[["story"]].assign(
        passage=within.cumcount(),
        position=within.cumcount() / (within["text"].transform("size") - 1).clip(lower=1),
        value=measure_values(pd.concat(analysis.scenes for analysis in analyses), measure),
    )
    return rated.join(_averaged(given, which)), analyses[0].signature


def _averaged(given: pd.Series, which: pd.Series) -> pd.DataFrame:
    return given.groupby(which.loc[given.index].to_numpy()).agg(rating="mean", ratings="count")
