"""From a story to its analysis: the model runs once, and the rest is arithmetic."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from suspense.analysis import Analysis, defined, group_columns
from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.extras import AVERAGED, extend
from suspense.measures import information
from suspense.measures.path import path_shape, project
from suspense.noise import NOTES, find_flags
from suspense.norms import choose_norms, with_verdicts
from suspense.reading import Progress, Reading
from suspense.reading.fitted import FittedReader
from suspense.reading.prompted.reader import PromptedReader
from suspense.reading.word_vectors import UnknownWordsError
from suspense.settings import Settings
from suspense.story import Chapter, Scene, Story


def analyze(
    story: Story,
    settings: Settings | None = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Analysis:
    """Read a story and take every measure. `options` are the fields of `Settings`."""
    (result,) = analyze_many([story], settings, progress=progress, **options)
    if isinstance(result, InputError):
        raise result
    return result


def analyze_many(
    stories: Sequence[Story],
    settings: Settings | None = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> list[Analysis | InputError]:
    """Stories share the cores. One that the reader refuses gives its error, and stops no other."""
    if not all(isinstance(story, Story) for story in stories):
        raise TypeError("Pass a Story, from Story.from_file, Story.from_text or Story.from_scenes.")
    settings = Settings.of(settings, options)
    stories = [settings.cut(story) for story in stories]
    reader = settings.loaded_reader
    if isinstance(reader, FittedReader | PromptedReader):
        readings = reader.read_many(stories, progress)
    else:
        readings = [reader.read(story, progress) for story in stories]
    readings = [
        reading if isinstance(reading, InputError) else extend(story, reading, settings, progress)
        for story, reading in zip(stories, readings, strict=True)
    ]
    return [
        reading if isinstance(reading, InputError) else _analysis(story, reading, settings)
        for story, reading in zip(stories, readings, strict=True)
    ]


def measure(
    reading: Reading,
    scenes: Sequence[Scene],
    chapters: Sequence[Chapter],
    *,
    signature: Mapping[str, Any],
    title: str = "",
) -> Analysis:
    """The information measures of any reading, with text or without. There is no path."""
    table = _scene_columns(reading, scenes, signature["pivot"])
    firsts = np.searchsorted(table["chapter"], np.arange(len(chapters) + 1)).tolist()
    rows = [
        {"title": chapter.title, "part": chapter.part, "first_scene": first}
        | _summarise(reading, table, slice(first, end))
        | _ending(table, slice(first, end))
        for chapter, first, end in zip(chapters, firsts, firsts[1:], strict=False)
    ]
    summary = {"chapters": len(chapters)} | _summarise(reading, table, slice(None))
    analysis = Analysis(
        title=title,
        signature=dict(signature),
        runtime={**reading.runtime, **_versions()},
        notes=(*reading.notes, *_notes(reading, table, rows)),
        space=reading.space,
        summary={name: defined(value) for name, value in summary.items()},
        path=None,
        chapters=pd.DataFrame(rows).rename_axis("chapter"),
        scenes=pd.DataFrame(table).rename_axis("scene"),
        windows=pd.DataFrame().rename_axis("window"),
        details=reading.details,
    )
    return with_verdicts(analysis, choose_norms(signature))


def _analysis(story: Story, reading: Reading, settings: Settings) -> Analysis | InputError:
    signature = settings.signature(story)
    analysis = measure(
        reading, story.scenes, story.chapters, signature=signature, title=story.title
    )
    windows = story.windows(settings.window_words)
    try:
        points = settings.loaded_embedder.embed(windows)
    except UnknownWordsError as error:
        return error
    path = path_shape(points)
    text = "\n\n".join(chapter.text for chapter in story.chapters)
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    flags = find_flags(story, reading.columns)
    return replace(
        analysis,
        runtime=analysis.runtime | {"input_sha256": digest},
        notes=(*(NOTES[flag] for flag in flags), *analysis.notes, *path.notes),
        summary=analysis.summary | {"sentences": story.sentence_count},
        path=path,
        windows=_window_table(windows, points, story.scenes),
        flags=flags,
        left_out=tuple(asdict(part) for part in story.left_out),
    )


def _scene_columns(reading: Reading, scenes: Sequence[Scene], pivot: str) -> dict[str, Any]:
    states, forecasts, space = reading.states, reading.forecasts, reading.space
    facts = ["chapter", "words", "scrap", "ends_paragraph"]
    if any(scene.start_time is not None for scene in scenes):
        facts += ["start_time", "end_time"]
    groups = {
        "state": dict(zip(space.states, states.T, strict=True)),
        "forecast": dict(zip(space.states, forecasts.T, strict=True)),
        "effects": reading.effects,
    }
    return {
        **{fact: np.array([getattr(scene, fact) for scene in scenes]) for fact in facts},
        "text": [scene.text for scene in scenes],
        "suspense": information.suspense(forecasts),
        "plot_twist": information.plot_twist(states, forecasts),
        "reversal": information.reversal(states, forecasts, space.turning_mask),
        "predictability": information.predictability(states, forecasts, reading.prior),
        "complexity": information.complexity(states),
        "pivot": information.pivot(states, pivot),
        **reading.columns,
        **group_columns(groups),
    }


def _summarise(reading: Reading, table: Mapping[str, Any], span: slice) -> dict[str, Any]:
    def over(column: str, reduce: Any = np.mean, scraps: bool = True) -> float:
        values = table[column][span]
        values = values[~np.isnan(values) & (scraps | ~table["scrap"][span])]
        return float(reduce(values)) if len(values) else math.nan

    states = reading.states
    return {
        "words": int(table["words"][span].sum()),
        "scenes": len(states[span]),
        "suspense": over("suspense"),
        "plot_twist": over("plot_twist"),
        "plot_twist_peak": over("plot_twist", np.max, scraps=False),
        "reversal": over("reversal"),
        "reversal_peak": over("reversal", np.max, scraps=False),
        "predictability": information.story_predictability(states, reading.forecasts, span),
        "forecast_gain": over("predictability"),
        "complexity": information.pooled_complexity(states[span]),
        "pivot": over("pivot"),
        **{name: over(name) for name in AVERAGED if name in table},
    }


def _ending(table: Mapping[str, Any], span: slice) -> dict[str, Any]:
    usable = ~table["scrap"][span]
    value, rise = information.cliffhanger(table["suspense"][span], usable)
    last = span.start + int(np.flatnonzero(usable)[-1]) if usable.any() else span.stop - 1
    return {"ending_scene": last, "cliffhanger": value, "cliffhanger_rise": rise}


def _notes(reading: Reading, table: Mapping[str, Any], chapters: list[dict[str, Any]]) -> list[str]:
    count, needed = len(reading.states), information.MIN_SCENES
    short = sum(chapter["scenes"] < needed for chapter in chapters)
    scraps = int(table["scrap"].sum())
    notes = {
        "The first scene follows nothing, so it has no twist, pivot or predictability.": True,
        f"Predictability needs {needed} scenes, and the story has {count}.": count < needed,
        f"Predictability needs {needed} scenes; chapters with fewer: {short}.": short
        and count >= needed,
        f"The {reading.space.name} space has no turning states, so there is no reversal.": (
            not reading.space.turning
        ),
        f"Scenes too short to read reliably, which never count as endings or twists: {scraps}.": (
            scraps
        ),
        "A cliffhanger's rise needs a chapter of two scenes.": any(
            math.isnan(chapter["cliffhanger_rise"]) for chapter in chapters
        ),
    }
    return [note for note, holds in notes.items() if holds]


def _window_table(windows: list[str], points: FloatArray, scenes: Sequence[Scene]) -> pd.DataFrame:
    sizes = np.array([len(window) for window in windows])
    ends = np.cumsum([len(scene.text) for scene in scenes])
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum() * ends[-1]
    x, y = project(points).T
    table = pd.DataFrame({"x": x, "y": y, "scene": np.searchsorted(ends, middles)})
    return table.rename_axis("window")


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("suspense", "tokenizers", "numpy")}
