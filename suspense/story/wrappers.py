"""What a language model says around a story: its thinking, a preamble, a closing offer.

Narrators address their readers too, so a line is left out only if it speaks of the text as a
piece of work, or of the request for it.
"""

from __future__ import annotations

import re

from suspense.story.blocks import Block, leave_out, total_words
from suspense.story.headings import QUOTES
from suspense.story.prose import pattern

_THOUGHT = "(?:think|thinking|reasoning|thought)"
_THINKING = pattern(
    rf"\s*+(?:<{_THOUGHT}>|\[think\]|<\|begin_of_thought\|>|thinking\.\.\.\n(?=[\s\S]*done think))"
)
_THINKING_END = pattern(rf"</{_THOUGHT}>|\[/think\]|<\|end_of_thought\|>|\.\.\.done thinking\.")
_TAG = pattern(r"</?(?:story|answer|response|output|s)>|<\|\w+\|>|<end_of_turn>")
_LABEL = pattern(r"(?:assistant|(?:the |short )?story|response):")

_PIECE = (
    r"(?:stor(?:y|ies)|tale|scene|chapter|piece|draft|narrative|version|attempt|take|fiction"
    r"|response|excerpt|continuation|thriller|mystery|romance|fable|episode|script|rewrite)\b"
)
_ASSENT = (
    r"(?:assistant: )?(?:sure|certainly|of course|absolutely|okay|ok|alright|all right|great"
    r"|got it|no problem)(?: thing)?"
)
_AGREES = pattern(
    rf"{_ASSENT}(?:[!,.]| ?[—–-])|i(?:[’']d| would|[’']m| am)(?: be)? (?:happy|glad|delighted"
    r"|love) to|(?:(?:what|that[’']s|ah,)(?: quite)? an? )?[\w -]{1,30} (?:prompt|premise)!"
    r"|what an? \w+ idea!|as an ai\b"
)
_ONLY_AGREES = pattern(rf"{_ASSENT}[!.]")
_HANDS_OVER = pattern(rf"(?:{_ASSENT}[!,.] )?here (?:you go[!:]|it is:)|{_ASSENT}! here it is.")
_PRESENTS = pattern(
    r"\b(?:here(?:[’']s| is)|below is|the following is|i(?:[’']ve| have) (?:written|crafted)"
    r"|i(?:[’']ll| will| can|) (?:write|craft)|to (?:write|craft|help you with))"
    rf" (?P<article>an?|your|my|the|one|this)\b[^.!?:]{{0,80}}?\b{_PIECE}|here (?:you go|it is):"
)
_REQUEST = pattern(
    r"\b(?:(?:your|the|this|given) (?:\w+ )?prompt|your request|you (?:requested|asked for"
    r"|provided)|as requested|\d[\d,]*[- ]words?|(?:revised|rewritten|expanded) (?:version|story"
    r"|draft))\b"
)
_SHORT_STORY = pattern(r"(?:below|the following) is|here(?:[’']s| is) an? (?:\w+ )?short story")
_WORD_COUNT = pattern(
    r"\W*(?:(?:total |final |approx\w*\.? )?word count\b\W*(?:\w+\W+){0,2}\d.{0,200}"
    r"|(?:(?:approx\w*|about|exactly|total)\W+)?\d[\d,]+ words\W*)"
)
# These need no more evidence.
_SIGN_OFF = pattern(
    r"\W*(?:the end\W+)?(?:a/n\b.*|thanks? (?:you )?for reading\W*"
    r"|(?:i )?hope (?:that )?you(?:[’']ve)? (?:enjoy|like)(?:d|ed)?"
    rf"(?: it| this| (?:reading )?(?:this|the|my) (?:\w+ )?{_PIECE}[^.!]*)?(?:[!.].*)?"
    r"|(?:i )?hope (?:this|that|it|the story) (?:\w+ )?(?:meets|fits|captures|helps|is what you).*"
    r"|(?:please |just )?let me know(?: what you think| your thoughts|"
    r" if (?:you need|there[’']s) anything else.*|(?=!))\W*"
    r"|(?:(?:would you like|do you want|want) me to|if you(?:[’']d| would)? (?:like|want), i can)"
    r"(?: also)?:)"
)
_OFFER = pattern(
    r"\W*(?:how (?:was|is|does|do you like)\b[^?]{1,30}\? .*let me know|(?:i )?hope (?:you|this"
    r"|that)(?=.*(?:!|let me know))|(?:please |just )?let me know|would you like (?!to know)|"
    r"do you want me|want (?:me to|an?)\b|shall i (?=.*\bstory)|"
    r"if you(?:[’']d| would)? (?:like|want)(?=.*\b(?:i can|i could|i[’']d|let me know|happy to))"
    r"|feel free|i can (?:also )?(?=.*\b(?:if you|let me know))|i[’']m happy to|happy to"
    r"|is there anything|(?:author[’']s )?notes?:|"
    r"this (?:story|piece|scene|version|draft)\b(?=.*\b(?:prompt|\d+ words|let me know|explores"
    r"|aims)))"
)
_ABOUT_THE_TEXT = pattern(
    r"\b(?:(?:this|the|another) (?:short )?(?:story|piece|draft)|prompt|(?:any|make"
    r"|some) (?:\w+ )?(?:changes|edits)|revis(?:e|ions?)|"
    r"adjust\w*|tweak\w*|expand\w*|rewrite|shorten|word count|feedback|(?:me to|i can"
    r"|shall i) continue|sequel|continuation|(?:next|another) (?:chapter|part|scene)|"
    r"(?:different|darker|alternat\w+|another|happier|longer|shorter) (?:ending|tone|version"
    r"|style|genre)|the (?:tone|ending|pacing)|"
    r"(?:make|like) it (?:longer|shorter|darker)|else i can help)"
)
_ITEM = re.compile(r"(?:[-*•]|\d[.)]) ")
_PREAMBLE_WORDS = 80
_CLOSING_WORDS = 120
_MOST_ITEMS = 10


def split_thinking(text: str) -> tuple[str, str]:
    """The reasoning block that opens the text, and the rest. Some servers drop its first tag."""
    opens = _THINKING.match(text)
    end = _THINKING_END.search(text) if opens or "</" in text else None
    if end is None:
        return (text, "") if opens else ("", text)
    if opens or (text[end.end() :].strip() and "<" + end[0][2:] not in text[: end.start()]):
        return text[: end.end()], text[end.end() :]
    return "", text


def mark_wrappers(blocks: list[Block]) -> list[Block]:
    """The blocks, with a preamble and closing remarks marked as left out."""
    story = _story(blocks)
    leave_out((b for b in story[:1] + story[1:][-1:] if _TAG.fullmatch(b.text)), "model's tags")
    if story := _story(blocks):
        _mark_preamble(story, blocks)
        front = _story(blocks)[:-1][:4]
        for count, block in enumerate(front):
            if _LABEL.fullmatch(block.text) and not any(b.is_prose for b in front[:count]):
                block.matter = "preamble"
        _mark_closing(_story(blocks)[1:])
    return blocks


def _story(blocks: list[Block]) -> list[Block]:
    return [block for block in blocks if not block.matter and not block.is_break]


def _mark_preamble(story: list[Block], blocks: list[Block]) -> None:
    first = story[0]
    lead, colon, rest = first.text.partition(": ")
    if colon and _AGREES.match(lead) and _is_preamble(lead + ":"):
        blocks.insert(blocks.index(first), Block(lead + ":", matter="preamble"))
        first.rewrite(rest)
        return
    for count in range(1, min(3, len(story))):
        opening = story[:count]
        text = " ".join(block.text for block in opening)
        if total_words(opening) <= _PREAMBLE_WORDS and _is_preamble(text):
            leave_out(opening, "preamble")
            return
        if not (_ONLY_AGREES.fullmatch(text) or (_AGREES.match(text) and "!" in text)):
            return
    # "Of course!" may open a story, but not one whose title is still to come.
    if _ONLY_AGREES.fullmatch(first.text) and story[1:] and (story[1].level or story[1].display):
        first.matter = "preamble"


def _is_preamble(text: str) -> bool:
    if text[0] in QUOTES or len(text) > 8 * _PREAMBLE_WORDS:
        return False
    agrees, presents, request = _AGREES.match(text), _PRESENTS.search(text), _REQUEST.search(text)
    if presents is None:
        return bool(_HANDS_OVER.fullmatch(text) or (agrees and request))
    # "Here is the story of how I died" is a narrator speaking.
    offered = (presents["article"] or "").lower() not in ("the", "my", "one")
    introduces, opens = text.endswith(":"), presents.start() == 0
    return bool(
        (request and (agrees or introduces or presents.start() < 80))
        or (agrees and (introduces or offered or agrees[0].endswith("!")))
        or ((agrees or opens) and _SHORT_STORY.match(text, presents.start()))
        or (opens and introduces and (offered or " of how " not in text))
    )


def _mark_closing(story: list[Block]) -> None:
    """From the end backwards. A list goes with the offer or the note that introduces it."""
    items: list[Block] = []
    for block in reversed(story):
        if _ITEM.match(block.text) and len(items) < _MOST_ITEMS:
            items.append(block)
        elif _is_closing(" ".join(b.text for b in [block, *items])) or _is_closing(block.text):
            leave_out([block, *items], "closing remarks")
            items = []
        else:
            return


def _is_closing(text: str) -> bool:
    if len(text.split()) > _CLOSING_WORDS or text[0] in QUOTES:
        return False
    return bool(
        _WORD_COUNT.fullmatch(text)
        or _SIGN_OFF.fullmatch(text)
        or (_OFFER.match(text) and _ABOUT_THE_TEXT.search(text))
    )
