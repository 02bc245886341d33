"""Analyses as rows of the three tables, and back again."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from suspense.analysis import Analysis, defined
from suspense.measures.path import Dynamics, PathShape
from suspense.noise import NOISE
from suspense.reading import StateSpace

TABLES = ("stories", "chapters", "scenes")
FLAGS = ("truncated", *NOISE)
_PATH = ("windows", "speed", "volume", "circuitousness")
_DYNAMICS = {
    f"{quantity}_{part.name}": (f"{quantity}_dynamics", part.name)
    for quantity in ("distance", "volume")
    for part in fields(Dynamics)
}
_COUNTS = ("words", "sentences", "chapters", "scenes", "windows")
_TIMES = ["start_time", "end_time"]
# How much of a story the cache held says nothing of the story, and differs after a resume.
_PASSING = "tokens_read"


def tabulate(analyses: Mapping[str, Analysis]) -> dict[str, pa.Table]:
    """The three tables of these analyses, which are given by id."""
    rows = [_story_row(id, analysis) for id, analysis in analyses.items()]
    names = dict.fromkeys(name for row in rows for name in row)
    stories = {name: _story_column(name, [row.get(name) for row in rows]) for name in names}
    return {
        "stories": pa.table(stories),
        "chapters": _stack(list(analyses), [a.chapters for a in analyses.values()], "chapter"),
        "scenes": _stack(list(analyses), [a.scenes for a in analyses.values()], "scene"),
    }


def restore(
    story: Mapping[str, Any], chapters: pd.DataFrame, scenes: pd.DataFrame, space: StateSpace
) -> Analysis:
    """The analysis that gave this row of the stories table, and these rows of the others."""
    extras = json.loads(story["extras"])
    scenes = scenes.drop(columns="id").set_index("scene")
    if _TIMES[0] in scenes and scenes[_TIMES[0]].isna().all():
        scenes = scenes.drop(columns=_TIMES)
    return Analysis(
        title=story["title"],
        signature=json.loads(story["signature"]),
        runtime=extras["runtime"],
        notes=tuple(story["notes"]),
        space=space,
        summary={name: defined(story[name]) for name in extras["summary"]},
        path=None if story["windows"] is None else _path(story, extras["path_notes"]),
        chapters=chapters.drop(columns="id").set_index("chapter"),
        scenes=scenes,
        windows=pd.DataFrame(extras["windows"]).rename_axis("window"),
        flags=tuple(extras["flags"]),
        left_out=tuple(extras["left_out"]),
        details=extras["details"],
    )


def _story_row(id: str, analysis: Analysis) -> dict[str, Any]:
    path = analysis.path
    extras = {
        "summary": list(analysis.summary),
        "flags": analysis.flags,
        "runtime": {key: value for key, value in analysis.runtime.items() if key != _PASSING},
        "path_notes": path.notes if path else (),
        "windows": {name: column.tolist() for name, column in analysis.windows.items()},
        "left_out": analysis.left_out,
        "details": dict(analysis.details),
    }
    return {
        "id": id,
        "title": analysis.title,
        **{flag: flag in analysis.flags for flag in FLAGS},
        "noise": any(flag in analysis.flags for flag in NOISE),
        **dict.fromkeys(_COUNTS[:-1]),
        **analysis.summary,
        **{name: getattr(path, name, None) for name in _PATH},
        **{
            name: getattr(getattr(path, whole, None), part, None)
            for name, (whole, part) in _DYNAMICS.items()
        },
        "notes": list(analysis.notes),
        "extras": json.dumps(extras),
    }


def _story_column(name: str, cells: list[Any]) -> pa.Array:
    if name == "notes":
        return pa.array(cells, pa.list_(pa.string()))
    if name in _COUNTS:
        return pa.array(cells, pa.int64())
    array = pa.array(cells)
    return array.cast(pa.float64()) if array.type == pa.null() else array


def _stack(ids: list[str], tables: Sequence[pd.DataFrame], unit: str) -> pa.Table:
    whole = pd.concat(tables)
    # Only subtitles have times. Last, their place does not depend on which story came first.
    names = sorted(whole.columns, key=_TIMES.__contains__)
    owners = np.repeat(np.arange(len(ids)), [len(table) for table in tables])
    columns = {"id": pa.array(ids, pa.string()).take(owners), unit: pa.array(whole.index)}
    for name in names:
        column = pa.array(whole[name], from_pandas=True)
        columns[name] = column.cast(pa.string()) if column.type == pa.large_string() else column
    return pa.table(columns)


def _path(story: Mapping[str, Any], notes: list[str]) -> PathShape:
    parts: dict[str, dict[str, Any]] = {}
    for name, (whole, part) in _DYNAMICS.items():
        parts.setdefault(whole, {})[part] = story[name]
    dynamics = {whole: Dynamics(**p) for whole, p in parts.items() if p["end"] is not None}
    fields: dict[str, Any] = {name: story[name] for name in _PATH} | dynamics
    return PathShape(**fields, notes=tuple(notes))
