"""Passages of a story: finding one, editing it, and choosing others like it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from suspense.errors import InputError
from suspense.story.prose import WORD, opening, tidy
from suspense.story.sentences import sentence_spans

_LETTERS = re.compile(r"[^\W_]+")
_QUOTES = '"“”'
_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:[-–:]\s*(\d{1,9})\s*)?")


class Span(NamedTuple):
    start: int
    end: int


class Passages:
    """The scenes' text, end to end, in which a passage is a `Span` of characters."""

    def __init__(self, scenes: pd.DataFrame) -> None:
        self.scenes = scenes
        self.text = "\n".join(scenes["text"])
        self.starts = np.array([0, *accumulate(len(text) + 1 for text in scenes["text"])])

    def quoted(self, quotation: str, option: str) -> Span:
        """The one place with these words, whatever their case, spacing and punctuation."""
        quotation = tidy(quotation)
        if not (words := _LETTERS.findall(quotation)):
            raise InputError(f"--{option} has no words. Quote the story.")
        pattern = r"(?<![^\W_])" + r"[\W_]+".join(words) + r"(?![^\W_])"
        found = list(islice(re.finditer(pattern, self.text, re.IGNORECASE), 2))
        if len(found) != 1:
            problem = "more than once. Quote more of it" if found else "nowhere. Copy it exactly"
            raise InputError(f"The story has “{opening(quotation)}” {problem} for --{option}.")
        start, end = found[0].span()
        # A whole sentence takes its quotation marks and full stop with it.
        sentences = self._sentences(self.scene_at(start), self.scene_at(end - 1) + 1)
        first = next(one.start for one in sentences if one.end > start)
        last = next(one.end for one in sentences if one.end >= end)
        if not _LETTERS.search(self.text[first:start] + self.text[end:last]):
            return Span(first, last)
        return Span(start, end)

    def numbered(self, numbers: str, option: str) -> Span:
        """Scenes such as "4" or "4-6", counted from 1, as reports count them."""
        found, count = _RANGE.fullmatch(numbers), len(self.scenes)
        if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= count:
            raise InputError(
                f"--{option} is {numbers!r}. Give a scene or a range, such as 4-6, from 1 to "
                f"{count}."
            )
        return self._scenes(int(found[1]) - 1, int(found[2] or found[1]) - 1)

    def scene_at(self, offset: int) -> int:
        return int(np.searchsorted(self.starts, offset, side="right")) - 1

    def words(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def edited(self, span: Span, replacement: str, scenes: int) -> pd.DataFrame:
        """The first `scenes` scenes after the edit. One that is left with no words is dropped."""
        first, last = self.scene_at(span.start), self.scene_at(span.end - 1)
        before = self.text[self.starts[first] : span.start] + replacement
        after = self.text[span.end : self.starts[last + 1] - 1]
        texts = [before + after] if first == last else [before, *[""] * (last - first - 1), after]
        table = self.scenes.iloc[:scenes].copy()
        table.loc[first:last, "text"] = [text.strip() for text in texts]
        emptied = [first + at for at, text in enumerate(texts) if not _LETTERS.search(text)]
        return table.drop(index=emptied)

    def others_like(self, span: Span, before_scene: int, count: int) -> list[Span]:
        """The nearest passages of about its length and of its kind: scenes, sentences or words."""
        whole = [self._scenes(scene, scene) for scene in range(before_scene)]
        for units in (whole, self._sentences(0, before_scene)):
            if span.start in {unit.start for unit in units} and span.end in {u.end for u in units}:
                break
        else:
            units = [Span(*word.span()) for word in WORD.finditer(self.text, 0, whole[-1].end)]
        earlier = _runs([unit for unit in units if unit.end <= span.start][::-1], span)
        later = _runs([unit for unit in units if unit.start >= span.end], span)
        near = [*islice(earlier, count), *islice(later, count)]
        return sorted(sorted(near, key=lambda other: abs(other.start - span.start))[:count])

    def _scenes(self, first: int, last: int) -> Span:
        return Span(int(self.starts[first]), int(self.starts[last + 1]) - 1)

    def _sentences(self, first: int, end: int) -> list[Span]:
        """Those of scenes `first` to `end`, without the space that follows each."""
        lines = re.compile(r".+").finditer(self.text, self.starts[first], self.starts[end])
        return [
            self._balanced(line.start() + start, line.start() + len(line[0][:stop].rstrip()))
            for line in lines
            for start, stop in sentence_spans(line[0])
        ]

    def _balanced(self, start: int, end: int) -> Span:
        """Without a quotation mark whose partner is in another sentence."""
        words = self.text[start:end]
        if sum(map(words.count, _QUOTES)) % 2 == 0 or len(words) < 3:
            return Span(start, end)
        return Span(start + (words[0] in _QUOTES), end - (words[-1] in _QUOTES))


def _runs(units: list[Span], like: Span) -> Iterator[Span]:
    """Neighbouring units joined into runs that do not overlap, each as long as `like` if it can."""
    wanted, run, length = like.end - like.start, None, 0
    for unit in units:
        size = unit.end - unit.start + 1
        if run and length + size / 2 > wanted:
            yield run
            run, length = None, 0
        run = Span(min(run.start, unit.start), max(run.end, unit.end)) if run else unit
        length += size
    if run and length > wanted / 2:
        yield run
