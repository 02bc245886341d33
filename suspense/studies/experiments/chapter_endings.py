"""Whether chapters end on more suspense than other paragraphs of the same book do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from suspense.analysis import Analysis
from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.manuscript.wording import counted
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.settings import Settings
from suspense.story import Story
from suspense.story.prose import opening
from suspense.studies.batch.run import Run, differences
from suspense.studies.experiments import subjects
from suspense.studies.experiments.books import Book, Books, each_book, listed
from suspense.studies.experiments.inference import PERMUTATIONS, shift_differences, shift_test
from suspense.studies.experiments.manifest import Input, Manifest
from suspense.studies.experiments.result import Experiment, how_read, results_table, with_interval
from suspense.studies.statistics import (
    ClusterBootstrap,
    holm,
    intervals,
    mean_estimate,
    welch_freedom,
)

OTHER_SIZES = (80, 180)
_LEAST_OTHERS = 2
_FEW_SHIFTS = (
    "Where a book has too few scenes for any shift test to reach .05, the interval and p are "
    "approximate: Student's t, with the spread of the shifts as the standard error."
)


@dataclass(frozen=True, eq=False)
class Compared:
    """One book at one scene size. `scenes` has those that are compared, in order."""

    name: str
    group: str
    cluster: str
    scenes: pd.DataFrame
    shifts: FloatArray

    @classmethod
    def of(cls, name: str, group: str, cluster: str, scenes: pd.DataFrame) -> Compared:
        shifts = shift_differences(scenes["value"].to_numpy(), scenes["ending"].to_numpy())
        return cls(name, group, cluster, scenes, shifts)

    @property
    def effect(self) -> float:
        return float(self.shifts[0, 0])

    @property
    def others(self) -> pd.Series:
        return self.scenes["value"][~self.scenes["ending"]]


def endings(
    books: Books,
    settings: Settings | None = None,
    *,
    about: StrPath | pd.DataFrame | None = None,
    by: str | None = None,
    cluster: str | None = None,
    measure: str = "suspense",
    other_sizes: Sequence[int] = OTHER_SIZES,
    seed: int = 0,
    chapter_pattern: str | None = None,
    progress: Progress | None = None,
) -> Experiment:
    """`by` and `cluster` are columns of a run or of `about`, a table with a row for each book.

    Manuscripts are read again at each of `other_sizes`, in words to a scene.
    """
    settings = settings or Settings()
    subjects.at_least("seed", seed, 0)
    options: dict[str, Any] = {"by": by, "cluster": cluster, "measure": measure, "seed": seed}
    options |= {"other_sizes": list(other_sizes), "chapter_pattern": chapter_pattern}
    recuts = {size: replace(settings, scene_words=size) for size in sorted(other_sizes)}
    given = listed(books)
    inputs = [Input.of("books", one) for one in given]
    _refuse_twins(inputs)
    inputs += [] if about is None else [Input.of("about", about)]
    shelf = each_book(given, about)
    groups = [book.fact(by, "--by") if by else "" for book in shelf]
    clusters = [
        book.fact(cluster, "--cluster") if cluster else f"book {number}"
        for number, book in enumerate(shelf, 1)
    ]

    by_size: dict[int | None, list[Compared]] = {}
    signature: dict[str, Any] = {}
    too_short: list[str] = []
    for done, (book, group, unit) in enumerate(zip(shelf, groups, clusters, strict=True)):
        if progress:
            progress(done, len(shelf))
        analyses = _analyses(book, settings, recuts, chapter_pattern)
        compared = [_compared(analysis, measure) for analysis in analyses]
        if not analyses or compared[0] is None:
            too_short.append(book.name)
            continue
        signature = signature or analyses[0].signature
        if unlike := differences(signature, analyses[0].signature):
            raise InputError(f"{book.name} was read otherwise than the first book ({unlike}).")
        for analysis, scenes in zip(analyses, compared, strict=True):
            if scenes is not None:
                own = Compared.of(book.name, group, unit, scenes)
                by_size.setdefault(analysis.signature.get("scene_words"), []).append(own)
    if not by_size:
        raise InputError(
            "No book has both a chapter ending, the story's own aside, and other scenes to compare "
            "it with. `suspense outline` shows a book's chapters. A folder counts as many books: "
            "for a folder of chapters, name the file from `suspense analyze --save`."
        )

    results = _results(by_size, grouped=bool(by), seed=seed)
    failed = sum(one.failed for one in given if isinstance(one, Run))
    possible = {
        f"Left out, having too few chapters or scenes: {counted(len(too_short), 'book')} "
        f"({opening(', '.join(too_short), 300)}).": too_short,
        f"Left out, having failed in the run: {counted(failed, 'book')}.": failed,
        "Other scene sizes need manuscripts: an analysis keeps its scenes.": (
            recuts and len(by_size) == 1
        ),
        _FEW_SHIFTS: (results["p"] != results["p_permutation"])[results["clusters"] == 1].any(),
    }
    notes = [note for note, holds in possible.items() if holds]
    table = pd.concat(
        own.scenes.assign(book=own.name, group=own.group, cluster=own.cluster, scene_words=size)
        for size, shelved in by_size.items()
        for own in shelved
    ).reset_index()
    main, whole = next(iter(by_size.values())), results.iloc[0]
    finding = (
        f"In {counted(len(main), 'book')}, {measure} is {whole['value']:.3f} at "
        f"{counted(int(whole['endings']), 'chapter ending')} and {whole['baseline']:.3f} at other "
        f"paragraph endings: a difference of {with_interval(whole)}."
    )
    methods = _methods(signature, options, main, list(by_size)[1:])
    methods += f" {_FEW_SHIFTS}" * (_FEW_SHIFTS in notes)
    manifest = Manifest.of("endings", inputs, options, settings, signature)
    return Experiment("endings", finding, results, table, methods, tuple(notes), manifest)


def pooled(books: Sequence[Compared], seed: int = 0) -> dict[str, Any]:
    """Each book counts equally. With one cluster, the interval is the permutation test's."""
    effects, clusters = [book.effect for book in books], [book.cluster for book in books]
    baseline = float(np.mean([book.others.mean() for book in books]))
    spreads = pd.Series([book.others.std() for book in books]).where(lambda spread: spread > 0)
    row: dict[str, Any] = shift_test([book.shifts for book in books], seed)
    if len(set(clusters)) > 1:
        estimate = mean_estimate(effects, clusters, seed)
        row |= {"low": estimate.low, "high": estimate.high, "p": estimate.p}
    return row | {
        "n": len(books),
        "clusters": len(set(clusters)),
        "endings": sum(int(book.scenes["ending"].sum()) for book in books),
        "value": baseline + row["effect"],
        "baseline": baseline,
        "standardised": (effects / spreads).mean(),
    }


def _refuse_twins(inputs: Sequence[Input]) -> None:
    seen: dict[str, Input] = {}
    for one in inputs:
        if (first := seen.setdefault(one.sha256, one)) is not one:
            raise InputError(f"{first.name} and {one.name} are the same book. Name it once.")


def _analyses(
    book: Book, settings: Settings, recuts: dict[int, Settings], chapter_pattern: str | None
) -> list[Analysis]:
    """At the main scene size, then the others. A manuscript of one chapter is not worth reading."""
    subject = subjects.opened(book.subject, chapter_pattern)
    if isinstance(subject, Story) and len(subject.chapters) < 2:
        return []
    try:
        first = subjects.analysed(subject, settings)
    except InputError as error:
        raise InputError(f"{book.name}: {error}") from error
    sizes = [size for size in recuts if size != first.signature.get("scene_words")]
    if isinstance(subject, Analysis):
        return [first]
    return [first, *(subjects.analysed(subject, recuts[size]) for size in sizes)]


def _compared(analysis: Analysis, measure: str) -> pd.DataFrame | None:
    scenes = analysis.scenes
    table = scenes[["chapter"]].assign(
        ending=scenes.index.isin(analysis.chapters["ending_scene"]),
        value=subjects.measure_values(scenes, measure),
    )
    before_the_end = scenes.index < analysis.chapters["ending_scene"].iloc[-1]
    table = table[scenes["ends_paragraph"] & ~scenes["scrap"] & before_the_end].dropna()
    return table if table["ending"].any() and (~table["ending"]).sum() >= _LEAST_OTHERS else None


def _results(by_size: dict[int | None, list[Compared]], grouped: bool, seed: int) -> pd.DataFrame:
    books, *_ = by_size.values()
    parts = [("all", "all books" if len(books) > 1 else books[0].name, books)]
    names = sorted({book.group for book in books}) if grouped else []
    parts += [("group", name, [book for book in books if book.group == name]) for name in names]
    contrasts = [_contrast(books, name, seed) for name in names] if len(names) > 1 else []
    if len(by_size) > 1:
        parts += [("size", f"{size or 'given'} words", own) for size, own in by_size.items()]
    if len(books) > 1:
        parts += [("book", book.name, [book]) for book in books]
    rows = [{"scope": scope, "label": label} | pooled(own, seed) for scope, label, own in parts]
    rows[1 + len(names) : 1 + len(names)] = contrasts
    results = results_table(rows)
    several = results["scope"].isin(["group", "contrast", "book"])
    results["p_holm"] = results[several].groupby("scope")["p"].transform(holm)
    return results


def _contrast(books: Sequence[Compared], group: str, seed: int) -> dict[str, Any]:
    inside = np.array([book.group == group for book in books], dtype=int)
    bootstrap = ClusterBootstrap([book.cluster for book in books], seed=seed)
    draws, freedom = bootstrap.means([book.effect for book in books], inside)
    rest, own = ((draws[:, [side]], freedom[side]) for side in (0, 1))
    found = intervals(own[0] - rest[0], welch_freedom(own, rest))
    return {
        "scope": "contrast",
        "label": f"{group} less the rest",
        "n": int(inside.sum()),
        "value": draws[0, 1],
        "baseline": draws[0, 0],
        "effect": found["value"][0],
        **{name: found[name][0] for name in ("low", "high", "p")},
    }


def _methods(
    signature: dict[str, Any],
    options: dict[str, Any],
    books: Sequence[Compared],
    sizes: Sequence[int | None],
) -> str:
    count, clusters = len(books), len({book.cluster for book in books})
    shifts = f"{PERMUTATIONS:,} draws, each book shifted on its own" if count > 1 else "all shifts"
    sentences = {
        how_read(signature): True,
        f"In {f'each of {count} books' if count > 1 else 'one book'} we compared "
        f"{options['measure']} at the last scene of each chapter with that at the other scenes "
        "that end a paragraph, leaving out the story's own ending and scraps too short to read. "
        "The effect is the difference in means, standardised by the standard deviation of the "
        "book's other scenes. A two-sided permutation test shifted the endings circularly along "
        f"the compared scenes ({shifts}), which keeps autocorrelation and chapter lengths.": True,
        "The 95% interval inverts that test.": clusters == 1,
        "Books were averaged with equal weights, and 95% intervals and p-values come from a "
        f"Bayesian bootstrap of {clusters} clusters ({options['cluster'] or 'book'}) with "
        f"Student's t (seed {options['seed']}).": clusters > 1,
        f"Each {options['by']} was also tested alone and against the other books, with Holm's "
        "correction.": options["by"],
        f"To test sensitivity, the books were read again in scenes of "
        f"{' and '.join(map(str, sizes))} words.": sizes,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)
