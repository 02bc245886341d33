"""A comparison in the terminal and as Markdown."""

from __future__ import annotations

import json

from suspense.report.console import console
from suspense.report.leaderboard import tables
from suspense.report.sheets import markdown_text, one_line
from suspense.studies.compare import Comparison


def show_comparison(comparison: Comparison, full: bool = False) -> None:
    screen = console()
    screen.print(one_line(tables.method(comparison)), end="\n\n")
    sheets = [tables.board(comparison), tables.differences(comparison), tables.shapes(comparison)]
    if full:
        sheets += [tables.twists(comparison), tables.lengths(comparison)]
        sheets += [tables.measure(comparison, name) for name in comparison.measures[1:]]
    else:
        sheets.append(tables.overview(comparison))
    for sheet in filter(None, sheets):
        sheet.show(screen)
    for note in comparison.notes:
        screen.print(one_line(note))


def comparison_markdown(comparison: Comparison) -> str:
    others = (tables.differences, tables.shapes, tables.twists, tables.lengths)
    parts = [
        tables.board(comparison).markdown(level=1),
        markdown_text(tables.method(comparison)),
        "\n".join(f"- {markdown_text(note)}" for note in comparison.notes),
        *(sheet.markdown() for make in others if (sheet := make(comparison))),
        *(tables.measure(comparison, name).markdown() for name in comparison.measures[1:]),
        f"## Signature\n\n    {json.dumps(comparison.signature, sort_keys=True)}",
    ]
    return "\n\n".join(parts) + "\n"
