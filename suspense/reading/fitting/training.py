"""Training the readout on a language model's token states."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from suspense.arrays import FloatArray, IntArray
from suspense.reading.engine.readout import pooled
from suspense.reading.fitting.labels import Labels
from suspense.reading.fitting.objective import Objective


@dataclass(frozen=True)
class Recipe:
    """Chosen by author-grouped cross-validation. `penalty` is the L2 weight on the readout."""

    penalty: float = 0.03
    detectors: int = 128
    epochs: int = 6
    min_steps: int = 200
    runs_per_step: int = 12
    sampled_tokens: int = 96
    rate: float = 2e-3
    dropout: float = 0.2
    seed: int = 0


class Tokens:
    """Every passage's token states, end to end and standardised, at half precision."""

    def __init__(self, passages: Sequence[FloatArray], dtype: torch.dtype) -> None:
        self.lengths = torch.tensor([len(passage) for passage in passages])
        self.starts = self.lengths.cumsum(0) - self.lengths
        self.dtype = dtype
        sample = torch.from_numpy(np.concatenate(passages[:: 1 + len(passages) // 500])).float()
        self.mean, self.spread = sample.mean(0), sample.std(0).clamp(min=1e-3)
        self.states = torch.empty(int(self.lengths.sum()), len(self.mean), dtype=torch.bfloat16)
        for start, passage in zip(self.starts.tolist(), passages, strict=True):
            standard = (torch.from_numpy(passage) - self.mean) / self.spread
            self.states[start : start + len(passage)] = standard

    def sample(self, rows: Tensor, count: int, random: torch.Generator) -> tuple[Tensor, Tensor]:
        """`count` tokens spread over each passage, and how many tokens follow each."""
        shares = (torch.arange(count) + torch.rand(len(rows), count, generator=random)) / count
        last = self.lengths[rows, None] - 1
        places = (shares * (last + 1)).long().clamp(max=last)
        states = self.states.index_select(0, (self.starts[rows, None] + places).flatten())
        return states.unflatten(0, places.shape).to(self.dtype), (last - places).float()

    def whole(self, rows: IntArray) -> Iterator[Tensor]:
        """Each passage's states as the model gave them."""
        for start, length in zip(self.starts[rows], self.lengths[rows], strict=True):
            yield self.states[start : start + length] * self.spread + self.mean


def train(
    tokens: Tokens, labels: Labels, runs: IntArray, recipe: Recipe
) -> tuple[tuple[str, ...], dict[str, FloatArray]]:
    """The outputs' names, and a readout fitted on `runs`."""
    random = torch.Generator().manual_seed(recipe.seed)
    objective = Objective(labels, runs)
    width, count = len(tokens.mean), recipe.detectors
    weights = {
        "detectors": torch.randn(count, width, generator=random) / math.sqrt(2 * width),
        "thresholds": torch.full((count,), -0.3),
        "whole": torch.zeros(len(objective.outputs), width + 2 * count),
        "ending": torch.zeros(len(objective.outputs), width + count),
        "bias": objective.start.clone(),
    }
    parameters = [weight.requires_grad_() for weight in weights.values()]
    steps = max(recipe.min_steps, recipe.epochs * len(runs) // recipe.runs_per_step)
    optimiser = torch.optim.AdamW(parameters, recipe.rate, weight_decay=0, fused=True)
    shuffles = 1 + steps * recipe.runs_per_step // len(runs)
    order = (
        np.random.default_rng(recipe.seed).permuted(np.tile(runs, (shuffles, 1)), axis=1).ravel()
    )
    for step, batch in enumerate(order[: steps * recipe.runs_per_step].reshape(steps, -1)):
        optimiser.param_groups[0]["lr"] = recipe.rate * min(10 * (step + 1), steps - step) / steps
        rows = torch.from_numpy(labels.rows(batch))
        detectors = {name: weights[name].to(tokens.dtype) for name in ("detectors", "thresholds")}
        whole, ending = (
            part
            * (torch.rand(part.shape, generator=random) > recipe.dropout)
            / (1 - recipe.dropout)
            for part in pooled(*tokens.sample(rows, recipe.sampled_tokens, random), detectors)
        )
        outputs = functional.linear(whole, weights["whole"], weights["bias"])
        outputs = outputs + functional.linear(ending, weights["ending"])
        size = weights["whole"].square().sum() + weights["ending"].square().sum()
        optimiser.zero_grad()
        (objective(outputs, rows) + recipe.penalty * size).backward()
        optimiser.step()
    return objective.outputs, _unstandardised(weights, tokens)


def _unstandardised(weights: Mapping[str, Tensor], tokens: Tokens) -> dict[str, FloatArray]:
    """Fold the standardisation into the weights, so that they read the model's own states."""
    folded = {name: weight.detach().clone() for name, weight in weights.items()}
    for name, bias in (("detectors", "thresholds"), ("whole", "bias"), ("ending", "bias")):
        on_states = folded[name][:, : len(tokens.mean)]
        folded[bias] -= on_states.div_(tokens.spread) @ tokens.mean
    return {name: weight.numpy() for name, weight in folded.items()}
