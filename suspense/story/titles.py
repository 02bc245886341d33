"""Chapter titles that have no number, found by being set alike and spread through the book."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

from suspense.story.blocks import Block, assign, total_words
from suspense.story.headings import in_title_case, is_closed, is_plain_title, is_title
from suspense.story.labels import is_front_line, matter_heading

_NOT_IN_A_TITLE = re.compile(
    r"[\[\]]|(?<!POV): |[a-z]{3}\. |[!?] "
    r"|(?i:([a-hj-wyz])\1\1|^(?:yes|yeah|no|ok|okay|oh|hey|hi|um|uh|what)\W*$)"
)
_MOST_UNEVEN, _EVEN = 6, 3  # a long chapter over a short one
_SHORTEST_CHAPTER = 40  # median words, where only the look of a line marks it as a title
_LATEST_FIRST_TITLE = 0.15  # share of the story, likewise
_MOST_UNCLOSED = 4  # paragraphs with no full stop, for each title


def mark_titles(blocks: Sequence[Block]) -> None:
    """Take titles in the most marked way in which several are set or, failing that, page breaks."""
    opening = next((at for at, b in enumerate(blocks) if b.is_prose and not is_front_line(b)), 0)
    start = max(opening - 1, 0)
    candidates = [
        block
        for above, block, below in zip(
            [None, *blocks][start:], blocks[start:], blocks[start + 1 :], strict=False
        )
        if _may_be_title(block, above)
        and (below.is_prose or block.display or block.new_page)
        and not below.text[0].islower()
    ]
    # The first title has the top of the file in place of a page break or a space.
    top = [block for block in candidates[:1] if block is blocks[start]]
    for found in [*_set_apart(candidates, top, blocks), *_worded(candidates, top, blocks[start:])]:
        titles = list(dict.fromkeys(found))
        if len(titles) > 1 and divides(titles, blocks):
            _mark_stacked(titles, blocks)
            return
    if not any(block.role for block in blocks):
        for block in blocks[opening:]:
            block.opens_chapter = block.new_page and not matter_heading(block)


def _may_be_title(block: Block, above: Block | None) -> bool:
    return (
        not (block.role or block.level or block.is_break)
        and is_title(block.text)
        and not (is_front_line(block) or matter_heading(block))
        and (above is None or above.text[-1] not in ",:")
    )


def _set_apart(lines: list[Block], top: list[Block], blocks: Sequence[Block]) -> list[list[Block]]:
    usual = median(block.gap for block in blocks) if blocks else 0
    spaced = [block for block in lines if block.gap > usual]
    paged = top + [block for block in lines if block.new_page]
    shown = [b for b in lines if b.display and b.text[0].isalnum() and b.text[-1] not in "—-…"]
    return [
        # Some chapters reach a new page with no break, when the last page is full.
        shown if {*paged} < {*shown} and _is_even(shown, blocks, _EVEN) else paged,
        shown,
        top + [b for b in spaced if b.gap > usual + 1 and b.text.isupper() and b.text[0].isalpha()],
        top + [block for block in spaced if is_plain_title(block.text)],
    ]


def _worded(lines: list[Block], top: list[Block], blocks: Sequence[Block]) -> list[list[Block]]:
    """Signs, labels and unpunctuated speech look like titles too, but come at uneven intervals."""
    lines = [b for b in lines if b.text[0].isalnum() and not _NOT_IN_A_TITLE.search(b.text)]
    plain = [b for b in lines if is_plain_title(b.text) and not re.search("[!?]", b.text)]
    asked = {b for b in lines if b.words > 1 and b.text[-1] in "?!" and not b.text.isupper()}
    loose = {block for block in plain if block.words <= 6} if top and len(plain) > 1 else set()
    widest = [b for b in lines if b in loose or b in asked or (b in plain and b.text.istitle())]
    ways = [
        (widest if loose and len(widest) > 3 and not top[0].text.isupper() else [], _EVEN),
        ([block for block in plain if block.text.isupper()], _MOST_UNEVEN),
        ([block for block in plain if in_title_case(block.text)], _MOST_UNEVEN),
        ([block for block in plain if block in loose] if len(plain) > 2 else [], _MOST_UNEVEN),
    ]
    # In a transcript, any line may lack its full stop.
    unclosed = sum(b.text[-1].islower() and not is_closed(b.text) for b in blocks)
    return [
        titles
        for titles, ratio in ways
        if _is_even(titles, blocks, ratio)
        and (unclosed <= _MOST_UNCLOSED * len(titles) or len(titles) > _MOST_UNCLOSED)
    ]


def _mark_stacked(titles: list[Block], blocks: Sequence[Block]) -> None:
    """Most titles may have a second line, such as a place and date, and either may be in hand."""
    place = {block: at for at, block in enumerate(blocks)}

    def fits(at: int) -> bool:
        return (
            0 <= at < len(blocks) - 1
            and _may_be_title(blocks[at], blocks[at - 1] if at else None)
            and is_plain_title(blocks[at].text)
        )

    stacks = {}
    for title in titles:
        if fits((at := place[title]) + 1):
            stacks[title] = blocks[at : at + 2]
        elif fits(at - 1):
            stacks[title] = blocks[at - 1 : at + 1]
    usual = 3 * sum(title in stacks for title in titles[1:]) > 2 * (len(titles) - 1)
    for title in titles:
        head, *rest = stacks.get(title, [title]) if usual else [title]
        assign([head], "chapter")
        assign(rest, "subtitle")


def lengths(titles: Sequence[Block], blocks: Sequence[Block]) -> list[int]:
    before = words_before(blocks)
    return [b - a for a, b in pairwise([*(before[title] for title in titles), total_words(blocks)])]


def _is_even(titles: Sequence[Block], blocks: Sequence[Block], ratio: float) -> bool:
    sizes = sorted(lengths(titles, blocks)) if titles else [0]
    spare = len(sizes) // 5
    return sizes[-1 - spare] <= ratio * sizes[spare]


def words_before(blocks: Sequence[Block]) -> dict[Block, int]:
    return dict(zip(blocks, accumulate((b.words for b in blocks), initial=0), strict=False))


def divides(titles: Sequence[Block], blocks: Sequence[Block]) -> bool:
    """Whether these lines start near the front, and are far enough apart to head chapters."""
    before = blocks[: blocks.index(titles[0])]
    lead = total_words(block for block in before if block.is_prose and not is_front_line(block))
    early = any(block.is_frame for block in before) or lead <= _LATEST_FIRST_TITLE * total_words(
        blocks
    )
    return early and median(lengths(titles, blocks)) >= _SHORTEST_CHAPTER
