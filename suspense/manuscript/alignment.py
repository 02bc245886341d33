"""Lining up two drafts' chapters by their words, whatever their numbers and order."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from suspense.reading.blocks import as_read

_RUN = 4  # words; unrelated chapters of one book share under 2% of such runs
_SAME_CHAPTER = 0.1  # of their runs, shared
_PART_OF = 0.5  # of a chapter's runs, found in another
_COMMONPLACE = 20  # chapters; a run that is in more tells none apart
_NUMBERING = re.compile(r"^(?:chapter|episode) \S+|^(?:\d+|[ivxlc]+)\b|\W+")


@dataclass(frozen=True)
class Pairing:
    """Chapters by index; `old` is None for one that is only in the new draft, and the reverse.

    `status` is unchanged, edited, rewritten, added, removed, split or merged. `other` is the old
    chapter that this was split from, or the new one that it was merged into.
    """

    old: int | None
    new: int | None
    status: str
    moved: bool = False
    other: int | None = None


def align(
    old: Sequence[str], new: Sequence[str], old_titles: Sequence[str], new_titles: Sequence[str]
) -> list[Pairing]:
    """In the new draft's order, with each lost chapter after the one that it followed."""
    old, new = [as_read(text) for text in old], [as_read(text) for text in new]
    old_runs, new_runs = [_runs(text) for text in old], [_runs(text) for text in new]
    shared = _shared(old_runs, new_runs)
    likeness = {
        (i, j): 2 * n / (len(old_runs[i]) + len(new_runs[j])) for (i, j), n in shared.items()
    }
    likeness |= {(i, j): 2.0 for i, a in enumerate(old) for j, b in enumerate(new) if a == b}
    source: dict[int, int] = {}
    for i, j in sorted(likeness, key=lambda pair: (-likeness[pair], abs(pair[0] - pair[1]))):
        if likeness[i, j] >= _SAME_CHAPTER and j not in source and i not in source.values():
            source[j] = i
    splits = {
        j: i for (i, j), n in shared.items() if j not in source and n >= _PART_OF * len(new_runs[j])
    }
    kept = set(source.values())
    merges = {
        i: j for (i, j), n in shared.items() if i not in kept and n >= _PART_OF * len(old_runs[i])
    }

    # A chapter with no words in common is still the same one if it keeps its place and its name.
    for j in sorted(set(range(len(new))) - set(source) - set(splits)):
        i = source.get(j - 1, -2) + 1 if j else 0
        free = 0 <= i < len(old) and i not in (*source.values(), *merges)
        if free and (len(old) == len(new) == 1 or _name(old_titles[i]) == _name(new_titles[j])):
            source[j] = i

    moved = _moved([source[j] for j in sorted(source)])
    pairings = []
    for j in range(len(new)):
        if j not in source:
            pairings.append(
                Pairing(None, j, "split" if j in splits else "added", other=splits.get(j))
            )
            continue
        alike = likeness.get((source[j], j), 0)
        status = "unchanged" if alike > 1 else "edited" if alike >= _SAME_CHAPTER else "rewritten"
        pairings.append(Pairing(source[j], j, status, source[j] in moved))
    for i in sorted(set(range(len(old))) - set(source.values())):
        at = [pairing.old for pairing in pairings].index(i - 1) + 1 if i else 0
        pairings.insert(
            at, Pairing(i, None, "merged" if i in merges else "removed", other=merges.get(i))
        )
    return pairings


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(*(words[start:] for start in range(_RUN)), strict=False))


def _shared(
    old: list[set[tuple[str, ...]]], new: list[set[tuple[str, ...]]]
) -> Counter[tuple[int, int]]:
    """How many runs each old and new chapter have in common."""
    homes = defaultdict(list)
    for i, runs in enumerate(old):
        for run in runs:
            homes[run].append(i)
    return Counter(
        (i, j)
        for j, runs in enumerate(new)
        for run in runs
        if len(found := homes.get(run, ())) <= _COMMONPLACE
        for i in found
    )


def _moved(order: list[int]) -> set[int]:
    """The chapters outside the long runs that keep their order."""
    blocks = SequenceMatcher(None, order, sorted(order), autojunk=False).get_matching_blocks()
    return set(order) - {i for start, _, size in blocks for i in order[start : start + size]}


def _name(title: str) -> str:
    return _NUMBERING.sub("", title.lower())
