"""A story's traits: where and how strongly each effect, state and measure shows in it.

A trait is named as a rule names it, such as `ending(effect_pity)`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from suspense.analysis import Analysis
from suspense.arrays import BoolArray, FloatArray

EFFECT = "effect_"
MEASURES = ("suspense", "plot_twist", "reversal", "pivot")
WHOLE_STORY = ("complexity", "speed", "volume", "circuitousness")
STATISTICS = (
    *("mean", "opening", "middle", "late", "ending", "last"),
    *("rise", "swing", "peak", "late_peak"),
)
# One scene has no opening or ending apart from itself.
FEWEST_SCENES = 2
_SUREST = 1 - 1e-4


def trait(statistic: str, column: str) -> str:
    return f"{statistic}({column})"


@dataclass(frozen=True, eq=False)
class Curves:
    """`values` is (scenes, columns), with probabilities as log-odds; `scenes` are their indices."""

    columns: tuple[str, ...]
    values: FloatArray
    scenes: tuple[int, ...]
    whole_story: dict[str, float]

    @classmethod
    def of(cls, analysis: Analysis) -> Curves:
        table = analysis.scenes
        odds = [name for name in table if name.startswith((EFFECT, "state_"))]
        values = table[[*odds, *MEASURES]].to_numpy(float, copy=True)
        values[:, : len(odds)] = special.logit(values[:, : len(odds)].clip(1 - _SUREST, _SUREST))
        scraps = table["scrap"].to_numpy(bool)
        kept = np.flatnonzero(~scraps | scraps.all())
        whole = {name: getattr(analysis.path, name, None) for name in WHOLE_STORY}
        whole["complexity"] = analysis.summary["complexity"]
        known = {name: value for name, value in whole.items() if value is not None}
        return cls((*odds, *MEASURES), values[kept], tuple(kept.tolist()), known)

    def __len__(self) -> int:
        return len(self.values)

    def column(self, name: str) -> FloatArray:
        return self.values[:, self.columns.index(name)]

    def weights(self, statistic: str) -> FloatArray:
        """How much of each scene lies in the part of the story that the statistic looks at."""
        size, few = len(self), self._few
        start, end = {
            "opening": (0, few),
            "middle": (0.3 * size, 0.7 * size),
            "late": (min(size / 2, size - few - 1), size - few),
            "ending": (size - few, size),
            "last": (size - 1, size),
            "late_peak": (size - math.ceil(size / 3), size),
        }.get(statistic, (0, size))
        return np.diff(np.arange(size + 1.0).clip(start, end))

    def inside(self, statistic: str) -> BoolArray:
        """The scenes that may be quoted for the statistic."""
        weights = self.weights("late_peak" if statistic == "rise" else statistic)
        return np.asarray(weights >= weights.max() / 3)

    @cached_property
    def highest(self) -> dict[str, dict[str, float]]:
        """By statistic and column, the highest value in those scenes."""
        found = {name: self.values[self.inside(name)].max(axis=0).tolist() for name in STATISTICS}
        return {name: dict(zip(self.columns, row, strict=True)) for name, row in found.items()}

    @cached_property
    def traits(self) -> dict[str, float]:
        """Those that are defined."""
        found = {trait("story", name): value for name, value in self.whole_story.items()}
        for statistic in STATISTICS if len(self) >= FEWEST_SCENES else ("mean", "peak"):
            names = (trait(statistic, column) for column in self.columns)
            found.update(zip(names, self._statistic(statistic).tolist(), strict=True))
        return {name: value for name, value in found.items() if math.isfinite(value)}

    def _statistic(self, statistic: str) -> FloatArray:
        values, weights = self._filled, self.weights(statistic)
        if statistic == "swing":
            return np.asarray(values.std(axis=0))
        if statistic == "rise":
            position = np.linspace(-0.5, 0.5, len(self))
            return position @ values / (position @ position)
        if statistic.endswith("peak"):
            highest = np.sort(values[weights > 0], axis=0)[-math.ceil(self._few / 3) :]
            return np.asarray(highest.mean(axis=0))
        return np.asarray(weights @ values / weights.sum())

    @property
    def _few(self) -> float:
        """The scenes in an opening or ending: 1.6 of a synopsis' 5, and 19 of a novel's 750."""
        return max(1.0, 0.7 * math.sqrt(len(self)))

    @cached_property
    def _filled(self) -> FloatArray:
        """The first scene has no twist or pivot, and takes the story's mean."""
        known = ~np.isnan(self.values)
        with np.errstate(invalid="ignore"):
            means = np.nansum(self.values, axis=0) / known.sum(axis=0)
        return np.where(known, self.values, means)
