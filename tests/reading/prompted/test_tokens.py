import numpy as np
import pytest
import torch
from minicons.scorer import IncrementalLMScorer

from suspense import Story
from suspense.reading.language_model import find_model
from suspense.reading.prompted.local import LocalModel
from suspense.reading.prompted.tokens import token_measures


def test_surprisal_and_entropy_match_minicons(smol):
    scenes = ["The lamp went out.", "Who is it? she cried."]
    scorer = IncrementalLMScorer(str(smol.folder), "cpu", dtype=torch.float32)
    text = "\n".join(scenes)
    (scored,) = scorer.token_score([text], surprisal=True, base_two=True, bos_token=True)
    tokens = scorer.tokenizer.encode(text)
    # minicons pads with the BOS, and so cannot be asked what follows the BOS alone.
    leads = [scorer.tokenizer.decode([smol.bos, *tokens[:n]]) for n in range(5, len(tokens))]
    log_p = scorer.next_word_distribution(leads)
    surprisals = [bits for _, bits in scored[1:]]
    expected = [np.mean(surprisals[:5]), np.mean(surprisals[5:])]
    entropy = -(log_p.exp() * log_p).sum(-1).mean().item() / np.log(2)
    found = token_measures(Story.from_scenes(scenes), LocalModel(smol))
    assert found["surprisal"] == pytest.approx(expected, abs=1e-3)
    assert found["token_entropy"][1] == pytest.approx(entropy, abs=1e-3)


@pytest.mark.parametrize("tokens", [382, 383, 384, 900])
def test_every_token_counts_around_the_context_length(tiny, tokens, monkeypatch):
    model = LocalModel(find_model(tiny), precision="float32")
    counted, bits = [], model.network.token_bits
    monkeypatch.setattr(
        model.network, "token_bits", lambda *a: [counted.append(len(b)) or b for b in bits(*a)]
    )
    story = Story.from_scenes(["on" + " on" * (tokens - 3), "home"])
    assert np.isfinite(token_measures(story, model, cache=False)["surprisal"]).all()
    assert sum(counted) == tokens
