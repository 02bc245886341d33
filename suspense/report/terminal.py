"""A story's analysis and findings as one screen."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from suspense.analysis import Analysis
from suspense.manuscript.findings import Findings, book_measures
from suspense.manuscript.moments import Moment, Section
from suspense.manuscript.view import chapter_names
from suspense.manuscript.wording import MEASURES, counted, reader_name
from suspense.report.terminal_curve import block, suspense_curve
from suspense.report.terminal_layout import (
    VERDICT_STYLES,
    Page,
    clipped,
    hanging,
    percent,
    table,
    text,
)
from suspense.story.prose import ending, opening

_TWISTS = 3
_MOST_ROWS = 20  # of chapters; more than this go in a grid
_LEAST_QUOTATION = 20  # columns
_IN_BRIEF = {
    "strongest_endings": "Best hook",
    "weakest_endings": "Weakest",
    "slack": "Slackest",
    "climax": "Climax",
    "ending": "Ending",
}
# Notes on values that this screen does not show.
_ROUTINE = re.compile(
    r"first scene follows|chapters with fewer|'s rise|dynamics|has no (?:CV|trend)|shortest path"
)


def show_findings(findings: Findings, *, full: bool = False) -> None:
    """`full` lists every chapter, finding and note."""
    page, analysis = Page(), findings.analysis
    page.show(text(analysis.title or "Untitled", "bold"))
    page.show(_size(analysis))
    if analysis.flags:
        page.show(text(f"Flagged as {' and '.join(analysis.flags)}: see the notes.", "bold red"))
    if len(analysis.scenes) > 1:
        page.heading("Suspense", "how open it is what comes next, in bits")
        for line in suspense_curve(findings, page.width, len(findings.twists) if full else _TWISTS):
            page.show(line)
    if len(analysis.chapters) > 1:
        _show_chapters(page, findings, full)
    if full:
        for section in findings.sections.values():
            _show_section(page, section)
    else:
        _show_section(page, findings.sections["twists"], _TWISTS)
        _show_in_brief(page, findings)
    _show_figures(page, findings)
    page.show("")
    page.show(
        hanging((Text(label, "dim"), text(line, "dim")) for label, line in _footer(findings, full))
    )


def _size(analysis: Analysis) -> str:
    counts = (
        counted(n, noun)
        for noun in ("word", "chapter", "scene")
        if (n := analysis.summary[f"{noun}s"])
    )
    return ", ".join(counts)


def _show_chapters(page: Page, findings: Findings, full: bool) -> None:
    aside = "suspense at each one's close, in bits"
    if findings.norms:
        aside = f"each is higher than this share of {findings.norms.genre} chapter endings"
    page.heading("Cliffhangers", aside)
    if full or len(findings.analysis.chapters) <= _MOST_ROWS:
        page.show(_chapter_table(findings, page.width))
    else:
        for line in _chapter_grid(findings, page.width):
            page.show(line)


def _scores(findings: Findings) -> list[Text]:
    """A bar and a figure for each chapter's ending."""
    chapters = findings.analysis.chapters
    low, high = chapters["cliffhanger"].min(), chapters["cliffhanger"].max()
    cells = []
    for value, percentile, verdict in chapters[
        ["cliffhanger", "cliffhanger_percentile", "verdict"]
    ].to_numpy():
        if math.isnan(value):
            cells.append(Text("    –", "dim"))
        elif findings.norms:
            cells.append(
                Text(
                    f"{block(percentile / 100)} {percent(percentile):>3}",
                    VERDICT_STYLES.get(verdict, ""),
                )
            )
        else:
            cells.append(Text(f"{block((value - low) / (high - low or 1))} {value:.2f}"))
    return cells


def _chapter_table(findings: Findings, width: int) -> RenderableType:
    chapters = findings.analysis.chapters
    names = [
        title or name
        for title, name in zip(
            chapters["title"].fillna(""), chapter_names(findings.analysis), strict=True
        )
    ]
    closes = {each.chapter: each for each in findings.endings}
    verdicts = [
        (closes[at].verdict or "") if at in closes else "too short" for at in chapters.index
    ]
    verdict_width = max(map(len, verdicts))
    room = width - len(str(len(names))) - verdict_width - 14
    name_width = min(max(text(name).cell_len for name in names), room)
    if any(each.quotation for each in findings.endings) and room >= 55:
        name_width = min(name_width, room * 3 // 5)
    left = room - name_width - 2
    rows = table(5 if left >= _LEAST_QUOTATION else 4, right={0})
    for at, (name, score, verdict) in enumerate(
        zip(names, _scores(findings), verdicts, strict=True)
    ):
        cells = [
            Text(str(at + 1), "dim"),
            clipped(name, name_width),
            score,
            Text(verdict, score.style),
        ]
        if left >= _LEAST_QUOTATION:
            last_words = ending(closes[at].quotation, left - 1) if at in closes else ""
            cells.append(clipped(last_words, left, "dim italic"))
        rows.add_row(*cells)
    return rows


def _chapter_grid(findings: Findings, width: int) -> Iterator[Text]:
    """Rows of five or ten chapters, each row led by the numbers that it holds."""
    scores = _scores(findings)
    digits = len(str(len(scores)))
    cell = max(score.cell_len for score in scores) + 2
    across = 10 if 2 * digits + 1 + 10 * cell <= width else 5
    for first in range(0, len(scores), across):
        row = scores[first : first + across]
        numbers = f"{first + 1}–{first + len(row)}" if len(row) > 1 else str(first + 1)
        yield Text("  ").join([Text(numbers.rjust(2 * digits + 1), "dim"), *row])


def _show_section(page: Page, section: Section, most: int | None = None) -> None:
    page.heading(section.heading)
    style = "bold magenta" if section.key == "twists" else "dim"
    page.show(
        hanging(
            (Text(str(number), style), _moment(moment))
            for number, moment in enumerate(section.moments[:most], 1)
        )
    )
    if section.note:
        page.show(text(section.note, "dim" if section.moments else ""))


def _moment(moment: Moment, quotation: str | None = None) -> RenderableType:
    claim = Text.assemble(text(_closed(moment.place), "cyan"), " ", text(moment.claim))
    if not moment.quotation:
        return claim
    return Group(claim, text(quotation or moment.quotation, "dim italic"))


def _closed(place: str) -> str:
    return place if place.endswith((".", "?", "!", "…")) else f"{place}."


def _show_in_brief(page: Page, findings: Findings) -> None:
    """The first of each other kind of finding, with one line of its quotation."""
    room = page.width - max(map(len, _IN_BRIEF.values())) - 3
    in_a_grid = len(findings.analysis.chapters) > _MOST_ROWS
    rows = []
    for key, label in _IN_BRIEF.items():
        if in_a_grid or not key.endswith("_endings"):
            shorten = opening if key == "slack" else ending
            rows += [
                (Text(label, "bold"), _moment(first, shorten(first.quotation, room)))
                for first in findings.sections[key].moments[:1]
            ]
    if rows:
        page.show("")
        page.show(hanging(rows))


def _show_figures(page: Page, findings: Findings) -> None:
    page.heading("The whole story")
    values = book_measures(findings.analysis)
    rows = [
        (
            label,
            _figure(values[measure][0]) if measure in values else "–",
            str(findings.ranks.get(measure, "")),
            meaning,
        )
        for measure, (label, meaning) in MEASURES.items()
        if measure in findings.analysis.summary or findings.analysis.path
    ]
    widths = [max(len(row[column]) for row in rows) for column in range(4)]
    shown = [column for column in range(4) if widths[column]]
    if sum(widths) + 2 * (len(shown) - 1) > page.width:
        shown.pop()
    figures = table(len(shown), right={1})
    for row in rows:
        figures.add_row(*(text(row[column], "dim" if column == 3 else "") for column in shown))
    page.show(figures)


def _figure(value: float) -> str:
    return f"{value:.3f}"


def _footer(findings: Findings, full: bool) -> Iterator[tuple[str, str]]:
    analysis, norms = findings.analysis, findings.norms
    notes = [
        note for note in (*analysis.notes, *findings.notes) if full or not _ROUTINE.search(note)
    ]
    if notes:
        yield "Notes", " ".join(notes)
    if analysis.summary["words"]:
        pieces = (
            f"{part['kind']} ({counted(part['words'], 'word')})" for part in analysis.left_out
        )
        yield "Left out", ", ".join(pieces) or "nothing"
    yield "Reader", reader_name(analysis.signature)
    if norms:
        yield "Norms", norms.description
    if not full:
        yield "More", "--full lists every chapter and finding; --html FILE writes a report"
