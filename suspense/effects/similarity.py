"""Stories as points, and how near each is to some that a reader liked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from suspense.arrays import FloatArray

DISLIKES = 0.25
_WHITENING = 0.5
_RIDGE = 0.05


def compared(trait: str) -> bool:
    """Whether a trait is part of a story's profile."""
    return trait.startswith("mean(effect_")


@dataclass(frozen=True, eq=False)
class Space:
    """`points` is (stories, dimensions), and `point` places a story by its tags and profile."""

    points: Any
    point: Callable[[Sequence[int], Any], FloatArray]

    def score(self, liked: Sequence[FloatArray], disliked: Sequence[FloatArray]) -> FloatArray:
        taste = np.mean(liked, axis=0) - DISLIKES * np.sum(disliked, axis=0) / max(len(disliked), 1)
        return np.asarray(self.points @ taste)


def trait_space(profiles: FloatArray, traits: Sequence[str]) -> Space:
    centre = profiles.mean(axis=0)
    centred = profiles - centre
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    axes = axes * (variances + _RIDGE * variances.mean() + 1e-9) ** (-_WHITENING / 2)
    return Space(_unit(centred @ axes), lambda _, profile: _unit((profile - centre) @ axes))


def tag_space(matrix: Any, rarity: FloatArray) -> Space:
    def point(tags: Sequence[int], _: Any) -> FloatArray:
        return _unit(np.bincount(tags, minlength=len(rarity)) * rarity)

    lengths = np.sqrt(matrix @ rarity**2).clip(1e-9)
    return Space((sparse.diags_array(1 / lengths) @ matrix * rarity).tocsr(), point)


def _unit(points: FloatArray) -> FloatArray:
    return np.asarray(points / np.linalg.norm(points, axis=-1, keepdims=True).clip(1e-9))
