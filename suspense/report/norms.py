"""Norms, described in the terminal."""

from __future__ import annotations

import math
from dataclasses import replace

from rich.text import Text

from suspense.manuscript.wording import counted, reader_name, sentence
from suspense.norms import EVERY_GENRE, Norms
from suspense.report.terminal_layout import Page, clipped, hanging, table, text


def show_norms(norms: Norms) -> None:
    page, sizes = Page(), [book.words for book in norms.books]
    page.show(text(sentence(norms.description), "bold"))
    page.show(f"{counted(sum(sizes), 'word')}; books of {min(sizes):,} to {max(sizes):,}")
    page.heading("Suspense", "the middle half, in bits")
    rows = table(5, right={1, 2})
    rows.add_row(
        *(Text(name, "dim") for name in ("Genre", "Books", "Endings", "Scenes", "At endings"))
    )
    for genre in (EVERY_GENRE, *norms.genres):
        part = replace(norms, genre=genre)
        endings = part.sample("endings", "cliffhanger").count
        rows.add_row(
            clipped(genre or "all", page.width - 42),
            f"{len(part.reference):,}",
            f"{endings:,}",
            _middle_half(part, "scenes", "suspense"),
            _middle_half(part, "endings", "cliffhanger"),
        )
    page.show(rows)
    page.show("")
    noise = "not measured, as too few chapters are of a usual length; `diff` will give no verdicts"
    if norms.noise:
        noise = f"measured for `diff` on {counted(int(norms.noise['chapters']), 'chapter')}"
    footer = {"Reader": reader_name(norms.signature), "Noise": noise}
    page.show(hanging((Text(label, "dim"), text(line, "dim")) for label, line in footer.items()))


def _middle_half(norms: Norms, level: str, measure: str) -> str:
    low, high = (norms.value_at(level, measure, percentile) for percentile in (25, 75))
    return "–" if math.isnan(low) else f"{low:.2f}–{high:.2f}"
