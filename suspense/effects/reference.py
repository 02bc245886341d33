"""What is usual for each trait, in stories of a given kind and length.

A long story has higher peaks and steadier means than a short one, and a synopsis packs a film's
events into a few scenes. Ranking each among its like keeps the elements from following either.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from suspense.analysis import Analysis
from suspense.arrays import FloatArray
from suspense.effects.traits import EFFECT, Curves, trait
from suspense.errors import InputError
from suspense.shipped import MODELS
from suspense.stored import stored

FORMAT = 1
SHIPPED = MODELS / "ontology-reference.json"
KINDS = ("prose", "synopsis")
SYNOPSIS_SCENES = 5  # in a usual one of the reference
LONGEST_SYNOPSIS = 60  # scenes
_WORDS = {
    "present": ("is", "are", "has", "does"),
    "past": ("was", "were", "had", "did"),
    "voice": ("i", "me", "my", "you", "your", "we"),
    "retelling": ("who", "after", "when", "while", "however", "meanwhile", "later"),
}


@dataclass(frozen=True, eq=False)
class Reference:
    """`usual` holds each trait's (means, deviations) in prose of `lengths` scenes.

    `synopses` holds what to add to that mean and to multiply that deviation by, for a synopsis.
    `rates` is each effect's base rate as log-odds, and `telling` weighs `style` to tell a synopsis.
    """

    signature: dict[str, Any]
    lengths: list[int]
    usual: dict[str, list[list[float]]]
    synopses: dict[str, list[float]]
    rates: dict[str, float]
    telling: dict[str, float]

    def kind_of(self, analysis: Analysis, curves: Curves, given: str | None = None) -> str:
        if check_kind(given):
            return str(given)
        if len(curves) > LONGEST_SYNOPSIS:
            return "prose"
        cues = style(analysis, curves)
        if not cues.keys() >= self.telling.keys():
            return "prose"
        return KINDS[sum(weight * cues[name] for name, weight in self.telling.items()) > 0]

    def scores(self, curves: Curves, kind: str, scenes: int | None = None) -> dict[str, float]:
        """Each trait's standard score among stories of its own length, or of so many scenes."""
        names = [name for name in curves.traits if name in self.usual]
        mean, deviation = self.expected(names, scenes or len(curves), kind)
        scores = (np.array([curves.traits[name] for name in names]) - mean) / deviation
        return dict(zip(names, scores.tolist(), strict=True))

    def expected(self, names: list[str], scenes: int, kind: str) -> tuple[FloatArray, FloatArray]:
        """The traits' means and deviations."""
        rows = [self._rows[name] for name in names]
        mean, deviation = self._in_prose(rows, scenes)
        if kind == "prose":
            return mean, deviation
        # Synopses differ as their stories do, and hardly less for being told at more length.
        shift, stretch = self._synopses[rows].T
        return mean + shift, self._in_prose(rows, SYNOPSIS_SCENES)[1] * stretch

    def _in_prose(self, rows: list[int], scenes: int) -> FloatArray:
        """(2, rows), interpolated between the nearest lengths."""
        steps = np.arange(len(self.lengths))
        at = np.interp(np.log(scenes), np.log(self.lengths), steps)
        return np.asarray(self._usual[rows] @ np.maximum(1 - abs(steps - at), 0)).T

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.usual)}

    @cached_property
    def _usual(self) -> FloatArray:
        return np.array(list(self.usual.values()))

    @cached_property
    def _synopses(self) -> FloatArray:
        return np.array([self.synopses.get(name, [0, 1]) for name in self.usual])


@cache
def shipped_reference() -> Reference:
    with stored(SHIPPED, "the ontology's reference", FORMAT) as saved:
        return Reference(**{key: value for key, value in saved.items() if key != "format"})


def check_kind(kind: str | None) -> str | None:
    if kind not in (None, *KINDS):
        raise InputError(f"There is no kind of story called {kind!r}. Use prose or synopsis.")
    return kind


def style(analysis: Analysis, curves: Curves) -> dict[str, float]:
    """What sets a retelling apart from prose: its tense, its voice and its levels of effect."""
    words = Counter(re.findall(r"[a-z]+", " ".join(analysis.scenes["text"].fillna("")).lower()))
    rates = {
        name: (100 * sum(words[word] for word in group) / max(words.total(), 1)) ** 0.5
        for name, group in _WORDS.items()
    }
    means = [trait("mean", column) for column in curves.columns if column.startswith(EFFECT)]
    return {"constant": 1.0} | rates | {name: curves.traits.get(name, 0.0) for name in means}
