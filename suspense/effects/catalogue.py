"""Stories with their elements, from which to recommend."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from suspense.arrays import FloatArray
from suspense.effects.similarity import Space, profile_space, tag_space
from suspense.effects.titles import Titles
from suspense.output import StrPath, write_text
from suspense.stored import stored

FORMAT = 1


@dataclass(frozen=True)
class Tag:
    """An element as a catalogue knows it. An imported one has only a name."""

    name: str
    dimension: str = ""
    meaning: str = ""
    rule: str = ""
    spoiler: bool = False


@dataclass(frozen=True, eq=False)
class Catalogue:
    """`tagged` holds each story's indices into `tags`, and `columns` the input's own numbers.

    One built from a run also has that run's `signature`, each story's number of `scenes`, and
    `profiles`: (stories, traits) standard scores. It holds none of the stories' text.
    """

    ids: Sequence[str] = field(repr=False)
    titles: Sequence[str] = field(repr=False)
    tags: Sequence[Tag] = field(repr=False)
    tagged: Sequence[Sequence[int]] = field(repr=False)
    columns: dict[str, FloatArray] = field(default_factory=dict, repr=False)
    traits: Sequence[str] = field(default=(), repr=False)
    profiles: FloatArray | None = field(default=None, repr=False)
    scenes: FloatArray | None = field(default=None, repr=False)
    signature: dict[str, Any] | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    def elements(self, story: str) -> list[str]:
        """Of the story with this title or id."""
        return [self.tags[tag].name for tag in self.tagged[self.lookup.find(story)]]

    @cached_property
    def lookup(self) -> Titles:
        return Titles(self.ids, self.titles, self.columns.get("year"))

    @cached_property
    def matrix(self) -> sparse.csc_array:
        """(stories, tags), 1 where the story has the tag."""
        starts = np.cumsum([0, *map(len, self.tagged)])
        tags = np.fromiter(chain.from_iterable(self.tagged), int)
        rows = sparse.csr_array((np.ones(len(tags)), tags, starts), (len(self), len(self.tags)))
        rows.check_format()
        return rows.tocsc()

    @cached_property
    def counts(self) -> FloatArray:
        """How many stories have each tag."""
        return np.diff(self.matrix.indptr).astype(float)

    @cached_property
    def sizes(self) -> FloatArray:
        """How many tags each story has."""
        return np.array([len(tags) for tags in self.tagged], float)

    @cached_property
    def rarity(self) -> FloatArray:
        """Each tag's log(N / n)."""
        return np.log(len(self) / np.maximum(self.counts, 1))

    @cached_property
    def space(self) -> Space:
        if self.profiles is None:
            return tag_space(self.matrix, self.rarity)
        return profile_space(self.profiles, self.scenes)

    def describe(self) -> dict[str, Any]:
        """Its size, and each element with the number of stories that have it."""
        counted = zip(self.tags, self.counts, strict=True)
        return {
            "format": FORMAT,
            "stories": len(self),
            "elements": [asdict(tag) | {"stories": int(count)} for tag, count in counted],
            "columns": list(self.columns),
            "signature": self.signature,
            "notes": list(self.notes),
        }

    def save(self, path: StrPath) -> None:
        saved = {
            "format": FORMAT,
            "signature": self.signature,
            "notes": self.notes,
            "tags": [asdict(tag) for tag in self.tags],
            "ids": list(self.ids),
            "titles": list(self.titles),
            "tagged": [list(tags) for tags in self.tagged],
            "columns": {
                name: np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]
                for name, values in self.columns.items()
            },
            "traits": list(self.traits),
            "profiles": None if self.profiles is None else self.profiles.tolist(),
            "scenes": None if self.scenes is None else self.scenes.tolist(),
        }
        write_text(path, json.dumps(saved, separators=(",", ":"), allow_nan=False) + "\n")

    @classmethod
    def load(cls, path: StrPath) -> Catalogue:
        with stored(Path(path), "a catalogue", FORMAT) as saved:
            size, profiles = len(saved["ids"]), saved["profiles"]
            catalogue = cls(
                ids=[str(id) for id in saved["ids"]],
                titles=[str(title) for title in saved["titles"]],
                tags=[Tag(**tag) for tag in saved["tags"]],
                tagged=saved["tagged"],
                columns={k: np.array(v, float).reshape(size) for k, v in saved["columns"].items()},
                traits=saved["traits"],
                profiles=profiles and np.array(profiles, float).reshape(size, len(saved["traits"])),
                scenes=profiles and np.array(saved["scenes"], float).reshape(size),
                signature=saved["signature"],
                notes=tuple(saved["notes"]),
            )
            if catalogue.matrix.shape[0] != len(catalogue.titles):
                raise ValueError("the stories and their titles differ in number")
            return catalogue
