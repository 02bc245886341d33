"""Cutting a story into episodes that end on its strongest cliffhangers."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import numpy as np

from suspense.arrays import FloatArray, IntArray
from suspense.errors import InputError
from suspense.manuscript.breaks import Break, Breaks
from suspense.manuscript.quotations import LENGTH, first_lines, last_lines
from suspense.manuscript.wording import counted, name_chapters
from suspense.norms import NO_NORMS, Norms, Rank, choose_norms, verdict
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.settings import Settings
from suspense.story import Story

# Unless told otherwise, an episode may differ from the mean length by this share.
LEEWAY = 0.25
MOST_EPISODES = 1000
_SCENE_ENDS_ONLY = "With this reader, only the paragraph breaks that end a scene were tried."


@dataclass(frozen=True)
class Episode:
    """It ends after `paragraph` of `chapter`, both from 0, on the lines in `quotation`."""

    words: int
    chapter: int
    paragraph: int
    place: str
    ends_chapter: bool
    opening: str
    quotation: str
    cliffhanger: float
    rank: Rank | None
    verdict: str | None
    text: str = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "text"}
        return fields | {"rank": self.rank and self.rank.to_dict()}


@dataclass(frozen=True)
class Cutting:
    """`cliffhanger` is the mean at the cuts, which leaves out the story's own end."""

    episodes: tuple[Episode, ...]
    cliffhanger: float
    rank: Rank | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "cliffhanger": self.cliffhanger,
            "rank": self.rank and self.rank.to_dict(),
            "episodes": [episode.to_dict() for episode in self.episodes],
        }


@dataclass(frozen=True)
class Cuts:
    """Get them from `find_cuts`. `breaks` counts the places that were tried."""

    title: str
    signature: dict[str, Any]
    min_words: int
    max_words: int
    breaks: int
    best: Cutting
    even: Cutting
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        cuttings = {"best": self.best.to_dict(), "even": self.even.to_dict()}
        return {"format": 1, **vars(self), **cuttings}


def find_cuts(
    story: Story,
    settings: Settings | None = None,
    *,
    episodes: int | None = None,
    words: int | None = None,
    min_words: int | None = None,
    max_words: int | None = None,
    genre: str | None = None,
    norms: Norms | StrPath | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Cuts:
    """Give the number of `episodes`, or the `words` that one should have."""
    settings = Settings.of(settings, options)
    count = _episode_count(story.words, episodes, words)
    mean = story.words / count
    least = math.floor(mean * (1 - LEEWAY)) if min_words is None else min_words
    most = math.ceil(mean * (1 + LEEWAY)) if max_words is None else max_words
    breaks = Breaks(story, settings)
    signature = settings.signature(breaks.story)
    chosen = choose_norms(signature, norms, genre)
    places = list(breaks.candidates)
    ends = np.array([place.words for place in places])

    even = best_path(ends, count, least, most, lambda cut: -np.abs(ends - (cut + 1) * mean))
    if even is None:
        raise InputError(
            f"{story.title or 'The story'} has {counted(story.words, 'word')}, and its paragraph "
            f"breaks cannot part them into {count:,} episodes of {least:,} to {most:,}. "
            "Ask for another number, or widen --min-words and --max-words."
        )
    scores = breaks.scores(progress)
    best = best_path(ends, count, least, most, lambda _: scores) or even
    notes = {NO_NORMS: chosen is None, _SCENE_ENDS_ONLY: not breaks.everywhere}
    return Cuts(
        title=story.title,
        signature=signature,
        min_words=least,
        max_words=most,
        breaks=len(places) - 1,
        best=_cutting(story, {places[at]: scores[at] for at in best}, chosen),
        even=_cutting(story, {places[at]: scores[at] for at in even}, chosen),
        notes=tuple(note for note, holds in notes.items() if holds),
    )


def best_path(
    ends: IntArray, count: int, least: int, most: int, score: Callable[[int], FloatArray]
) -> list[int] | None:
    """The `count` places, ending with the last, whose scores sum highest within the limits.

    `ends` holds the words before each place, and `score(k)` each place's worth as cut k.
    """
    starts = np.concatenate([[0], ends])
    # An episode that ends at `ends[i]` can start at any of `starts[low[i]:high[i]]`.
    low = np.searchsorted(starts, ends - most, "left")
    high = np.searchsorted(starts, ends - max(least, 1), "right")
    totals = np.full((count + 1, len(starts)), -np.inf, np.float32)
    totals[0, 0] = 0
    for cut in range(count):
        before = np.maximum.reduceat(totals[cut], np.column_stack([low, high]).ravel())[::2]
        totals[cut + 1, 1:] = np.where(low < high, before + score(cut), -np.inf)
    if totals[count, -1] == -np.inf:
        return None
    path = [len(ends) - 1]
    for cut in range(count - 1, 0, -1):
        first, end = low[path[-1]], high[path[-1]]
        path.append(int(first + totals[cut, first:end].argmax()) - 1)
    return path[::-1]


def _episode_count(total: int, episodes: int | None, words: int | None) -> int:
    if (episodes is None) == (words is None):
        raise InputError("Give either --episodes, for how many, or --words, for how long each is.")
    if words is not None and words < 1:
        raise InputError(f"An episode needs at least 1 word, not {words}. Raise --words.")
    count = round(total / words) if words else episodes or 0
    if not 2 <= count <= MOST_EPISODES:
        asked = f"episodes of {words:,} words would make {count:,}" if words else f"not {count:,}"
        raise InputError(f"A story can be cut into 2 to {MOST_EPISODES:,} episodes; {asked}.")
    return count


def _cutting(story: Story, scored: Mapping[Break, float], norms: Norms | None) -> Cutting:
    chapters, cuts, values = story.chapters, list(scored), list(map(float, scored.values()))
    names = name_chapters([each.title for each in chapters], [each.part for each in chapters])
    episodes = []
    for start, cut, value in zip([Break(0, 0, 0, 0), *cuts], cuts, values, strict=False):
        texts = [chapter.text for chapter in chapters[start.chapter : cut.chapter + 1]]
        texts[-1] = texts[-1][: cut.offset]
        texts[0] = texts[0][start.offset :]
        text = "\n\n".join(texts).strip()
        rank = norms.ending(value) if norms else None
        episodes.append(
            Episode(
                words=cut.words - start.words,
                chapter=cut.chapter,
                paragraph=cut.paragraph,
                place=names[cut.chapter],
                ends_chapter=cut.offset == len(chapters[cut.chapter].text),
                opening=first_lines(text[: 2 * LENGTH]),
                quotation=last_lines(text[-2 * LENGTH :]),
                cliffhanger=value,
                rank=rank,
                verdict=verdict(rank.percentile) if rank else None,
                text=text,
            )
        )
    mean = fmean(values[:-1])
    return Cutting(tuple(episodes), mean, norms.ending(mean) if norms else None)
