import json

import numpy as np
import pytest
import torch
from scipy.stats import entropy
from transformers import AutoModelForCausalLM

from suspense import Analysis, InputError, Settings, StateSpace, Story, analyze, analyze_many
from suspense.reading.language_model import find_model
from suspense.reading.prompted import network, rollouts
from suspense.reading.prompted.local import LocalModel
from suspense.report.extras import show_extras

SPACE = StateSpace("mood", ("calm", "fear"))
CHAPTERS = Story.from_scenes(
    [*(f"On day {day} the ship sailed on towards the south." for day in range(3)), "Land!"],
    chapters=[0, 0, 1, 1],
)


@pytest.fixture(autouse=True)
def short_futures(monkeypatch):
    monkeypatch.setattr(rollouts, "FUTURE_TOKENS", 12)


def test_the_forecast_is_the_mean_of_what_the_reader_finds_in_each_future(story, capsys):
    plain, analysis = analyze(story), analyze(story, rollouts=3)
    (sampled,) = analysis.details["futures"]
    texts = [future["text"] for future in sampled["futures"]]
    assert len(set(texts)) == 3
    states = np.array(
        [analyze(Story.from_scenes([story.scenes[1].text, t])).states[1] for t in texts]
    )
    ending = analysis.scenes.iloc[1]
    np.testing.assert_allclose(analysis.forecasts, [plain.forecasts[0], states.mean(axis=0)])
    assert ending["suspense"] == pytest.approx(entropy(states.mean(axis=0), base=2))
    assert ending["ely_suspense"] == pytest.approx(((states - plain.states[1]) ** 2).sum() / 3)
    assert analysis.signature != plain.signature
    show_extras(Analysis.from_dict(json.loads(analysis.to_json())))
    shown = " ".join(capsys.readouterr().out.split())
    assert all(text in shown for text in texts)


def test_a_seed_fixes_the_futures_whatever_else_is_sampled(tiny):
    def futures(**options):
        settings = Settings(model=tiny, states=SPACE, precision="float32", rollouts=2, **options)
        found = analyze(CHAPTERS, settings).details["futures"]
        return {each["scene"]: [future["text"] for future in each["futures"]] for each in found}

    endings = futures()
    assert list(endings) == [1, 2]  # the last scene is a scrap
    assert futures(rollout_scenes="3") == {2: endings[2]}
    assert futures(rollout_scenes="2-3", rollout_seed=1)[2] != endings[2]


def test_padded_contexts_continue_as_transformers_continues_each_alone(tiny, monkeypatch):
    monkeypatch.setattr(network, "TOP_K", 1)
    model, contexts = find_model(tiny), ["Night fell.", "The ship sailed on towards the south, and"]
    written = LocalModel(model, precision="float32").write(contexts, [0, 1], 8)
    plain = AutoModelForCausalLM.from_pretrained(tiny)
    for text, ids in zip(written, model.tokenize(contexts), strict=True):
        tokens = torch.tensor([[0, *ids]])
        whole = plain.generate(tokens, attention_mask=torch.ones_like(tokens), max_new_tokens=8)
        assert text == model.tokenizer.decode(whole[0, -8:].tolist())


def test_a_scene_that_one_story_lacks_stops_no_other(tiny, story):
    options = {"model": tiny, "states": SPACE, "rollouts": 2, "rollout_scenes": "3"}
    short, long = analyze_many([story, CHAPTERS], **options)
    assert "scene 3; the story has 2" in str(short)
    assert long.scenes["ely_suspense"].notna().tolist() == [False, False, True, False]


def test_a_story_of_scraps_has_no_futures():
    assert analyze(Story.from_scenes(["Too short."]), rollouts=2).details["futures"] == []


@pytest.mark.parametrize(
    "options",
    [
        {"rollouts": 1},
        {"rollouts": -2},
        {"rollout_seed": 3},
        *({"rollouts": 2, "rollout_scenes": at} for at in ("0", "5-2", "last", "")),
    ],
)
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(InputError, match="--rollout"):
        Settings(**options)
