"""A fitted reader's scores in the terminal."""

from __future__ import annotations

from statistics import fmean
from typing import Any

from rich.table import Table
from rich.text import Text

from suspense.reading.heads import Heads
from suspense.report.console import console, printable

_SCORES = {
    "state_r": "state against its label, r",
    "forecast_gain": "forecast's gain over the mean state, bits",
    "repeat_gain": "the same for repeating the state, bits",
    "suspense_rho": "suspense against its rating, ρ",
    "reversal_auc": "reversal finding twists, AUC",
    "plot_twist_auc": "plot twist finding twists, AUC",
}
_SETS = {"held_out_authors": "Held-out authors", "test": "Test split"}


def show_fit(heads: Heads, folder: str) -> None:
    screen, scores = console(), heads.scores
    screen.print(Text(printable(f"{heads.model['name']}, layer {heads.layer}"), "bold"))
    screen.print(f"Fitted on {scores['passages']:,} passages by {scores['authors']:,} authors.")
    if scores["layers"]:
        screen.print(f"Held-out r by layer: {_listed(scores['layers'])}")
    screen.print(f"Held-out loss by L2 penalty: {_listed(scores['penalties'])}", end="\n\n")
    sets = {label: scores[key] for key, label in _SETS.items() if key in scores}
    table = Table("", *sets, box=None, pad_edge=False)
    for space in heads.spaces:
        for key, label in _SCORES.items():
            figures = [each["spaces"][space].get(key) for each in sets.values()]
            _add(table, f"{space}: {label}", figures)
    kept = [name.removeprefix("effect/") for name in heads.outputs if name.startswith("effect/")]
    aucs = [[auc for n, auc in each["effects"].items() if n in kept] for each in sets.values()]
    _add(table, f"{len(kept)} effects kept: mean AUC", [fmean(a) if a else None for a in aucs])
    screen.print(table)
    screen.print(printable(f"\nSaved. Use it with: --reader {folder}"))


def _listed(values: dict[str, Any]) -> str:
    return ", ".join(f"{key}: {value:.3f}" for key, value in values.items())


def _add(table: Table, label: str, figures: list[float | None]) -> None:
    if any(figure is not None for figure in figures):
        cells = ("" if figure is None else f"{figure:.3f}" for figure in figures)
        table.add_row(Text(printable(label)), *cells)
