"""Sentences. Punkt rules on full stops; the conventions of dialogue are handled here."""

from __future__ import annotations

import re
from collections.abc import Iterator

from suspense.story.prose import unglue
from suspense.story.punkt import ends_sentence

_CANDIDATE = re.compile(
    r"""(?P<mark>[.!?…](?<![.!?…].)[.!?…]*+|[—–-](?=["'”’]))(?P<close>["'”’»)\]*_]*+)\s++"""
    r"""(?=["'“‘«(\[*_—–¿¡-]{0,4}(?P<next>\w{1,30}))"""
    r"|[。！？][。！？」』”]*+"
)
_SPEECH_TAG = re.compile(
    r"(?:I|(?!(?:He|She|They|We|You|It|The|Then|But|And|No\w*)\b)[A-Z][\w’'-]*+\.?"
    r"(?: [A-Z][\w’'-]*+){0,2}) (?:said|says|asked|asks|cried|replied|answered|whispered|shouted|"
    r"called|demanded|exclaimed|muttered|murmured|yelled|screamed|snapped|inquired|repeated)\b"
)
_LAST_WORD = re.compile(r"[\w&.’']*")
_BLANK_LINE = re.compile(r"\n\s*\n")


def split_sentences(text: str) -> list[str]:
    """The text's sentences. A blank line always ends one; a single line break is a space."""
    sentences = []
    for lines in _BLANK_LINE.split(unglue(text)):
        paragraph = " ".join(lines.split())
        sentences += [paragraph[start:end].strip() for start, end in sentence_spans(paragraph)]
    return sentences


def sentence_spans(paragraph: str) -> Iterator[tuple[int, int]]:
    """Offsets that cover a one-line paragraph, each span with the space that follows it."""
    start = 0
    for candidate in _CANDIDATE.finditer(paragraph):
        if _is_boundary(candidate):
            yield start, candidate.end()
            start = candidate.end()
    if start < len(paragraph):
        yield start, len(paragraph)


def _is_boundary(candidate: re.Match[str]) -> bool:
    mark, close, following = candidate.group("mark", "close", "next")
    if mark is None:
        return True
    text, at = candidate.string, candidate.start()
    if mark != ".":
        return not following[0].islower() and not (
            close and _SPEECH_TAG.match(text, candidate.end())
        )
    if close or text[max(0, at - 2) : at] == ". ":
        return not following[0].islower()
    backwards = _LAST_WORD.match(text[max(0, at - 30) : at][::-1])
    word = backwards[0][::-1].lstrip("’'") if backwards else ""
    if word in ("No", "no") and following[0].isdigit():
        return False
    # Punkt takes any lone letter for an initial, but narrators end sentences with "said I."
    return word == "I" or ends_sentence(word, following)
