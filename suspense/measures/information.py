"""The measures of Schulz, Patrício and Odijk (2024), "Narrative Information Theory", in bits.

`states` and `forecasts` are (T, K), each row a distribution; `forecasts[t]` is made after scene t
and is about scene t + 1. A measure of scenes is (T,). Whatever is undefined is NaN.
"""

import math

import numpy as np

from suspense.arrays import BoolArray, FloatArray
from suspense.errors import InputError

# The least probability that a ratio may divide by, which caps it at about 20 bits.
FLOOR = 1e-6
# With fewer scenes, a story's own average state is too noisy to serve as its prior.
MIN_SCENES = 8


def entropy(p: FloatArray) -> FloatArray:
    """H(p) along the last axis."""
    return np.maximum(-_log_ratio_terms(p, np.ones(1)).sum(axis=-1), 0.0) + 0.0  # never -0.0


def jensen_shannon(p: FloatArray, q: FloatArray) -> FloatArray:
    """The divergence, not its square root, along the last axis: 0 if equal, 1 if disjoint."""
    return np.clip(_jensen_shannon_terms(p, q).sum(axis=-1), 0.0, 1.0)


def kullback_leibler(p: FloatArray, q: FloatArray) -> FloatArray:
    """KL(p ‖ q) along the last axis, with q raised to at least `FLOOR`."""
    return np.maximum(_log_ratio_terms(p, np.maximum(q, FLOOR)).sum(axis=-1), 0.0)


def suspense(forecasts: FloatArray) -> FloatArray:
    """How open it is, after each scene, what comes next."""
    return entropy(forecasts)


def plot_twist(states: FloatArray, forecasts: FloatArray) -> FloatArray:
    """How far each scene lands from its forecast. The first scene has none."""
    return _pad_first(jensen_shannon(forecasts[:-1], states[1:]))


def reversal(states: FloatArray, forecasts: FloatArray, turning: BoolArray) -> FloatArray:
    """The part of `plot_twist` that comes from turning states being stronger than forecast.

    `turning` is (K,). A space that marks no state as turning has no reversal.
    """
    if not np.any(turning):
        return np.full(len(states), np.nan)
    came, expected = states[1:], forecasts[:-1]
    terms = _jensen_shannon_terms(came, expected) * (came > expected) * turning
    return _pad_first(np.maximum(terms.sum(axis=-1), 0.0))


def predictability(states: FloatArray, forecasts: FloatArray, prior: FloatArray) -> FloatArray:
    """How much better each scene was foreseen by its forecast than by the prior.

    `prior` is (K,), or (T, K) for one to a scene. A state that the prior rules out counts for
    nothing, since any forecast at all would beat the prior there without bound.
    """
    prior = np.broadcast_to(prior, states.shape)[1:].astype(float)
    gain = np.log2(np.maximum(forecasts[:-1], FLOOR) / np.maximum(prior, FLOOR))
    return _pad_first((states[1:] * gain * (prior >= FLOOR)).sum(axis=-1))


def complexity(states: FloatArray) -> FloatArray:
    """How mixed each scene's state is."""
    return entropy(states)


def pivot(states: FloatArray, divergence: str = "jsd") -> FloatArray:
    """How far each scene's state moves from the one before, by "jsd" or "kl"."""
    divergences = {"jsd": jensen_shannon, "kl": kullback_leibler}
    if divergence not in divergences:
        raise InputError(f"There is no divergence called {divergence!r}. Use 'jsd' or 'kl'.")
    return _pad_first(divergences[divergence](states[1:], states[:-1]))


def story_predictability(
    states: FloatArray, forecasts: FloatArray, scenes: slice = slice(None)
) -> float:
    """The estimate of I(s_t+1; S_t) over `scenes`, given the whole story's arrays.

    Each scene's prior is the average state of all the story's other scenes, so that an unusual
    story does not pass for a predictable one.
    """
    if len(states[scenes]) < MIN_SCENES:
        return math.nan
    others = (states.sum(axis=0, dtype=float) - states) / (len(states) - 1)
    return float(np.nanmean(predictability(states, forecasts, others)[scenes]))


def pooled_complexity(states: FloatArray) -> float:
    """The entropy of the mean state: a story of pure but varied scenes is complex."""
    return float(entropy(states.mean(axis=0, dtype=float))) if len(states) else math.nan


def cliffhanger(suspense_of_chapter: FloatArray, usable: BoolArray) -> tuple[float, float]:
    """Suspense at a chapter's last usable scene, and its rise over the other usable ones."""
    values = np.asarray(suspense_of_chapter)[np.asarray(usable, dtype=bool)]
    if len(values) == 0:
        return math.nan, math.nan
    rise = values[-1] - values[:-1].mean() if len(values) > 1 else math.nan
    return float(values[-1]), float(rise)


def _log_ratio_terms(p: FloatArray, q: FloatArray) -> FloatArray:
    """p · log2(p / q) for each state, taking 0 · log 0 as 0."""
    p = np.asarray(p, dtype=float)
    return p * (np.log2(np.where(p > 0, p, 1.0)) - np.log2(np.where(q > 0, q, 1.0), dtype=float))


def _jensen_shannon_terms(p: FloatArray, q: FloatArray) -> FloatArray:
    middle = np.add(p, q, dtype=float) / 2
    return (_log_ratio_terms(p, middle) + _log_ratio_terms(q, middle)) / 2


def _pad_first(values: FloatArray) -> FloatArray:
    return np.concatenate([[np.nan], values])
