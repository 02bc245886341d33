"""The fast path against the plain `transformers` forward pass."""

import numpy as np
import pytest
import torch
import transformers

from suspense import InputError, Story
from suspense.reading.blocks import Block, as_read, plan_blocks
from suspense.reading.engine.hardware import choose_hardware
from suspense.reading.engine.runner import WINDOW, Runner
from suspense.reading.fitted import default_model
from suspense.reading.language_model import find_model

LAYER = 16


def token_states(runner, *texts):
    blocks = [Block(tokens, (0, len(tokens)), (0,)) for tokens in texts]
    return [pieces[0] for pieces in runner.run(blocks, lambda states: states[:, 0])]


def plain_states(model, tokens, layer, window=None):
    network = transformers.AutoModel.from_pretrained(model.folder, dtype=torch.float32)
    ids, mask = torch.tensor([[model.bos, *tokens.tolist()]]), None
    if window:
        query, key = torch.arange(ids.shape[1])[:, None], torch.arange(ids.shape[1])
        mask = ((key <= query) & ((key > query - window) | (key == 0)))[None, None]
    with torch.inference_mode():
        states = network(ids, attention_mask=mask, output_hidden_states=True).hidden_states[layer]
    return torch.nn.functional.rms_norm(states[0, 1:], states.shape[-1:]).numpy()


@pytest.fixture(scope="module")
def tokens(sample):
    return default_model().tokenize([as_read(Story.from_file(sample).chapters[1].text)])[0][:420]


@pytest.fixture(scope="module")
def exact():
    return Runner(default_model(), (LAYER,), "cpu", "float32")


def test_within_its_window_the_engine_is_the_plain_forward_pass(exact, tokens):
    (fast,) = token_states(exact, tokens[:WINDOW])
    assert fast == pytest.approx(plain_states(default_model(), tokens[:WINDOW], LAYER), abs=2e-3)


def test_past_its_window_it_is_the_plain_pass_with_a_sliding_mask(exact, tokens):
    (fast,) = token_states(exact, tokens)
    assert len(tokens) > WINDOW + 100
    assert fast == pytest.approx(plain_states(default_model(), tokens, LAYER, WINDOW), abs=2e-3)


@pytest.mark.parametrize(("precision", "tolerance"), [("bfloat16", 0.03), ("int8", 0.2)])
def test_lower_precision_stays_close(exact, tokens, precision, tolerance):
    try:
        runner = Runner(default_model(), (LAYER,), "cpu", precision)
    except InputError:
        pytest.skip("this processor has no AVX2")
    (fast,), (slow,) = token_states(runner, tokens), token_states(exact, tokens)
    assert 0 < np.sqrt(np.mean(((fast - slow) / slow.std(axis=0)) ** 2)) < tolerance


def test_padding_in_a_batch_as_on_a_gpu_changes_nothing(exact, tokens):
    blocks = [Block(part, (0, len(part)), (0,)) for part in (tokens[:90], tokens[100:137])]
    together = exact._batch(blocks, lambda states: states[:, 0])
    assert together[1][0] == pytest.approx(token_states(exact, tokens[100:137])[0], abs=1e-3)


def test_another_architecture_goes_through_transformers():
    model = find_model("distilbert/distilgpt2")
    (tokens,) = model.tokenize([" The door opened, and nobody came in."])
    (states,) = token_states(Runner(model, (3,), "cpu", "float32"), tokens)
    assert states == pytest.approx(plain_states(model, tokens, 3), abs=1e-3)


@pytest.mark.parametrize("words", [1, 1900, 2100, 9000])
def test_every_token_is_in_exactly_one_piece(words):
    model = default_model()
    scenes = Story.from_scenes(["It began.", " ".join(["rain"] * words), "It ended."]).scenes
    blocks = plan_blocks(model, scenes)
    read = np.concatenate([block.tokens[block.edges[0] :] for block in blocks])
    assert list(read) == list(np.concatenate(model.tokenize([as_read(s.text) for s in scenes])))
    assert max(len(block.tokens) for block in blocks) <= 2048


def test_a_special_token_in_prose_is_prose():
    model = default_model()
    assert model.bos not in model.tokenize([as_read("She typed <|endoftext|> and left.")])[0]


@pytest.mark.parametrize("options", [{"device": "abacus"}, {"precision": "int3"}])
def test_unknown_hardware_is_named(options):
    with pytest.raises(InputError, match=next(iter(options.values()))):
        choose_hardware(**options)
