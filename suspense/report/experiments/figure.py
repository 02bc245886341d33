"""An experiment's figure: its effects with their intervals, beside the data behind them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from suspense.output import StrPath
from suspense.report.console import printable
from suspense.report.figures import saved_figure
from suspense.report.palette import BLUE, GREY, INK, VERMILION
from suspense.story.prose import opening
from suspense.studies.experiments import Experiment

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_BOOKS = 12


def save_figure(experiment: Experiment, path: StrPath) -> None:
    """As PNG, SVG or PDF, by the name's ending."""
    draw = {"endings": _endings, "ablate": _ablate, "shuffle": _shuffle, "ratings": _ratings}
    with saved_figure(path, (10, 4.6)) as figure:
        draw[experiment.name](figure, experiment)


def _endings(figure: Figure, experiment: Experiment) -> None:
    left, right = figure.subplots(1, 2)
    results, table = experiment.results, experiment.table
    measure = experiment.manifest.options["measure"]
    books = results["scope"] == "book"
    hidden = (results["scope"] == "contrast") | (books & (books.sum() > _MOST_BOOKS))
    _forest(left, results[~hidden], f"Chapter endings less other paragraph endings ({measure})")
    main = table[table["scene_words"].fillna(0) == table["scene_words"].fillna(0).iloc[0]]
    if books.any():
        means = results[books]
        right.scatter(means["baseline"], means["value"], s=16, color=BLUE)
        right.axline((means["baseline"].mean(),) * 2, slope=1, color=GREY, linewidth=0.8)
        right.set(xlabel=f"Mean {measure} at other paragraph endings", ylabel="At chapter endings")
        right.set_title("Each book")
    else:
        ends = main[main["ending"]]
        right.plot(main["scene"] + 1, main["value"], color=GREY, linewidth=0.8)
        right.scatter(ends["scene"] + 1, ends["value"], color=VERMILION, zorder=3)
        right.set(xlabel="Scene", ylabel=measure)
        right.set_title("The compared scenes, with chapter endings marked")


def _ablate(figure: Figure, experiment: Experiment) -> None:
    curve, placebos = figure.subplots(1, 2)
    measure, table = experiment.results["label"][0], experiment.table
    table = table[table["measure"] == measure].assign(scene=lambda rows: rows["scene"] + 1)
    twist = table[table["twist"]]
    scene = twist["scene"].iloc[0]
    own = table[(table["edit"] == 0) & (table["scene"] <= scene + 10)]
    curve.plot(own["scene"], own["original"], ".-", color=GREY, label="Original")
    curve.plot(own["scene"], own["edited"], ".--", color=VERMILION, label="Edited")
    curve.axvline(scene, color=INK, linewidth=0.6)
    curve.set(xlabel="Scene", ylabel=measure)
    curve.set_title("After the passage")
    for kind, colour in (("placebo", GREY), ("passage", VERMILION)):
        edits = twist[twist["kind"] == kind]
        placebos.scatter(edits["distance"], edits["change"], color=colour, label=kind.capitalize())
    placebos.axhline(0, color=INK, linewidth=0.6)
    placebos.set(xlabel="Scenes from the edit to the twist", ylabel=f"Change in {measure}")
    placebos.set_title(f"What each edit does to scene {scene}")
    for axes in (curve, placebos):
        axes.locator_params("x", integer=True)
        axes.legend()


def _shuffle(figure: Figure, experiment: Experiment) -> None:
    measures = list(experiment.table.groupby("measure", sort=False))
    rows = -(-len(measures) // 4)
    figure.set_figheight(0.5 + 0.9 * rows)
    for place, (name, own) in enumerate(measures, 1):
        axes = figure.add_subplot(rows, 4, place)
        original, *shuffled = own["value"]
        axes.scatter(shuffled, np.linspace(-1, 1, len(shuffled)), s=8, color=GREY)
        axes.axvline(original, color=VERMILION)
        axes.set(yticks=[], ylim=(-1.5, 1.5))
        axes.set_title(str(name))
        axes.locator_params("x", nbins=3)
        axes.spines["left"].set_visible(False)
    figure.suptitle("The original order (line) and the shuffles (dots)")


def _ratings(figure: Figure, experiment: Experiment) -> None:
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    measure, table = experiment.results["label"][0], experiment.table
    _forest(left, experiment.results.dropna(subset="effect"), "Spearman's ρ with the ratings")
    along = 1 + (table.iloc[:, 1] if table["story"].nunique() == 1 else table.index)
    for column, label, colour in (("rating", "Ratings", VERMILION), ("value", measure, BLUE)):
        values = table[column]
        right.plot(along, (values - values.mean()) / values.std(), color=colour, label=label)
    right.set(xlabel=table.columns[1].capitalize(), ylabel="Standard deviations from the mean")
    right.locator_params("x", integer=True)
    right.legend()


def _forest(axes: Axes, results: pd.DataFrame, label: str) -> None:
    # Each scope stands a little apart from the one above.
    places = np.arange(len(results)) + 0.5 * pd.factorize(results["scope"])[0]
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.hlines(places, results["low"], results["high"], color=BLUE)
    axes.scatter(results["effect"], places, color=BLUE, zorder=3)
    axes.set_yticks(places, [opening(printable(name), 32) for name in results["label"]])
    axes.set(xlabel=label, ylim=(places[-1] + 1, -1))
    axes.set_title("Effects, with 95% intervals")
