"""The result of analysing one story, and its saved form."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suspense.arrays import FloatArray
from suspense.measures.path import Dynamics, PathShape
from suspense.output import StrPath, write_csv, write_text
from suspense.reading import StateSpace
from suspense.stored import stored

FORMAT = 1
# In JSON these are objects within a scene; in a table, a column for each key: `state_threat`.
_GROUPS = {"state": "state_", "forecast": "forecast_", "effects": "effect_"}
_TEXT_COLUMNS = ("text", "title", "part", "verdict")


@dataclass(frozen=True, eq=False)
class Analysis:
    """Undefined values are NaN in the tables and None elsewhere; `notes` says why.

    `windows` has each path window's place in a two-dimensional picture (`x`, `y`) and the `scene`
    at its middle. `flags` names what is amiss with the text, such as "looping" or "truncated".
    """

    title: str
    signature: dict[str, Any]
    runtime: dict[str, Any]
    notes: tuple[str, ...]
    space: StateSpace
    summary: dict[str, Any]
    path: PathShape | None
    chapters: pd.DataFrame = field(repr=False)
    scenes: pd.DataFrame = field(repr=False)
    windows: pd.DataFrame = field(repr=False)
    flags: tuple[str, ...] = ()
    left_out: tuple[dict[str, Any], ...] = field(default=(), repr=False)
    details: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def states(self) -> FloatArray:
        """(scenes, states), in the order of `space.states`."""
        return self._group("state")[list(self.space.states)].to_numpy()

    @property
    def forecasts(self) -> FloatArray:
        """(scenes, states); row t is about scene t + 1."""
        return self._group("forecast")[list(self.space.states)].to_numpy()

    @property
    def effects(self) -> pd.DataFrame:
        """Each narrative effect's probability in each scene. No columns if the reader has none."""
        return self._group("effects")

    def to_dict(self) -> dict[str, Any]:
        scenes = _records(self.scenes.loc[:, ~self.scenes.columns.str.startswith(_prefixes())])
        for group in _GROUPS:
            for scene, values in zip(scenes, _records(self._group(group)), strict=False):
                scene[group] = values
        return {
            "format": FORMAT,
            "title": self.title,
            "signature": self.signature,
            "runtime": self.runtime,
            "notes": list(self.notes),
            "flags": list(self.flags),
            "left_out": list(self.left_out),
            "space": self.space.to_dict(),
            "summary": self.summary,
            "path": self.path and self.path.to_dict(),
            "chapters": _records(self.chapters),
            "scenes": scenes,
            "windows": _records(self.windows),
            "details": dict(self.details),
        }

    def to_json(self) -> str:
        # Escaped to ASCII, so that it survives any shell's redirection and no terminal obeys it.
        return json.dumps(self.to_dict(), allow_nan=False)

    def save(self, path: StrPath) -> None:
        """Write the JSON form, which holds the story's whole text."""
        write_text(path, self.to_json() + "\n")

    def to_csv(self, path: StrPath) -> None:
        """Write one row for each scene."""
        write_csv(path, self.scenes.reset_index())

    @classmethod
    def load(cls, path: StrPath) -> Analysis:
        with stored(Path(path), "a saved analysis", FORMAT) as saved:
            return cls.from_dict(saved)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Analysis:
        scenes = [
            {key: value for key, value in scene.items() if key not in _GROUPS}
            | group_columns({group: scene.get(group, {}) for group in _GROUPS})
            for scene in saved["scenes"]
        ]
        return cls(
            title=saved["title"],
            signature=saved["signature"],
            runtime=saved["runtime"],
            notes=tuple(saved["notes"]),
            space=StateSpace.from_dict(saved["space"]),
            summary=saved["summary"],
            path=saved["path"] and _path(saved["path"]),
            chapters=_table(saved["chapters"], "chapter"),
            scenes=_table(scenes, "scene"),
            windows=_table(saved["windows"], "window"),
            flags=tuple(saved["flags"]),
            left_out=tuple(saved["left_out"]),
            details=saved["details"],
        )

    def _group(self, group: str) -> pd.DataFrame:
        prefix = _GROUPS[group]
        columns = self.scenes.loc[:, self.scenes.columns.str.startswith(prefix)]
        return columns.rename(columns=lambda name: name.removeprefix(prefix))


def group_columns(groups: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    return {
        _GROUPS[group] + name: value
        for group, values in groups.items()
        for name, value in values.items()
    }


def defined(value: Any) -> Any:
    """None in place of NaN, which JSON does not have."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _prefixes() -> tuple[str, ...]:
    return tuple(_GROUPS.values())


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = [[defined(value) for value in table[name].tolist()] for name in table]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def _table(records: list[dict[str, Any]], index: str) -> pd.DataFrame:
    table = pd.DataFrame(records).rename_axis(index)
    for name in table.columns.difference(_TEXT_COLUMNS):
        if table[name].isna().all():
            table[name] = np.nan
    return table


def _path(saved: Mapping[str, Any]) -> PathShape:
    dynamics = {key: saved[key] and Dynamics(**saved[key]) for key in saved if "dynamics" in key}
    return PathShape(**{**saved, **dynamics, "notes": tuple(saved["notes"])})
