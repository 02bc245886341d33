import numpy as np
import pandas as pd
import pytest
from scipy.linalg import sqrtm
from sklearn.linear_model import Lasso

from scripts.simulate_studies import CORPORA, PLANTED, Corpus, regress_trial
from suspense.studies.regress import models


def with_dummies(problem):
    return np.hstack([problem.x, pd.get_dummies(problem.levels, dtype=float)])


@pytest.mark.parametrize("corpus", [Corpus(80, 3, levels=20), Corpus(80, 3, levels=1, clusters=15)])
def test_least_squares_has_the_textbook_sandwich(corpus):
    problem = corpus.problem(np.random.default_rng(0))
    x = with_dummies(problem)
    influence = np.linalg.pinv(x)
    keep = np.eye(80) - x @ influence
    residuals, variance = keep @ problem.y, 0
    for cluster in np.unique(problem.clusters):
        rows = np.flatnonzero(problem.clusters == cluster)
        widened = np.linalg.solve(sqrtm(keep[np.ix_(rows, rows)]), residuals[rows])
        variance += (influence[:, rows] @ widened) ** 2
    found = models.least_squares_intervals(problem)
    np.testing.assert_allclose(found["value"], (influence @ problem.y)[:7])
    # With clusters, the absorbed intercept is allowed for on average and not exactly.
    np.testing.assert_allclose(
        found["error"], variance[:7] ** 0.5, 0.05 if corpus.clusters else 1e-7
    )


def test_the_lasso_is_scikit_learns_with_free_controls():
    problem = Corpus(300, 10).problem(np.random.default_rng(0))
    weights, x = models.penalties(problem), with_dummies(problem)
    scales = 1 / np.maximum(np.append(weights, np.zeros(4)), 1e-9)
    plain = Lasso(1, fit_intercept=False, tol=1e-10, max_iter=10**5).fit(x * scales, problem.y)
    expected = (plain.coef_ * scales)[: len(weights)]
    np.testing.assert_allclose(models.lasso(problem), expected, atol=2e-3)
    np.testing.assert_allclose(models.lasso_intervals(problem, 20)["value"], expected, atol=2e-3)


@pytest.mark.parametrize("name", ["60 stories, 12 topics", "770 stories in 32 clusters"])
def test_simulated_intervals_cover(name):
    trials = pd.DataFrame([regress_trial(CORPORA[name], seed) for seed in range(250)]).mean()
    np.testing.assert_allclose(trials.iloc[:3], PLANTED, atol=0.04)
    assert trials.filter(like="covered").between(0.91, 0.985).all(), trials


def test_held_out_error_shows_overfitting():
    random = np.random.default_rng(0)
    x, y, roles = random.normal(size=(100, 50)), random.normal(size=100), np.full(50, models.TOPIC)
    problem = models.Problem(x, y, roles, np.zeros(100, int), np.arange(100))
    fitted, held_out = models.errors(problem, models.least_squares)
    assert fitted < 0.7 * y.var() and held_out > 1.5 * y.var()
    assert models.errors(problem, models.lasso)[1] < 1.2 * y.var()
