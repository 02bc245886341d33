"""The record of an experiment: enough to run it again, and to tell whether the inputs changed."""

from __future__ import annotations

import hashlib
import os
import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.settings import Settings
from suspense.stored import stored
from suspense.story import Story, story_files
from suspense.studies.batch import Entry, Run
from suspense.studies.batch.run import RECORD

FORMAT = 1
_LIBRARIES = ("suspense", "numpy", "scipy", "pandas", "torch", "transformers", "tokenizers")
# These say where the work is done, and not what its results are.
_OF_THE_MACHINE = ("model_dir", "device", "cache", "timeout")
# A manifest may come from a stranger, so it never says where text is sent.
NEVER_RECORDED = ("endpoint",)
_RECORDABLE = (str, int, float, tuple, os.PathLike)


@dataclass(frozen=True)
class Input:
    """`role` is the argument that it was passed as. One made in Python has no `path`."""

    role: str
    name: str
    sha256: str
    path: str | None

    @classmethod
    def of(cls, role: str, given: Any) -> Input:
        given = given.folder if isinstance(given, Run) else given
        if not isinstance(given, str | os.PathLike):
            return cls(
                role, getattr(given, "name", "") or type(given).__name__, digest(given), None
            )
        path = Path(given)
        return cls(role, path.resolve().name, digest(path), str(path.resolve()))


@dataclass(frozen=True)
class Manifest:
    """`options` holds the experiment's keywords, its seed among them.

    `unrecorded` names the settings that a replay must be given again.
    """

    experiment: str
    inputs: tuple[Input, ...]
    options: dict[str, Any]
    settings: dict[str, Any]
    unrecorded: tuple[str, ...]
    signature: dict[str, Any]
    versions: dict[str, str]

    @classmethod
    def of(
        cls,
        experiment: str,
        inputs: Sequence[Input],
        options: Mapping[str, Any],
        settings: Settings,
        signature: Mapping[str, Any],
    ) -> Manifest:
        chosen = {
            field.name: getattr(settings, field.name)
            for field in fields(settings)
            if field.name not in _OF_THE_MACHINE
        }
        recorded = {
            name: os.fspath(value) if isinstance(value, os.PathLike) else value
            for name, value in chosen.items()
            if value is None or (name not in NEVER_RECORDED and isinstance(value, _RECORDABLE))
        }
        return cls(
            experiment,
            tuple(inputs),
            dict(options),
            recorded,
            tuple(name for name in chosen if name not in recorded),
            dict(signature),
            {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        )

    def to_dict(self, folder: StrPath = ".") -> dict[str, Any]:
        """With paths from `folder`, so that a study can be moved or shared whole."""
        inputs = tuple(replace(one, path=_relative(one.path, folder)) for one in self.inputs)
        return {"format": FORMAT, **asdict(replace(self, inputs=inputs))}

    @classmethod
    def load(cls, path: Path) -> tuple[Manifest, pd.DataFrame]:
        """The manifest, and the results that were saved with it."""
        with stored(path, "an experiment's manifest", FORMAT) as saved:
            inputs = tuple(
                Input(**one | {"path": one["path"] and str(path.parent / one["path"])})
                for one in saved["inputs"]
            )
            manifest = cls(
                str(saved["experiment"]),
                inputs,
                dict(saved["options"]),
                dict(saved["settings"]),
                tuple(saved["unrecorded"]),
                dict(saved["signature"]),
                dict(saved["versions"]),
            )
            results = pd.DataFrame(saved["results"])
            return manifest, results.astype({"scope": str, "label": str, "effect": float})


def changed_settings(settings: Settings) -> dict[str, Any]:
    usual = Settings()
    values = {field.name: getattr(settings, field.name) for field in fields(settings)}
    return {name: value for name, value in values.items() if value != getattr(usual, name)}


def digest(given: Any) -> str:
    """A file's SHA-256, or one of whatever a folder or an object holds."""
    if isinstance(given, Story):
        return Entry.of_story(given, "").digest
    if isinstance(given, Analysis | pd.DataFrame):
        return _of_text((given.scenes if isinstance(given, Analysis) else given).to_csv())
    if not isinstance(given, Path):
        raise TypeError("Pass a path, a Story, an Analysis or a DataFrame.")
    if str(given) == "-" or given.is_fifo() or given.is_char_device():
        raise InputError("An experiment must be able to find its input again. Name a file.")
    if given.is_dir():
        run = (given / RECORD).is_file()
        files = sorted(given.glob("*.parquet")) if run else story_files(given, recursive=True)
        return _of_text(" ".join(map(digest, files)))
    entry = Entry.of_file(given, "")
    if entry.problem:
        raise InputError(entry.problem)
    return entry.digest


def _of_text(text: str) -> str:
    return hashlib.sha256(text.replace("\r\n", "\n").encode(errors="replace")).hexdigest()


def _relative(path: str | None, folder: StrPath) -> str | None:
    with suppress(ValueError):  # on another drive
        return path and Path(os.path.relpath(path, Path(folder).resolve())).as_posix()
    return path
