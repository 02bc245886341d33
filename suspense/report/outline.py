"""A story's outline in the terminal."""

from __future__ import annotations

from typing import Any

from rich.table import Table
from rich.text import Text

from suspense.manuscript.wording import counted
from suspense.report.console import console, printable

_FLAGS = {
    "looping": "The text repeats itself, as generated text does when it loops.",
    "truncated": "The text stops mid-sentence.",
}
_LONG_FOR_ONE_CHAPTER = 15_000  # words


def show_outline(outline: dict[str, Any]) -> None:
    screen, chapters = console(), outline["chapters"]
    counts = (
        counted(outline["words"], "word"),
        counted(len(chapters), "chapter"),
        counted(outline["scenes"], "scene"),
    )
    screen.print(Text(printable(outline["title"]) or "Untitled", "bold"))
    screen.print(", ".join(counts), end="\n\n")
    screen.print(_chapters(chapters, screen.width))
    screen.print()
    screen.print(
        _left_out(outline["left_out"], screen.width)
        if outline["left_out"]
        else "Nothing was left out."
    )
    screen.print(f"The story ends: {printable(chapters[-1]['ending'])}")
    for note in _notes(outline):
        screen.print(Text(note, "yellow"))


def _cell(text: str, width: int, style: str = "") -> Text:
    cell = Text(printable(text), style)
    cell.truncate(max(width, 8), overflow="ellipsis")
    return cell


def _chapters(chapters: list[dict[str, Any]], width: int) -> Table:
    titles = [chapter["title"] or "(no heading)" for chapter in chapters]
    longest = max(map(len, [*titles, "Chapter", *(chapter["part"] for chapter in chapters)]))
    room = width - 28  # beside the columns of figures
    title_width = min(longest, room * 3 // 5)
    table = Table(box=None, pad_edge=False)
    for name in ("#", "Chapter", "Words", "Scenes", "Opens"):
        table.add_column(
            name, justify="left" if name in ("Chapter", "Opens") else "right", no_wrap=True
        )
    part = ""
    for number, (chapter, title) in enumerate(zip(chapters, titles, strict=True), 1):
        if chapter["part"] not in (part, ""):
            table.add_row("", _cell(chapter["part"], title_width, "bold"))
        part = chapter["part"]
        figures = (f"{chapter['words']:,}", f"{chapter['scenes']:,}")
        opens = _cell(chapter["opening"], room - title_width, "dim")
        table.add_row(str(number), _cell(title, title_width), *figures, opens)
    return table


def _left_out(pieces: list[dict[str, Any]], width: int) -> Table:
    table = Table("Left out", "Words", "Opens", box=None, pad_edge=False)
    table.columns[1].justify = "right"
    room = width - max(8, *(len(piece["kind"]) for piece in pieces)) - 13
    for piece in pieces:
        table.add_row(piece["kind"], f"{piece['words']:,}", _cell(piece["opening"], room, "dim"))
    return table


def _notes(outline: dict[str, Any]) -> list[str]:
    notes = [_FLAGS[flag] for flag in outline["flags"]]
    if scraps := sum(chapter["scraps"] for chapter in outline["chapters"]):
        notes.append(f"Too short to be ranked as an ending or a twist: {counted(scraps, 'scene')}.")
    if len(outline["chapters"]) == 1 and outline["words"] > _LONG_FOR_ONE_CHAPTER:
        notes.append(
            "No chapters were found. If it has some, give their headings with --chapter-pattern."
        )
    return notes
