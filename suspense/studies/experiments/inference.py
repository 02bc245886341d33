"""Tests and intervals for series in which neighbours are alike. All are two-sided, at 95%."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from suspense.arrays import BoolArray, FloatArray, IntArray
from suspense.studies.statistics import LEVEL, RESAMPLES

PERMUTATIONS = 9999
_ROUNDING = 1e-12
_BATCH_CELLS = 2_000_000


def shift_differences(values: FloatArray, marked: BoolArray) -> FloatArray:
    """The marked values' mean less the others', with the marks moved round by each shift: (2, n).

    A shift keeps both the series' autocorrelation and the spacing of the marks. Row 1 is what an
    effect of 1 at the true marks would add at each shift.
    """
    weights = np.where(marked, 1 / marked.sum(), -1 / (~marked).sum())
    spectra = np.fft.rfft([values, marked]) * np.fft.rfft(weights).conj()
    return np.fft.irfft(spectra, len(values))


def shift_test(series: Sequence[FloatArray], seed: int = 0) -> dict[str, float]:
    """The test of the mean of several `shift_differences`, each shifted on its own.

    The interval holds every effect that the test would not reject. With too few distinct shifts
    to reject any, it and `p` are Student's, from the spread of the shifts.
    """
    if len(series) == 1:
        differences, leaks = series[0]
    else:
        random = np.random.default_rng(seed)
        totals = np.zeros((2, 1 + PERMUTATIONS))
        for one in series:
            totals += one[:, np.append(0, random.integers(one.shape[1], size=PERMUTATIONS))]
        differences, leaks = totals / len(series)
    effect = float(differences[0])
    with np.errstate(divide="ignore", invalid="ignore"):
        # Between these two effects, a shift is at least as extreme as the truth.
        ends = np.sort(
            [(effect - differences) / (1 - leaks), (effect + differences) / (1 + leaks)], 0
        )
    ends[:, np.abs(leaks) > 1 - 1e-9] = [[-np.inf], [np.inf]]
    spare = int((1 - LEVEL) * len(differences) + 1e-9)
    low, high = float(np.sort(ends[0])[spare]), float(np.sort(ends[1])[-1 - spare])
    p = _extreme_share(differences)
    result = {"effect": effect, "low": low, "high": high, "p": p, "p_permutation": p}
    if math.isinf(low):
        freedom = sum(one.shape[1] for one in series) - 2
        result |= _student(effect, max(float(differences.std()), _ROUNDING), freedom)
    return result


def against(value: float, references: ArrayLike) -> dict[str, float]:
    """One value set against others that would be just like it if nothing were going on.

    The interval and `p` are Student's, for one new draw; `p_permutation` is by rank, and exact.
    """
    others = np.asarray(references, dtype=float)
    others = others[~np.isnan(others)]
    count = len(others)
    baseline = float(others.mean()) if count else math.nan
    effect = value - baseline
    result = {"value": value, "baseline": baseline, "effect": effect, "n": count}
    if count < 2 or math.isnan(value):
        return result
    spread = float(others.std(ddof=1))
    everything = np.append(value, others)
    result["p_permutation"] = p = _extreme_share(everything - everything.mean())
    if spread < _ROUNDING:
        return result | {"low": effect, "high": effect, "p": p}
    error = spread * math.sqrt(1 + 1 / count)
    return result | _student(effect, error, count - 1) | {"standardised": effect / spread}


def block_length(*series: FloatArray) -> int:
    """For the product of these series, by the rule for an AR(1) series, leaving four blocks."""
    count = len(series[0])
    centred = [ranks - ranks.mean() for ranks in map(stats.rankdata, series)]
    lags = np.array([one[1:] @ one[:-1] / (one @ one) for one in centred])
    # A short series understates its own persistence by about this much.
    lag = float(np.clip(lags + (1 + 3 * lags) / count, 0, 0.98).prod())
    # The rule minimises the error of a variance. An interval needs less bias, so longer blocks.
    length = 1.5 * (2 * lag / (1 - lag**2)) ** (2 / 3) * (1.5 * count) ** (1 / 3)
    return max(1, min(math.ceil(length), count // 4))


def block_correlations(series: FloatArray, length: int, seed: int = 0) -> FloatArray:
    """Spearman's ρ between the (k, n) series: (resamples + 1, k, k), the sample itself first.

    Resamples are made of runs of `length` neighbours, which wrap round the end.
    """
    count = series.shape[1]
    random = np.random.default_rng(seed)
    ranks = stats.rankdata(series, axis=1)
    found = [_correlations(ranks, np.arange(count)[None])]
    batches = min(RESAMPLES, math.ceil(RESAMPLES * count / _BATCH_CELLS))
    for batch in np.array_split(np.arange(RESAMPLES), batches):
        starts = random.integers(count, size=(len(batch), math.ceil(count / length), 1))
        picks = (starts + np.arange(length)).reshape(len(batch), -1)[:, :count] % count
        found.append(_correlations(ranks, picks))
    return np.concatenate(found)


def block_interval(
    draws: FloatArray, count: int, length: int, bound: float = 1.0
) -> dict[str, float]:
    """For a statistic within ±`bound`: Student's interval on Fisher's scale, a block a sample."""
    scaled = np.arctanh(np.clip(draws / bound, -0.9999, 0.9999))
    resamples, blocks = scaled[1:][~np.isnan(scaled[1:])], count / length
    if np.isnan(scaled[0]) or len(resamples) < 2 or resamples.std() < _ROUNDING:
        return {"effect": float(draws[0])}
    error = resamples.std() * math.sqrt(blocks / (blocks - 1))
    found = _student(scaled[0], error, blocks - 1)
    low, high = (bound * math.tanh(found[end]) for end in ("low", "high"))
    return {"effect": float(draws[0]), "low": low, "high": high, "p": found["p"]}


def _correlations(ranks: FloatArray, picks: IntArray) -> FloatArray:
    drawn = ranks[:, picks].transpose(1, 0, 2)
    drawn = drawn - drawn.mean(axis=2, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        drawn /= np.linalg.norm(drawn, axis=2, keepdims=True)
    return np.asarray(drawn @ drawn.transpose(0, 2, 1))


def _student(effect: float, error: float, freedom: float) -> dict[str, float]:
    reach = float(error * special.stdtrit(freedom, (1 + LEVEL) / 2))
    p = float(2 * special.stdtr(freedom, -abs(effect) / error))
    return {"low": effect - reach, "high": effect + reach, "p": p}


def _extreme_share(values: FloatArray) -> float:
    return float(np.mean(np.abs(values) >= abs(values[0]) - _ROUNDING))
