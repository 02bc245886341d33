"""The report on one story, as a single file."""

from __future__ import annotations

from suspense.analysis import Analysis
from suspense.manuscript.findings import Findings
from suspense.output import StrPath, write_text
from suspense.report.curves import Curves
from suspense.report.html.page import render_page
from suspense.report.html.story.chart_data import chart_data
from suspense.report.html.story.content import content

SCRIPTS = ("html/story/charts.js", "html/story/linking.js")


def html_report(result: Analysis | Findings, *, share: bool = False) -> str:
    """The page, which holds the whole text or, with `share`, only short quotations.

    To compare with a genre or with other norms, pass what `assess` gives.
    """
    curves = Curves.of(result)
    data = chart_data(curves)
    return render_page(
        "html/story/report.html",
        title=f"{curves.title}: suspense report",
        data=data,
        styles=["html/story/report.css"],
        scripts=SCRIPTS,
        drawn=data,
        **content(curves, share),
    )


def save_html(result: Analysis | Findings, path: StrPath, *, share: bool = False) -> None:
    """Write `html_report` to a file."""
    write_text(path, html_report(result, share=share))
