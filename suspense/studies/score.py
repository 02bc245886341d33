"""One number a text, for best-of-N selection or as a reward."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.noise import NOISE
from suspense.scoring import analyze_many
from suspense.settings import Settings
from suspense.story import Story
from suspense.studies.batch.carried import encodable

FLOOR = 0.0  # an entropy is never less
# A few alarming words are not a story, and give the tests for noise nothing to go on.
FEWEST_WORDS = 30
_AT_ONCE = 256


def score(texts: Iterable[str], settings: Settings | None = None, **options: Any) -> list[float]:
    """Each text's mean suspense in bits, whatever else is in the batch.

    Text that is noise, shorter than 30 words or refused by the reader gets 0, the least possible.
    `options` are the fields of `Settings`.
    """
    if isinstance(texts, str):
        raise TypeError("Pass a list of texts. For one text, use score([text])[0].")
    settings = Settings.of(settings, options)
    scores: list[float] = []
    remaining = iter(texts)
    while group := [_story(text) for text in islice(remaining, _AT_ONCE)]:
        results = iter(analyze_many([story for story in group if story], settings))
        scores += [_score(next(results)) if story else FLOOR for story in group]
    return scores


def _story(text: str) -> Story | None:
    if not isinstance(text, str):
        raise TypeError(f"Each text must be a str, not {type(text).__name__}.")
    with suppress(InputError):
        if (story := Story.from_text(encodable(text))).words >= FEWEST_WORDS:
            return story
    return None


def _score(result: Analysis | InputError) -> float:
    if isinstance(result, InputError) or any(flag in NOISE for flag in result.flags):
        return FLOOR
    return float(result.summary["suspense"])
