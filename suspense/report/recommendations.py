"""Recommendations, and their evaluation, in the terminal."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from rich.console import Group
from rich.text import Text

from suspense.effects.recommendation import Recommendations
from suspense.manuscript.wording import counted
from suspense.report.effects import show_notes
from suspense.report.terminal_layout import Page, hanging, table, text

if TYPE_CHECKING:
    from suspense.effects.evaluation import Evaluation

# Each figure's heading and format.
_FIGURES = {
    "hit": ("Hit", ".2f"),
    "liked": ("Liked", ".1%"),
    "disliked": ("Disliked", ".1%"),
    "unseen": ("Unseen", ".0%"),
    "relevance": ("Relevance", ".1f"),
    "harmonic_mean": ("Harmonic", ".2f"),
    "coverage": ("Coverage", ".0%"),
}


def show_recommendations(found: Recommendations) -> None:
    page = Page()
    sides = {"Liked": found.likes, "Disliked": found.dislikes}
    page.show(hanging((Text(s, "dim"), text("; ".join(v))) for s, v in sides.items() if v))
    if found.narrative_signature:
        page.heading("Your narrative signature")
        rows = table(3)
        for each in found.narrative_signature:
            among = f"{each.likes} of {len(found.likes)} liked"
            among += f", {each.dislikes} disliked" * bool(each.dislikes)
            rows.add_row(text(each.name), among, Text(f"{each.share:.0%} of the catalogue", "dim"))
        page.show(rows)
    basis = "by elements alone"
    if found.blend is not None:
        basis = f"blended: {1 - found.weight:.0%} elements, {found.weight:.0%} {found.blend}"
    page.heading("Recommended", f"{basis} ({found.method} method)")
    page.show(
        hanging(
            (
                Text(str(rank), justify="right"),
                Group(
                    Text.assemble(
                        text(result.title, "bold"),
                        "  ",
                        text(f"score {result.score:.2f}, id:{result.id}", "dim"),
                    ),
                    text(result.explanation),
                ),
            )
            for rank, result in enumerate(found.results, 1)
        )
    )
    show_notes(page, found.notes)


def show_evaluation(evaluation: Evaluation) -> None:
    page = Page()
    half = "all" if evaluation.half == "all" else f"the {evaluation.half} half"
    page.show(
        f"{evaluation.stories:,} stories; {counted(evaluation.users, 'user')} ({half}); "
        f"queries of each kind for each user: {evaluation.queries_each}"
    )
    for (likes, dislikes, depth), rows in evaluation.table.groupby(
        ["likes", "dislikes", "depth"], sort=False
    ):
        query = f"{likes} likes" + f" and {dislikes} dislikes" * bool(dislikes)
        page.heading(f"Top {depth}", f"from {query}")
        grid = table(len(_FIGURES) + 1, right=range(1, len(_FIGURES) + 1))
        grid.add_row("", *(Text(heading, "dim") for heading, _ in _FIGURES.values()))
        for row in rows.to_dict("records"):
            grid.add_row(row["method"], *(_cell(row, figure) for figure in _FIGURES))
        page.show(grid)
    key = (
        "Under each figure is its 95% interval over users. Relevance is likes to a dislike, "
        "novelty is the unseen share, and Harmonic is their harmonic mean."
    )
    show_notes(page, (key, *evaluation.notes))


def _cell(row: dict[str, Any], figure: str) -> Text:
    value, form = row[figure], _FIGURES[figure][1]
    if not math.isfinite(value):
        return Text("–")
    ends = (row.get(f"{figure}_{end}", math.nan) for end in ("low", "high"))
    interval = [f"{end:{form}}".rstrip("%") for end in ends if math.isfinite(end)]
    if form == ".2f":
        interval = [end.removeprefix("0") for end in interval]
    return Text.assemble(f"{value:{form}}\n", ("–".join(interval), "dim"))
