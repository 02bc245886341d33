"""Text that does not say whether it is plain or Markdown: a `.txt` file, a pipe or a string."""

from __future__ import annotations

import re

from suspense.story.blocks import Document
from suspense.story.files import decode_prose
from suspense.story.formats import markdown, plain

_MARKDOWN_HEADING = re.compile(r"^#{1,6} [\w*]", re.MULTILINE)


def read(data: bytes) -> Document:
    return parse(decode_prose(data))


def parse(text: str) -> Document:
    return markdown.parse(text) if _MARKDOWN_HEADING.search(text) else plain.parse(text)
