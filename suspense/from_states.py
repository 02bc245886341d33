"""A table of states, analysed by the pipeline for TV of Schulz, Patrício and Odijk (2024)."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.measures import information
from suspense.output import StrPath
from suspense.reading.table.steps import read_steps
from suspense.scoring import measure
from suspense.settings import SCORING
from suspense.story.tables import read_table

FRAME_SMOOTHING = 20


def analyze_states(
    table: StrPath | pd.DataFrame,
    *,
    columns: Sequence[str] | str | None = None,
    smoothing: int | None = None,
    pivot: str = "jsd",
    title: str = "",
) -> Analysis:
    """Measure a table that has a distribution for each step. No model runs.

    `columns` names the states, as a list or parted by commas. `smoothing` is the width of the
    rolling mean, in steps: 20 for frames of film, and otherwise 1.
    """
    if smoothing is not None and smoothing < 1:
        raise InputError(f"--smoothing is a number of steps, at least 1, not {smoothing}.")
    if isinstance(columns, str):
        columns = [name.strip() for name in columns.split(",") if name.strip()]
    if isinstance(table, pd.DataFrame):
        rows = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
        rows.attrs = {"name": title or "the table"}
    else:
        rows = read_table(table)
        title = title or Path(Path(table).name.removesuffix(".gz")).stem.lstrip("-")
    steps = read_steps(rows, columns)
    reading = steps.reading
    smoothing = smoothing or (FRAME_SMOOTHING if steps.frames else 1)
    signature = {**reading.signature, "smoothing": smoothing, "pivot": pivot, "scoring": SCORING}
    analysis = measure(reading, steps.scenes, steps.chapters, signature=signature, title=title)
    digest = hashlib.sha256(reading.states.tobytes()).hexdigest()
    analysis = replace(
        analysis,
        runtime=analysis.runtime | {"input_sha256": digest},
        notes=(*analysis.notes, "A table of states has no path."),
        scenes=analysis.scenes.join(steps.facts),
    )
    return _smoothed(analysis, smoothing) if smoothing > 1 else analysis


def _smoothed(analysis: Analysis, width: int) -> Analysis:
    """Only curves are smoothed. Forecasting a rolling mean would pass for predictability."""
    states = [f"state_{state}" for state in analysis.space.states]
    raw = analysis.scenes[[*states, "complexity", "pivot"]]
    smooth = raw.rolling(width, min_periods=1).mean().clip(lower=0)
    smooth["complexity"] = information.complexity(smooth[states].to_numpy())
    note = (
        f"States and pivot are means over the last {width} steps, and complexity is that of the "
        "mean state. Other measures and all summaries use the raw states."
    )
    scenes = analysis.scenes.assign(**smooth).join(raw.add_prefix("raw_"))
    return replace(analysis, scenes=scenes, notes=(*analysis.notes, note))
