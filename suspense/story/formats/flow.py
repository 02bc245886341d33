"""Gathering the paragraphs of word-processor files and web pages."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from suspense.story.blocks import Block, Document, is_ornament, scene_break
from suspense.story.formats import plain
from suspense.story.headings import parse_heading

PAGE_BREAK = "\f"
_DEFAULT_SIZE = 12
_LARGER = 1.15

_HEADING_STYLE = re.compile(r"heading[ _]*(\d)$|chapter[ _-]*(?:title|head\w*|name|number)?$")
_MATTER_STYLES = {
    "contents": re.compile(r"(?:toc|contents)[ _]*(?:\d|heading)$"),
    "caption": re.compile(r"(?:image |table )?caption$"),
}


@dataclass(frozen=True)
class Look:
    """How a paragraph is set."""

    level: int = 0
    centred: bool = False
    bold: bool = False  # or underlined
    size: float = 0  # of the type, in points; 0 where the file leaves it at the default
    new_page: bool = False
    matter: str = ""


def style_level(name: str) -> int:
    """The heading level that a paragraph style's name implies, or 0."""
    found = _HEADING_STYLE.match(name.lower())
    return int(found[1] or 1) if found else 0


def points(size: str) -> float:
    """A size such as `14pt` or `1.5em`, or 0 if it is not understood."""
    found = re.match(r"\s*(\d{1,4}(?:\.\d+)?)(pt|px|r?em|%|$)", size)
    units = {"pt": 1, "": 1, "px": 0.75, "%": _DEFAULT_SIZE / 100}
    return float(found[1]) * units.get(found[2], _DEFAULT_SIZE) if found else 0


def style_matter(name: str) -> str:
    return next((kind for kind, form in _MATTER_STYLES.items() if form.match(name.lower())), "")


class Flow:
    """Paragraphs in reading order. Empty ones and page breaks are noted on the next."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.new_page = False
        self._gap = 0
        self._sizes: dict[Block, float] = {}

    def add(self, text: str, look: Look) -> None:
        self.new_page |= look.new_page
        for count, page in enumerate(text.split(PAGE_BREAK)):
            self.new_page |= count > 0
            for paragraph in [page] if look.level else _paragraphs(page):
                block = Block(paragraph, look.level, look.centred or look.bold, matter=look.matter)
                self._sizes[block] = look.size or _DEFAULT_SIZE
                self._append(block)

    def add_rule(self) -> None:
        self.blocks.append(scene_break())

    def _append(self, block: Block) -> None:
        if not block.text:
            self._gap += 1
            return
        block.new_page, block.gap = self.new_page, self._gap
        self.new_page, self._gap = False, 0
        self.blocks.append(block)

    def document(self, title: str = "") -> Document:
        blocks = self.blocks
        words: Counter[float] = Counter()
        for block, size in self._sizes.items():
            words[size] += block.words
        usual = max(words, key=words.__getitem__, default=0)
        for block, size in self._sizes.items():
            block.display |= size >= _LARGER * usual and not block.is_prose
        if not any(b.level or b.matter for b in blocks) and plain.is_wrapped(
            [b.text for b in blocks]
        ):
            # Plain text pasted in, each of its lines a paragraph.
            blocks = plain.parse("".join("\n" * (b.gap + 1) + b.text for b in blocks)).blocks
        return Document(blocks, title)


def _paragraphs(text: str) -> list[str]:
    """Part a paragraph at line breaks that stand in for paragraph marks, unlike those of verse."""
    lines = [line.strip() for line in text.strip().split("\n")]
    if len(lines) == 1:
        return lines
    if plain.is_wrapped(lines):
        return re.split(r"\n\s*\n", text)
    if any(not line or len(line) > plain.WIDEST_WRAP or is_ornament(line) for line in lines):
        return lines
    return lines if parse_heading(lines[0]) else [text]
