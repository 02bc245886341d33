"""Recommending stories by what they do to the reader."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from suspense.arrays import BoolArray, FloatArray, IntArray
from suspense.effects.building import build_catalogue
from suspense.effects.catalogue import Catalogue
from suspense.effects.explanation import Explainer, Preference
from suspense.effects.importing import find_tag
from suspense.effects.outside import (
    WEIGHT,
    Blend,
    Candidates,
    blend_scores,
    blended,
    candidate_rows,
)
from suspense.effects.query import METHODS, Named, Query
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.settings import Settings
from suspense.story.tables import is_table

TOP = 10


@dataclass(frozen=True)
class Recommendation:
    """`score` is `effects_score`, unless that was blended with another."""

    id: str
    title: str
    score: float
    effects_score: float
    shared: tuple[str, ...]
    explanation: str


@dataclass(frozen=True)
class Recommendations:
    """`blend` names the other score, if there is one, and `weight` is its share."""

    method: str
    blend: str | None
    weight: float
    likes: tuple[str, ...]
    dislikes: tuple[str, ...]
    narrative_signature: tuple[Preference, ...]
    results: tuple[Recommendation, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"format": 1, **asdict(self)}


def recommend(
    catalogue: Catalogue | StrPath,
    likes: Named | Iterable[Named],
    dislikes: Named | Iterable[Named] = (),
    *,
    method: str = METHODS[0],
    top: int | None = None,
    require: Iterable[str] = (),
    exclude: Iterable[str] = (),
    candidates: Candidates | None = None,
    blend: Blend | None = None,
    score_column: str | None = None,
    weight: float | None = None,
    spoilers: bool = False,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> Recommendations:
    """Stories like the liked ones, each given as a title, an id, a file, a Story or an Analysis.

    `top` is 10, or with `candidates` all of them. `settings` are for reading a manuscript.
    """
    _check(method, top, blend, weight, score_column)
    catalogue, notes = open_catalogue(catalogue), list[str]()
    allowed = _having(catalogue, require, exclude)
    if candidates is not None:
        allowed &= np.isin(np.arange(len(catalogue)), candidate_rows(catalogue, candidates, notes))
    label, other = None, None
    if blend is not None:
        label, other = blend_scores(catalogue, blend, score_column, notes)
    weight = 0.0 if blend is None else WEIGHT if weight is None else weight

    query = Query.of(catalogue, likes, dislikes, settings, progress)
    allowed[query.rows] = False
    if candidates is None:
        allowed &= catalogue.matrix @ query.liked > 0
    rows = np.flatnonzero(allowed)
    scores = by_effects = query.scores(method)[rows]
    if other is not None:
        scores = blended(by_effects, other[rows], weight)
        if unscored := np.isnan(other[rows]).sum():
            notes.append(f"Stories with no score to blend, which rank last by it: {unscored:,}.")
    if not len(rows):
        notes.append("No other story shares an element with those liked and meets the conditions.")

    explainer = Explainer(query, spoilers)
    results = tuple(
        Recommendation(
            catalogue.ids[rows[at]],
            catalogue.lookup.label(rows[at]),
            float(scores[at]),
            float(by_effects[at]),
            *explainer.explain(rows[at]),
        )
        for at in best(scores, top or (TOP if candidates is None else len(rows)))
    )
    liked, disliked = (tuple(s.label for s in side) for side in (query.likes, query.dislikes))
    signature = explainer.signature()
    return Recommendations(method, label, weight, liked, disliked, signature, results, tuple(notes))


def open_catalogue(source: Catalogue | StrPath) -> Catalogue:
    """A saved catalogue, or that of a run's folder."""
    if isinstance(source, Catalogue):
        return source
    path = Path(source)
    if is_table(path) and path.suffix.lower() != ".json":
        raise InputError(
            f"{path.name} is a table. Make a catalogue of it with `suspense catalogue import`."
        )
    return build_catalogue(path) if path.is_dir() else Catalogue.load(path)


def best(scores: FloatArray, most: int) -> IntArray:
    """The places of the highest scores, best first; of equals, the earlier."""
    cut = np.partition(scores, -most)[-most] if 0 < most < len(scores) else -np.inf
    high = np.flatnonzero(scores >= cut)
    return np.asarray(high[np.argsort(-scores[high], kind="stable")[:most]])


def _having(catalogue: Catalogue, require: Iterable[str], exclude: Iterable[str]) -> BoolArray:
    names = [tag.name for tag in catalogue.tags]
    required, excluded = (
        {find_tag(name, names) for name in ([side] if isinstance(side, str) else side)}
        for side in (require, exclude)
    )
    for both in required & excluded:
        raise InputError(f"{names[both]!r} is both required and excluded. Choose one.")
    signs = np.zeros(len(names))
    signs[list(required)], signs[list(excluded)] = 1, -1
    return np.asarray(catalogue.matrix @ signs == len(required))


def _check(
    method: str, top: int | None, blend: Blend | None, weight: float | None, column: str | None
) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method called {method!r}. Use {' or '.join(METHODS)}.")
    if top is not None and top < 1:
        raise InputError("Ask for at least 1 story with --top.")
    if blend is None and (weight is not None or column is not None):
        raise InputError("--weight and --score-column are for a blend. Add --blend.")
    if weight is not None and not 0 <= weight <= 1:
        raise InputError("--weight is the other score's share, from 0 to 1.")
