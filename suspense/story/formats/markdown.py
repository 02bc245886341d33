"""Markdown. Writers indent and break lines as they do in plain text, so it is laid out as that."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from suspense.story.blocks import Block, Document
from suspense.story.files import decode_prose
from suspense.story.formats import plain
from suspense.story.prose import take_out

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Emphasis alone is left to the clean-up that every paragraph gets.
_MARKUP = re.compile(
    r"\]\(|\\[^\w\s]|\\$|(?<!\S)`[^`\s][^`']*`(?![\w`])|~~\w|&#?\w+;|</?\w++[^<>]*>", re.MULTILINE
)
# Other tags stay in the text, as a story about computers may hold them.
_LAYOUT_TAG = re.compile(
    r"</?(?:[biup]|em|strong|br|hr|div|span|center|su[bp]|small)"
    r"(?: (?:align|class|style|id)=\"[^\"<>]*\")* ?/?>"
)
_DEFINITION = re.compile(r"^\[[^\]^\n]{1,80}\]: *<?(?:https?|data):\S+.*$", re.MULTILINE)
_PICTURE = re.compile(r"!\[[^\[\]]*\](?:\[[^\[\]]+\]|\(data:[^()]*\))")
_ATTRIBUTES = re.compile(r"\{(?:[#.][\w-]+ ?|-)+\}$")


def read(data: bytes) -> Document:
    return parse(decode_prose(data))


def parse(text: str) -> Document:
    text, comments = take_out(text, "<!--", "-->")
    document = plain.parse(_DEFINITION.sub("", text), _inline)
    document.blocks.append(Block(comments, matter="note"))
    return document


def _inline(text: str) -> str:
    text = _PICTURE.sub("", text)
    text = _ATTRIBUTES.sub("", text) if text.endswith("}") else text
    if not _MARKUP.search(text):
        return text
    tokens = _parser().parseInline(
        _LAYOUT_TAG.sub(lambda tag: " " * tag[0].startswith("<br"), text)
    )
    return "".join(
        "\n" if token.type.endswith("break") else token.content
        for token in tokens[0].children or ()
        if token.type != "image"
    )


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
