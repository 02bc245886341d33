import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import jensenshannon

from suspense.errors import InputError
from suspense.measures import information as info

TURNING = np.array([False, False, True, True])
# Rows of small whole numbers give exact zeros and exact ties, as a user's table would.
tables = arrays(int, (9, 4), elements=st.integers(0, 5)).map(
    lambda counts: (
        (rows := counts + (counts.sum(axis=1, keepdims=True) == 0))
        / rows.sum(axis=1, keepdims=True)
    )
)


@pytest.fixture
def reading():
    return np.random.default_rng(0).dirichlet(np.ones(4), size=(2, 20))


def test_measures_agree_with_scipy(reading):
    states, forecasts = reading
    before, after = states[:-1], states[1:]
    assert_allclose(info.suspense(forecasts), stats.entropy(forecasts, base=2, axis=1))
    assert_allclose(info.complexity(states), stats.entropy(states, base=2, axis=1))
    assert_allclose(
        info.plot_twist(states, forecasts),
        [np.nan, *jensenshannon(forecasts[:-1], after, base=2, axis=1) ** 2],
    )
    assert_allclose(info.pivot(states), [np.nan, *jensenshannon(before, after, 2, axis=1) ** 2])
    assert_allclose(info.pivot(states, "kl"), [np.nan, *stats.entropy(after, before, 2, axis=1)])


def test_predictability_is_a_difference_of_divergences(reading):
    states, forecasts = reading
    prior = np.array([0.4, 0.3, 0.2, 0.1])
    expected = [
        stats.entropy(state, prior, 2) - stats.entropy(state, forecast, 2)
        for state, forecast in zip(states[1:], forecasts, strict=False)
    ]
    assert_allclose(info.predictability(states, forecasts, prior), [np.nan, *expected])


def test_reversal_counts_only_turning_states_that_beat_the_forecast():
    states = np.array([[1, 0, 0, 0], [0, 0.25, 0.75, 0]])
    forecasts = np.array([[0.25, 0, 0.25, 0.5], [1, 0, 0, 0]])
    by_hand = (0.75 * math.log2(0.75 / 0.5) + 0.25 * math.log2(0.25 / 0.5)) / 2
    assert_allclose(info.reversal(states, forecasts, TURNING), [np.nan, by_hand])
    assert np.isnan(info.reversal(states, forecasts, np.zeros(4, dtype=bool))).all()


@pytest.mark.parametrize("scenes", [slice(None), slice(0, 8), slice(9, 20)])
def test_story_predictability_leaves_each_scene_out_of_its_prior(reading, scenes):
    states, forecasts = reading
    gains = [
        states[t] @ np.log2(forecasts[t - 1] / np.delete(states, t, axis=0).mean(axis=0))
        for t in range(20)[scenes]
        if t > 0
    ]
    assert info.story_predictability(states, forecasts, scenes) == pytest.approx(np.mean(gains))


def test_story_predictability_needs_eight_scenes(reading):
    states, forecasts = reading
    assert math.isnan(info.story_predictability(states[:7], forecasts[:7]))
    assert math.isnan(info.story_predictability(states, forecasts, slice(5, 12)))


def test_an_unusual_story_does_not_pass_for_a_predictable_one():
    same = np.tile([0.05, 0.95], (10, 1))
    assert np.nanmean(info.predictability(same, same, np.array([0.9, 0.1]))) > 2
    assert info.story_predictability(same, same) == pytest.approx(0, abs=1e-12)


def test_a_state_that_the_prior_rules_out_earns_nothing():
    states = np.array([[1.0, 0], [0, 1]])
    assert info.predictability(states, np.full((2, 2), 0.5), np.array([1.0, 0]))[1] == 0


def test_kl_is_capped_by_its_floor():
    assert info.pivot(np.eye(2), "kl")[1] == pytest.approx(math.log2(1e6))


def test_pure_but_varied_scenes_make_a_complex_story():
    assert not info.complexity(np.eye(4)).any()
    assert info.pooled_complexity(np.eye(4)) == pytest.approx(2)


@pytest.mark.parametrize(
    ("usable", "expected"),
    [
        ([1, 1, 1, 1], (0.2, 0.2 - 5.5 / 3)),
        ([1, 1, 1, 0], (2.5, 1.0)),
        ([0, 1, 0, 0], (2.0, np.nan)),
        ([0, 0, 0, 0], (np.nan, np.nan)),
    ],
)
def test_cliffhanger_passes_over_scraps(usable, expected):
    suspense = np.array([1.0, 2.0, 2.5, 0.2])
    assert_allclose(info.cliffhanger(suspense, np.array(usable, dtype=bool)), expected)


def test_one_scene_has_no_measure_of_change():
    one = np.full((1, 4), 0.25)
    for values in (
        info.plot_twist(one, one),
        info.reversal(one, one, TURNING),
        info.predictability(one, one, one[0]),
        info.pivot(one),
    ):
        assert_allclose(values, [np.nan])


def test_an_unknown_divergence_is_refused():
    with pytest.raises(InputError, match="'jsd' or 'kl'"):
        info.pivot(np.eye(2), "cosine")


@given(tables, tables)
def test_entropy_and_divergence_keep_their_bounds(p, q):
    assert ((info.entropy(p) >= 0) & (info.entropy(p) <= 2 + 1e-12)).all()
    divergence = info.jensen_shannon(p, q)
    assert_allclose(divergence, info.jensen_shannon(q, p))
    assert_allclose(
        divergence,
        info.entropy((p + q) / 2) - (info.entropy(p) + info.entropy(q)) / 2,
        atol=1e-12,
    )
    assert ((divergence >= 0) & (divergence <= 1)).all()
    assert not info.jensen_shannon(p, p).any()
    assert (info.reversal(p, q, TURNING)[1:] <= info.plot_twist(p, q)[1:] + 1e-12).all()


@given(tables, tables)
def test_exact_zeros_give_finite_results(states, forecasts):
    with np.errstate(all="raise"):
        assert np.isfinite(info.pivot(states, "kl")[1:]).all()
        assert np.isfinite(info.predictability(states, forecasts, states[0])[1:]).all()
        assert math.isfinite(info.story_predictability(states, forecasts))
