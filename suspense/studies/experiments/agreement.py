"""How well a measure agrees with people's ratings, beside position in the story."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.settings import Settings
from suspense.studies.experiments import subjects
from suspense.studies.experiments.inference import block_correlations, block_interval, block_length
from suspense.studies.experiments.manifest import Input, Manifest
from suspense.studies.experiments.rated import rated_passages, rated_story, rating_rows
from suspense.studies.experiments.result import Experiment, how_read, results_table, with_interval
from suspense.studies.statistics import RESAMPLES

LEAST_RATED = 8


def ratings(
    table: StrPath | pd.DataFrame,
    settings: Settings | None = None,
    *,
    story: subjects.Subject | None = None,
    measure: str = "suspense",
    rating_columns: Sequence[str] | str | None = None,
    numbered_from: int | None = None,
    block: int | None = None,
    seed: int = 0,
    chapter_pattern: str | None = None,
    progress: Progress | None = None,
) -> Experiment:
    """`table` rates the `scene`s or `chapter`s of `story` or, without one, passages of `text`.

    Ratings of one thing, in several rows or several `rating_columns`, are averaged.
    """
    settings = settings or Settings()
    subjects.at_least("seed", seed, 0)
    options = {"measure": measure, "rating_columns": rating_columns, "block": block, "seed": seed}
    options |= {"numbered_from": numbered_from, "chapter_pattern": chapter_pattern}
    inputs = [Input.of("table", table), *([] if story is None else [Input.of("story", story)])]
    rows, given = rating_rows(table, rating_columns, measure)
    if story is None:
        rated, signature = rated_passages(rows, given, measure, settings, progress)
    else:
        analysis = subjects.analysed(subjects.opened(story, chapter_pattern), settings, progress)
        rated = rated_story(rows, given, analysis, measure, numbered_from)
        signature = analysis.signature
    unit, usable = rated.columns[1], rated.dropna(subset=["rating", "value"])
    if len(usable) < LEAST_RATED:
        raise InputError(
            f"Agreement needs {LEAST_RATED} {unit}s that have both a rating and a value of "
            f"{measure}, and there are {len(usable)}."
        )
    for column, name in (("rating", "rating"), ("value", measure)):
        if usable[column].nunique() == 1:
            raise InputError(f"Every {unit} has the same {name}, so there is no order to compare.")
    if block is not None and not 1 <= block <= len(usable) // 2:
        raise InputError(f"--block must be from 1 to {len(usable) // 2}: half the rated {unit}s.")

    results = agreement(usable, measure, block, seed)
    own, baseline, gain, _ = (row for _, row in results.iterrows())
    finding = f"Over {len(usable):,} {unit}s, {measure} agrees with the ratings at ρ = "
    finding += f"{with_interval(own, '.2f')}."
    notes = []
    if np.isnan(baseline["effect"]):
        notes.append("Each passage is a story of its own, so position is no baseline.")
    else:
        finding += (
            f" Position alone gives {baseline['effect']:.2f}, so the measure's gain is "
            f"{with_interval(gain, '+.2f')}."
        )
    if left_out := len(rated) - len(usable):
        notes.append(f"Left out, having no rating or no value of {measure}: {left_out}.")
    if len(usable) < 30:
        notes.append(f"With fewer than 30 {unit}s, the intervals are rough.")
    methods = (
        f"{how_read(signature)} Readers' ratings were averaged for each of {len(usable):,} {unit}s "
        f"and compared with {measure} by Spearman's ρ. The baseline is position in the story, "
        "counted in whichever direction agrees with the ratings. We also give the difference "
        "between the two, and the partial ρ with position held constant. The 95% intervals and "
        f"p-values come from a circular block bootstrap of the ranks ({RESAMPLES:,} resamples, "
        f"seed {seed}; blocks of {own['block']}, and of {baseline['block']} for position and the "
        "difference), with Student's t on Fisher's scale and one degree of freedom fewer than the "
        "number of blocks."
    )
    manifest = Manifest.of("ratings", inputs, options, settings, signature)
    return Experiment("ratings", finding, results, rated, methods, tuple(notes), manifest)


def agreement(
    rated: pd.DataFrame, measure: str, block: int | None = None, seed: int = 0
) -> pd.DataFrame:
    """The results for a table with the columns `value`, `rating` and `position`."""
    series = rated[["value", "rating", "position"]].to_numpy(dtype=float).T

    def row(scope: str, label: str, draws: FloatArray, length: int, bound: int = 1) -> dict:
        facts = {"scope": scope, "label": label, "block": length, "n": len(rated)}
        return facts | block_interval(draws, len(rated), length, bound)

    short = block or block_length(series[0], series[1])
    own, trend, drift = block_correlations(series, short, seed)[:, [0, 1, 0], [1, 2, 2]].T
    with np.errstate(divide="ignore", invalid="ignore"):
        partial = (own - trend * drift) / np.sqrt((1 - trend**2) * (1 - drift**2))
    # Position is wholly persistent, so what involves it needs the ratings' own block length.
    long = block or block_length(series[1])
    rival, baseline = block_correlations(series, long, seed)[:, [0, 1], [1, 2]].T
    baseline = -baseline if baseline[0] < 0 else baseline
    return results_table(
        [
            row("agreement", measure, own, short),
            row("baseline", "position", baseline, long),
            row("difference", f"{measure} less position", rival - baseline, long, bound=2),
            row("partial", f"{measure} given position", partial, short),
        ]
    )
