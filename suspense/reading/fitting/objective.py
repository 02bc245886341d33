"""What a reader is trained to give: its outputs, and their loss against the labels."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from suspense.arrays import FloatArray, IntArray
from suspense.reading.fitting.labels import RATINGS, Labels

# Weights of the loss's parts, beside the first space's cross-entropies.
_OTHER_SPACES, _RATINGS, _EACH_EFFECT = 0.5, 0.3, 1.0
_SUSPENSE, _REVERSAL, _PLOT_TWIST = 0.7, 0.4, 0.2
_NEGLIGIBLE = 3e-3  # bits: smaller twists all rank alike


class Objective:
    """`outputs` names what a readout must give, and `start` is its best constant guess."""

    def __init__(self, labels: Labels, runs: IntArray) -> None:
        rows = labels.rows(runs)
        self._spaces = labels.spaces
        self._follows = torch.tensor(labels.follows)
        self._states = {name: _tensor(shares) for name, shares in labels.states.items()}
        self._ratings = {name: _tensor(rating) for name, rating in labels.ratings.items()}
        self._scores = _tensor(
            [(r - np.nanmean(r)) / np.nanstd(r) for r in labels.ratings.values()]
        )
        self._effects = _tensor(list(labels.effects.values()))
        starts = {
            f"{kind}/{name}/{state}": math.log(share + 1e-3)
            for name, space in labels.spaces.items()
            for kind in ("state", "next")
            for state, share in zip(space.states, labels.states[name][rows].mean(0), strict=True)
        }
        starts |= {f"rating/{name}": 0.0 for name in labels.ratings}
        for name, marks in labels.effects.items():
            odds = (np.sum(marks[rows] == 1) + 1) / (np.sum(marks[rows] == 0) + 1)
            starts[f"effect/{name}"] = math.log(odds)
        self.outputs = tuple(starts)
        self.start = _tensor(list(starts.values()))

    def __call__(self, outputs: Tensor, rows: Tensor) -> Tensor:
        """`outputs` has a row for each of `rows`, which are whole runs."""
        sizes = [2 * len(space.states) for space in self._spaces.values()]
        *spaces, ratings, effects = outputs.split(
            [*sizes, len(self._scores), len(self._effects)], 1
        )
        later = self._follows[rows]
        loss = outputs.new_zeros(())
        for index, (name, logits) in enumerate(zip(self._spaces, spaces, strict=True)):
            states, forecasts = (half.log_softmax(-1) for half in logits.chunk(2, 1))
            labelled = self._states[name][rows]
            surprise = cross_entropy(labelled, states)
            surprise = surprise + cross_entropy(labelled[later], forecasts[later.roll(-1)])
            loss = loss + surprise * (_OTHER_SPACES if index else 1)
            loss = loss + self.disagreement(name, states, forecasts, rows)
        if len(self._scores):
            loss = loss + _RATINGS * _where_known(
                functional.mse_loss, ratings, self._scores[:, rows]
            )
        if len(self._effects):
            binary = functional.binary_cross_entropy_with_logits
            loss = loss + _EACH_EFFECT * _where_known(binary, effects, self._effects[:, rows])
        return loss

    def disagreement(self, space: str, states: Tensor, forecasts: Tensor, rows: Tensor) -> Tensor:
        """How badly the measures themselves rank passages, against their ratings.

        Cross-entropy alone leaves entropy flat among the tensest scenes, and lets a change of mood
        pass for a twist. `states` and `forecasts` are logarithms.
        """
        if not self._spaces[space].turning or set(self._ratings) != set(RATINGS):
            return states.new_zeros(())
        later = self._follows[rows]
        suspense = -(forecasts.exp() * forecasts).sum(-1) / math.log(2)
        came, expected = states[later], forecasts[later.roll(-1)]
        middle = torch.logaddexp(came, expected) - math.log(2)
        terms = (came.exp() * (came - middle) + expected.exp() * (expected - middle)) / math.log(4)
        turning = torch.tensor(self._spaces[space].turning_mask) & (came > expected)
        twists = self._ratings["twist"][rows][later]
        return (
            _SUSPENSE * _misranked(3 * suspense, self._ratings["suspense"][rows])
            + _REVERSAL * _misranked(((terms * turning).sum(-1) + _NEGLIGIBLE).log(), twists)
            + _PLOT_TWIST * _misranked(2 * (terms.sum(-1) + _NEGLIGIBLE).log(), twists)
        )


def cross_entropy(targets: Tensor, logarithms: Tensor) -> Tensor:
    return -(targets * logarithms).sum() / max(len(targets), 1)


def _misranked(scores: Tensor, ratings: Tensor) -> Tensor:
    """A logistic loss on each pair, weighted by how far past one point its ratings differ."""
    gaps = (ratings[:, None] - ratings - 1).nan_to_num().clamp(min=0)
    return (functional.softplus(scores - scores[:, None]) * gaps).sum() / gaps.sum().clamp(min=1)


def _where_known(loss: Callable[..., Tensor], outputs: Tensor, labels: Tensor) -> Tensor:
    """Summed over (outputs, passages) labels, and averaged over passages."""
    each = loss(outputs.T, labels.nan_to_num(), reduction="none")
    return (each * ~labels.isnan()).sum() / len(outputs)


def _tensor(values: FloatArray | list[Any]) -> Tensor:
    return torch.tensor(np.array(values), dtype=torch.float32)
