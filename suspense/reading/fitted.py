"""The fitted reader: a frozen language model, and small heads fitted on labelled passages."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading.encoder import ENCODING, Encoded, Encoder
from suspense.reading.heads import Heads
from suspense.reading.language_model import LanguageModel, find_model
from suspense.reading.reading import Progress, Reading
from suspense.reading.spaces import StateSpace
from suspense.shipped import MODELS
from suspense.story import Story, require_english


@cache
def _default_heads() -> Heads:
    return Heads.load(MODELS)


def default_model(model_dir: StrPath | None = None) -> LanguageModel:
    return FittedReader.load(model_dir=model_dir).language_model


@dataclass(frozen=True)
class FittedReader:
    """Get one from `load`. Its language model is looked for only when a story is read."""

    heads: Heads
    space: StateSpace
    model_dir: StrPath | None = None
    device: str | None = None
    precision: str | None = None
    cache: bool = True

    @classmethod
    def load(
        cls,
        folder: StrPath | None = None,
        *,
        states: str | None = None,
        model_dir: StrPath | None = None,
        device: str | None = None,
        precision: str | None = None,
        cache: bool = True,
    ) -> FittedReader:
        """The reader saved in `folder`, or the default one. `states` names one of its spaces."""
        heads = _default_heads() if folder is None else Heads.load(folder)
        space = heads.spaces.get(states or next(iter(heads.spaces)))
        if space is None:
            raise InputError(
                f"This reader has no states called {states!r}; it has {', '.join(heads.spaces)}. "
                "For states of your own, fit a reader or name a model to prompt (--model)."
            )
        if folder is None:
            model_dir = model_dir or os.environ.get("SUSPENSE_MODEL_DIR")
        return cls(heads, space, model_dir, device, precision, cache)

    @property
    def signature(self) -> dict[str, Any]:
        return {
            "reader": "fitted",
            "model": self.heads.model["name"],
            "revision": self.heads.model["revision"],
            "heads": self.heads.digest,
            "encoding": ENCODING,
            "states": self.space.name,
        }

    @cached_property
    def language_model(self) -> LanguageModel:
        wanted = self.heads.model
        folder = self.model_dir or wanted.get("folder")
        if folder and not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on a long name)
            raise InputError(
                f"There is no folder {folder}. Name the one with {wanted['name']} in --model-dir."
            )
        model = find_model(folder or wanted["name"], wanted["revision"])
        if model.fingerprint != wanted["fingerprint"]:
            raise InputError(
                f"This reader was fitted on {wanted['name']}, and the weights in {model.name} "
                "are another model's. Name the right folder, or fit a reader for this model."
            )
        return model

    def read(self, story: Story, progress: Progress | None = None) -> Reading:
        (reading,) = self.read_many([story], progress)
        if isinstance(reading, InputError):
            raise reading
        return reading

    def read_many(
        self, stories: Sequence[Story], progress: Progress | None = None
    ) -> list[Reading | InputError]:
        """A story that is refused gives its error, and stops no other."""
        results: dict[int, Reading | InputError] = {}
        for index, story in enumerate(stories):
            try:
                if self.heads.english:
                    require_english(story)
            except InputError as error:
                results[index] = error
        if accepted := [index for index in range(len(stories)) if index not in results]:
            encoded = self.encoder.encode([stories[index].scenes for index in accepted], progress)
            results |= dict(zip(accepted, map(self._reading, encoded), strict=True))
        return [results[index] for index in range(len(stories))]

    @property
    def encoder(self) -> Encoder:
        return Encoder(self.language_model, self.heads, self.device, self.precision, self.cache)

    def _reading(self, encoded: Encoded) -> Reading:
        states, forecasts = self.heads.read(encoded.outputs, self.space.name)
        return Reading(
            self.space,
            states,
            forecasts,
            self.heads.weights[f"prior/{self.space.name}"].astype(float),
            self.signature,
            encoded.runtime,
            effects=self.heads.chances(encoded.outputs),
            columns=self.heads.chances(encoded.outputs, "column"),
        )
