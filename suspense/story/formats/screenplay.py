"""Screenplays: one path from typed elements to blocks, so that Fountain and FDX read alike."""

from __future__ import annotations

import re
from collections.abc import Iterable

from suspense.story.blocks import Block, Document, scene_break

_CONTINUED = re.compile(r"\((?:cont[’']?d|continued|more)\.?\)|\^", re.IGNORECASE)
_DIRECTION = re.compile(
    r"(?:[A-Z ]+ TO:|FADE (?:IN|OUT|TO \w+)[.:]?|THE END\.?|END OF (?:ACT \w+|TEASER))"
)
_LEFT_OUT = {
    "transition": "transition",
    "end of act": "transition",
    "note": "note",
    "title page": "title page",
}


def screenplay(elements: Iterable[tuple[str, str]], title: str) -> Document:
    """`elements` are (type, text), with Final Draft's names for the types, in lower case."""
    blocks: list[Block] = []
    speaking = False
    for kind, text in elements:
        block = Block(" ".join(text.split()))
        if not block.text:
            continue
        if kind == "scene heading":
            blocks.append(scene_break())
            block.matter = "scene heading"
        elif kind == "character":
            block.rewrite(_CONTINUED.sub("", block.text).strip().upper() + ":")
        elif kind in ("dialogue", "parenthetical"):
            block.runs_on = speaking
        elif kind in _LEFT_OUT or _DIRECTION.fullmatch(block.text):
            block.matter = _LEFT_OUT.get(kind, "transition")
        elif block.heading and block.heading.word in ("act", "episode") and block.heading.sure:
            block.role = "chapter"
        speaking = kind in ("character", "dialogue", "parenthetical")
        blocks.append(block)
    return Document(blocks, title, marked=True)
