import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.stats import gmean

from suspense.measures.ellipsoid import opening_volumes


def by_primal(points):
    """Maximise det A subject to |Ax + b| <= 1, with SciPy's general solver."""
    size = points.shape[1]
    upper = np.triu_indices(size, 1)

    def slack(x):
        matrix = np.diag(np.exp(x[:size]))
        matrix[upper] = x[2 * size :]
        return 1 - ((points @ matrix + x[size : 2 * size]) ** 2).sum(axis=1)

    start = np.zeros(2 * size + len(upper[0]))
    start[:size] = -np.log(2 * np.abs(points).max())
    result = minimize(
        lambda x: -x[:size].mean(), start, constraints={"type": "ineq", "fun": slack}, tol=1e-10
    )
    return np.exp(result.fun)


@pytest.mark.parametrize(("count", "dimensions"), [(3, 2), (10, 9), (40, 576)])
def test_independent_points_follow_the_closed_form(count, dimensions):
    points = np.random.default_rng(0).normal(size=(count, dimensions))
    expected = [
        np.sqrt((t - 1) / t) * gmean(np.linalg.svdvals(points[:t] - points[:t].mean(0))[: t - 1])
        for t in range(2, count + 1)
    ]
    assert_allclose(opening_volumes(points), [0, *expected])


@pytest.mark.parametrize(("count", "dimensions"), [(20, 2), (300, 2), (40, 3), (30, 5)])
def test_more_points_than_dimensions_match_the_primal_problem(count, dimensions):
    points = np.random.default_rng(count).normal(size=(count, dimensions))
    volumes = opening_volumes(points)
    measured = [t for t in range(dimensions + 1, count) if np.isfinite(volumes[t])]
    for t in [*measured[:: len(measured) // 5], count - 2, count - 1]:
        assert volumes[t] == pytest.approx(by_primal(points[: t + 1]), rel=2e-5)


def test_a_box_in_a_larger_space():
    corners = np.array(list(itertools.product([-1, 1], [-2, 2], [-4, 4])), dtype=float)
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(50, 3))).Q
    assert opening_volumes(corners @ basis.T + 7)[-1] == pytest.approx(np.sqrt(3) * 2, rel=1e-5)


def test_a_line_has_half_its_length():
    points = np.outer([0, 1, 0.5, 4, -2, 3], [0.6, 0.8])
    assert_allclose(opening_volumes(points), [0, 0.5, 0.5, 2, 3, 3], rtol=1e-5)


def test_many_dimensions_with_points_inside():
    chance = np.random.default_rng(0)
    axes = chance.uniform(1, 3, size=80)
    inside = chance.normal(size=(200, 80))
    inside *= 0.9 / np.linalg.norm(inside, axis=1, keepdims=True)
    points = chance.permutation(np.vstack([np.eye(80), -np.eye(80), inside])) * axes
    assert opening_volumes(points)[-1] == pytest.approx(gmean(axes), rel=1e-3)
