import numpy as np
from scipy.stats import entropy

from suspense.measures.resonance import novelty, resonance, transience


def test_each_is_the_papers_mean_of_divergences():
    states = np.random.default_rng(0).dirichlet(np.ones(4), 12)
    for t in range(3, 9):
        past = np.mean([entropy(states[t], states[t - d], base=2) for d in (1, 2, 3)])
        future = np.mean([entropy(states[t], states[t + d], base=2) for d in (1, 2, 3)])
        found = [measure(states, 3)[t] for measure in (novelty, transience, resonance)]
        np.testing.assert_allclose(found, [past, future, past - future])


def test_a_lasting_change_resonates_and_a_blip_does_not():
    calm, storm = [0.9, 0.1], [0.1, 0.9]
    assert resonance(np.array([calm] * 3 + [storm] * 4), 2)[3] > 2
    assert resonance(np.array([calm] * 3 + [storm] + [calm] * 3), 2)[3] == 0


def test_scenes_without_a_whole_window_have_none():
    states = np.full((5, 2), 0.5)
    assert np.isnan(resonance(states, 2)).tolist() == [True, True, False, True, True]
    assert np.isnan(novelty(states, 5)).all()
