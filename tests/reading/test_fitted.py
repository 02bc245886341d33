"""The default reader, with the real model."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import suspense
from suspense import FittedReader, InputError, Story
from suspense.reading.blocks import plan_blocks
from suspense.reading.fitted import default_model
from suspense.reading.memory import DECAYS, forecast
from suspense.shipped import MODELS

CALM = (
    "The afternoon was warm, and they took their tea in the garden. Aunt May talked about her "
    "roses, the cat slept on the wall, and nobody had anywhere to be until supper."
)
TENSE = (
    "The rope was fraying above her. She hung over the gorge by one hand, and the man on the "
    "ledge drew his knife and began to saw. One strand snapped, then another. She screamed."
)
REVEAL = (
    "Then the old man took off his hat, and she saw the scar. He was no stranger at all. He was "
    "her own father, whom she had believed dead for twenty years. 'It was I all along,' he said."
)


@pytest.fixture(scope="module")
def reader():
    return FittedReader.load(cache=False)


@pytest.fixture(scope="module")
def scenes(sample):
    return [scene.text for scene in Story.from_file(sample).scenes]


def test_danger_is_more_suspenseful_than_tea_and_a_reveal_is_the_twist():
    table = suspense.analyze(Story.from_scenes([CALM, CALM, REVEAL, CALM, TENSE])).scenes
    assert table.suspense[4] > table.suspense[0] + 0.5
    assert table.reversal.idxmax() == 2


@settings(max_examples=5)
@given(st.data())
def test_later_scenes_never_change_an_earlier_one(reader, scenes, data):
    some = data.draw(st.lists(st.sampled_from(scenes), min_size=2, max_size=5))
    kept = data.draw(st.integers(1, len(some) - 1))
    whole, start = (reader.read(Story.from_scenes(texts)) for texts in (some, some[:kept]))
    assert whole.states[:kept] == pytest.approx(start.states, abs=1e-6)
    assert whole.forecasts[:kept] == pytest.approx(start.forecasts, abs=1e-6)


def test_a_story_reads_the_same_alone_and_beside_others(reader, scenes):
    short, longer = Story.from_scenes(scenes[:2]), Story.from_scenes(scenes[3:9])
    assert np.array_equal(reader.read_many([longer, short])[1].states, reader.read(short).states)


def test_there_is_no_spike_where_blocks_meet(scenes):
    story = Story.from_scenes(scenes)
    meeting = plan_blocks(default_model(), story.scenes)[1].scenes[0]
    across = suspense.analyze(story).states[meeting]
    within = suspense.analyze(Story.from_scenes(scenes[meeting - 4 : meeting + 1])).states[-1]
    assert across == pytest.approx(within, abs=0.06)


def test_precisions_agree(scenes):
    story = Story.from_scenes(scenes[4:12])
    fast, exact = (suspense.analyze(story, precision=p) for p in (None, "float32"))
    assert fast.signature == exact.signature
    assert fast.scenes.suspense.to_numpy() == pytest.approx(exact.scenes.suspense, abs=0.06)


def test_the_forecast_remembers_scenes_beyond_the_models_context():
    def last(opening):
        story = Story.from_scenes([opening, opening, CALM], chapters=[0, 0, 1])
        return suspense.analyze(story).scenes.iloc[-1]

    after_danger, after_tea = last(TENSE), last(CALM)
    assert after_danger.state_steady == after_tea.state_steady
    assert after_danger.suspense > after_tea.suspense


def test_the_memory_knows_nothing_of_position():
    states, promises = np.tile([0.7, 0.2, 0.1], (50, 1)), np.tile([1.0, 0.0, -1.0], (50, 1))
    memory = np.random.default_rng(0).normal(size=(3 * (len(DECAYS) + 1) + 1, 3))
    forecasts = forecast(states, promises, memory)
    assert forecasts[-1] == pytest.approx(forecasts[0], abs=1e-6)


def test_typography_changes_nothing(reader):
    typed, typeset = '"It\'s gone," she said -- and ran.', "“It’s gone,” she said—and\nran."
    first, second = (reader.read(Story.from_scenes([text])).states for text in (typed, typeset))
    assert np.array_equal(first, second)


def test_the_model_loads_from_a_folder_and_another_model_is_refused(tmp_path):
    story = Story.from_scenes([CALM])
    by_folder = suspense.analyze(story, model_dir=default_model().folder)
    assert by_folder.signature == suspense.analyze(story).signature
    other = suspense.reading.language_model.find_model("distilbert/distilgpt2").folder
    for folder, cause in (
        (other, "another model"),
        (tmp_path, "no config"),
        ("nowhere", "no folder"),
    ):
        with pytest.raises(InputError, match=cause):
            suspense.analyze(story, model_dir=folder)


def test_a_damaged_or_newer_reader_is_refused(tmp_path):
    for name in ("reader.json", "reader.safetensors"):
        shutil.copy(MODELS / name, tmp_path)
    description = json.loads((tmp_path / "reader.json").read_text())
    for change, cause in (({"format": 99}, "later version"), ({"layer": 3}, "different fits")):
        (tmp_path / "reader.json").write_text(json.dumps(description | change))
        with pytest.raises(InputError, match=cause):
            FittedReader.load(tmp_path)
    (tmp_path / "reader.safetensors").write_bytes(b"cut off")
    with pytest.raises(InputError, match="damaged"):
        FittedReader.load(tmp_path)
