"""Against a real llama.cpp server, which serves the default model."""

import shutil
import socket
import subprocess
import time

import numpy as np
import pytest

from scripts.make_gguf import convert
from suspense import InputError, PromptedReader, analyze
from suspense.reading.prompted import rollouts
from suspense.reading.prompted.connection import Connection

KEY = "key-of-the-test-server"


@pytest.fixture(scope="module")
def endpoint(smol, tmp_path_factory):
    if not (program := shutil.which("llama-server")):
        pytest.skip("llama-server (llama.cpp) is not on PATH")
    model = tmp_path_factory.mktemp("gguf") / "smol.gguf"
    convert(smol, model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 2048 -np 1 --threads 1 --api-key {KEY}"
    options += " --flash-attn off -ctk f32 -ctv f32 --no-warmup --log-disable"
    with subprocess.Popen([program, "-m", model, *options.split()]) as server:
        try:
            url = f"http://127.0.0.1:{port}/v1"
            wait_for(url, server)
            yield url
        finally:
            server.kill()
    model.unlink()


def wait_for(url, server):
    deadline = time.monotonic() + 120
    while True:
        try:
            return Connection(url).request("health")
        except InputError:
            assert server.poll() is None and time.monotonic() < deadline


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("SUSPENSE_API_KEY", KEY)


def test_the_server_gives_the_odds_that_the_same_model_gives_here(endpoint, smol, story):
    served, local = PromptedReader.load(endpoint=endpoint), PromptedReader.load(smol.folder)
    pieces = [" " + scene.text for scene in story.scenes]
    there, here = (np.array([*r.backend.answers(r.prompt, "", pieces)]) for r in (served, local))
    seen = there[..., :-2] > 0
    assert seen.sum(axis=-1).min() >= 2
    np.testing.assert_allclose(there[..., :-2][seen], here[..., :-2][seen], rtol=0.3, atol=0.01)


def test_an_analysis_with_futures_needs_no_model_here(endpoint, story, tmp_path, monkeypatch):
    monkeypatch.setenv("SUSPENSE_MODEL_DIR", str(tmp_path / "absent"))
    monkeypatch.setattr(rollouts, "FUTURE_TOKENS", 5)
    options = {"endpoint": endpoint, "rollouts": 2, "window_words": 10, "measures": "surprisal"}
    analysis, again = analyze(story, **options), analyze(story, **options)
    assert analysis.signature["model"] == "smol.gguf"
    assert analysis.scenes["unseen_mass"].between(0.01, 0.99).all()
    assert analysis.path.speed > 0
    assert analysis.summary["surprisal"] is None
    assert again.details["futures"] == analysis.details["futures"]
    assert KEY not in analysis.to_json()


def test_a_wrong_key_is_named_as_the_cause(endpoint, story, monkeypatch):
    monkeypatch.setenv("SUSPENSE_API_KEY", "another")
    with pytest.raises(InputError, match="refused the key"):
        analyze(story, endpoint=endpoint)
