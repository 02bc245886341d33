import numpy as np
import pandas as pd
import pytest

from suspense import InputError, Story, analyze
from suspense.studies.experiments import ratings
from tests.studies.experiments.simulated import book

BOOK = book(0)
TRUE = BOOK.scenes["suspense"].rename("rating").reset_index()


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (TRUE, {}),
        (TRUE.assign(rating=[[value - 1, value + 1] for value in TRUE["rating"]]), {}),
        (TRUE.assign(scene=TRUE["scene"] + 1).sample(frac=1, random_state=0), {}),
        (TRUE[5:50].assign(scene=TRUE["scene"] + 1), {"numbered_from": 1}),
        (pd.concat(TRUE.assign(rating=TRUE["rating"] + k * TRUE["scene"]) for k in (1, -1)), {}),
        (TRUE.assign(a=TRUE["rating"], b=np.nan, rating=0), {"rating_columns": "a, B"}),
        (
            BOOK.chapters["cliffhanger"].rename("score").reset_index(),
            {"measure": "cliffhanger"},
        ),
    ],
)
def test_ratings_meet_the_right_scenes(table, options):
    rated = ratings(table, story=BOOK, **options).table
    assert rated["rating"].to_numpy() == pytest.approx(rated["value"].to_numpy())


def test_passages_are_read_in_order_within_their_own_story(sample):
    scenes = [scene.text[:150] for scene in Story.from_file(sample).scenes[:10]]
    table = pd.DataFrame(
        {"story": ["b"] * 6 + ["a"] * 4, "order": range(10), "text": scenes, "rating": range(10)}
    )
    found = ratings(pd.concat([table[:6][::-1], table]))
    expected = [analyze(Story.from_scenes(part)).scenes for part in (scenes[:6], scenes[6:])]
    assert found.table["value"].tolist() == pytest.approx(pd.concat(expected)["suspense"].tolist())
    assert found.table["position"].tolist()[4:8] == pytest.approx([0.8, 1, 0, 1 / 3])
    assert found.table["ratings"].tolist() == [2] * 6 + [1] * 4


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TRUE[5:50], {}, "--numbered-from"),
        (TRUE.assign(scene=TRUE["scene"] * 2), {}, "the story's run from 0"),
        (TRUE.assign(chapter=TRUE["scene"] // 9, scene=TRUE["scene"] % 9), {}, "two chapters"),
        (BOOK.scenes.assign(mine=1), {}, "--rating-columns"),
        (TRUE[:5], {}, "needs 8 scenes"),
        (TRUE.assign(rating=3), {}, "the same rating"),
        (TRUE.assign(rating="high"), {}, "'high' in column 'rating'"),
        (TRUE.rename(columns={"rating": "dread"}), {}, "--rating-columns"),
        (TRUE, {"block": 500}, "--block"),
        (TRUE, {"story": None}, "--story"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        ratings(table, **{"story": BOOK} | options)
