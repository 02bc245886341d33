import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from suspense import InputError, Story, analyze, diff
from suspense.manuscript.alignment import align
from suspense.manuscript.noise import noise_limit
from suspense.manuscript.redraft import Change
from suspense.story import Chapter
from tests.manuscript import toys

TEXTS = [toys.prose("plain plain", seed) for seed in range(8)]


def lined_up(old, new):
    titles = ([f"Chapter {n + 1}" for n in range(len(draft))] for draft in (old, new))
    return [(p.old, p.new, p.status, p.moved) for p in align(old, new, *titles)]


def test_insertions_moves_edits_and_removals():
    a, b, c, d, e, f, new = TEXTS[:7]
    assert lined_up([a, b, c, d, e, f], [new, a, c, d[: len(d) // 2], e, b]) == [
        (None, 0, "added", False),
        (0, 1, "unchanged", False),
        (2, 2, "unchanged", False),
        (3, 3, "edited", False),
        (4, 4, "unchanged", False),
        (5, None, "removed", False),
        (1, 5, "unchanged", True),
    ]


def test_splits_merges_and_rewrites():
    a, b, c, d, new = TEXTS[:5]
    found = lined_up([a, b, c, d], [a[:900], a[900:], f"{b}\n{c}", d])
    assert sorted(status for *_, status, _ in found) == [
        "edited",
        "edited",
        "merged",
        "split",
        "unchanged",
    ]
    assert lined_up([a, b, c], [a, new, c])[1] == (1, 1, "rewritten", False)


def test_typography_is_no_edit():
    assert lined_up(['"Go -- now," she said.'], ["“Go—now,” she said."])[0][2] == "unchanged"


@given(st.permutations(range(8)), st.integers(1, 8), st.integers(1, 8))
def test_every_chapter_is_listed_once_and_with_its_own_text(order, old, new):
    found = lined_up(TEXTS[:old], [TEXTS[index] for index in order[:new]])
    assert sorted(i for i, *_ in found if i is not None) == list(range(old))
    assert [j for _, j, *_ in found if j is not None] == list(range(new))
    for i, j, status, _ in found:
        assert j is None or order[j] >= old or (i, status) == (order[j], "unchanged")


def test_a_change_is_clear_only_past_the_noise():
    verdicts = [Change(1, new, 0.25).verdict for new in (1.25, 1.3, 0.7, float("nan"))]
    assert verdicts == ["no clear change", "rose", "fell", None]
    noise = {"suspense": 0.4, "cliffhanger": 0.3}
    assert [noise_limit(noise, name, 16) for name in noise] == [0.1, 0.3]


def test_a_new_ending_rises_and_shifted_boundaries_do_not(norms):
    moods = "calm plain tense plain calm plain plain calm plain calm"
    old = toys.story(moods, moods, moods)
    first, second, third = old.chapters
    shifted = Chapter(first.title, first.text.split(". ", 7)[-1])
    tenser = Chapter(second.title, f"{second.text}\n{toys.prose('tense', 99)}")
    found = diff(old, replace(old, chapters=(shifted, tenser, third)), toys.SETTINGS, norms=norms)
    assert [each.status for each in found.chapters] == ["edited", "edited", "unchanged"]
    assert [each.changes["cliffhanger"].verdict for each in found.chapters] == [
        "no clear change",
        "rose",
        "no clear change",
    ]
    assert found.chapters[0].changes["cliffhanger"].noise > 0
    assert tenser.text.endswith(found.chapters[1].endings[1])
    assert found.chapters[1].edits[0] == ""
    assert "tense" in found.chapters[1].edits[1]
    json.dumps(found.to_dict(), allow_nan=False)


def test_without_measured_noise_nothing_is_called_clear():
    found = diff(toys.story("calm calm"), toys.story("calm tense"), toys.SETTINGS)
    assert {change.verdict for change in found.chapters[0].changes.values()} == {None}
    assert found.notes


def test_unlike_drafts_are_refused():
    with pytest.raises(InputError, match="scene_words 60 against 120"):
        diff(toys.analysis("calm", scene_words=60), toys.story("calm"), toys.SETTINGS)


def test_the_real_reader_sees_a_cliffhanger_added(ferry, ferry_analysis):
    first, *rest = ferry.chapters
    danger = ferry.chapters[1].text.split("\n")[-7:]
    new = Story("", (Chapter(first.title, "\n".join([first.text, *danger[:2]])), *rest))
    found = diff(ferry_analysis, new)
    assert found.chapters[0].changes["cliffhanger"].verdict == "rose"
    assert found.chapters[0].changes["cliffhanger"].new == analyze(new).chapters["cliffhanger"][0]
    assert [each.status for each in found.chapters] == ["edited"] + ["unchanged"] * 4
    assert not found.chapters[4].changes["suspense"].clear
