"""What a reading gains on request: sampled futures, and the field's other measures."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import numpy as np

from suspense.errors import InputError
from suspense.measures import resonance, turning_points
from suspense.reading import Progress, Reading
from suspense.reading.prompted.backend import StoryRefusedError
from suspense.reading.prompted.local import LocalModel
from suspense.reading.prompted.tokens import token_measures
from suspense.reading.spaces import PLOT
from suspense.shipped import MODELS
from suspense.stored import stored
from suspense.story import Story

if TYPE_CHECKING:
    from suspense.settings import Settings

TURNING_POINTS_FILE = MODELS / "turning_points.json"
# Each name that can be asked for, and the columns that it adds.
MEASURES = {
    "surprisal": ("surprisal", "token_entropy"),
    "novelty": ("novelty", "transience", "resonance"),
    "turning_points": ("turning_point",),
}
# The columns that also have a mean over each chapter and the story.
AVERAGED = (*MEASURES["surprisal"], *MEASURES["novelty"], "ely_suspense")

_ASKS_FOR = {column: [name] for name, columns in MEASURES.items() for column in (name, *columns)}
_ASKS_FOR |= {"entropy": ["surprisal"], "barron": ["novelty"], "all": list(MEASURES)}


def measure_names(asked: str | Iterable[str]) -> tuple[str, ...]:
    """The keys of `MEASURES` for a list of names, or names with commas. A column's will do."""
    names = set()
    for word in filter(str.strip, asked.split(",") if isinstance(asked, str) else asked):
        if (key := "_".join(word.lower().replace("-", " ").split())) not in _ASKS_FOR:
            raise InputError(
                f"No measure is called {word!r}. Use surprisal, novelty, turning-points or all."
            )
        names.update(_ASKS_FOR[key])
    return tuple(name for name in MEASURES if name in names)


def extend(
    story: Story, reading: Reading, settings: Settings, progress: Progress | None = None
) -> Reading | InputError:
    """The reading with all that the settings ask for, or why this story cannot have it."""
    if rollouts := settings.sampling:
        try:
            reading = rollouts.apply(
                story, reading, settings.loaded_reader, settings.whole_model, progress
            )
        except StoryRefusedError as error:
            return error
    if "surprisal" in settings.measures:
        reading = _with_surprisal(story, reading, settings, progress)
    if "novelty" in settings.measures:
        reading = _with_novelty(reading, settings.novelty_scenes)
    if "turning_points" in settings.measures:
        reading = _with_turning_points(story, reading)
    return reading


def _with_surprisal(
    story: Story, reading: Reading, settings: Settings, progress: Progress | None
) -> Reading:
    model = settings.whole_model
    if not isinstance(model, LocalModel):
        columns = dict.fromkeys(MEASURES["surprisal"], np.full(len(reading.states), np.nan))
        note = "Servers give no probabilities for the prompt, so there is no surprisal."
    else:
        columns = token_measures(story, model, settings.cache, progress)
        note = f"Surprisal and token entropy are bits a token, under {model.model.name}."
    return replace(reading, columns={**reading.columns, **columns}, notes=(*reading.notes, note))


def _with_novelty(reading: Reading, scale: int) -> Reading:
    columns = {
        name: getattr(resonance, name)(reading.states, scale) for name in MEASURES["novelty"]
    }
    note = f"Novelty needs {scale} scenes before, transience {scale} after, and resonance both."
    return replace(reading, columns={**reading.columns, **columns}, notes=(*reading.notes, note))


def _with_turning_points(story: Story, reading: Reading) -> Reading:
    count, needed = len(story.scenes), len(turning_points.NAMES)
    scraps = np.array([scene.scrap for scene in story.scenes])
    column = np.full(count, np.nan)
    points, notes = None, reading.notes
    if reading.space.states != PLOT.states:
        notes += (
            "Turning points are found from the plot states, so there are none in this space.",
        )
    elif (usable := count - scraps.sum()) < needed:
        notes += (f"Turning points need {needed} scenes; there are {usable}. Lower --scene-words.",)
    else:
        with stored(TURNING_POINTS_FILE, "the turning points' weights") as saved:
            weights = np.array(list(saved["weights"].values()))
        words = np.array([scene.words for scene in story.scenes])
        scores = turning_points.features(reading.states, words) @ weights
        scores[scraps] = -np.inf
        points = [asdict(point) for point in turning_points.turning_points(scores)]
        column[[point["scene"] for point in points]] = np.arange(1, needed + 1)
    return replace(
        reading,
        notes=notes,
        columns={**reading.columns, "turning_point": column},
        details={**reading.details, "turning_points": points},
    )
