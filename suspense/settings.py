"""The choices that an analysis is made with."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from suspense.errors import InputError
from suspense.extras import measure_names
from suspense.reading import Reader
from suspense.reading.embedder import Embedder, InputEmbedder, load_embedder
from suspense.reading.fitted import FittedReader, default_model
from suspense.reading.hashed_words import HashedWords
from suspense.reading.prompted.backend import Backend
from suspense.reading.prompted.connection import TIMEOUT, Connection
from suspense.reading.prompted.local import LocalModel
from suspense.reading.prompted.reader import PromptedReader
from suspense.reading.prompted.rollouts import Rollouts
from suspense.story import SCENE_WORDS, WINDOW_WORDS, Story

# Raise this whenever the same reading would give other measures.
SCORING = 1


@dataclass(frozen=True)
class Settings:
    """Every keyword of `analyze`.

    `reader` is a fitted reader's folder or any `Reader`; `states`, `model_dir`, `device`,
    `precision` and `cache` apply to fitted readers. `model` or `endpoint` prompts a model instead,
    and `states` may then be a TOML file. Without `scene_words`, a story keeps its scenes.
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
    model: str | os.PathLike[str] | None = None
    endpoint: str | None = None
    timeout: float = TIMEOUT
    rollouts: int = 0
    rollout_scenes: str = "endings"
    rollout_seed: int = 0
    measures: str | Sequence[str] = ()
    novelty_scenes: int = 5

    def __post_init__(self) -> None:
        if self.pivot not in ("jsd", "kl"):
            raise InputError(f"There is no pivot called {self.pivot!r}. Use 'jsd' or 'kl'.")
        for name, words in (("scene", self.scene_words), ("window", self.window_words)):
            if words is not None and words < 1:
                raise InputError(f"A {name} needs at least 1 word. Raise --{name}-words.")
        if self.prompts and (self.reader or self.model_dir):
            raise InputError(
                "--model and --endpoint prompt a model, and --reader and --model-dir are for a "
                "fitted reader. Use one kind; --model takes a folder too."
            )
        if self.endpoint is not None:
            Connection(self.endpoint, self.timeout)
        if not self.sampling and (self.rollout_scenes, self.rollout_seed) != ("endings", 0):
            raise InputError("--rollout-scenes and --rollout-seed need --rollouts.")
        if self.novelty_scenes < 1:
            raise InputError("Novelty needs at least 1 scene to look back on.")
        object.__setattr__(self, "measures", measure_names(self.measures))

    @classmethod
    def of(cls, given: Settings | None, options: Mapping[str, Any]) -> Settings:
        """A call's settings. With no `options`, `given` is kept, and so is what it has loaded."""
        return given if given and not options else replace(given or cls(), **options)

    @property
    def prompts(self) -> bool:
        return self.model is not None or self.endpoint is not None

    @property
    def sampling(self) -> Rollouts | None:
        if not self.rollouts:
            return None
        return Rollouts(self.rollouts, self.rollout_scenes, self.rollout_seed)

    @cached_property
    def whole_model(self) -> Backend:
        """The reader's language model with all its layers, to write futures or be surprised."""
        reader = self.loaded_reader
        if isinstance(reader, PromptedReader):
            return reader.backend
        model = getattr(reader, "language_model", None) or default_model(self.model_dir)
        return LocalModel(model, self.device, self.precision)

    @cached_property
    def loaded_reader(self) -> Reader:
        if self.reader is not None and not isinstance(self.reader, str | os.PathLike):
            return self.reader
        if self.prompts:
            return PromptedReader.load(
                self.model,
                endpoint=self.endpoint,
                states=self.states,
                timeout=self.timeout,
                device=self.device,
                precision=self.precision,
                cache=self.cache,
            )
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
            if model is None and isinstance(self.loaded_reader, PromptedReader):
                return HashedWords()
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
            **({"rollouts": self.sampling.signature} if self.sampling else {}),
        }

    def extras(self) -> dict[str, Any]:
        """What else a stored result depends on, though it bears on no comparison."""
        asked = {"measures": list(self.measures), "rollout_seed": self.rollout_seed}
        asked["novelty_scenes"] = self.novelty_scenes * ("novelty" in self.measures)
        return {name: value for name, value in asked.items() if value}
