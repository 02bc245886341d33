"""Finding which paragraphs head chapters, parts and sections.

Evidence is taken strongest first: the word "Chapter" and declared heading levels, then numbers
that count up, then titles that are set alike, then page breaks.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median, mode

from suspense.errors import InputError
from suspense.story.blocks import Block, Role, assign, total_words
from suspense.story.files import UnreadableError
from suspense.story.headings import QUOTES, in_title_case, is_plain_title, is_title
from suspense.story.labels import is_front_line, matter_heading
from suspense.story.numbering import number, numbered_series, runs
from suspense.story.titles import divides, lengths, mark_titles, words_before

_BARE = ("arabic", "roman", "spelled")
_SLUGLINE = re.compile(r"(?:\d+\.? )?(?:INT|EXT|I/E)[./ ]")
_SHORTEST_COUNT = 20  # words between "One." and "Two.": fewer, and someone is counting
_BYLINE_WORDS = 25  # with a subtitle and a date
_LONG_SECTION = 1200  # median words: numbered divisions that are longer are chapters


def mark_headings(blocks: Sequence[Block]) -> None:
    _mark_worded(blocks)
    _mark_declared(blocks)
    _mark_numbered(blocks)
    _mark_strays(blocks)
    sluglines = [block for block in blocks if _SLUGLINE.match(block.text) and block.text.isupper()]
    if len(sluglines) > 1:
        assign(sluglines, "section")
    elif not _numbered_or_titled(blocks):
        mark_titles(blocks)
    _mark_named(blocks)
    _mark_subtitles(blocks)


def join_split_headings(blocks: Iterable[Block]) -> list[Block]:
    """Designers often set the word "Chapter" on one line and its number on the next."""
    joined: list[Block] = []
    for block in blocks:
        if joined and joined[-1].text in ("Chapter", "CHAPTER") and _kind(block) in _BARE:
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text} {block.text}")
        else:
            joined.append(block)
    return joined


def split_at_pattern(blocks: Iterable[Block], pattern: str) -> list[Block]:
    """The blocks, with every line that starts with the user's pattern heading a chapter."""
    try:
        match = re.compile(pattern).match
    except re.error as error:
        raise InputError(f"The chapter pattern is not a regular expression: {error}.") from error
    marked = []
    for block in blocks:
        first = block.lines[0]
        forms = (first, block.text, f"{'#' * block.level} {first}")
        if block.matter or len(first) > 300 or not any(match(form[:300]) for form in forms):
            block.role = "section" if block.level else ""
        elif len(block.lines) > 1 and block.is_prose:
            marked.append(Block(first, role="chapter"))
            block = Block("\n".join(block.lines[1:]))
        else:
            block.role = "chapter"
        marked.append(block)
    if not any(block.role == "chapter" for block in marked):
        raise UnreadableError(f"has no line that starts with the chapter pattern {pattern}")
    return marked


def _kind(block: Block) -> str:
    return block.heading.kind if block.heading else ""


def _numbered_or_titled(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if block.role == "chapter" and _kind(block) != "named"]


def _mark_worded(blocks: Sequence[Block]) -> None:
    roles: tuple[Role, ...] = ("part", "chapter")
    for role in roles:
        found = [block for block in blocks if _kind(block) == role]
        assign((b for b in found if b.heading and (b.heading.sure or b.level or b.display)), role)
        for series in numbered_series(blocks, [role]):
            if len(series) > 2 or number(series[-1]) - number(series[0]) == 1:
                assign(series, role)


def _mark_declared(blocks: Sequence[Block]) -> None:
    declared = [block for block in blocks if block.level and block.role in ("", "chapter")]
    headings = [block for block in declared if block.role or not matter_heading(block)]
    if headings and _is_book_title(headings, blocks):
        headings.pop(0)
    if not headings:
        return
    worded = [block for block in headings if block.role == "chapter"]
    # In a collection, one story's own chapters do not set the level for the rest.
    if worded and 2 * words_before(blocks)[worded[0]] < total_words(blocks):
        level = mode(block.level for block in worded)
    else:
        level = _chapter_level(headings, blocks)
    for block in headings:
        if block.level > level:
            assign([block], "chapter" if block.is_frame else "section")
        else:
            assign([block], "chapter" if block.level == level or block.heading else "part")


def _is_book_title(headings: list[Block], blocks: Sequence[Block]) -> bool:
    first, rest = headings[0], headings[1:]
    if first.role or (first.heading and (first.heading.sure or rest)):
        return False
    before = blocks[: blocks.index(first)]
    if any(block.role or (block.is_prose and not is_front_line(block)) for block in before):
        return False
    if all(block.level > first.level for block in rest):
        return True
    under = blocks[len(before) + 1 : blocks.index(rest[0])]
    return (
        rest[0].level <= first.level
        and all(not block.is_prose or is_front_line(block) for block in under)
        and (not under or any(map(is_front_line, under)) or total_words(under) < _BYLINE_WORDS)
    )


def _chapter_level(headings: list[Block], blocks: Sequence[Block]) -> int:
    """The top level, unless its headings only group those of the next."""
    levels = sorted({block.level for block in headings if _kind(block) != "named"})
    before = words_before(blocks)
    for level, deeper in pairwise(levels):
        tops = [b for b in headings if b.level == level and _kind(b) != "named"]
        subs = [block for block in headings if block.level == deeper]
        ends = [*(before[top] for top in tops[1:]), total_words(blocks)]
        starts = [before[sub] for sub in subs]
        # A part has little or nothing of its own above its first chapter.
        bare = sum(
            20 * (starts[at] - before[top] - top.words) < end - before[top]
            for top, end in zip(tops, ends, strict=True)
            if (at := bisect_left(starts, before[top])) < len(starts)
        )
        sections = all(b.heading and not b.heading.title for b in subs) and len(runs(subs)) > 1
        if 2 * bare <= len(tops) or len(subs) <= len(tops) or sections:
            return level
    return levels[-1] if levels else headings[0].level


def _mark_numbered(blocks: Sequence[Block]) -> None:
    place = {block: at for at, block in enumerate(blocks)}
    above = {below: block for block, below in pairwise(blocks)}
    found = numbered_series(blocks, [*_BARE, "minor"])
    # The series that starts again least often is the outer one.
    found.sort(
        key=lambda series: (len(runs(series)), _kind(series[0]) == "minor", place[series[0]])
    )
    for series in found:
        chapters = _numbered_or_titled(blocks)
        spoken = _kind(series[0]) == "spelled" and series[0].text.endswith(".")
        if spoken and median(lengths(series, blocks)[:-1]) < _SHORTEST_COUNT:
            continue
        if _kind(series[0]) == "minor":
            first = place[chapters[0]] if chapters else len(blocks)
            early = [block for block in series if place[block] < first]
            if len(early) > 1 and divides(early, blocks[:first]):
                assign(early, "chapter")
        elif chapters and not _outranks(series, chapters, place):
            assign((b for b in series if b.heading and not b.heading.title), "section")
        elif not any(block.is_prose for block in series) or divides(series, blocks):
            _mark_runs(series, above, blocks)


def _mark_runs(series: list[Block], above: dict[Block, Block], blocks: Sequence[Block]) -> None:
    """Numbers that start again under each title are its sections or, if long, a part's chapters."""
    parted = runs(series)
    leads = [above[run[0]] for run in parted if run[0] in above]
    if (
        1
        < len(parted)
        == sum(not b.role and not b.heading and is_plain_title(b.text) for b in leads)
    ):
        short = median(lengths(series, blocks)) < _LONG_SECTION
        assign(leads, "chapter" if short else "part")
        assign(series, "section" if short else "chapter")
    for run in parted:
        framed = len(parted) > 1 and run[0] in above and above[run[0]].is_frame
        assign(run, "section" if framed else "chapter")


def _mark_strays(blocks: Sequence[Block]) -> None:
    """Headings that a writer set differently from the rest."""
    chapters = _numbered_or_titled(blocks)
    styled = any(block.level for block in chapters)
    numerals = {_kind(block) for block in chapters}
    following = dict(pairwise(chapters))
    last = None
    for above, block, below in zip(blocks, blocks[1:], blocks[2:], strict=False):
        last = above if above in following else last
        if block.role or block.level or block.is_prose or not chapters:
            continue
        if _kind(block) in _BARE:
            fills = last and number(last) + 1 == number(block) == number(following[last]) - 1
            opens = above.role == "part" and number(block) == 1 and _kind(block) in numerals
            assign([block] if (fills and number(block) > 1) or opens else [], "chapter")
        elif styled and last and block.new_page and block.display and below.is_prose:
            titled = is_title(block.text) and not (matter_heading(block) or is_front_line(block))
            assign([block] if titled else [], "chapter")


def _outranks(series: list[Block], chapters: list[Block], place: dict[Block, int]) -> bool:
    """Whether these numbers head chapters although other lines already do."""
    if len(runs(series)) > 1:
        return len(chapters) == 1 and place[series[0]] < place[chapters[0]]
    together = sorted({*series, *chapters}, key=place.__getitem__)
    return all(number(a) < number(b) for a, b in pairwise(together)) and number(together[0]) > 0


def _mark_named(blocks: Sequence[Block]) -> None:
    spaced = sum(block.gap > 0 for block in blocks if block.role == "chapter") > 1
    for above, block in zip([None, *blocks], blocks, strict=False):
        heading = block.heading
        if not heading or heading.kind != "named" or block.role or block.text.islower():
            continue
        if above and spaced and not block.gap and not block.is_frame:
            continue
        if above and above.role == "chapter" and not above.is_frame:
            continue  # the title of a numbered chapter
        if block.is_frame or block.text.isupper() or is_plain_title(block.text) or block.gap > 1:
            block.role = "chapter"


def _mark_subtitles(blocks: Sequence[Block]) -> None:
    """Titles on the line after the number. Doubtful ones count where most chapters have one."""
    pairs = [
        (block, below)
        for block, below, after in zip(blocks, blocks[1:], blocks[2:], strict=False)
        if block.role in ("chapter", "part")
        and block.heading
        and not block.heading.title
        and (not below.role or (below.level and not (below.heading and below.heading.sure)))
        and not (below.role and below.heading and below.heading.kind in _BARE)
        and not (block.role == "part" and below.role and not after.role)
        and (block.role == "part" or after.role in ("", "section"))
    ]
    chapters = [below for block, below in pairs if block.role == "chapter"]
    titled = sum(
        is_title(b.text) and (b.words > 1 or b.text.isupper() or not b.text.endswith("."))
        for b in chapters
    )
    usual = titled > 1 and 2 * titled > len(chapters)
    for _, below in pairs:
        text = below.text
        certain = below.level or (is_plain_title(text) and (in_title_case(text) or below.display))
        likely = is_title(text) and (
            usual or (text.isupper() and text[-1] == "." and text[0] not in QUOTES)
        )
        if (certain or likely) and not below.is_break:
            below.role = "subtitle"
