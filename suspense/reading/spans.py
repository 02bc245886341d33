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
from suspense.reading.blocks import Block, as_read, block_sizes
from suspense.reading.encoder import Encoder
from suspense.reading.language_model import LanguageModel
from suspense.reading.reading import Progress


class Span(NamedTuple):
    """`text[start:end]` of a chapter."""

    chapter: int
    start: int
    end: int


def encode_spans(
    encoder: Encoder, texts: Sequence[str], spans: Sequence[Span], progress: Progress | None = None
) -> FloatArray:
    """(spans, outputs): what the heads would give each span as a scene of its chapter."""
    ordered = sorted(set(spans))
    plan = [
        block
        for chapter, group in groupby(ordered, lambda span: span.chapter)
        for block in _blocks(encoder.model, texts[chapter], list(group))
    ]
    ((packed, _),) = encoder.read_blocks([plan], progress)
    pieces = np.concatenate([load(value)["outputs"] for value in packed])
    row = {span: index for index, span in enumerate(ordered)}
    return pieces.astype(np.float64).sum(axis=1)[[row[span] for span in spans]]


def _blocks(model: LanguageModel, text: str, spans: list[Span]) -> Iterator[Block]:
    """Text that is in no span, and is not the context of one, is skipped."""
    size, context = block_sizes(model)
    marks = sorted({0, *(span.start for span in spans), *(span.end for span in spans)})
    parts = [text[start:end] for start, end in pairwise(marks)]
    tokenized = model.tokenize([as_read(part) if part.strip() else "" for part in parts])
    tokens = np.concatenate(tokenized)
    at = dict(zip(marks, np.cumsum([0, *map(len, tokenized)]).tolist(), strict=True))
    groups: list[list[int]] = []  # each is start, end, start, end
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
        within = [edge - first for edge in edges]
        yield Block(tokens[first : max(edges)], (within[0], *within[1::2]), (), tuple(within[::2]))
