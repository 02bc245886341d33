"""A regression in the terminal, and its coefficient plot."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import pandas as pd

from suspense.output import StrPath
from suspense.report.console import console
from suspense.report.figures import saved_figure
from suspense.report.palette import BLUE, MUTED, VERMILION
from suspense.report.sheets import Sheet, figures, one_line, p_values, ranges

if TYPE_CHECKING:
    from suspense.studies.regress import Regression

_MODELS = {"lasso": "Lasso", "ols": "OLS", "controls": "Controls alone"}
_HALF_WIDTH = 20  # characters


def show_regression(regression: Regression) -> None:
    screen = console()
    screen.print(one_line(_description(regression)), end="\n\n")
    for sheet in (_coefficients(regression), _text_plot(regression), _fit(regression)):
        sheet.show(screen)
    for note in regression.notes:
        screen.print(one_line(note))


def plot_coefficients(regression: Regression, path: StrPath) -> None:
    """Save the measures' coefficients and intervals as PNG, SVG or PDF."""
    table = _measures(regression)
    with saved_figure(path, (7, 1.5 + 0.42 * len(table))) as figure:
        axes = figure.subplots()
        axes.axvline(0, color=MUTED, linewidth=0.8)
        for model, colour, marker, shift in (
            ("lasso", BLUE, "o", -0.13),
            ("ols", VERMILION, "D", 0.13),
        ):
            places = [row + shift for row in range(len(table))]
            axes.hlines(places, table[f"{model}_low"], table[f"{model}_high"], colour)
            axes.plot(
                table[model], places, marker, color=colour, markersize=5, label=_MODELS[model]
            )
        axes.set_yticks(range(len(table)), list(table.index))
        axes.set_ylim(len(table) - 0.5, -0.5)
        axes.set_xlabel(
            f"Change in {regression.outcome} for one standard deviation, with 95% interval"
        )
        axes.set_title(f"{regression.outcome}, n = {regression.n:,}")
        figure.legend(loc="outside upper right", ncols=2)


def _measures(regression: Regression) -> pd.DataFrame:
    return regression.coefficients.query("kind == 'measure'")


def _description(regression: Regression) -> str:
    controls = [f"{name} ({count:,} levels)" for name, count in regression.fixed_effects.items()]
    controls += [f"{regression.topics} LDA topics"] * bool(regression.topics)
    left_out = [f"{reason} ({count:,})" for reason, count in regression.left_out.items()]
    sentences = [
        f"n = {regression.n:,} stories, {regression.parameters:,} parameters.",
        controls and f"Also controlled for: {', '.join(controls)}.",
        regression.cluster and f"Intervals and folds are clustered by {regression.cluster}.",
        left_out and f"Left out: {', '.join(left_out)}.",
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))


def _places(size: float) -> int:
    return min(max(2 - math.floor(math.log10(size)), 0), 8) if size > 0 else 3


def _coefficients(regression: Regression) -> Sheet:
    table = regression.coefficients
    form = f"+z.{_places(regression.fit['mse'].max() ** 0.5 / 2)}f"
    columns = {"Term": list(table.index)}
    for model in ("lasso", "ols"):
        low, high = table[f"{model}_low"], table[f"{model}_high"]
        cells = zip(ranges(table[model], low, high, form), (low > 0) | (high < 0), strict=True)
        columns[_MODELS[model]] = [cell + ("*" if clear else " ") for cell, clear in cells]
    columns["OLS p"] = p_values(table["ols_p"])
    caption = (
        "* marks a 95% interval that leaves out zero, with no correction for the number of terms. "
        "The lasso's are bootstrapped, and lean towards zero as it does."
    )
    return Sheet(f"Change in {regression.outcome} for one standard deviation", columns, caption)


def _text_plot(regression: Regression) -> Sheet:
    table = _measures(regression)[["ols_low", "ols", "ols_high"]].dropna()
    reach = float(table.abs().max(axis=None)) if len(table) else 0.0
    lines = []
    for row in table.to_numpy():
        low, value, high = (round(_HALF_WIDTH * (1 + x / (reach or 1))) for x in row)
        line = ["─" if low <= place <= high else " " for place in range(2 * _HALF_WIDTH + 1)]
        line[_HALF_WIDTH] = "┼" if low <= _HALF_WIDTH <= high else "│"
        line[value] = "●"
        lines.append(f"│{''.join(line)}│")
    form = f"+{_HALF_WIDTH}.{_places(reach)}f"
    axis = f"│{-reach:<{form}}0{reach:>{form}}│"
    return Sheet("OLS coefficients", {"": list(table.index), axis: lines})


def _fit(regression: Regression) -> Sheet:
    table = regression.fit
    form = f",.{_places(table['mse'].max())}f"
    columns = {
        "Model": [_MODELS[model] for model in table.index],
        "R²": figures(table["r2"], "z.3f"),
        "MSE": figures(table["mse"], form),
        "Held-out R²": figures(table["held_out_r2"], "z.3f"),
        "Held-out MSE": figures(table["held_out_mse"], form),
    }
    caption = (
        "Held-out figures are from five-fold cross-validation. The measures help to predict only "
        "as far as the lasso beats the controls alone there."
    )
    return Sheet("Fit", columns, caption)
