"""Labelled passages: their file format, and the targets that they give."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from suspense.arrays import BoolArray, FloatArray, IntArray
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading.spaces import EMOTION, PLOT, StateSpace
from suspense.story import Story
from suspense.story.tables import read_rows

RATINGS = ("suspense", "twist")
TOP_RATING = 9

Run = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Labels:
    """Runs of consecutive passages. Arrays have a row for each passage, NaN where unlabelled.

    Run i is `stories[i]`, and its passages are rows `edges[i]:edges[i + 1]`.
    """

    stories: Sequence[Story]
    authors: np.ndarray
    splits: np.ndarray
    spaces: Mapping[str, StateSpace]
    states: Mapping[str, FloatArray]
    ratings: Mapping[str, FloatArray]
    effects: Mapping[str, FloatArray]

    @cached_property
    def edges(self) -> IntArray:
        return np.cumsum([0, *(len(story.scenes) for story in self.stories)])

    @cached_property
    def follows(self) -> BoolArray:
        """Whether each passage has one before it in its run."""
        return ~np.isin(np.arange(self.edges[-1]), self.edges)

    def rows(self, runs: Iterable[int]) -> IntArray:
        return np.concatenate([np.arange(self.edges[run], self.edges[run + 1]) for run in runs])

    @classmethod
    def from_runs(cls, runs: Iterable[Run], space: StateSpace | None = None) -> Labels:
        """Without a `space`, the built-in ones that the passages are labelled in."""
        runs = list(runs)
        stories = [_story(run, number) for number, run in enumerate(runs, 1)]
        passages = [
            (f"Run {number}, passage {place}", passage)
            for number, run in enumerate(runs, 1)
            for place, passage in enumerate(run["passages"], 1)
        ]
        keys = {key for _, passage in passages for key in passage}
        spaces = [space] if space else [known for known in (PLOT, EMOTION) if known.name in keys]
        if not spaces:
            raise InputError(
                "No passage has `plot` or `emotion` labels. Name a space with --states."
            )
        ratings = {
            name: np.array([_rating(where, passage, name) for where, passage in passages])
            for name in RATINGS
            if name in keys
        }
        return cls(
            stories,
            np.array([str(run.get("author") or f"run {at}") for at, run in enumerate(runs)]),
            np.array([str(run.get("split")).lower() for run in runs]),
            {each.name: each for each in spaces},
            {each.name: _targets(each, passages, ratings) for each in spaces},
            ratings,
            _effects(passages),
        )


def read_runs(path: StrPath) -> list[Run]:
    """JSON Lines, gzipped or not, with one run to a line."""
    return list(read_rows(path))


def stakes_weighted(plot: FloatArray, suspense: FloatArray, twist: FloatArray) -> FloatArray:
    """Plot labels to states in which `steady` takes all that does not matter.

    A state counts as far as something hangs on it, and a twist counts as its kind of turn.
    """
    turn = np.clip((twist - 2) / 4, 0, 1)[:, None]
    kind = (plot + 0.02) * PLOT.turning_mask
    stakes = (suspense[:, None] / TOP_RATING) ** 2
    states = (1 - turn) * plot * stakes + turn * kind / kind.sum(axis=1, keepdims=True)
    states[:, 0] = np.maximum(1 - states[:, 1:].sum(axis=1), 0)
    return np.asarray(states)


def _story(run: Run, number: int) -> Story:
    passages = run.get("passages") if isinstance(run, Mapping) else None
    if not isinstance(passages, list) or not all(isinstance(each, Mapping) for each in passages):
        raise InputError(f"Run {number} needs `passages`, a list of objects with text and labels.")
    try:
        return Story.from_scenes([passage.get("text") for passage in passages])
    except InputError as error:
        raise InputError(f"Run {number}: {error}") from error


def _targets(
    space: StateSpace, passages: Sequence[tuple[str, Run]], ratings: Mapping[str, FloatArray]
) -> FloatArray:
    shares = np.array([_shares(where, passage, space) for where, passage in passages])
    if space != PLOT or set(ratings) != set(RATINGS):
        return shares
    for name, values in ratings.items():
        if np.isnan(values).any():
            raise InputError(
                f"{passages[int(np.isnan(values).argmax())][0]} has no `{name}` rating."
            )
    return stakes_weighted(shares, ratings["suspense"], ratings["twist"])


def _shares(where: str, passage: Run, space: StateSpace) -> FloatArray:
    label = passage.get(space.name, passage.get("state"))
    label = {label: 1} if isinstance(label, str) else label
    if not isinstance(label, Mapping):
        raise InputError(f"{where} needs `{space.name}` or `state`: a state, or shares of states.")
    if unknown := sorted(set(label) - set(space.states)):
        raise InputError(f"{where} has the state {unknown[0]!r}. Use {', '.join(space.states)}.")
    if not all(_in_range(share, 1e9) for share in label.values()) or not sum(label.values()):
        raise InputError(f"{where} needs shares that are numbers, none negative and not all zero.")
    return np.array([label.get(state, 0) for state in space.states]) / sum(label.values())


def _rating(where: str, passage: Run, name: str) -> float:
    if (rating := passage.get(name)) is None:
        return math.nan
    if not _in_range(rating, TOP_RATING):
        raise InputError(f"{where} has `{name}` {rating!r}. Use a number from 0 to {TOP_RATING}.")
    return float(rating)


def _in_range(value: object, top: float) -> bool:
    return isinstance(value, int | float) and 0 <= value <= top


def _effects(passages: Sequence[tuple[str, Run]]) -> dict[str, FloatArray]:
    lists = [passage.get("effects") for _, passage in passages]
    for (where, _), names in zip(passages, lists, strict=True):
        if not isinstance(names, list | None) or not all(isinstance(n, str) for n in names or []):
            raise InputError(f"{where} needs `effects` to be a list of names, or null.")
    return {
        effect: np.array([math.nan if names is None else effect in names for names in lists], float)
        for effect in sorted({name for names in lists for name in names or []})
    }
