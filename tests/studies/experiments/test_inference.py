import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter

from suspense.studies.experiments.agreement import agreement
from suspense.studies.experiments.inference import against, shift_differences, shift_test


def drifting(random, count):
    return lfilter([1], [1, -0.8], random.normal(size=count + 50))[50:]


def by_hand(values, marks):
    shifted = [np.roll(marks, shift) for shift in range(len(marks))]
    differences = np.abs([values[at].mean() - values[~at].mean() for at in shifted])
    return np.mean(differences >= differences[0] - 1e-12)


def test_the_shift_test_and_its_interval_match_brute_force():
    random = np.random.default_rng(0)
    marks = random.random(150) < 0.1
    values = drifting(random, 150) + 0.5 * marks
    found = shift_test([shift_differences(values, marks)])
    assert found["effect"] == pytest.approx(values[marks].mean() - values[~marks].mean())
    assert found["p_permutation"] == by_hand(values, marks)
    for end, outwards in ((found["low"], -1e-6), (found["high"], 1e-6)):
        assert by_hand(values - (end - outwards) * marks, marks) > 0.05
        assert by_hand(values - (end + outwards) * marks, marks) <= 0.05


def test_autocorrelation_fools_a_t_test_and_not_the_shift_test():
    random = np.random.default_rng(1)
    marks = np.isin(np.arange(200), [*range(20, 28), *range(90, 98)])
    series = [drifting(random, 200) for _ in range(400)]
    shifts = np.mean([shift_test([shift_differences(one, marks)])["p"] <= 0.05 for one in series])
    plain = np.mean([stats.ttest_ind(one[marks], one[~marks]).pvalue <= 0.05 for one in series])
    assert 0.02 < shifts < 0.08 < 0.25 < plain


def test_one_value_against_many_is_a_t_test_with_a_sample_of_one():
    others = np.random.default_rng(2).normal(size=19)
    found, expected = against(4.0, others), stats.ttest_ind([4.0], others)
    assert found["p"] == pytest.approx(expected.pvalue)
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected.confidence_interval()))
    assert found["p_permutation"] == 1 / 20


def results(value, rating):
    table = pd.DataFrame({"value": value, "rating": rating, "position": range(len(value))})
    return agreement(table, "x").set_index("scope")


def test_a_measure_that_only_follows_position_gains_nothing():
    random = np.random.default_rng(3)
    value, rating = -np.arange(120) / 20 + random.normal(size=(2, 120))
    found = results(value, rating)
    assert found["effect"]["agreement"] == pytest.approx(stats.spearmanr(value, rating).statistic)
    assert found["effect"]["baseline"] == pytest.approx(-stats.spearmanr(range(120), rating)[0])
    ranks = stats.rankdata([value, rating], axis=1)
    rest = [one - np.polyval(np.polyfit(range(120), one, 1), range(120)) for one in ranks]
    assert found["effect"]["partial"] == pytest.approx(stats.pearsonr(*rest).statistic)
    assert found["low"]["agreement"] > 0
    assert found["low"]["partial"] < 0 < found["high"]["partial"]


def test_autocorrelation_fools_spearmans_test_and_not_the_block_bootstrap():
    random = np.random.default_rng(4)
    pairs = [(drifting(random, 60), drifting(random, 60)) for _ in range(60)]
    blocks = np.mean([results(*pair)["p"]["agreement"] <= 0.05 for pair in pairs])
    plain = np.mean([stats.spearmanr(*pair).pvalue <= 0.05 for pair in pairs])
    assert blocks <= 0.1 < 0.2 < plain
