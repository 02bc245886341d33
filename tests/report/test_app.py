"""The app, on a real server."""
# ruff: noqa: F811 (pytest finds the imported fixture by its name)

import json
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import suspense
from tests.browser import visit  # noqa: F401

PATIENCE = 120_000  # milliseconds
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@contextmanager
def running(settings=None):
    with suspense.App(settings) as app:
        threading.Thread(target=app.serve_forever, daemon=True).start()
        yield app
        app.shutdown()


@pytest.fixture(scope="module")
def app():
    with running() as app:
        yield app


def ask(app, method, path, body=None, **headers):
    with closing(HTTPConnection(app.host, timeout=60)) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, body, named)
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_from_a_file_to_its_report_with_no_copy_kept(visit, sample, ferry, tmp_path, monkeypatch):
    kept = tmp_path / "kept"
    kept.mkdir()
    command = [sys.executable, "-m", "suspense", "app", "--no-browser"]
    with monkeypatch.context() as patch:
        for name in ("TMPDIR", "TEMP", "SUSPENSE_CACHE_DIR"):
            patch.setenv(name, str(kept))
        patch.setenv("PYTHONPATH", str(sample.parent.parent))
        server = subprocess.Popen(command, cwd=kept, stdout=subprocess.PIPE, text=True)
    with server:
        try:
            address = server.stdout.readline().split()[-1]
            assert urlsplit(address).hostname == "127.0.0.1"
            page = visit(address)
            page.set_input_files("#file", sample)
            page.wait_for_selector("#check")
            titles = page.locator("#chapters td:nth-child(2)").all_inner_texts()
            assert titles == ferry.chapters["title"].tolist()
            page.click("#read")
            report = page.frame_locator("#report")
            report.locator(".suspense svg .point").first.wait_for()
            report.get_by_role("link", name="Charts").click()
            report.locator(".plot.suspense").press("Enter")
            assert ferry.scenes["text"][0][:40] in report.locator("#passage-text").inner_text()
            for link, holds in (("#save", "whole manuscript"), ("#share", "A copy to share.")):
                with page.expect_download() as download:
                    page.click(link)
                assert holds in download.value.path().read_text(encoding="utf-8")
        finally:
            server.terminate()
    assert page.errors == []
    assert all(asked.startswith((address, "blob:")) for asked in page.requests)
    files = [path for path in kept.rglob("*") if path.is_file()]
    assert files, "the cache should be here"
    assert not any(b"flapjack" in path.read_bytes() for path in files)


def test_a_bad_file_gets_a_message_and_chapters_can_be_corrected(visit, app):
    page = visit(app.url)
    page.evaluate(DROP, ["<i>.docx", "not a Word file"])
    assert page.wait_for_selector("#error").inner_text().startswith("<i>.docx ")
    prose = "She went down to the water, and waited there for the boat to come in. " * 9
    page.evaluate(DROP, ["tale.txt", f"@ one <b>.\n\n{prose}\n\n@ two.\n\n{prose}"])
    page.wait_for_selector("#unbroken")
    page.get_by_text("The chapters are wrong").click()
    page.fill("#pattern", "@")
    page.press("#pattern", "Enter")
    headings = page.locator("#chapters td:nth-child(2)")
    expect(headings).to_contain_text(["one <b>", "two"], timeout=PATIENCE)
    page.click("#read")
    assert "2 chapters" in page.frame_locator("#report").locator("header").inner_text()


def test_progress_is_shown_and_stop_ends_the_reading(visit, sample):
    stopped = threading.Event()

    class Endless:
        signature = suspense.Settings().loaded_reader.signature

        def read(self, story, progress):
            try:
                while not stopped.wait(0.05):
                    progress(2, 5)
            finally:
                stopped.set()

    with running(suspense.Settings(reader=Endless())) as app:
        page = visit(app.url)
        page.set_input_files("#file", sample)
        page.click("#read")
        expect(page.locator("#left")).to_contain_text("40% read", timeout=PATIENCE)
        assert not stopped.is_set()
        page.click("#stop")
        assert stopped.wait(60)
        page.wait_for_selector("#check")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid"},
        {"Origin": "https://other.invalid"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(app, headers):
    for method, route in (("GET", ""), ("POST", "outline")):
        assert ask(app, method, f"/{app.token}/{route}")[0] == 200
        assert ask(app, method, f"/{app.token}/{route}", **headers)[0] == 403


def test_the_token_is_needed(app):
    assert app.socket.getsockname()[0] == "127.0.0.1"
    for path in ("/", "/outline", f"/{app.token[:-1]}/"):
        status, body = ask(app, "GET", path)
        assert status == 403
        assert app.token not in body


def test_a_file_past_the_limit_is_refused_before_it_is_sent(app):
    _, body = ask(app, "POST", f"/{app.token}/outline?name=big.pdf", Content_Length="500000001")
    assert json.loads(body)["error"].startswith("big.pdf is over the limit of 500 MB")


def test_a_port_in_use_gets_a_message(app):
    with pytest.raises(suspense.InputError, match="Cannot listen on port"):
        suspense.App(port=app.server_address[1])
