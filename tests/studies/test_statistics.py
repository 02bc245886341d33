import math

import numpy as np
import pytest
from scipy import stats

from suspense.studies.statistics import (
    ClusterBootstrap,
    hedges_g,
    holm,
    intervals,
    mean_estimate,
    paired_effect,
    welch_freedom,
)


@pytest.mark.parametrize("count", [4, 32, 5000])
def test_a_mean_has_the_interval_and_p_of_a_t_test(count):
    values = np.random.default_rng(count).normal(count**-0.5, 1, count)
    found, test = mean_estimate(values), stats.ttest_1samp(values, 0)
    low, high = test.confidence_interval()
    assert found.value == pytest.approx(values.mean())
    assert found.high - found.low == pytest.approx(high - low, rel=0.06)
    assert found.p == pytest.approx(test.pvalue, abs=0.03)


def test_copies_within_a_cluster_add_no_certainty():
    values = np.random.default_rng(0).normal(size=20)
    copied = mean_estimate(np.repeat(values, 9), np.repeat(np.arange(20), 9))
    assert copied.error == pytest.approx(mean_estimate(values).error)


def test_independent_groups_give_welchs_test():
    random = np.random.default_rng(1)
    small, large = random.normal(1, 3, 6), random.normal(0, 1, 60)
    draws, freedom = ClusterBootstrap(range(66)).means([*small, *large], np.repeat([0, 1], [6, 60]))
    together = welch_freedom((draws[:, 0], freedom[0]), (draws[:, 1], freedom[1]))
    found = intervals(draws[:, 0] - draws[:, 1], together)
    expected = stats.ttest_ind(small, large, equal_var=False)
    assert together == pytest.approx(expected.df, rel=0.02)
    assert found["p"] == pytest.approx(expected.pvalue, abs=0.03)


def test_too_little_gives_no_interval_and_no_change_gives_no_finding():
    assert math.isnan(mean_estimate([1.0, 2.0], ["a", "a"]).low)
    assert math.isnan(mean_estimate([math.nan]).value)
    assert mean_estimate([0.0, 0.0, 0.0, math.nan]).p == 1


def test_holm_and_effect_sizes_by_hand():
    np.testing.assert_allclose(
        holm([0.01, np.nan, 0.04, 0.03, 0.9]), [0.04, np.nan, 0.09, 0.09, 0.9]
    )
    assert hedges_g(1.0, 4.0, 19) == pytest.approx(0.5 * 0.96)
    assert paired_effect([1, 2, 3]) == pytest.approx(2 * 4 / 7)
