"""Stories as points, and how near each is to some that a reader liked.

The constants were chosen on the tuning half of the film ratings' users.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from suspense.arrays import FloatArray

# One close match counts for more than several fair ones, since a reader's tastes are several.
_SHARPNESS = 3
_DISLIKES = 0.25
# A profile from this many scenes is half noise.
_NOISY_SCENES = 4


@dataclass(frozen=True, eq=False)
class Space:
    """`points` is (stories, dimensions), and `point` places any story by its tags and profile."""

    points: Any
    point: Callable[[Sequence[int], Any], FloatArray]

    def score(self, liked: Sequence[FloatArray], disliked: Sequence[FloatArray]) -> FloatArray:
        return nearness(self.points, liked, disliked)


def nearness(points: Any, liked: Any, disliked: Any) -> FloatArray:
    """Each point's mean nearness to the liked, less some of that to the disliked. 1 is the most."""
    cosines = points @ np.array([*liked, *disliked]).T
    weights = [1 / len(liked) for _ in liked] + [-_DISLIKES / len(disliked) for _ in disliked]
    return np.asarray(np.expm1(_SHARPNESS * cosines) @ weights / np.expm1(_SHARPNESS))


def profile_space(profiles: FloatArray, scenes: FloatArray | None) -> Space:
    """Whitened, so that effects which go together count once; short stories' points are shrunk."""
    stories, traits = profiles.shape
    # A small catalogue says little of its own centre and spread, and keeps the reference's.
    centre = profiles.sum(axis=0) / (stories + traits)
    variances, axes = np.linalg.eigh((profiles - centre).T @ (profiles - centre))
    axes /= np.sqrt(variances + traits)

    def point(_: Sequence[int], profile: FloatArray) -> FloatArray:
        return unit((profile - centre) @ axes)

    trust = 1 if scenes is None else (scenes / (scenes + _NOISY_SCENES))[:, None]
    return Space(point((), profiles) * trust, point)


def tag_space(matrix: Any, rarity: FloatArray) -> Space:
    """For imported tags, each of which counts by its rarity."""

    def point(tags: Sequence[int], _: Any) -> FloatArray:
        return unit(np.bincount(np.array(tags, int), minlength=len(rarity)) * rarity)

    lengths = np.sqrt(matrix @ rarity**2).clip(1e-9)
    return Space((sparse.diags_array(1 / lengths) @ matrix * rarity).tocsr(), point)


def unit(points: FloatArray) -> FloatArray:
    return np.asarray(points / np.linalg.norm(points, axis=-1, keepdims=True).clip(1e-9))
