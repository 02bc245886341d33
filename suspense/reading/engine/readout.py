"""A scene's token states to its heads' outputs. Fitting and reading both go through here."""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor

TAIL = 32  # tokens over which a word's weight in the scene's ending falls by e


def pooled(tokens: Tensor, to_end: Tensor, weights: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
    """What each scene holds as a whole, and what it ends on.

    `tokens` is (scenes, tokens, width); `to_end` counts the tokens that follow each in its scene.
    A reveal is often one line, which a mean of states would drown. So learned detectors fire on
    single tokens first, and their root mean square favours a short, strong burst.
    """
    fired = torch.nn.functional.linear(tokens, weights["detectors"], weights["thresholds"]).relu()
    shares = torch.stack([torch.zeros_like(to_end), -to_end / TAIL], 1).softmax(-1)
    states, detections = (shares.to(values.dtype) @ values for values in (tokens, fired))
    bursts = (fired.square().mean(1) + 1e-4).sqrt()
    whole = torch.cat([states[:, 0], detections[:, 0], bursts], -1)
    return whole.float(), torch.cat([states[:, 1], detections[:, 1]], -1).float()


def read_out(tokens: Tensor, weights: Mapping[str, Tensor]) -> Tensor:
    """One scene's (tokens, width) to (2, outputs): the whole's share, and the ending's."""
    to_end = torch.arange(len(tokens) - 1, -1, -1).to(tokens)
    whole, ending = pooled(tokens[None], to_end[None], weights)
    return torch.cat([whole @ weights["whole"].T + weights["bias"], ending @ weights["ending"].T])
