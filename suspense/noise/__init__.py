"""Text that only looks like a story. It can read as very tense, so studies must set it aside."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cache

import numpy as np

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.noise.cohesion import Cohesion
from suspense.noise.wording import WordOrder, echo_share, tokens_of
from suspense.shipped import MODELS
from suspense.stored import stored
from suspense.story import Story, require_english, split_sentences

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
# Prose has an affinity near 0.9 bits and salad near -0.85. Logs and reports in clipped English come
# near 0, with as few as one grammar word in seven.
_LEAST_AFFINITY, _LEAST_GRAMMAR = -0.2, 0.1
_MOST_ECHOES = 0.35  # twice the most in any training story
_SALAD_SHARE = 0.25  # of the stretches: a story can start well and fall apart
# A short text needs more evidence. These flag about 2 in 100 training stories of any one length.
_ENOUGH_WORDS, _ODDS_A_HALVING, _ODDS_A_DEVIATION = 850, 0.85, 0.4
_LOWEST_Z = 2.5  # below 0: where the reader is surer than this could outweigh, links go uncounted


def find_flags(story: Story, columns: Mapping[str, FloatArray]) -> tuple[str, ...]:
    """Which of `NOTES` hold. Only a reading with a `shuffled` column can give that flag."""
    found = set(story.flags)
    tokens = [token for sample in _samples(story) for token in tokens_of(sample)]
    if len(tokens) >= _FEWEST_TOKENS:
        if echo_share(tokens) > _MOST_ECHOES:
            found.add("looping")
        affinity, grammar = _english()[0].stretches(tokens)
        salad = (affinity < _LEAST_AFFINITY) | (grammar < _LEAST_GRAMMAR)
        if salad.mean() >= _SALAD_SHARE and _in_english(story):
            found.add("salad")
    if "shuffled" in columns and "salad" not in found and _shuffled(story, columns["shuffled"]):
        found.add("shuffled")
    return tuple(flag for flag in NOTES if flag in found)


def log_odds(chances: FloatArray) -> FloatArray:
    """A reader's chances that scenes are shuffled, in the form that can be averaged."""
    chances = np.clip(chances, 1e-4, 1 - 1e-4)
    return np.log(chances / (1 - chances))


def _shuffled(story: Story, chances: FloatArray) -> bool:
    """The reader's evidence, less what the links between sentences say for the given order."""
    odds = np.average(log_odds(chances), weights=[scene.words for scene in story.scenes])
    needed = max(_ODDS_A_HALVING * math.log2(_ENOUGH_WORDS / max(story.words, 1)), 0)
    if odds <= needed - _ODDS_A_DEVIATION * _LOWEST_Z:
        return False
    text = "\n".join(_samples(story)).replace("\n", "\n\n")
    return bool(odds - _ODDS_A_DEVIATION * _english()[1].z(split_sentences(text)) > needed)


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
