"""The prompted reader: a language model's own odds for the states' words. It needs no labels."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading.blocks import as_read
from suspense.reading.cache import Cache, cache_key
from suspense.reading.language_model import LanguageModel, find_model
from suspense.reading.prompted.backend import Backend, StoryRefusedError
from suspense.reading.prompted.connection import TIMEOUT, Connection
from suspense.reading.prompted.local import LocalModel
from suspense.reading.prompted.prompt import BLANKS, Prompt
from suspense.reading.prompted.server import TOP_TOKENS, ServedModel
from suspense.reading.prompted.stretches import STRETCH_TOKENS, Stretch, plan_stretches
from suspense.reading.reading import Progress, Reading
from suspense.reading.spaces import StateSpace, load_space
from suspense.story import Story

_LEAST_ROOM = 64  # tokens of story beside the prompt


@dataclass(frozen=True)
class PromptedReader:
    """Get one from `load`. It reads any language that its model does."""

    backend: Backend
    space: StateSpace
    cache: bool = True

    @classmethod
    def load(
        cls,
        model: StrPath | None = None,
        *,
        endpoint: str | None = None,
        states: StateSpace | StrPath | None = None,
        timeout: float = TIMEOUT,
        device: str | None = None,
        precision: str | None = None,
        cache: bool = True,
    ) -> PromptedReader:
        """`model` is on the hub or in a folder or, given an `endpoint`, on that server."""
        space = states if isinstance(states, StateSpace) else load_space(states or "plot")
        if endpoint is not None:
            served = ServedModel(Connection(endpoint, timeout), str(model) if model else None)
            return cls(served, space, cache)
        if not model:
            raise InputError("Name a model to prompt (--model), or a server (--endpoint).")
        if str(model).lower().endswith(".gguf"):
            raise InputError("A GGUF file needs a server. Start llama-server, and use --endpoint.")
        return cls(LocalModel(find_model(str(model)), device, precision), space, cache)

    @property
    def signature(self) -> dict[str, Any]:
        return {
            "reader": "prompted",
            **self.backend.signature,
            "prompt": self.prompt.digest,
            "states": self.space.name,
        }

    @property
    def language_model(self) -> LanguageModel | None:
        return self.backend.model if isinstance(self.backend, LocalModel) else None

    @cached_property
    def prompt(self) -> Prompt:
        return Prompt.of(self.space)

    def read_many(
        self, stories: Sequence[Story], progress: Progress | None = None
    ) -> list[Reading | InputError]:
        """A story that is refused gives its error. A fault of the model or server is raised."""
        _ = self._room, self._blank  # whatever goes wrong here is no story's fault
        results: list[Reading | InputError] = []
        for story in stories:
            try:
                results.append(self.read(story, progress))
            except StoryRefusedError as error:
                results.append(error)
        return results

    def read(self, story: Story, progress: Progress | None = None) -> Reading:
        room, blank = self._room, self._blank
        texts = [as_read(scene.text) for scene in story.scenes]
        owners, answers = [], []
        for stretch in plan_stretches(texts, story.scenes, self.backend.length, room):
            for scene, answer in zip(stretch.scenes, self._answers(stretch), strict=True):
                owners.append(scene)
                answers.append(answer)
                if progress:
                    progress(scene + 1, len(texts))
        odds = np.array(answers)  # (pieces, 2 cues, states + 2)
        bias = _shares(_with_hidden(np.array(blank["odds"]))).mean(axis=0)
        shares = _shares(self.prompt.prior * _with_hidden(odds) / bias)
        # A scene too long for one stretch is the mean of its pieces, and its last one looks ahead.
        counts = np.bincount(owners)
        ends = np.cumsum(counts)

        def by_scene(values: FloatArray) -> FloatArray:
            return np.asarray((np.add.reduceat(values, ends - counts).T / counts).T)

        columns = {"answer_mass": by_scene(odds[..., :-2].sum(axis=-1).mean(axis=-1))}
        if isinstance(self.backend, ServedModel):
            columns["unseen_mass"] = by_scene(odds[..., -2].mean(axis=-1))
        return Reading(
            self.space,
            by_scene(shares[:, 0]),
            shares[ends - 1, 1],
            self.prompt.prior,
            self.signature,
            blank["runtime"],
            tuple(self._notes(odds)),
            columns=columns,
        )

    def _notes(self, odds: FloatArray) -> Iterator[str]:
        yield (
            f"Read by prompting {self.signature['model']}, which put "
            f"{odds[..., :-2].sum(axis=-1).mean():.0%} of its probability on the states' words. "
            "Small prompted models agree poorly with people; for English, prefer a fitted reader."
        )
        if isinstance(self.backend, ServedModel):
            yield (
                f"{odds[..., -2].mean():.0%} of the probability lay outside the server's top "
                f"tokens (at most {TOP_TOKENS}), and so did {(odds[..., :-2] == 0).mean():.0%} "
                "of the states, which were given half the most that they could have."
            )

    def _answers(self, stretch: Stretch) -> Iterator[FloatArray]:
        """Each is cached as it comes, so that a run that was cut off resumes at that scene."""
        prompt, keys = self.prompt, [cache_key(json.dumps(self._blank), stretch.context)]
        for piece in stretch.pieces:
            keys.append(cache_key(keys[-1], piece))
        kept = Cache().get(keys[1:]) if self.cache else {}
        done = 0
        while done < len(stretch.pieces) and keys[done + 1] in kept:
            done += 1
            yield np.frombuffer(kept[keys[done]]).reshape(len(prompt.cues), -1)
        if rest := stretch.pieces[done:]:
            before = stretch.context + "".join(stretch.pieces[:done])
            answers = self.backend.answers(prompt, before, rest)
            for key, answer in zip(keys[done + 1 :], answers, strict=True):
                if self.cache:
                    Cache().put({key: answer.tobytes()})
                yield answer

    @cached_property
    def _blank(self) -> dict[str, Any]:
        """The odds where there is no story at all, which are the model's bias for each word.

        They also tell whether a server still has the model whose answers are in the cache.
        """
        prompt, backend = self.prompt, self.backend
        key = cache_key("prompted", repr(backend), json.dumps(self.signature))
        found = Cache().get([key]) if self.cache else {}
        kept: dict[str, Any] = json.loads(found.get(key, "{}"))
        if kept and isinstance(backend, LocalModel):
            return kept
        odds = [next(backend.answers(prompt, "", [blank])).tolist() for blank in BLANKS]
        if kept and np.allclose(kept["odds"], odds, rtol=0.1, atol=0.005):
            return kept
        fresh = {"key": key.hex(), "odds": odds, "runtime": backend.runtime}
        if self.cache:
            Cache().put({key: json.dumps(fresh).encode()})
        return fresh

    @cached_property
    def _room(self) -> int:
        """The tokens of story that fit beside the prompt."""
        prompt, length = self.prompt, self.backend.length
        answer = max(length(" " + word) for own in prompt.words for word in own)
        used = 1 + length(prompt.opening) + max(map(length, prompt.cues)) + answer
        limit = min(self.backend.context_length, max(STRETCH_TOKENS, used + STRETCH_TOKENS // 2))
        if limit - used < _LEAST_ROOM:
            raise InputError(
                f"The prompt for the {self.space.name} states takes {used} of the {limit} tokens "
                "that the model is given. Use fewer states or shorter descriptions."
            )
        return limit - used


def _with_hidden(odds: FloatArray) -> FloatArray:
    """A state that a server left out lies between 0 and its least likely token: take the middle."""
    seen, most = odds[..., :-2], odds[..., -1:]
    return np.maximum(np.where(seen > 0, seen, most / 2), 1e-30)


def _shares(weights: FloatArray) -> FloatArray:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
