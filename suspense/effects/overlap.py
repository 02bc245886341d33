"""The published score: Jaccard overlap, times the rarity of the three rarest shared elements."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from suspense.arrays import FloatArray
from suspense.effects.catalogue import Catalogue

RAREST = 3


def tally(stories: Sequence[Sequence[int]], tags: int) -> FloatArray:
    """How many of the stories have each tag."""
    return np.bincount([tag for story in stories for tag in story], minlength=tags).astype(float)


def paper_score(catalogue: Catalogue, liked: FloatArray, disliked: FloatArray) -> FloatArray:
    """Each story's score, given how many liked and disliked stories have each tag.

    An element of the query weighs liked / (1 + disliked), and any other 1 + disliked. With no
    dislikes and no element that recurs, every weight is 1 and this is the paper's formula.
    """
    matrix, asked = catalogue.matrix, liked > 0
    weights = liked / (1 + disliked)
    union = weights.sum() + matrix @ np.where(asked, 0, 1 + disliked)
    overlap = matrix @ weights / np.maximum(union, 1e-9)

    rarity, taken = np.zeros(len(catalogue)), np.zeros(len(catalogue), np.int8)
    for tag in sorted(np.flatnonzero(asked).tolist(), key=catalogue.counts.__getitem__):
        stories = matrix.indices[matrix.indptr[tag] : matrix.indptr[tag + 1]]
        stories = stories[taken[stories] < RAREST]
        taken[stories] += 1
        rarity[stories] += catalogue.rarity[tag]
    return np.asarray(overlap * rarity)
