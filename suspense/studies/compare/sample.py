"""What a comparison needs of each story: its measures, its curve and its average state."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from suspense.arrays import FloatArray, IntArray
from suspense.errors import InputError
from suspense.noise import NOISE
from suspense.story.tables import optional_column
from suspense.studies.pool import Pool

MEASURES = {
    "suspense": "How open the next scene is, on average, in bits.",
    "late_suspense": "Suspense over the last fifth of a story.",
    "cliffhanger": "Suspense at the end of a chapter, on average.",
    "plot_twist": "How far scenes land from their forecasts, in bits.",
    "reversal": "The part of plot twist that is an unforeseen loss, gain or reveal.",
    "reversal_peak": "The strongest such turn in a story.",
    "twist_position": "Where the strongest turn falls, from 0 (the start) to 1 (the end).",
    "predictability": "How much the story so far tells of the next scene. It needs 8 scenes.",
    "forecast_gain": "How much better scenes are foreseen than by the reader's prior, in bits.",
    "complexity": "The entropy of a story's average state, in bits.",
    "pivot": "How far the state moves from one scene to the next, in bits.",
    "speed": "The mean step between windows of the path through meaning.",
    "volume": "The ground that the path covers.",
    "circuitousness": "The path's length over the shortest through the same windows.",
}
FLAGS = ("truncated", *NOISE, "noise")
CURVE_POINTS = 20
_LATE_POINTS = CURVE_POINTS // 5
_SCENES_FOR_A_CURVE = 2
# The first scene has no twist, so with fewer the strongest could fall in only one place.
_SCENES_FOR_A_POSITION = 3
# A story that was cut off has no ending, and its climax may be all that it has for one.
_NEED_AN_ENDING = ["late_suspense", "cliffhanger", "twist_position"]


@dataclass(frozen=True)
class Sample:
    """Row for row: `stories`, with `failed`, `length`, `FLAGS` and `MEASURES`, and two arrays.

    `curves` is (stories, CURVE_POINTS), NaN for a story of one scene. `states` is
    (stories, states), summed over scenes. `unit` is what `length` counts.
    """

    stories: pd.DataFrame
    curves: FloatArray
    states: pd.DataFrame
    unit: str = "words"

    @classmethod
    def of(cls, pool: Pool) -> Sample:
        stories, space = pool.stories, pool.runs[0].space
        unit = "words" if (stories["words"].dropna() > 0).all() else "scenes"
        twist = "reversal" if space.turning else "plot_twist"
        # Smoothing mixes a table's states, and would raise the entropy of their pool.
        stored = pool.runs[0].columns("scenes")
        prefix = "raw_state_" if f"raw_state_{space.states[0]}" in stored else "state_"
        state_columns = [prefix + state for state in space.states]
        scenes = pool.table("scenes", ["words", "scrap", "suspense", twist, *state_columns])

        counts = _counts(stories["scenes"])
        owner = np.repeat(stories.index, counts)
        sizes = scenes["words"].to_numpy(float) if unit == "words" else np.ones(len(scenes))
        clock = np.concatenate([[0], np.cumsum(sizes)])
        ends = clock[np.cumsum(counts)]
        starts = clock[np.cumsum(counts) - counts]

        curves = _curves(scenes["suspense"].to_numpy(float), clock, starts, ends)
        curves[counts < _SCENES_FOR_A_CURVE] = np.nan
        strongest = scenes[twist].mask(scenes["scrap"]).groupby(owner).transform("max")
        peaks = np.flatnonzero((scenes[twist] == strongest) & (strongest > 0))
        middles = pd.Series((clock[peaks] + clock[peaks + 1]) / 2).groupby(owner[peaks]).first()
        positions = (middles.reindex(stories.index) - starts) / (ends - starts)
        chapters = pool.table("chapters", ["cliffhanger"])["cliffhanger"]
        table = stories.assign(
            failed=stories["error"].notna(),
            length=stories[unit].astype(float),
            late_suspense=curves[:, -_LATE_POINTS:].mean(axis=1),
            twist_position=positions.where(counts >= _SCENES_FOR_A_POSITION),
            cliffhanger=chapters.groupby(
                np.repeat(stories.index, _counts(stories["chapters"]))
            ).mean(),
        )
        table.loc[table["truncated"], _NEED_AN_ENDING] = np.nan
        states = scenes[state_columns].groupby(owner).sum().reindex(stories.index)
        return cls(
            table[["id", "failed", "length", *FLAGS, *MEASURES]],
            curves,
            states.set_axis(space.states, axis=1),
            unit,
        )


def measure_called(name: str) -> str:
    if found := optional_column(MEASURES, name):
        return found
    raise InputError(f"There is no measure called {name!r}. Use one of: {', '.join(MEASURES)}.")


def _counts(column: pd.Series) -> IntArray:
    return column.fillna(0).to_numpy(int)


def _curves(
    values: FloatArray, clock: FloatArray, starts: FloatArray, ends: FloatArray
) -> FloatArray:
    """The mean of the scenes' values over equal parts of each story, as an exact integral."""
    area = np.concatenate([[0], np.cumsum(values * np.diff(clock))])
    edges = starts[:, None] + np.outer(ends - starts, np.linspace(0, 1, CURVE_POINTS + 1))
    with np.errstate(invalid="ignore"):
        return np.diff(np.interp(edges, clock, area)) / np.diff(edges)
