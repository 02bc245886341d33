"""Points for the path where there is no language model on this machine."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from suspense.arrays import FloatArray
from suspense.reading.blocks import as_read
from suspense.story.prose import WORD

_DIMENSIONS = 512


class HashedWords:
    """Each word has a fixed random vector. It suits any language, and knows no synonyms."""

    signature = f"hashed words {_DIMENSIONS}"

    def embed(self, windows: Sequence[str]) -> FloatArray:
        texts = (as_read(window).casefold().replace("—", " — ") for window in windows)
        bits = np.array([np.mean(list(map(_bits, WORD.findall(text))), axis=0) for text in texts])
        return np.asarray((2 * bits - 1) / np.sqrt(_DIMENSIONS))


@lru_cache(maxsize=20_000)
def _bits(word: str) -> np.ndarray:
    letters = word.strip("\"'.,;:!?()[]«»¿¡。、").encode(errors="replace")
    return np.unpackbits(
        np.frombuffer(hashlib.shake_128(letters).digest(_DIMENSIONS // 8), np.uint8)
    )
