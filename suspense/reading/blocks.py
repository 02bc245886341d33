"""Scenes to the blocks of tokens that a model reads."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from suspense.arrays import IntArray
from suspense.reading.language_model import LanguageModel
from suspense.story import Scene

BLOCK_TOKENS = 2048
CONTEXT_TOKENS = 128

_PLAIN = str.maketrans("“”„‘’", '"""\'\'', "_\u2060\ufeff\u00ad")
_DASH = re.compile(r"\s*(?:-{2,}|[—―⸺]+)\s*|\s+[-–]\s+")


def as_read(text: str) -> str:
    """The text as the model sees it: typography and layout, which vary by file, are levelled."""
    plain = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return " " + (_DASH.sub("—", " ".join(plain.split())) or ".")


@dataclass(frozen=True, eq=False)
class Block:
    """`tokens` has no BOS. Piece i is `tokens[edges[i]:edges[i + 1]]`, and is of `scenes[i]`.

    A piece is a whole scene unless that is longer than a block. What lies before the first edge
    is context, read again from the block before. Pieces that overlap have their own `starts`.
    """

    tokens: IntArray
    edges: tuple[int, ...]
    scenes: tuple[int, ...]
    starts: tuple[int, ...] = ()

    @property
    def pieces(self) -> list[slice]:
        return list(map(slice, self.starts or self.edges, self.edges[1:]))


def block_sizes(model: LanguageModel) -> tuple[int, int]:
    """The most tokens in a block, and how many of them are read again as context."""
    size = min(BLOCK_TOKENS, model.context_length - 1)
    return size, min(CONTEXT_TOKENS, size // 4)


def plan_blocks(model: LanguageModel, scenes: Sequence[Scene]) -> list[Block]:
    """Each chapter starts afresh, so that an edit stays within it."""
    size, context = block_sizes(model)
    tokens = model.tokenize([as_read(scene.text) for scene in scenes])
    blocks: list[Block] = []
    for _, chapter in groupby(range(len(scenes)), lambda index: scenes[index].chapter):
        pieces = [
            (index, piece)
            for index in chapter
            for piece in np.array_split(tokens[index], -(-len(tokens[index]) // (size - context)))
        ]
        blocks.extend(_pack(pieces, size, context))
    return blocks


def _pack(pieces: list[tuple[int, IntArray]], size: int, context: int) -> Iterator[Block]:
    tokens = np.concatenate([piece for _, piece in pieces])
    edges = np.cumsum([0, *(len(piece) for _, piece in pieces)])
    first = 0
    while first < len(pieces):
        start = max(0, int(edges[first]) - context)
        end = int(np.searchsorted(edges, start + size, side="right")) - 1
        yield Block(
            tokens[start : edges[end]],
            tuple((edges[first : end + 1] - start).tolist()),
            tuple(scene for scene, _ in pieces[first:end]),
        )
        first = end
