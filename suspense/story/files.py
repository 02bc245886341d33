"""Bytes from files, within the stated limits, and text from bytes."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from suspense.errors import InputError

MAX_WORDS = 5_000_000
MAX_BYTES = 500_000_000
MAX_LINES = 20_000_000
# Terminals and old editors leave these in text, where a few would pass for binary data.
_STRAY_CODES = bytes.maketrans(b"\a\b\v\f\x1a\x1b", b" " * 6)


class UnreadableError(InputError):
    """What is wrong with a file, worded to follow its name: "is empty."."""


def decode(data: bytes) -> str:
    """The text in whichever encoding it was saved, with no byte-order mark and LF line ends."""
    text = data.decode(encoding_of(data), errors="replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    import chardet

    data = data.translate(_STRAY_CODES)
    encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise UnreadableError("is not text. Save it as UTF-8 text.")
    return encoding


def decode_prose(data: bytes) -> str:
    """As `decode`, but a text far past the word limit is refused before it is copied."""
    if b"\0" not in data[:1000]:  # in UTF-16, bytes do not show where words end
        check_length(data)
    return decode(data)


def read_bytes(path: Path) -> bytes:
    """The file's content; `-` is standard input."""
    with opening_errors():
        if str(path) == "-":
            return _bounded(sys.stdin.buffer)
        check_size(size := path.stat().st_size)
        with path.open("rb") as file:
            return file.read() if size else _bounded(file)


def _bounded(stream: BinaryIO) -> bytes:
    """A pipe has no size to check, and one large read would reserve the whole limit at once."""
    data = io.BytesIO()
    while chunk := stream.read(1_000_000):
        data.write(chunk)
        check_size(data.tell())
    return data.getvalue()


@contextmanager
def opening_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise UnreadableError("does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise UnreadableError(f"cannot be opened: {error.strerror or error}.") from error


def check_size(size: int, verb: str = "is") -> None:
    if size > MAX_BYTES:
        raise UnreadableError(
            f"{verb} over the limit of {MAX_BYTES // 1_000_000} MB. Split it, or remove its images."
        )


def check_words(words: int) -> None:
    if words > MAX_WORDS:
        raise UnreadableError(f"is over the limit of {MAX_WORDS:,} words. Split it into books.")


def check_length(text: str | bytes) -> None:
    """Refuse a text that is plainly past the word limit, without the cost of parsing it."""
    if len(text) > 2 * MAX_WORDS:
        if (text.count("\n") if isinstance(text, str) else text.count(b"\n")) > MAX_LINES:
            raise UnreadableError(f"is over the limit of {MAX_LINES:,} lines. Split it into books.")
        words, step = 0, 1_000_000
        for start in range(0, len(text), step):
            words += len(text[start : start + step].split()) - 1
            check_words(words)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Turn a complaint about a file into a message that names it."""
    try:
        yield
    except UnreadableError as error:
        raise InputError(f"{name} {error}") from error
    except MemoryError:
        raise InputError(f"{name} is too large for the memory that is free. Split it.") from None
