"""The whole of a causal language model: the odds of words, of each token, and continuations."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.metadata import version
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from suspense.arrays import FloatArray
from suspense.reading.engine.hardware import choose_hardware
from suspense.reading.engine.stock import load_causal_lm
from suspense.reading.language_model import LanguageModel
from suspense.reading.prompted.prompt import Prompt

TOP_K = 50  # a continuation is drawn from this many tokens at each step
_WORDS_AT_ONCE = 8  # each holds a copy of the KV cache
_FUTURES_AT_ONCE = 32
_TOKENS_AT_ONCE = 256  # each holds a distribution over the vocabulary


class Network:
    def __init__(self, model: LanguageModel, device: str | None, precision: str | None) -> None:
        hardware = choose_hardware(device, precision)
        self._model, self._device = model, hardware.device
        self._network = load_causal_lm(model, hardware)
        self._opened = lru_cache(maxsize=1)(self._open)
        self.runtime = {
            "device": hardware.device.type,
            "precision": str(hardware.dtype).removeprefix("torch."),
            "torch": version("torch"),
        }

    @torch.inference_mode()
    def answers(self, prompt: Prompt, before: str, pieces: Sequence[str]) -> Iterator[FloatArray]:
        """The text is read once. Each cue is asked of a copy of its KV cache."""
        words = prompt.words
        owners = [state for state, own in enumerate(words) for _ in own]
        spelled = [self._tokens(" " + word) for own in words for word in own]
        cache = copy.deepcopy(self._opened(prompt.opening))
        if before:
            _, cache = self._run(self._tokens(before)[None], cache)
        for piece in pieces:
            _, cache = self._run(self._tokens(piece)[None], cache)
            odds = [self._odds(cache, self._tokens(cue), spelled) for cue in prompt.cues]
            yield np.array([np.bincount(owners, row, len(words) + 2) for row in odds])

    @torch.inference_mode()
    def token_bits(self, start: str, pieces: Sequence[str]) -> Iterator[FloatArray]:
        """For each piece, (tokens, 2): each token's surprisal, and the entropy before it."""
        read, cache = self._tokens(start, bos=True), None
        if len(read) > 1:
            _, cache = self._run(read[None, :-1], cache)
        for piece in pieces:
            rows = []
            for targets in self._tokens(piece).split(_TOKENS_AT_ONCE):
                logits, cache = self._run(torch.cat([read[-1:], targets[:-1]])[None], cache, keep=0)
                log_p, read = logits[0].log_softmax(-1), targets
                surprisal = -log_p.gather(1, targets[:, None])[:, 0]
                rows.append(torch.stack([surprisal, -(log_p.exp() * log_p).nansum(-1)], dim=1))
            yield torch.cat(rows).cpu().numpy().astype(float) / math.log(2)

    def write(self, contexts: Sequence[str], seeds: Sequence[int], tokens: int) -> Iterator[str]:
        for first in range(0, len(contexts), _FUTURES_AT_ONCE):
            batch = slice(first, first + _FUTURES_AT_ONCE)
            written = self._sample(contexts[batch], seeds[batch], tokens)
            yield from self._model.tokenizer.decode_batch(written.tolist())

    @torch.inference_mode()
    def _sample(self, contexts: Sequence[str], seeds: Sequence[int], count: int) -> Tensor:
        distinct = list(dict.fromkeys(contexts))
        rows = [self._tokens(context, bos=True) for context in distinct]
        seen = pad_sequence([torch.ones_like(row) for row in rows], True, padding_side="left")
        logits, cache = self._run(pad_sequence(rows, True, padding_side="left"), None, seen=seen)
        copies = torch.tensor([distinct.index(text) for text in contexts], device=self._device)
        cache.reorder_cache(copies)
        logits, seen = logits[copies], seen[copies]
        # Each continuation has its own random numbers, whatever it is batched with.
        chances = np.array([np.random.default_rng(seed).random(count) for seed in seeds])
        added = self._model.tokenizer.get_added_tokens_decoder()
        special = [self._model.bos, *(token for token in added if added[token].special)]
        written: list[Tensor] = []
        for chance in torch.tensor(chances.T, dtype=torch.float32, device=self._device):
            if written:
                seen = torch.nn.functional.pad(seen, (0, 1), value=1)
                logits, cache = self._run(written[-1], cache, seen=seen)
            logits[..., special] = -math.inf  # a future is story, and never the end of a file
            top = logits[:, -1].topk(TOP_K)
            drawn = (top.values.softmax(-1).cumsum(-1)[:, :-1] < chance[:, None]).sum(-1)
            written.append(top.indices.gather(1, drawn[:, None]))
        return torch.cat(written, dim=1)

    def _odds(self, cache: Any, cue: Tensor, words: Sequence[Tensor]) -> list[float]:
        """The probability of each whole word, however many tokens spell it."""
        logits, cache = self._run(cue[None], copy.deepcopy(cache))
        log_p = logits[0, -1].log_softmax(-1)[torch.stack([word[0] for word in words])]
        long = [index for index, word in enumerate(words) if len(word) > 1]
        for first in range(0, len(long), _WORDS_AT_ONCE):
            batch, branch = long[first : first + _WORDS_AT_ONCE], copy.deepcopy(cache)
            branch.reorder_cache(torch.zeros(len(batch), dtype=torch.long, device=self._device))
            logits, _ = self._run(pad_sequence([words[i][:-1] for i in batch], True), branch, 0)
            for index, steps in zip(batch, logits.log_softmax(-1), strict=True):
                log_p[index] += steps.gather(1, words[index][1:, None]).sum()
        return list(log_p.cpu().double().exp().tolist())

    def _open(self, opening: str) -> Any:
        return self._run(self._tokens(opening, bos=True)[None], None)[1]

    def _run(
        self, tokens: Tensor, cache: Any, keep: int = 1, seen: Tensor | None = None
    ) -> tuple[Tensor, Any]:
        """The last `keep` logits (0 for all), and the grown cache. `seen` masks left padding."""
        padding = {}
        if seen is not None:
            places = (seen.cumsum(-1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
            padding = {"attention_mask": seen, "position_ids": places}
        output = self._network(
            input_ids=tokens, cache=cache, use_cache=True, logits_to_keep=keep, **padding
        )
        return output.logits.float(), output.cache

    def _tokens(self, text: str, bos: bool = False) -> Tensor:
        ids = [self._model.bos] * bos + self._model.tokenize([text])[0].tolist()
        return torch.tensor(ids, dtype=torch.long, device=self._device)
