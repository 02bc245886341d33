"""A language model behind an OpenAI-compatible server, of which only the likeliest tokens show."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from suspense.arrays import FloatArray
from suspense.reading.prompted.backend import StoryRefusedError
from suspense.reading.prompted.connection import Connection, NoSuchRouteError, without_key
from suspense.reading.prompted.prompt import Prompt

TOP_TOKENS = 20
FEWEST_TOKENS = 5
LEAST_MASS = 0.01  # on the states' words together, in any one reply
_TELLING_BYTES = 4  # a shorter token may be a word itself: "a" is no sign of "anger"
_DRAWS = 3
_FOLLOW_UPS = 3  # tokens deep


@dataclass(frozen=True)
class ServedModel:
    """Without a `name`, the server's only model."""

    connection: Connection
    name: str | None = None

    context_length = 2048

    @property
    def signature(self) -> dict[str, Any]:
        name = without_key(self._model)
        path = PureWindowsPath(name)  # llama.cpp and vLLM name a model by its path
        local = path.anchor or path.suffix == ".gguf"
        return {"model": path.name if local else name, "revision": None, "api": self._route}

    @property
    def runtime(self) -> dict[str, Any]:
        return {"device": "server", "server": self.connection.host}

    def length(self, text: str) -> int:
        """Generous for English, and about right for other scripts."""
        size = len(text.encode(errors="replace"))
        return math.ceil(len(text) / 3.5 + (size - len(text)) * 0.7)

    def answers(self, prompt: Prompt, before: str, pieces: Sequence[str]) -> Iterator[FloatArray]:
        """Each prompt extends the one before, so the server can reuse its KV cache."""
        for piece in pieces:
            before += piece
            text = prompt.opening + before
            rows = np.array([self._answer(text + cue, prompt.words) for cue in prompt.cues])
            if (found := rows[:, :-2].sum(axis=1).min()) < LEAST_MASS:
                raise StoryRefusedError(
                    f"The server at {self.connection.host} gave the states' words {found:.2%} "
                    f"of the probability, with {rows[:, -2].max():.0%} outside its top tokens: "
                    "too little to use. Give the states commoner words, or serve a larger model."
                )
            yield rows

    def write(self, contexts: Sequence[str], seeds: Sequence[int], tokens: int) -> Iterator[str]:
        order = "Continue this story. Reply with its next words only.\n\n" * self._chats
        for context, seed in zip(contexts, seeds, strict=True):
            choice = self._complete(order + context, max_tokens=tokens, top_p=0.95, seed=seed)
            message = choice.get("message")
            text = message.get("content") if isinstance(message, dict) else choice.get("text")
            if not isinstance(text, str):
                raise self.connection.error("sent a completion with no text.")
            yield without_key(text)

    def _answer(
        self, prompt: str, words: Sequence[Sequence[str]], begun: str = "", depth: int = 0
    ) -> FloatArray:
        """A token that could begin several states' words, or any word, is followed further."""
        top = self._top(prompt + begun)
        may_follow = depth < _FOLLOW_UPS and not self._chats
        row = np.zeros(len(words) + 2)
        row[-2] = max(0.0, 1 - sum(chance for _, chance in top))
        row[-1] = min(row[-2], *(chance for _, chance in top))
        for token, chance in top:
            said = (begun + token).lstrip(" ").casefold()
            whole = [at for at, own in enumerate(words) if said in map(str.casefold, own)]
            owners = whole or [
                at
                for at, own in enumerate(words)
                if any(w.casefold().startswith(said) for w in own)
            ]
            telling = whole or self._chats or len(said.encode(errors="replace")) >= _TELLING_BYTES
            if len(owners) == 1 and telling:
                row[owners[0]] += chance
            elif owners and token and chance > LEAST_MASS and may_follow:
                row[:-1] += chance * self._answer(prompt, words, begun + token, depth + 1)[:-1]
        return row

    def _top(self, prompt: str) -> list[tuple[str, float]]:
        if self._chats:
            prompt = "Reply with only the word that comes next.\n\n" + prompt
            asked: dict[str, Any] = {"logprobs": True, "top_logprobs": TOP_TOKENS}
        else:
            asked = {"logprobs": TOP_TOKENS}
        # A server that happens to draw the end of the text, or half a character, reports nothing.
        draws = (self._complete(prompt, max_tokens=1, seed=seed, **asked) for seed in range(_DRAWS))
        given: Any = next(filter(None, (choice.get("logprobs") for choice in draws)), None)
        try:
            first = given["content"][0]["top_logprobs"] if given.get("content") else None
            pairs = [(t["token"], t["logprob"]) for t in first or []]
            pairs = pairs or list(given["top_logprobs"][0].items())
            top = [(token + "", math.exp(value)) for token, value in pairs]
        except (LookupError, TypeError, AttributeError, OverflowError):
            raise self.connection.error(
                "gave no top log-probabilities, and the states are read from them. "
                "Use a server and a model that do, such as llama.cpp or vLLM."
            ) from None
        if not sum(chance for _, chance in top) <= 1.05:
            raise self.connection.error("gave log-probabilities that are not a distribution.")
        if len(top) < FEWEST_TOKENS:
            raise self.connection.error(
                f"gave too few top log-probabilities: {len(top)} of the {TOP_TOKENS} asked for. "
                f"Raise its limit to {FEWEST_TOKENS} at the least."
            )
        return top

    def _complete(self, prompt: str, route: str | None = None, **options: Any) -> dict[str, Any]:
        route = route or self._route
        chat = {"messages": [{"role": "user", "content": prompt}]}
        text = {"prompt": prompt} if route == "completions" else chat
        body = {"model": self._model, "temperature": 1, **text, **options}
        reply = self.connection.request(route, body)
        try:
            return {**reply["choices"][0]}
        except (LookupError, TypeError):
            raise self.connection.error("sent no completion. Is it OpenAI-compatible?") from None

    @property
    def _chats(self) -> bool:
        return self._route != "completions"

    @cached_property
    def _route(self) -> str:
        """Plain completions, unless the endpoint names the chat route or there is no other."""
        if self.connection.url.rstrip("/").endswith("/chat/completions"):
            return "chat/completions"
        try:
            self._complete("Once", "completions", max_tokens=1)
        except NoSuchRouteError:
            return "chat/completions"
        return "completions"

    @cached_property
    def _model(self) -> str:
        if self.name:
            return self.name
        try:
            names = [model["id"] + "" for model in self.connection.request("models")["data"]]
        except (LookupError, TypeError, NoSuchRouteError):
            names = []
        if len(names) != 1:
            listed = without_key(", ".join(names[:10])) or "none"
            raise self.connection.error(f"lists these models: {listed}. Name one with --model.")
        return str(names[0])
