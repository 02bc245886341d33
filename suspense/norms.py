"""Norms: where a figure stands among reference books. Building them is in `manuscript`."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.output import StrPath, write_text
from suspense.shipped import MODELS
from suspense.stored import stored

if TYPE_CHECKING:
    from suspense.analysis import Analysis

FORMAT = 1
SHIPPED = MODELS / "norms"
EVERY_GENRE = ""
# One for each fifth of the reference's chapter endings.
VERDICTS = ("closed", "mostly closed", "in between", "mostly open", "open")
NO_NORMS = (
    "No norms match these settings, so there are no percentiles or verdicts. "
    "`suspense norms build` makes norms from your own books."
)
# A larger sample is kept as this many quantiles, half a percent apart.
_QUANTILES = 200
# Among fewer than this, a percentage would claim a precision that is not there.
_ENOUGH_FOR_PERCENT = 20
_FEWEST_BOOKS = 2
# A reference book stands in for lengths up to this multiple of its own.
_LIKE_LENGTH = 1.05


@dataclass(frozen=True)
class Rank:
    """`percentile` runs from 0 to 100, among `count` of `among`. `str` gives it in words."""

    percentile: float
    among: str
    count: int

    def __str__(self) -> str:
        if self.count < _ENOUGH_FOR_PERCENT:
            below = int(self.percentile / 100 * self.count + 1e-6)
            if below == 0:
                return f"higher than none of {self.count} {self.among}"
            return f"higher than {below} of {self.count} {self.among}"
        if self.percentile < 1:
            return f"lower than 99% of {self.among}"
        return f"higher than {min(int(self.percentile), 99)}% of {self.among}"

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "phrase": str(self)}


@dataclass(frozen=True)
class Sample:
    """`count` values, as sorted `points` that each stand for an equal share of them."""

    count: int
    points: tuple[float, ...]

    @classmethod
    def of(cls, values: ArrayLike) -> Sample:
        known = np.asarray(values, dtype=float)
        points = known = np.sort(known[np.isfinite(known)])
        if len(known) > _QUANTILES:
            points = np.quantile(known, (np.arange(_QUANTILES) + 0.5) / _QUANTILES)
        return cls(len(known), rounded(points))

    def percentiles(self, values: ArrayLike) -> FloatArray:
        """The share of the sample under each value, ties counting half. NaN stays NaN."""
        given = np.asarray(values, dtype=float)
        below = sum(np.searchsorted(self.points, given, side) for side in ("left", "right"))
        shares = 50 * below / max(len(self.points), 1)
        return np.where(np.isnan(given) | (not self.points), np.nan, shares)


@dataclass(frozen=True)
class Book:
    """`means` holds the measures that do not depend on length.

    `growth` holds each of the others as (lengths, values), for ever longer stretches around the
    book's middle, up to the whole. Lengths are in scenes, or for the path in windows.
    """

    title: str
    genre: str
    words: int
    means: Mapping[str, float]
    growth: Mapping[str, tuple[Sequence[float], Sequence[float]]] = field(repr=False)

    def value(self, measure: str, length: int) -> float:
        if measure not in self.growth:
            return self.means.get(measure, math.nan)
        lengths, values = self.growth[measure]
        if not lengths[0] <= length <= lengths[-1] * _LIKE_LENGTH:
            return math.nan
        return float(np.interp(math.log(length), np.log(lengths), values))


@dataclass(frozen=True)
class Norms:
    """Get them from `load`, `choose_norms` or `build_norms`.

    `samples` is by genre, then by "scenes" or "endings", then by measure. `noise` is how far
    each of a chapter's measures moves when its scene boundaries merely shift.
    """

    name: str
    signature: Mapping[str, Any]
    books: tuple[Book, ...] = field(repr=False)
    samples: Mapping[str, Mapping[str, Mapping[str, Sample]]] = field(repr=False)
    noise: Mapping[str, float] = field(default_factory=dict, repr=False)
    genre: str = EVERY_GENRE

    @property
    def genres(self) -> list[str]:
        return sorted(set(self.samples) - {EVERY_GENRE})

    @property
    def reference(self) -> list[Book]:
        """The books of the chosen genre."""
        return [book for book in self.books if self.genre in (EVERY_GENRE, book.genre)]

    @property
    def description(self) -> str:
        """What the reference is, such as "68 novels, mostly from before 1930"."""
        whole = f"{len(self.books)} {self.name}"
        return (
            f"the {len(self.reference)} {self.genre} books among {whole}" if self.genre else whole
        )

    def of_genre(self, genre: str) -> Norms:
        """ "Thriller" and "adventure" both name "thriller/adventure"."""
        wanted = _letters(genre)
        for known in self.genres:
            if wanted in map(_letters, (known, *known.split("/"))):
                return replace(self, genre=known)
        choices = f"Choose from: {', '.join(self.genres)}." if self.genres else "They have none."
        raise InputError(f"The norms have no genre called {genre!r}. {choices}")

    def percentiles(self, level: str, measure: str, values: ArrayLike) -> FloatArray:
        """Of values among the reference's "scenes" or "endings"."""
        return self.sample(level, measure).percentiles(values)

    def value_at(self, level: str, measure: str, percentile: float) -> float:
        """The inverse of `percentiles`, for drawing the reference on a chart."""
        points = self.sample(level, measure).points
        return float(np.percentile(points, percentile, method="hazen")) if points else math.nan

    def scene(self, measure: str, value: float) -> Rank | None:
        return self._rank(self.sample("scenes", measure), value, "scenes")

    def ending(self, value: float, measure: str = "cliffhanger") -> Rank | None:
        return self._rank(self.sample("endings", measure), value, "chapter endings")

    def book(self, measure: str, value: float, length: int) -> Rank | None:
        """None where too few reference books reach `length`, which is in scenes or windows."""
        books = self.reference
        sample = Sample.of([book.value(measure, length) for book in books])
        grows = any(measure in book.growth for book in books)
        among = "books at this length" if grows else "books"
        return self._rank(sample, value, among) if sample.count >= _FEWEST_BOOKS else None

    def to_dict(self) -> dict[str, Any]:
        """Of every genre."""
        return {"format": FORMAT} | {k: v for k, v in asdict(self).items() if k != "genre"}

    def save(self, path: StrPath) -> None:
        """They hold the books' titles and figures, and none of their text."""
        write_text(path, json.dumps(self.to_dict(), separators=(",", ":"), allow_nan=False) + "\n")

    @classmethod
    def load(cls, path: StrPath) -> Norms:
        with stored(Path(path), "a file of norms", FORMAT) as saved:
            samples = {
                genre: {
                    level: {name: _sample(**kept) for name, kept in levels[level].items()}
                    for level in ("scenes", "endings")
                }
                for genre, levels in {EVERY_GENRE: {}, **saved["samples"]}.items()
            }
            noise = {measure: float(size) for measure, size in saved["noise"].items()}
            books = tuple(_book(**book) for book in saved["books"])
            if not books:
                raise ValueError("no books")
            return cls(str(saved["name"]), dict(saved["signature"]), books, samples, noise)

    def sample(self, level: str, measure: str) -> Sample:
        return self.samples[self.genre][level].get(measure, Sample(0, ()))

    def _rank(self, sample: Sample, value: float, among: str) -> Rank | None:
        percentile = float(sample.percentiles(value))
        if math.isnan(percentile):
            return None
        return Rank(percentile, f"{self.genre} {among}".strip(), sample.count)


def choose_norms(
    signature: Mapping[str, Any], norms: Norms | StrPath | None = None, genre: str | None = None
) -> Norms | None:
    """The given norms, or the shipped ones. Asking for any that do not match is an error."""
    if norms is None:
        chosen = shipped_norms().get(str(signature.get("states")), shipped_norms().get("plot"))
        if chosen is None or (genre is None and chosen.signature != signature):
            return None
    else:
        chosen = norms if isinstance(norms, Norms) else Norms.load(norms)
    if difference := signature_difference(chosen.signature, signature):
        raise InputError(
            f"The norms were made with other settings than this analysis ({difference}). "
            "Use the same settings, or make norms for these with `suspense norms build`."
        )
    return chosen if genre is None else chosen.of_genre(genre)


@cache
def shipped_norms() -> dict[str, Norms]:
    """By the name of their state space."""
    return {path.stem: Norms.load(path) for path in sorted(SHIPPED.glob("*.json"))}


def signature_difference(first: Mapping[str, Any], second: Mapping[str, Any]) -> str:
    """Such as "scene_words 120 against 80". Empty if they match."""
    return "; ".join(
        f"{key} {first.get(key, 'none')} against {second.get(key, 'none')}"
        for key in {**first, **second}
        if first.get(key, ...) != second.get(key, ...)
    )


def verdict(percentile: float) -> str | None:
    if math.isnan(percentile):
        return None
    return VERDICTS[min(int(percentile / 100 * len(VERDICTS)), len(VERDICTS) - 1)]


def with_verdicts(analysis: Analysis, norms: Norms | None) -> Analysis:
    """The analysis with each cliffhanger's percentile and verdict, which need norms."""
    chapters, notes = analysis.chapters, [note for note in analysis.notes if note != NO_NORMS]
    percentiles: FloatArray = np.full(len(chapters), np.nan)
    if norms is not None:
        percentiles = norms.percentiles("endings", "cliffhanger", chapters["cliffhanger"])
    chapters = chapters.assign(
        cliffhanger_percentile=percentiles, verdict=[verdict(each) for each in percentiles]
    )
    return replace(analysis, chapters=chapters, notes=(*notes, *([] if norms else [NO_NORMS])))


def rounded(values: ArrayLike) -> tuple[float, ...]:
    """To five figures, which keeps a file of norms small."""
    return tuple(float(f"{value:.5g}") for value in np.asarray(values, dtype=float))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()).removesuffix("s")


def _sample(count: int, points: Sequence[float]) -> Sample:
    return Sample(int(count), tuple(sorted(map(float, points))))


def _book(
    title: str, genre: str, words: int, means: dict[str, float], growth: dict[str, Any]
) -> Book:
    curves = {}
    for measure, curve in growth.items():
        lengths, values = np.array(curve, dtype=float).reshape(2, -1).tolist()
        if min(lengths) < 1:
            raise ValueError("a length under 1")
        curves[measure] = (tuple(lengths), tuple(values))
    return Book(str(title), str(genre), int(words), {k: float(v) for k, v in means.items()}, curves)
