"""The numbers behind the report's charts. None of the story's prose is among them."""

from __future__ import annotations

from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from suspense.analysis import defined
from suspense.arrays import FloatArray
from suspense.manuscript.moments import Ending
from suspense.measures.smoothing import rolling_mean
from suspense.report import palette
from suspense.report.curves import Curves

_COLOURS = (
    *(palette.BLUE, palette.ORANGE, palette.VERMILION, palette.GREY),
    *(palette.GREEN, palette.PINK, palette.SKY, palette.YELLOW),
)
# Neighbouring layers differ in hatching too. With 8 colours, 24 layers each get their own look.
_PATTERNS = ("", "/", ".")
# From start to end; it rises in lightness, and shows on a light or a dark page.
_ORDER = ("#5a4fcf", "#1f9e9a", "#e6b800")
# A path of more windows than this is a tangle, so its course is drawn through their averages.
_FOLLOWABLE = 40
_COURSE_POINTS = 10


def chart_data(curves: Curves) -> dict[str, Any]:
    findings, view, scenes = curves.findings, curves.view, curves.analysis.scenes

    def curve(values: FloatArray) -> dict[str, Any]:
        return {"raw": _numbers(values), "smooth": _numbers(curves.smooth(values))}

    space, looks = curves.analysis.space, zip(cycle(_COLOURS), cycle(_PATTERNS))
    states = []
    for name, values in zip(space.states, view.states.T, strict=True):
        colour, pattern = (None, "") if name == space.calm else next(looks)
        # Several layers at once need more smoothing than one line does.
        smooth = curves.smooth(rolling_mean(values, len(view) // 60 | 1))
        state = {"name": name, "means": space.descriptions.get(name, ""), "colour": colour}
        states.append(
            state | {"pattern": pattern, "raw": _numbers(values), "smooth": _numbers(smooth)}
        )
    ranks = (view.rank("suspense", value) for value in curves.suspense)
    return {
        "x": _numbers(view.positions, 6),
        "chapter": scenes["chapter"].tolist(),
        "chapters": [
            {"name": name, "tick": tick}
            for name, tick in zip(view.places, curves.ticks, strict=True)
        ],
        "edges": _numbers(curves.edges, 6),
        "width": curves.width,
        "suspense": curve(curves.suspense),
        "standing": [f", {rank}" for rank in ranks] if findings.norms else None,
        "range": curves.limits,
        "typical": curves.typical,
        "twists": [twist.scene for twist in findings.twists],
        "climax": findings.climax and findings.climax.scene,
        "slack": curves.slack,
        "romance": None if curves.romance is None else curve(curves.romance),
        "romanceLimit": curves.romance_limit,
        "states": states,
        "pivot": curve(scenes["pivot"].to_numpy(float)),
        "endings": [_ending(ending) for ending in findings.endings],
        **_path(curves),
    }


def _ending(ending: Ending) -> dict[str, Any]:
    if ending.rank is None:
        return {"scene": ending.scene, "y": ending.value, "says": f"{ending.value:.2f} bits"}
    says = f"ends {ending.verdict}, {ending.rank}"
    return {"scene": ending.scene, "y": ending.rank.percentile, "says": says}


def _path(curves: Curves) -> dict[str, Any]:
    windows = curves.analysis.windows
    path: list[dict[str, Any]] = []
    course: dict[str, list[Any]] = {"x": [], "y": []}
    if len(windows) > 1:
        rows = zip(windows["scene"].tolist(), *(_numbers(windows[a], 6) for a in "xy"), strict=True)
        path = [{"scene": scene, "x": x, "y": y} for scene, x, y in rows]
    if len(windows) > _FOLLOWABLE:
        for axis in course:
            parts = np.array_split(windows[axis].to_numpy(), _COURSE_POINTS)
            course[axis] = _numbers([part.mean() for part in parts], 6)
    return {"path": path, "course": course, "order": _ORDER}


def _numbers(values: ArrayLike, places: int = 4) -> list[float | None]:
    return [defined(value) for value in np.round(np.asarray(values, float), places).tolist()]
