"""The one clean-up that every paragraph gets, whatever file it came from, and what a word is."""

from __future__ import annotations

import re
import unicodedata

# Scripts written without spaces: Thai, kana and Han. Two of their characters count as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}[\u3001-\u303f\uff01-\uff1f]*|[^\s{_UNSPACED}]+")

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufeff\ufffc\ufffe\uffff]"
)
_ESCAPE_CODE = re.compile(r"\x1b\[[\d;?]*+[A-Za-z]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NOTE_MARK = re.compile(r"\[\d{1,3}\]|\{\d{1,3}\}|\[\*\]|\[\^\w{1,20}\]|\[(?:Pg|Endnote) \w{1,6}\]")
# Underscores at a word's edge, paired or not: italics can run on over several paragraphs.
_UNDERSCORES = re.compile(r"(?<!\w)_{1,2}(?=[^\s_])|(?<=[^\s_])_{1,2}(?!\w)")
_UNDERSCORED_PART = re.compile(r"(?<![\w])([^\W_]*+)_([^\W_]++)_([^\W_]*+)(?!\w)")
_STARRED = re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*]++)(?<=\S)\1(?![\w*])")
_BROKEN_WORD = re.compile(
    r"(\xad|--|[-—])(?:(?<=\w.)|(?<=\w--))\n\s*+(?!(?<=\w-\n)(?:and|or) )(?=[^\W\d_])"
)
_LINE_END_HYPHEN = re.compile(r"\b([^\W\d_]++)-(?=[ \t]*+\n\s*+([a-z]+))")
_VOCABULARY = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)?")
_LINES_A_SPLIT = 40  # a typesetter that splits words does so more often than this
_GLUED = re.compile(r"([.!?](?<=[a-z)]{2}.)(?<!www.)[”’]?)(?=[A-Z][a-z]|[AI][ '’]|“[A-Z])")


def pattern(text: str) -> re.Pattern[str]:
    """A regular expression that ignores letter case."""
    return re.compile(text, re.IGNORECASE)


def count_words(text: str) -> int:
    if text.isascii() or not _HAS_UNSPACED.search(text):
        return len(text.split())
    return len(WORD.findall(text))


def visible(text: str) -> str:
    """The text without control codes, soft hyphens or ligatures, with accents composed."""
    text = _ESCAPE_CODE.sub("", text)
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def tidy(paragraph: str) -> str:
    """The paragraph on one line, without marks for italics or footnotes."""
    text = visible(_BROKEN_WORD.sub(r"\1", paragraph) if "\n" in paragraph else paragraph)
    if "[" in text or "{" in text:
        text = _NOTE_MARK.sub("", text)
    if "*" in text:
        text = _STARRED.sub(r"\2", _STARRED.sub(r"\2", text))  # twice, for italics inside bold
    if "_" in text:
        text = _UNDERSCORES.sub("", _UNDERSCORED_PART.sub(_unless_a_name, text))
    return " ".join(unglue(text).split())


def _unless_a_name(word: re.Match[str]) -> str:
    """`any_thing_` is italics inside a word, but `log_file_two` is a name."""
    return word[0] if word[1] and word[3] else "".join(word.groups())


def soften_hyphens(text: str, *, typeset: bool) -> str:
    """Turn hyphens that only split a word at a line's end into soft ones, which `tidy` removes.

    The text's own spelling elsewhere decides. Failing that, typesetting splits words, unless this
    text shows that it wraps only at real hyphens, as plain text and word processors do.
    """
    if "-\n" not in text:
        return text
    known = set(_VOCABULARY.findall(_LINE_END_HYPHEN.sub("_", text).lower()))
    broken = [(head + tail).lower() for head, tail in _LINE_END_HYPHEN.findall(text)]
    if len(broken) < text.count("\n") / _LINES_A_SPLIT:
        typeset = typeset and 3 * sum(word in known for word in broken) > len(broken)

    def soften(found: re.Match[str]) -> str:
        head, tail = found[1].lower(), found[2]
        compound = not typeset or (head in known and min(len(head), len(tail)) > 3)
        if f"{head}-{tail}" in known or (head + tail not in known and compound):
            return found[0]
        return found[1] + "\xad"

    return _LINE_END_HYPHEN.sub(soften, text)


def unglue(text: str) -> str:
    """Put back the space in `end.Next`."""
    return _GLUED.sub(r"\1 ", text)


def opening(text: str, length: int = 70) -> str:
    """The start of the text on one line, cut between words."""
    start = " ".join(text[: 4 * length].split())
    return start if len(start) <= length else start[:length].rsplit(" ", 1)[0] + "…"


def ending(text: str, length: int = 70) -> str:
    """The end of the text on one line, cut between words."""
    return opening(text[-4 * length :][::-1], length)[::-1]


def take_out(text: str, opener: str, closer: str) -> tuple[str, str]:
    """The text without what lies between the marks, and that."""
    kept, taken, at = [], [], 0
    while (start := text.find(opener, at)) >= 0 and (end := text.find(closer, start + 2)) >= 0:
        kept.append(text[at:start])
        taken.append(text[start + len(opener) : end])
        at = end + len(closer)
        if text[start - 1 : start] == "\n" == text[at : at + 1]:
            at += 1  # it had a line to itself
    return "".join([*kept, text[at:]]), " ".join(taken)
