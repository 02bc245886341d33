"""A fitted reader's weights, and the folder that they are saved in."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.output import StrPath, whole_file, write_text
from suspense.reading.memory import forecast, softmax
from suspense.reading.spaces import StateSpace
from suspense.stored import stored

FORMAT = 1
DESCRIPTION_FILE = "reader.json"
WEIGHTS_FILE = "reader.safetensors"
_MODEL_KEYS = ("name", "revision", "fingerprint")
_READOUT = ("detectors", "thresholds", "whole", "ending", "bias")


@dataclass(frozen=True, eq=False)
class Heads:
    """`outputs` names the readout's rows: `state/plot/threat`, `effect/humour`, `rating/twist`.

    `weights` holds the readout, and each space's `memory/` and `prior/`. `model` holds the
    language model's name, revision and fingerprint (and its folder, if it is not from the hub), and
    `scores` what the fit measured. A reader fitted on `english` text refuses any other.
    """

    model: Mapping[str, Any]
    layer: int
    spaces: Mapping[str, StateSpace]
    outputs: tuple[str, ...]
    weights: Mapping[str, FloatArray] = field(repr=False)
    english: bool = True
    scores: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def readout(self) -> dict[str, FloatArray]:
        return {name: self.weights[name] for name in _READOUT}

    @cached_property
    def readout_digest(self) -> str:
        return _digest(self.layer, self.readout)

    @cached_property
    def digest(self) -> str:
        return _digest(self.layer, self.weights)

    def named(self, outputs: FloatArray, group: str) -> dict[str, FloatArray]:
        """The columns of (scenes, outputs) in one group, such as "effect", by their own names."""
        return {
            name.removeprefix(f"{group}/"): column
            for name, column in zip(self.outputs, outputs.T, strict=True)
            if name.startswith(f"{group}/")
        }

    def logits(self, outputs: FloatArray, space: str) -> tuple[FloatArray, FloatArray]:
        """Of each scene's state, and of what that scene alone promises for the next."""
        states, promises = (self.named(outputs, f"{kind}/{space}") for kind in ("state", "next"))
        return np.column_stack(list(states.values())), np.column_stack(list(promises.values()))

    def read(self, outputs: FloatArray, space: str) -> tuple[FloatArray, FloatArray]:
        """One story's states and forecasts."""
        logits, promises = self.logits(outputs, space)
        states = softmax(logits)
        return states, forecast(states, promises, self.weights[f"memory/{space}"])

    def chances(self, outputs: FloatArray, group: str = "effect") -> dict[str, FloatArray]:
        """The probabilities of a group of yes-or-no outputs."""
        return {name: 1 / (1 + np.exp(-z)) for name, z in self.named(outputs, group).items()}

    def save(self, folder: StrPath, *, replace: bool = False) -> None:
        folder = Path(folder)
        check_folder(folder, replace)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
        with whole_file(folder / WEIGHTS_FILE) as partial:
            partial.write_bytes(_as_bytes(self.weights))
        description = {
            "format": FORMAT,
            "model": dict(self.model),
            "layer": self.layer,
            "digest": self.digest,
            "spaces": [space.to_dict() for space in self.spaces.values()],
            "outputs": self.outputs,
            "english": self.english,
            "scores": dict(self.scores),
        }
        write_text(folder / DESCRIPTION_FILE, json.dumps(description, indent=1) + "\n")

    @classmethod
    def load(cls, folder: StrPath) -> Heads:
        folder = Path(folder)
        with stored(folder / DESCRIPTION_FILE, "a fitted reader", FORMAT) as saved:
            try:
                weights = load((folder / WEIGHTS_FILE).read_bytes())
            except (OSError, SafetensorError) as error:
                raise InputError(f"{folder / WEIGHTS_FILE} is missing or damaged.") from error
            model = saved["model"] | {key: saved["model"][key] for key in _MODEL_KEYS}
            spaces = {space["name"]: StateSpace.from_dict(space) for space in saved["spaces"]}
            outputs, english = tuple(saved["outputs"]), saved["english"]
            heads = cls(model, saved["layer"], spaces, outputs, weights, english, saved["scores"])
            if heads.digest != saved["digest"]:
                raise InputError(
                    f"The two files of the reader in {folder} are from different fits."
                )
            return heads


def check_folder(folder: Path, replace: bool) -> None:
    """Refuse, before a long fit, a folder that the reader could not be saved in."""
    if not next(place for place in (folder, *folder.absolute().parents) if place.exists()).is_dir():
        raise InputError(f"{folder} is not a folder. Name one to save the reader in.")
    if (folder / DESCRIPTION_FILE).exists() and not replace:
        raise InputError(f"{folder} holds a reader already. Name another folder, or use --replace.")


def _as_bytes(weights: Mapping[str, FloatArray]) -> bytes:
    return save({name: np.ascontiguousarray(w, dtype=np.float32) for name, w in weights.items()})


def _digest(layer: int, weights: Mapping[str, FloatArray]) -> str:
    digest = hashlib.sha256(str(layer).encode())
    for name in sorted(weights):
        digest.update(name.encode() + weights[name].astype("<f4").tobytes())
    return digest.hexdigest()[:16]
