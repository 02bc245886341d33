"""What the app shows: its own page, a story's outline, and the reports."""

from __future__ import annotations

from typing import Any

from suspense.manuscript.findings import Findings
from suspense.manuscript.wording import counted
from suspense.norms import Norms
from suspense.report.html import story as report
from suspense.report.html.page import render_page
from suspense.settings import Settings
from suspense.story import Story
from suspense.story.files import MAX_BYTES


def app_page(settings: Settings, norms: Norms | None) -> str:
    return render_page(
        "app/app.html",
        title="suspense",
        data={"limit": MAX_BYTES},
        styles=["app/app.css"],
        scripts=["app/app.js"],
        charts=False,
        hosts=report.SCRIPTS,
        genres=norms.genres if norms else [],
        remote=settings.endpoint is not None,
    )


def outline_view(story: Story) -> dict[str, Any]:
    """Text for the page's fields, and rows for its tables."""
    outline = story.outline()
    chapters = outline["chapters"]
    return {
        "title": outline["title"] or "Untitled",
        "counts": f"{counted(outline['words'], 'word')} in {counted(len(chapters), 'chapter')}",
        "ending": chapters[-1]["ending"],
        "chapters": [
            [number, _heading(chapter), f"{chapter['words']:,}", chapter["opening"]]
            for number, chapter in enumerate(chapters, 1)
        ],
        "left_out": [
            [piece["kind"], f"{piece['words']:,}", piece["opening"]]
            for piece in outline["left_out"]
        ],
    }


def reports(findings: Findings) -> dict[str, str]:
    return {
        "whole": report.html_report(findings),
        "share": report.html_report(findings, share=True),
    }


def _heading(chapter: dict[str, Any]) -> str:
    return " · ".join(filter(None, [chapter["part"], chapter["title"] or "(no heading)"]))
