"""Rich Text Format. striprtf gives only text, so layout is carried through it as marks."""

from __future__ import annotations

import re

from striprtf.striprtf import rtf_to_text

from suspense.story.blocks import Document
from suspense.story.files import check_length
from suspense.story.formats.archive import damaged
from suspense.story.formats.flow import PAGE_BREAK, Flow, Look

_RESET, _CENTRE, _LEFT, _LINE, _PAGE, _LEVEL = map(chr, range(0xF700, 0xF706))  # private use
_REPLACEMENTS = {
    "pard": _RESET,
    "qc": _CENTRE,
    "ql": _LEFT,
    "qj": _LEFT,
    "line": _LINE,
    "page": _PAGE,
    "pagebb": _PAGE,
    # `\*` makes the rest of its group unread.
    "deleted": "\\*",
    "v": "\\*",
    "fldinst": "\\*",
    "field": "",
}
_CONTROL = re.compile(
    r"\\\\|\\(?:outlinelevel([0-8])|(" + "|".join(_REPLACEMENTS) + r"))(?![a-z\d]) ?"
)
_MARK = re.compile(f"[{_RESET}{_CENTRE}{_LEFT}]|{_LEVEL}.")
_BINARY = re.compile(
    r"(?<=[\s}])[0-9a-fA-F\r\n]{256,}+"
)  # pictures, which striprtf is slow to pass


def read(data: bytes) -> Document:
    # RTF is ASCII, and declares the code page of its escapes itself.
    source = _BINARY.sub("", data.decode("cp1252", errors="replace"))
    if not source.lstrip("ï»¿ \r\n").startswith("{\\rtf"):
        raise damaged("it does not begin as RTF does")
    braces = re.sub(r"\\[\\{}]", "", source)
    if braces.count("{") > braces.count("}"):
        raise damaged("it breaks off before its end")
    check_length(re.sub(r"\\[a-z]+-?\d* ?", "", source))
    try:
        text = rtf_to_text(_CONTROL.sub(_replace, source), errors="replace")
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise damaged("its RTF is invalid") from error
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    flow, level, centred = Flow(), 0, False
    for paragraph in text.split("\n"):
        for mark in _MARK.findall(paragraph):
            if mark[0] == _LEVEL:
                level = int(mark[1]) + 1 if mark[1].isdecimal() else 0
            else:
                centred, level = mark == _CENTRE, 0 if mark == _RESET else level
        clean = _MARK.sub("", paragraph).replace(_LINE, "\n").replace(_PAGE, PAGE_BREAK)
        flow.add(clean, Look(level=level, centred=centred))
    return flow.document()


def _replace(control: re.Match[str]) -> str:
    return _LEVEL + control[1] if control[1] else _REPLACEMENTS.get(control[2], control[0])
