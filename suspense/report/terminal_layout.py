"""Pieces that the screens about one book share."""

from __future__ import annotations

from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from suspense.report.console import console, printable

# Longer lines are hard to read, however wide the terminal is.
_WIDEST = 120


def page() -> Console:
    screen = console()
    screen.width = min(screen.width, _WIDEST)
    return screen


def text(content: str, style: str = "") -> Text:
    """On one line, with nothing that a terminal would obey."""
    return Text(" ".join(printable(content).split()), style)


def clipped(content: str, width: int, style: str = "") -> Text:
    cell = text(content, style)
    cell.truncate(max(width, 4), overflow="ellipsis")
    return cell


def heading(screen: Console, title: str, aside: str = "") -> None:
    screen.print()
    screen.print(Text.assemble(text(title, "bold"), "  " if aside else "", text(aside, "dim")))


def table(*columns: str, right: Iterable[str] = ()) -> Table:
    """Without rules. `right` names the columns of figures."""
    figures = set(right)
    return Table(
        *(Column(name, justify="right" if name in figures else "left") for name in columns),
        box=None,
        pad_edge=False,
        header_style="dim",
        show_header=any(columns),
    )


def hanging(rows: Iterable[tuple[RenderableType, RenderableType]]) -> Table:
    """Labels, each beside text that wraps clear of it."""
    grid = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for row in rows:
        grid.add_row(*row)
    return grid


def percent(percentile: float) -> str:
    """For a column under "higher than", rounded as a `Rank` is."""
    return "–" if percentile != percentile else f"{min(int(percentile), 99)}%"
