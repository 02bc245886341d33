"""Saying in elements what a reader likes, and why a story is recommended."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from suspense.arrays import FloatArray
from suspense.effects.catalogue import Tag
from suspense.effects.query import Query

_IN_A_SIGNATURE = 8
_IN_A_SENTENCE = 3
_SUBJECT = re.compile(r"\((\w+)\)")


@dataclass(frozen=True)
class Preference:
    """`likes` and `dislikes` count the reader's stories with the element; `share` is of all."""

    name: str
    dimension: str
    meaning: str
    likes: int
    dislikes: int
    share: float


@dataclass(frozen=True, eq=False)
class Explainer:
    query: Query
    spoilers: bool

    def signature(self) -> tuple[Preference, ...]:
        """The elements that most set the liked stories apart from the rest."""
        query, catalogue = self.query, self.query.catalogue
        return tuple(
            Preference(
                *((tag := catalogue.tags[place]).name, tag.dimension, tag.meaning),
                int(query.liked[place]),
                int(query.disliked[place]),
                float(catalogue.counts[place] / len(catalogue)),
            )
            for place in self._varied(self._shown(np.flatnonzero(query.liked)), _IN_A_SIGNATURE)
        )

    def explain(self, row: int) -> tuple[tuple[str, ...], str]:
        """The elements that the story shares with the liked ones, and a sentence made of some."""
        query, tags = self.query, self.query.catalogue.tags
        shared = [place for place in query.catalogue.tagged[row] if query.liked[place]]
        if not (shown := self._shown(shared)):
            return (), (
                "All that it shares with the stories you liked would give the plot away."
                if shared
                else "It shares no element with the stories you liked."
            )
        left, clauses = self._varied(shown, _IN_A_SENTENCE), []
        while left:
            nearest = max(query.likes, key=lambda story: len(set(left).intersection(story.tags)))
            named = [tags[place] for place in left if place in nearest.tags]
            clauses.append(f"{_phrase(named)} with {nearest.label}")
            left = [place for place in left if place not in nearest.tags]
        sentence = f"It shares {_listed(clauses, ', and ')}"
        return tuple(tags[place].name for place in shown), sentence.removesuffix(".") + "."

    @cached_property
    def _weights(self) -> FloatArray:
        query = self.query
        # Squared, so that what recurs among the likes comes before what is merely rare.
        return np.asarray(query.liked**2 / (1 + query.disliked) ** 2 * query.catalogue.rarity)

    def _shown(self, places: Iterable[int]) -> list[int]:
        """The most telling first, without spoilers unless they were asked for."""
        tags = self.query.catalogue.tags
        safe = (place for place in places if self.spoilers or not tags[place].spoiler)
        return sorted(safe, key=lambda place: -self._weights[place])

    def _varied(self, places: Sequence[int], most: int) -> list[int]:
        """One for each effect: not "pervasive dread" and "rising dread" together."""
        firsts: dict[str, int] = {}
        for place in places:
            tag = self.query.catalogue.tags[place]
            subject = _SUBJECT.search(tag.rule)
            firsts.setdefault(subject[1] if subject else tag.name, place)
        return list(firsts.values())[:most]


def _phrase(tags: Sequence[Tag]) -> str:
    # An imported tag may be any part of speech, so it is quoted.
    if tags[0].rule:
        return f"its {_listed([tag.name for tag in tags])}"
    return _listed([f"“{tag.name}”" for tag in tags])


def _listed(parts: Sequence[str], last: str = " and ") -> str:
    return last.join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
