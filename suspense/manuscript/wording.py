"""Small pieces of plain English that findings and screens share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from suspense.story.prose import opening

_WORDS_A_MINUTE = 250
_NUMBERED = re.compile(
    r"(?i:chap(?:ter|\.)|episode|book|part|act|letter|stave|prologue|epilogue)\b"
    r"|\d|(?!I[ '’]\w)[IVXLC]+\b"
)

# The whole story's headline measures: what to call each, and what it tells.
MEASURES = {
    "suspense": ("Suspense", "how open the next scene is"),
    "plot_twist": ("Plot twist", "how far scenes miss their forecasts"),
    "predictability": ("Predictability", "how well scenes are foreseen"),
    "complexity": ("Complexity", "how varied its states are"),
    "pivot": ("Pivot", "how sharply its state shifts"),
    "speed": ("Speed", "how fast its subject moves"),
    "volume": ("Volume", "how much ground it covers"),
    "circuitousness": ("Circuitousness", "how much it doubles back"),
}

# How to name a state of the shipped spaces in a sentence. Any other goes by its own name.
_STATES = {
    "steady": "calm",
    "mystery": "a mystery",
    "threat": "danger",
    "clash": "a clash",
    "loss": "a loss",
    "gain": "a turn for the better",
    "reveal": "a revelation",
    "neutral": "no strong feeling",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def state_name(state: str) -> str:
    return _STATES.get(state, state)


def name_chapters(titles: Sequence[str], parts: Sequence[str]) -> list[str]:
    """Each chapter's name for people, with its part where numbering starts again in each."""
    numbers = Counter(" ".join(title.split()[:2]) for title in titles if _NUMBERED.match(title))
    restarts = len(set(parts)) > 1 and max(numbers.values(), default=0) > 1
    return [
        chapter_name(chapter, title, part if restarts else "")
        for chapter, (title, part) in enumerate(zip(titles, parts, strict=True))
    ]


def chapter_name(chapter: int, title: str, part: str = "") -> str:
    """`chapter` counts from 0. A title that holds the book's own number gets no second one."""
    title = opening(title, 60).rstrip(".")
    if not _NUMBERED.match(title):
        title = f"Chapter {chapter + 1}: {title}" if title else f"Chapter {chapter + 1}"
    elif re.match(r"(?:\d{1,3}|[IVXLC]+)(?:[.:]|$)", title):
        title = f"Chapter {title}"
    return f"{opening(part, 30).rstrip('.')}, {title}" if part else title


def reading_time(words: int) -> str:
    return f"about {counted(max(round(words / _WORDS_A_MINUTE), 1), 'minute')} of reading"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def reader_name(signature: Mapping[str, Any]) -> str:
    """Such as "SmolLM2-135M (fitted reader, plot states)"."""
    if signature.get("reader") == "table":
        return "a table of states"
    model = str(signature.get("model") or "").rpartition("/")[2]
    kind = f"{signature.get('reader', 'custom')} reader"
    kind += f", {signature['states']} states" if isinstance(signature.get("states"), str) else ""
    return f"{model} ({kind})" if model else f"a {kind}"
