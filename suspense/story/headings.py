"""What one line looks like, taken alone: a numbered heading, a title or prose."""

from __future__ import annotations

import re
from dataclasses import dataclass

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twent thirt fort fift sixt sevent eight ninet"
_NUMBER_WORDS = {
    **{
        word: value for words in (_CARDINALS, _ORDINALS) for value, word in enumerate(words.split())
    },
    **{
        stem + ending: 10 * value
        for value, stem in enumerate(_TENS.split(), 2)
        for ending in ("y", "ieth")
    },
}
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}

_SPELLED = "|".join(sorted(_NUMBER_WORDS, key=len, reverse=True))
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})y[- ])?(?:{_SPELLED})"
_NUMBER = (
    r"(?:(?P<arabic>\d{1,4})(?:st|nd|rd|th|(?<=[r ]\d)[a-d]|(?<=r \d\d)[a-d])?"
    r"|(?P<roman>(?=[clxvi])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3}))(?<=[clxvi])"
    rf"|(?P<spelled>(?:(?:{_SPELLED}) )?hundred(?:(?: and)? {_BELOW_100})?|{_BELOW_100}|last"
    r"|final))"
    r"(?![\w’'])"
)
_PARTS = ("book", "part", "volume", "vol", "phase", "period", "narrative", "season", "act", "arc")
_CHAPTERS = ("chapter", "chap", "ch", "episode", "ep", "stave", "canto")
# These number chapters in some books, and in others only things inside a chapter.
_MINOR = ("letter", "day", "night", "scene", "section", "entry", "adventure", "story")
_KEYWORD = "(?P<word>" + "|".join(_PARTS + _CHAPTERS + _MINOR) + ")"
_DINGBATS = "•·【】\u2500-\u27bf"
_ORNAMENTS = rf"[\[(—–~*={_DINGBATS} -]*+"
_REST = rf"(?P<joint>[\s.:,)\]|—–~*={_DINGBATS}-]*+)(?P<title>.*)"
# The "Book 2, " of "Book 2, Chapter 5", which heads a chapter and not a part.
_OF_A_PART = re.compile(
    rf"(?:{'|'.join(_PARTS)})\.? ?\w{{1,12}}[\s.:,|—–-]+(?=(?:{'|'.join(_CHAPTERS)})\.? \w)",
    re.IGNORECASE,
)
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_ORNAMENTS}{_KEYWORD}\.?\s*(?:the |no\. |#)?(?:(?<![a-z])|(?=\d)){_NUMBER}{_REST}",
        rf"(?:the )?(?=\w+(?:st|nd|rd|th)\b|final){_NUMBER} {_KEYWORD}\b{_REST}",
        rf"{_ORNAMENTS}[§# ]*+(?P<word>){_NUMBER}{_REST}",
    )
]
_NAMED = re.compile(
    r"(?:the )?(?P<word>prologue?|epilogue?|interlude|prelude|finale|conclusion|coda|intermezzo|"
    r"induction|introduction|introductory|foreword|preface|(?:author[’']s|editor[’']s) preface|"
    r"(?:bonus|extra) chapter)"
    r"(?: (?:\d|[IVX]{1,4}|one|two|three))?(?:\.?|\s*(?:[:.—–]|--?)\s*(?P<title>\S.*))",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"""[.!?…—-]["'”’)\]]*$""")
_CLOSED = re.compile(r"""(?:[.!?…:][*_"'”’)\]]*|["”’*_])$""")
_LETTERS = re.compile(r"[^\W\d_][\w’']*")
_SMALL = (
    "a an the and but or nor of in on at to for from by with into upon as is de la le du van von "
    "der over under after before between through about"
)
_SMALL_WORDS = frozenset(_SMALL.split())
_LONGEST_HEADING = 300  # characters
_LONGEST_TITLE = 14  # words

QUOTES = "\"'“‘«"


@dataclass(frozen=True)
class Heading:
    """`kind` is part, chapter, minor, named (Prologue), or the numerals of a bare number."""

    kind: str
    word: str
    number: int | None
    title: str
    sure: bool  # it could not be prose, and needs no neighbours in sequence


def parse_heading(line: str) -> Heading | None:
    line = line.strip()
    if len(line) > _LONGEST_HEADING or line[:1] in QUOTES:
        return None
    if (named := _NAMED.fullmatch(line)) and not is_sentence(title := named["title"] or ""):
        return Heading("named", named["word"].lower().split()[-1], None, title, sure=True)
    if (part := _OF_A_PART.match(line)) and (chapter := parse_heading(line[part.end() :])):
        return chapter
    found = next(filter(None, (form.fullmatch(line) for form in _FORMS)), None)
    if found is None:
        return None
    word, joint, title = found["word"].lower(), found["joint"], found["title"]
    if title and not joint:
        return None
    if title[:1].islower() and not (word and joint.strip(" ,") and not is_sentence(title)):
        return None
    if not word:
        return _bare(found)
    kind = "part" if word in _PARTS else "chapter" if word in _CHAPTERS else "minor"
    spoken = (found["spelled"] or "").islower() and is_sentence(line)  # "Chapter four."
    typeset = found["word"].isupper() and kind != "minor"
    sure = typeset or not (spoken or kind == "minor" or is_sentence(title) or "," in joint)
    if word in ("period", "narrative") and not (typeset or is_title(line)):
        return None
    return Heading(kind, word, _value(found), title, sure)


def _bare(found: re.Match[str]) -> Heading | None:
    numerals = next(name for name in ("arabic", "roman", "spelled") if found[name])
    title, marked = found["title"], bool(found["joint"].strip(" ,"))
    if numerals == "roman" and not found["roman"].isupper() and title:
        return None
    if numerals == "spelled" and (is_sentence(found[0]) or (title and not marked)):
        return None
    if title and numerals == "arabic" and title[0].isdigit() and " " not in found["joint"]:
        return None  # a time or a decimal
    if title and not (is_title(title) or (marked and len(title.split()) <= _LONGEST_TITLE)):
        return None
    return Heading(numerals, "", _value(found), title, sure=False)


def _value(found: re.Match[str]) -> int | None:
    if found["arabic"]:
        return int(found["arabic"])
    if found["roman"]:
        values = [_ROMAN.get(letter, 1) for letter in found["roman"].lower()]
        return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))
    total = 0
    for word in re.split("[- ]", found["spelled"].lower()):
        if word in ("last", "final"):
            return None
        total = max(total, 1) * 100 if word == "hundred" else total + _NUMBER_WORDS.get(word, 0)
    return total


def in_title_case(text: str) -> bool:
    """Whether nearly every word that a title would capitalise has a capital."""
    words = [word for word in _LETTERS.findall(text) if word not in _SMALL_WORDS]
    return bool(words) and sum(word[0].islower() for word in words) <= len(words) // 4


def is_closed(line: str) -> bool:
    """Whether a paragraph could end as this line does."""
    return _CLOSED.search(line[-6:]) is not None


def is_sentence(text: str) -> bool:
    """Whether it closes as a sentence does, and is not capitalised as a title is."""
    if not _SENTENCE_END.search(text[-6:]):
        return False
    return len(text) > _LONGEST_HEADING or not in_title_case(text)


def is_title(text: str) -> bool:
    """Whether it could be a title: short, and neither a sentence nor the lead-in to one."""
    if not text or len(text) > _LONGEST_HEADING or text[-1] in ",;:" or text[0].islower():
        return False
    if text.isupper():
        return True
    return len(text.split()) <= _LONGEST_TITLE and not is_sentence(text)


def is_plain_title(text: str) -> bool:
    """Whether it is a title that could not be speech, a shout or a one-word sentence."""
    return is_title(text) and text[0].isalnum() and not _SENTENCE_END.search(text[-6:])


def title_key(text: str) -> tuple[object, ...]:
    """What a heading has in common with its entry in a contents list."""
    text = re.sub(r"(?<=[^\s.])(?:[\s.]{2,}+\d+)$", "", text[:_LONGEST_HEADING])
    heading = parse_heading(text)
    if heading and heading.number is not None:
        return (heading.kind == "part", heading.number)
    return tuple(_LETTERS.findall(heading.word if heading else text.lower()))
