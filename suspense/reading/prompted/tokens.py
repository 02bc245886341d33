"""How surprised the language model itself is by a story's tokens."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from suspense.arrays import FloatArray
from suspense.reading.cache import Cache, cache_key
from suspense.reading.prompted.local import LocalModel
from suspense.reading.prompted.stretches import (
    STRETCH_TOKENS,
    Stretch,
    plan_stretches,
    running_texts,
)
from suspense.reading.reading import Progress
from suspense.story import Story


def token_measures(
    story: Story, model: LocalModel, cache: bool = True, progress: Progress | None = None
) -> dict[str, FloatArray]:
    """Each scene's `surprisal` and `token_entropy`, in bits a token, for the text as written."""
    # bfloat16 moves a token's surprisal by tenths of a bit from what other tools report.
    model, scenes = replace(model, precision=model.precision or "float32"), story.scenes
    limit = min(STRETCH_TOKENS, model.context_length) - 1
    totals = np.zeros((len(scenes), 3))
    for stretch in plan_stretches(running_texts(scenes), scenes, model.length, limit):
        np.add.at(totals, stretch.scenes, _totals(stretch, model, cache))
        if progress:
            progress(stretch.scenes[-1] + 1, len(scenes))
    surprisal, entropy, tokens = totals.T
    return {"surprisal": surprisal / tokens, "token_entropy": entropy / tokens}


def _totals(stretch: Stretch, model: LocalModel, cache: bool) -> FloatArray:
    """(pieces, 3): the sums of surprisal and of entropy, and the number of tokens."""
    settings = (model.model.fingerprint, model.device, model.precision)
    key = cache_key("token bits", repr((settings, stretch.context, stretch.pieces)))
    if cache and (kept := Cache().get([key])):
        return np.frombuffer(kept[key]).reshape(-1, 3)
    pieces = model.network.token_bits(stretch.context, stretch.pieces)
    totals = np.array([[*bits.sum(axis=0), len(bits)] for bits in pieces])
    if cache:
        Cache().put({key: totals.tobytes()})
    return totals
