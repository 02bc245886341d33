import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suspense import Analysis, StateSpace, Story, analyze, assess
from suspense.manuscript.quotations import LENGTH, first_lines, last_lines, telling_lines
from suspense.manuscript.wording import name_chapters
from suspense.story import Chapter
from tests.manuscript import toys


@pytest.fixture(scope="module")
def findings(norms):
    book = toys.analysis(
        "plain plain plain tense",  # scenes 0-3
        "plain calm calm calm calm calm calm calm",  # 4-11
        "plain plain plain tense secret plain",  # 12-17
        "tense battle battle tense tense",  # 18-22
        "plain plain calm",  # 23-25
    )
    return assess(book, norms=norms)


def test_endings_are_ranked_without_the_last(findings):
    assert [each.chapter for each in findings.strongest_endings] == [0, 3]
    assert findings.weakest_endings[0].chapter == 1
    assert findings.ending.chapter == 4
    assert findings.ending.claim.startswith("The story ends closed")
    assert findings.analysis.scenes["text"][3].endswith(findings.strongest_endings[0].quotation)


def test_a_twist_says_what_was_expected_and_what_came(findings):
    twist = findings.twists[0]
    assert (twist.scene, twist.place, twist.expected, twist.came) == (
        16,
        "Chapter 3",
        "threat",
        "reveal",
    )
    assert (twist.foreseen, twist.share) == pytest.approx((0.1 / 7, 0.8 + 0.2 / 7))
    assert "Expected danger or calm; a revelation came" in twist.claim


def test_slack_climax_pivots_and_teasers(findings):
    (slack,) = findings.slack
    assert 5 <= slack.scene <= 6
    assert 11 <= slack.last_scene <= 12
    assert slack.words == 120 * (slack.last_scene + 1 - slack.scene)
    assert findings.climax.scene in (19, 20, 21)
    assert {3, 16} <= {each.scene for each in findings.pivotal}
    assert [each.scene for each in findings.teasers] == [
        3
    ]  # scene 15 is as tense, but by the twist


def test_romantic_tension_is_not_slack(norms):
    calm, yearning = (
        toys.analysis(f"tense {f'{mood} ' * 9} tense") for mood in ("calm", "yearning")
    )
    assert list(calm.scenes["suspense"]) == list(yearning.scenes["suspense"])
    assert assess(calm, norms=norms).slack
    assert not assess(yearning, norms=norms).slack


def test_a_calm_story_has_no_twist_climax_hook_or_teaser(norms):
    found = assess(toys.analysis(*["calm calm plain calm"] * 4), norms=norms)
    for key in ("twists", "climax", "strongest_endings", "teasers"):
        assert not found.sections[key].moments
        assert found.sections[key].note.startswith("No ")


def test_a_scrap_is_never_ranked(norms):
    texts = (
        toys.prose("plain calm calm") + "\n\nThe secret came.",
        "A tense word.",
        toys.prose("calm"),
    )
    book = analyze(Story("", tuple(Chapter("", text) for text in texts)), toys.SETTINGS)
    found = assess(book, norms=norms)
    assert book.scenes["reversal"].idxmax() == 3
    assert [each.scene for each in found.endings] == [2, 5]
    assert not {3, 4} & {each.scene for part in found.sections.values() for each in part.moments}


def test_a_lull_is_no_twist_in_a_space_without_turning_states():
    space = StateSpace("moods", toys.PLOT.states, calm="steady")
    found = assess(toys.analysis("battle calm calm calm calm tense", reader=toys.MoodReader(space)))
    assert [(each.scene, each.came, each.rank) for each in found.twists] == [(5, "threat", None)]
    assert "Without norms" in found.sections["twists"].note


def test_a_text_that_stops_short_has_no_ending(norms):
    found = assess(replace(toys.analysis("calm calm"), flags=("truncated",)), norms=norms)
    assert found.ending is None


@settings(max_examples=15)
@given(
    st.lists(
        st.lists(st.sampled_from(list(toys.MOODS)), min_size=1, max_size=6), min_size=1, max_size=4
    ),
    st.booleans(),
)
def test_every_finding_quotes_its_own_scene(norms, chapters, judged):
    book = toys.analysis(*map(" ".join, chapters))
    found = assess(book, norms=norms if judged else None)
    for section in found.sections.values():
        assert section.moments or section.note
        for moment in section.moments:
            assert moment.quotation in book.scenes["text"][moment.scene]
            assert moment.chapter == book.scenes["chapter"][moment.scene]
    assert Analysis.from_dict(json.loads(found.to_json())).summary == book.summary


def test_the_real_reader_finds_the_sample_story(ferry_analysis):
    found = assess(ferry_analysis)
    assert found.strongest_endings[0].chapter in (1, 2)
    assert found.climax.chapter in (1, 2, 3)
    assert found.ending.rank.percentile < found.strongest_endings[0].rank.percentile


def test_quotations_take_the_telling_lines():
    filler = "The rain went on over the roofs of the town. " * 6
    text = f"It was morning. {filler}She knew the truth: he had lied. {filler}Then they ate."
    assert "he had lied" in telling_lines(text, "reveal")
    assert last_lines(text).endswith("town. Then they ate.")
    assert first_lines(text).startswith("It was morning.")
    assert len(telling_lines("word " * 500, "reveal")) <= LENGTH + 1
    assert telling_lines("", "reveal") == last_lines("") == ""


def test_a_quotation_that_cuts_into_speech_restores_its_marks():
    speech = "“" + "We have walked a very long way today. " * 8 + "Go home.”"
    assert last_lines(speech).startswith("“We")
    assert first_lines(speech).endswith("today.”")


def test_chapter_names():
    titles = ["", "IV", "I Go to Sea", "CHAPTER 9. Home.", "Prologue"]
    assert name_chapters(titles, [""] * 5) == [
        "Chapter 1",
        "Chapter IV",
        "Chapter 3: I Go to Sea",
        "CHAPTER 9. Home",
        "Prologue",
    ]
    assert name_chapters(["Chapter 1"] * 2, ["Book I", "Book II"])[1] == "Book II, Chapter 1"
