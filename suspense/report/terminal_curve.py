"""The suspense curve, drawn in characters."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from rich.text import Text

from suspense.arrays import FloatArray
from suspense.manuscript.findings import Findings
from suspense.measures.smoothing import rolling_mean, smoothing_width

_BLOCKS = " ▁▂▃▄▅▆▇█"
_ROWS = 6
_MARGIN = 8  # for the axis's labels
_WIDEST_SCENE = 6  # columns
# The axis spans at least these percentiles of the reference's scenes, so a calm story looks calm.
_SPAN = 10, 95
_TENSE = 75


def block(share: float) -> str:
    """A bar of one character, which is never blank."""
    return _BLOCKS[1 + min(int(max(share, 0) * 8), 7)]


def suspense_curve(findings: Findings, width: int, twists: int) -> list[Text]:
    """The curve's rows, then the chapters' numbers and the first so many twists under them."""
    analysis, norms = findings.analysis, findings.norms
    values = analysis.scenes["suspense"].to_numpy(float)
    count, room = len(values), max(width - _MARGIN, 10)
    columns = room if count > room else count * min(room // count, _WIDEST_SCENE)
    heights = _resampled(rolling_mean(values, smoothing_width(count)), columns)
    low, high, usual, tense = heights.min(), heights.max(), np.nan, np.inf
    if norms:
        least, most, usual, tense = (
            norms.value_at("scenes", "suspense", each) for each in (*_SPAN, 50, _TENSE)
        )
        low, high = min(low, least), max(high, most)
    span = max(high - low, 0.1)
    eighths = 1 + np.round((heights - low) / span * (8 * _ROWS - 1)).astype(int)
    usual_row = min(int((usual - low) / span * _ROWS), _ROWS - 1) if norms else None
    labels = {0: f"{low:.1f}", _ROWS - 1: f"{low + span:.1f}", usual_row: "usual"}
    lines = []
    for row in reversed(range(_ROWS)):
        line = Text.assemble((f"{labels.get(row, ''):>{_MARGIN - 2}} ┤", "dim"))
        for height, filled in zip(heights, np.clip(eighths - 8 * row, 0, 8), strict=True):
            if filled:
                line.append(_BLOCKS[filled], "yellow" if height >= tense else "blue")
            else:
                line.append("┄" if row == usual_row else " ", "dim")
        lines.append(line)

    def axis(label: str, marks: Iterable[tuple[float, str]], style: str) -> Text:
        placed = _placed(((int(at * columns / count), mark) for at, mark in marks), room)
        return Text.assemble((f"{label:>{_MARGIN - 2}}  ", "dim"), (placed, style))

    if len(analysis.chapters) > 1:
        step = _tick_step(len(analysis.chapters), columns)
        starts = enumerate(analysis.chapters["first_scene"], 1)
        ticks = [(at, str(number)) for number, at in starts if number == 1 or number % step == 0]
        lines.append(axis("ch.", ticks, "dim"))
    if found := findings.twists[:twists]:
        marks = [(twist.scene + 0.5, f"▲{number}") for number, twist in enumerate(found, 1)]
        lines.append(axis("twists", marks, "bold magenta"))
    return lines


def _resampled(values: FloatArray, columns: int) -> FloatArray:
    starts = np.arange(columns) * len(values) // columns
    if columns >= len(values):
        return values[starts]
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))


def _tick_step(chapters: int, columns: int) -> int:
    least = chapters * (len(str(chapters)) + 2) / columns
    return next(
        step * 10**power for power in range(9) for step in (1, 2, 5) if step * 10**power >= least
    )


def _placed(marks: Iterable[tuple[int, str]], width: int) -> str:
    """Each mark at its column, or just past a neighbour that is in its way."""
    line = ""
    for column, mark in sorted(marks):
        start = max(min(column, width - len(mark)), len(line) + bool(line))
        if start + len(mark) <= width and start - column <= 3:
            line = line.ljust(start) + mark
    return line
