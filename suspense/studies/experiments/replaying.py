"""Running an experiment again from its manifest."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.settings import Settings
from suspense.studies.batch.run import differences
from suspense.studies.experiments.ablation import ablate
from suspense.studies.experiments.agreement import ratings
from suspense.studies.experiments.chapter_endings import endings
from suspense.studies.experiments.manifest import (
    NEVER_RECORDED,
    Input,
    Manifest,
    changed_settings,
    digest,
)
from suspense.studies.experiments.result import Experiment
from suspense.studies.experiments.shuffling import shuffle

MANIFEST = "manifest.json"
TOLERANCE = 1e-6
_EXPERIMENTS: dict[str, Callable[..., Experiment]] = {
    function.__name__: function for function in (endings, ablate, shuffle, ratings)
}
_FIGURES = ["effect", "low", "high", "p"]


@dataclass(frozen=True, eq=False)
class Replay:
    """`difference` is the largest in any effect, interval or p-value; infinite if rows differ.

    `changes` says how the reader and the libraries differ from the recorded ones.
    """

    experiment: Experiment
    difference: float
    changes: tuple[str, ...]

    @property
    def reproduced(self) -> bool:
        return self.difference <= TOLERANCE


def replay(
    manifest: StrPath,
    settings: Settings | None = None,
    *,
    inputs: Iterable[Any] = (),
    progress: Progress | None = None,
) -> Replay:
    """`manifest` is the file or its folder. Whatever `settings` changes overrides the record.

    `inputs` are files, folders or objects among which to find, by hash, inputs that have moved.
    """
    path = Path(manifest) / MANIFEST if Path(manifest).is_dir() else Path(manifest)
    record, saved = Manifest.load(path)
    chosen = {name: value for name, value in record.settings.items() if name not in NEVER_RECORDED}
    chosen |= changed_settings(settings or Settings())
    if missing := [name for name in record.unrecorded if name not in chosen]:
        raise InputError(f"A manifest does not record the {' or '.join(missing)}. Give it again.")
    arguments: dict[str, Any] = {}
    for one, found in zip(record.inputs, _find(record.inputs, inputs), strict=True):
        arguments[one.role] = [*arguments.get("books", []), found] if one.role == "books" else found
    try:
        function = _EXPERIMENTS[record.experiment]
        call = signature(function).bind(
            **arguments, **record.options, settings=Settings(**chosen), progress=progress
        )
    except (KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or from a later version ({error}).") from error
    again = function(*call.args, **call.kwargs)
    changes = (
        differences(record.signature, again.manifest.signature),
        differences(record.versions, again.manifest.versions),
    )
    return Replay(again, _difference(saved, again.results), tuple(filter(None, changes)))


def _find(recorded: Sequence[Input], offered: Iterable[Any]) -> list[Any]:
    by_hash = {}
    for one in offered:
        one = Path(one) if isinstance(one, str | os.PathLike) else one
        by_hash[digest(one)] = one
        if isinstance(one, Path):
            names = {wanted.name for wanted in recorded}
            by_hash |= {digest(file): file for file in one.rglob("*") if file.name in names}
    for one in recorded:
        if one.sha256 in by_hash:
            continue
        if one.path is None or not Path(one.path).exists():
            raise InputError(f"Cannot find the input {one.name}. Say where it is with --inputs.")
        if digest(Path(one.path)) != one.sha256:
            raise InputError(
                f"{one.name} has changed since the experiment: its SHA-256 is not the recorded "
                "one. Name the original with --inputs."
            )
        by_hash[one.sha256] = Path(one.path)
    return [by_hash[one.sha256] for one in recorded]


def _difference(saved: pd.DataFrame, again: pd.DataFrame) -> float:
    before, after = (table.reindex(columns=_FIGURES).to_numpy(float) for table in (saved, again))
    if not np.array_equal(np.isnan(before), np.isnan(after)):
        return np.inf
    return float(np.nan_to_num(np.abs(before - after)).max())
