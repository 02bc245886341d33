"""The first layers of a Llama model, in which a token attends to BOS and to a window before it.

The window makes a token cost the same wherever it stands, so blocks can be long and little is
read twice. BOS is the same in every block and its activations dwarf all others, so its keys and
values are worked out once, in float32. The tests hold this to the `transformers` forward pass.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from suspense.reading.engine.hardware import Hardware
from suspense.reading.engine.linear import Linear, make_linear, multiply

TILE = 32  # tokens that share one span of keys
CPU_CHUNK = 256  # tokens whose activations stay in a core's cache


def is_plain_llama(config: Mapping[str, Any]) -> bool:
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return (
        config.get("model_type") == "llama"
        and config.get("hidden_act", "silu") == "silu"
        and rope.get("rope_type", rope.get("type", "default")) == "default"
        and not any(map(config.get, ("attention_bias", "mlp_bias", "quantization_config")))
    )


@dataclass
class _Layer:
    linears: dict[str, Linear]
    bos_key: Tensor | None = None  # (key heads, head size)
    bos_value: Tensor | None = None


class WindowedLlama:
    """`sample` is BOS and some ordinary prose, from which the 8-bit layers take their scales."""

    def __init__(
        self,
        config: Mapping[str, Any],
        tensor: Callable[[str], Tensor],
        depth: int,
        window: int,
        sample: Sequence[int],
        hardware: Hardware,
    ) -> None:
        self._hardware, self._window = hardware, window
        self._heads = config["num_attention_heads"]
        self._key_heads = config.get("num_key_value_heads", self._heads)
        self._size = config.get("head_dim") or config["hidden_size"] // self._heads
        self._epsilon = config["rms_norm_eps"]
        theta = config.get("rope_parameters", config).get("rope_theta", 10_000)
        self._rates = (theta ** -(torch.arange(0, self._size, 2) / self._size)).to(hardware.device)
        self._embeddings = tensor("model.embed_tokens.weight")
        hidden = self._embed(torch.tensor([sample]))
        self._layers = []
        for index in range(depth):
            layer, hidden = self._prepare(self._weights(tensor, index), hidden)
            self._layers.append(layer)

    def hidden_states(self, tokens: Tensor, layers: Sequence[int]) -> list[Tensor]:
        """(blocks, length) tokens, without BOS, to (blocks, length, width) after each layer."""
        length = tokens.shape[1]
        tokens = functional.pad(tokens, (0, -length % TILE))
        step = CPU_CHUNK if self._hardware.device.type == "cpu" else tokens.shape[1]
        shape = (2, len(tokens), self._key_heads, self._window, self._size)
        blank = torch.zeros(shape, dtype=self._hardware.dtype, device=self._hardware.device)
        memories = [blank.clone() for _ in self._layers]
        chunks = [
            list(self._chunk(tokens[:, start : start + step], start, memories, layers))
            for start in range(0, length, step)
        ]
        return [torch.cat(parts, 1)[:, :length] for parts in zip(*chunks, strict=True)]

    def _chunk(
        self, tokens: Tensor, start: int, memories: list[Tensor], wanted: Sequence[int]
    ) -> Iterator[Tensor]:
        hidden = self._embed(tokens)
        turns = self._turns(start + 1, tokens.shape[1])
        mask = self._mask(start, tokens.shape[1])
        for depth, (layer, memory) in enumerate(zip(self._layers, memories, strict=True), 1):
            query, key_value = self._project(layer.linears, hidden, turns)
            attended = self._attend(layer, query, key_value, memory, mask)
            hidden = self._finish(layer.linears, hidden, attended)
            if depth in wanted:
                yield hidden

    def _project(
        self, linears: Mapping[str, Linear], hidden: Tensor, turns: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Queries (blocks, tokens, heads, size); keys, values (2, blocks, heads, tokens, size)."""
        joined = linears["qkv"](self._normalise(hidden)).unflatten(-1, (-1, self._size))
        rotated = joined[:, :, : self._heads + self._key_heads]
        torch.view_as_complex(rotated.unflatten(-1, (-1, 2))).mul_(turns)
        key_value = joined[:, :, self._heads :].unflatten(2, (2, -1))
        return joined[:, :, : self._heads], key_value.permute(2, 0, 3, 1, 4)

    def _attend(
        self, layer: _Layer, query: Tensor, key_value: Tensor, memory: Tensor, mask: Tensor
    ) -> Tensor:
        """Each tile of queries against its own span of keys, whose first place BOS takes."""
        seen = torch.cat([memory, key_value.to(memory.dtype)], 3)
        memory.copy_(seen[:, :, :, -self._window :])
        spans = seen.unfold(3, self._window + TILE, TILE).transpose(-1, -2)
        keys, values = spans.clone(memory_format=torch.contiguous_format)
        keys[..., 0, :], values[..., 0, :] = layer.bos_key, layer.bos_value
        # (blocks, key heads, tiles, TILE, heads to a key head, size)
        tiled = query.unflatten(2, (self._key_heads, -1)).unflatten(1, (-1, TILE))
        tiled = tiled.permute(0, 3, 1, 2, 4, 5)
        tiled = tiled.to(memory.dtype, memory_format=torch.contiguous_format)
        scores = (tiled.flatten(3, 4) @ keys.transpose(-1, -2)).add_(mask)
        mixed = (scores.softmax(-1) @ values).view(tiled.shape).permute(0, 2, 3, 1, 4, 5)
        mixed = mixed.to(torch.float32, memory_format=torch.contiguous_format)
        return mixed.reshape(*query.shape[:2], -1)

    def _finish(self, linears: Mapping[str, Linear], hidden: Tensor, attended: Tensor) -> Tensor:
        hidden = linears["out"](attended).add_(hidden)
        gate, up = linears["gate_up"](self._normalise(hidden)).chunk(2, -1)
        return linears["down"](functional.silu(gate).mul_(up)).add_(hidden)

    def _embed(self, tokens: Tensor) -> Tensor:
        return self._embeddings[tokens].to(self._hardware.device, torch.float32)

    def _normalise(self, hidden: Tensor) -> Tensor:
        power = torch.linalg.vector_norm(hidden, dim=-1, keepdim=True).square_()
        return hidden * power.div_(hidden.shape[-1]).add_(self._epsilon).rsqrt_()

    def _turns(self, first: int, count: int) -> Tensor:
        """The rotary position code as unit complex numbers, (count, 1, size / 2)."""
        angles = torch.arange(first, first + count).to(self._rates)[:, None, None] * self._rates
        return torch.complex(angles.cos(), angles.sin())

    def _mask(self, start: int, count: int) -> Tensor:
        """What to add to the scores, (tiles, TILE x heads to a key head, window + TILE)."""
        tiles = torch.arange(start, start + count, TILE)[:, None, None]
        queries = (
            tiles + torch.arange(TILE).repeat_interleave(self._heads // self._key_heads)[:, None]
        )
        keys = tiles + torch.arange(-self._window, TILE)
        visible = (keys >= 0) & (keys <= queries) & (keys > queries - self._window)
        visible[..., 0] = True
        return torch.where(visible, 0.0, -torch.inf).to(self._hardware.device, self._hardware.dtype)

    def _weights(self, tensor: Callable[[str], Tensor], index: int) -> dict[str, Tensor]:
        """A layer's matrices, joined, with the norms' gains and attention's scale folded in."""

        def get(name: str) -> Tensor:
            weight = tensor(f"model.layers.{index}.{name}.weight")
            return weight.to(self._hardware.device, torch.float32)

        def paired(weight: Tensor) -> Tensor:
            """Put the two channels that rotate together side by side, as a complex number."""
            return weight.unflatten(0, (-1, 2, self._size // 2)).transpose(1, 2).flatten(0, 2)

        query, key, value = (get(f"self_attn.{part}_proj") for part in "qkv")
        qkv = torch.cat([paired(query) * self._size**-0.5, paired(key), value])
        gate_up = torch.cat([get("mlp.gate_proj"), get("mlp.up_proj")])
        return {
            "qkv": qkv.mul_(get("input_layernorm")),
            "out": get("self_attn.o_proj"),
            "gate_up": gate_up.mul_(get("post_attention_layernorm")),
            "down": get("mlp.down_proj"),
        }

    def _prepare(self, weights: Mapping[str, Tensor], hidden: Tensor) -> tuple[_Layer, Tensor]:
        """Take the sample through one layer exactly, building the fast layer on the way."""
        layer = _Layer({})

        def exact(name: str) -> Linear:
            def run(x: Tensor) -> Tensor:
                layer.linears[name] = make_linear(
                    weights[name], x[0, 1:], self._hardware, normalised=name in ("qkv", "gate_up")
                )
                return multiply(x, weights[name])

            return run

        linears = {name: exact(name) for name in weights}
        query, (key, value) = self._project(linears, hidden, self._turns(0, hidden.shape[1]))
        layer.bos_key, layer.bos_value = key[0, :, :1].clone(), value[0, :, :1].clone()
        attended = functional.scaled_dot_product_attention(
            query.transpose(1, 2), key, value, is_causal=True, scale=1.0, enable_gqa=True
        )
        return layer, self._finish(linears, hidden, attended.transpose(1, 2).flatten(2))
