"""A story's main figure, as a picture."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from suspense.analysis import Analysis
from suspense.arrays import FloatArray
from suspense.manuscript.findings import Findings
from suspense.output import StrPath
from suspense.report.console import printable
from suspense.report.curves import Curves
from suspense.report.figures import saved_figure
from suspense.report.palette import BLUE, INK, MUTED, PINK, RULE, VERMILION
from suspense.story.prose import opening

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LETTERS_ACROSS = 130  # of tick labels, at the figure's width


def save_plot(result: Analysis | Findings, path: StrPath) -> None:
    """Save suspense, with chapters and twists marked, as PNG, SVG or PDF. It quotes no prose."""
    curves = Curves.of(result)
    heights = [3] if curves.romance is None else [3, 1]
    with saved_figure(path, (10, 1 + sum(heights))) as figure:
        panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
        top, bottom = panels[0, 0], panels[-1, 0]
        top.set_title(printable(opening(curves.title, 80)), fontsize=14, pad=10)
        top.set(ylabel="Suspense (bits)", ylim=curves.limits)
        _curve(top, curves, curves.suspense, BLUE, "Suspense")
        _marks(top, curves)
        if curves.romance is not None:
            _curve(bottom, curves, curves.romance, PINK, None)
            bottom.set(ylabel="Romantic\ntension", ylim=(0, curves.romance_limit))
            bottom.yaxis.set_major_formatter("{x:.0%}")
        top.tick_params(axis="x", length=0)
        _chapters(bottom, curves)
        figure.legend(loc="outside lower center", ncols=5)


def _curve(axes: Axes, curves: Curves, values: FloatArray, colour: str, label: str | None) -> None:
    for start, end in list(pairwise(curves.edges))[1::2]:
        axes.axvspan(start, end, color=RULE, alpha=0.35, linewidth=0)
    places = curves.view.positions
    if curves.width > 1:
        axes.plot(places, values, color=colour, linewidth=0.6, alpha=0.3)
        label = label and f"{label}, averaged over {curves.width} scenes"
    marker = "o" if curves.width == 1 else ""
    axes.plot(places, curves.smooth(values), color=colour, marker=marker, ms=4, label=label)


def _marks(axes: Axes, curves: Curves) -> None:
    findings, places, heights = (
        curves.findings,
        curves.view.positions,
        curves.smooth(curves.suspense),
    )
    if curves.typical is not None:
        axes.axhline(curves.typical, color=MUTED, lw=0.8, ls="--", label="Typical reference scene")
    if climax := findings.climax:
        point = places[climax.scene], heights[climax.scene] + 0.07 * np.ptp(curves.limits)
        axes.plot(*point, "*", color=INK, ms=17, mec="white", label="Climax")
    if twists := [twist.scene for twist in findings.twists]:
        label = "Twists, sharpest first"
        axes.plot(
            places[twists], heights[twists], "D", color=VERMILION, ms=10, mec="white", label=label
        )
    for rank, scene in enumerate(twists, 1):
        point = places[scene], heights[scene]
        axes.annotate(
            str(rank),
            point,
            color="white",
            size=7,
            weight="bold",
            ha="center",
            va="center_baseline",
        )
    if curves.slack:
        starts, ends = np.transpose(curves.slack)
        floor = np.full(len(starts), curves.limits[0])
        axes.hlines(floor, starts, ends, MUTED, linewidth=8, label="Slack stretch")


def _chapters(axes: Axes, curves: Curves) -> None:
    axes.set_xlim(0, 1)
    if len(curves.ticks) == 1:
        axes.set_xticks(np.linspace(0, 1, 5), ["Start", "25%", "50%", "75%", "End"])
        return
    shown, free = {}, -np.inf
    for tick, (start, end) in zip(curves.ticks, pairwise(curves.edges), strict=True):
        middle, reach = (start + end) / 2, (len(tick) + 1.5) / _LETTERS_ACROSS / 2
        if middle - reach >= free:
            shown[middle], free = printable(tick), middle + reach
    axes.set_xticks(list(shown), list(shown.values()))
    axes.tick_params(axis="x", length=0)
    axes.set_xlabel("Chapter")
