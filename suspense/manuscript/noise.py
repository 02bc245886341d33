"""How far a chapter's measures move when its words stay and only its scene boundaries shift."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from suspense.reading import Progress
from suspense.scoring import analyze_many
from suspense.settings import Settings
from suspense.story import Story

MEANS = ("suspense", "plot_twist", "pivot")
MEASURES = (*MEANS, "cliffhanger", "reversal_peak", "plot_twist_peak")
# The share of mere shifts that stay within the noise.
CONFIDENCE = 0.95
_SCENES = range(8, 25)  # in the chapters that are read again
_MOST_CHAPTERS, _FEWEST_CHAPTERS = 100, 20


def noise_limit(noise: Mapping[str, float], measure: str, scenes: int) -> float:
    """The largest change in a chapter of so many scenes that is no clear change; NaN if unknown."""
    return noise.get(measure, math.nan) / _averaging(measure, scenes)


def measure_noise(
    stories: Sequence[Story], settings: Settings, progress: Progress | None = None
) -> dict[str, float]:
    """Reads chapters again in one scene more or fewer, as a small edit would leave them.

    Empty if the stories have too few chapters of a usual length.
    """
    originals = noise_chapters([settings.cut(story) for story in stories])
    if len(originals) < _FEWEST_CHAPTERS:
        return {}
    shifted = [
        chapter.recut(round(chapter.words / (len(chapter.scenes) + (-1) ** turn)))
        for turn, chapter in enumerate(originals)
    ]
    results = analyze_many(
        [*originals, *shifted], replace(settings, scene_words=None), progress=progress
    )
    pairs = [
        (old.chapters.iloc[0], new.chapters.iloc[0])
        for old, new in zip(results, results[len(originals) :], strict=False)
        if not isinstance(old, Exception) and not isinstance(new, Exception)
    ]
    noise = {"chapters": float(len(pairs))}
    for measure in MEASURES:
        moves = [
            abs(new[measure] - old[measure]) * _averaging(measure, old["scenes"])
            for old, new in pairs
        ]
        if np.isfinite(moves).any():
            noise[measure] = round(float(np.nanquantile(moves, CONFIDENCE)), 4)
    return noise


def noise_chapters(stories: Sequence[Story]) -> list[Story]:
    """Chapters as stories of their own, taken from each book in turn."""
    found: list[tuple[int, Story]] = []
    for story in stories:
        counts = np.bincount([scene.chapter for scene in story.scenes])
        usual = [story.chapters[index] for index, count in enumerate(counts) if count in _SCENES]
        usual = usual[len(usual) // 2 :] + usual[: len(usual) // 2]
        alone = (Story("", (chapter,), scene_words=story.scene_words) for chapter in usual)
        found += enumerate(alone) if story.scene_words else []
    return [story for _, story in sorted(found, key=lambda pair: pair[0])[:_MOST_CHAPTERS]]


def _averaging(measure: str, scenes: int) -> float:
    """A mean's noise falls with the root of its scenes; an ending's or a peak's does not."""
    return math.sqrt(scenes) if measure in MEANS else 1.0
