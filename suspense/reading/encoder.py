"""Scenes to their heads' outputs: one pass of a language model, less what the cache holds."""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors.numpy import load, save

from suspense.arrays import FloatArray
from suspense.reading.blocks import Block, plan_blocks
from suspense.reading.cache import Cache, cache_key
from suspense.reading.heads import Heads
from suspense.reading.language_model import LanguageModel
from suspense.reading.reading import Progress
from suspense.story import Scene

if TYPE_CHECKING:
    from suspense.reading.engine.runner import Runner

# Raise this whenever the same text, model and heads would give other outputs.
ENCODING = 1
_SAVE_EVERY = 2.0  # seconds: the most work that a kill can lose

_ONE_PASS = threading.Lock()  # a pass takes every core, and the model must load only once


@dataclass(frozen=True, eq=False)
class Encoded:
    """`outputs` is (scenes, outputs); `runtime` says how they were computed."""

    outputs: FloatArray
    runtime: dict[str, Any]


@dataclass(frozen=True)
class Encoder:
    """`device` and `precision` default to the fastest."""

    model: LanguageModel
    heads: Heads
    device: str | None = None
    precision: str | None = None
    cache: bool = True

    def encode(
        self, stories: Sequence[Sequence[Scene]], progress: Progress | None = None
    ) -> list[Encoded]:
        """Stories share the cores, and nothing else: each gets the outputs it would get alone."""
        plans = [plan_blocks(self.model, scenes) for scenes in stories]
        read = self.read_blocks(plans, progress)
        return [_gather(plan, *each) for plan, each in zip(plans, read, strict=True)]

    def read_blocks(
        self, plans: Sequence[Sequence[Block]], progress: Progress | None = None
    ) -> list[tuple[list[bytes], list[bool]]]:
        """For each plan, its blocks' packed outputs, and which of them the cache did not hold."""
        keyed = [[(self._key(block), block) for block in plan] for plan in plans]
        blocks = dict(pair for plan in keyed for pair in plan)
        stored = Cache().get(list(blocks)) if self.cache else {}
        unread = {key: block for key, block in blocks.items() if key not in stored}
        if unread:
            stored |= self._read(unread, progress)
        return [
            ([stored[key] for key, _ in pairs], [key in unread for key, _ in pairs])
            for pairs in keyed
        ]

    def _key(self, block: Block) -> bytes:
        settings = (ENCODING, self.model.fingerprint, self.heads.readout_digest)
        return cache_key(
            repr((*settings, self.device, self.precision, block.edges, *block.starts)),
            block.tokens.tobytes(),
        )

    def _read(self, blocks: dict[bytes, Block], progress: Progress | None) -> dict[bytes, bytes]:
        # Longest first, so that the cores finish together and a GPU's batches need little padding.
        order = sorted(blocks, key=lambda key: -len(blocks[key].tokens))
        done, total = 0, sum(len(block.tokens) for block in blocks.values())
        values: dict[bytes, bytes] = {}
        saved, saved_at = 0, time.monotonic()
        with _ONE_PASS:
            runner = load_runner(self.model, (self.heads.layer,), self.device, self.precision)
            runtime = np.frombuffer(json.dumps(runner.runtime).encode(), np.uint8)
            results = runner.run([blocks[key] for key in order], runner.heads(self.heads.readout))
            for key, pieces in zip(order, results, strict=True):
                values[key] = save({"outputs": np.stack(pieces), "runtime": runtime})
                done += len(blocks[key].tokens)
                if self.cache and (done == total or time.monotonic() > saved_at + _SAVE_EVERY):
                    Cache().put({key: values[key] for key in order[saved : len(values)]})
                    saved, saved_at = len(values), time.monotonic()
                if progress:
                    progress(done, total)
        return values


@lru_cache(maxsize=2)
def load_runner(
    model: LanguageModel, layers: tuple[int, ...], device: str | None, precision: str | None
) -> Runner:
    """`layers` count from 1, in rising order."""
    from suspense.reading.engine.runner import Runner

    return Runner(model, layers, device, precision)


def _gather(blocks: Sequence[Block], values: Sequence[bytes], fresh: Sequence[bool]) -> Encoded:
    unpacked = [load(value) for value in values]
    pieces = np.concatenate([block["outputs"] for block in unpacked]).astype(np.float64)
    owners = np.concatenate([block.scenes for block in blocks])
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    counts = np.diff(firsts, append=len(owners))
    # A scene longer than a block is in equal pieces, and only its last holds its ending.
    whole = np.add.reduceat(pieces[:, 0], firsts) / counts[:, None]
    sizes = np.array([len(block.tokens) for block in blocks])
    tokens = {"tokens": int(sizes.sum()), "tokens_read": int(sizes[np.array(fresh)].sum())}
    runtime = json.loads(unpacked[0]["runtime"].tobytes()) | tokens
    return Encoded(whole + pieces[firsts + counts - 1, 1], runtime)
