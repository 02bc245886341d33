"""What a readout is trained to give: its outputs, and their loss against the labels."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from suspense.arrays import IntArray
from suspense.reading.fitting.labels import Labels

W = dict(
    state=1.0,
    next=1.0,
    emotion=0.5,
    effects=3.0,
    rating=0.3,
    suspense=0.0,
    reversal=0.0,
    twist=0.0,
    slope=1.0,
)


class Objective:
    def __init__(self, labels: Labels, runs: IntArray) -> None:
        rows = labels.rows(runs)
        self._spaces = labels.spaces
        self._states = {name: torch.tensor(s).float() for name, s in labels.states.items()}
        self._follows = torch.tensor(~np.isin(np.arange(labels.edges[-1]), labels.edges))
        self._ratings = {name: torch.tensor(r).float() for name, r in labels.ratings.items()}
        self._effects = torch.tensor(np.array(list(labels.effects.values())).T).float()
        starts = {
            f"{kind}/{name}/{state}": np.log(share + 1e-3)
            for name, space in labels.spaces.items()
            for kind in ("state", "next")
            for state, share in zip(space.states, labels.states[name][rows].mean(0), strict=True)
        }
        starts |= {f"rating/{name}": 0.0 for name in labels.ratings}
        for name, marks in labels.effects.items():
            starts[f"effect/{name}"] = np.log(
                (np.sum(marks[rows] == 1) + 1) / (np.sum(marks[rows] == 0) + 1)
            )
        self.outputs = tuple(starts)
        self.start = torch.tensor(list(starts.values())).float()

    def __call__(self, outputs: Tensor, rows: Tensor) -> Tensor:
        loss = 0
        later = self._follows[rows].nonzero()[:, 0]
        at = 0
        for name, space in self._spaces.items():
            n = len(space.states)
            state, promise = (
                outputs[:, at : at + n].log_softmax(-1),
                outputs[:, at + n : at + 2 * n].log_softmax(-1),
            )
            at += 2 * n
            target = self._states[name][rows]
            w = 1 if at == 2 * n else W["emotion"]
            loss = loss - w * (
                W["state"] * (target * state).sum(-1).mean()
                + W["next"] * (target[later] * promise[later - 1]).sum(-1).mean()
            )
            if space.turning and self._ratings:
                sus, tw = self._ratings["suspense"][rows], self._ratings["twist"][rows]
                H = -(promise.exp() * promise).sum(-1) * 1.4427
                loss = loss + W["suspense"] * rank_loss(H * 3, sus)
                s, f = state[later].exp(), promise[later - 1].exp()
                m = ((s + f) / 2).log()
                terms = (s * (state[later] - m) + f * (promise[later - 1] - m)) * 0.7213
                rev = (terms * (s > f) * torch.tensor(space.turning_mask)).sum(-1)
                loss = (
                    loss
                    + W["reversal"] * rank_loss(W["slope"] * (rev + 3e-3).log(), tw[later])
                    + W["twist"]
                    * rank_loss(W["slope"] * 2 * (terms.sum(-1) + 3e-3).log(), tw[later])
                )
        for name, rating in self._ratings.items():
            loss = (
                loss
                + W["rating"]
                * (outputs[:, at] - (rating[rows] - rating.mean()) / rating.std()).square().mean()
            )
            at += 1
        marks = self._effects[rows]
        each = functional.binary_cross_entropy_with_logits(
            outputs[:, at:], marks.nan_to_num(), reduction="none"
        )
        return loss + W["effects"] * 2.5 * (each * ~marks.isnan()).mean()


def rank_loss(scores: Tensor, labels: Tensor) -> Tensor:
    gaps = (labels[:, None] - labels - 1).nan_to_num().clamp(min=0)
    return (functional.softplus(scores - scores[:, None]) * gaps).sum() / gaps.sum().clamp(min=1)
