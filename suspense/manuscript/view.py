"""An analysis beside its norms, with the curves that several findings draw on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from suspense.analysis import Analysis
from suspense.arrays import BoolArray, FloatArray
from suspense.manuscript.wording import name_chapters
from suspense.norms import Norms, Rank, Sample


@dataclass(frozen=True)
class View:
    analysis: Analysis
    norms: Norms | None

    def __len__(self) -> int:
        return len(self.analysis.scenes)

    def column(self, name: str) -> FloatArray:
        """A measure of scenes, NaN at scraps so that none is ever ranked."""
        return np.where(self.usable, self.analysis.scenes[name].to_numpy(float), np.nan)

    @cached_property
    def usable(self) -> BoolArray:
        return np.asarray(~self.analysis.scenes["scrap"].to_numpy(bool))

    @cached_property
    def states(self) -> FloatArray:
        return self.analysis.states

    @cached_property
    def stirring(self) -> BoolArray:
        """(states,): all but the calm one."""
        space = self.analysis.space
        return np.array([state != space.calm for state in space.states])

    @cached_property
    def positions(self) -> FloatArray:
        """Of each scene's middle, by words where there is text."""
        sizes = np.maximum(self.analysis.scenes["words"].to_numpy(float), 1)
        return np.asarray((np.cumsum(sizes) - sizes / 2) / sizes.sum())

    @cached_property
    def places(self) -> list[str]:
        return chapter_names(self.analysis)

    def text(self, scene: int) -> str:
        text = self.analysis.scenes["text"].iat[scene]
        return text if isinstance(text, str) else ""

    def mood(self, scene: int) -> str:
        """The scene's strongest state other than calm."""
        return self.analysis.space.states[int((self.states[scene] * self.stirring).argmax())]

    def rank(self, measure: str, value: float) -> Rank | None:
        return self.norms.scene(measure, value) if self.norms else None

    def percentiles(self, measure: str, values: FloatArray) -> FloatArray:
        """Among the reference's scenes or, without norms, the story's own."""
        if self.norms is None:
            return Sample.of(self.column(measure)).percentiles(values)
        return self.norms.percentiles("scenes", measure, values)

    def at(self, scene: int) -> dict[str, Any]:
        """The fields of a `Moment` that say where it is."""
        chapter = int(self.analysis.scenes["chapter"].iat[scene])
        place = (
            self.places[chapter] if len(self.places) > 1 else f"Scene {scene + 1} of {len(self)}"
        )
        position = float(self.positions[scene])
        return {"scene": scene, "chapter": chapter, "place": place, "position": position}


def chapter_names(analysis: Analysis) -> list[str]:
    titles, parts = (analysis.chapters[name].fillna("").tolist() for name in ("title", "part"))
    return name_chapters(titles, parts)


def peaks(scores: FloatArray, most: int, apart: int, avoid: Iterable[int] = ()) -> list[int]:
    """The highest scores, best first, each more than `apart` from the rest. NaN is passed over."""
    left = scores.astype(float)
    for scene in avoid:
        left[max(scene - apart, 0) : scene + apart + 1] = np.nan
    found: list[int] = []
    while len(found) < most and not np.isnan(left).all():
        found.append(int(np.nanargmax(left)))
        left[max(found[-1] - apart, 0) : found[-1] + apart + 1] = np.nan
    return found
