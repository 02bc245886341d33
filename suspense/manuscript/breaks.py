"""The paragraph breaks where an episode could end, and the cliffhanger that each would give."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from suspense.arrays import FloatArray
from suspense.measures import information
from suspense.reading import Progress
from suspense.reading.fitted import FittedReader
from suspense.reading.spans import Span, encode_spans
from suspense.settings import Settings
from suspense.story import SCENE_WORDS, Chapter, Story, require_english
from suspense.story.prose import WORD, count_words
from suspense.story.scenes import cut_scenes

# A paragraph that ends so leads into the next, as "He said:" does.
_LEADS_ON = (":", ",", ";")


@dataclass(frozen=True)
class Break:
    """After `paragraph` of `chapter`, both from 0; at `offset` in it, `words` into the story."""

    chapter: int
    paragraph: int
    offset: int
    words: int


class Breaks:
    """A fitted reader can score any paragraph's end; another, only those that end its scenes."""

    def __init__(self, story: Story, settings: Settings) -> None:
        self.story = story = story.recut(settings.scene_words or story.scene_words or SCENE_WORDS)
        self._reader = settings.loaded_reader
        self._size = story.scene_words or SCENE_WORDS
        self._scenes = list(_scene_spans(story))
        self._scene_ends = [(span.chapter, span.end) for span in self._scenes]
        self.everywhere = isinstance(self._reader, FittedReader)

    @cached_property
    def candidates(self) -> dict[Break, Span]:
        """Each with the scene that would end there. The story's end is the last."""
        found = {}
        for each in _paragraph_ends(self.story.chapters):
            text = self.story.chapters[each.chapter].text
            scene = self._scene_at(each.chapter, each.offset)
            own = self._scenes[scene]
            if each.offset == len(text):
                found[each] = self._scenes[self._last_usable(scene)]
            elif text[each.offset - 1] in _LEADS_ON:
                continue
            elif own.end == each.offset and not self.story.scenes[scene].scrap:
                found[each] = own
            elif self.everywhere and (span := self._scene_before(each)):
                found[each] = span
        return found

    def scores(self, progress: Progress | None = None) -> FloatArray:
        """Suspense at each candidate, after its scene and the story before that."""
        reader, spans = self._reader, list(self.candidates.values())
        slots = np.array([self._scene_at(span.chapter, span.end) for span in spans])
        if not isinstance(reader, FittedReader):
            return information.suspense(reader.read(self.story, progress).forecasts[slots])
        if reader.heads.english:
            require_english(self.story)
        texts = [chapter.text for chapter in self.story.chapters]
        outputs = encode_spans(reader.encoder, texts, [*spans, *self._scenes], progress)
        # The forecast remembers earlier scenes, so each span takes the place of the scene that it
        # ends in. One span in every scene is tried at once, in as many rounds as that needs.
        values, waiting = np.empty(len(spans)), np.arange(len(spans))
        while len(waiting):
            now = waiting[np.unique(slots[waiting], return_index=True)[1]]
            scenes = outputs[len(spans) :].copy()
            scenes[slots[now]] = outputs[now]
            _, forecasts = reader.heads.read(scenes, reader.space.name)
            values[now] = information.suspense(forecasts[slots[now]])
            waiting = np.setdiff1d(waiting, now)
        return values

    def _scene_at(self, chapter: int, offset: int) -> int:
        return bisect_left(self._scene_ends, (chapter, offset))

    def _last_usable(self, scene: int) -> int:
        scenes = self.story.scenes
        for index in range(scene, -1, -1):
            if scenes[index].chapter != scenes[scene].chapter:
                break
            if not scenes[index].scrap:
                return index
        return scene

    def _lead_in(self, cut: Break) -> int:
        """Two scenes' length back: from there, the last scene is cut as a chapter's would be."""
        earlier = self._scenes[max(self._scene_at(cut.chapter, cut.offset) - 3, 0)]
        start = earlier.start if earlier.chapter == cut.chapter else 0
        words = list(WORD.finditer(self.story.chapters[cut.chapter].text, start, cut.offset))
        return words[-2 * self._size].start() if len(words) > 2.5 * self._size else start

    def _scene_before(self, cut: Break) -> Span | None:
        """The chapter's last scene if it stopped at the cut, unless that would be a scrap."""
        text = self.story.chapters[cut.chapter].text[self._lead_in(cut) : cut.offset]
        text = text.rpartition("\n\n")[2]
        *_, last = cut_scenes(Chapter("", text.lstrip()), 0, self._size)
        return None if last.scrap else Span(cut.chapter, cut.offset - len(last.text), cut.offset)


def _paragraph_ends(chapters: Sequence[Chapter]) -> Iterator[Break]:
    words = 0
    for index, chapter in enumerate(chapters):
        paragraphs = list(re.finditer(r"\S(?:[^\n]*\S)?", chapter.text))
        totals = list(accumulate((count_words(each[0]) for each in paragraphs), initial=words))
        for number, paragraph in enumerate(paragraphs):
            yield Break(index, number, paragraph.end(), totals[number + 1])
        words = totals[-1]


def _scene_spans(story: Story) -> Iterator[Span]:
    last = Span(0, 0, 0)
    for scene in story.scenes:
        after = last.end if last.chapter == scene.chapter else 0
        start = story.chapters[scene.chapter].text.index(scene.text, after)
        yield (last := Span(scene.chapter, start, start + len(scene.text)))
