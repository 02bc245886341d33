"""Against a stand-in server, for what a real one will not do on demand."""

import json
import math
import pickle
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from suspense import InputError, Settings, StateSpace, Story, analyze, analyze_many
from suspense.reading.prompted import connection

KEY = "sk-stand-in-0123456789"
SPACE = StateSpace("mood", ("peace", "peril"))
FILLER = {" a": 0.05, " the": 0.05, " it": 0.04, " so": 0.02}
STORY = Story.from_scenes(["They ate their supper in the warm old kitchen.", "A wolf came in."])


def completion(top):
    logs = {token: math.log(chance) for token, chance in top.items()}
    return 200, {"choices": [{"text": " So it went.", "logprobs": {"top_logprobs": [logs]}}]}


def sound(prompt):
    peace, peril = (0.3, 0.3) if "wolf" in prompt else (0.45, 0.15)
    return completion({" peace": peace, " peril": peril, **FILLER})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = body.get("prompt") or body["messages"][0]["content"]
        self.server.prompts.append(prompt)
        self.server.key, self.server.route = self.headers["Authorization"], self.path
        if answer := self.server.answer(prompt):
            status, reply, *headers = answer
            data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            for header in [("Content-Length", len(data)), *headers]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch, tmp_path):
    monkeypatch.setenv("SUSPENSE_API_KEY", KEY)
    monkeypatch.setenv("SUSPENSE_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(connection, "PAUSES", (0, 0))
    servers = []

    def start(answer):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.answer, server.prompts = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.options = {"endpoint": server.url, "model": "stand-in", "states": SPACE}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_the_bias_is_removed_and_the_unseen_mass_reported(serve):
    server = serve(sound)
    settings = Settings(**server.options)
    analysis = analyze(STORY, settings)
    np.testing.assert_allclose(analysis.states, [[0.5, 0.5], [0.25, 0.75]])
    np.testing.assert_allclose(analysis.scenes[["answer_mass", "unseen_mass"]], [[0.6, 0.24]] * 2)
    assert (server.key, server.route) == (f"Bearer {KEY}", "/v1/completions")
    assert KEY not in analysis.to_json()
    assert KEY.encode() not in pickle.dumps(settings)


def test_a_state_outside_the_top_tokens_gets_half_the_least_of_them(serve):
    server = serve(lambda p: completion({" peril": 0.33, **FILLER}) if "wolf" in p else sound(p))
    np.testing.assert_allclose(analyze(STORY, **server.options).states[1], [0.01, 0.99])


def test_words_that_begin_alike_are_followed_to_where_they_part(serve):
    def answer(prompt):
        if prompt.endswith(" pe"):
            return completion({"ace": 0.2, "ri": 0.6, **FILLER})
        return completion({" pe": 0.5, **FILLER}) if "wolf" in prompt else sound(prompt)

    np.testing.assert_allclose(analyze(STORY, **serve(answer).options).states[1], [0.1, 0.9])


def test_a_server_with_only_the_chat_route_is_used_through_it(serve):
    def answer(prompt):
        if server.route != "/v1/chat/completions":
            return 404, {"error": "no such route"}
        logs = sound(prompt)[1]["choices"][0]["logprobs"]["top_logprobs"][0]
        top = [{"token": token.strip().title(), "logprob": log} for token, log in logs.items()]
        return 200, {"choices": [{"logprobs": {"content": [{"top_logprobs": top}]}}]}

    server = serve(answer)
    np.testing.assert_allclose(analyze(STORY, **server.options).states[1], [0.25, 0.75])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, {"choices": [{"text": " peace", "logprobs": None}]}), "no top log-probabilities"),
        ((200, {"choices": [{"logprobs": {"top_logprobs": [{"a": None}]}}]}), "no top log-prob"),
        (completion({" peace": 0.9}), "too few top log-probabilities: 1"),
        (completion({" peace": 0.001, **FILLER}), "84% outside its top tokens: too little"),
        (completion({" peace": 1, " peril": 1, **FILLER}), "not a distribution"),
        (completion({" peace": math.nan, **FILLER}), "not a distribution"),
        ((200, {"choices": []}), "no completion"),
        ((200, b"<html>Sign in</html>"), "did not answer in JSON"),
        ((200, b" " * 5_000_000), "far too long"),
        ((400, {"error": {"message": f"prompt too long for {KEY}"}}), "prompt too long"),
        ((401, {"error": {"message": f"wrong key {KEY[:12]}***"}}), "refused the key"),
        ((404, {"error": {"message": "unknown model"}}), "unknown model"),
        ((503, {"error": {"message": "loading"}}), r"503 \(loading\), in 3 tries"),
        (None, "cannot be reached"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_gets_its_cause_and_never_shows_the_key(serve, answer, cause):
    server = serve(lambda _: answer)
    with pytest.raises(InputError, match=cause) as raised:
        analyze(STORY, **server.options)
    assert KEY[:12] not in str(raised.value)
    assert not any("supper" in prompt for prompt in server.prompts)


def test_a_silent_server_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.MonkeyPatch.context() as patch:
        patch.setattr(connection, "PAUSES", (0,))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=r"did not answer in 0\.05 seconds.*2 tries"):
            analyze(STORY, endpoint=url, timeout=0.05)


def test_passing_faults_are_retried(serve):
    server = serve(
        lambda p: (429, {}, ("Retry-After", "0")) if len(server.prompts) % 2 else sound(p)
    )
    np.testing.assert_allclose(analyze(STORY, **server.options).states[1], [0.25, 0.75])


def test_a_draw_that_ends_the_text_is_drawn_again(serve):
    ended = 200, {"choices": [{"text": "", "logprobs": None}]}
    server = serve(lambda prompt: ended if len(server.prompts) % 2 else sound(prompt))
    np.testing.assert_allclose(analyze(STORY, **server.options).states[1], [0.25, 0.75])


def test_a_run_resumes_at_the_scene_where_it_failed_unless_the_model_changed(serve):
    server = serve(lambda prompt: (500, {}) if "wolf" in prompt else sound(prompt))
    with pytest.raises(InputError, match="resume"):
        analyze(STORY, **server.options)
    server.answer, server.prompts = sound, []
    resumed = analyze(STORY, timeout=300, **server.options)
    np.testing.assert_allclose(resumed.states, [[0.5, 0.5], [0.25, 0.75]])
    assert all("wolf" in prompt for prompt in server.prompts if "supper" in prompt)
    server.answer = lambda _: completion({" peace": 0.1, " peril": 0.6, **FILLER})
    np.testing.assert_allclose(analyze(STORY, **server.options).states, 0.5)


def test_a_story_that_the_model_cannot_answer_stops_no_other(serve):
    server = serve(lambda p: completion({" ?": 0.5, **FILLER}) if "wolf" in p else sound(p))
    refused, read = analyze_many([STORY, Story.from_scenes(["They slept."])], **server.options)
    assert "too little to use" in str(refused)
    np.testing.assert_allclose(read.states, 0.5)


def test_nothing_goes_to_a_proxy_or_after_a_redirect(serve, monkeypatch):
    other = serve(sound)
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, other.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    server = serve(lambda p: (307, {}, ("Location", other.url)) if "supper" in p else sound(p))
    with pytest.raises(InputError, match="redirects"):
        analyze(STORY, **server.options)
    assert other.prompts == []


@pytest.mark.parametrize(
    "url",
    [
        "",
        "127.0.0.1:8080",
        "file:///v1",
        "http://127.0.0.1:port",
        f"http://me:{KEY}@127.0.0.1/v1",
        f"http://127.0.0.1/v1?key={KEY}",
    ],
)
def test_a_bad_address_is_refused_unquoted(url):
    with pytest.raises(InputError, match="The endpoint") as raised:
        Settings(endpoint=url)
    assert KEY not in str(raised.value)
