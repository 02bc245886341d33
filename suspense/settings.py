"""The choices that an analysis is made with."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from suspense.errors import InputError
from suspense.reading import Reader
from suspense.reading.embedder import Embedder, InputEmbedder, load_embedder
from suspense.reading.fitted import FittedReader, default_model
from suspense.story import SCENE_WORDS, WINDOW_WORDS, Story

# Raise this whenever the same reading would give other measures.
SCORING = 1


@dataclass(frozen=True)
class Settings:
    """Every keyword of `analyze`.

    `reader` is a fitted reader's folder or any `Reader`; `states`, `model_dir`, `device`,
    `precision` and `cache` apply to fitted readers. Without `scene_words`, a story keeps its scenes.
    """

    states: str | None = None
    reader: Reader | str | os.PathLike[str] | None = None
    model_dir: str | os.PathLike[str] | None = None
    embedder: Embedder | str | os.PathLike[str] | None = None
    scene_words: int | None = None
    window_words: int = WINDOW_WORDS
    pivot: str = "jsd"
    device: str | None = None
    precision: str | None = None
    cache: bool = True

    def __post_init__(self) -> None:
        if self.pivot not in ("jsd", "kl"):
            raise InputError(f"There is no pivot called {self.pivot!r}. Use 'jsd' or 'kl'.")
        for name, words in (("scene", self.scene_words), ("window", self.window_words)):
            if words is not None and words < 1:
                raise InputError(f"A {name} needs at least 1 word. Raise --{name}-words.")

    @cached_property
    def loaded_reader(self) -> Reader:
        if self.reader is not None and not isinstance(self.reader, str | os.PathLike):
            return self.reader
        return FittedReader.load(
            self.reader,
            states=self.states,
            model_dir=self.model_dir,
            device=self.device,
            precision=self.precision,
            cache=self.cache,
        )

    @cached_property
    def loaded_embedder(self) -> Embedder:
        if self.embedder is None:
            model = getattr(self.loaded_reader, "language_model", None)
            return InputEmbedder(model or default_model(self.model_dir))
        if isinstance(self.embedder, str | os.PathLike):
            return load_embedder(self.embedder, self.device)
        return self.embedder

    def cut(self, story: Story) -> Story:
        return story if self.scene_words is None else story.recut(self.scene_words)

    def signature(self, story: Story | None = None) -> dict[str, Any]:
        """What makes numbers comparable: for this story, or for any read from text or a file."""
        return {
            **self.loaded_reader.signature,
            "scene_words": self.scene_words or (story.scene_words if story else SCENE_WORDS),
            "window_words": self.window_words,
            "embedder": self.loaded_embedder.signature,
            "pivot": self.pivot,
            "scoring": SCORING,
        }
