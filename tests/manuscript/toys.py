"""A reader whose every value can be worked out by eye, and stories for it to read."""

import random
from dataclasses import dataclass, replace

import numpy as np

from suspense import Reading, Settings, Story, analyze
from suspense.reading.spaces import PLOT
from suspense.story import Chapter

MOODS = {
    "calm": {"steady": 0.94},
    "plain": {"steady": 0.7, "mystery": 0.2},
    "tense": {"steady": 0.3, "threat": 0.35, "mystery": 0.15, "clash": 0.1},
    "battle": {"clash": 0.5, "threat": 0.2, "loss": 0.1, "mystery": 0.1},
    "secret": {"reveal": 0.8},
    "yearning": {"steady": 0.94},
}


def state(mood):
    shares = np.array([MOODS[mood].get(name, 0.0) for name in PLOT.states])
    return shares + (1 - shares.sum()) / len(shares)


@dataclass(frozen=True)
class MoodReader:
    """A scene's state is the mean of the moods that it names, and is forecast to last."""

    space: object = PLOT

    @property
    def signature(self):
        return {"reader": "toy", "states": self.space.name}

    def read(self, story, progress=None):
        moods = [
            [w for w in scene.text.split() if w in MOODS] or ["plain"] for scene in story.scenes
        ]
        states = np.array([np.mean([state(mood) for mood in each], axis=0) for each in moods])
        longing = np.array([0.9 * ("yearning" in each) for each in moods])
        prior = np.full(7, 1 / 7)
        return Reading(
            self.space, states, states, prior, self.signature, effects={"longing": longing}
        )


class RandomEmbedder:
    signature = "random"

    def embed(self, windows):
        return np.array([[random.Random(w + str(i)).random() for i in range(64)] for w in windows])


SETTINGS = Settings(reader=MoodReader(), embedder=RandomEmbedder(), window_words=2000)


def prose(moods, seed=0):
    """A paragraph of 120 words, and so a scene, for each mood."""
    dice = random.Random(seed)

    def sentence(mood):
        words = [
            "".join(dice.choices("bdklmnprst", k=2)) + dice.choice(["an", "el", "ow"])
            for _ in range(7)
        ]
        return f"The {mood} {' '.join(words)} went."

    return "\n".join(" ".join(sentence(mood) for _ in range(12)) for mood in moods.split())


def story(*chapters, seed=0):
    return Story(
        "Toy",
        tuple(
            Chapter(f"Chapter {n}", prose(moods, seed + n)) for n, moods in enumerate(chapters, 1)
        ),
    )


def analysis(*chapters, **options):
    return analyze(story(*chapters), replace(SETTINGS, **options))


def shelf():
    """Six books of 40 to 90 scenes. The last three are tenser."""
    books = []
    for number in range(6):
        dice = random.Random(number)
        weights = [40, 45, 10, 3, 2] if number < 3 else [25, 30, 35, 8, 2]
        chapters = [
            " ".join(dice.choices(list(MOODS)[:5], weights, k=10)) for _ in range(4 + number)
        ]
        books.append(story(*chapters, seed=100 * number))
    return books
