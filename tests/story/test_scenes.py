import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from suspense.errors import InputError
from suspense.story import Story, split_sentences


def sentences(count, words=10):
    return " ".join(f"Then {'rain ' * (words - 2)}fell{at}." for at in range(count))


@pytest.mark.parametrize(
    "expected",
    [
        ["“It is late.”", "He rose."],
        ["“They have come.", "Run now.”"],
        ["‘Who is it?’ she said."],
        ['"Who is it?" Mr. Lund asked.'],
        ['"Who is it?"', "He said nothing."],
        ["Mrs. Lund met Dr. Ames and J. R. Cole at St. Anne’s."],
        ["It closed at 5 p.m.", "The street emptied."],
        ["So did I.", "Marta did not."],
        ["She said no.", "Room No. 5 cost 3.50 a night."],
        ["He waited... and waited…", "Nothing came."],
        ["“I only meant—”", "The door shut."],
        ["it was dark.", "we left."],
        ["他走了。", "她来了。"],
    ],
)
def test_sentences(expected):
    assert split_sentences(" ".join(expected)) == expected


def test_glued_sentences_are_parted():
    assert split_sentences("It was the end.Next came snow.") == [
        "It was the end.",
        "Next came snow.",
    ]


def test_punkt_is_used_without_importing_nltk_or_numpy():
    code = (
        "import sys, suspense.story as s; assert len(s.split_sentences('Go. Now.')) == 2;"
        "assert not {'nltk', 'numpy', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


WORD = st.sampled_from(
    ["ran", "home,", "Mr.", "Vane", "far.", "“Stop!”", "why?", "I.", "é—so", "3.5", "..."]
)
PARAGRAPH = st.lists(WORD, max_size=200).map(
    lambda words: " ".join(["She", "then", *words, "went."])
)


@given(
    st.lists(st.lists(PARAGRAPH, min_size=1, max_size=4), min_size=1, max_size=3),
    st.integers(1, 150),
)
def test_no_word_is_lost_or_repeated(chapters, size):
    text = "".join(
        f"Chapter {at}\n\n" + "\n\n".join(body) + "\n\n" for at, body in enumerate(chapters, 1)
    )
    story = Story.from_text(text).recut(size)
    words = [" ".join(body).split() for body in chapters]
    for at, expected in enumerate(words):
        assert [w for s in story.scenes if s.chapter == at for w in s.text.split()] == expected
    assert all(scene.words == len(scene.text.split()) > 0 for scene in story.scenes)
    assert " ".join(story.windows(size)).split() == [word for body in words for word in body]


def test_scenes_are_even_and_end_on_sentences():
    scenes = Story.from_text(sentences(50)).scenes
    assert sorted(scene.words for scene in scenes) == [120, 120, 130, 130]
    assert all(scene.text.endswith(".") for scene in scenes)
    assert [scene.ends_paragraph for scene in scenes] == [False, False, False, True]


def test_a_cut_moves_to_a_paragraph_end_nearby():
    story = Story.from_text(sentences(13) + "\n\n" + sentences(11))
    assert [scene.words for scene in story.scenes] == [130, 110]


def test_a_chapters_scenes_ignore_other_chapters():
    def last_chapter(first):
        story = Story.from_text(
            f"Chapter 1\n\n{sentences(first)}\n\nChapter 2\n\n{sentences(40, 7)}"
        )
        return [scene for scene in story.scenes if scene.chapter == 1]

    assert last_chapter(5) == last_chapter(33) != []


@pytest.mark.parametrize(
    "text", ["and on " * 1500, "They ran far.Then they hid." * 600, "他走了很远的路" * 900]
)
def test_text_without_sentence_breaks_gives_usual_scenes(text):
    scenes = Story.from_text(text).scenes
    assert all(100 <= scene.words <= 140 for scene in scenes)
    assert "".join(scene.text for scene in scenes).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("mark", ["***", "* * *", "#", "---", "⁂"])
@pytest.mark.parametrize("space", ["\n", "\n\n"])
def test_no_scene_spans_a_break_and_a_scrap_is_flagged(mark, space):
    story = Story.from_text(space.join([sentences(6), mark, "It was over."]))
    assert [(scene.words, scene.scrap) for scene in story.scenes] == [(60, False), (3, True)]


@pytest.mark.parametrize(
    ("count", "sizes"), [(10, [30, 30, 40]), (11, [30, 30, 30, 20]), (1, [10])]
)
def test_windows_reach_the_sentence_end_and_merge_a_short_tail(count, sizes):
    assert [len(w.split()) for w in Story.from_text(sentences(count)).windows(25)] == sizes


def test_given_scenes_are_kept():
    given_scenes = ["Chapter 1 _was_  odd", "***", "The end."]
    story = Story.from_scenes(given_scenes, chapters=[3, 3, 7])
    assert [(s.text, s.chapter) for s in story.scenes] == list(
        zip(given_scenes, [0, 0, 1], strict=True)
    )
    assert story.scene_words is None


@pytest.mark.parametrize(
    ("scenes", "chapters"), [([], None), (["a", " "], None), ("text", None), (["a", "b"], [1, 0])]
)
def test_bad_scenes_are_refused(scenes, chapters):
    with pytest.raises(InputError):
        Story.from_scenes(scenes, chapters=chapters)
