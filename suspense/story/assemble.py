"""From a file's paragraphs to chapters."""

from __future__ import annotations

from suspense.story.blocks import Document
from suspense.story.headings import parse_heading
from suspense.story.parts import Chapter, LeftOut


def assemble(
    document: Document, pattern: str | None
) -> tuple[str, tuple[Chapter, ...], tuple[LeftOut, ...]]:
    found: list[tuple[str, list[str]]] = [("", [])]
    for block in document.blocks:
        if block.text.upper().startswith("*** END OF"):
            break
        if block.text.upper().startswith("*** START OF"):
            found = [("", [])]
        elif block.level or parse_heading(block.text):
            found.append((block.text, []))
        elif block.is_break:
            if found[-1][1] and found[-1][1][-1]:
                found[-1][1].append("")
        elif block.text and not block.matter:
            found[-1][1].append(block.text)
    chapters = tuple(Chapter(title, "\n".join(text).strip()) for title, text in found if text)
    return document.title, chapters, ()
