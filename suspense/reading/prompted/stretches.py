"""Scenes to stretches of text that fit a model's context. A server's tokens are not known here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from suspense.story import Scene

STRETCH_TOKENS = 1536  # with its prompt; leaves room in a server's context of 2,048
_OVERLAP = 3  # one part in this many is read again, so that no scene opens a stretch cold

Length = Callable[[str], int]


@dataclass(frozen=True)
class Stretch:
    """`pieces[i]` is `scenes[i]`, or a part if that is too long. `context` is read again first."""

    context: str
    pieces: list[str]
    scenes: list[int]


def running_texts(scenes: Sequence[Scene]) -> list[str]:
    """Each scene as written, led by the space or line break that joins it to the one before."""
    joints = [
        "" if before.chapter != scene.chapter else "\n" if before.ends_paragraph else " "
        for before, scene in pairwise(scenes)
    ]
    return [joint + scene.text.strip() for joint, scene in zip(["", *joints], scenes, strict=True)]


def plan_stretches(
    texts: Sequence[str], scenes: Sequence[Scene], length: Length, limit: int
) -> Iterator[Stretch]:
    """No stretch is over `limit` tokens. Each chapter starts afresh, so an edit stays within it."""
    overlap = limit // _OVERLAP
    for _, chapter in groupby(range(len(scenes)), lambda index: scenes[index].chapter):
        stretch, used = Stretch("", [], []), 0
        for index in chapter:
            for piece in _halved(texts[index], length, limit - overlap):
                if used + (size := length(piece)) > limit:
                    yield stretch
                    stretch = Stretch(tail("".join(stretch.pieces), length, overlap), [], [])
                    used = length(stretch.context)
                stretch.pieces.append(piece)
                stretch.scenes.append(index)
                used += size
        yield stretch


def tail(text: str, length: Length, limit: int) -> str:
    """About the last `limit` tokens of the text, and no more."""
    text = text[-8 * limit :]
    while (size := length(text)) > limit:
        text = text[_word_edge(text, max(1, len(text) * (size - limit) // size)) :]
    return text


def _halved(text: str, length: Length, limit: int) -> list[str]:
    if length(text) <= limit:
        return [text]
    middle = _word_edge(text, len(text) // 2)
    return _halved(text[:middle], length, limit) + _halved(text[middle:], length, limit)


def _word_edge(text: str, at: int) -> int:
    """The next space, unless the script has none."""
    return max(text.find(" ", at, at + 20), at)
