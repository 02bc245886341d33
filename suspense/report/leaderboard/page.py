"""A comparison as one self-contained page."""

from __future__ import annotations

import json

from suspense.report.html.page import render_page
from suspense.report.leaderboard import tables
from suspense.studies.compare import Comparison


def comparison_page(comparison: Comparison) -> str:
    data = comparison.to_dict()
    del data["differences"]
    return render_page(
        "leaderboard/page.html",
        title=tables.heading(comparison),
        data=data,
        styles=["leaderboard/page.css"],
        scripts=["leaderboard/charts.js"],
        comparison=comparison,
        tables=tables,
        signature=json.dumps(comparison.signature, indent=1, sort_keys=True),
    )
