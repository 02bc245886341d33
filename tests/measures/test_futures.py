import numpy as np
import pytest
from scipy.stats import entropy

from suspense.measures.futures import Futures


def test_a_case_worked_on_paper():
    futures = Futures(np.array([1.0, 0.0]), np.array([[1.0, 0.0], [0.0, 1.0]]))
    assert futures.forecast.tolist() == [0.5, 0.5]
    assert futures.forecast_error == pytest.approx([0.5, 0.5])
    assert (futures.ely_suspense, futures.ely_suspense_error) == pytest.approx((1, 1))


def test_the_error_of_suspense_matches_its_spread_over_samples():
    samples = np.random.default_rng(0).dirichlet([4, 1, 0.5], (500, 16))
    errors = [Futures(states[0], states).suspense_error for states in samples]
    spread = entropy(samples.mean(axis=1), base=2, axis=1).std()
    assert np.mean(errors) == pytest.approx(spread, rel=0.1)
