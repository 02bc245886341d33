"""Signs that a generated story went wrong: it loops, or stops mid-sentence."""

from __future__ import annotations

from collections.abc import Sequence

from suspense.story.parts import Chapter

_RUN_WORDS = 8
_LOOP_SHARE = 0.3
_STRETCH_WORDS = 1000
_LOOKBACK_WORDS = 20_000


def find_flags(chapters: Sequence[Chapter]) -> tuple[str, ...]:
    found = {"looping": _loops(chapters), "truncated": _stops_short(chapters[-1].text)}
    return tuple(flag for flag, raised in found.items() if raised)


def _loops(chapters: Sequence[Chapter]) -> bool:
    words = " ".join(chapter.text for chapter in chapters).lower().split()[-_LOOKBACK_WORDS:]
    runs = [tuple(words[at : at + _RUN_WORDS]) for at in range(len(words) - _RUN_WORDS + 1)]
    return bool(runs) and 1 - len(set(runs)) / len(runs) > _LOOP_SHARE


def _stops_short(text: str) -> bool:
    return text[-1].isalnum() or text[-1] in ",;"
