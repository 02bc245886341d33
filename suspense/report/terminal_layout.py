"""Pieces that the screens about one book share."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from suspense.norms import VERDICTS
from suspense.report.console import console, printable

# Longer lines are hard to read, however wide the terminal is.
_WIDEST = 120
VERDICT_STYLES = dict(zip(VERDICTS, ("blue", "blue", "", "yellow", "bold yellow"), strict=True))


class Page:
    def __init__(self) -> None:
        self._screen = console()
        self.width = min(self._screen.width, _WIDEST)

    def show(self, content: RenderableType, indent: int = 0) -> None:
        """Without the spaces that pad a table's lines, which wrap when a window is narrowed."""
        options = self._screen.options.update_width(self.width - indent)
        for pieces in self._screen.render_lines(content, options, pad=False):
            styled = ((printable(each.text), each.style or "") for each in pieces)
            line = Text.assemble(" " * indent, *styled)
            line.rstrip()
            self._screen.print(line, soft_wrap=True)

    def heading(self, title: str, aside: str = "") -> None:
        self.show("")
        self.show(Text.assemble(text(title, "bold"), "  ", text(aside, "dim")))


def text(content: str, style: str = "") -> Text:
    """As one paragraph, with nothing that a terminal would obey."""
    return Text(" ".join(printable(content).split()), style)


def clipped(content: str, width: int, style: str = "") -> Text:
    cell = text(content, style)
    cell.truncate(max(width, 4), overflow="ellipsis")
    return cell


def table(columns: int, right: Container[int] = ()) -> Table:
    """Without rules or a header. `right` holds the columns of figures."""
    return Table.grid(
        *(Column(justify="right" if at in right else "left") for at in range(columns)),
        padding=(0, 2),
    )


def hanging(rows: Iterable[tuple[RenderableType, RenderableType]]) -> Table:
    """Labels, each beside text that wraps clear of it."""
    grid = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for row in rows:
        grid.add_row(*row)
    return grid


def percent(percentile: float) -> str:
    """For a column of percentiles, rounded as a `Rank` is."""
    return "–" if math.isnan(percentile) else f"{min(int(percentile), 99)}%"
