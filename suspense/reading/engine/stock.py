"""Any causal language model, through `transformers`."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor

from suspense.errors import InputError
from suspense.reading.engine.hardware import Hardware
from suspense.reading.language_model import LanguageModel


def load_causal_lm(model: LanguageModel, hardware: Hardware) -> Any:
    """The whole model, from safetensors and with no code of its own."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if not any(
        "CausalLM" in name or "LMHead" in name for name in model.config.get("architectures", [])
    ):
        raise InputError(f"{model.name} is not a causal language model. Name one that writes text.")
    try:
        loaded = transformers.AutoModelForCausalLM.from_pretrained(
            model.folder, dtype=hardware.dtype, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load {model.name}: {str(error).splitlines()[0]}") from error
    return loaded.to(hardware.device).eval()


class _DeepEnoughError(Exception):
    """Ends a forward pass at the last layer that is wanted."""


class StockBackbone:
    """Full attention within a block. One instance serves several threads."""

    def __init__(self, model: LanguageModel, hardware: Hardware) -> None:
        self._network = load_causal_lm(model, hardware).base_model
        self._bos, self._device = model.bos, hardware.device
        self._pass = threading.local()
        layers = next(
            module
            for module in self._network.modules()
            if isinstance(module, torch.nn.ModuleList) and len(module) == model.depth
        )
        for layer in layers:
            layer.register_forward_hook(self._keep)

    def hidden_states(self, tokens: Tensor, layers: Sequence[int]) -> list[Tensor]:
        """(blocks, length) tokens, without BOS, to (blocks, length, width) after each layer."""
        self._pass.outputs, self._pass.depth = [], max(layers)
        opened = torch.nn.functional.pad(tokens, (1, 0), value=self._bos)
        with suppress(_DeepEnoughError):
            self._network(input_ids=opened.to(self._device), use_cache=False)
        return [self._pass.outputs[layer - 1][:, 1:].float() for layer in layers]

    def _keep(self, _module: Any, _inputs: Any, output: Any) -> None:
        self._pass.outputs.append(output[0] if isinstance(output, tuple) else output)
        if len(self._pass.outputs) == self._pass.depth:
            raise _DeepEnoughError
