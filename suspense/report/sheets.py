"""Tables of ready-made cells, so that the terminal, Markdown and a page all say the same."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from suspense.report.console import printable

if TYPE_CHECKING:
    from rich.console import Console

NOTHING = "–"
_MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_WIDEST_LABEL = 32


@dataclass(frozen=True)
class Sheet:
    """The first `labels` columns are words that name a row. The rest are figures."""

    title: str
    columns: dict[str, list[str]]
    caption: str = ""
    labels: int = 1

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.columns.values(), strict=True))

    def show(self, screen: Console) -> None:
        """Print it. No figure is ever cut: what does not fit goes on in a table below."""
        from rich.table import Table
        from rich.text import Text

        screen.print(Text(one_line(self.title), "bold"))
        gap = min((2, 1), key=lambda gap: len(list(self._parts(screen.width, gap))))
        for part in self._parts(screen.width, gap):
            table = Table(box=None, padding=(0, gap, 0, 0), pad_edge=False, header_style="dim")
            for place, (name, width) in enumerate(part.items()):
                side = "left" if place < self.labels else "right"
                table.add_column(printable(name), justify=side, width=width, overflow="fold")  # type: ignore[arg-type]
            for row in zip(*(self.columns[name] for name in part), strict=True):
                table.add_row(*map(one_line, row))
            screen.print(table)
        if self.caption:
            screen.print(Text(one_line(self.caption), "dim"))
        screen.print()

    def markdown(self, level: int = 2) -> str:
        sides = [":--" if place < self.labels else "--:" for place in range(len(self.columns))]
        head, *body = ([*map(markdown_text, row)] for row in (tuple(self.columns), *self.rows))
        table = "\n".join(f"| {' | '.join(row)} |" for row in (head, sides, *body))
        parts = (f"{'#' * level} {markdown_text(self.title)}", table, markdown_text(self.caption))
        return "\n\n".join(filter(None, parts))

    def _parts(self, room: int, gap: int) -> Iterator[dict[str, int]]:
        from rich.cells import cell_len

        widths = [
            (name, max(map(cell_len, [*printable(name).split("\n"), *map(one_line, cells)])))
            for name, cells in self.columns.items()
        ]
        most = min(_WIDEST_LABEL, max(room // 3, 8))
        labels = {name: min(width, most) for name, width in widths[: self.labels]}
        part = dict(labels)
        for name, width in widths[self.labels :]:
            if len(part) > len(labels) and sum(part.values()) + gap * len(part) + width > room:
                yield part
                part = dict(labels)
            part[name] = width
        yield part


def one_line(text: str) -> str:
    return re.sub(r"[\n\t]", " ", printable(text))


def markdown_text(text: str) -> str:
    return _MARKDOWN_MARKS.sub(lambda mark: "\\" + mark[0], one_line(text))


def figures(values: Iterable[float], form: str) -> list[str]:
    return [NOTHING if math.isnan(value) else format(value, form) for value in values]


def p_values(values: Iterable[float]) -> list[str]:
    return ["<0.001" if p < 0.001 else figures([p], ".3f")[0] for p in values]


def ranges(
    values: Sequence[float], lows: Sequence[float], highs: Sequence[float], form: str
) -> list[str]:
    """`1.20 [1.10, 1.40]`."""
    return [
        value if NOTHING in (value, low) else f"{value} [{low}, {high}]"
        for value, low, high in zip(*(figures(x, form) for x in (values, lows, highs)), strict=True)
    ]
