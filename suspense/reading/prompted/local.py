"""A language model on this machine. Torch is imported only when it runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from suspense.arrays import FloatArray
from suspense.reading.language_model import LanguageModel
from suspense.reading.prompted.prompt import Prompt

if TYPE_CHECKING:
    from suspense.reading.prompted.network import Network


@dataclass(frozen=True)
class LocalModel:
    """`device` and `precision` default to the fastest; int8 runs as bfloat16 or float32."""

    model: LanguageModel
    device: str | None = None
    precision: str | None = None

    @property
    def signature(self) -> dict[str, Any]:
        model = self.model
        return {"model": model.name, "revision": model.revision, "weights": model.fingerprint}

    @property
    def runtime(self) -> dict[str, Any]:
        return self.network.runtime

    @property
    def context_length(self) -> int:
        return self.model.context_length

    @property
    def network(self) -> Network:
        return _load(self)

    def length(self, text: str) -> int:
        return len(self.model.tokenize([text])[0])

    def answers(self, prompt: Prompt, before: str, pieces: Sequence[str]) -> Iterator[FloatArray]:
        return self.network.answers(prompt, before, pieces)

    def write(self, contexts: Sequence[str], seeds: Sequence[int], tokens: int) -> Iterator[str]:
        return self.network.write(contexts, seeds, tokens)


@lru_cache(maxsize=2)
def _load(local: LocalModel) -> Network:
    from suspense.reading.prompted.network import Network

    return Network(local.model, local.device, local.precision)
