"""An analysis as one screen."""

from __future__ import annotations

from suspense.analysis import Analysis
from suspense.report.console import console, printable


def show_analysis(analysis: Analysis) -> None:
    screen = console()
    screen.print(printable(analysis.title))
    screen.print(analysis.summary)
