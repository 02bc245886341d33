"""What every file format is read into, before chapters are looked for."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from suspense.story.prose import count_words, tidy

_ORNAMENT = re.compile(
    r"[*#~=_+•·∙⁂§◆◇♦❖❦❧✦✧✱✻★☆○●■□※<>|^/\\\s—–―─━-]+|(?:\. ?){4,}|[-~]*o[0O]o[-~]*"
)


@dataclass(slots=True)
class Block:
    """A paragraph, with what its file says about how it is set."""

    text: str
    lines: tuple[str, ...] = ()  # as they were broken in the file, where there are several
    level: int = 0  # of a declared heading, from 1
    display: bool = False  # bold, centred or large
    new_page: bool = False
    gap: int = 0  # blank lines above
    matter: str = ""  # why it is no part of the story, once that is known
    times: tuple[float, float] | None = None
    words: int = field(init=False)

    def __post_init__(self) -> None:
        self.text = tidy(self.text)
        self.words = count_words(self.text)

    @property
    def is_break(self) -> bool:
        return is_ornament(self.text)


@dataclass
class Document:
    blocks: list[Block]
    title: str = ""
    # The file lists its own chapters, so its headings are taken as they stand.
    declared: bool = False


def scene_break() -> Block:
    return Block("* * *")


def from_lines(lines: Iterable[str], **settings: object) -> Block:
    kept = tuple(line.strip() for line in lines if line.strip())
    return Block(" ".join(kept), kept if len(kept) > 1 else (), **settings)  # type: ignore[arg-type]


def is_ornament(line: str) -> bool:
    return _ORNAMENT.fullmatch(line) is not None
