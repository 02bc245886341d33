"""What surrounds a story: licences, title pages, dedications, notes and back matter.

Every rule errs towards keeping text, since a dropped opening is worse than a scored dedication.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from suspense.story.blocks import Block, leave_out, total_words
from suspense.story.headings import in_title_case, is_plain_title, is_title
from suspense.story.labels import (
    BYLINE,
    FRONT_LINE_WORDS,
    front_kind,
    is_front_line,
    matter_heading,
)
from suspense.story.prose import pattern, tidy

_END = pattern(
    r"\W*(?:the end|finis|fin|(?-i:END)|end of (?:the )?(?:book|story|novel)|to be continued)\W*"
)
_PART_END = pattern(
    r"\W*(?:the )?end of (?:the \w+ (?:book|part|volume)|(?:book|part|volume|vol\.|chapter"
    r"|phase) (?:the )?\w+)\W*"
)

_ATTRIBUTION = re.compile(r"(?:[—–―]|--) ?[A-Z][^—–]{1,80}$")
_TITLE_LABEL = pattern(r"title: *")
_PREFACES = ("preface", "foreword", "introduction")
_ABOUT_THE_BOOK = pattern(
    r"\b(?:this (?:little )?(?:book|novel|volume|work|story|tale)|editions?|authors?|readers?|"
    r"publish\w+|novel(?:s|ists?)?|writers?|written|literary|literature|fiction|critics?|stories)\b"
)
_CLOSING_NOTE = re.compile(r"(?:NOTE|Note)[.:]")
_EPIGRAPH_WORDS = 60
_NOTE_WORDS = 300


def mark_matter(blocks: Sequence[Block]) -> str:
    """Mark front and back matter around the headings found, and return the title, if one is set."""
    heads = [
        at
        for at, block in enumerate(blocks)
        if block.role in ("chapter", "part") or block.opens_chapter
    ]
    words = total_words(blocks)
    _mark_sections(blocks, heads, words)
    _mark_prefaces(blocks, heads, words)
    title = _mark_front(
        [b for b in blocks[: heads[0] if heads else None] if not b.matter], words, bool(heads)
    )
    _mark_back([b for b in blocks[heads[-1] if heads else 0 :] if not b.matter], words)
    leave_out(
        (b for b in blocks if b.words < 8 and not b.role and _PART_END.fullmatch(b.text)),
        "closing line",
    )
    return title


def _mark_sections(blocks: Sequence[Block], heads: list[int], words: int) -> None:
    for at, block in enumerate(blocks):
        if block.role not in ("", "section") or block.matter:
            continue
        inside = bool(heads) and heads[0] < at < heads[-1]
        if not (kind := matter_heading(block, sure=inside)):
            if inside and block.level:
                block.role = block.role or "chapter"
            continue
        body = list(
            takewhile(lambda b: b.role not in ("chapter", "part") and not b.level, blocks[at + 1 :])
        )
        size = total_words(body)
        sure = bool(matter_heading(block, sure=True))
        in_front = (
            at < heads[0]
            if heads
            else not any(b.is_prose and not b.matter and not is_front_line(b) for b in blocks[:at])
        )
        set_apart = in_front or block.level or block.display
        if in_front and (kind in ("dedication", "epigraph") or 2 * size > words):
            # The story may follow with no heading of its own.
            alone = len(body) == 1 and 2 * size < words
            short = bool(body) and body[0].words <= _EPIGRAPH_WORDS < size
            takes = sure or kind in ("dedication", "epigraph")
            leave_out([block, *(body[:1] if takes and (alone or short) else ())], kind)
        elif inside and not block.level:
            body = list(takewhile(lambda b: not b.is_break, body))
            leave_out([block, *body] if total_words(body) <= _NOTE_WORDS else [], kind)
        elif size * (2 if sure else 10) <= words or (
            not sure and size <= _EPIGRAPH_WORDS and set_apart
        ):
            leave_out([block, *body], kind)
        elif block.level:
            block.role = block.role or "chapter"


def _mark_prefaces(blocks: Sequence[Block], heads: list[int], words: int) -> None:
    """A preface is left out if it talks about the book. Many are a narrator's, and are story."""
    for start, end in pairwise(heads):
        heading = blocks[start].heading
        if heading is None or heading.word not in _PREFACES:
            return
        section = [block for block in blocks[start:end] if not block.matter]
        size = total_words(section)
        mentions = sum(len(_ABOUT_THE_BOOK.findall(block.text)) for block in section)
        if 3 * size < words and (150 * mentions >= size or size < min(100, words / 100)):
            leave_out(section, "preface")


def _mark_front(front: list[Block], words: int, headed: bool) -> str:
    """`front` is all that comes before the first heading: the whole text, if there is none."""
    title, kind, seen = "", "", 0
    for at, block in enumerate(front):
        below = front[at + 1] if at + 1 < len(front) else None
        if block.is_break:
            kind = ""
            continue
        if not headed and below is None:
            break
        found = front_kind(block)
        if found == "dedication" and not (headed or seen or not block.is_prose):
            break
        bylined = below is not None and BYLINE.fullmatch(below.text) and is_front_line(below)
        if (
            not found
            and bylined
            and not block.is_prose
            and not front[0].level
            and (block.display or not title or seen > 2)
        ):
            title, found = block.text, "title page"  # an address may have come first
        if not found and not title and _is_book_title(block, headed, seen):
            title, found = _title_of(block), "title page"
        if not found and not block.is_prose and (headed or _on_title_page(front[at : at + 12])):
            found = (
                "contents"
                if block.heading
                and headed
                and (len(block.lines) > 2 or (below and below.heading) or kind == "contents")
                else "title page"
                if kind in ("", "contents")
                else kind
            )
        if not found and _is_epigraph(block, below) and (headed or seen):
            found = "epigraph"
        if not found and headed and seen:
            # In a long book, a few more lines belong with the title page or the note above them.
            rest = total_words(b for b in front[at:] if b.is_prose and not is_front_line(b))
            continues = kind in ("imprint", "dedication") and block.gap < 2 and not block.new_page
            if rest <= min(FRONT_LINE_WORDS if continues else _EPIGRAPH_WORDS / 2, words / 50):
                found = kind if continues else "epigraph"
        if not found and kind == "epigraph" and _ATTRIBUTION.match(block.text):
            found = kind
        if not found:
            break
        block.matter = kind = found
        seen += 1
    return title.rstrip(".") if title.isupper() else title


def _title_of(block: Block) -> str:
    lines = takewhile(lambda line: not BYLINE.fullmatch(line), block.lines[1:])
    return _TITLE_LABEL.sub("", tidy("\n".join([block.lines[0], *lines])), 1).strip('"“”')


def _is_book_title(block: Block, headed: bool, seen: int) -> bool:
    text = block.text
    if block.level or (_TITLE_LABEL.match(text) and block.words < 20):
        return True
    if headed:
        return is_title(text) and not block.is_prose and not block.heading
    return not seen and is_plain_title(text.strip('"“”')) and (block.display or in_title_case(text))


def _on_title_page(blocks: Sequence[Block]) -> bool:
    """Whether a byline, a new page or the like is still to come, before any prose."""
    lines = takewhile(lambda block: not block.is_prose or is_front_line(block), blocks)
    return any(
        block.level
        or front_kind(block) in ("title page", "imprint")
        or (at and (block.new_page or block.role))
        for at, block in enumerate(lines)
    )


def _is_epigraph(block: Block, below: Block | None) -> bool:
    if block.words > _EPIGRAPH_WORDS or block.text[0] in "—–―-":
        return False
    source = _ATTRIBUTION.match(below.text) if below else None
    if source is None and (source := _ATTRIBUTION.search(block.text)):
        closed = block.text[: source.start()].rstrip()[-1:] in tuple('.!?"”’')
        source = source if closed else None
    return source is not None and is_plain_title(source[0].lstrip("—–―- "))


def _mark_back(last: list[Block], words: int) -> None:
    """`last` is the last chapter."""
    last = [block for block in last if not block.is_break]
    for at, block in enumerate(last):
        if at and block.role in ("", "section") and block.words < 6 and _END.fullmatch(block.text):
            tail = last[at + 1 :]
            if not tail or not block.is_prose:
                block.matter = "closing line"
            if (
                tail
                and (not tail[0].is_prose or is_front_line(tail[0]))
                and 5 * total_words(tail) < words
            ):
                leave_out(tail, "back matter")
    for block in reversed(last[1:]):
        if _CLOSING_NOTE.match(block.text) and _ABOUT_THE_BOOK.search(block.text):
            leave_out([block], "author's note")
        if not block.matter and front_kind(block) != "imprint":
            break
        leave_out([block], "imprint")
