"""Two drafts, compared in the terminal."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from suspense.manuscript.redraft import NO_CLEAR_CHANGE, Change, ChapterChange, Redraft
from suspense.manuscript.wording import MEASURES, counted
from suspense.report.terminal_layout import Page, hanging, table, text

_LABELS = {name: label for name, (label, _) in MEASURES.items()} | {
    "cliffhanger": "Cliffhanger",
    "reversal_peak": "Top twist",
    "plot_twist_peak": "Top twist",
}
_MARKS = {"rose": ("▲ rose", "bold yellow"), "fell": ("▼ fell", "bold blue")}


def show_diff(redraft: Redraft) -> None:
    page = Page()
    old, new = redraft.old.summary, redraft.new.summary
    page.show(
        text(
            " → ".join(dict.fromkeys([redraft.old.title, redraft.new.title])) or "Untitled", "bold"
        )
    )
    page.show(f"{_sizes(old['words'], new['words'])}. Chapters: {_tally(redraft)}.")
    changed = [
        chapter
        for chapter in redraft.chapters
        if chapter.status != "unchanged"
        or chapter.moved
        or any(c.clear for c in chapter.changes.values())
    ]
    for chapter in changed:
        name = f"Old {chapter.places[0]}" if chapter.new is None else chapter.places[1]
        page.heading(name, _history(chapter))
        page.show(_figures(chapter), indent=2)
        page.show(hanging(_quotations(chapter)), indent=2)
    if changed:
        page.heading("The whole story")
        page.show(_rows([(name, change, "") for name, change in redraft.changes.items()]), indent=2)
    page.show("")
    if not changed:
        page.show("The drafts have the same text.")
        return
    explained = (
        f"Figures are in bits. “{NO_CLEAR_CHANGE.capitalize()}” is within what shifting the scene "
        "boundaries alone does to a figure, 19 times in 20."
    )
    page.show(text(" ".join(redraft.notes) or explained, "dim"))


def _sizes(old: int | None, new: int | None) -> str:
    if old is None or new is None or old == new:
        return counted(old or new or 0, "word")
    return f"{old:,} → {new:,} words"


def _tally(redraft: Redraft) -> str:
    counts = Counter(
        "moved" if chapter.moved and chapter.status == "unchanged" else chapter.status
        for chapter in redraft.chapters
    )
    return ", ".join(f"{count} {status}" for status, count in counts.most_common())


def _history(chapter: ChapterChange) -> str:
    old, new = chapter.places
    facts = {
        "split": [f"split from {old}"],
        "merged": [f"merged into {new}"],
        "unchanged": ["same text"],
    }.get(chapter.status, [chapter.status])
    if chapter.moved:
        facts.append(f"moved from position {(chapter.old or 0) + 1} to {(chapter.new or 0) + 1}")
    elif None not in (chapter.old, chapter.new) and old != new:
        facts.append(f"was {old}")
    return ", ".join([*facts, _sizes(*chapter.words)])


def _figures(chapter: ChapterChange) -> RenderableType:
    changes = chapter.changes
    if all(change.verdict == NO_CLEAR_CHANGE for change in changes.values()):
        return Text("No clear change in suspense, cliffhanger or top twist.")
    verdicts = list(dict.fromkeys(filter(None, chapter.verdicts)))
    # A verdict can cross a line by chance, so it is shown to move only with a clear change.
    closing = " → ".join(verdicts if changes["cliffhanger"].clear else verdicts[-1:])
    return _rows(
        [(name, c, closing if name == "cliffhanger" else "") for name, c in changes.items()]
    )


def _rows(changes: list[tuple[str, Change, str]]) -> RenderableType:
    rows = table(4)
    for name, change, remark in changes:
        values = [value for value in (change.old, change.new) if not math.isnan(value)]
        places = 2 if name in ("suspense", "cliffhanger") else 3
        mark = _MARKS.get(change.verdict or "", (change.verdict or "", "dim"))
        figures = " → ".join(f"{value:.{places}f}" for value in values)
        rows.add_row(_LABELS[name], figures or "–", Text(*mark), remark)
    return rows


def _quotations(chapter: ChapterChange) -> Iterator[tuple[Text, Text]]:
    """The passages behind a clear change, or what an added or removed chapter opens with."""
    quoted: dict[str, str] = {}
    clear = {name for name, change in chapter.changes.items() if change.clear}
    if None in (chapter.old, chapter.new):
        quoted = {"Opens": "".join(chapter.edits)}
    elif "cliffhanger" in clear and chapter.endings[0] != chapter.endings[1]:
        quoted = dict(zip(("Ended", "Ends"), chapter.endings, strict=True))
    elif clear or chapter.changes["suspense"].verdict is None:
        quoted = dict(zip(("Cut", "New"), chapter.edits, strict=True))
    for label, quotation in quoted.items():
        if quotation:
            yield Text(label, "dim"), text(quotation, "italic")
