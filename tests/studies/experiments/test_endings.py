import pandas as pd
import pytest
from scipy import stats

from suspense import InputError, Settings, Story, analyze
from suspense.studies.batch import Entry, write_run
from suspense.studies.experiments import endings
from tests.studies.experiments.simulated import book


def difference(analysis):
    scenes = analysis.scenes
    last = scenes.groupby("chapter").tail(1).index
    others = scenes.drop(index=last).query("ends_paragraph")
    return scenes["suspense"][last[:-1]].mean() - others["suspense"].mean()


def test_one_book_leaves_out_its_own_ending_and_scenes_that_stop_mid_paragraph():
    analysis = book(0, rise=1)
    found = endings(analysis)
    (row,) = found.results.to_dict("records")
    assert row["effect"] == pytest.approx(difference(analysis))
    assert row["endings"] == found.table["ending"].sum() == 11
    assert 0 < row["low"] < row["effect"] < row["high"]


def test_groups_and_clusters_come_from_a_table_or_a_run(tmp_path):
    books = [book(seed, rise=seed % 2) for seed in range(12)]
    about = pd.DataFrame(
        {"Title": [one.title for one in books], "genre": ["quiet", "thriller"] * 6}
    ).assign(author=[seed // 2 for seed in range(12)])
    results = endings(books, about=about, by="Genre").results.set_index("label")
    plain = stats.ttest_1samp([difference(one) for one in books], 0).confidence_interval()
    assert tuple(results.loc["all books", ["low", "high"]]) == pytest.approx(plain, abs=0.01)
    assert results["low"]["quiet"] < 0 < results["high"]["quiet"] < results["low"]["thriller"]
    assert results["p_holm"]["thriller less the rest"] < 0.001

    rows = about[["genre", "author"]].to_dict("records")
    entries = [Entry(str(n), books[n], str(n), row) for n, row in enumerate(rows)]
    write_run(entries, tmp_path, lambda entry: entry.content)
    clustered = endings(tmp_path, by="genre", cluster="author").results.set_index("label")
    assert clustered["effect"]["thriller"] == pytest.approx(results["effect"]["thriller"])
    # Each author has a book of each kind, so authors differ far less than books do.
    assert clustered["clusters"]["all books"] == 6
    assert clustered["low"]["all books"] > results["low"]["all books"]


def test_a_manuscript_is_read_again_at_other_scene_sizes(sample):
    found = endings([sample, Story.from_text("It had one chapter.")], other_sizes=[200])
    sizes = found.results.query("scope == 'size'").set_index("label")["effect"]
    recut = analyze(Story.from_file(sample), scene_words=200)
    assert sizes.to_dict() == pytest.approx(
        {"120 words": found.results["effect"][0], "200 words": difference(recut)}
    )
    assert found.results["low"].notna().all()
    assert "Left out" in found.notes[0]


@pytest.mark.parametrize(
    ("books", "options", "message"),
    [
        ([book(0, chapters=1)], {}, "No book has both"),
        ([book(0), book(1, heads="other")], {}, "Book 1 was read otherwise.*heads"),
        ([book(0), book(0)], {}, "the same book"),
        ([book(0)], {"by": "genre"}, "--about"),
        ([book(0)], {"about": pd.DataFrame({"file": ["other.txt"]})}, "0 rows whose file is"),
        ([book(0)], {"measure": "dread"}, "no values of 'dread'.*suspense"),
        ([book(0)], {"settings": Settings(states="emotion")}, "keeps the --states"),
        ([], {}, "no books"),
    ],
)
def test_refusals(books, options, message):
    with pytest.raises(InputError, match=message):
        endings(books, **options)
