"""What an experiment is done on: its analysis, its measures, and its scenes read again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from suspense.analysis import Analysis
from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.from_states import analyze_states
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.scoring import analyze, analyze_many
from suspense.settings import Settings
from suspense.story import Scene, Story
from suspense.story.columns import optional_column
from suspense.story.prose import count_words
from suspense.story.tables import is_table
from suspense.studies.batch.run import differences

Subject = StrPath | Story | Analysis
MEASURES = ("suspense", "plot_twist", "reversal", "predictability", "complexity", "pivot")


def opened(subject: Subject, chapter_pattern: str | None = None) -> Story | Analysis:
    """A path as the manuscript or the saved analysis that it holds."""
    if isinstance(subject, Story | Analysis):
        return subject
    path = Path(subject)
    if path.suffix.lower() == ".json":
        return Analysis.load(path)
    if is_table(path):
        raise InputError(
            f"{path.name} is a table. Name the file saved from it by `suspense analyze "
            "--from-states --save` or, for many stories, the folder from `suspense batch`."
        )
    return Story.from_file(path, chapter_pattern=chapter_pattern)


def analysed(
    subject: Story | Analysis, settings: Settings, progress: Progress | None = None
) -> Analysis:
    if isinstance(subject, Story):
        return analyze(subject, settings, progress=progress)
    asked = {
        "scene_words": settings.scene_words,
        "states": None if settings.prompts else settings.states,
        "pivot": "kl" if settings.pivot == "kl" else None,
    }
    for name, value in asked.items():
        if value not in (None, subject.signature.get(name)):
            raise InputError(
                f"A saved analysis keeps the --{name.replace('_', '-')} that it was made with. "
                "To change it, name the manuscript."
            )
    return subject


def measure_values(table: pd.DataFrame, measure: str) -> FloatArray:
    """A column of an analysis's scenes or chapters."""
    figures = table.select_dtypes("number").dropna(axis=1, how="all")
    if (column := optional_column(figures, measure)) is None:
        usual = [name for name in figures if not name.startswith(("effect_", "forecast_", "raw_"))]
        raise InputError(
            f"This analysis has no values of {measure!r}. Give --measure one of its columns: "
            f"{', '.join(usual)}."
        )
    return figures[column].to_numpy(dtype=float)


def reread(
    analysis: Analysis,
    variants: Sequence[pd.DataFrame],
    settings: Settings,
    progress: Progress | None = None,
) -> list[Analysis]:
    """Each variant is rows of `analysis.scenes`, moved, dropped or with other text."""
    signature = analysis.signature
    if signature.get("reader") == "table":
        if signature["forecast"] == "given":
            raise InputError(
                "The table's own forecasts cannot be made again for other steps. "
                "Analyse it without its forecast columns."
            )
        return [_from_states(analysis, scenes) for scenes in variants]
    reader = dict(settings.loaded_reader.signature)
    if unlike := differences({name: signature.get(name) for name in reader}, reader):
        raise InputError(
            f"The analysis was made with another reader ({unlike}). Give the options that it was "
            "made with, or name the manuscript."
        )
    as_cut = replace(
        settings,
        scene_words=None,
        pivot=signature["pivot"],
        window_words=signature["window_words"],
    )
    return analysed_all([_story(scenes) for scenes in variants], as_cut, progress)


def analysed_all(
    stories: Sequence[Story], settings: Settings, progress: Progress | None
) -> list[Analysis]:
    found = analyze_many(stories, settings, progress=progress)
    for result in found:
        if isinstance(result, InputError):
            raise result
    return [result for result in found if isinstance(result, Analysis)]


def _story(scenes: pd.DataFrame) -> Story:
    story = Story.from_scenes(scenes["text"].tolist(), chapters=scenes["chapter"].tolist())
    kept = (
        Scene(scene.text, scene.chapter, count_words(scene.text), row.ends_paragraph, row.scrap)
        for scene, row in zip(story.scenes, scenes.itertuples(), strict=True)
    )
    return replace(story, given_scenes=tuple(kept))


def _from_states(analysis: Analysis, scenes: pd.DataFrame) -> Analysis:
    smoothing, pivot = analysis.signature["smoothing"], analysis.signature["pivot"]
    columns = [f"state_{state}" for state in analysis.space.states]
    states = scenes[[f"raw_{column}" for column in columns] if smoothing > 1 else columns]
    table = states.set_axis(columns, axis=1).assign(chapter=scenes["chapter"])
    return analyze_states(table.reset_index(drop=True), smoothing=smoothing, pivot=pivot)


def at_least(option: str, value: int, least: int) -> None:
    if value < least:
        raise InputError(f"--{option} must be at least {least}, not {value}.")
