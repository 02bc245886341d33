"""Fountain screenplays (fountain.io/syntax)."""

from __future__ import annotations

import re
from collections.abc import Iterator

from suspense.story.blocks import Document
from suspense.story.files import check_length, decode
from suspense.story.formats.screenplay import screenplay
from suspense.story.prose import take_out, tidy

_TITLE_KEY = re.compile(
    r"(?:title|credit|authors?|source|draft date|date|contact|copyright|notes|revision):",
    re.IGNORECASE,
)
_TITLE = re.compile(r"^title:\s*(.+)", re.IGNORECASE | re.MULTILINE)
_SCENE_HEADING = re.compile(r"(?:int|ext|est|int\.?/ext|i/e)[. ]|\.[^\W_]", re.IGNORECASE)
_OUTLINE = re.compile(r"^[ \t]*[#=].*$", re.MULTILINE)  # sections, synopses and page breaks
# A line of exactly two spaces keeps a speech going.
_BLANK_LINES = re.compile(r"\n(?:(?!  \n)[ \t]*\n)+")


def read(data: bytes) -> Document:
    text = decode(data).lstrip()
    check_length(text)
    text, boneyard = take_out(text, "/*", "*/")
    text, notes = take_out(text, "[[", "]]")
    notes += " ".join(_OUTLINE.findall(text)).replace("=", "").replace("#", "")
    text = _OUTLINE.sub("", text)
    if "\n\n" not in text:  # every line has trailing spaces
        text = re.sub(r"(?m)^[ \t]+$", "", text)
    groups = [group for group in _BLANK_LINES.split(text) if group.strip()]
    front = groups.pop(0) if groups and _TITLE_KEY.match(groups[0].lstrip()) else ""
    title = _TITLE.search(front)
    elements = [element for group in groups for element in _elements(group)]
    extras = [("title page", front), ("note", f"{boneyard} {notes}")]
    return screenplay([*extras, *elements], tidy(title[1]) if title else "")


def _elements(group: str) -> Iterator[tuple[str, str]]:
    lines = [re.sub(r"\\([*_])", r"\1", line.strip()) for line in group.strip().split("\n")]
    first, *rest = lines
    name = first.partition("(")[0]
    if _SCENE_HEADING.match(first):
        yield "scene heading", first
        if rest:
            yield from (
                _elements("\n".join(rest))
                if not _SCENE_HEADING.match(rest[0])
                else [("action", " ".join(rest))]
            )
    elif first.startswith(">") and not first.endswith("<") and not rest:
        yield "transition", first[1:]
    elif rest and (first.startswith("@") or (name.isupper() and first[0] not in "!>~")):
        yield "character", first.removeprefix("@")
        yield "dialogue", " ".join(line.removeprefix("~") for line in rest)
    else:
        centred = (line[1:-1] if line[:1] + line[-1:] == "><" else line for line in lines)
        yield "action", " ".join(line.removeprefix("!").removeprefix("~") for line in centred)
