"""Signs that a generated story went wrong: it loops, or stops mid-sentence."""

from __future__ import annotations

import re
from collections.abc import Sequence

from suspense.story.headings import in_title_case
from suspense.story.parts import Chapter

# A word is an echo if the run of words that it ends has occurred before.
_RUN_WORDS = 6
_ECHO_SHARE = 0.3  # of the whole text
_ENDING_WORDS, _ENDING_ECHO_SHARE = 120, 0.9  # a loop runs on to the end; a refrain is shorter
_FEWEST_ECHOES = 20
_LAST_WORDS = 50_000
_SIGNATURE_WORDS = 6
_UNFINISHED = re.compile(r"""(?:[^\W_]|[,;:(“‘]|\s["']|\w-)$""")


def find_flags(chapters: Sequence[Chapter]) -> tuple[str, ...]:
    text = "\n".join(chapter.text for chapter in chapters)
    # Subtitles often go without full stops.
    found = {"looping": _loops(text), "truncated": not chapters[-1].cues and _stops_short(text)}
    return tuple(flag for flag, raised in found.items() if raised)


def _loops(text: str) -> bool:
    words = re.findall(r"\w+", text[-6 * _LAST_WORDS :].lower())
    first_seen: dict[tuple[str, ...], int] = {}
    runs = zip(*(words[offset:] for offset in range(_RUN_WORDS)), strict=False)
    echoes = [first_seen.setdefault(run, at) != at for at, run in enumerate(runs)]
    return (
        sum(echoes) >= max(_FEWEST_ECHOES, _ECHO_SHARE * len(echoes))
        or sum(echoes[-_ENDING_WORDS:]) >= _ENDING_ECHO_SHARE * _ENDING_WORDS
    )


def _stops_short(text: str) -> bool:
    above, _, last = text[-2000:].rpartition("\n")
    if not _UNFINISHED.search(last):
        return False
    name = last.rpartition(", ")[2]
    signed = len(last.split()) <= _SIGNATURE_WORDS and in_title_case(name) and last[-1].isalnum()
    # One capitalised word alone may be the first of a sentence.
    return not (signed and (" " in last or above.endswith(",") or not last[0].isalpha()))
