"""Finding a story's narrative elements. It needs no model, so a saved analysis will do."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy import special

from suspense.analysis import Analysis
from suspense.arrays import FloatArray
from suspense.effects.ontology import Condition, Definition, Ontology, load_ontology
from suspense.effects.reference import shipped_reference
from suspense.effects.traits import EFFECT, FEWEST_SCENES, MEASURES, Curves, trait
from suspense.manuscript.quotations import first_lines, last_lines, telling_lines
from suspense.manuscript.view import View
from suspense.output import StrPath

FEWEST, MOST = 20, 60
# How far a rule may miss, in standard deviations, and still make up a short list.
_NEAR = 1.5
# A scene already quoted gives way to one within this many standard deviations of it.
_QUOTED = 0.3
_LEVELS = ("mean(effect_", "mean(state_")
_COMMON_LENGTH = 10  # scenes
# The columns whose scale each setting fixes.
_SCALES = {
    "states": (*MEASURES, "complexity"),
    "pivot": ("pivot",),
    **dict.fromkeys(["embedder", "window_words"], ("speed", "volume", "circuitousness")),
}
# The state whose words mark the lines of a scene in which an effect or measure shows.
_CUES = {
    **dict.fromkeys(["pursuit", "heroism"], "clash"),
    **dict.fromkeys(["urgency", "foreboding", "suspense"], "threat"),
    **dict.fromkeys(["puzzle", "eeriness"], "mystery"),
    **dict.fromkeys(["reversal", "betrayal", "plot_twist"], "reveal"),
    **dict.fromkeys(["cosiness", "humour", "longing", "tenderness"], "joy"),
    **dict.fromkeys(["melancholy", "pity"], "sadness"),
    "horror": "loss",
    "wonder": "surprise",
}


@dataclass(frozen=True)
class Element:
    """`strength` is the share of reference stories that it beats on its rule's first condition.

    A `faint` one just misses its rule, and is listed because the story has few others.
    """

    name: str
    dimension: str
    meaning: str
    rule: str
    spoiler: bool
    strength: float
    faint: bool
    scene: int | None
    place: str
    passage: str


@dataclass(frozen=True)
class StoryElements:
    """`kind` says whether the story was ranked among prose or among synopses."""

    title: str
    kind: str
    elements: tuple[Element, ...]
    notes: tuple[str, ...]
    signature: dict[str, Any] = field(repr=False)

    def by_dimension(self) -> dict[str, tuple[Element, ...]]:
        dimensions = dict.fromkeys(element.dimension for element in self.elements)
        return {d: tuple(e for e in self.elements if e.dimension == d) for d in dimensions}

    def to_dict(self) -> dict[str, Any]:
        elements = [asdict(element) for element in self.elements]
        return {"format": 1, **asdict(self), "elements": elements, "notes": list(self.notes)}


@dataclass(frozen=True)
class Match:
    """`margin` is by how many standard deviations the rule's weakest condition holds."""

    definition: Definition
    margin: float


@dataclass(frozen=True, eq=False)
class Profile:
    """A story's traits as standard scores among reference stories like it."""

    kind: str
    scores: dict[str, float]
    curves: Curves
    rates: Mapping[str, float]

    @classmethod
    def of(cls, analysis: Analysis, kind: str | None = None) -> Profile:
        reference, curves = shipped_reference(), Curves.of(analysis)
        kind = reference.kind_of(analysis, curves, kind)
        scores = reference.scores(curves, kind) if _has_effects(analysis) else {}
        unlike = _off_scale(analysis.signature)
        scores = {name: score for name, score in scores.items() if not name.endswith(unlike)}
        return cls(kind, scores, curves, reference.rates if kind == "prose" else {})

    @property
    def levels(self) -> dict[str, float]:
        """How much of each effect and state it has, on one scale for stories of any length."""
        scores = shipped_reference().scores(self.curves, self.kind, _COMMON_LENGTH)
        # Where in the story they fall adds mostly noise to a comparison.
        return {name: score for name, score in scores.items() if name.startswith(_LEVELS)}

    def matches(self, ontology: Ontology) -> list[Match]:
        """The rules that hold, widest margin first, cut to `MOST` or made up to `FEWEST`."""
        near = [Match(each, self._margin(each)) for each in ontology]
        near = sorted((m for m in near if m.margin > -_NEAR), key=lambda match: -match.margin)
        # A list is made up only where there are rules enough that it could have been filled.
        fewest = FEWEST if len(ontology) > MOST and len(self.curves) >= FEWEST_SCENES else 0
        return near[: min(max(sum(match.margin > 0 for match in near), fewest), MOST)]

    def _margin(self, definition: Definition) -> float:
        first, scores = definition.conditions[0], self.scores
        margin = min(
            each.sign * (scores[each.trait] - each.cut) if each.trait in scores else -math.inf
            for each in definition.conditions
        )
        # However a story ranks, it lacks an effect that its best scene has less of than most.
        if first.sign > 0 and first.column in self.rates and margin > -_NEAR:
            best = self.curves.highest[first.statistic][first.column]
            return margin if best >= self.rates[first.column] else min(margin, 0) - _NEAR / 3
        return margin

    def evidence(self, condition: Condition) -> FloatArray:
        """How well each scene shows the condition; for a whole story's shape, how it turns."""
        column = "pivot" if condition.statistic == "story" else condition.column
        values = condition.sign * self.curves.column(column)
        return np.where(
            self.curves.inside(condition.statistic) & ~np.isnan(values), values, -np.inf
        )


def find_elements(
    analysis: Analysis, *, ontology: Ontology | StrPath | None = None, kind: str | None = None
) -> StoryElements:
    """A story's elements by dimension, strongest first. `kind` is "prose" or "synopsis"."""
    ontology, profile = load_ontology(ontology), Profile.of(analysis, kind)
    view, quoted, elements = View(analysis, None), np.zeros(len(profile.curves)), []
    for match in profile.matches(ontology):
        evidence = profile.evidence(match.definition.conditions[0])
        spread = evidence[np.isfinite(evidence)].std() if np.isfinite(evidence).any() else 0
        at = int((evidence - _QUOTED * spread * np.minimum(quoted, 2)).argmax())
        quoted[at] += 1
        elements.append(_element(match, profile, view, profile.curves.scenes[at]))
    order = list(dict.fromkeys(definition.dimension for definition in ontology))
    elements.sort(key=lambda each: (order.index(each.dimension), each.faint, -each.strength))
    notes = _notes(analysis, profile, sum(element.faint for element in elements))
    return StoryElements(analysis.title, profile.kind, tuple(elements), notes, analysis.signature)


def _element(match: Match, profile: Profile, view: View, scene: int) -> Element:
    definition, first = match.definition, match.definition.conditions[0]
    text, subject = view.text(scene), first.column.removeprefix(EFFECT).removeprefix("state_")
    if first.statistic == "last":
        passage = last_lines(text)
    elif first.sign < 0 or subject == "lingering":
        passage = first_lines(text)
    else:
        passage = telling_lines(text, _CUES.get(subject, subject))
    return Element(
        *(definition.name, definition.dimension, definition.meaning, definition.rule),
        spoiler=definition.spoiler,
        strength=float(special.ndtr(first.sign * profile.scores[first.trait])),
        faint=bool(match.margin <= 0),
        scene=scene,
        place=view.at(scene)["place"],
        passage=passage,
    )


def _has_effects(analysis: Analysis) -> bool:
    return any(name.startswith(EFFECT) for name in analysis.scenes)


def _off_scale(signature: Mapping[str, Any]) -> tuple[str, ...]:
    """How the names end of traits that other settings put on another scale than the reference's."""
    usual = shipped_reference().signature
    return tuple(
        trait("", column)
        for setting, columns in _SCALES.items()
        if signature.get(setting) != usual[setting]
        for column in columns
    )


def _notes(analysis: Analysis, profile: Profile, faint: int) -> tuple[str, ...]:
    if not _has_effects(analysis):
        return ("This reader gives no scene effects, so there are no elements. The default does.",)
    usual = shipped_reference().signature
    notes = {
        "This reads as a synopsis, so it is ranked among synopses.": profile.kind == "synopsis",
        f"Elements of position and shape need {FEWEST_SCENES} scenes.": (
            len(profile.curves) < FEWEST_SCENES
        ),
        f"Few rules hold outright, so the list includes near misses, marked faint: {faint}.": faint,
        "The reference stories were read with other settings, so the elements are rough.": any(
            analysis.signature.get(key) != usual[key] for key in ("heads", "scene_words")
        ),
        "Elements that need the default states, pivot or path are passed over.": bool(
            _off_scale(analysis.signature)
        ),
    }
    return tuple(note for note, holds in notes.items() if holds)
