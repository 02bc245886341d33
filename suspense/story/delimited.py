"""CSV and TSV as spreadsheets save them: the separator, the header and the rows under it."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from suspense.story.files import MAX_BYTES, UnreadableError

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_TOTAL = re.compile(r"(?:grand )?totals?:?", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d]")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 2000, 1_000_000
_MOST_TITLE_ROWS = 8


class Record(NamedTuple):
    line: int
    cells: list[str]


class _Dialect(NamedTuple):
    separator: str
    quoted: bool = True


# Programs that write TSV often leave quotation marks as they stand.
_DIALECTS = [*map(_Dialect, "\t,;|"), _Dialect("\t", quoted=False)]


def split_records(lines: Iterator[str]) -> tuple[str, Iterator[Record]]:
    """The separator, and the rows that hold anything, from the header on."""
    csv.field_size_limit(MAX_BYTES)
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if len(sample) >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and len(sample) > 3):
            break
    if sample and (declared := _SEPARATOR_LINE.fullmatch(sample[0])):
        sample[0], dialect = "\n", _Dialect(declared[1])
    else:
        dialect = _dialect(sample)
    titles = _title_rows(_sampled(sample, dialect))
    records = islice(_records(chain(sample, lines), dialect), titles, None)
    return dialect.separator, _without_total(records)


def _without_total(records: Iterator[Record]) -> Iterator[Record]:
    """A spreadsheet's last row may only add up the others."""
    held = None
    for record in records:
        if held:
            yield held
        label, *sums = record.cells
        adds = _TOTAL.fullmatch(label) and sums and not any(map(_LETTER.search, sums))
        held = record if adds else None
        if not held:
            yield record


def _records(lines: Iterable[str], dialect: _Dialect) -> Iterator[Record]:
    reader = csv.reader(
        # Spaces after a closing quotation mark would be an error to the strict reader.
        (line.rstrip() + "\n" if line.rstrip(" \r\n").endswith('"') else line for line in lines),
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            cells = [cell.strip("\0").strip() for cell in row]
            if any(cells):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError(
            f"has a quotation mark out of place, or never closed, in the row at line {line}. "
            'Put the whole cell in quotation marks, and write any inside it twice ("").'
        ) from error


def _sampled(sample: list[str], dialect: _Dialect) -> list[Record]:
    records: list[Record] = []
    with suppress(UnreadableError):  # the sample may end inside a cell
        for record in _records(sample, dialect):
            records.append(record)
    return records


def _dialect(sample: list[str]) -> _Dialect:
    """The one under which most lines fall into rows as wide as the header."""
    scores = {}
    for dialect in _DIALECTS:
        records = _sampled(sample, dialect)
        records = records[_title_rows(records) :]
        if records and (width := len(records[0].cells)) > 1:
            fits = [record.line for record in records if len(record.cells) == width]
            whole = len(fits) == len(records)
            scores[dialect] = (whole, fits[-1], dialect.separator == "\t", width, dialect.quoted)
    if not scores:
        return _Dialect(",")
    best, *tied = (dialect for dialect in scores if scores[dialect] == max(scores.values()))
    if tied:
        raise UnreadableError(
            f"could be separated by {best.separator!r} or by {tied[0].separator!r}. "
            f"Add a first line that says which, such as sep={tied[0].separator}"
        )
    return best


def _title_rows(records: list[Record]) -> int:
    """How many rows above the header hold only a title or a comment."""
    for count, record in enumerate(records[:_MOST_TITLE_ROWS]):
        if any(record.cells[1:]) and not record.cells[0].startswith("# "):
            below = Counter(len(record.cells) for record in records[count:])
            usual = 10 * below[len(record.cells)] >= 9 * below.total() > 9
            # One word is rather the header of a single column, whose cells hold commas.
            return count if usual and " " in " ".join(r.cells[0] for r in records[:count]) else 0
    return 0
