"""What every file format is read into, before chapters are looked for."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from suspense.story.headings import Heading, in_title_case, is_sentence, parse_heading
from suspense.story.prose import count_words, tidy

_ORNAMENT = re.compile(
    r"[*#~=_+•·∙⁂§◆◇◊♦❖❦❧✦✧✱✻★☆○●■□※<>|^/\\\s—–―─━⸻-]+|(?:\. ?){4,}+|[-~]*+o[0O]o[-~]*+|```\w*"
)
_CHAT_TURN = re.compile(r"(?:Human|Assistant|User|AI): ")  # after ### in many prompt formats
_BELOW_STRUCTURE = 20  # heading levels
_LONG_HEADING, _LONGEST_HEADING = 20, 40  # words
_LONG_PARAGRAPH = 30  # words

Role = Literal["", "chapter", "part", "subtitle", "section"]


@dataclass(eq=False)
class Block:
    """A paragraph, with what its file says about how it is set. Line breaks are kept in `lines`."""

    text: str
    level: int = 0  # of a declared heading, from 1
    display: bool = False  # bold, centred or large
    new_page: bool = False
    gap: int = 0  # blank lines above
    matter: str = ""  # why it is no part of the story, once that is known
    role: Role = ""  # which kind of heading it is, once that is known
    opens_chapter: bool = False  # one that has no heading
    runs_on: bool = False  # from the block above, in the same paragraph
    times: tuple[float, float] | None = None
    lines: list[str] = field(init=False)
    words: int = field(init=False)

    def __post_init__(self) -> None:
        self.rewrite(self.text)
        # Body text is sometimes given a heading's style by mistake.
        if self.words > _LONGEST_HEADING or (self.level and (self.is_break or self._is_speech)):
            self.level, self.display = 0, False

    @property
    def _is_speech(self) -> bool:
        long = self.words > _LONG_HEADING and is_sentence(self.text) and not self.heading
        return long or _CHAT_TURN.match(self.text) is not None

    def rewrite(self, text: str) -> None:
        self.lines = [line.strip() for line in text.split("\n") if line.strip()]
        self.text = tidy(text)
        self.words = count_words(self.text)

    def demote(self) -> None:
        """Rank a heading below those that the book's own structure gives."""
        if self.level:
            self.level += _BELOW_STRUCTURE
            if not (self.new_page or self.heading):
                self.role = "section"

    @cached_property
    def heading(self) -> Heading | None:
        return None if self.times else parse_heading(self.text)

    @property
    def is_frame(self) -> bool:
        return self.heading is not None and self.heading.word.startswith(("prolog", "epilog"))

    @cached_property
    def is_break(self) -> bool:
        return is_ornament(self.text)

    @cached_property
    def is_prose(self) -> bool:
        """Whether it reads as sentences, and not as a title, an address or a list."""
        if self.level or self.is_break or (self.heading and self.heading.sure):
            return False
        if 2 * sum(parse_heading(line) is not None for line in self.lines[:20]) > max(
            1, len(self.lines[:20])
        ):
            return False
        if self.words >= _LONG_PARAGRAPH:
            return not in_title_case(self.text[:1000])
        return is_sentence(self.text) or (self.text[0] in "\"'“‘" and self.text[-2:-1] in ".?!")


@dataclass
class Document:
    blocks: list[Block]
    title: str = ""
    fallback_title: str = ""  # used if the text shows none
    # Scripts and subtitles mark their own structure, so none is inferred from their lines.
    marked: bool = False


def scene_break() -> Block:
    return Block("* * *")


def is_ornament(line: str) -> bool:
    return _ORNAMENT.fullmatch(line) is not None


def total_words(blocks: Iterable[Block]) -> int:
    return sum(block.words for block in blocks)


def leave_out(blocks: Iterable[Block], kind: str) -> None:
    for block in blocks:
        block.matter = block.matter or kind


def assign(blocks: Iterable[Block], role: Role) -> None:
    for block in blocks:
        block.role = block.role or role
