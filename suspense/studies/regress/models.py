"""The lasso and least squares, on numbers alone."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, LassoCV, LinearRegression
from sklearn.model_selection import PredefinedSplit

from suspense.arrays import BoolArray, FloatArray, IntArray
from suspense.studies.statistics import (
    LEVEL,
    ClusterBootstrap,
    group_means,
    t_intervals,
    within,
)

FOLDS = 5
CONTROL, TOPIC, MEASURE = range(3)
# One penalty strong enough for a hundred topics would flatten real effects of the few measures, so
# theirs may be lighter by one of these factors.
_RELIEFS = (1, 4, 16)
_RANK_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Problem:
    """`x` is (stories, columns); `roles` has one for each column, and no CONTROL is shrunk.

    Each of `levels` has an intercept of its own. That fixed effect is absorbed, by centring within
    levels, so it may have thousands of them. Stories of one of `clusters` are not independent.
    """

    x: FloatArray
    y: FloatArray
    roles: IntArray
    levels: IntArray
    clusters: IntArray

    def rows(self, chosen: BoolArray) -> Problem:
        parts = {name: getattr(self, name)[chosen] for name in ("x", "y", "levels", "clusters")}
        return replace(self, **parts)

    def columns(self, chosen: BoolArray) -> Problem:
        return replace(self, x=self.x[:, chosen], roles=self.roles[chosen])

    def centred(self) -> tuple[FloatArray, FloatArray]:
        return within(self.x, self.levels), within(self.y, self.levels)

    def folds(self, seed: int) -> IntArray:
        labels, codes = np.unique(self.clusters, return_inverse=True)
        return np.random.default_rng(seed).permutation(len(labels))[codes] % FOLDS

    def absorbed_inflation(self) -> float:
        """By how much centring has shrunk the variance of residuals, as clusters see it."""
        levels = len(np.unique(self.levels))
        cells = np.unique(np.column_stack([self.levels, self.clusters]), axis=0)
        # A level that lies inside one cluster costs the clusters nothing.
        spanning = np.bincount(cells[:, 0])[self.levels] > 1
        lost = levels - len(np.unique(self.levels[~spanning]))
        return float(spanning.sum() / (spanning.sum() - lost)) if lost else 1.0


Fitter = Callable[[Problem], FloatArray]


def least_squares(problem: Problem) -> FloatArray:
    return _solve(*problem.centred())


def lasso(problem: Problem, seed: int = 0) -> FloatArray:
    return _lasso(*problem.centred(), penalties(problem, seed))


def penalties(problem: Problem, seed: int = 0) -> FloatArray:
    """Each column's weight in the lasso, with the least cross-validated error."""
    shrunk, is_measure = problem.roles != CONTROL, problem.roles == MEASURE
    x, y, _ = _partial_out(*problem.centred(), shrunk)
    mixed = is_measure.any() and (problem.roles == TOPIC).any()
    tried = []
    for relief in _RELIEFS if mixed else _RELIEFS[:1]:
        scales = np.where(is_measure, relief, 1.0)
        search = LassoCV(fit_intercept=False, cv=PredefinedSplit(problem.folds(seed)))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            search.fit(x * scales[shrunk], y)
        tried.append((search.mse_path_.mean(axis=1).min(), shrunk * search.alpha_ / scales))
    return min(tried, key=lambda trial: trial[0])[1]


def lasso_intervals(problem: Problem, resamples: int, seed: int = 0) -> dict[str, FloatArray]:
    """Percentile intervals, at the penalty chosen on the whole sample."""
    penalty, (x, y) = penalties(problem, seed), problem.centred()
    data = np.column_stack([x, y])
    bootstrap = ClusterBootstrap(problem.clusters, resamples, seed)
    draws = np.empty((1 + resamples, x.shape[1]))
    for draw, weights in zip(draws, bootstrap.weights, strict=True):
        shares = weights[bootstrap.codes]
        scaled = data * np.sqrt(shares / shares.sum())[:, None]
        # A few rows with the same mean cross-products give the same fit, in far less time.
        values, vectors = np.linalg.eigh(scaled.T @ scaled)
        rows = (vectors * np.sqrt(np.maximum(values, 0) * len(values))).T
        draw[:] = _lasso(rows[:, :-1], rows[:, -1], penalty)
    ends = np.quantile(draws[1:], [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    # An end at zero says that the lasso often drops the term, and stays there.
    widened = draws[0] + (ends - draws[0]) * np.sqrt(problem.absorbed_inflation())
    low, high = np.where(ends == 0, 0.0, widened)
    return {"value": draws[0] + 0.0, "low": low, "high": high}


def least_squares_intervals(problem: Problem) -> dict[str, FloatArray]:
    """Intervals that hold where errors differ in size (HC2) or go together in clusters (CR2)."""
    x, y = problem.centred()
    basis, sizes, directions = linalg.svd(x, full_matrices=False)
    kept = sizes > _RANK_TOLERANCE * sizes[0]
    basis, influence = basis[:, kept], basis[:, kept] / sizes[kept] @ directions[kept]
    residuals = y - basis @ (basis.T @ y)
    clusters = np.unique(problem.clusters, return_inverse=True)[1]
    counts = np.bincount(clusters)
    if counts.max() == 1:
        leverage = (basis**2).sum(axis=1) + 1 / np.bincount(problem.levels)[problem.levels]
        variance = (residuals * _inverse_root(1 - leverage)) ** 2 @ influence**2
        freedom = np.full(x.shape[1], len(y) - kept.sum() - len(np.unique(problem.levels)))
    else:
        scores, loads = np.empty((2, len(counts), x.shape[1]))
        for place, rows in enumerate(np.split(np.argsort(clusters), np.cumsum(counts)[:-1])):
            axes, roots, _ = linalg.svd(basis[rows], full_matrices=False)
            extra = (_inverse_root(1 - roots**2) - 1) * (axes.T @ residuals[rows])
            scores[place] = (residuals[rows] + axes @ extra) @ influence[rows]
            loads[place] = (influence[rows] ** 2).sum(axis=0)
        variance = (scores**2).sum(axis=0) * problem.absorbed_inflation()
        # The effective number of clusters is lower where a few of them decide a coefficient.
        effective = loads.sum(axis=0) ** 2 / np.maximum((loads**2).sum(axis=0), 1e-300)
        freedom = np.maximum(effective - 1, 1)
    return t_intervals(y @ influence, np.sqrt(variance), freedom)


def identified(problem: Problem) -> BoolArray:
    """Which columns are not a combination of the others and the fixed effects."""
    x = problem.centred()[0]
    values, vectors = np.linalg.eigh(x.T @ x / len(x))
    flat = values <= _RANK_TOLERANCE**2 * max(values[-1], 1.0)
    return (vectors[:, flat] ** 2).sum(axis=1) < 1e-4


def errors(problem: Problem, fit: Fitter, seed: int = 0) -> tuple[float, float]:
    """Mean squared error in sample, and on folds that the whole fit, tuning too, never saw."""
    folds, held_out = problem.folds(seed), np.empty(len(problem.y))
    for fold in np.unique(folds):
        held_out[folds == fold] = _misses(
            problem.rows(folds != fold), problem.rows(folds == fold), fit
        )
    return float(np.mean(_misses(problem, problem, fit) ** 2)), float(np.mean(held_out**2))


def _misses(train: Problem, test: Problem, fit: Fitter) -> FloatArray:
    """A level that the fit never saw gets the average intercept."""
    coefficients = fit(train)
    rest = train.y - train.x @ coefficients
    intercepts = group_means(rest - rest.mean(), train.levels, int(test.levels.max()) + 1)
    return test.y - test.x @ coefficients - rest.mean() - intercepts[test.levels]


def _solve(x: FloatArray, y: FloatArray) -> FloatArray:
    if x.shape[1] == 0:
        return np.zeros((0, *y.shape[1:]))
    return LinearRegression(fit_intercept=False, tol=_RANK_TOLERANCE).fit(x, y).coef_.T


def _partial_out(
    x: FloatArray, y: FloatArray, penalised: BoolArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """What the free columns leave of the penalised ones and of y, and their coefficients."""
    targets = np.column_stack([x[:, penalised], y])
    explained = _solve(x[:, ~penalised], targets)
    rest = targets - x[:, ~penalised] @ explained
    return rest[:, :-1], rest[:, -1], explained


def _lasso(x: FloatArray, y: FloatArray, weights: FloatArray) -> FloatArray:
    penalised = weights > 0
    rest, target, explained = _partial_out(x, y, penalised)
    coefficients = np.zeros(len(weights))
    if penalised.any():
        # Scaling a column up lowers its penalty in proportion.
        scales = weights.max() / weights[penalised]
        model = Lasso(weights.max(), fit_intercept=False, precompute=True)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            coefficients[penalised] = model.fit(rest * scales, target).coef_ * scales
    coefficients[~penalised] = explained[:, -1] - explained[:, :-1] @ coefficients[penalised]
    return coefficients


def _inverse_root(values: FloatArray) -> FloatArray:
    """0 where a story is fitted exactly, since its residual then says nothing."""
    return (values > 1e-8) / np.sqrt(np.maximum(values, 1e-8))
