"""Whether neighbouring sentences have more in common than any two sentences of the same text."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from suspense.arrays import FloatArray
from suspense.noise.wording import tokens_of

_SPAN = 150  # sentences compared with one another; the work grows with its square
_FEWEST = 4
_STEM = 5  # letters
_LAG_WEIGHTS = np.array([1, 0.5, 0.3, 0.2])
# Person and tense carry over from one sentence to the next.
_CARRIED = [
    {"he", "him", "his"},
    {"she", "her"},
    {"i", "me", "my"},
    {"you", "your"},
    {"we", "us", "our"},
    {"they", "them", "their"},
    {"was", "had", "were", "said"},
    {"is", "are", "am", "has", "do"},
]
_QUOTES = re.compile('["“”]')
_LEAVES_OPEN = re.compile(r'(?:“|(?:^|\s)")[^"”]*$')
_CLOSES = re.compile(r'[^"“]+(?:”|"(?:\s|$))')


@dataclass(frozen=True, eq=False)
class Cohesion:
    """`weights` turn the links between two sentences into the log odds that one follows."""

    common: Collection[str]
    weights: FloatArray

    @classmethod
    def fit(cls, texts: Iterable[Sequence[str]], common: Collection[str]) -> Cohesion:
        from sklearn.linear_model import LogisticRegression

        random = np.random.default_rng(0)
        true, false = [], []
        for links in (_links(text, common) for text in texts if len(text) >= _FEWEST):
            order = random.permutation(len(links))
            true.append(links.diagonal(1).T)
            false.append(links[order[:-1], order[1:]])
        pairs = np.concatenate(true + false)
        follows = np.arange(len(pairs)) < len(pairs) / 2
        return cls(common, LogisticRegression().fit(pairs, follows).coef_[0])

    def z(self, sentences: Sequence[str]) -> float:
        """The given order against all others, in standard deviations. Shuffled, it is N(0, 1)."""
        total = variance = 0.0
        spans = -(-len(sentences) // _SPAN) if len(sentences) >= _FEWEST else 0
        for span in range(spans):
            some = sentences[len(sentences) * span // spans : len(sentences) * (span + 1) // spans]
            odds = _links(some, self.common) @ self.weights
            lags = np.arange(1, len(_LAG_WEIGHTS) + 1)
            total += _LAG_WEIGHTS @ [odds.trace(lag) for lag in lags]
            variance += odds.var() * (_LAG_WEIGHTS**2 @ (len(some) - lags))
        return float(total / variance**0.5) if variance > 1e-12 else 0.0


def _links(sentences: Sequence[str], common: Collection[str]) -> FloatArray:
    """(earlier, later, kinds of link), less what either sentence has with every other."""
    words = [[token for token in tokens_of(text) if token.isalpha()] for text in sentences]
    lengths = np.array([len(own) for own in words])
    quoted, opens, closes = (
        np.array([bool(find(text)) for text in sentences], float)
        for find in (_QUOTES.search, _LEAVES_OPEN.search, _CLOSES.match)
    )
    traits = [np.array([not group.isdisjoint(own) for own in words], float) for group in _CARRIED]
    kinds = [
        _shared([{word[:_STEM] for word in own if word not in common} for own in words], lengths),
        _shared([{word for word in own if word in common} for own in words], lengths),
        *(np.outer(x - x.mean(), x - x.mean()) for x in (*traits, quoted, np.log1p(lengths))),
        np.outer(opens, closes),
        np.outer(opens, quoted),
        np.outer(quoted, closes),
    ]
    count = len(sentences)
    others = 1 - np.eye(count)[..., None]
    links = np.stack(kinds, axis=-1) * others
    usual = (links.sum(0, keepdims=True) + links.sum(1, keepdims=True)) / (count - 1)
    return (links - usual + links.sum((0, 1)) / (count * (count - 1))) * others


def _shared(words: Sequence[set[str]], lengths: FloatArray) -> FloatArray:
    """The words that two sentences share, each counting for more the fewer others have it."""
    columns = {word: at for at, word in enumerate(sorted(set().union(*words)))}
    has = np.zeros((len(words), len(columns)))
    for row, own in zip(has, words, strict=True):
        row[[columns[word] for word in own]] = 1
    has = has[:, has.sum(0) > 1]
    has *= np.sqrt(np.log(len(words) / has.sum(0))) / (lengths[:, None] + 3) ** 0.25
    return np.sqrt(has @ has.T)
