"""Windows of text to points, for the path measures."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.reading.blocks import as_read
from suspense.reading.language_model import LanguageModel, as_float32, find_model
from suspense.reading.sentence_model import SentenceModel
from suspense.reading.word_vectors import WordVectors

_TABLES = ("embed_tokens", "wte", "embed_in", "word_embeddings", "embeddings")
# A mistyped file name must not be sent to the hub.
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.txt)(?<!\.bin)(?<!\.vec)(?<!\.gz)")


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
        return np.array([as_float32(self._table[ids]).mean(axis=0, dtype=float) for ids in tokens])

    @cached_property
    def _table(self) -> np.ndarray:
        for name, matrix in self.model.matrices.items():
            if name.removesuffix(".weight").rpartition(".")[2] in _TABLES:
                return matrix
        raise InputError(f"Cannot find the input embeddings of {self.model.name}. Use --embedder.")


def load_embedder(name: str | os.PathLike[str], device: str | None = None) -> Embedder:
    """A word2vec or GloVe file, or a sentence-embedding model's folder or name on the hub."""
    if os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises on a long name)
        path = Path(name).resolve()
        return _word_vectors(path, (stat := path.stat()).st_mtime_ns, stat.st_size)
    if not os.path.isdir(name) and not _HUB_NAME.fullmatch(Path(name).as_posix()):  # noqa: PTH112
        raise InputError(
            f"The embedder {name} does not exist. Name a word2vec or GloVe file, a model's "
            "folder, or a model on the hub as OWNER/NAME."
        )
    return _sentence_model(find_model(Path(name).as_posix()), device)


@lru_cache(maxsize=2)
def _word_vectors(path: Path, *_version: int) -> WordVectors:
    return WordVectors(path)


_sentence_model = lru_cache(maxsize=2)(SentenceModel)
