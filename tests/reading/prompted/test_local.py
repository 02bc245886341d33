import pickle

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from suspense import InputError, PromptedReader, Settings, StateSpace, Story, analyze
from suspense.reading.prompted.network import Network
from suspense.reading.prompted.prompt import BLANKS

SPACE = StateSpace("mood", ("calm", "inquiétude", "utter ruin"), calm="calm")


def test_states_are_the_plain_forward_pass_with_the_bias_removed(tiny):
    reader = PromptedReader.load(tiny, states=SPACE, precision="float32", cache=False)
    scenes = ["She read <|endoftext|> on the wall and laughed.", "Then the roof fell in on her."]
    reading, prompt = reader.read(Story.from_scenes(scenes)), reader.prompt
    network = AutoModelForCausalLM.from_pretrained(tiny)
    tokenizer = AutoTokenizer.from_pretrained(tiny, split_special_tokens=True)

    def shares(text, cue):
        lead = [0, *tokenizer.encode(prompt.opening + text + cue, add_special_tokens=False)]
        odds = []
        for state in SPACE.states:
            word = tokenizer.encode(" " + state, add_special_tokens=False)
            with torch.no_grad():
                logits = network(torch.tensor([lead + word]), logits_to_keep=len(word) + 1).logits
            odds.append(logits[0].double().softmax(-1)[range(len(word)), word].prod().item())
        return np.array(odds) / sum(odds)

    for cue, found in zip(prompt.cues, (reading.states, reading.forecasts), strict=True):
        bias = np.mean([shares(blank, cue) for blank in BLANKS], axis=0)
        for count in (1, 2):
            weights = shares(" " + " ".join(scenes[:count]), cue) / bias * [0.8, 0.1, 0.1]
            np.testing.assert_allclose(found[count - 1], weights / weights.sum(), rtol=1e-3)


def test_the_story_is_read_once_and_not_at_all_from_the_cache(tiny, monkeypatch):
    read, run = [], Network._run
    monkeypatch.setattr(
        Network, "_run", lambda *a, **k: read.extend(a[1].flatten().tolist()) or run(*a, **k)
    )
    story = Story.from_scenes([f"The zebra came home on day {day} at last." for day in range(5)])
    reader = PromptedReader.load(tiny, states=SPACE)
    first = reader.read(story)
    assert read.count(reader.language_model.tokenize([" zebra"])[0][0]) == 5
    read.clear()
    again = PromptedReader.load(tiny, states=SPACE).read(story)
    assert not read
    np.testing.assert_array_equal(again.forecasts, first.forecasts)


def test_the_last_word_of_a_scene_far_past_the_context_counts(tiny):
    reader = PromptedReader.load(tiny, states=SPACE)
    one, other = (
        reader.read(Story.from_scenes(["It began.", "and on we went " * 150 + last]))
        for last in ("home", "overboard")
    )
    np.testing.assert_allclose(one.states.sum(axis=1), 1)
    assert not np.allclose(one.forecasts[1], other.forecasts[1])


def test_a_real_model_sees_danger(smol, story):
    analysis = analyze(story, model=smol.folder)
    calm, attack = analysis.scenes["state_threat"]
    assert attack > calm
    assert analysis.signature["reader"] == "prompted"
    assert any("Read by prompting" in note for note in analysis.notes)
    assert str(smol.folder.parent) not in analysis.to_json()


def test_other_languages_need_no_other_model(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("SUSPENSE_MODEL_DIR", str(tmp_path / "absent"))
    space = tmp_path / "humeur.toml"
    space.write_text('[states]\npeur = "on tremble"\njoie = "on rit"', encoding="utf-8")
    text = "Elle ouvrit la porte et ne vit personne dans la rue déserte. Puis le chien aboya. " * 3
    settings = pickle.loads(pickle.dumps(Settings(model=tiny, states=str(space), window_words=15)))
    analysis = analyze(Story.from_text(text), settings)
    assert analysis.space.states == ("peur", "joie")
    assert analysis.path.windows > 1
    assert pickle.loads(pickle.dumps(settings)).signature() == analysis.signature


def test_other_descriptions_give_another_signature(tiny):
    other = StateSpace("mood", SPACE.states, calm="calm", descriptions={"calm": "asleep"})
    signatures = [PromptedReader.load(tiny, states=space).signature for space in (SPACE, other)]
    assert signatures[0] != signatures[1]


def test_bad_choices_get_their_cause(tiny, tmp_path, story):
    same = StateSpace("same", ("a", "b"), words={"b": ["A"]})
    many = StateSpace("many", tuple(f"state {number}" for number in range(40)))
    for options, cause in [
        ({"model": tiny, "states": many}, "fewer states or shorter descriptions"),
        ({"model": tiny, "states": same}, "word 'a' twice"),
        ({"model": tmp_path}, r"no config\.json"),
        ({"model": "model.gguf"}, "llama-server"),
        ({"model": ""}, "Name a model"),
        ({"model": tiny, "reader": tmp_path}, "Use one kind"),
    ]:
        with pytest.raises(InputError, match=cause):
            analyze(story, **options)
