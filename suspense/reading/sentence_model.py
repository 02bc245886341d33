"""A sentence-embedding model in the sentence-transformers layout, which reads every token."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from suspense.arrays import FloatArray, IntArray
from suspense.errors import InputError
from suspense.reading.blocks import as_read
from suspense.reading.language_model import LanguageModel

# The tokens whose states are averaged, by the layout's older and newer name for each way.
_POOLED = {
    "mean_tokens": slice(None),
    "mean": slice(None),
    "cls_token": slice(1),
    "cls": slice(1),
    "lasttoken": slice(-1, None),
}
_STEPS = {"Transformer", "Pooling", "Normalize"}


class SentenceModel:
    """A window past the limit of the model is read in equal pieces, whose vectors are averaged."""

    def __init__(self, model: LanguageModel, device: str | None = None) -> None:
        self._model, self._device = model, device
        steps = {step["type"].rpartition(".")[2]: step for step in self._config("modules.json")}
        if "Pooling" not in steps or steps.keys() - _STEPS:
            raise self._unfit(f"its steps are {', '.join(steps)}")
        pooling = self._config(f"{steps['Pooling']['path']}/config.json")
        ways = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if on is True]
        way = pooling.get("pooling_mode") or " and ".join(w for w in ways if w != "include_prompt")
        if str(way) not in _POOLED:
            raise self._unfit(f"it pools by {way}")
        self._pooled, self._unit = _POOLED[way], "Normalize" in steps
        self._limit = self._config("sentence_bert_config.json").get("max_seq_length") or min(
            self._config("tokenizer_config.json").get("model_max_length", model.context_length),
            model.context_length,
        )
        self.signature = f"sentence model {model.fingerprint}"

    def embed(self, windows: Sequence[str]) -> FloatArray:
        # The special tokens that the model expects stand on either side of any text.
        frame = self._model.tokenizer.encode("a")
        before = frame.special_tokens_mask.index(0)
        after = frame.special_tokens_mask[::-1].index(0)
        first, last = frame.ids[:before], frame.ids[len(frame.ids) - after :]
        points = []
        for tokens in self._model.tokenize([as_read(window).strip() for window in windows]):
            pieces = np.array_split(tokens, -(-len(tokens) // (self._limit - before - after)) or 1)
            framed = (np.array([*first, *piece, *last]) for piece in pieces)
            point = np.mean([self._read(piece) for piece in framed], axis=0, dtype=np.float64)
            points.append(point / np.linalg.norm(point) if self._unit else point)
        return np.array(points)

    def _read(self, tokens: IntArray) -> FloatArray:
        import torch

        with torch.inference_mode():
            ids = torch.tensor(tokens[None], dtype=torch.long, device=self._network.device)
            states = self._network(input_ids=ids, attention_mask=torch.ones_like(ids))[0][0]
            return states[self._pooled].mean(0).cpu().numpy()

    @cached_property
    def _network(self) -> Any:
        import torch
        import transformers

        from suspense.reading.engine.hardware import choose_hardware

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        device = choose_hardware(self._device, "float32").device
        try:
            network = transformers.AutoModel.from_pretrained(
                self._model.folder,
                dtype=torch.float32,
                use_safetensors=True,
                trust_remote_code=False,
            )
        except (OSError, ValueError) as error:
            raise self._unfit(str(error).splitlines()[0]) from error
        return network.to(device).eval()

    def _config(self, name: str) -> Any:
        import huggingface_hub as hub

        model = self._model
        try:
            if not (model.folder / name).exists() and model.revision:
                hub.hf_hub_download(model.name, name, revision=model.revision)
            return json.loads((model.folder / name).read_bytes())
        except Exception as error:  # the hub, its HTTP client and the disk share no narrower class
            raise self._unfit(f"its {name} could not be read") from error

    def _unfit(self, reason: str) -> InputError:
        return InputError(
            f"{self._model.name} cannot be the embedder: {reason}. Name a sentence-transformers "
            "model that only pools a transformer's states, such as "
            "sentence-transformers/all-MiniLM-L6-v2."
        )
