"""One more output, which tells prose from the same sentences in another order."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from suspense.reading.fitting.features import Source
from suspense.reading.fitting.labels import Labels
from suspense.reading.fitting.training import Readout, train
from suspense.reading.reading import Progress
from suspense.story import Story, split_sentences

_PENALTY = 0.02


def train_spotter(source: Source, layer: int, real: Sequence[Story], progress: Progress) -> Readout:
    """A readout whose one output is `column/shuffled`. It needs no labels but its own."""
    random = np.random.default_rng(0)
    stories = [*real, *(_shuffled(story, random) for story in real)]
    sizes = [len(story.scenes) for story in stories]
    marks = np.repeat(np.arange(len(stories)) >= len(real), sizes).astype(float)
    marked = Labels(stories, np.empty(0), np.empty(0), {}, {}, {}, {"shuffled": marks})
    tokens = source.tokens(stories, layer, progress)
    readout = train(tokens, marked, np.arange(len(stories)), _PENALTY)
    return Readout(("column/shuffled",), readout.weights)


def _shuffled(story: Story, random: np.random.Generator) -> Story:
    scenes = [split_sentences(scene.text) for scene in story.scenes]
    sentences = random.permutation(np.array([each for scene in scenes for each in scene], object))
    cuts = np.cumsum([len(scene) for scene in scenes])[:-1]
    return Story.from_scenes([" ".join(scene) for scene in np.split(sentences, cuts)])
