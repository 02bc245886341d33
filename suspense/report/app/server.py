"""The app's server. The browser holds the file, and nothing here outlives a request."""

from __future__ import annotations

import json
import secrets
import threading
import traceback
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from suspense.errors import InputError
from suspense.manuscript.findings import assess
from suspense.norms import Norms, choose_norms
from suspense.output import StrPath
from suspense.report.app.pages import app_page, outline_view, reports
from suspense.scoring import analyze
from suspense.settings import Settings
from suspense.story import Story
from suspense.story.files import check_size, naming

_HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class App(ThreadingHTTPServer):
    """Listens on 127.0.0.1 from the start. Call `serve_forever()`, and open `url`."""

    allow_reuse_address = False  # on Windows it would let another program share the port

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        port: int = 0,
        norms: Norms | StrPath | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self.norms = choose_norms(self.settings.signature(), norms)
        self.page = app_page(self.settings, self.norms)
        self.token = secrets.token_urlsafe(16)
        self.reading = threading.Lock()  # one story at a time has the cores
        try:
            super().__init__((_HOST, port), _Handler)
        except (OSError, OverflowError) as error:
            raise InputError(
                f"Cannot listen on port {port} ({error}). Leave out --port to take a free one."
            ) from error

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own also looks the host's name up

    @property
    def host(self) -> str:
        return f"{_HOST}:{self.server_address[1]}"

    @property
    def url(self) -> str:
        return f"http://{self.host}/{self.token}/"


class _Handler(BaseHTTPRequestHandler):
    server: App
    timeout = 60  # seconds of silence from the browser

    def do_GET(self) -> None:
        if self._route("") is not None:
            self._begin(HTTPStatus.OK, "text/html")
            self.wfile.write(self.server.page.encode())

    def do_POST(self) -> None:
        """Answer in lines of JSON: any progress, and then a result or an error."""
        route = self._route("outline", "report")
        if route is None:
            return
        self._begin(HTTPStatus.OK, "application/x-ndjson")
        query = dict(parse_qsl(urlsplit(self.path).query))
        try:
            story = self._story(query.get("name", ""), query.get("pattern") or None)
            if route == "outline":
                self._say(outline=outline_view(self.server.settings.cut(story)))
            else:
                self._say(reports=self._reports(story, query.get("genre") or None))
        except InputError as error:
            self._say(error=str(error))
        except (ConnectionError, TimeoutError):
            raise
        except Exception as error:
            traceback.print_exc()
            self._say(error=f"suspense failed ({type(error).__name__}). Its window says more.")

    def handle(self) -> None:
        # Stop, or a closed tab, ends the reading at its next report of progress.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Addresses hold the token and file names, so they are not logged."""

    def _route(self, *routes: str) -> str | None:
        """The route asked for, or None once the request has been refused."""
        token, _, route = urlsplit(self.path).path.removeprefix("/").partition("/")
        own = f"http://{self.server.host}"
        if (
            self.headers["Host"] != self.server.host
            or self.headers.get("Origin", own) != own
            or self.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
            or not secrets.compare_digest(token.encode(), self.server.token.encode())
        ):
            self._begin(HTTPStatus.FORBIDDEN, "text/plain")
            self.wfile.write(b"Open the whole address that `suspense app` printed.\n")
            return None
        if route not in routes:
            self._begin(HTTPStatus.NOT_FOUND, "text/plain")
            return None
        return route

    def _story(self, name: str, pattern: str | None) -> Story:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            raise InputError("The request does not say how long its file is.")
        with naming(name):
            check_size(int(length))
        data = self.rfile.read(int(length))
        if len(data) < int(length):
            raise InputError(f"Only part of {name} arrived. Choose it again.")
        return Story.from_bytes(data, name, chapter_pattern=pattern)

    def _reports(self, story: Story, genre: str | None) -> dict[str, str]:
        with self.server.reading:
            analysis = analyze(
                story,
                self.server.settings,
                progress=lambda done, total: self._say(done=done, total=total),
            )
        return reports(assess(analysis, genre=genre, norms=self.server.norms))

    def _begin(self, status: HTTPStatus, kind: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": f"{kind}; charset=utf-8", **_HEADERS}.items():
            self.send_header(name, value)
        self.end_headers()

    def _say(self, **message: Any) -> None:
        self.wfile.write(json.dumps(message).encode() + b"\n")
