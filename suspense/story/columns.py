"""Finding a table's columns by name, and reading their cells as text or numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Number
from typing import TYPE_CHECKING, Any

from suspense.errors import InputError
from suspense.story.prose import opening

if TYPE_CHECKING:
    import pandas as pd

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "."})
_TRUTHS = {"true": 1.0, "false": 0.0}
# A number, by its decimal mark. Thousands are parted by the other mark, a space or an apostrophe.
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(?:[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d*)"
        rf"(?:[{mark}]\d*)?(?:[eE][+-]?\d{{1,3}})?"
    )
    for mark, other in (".,", ",.")
}
_SPELLINGS = str.maketrans({"\u2212": "-", "\xa0": " ", "\u202f": " "})
_MOST_LISTED = 20
_EVIDENCE_ROWS = 2000


def column_key(name: object) -> str:
    """What two spellings of one column's name have in common."""
    return re.sub(r"[\s_-]+", "", str(name)).casefold()


def optional_column(columns: Iterable[str], *names: str) -> str | None:
    """The first of `names` that is a column, in any case or spacing, as the table spells it."""
    spelled = {column_key(column): column for column in columns}
    return next((spelled[key] for name in names if (key := column_key(name)) in spelled), None)


def find_column(columns: Iterable[str], *names: str, source: str = "", option: str = "") -> str:
    """As `optional_column`, but an error if there is none. `option` is how a user picks another."""
    source = source or _source(columns)
    columns = list(columns)
    if (found := optional_column(columns, *names)) is not None:
        return found
    listed = [opening(str(column), 40) for column in columns]
    close = get_close_matches(names[0], listed, n=1, cutoff=0.75)
    advice = f"Name the right one with {option}." if option else "Add it, or rename one."
    raise InputError(
        f"{source} has no column called {' or '.join(map(repr, names))}. Its columns are: "
        f"{', '.join(listed[:_MOST_LISTED])}{', …' * (len(listed) > _MOST_LISTED)}. "
        + (f"Did you mean {close[0]!r}?" if close else advice)
    )


def cell_text(cell: Any) -> str:
    """The cell as it would stand in a CSV file: 7 and 7.0 are "7", and a missing one is empty."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(int(cell) if cell.is_integer() else cell)
    return "" if cell is None or str(cell) in ("<NA>", "NaT") else str(cell)


def texts(table: pd.DataFrame, column: str) -> pd.Series:
    """The column as text, so that ids match whichever format they came in."""
    return table[find_column(table, column)].astype(object).map(cell_text)


def numbers(table: pd.DataFrame, column: str, *, required: bool = False) -> pd.Series:
    """The column as floats. Empty cells and NA are NaN, or an error if values are `required`."""
    column = find_column(table, column)
    cells = table[column].astype(object).map(_spelling)
    distinct = list(dict.fromkeys(cells))
    mark = _decimal_mark(distinct) or _usual_mark(table, distinct)
    values = {}
    for cell in distinct:
        try:
            values[cell] = _number(cell, mark, required)
        except ValueError as error:
            place = f"{table.attrs.get('unit', 'row')} {cells.index[cells.tolist().index(cell)]}"
            shown = repr(opening(str(cell), 40)) if cell != "" else "nothing"
            raise InputError(
                f"{_source(table)} has {shown} in column {column!r} at {place}, {error}"
            ) from None
    return cells.map(values.__getitem__).astype(float)


def _source(table: object) -> str:
    return getattr(table, "attrs", {}).get("name", "The table")


def _spelling(cell: Any) -> str | float:
    """Typed numbers stay as they are, since no decimal mark is in doubt for them."""
    if isinstance(cell, Number) and cell == cell:
        return float(cell)  # type: ignore[arg-type]
    return cell_text(cell).translate(_SPELLINGS)


def _marks(cell: object) -> list[str]:
    return [m for m, form in _NUMBER.items() if isinstance(cell, str) and form.fullmatch(cell)]


def _decimal_mark(cells: Iterable[object]) -> str:
    """That of most cells which can be read only one way."""
    sure = [marks[0] for cell in cells if len(marks := _marks(cell)) == 1]
    return max(".,", key=sure.count) if sure else ""


def _usual_mark(table: pd.DataFrame, cells: list[str | float]) -> str:
    """Where a column holds only the likes of 1,234, the rest of the table may settle it."""
    separator = table.attrs.get("separator", "")
    used = {mark for cell in cells if _marks(cell) for mark in ".," if mark in str(cell)}
    if not used or separator == "," or (used == {"."} and separator != ";"):
        return "."
    elsewhere = _decimal_mark(table.head(_EVIDENCE_ROWS).to_numpy(dtype=object).flat)
    return elsewhere or ("," if used == {","} and separator == ";" else "")


def _number(cell: str | float, mark: str, required: bool) -> float:
    if isinstance(cell, str):
        if cell.lower() in _MISSING and not required:
            return math.nan
        if cell.lower() in _TRUTHS:
            return _TRUTHS[cell.lower()]
        if not (marks := _marks(cell)):
            raise ValueError("where a number is needed.")
        if not mark and re.search("[.,]", cell):
            raise ValueError(
                "where the mark could part thousands or decimals. "
                "Write it with no thousands mark, or with one more decimal."
            )
        if mark and mark not in marks:
            raise ValueError(f"where other cells have {mark!r} before their decimals. Use one.")
        cell = float(re.sub(f"[^\\deE+{mark}-]", "", cell).replace(",", "."))
    if math.isinf(cell):
        raise ValueError("where a finite number is needed.")
    return cell
