"""A table's rows to a reading: rows of one step are averaged, and steps with no state left out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from suspense.arrays import BoolArray, FloatArray, IntArray
from suspense.errors import InputError
from suspense.reading.reading import Reading
from suspense.reading.table import columns as named
from suspense.reading.table.forecast import average_so_far, causal_forecast
from suspense.story import Chapter, Scene
from suspense.story.columns import numbers, optional_column, texts
from suspense.story.prose import count_words

# Shuffled rows step back half the time, and episodes joined end to end seldom.
_UNSORTED = 0.25
_DIGITS = re.compile(r"\d+")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")


@dataclass(frozen=True, eq=False)
class Steps:
    """Each step is a scene. `facts` has its `step` in the table, and how many `rows` it averages.

    `frames` is whether the steps are frames of film.
    """

    reading: Reading
    scenes: list[Scene]
    chapters: list[Chapter]
    facts: pd.DataFrame
    frames: bool


def read_steps(table: pd.DataFrame, columns: Sequence[str] | None = None) -> Steps:
    """`table` is as `read_table` gives it. `columns` names the states, which are else detected."""
    table = named.flattened(table)
    space, state_columns = named.state_columns(table, columns)
    forecast_columns = named.forecast_columns(table, space)
    states = named.distributions(table, state_columns, rescale=bool(columns))
    others = table.drop(columns=state_columns)
    present = ~np.isnan(states[:, 0]) & _detected(others)
    if not present.any():
        raise InputError(f"{table.attrs['name']} has no state in any row: all are empty or zero.")

    step_column = optional_column(others, *named.STEP, *named.TIME)
    rows = _row_facts(others, step_column, present)
    order = rows[present].groupby(["chapter", "order"]).ngroup().to_numpy()
    steps = rows[present].groupby(order).first()
    step_states = _step_means(states[present], order)
    if forecast_columns:
        given = named.distributions(table, forecast_columns, rescale=bool(columns))
        forecasts = _given_forecasts(table[present], given[present], order)
    else:
        forecasts = causal_forecast(step_states)

    absent = len(rows.drop_duplicates(["chapter", "order"])) - len(steps)
    notes = {
        f"Steps with no state, such as frames with no face, which are left out: {absent}.": absent,
        f"The rows were put in order of {step_column!r}.": (np.diff(order) < 0).any(),
        "The table has no forecasts, so each was fitted to the steps up to it.": (
            not forecast_columns
        ),
    }
    reading = Reading(
        space,
        step_states,
        forecasts,
        prior=average_so_far(step_states)[:-1],
        signature={
            "reader": "table",
            "states": space.name,
            "state_names": sorted(space.states),
            "forecast": "given" if forecast_columns else "fitted",
        },
        notes=tuple(note for note, holds in notes.items() if holds),
    )
    chapter_of, _ = pd.factorize(steps["chapter"])
    return Steps(
        reading,
        _scenes(steps, chapter_of.tolist(), step_column or "step"),
        [Chapter(title, "") for title in steps["title"].unique()],
        pd.DataFrame({"step": steps["step"], "rows": np.bincount(order)}),
        frames=space is named.FACES or optional_column(others, *named.FRAME) is not None,
    )


def _detected(table: pd.DataFrame) -> BoolArray:
    """DeepFace scores the whole frame, at a confidence of 0, where it finds no face.

    With its detector skipped, every confidence is 0 and says nothing.
    """
    column = optional_column(table, "face_confidence")
    confidence = numbers(table, column).to_numpy() if column else np.zeros(len(table))
    return np.asarray((confidence != 0) | (not (confidence > 0).any()))


def _row_facts(table: pd.DataFrame, step_column: str | None, present: BoolArray) -> pd.DataFrame:
    def cells(*names: str) -> pd.Series:
        column = optional_column(table, *names)
        return (texts(table, column) if column else pd.Series("", table.index)).astype(object)

    labels = cells(step_column) if step_column else pd.Series(table.index.astype(str), table.index)
    if (unnamed := (labels == "").to_numpy() & present).any():
        raise InputError(
            f"{named.place(table, int(unnamed.argmax()))}, column {step_column!r} is empty. "
            "Every row with a state needs one."
        )
    # A spreadsheet often names an episode in its first row alone.
    titles = cells(*named.CHAPTER).mask(lambda title: title == "").ffill().fillna("")
    if (seasons := cells("season")).any() and titles.any():
        titles = "Season " + seasons + ", " + titles
    order = _order(table, step_column, labels) if step_column else np.arange(1, len(table) + 1)
    time_column = optional_column(table, *named.TIME)
    rows = pd.DataFrame(
        {
            "title": titles.to_numpy(),
            "chapter": _ranks(titles),
            "order": order,
            "step": order,
            "label": labels.to_numpy() if step_column else order.astype(str),
            "text": cells("text").to_numpy(),
            "time": _seconds(table, time_column) if time_column else np.nan,
            "face": cells(*named.FACE).to_numpy(),
        }
    )
    if (restart := _restart(rows[present])) is not None:
        raise InputError(
            f"{named.place(table, restart)}, column {step_column!r} goes back to a step that has "
            "been given. If the table holds several episodes, add a column called 'episode'; "
            "otherwise sort it."
        )
    return rows


def _restart(rows: pd.DataFrame) -> int | None:
    """The first row of what looks like another episode, which must not be averaged into the first.

    Rows in no order at all, or listed face by face, are one episode.
    """
    step = rows.groupby(["chapter", "order"]).ngroup()
    again = step.duplicated() & (step.diff() != 0)
    if rows["face"].any():
        again &= rows.duplicated(["chapter", "order", "face"])
    elif (step.diff() < 0).mean() > _UNSORTED:
        return None
    return int(again.idxmax()) if again.any() else None


def _order(table: pd.DataFrame, column: str, labels: pd.Series) -> FloatArray:
    """A number for each step: its own, its time in seconds, or its rank among names."""
    if labels.str.fullmatch(r"[\d\s.,:+eE-]*").all():
        return _seconds(table, column)
    return _ranks(labels) + 1.0


def _ranks(labels: pd.Series) -> FloatArray:
    """By their numbers if that is all they differ in (f9.jpg, f10.jpg), else as they first come."""
    names = list(dict.fromkeys(labels))
    if len({_DIGITS.sub("0", name) for name in names if name}) == 1:
        names.sort(key=lambda name: [digits.zfill(20) for digits in _DIGITS.findall(name)])
    return np.asarray(labels.map({name: rank for rank, name in enumerate(names)}), dtype=float)


def _seconds(table: pd.DataFrame, column: str) -> FloatArray:
    clocks = texts(table, column).astype(object).str.extract(f"^{_CLOCK.pattern}$")
    if clocks[1].isna().all():
        return np.asarray(numbers(table, column))
    if (wrong := (clocks[1].isna() & (texts(table, column) != "")).to_numpy()).any():
        raise InputError(
            f"{named.place(table, int(wrong.argmax()))}, column {column!r} has no time such as "
            "1:02:30, which its other rows have."
        )
    clocks[0], clocks[2] = clocks[0].fillna("0"), clocks[2].str.replace(",", ".")
    return np.asarray(clocks.astype(float) @ [3600, 60, 1])


def _step_means(rows: FloatArray, order: IntArray) -> FloatArray:
    return np.array(pd.DataFrame(rows).groupby(order).mean())


def _given_forecasts(table: pd.DataFrame, given: FloatArray, order: IntArray) -> FloatArray:
    forecasts = _step_means(given, order)
    if (missing := np.isnan(forecasts[order, 0])).any():
        raise InputError(
            f"{named.place(table, int(missing.argmax()))}, there is a state but no forecast. "
            "A row's forecast is made after that step, and is about the next one, even at the end."
        )
    return forecasts


def _scenes(steps: pd.DataFrame, chapters: list[int], unit: str) -> list[Scene]:
    times = [None] * len(steps) if steps["time"].isna().any() else steps["time"].tolist()
    return [
        Scene(text or f"{unit} {label}", chapter, count_words(text), True, False, time, time)
        for text, label, chapter, time in zip(
            steps["text"], steps["label"], chapters, times, strict=True
        )
    ]
