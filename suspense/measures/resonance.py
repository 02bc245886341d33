"""Novelty, transience and resonance (Barron, Huang, Spang and DeDeo 2018), in bits."""

import numpy as np

from suspense.arrays import FloatArray
from suspense.measures.information import kullback_leibler


def novelty(states: FloatArray, scale: int) -> FloatArray:
    """The mean of KL(s_t ‖ s_t-d) over the `scale` scenes before. NaN where there are fewer."""
    values = np.full(len(states), np.nan)
    if scale < len(states):
        earlier = (states[scale - back : -back] for back in range(1, scale + 1))
        values[scale:] = sum(kullback_leibler(states[scale:], past) for past in earlier) / scale
    return values


def transience(states: FloatArray, scale: int) -> FloatArray:
    """Novelty with time reversed: how little of a scene the next ones keep."""
    return novelty(states[::-1], scale)[::-1]


def resonance(states: FloatArray, scale: int) -> FloatArray:
    """High where a scene breaks with the past and the story then follows it."""
    return novelty(states, scale) - transience(states, scale)
