"""Tables: CSV, TSV, JSON Lines (gzipped or not), a JSON list of objects, and Parquet.

Cells of CSV and TSV stay text, so that 007, NA and 1917 are ids and titles until `numbers` is asked
for. JSON and Parquet keep their own types.
"""

from __future__ import annotations

import gzip
import io
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

from suspense.story.columns import (
    cell_text,
    column_key,
    find_column,
    numbers,
    optional_column,
    texts,
)
from suspense.story.delimited import Record, split_records
from suspense.story.files import (
    MAX_BYTES,
    UnreadableError,
    check_size,
    encoding_of,
    naming,
    opening_errors,
    read_bytes,
)

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Row",
    "cell_text",
    "find_column",
    "is_table",
    "numbers",
    "optional_column",
    "read_rows",
    "read_table",
    "texts",
]

MAX_LINE_CHARACTERS = 100_000_000
_JSON = (".jsonl", ".ndjson", ".json")
_SUFFIXES = (".csv", ".tsv", ".parquet", *_JSON)
_STEP = 1_000_000  # bytes
_PARQUET_ROWS = 64  # at a time, since each may hold a novel


class Row(dict[str, Any]):
    """Cells by column. `number` is the row's first line or, in Parquet and JSON, its count."""

    number = 0
    unit = "line"
    separator = ""
    problem = ""  # why it could not be read, worded to follow the file's name

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number}"


def is_table(path: str | os.PathLike[str]) -> bool:
    """Whether the name is that of a table, and not of one story."""
    return os.fspath(path).lower().removesuffix(".gz").endswith(_SUFFIXES)


def read_table(path: str | os.PathLike[str]) -> pd.DataFrame:
    """The whole table, indexed by each row's `number` so that messages can name it."""
    import pandas as pd

    columns: dict[str, list[Any]] = {}
    index: list[int] = []
    for row in _read(Path(path), lenient=False, whole=True):
        if row.keys() != columns.keys():
            columns |= {name: [None] * len(index) for name in row if name not in columns}
        for name, cells in columns.items():
            cells.append(row.get(name))
        index.append(row.number)
    table = pd.DataFrame(columns, index=index, dtype=object)
    table.attrs = {"name": _name(Path(path)), "unit": row.unit, "separator": row.separator}
    return table


def read_rows(path: str | os.PathLike[str], *, lenient: bool = False) -> Iterator[Row]:
    """One row at a time, in flat memory, from a table of any size.

    If `lenient`, a ragged row or a bad line of JSON comes as an empty row with a `problem`.
    """
    return _read(Path(path), lenient, whole=False)


def _name(path: Path) -> str:
    return "Standard input" if str(path) == "-" else path.name


def _read(path: Path, lenient: bool, whole: bool) -> Iterator[Row]:
    with naming(_name(path)), _opened(path, whole) as file:
        empty = True
        for row in _rows(file, path.name.lower().removesuffix(".gz"), whole):
            if row.problem and not lenient:
                raise UnreadableError(row.problem)
            if row.problem or any(cell_text(cell) for cell in row.values()):
                empty = False
                yield row
        if empty:
            raise UnreadableError("has no rows. A table needs a header and a row under it.")


@contextmanager
def _opened(path: Path, whole: bool) -> Iterator[IO[bytes]]:
    with opening_errors(), ExitStack() as stack:
        # A pipe can be read only once.
        file: IO[bytes] = path.open("rb") if path.is_file() else io.BytesIO(read_bytes(path))
        stack.enter_context(file)
        if whole:
            check_size(file.seek(0, os.SEEK_END))
        try:
            if _start(file).startswith(b"\x1f\x8b"):
                file = cast("IO[bytes]", stack.enter_context(gzip.GzipFile(fileobj=file)))
                if whole:
                    check_size(file.seek(MAX_BYTES + 1), "unpacks to a size")
            yield file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UnreadableError("is damaged: it cannot be unpacked to its end.") from error


def _start(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    return start


def _rows(file: IO[bytes], name: str, whole: bool) -> Iterator[Row]:
    start = _start(file)
    if start == b"PAR1" or name.endswith(".parquet"):
        return _objects(_parquet(file, whole), "row")
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        raise UnreadableError("is a workbook or an archive. Save its table as CSV.")
    lines, above = _lines(file), []
    for line in lines:
        above.append(line)
        if line.strip():
            break
    opening, lines = "".join(above).lstrip(), chain(above, lines)
    if opening.startswith("[") and name.endswith(_JSON):
        return _objects(_json_list(lines), "row")
    if opening.startswith("{") or name.endswith(_JSON):
        return _objects(_json_lines(lines), "line")
    return _delimited(*split_records(lines))


def _lines(file: IO[bytes]) -> Iterator[str]:
    """The encoding shows in the first stretch that is not plain ASCII, however late that comes."""
    while (sample := file.read(_STEP) + file.readline(_STEP)).isascii() and b"\0" not in sample:
        if not sample:
            break
    file.seek(0)
    text = io.TextIOWrapper(file, encoding_of(sample) if sample else "utf-8", errors="replace")
    while line := text.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise UnreadableError(f"has a line over the limit of {len(line):,} characters.")
        yield line.removeprefix("\ufeff")


def _delimited(separator: str, records: Iterator[Record]) -> Iterator[Row]:
    header = next(records, Record(0, [])).cells
    while header and not header[-1]:
        header.pop()
    names = [" ".join(name.split()) or f"column {at}" for at, name in enumerate(header, 1)]
    _refuse_twins(names)
    width = len(names)
    for line, cells in records:
        if cells[:width] == header:  # files joined end to end repeat it
            continue
        fits = len(cells) >= width and not any(cells[width:])
        row = Row(zip(names, cells, strict=False) if fits else ())
        row.number, row.separator = line, separator
        if not fits:
            row.problem = f"has {len(cells)} cells at line {line}, under a header of {width}. " + (
                f"Put quotation marks around any cell that holds {separator!r}."
                if len(cells) > width
                else "Complete the row, or put quotation marks around a cell of several lines."
            )
        yield row


def _refuse_twins(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if column_key(name) in seen:
            raise UnreadableError(
                f"has two columns called {name[:40]!r}. Rename one, or add a header if it has none."
            )
        seen.add(column_key(name))


def _objects(found: Iterable[tuple[int, object]], unit: str) -> Iterator[Row]:
    """Rows in which each column is spelled as it first was."""
    spelled: dict[str, str] = {}
    names: dict[tuple[str, ...], list[str]] = {}
    for number, value in found:
        row = Row()
        row.number, row.unit = number, unit
        if isinstance(value, dict):
            if (keys := tuple(value)) not in names:
                _refuse_twins(keys)
                names = {keys: [spelled.setdefault(column_key(k), k.strip()) for k in keys]}
            row.update(zip(names[keys], value.values(), strict=True))
        else:
            cause = f" ({value.msg})" if isinstance(value, json.JSONDecodeError) else ""
            row.problem = f'has no whole JSON object, such as {{"id": 1}}, at {row.place}{cause}.'
        yield row


def _parsed(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        return error


def _json_lines(lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    return ((at, _parsed(line)) for at, line in enumerate(lines, 1) if line.strip())


def _json_list(lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    text = io.StringIO()
    for line in lines:
        check_size(text.tell() + text.write(line))
    found = _parsed(text.getvalue())
    if not isinstance(found, list):
        raise UnreadableError(f"is not a whole JSON list: {found}.")
    return enumerate(found, 1)


def _parquet(file: IO[bytes], whole: bool) -> Iterator[tuple[int, object]]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(file, buffer_size=_STEP, pre_buffer=False)
        if whole:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            check_size(sum(group.total_byte_size for group in groups), "unpacks to a size")
        _refuse_twins(table.schema_arrow.names)
        batches = table.iter_batches(65_536 if whole else _PARQUET_ROWS, use_threads=False)
        yield from enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UnreadableError("is damaged: it cannot be read as Parquet.") from error
