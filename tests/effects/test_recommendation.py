import json
import math
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suspense import InputError, build_catalogue, import_catalogue, recommend


def titles(*args, **options):
    return [result.title for result in recommend(*args, **options).results]


@pytest.fixture(scope="module")
def built(families):
    return build_catalogue(families)


@given(st.lists(st.sets(st.sampled_from("abcdefgh"), min_size=1), min_size=2, max_size=8))
def test_with_one_like_the_score_is_the_papers(stories):
    table = pd.DataFrame({"title": [f"s{n}" for n in range(len(stories))], "tags": stories})
    found = recommend(import_catalogue(table), "s0", method="paper")
    expected = {}
    for number, tags in enumerate(stories[1:], 1):
        if shared := tags & stories[0]:
            rarity = [math.log(len(stories) / sum(t in s for s in stories)) for t in shared]
            expected[f"s{number}"] = len(shared) / len(tags | stories[0]) * sum(sorted(rarity)[-3:])
    assert {result.title: result.score for result in found.results} == pytest.approx(expected)


def test_recurring_and_disliked_elements_are_weighed_as_documented(shelf):
    found = recommend(shelf, ["Ash", "Birch"], ["Dogwood"], method="paper")
    # dread 2, irony 2, slow burn 1, farce 1/2; Cedar adds plot twist 1 and the disliked chase 2.
    assert found.results[0].title == "Cedar"
    assert found.results[0].score == pytest.approx(3 / 8.5 * (math.log(6 / 4) + math.log(6 / 2)))
    first = found.narrative_signature[0]
    assert (first.name, first.likes, first.share) == ("irony", 2, pytest.approx(1 / 3))


@pytest.mark.parametrize("method", ["profile", "paper"])
def test_a_dislike_lowers_the_stories_like_it(shelf, method):
    assert titles(shelf, "Ash", "Dogwood", method=method)[-1] != "Dogwood"
    plain, wary = (
        {r.title: r.score for r in recommend(shelf, "Ash", against, method=method).results}
        for against in ([], ["Fir"])
    )
    assert wary["Cedar"] - wary["Birch"] < plain["Cedar"] - plain["Birch"]


@pytest.mark.parametrize("method", ["profile", "paper"])
def test_stories_with_like_effects_are_found(built, method):
    found = recommend(built, ["id:1", "id:3", "id:5"], ["id:0"], method=method)
    assert [int(result.id) % 2 for result in found.results] == [1] * 10
    assert not {"1", "3", "5"} & {result.id for result in found.results}
    for result in found.results:
        assert set(result.shared) <= set(built.elements(f"id:{result.id}"))
        assert result.shared[0] in result.explanation


def test_spoilers_are_named_only_when_asked_for(shelf, built):
    assert "twist" not in json.dumps(recommend(shelf, "Fir").to_dict())
    (told,) = recommend(shelf, "Fir", spoilers=True).results
    assert told.explanation == "It shares “plot twist” with Fir."
    hidden = [tag.name for tag in built.tags if tag.spoiler]
    safe, full = (json.dumps(recommend(built, "id:1", spoilers=s).to_dict()) for s in (False, True))
    assert not [name for name in hidden if name in safe]
    assert [name for name in hidden if name in full]


def test_elements_can_be_required_and_excluded(shelf):
    assert titles(shelf, "Elm", require=["Slow-Burn"], exclude=["chase"]) == ["Ash"]
    assert recommend(shelf, "Elm", require="wonder").notes[0].startswith("No other story")


def test_another_systems_candidates_are_ranked(shelf, tmp_path):
    (tmp_path / "list.txt").write_text("Dogwood\n\nbirch\nYew\nAsh\n")
    (tmp_path / "list.csv").write_text("id,score\n4,0.9\n2,0.1\n77,1\n")
    for source in (tmp_path / "list.txt", tmp_path / "list.csv", ["Dogwood", 2, "Yew"]):
        found = recommend(shelf, "Ash", candidates=source)
        assert [result.title for result in found.results] == ["Birch", "Dogwood"]
        assert "1 name no single story" in found.notes[0]


def test_a_blend_is_labelled_and_runs_between_its_two_scores(shelf, tmp_path):
    assert titles(shelf, "Ash", blend="sales", weight=0) == titles(shelf, "Ash")
    (tmp_path / "s.csv").write_text("title;stars\nBirch;1,5\nCedar;2,5\nElm;4,0\n")
    for options in (
        {"blend": "Sales"},
        {"blend": {"Birch": 1, "Cedar": 2e9, "Elm": 3e9}},
        {"blend": tmp_path / "s.csv", "score_column": "stars"},
    ):
        assert titles(shelf, "Ash", weight=1, **options) == ["Elm", "Cedar", "Birch"]
    assert recommend(shelf, "Ash", blend="sales").blend == "sales"
    assert recommend(shelf, "Ash").blend is None


def test_a_manuscript_gets_what_its_own_entry_would(built, families, sample, tmp_path):
    families.analysis("4").save(tmp_path / "draft.json")
    for method in ("profile", "paper"):
        new = recommend(built, str(tmp_path / "draft.json"), method=method, top=3)
        assert [result.title for result in new.results] == titles(
            built, "id:4", method=method, top=3
        )
    assert recommend(built, sample).likes == ("The Night Ferry",)
    other = replace(families.analysis("4"), signature=built.signature | {"heads": "other"})
    with pytest.raises(InputError, match="other settings"):
        recommend(built, other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"likes": []}, "at least one story"),
        ({"dislikes": "ash"}, "both liked and disliked"),
        ({"require": "dred"}, "Did you mean 'dread'"),
        ({"require": "dread", "exclude": "dread"}, "both required and excluded"),
        ({"method": "best"}, "no method"),
        ({"top": 0}, "at least 1"),
        ({"weight": 0.3}, "Add --blend"),
        ({"blend": "sales", "weight": math.nan}, "from 0 to 1"),
        ({"blend": "fame"}, r"columns \(sales\)"),
        ({"candidates": ["Yew"]}, "None of the candidates"),
        ({"likes": __file__}, "imported tags"),
    ],
)
def test_a_bad_query_is_refused(shelf, options, message):
    with pytest.raises(InputError, match=message):
        recommend(shelf, **{"likes": "Ash"} | options)


def test_from_a_table_to_recommendations_on_the_command_line(cli, tmp_path):
    table, saved = tmp_path / "tags.csv", tmp_path / "shelf.json"
    table.write_text("title,tags,sales\nAsh,a|b,1\n[bold]Birch\x1b[2J,a|b|c,2\nCedar,d,3\n")
    assert cli("catalogue", "import", table, "-o", table).returncode == 2
    assert "3 stories and 4 elements" in cli("catalogue", "import", table, "-o", saved).stdout
    screen = cli("recommend", saved, "--like", "ash", "--blend", "sales").stdout
    assert "Your narrative signature" in screen
    assert "blended: 50% elements, 50% sales" in screen
    assert "[bold]Birch[2J" in screen
    assert "It shares “a” and “b” with Ash." in screen
