"""Building norms from a shelf of books."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from suspense.analysis import Analysis
from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.manuscript.findings import SCENE_MEASURES, book_measures
from suspense.manuscript.noise import measure_noise
from suspense.measures import information
from suspense.measures.path import path_shape
from suspense.norms import EVERY_GENRE, Book, Norms, Sample, rounded, signature_difference
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.scoring import analyze
from suspense.settings import Settings
from suspense.story import Story, story_files
from suspense.story.tables import is_table, optional_column, read_table, texts

_FEWEST_BOOKS = 2
_ENDING_MEASURES = ("cliffhanger", "cliffhanger_rise")
# Each stretch at which growth is taken is this many times as long as the last.
_STEP = 1.25


def build_norms(
    stories: Sequence[Story],
    settings: Settings | None = None,
    *,
    genres: Sequence[str] | None = None,
    name: str = "books",
    progress: Progress | None = None,
    **options: Any,
) -> Norms:
    """`genres` has one for each story. `name` follows the count: "12 books of my own"."""
    if len(stories) < _FEWEST_BOOKS:
        raise InputError(f"Norms need {_FEWEST_BOOKS} books or more, and there is {len(stories)}.")
    if genres is not None and len(genres) != len(stories):
        raise InputError("`genres` needs one genre for each story.")
    settings = Settings.of(settings, options)
    signature = settings.signature(stories[0])
    for story in stories:
        if difference := signature_difference(signature, settings.signature(story)):
            raise InputError(f"The books are cut in different ways ({difference}).")
    books, scenes, endings = [], [], []
    before, total = 0, sum(story.words for story in stories)
    for story, genre in zip(stories, genres or [EVERY_GENRE] * len(stories), strict=True):
        report = partial(_report, progress, before, story.words, total) if progress else None
        before += story.words
        analysis = analyze(story, settings, progress=report)
        points = settings.loaded_embedder.embed(story.windows(settings.window_words))
        books.append(_book(analysis, points, genre.strip().lower()))
        scenes.append(analysis.scenes.loc[~analysis.scenes["scrap"], list(SCENE_MEASURES)])
        endings.append(analysis.chapters[list(_ENDING_MEASURES)])
    samples = {
        genre: {
            "scenes": _samples(scenes, books, genre),
            "endings": _samples(endings, books, genre),
        }
        for genre in sorted({EVERY_GENRE, *(book.genre for book in books)})
    }
    return Norms(name, signature, tuple(books), samples, measure_noise(stories, settings, progress))


def read_shelf(paths: Sequence[StrPath]) -> list[tuple[Path, str, str]]:
    """Each book's file, title and genre; the last two may be empty.

    A path is a book, a folder of books, or a table with a `file` column that lies beside them.
    """
    shelf: list[tuple[Path, str, str]] = []
    for path in map(Path, paths):
        if is_table(path):
            table = read_table(path)
            titles, genres = (
                texts(table, name) if optional_column(table.columns, name) else [""] * len(table)
                for name in ("title", "genre")
            )
            files = texts(table, "file")
            if (files == "").any():
                raise InputError(f"Line {(files == '').idxmax()} of {path.name} names no file.")
            shelf += zip((path.parent / file for file in files), titles, genres, strict=True)
        else:
            shelf += [(file, "", "") for file in (story_files(path) if path.is_dir() else [path])]
    return list({entry[0].resolve(): entry for entry in shelf}.values())


def load_shelf(shelf: Sequence[tuple[Path, str, str]]) -> tuple[list[Story], list[str]]:
    """The stories and their genres."""
    stories = [Story.from_file(file) for file, _, _ in shelf]
    titled = [
        replace(s, title=title or s.title) for s, (_, title, _) in zip(stories, shelf, strict=True)
    ]
    return titled, [genre for _, _, genre in shelf]


def _report(progress: Progress, before: int, words: int, total: int, done: int, size: int) -> None:
    """One story's reading, as a share of all the stories' words."""
    progress(before + words * done // size, total)


def _samples(tables: list[pd.DataFrame], books: list[Book], genre: str) -> dict[str, Sample]:
    pooled = pd.concat(
        table
        for table, book in zip(tables, books, strict=True)
        if genre in (EVERY_GENRE, book.genre)
    )
    samples = {measure: Sample.of(pooled[measure]) for measure in pooled}
    return {measure: sample for measure, sample in samples.items() if sample.count}


def _book(analysis: Analysis, points: FloatArray, genre: str) -> Book:
    whole = book_measures(analysis)
    states, forecasts, scenes = analysis.states, analysis.forecasts, analysis.scenes

    def of_scenes(span: slice) -> dict[str, Any]:
        # As in a story of its own, the stretch's first scene follows nothing.
        later = scenes.iloc[span].iloc[1:]
        peaks = later.loc[~later["scrap"], ["plot_twist", "reversal"]].max().add_suffix("_peak")
        return {
            **peaks,
            "predictability": information.story_predictability(states[span], forecasts[span]),
            "complexity": information.pooled_complexity(states[span]),
        }

    def of_windows(span: slice) -> dict[str, Any]:
        shape = path_shape(points[span])
        return {"volume": shape.volume, "circuitousness": shape.circuitousness}

    curves = _growth(of_scenes, len(scenes)) | _growth(of_windows, len(points))
    growth = {}
    for measure, curve in curves.items():
        if measure in whole:
            value, length = whole.pop(measure)
            growth[measure] = ((*curve, length), rounded([*curve.values(), value]))
    means = dict(zip(whole, rounded([value for value, _ in whole.values()]), strict=True))
    return Book(analysis.title, genre, analysis.summary["words"], means, growth)


def _growth(measure: Callable[[slice], dict[str, Any]], whole: int) -> dict[str, dict[int, float]]:
    """Each measure by length, for stretches around the middle that are shorter than the whole."""
    curves: dict[str, dict[int, float]] = {name: {} for name in measure(slice(0, 1))}
    # Measures begin at different least lengths, so no length is skipped until all have begun.
    length = 1
    while length < whole:
        start = (whole - length) // 2
        for name, value in measure(slice(start, start + length)).items():
            if value is not None and math.isfinite(value):
                curves[name][length] = value
        length = length + 1 if length < information.MIN_SCENES else round(length * _STEP)
    return curves
