"""A language model's files: finding them, and all that can be had from them without torch."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from suspense.arrays import FloatArray, IntArray
from suspense.errors import InputError
from suspense.output import StrPath

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M"
DEFAULT_REVISION = "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"

_FILES = ["config.json", "tokenizer.json", "model*.safetensors"]
_OPTIONAL_FILES = ["tokenizer_config.json", "generation_config.json", "model*.index.json"]
_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_TOKENIZE_AT_ONCE = 256  # texts; the tokenizer holds far more for each than the ids that we keep


@dataclass(frozen=True)
class LanguageModel:
    """`name` is the hub's, or a folder's own name: never a path. Get one from `find_model`."""

    name: str
    revision: str | None
    folder: Path

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            config: dict[str, Any] = json.loads((self.folder / "config.json").read_bytes())
        except ValueError as error:
            raise self._damaged("config.json", error) from error
        return config

    @property
    def context_length(self) -> int:
        return int(
            self.config.get("max_position_embeddings") or self.config.get("n_positions", 2048)
        )

    @property
    def depth(self) -> int:
        return int(self.config.get("num_hidden_layers") or self.config.get("n_layer", 0))

    @property
    def bos(self) -> int:
        """The token that opens a block. Models without a BOS part documents with their EOS."""
        for key in ("bos_token_id", "eos_token_id"):
            if (token := self.config.get(key)) is not None:
                return int(np.ravel(token)[0])
        raise InputError(f"{self.name} names no BOS or EOS token. Is it a causal language model?")

    @cached_property
    def tokenizer(self) -> Tokenizer:
        try:
            tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        except Exception as error:  # the library raises nothing narrower
            raise self._damaged("tokenizer.json", error) from error
        tokenizer.encode_special_tokens = True  # "<|endoftext|>" in prose is prose
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer

    def tokenize(self, texts: Sequence[str]) -> list[IntArray]:
        """Each text's token ids, with no BOS or other special token."""
        return [
            np.array(encoded.ids, dtype=np.int32)
            for start in range(0, len(texts), _TOKENIZE_AT_ONCE)
            for encoded in self.tokenizer.encode_batch_fast(
                list(texts[start : start + _TOKENIZE_AT_ONCE]), add_special_tokens=False
            )
        ]

    def weights(self) -> dict[str, Any]:
        """Each torch tensor by name, as a view of the file that is read when it is sliced."""
        files = self._open("pt").values()
        return {name: file.get_slice(name) for file in files for name in file.keys()}  # noqa: SIM118

    @cached_property
    def matrices(self) -> dict[str, np.ndarray]:
        """Each matrix as it lies in its file, for `as_float32`.

        The safetensors library reads bfloat16 only through torch or ml_dtypes, and importing
        either would be a large part of a cached analysis.
        """
        found = {}
        for path in self._open("np"):
            data = np.asarray(np.memmap(path, np.uint8, "r"))
            body = 8 + int(data[:8].view("<u8")[0])
            for name, about in json.loads(data[8:body].tobytes()).items():
                if about.get("dtype") in _STORED_AS and len(about["shape"]) == 2:
                    values = data[body:][slice(*about["data_offsets"])]
                    found[name] = values.view(_STORED_AS[about["dtype"]]).reshape(about["shape"])
        return found

    @cached_property
    def fingerprint(self) -> str:
        """Tells models apart by the first row of each matrix, however the files were saved."""
        rows = {as_float32(matrix[0]).tobytes() for matrix in self.matrices.values()}
        return hashlib.sha256(b"".join(sorted(rows))).hexdigest()[:16]

    def _open(self, framework: str) -> dict[Path, Any]:
        try:
            return {at: safe_open(at, framework) for at in self.folder.glob("model*.safetensors")}
        except SafetensorError as error:
            raise self._damaged("weights file", error) from error

    def _damaged(self, part: str, error: Exception) -> InputError:
        return InputError(f"The {part} of {self.name} is damaged ({error}). Download it again.")


def as_float32(values: np.ndarray) -> FloatArray:
    """A bfloat16 is the top half of a float32."""
    if values.dtype == _STORED_AS["BF16"]:
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32)


def find_model(name: StrPath, revision: str | None = None) -> LanguageModel:
    """A model from a folder, or by name from the hub, which is asked only for what is missing."""
    if Path(name).is_dir():
        return _in_folder(Path(name).resolve())
    return _from_hub(str(name), revision)


@cache
def _in_folder(folder: Path) -> LanguageModel:
    _check_files(folder, folder.name)
    return LanguageModel(folder.name, None, folder)


@cache
def _from_hub(name: str, revision: str | None) -> LanguageModel:
    import huggingface_hub as hub

    # The hub's advice on tokens and retries would bury the one message that matters.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        config = hub.try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(config, str) and not _missing(Path(config).parent):
            folder = Path(config).parent
        else:
            patterns = _FILES + _OPTIONAL_FILES
            folder = Path(hub.snapshot_download(name, revision=revision, allow_patterns=patterns))
    except Exception as error:  # the hub, its HTTP client and the disk share no narrower class
        raise InputError(
            f"The model {name} is not on this machine and could not be downloaded "
            f"({type(error).__name__}). Check the name and the network, or copy the model to a "
            "folder and name that (for a fitted reader, with --model-dir or SUSPENSE_MODEL_DIR)."
        ) from error
    _check_files(folder, name)
    return LanguageModel(name, folder.name, folder)


def _missing(folder: Path) -> list[str]:
    missing = [pattern for pattern in _FILES if not any(folder.glob(pattern))]
    for shard in folder.glob("model-*-of-*.safetensors"):
        if len(list(folder.glob("model-*.safetensors"))) < int(shard.stem.rpartition("-")[2]):
            return [*missing, "full set of weight shards"]
    return missing


def _check_files(folder: Path, name: str) -> None:
    if missing := _missing(folder):
        raise InputError(
            f"The model {name} has no {', no '.join(missing)}. "
            "It needs a config, a fast tokenizer and safetensors weights."
        )
