"""File formats. Each module listed here has `read(data) -> Document`, and loads when needed."""

from __future__ import annotations

from importlib import import_module

from suspense.story.blocks import Document
from suspense.story.files import UnreadableError, check_size

_MODULES = {
    ".txt": "untyped",
    ".text": "untyped",
    ".md": "markdown",
    ".markdown": "markdown",
    ".docx": "docx",
    ".epub": "epub",
    ".odt": "odt",
    ".rtf": "rtf",
    ".pdf": "pdf",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".fountain": "fountain",
    ".fdx": "fdx",
    ".srt": "subtitles",
    ".vtt": "subtitles",
}
SUFFIXES = frozenset(_MODULES)
UNSUPPORTED_MANUSCRIPTS = frozenset({".doc", ".pages", ".mobi", ".azw", ".azw3", ".wpd", ".gdoc"})
_TABLES = frozenset({".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx"})
# Read when there is no known suffix to go by, as on standard input.
_OPENINGS = {
    b"webvtt": "subtitles",
    b"<!doctype html": "html",
    b"<html": "html",
}


def read_document(data: bytes, suffix: str) -> Document:
    check_size(len(data))
    if not data:
        return Document([])
    return import_module(f"{__name__}.{_format(data, suffix.lower())}").read(data)


def _format(data: bytes, suffix: str) -> str:
    """A binary format's own signature outranks the suffix, since files get renamed."""
    if suffix in _TABLES:
        raise UnreadableError(
            "holds a table or data, not one story. Use `suspense batch` for those."
        )
    if data.startswith(b"%PDF-"):
        return "pdf"
    if data.startswith(b"{\\rtf"):
        return "rtf"
    if suffix in UNSUPPORTED_MANUSCRIPTS:
        raise UnreadableError("is in a format that cannot be read. Save it as DOCX, EPUB or text.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnreadableError(
            "is password-protected, or in Word's old format. Save it as DOCX with no password."
        )
    if data.startswith(b"PK\x03\x04"):
        from suspense.story.formats.archive import Archive

        return Archive(data).format()
    start = data[:40].lstrip(b"\xef\xbb\xbf \r\n").lower()
    sniffed = next((name for mark, name in _OPENINGS.items() if start.startswith(mark)), "untyped")
    return _MODULES.get(suffix, sniffed)
