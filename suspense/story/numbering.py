"""Telling chapter numbers from other numbers, by whether they count up through the book."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from suspense.story.blocks import Block

# A heading in sequence scores 1. These are taken off for each irregularity.
_SKIP, _RESTART, _LATE_START = 0.5, 1.5, 1.0
_ENOUGH = 1.5
_LONGEST_SKIP = 3


class _Link(NamedTuple):
    score: float
    block: Block
    previous: _Link | None


def numbered_series(blocks: Sequence[Block], kinds: Sequence[str]) -> list[list[Block]]:
    """Each series of headings, of one of these kinds and one style, that counts up."""
    families: dict[tuple[str, str], list[Block]] = defaultdict(list)
    listed = _listed(blocks)
    for block in blocks:
        heading = block.heading
        if heading and heading.kind in kinds and heading.number is not None and block not in listed:
            families[heading.kind, heading.word].append(block)
    return [series for family in families.values() for series in _styles(family) if series]


def runs(series: Sequence[Block]) -> list[list[Block]]:
    """The series, parted wherever its numbers start again."""
    found: list[list[Block]] = []
    for block in series:
        if not found or number(block) <= number(found[-1][-1]):
            found.append([])
        found[-1].append(block)
    return found


def number(block: Block) -> int:
    return (block.heading.number or 0) if block.heading else 0


def _listed(blocks: Sequence[Block]) -> set[Block]:
    """Items of numbered lists: they count up with nothing in between."""
    return {
        block
        for above, below in pairwise(blocks)
        if above.heading
        and below.heading
        and above.heading.kind == below.heading.kind
        and number(below) == number(above) + 1
        for block in (above, below)
    }


def _styles(family: list[Block]) -> list[list[Block]]:
    """Numbers with titles and numbers without are two series, unless they interlock as one."""
    together = _best_chain(family)
    apart = [
        _best_chain([b for b in family if b.heading and bool(b.heading.title) == titled])
        for titled in (True, False)
    ]
    return apart if all(apart) and len(runs(together)) > 1 else [max(together, *apart, key=_worth)]


def _worth(series: list[Block]) -> int:
    return len(series) - 2 * len(runs(series))


def _best_chain(candidates: Sequence[Block]) -> list[Block]:
    ending_at: dict[int, _Link] = {}
    best: _Link | None = None
    for block in candidates:
        value = number(block)
        # Space above and display type break ties between two lines with the same number.
        gain = 1 + 0.001 * (min(block.gap, 5) + block.display + block.new_page)
        options = [_Link(gain - _LATE_START * (value > 1), block, None)]
        for step in range(1, _LONGEST_SKIP + 1):
            if link := ending_at.get(value - step):
                options.append(_Link(link.score + gain - _SKIP * (step > 1), block, link))
        if best and value <= 1:
            options.append(_Link(best.score + gain - _RESTART, block, best))
        link = max(options, key=lambda option: option.score)
        if value not in ending_at or link.score > ending_at[value].score:
            ending_at[value] = link
        if best is None or link.score > best.score:
            best = link
    chain: list[Block] = []
    if best and best.score >= _ENOUGH:
        while best:
            chain.append(best.block)
            best = best.previous
    return chain[::-1]
