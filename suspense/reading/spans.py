"""Reading overlapping stretches of chapters as scenes, in one pass of the language model.

A causal model's states do not depend on where scenes are cut: only their pooling does.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load

from suspense.arrays import FloatArray
from suspense.reading.blocks import BLOCK_TOKENS, CONTEXT_TOKENS, Block, as_read
from suspense.reading.cache import Cache
from suspense.reading.encoder import Encoder
from suspense.reading.language_model import LanguageModel
from suspense.reading.reading import Progress


class Span(NamedTuple):
    """`text[start:end]` of a chapter."""

    chapter: int
    start: int
    end: int


class SpanEncoder(Encoder):
    def encode_spans(
        self, texts: Sequence[str], spans: Sequence[Span], progress: Progress | None = None
    ) -> FloatArray:
        """(spans, outputs): what the heads would give each span as a scene of its chapter."""
        ordered = sorted(set(spans))
        plan = [
            block
            for chapter, group in groupby(ordered, lambda span: span.chapter)
            for block in _blocks(self.model, texts[chapter], list(group))
        ]
        keys = [self._key(block) for block in plan]
        stored = Cache().get(keys) if self.cache else {}
        if unread := {key: b for key, b in zip(keys, plan, strict=True) if key not in stored}:
            stored |= self._read(unread, progress)
        pieces = np.concatenate([load(stored[key])["outputs"][::2] for key in keys])
        row = {span: index for index, span in enumerate(ordered)}
        return pieces.astype(np.float64).sum(axis=1)[[row[span] for span in spans]]


def _blocks(model: LanguageModel, text: str, spans: list[Span]) -> Iterator[Block]:
    """Edges run start, end, start, end, so every other piece is a span and the rest go unused."""
    size = min(BLOCK_TOKENS, model.context_length - 1)
    context = min(CONTEXT_TOKENS, size // 4)
    marks = sorted({0, *(span.start for span in spans), *(span.end for span in spans)})
    parts = [text[start:end] for start, end in pairwise(marks)]
    tokenized = model.tokenize([as_read(part) if part.strip() else "" for part in parts])
    tokens = np.concatenate(tokenized)
    at = dict(zip(marks, np.cumsum([0, *map(len, tokenized)]).tolist(), strict=True))
    groups: list[list[int]] = []
    for span in spans:
        end = at[span.end]
        start = max(at[span.start], end - (size - context))
        edges = [*groups[-1], start, end] if groups else []
        if edges and max(edges) - min(edges) + context <= size and start - context <= edges[-3]:
            groups[-1] = edges
        else:
            groups.append([start, end])
    for edges in groups:
        first = max(min(edges) - context, 0)
        yield Block(tokens[first : max(edges)], tuple(edge - first for edge in edges), ())
