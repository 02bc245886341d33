"""Sampled futures, turning points and the other measures that were asked for, in the terminal."""

from __future__ import annotations

from typing import Any

from suspense.analysis import Analysis
from suspense.extras import AVERAGED
from suspense.manuscript.view import chapter_names
from suspense.report.terminal_layout import Page, hanging, text
from suspense.story.prose import ending, opening

_SCENES = 5
_FUTURES = 3
_QUOTATION = 160  # characters


def show_extras(analysis: Analysis, *, full: bool = False) -> None:
    """Nothing, unless they were asked for. `full` shows every future, whole."""
    page = Page()
    if means := [name for name in AVERAGED if name in analysis.summary]:
        page.heading("Other measures", "means; --csv has them for each scene")
        values = ((name.replace("_", " "), analysis.summary[name]) for name in means)
        page.show(hanging((text(name), "–" if v is None else f"{v:.3f}") for name, v in values))
    if points := analysis.details.get("turning_points"):
        page.heading("Turning points", "a rough guess, led by position")
        page.show(hanging((text(p["name"]), text(_turning_point(analysis, p))) for p in points))
    if sampled := analysis.details.get("futures"):
        ely = analysis.scenes["ely_suspense"]
        most = sorted(sampled, key=lambda each: -ely[each["scene"]])[: None if full else _SCENES]
        aside = "written by the model; ± is a standard error"
        if len(most) < len(sampled):
            aside += f"; the {len(most)} most open of {len(sampled)} scenes (--full has all)"
        page.heading("Futures", aside)
        for each in sorted(most, key=lambda each: each["scene"]):
            _show_futures(page, analysis, each, full)


def _turning_point(analysis: Analysis, point: dict[str, Any]) -> str:
    quotation = opening(analysis.scenes["text"][point["scene"]])
    likely = f"{point['earliest'] + 1} to {point['latest'] + 1}"
    return f"{_place(analysis, point['scene'])} (likely {likely}): {quotation}"


def _show_futures(page: Page, analysis: Analysis, sampled: dict[str, Any], full: bool) -> None:
    scene, forecast, errors = (
        analysis.scenes.loc[sampled["scene"]],
        sampled["forecast"],
        sampled["forecast_error"],
    )
    likeliest = sorted(forecast, key=forecast.get, reverse=True)[:3]
    page.heading(_place(analysis, sampled["scene"]), ending(scene["text"]))
    figures = (
        f"{scene['suspense']:.2f} ± {scene['suspense_error']:.2f} bits; "
        f"Ely's {scene['ely_suspense']:.3f} ± {scene['ely_suspense_error']:.3f}"
    )
    rows = [
        ("suspense", figures),
        ("forecast", ", ".join(f"{s} {forecast[s]:.0%} ± {errors[s]:.0%}" for s in likeliest)),
    ]
    futures = sampled["futures"]
    for number, future in enumerate(futures if full else futures[:_FUTURES], 1):
        state = max(future["state"], key=future["state"].get)
        told = future["text"] if full else opening(future["text"], _QUOTATION)
        rows.append((f"{number}/{len(futures)} {state} {future['state'][state]:.0%}", told))
    page.show(hanging((text(label, "dim"), text(content)) for label, content in rows))


def _place(analysis: Analysis, scene: int) -> str:
    if len(analysis.chapters) == 1:
        return f"Scene {scene + 1}"
    return f"{chapter_names(analysis)[analysis.scenes['chapter'][scene]]}, scene {scene + 1}"
