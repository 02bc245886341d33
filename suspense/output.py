"""Writing output files: whole or not at all, and never over an input."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from suspense.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

StrPath = str | os.PathLike[str]


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before any slow work, outputs that cannot be written or would replace an input."""
    sources = [Path(source) for source in inputs if source is not None and Path(source).exists()]
    seen: set[Path] = set()
    for path in (Path(output) for output in outputs if output is not None):
        target = path.resolve()
        if target in seen:
            raise InputError(f"{path} is named for two outputs. Give each its own file.")
        seen.add(target)
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
        if path.exists() and any(
            path.samefile(source) or source.resolve() in target.parents for source in sources
        ):
            raise InputError(f"{path} is an input, and would be overwritten. Name another file.")


@contextmanager
def whole_file(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    partial = target.with_name(f".{secrets.token_hex(6)}.partial{target.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {path}: it is not an ordinary file.")
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with whole_file(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def csv_text(table: pd.DataFrame) -> str:
    """The table as CSV in which no cell or header can run as a spreadsheet formula."""
    return table.map(_inert).rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def write_csv(path: StrPath, table: pd.DataFrame) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the system's legacy code page.
    write_text(path, "\ufeff" + csv_text(table))


def _inert(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return cell
