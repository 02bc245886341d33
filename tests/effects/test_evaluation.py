import json

import numpy as np
import pandas as pd
import pytest

from suspense import InputError, evaluate_recommendations, import_catalogue
from suspense.effects.audience import Audience
from suspense.effects.evaluation import judge
from suspense.report.recommendations import show_evaluation


@pytest.fixture(scope="module")
def ratings():
    """Each user likes 60 stories of one family, and dislikes 10 of it and 40 of the other."""
    random, rows = np.random.default_rng(0), []
    for user in range(12):
        own, other = (random.permutation(range((user // 2 + s) % 2, 200, 2)) for s in (0, 1))
        rows += [(user, story, 4.0) for story in own[:60]]
        rows += [(user, story, 2.0) for story in [*own[60:70], *other[:40]]]
    return pd.DataFrame([*rows, (99, 0, 5.0)], columns=["userId", "movieId", "rating"])


@pytest.fixture(scope="module")
def numbered():
    return import_catalogue(pd.DataFrame({"id": range(200), "title": "Story", "tags": "a"}))


def test_figures_agree_with_counting_by_hand():
    nan = np.nan
    given = np.array([[5, 4, 2, nan, 3], [nan, 1, 3.5, nan, 4]])
    picks = np.array([[0, 1], [0, 3], [1, 2], [0, 3]])
    (row,) = judge({"m": picks}, np.array([0, 0, 1, 1]), given)
    figures = {"hit": 2 / 4, "liked": 3 / 8, "disliked": 1 / 8, "unseen": 3 / 8, "relevance": 3}
    figures |= {"harmonic_mean": 2 / (1 / 3 + 8 / 3), "coverage": 4 / 5, "hit_lead": 0}
    assert {name: row[name] for name in figures} == pytest.approx(figures)


def test_the_halves_share_no_user_and_popularity_leaves_out_their_answers(ratings, numbered):
    tuning, reporting, both = (
        Audience.of(ratings, numbered, half) for half in ("tuning", "reporting", "all")
    )
    assert len(both.ratings) == 12
    np.testing.assert_array_equal(tuning.ratings, both.ratings[::2])
    np.testing.assert_array_equal(reporting.ratings, both.ratings[1::2])
    own = np.isfinite(reporting.ratings).sum(axis=0)
    np.testing.assert_array_equal(reporting.popularity + own, both.popularity)


def test_a_planted_taste_is_found_by_effects_and_not_by_chance(families, ratings, capsys):
    evaluation = evaluate_recommendations(families, ratings, queries=8, users="all")
    rows = evaluation.table.query("likes == 4 and depth == 30").set_index("method")
    # Of a family's 96 other stories, 56 are liked; of all 194, too.
    for method, share in {"effects, profile": 56 / 96, "genre overlap": 56 / 96}.items():
        assert rows.liked[method] == pytest.approx(share, abs=0.07)
    for method in ("random", "same lengths"):
        assert rows.liked[method] == pytest.approx(56 / 194, abs=0.07)
    assert rows.relevance_lead_low["random"] > 0
    assert len(json.loads(json.dumps(evaluation.to_dict(), allow_nan=False))["results"]) == 4 * 9
    show_evaluation(evaluation)
    assert "plot embedding" in capsys.readouterr().out


def test_a_querys_own_stories_are_never_recommended(numbered):
    # Everyone likes the same 50, so the most popular 30 are liked whichever are left out.
    rows = [(user, story, 5) for user in range(4) for story in range(50)]
    rows += [(user, story, 1) for user in range(4) for story in (50, 51)]
    rows += [(user, story, 3) for user in (8, 9) for story in (50, 51)]
    table = pd.DataFrame(rows, columns=["user", "id", "rating"])
    found = evaluate_recommendations(numbered, table, queries=2).table
    disliked = (
        found.query("method == 'most popular' and depth == 10").set_index("dislikes").disliked
    )
    assert disliked.to_dict() == pytest.approx({2: 0, 0: 0.2})


def test_ratings_that_cannot_serve_are_refused(ratings, numbered):
    for table, message in (
        (ratings.assign(movieId="x"), "rates no story"),
        (ratings.assign(rating=80), "outside 0 to 5"),
        (ratings.head(70), "needs 2"),
    ):
        with pytest.raises(InputError, match=message):
            evaluate_recommendations(numbered, table)
