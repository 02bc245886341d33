"""Lines that announce matter: its headings, bylines, imprints and dedications."""

from __future__ import annotations

import re

from suspense.story.blocks import Block
from suspense.story.headings import in_title_case, is_plain_title
from suspense.story.prose import pattern

FRONT_LINE_WORDS = 150

# Headings of matter wherever they stand, and those that a story might use for itself.
_MATTER_HEADINGS = {
    "acknowledgements": r"acknowledge?ments?",
    "about the author": r"about the (?:author|publisher|translator|illustrator|type)s?",
    "other books": (
        r"(?:also|other (?:books|works|titles)|more books|books) by\b.*|by the same author"
        r"|praise for .*"
    ),
    "author's note": r"(?:an? )?(?:author[’']?s[’']? notes?|note from the author|historical note)",
    "editor's note": (
        r"(?:original )?(?:transcriber|translator|publisher)[’']?s[’']? notes?|a note on the text"
    ),
    "licence": (
        r"colophon|imprint|uncopyright|copyright(?: page| notice)?"
        r"|.*project gutenberg.{0,3} license"
    ),
    "title page": r"(?:half[ -]?)?title[ -]?page",
    "afterword": r"afterword",
    "to the reader": (
        r"thanks? (?:you )?for reading!?|(?:join|sign up (?:to|for)) (?:my|our|the) (?:newsletter"
        r"|mailing list)!?|(?:did you )?enjoy(?:ed)? this book\??|(?:please )?leave a review!?"
        r"|(?:reading group|book club) (?:guide|questions)|discussion questions"
        r"|(?:a )?sneak (?:peek|preview)\b.*|(?:content|trigger) (?:warning|note)s?"
    ),
    "notes": r"(?:foot|end)-?notes|endnote 1",
}
_DOUBTFUL_HEADINGS = {
    "dedication": r"dedication",
    "epigraph": r"epigraph",
    "title page": r"cover",
    "synopsis": r"synopsis|blurb|logline|about this book",
    "licence": r"licen[cs]e",
    "notes": (
        r"notes|glossary|index|bibliography|sources|references|authorities|appendix\b.*"
        r"|dramatis person.e?|cast of characters"
    ),
}
_HEADINGS = [
    (kind, pattern(rf"(?:{words})[.:]?"), table is _MATTER_HEADINGS)
    for table in (_MATTER_HEADINGS, _DOUBTFUL_HEADINGS)
    for kind, words in table.items()
]
_IMPRINT = pattern(
    r"©|^\W*copyright\b(?:.{0,60}\b\d{4}| \(c\)| by)|all rights reserved|\bisbn\b[ :-]*\d|"
    r"^(?:first )?(?:published|printed|typeset) (?:by|in|at|\d)(?![^,]*, (?-i:[a-z]+ [a-z]+ ))|"
    r"^(?:produced|transcribed|scanned) (?:by (?:an? anon|the |(?-i:[A-Z]))|from\b)|"
    r"\bthis e-?(?:text|book)\b|\bthis edition (?:is|was|first|published|\d)|"
    r"no part of this (?:book|publication|work)|^this (?:\w+ )?is a work of fiction|"
    r"creative commons|^licensed under|project gutenberg(?! (?-i:[a-z]+ [a-z]+ ))|"
    r"any (?:resemblance|similarity) to (?:actual|real)|"
    r"^(?:original )?transcriber[’']?s notes?\b|^cover (?:design|art|illustration)\b|"
    r"^(?:first|second|third) (?:\w+ )?(?:edition|printing)\W*(?:\w+ )?\d*\W*$"
)
BYLINE = re.compile(
    r"(?:(?:[Aa] \w+ |[Ww]ritten |[Tt]ranslated |[Ii]llustrated )?(?:by|By|BY)(?::? (?P<name>.+))?"
    r"|(?i:author(?::| of) .+|a (?:novel|novella|short story|romance)))"
)
_DETAILS = pattern(
    r"(?:(?:about|approx\w*\.?|word count:?) )?[\d,]+ words\.?|word count:? [\d,]+"
    r"|(?:genre|setting|themes?|rating|tags|prompt|(?:content|trigger) warnings?|cw|tw): .+"
    r"|(?:\S+ ){0,14}\S+@\w+\.\w+\S*"
)
_DEDICATION = re.compile(
    r"(?i:dedicated to|this (?:book|story|novel) is (?:\w+ )?(?:dedicated|for)"
    r"|in (?:loving )?memory of)\b.*"
    r"|(?:For|To|FOR|TO)(?! (?i:whom))"
    r"(?: (?i:my|our|all|everyone|those|the memory of)(?: [\w’'-]+){1,4}"
    r"|(?: (?:and|&|[A-Z][\w.’'-]*+)){1,8})"
    r"(?:[.,]?|[,:—–-]+ ?(?:who|whose|with|without|my|always|and|for|in|as always|because"
    r"|[A-Z])\b.*)"
)


def matter_heading(block: Block, *, sure: bool = False) -> str:
    """The kind of matter that this line heads, if any."""
    text = block.text
    if block.words > 10 or not (
        block.level or in_title_case(text) or is_plain_title(text.rstrip(":"))
    ):
        return ""
    return next(
        (kind for kind, form, certain in _HEADINGS if certain >= sure and form.fullmatch(text)), ""
    )


def is_front_line(block: Block) -> bool:
    return bool(front_kind(block))


def front_kind(block: Block) -> str:
    text = block.text
    if block.words > FRONT_LINE_WORDS:
        return ""
    if text[0] not in "\"“‘'" and _IMPRINT.search(text):
        return "imprint"
    byline = BYLINE.fullmatch(text)
    name = byline["name"] if byline else None
    if byline and (not name or (name[0].isupper() and in_title_case(name) and block.words < 12)):
        return "title page"
    if block.words < 20 and _DETAILS.fullmatch(text):
        return "title page"
    return "dedication" if block.words <= 40 and _DEDICATION.fullmatch(text) else ""
