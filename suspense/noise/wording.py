"""What counts of words show: English that has no word order, and phrases that keep coming back."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from suspense.arrays import FloatArray, IntArray
from suspense.reading.blocks import as_read

STRETCH = 100  # words and marks
_COMMON = 150
_GRAMMAR = 100  # so many of the commonest words are nearly all grammar
_ENDINGS = ("ed", "ly", "ing", "s", "")
_TOKEN = re.compile(r"[^\W_]+|[.!?,]")
_PHRASE = 3  # words
_MEMORY = 600  # words within which a phrase counts as coming back


@dataclass(frozen=True, eq=False)
class WordOrder:
    """A token's class is the token itself if it is `common`, and otherwise its ending.

    `affinity[a, b]` is how much likelier than chance class b is after class a, in tenths of a bit.
    """

    common: Sequence[str]
    affinity: IntArray

    @classmethod
    def fit(cls, texts: Iterable[str]) -> WordOrder:
        tokens = [tokens_of(text) for text in texts]
        counts = Counter(token for text in tokens for token in text)
        size = _COMMON + len(_ENDINGS)
        pairs = np.ones((size, size))
        blank = cls([token for token, _ in counts.most_common(_COMMON)], pairs.astype(int))
        for classes in map(blank._classes, tokens):
            np.add.at(pairs, (classes[:-1], classes[1:]), 1)
        chance = np.outer(pairs.sum(1), pairs.sum(0)) / pairs.sum()
        return cls(blank.common, np.rint(10 * np.log2(pairs / chance)).astype(int))

    def stretches(self, tokens: Sequence[str]) -> tuple[FloatArray, FloatArray]:
        """For each stretch, the mean affinity of neighbours in bits, and the share of grammar."""
        classes = self._classes(tokens)
        bits = self.affinity[classes[:-1], classes[1:]] / 10
        grammar = np.array([token.isalpha() for token in self.common[:_GRAMMAR]]).nonzero()[0]
        shares = np.isin(classes, grammar)
        edges = np.linspace(0, len(bits), max(len(bits) // STRETCH, 1) + 1).astype(int)
        order, share = ([x[a:b].mean() for a, b in pairwise(edges)] for x in (bits, shares))
        return np.array(order), np.array(share)

    def _classes(self, tokens: Sequence[str]) -> IntArray:
        known = {token: self._class(token) for token in set(tokens)}
        return np.array([known[token] for token in tokens], dtype=int)

    def _class(self, token: str) -> int:
        if token in self._numbers:
            return self._numbers[token]
        return len(self.common) + next(at for at, end in enumerate(_ENDINGS) if token.endswith(end))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.common)}


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(as_read(text).lower())


def echo_share(tokens: Sequence[str]) -> float:
    """The share of three-word phrases that stood a little earlier too."""
    words = [token for token in tokens if token.isalnum()]
    last_seen: dict[tuple[str, ...], int] = {}
    echoes = 0
    for at, phrase in enumerate(zip(*(words[i:] for i in range(_PHRASE)), strict=False)):
        echoes += at - last_seen.get(phrase, -_MEMORY) < _MEMORY
        last_seen[phrase] = at
    return echoes / max(len(words), 1)
