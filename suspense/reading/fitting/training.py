"""Training the readout on a language model's token states."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from suspense.arrays import FloatArray, IntArray
from suspense.reading.engine.readout import pooled, read_out
from suspense.reading.fitting.labels import Labels
from suspense.reading.fitting.objective import Objective
from suspense.reading.reading import Progress

# Chosen by author-grouped cross-validation.
DETECTORS = 128
EPOCHS = 8
_LEAST_STEPS = 200
_RUNS_A_STEP = 12
_TOKENS_SAMPLED = 96
_RATE = 2e-3
_DROPOUT = 0.2


@dataclass(frozen=True, eq=False)
class Readout:
    """`weights` are those that `read_out` takes, and `outputs` names their rows."""

    outputs: tuple[str, ...]
    weights: dict[str, FloatArray]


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

    def outputs(self, readout: Readout, rows: IntArray) -> FloatArray:
        """(passages, outputs), as a reader gives them for `rows`, and zero elsewhere."""
        weights = {name: torch.from_numpy(weight) for name, weight in readout.weights.items()}
        outputs = np.zeros((len(self.lengths), len(readout.outputs)))
        for row in rows:
            standard = self.states.narrow(0, self.starts[row], self.lengths[row])
            outputs[row] = read_out(standard * self.spread + self.mean, weights).sum(0).numpy()
        return outputs


def train(tokens: Tokens, labels: Labels, runs: IntArray, penalty: float, seed: int = 0) -> Readout:
    """Fit on `runs`. `penalty` is the L2 weight on all but the detectors."""
    random = torch.Generator().manual_seed(seed)
    objective = Objective(labels, runs)
    width = len(tokens.mean)
    weights = {
        "detectors": torch.randn(DETECTORS, width, generator=random) / math.sqrt(2 * width),
        "thresholds": torch.full((DETECTORS,), -0.3),
        "whole": torch.zeros(len(objective.outputs), width + 2 * DETECTORS),
        "ending": torch.zeros(len(objective.outputs), width + DETECTORS),
        "bias": objective.start.clone(),
    }
    optimiser = torch.optim.Adam([w.requires_grad_() for w in weights.values()], fused=True)
    steps = max(_LEAST_STEPS, EPOCHS * len(runs) // _RUNS_A_STEP)
    epochs = np.tile(runs, (1 + steps * _RUNS_A_STEP // len(runs), 1))
    order = np.random.default_rng(seed).permuted(epochs, axis=1).ravel()[: steps * _RUNS_A_STEP]
    for step, batch in enumerate(order.reshape(steps, -1)):
        optimiser.param_groups[0]["lr"] = _RATE * min(10 * (step + 1), steps - step) / steps
        rows = torch.from_numpy(labels.rows(batch))
        detectors = {name: weights[name].to(tokens.dtype) for name in ("detectors", "thresholds")}
        whole, ending = (
            part * (torch.rand(part.shape, generator=random) > _DROPOUT) / (1 - _DROPOUT)
            for part in pooled(*tokens.sample(rows, _TOKENS_SAMPLED, random), detectors)
        )
        outputs = whole @ weights["whole"].T + ending @ weights["ending"].T + weights["bias"]
        size = weights["whole"].square().sum() + weights["ending"].square().sum()
        optimiser.zero_grad()
        (objective(outputs, rows) + penalty * size).backward()
        optimiser.step()
    return Readout(objective.outputs, _unstandardised(weights, tokens))


def cross_validate(
    tokens: Tokens,
    labels: Labels,
    folds: Sequence[IntArray],
    penalties: Sequence[float],
    progress: Progress,
) -> tuple[float, dict[float, float], FloatArray]:
    """The best penalty, each one's held-out loss, and the best's held-out outputs.

    `penalties` rise, and are tried until one does worse than the last.
    """
    runs = np.concatenate(folds)
    objective = Objective(labels, runs)
    batches = [labels.rows(batch) for batch in np.array_split(runs, 1 + len(runs) // 50)]
    losses: dict[float, float] = {}
    held_out: dict[float, FloatArray] = {}
    for penalty in penalties:
        outputs = held_out[penalty] = np.zeros((labels.edges[-1], len(objective.outputs)))
        for done, fold in enumerate(folds, 1 + len(losses) * len(folds)):
            readout = train(tokens, labels, np.setdiff1d(runs, fold), penalty)
            outputs += tokens.outputs(readout, labels.rows(fold))
            progress(done, len(penalties) * len(folds))
        each = [objective(torch.tensor(outputs[at]).float(), torch.tensor(at)) for at in batches]
        losses[penalty] = float(np.mean(each))
        if losses[penalty] > min(losses.values()):
            break
    best = min(losses, key=losses.__getitem__)
    return best, losses, held_out[best]


def average(readouts: Sequence[Readout], without: Collection[str] = ()) -> Readout:
    """One readout, in which each output is the mean of those that have it."""
    counts = Counter(name for each in readouts for name in each.outputs if name not in without)
    shares = [
        np.array([[(name == own) / counts[name] for own in each.outputs] for name in counts])
        for each in readouts
    ]
    weights = {
        name: np.concatenate([each.weights[name] for each in readouts])
        for name in ("detectors", "thresholds")
    }
    width = weights["detectors"].shape[1]
    for name, poolings in (("whole", 2), ("ending", 1), ("bias", 0)):
        parts = [share @ each.weights[name] for share, each in zip(shares, readouts, strict=True)]
        if not poolings:
            weights[name] = np.sum(parts, axis=0)
            continue
        by_pooling = zip(*(np.hsplit(part[:, width:], poolings) for part in parts), strict=True)
        on_states = np.sum([part[:, :width] for part in parts], axis=0)
        weights[name] = np.hstack([on_states, *chain.from_iterable(by_pooling)])
    return Readout(tuple(counts), {name: w.astype(np.float32) for name, w in weights.items()})


def _unstandardised(weights: Mapping[str, Tensor], tokens: Tokens) -> dict[str, FloatArray]:
    """Fold the standardisation into the weights, so that they read the model's own states."""
    folded = {name: weight.detach().clone() for name, weight in weights.items()}
    for name, bias in (("detectors", "thresholds"), ("whole", "bias"), ("ending", "bias")):
        on_states = folded[name][:, : len(tokens.mean)]
        folded[bias] -= on_states.div_(tokens.spread) @ tokens.mean
    return {name: weight.numpy() for name, weight in folded.items()}
