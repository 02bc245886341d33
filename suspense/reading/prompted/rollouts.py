"""Sampled futures: a model writes what might come next, and the reader reads each one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from suspense.errors import InputError
from suspense.measures.futures import Futures
from suspense.reading.cache import cache_key
from suspense.reading.prompted.backend import Backend, StoryRefusedError
from suspense.reading.prompted.stretches import running_texts, tail
from suspense.reading.reading import Progress, Reader, Reading
from suspense.story import Scene, Story, split_sentences
from suspense.story.prose import count_words, visible

MOST_FUTURES = 256
FUTURE_TOKENS = 128  # a little under a scene of the usual size
CONTEXT_TOKENS = 384
_DRAWS = 3  # of one future; a server may end its text at once
_COLUMNS = ("ely_suspense", "ely_suspense_error", "suspense_error")
_NUMBERS = re.compile(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?")


@dataclass(frozen=True)
class Rollouts:
    """`at` is "endings", "all", or scenes counted from 1, such as "4,10-12"."""

    count: int
    at: str = "endings"
    seed: int = 0

    def __post_init__(self) -> None:
        if not 2 <= self.count <= MOST_FUTURES:
            raise InputError(
                f"--rollouts takes 2 to {MOST_FUTURES} futures; one has no sampling error."
            )
        if self.at not in ("endings", "all") and not self._spans():
            raise InputError(
                f"--rollout-scenes is {self.at!r}. "
                "Use endings, all, or scenes counted from 1, such as 4,10-12."
            )

    @property
    def signature(self) -> dict[str, Any]:
        """Another seed is another sample of the same thing, so it stays out."""
        return {"futures": self.count, "at": self.at, "tokens": FUTURE_TOKENS}

    def chosen(self, scenes: Sequence[Scene]) -> list[int]:
        if self.at == "all":
            return list(range(len(scenes)))
        if self.at == "endings":
            return list(
                {s.chapter: index for index, s in enumerate(scenes) if not s.scrap}.values()
            )
        if (last := max(span.stop for span in self._spans())) > len(scenes):
            raise StoryRefusedError(
                f"--rollout-scenes names scene {last}; the story has {len(scenes)}."
            )
        return sorted({index for span in self._spans() for index in span})

    def apply(
        self,
        story: Story,
        reading: Reading,
        reader: Reader,
        writer: Backend,
        progress: Progress | None = None,
    ) -> Reading:
        """The reading with each chosen scene's forecast replaced by the mean of its futures."""
        chosen = self.chosen(story.scenes)
        forecasts = reading.forecasts.copy()
        columns = {name: np.full(len(forecasts), np.nan) for name in _COLUMNS}
        shown = []

        def named(values: np.ndarray) -> dict[str, float]:
            return dict(zip(reading.space.states, values.tolist(), strict=True))

        texts = self._write(story.scenes, chosen, writer, progress)
        states = self._read(story, chosen, texts, reader, progress)
        for place, index in enumerate(chosen):
            own = slice(place * self.count, (place + 1) * self.count)
            futures = Futures(reading.states[index], states[own])
            forecasts[index] = futures.forecast
            for name in _COLUMNS:
                columns[name][index] = getattr(futures, name)
            pairs = zip(texts[own], states[own], strict=True)
            shown.append(
                {
                    "scene": index,
                    "forecast": named(futures.forecast),
                    "forecast_error": named(futures.forecast_error),
                    "reader_forecast": named(reading.forecasts[index]),
                    "futures": [{"text": text, "state": named(state)} for text, state in pairs],
                }
            )
        note = (
            f"At {len(chosen)} of {len(forecasts)} scenes, the forecast is the mean of "
            f"{self.count} futures written by {writer.signature['model']}. Only those have Ely's "
            "suspense, and their suspense does not compare with that of other scenes."
        )
        return replace(
            reading,
            forecasts=forecasts,
            runtime={**reading.runtime, "seed": self.seed},
            notes=(*reading.notes, note),
            columns={**reading.columns, **columns},
            details={**reading.details, "futures": shown},
        )

    def _write(
        self, scenes: Sequence[Scene], chosen: list[int], writer: Backend, progress: Progress | None
    ) -> list[str]:
        texts, chapters = running_texts(scenes), [scene.chapter for scene in scenes]
        firsts = np.searchsorted(chapters, chapters)
        room = min(CONTEXT_TOKENS, max(8, writer.context_length - FUTURE_TOKENS - 1))
        before = ("".join(texts[max(firsts[index], index - room) : index + 1]) for index in chosen)
        tails = [tail(text, writer.length, room).lstrip() for text in before]
        contexts = [context for context in tails for _ in range(self.count)]
        futures: dict[int, str] = {}
        for draw in range(_DRAWS):
            wanted = [index for index in range(len(contexts)) if index not in futures]
            keys = [cache_key(repr((self.seed, i % self.count, draw, contexts[i]))) for i in wanted]
            seeds = [int.from_bytes(key[:4]) >> 1 for key in keys]
            written = writer.write([contexts[index] for index in wanted], seeds, FUTURE_TOKENS)
            for index, text in zip(wanted, written, strict=True):
                if count_words(text := _whole_sentences(text)):
                    futures[index] = text
                if progress:
                    progress(len(futures), len(contexts))
        if len(futures) < len(contexts):
            raise StoryRefusedError(
                f"{writer.signature['model']} wrote an empty future {_DRAWS} times running. "
                "Use another model, or other scenes (--rollout-scenes)."
            )
        return [futures[index] for index in range(len(contexts))]

    def _read(
        self,
        story: Story,
        chosen: list[int],
        futures: list[str],
        reader: Reader,
        progress: Progress | None,
    ) -> np.ndarray:
        """Each future is read after the scene that it follows, as a chapter of its own."""
        if not futures:
            return np.empty(0)
        leads = [story.scenes[index].text for index in chosen for _ in range(self.count)]
        texts = [text for pair in zip(leads, futures, strict=True) for text in pair]
        chapters = [index // 2 for index in range(len(texts))]
        imagined = Story.from_scenes(texts, chapters=chapters, title=story.title)
        return reader.read(imagined, progress).states[1::2]

    def _spans(self) -> list[range]:
        found = [_NUMBERS.fullmatch(part) for part in str(self.at).split(",")]
        spans = [range(int(f[1]) - 1, int(f[2] or f[1])) if f else range(0) for f in found]
        return spans if all(span and span.start >= 0 for span in spans) else []


def _whole_sentences(text: str) -> str:
    """Without the sentence that the token limit cut short, unless that is most of it."""
    text = " ".join(visible(text).split())
    whole = " ".join(split_sentences(text)[:-1])
    return whole if len(whole) > len(text) / 2 else text
