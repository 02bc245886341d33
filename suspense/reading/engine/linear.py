"""A layer's weights as a function, float32 in and out, in the arithmetic of the hardware."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from suspense.reading.engine.hardware import Hardware

Linear = Callable[[Tensor], Tensor]


def make_linear(weight: Tensor, sample: Tensor, hardware: Hardware, *, normalised: bool) -> Linear:
    """`weight` is (out, in); `sample` is (tokens, in), typical of what the layer will be given.

    `normalised` says that every token's input has the same length.
    """
    if hardware.precision == "int8":
        return Int8Linear(weight, sample, normalised, hardware.int8_limit)
    weight = weight.to(hardware.dtype)
    return lambda x: multiply(x.to(hardware.dtype), weight).float()


def multiply(x: Tensor, weight: Tensor) -> Tensor:
    """x @ weight.T. Torch sends float32 to MKL, which has half oneDNN's speed on AMD processors."""
    if x.is_cpu and x.dtype == torch.float32 and torch.backends.mkl.is_available():
        return torch.ops.mkldnn._linear_pointwise(x.contiguous(), weight, None, "none", [], "")
    return torch.nn.functional.linear(x, weight)


class Int8Linear:
    """8-bit weights and activations.

    A few channels of a language model are a hundred times the size of the rest, and would leave
    the rest no precision. So each channel is centred, its mean going through the exact weights as
    a bias, and its spread is shared evenly between activations and weights. Normalised tokens
    share a fixed scale, and others each take their own: no token can change another's rounding.
    """

    def __init__(self, weight: Tensor, sample: Tensor, normalised: bool, limit: int) -> None:
        mean = sample.mean(0)
        variance = (sample - mean).square().mean(0)
        # A channel that is quiet in the sample may be loud elsewhere.
        variance = variance + 0.3 * variance.median()
        balance = (variance / weight.square().sum(0).clamp(min=1e-12)) ** 0.25
        if normalised:
            balance *= ((sample - mean) / balance).abs().max() / 127
        self._normalised = normalised
        self._offset = torch.tensor(128.5)  # unsigned, and the cast's truncation rounds
        self._gain, self._bias = 1 / balance, weight @ mean
        self._shift = self._offset * normalised - mean / balance
        weight = weight * balance
        self._steps = weight.abs().amax(1).clamp(min=1e-12) / limit
        rounded = weight.div_(self._steps[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, x: Tensor) -> Tensor:
        x = torch.addcmul(self._shift, x, self._gain)
        if self._normalised:
            return self._multiply(x.clamp_(0, 255), self._bias)
        step = x.abs().amax(-1, keepdim=True).clamp_(min=1e-12).div_(127)
        y = self._multiply(x.mul_(step.reciprocal()).add_(self._offset), None)
        return y.mul_(step).add_(self._bias)

    def _multiply(self, x: Tensor, bias: Tensor | None) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise(
            x.to(torch.uint8), 1.0, 128, self._packed, self._steps, self._zeros,
            bias, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
