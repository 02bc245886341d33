"""Findings about where a story grips and where it sags."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from suspense.arrays import BoolArray, FloatArray
from suspense.manuscript.moments import Moment, Section, Stretch
from suspense.manuscript.quotations import first_lines, last_lines, telling_lines
from suspense.manuscript.turns import twist_scores
from suspense.manuscript.view import View, peaks
from suspense.manuscript.wording import counted, reading_time
from suspense.measures.smoothing import rolling_mean, smoothing_width

_MOST = 3
# Percentiles among the reference's scenes.
_SLACK_UNDER, _USUAL, _TENSE_OVER = 30, 50, 70
# A slack stretch is at least this many scenes: 4 in a short story, and up to 8 in a novel.
_SHORTEST_SLACK = 4, 8
# Romantic tension holds a reader where nothing else is at stake. This is its probability.
LONGING = 0.2
_FEWEST_FOR_A_CLIMAX = 3  # scenes
# A teaser from later than this would give away how things turn out.
_LATEST_TEASER = 2 / 3
_CLEAR_OF_TWISTS = 2  # scenes


def slack_stretches(view: View) -> Section:
    suspense = view.column("suspense")
    slack = view.percentiles("suspense", _nearby(suspense)) < _SLACK_UNDER
    slack &= (view.percentiles("suspense", suspense) < _USUAL) & np.isnan(twist_scores(view))
    slack |= ~view.usable  # a scrap says nothing either way
    if "longing" in (effects := view.analysis.effects):
        longing = effects["longing"].to_numpy(float)
        slack &= np.maximum(longing, _nearby(longing)) < LONGING
    shortest = int(np.clip(len(view) // 25, *_SHORTEST_SLACK))
    runs = [run[view.usable[run]] for run in _runs(slack)]
    words = np.maximum(view.analysis.scenes["words"].to_numpy(), 1)
    runs = sorted((run for run in runs if len(run) >= shortest), key=lambda run: -words[run].sum())
    found = tuple(_stretch(view, int(run[0]), int(run[-1])) for run in runs[:_MOST])
    if not found:
        note = f"Suspense never stays low for {shortest} scenes together."
    else:
        note = "" if view.norms else "Without norms, these are slack only for this story."
    return Section("slack", "Longest slack stretches", found, note)


def climax(view: View) -> Section:
    """Where most is at stake for several scenes together.

    Suspense alone would miss it: entropy stops rising once the outcome is in the balance.
    """
    suspense = view.column("suspense")
    stakes = suspense
    if view.analysis.space.calm:
        stakes = np.where(view.usable, view.states @ view.stirring, np.nan)
    if view.usable.sum() < _FEWEST_FOR_A_CLIMAX:
        return Section("climax", "The climax", (), "The story is too short to have a climax.")
    reach = max(smoothing_width(len(view)) // 3, 1)
    (middle,) = peaks(rolling_mean(stakes, 2 * reach + 1), 1, 0)
    around = np.abs(np.arange(len(view)) - middle) <= reach
    (scene,) = peaks(np.where(around, stakes, np.nan), 1, 0)
    value = float(np.nanmax(suspense[around]))
    rank, at = view.rank("suspense", value), view.at(scene)
    if rank and rank.percentile < _TENSE_OVER:
        note = (
            f"No climax stands out. Even at its height, in {at['place']}, suspense is only {rank}."
        )
        return Section("climax", "The climax", (), note)
    height = "Most is at stake" if view.analysis.space.calm else "Suspense is highest"
    claim = f"{height} here, {at['position']:.0%} of the way through"
    moment = Moment(
        **at,
        quotation=telling_lines(view.text(scene), view.mood(scene)),
        claim=f"{claim}. Suspense peaks {rank}." if rank else f"{claim}.",
        value=value,
        rank=rank,
    )
    return Section("climax", "The climax", (moment,), "")


def teasers(view: View, secrets: Sequence[Moment]) -> Section:
    """Tense scenes that settle nothing, and lie clear of `secrets` and of every lesser twist."""
    suspense, space = view.column("suspense"), view.analysis.space
    allowed = (view.percentiles("suspense", suspense) >= _TENSE_OVER) & (
        view.positions <= _LATEST_TEASER
    )
    allowed &= ~space.turning_mask[(view.states * view.stirring).argmax(axis=1)]
    allowed &= np.isnan(twist_scores(view))
    for secret in secrets:
        allowed &= np.abs(np.arange(len(view)) - secret.scene) > _CLEAR_OF_TWISTS
    found = []
    for scene in peaks(np.where(allowed, suspense, np.nan), _MOST, max(len(view) // 20, 1)):
        rank = view.rank("suspense", suspense[scene])
        found.append(
            Moment(
                **view.at(scene),
                quotation=last_lines(view.text(scene)),
                claim=f"Suspense is {rank or 'high for this story'}, and no twist was found here.",
                value=float(suspense[scene]),
                rank=rank,
            )
        )
    note = (
        "" if found else "No scene in the first two thirds is both tense and clear of the twists."
    )
    return Section("teasers", "Teasers, for a blurb or trailer", tuple(found), note)


def _nearby(values: FloatArray) -> FloatArray:
    return rolling_mean(values, 3)


def _runs(marked: BoolArray) -> list[np.ndarray]:
    scenes = np.flatnonzero(marked)
    return np.split(scenes, np.flatnonzero(np.diff(scenes) > 1) + 1)


def _stretch(view: View, first: int, last: int) -> Stretch:
    words = int(view.analysis.scenes["words"].iloc[first : last + 1].sum())
    value = float(np.nanmean(view.column("suspense")[first : last + 1]))
    rank, start, end = view.rank("suspense", value), view.at(first), view.at(last)
    size = (
        f"{counted(words, 'word')} ({reading_time(words)})"
        if words
        else f"{last + 1 - first} scenes"
    )
    claim = f"Suspense stays low for {size}"
    if last == len(view) - 1:
        claim += ", to the story's end"
    elif end["chapter"] != start["chapter"]:
        claim += f", into {end['place']}"
    return Stretch(
        **start,
        quotation=first_lines(view.text(first)),
        claim=f"{claim}. On average it is {rank}." if rank else f"{claim}.",
        value=value,
        rank=rank,
        last_scene=last,
        words=words,
    )
