"""Fitting the forecast's memory, so that forecasts are calibrated over whole stories."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from suspense.arrays import FloatArray, IntArray
from suspense.reading.fitting.labels import Labels
from suspense.reading.fitting.objective import Objective, cross_entropy
from suspense.reading.memory import recall, softmax

_PENALTY = 20.0  # L2, against the sum over scenes
_AGREEMENT = 0.4  # the weight of the measures' ranking of labelled passages, beside calibration
_RUNS_RANKED_TOGETHER = 40


# A story's state logits, and its promises: each (scenes, states).
Logits = tuple[FloatArray, FloatArray]


def calibrate(
    space: str, labels: Labels, runs: IntArray, held_out: Logits, novels: Sequence[Logits]
) -> dict[str, FloatArray]:
    """The prior, and the memory that best forecasts the reader's own states in `novels`.

    `held_out` is of every labelled passage, from a fit that left its author out. With no novels,
    the labels stand in for the reader's states.
    """
    by_run = [(held_out[0][at], held_out[1][at]) for at in (labels.rows([run]) for run in runs)]
    rows = torch.from_numpy(labels.rows(runs))
    states, promises, recalled = _unrolled(by_run)
    if novels:
        came, *drawn_on = _unrolled(novels)
        later = torch.cat([torch.arange(len(logits)) > 0 for logits, _ in novels])
    else:
        came, drawn_on = torch.tensor(labels.states[space])[rows].float(), [promises, recalled]
        later = torch.tensor(labels.follows)[rows]
    prior = came.mean(0)
    came, (before, remembered) = came[later], (part[later.roll(-1)] for part in drawn_on)
    objective = Objective(labels, runs)
    starts = np.cumsum([0, *(len(logits) for logits, _ in by_run)])[:-1:_RUNS_RANKED_TOGETHER]
    groups = [slice(*pair) for pair in pairwise([*starts.tolist(), len(rows)])]
    memory = torch.zeros(recalled.shape[1], states.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([memory], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = cross_entropy(came, (before + remembered @ memory).log_softmax(-1))
        forecasts = (promises + recalled @ memory).log_softmax(-1)
        for group in groups:
            missed = objective.disagreement(
                space, states[group].log(), forecasts[group], rows[group]
            )
            total = total + _AGREEMENT * missed / len(groups)
        total = total + _PENALTY * memory[:-1].square().sum() / len(came)
        total.backward()
        return total

    optimiser.step(loss)
    return {f"memory/{space}": memory.detach().numpy(), f"prior/{space}": prior.numpy()}


def _unrolled(stories: Sequence[Logits]) -> list[Tensor]:
    """Every scene's state, its promise, and what its forecast recalls."""
    read = [(softmax(logits), promises) for logits, promises in stories]
    parts = [(states, promises, recall(states, promises)) for states, promises in read]
    return [torch.tensor(np.concatenate(part)).float() for part in zip(*parts, strict=True)]
