"""An experiment in the terminal."""

from __future__ import annotations

from typing import Any

import pandas as pd
from rich.table import Table
from rich.text import Text

from suspense.report.console import console, printable
from suspense.studies.experiments import Experiment, Replay

_MOST_BOOKS = 12
_P_VALUES = {"p": "p", "p_holm": "Holm", "p_permutation": "Perm."}
_HEADINGS = {"group": "By group", "contrast": "Contrasts", "size": "By scene size", "book": "Books"}


def show_experiment(experiment: Experiment) -> None:
    screen, results = console(), experiment.results
    notes = list(experiment.notes)
    if (books := results["scope"] == "book").sum() > _MOST_BOOKS:
        results = results[~books]
        notes.append("Each book's own result is in results.csv and in the JSON.")
    screen.print(Text(printable(experiment.finding), "bold"), end="\n\n")
    screen.print(_table(results, headed=experiment.name in ("endings", "ablate")))
    screen.print()
    for note in notes:
        screen.print(Text(printable(note), "yellow"))
    screen.print(Text(f"Methods. {printable(experiment.methods)}", "dim"))


def show_replay(replay: Replay) -> None:
    """On standard error, so that it can accompany JSON."""
    screen = console(stderr=True)
    if replay.reproduced:
        screen.print(Text("Reproduced: the inputs and the results are those recorded.", "green"))
    else:
        gap = f"by up to {replay.difference:.2g}" if replay.difference < 1e9 else "in their rows"
        screen.print(Text(f"Not reproduced: the results differ from those recorded {gap}.", "red"))
    for change in replay.changes:
        screen.print(f"Since the manifest was written: {printable(change)}.")


def _table(results: pd.DataFrame, headed: bool) -> Table:
    digits = 4 if results["effect"].abs().max() < 0.05 else 3
    cells = {
        "n": results["n"].map("{:,.0f}".format),
        "Effect": results["effect"].map(lambda value: _number(value, f"+.{digits}f")),
        "95% interval": [
            "" if pd.isna(low) else f"{low:+.{digits}f} to {high:+.{digits}f}"
            for low, high in zip(results["low"], results["high"], strict=True)
        ],
        "In SDs": results["standardised"].map(lambda value: _number(value, "+.2f")),
        **{heading: results[name].map(_p_value) for name, heading in _P_VALUES.items()},
    }
    shown = {heading: list(column) for heading, column in cells.items() if any(column)}
    table = Table("", box=None, pad_edge=False, collapse_padding=True)
    for heading in shown:
        table.add_column(heading, justify="right", no_wrap=True)
    above = "all"
    for scope, label, *row in zip(results["scope"], results["label"], *shown.values(), strict=True):
        if headed and scope != above:
            table.add_row(Text(_HEADINGS.get(scope, scope.capitalize()), "bold"))
        table.add_row(Text(printable(label)), *row)
        above = scope
    return table


def _number(value: Any, style: str) -> str:
    return "" if pd.isna(value) else format(value, style)


def _p_value(p: float) -> str:
    return "<.001" if p < 0.001 else _number(p, ".3f").lstrip("0")
