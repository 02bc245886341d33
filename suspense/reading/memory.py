"""The forecast: what a scene promises, corrected by a summary of every scene before it."""

from __future__ import annotations

import numpy as np

from suspense.arrays import FloatArray

# How much of each summary lasts from one scene to the next: a moment, a chapter, the whole story.
DECAYS = np.array([0.5, 0.9, 1.0])


def softmax(logits: FloatArray) -> FloatArray:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def recall(states: FloatArray, promises: FloatArray) -> FloatArray:
    """What the forecast after each scene draws on: (scenes, features).

    `promises` are the forecast logits from each scene alone. Summaries are weighted means of the
    states so far, so they say what the story has been like and never how far along it is.
    """
    totals = np.zeros((len(DECAYS), states.shape[1]))
    summaries = np.empty((len(states), *totals.shape))
    for index, state in enumerate(states):
        totals = summaries[index] = totals * DECAYS[:, None] + state
    logits = np.concatenate([promises[:, None], np.log(summaries + 1e-9)], axis=1)
    centred = logits - logits.mean(axis=-1, keepdims=True)
    return np.column_stack([centred.reshape(len(states), -1), np.ones(len(states))])


def forecast(states: FloatArray, promises: FloatArray, memory: FloatArray) -> FloatArray:
    """`memory` is (features, states), and all zeros leaves each scene's own promise."""
    return softmax(promises + recall(states, promises) @ memory)
