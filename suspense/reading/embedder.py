"""Windows of text to points, for the path measures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.reading.blocks import as_read
from suspense.reading.language_model import LanguageModel

_TABLES = ("embed_tokens", "wte", "embed_in", "word_embeddings", "embeddings")


class Embedder(Protocol):
    @property
    def signature(self) -> str:
        """Names the vectors, and never a path: like signatures give like points."""

    def embed(self, windows: Sequence[str]) -> FloatArray:
        """(windows, dimensions)."""


@dataclass(frozen=True)
class InputEmbedder:
    """The mean of a language model's input embeddings, which costs no second model."""

    model: LanguageModel

    @property
    def signature(self) -> str:
        return f"input embeddings {self.model.fingerprint}"

    def embed(self, windows: Sequence[str]) -> FloatArray:
        tokens = self.model.tokenize([as_read(window) for window in windows])
        return np.array([self._table[ids].astype(np.float64).mean(axis=0) for ids in tokens])

    @cached_property
    def _table(self) -> FloatArray:
        for name, view in self.model.weights().items():
            if name.removesuffix(".weight").rpartition(".")[2] in _TABLES:
                return np.asarray(view[:])
        raise InputError(f"Cannot find the input embeddings of {self.model.name}. Use --embedder.")
