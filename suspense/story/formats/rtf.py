"""Rich Text Format. striprtf gives only text, so layout is carried through it as marks."""

from __future__ import annotations

import re

from striprtf.striprtf import rtf_to_text

from suspense.story.blocks import Document
from suspense.story.files import check_length
from suspense.story.formats.archive import damaged
from suspense.story.formats.flow import PAGE_BREAK, Flow, Look

# Private-use characters. Those from _TYPE on each stand for a size in half points, bold or not.
_RESET, _CENTRE, _LEFT, _LINE, _PAGE, _LEVEL = map(chr, range(0xF700, 0xF706))
_TYPE, _LARGEST = 0xF710, 99
_TYPE_CONTROL = re.compile(r"\\[\\{}]|[{}]|\\(b0?|plain|fs\d{1,4})(?![a-z\d]) ?")
_TYPE_MARK = re.compile(f"([{chr(_TYPE)}-{chr(_TYPE + 2 * _LARGEST + 1)}])")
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
        text = rtf_to_text(_CONTROL.sub(_replace, _mark_type(source)), errors="replace")
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise damaged("its RTF is invalid") from error
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    flow, level, centred, face = Flow(), 0, False, 0
    for paragraph in text.split("\n"):
        for mark in _MARK.findall(paragraph):
            if mark[0] == _LEVEL:
                level = int(mark[1]) + 1 if mark[1].isdecimal() else 0
            else:
                centred, level = mark == _CENTRE, 0 if mark == _RESET else level
        clean = _MARK.sub("", paragraph).replace(_LINE, "\n").replace(_PAGE, PAGE_BREAK)
        runs = _TYPE_MARK.split(clean)
        faces = [face, *(ord(mark) - _TYPE for mark in runs[1::2])]
        used = [face for face, run in zip(faces, runs[::2], strict=True) if run.strip()] or [0]
        bold, face = all(face % 2 for face in used), faces[-1]
        flow.add("".join(runs[::2]), Look(level, centred, bold, size=min(used) // 2 / 2))
    return flow.document()


def _mark_type(source: str) -> str:
    """Mark each change of weight or size, among them those undone by the end of a group."""
    faces = [0]  # one for each open group

    def mark(control: re.Match[str]) -> str:
        before, word = faces[-1], control[1]
        if control[0] == "{":
            faces.append(before)
        elif control[0] == "}" and len(faces) > 1:
            faces.pop()
        elif word == "plain":
            faces[-1] = 0
        elif word in ("b", "b0"):
            faces[-1] = before - before % 2 + (word == "b")
        elif word:
            faces[-1] = 2 * min(int(word[2:]), _LARGEST) + before % 2
        return control[0] + (chr(_TYPE + faces[-1]) if faces[-1] != before else "")

    return _TYPE_CONTROL.sub(mark, source)


def _replace(control: re.Match[str]) -> str:
    return _LEVEL + control[1] if control[1] else _REPLACEMENTS.get(control[2], control[0])
