"""Finding which paragraphs head chapters, parts and sections.

Evidence is taken strongest first: the word "Chapter" and declared heading levels, then numbers
that count up, then titles that are set alike, then page breaks.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from statistics import median, mode

from suspense.errors import InputError
from suspense.story.blocks import Block, Role, total_words
from suspense.story.files import UnreadableError
from suspense.story.headings import QUOTES, in_title_case, is_plain_title, is_title
from suspense.story.matter import is_front_line, matter_heading
from suspense.story.numbering import number, numbered_series, runs

_BARE = ("arabic", "roman", "spelled")
_SLUGLINE = re.compile(r"(?:\d+\.? )?(?:INT|EXT|I/E)[./ ]")
_NOT_IN_A_TITLE = re.compile(r"[\[\]!?]|: |[a-z]{3}\. ")
_MOST_UNEVEN = 6  # a long chapter over a short one
_SHORTEST_CHAPTER = 40  # median words, where only the look of a line marks it as a title
_LATEST_FIRST_TITLE = 0.15  # share of the story, likewise


def mark_headings(blocks: Sequence[Block]) -> None:
    _mark_worded(blocks)
    _mark_declared(blocks)
    _mark_numbered(blocks)
    sluglines = [block for block in blocks if _SLUGLINE.match(block.text) and block.text.isupper()]
    if len(sluglines) > 1:
        _assign(sluglines, "section")
    elif not _numbered_or_titled(blocks):
        _mark_titles(blocks)
    _mark_named(blocks)
    _mark_subtitles(blocks)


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


def _assign(blocks: Iterable[Block], role: Role) -> None:
    for block in blocks:
        block.role = block.role or role


def _kind(block: Block) -> str:
    return block.heading.kind if block.heading else ""


def _numbered_or_titled(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if block.role == "chapter" and _kind(block) != "named"]


def _mark_worded(blocks: Sequence[Block]) -> None:
    roles: tuple[Role, ...] = ("part", "chapter")
    for role in roles:
        found = [block for block in blocks if _kind(block) == role]
        _assign((b for b in found if b.heading and (b.heading.sure or b.level or b.display)), role)
        for series in numbered_series(blocks, [role]):
            _assign(series, role)


def _mark_declared(blocks: Sequence[Block]) -> None:
    declared = [block for block in blocks if block.level and block.role in ("", "chapter")]
    headings = [block for block in declared if block.role or not matter_heading(block)]
    if headings and _is_book_title(headings, blocks):
        headings.pop(0)
    if not headings:
        return
    worded = [block for block in headings if block.role == "chapter"]
    # In a collection, one story's own chapters do not set the level for the rest.
    if worded and 2 * _words_before(blocks)[worded[0]] < total_words(blocks):
        level = mode(block.level for block in worded)
    else:
        level = _chapter_level(headings, blocks)
    for block in headings:
        if block.level > level:
            _assign([block], "chapter" if is_frame(block) else "section")
        else:
            _assign([block], "chapter" if block.level == level or block.heading else "part")


def is_frame(block: Block) -> bool:
    return block.heading is not None and block.heading.word.startswith(("prolog", "epilog"))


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
        and (not under or any(map(is_front_line, under)))
    )


def _chapter_level(headings: list[Block], blocks: Sequence[Block]) -> int:
    """The top level, unless its headings only group those of the next."""
    levels = sorted({block.level for block in headings if _kind(block) != "named"})
    before = _words_before(blocks)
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
        if _kind(series[0]) == "minor":
            first = place[chapters[0]] if chapters else len(blocks)
            early = [block for block in series if place[block] < first]
            if len(early) > 1 and _divides(early, blocks[:first]):
                _assign(early, "chapter")
        elif chapters and not _outranks(series, chapters, place):
            _assign((b for b in series if b.heading and not b.heading.title), "section")
        elif not any(block.is_prose for block in series) or _divides(series, blocks):
            parted = runs(series)
            for run in parted:
                lead = above.get(run[0])
                framed = len(parted) > 1 and lead is not None and is_frame(lead)
                _assign(run, "section" if framed else "chapter")


def _outranks(series: list[Block], chapters: list[Block], place: dict[Block, int]) -> bool:
    """Whether these numbers head chapters although other lines already do."""
    if len(runs(series)) > 1:
        return len(chapters) == 1 and place[series[0]] < place[chapters[0]]
    together = sorted({*series, *chapters}, key=place.__getitem__)
    return all(number(a) < number(b) for a, b in pairwise(together)) and number(together[0]) > 0


def _mark_titles(blocks: Sequence[Block]) -> None:
    """Titles with no number, taken in the most marked way in which several are set."""
    usual_gap = median(block.gap for block in blocks) if blocks else 0
    opening = next((at for at, b in enumerate(blocks) if b.is_prose and not is_front_line(b)), 0)
    start = max(opening - 1, 0)
    candidates = [
        block
        for above, block, below in zip(
            [None, *blocks][start:], blocks[start:], blocks[start + 1 :], strict=False
        )
        if not (block.role or block.level)
        and is_title(block.text)
        and not (is_front_line(block) or matter_heading(block))
        and (below.is_prose or block.display or block.new_page)
        and not below.text[0].islower()
        and (above is None or above.text[-1] not in ",:")
    ]
    plain = [block for block in candidates if is_plain_title(block.text)]
    spaced = [block for block in candidates if block.gap > usual_gap]
    # The first title has the top of the file in place of a page break or a space.
    top = [block for block in candidates[:1] if block is blocks[start]]
    set_apart = [
        top + [block for block in candidates if block.new_page],
        [b for b in candidates if b.display and (is_plain_title(b.text) or b.text[-1] in "?.")],
        top
        + [b for b in spaced if b.gap > usual_gap + 1 and b.text.isupper() and b.text[0].isalpha()],
        top + [block for block in spaced if is_plain_title(block.text)],
    ]
    # Signs, labels and unpunctuated speech look like these too, but come at uneven intervals.
    plain = [block for block in plain if not _NOT_IN_A_TITLE.search(block.text)]
    worded = [
        [block for block in plain if block.text.isupper()],
        [block for block in plain if in_title_case(block.text)],
        [block for block in plain if block.words <= 6] if top and len(plain) > 2 else [],
    ]
    for titles in [*set_apart, *(titles for titles in worded if _is_even(titles, blocks))]:
        titles = list(dict.fromkeys(titles))
        if len(titles) > 1 and _divides(titles, blocks):
            _assign(titles, "chapter")
            return
    if not any(block.role for block in blocks):
        for block in blocks[opening:]:
            block.opens_chapter = block.new_page and not matter_heading(block)


def _lengths(titles: Sequence[Block], blocks: Sequence[Block]) -> list[int]:
    before = _words_before(blocks)
    return [b - a for a, b in pairwise([*(before[title] for title in titles), total_words(blocks)])]


def _is_even(titles: Sequence[Block], blocks: Sequence[Block]) -> bool:
    lengths = sorted(_lengths(titles, blocks)) if titles else [0]
    spare = len(lengths) // 5
    return lengths[-1 - spare] <= _MOST_UNEVEN * lengths[spare]


def _words_before(blocks: Sequence[Block]) -> dict[Block, int]:
    return dict(zip(blocks, accumulate((b.words for b in blocks), initial=0), strict=False))


def _divides(titles: Sequence[Block], blocks: Sequence[Block]) -> bool:
    """Whether these lines start near the front, and are far enough apart to head chapters."""
    before = blocks[: blocks.index(titles[0])]
    lead = total_words(block for block in before if block.is_prose and not is_front_line(block))
    early = any(map(is_frame, before)) or lead <= _LATEST_FIRST_TITLE * total_words(blocks)
    return early and median(_lengths(titles, blocks)) >= _SHORTEST_CHAPTER


def _mark_named(blocks: Sequence[Block]) -> None:
    spaced = sum(block.gap > 0 for block in blocks if block.role == "chapter") > 1
    for above, block in zip([None, *blocks], blocks, strict=False):
        heading = block.heading
        if not heading or heading.kind != "named" or block.role or block.text.islower():
            continue
        if above and spaced and not block.gap and not is_frame(block):
            continue
        if above and above.role == "chapter" and not is_frame(above):
            continue  # the title of a numbered chapter
        if is_frame(block) or block.text.isupper() or is_plain_title(block.text) or block.gap > 1:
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
