"""ZIP archives and XML, opened so that a small file cannot take all the memory."""

from __future__ import annotations

import io
import re
import zipfile
import zlib

from lxml import etree

from suspense.story.files import UnreadableError, check_size, check_words

MAX_ELEMENTS = 4_000_000

_MARKS = {"META-INF/container.xml": "epub", "content.xml": "odt", "[Content_Types].xml": "docx"}
_TAG = re.compile(rb"<[^<>]*+>")
_STEP = 4_000_000  # bytes


class Archive:
    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError) as error:
            raise damaged("it is not a whole ZIP archive") from error
        check_size(sum(member.file_size for member in self._zip.infolist()), "unpacks to a size")
        self._names = {name.lower(): name for name in self._zip.namelist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._names

    def format(self) -> str:
        for name, kind in _MARKS.items():
            if name in self:
                return kind
        if "word/document.xml" in self:
            return "docx"
        raise UnreadableError("is a ZIP archive with no DOCX, EPUB or ODT document in it.")

    def read(self, name: str) -> bytes:
        if name not in self:
            raise damaged(f"its part {name} is missing")
        member = self._zip.getinfo(self._names[name.lower()])
        if member.flag_bits & 1:
            raise UnreadableError("is password-protected. Save a copy with no password.")
        # Other methods unpack without bound, whatever size the member declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged(f"its part {name} is packed in a way that the format forbids")
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
            raise damaged(f"its part {name} cannot be unpacked") from error

    def xml(self, name: str) -> etree._Element:
        return parse_xml(self.read(name))


def parse_xml(data: bytes) -> etree._Element:
    check_markup(data)
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise damaged(f"its XML breaks off or is invalid at line {error.lineno}") from error


def check_markup(data: bytes) -> None:
    """Refuse markup past the limits before a tree, many times its size, is built from it."""
    if data.count(b"<") - data.count(b"</") > MAX_ELEMENTS:
        raise UnreadableError(f"is over the limit of {MAX_ELEMENTS:,} XML elements. Split it.")
    words = 0
    for start in range(_STEP, len(data), _STEP):
        words += len(_TAG.sub(b"", data[start - _STEP : start]).split())
        check_words(words)


def damaged(cause: str) -> UnreadableError:
    return UnreadableError(f"is damaged: {cause}. Save or download it again.")


def local_name(name: object) -> str:
    """A tag or attribute without its namespace, which differs between versions of a format."""
    return name.rpartition("}")[2] if isinstance(name, str) else ""


def attribute(element: etree._Element | None, name: str) -> str | None:
    items = () if element is None else element.items()
    return next((value for key, value in items if local_name(key) == name), None)
