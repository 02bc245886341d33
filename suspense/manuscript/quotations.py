"""Choosing the lines of a scene to quote. It needs no model, so a saved analysis will do."""

from __future__ import annotations

import re

from suspense.story import split_sentences
from suspense.story.prose import ending, opening

# In characters. Word cues place a twist only roughly, so it gets about half of its scene.
LENGTH, TWIST_LENGTH = 220, 360

# Word beginnings that tend to mark where each state of the shipped spaces shows itself.
_DEATH = "dead death die[ds] dying kill murder corpse blood"
_DANGER = "danger afraid fear terr[oi] dread horr scream trembl warn threat escape trap"
_CUES = {
    state: re.compile(rf"\b(?:{'|'.join(words.split())})".replace("_", " "), re.IGNORECASE)
    for state, words in {
        "reveal": f"{_DEATH} truth secret confess discover recogni[sz] reali[sz] understood "
        "it_was it_is i_am i['’]m was_the none_other all_along never_been lied alive own",
        "loss": f"{_DEATH} lost gone ruin fell fallen wound broke never too_late wept sob grief",
        "gain": "safe saved free alive rescu thank joy happ love marry won found at_last forgiv",
        "threat": f"{_DEATH} {_DANGER}",
        "clash": f"{_DEATH} struck fight fought seiz shot fired blow sprang struggl shout rage",
        "mystery": "strange myster why who what wonder secret curious explain clue",
        "fear": _DANGER,
        "anger": "ang[er] rage fur[iy] hate damn dare",
        "disgust": "disgust loath vile filth contempt sick",
        "joy": "joy happ laugh smil delight glad love",
        "sadness": f"{_DEATH} sad sorrow tears wept sob grief",
        "surprise": "sudden astonish amaz startl surpris stare",
    }.items()
}
_STIR = re.compile(r"[!?]|\b(?:[Ss]udden|[Aa]t once|[Ii]nstant)")


def last_lines(text: str, length: int = LENGTH) -> str:
    """As many whole sentences from the end as fit."""
    return _paired(ending(_fill(split_sentences(text)[::-1], length, backwards=True), length))


def first_lines(text: str, length: int = LENGTH) -> str:
    return _paired(opening(_fill(split_sentences(text), length), length))


def telling_lines(text: str, state: str, length: int = LENGTH) -> str:
    """The run of sentences with most words that mark `state`; where none stands out, the last."""
    sentences = split_sentences(text)
    if not sentences:
        return ""
    cues = _CUES.get(state, _STIR)

    def weight(passage: str) -> float:
        found = {cue.lower() for cue in cues.findall(passage)}
        return len(found) + 0.4 * min(len(_STIR.findall(passage)), 2)

    # Each run leads up to its last sentence, which counts twice: a quotation should land.
    runs = [_fill(sentences[end::-1], length, backwards=True) for end in range(len(sentences))]
    best = max(range(len(runs)), key=lambda end: (weight(runs[end]) + weight(sentences[end]), end))
    passage = _fill([runs[best], *sentences[best + 1 :]], length)
    return _paired(max(ending(passage, length), opening(passage, length), key=weight))


def twist_lines(text: str, state: str, closes_story: bool) -> str:
    """Writers keep a twist that closes the story for its last lines."""
    if closes_story:
        return last_lines(text, TWIST_LENGTH)
    return telling_lines(text, state, TWIST_LENGTH)


def _fill(sentences: list[str], length: int, *, backwards: bool = False) -> str:
    """The first sentence, and the next ones while they fit or there is too little to go on."""
    taken: list[str] = []
    size = 0
    for sentence in sentences:
        if size + len(sentence) > length and size > length / 5:
            break
        taken.append(sentence)
        size += len(sentence) + 1
    return " ".join(taken[::-1] if backwards else taken)


def _paired(passage: str) -> str:
    """With the quotation marks that a cut through someone's speech has lost."""
    marks = [
        mark[0] == "“" or (mark[0] == '"' and bool(mark["opens"]))
        for mark in re.finditer(r'[“”]|(?P<opens>(?<![^\s(—-])"(?=\S))|"', passage)
    ]
    left, right = ('"', '"') if '"' in passage else ("“", "”")
    return (
        (left if marks and not marks[0] else "") + passage + (right if marks[-1:] == [True] else "")
    )
