from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy

from suspense import Analysis, InputError, analyze_states
from suspense.reading.table.forecast import causal_forecast
from suspense.studies.state_batch import batch_states

FACES = Path(__file__).parents[2] / "examples" / "faces.csv"
EMOTIONS = ["angry", "disgust", "fear", "happy", "sad", "surprise", "neutral"]


@pytest.fixture(scope="module")
def faces():
    return analyze_states(FACES)


@pytest.fixture
def table(tmp_path):
    def analyse(text, **options):
        (tmp_path / "states.csv").write_text(text, encoding="utf-8")
        return analyze_states(tmp_path / "states.csv", **options)

    return analyse


def test_faces_follow_the_papers_pipeline(faces):
    rows = pd.read_csv(FACES).dropna()
    shares = rows[EMOTIONS].div(rows[EMOTIONS].sum(axis=1), axis=0)
    raw = shares.groupby(rows["frame"]).mean().to_numpy()
    smooth = np.array([raw[max(0, t - 19) : t + 1].mean(axis=0) for t in range(len(raw))])
    steps = jensenshannon(raw[1:], raw[:-1], base=2, axis=1) ** 2
    pivots = [steps[max(0, t - 19) : t + 1].mean() for t in range(len(steps))]

    assert faces.states == pytest.approx(smooth)
    assert faces.scenes["complexity"].to_numpy() == pytest.approx(entropy(smooth, base=2, axis=1))
    assert faces.scenes["pivot"][1:].to_numpy() == pytest.approx(pivots)
    assert faces.summary["pivot"] == pytest.approx(steps.mean())
    assert faces.summary["complexity"] == pytest.approx(entropy(raw.mean(axis=0), base=2))
    assert faces.scenes["rows"].tolist() == rows.groupby("frame").size().tolist()
    assert faces.scenes["start_time"].tolist() == rows["seconds"].unique().tolist()
    assert any(note.endswith(f"left out: {180 - len(raw)}.") for note in faces.notes)


def nested(rows):
    return rows[["frame"]].assign(emotion=rows[EMOTIONS].to_dict("records"), age=30)


def whole_frame_scored(rows):
    return rows.assign(face_confidence=0.9 * rows["sad"].notna()).fillna(100 / 7)


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.fillna(0),
        lambda rows: rows.dropna().sample(frac=1, random_state=0),
        lambda rows: rows.rename(columns=lambda name: name.upper()).iloc[:, ::-1],
        lambda rows: rows.rename(columns={name: f"emotion.{name}" for name in EMOTIONS}),
        lambda rows: rows.assign(**rows[EMOTIONS] / 100, age=30, dominant_emotion="sad"),
        lambda rows: rows.dropna().assign(**rows[EMOTIONS].dropna().map("{}%".format)),
        lambda rows: rows.assign(frame=rows["frame"].map("f{}.jpg".format)).sort_values("frame"),
        lambda rows: rows.drop(columns="frame").assign(
            seconds=rows["seconds"].map(lambda time: f"{time // 60}:{time % 60:02}")
        ),
        lambda rows: nested(rows.dropna()),
        whole_frame_scored,
    ],
)
def test_the_same_faces_saved_otherwise(faces, table, change):
    rows = change(pd.read_csv(FACES))
    for analysis in (analyze_states(rows), table(rows.to_csv())):
        assert analysis.states == pytest.approx(faces.states)
        assert analysis.signature == faces.signature


def test_numpy_numbers_printed_into_a_cell(table):
    analysis = table("frame,emotion\n1,\"{'calm': np.float32(75.0), 'tense': np.float32(25.0)}\"\n")
    assert analysis.states.tolist() == [[0.75, 0.25]]


def test_given_forecasts_are_about_the_next_step(table):
    analysis = table(
        "step,calm,tense,forecast_tense,forecast_calm\n1,1,0,0,1\n2,1,0,.5,.5\n3,0,1,1,0\n"
    )
    scenes = analysis.scenes
    assert scenes["suspense"].tolist() == pytest.approx([0, 1, 0])
    assert scenes["plot_twist"][1:].tolist() == pytest.approx([0, 0.3113], abs=1e-4)
    assert scenes["pivot"][1:].tolist() == [0, 1]
    assert analysis.signature["forecast"] == "given"


def test_episodes_are_chapters_and_keep_their_frames_apart(table):
    analysis = table("episode,frame,a,b\nOne,1,1,0\n,2,1,0\nTwo,1,0,1\nTwo,2,0,1\n", smoothing=1)
    assert analysis.chapters["title"].tolist() == ["One", "Two"]
    assert analysis.states[:, 0].tolist() == [1, 1, 0, 0]


def test_named_columns_are_rescaled(table):
    assert table("a,b,rating\n3,1,9\n", columns="A, b").states.tolist() == [[0.75, 0.25]]


def test_later_steps_never_change_earlier_values(faces):
    rows = pd.read_csv(FACES)
    start = analyze_states(rows[rows["frame"] < 70]).scenes
    pd.testing.assert_frame_equal(start, faces.scenes.iloc[: len(start)])


def test_the_forecast_learns_a_cycle_and_finds_nothing_in_noise():
    assert causal_forecast(np.eye(3)[np.arange(90) % 3])[-1] == pytest.approx([1, 0, 0], abs=0.05)
    noise = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 7, 1000), columns=EMOTIONS)
    assert abs(analyze_states(noise).summary["predictability"]) < 0.01


def test_the_forecast_nears_the_entropy_rate_of_a_markov_chain():
    switches = np.random.default_rng(0).random(4000) < 0.1
    states = pd.DataFrame(np.eye(2)[np.cumsum(switches) % 2], columns=["a", "b"])
    summary = analyze_states(states).summary
    assert summary["suspense"] == pytest.approx(entropy([0.1, 0.9], base=2), abs=0.04)
    assert summary["predictability"] == pytest.approx(1 - entropy([0.1, 0.9], base=2), abs=0.04)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n.5,.5\n-1,2\n", "line 3, column 'a' holds a negative"),
        ("a,b\n.5,.5\n1,\n", "line 3, column 'b' holds nothing"),
        ("a,b\n.5,.5\n.4,.6\noops,1\n", "'oops' in column 'a' at line 4"),
        ("a,b,rating\n.5,.5,7\n", "a, b, rating add up to 8"),
        ("frame,mood\n1,sad\n", "has 0. Its columns are: frame, mood"),
        ("frame,a,b\n1,0,0\n", "no state in any row"),
        ("frame,a,b\n1,1,0\n,0,1\n", "line 3, column 'frame' is empty"),
        ("a,b,forecast_a\n1,0,1\n", "no forecast_b"),
        ("a,b,forecast_a,forecast_b\n1,0,,\n1,0,1,0\n", "line 2, there is a state but no forecast"),
        ("frame,face,a,b\n1,0,1,0\n2,0,1,0\n1,0,0,1\n", "line 4.*several episodes"),
        ("frame,a,b\n" + "1,1,0\n2,1,0\n3,0,1\n" * 2, "line 5.*several episodes"),
        ("time,a,b\n0:05,1,0\n7,0,1\n", "line 3, column 'time' has no time"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(table, text, message):
    with pytest.raises(InputError, match=message):
        table(text)


def test_many_tables_make_a_run(tmp_path, faces):
    for show in ("drama", "reality"):
        (tmp_path / show).mkdir()
        (tmp_path / show / "1.csv").write_bytes(FACES.read_bytes())
    (tmp_path / "drama" / "2.csv").write_text("frame,mood\n1,sad\n")
    for _ in range(2):
        run = batch_states(tmp_path, tmp_path / "run")
        assert (run.scored, run.failed) == (2, 1)
    assert run.stories["folder"].tolist() == ["drama", "drama", "reality"]
    assert run.analysis("reality/1.csv").summary == faces.summary


def test_the_command(cli, faces, tmp_path):
    done = cli("analyze", "--from-states", FACES, "--save", tmp_path / "saved.json")
    assert done.returncode == 0, done.stderr
    saved = Analysis.load(tmp_path / "saved.json")
    assert (saved.summary, saved.path) == (faces.summary, None)
    refused = cli("analyze", "--from-states", FACES, "--scene-words", 50)
    assert refused.returncode == 2
    assert "reads no text" in refused.stderr
