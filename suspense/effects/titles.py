"""Finding a story in a catalogue by its title or id, as people type them."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.story.prose import opening

_YEAR = re.compile(r"\s*\((\d{4})\)\s*$")
_ARTICLE = re.compile(r"^(?:the|an?) (?=.)|, (?:the|an?)(?=\s*(?:$|[(:]))")
_MOST_SUGGESTED = 5


def key(name: str) -> str:
    """The name without its case, accents and punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("&", " and "))
    letters = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return " ".join(re.findall(r"[^\W_]+", letters)) or name.strip()


def near(name: str, names: Iterable[str]) -> list[str]:
    """Names that hold this one, shortest first, and then those spelled like it."""
    wanted, keys = key(name), {key(each): each for each in names}
    holding = sorted((each for each in keys if f" {wanted}" in f" {each}"), key=len)
    alike = get_close_matches(wanted[:200], keys, _MOST_SUGGESTED, cutoff=0.65)
    return [keys[each] for each in dict.fromkeys([*holding, *alike])][:_MOST_SUGGESTED]


def suggestion(names: Sequence[str]) -> str:
    return f" Did you mean {' or '.join(map(repr, names[:_MOST_SUGGESTED]))}?" if names else ""


class Titles:
    def __init__(self, ids: Sequence[str], titles: Sequence[str], years: FloatArray | None) -> None:
        self._ids, self._titles, self._years = ids, titles, years
        self.rows = {id: row for row, id in enumerate(ids)}

    def label(self, row: int) -> str:
        """The title with its year, if that is known."""
        title = self._titles[row] or self._ids[row]
        if self._years is None or _YEAR.search(title) or not 0 < self._years[row] < 10_000:
            return title
        return f"{title} ({self._years[row]:.0f})"

    def matching(self, name: str) -> list[int]:
        """Every story that the name could mean. `id:7` can only be an id."""
        name = name.strip()
        if name.startswith("id:") and name[3:].strip() in self.rows:
            return [self.rows[name[3:].strip()]]
        by_id = [self.rows[name]] if name in self.rows else []
        if by_id and not name.isdigit():
            return by_id
        loosely = self._index.get(_bare(name), [])
        exactly = [row for row in loosely if key(name) in self._spellings(row, key)]
        return list(dict.fromkeys([*(exactly or loosely), *by_id]))

    def find(self, name: str) -> int:
        rows = self.matching(name)
        if len(rows) == 1:
            return rows[0]
        shown = repr(opening(name, 80))
        if rows:
            choices = "; ".join(f"{self.label(row)} is id:{self._ids[row]}" for row in rows[:10])
            raise InputError(f"{shown} could mean {len(rows)} stories: {choices}. Name one by id.")
        labels = defaultdict(list)
        for label in map(self.label, range(len(self._ids))):
            labels[_YEAR.sub("", label)].append(label)
        close = [label for title in near(_YEAR.sub("", name), labels) for label in labels[title]]
        raise InputError(f"No story in the catalogue is called {shown}.{suggestion(close)}")

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for row in range(len(self._ids)):
            for name in self._spellings(row, _bare):
                index[name].append(row)
        return dict(index)

    def _spellings(self, row: int, spell: Callable[[str], str]) -> set[str]:
        """With the year and without."""
        label = self.label(row)
        return {spell(name) for name in {label, _YEAR.sub("", label)}}


def _bare(title: str) -> str:
    """Without its article, which catalogues put first, last ("Matrix, The") or nowhere."""
    return key(_ARTICLE.sub("", title.casefold()))
