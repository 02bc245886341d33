"""Final Draft screenplays."""

from __future__ import annotations

import re

from lxml import etree

from suspense.story.blocks import Document
from suspense.story.files import decode
from suspense.story.formats.archive import damaged, parse_xml
from suspense.story.formats.screenplay import screenplay

_DECLARATION = re.compile(
    r"\s*<\?xml[^>]*>"
)  # wrong about the encoding once an editor has saved it
_NOT_PRINTED = ("outline", "summary", "note", "sequence")


def read(data: bytes) -> Document:
    root = parse_xml(_DECLARATION.sub("", decode(data), count=1).encode())
    if root.tag != "FinalDraft":
        raise damaged("it is not a Final Draft script")
    front = [
        text
        for paragraph in root.iterfind("TitlePage/Content/Paragraph")
        if (text := _text(paragraph)).strip()
    ]
    notes = [_text(paragraph) for paragraph in root.iterfind(".//ScriptNote//Paragraph")]
    elements = [("title page", " ".join(front)), ("note", " ".join(notes))]
    for paragraph in root.xpath("Content/Paragraph | Content//DualDialogue/Paragraph"):
        kind = paragraph.get("Type", "action").lower()
        kind = "note" if kind.startswith(_NOT_PRINTED) else kind
        elements.append(("scene heading" if kind == "shot" else kind, _text(paragraph)))
    return screenplay(elements, front[0].strip() if front else "")


def _text(paragraph: etree._Element) -> str:
    return "".join(run.text or "" for run in paragraph.iterfind("Text"))
