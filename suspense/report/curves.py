"""A story's curves and marks, as the page and the figure both draw them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from suspense.analysis import Analysis
from suspense.arrays import FloatArray
from suspense.manuscript.findings import Findings, assess
from suspense.manuscript.view import View
from suspense.measures.smoothing import rolling_mean, smoothing_width
from suspense.story.headings import parse_heading
from suspense.story.prose import opening

# Up to this many scenes, a line through every one is easy to follow, and averages would hide turns.
_FOLLOWABLE = 40


@dataclass(frozen=True)
class Curves:
    """Places run from 0 to 1 through the story."""

    findings: Findings

    @classmethod
    def of(cls, result: Analysis | Findings) -> Curves:
        return cls(result if isinstance(result, Findings) else assess(result))

    @property
    def analysis(self) -> Analysis:
        return self.findings.analysis

    @property
    def title(self) -> str:
        return opening(self.analysis.title, 150) or "Untitled"

    @cached_property
    def view(self) -> View:
        return View(self.analysis, self.findings.norms)

    @cached_property
    def width(self) -> int:
        return smoothing_width(len(self.view)) if len(self.view) > _FOLLOWABLE else 1

    def smooth(self, values: FloatArray) -> FloatArray:
        return rolling_mean(values, self.width)

    @cached_property
    def suspense(self) -> FloatArray:
        return self.analysis.scenes["suspense"].to_numpy(float)

    @cached_property
    def romance(self) -> FloatArray | None:
        effects = self.analysis.effects
        return effects["longing"].to_numpy(float) if "longing" in effects else None

    @property
    def romance_limit(self) -> float:
        """The top of its axis: a half, unless a scene passes that."""
        return 0.5 if self.romance is None or self.romance.max() <= 0.5 else 1

    @cached_property
    def typical(self) -> float | None:
        """The median suspense of the reference's scenes."""
        norms = self.findings.norms
        return norms.value_at("scenes", "suspense", 50) if norms else None

    @cached_property
    def limits(self) -> tuple[float, float]:
        """Of the suspense axis. It spans the reference too, so that a flat story looks flat."""
        values, norms = self.suspense.tolist(), self.findings.norms
        if norms:
            values += [norms.value_at("scenes", "suspense", percent) for percent in (2, 98)]
        low, high = min(values), max(values)
        room = max(high - low, 0.5)
        return max(low - 0.1 * room, 0), high + 0.13 * room

    @cached_property
    def edges(self) -> FloatArray:
        """Where each chapter starts, and the last one ends."""
        return self._starts[[*self.analysis.chapters["first_scene"], -1]]

    @property
    def slack(self) -> list[tuple[float, float]]:
        spans = ((each.scene, each.last_scene + 1) for each in self.findings.slack)
        return [(float(self._starts[first]), float(self._starts[end])) for first, end in spans]

    @cached_property
    def ticks(self) -> list[str]:
        """Short names for chapters: the book's own numbers, which a prologue does not shift."""
        titles = self.analysis.chapters["title"].fillna("").tolist()
        numbers = [(heading := parse_heading(title)) and heading.number for title in titles]
        if 2 * numbers.count(None) > len(numbers):
            return [str(count + 1) for count in range(len(titles))]
        return [
            opening(title, 8) if number is None else str(number)
            for title, number in zip(titles, numbers, strict=True)
        ]

    @cached_property
    def _starts(self) -> FloatArray:
        sizes = np.maximum(self.analysis.scenes["words"].to_numpy(float), 1)
        return np.append(0, np.cumsum(sizes) / sizes.sum())
