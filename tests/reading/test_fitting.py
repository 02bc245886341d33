import json
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

import suspense
from suspense import InputError, StateSpace, Story
from suspense.reading.engine.readout import read_out
from suspense.reading.fitting.labels import Labels, stakes_weighted
from suspense.reading.fitting.scores import auc
from suspense.reading.fitting.training import Readout, average
from suspense.reading.language_model import find_model

WEATHER = StateSpace("weather", ("fair", "foul"))
LINES = {
    "fair": [
        "The sun shone on the {}.",
        "It was warm and bright at the {}.",
        "Blue sky over the {}.",
    ],
    "foul": ["Rain lashed the {}.", "A black storm broke over the {}.", "Hail battered the {}."],
}
PLACES = ["harbour", "farm", "school", "church", "market", "station", "mill", "bridge", "garden"]


def weather_runs():
    """Fair weather always turns foul, and foul turns fair."""
    return [
        {
            "author": place,
            "split": "test" if place == "garden" else "train",
            "passages": [
                {"text": LINES[state][(at + step) % 3].format(place), "state": state}
                for step in range(4)
                for state in [WEATHER.states[(at + step) % 2]]
            ],
        }
        for at, place in enumerate(PLACES)
    ]


def test_fit_learns_a_users_space_with_a_model_on_disk(tmp_path, cli):
    passages, space, folder = tmp_path / "runs.jsonl", tmp_path / "weather.toml", tmp_path / "out"
    passages.write_text("\r\n".join(map(json.dumps, weather_runs())), encoding="utf-8-sig")
    space.write_text('[states]\nfair = "fine weather"\nfoul = "bad weather"\n')
    model = find_model("distilbert/distilgpt2").folder
    command = ("fit", passages, "-o", folder, "--states", space, "--model", model)
    done = cli(*command)
    assert done.returncode == 0, done.stderr
    assert "Held-out r by layer" in done.stdout
    story = Story.from_scenes(["The sun shone on the inn.", "A storm lashed the inn with rain."])
    analysis = suspense.analyze(story, reader=folder)
    assert list(analysis.states.argmax(axis=1)) == [0, 1]
    assert list(analysis.forecasts.argmax(axis=1)) == [1, 0]
    assert str(model.parent) not in analysis.to_json()
    assert "--replace" in cli(*command).stderr


def test_a_reader_in_the_first_format_opens():
    reader = suspense.FittedReader.load(Path(__file__).parent / "reader-format-1")
    reading = reader.read(Story.from_scenes(["The sun shone on the inn.", "Rain lashed the inn."]))
    assert reading.space.states == WEATHER.states
    assert list(reading.states.argmax(axis=1)) == [0, 1]


def test_targets_follow_the_stated_formula():
    plot = np.array([[0.5, 0, 0.5, 0, 0, 0, 0], [0.0, 0, 0, 0, 0, 0, 1]])
    states = stakes_weighted(plot, np.array([6.0, 0.0]), np.array([0.0, 4.0]))
    assert states[0] == pytest.approx([7 / 9, 0, 2 / 9, 0, 0, 0, 0])
    assert states[1] == pytest.approx([0.5, 0, 0, 0, 0.01 / 1.06, 0.01 / 1.06, 0.51 / 1.06])


def test_an_averaged_readout_gives_the_mean_of_its_members():
    random = np.random.default_rng(0)

    def member(*outputs):
        shapes = {"detectors": (3, 5), "thresholds": (3,), "bias": (len(outputs),)}
        shapes |= {"whole": (len(outputs), 11), "ending": (len(outputs), 8)}
        return Readout(outputs, {name: random.normal(size=size) for name, size in shapes.items()})

    def read(readout):
        weights = {name: torch.tensor(weight).float() for name, weight in readout.weights.items()}
        return dict(zip(readout.outputs, read_out(tokens, weights).sum(0).tolist(), strict=True))

    tokens = torch.tensor(random.normal(size=(9, 5))).float()
    members = [member("a", "b"), member("c", "a")]
    first, second = map(read, members)
    expected = {"a": (first["a"] + second["a"]) / 2, "c": second["c"]}
    assert read(average(members, without={"b"})) == pytest.approx(expected, abs=1e-4)


def test_auc_is_scikit_learns():
    scores, positive = np.random.default_rng(0).integers(0, 4, (2, 50))
    assert auc(scores, positive > 2) == pytest.approx(roc_auc_score(positive > 2, scores))


@pytest.mark.parametrize(
    ("passage", "cause"),
    [
        ({"text": "Snow.", "state": "cold"}, "Run 1, passage 1 has the state 'cold'"),
        ({"text": "Snow."}, "needs `weather` or `state`"),
        ({"text": " ", "state": "fair"}, "Run 1: Scene 1 has no text"),
        ({"text": "Snow.", "state": {"fair": -1}}, "none negative"),
        ({"text": "Snow.", "state": "fair", "twist": 12}, "from 0 to 9"),
        ({"text": "Snow.", "state": "fair", "effects": "awe"}, "list of names"),
        ("Snow.", "a list of objects"),
    ],
)
def test_a_bad_label_is_named(passage, cause):
    with pytest.raises(InputError, match=cause):
        Labels.from_runs([{"passages": [passage]}], WEATHER)


def test_too_few_authors_and_a_missing_layer_are_refused_before_any_reading():
    with pytest.raises(InputError, match="at least 3"):
        suspense.fit(weather_runs()[:2], states=WEATHER)
    with pytest.raises(InputError, match="layers 1 to 30"):
        suspense.fit(weather_runs(), states=WEATHER, layer=31)
