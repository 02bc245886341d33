"""JSON to and from the one server that the user named.

`http.client` follows no redirect and reads no proxy variable, so text can go nowhere else.
"""

from __future__ import annotations

import http.client
import json
import os
import ssl
import time
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from suspense.errors import InputError
from suspense.story.prose import opening

KEY_VARIABLE = "SUSPENSE_API_KEY"
TIMEOUT = 120.0  # seconds
PAUSES = (0.5, 1.0, 2.0, 4.0)  # seconds before each retry
_LONGEST_PAUSE = 60.0  # whatever a server's Retry-After asks
_LONGEST_REPLY = 4_000_000  # bytes
_PASSING = (408, 425, 429, 500, 502, 503, 504)


class NoSuchRouteError(InputError):
    """The server answers, but not at this path or not for this model."""


@dataclass(frozen=True)
class Connection:
    """`url` is the API's base, or one of its routes. `timeout` is seconds for each request."""

    url: str
    timeout: float = field(default=TIMEOUT, repr=False)  # the repr keys the cache

    def __post_init__(self) -> None:
        # The address is never quoted here, since a malformed one may hold a secret.
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or not all("!" <= character <= "~" for character in self.url):
            raise InputError("The endpoint must be an address like http://127.0.0.1:8080/v1.")
        if "@" in self.url or parts.query or parts.fragment:
            raise InputError(
                f"The endpoint may hold no password or query. Put a key in {KEY_VARIABLE}."
            )
        if not 0 < self.timeout <= 86_400:
            raise InputError("The timeout must be more than 0 seconds, and at most a day.")

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    def error(self, complaint: str) -> InputError:
        return InputError(f"The server at {self.host} {complaint}")

    def request(self, route: str, body: dict[str, Any] | None = None) -> Any:
        """The parsed reply. Faults that may pass are retried a few times."""
        for pause in (*PAUSES, None):
            asked = ""
            try:
                status, asked, text = self._exchange(route, body)
            except ssl.SSLCertVerificationError as error:
                raise self.error(f"is not trusted: {error.verify_message}.") from None
            except TimeoutError:
                fault = f"did not answer in {self.timeout:g} seconds (see --timeout)"
            except (OSError, UnicodeError, http.client.HTTPException) as error:
                fault = (
                    f"cannot be reached ({getattr(error, 'strerror', 0) or type(error).__name__})"
                )
            else:
                if status not in _PASSING:
                    return self._parsed(status, text)
                fault = f"answered {status} ({_reason(text)})"
            if pause is not None:
                time.sleep(min(float(asked), _LONGEST_PAUSE) if asked.isdecimal() else pause)
        raise self.error(
            f"{fault}, in {len(PAUSES) + 1} tries. Run again to resume from the last scene read."
        )

    def _exchange(self, route: str, body: dict[str, Any] | None) -> tuple[int, str, str]:
        parts = urlsplit(self.url)
        base = parts.path.rstrip("/").removesuffix("/completions").removesuffix("/chat") or "/v1"
        kind = (
            http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
        )
        headers = {"Content-Type": "application/json", "User-Agent": "suspense"}
        if key := _key():
            headers["Authorization"] = f"Bearer {key}"
        sent = json.dumps(body) if body else None
        deadline, data = time.monotonic() + self.timeout, b""
        with closing(kind(parts.netloc, timeout=self.timeout)) as link:
            link.request("POST" if body else "GET", f"{base}/{route}", sent, headers)
            with link.getresponse() as reply:
                while chunk := reply.read1(65_536):
                    data += chunk
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    if len(data) > _LONGEST_REPLY:
                        raise self.error("sent a reply far too long to be a completion.")
                if reply.length:
                    raise http.client.IncompleteRead(b"")
        return reply.status, reply.getheader("Retry-After", ""), data.decode(errors="replace")

    def _parsed(self, status: int, text: str) -> Any:
        if 300 <= status < 400:
            raise self.error(
                f"redirects to another address ({status}). Text goes only where you send it, so "
                "name the final address with --endpoint."
            )
        if status in (401, 403):  # unquoted, since servers echo part of a wrong key
            trouble = "refused the key" if _key() else "needs a key"
            raise self.error(f"{trouble} ({status}). Set {KEY_VARIABLE} to one that it accepts.")
        if status != 200:
            error = self.error(
                f"answered {status} ({_reason(text)}). Check --endpoint and --model."
            )
            raise NoSuchRouteError(str(error)) if status in (404, 405) else error
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise self.error(
                f"did not answer in JSON ({_reason(text)}). Check --endpoint."
            ) from None


def without_key(text: str) -> str:
    """For anything of a server's that is shown or saved."""
    key = _key()
    return text.replace(key, "[key]").replace(json.dumps(key)[1:-1], "[key]") if key else text


def _key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{KEY_VARIABLE} holds characters that no key has. Set it again.")
    return key


def _reason(text: str) -> str:
    try:
        error = json.loads(text)
        error = error.get("error", error)
        text = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, KeyError, AttributeError, RecursionError):
        pass
    return opening(without_key(text), 200) or "no reason given"
