"""Intervals, tests and effect sizes for observations that come in clusters (prompts, books).

The bootstrap gives each cluster a random exponential weight (Rubin's Bayesian bootstrap), so that
no resample loses a small group. An interval is the estimate ± t × the bootstrap's standard error:
percentiles run too narrow with few clusters, and this way the interval and the p-value agree.
"""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from suspense.arrays import FloatArray, IntArray

LEVEL = 0.95
RESAMPLES = 2000
# A union of independent clusters is a cluster too, so beyond this they are dealt into this many.
_MOST_CLUSTERS = 2000
# A difference this small is rounding error, however small its standard error.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error, 95% interval and two-sided p-value against zero."""

    value: float
    error: float
    low: float
    high: float
    p: float


class ClusterBootstrap:
    """One set of resamples of the rows' clusters, which any number of statistics can share.

    Its results are *draws*: arrays whose row 0 is the statistic itself and whose other rows are its
    resamples. Any arithmetic on draws gives draws, and `intervals` sums them up.
    """

    def __init__(self, clusters: ArrayLike, resamples: int = RESAMPLES, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        labels, codes = np.unique(np.asarray(clusters), return_inverse=True)
        self.count = min(len(labels), _MOST_CLUSTERS)
        self.codes: IntArray = (random.permutation(len(labels)) % max(self.count, 1))[codes]
        resampled = random.standard_exponential((resamples, self.count))
        self.weights: FloatArray = np.vstack([np.ones(self.count), resampled])

    def of_rows(self, rows: IntArray) -> ClusterBootstrap:
        """The same resamples, for values that belong to these rows alone."""
        narrowed = copy.copy(self)
        narrowed.codes = self.codes[rows]
        return narrowed

    def totals(self, values: ArrayLike, groups: IntArray | None = None) -> FloatArray:
        """Each cluster's sum, with NaN as 0: (clusters, columns).

        Either `values` is (rows, columns), or it is (rows,) and each of `groups` 0, 1, ... makes a
        column.
        """
        values, rows = np.nan_to_num(np.asarray(values, dtype=float)), len(self.codes)
        if groups is not None:
            size = int(groups.max()) + 1
            cells = np.bincount(self.codes * size + groups, values, self.count * size)
            return cells.reshape(self.count, size).astype(float)
        members = (np.ones(rows), (self.codes, np.arange(rows)))
        return sparse.csr_array(members, (self.count, rows)) @ values.reshape(rows, -1)

    def means(
        self, values: ArrayLike, groups: IntArray | None = None
    ) -> tuple[FloatArray, FloatArray]:
        """Draws of each column's mean, leaving out NaN, and each one's degrees of freedom."""
        known = ~np.isnan(np.asarray(values, dtype=float))
        return self.ratios(self.totals(values, groups), self.totals(known, groups))

    def ratios(self, above: FloatArray, below: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Draws of one total over another, both (clusters, columns), and degrees of freedom."""
        with np.errstate(divide="ignore", invalid="ignore"):
            draws = (self.weights @ above) / (self.weights @ below)
            # Kish's effective count: a few large clusters outweigh many small ones.
            count = below.sum(axis=0) ** 2 / (below**2).sum(axis=0)
            count = np.where(count > 1 + 1e-9, count, np.nan)
        # These weights give a mean (n - 1) / (n + 1) of its unbiased variance.
        draws[1:] = draws[0] + (draws[1:] - draws[0]) * np.sqrt((count + 1) / (count - 1))
        return draws, count - 1


def standard_errors(draws: FloatArray) -> FloatArray:
    return draws[1:].std(axis=0, ddof=1)


def intervals(draws: FloatArray, freedom: ArrayLike) -> dict[str, FloatArray]:
    """The fields of `Estimate` for every statistic in `draws`. One cluster gives no interval."""
    return t_intervals(draws[0], standard_errors(draws), freedom)


def t_intervals(value: FloatArray, error: FloatArray, freedom: ArrayLike) -> dict[str, FloatArray]:
    reach = error * special.stdtrit(freedom, (1 + LEVEL) / 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        size = np.where(np.abs(value) < _ROUNDING, 0.0 * error, np.abs(value) / error)
    p = 2 * special.stdtr(freedom, -size)
    return {"value": value, "error": error, "low": value - reach, "high": value + reach, "p": p}


def welch_freedom(*terms: tuple[FloatArray, ArrayLike]) -> FloatArray:
    """Degrees of freedom of a sum or difference of independent terms, each (draws, freedom)."""
    parts = [(standard_errors(draws) ** 2 + _ROUNDING**2, freedom) for draws, freedom in terms]
    total = np.sum([variance for variance, _ in parts], axis=0)
    return total**2 / np.sum([variance**2 / freedom for variance, freedom in parts], axis=0)


def mean_estimate(values: ArrayLike, clusters: ArrayLike | None = None, seed: int = 0) -> Estimate:
    """The mean of the values that are not NaN. For a paired test, pass the differences."""
    values = np.asarray(values, dtype=float)
    if np.isnan(values).all():
        return Estimate(*[math.nan] * 5)
    bootstrap = ClusterBootstrap(range(len(values)) if clusters is None else clusters, seed=seed)
    fields = intervals(*bootstrap.means(values))
    return Estimate(**{name: float(field[0]) for name, field in fields.items()})


def holm(p_values: ArrayLike) -> FloatArray:
    """Holm's correction, which bounds the chance of any false finding. NaN is not a test."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0)


def hedges_g(difference: ArrayLike, variance: ArrayLike, freedom: ArrayLike) -> FloatArray:
    """A difference in standard deviations, less the upward bias of a small sample.

    `variance` is the pooled variance within groups, or that of paired differences for d_z.
    """
    variance, freedom = np.asarray(variance, dtype=float), np.asarray(freedom, dtype=float)
    usable = (variance > _ROUNDING**2) & (freedom > 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(
            usable, difference / np.sqrt(variance) * (1 - 3 / (4 * freedom - 1)), np.nan
        )


def paired_effect(differences: ArrayLike) -> float:
    """The mean difference over the differences' standard deviation (d_z), with Hedges's factor."""
    values = np.asarray(differences, dtype=float)
    values = values[~np.isnan(values)]
    if len(values) < 3:
        return math.nan
    return float(hedges_g(values.mean(), values.var(ddof=1), len(values) - 1))


def group_means(values: FloatArray, groups: IntArray, size: int = 0) -> FloatArray:
    """The mean of the rows of each of `groups` 0, 1, ...; 0 for a group that has none."""
    counts = np.bincount(groups, minlength=size)
    shares = (1 / counts[groups], (groups, np.arange(len(groups))))
    return sparse.csr_array(shares, (len(counts), len(groups))) @ values


def within(values: FloatArray, groups: IntArray) -> FloatArray:
    """Each row less its group's mean."""
    return values - group_means(values, groups)[groups]
