"""Blocks to scene vectors, on whatever hardware there is."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from importlib.metadata import version

import torch
from torch import Tensor

from suspense.arrays import FloatArray
from suspense.reading.blocks import Block, as_read
from suspense.reading.engine.hardware import choose_hardware
from suspense.reading.engine.llama import WindowedLlama, is_plain_llama
from suspense.reading.engine.readout import read_out
from suspense.reading.engine.stock import StockBackbone
from suspense.reading.language_model import LanguageModel

WINDOW = 256  # tokens that a token attends to, in a Llama model
GPU_BATCH = 16  # blocks
MAX_STREAMS = 12  # beyond this, threads queue for Python's interpreter lock

# Narration, speech, names and numbers: the 8-bit layers take their scales from this.
_SAMPLE = (
    "The tide had turned by the time Marta reached the harbour, and the last of the boats was "
    'coming in. "You\'re late," said her uncle, without looking up from his nets. "Did anybody '
    'follow you?" She shook her head; but she was not at all sure of it, and her hands would not '
    "keep still. It was a cold, bright evening in October, 1911. Somewhere behind the church a "
    "dog began to bark—then stopped. I have often wondered since what we should have done, had "
    "we known that Mr. Pryce was already dead! We laughed, ate our bread and cheese, and talked "
    "happily of the wedding. Later, the police find a gun in his car."
)


# Reduces a piece's normalised states, (tokens, layers, width).
Pool = Callable[[Tensor], Tensor]


class Runner:
    def __init__(
        self, model: LanguageModel, layers: Sequence[int], device: str | None, precision: str | None
    ) -> None:
        self._layers = layers
        self.hardware = hardware = choose_hardware(device, precision)
        self._backbone: WindowedLlama | StockBackbone
        if is_plain_llama(model.config):
            weights = model.weights()
            sample = [model.bos, *model.tokenize([as_read(_SAMPLE)])[0].tolist()]
            self._backbone = WindowedLlama(
                model.config, lambda name: weights[name][:], max(layers), WINDOW, sample, hardware
            )
            precision = hardware.precision
        else:
            self._backbone = StockBackbone(model, hardware)
            precision = str(hardware.dtype).removeprefix("torch.")
        self.runtime = {
            "device": hardware.device.type,
            "precision": precision,
            "torch": version("torch"),
        }

    def heads(self, weights: Mapping[str, FloatArray]) -> Pool:
        """The pool that gives a fitted reader's outputs."""
        device = self.hardware.device
        tensors = {name: torch.tensor(value, device=device) for name, value in weights.items()}
        return lambda states: read_out(states[:, -1], tensors)

    def run(self, blocks: Sequence[Block], pool: Pool) -> Iterator[list[FloatArray]]:
        """For each block in order, its pieces, pooled."""
        read = partial(self._batch, pool=pool)
        if self.hardware.device.type == "cpu":
            yield from _streams(blocks, read)
            return
        for start in range(0, len(blocks), GPU_BATCH):
            yield from read(blocks[start : start + GPU_BATCH])

    def _batch(self, blocks: Sequence[Block], pool: Pool) -> list[list[FloatArray]]:
        with torch.inference_mode():
            rows = [torch.from_numpy(block.tokens).long() for block in blocks]
            # Padding follows the text, where a causal model cannot see it.
            tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
            hidden = torch.stack(self._backbone.hidden_states(tokens, self._layers), 2)
            hidden = torch.nn.functional.rms_norm(hidden, hidden.shape[-1:], eps=1e-6)
            return [
                [pool(states[piece]).cpu().numpy() for piece in block.pieces]
                for states, block in zip(hidden, blocks, strict=True)
            ]


def _streams(
    blocks: Sequence[Block], read: Callable[[Sequence[Block]], list[list[FloatArray]]]
) -> Iterator[list[FloatArray]]:
    """One single-threaded stream a core: none waits for another, and rounding never varies."""
    threads = torch.get_num_threads()
    streams = min(threads, MAX_STREAMS)
    workers = ThreadPoolExecutor(streams, initializer=torch.set_num_threads, initargs=(1,))
    running: deque[Future[list[list[FloatArray]]]] = deque()
    try:
        for block in blocks:
            running.append(workers.submit(read, [block]))
            if len(running) > 8 * streams:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        workers.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
