"""The input's other columns, whose types are known only once every row has been seen."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from suspense.story.columns import cell_text, column_key

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")
_UNFIT = (pa.ArrowException, OverflowError, TypeError, ValueError)


def encodable(text: str) -> str:
    """JSON and file names can hold half of a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def typed(cell: str, separator: str) -> str | float | None:
    """A CSV cell as a number, where that gives the same text back: not 007 or 3.10."""
    if _INTEGER.fullmatch(cell):
        return int(cell)
    thousands = separator == ";" and cell[-4:-3] == "."  # as 1.234 may be, where 1,5 is a number
    if _DECIMAL.fullmatch(cell) and repr(float(cell)) == cell and not thousands:
        return float(cell)
    return cell or None


def carried_table(rows: Sequence[Mapping[str, Any]]) -> dict[str, pa.Array]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {encodable(name): _array([row.get(name) for row in rows]) for name in names}


def common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    """The type that holds both, which at worst is text."""
    try:
        schemas = [pa.schema([("", kind)]) for kind in (first, second)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except _UNFIT:
        return pa.string()


def as_type(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | pa.Array:
    if kind == pa.string() and column.type != kind:
        return _as_text(column.to_pylist())
    return column.cast(kind, safe=False)


def free_names(carried: Iterable[str], ours: Iterable[str]) -> dict[str, str]:
    """Each carried column's name beside ours. Columns are looked up in any case, so case counts."""
    carried, ours = list(carried), {column_key(name) for name in ours}
    taken = ours | {column_key(name) for name in carried}
    names = {}
    for name in carried:
        names[name] = name
        while column_key(name) in ours and column_key(names[name]) in taken:
            names[name] = f"input_{names[name]}"
        taken.add(column_key(names[name]))
    return names


def _array(cells: list[Any]) -> pa.Array:
    try:
        array = pa.array(cells, from_pandas=True)
    except _UNFIT:
        return _as_text(cells)
    # Objects vary in their keys from row to row, and Parquet cannot hold an empty one.
    return _as_text(cells) if "struct<" in str(array.type) else array


def _as_text(cells: list[Any]) -> pa.Array:
    def text(cell: Any) -> str | None:
        if isinstance(cell, list | dict):
            return encodable(json.dumps(cell, ensure_ascii=False, default=str))
        return encodable(cell) if isinstance(cell, str) else cell_text(cell) or None

    return pa.array([text(cell) for cell in cells], pa.string())
