"""What a story is made of."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple


class Cue(NamedTuple):
    """When a run of words is on screen, in seconds."""

    first_word: int
    start: float
    end: float


@dataclass(frozen=True)
class Chapter:
    """`text` is prose only: one paragraph to a line, and an empty line at each scene break."""

    title: str
    text: str = field(repr=False)
    part: str = ""
    cues: tuple[Cue, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Scene:
    """The unit that a reader reads. A scrap is too short to read reliably. Times are seconds."""

    text: str
    chapter: int
    words: int
    ends_paragraph: bool = True
    scrap: bool = False
    start_time: float | None = None
    end_time: float | None = None


@dataclass(frozen=True)
class LeftOut:
    """Text of the file that is no part of the story."""

    kind: str
    words: int
    opening: str
