"""Cutting text into scenes and path windows, at the ends of sentences."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from suspense.story.parts import Chapter, Scene
from suspense.story.prose import WORD, count_words
from suspense.story.sentences import sentence_spans

# How far from its even place a cut may move to avoid each kind of stop, as a share of a scene.
_PARAGRAPH, _SENTENCE, _CLAUSE, _WORD = 0.0, 0.15, 0.3, 0.45
_SCRAP_SHARE = 0.25
_RUN_ON_SHARE = 1.5
_LONGEST_WHOLE_SENTENCE = 80


@dataclass
class _Stops:
    """The places where a text may be cut, from its start to its end."""

    offsets: list[int] = field(default_factory=lambda: [0])
    words: list[int] = field(default_factory=lambda: [0])  # before each stop
    costs: list[float] = field(default_factory=lambda: [_PARAGRAPH])

    def add(self, offset: int, words: int, cost: float) -> None:
        self.offsets.append(offset)
        self.words.append(self.words[-1] + words)
        self.costs.append(cost)


def cut_scenes(chapter: Chapter, index: int, size: int) -> Iterator[Scene]:
    """The chapter's scenes: near `size` words, and even between one scene break and the next."""
    firsts = [cue.first_word for cue in chapter.cues]
    read = 0
    for section in chapter.text.split("\n\n"):
        stops = _find_stops(section, size)
        for start, end in _even_cuts(stops, size):
            words = stops.words[end] - stops.words[start]
            cues = chapter.cues[bisect_right(firsts, read) - 1 : bisect_left(firsts, read + words)]
            read += words
            yield Scene(
                text=section[stops.offsets[start] : stops.offsets[end]].strip(),
                chapter=index,
                words=words,
                ends_paragraph=stops.costs[end] == _PARAGRAPH,
                scrap=words < _SCRAP_SHARE * size,
                start_time=cues[0].start if cues else None,
                end_time=max(cue.end for cue in cues) if cues else None,
            )


def cut_windows(text: str, size: int) -> list[str]:
    """Runs of `size` words extended to the sentence's end; a tail under half that is merged."""
    stops = _find_stops(text, size)
    last = len(stops.words) - 1
    windows, start = [], 0
    while start < last:
        end = min(bisect_left(stops.words, stops.words[start] + size), last)
        if stops.words[last] - stops.words[end] < size / 2:
            end = last
        windows.append(text[stops.offsets[start] : stops.offsets[end]].strip())
        start = end
    return windows


def _find_stops(text: str, size: int) -> _Stops:
    """Every sentence's end, and every word of a sentence too long to keep whole."""
    stops = _Stops()
    longest = max(_RUN_ON_SHARE * size, _LONGEST_WHOLE_SENTENCE)
    base = 0
    for paragraph in text.split("\n"):
        for start, end in sentence_spans(paragraph):
            words = count_words(paragraph[start:end])
            if words <= longest:
                stops.add(base + end, words, _SENTENCE)
                continue
            for word in WORD.finditer(paragraph, start, end):
                stops.add(base + word.end(), 1, _CLAUSE if word[0][-1] in ",;:—" else _WORD)
            stops.costs[-1] = _SENTENCE
        stops.costs[-1] = _PARAGRAPH
        base += len(paragraph) + 1
    return stops


def _even_cuts(stops: _Stops, size: int) -> Iterator[tuple[int, int]]:
    """Pairs of stops. Each cut aims at an even share of what is left, so errors do not pile up."""
    words, last = stops.words, len(stops.words) - 1
    start = 0
    for scenes in range(int(words[last] / size + 0.5), 1, -1):
        target = words[start] + (words[last] - words[start]) / scenes
        if start == last:
            return
        low = max(start + 1, bisect_left(words, target - size / 2) - 1)
        high = min(last, bisect_right(words, target + size / 2))
        _, end = min(
            (abs(words[stop] - target) + stops.costs[stop] * size, stop)
            for stop in range(low, high + 1)
        )
        yield start, end
        start = end
    if start < last:
        yield start, last
