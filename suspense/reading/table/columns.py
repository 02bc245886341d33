"""Which columns of a table hold its states and forecasts, and their cells as distributions."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.reading.spaces import EMOTION, PLOT, StateSpace
from suspense.story.columns import cell_text, column_key, find_column, numbers
from suspense.story.prose import opening

MAX_STATES = 500
FACES = StateSpace(
    "faces", ("angry", "disgust", "fear", "happy", "sad", "surprise", "neutral"), calm="neutral"
)
FRAME = ("frame", "frame_id", "frame_idx", "frame_index", "frame_number", "frame_no", "frame_num")
STEP = (*FRAME, "step", "scene", "t", "image", "img_path")
TIME = ("time", "timestamp", "seconds", "second", "sec", "time_s", "time_sec", "start_time")
CHAPTER = ("chapter", "episode", "video")
FACE = ("face", "face_id", "face_idx", "face_index")
_OTHERS = ("face_confidence", "faces", "index", "id", "column 1", "Unnamed: 0", "season", "text")
_NOT_STATES = {column_key(name) for name in (*STEP, *TIME, *CHAPTER, *FACE, *_OTHERS)}

_STATE = re.compile(r"(?:state|emotion)[._ :-]+(.+)", re.IGNORECASE)
_FORECAST = re.compile(r"forecast[._ :-]+(.+)", re.IGNORECASE)
_NUMERIC = re.compile(r"[+-]?[\d.,]*\d\.?(?:[eE][+-]?\d+)?\s*%?")
# One entry of a dictionary that pandas printed into a cell: 'sad': np.float32(0.5)
_ENTRY = re.compile(r"""["'](\w+)["']:\s*(?:np\.\w+\()?([^,)}]+)""")
# Whole percentages of seven states can miss 100 by 3.5.
_TOLERANCE = 0.04


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a column for each key where, as in DeepFace's results, cells are objects."""
    attrs = table.attrs
    for column in [name for name in table if column_key(name) in ("emotion", "state", "forecast")]:
        entries = [
            cell if isinstance(cell, Mapping) else dict(_ENTRY.findall(cell_text(cell)))
            for cell in table[column]
        ]
        if any(entries):
            wide = pd.DataFrame(entries, index=table.index, dtype=object).add_prefix(f"{column}.")
            wide = wide.drop(columns=table.columns, errors="ignore")
            table = pd.concat([table.drop(columns=column), wide], axis=1)
    table.attrs = attrs
    return table


def state_columns(table: pd.DataFrame, named: Sequence[str] | None) -> tuple[StateSpace, list[str]]:
    """The space, and the column of each of its states."""
    if named:
        chosen = [find_column(table, name, option="--state-columns") for name in named]
    else:
        chosen = (
            _face_columns(table)
            or [column for column in table if _STATE.fullmatch(column) and _numeric(table[column])]
            or [column for column in table if _may_be_state(table, column)]
        )
    by_state = {_state_name(column): column for column in chosen}
    if not 2 <= len(chosen) == len(by_state) <= MAX_STATES:
        raise InputError(
            f"{table.attrs['name']} needs a column of numbers for each of 2 to {MAX_STATES} "
            f"different states, and has {len(chosen)}. Its columns are: {_listed(table)}."
        )
    known = [space for space in (FACES, PLOT, EMOTION) if set(space.states) == set(by_state)]
    space = known[0] if known else StateSpace("custom", tuple(by_state))
    return space, [by_state[state] for state in space.states]


def forecast_columns(table: pd.DataFrame, space: StateSpace) -> list[str]:
    """The column of each state's forecast, or none at all."""
    found = {_state_name(match[1]): name for name in table if (match := _FORECAST.fullmatch(name))}
    missing = [f"forecast_{state}" for state in space.states if state not in found]
    if found and missing:
        raise InputError(
            f"{table.attrs['name']} has forecasts, but no {_listed(missing)}. "
            "Give one for every state, or none."
        )
    return [found[state] for state in space.states] if found else []


def distributions(table: pd.DataFrame, columns: Sequence[str], *, rescale: bool) -> FloatArray:
    """(rows, columns), each row summing to 1. One that is empty or all zeros is NaN.

    Rows must be shares of 1 or of 100 unless they are to be `rescale`d.
    """
    bare = table[list(columns)].map(
        lambda cell: cell.rstrip("% ") if isinstance(cell, str) else cell
    )
    bare.attrs = table.attrs
    values = np.column_stack([numbers(bare, column) for column in columns])
    totals = np.nansum(np.abs(values), axis=1)
    present = totals > 0
    for faulty, fault in (
        (values < 0, "a negative number. Give probabilities or percentages, not scores"),
        (np.isnan(values) & present[:, None], "nothing. Write 0, or leave the whole row empty"),
    ):
        if faulty.any():
            row, column = np.argwhere(faulty)[0]
            raise InputError(f"{place(table, row)}, column {columns[column]!r} holds {fault}.")
    whole = (np.abs(totals[:, None] / [1, 100] - 1) <= _TOLERANCE).any(axis=1)
    if not rescale and (wrong := present & ~whole).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{place(table, row)}, the columns {_listed(columns)} add up to {totals[row]:g}, "
            "and a distribution adds up to 1 or 100. Check that no state is missing, or name the "
            "states with --state-columns, which rescales them."
        )
    return np.asarray(values / np.where(present, totals, np.nan)[:, None])


def place(table: pd.DataFrame, row: int) -> str:
    return f"In {table.attrs['name']} at {table.attrs.get('unit', 'row')} {table.index[row]}"


def _state_name(column: str) -> str:
    match = _STATE.fullmatch(column)
    return (match[1] if match else column).strip().casefold()


def _face_columns(table: pd.DataFrame) -> list[str]:
    """DeepFace's seven, unless they are some of a larger space."""
    found = [column for column in table if _state_name(column) in FACES.states]
    if len(found) < len(FACES.states):
        return []
    return found + [column for column in table if _state_name(column) == "contempt"]


def _may_be_state(table: pd.DataFrame, column: str) -> bool:
    reserved = column_key(column) in _NOT_STATES or _FORECAST.fullmatch(column)
    return not reserved and _numeric(table[column])


def _numeric(cells: pd.Series) -> bool:
    """By most of its cells, so that a slip in one is reported and does not hide the column."""
    filled = {text for cell in cells.head(2000) if (text := cell_text(cell))}
    return 2 * sum(bool(_NUMERIC.fullmatch(text)) for text in filled) >= max(len(filled), 1)


def _listed(names: Sequence[str] | pd.DataFrame) -> str:
    return opening(", ".join(names), 200)
