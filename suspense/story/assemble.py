"""From a file's paragraphs to chapters, and an account of what was left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median

from suspense.story.blocks import Block, Document, leave_out, total_words
from suspense.story.boilerplate import mark_boilerplate
from suspense.story.chapters import join_split_headings, mark_headings, split_at_pattern
from suspense.story.contents import mark_contents
from suspense.story.matter import mark_matter
from suspense.story.parts import Chapter, Cue, LeftOut
from suspense.story.prose import opening
from suspense.story.wrappers import mark_wrappers

_PART_EPIGRAPH_WORDS = 100
_TITLE_PAGE_WORDS = 25


@dataclass
class _Division:
    """A chapter or a part, with the paragraphs that stand directly under its heading."""

    heads: list[Block]
    body: list[Block] = field(default_factory=list)

    @property
    def is_part(self) -> bool:
        return bool(self.heads) and self.heads[0].role == "part"

    @property
    def prose(self) -> list[Block]:
        return [block for block in self.body if not block.is_break and not block.role]

    @property
    def title(self) -> str:
        first, *rest = [block.text.strip("= ") for block in self.heads if not block.is_break] or [
            ""
        ]
        joint = " " if first.endswith((".", ":")) else ": "
        return joint.join([first, *rest])


def assemble(
    document: Document, pattern: str | None
) -> tuple[str, tuple[Chapter, ...], tuple[LeftOut, ...]]:
    """The title, the chapters and what was left out."""
    blocks = [block for block in document.blocks if block.text]
    title = ""
    if not document.marked:
        blocks = mark_wrappers(mark_boilerplate(join_split_headings(blocks)))
        mark_contents(_kept(blocks))
    if pattern is not None:
        blocks = split_at_pattern(blocks, pattern)
    elif not document.marked:
        mark_headings(_kept(blocks))
    if not document.marked:
        title = mark_matter(_kept(blocks))
    chapters = tuple(_chapters(_divisions(_kept(blocks))))
    return document.title or title, chapters, tuple(_left_out(blocks))


def _kept(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if not block.matter and block.text]


def _divisions(blocks: Sequence[Block]) -> list[_Division]:
    divisions = [_Division([])]
    for block in blocks:
        if block.role in ("chapter", "part"):
            divisions.append(_Division([block]))
        elif block.role == "subtitle":
            divisions[-1].heads.append(block)
        elif block.opens_chapter:
            divisions.append(_Division([], [block]))
        else:
            divisions[-1].body.append(block)
    return divisions


def _chapters(divisions: list[_Division]) -> Iterator[Chapter]:
    sizes = [total_words(division.prose) for division in divisions]
    usual = median([size for size in sizes if size] or [0])
    part = ""
    for at, (division, size) in enumerate(zip(divisions, sizes, strict=True)):
        if division.is_part:
            part = division.title
            has_chapters = at + 1 < len(divisions) and not divisions[at + 1].is_part
            if size <= min(_PART_EPIGRAPH_WORDS, usual / (10 if has_chapters else 100)):
                leave_out(division.prose, "epigraph")
                continue
        if not size:
            leave_out(division.heads, "heading with no text")
            continue
        first = not any(sizes[:at]) and size < min(_TITLE_PAGE_WORDS, usual / 20)
        if first and division.heads and not any(block.is_prose for block in division.body):
            leave_out([*division.heads, *division.body], "title page")
            continue
        if division.heads and division.heads[0].is_frame:
            part = ""
        text, cues = _text(division.body)
        yield Chapter(division.title, text, "" if division.is_part else part, cues)
        leave_out((block for block in division.body if block.role), "section heading")


def _text(body: Sequence[Block]) -> tuple[str, tuple[Cue, ...]]:
    sections = [
        list(run)
        for breaks, run in groupby(body, lambda b: b.is_break or bool(b.role))
        if not breaks
    ]
    cues, words = [], 0
    for block in (block for section in sections for block in section if block.times):
        cues.append(Cue(words, *block.times or (0, 0)))
        words += block.words
    text = "\n\n".join(
        "".join((" " if block.runs_on else "\n") + block.text for block in section)[1:]
        for section in sections
    )
    return text, tuple(cues)


def _left_out(blocks: Sequence[Block]) -> Iterator[LeftOut]:
    """One entry for each kind, in order of first appearance."""
    kinds: dict[str, list[Block]] = {}
    for block in blocks:
        if block.matter and not block.is_break:
            kinds.setdefault(block.matter, []).append(block)
    for kind, found in kinds.items():
        yield LeftOut(
            kind, total_words(found), opening(" / ".join(b.text[:300] for b in found[:12]))
        )
