import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import percentileofscore

from suspense import Analysis, InputError, Norms, Settings, Story, analyze, assess, build_norms
from suspense.manuscript.reference import read_shelf
from suspense.norms import NO_NORMS, VERDICTS, Book, Rank, Sample, shipped_norms, verdict
from tests.manuscript import toys


@pytest.mark.parametrize("states", ["plot", "emotion"])
def test_shipped_norms_match_the_default_reader(states):
    """If this fails, run scripts/build_norms.py."""
    norms = shipped_norms()[states]
    assert norms.signature == Settings(states=states).signature()
    assert len(norms.books) == 68
    assert "1930" in norms.description
    assert norms.noise["cliffhanger"] > 0


@given(st.lists(st.integers(0, 30), min_size=1, max_size=150), st.integers(-1, 31))
def test_percentiles_are_scipys(values, value):
    assert Sample.of(values).percentiles(value) == pytest.approx(
        percentileofscore(values, value, "mean")
    )


def test_a_large_sample_keeps_its_percentiles_to_half_a_point():
    values = np.random.default_rng(0).lognormal(size=20_000)
    tried = values[:300]
    assert Sample.of(values).percentiles(tried) == pytest.approx(
        percentileofscore(values, tried), abs=0.5
    )


@pytest.mark.parametrize(
    ("rank", "phrase"),
    [
        (Rank(85.9, "chapter endings", 900), "higher than 85% of chapter endings"),
        (Rank(100, "scenes", 900), "higher than 99% of scenes"),
        (Rank(0, "scenes", 900), "lower than 99% of scenes"),
        (Rank(60, "mystery books", 5), "higher than 3 of 5 mystery books"),
        (Rank(0, "books", 2), "higher than none of 2 books"),
    ],
)
def test_ranks_in_words(rank, phrase):
    assert str(rank) == phrase


def test_verdicts_are_fifths():
    assert [verdict(p) for p in (0, 20, 59, 79, 100, np.nan)] == [*VERDICTS, None]


def test_plain_analyze_gives_verdicts_and_they_survive_saving(ferry_analysis, tmp_path):
    chapters = ferry_analysis.chapters.sort_values("cliffhanger")
    assert chapters["cliffhanger_percentile"].is_monotonic_increasing
    assert chapters["verdict"].iloc[-1] == "open"
    ferry_analysis.save(tmp_path / "a.json")
    assert list(Analysis.load(tmp_path / "a.json").chapters["verdict"]) == list(
        ferry_analysis.chapters["verdict"]
    )


def test_norms_apply_only_to_their_signature(norms, ferry_analysis):
    toy = toys.analysis("calm tense", "calm")
    assert toy.to_dict()["chapters"][0]["verdict"] is None
    assert NO_NORMS in toy.notes
    assert NO_NORMS not in assess(toy, norms=norms).analysis.notes
    with pytest.raises(InputError, match="reader toy against fitted"):
        assess(ferry_analysis, norms=norms)
    with pytest.raises(InputError, match="scene_words 120 against 60"):
        assess(toys.analysis("calm tense", scene_words=60), norms=norms)
    with pytest.raises(InputError, match="norms build"):
        assess(toy, genre="mystery")


def test_a_genre_is_compared_with_its_own_books(norms):
    toy = toys.analysis("tense plain", "plain")
    quiet, chase = (assess(toy, norms=norms, genre=name) for name in ("QUIET", "Thrillers"))
    assert quiet.endings[0].rank.percentile > chase.endings[0].rank.percentile
    assert quiet.endings[0].rank.count == 4 + 5 + 6
    assert str(chase.ranks["suspense"]).endswith("of 3 thriller/chase books")
    with pytest.raises(InputError, match="quiet, thriller/chase"):
        assess(toy, norms=norms, genre="western")


def test_growing_measures_are_compared_at_like_lengths(norms):
    books = [Book("", "", 0, {}, {"volume": ((10, 1000), (base, base + 2))}) for base in (0, 1, 2)]
    growing = replace(norms, books=tuple(books))
    assert [growing.book("volume", 1.5, length).percentile for length in (10, 100, 1000)] == (
        pytest.approx([200 / 3, 100 / 3, 0])
    )
    assert growing.book("volume", 1.5, 2000) is None
    long = assess(toys.analysis("plain tense " * 70), norms=norms)
    assert "suspense" in long.ranks
    assert "reversal_peak" not in long.ranks
    assert any("this long" in note for note in long.notes)


def test_growth_is_what_the_stretch_would_score_alone(norms):
    book = toys.shelf()[0]
    middle = [scene.text for scene in book.scenes[15:25]]
    alone = analyze(Story.from_scenes(middle), toys.SETTINGS).summary
    for measure in ("reversal_peak", "plot_twist_peak", "predictability", "complexity"):
        assert norms.books[0].value(measure, 10) == pytest.approx(alone[measure], rel=1e-3)


def test_saved_norms_are_the_same_and_hold_no_text(norms, tmp_path):
    norms.save(tmp_path / "mine.json")
    assert Norms.load(tmp_path / "mine.json") == norms
    assert "went" not in (tmp_path / "mine.json").read_text()


def test_norms_of_the_first_format_still_open():
    norms = Norms.load(Path(__file__).parent / "fixtures" / "norms-1.json")
    assert norms.description == "2 fables"
    assert str(norms.ending(1.75)) == "higher than 3 of 4 chapter endings"
    assert str(norms.of_genre("beast").scene("suspense", 1.5)) == "higher than 1 of 2 beast scenes"
    assert str(norms.book("volume", 0.15, 4)) == "higher than 1 of 2 books at this length"


@pytest.mark.parametrize(
    "damage", [{"samples": {}}, {"books": [3]}, {"books": []}, {"format": 2}, {"noise": {"a": "b"}}]
)
def test_damaged_norms_are_refused(norms, tmp_path, damage):
    (tmp_path / "bad.json").write_text(json.dumps(norms.to_dict() | damage))
    with pytest.raises(InputError, match=r"bad\.json"):
        Norms.load(tmp_path / "bad.json")


def test_one_book_makes_no_norms():
    with pytest.raises(InputError, match="2 books"):
        build_norms(toys.shelf()[:1], toys.SETTINGS)


def test_a_shelf_is_files_folders_or_a_table(tmp_path):
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("Text.")
    (tmp_path / "list.csv").write_text("File;GENRE\nb.txt;Horror\n")
    assert [entry[0].name for entry in read_shelf([tmp_path, tmp_path / "a.txt"])] == [
        "a.txt",
        "b.txt",
    ]
    assert read_shelf([tmp_path / "list.csv"]) == [(tmp_path / "b.txt", "", "Horror")]
