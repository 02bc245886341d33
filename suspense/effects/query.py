"""The stories that a reader liked and disliked: in the catalogue, or new manuscripts."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from suspense.analysis import Analysis
from suspense.arrays import FloatArray
from suspense.effects.catalogue import Catalogue
from suspense.effects.elements import Profile
from suspense.effects.ontology import define
from suspense.effects.overlap import paper_score, tally
from suspense.errors import InputError
from suspense.reading import Progress
from suspense.scoring import analyze
from suspense.settings import Settings
from suspense.story import Story
from suspense.studies.batch.run import differences

METHODS = ("profile", "paper")
Named = str | int | os.PathLike[str] | Story | Analysis
# Standard scores this close on every trait come from the same text.
_SAME = 0.1


@dataclass(frozen=True, eq=False)
class Example:
    """`rows` are its places in the catalogue, which a manuscript has only if it is there too."""

    label: str
    tags: Sequence[int]
    profile: FloatArray | None
    rows: tuple[int, ...]

    @classmethod
    def at(cls, catalogue: Catalogue, row: int) -> Example:
        profile = None if catalogue.profiles is None else catalogue.profiles[row]
        return cls(catalogue.lookup.label(row), catalogue.tagged[row], profile, (row,))

    @classmethod
    def of(cls, catalogue: Catalogue, analysis: Analysis) -> Example:
        _require_alike(catalogue, analysis.signature)
        found = Profile.of(analysis)
        levels = found.levels
        places = {tag.name: place for place, tag in enumerate(catalogue.tags)}
        ontology = tuple(define(t.name, t.dimension, t.meaning, t.rule) for t in catalogue.tags)
        tags = sorted(places[match.definition.name] for match in found.matches(ontology))
        profile = np.array([levels.get(name, 0.0) for name in catalogue.traits])
        rows = np.flatnonzero(np.abs(catalogue.profiles - profile).max(axis=1) < _SAME)
        return cls(analysis.title or "your manuscript", tags, profile, tuple(rows.tolist()))


@dataclass(frozen=True, eq=False)
class Query:
    catalogue: Catalogue
    likes: Sequence[Example]
    dislikes: Sequence[Example]

    @classmethod
    def of(
        cls,
        catalogue: Catalogue,
        likes: Named | Iterable[Named],
        dislikes: Named | Iterable[Named] = (),
        settings: Settings | None = None,
        progress: Progress | None = None,
    ) -> Query:
        # Every name is checked before the model reads any manuscript.
        sides = [
            list(dict.fromkeys(_locate(catalogue, name) for name in _several(side)))
            for side in (likes, dislikes)
        ]
        if not sides[0]:
            raise InputError("Name at least one story that you liked, with --like.")
        for both in set(sides[0]) & set(sides[1]):
            label = catalogue.lookup.label(both) if isinstance(both, int) else both
            raise InputError(f"{label} is both liked and disliked. Choose one.")
        liked, disliked = (
            [_example(catalogue, story, settings, progress) for story in side] for side in sides
        )
        return cls(catalogue, liked, disliked)

    @cached_property
    def liked(self) -> FloatArray:
        """How many of the liked stories have each tag."""
        return tally([story.tags for story in self.likes], len(self.catalogue.tags))

    @cached_property
    def disliked(self) -> FloatArray:
        return tally([story.tags for story in self.dislikes], len(self.catalogue.tags))

    @property
    def rows(self) -> list[int]:
        return [row for story in (*self.likes, *self.dislikes) for row in story.rows]

    def scores(self, method: str) -> FloatArray:
        """Of every story in the catalogue; higher is better."""
        if method == "paper":
            return paper_score(self.catalogue, self.liked, self.disliked)
        space = self.catalogue.space
        liked, disliked = (
            [space.point(story.tags, story.profile) for story in side]
            for side in (self.likes, self.dislikes)
        )
        return space.score(liked, disliked)


def _several(names: Named | Iterable[Named]) -> Iterable[Named]:
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else names


def _locate(catalogue: Catalogue, name: Named) -> int | Path | Story | Analysis:
    """A title or id comes before a file of that name, which `./name` picks."""
    if isinstance(name, Story | Analysis):
        return name
    if isinstance(name, os.PathLike):
        return Path(name)
    name = str(name)
    spelled_as_path = name.startswith((".", "/")) or os.path.isabs(name)  # noqa: PTH117
    # Path.exists raises on a name that is too long to be a file's.
    if os.path.exists(name) and (spelled_as_path or not catalogue.lookup.matching(name)):  # noqa: PTH110
        return Path(name)
    return catalogue.lookup.find(name)


def _example(
    catalogue: Catalogue,
    story: int | Path | Story | Analysis,
    settings: Settings | None,
    progress: Progress | None,
) -> Example:
    if isinstance(story, int):
        return Example.at(catalogue, story)
    if catalogue.signature is None:
        raise InputError(
            "This catalogue has imported tags, which a manuscript cannot be given. Name a story in "
            "it, or build one from a run with `suspense catalogue build`."
        )
    if isinstance(story, Path):
        story = Analysis.load(story) if story.suffix.lower() == ".json" else Story.from_file(story)
    if isinstance(story, Story):
        settings = settings or Settings()
        _require_alike(catalogue, settings.signature(story))
        story = analyze(story, settings, progress=progress)
    return Example.of(catalogue, story)


def _require_alike(catalogue: Catalogue, signature: dict[str, object]) -> None:
    if unlike := differences(catalogue.signature or {}, signature):
        raise InputError(
            f"The catalogue's stories were read with other settings than the manuscript ({unlike})."
            " Use the same settings, or score the catalogue's stories again."
        )
