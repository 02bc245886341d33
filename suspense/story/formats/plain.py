"""Plain text: paragraphs from lines, however they were wrapped, and Markdown's headings."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from suspense.story.blocks import Block, Document, is_ornament
from suspense.story.files import check_length
from suspense.story.headings import is_closed, is_title, parse_heading
from suspense.story.prose import soften_hyphens
from suspense.story.wrappers import split_thinking

_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\n((?:\w[\w -]*+[:=].*\n)(?:.*\n){0,60}?)(?:\1|\.\.\.)\s*\n"
)
_TITLE_FIELD = re.compile(r"^title\s*[:=](.*)", re.IGNORECASE | re.MULTILINE)
_HASHES = re.compile(r"(#{1,6})(?:\s+|(?=Chapter|CHAPTER))(?=[^#\s])")
_BOLD_LINE = re.compile(r"(\*\*\*?|__)[^*_]+\1:?")
_NOTE_MARK = re.compile(r"[\[{]\^?(?:\d{1,3}|(?<=\^)\w{1,20})[\]}]")
_MARKER = re.compile(
    r"^\s*+(?:(?:> ?)+(?!$)|\|(?=[A-Z]{2}))", re.MULTILINE
)  # of a quotation or a drop cap
_GUTENBERG = re.compile(r"\*{3} ?(?:START|END) OF")
_NARROWEST_WRAP = 45
WIDEST_WRAP = 135
_CENTRED_INDENT = 12


@dataclass(frozen=True)
class _Layout:
    width: int  # at which lines were wrapped; 0 if they were not
    spaced: bool  # blank lines part the paragraphs


def parse(text: str, inline: Callable[[str], str] = str) -> Document:
    """`inline` takes any further markup out of a paragraph."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    check_length(text)
    thinking, text = split_thinking(text)
    text, comments = _without_comments(text)
    document = Document([Block(thinking, matter="thinking"), Block(comments, matter="note")])
    if front := _FRONT_MATTER.match(text):
        document.blocks.append(Block(front[2], matter="metadata"))
        if title := _TITLE_FIELD.search(front[2]):
            document.title = title[1].strip(" \t\"'")
        text = text[front.end() :]
    groups = _single_spaced(list(_groups(soften_hyphens(text, typeset=False))))
    layout = _layout([lines for _, lines in groups])
    cited: set[str] = set()
    counted = 0
    for gap, lines in groups:
        for paragraph in _paragraphs(lines, layout):
            # Alone on a line, in order and never cited, [1] is a heading and no footnote.
            if [line.strip() for line in paragraph] == [f"[{counted + 1}]"] and not cited:
                paragraph = [str(counted := counted + 1)]
            block = _block(paragraph, gap, inline)
            for mark in _NOTE_MARK.finditer(" ".join(paragraph).lstrip()):
                if mark.start():
                    cited.add(mark[0])
                elif mark[0] in cited:
                    block.matter = "note"
            document.blocks.append(block)
            gap = 0
    return document


def _without_comments(text: str) -> tuple[str, str]:
    """Google Docs marks each comment with a letter, and lists them all at the end."""
    body, mark, comments = text.rpartition("\n[a]")
    if not mark or not re.search(r"\S\[a\]", body) or 2 * len(comments) > len(body):
        return text, ""
    return re.sub(r"\[[a-z]{1,2}\]", "", body), comments


def _groups(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each run of lines, with the number of blank lines above it."""
    gap, lines = 0, []
    for line in [*text.splitlines(), ""]:
        if (line := line.rstrip()) and line != ">":
            lines.append(line)
            continue
        if lines:
            yield gap, lines
            gap, lines = 0, []
        gap += 1


def _single_spaced(groups: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """Close up a text that has a blank line after every wrapped line."""
    if any(len(lines) > 1 for _, lines in groups):
        return groups
    lines = [group[0] for _, group in groups]
    if not is_wrapped(lines):
        return groups
    return list(_groups("".join("\n" * max(gap, 1) + group[0] for gap, group in groups)))


def is_wrapped(lines: list[str]) -> bool:
    """Whether these are the lines of wrapped paragraphs, and not paragraphs themselves."""
    return _mid_sentence_breaks([line for line in lines if line]) >= max(3, len(lines) / 3)


def _mid_sentence_breaks(lines: list[str]) -> int:
    return sum(_runs_on(above, below) for above, below in pairwise(lines))


def _runs_on(above: str, below: str) -> bool:
    if below.lstrip()[0].islower():
        return not is_closed(above)
    unfinished = len(above) >= _NARROWEST_WRAP and (above[-1].islower() or above[-1] == ",")
    return (
        unfinished
        and len(above) <= WIDEST_WRAP
        and not (is_title(above) and (parse_heading(above) or above.istitle()))
    )


def _layout(groups: list[list[str]]) -> _Layout:
    lengths = sorted(len(line) for lines in groups for line in lines[:-1])
    if not lengths or sum(map(_mid_sentence_breaks, groups)) < len(lengths) / 6:
        return _Layout(0, False)
    width = lengths[len(lengths) * 9 // 10]
    # Where blank lines part the paragraphs, few lines inside a run stop short on a full stop.
    short = sum(
        len(above) < 0.7 * width and is_closed(above) for lines in groups for above in lines[:-1]
    )
    return _Layout(width, short < len(groups) / 4)


def _paragraphs(lines: list[str], layout: _Layout) -> Iterator[list[str]]:
    paragraph = [lines[0]]
    for index in range(1, len(lines)):
        line = lines[index]
        underlines = index == 1 and _is_underlined(lines[0], line)
        if not underlines and _starts_paragraph(paragraph, line, layout):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _is_underlined(line: str, rule: str) -> bool:
    return (
        len(rule) > 2
        and set(rule) in ({"="}, {"-"})
        and len(line) < 80
        and not is_ornament(line)
        and (rule[0] == "=" or not is_closed(line) or parse_heading(line) is not None)
    )


def _starts_paragraph(paragraph: list[str], line: str, layout: _Layout) -> bool:
    above, below = paragraph[-1].lstrip(), line.lstrip()
    if _GUTENBERG.match(below) or (_GUTENBERG.match(paragraph[0]) and above.endswith("*")):
        return True
    if _stands_alone(above) or _stands_alone(below):
        return True
    if not layout.width:
        return True
    if _runs_on(above, below):
        return False
    stops_short = len(paragraph[-1]) + len(below.split(maxsplit=1)[0]) < 0.85 * layout.width
    closed = is_closed(above)
    if (
        stops_short
        and len(paragraph) == 1
        and (heading := parse_heading(above))
        and (heading.sure or not heading.title or not layout.spaced)
    ):
        return not (heading.title and below.isupper()) or parse_heading(below) is not None
    if layout.spaced:
        return False
    heading = parse_heading(below)
    return (
        stops_short
        or len(above) > max(WIDEST_WRAP, 1.5 * layout.width)
        or (closed and (line[0].isspace() or bool(heading and (heading.word or not heading.title))))
    )


def _stands_alone(line: str) -> bool:
    return not line[0].isalpha() and bool(
        _HASHES.match(line) or _BOLD_LINE.fullmatch(line) or is_ornament(line)
    )


def _block(lines: list[str], gap: int, inline: Callable[[str], str]) -> Block:
    first = lines[0].lstrip()
    if hashes := _HASHES.match(first):
        text = inline(first[hashes.end() :].rstrip("# "))
        return Block(text, level=len(hashes[1]), gap=gap)
    if len(lines) == 2 and _is_underlined(*lines):
        return Block(inline(first), level=1 if lines[1][0] == "=" else 2, gap=gap)
    if is_ornament(first):
        return Block(first, gap=gap)
    display = len(lines) == 1 and bool(
        _BOLD_LINE.fullmatch(first) or len(lines[0]) - len(first) >= _CENTRED_INDENT
    )
    return Block(inline(_MARKER.sub("", "\n".join(lines))), gap=gap, display=display)
