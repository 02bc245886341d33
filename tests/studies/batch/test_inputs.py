import datetime
import gzip
import json

import pandas as pd
import pytest

import suspense
from suspense import InputError, Story
from suspense.studies.batch import job, store

SIZES = {"scene_words": 20, "window_words": 10}
SPANISH = (
    "La noche era muy oscura y nadie en el pueblo quería salir de su casa. Los perros ladraban "
    "junto al río, mientras la abuela contaba a los niños una historia que ya conocían."
)


def test_a_run_holds_what_analyze_gives_for_each_story_alone(local, rows):
    for row, (id, restored) in zip(rows, local.analyses(), strict=True):
        alone = suspense.analyze(Story.from_text(row["text"]), **SIZES).to_dict()
        del alone["runtime"]["tokens_read"]
        assert id == row["id"]
        assert restored.to_dict() == alone
    assert dict(local.texts())["s3"].split() == rows[3]["text"].split()


def test_pandas_opens_the_tables_with_their_signature(local):
    signature = suspense.Settings(**SIZES).signature()
    for name in ("stories", "chapters", "scenes"):
        assert pd.read_parquet(local.folder / f"{name}.parquet").attrs["signature"] == signature
    assert local.stories["system"].tolist() == ["a", "b"] * 6
    means = local.scenes.groupby("id", sort=False)["suspense"].mean()
    assert means.tolist() == pytest.approx(local.stories["suspense"].tolist())


@pytest.mark.parametrize("form", ["csv", "parquet", "jsonl.gz", "frame", "generator"])
def test_every_form_of_table_gives_the_same_run(form, rows, local, tmp_path, same_tables):
    frame = pd.DataFrame(rows).rename(columns={"text": "Plot"})
    source = tmp_path / f"table.{form}"
    if form == "csv":
        frame.to_csv(source, sep=";", index=False, encoding="utf-8-sig")
    elif form == "parquet":
        frame.to_parquet(source)
    elif form == "jsonl.gz":
        source.write_bytes(gzip.compress(frame.to_json(orient="records", lines=True).encode()))
    else:
        source = frame.set_index("id") if form == "frame" else iter(frame.to_dict("records"))
    suspense.batch(source, tmp_path / "run", text_column="plot", **SIZES)
    same_tables(local.folder, tmp_path / "run")


def test_a_folder_and_a_glob_name_stories_by_their_paths(passages, tmp_path):
    for name, text in zip(["a/1.txt", "a/2.md", "b/1.txt", "b/old.doc"], passages, strict=False):
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "in" / name).write_text(text, encoding="utf-16")
    stories = suspense.batch(tmp_path / "in", tmp_path / "in" / "run").stories
    assert stories["id"].tolist() == ["a/1.txt", "a/2.md", "b/1.txt", "b/old.doc"]
    assert stories["folder"].tolist() == list("aabb")
    assert stories["error"].notna().tolist() == [False, False, False, True]
    matched = suspense.batch(f"{tmp_path}/in/*/*.md", tmp_path / "run").stories
    assert matched[["id", "suspense"]].to_numpy().tolist() == [["a/2.md", stories["suspense"][1]]]


def test_bad_stories_keep_their_reasons_and_set_the_status(passages, tmp_path, cli):
    texts = [passages[0], "", SPANISH, 7, passages[1] + " \ud83d"]
    lines = [json.dumps({"text": text, "n": n}) for n, text in enumerate(texts)]
    (tmp_path / "in.jsonl").write_text("\n".join([*lines, "{broken", '{"n": 9}']))
    done = cli("batch", tmp_path / "in.jsonl", "-o", tmp_path / "run")
    assert done.returncode == 3
    assert done.stdout.splitlines()[-1].startswith("2 scored, 5 failed.")
    stories = suspense.Run.open(tmp_path / "run").stories
    reasons = ["", "empty", "Spanish", "int", "", "line 6", "missing"]
    for reason, error in zip(reasons, stories["error"].fillna(""), strict=True):
        assert reason in error and bool(reason) == bool(error)
    assert stories["suspense"].notna().tolist() == [not reason for reason in reasons]
    assert stories["n"].dropna().tolist() == [0, 1, 2, 3, 4, 9]


def test_a_fault_in_one_story_stops_no_other(passages, tmp_path, monkeypatch):
    def faulty(stories, settings):
        if any(story.title == "cursed" for story in stories):
            raise ZeroDivisionError
        return suspense.analyze_many(stories, settings)

    monkeypatch.setattr(job, "analyze_many", faulty)
    stories = [passages[0], Story.from_text(passages[1], title="cursed")]
    run = suspense.batch([*stories, Story.from_scenes(passages[:2])], tmp_path)
    assert (run.scored, run.failed) == (1, 2)
    assert "ZeroDivisionError" in run.stories["error"][1]
    assert "scene_words" in run.stories["error"][2]


def test_a_run_of_failures_alone_still_opens(tmp_path):
    run = suspense.batch({"a": "", "b": None}, tmp_path)
    assert (run.scored, run.failed, list(run.analyses()), list(run.texts())) == (0, 2, [], [])
    assert run.stories["id"].tolist() == ["a", "b"]


def test_carried_columns_keep_their_values_and_give_way_to_ours(passages, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_BLOCK_ROWS", 1)
    day = datetime.date(2020, 1, 2)
    cells = [
        {"Suspense": 5, "input_suspense": 1, "mixed": 1, "wider": 1, "tags": [], "meta": {}},
        {"mixed": "x", "wider": 2.5, "tags": ["a"], "meta": {"k": 1}, "day": day, "title": "Two"},
    ]
    run = suspense.batch([{"text": passages[0], **row} for row in cells], tmp_path)
    assert run.renamed == {"Suspense": "input_input_Suspense"}
    first, second = run.stories.to_dict("records")
    assert (first["input_input_Suspense"], first["input_suspense"]) == (5, 1)
    assert [first[name] for name in ("mixed", "wider", "meta")] == ["1", 1.0, "{}"]
    assert [second[name] for name in ("mixed", "wider", "day", "title")] == ["x", 2.5, day, "Two"]
    assert (list(second["tags"]), json.loads(second["meta"])) == (["a"], {"k": 1})


def test_csv_cells_become_numbers_only_where_nothing_is_lost(passages, tmp_path):
    cells = {"id": ["007", "7"], "version": ["3.10", "3.1"], "rating": ["8.5", "7"]}
    pd.DataFrame({"text": passages[:2], **cells}).to_csv(tmp_path / "in.csv", index=False)
    stories = suspense.batch(tmp_path / "in.csv", tmp_path / "run").stories
    assert stories[list(cells)].to_dict("list") == cells | {"rating": [8.5, 7.0]}


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([{"id": 7, "text": "A."}, {"id": "7", "text": "B."}], {}, "1 and 2 .* same id, '7'"),
        ([{"plot": "A."}], {}, "no column called 'text'.*plot.*--text-column"),
        ([{"text": "A."}], {"id_column": "key"}, "no column called 'key'"),
        (["A."], {"chapter_pattern": "("}, "pattern"),
        ([], {}, "no stories"),
        ([__file__], {}, "not file names"),
        ("missing.jsonl", {}, "does not exist"),
        ("missing/*.txt", {}, "No file matches"),
    ],
)
def test_bad_input_is_refused_before_anything_is_scored(
    source, options, message, tmp_path, monkeypatch
):
    monkeypatch.setattr(job.Job, "score", lambda *_: pytest.fail("scored"))
    with pytest.raises(InputError, match=message):
        suspense.batch(source, tmp_path, **options)


def test_a_table_of_the_users_is_never_overwritten(rows, tmp_path):
    pd.DataFrame(rows).to_parquet(own := tmp_path / "stories.parquet")
    before = own.read_bytes()
    for source in (own, rows):
        with pytest.raises(InputError, match=r"stories\.parquet"):
            suspense.batch(source, tmp_path)
    assert own.read_bytes() == before
