"""Text that only looks like a story. It can read as very tense, so studies must set it aside."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

import numpy as np

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.noise.cohesion import Cohesion
from suspense.noise.wording import WordOrder, echo_share, tokens_of
from suspense.shipped import MODELS
from suspense.stored import stored
from suspense.story import Story, require_english

STATISTICS = MODELS / "noise.json"
NOISE = ("looping", "salad", "shuffled")
NOTES = {
    "looping": "The text repeats itself in a loop, so its figures say little.",
    "truncated": "The text stops mid-sentence, so its last scene is not a real ending.",
    "salad": "Much of the text is words in no grammatical order, so its figures say little.",
    "shuffled": "The sentences do not follow from one another, so the figures say little.",
}

_FEWEST_TOKENS = 30
_SAMPLES, _SAMPLE_CHARACTERS = 20, 3000  # of a longer text, which is judged by these alone
# In the training stories, 999 stretches in 1,000 have an affinity over 0.2 bits and over a quarter
# grammar words, and no story echoes more than a sixth of its phrases.
_LEAST_AFFINITY, _LEAST_GRAMMAR, _MOST_ECHOES = 0.0, 0.2, 0.35
_SALAD_SHARE = 0.25  # of the stretches: a story can start well and fall apart


def find_flags(story: Story, columns: Mapping[str, FloatArray]) -> tuple[str, ...]:
    """Which of `NOTES` hold, in that order."""
    found = set(story.flags)
    tokens = [token for sample in _samples(story) for token in tokens_of(sample)]
    if len(tokens) >= _FEWEST_TOKENS:
        if echo_share(tokens) > _MOST_ECHOES:
            found.add("looping")
        affinity, grammar = _english()[0].stretches(tokens)
        salad = (affinity < _LEAST_AFFINITY) | (grammar < _LEAST_GRAMMAR)
        if salad.mean() >= _SALAD_SHARE and _in_english(story):
            found.add("salad")
    return tuple(flag for flag in NOTES if flag in found)


@cache
def _english() -> tuple[WordOrder, Cohesion]:
    with stored(STATISTICS, "a table of English word order") as saved:
        order = WordOrder(saved["common"], np.array(saved["affinity"]))
        return order, Cohesion(frozenset(order.common), np.array(saved["cohesion"]))


def _samples(story: Story) -> list[str]:
    text = "\n".join(chapter.text for chapter in story.chapters)
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return [text]
    step = len(text) // _SAMPLES
    return [text[at * step : at * step + _SAMPLE_CHARACTERS] for at in range(_SAMPLES)]


def _in_english(story: Story) -> bool:
    """A prompted reader takes other languages, whose word order is not ours to judge."""
    try:
        require_english(story)
    except InputError:
        return False
    return True
