from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from suspense.measures.turning_points import chances, turning_points


def test_chances_match_a_sum_over_every_ordered_placing():
    scores = np.random.default_rng(0).normal(size=(9, 5))
    expected = np.zeros_like(scores)
    for placing in combinations(range(9), 5):
        expected[placing, range(5)] += np.exp(scores[placing, range(5)].sum())
    np.testing.assert_allclose(chances(scores), expected / expected.sum(axis=0))


def test_plain_evidence_decides():
    scores = np.zeros((200, 5))
    scores[[9, 50, 51, 170, 199], range(5)] = 20
    assert [point.scene for point in turning_points(scores)] == [9, 50, 51, 170, 199]


@given(st.integers(5, 300), st.integers(0, 1000), st.sampled_from([0.1, 3, 8]))
def test_points_come_in_order_and_skip_barred_scenes(count, seed, strength):
    chance = np.random.default_rng(seed)
    scores = chance.normal(size=(count, 5)) * strength
    barred = chance.permutation(count)[: chance.integers(count - 4)]
    scores[barred] = -np.inf
    scenes = [point.scene for point in turning_points(scores)]
    assert scenes == sorted(set(scenes) - set(barred))
