"""A forecast fitted to a sequence of states as it goes, so that no step sees a later one."""

from __future__ import annotations

from itertools import product

import numpy as np
from scipy.signal import lfilter
from scipy.special import softmax

from suspense.arrays import FloatArray

# How much of the recent past lasts from one step to the next, and its share of a forecast.
_DECAYS = (0.0, 0.5, 0.8, 0.95)
_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8, 0.95)


def average_so_far(states: FloatArray) -> FloatArray:
    """Row t is the mean of the states before step t, and of one imagined uniform state."""
    steps, size = states.shape
    before = np.vstack([np.zeros(size), np.cumsum(states, axis=0)])
    return (before + 1 / size) / np.arange(1, steps + 2)[:, None]


def causal_forecast(states: FloatArray) -> FloatArray:
    """Row t is about step t + 1, and draws on steps 0 to t alone.

    Each candidate blends the recent past with either the average so far or the transitions so far.
    Candidates are averaged by their likelihood on the steps already seen.
    """
    average = average_so_far(states)[1:]
    bases = (average, _by_transitions(states, average))
    recents = [_recent(states, decay) for decay in _DECAYS]
    candidates = list(product(bases, recents, _SHARES))
    scores = np.zeros((len(states), len(candidates)))
    for index, (base, recent, share) in enumerate(candidates):
        guess = base + share * (recent - base)
        scores[1:, index] = (states[1:] * np.log(guess[:-1])).sum(axis=1)
    weights = softmax(np.cumsum(scores, axis=0), axis=1)
    forecasts = np.zeros_like(states)
    for weight, (base, recent, share) in zip(weights.T, candidates, strict=True):
        forecasts += weight[:, None] * (base + share * (recent - base))
    return forecasts


def _recent(states: FloatArray, decay: float) -> FloatArray:
    totals = lfilter([1.0], [1.0, -decay], states, axis=0)
    return np.asarray(totals / totals.sum(axis=1, keepdims=True))


def _by_transitions(states: FloatArray, average: FloatArray) -> FloatArray:
    """What has followed states like this one, drawn towards the average where they were few."""
    counts = np.zeros((states.shape[1], states.shape[1]))
    followed = np.empty_like(states)
    for step, state in enumerate(states):
        if step:
            counts += states[step - 1, :, None] * state
        followed[step] = state @ counts
    followed += average
    return np.asarray(followed / followed.sum(axis=1, keepdims=True))
