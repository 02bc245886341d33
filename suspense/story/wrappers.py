"""What a language model says around a story: its thinking, a preamble, a closing offer."""

from __future__ import annotations

import re

from suspense.story.blocks import Block, leave_out, total_words
from suspense.story.headings import QUOTES

_THINKING = re.compile(r"\s*+<(think|thinking|reasoning|thought)>", re.IGNORECASE)
_THINKING_END = re.compile(r"</(?:think|thinking|reasoning|thought)>", re.IGNORECASE)

_PIECE = (
    r"(?:story|tale|scene|chapter|piece|draft|narrative|version|attempt|take|fiction|response"
    r"|excerpt|continuation)\b"
)
_ASSENT = (
    r"(?:sure|certainly|of course|absolutely|okay|ok|alright|all right|great|got it|no problem)"
)
_AGREES = re.compile(
    rf"{_ASSENT}(?: thing)?[!,.]|i(?:[’']d| would|[’']m| am)(?: be)? (?:happy|glad|delighted"
    rf"|love) to|(?:what|that[’']s|ah,)(?: quite)? an? [\w -]{{1,30}} (?:prompt|premise)!"
    r"|what an? \w+ idea!",
    re.IGNORECASE,
)
_ONLY_AGREES = re.compile(rf"{_ASSENT}(?: thing)?!(?: here (?:you go|it is)[!.:])?", re.IGNORECASE)
_PRESENTS = re.compile(
    r"\b(?:here(?:[’']s| is)|below is|i(?:[’']ve| have) (?:written|crafted)|i(?:[’']ll| will"
    r"| can|) (?:write|craft)|to (?:write|craft|help you with))"
    rf" (?P<article>an?|your|my|the|one)\b[^.!?:]{{0,80}}?\b{_PIECE}|here (?:you go|it is):",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"\b(?:(?:your|the|this|given) (?:\w+ )?prompt|your request|you (?:requested|asked for"
    r"|provided)|as requested|\d[\d,]*[- ]words?)\b",
    re.IGNORECASE,
)
_WORD_COUNT = re.compile(
    r"\W*(?:(?:total |final |approx\w*\.? )?word count\b\W*(?:\w+\W+){0,2}\d.{0,200}"
    r"|(?:(?:approx\w*|about|exactly|total)\W+)?\d[\d,]* words\W*)",
    re.IGNORECASE,
)
_OFFER = re.compile(
    r"\W*(?:how (?:was|is|does|do you like)\b[^?]{1,30}\? .*let me know|(?:i )?hope (?:you|this"
    r"|that)|(?:please |just )?let me know|would you like|do you want me|want me to|shall i|"
    r"if you(?:[’']d| would)? (?:like|want)|feel free|i can (?:also )?|i[’']m happy to|happy to"
    r"|is there anything|"
    r"(?:author[’']s )?note:|this (?:story|piece|scene|version|draft)\b(?=.*\b(?:prompt|words"
    r"|let me know|explores|aims))|thanks? (?:you )?for reading)",
    re.IGNORECASE,
)
_ABOUT_THE_TEXT = re.compile(
    r"\b(?:(?:this|the|another) (?:short )?(?:story|piece|draft)|prompt|(?:any|make"
    r"|some) (?:\w+ )?(?:changes|edits)|revis(?:e|ions?)|"
    r"adjust\w*|tweak\w*|expand\w*|rewrite|shorten|word count|feedback|(?:me to|i can"
    r"|shall i) continue|"
    r"(?:different|darker|alternat\w+|another|happier|longer|shorter) (?:ending|tone|version"
    r"|style)|the (?:tone|ending|pacing)|"
    r"(?:make|like) it (?:longer|shorter|darker)|else i can help|for reading\W*$"
    r"|enjoy(?:ed)? (?:it|this)\W*$)",
    re.IGNORECASE,
)
_PREAMBLE_WORDS = 80
_CLOSING_WORDS = 120


def split_thinking(text: str) -> tuple[str, str]:
    """The reasoning block that opens the text, and the rest. Some servers drop its first tag."""
    opens, end = _THINKING.match(text), _THINKING_END.search(text)
    if end is None:
        return (text, "") if opens else ("", text)
    if opens or (text[end.end() :].strip() and "<" + end[0][2:] not in text[: end.start()]):
        return text[: end.end()], text[end.end() :]
    return "", text


def mark_wrappers(blocks: list[Block]) -> list[Block]:
    """The blocks, with a preamble and closing remarks marked as left out."""
    story = [block for block in blocks if not block.matter and not block.is_break]
    if not story:
        return blocks
    first = story[0]
    lead, colon, rest = first.text.partition(": ")
    if colon and _AGREES.match(lead) and _is_preamble(lead + ":"):
        blocks.insert(blocks.index(first), Block(lead + ":", matter="preamble"))
        first.rewrite(rest)
    else:
        for count in range(1, min(3, len(story))):
            opening = story[:count]
            text = " ".join(block.text for block in opening)
            if (
                total_words(opening) <= _PREAMBLE_WORDS
                and _is_preamble(text)
                and (count == 1 or _AGREES.match(text))
            ):
                leave_out(opening, "preamble")
                if not _ONLY_AGREES.fullmatch(text):
                    break
    for block in reversed([block for block in story if not block.matter][1:]):
        if not _is_closing(block):
            break
        block.matter = "closing remarks"
    return blocks


def _is_preamble(text: str) -> bool:
    if text[0] in QUOTES or len(text) > 8 * _PREAMBLE_WORDS:
        return False
    agrees, presents, request = _AGREES.match(text), _PRESENTS.search(text), _REQUEST.search(text)
    if presents is None:
        return bool(_ONLY_AGREES.fullmatch(text) or (agrees and request))
    # "Here is the story of how I died" is a narrator speaking.
    offered = (presents["article"] or "").lower() not in ("the", "my", "one")
    introduces = text.endswith(":")
    return bool(
        request
        or (agrees and (introduces or offered or agrees[0].endswith("!")))
        or (presents.start() == 0 and introduces and (offered or " of how " not in text))
    )


def _is_closing(block: Block) -> bool:
    text = block.text
    if block.words > _CLOSING_WORDS or text[0] in QUOTES:
        return False
    return bool(
        _WORD_COUNT.fullmatch(text) or (_OFFER.match(text) and _ABOUT_THE_TEXT.search(text))
    )
