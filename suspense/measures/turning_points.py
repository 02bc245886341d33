"""The five turning points of a plot (Papalampidi, Keller and Lapata 2019).

Each is a choice among the story's scenes, by where a scene lies and what the reader finds in it.
"""

from dataclasses import dataclass

import numpy as np

from suspense.arrays import FloatArray, IntArray

NAMES = ("opportunity", "change of plans", "point of no return", "major setback", "climax")
_REACH = 0.015  # of the story: how far from the median a likelier scene is preferred


@dataclass(frozen=True)
class TurningPoint:
    """The point lies from scene `earliest` to `latest` with probability 0.8."""

    name: str
    scene: int
    earliest: int
    latest: int


def features(states: FloatArray, words: IntArray) -> FloatArray:
    """(scenes, 3 + K): two of position, the scene's length, and its state against the story's."""
    position = (np.cumsum(words) - words / 2) / words.sum()
    length, logs = np.log(words), np.log(np.maximum(states, 1e-9))
    standard = (logs - logs.mean(axis=0)) / (logs.std(axis=0) + 1e-6)
    return np.column_stack(
        [np.log(position), np.log1p(-position), length - length.mean(), standard]
    )


def chances(scores: FloatArray) -> FloatArray:
    """(scenes, 5) scores to where each point may lie, given that the five come in order."""
    weights = np.exp(scores - scores.max(axis=0))
    joint = weights * _ways_before(weights) * _ways_before(weights[::-1, ::-1])[::-1, ::-1]
    return np.asarray(joint / joint.sum(axis=0))


def turning_points(scores: FloatArray) -> list[TurningPoint]:
    """In order, each near its median, which is the guess with the least expected distance.

    It needs five scenes. A scene whose scores are -inf is never chosen.
    """
    reach = int(_REACH * len(scores))
    points: list[TurningPoint] = []
    for name, chance in zip(NAMES, chances(scores).T, strict=True):
        earliest, median, latest = np.searchsorted(np.cumsum(chance), [0.1, 0.5, 0.9]).tolist()
        first = max(median - reach, points[-1].scene + 1 if points else 0)
        scene = first + int(chance[first : max(first, median + reach) + 1].argmax())
        points.append(TurningPoint(name, scene, min(earliest, scene), max(latest, scene)))
    return points


def _ways_before(weights: FloatArray) -> FloatArray:
    """For each scene and point, the weight of all ways to place the earlier points before it."""
    ways = np.ones_like(weights)
    for point in range(1, weights.shape[1]):
        placed = np.cumsum(ways[:, point - 1] * weights[:, point - 1])
        ways[:, point] = np.concatenate([[0], placed[:-1]])
    return ways
