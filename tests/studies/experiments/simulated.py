"""Analyses with a known answer, made with no model."""

import numpy as np
from scipy.special import expit

from suspense.reading import Reading, StateSpace
from suspense.scoring import measure
from suspense.story import Chapter, Scene


def book(seed, rise=0.0, chapters=12, **signature):
    """Every third scene stops mid-paragraph, and is as suspenseful as can be."""
    random = np.random.default_rng(seed)
    chapter = np.repeat(np.arange(chapters), random.integers(5, 14, chapters))
    last = np.append(np.diff(chapter) > 0, True)
    whole = last | (np.arange(len(chapter)) % 3 > 0)
    tense = np.where(whole, expit(-2.5 + 0.3 * random.normal(size=len(chapter)) + rise * last), 0.5)
    states = np.column_stack([1 - tense, tense])
    reading = Reading(StateSpace("mood", ("calm", "tense")), states, states, states.mean(0), {})
    scenes = [
        Scene("Words.", *pair) for pair in zip(chapter, [120] * len(last), whole, strict=True)
    ]
    return measure(
        reading,
        scenes,
        [Chapter("", "")] * chapters,
        signature={"pivot": "jsd", "scene_words": 120, **signature},
        title=f"Book {seed}",
    )
