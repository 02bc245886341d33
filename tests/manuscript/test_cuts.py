from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suspense import InputError, Settings, Story, analyze, find_cuts
from suspense.manuscript.breaks import Breaks
from suspense.manuscript.serial import best_path
from suspense.reading.spans import Span, encode_spans
from suspense.story import Chapter
from tests.manuscript import toys


@given(
    st.lists(st.tuples(st.integers(1, 6), st.integers(0, 9)), min_size=2, max_size=10),
    st.integers(2, 4),
    st.integers(0, 8),
    st.integers(1, 25),
)
def test_the_search_agrees_with_brute_force(paragraphs, count, least, most):
    sizes, scores = np.array(paragraphs).T
    ends, last = sizes.cumsum(), len(sizes) - 1
    allowed = [
        [*cuts, last]
        for cuts in combinations(range(last), count - 1)
        if all(least <= size <= most for size in np.diff([0, *ends[[*cuts, last]]]))
    ]
    path = best_path(ends, count, least, most, lambda _: scores)
    if not allowed:
        assert path is None
    else:
        assert path in allowed
        assert scores[path].sum() == max(scores[each].sum() for each in allowed)


def test_cuts_fall_on_the_tense_scenes_within_the_limits():
    story = toys.story(
        "tense calm calm tense calm calm", "calm calm calm calm tense calm calm calm calm"
    )
    cuts = find_cuts(story, toys.SETTINGS, words=600, max_words=900)
    assert [(each.chapter, each.paragraph, each.words) for each in cuts.best.episodes] == [
        (0, 3, 480),
        (1, 4, 840),
        (1, 8, 480),
    ]
    assert [each.words for each in cuts.even.episodes] == [600] * 3
    assert cuts.best.cliffhanger > cuts.even.cliffhanger + 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either"),
        ({"episodes": 2, "words": 100}, "either"),
        ({"episodes": 1}, "2 to"),
        ({"words": 0}, "at least 1"),
        ({"words": 9000}, "9,000 words would make 0"),
        ({"episodes": 9}, "cannot part them into 9"),
        ({"episodes": 2, "min_words": 300}, "min-words"),
    ],
)
def test_impossible_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        find_cuts(toys.story("calm calm calm calm"), toys.SETTINGS, **options)


def test_spans_that_are_the_scenes_read_as_the_scenes(ferry):
    encoder = Settings().loaded_reader.encoder
    texts = [chapter.text for chapter in ferry.chapters]
    starts = [texts[scene.chapter].index(scene.text) for scene in ferry.scenes]
    spans = [
        Span(s.chapter, at, at + len(s.text)) for s, at in zip(ferry.scenes, starts, strict=True)
    ]
    overlapping = Span(0, spans[0].start + texts[0].index(" They"), spans[1].end)
    outputs = encode_spans(encoder, texts, [*spans, overlapping])
    assert outputs[:-1] == pytest.approx(encoder.encode([ferry.scenes])[0].outputs, abs=1e-3)


def test_a_break_scores_as_the_story_would_if_it_stopped_there(ferry):
    breaks = Breaks(ferry, Settings())
    scores = breaks.scores()
    assert len(scores) > 2 * len(ferry.scenes)
    errors = []
    for place, score in list(zip(breaks.candidates, scores, strict=True))[::7]:
        stopped = Chapter("", ferry.chapters[place.chapter].text[: place.offset])
        opening = Story("", (*ferry.chapters[: place.chapter], stopped))
        errors.append(score - analyze(opening).chapters["cliffhanger"].iloc[-1])
    assert np.abs(errors).mean() < scores.std() / 4


def test_episodes_hold_every_word_and_score_as_chapters(ferry):
    cuts = find_cuts(ferry, episodes=4)
    episodes = cuts.best.episodes
    assert (
        " ".join(e.text for e in episodes).split()
        == " ".join(c.text for c in ferry.chapters).split()
    )
    assert all(cuts.min_words <= len(e.text.split()) == e.words <= cuts.max_words for e in episodes)
    assert cuts.best.cliffhanger > cuts.even.cliffhanger
    serial = analyze(Story("", tuple(Chapter("", episode.text) for episode in episodes)))
    assert cuts.best.cliffhanger == pytest.approx(
        serial.chapters["cliffhanger"][:3].mean(), abs=0.15
    )
