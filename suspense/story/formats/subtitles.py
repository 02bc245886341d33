"""SRT and WebVTT subtitles."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from suspense.story.blocks import Block, Document, leave_out
from suspense.story.files import UnreadableError, check_length, decode
from suspense.story.headings import is_closed

_TIME = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*--?>[ \t]*{_TIME}.*\n?", re.MULTILINE)
_TAG = re.compile(
    r"</?(?:[biucv]|font|lang|ruby|rt|span|\d+:[\d:.]+)(?:[ .][^<>\n]*)?>|\{(?:\\[^{}\n]*"
    r"|/?[biu])\}",
    re.IGNORECASE,
)
_NOT_SPOKEN = re.compile(r"\n\s*\n(?:NOTE|STYLE|REGION)\b")
_SPEAKER_DASH = re.compile(r"^(?:[-–] ?(?!-)|>> ?)")
_CREDIT = re.compile(
    r"\bwww\.|https?://|^\W*(?:subtitle[sd]|caption(?:s|ed|ing)|sync\w*|ripped)\b.{0,30} by\b",
    re.IGNORECASE,
)
_TOUCHING = 0.1  # seconds


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[list[str]]  # words


def read(data: bytes) -> Document:
    cues = sorted(_cues(decode(data)), key=lambda cue: cue.start)
    if not cues:
        raise UnreadableError(
            "has no subtitles: no line gives a cue's times, as `00:01:02 --> 00:01:05`."
        )
    repeats = [_repeated(above, cue) for above, cue in zip([None, *cues], cues, strict=False)]
    # In ordinary subtitles, the odd repeat is someone saying a thing twice.
    rolling = 4 * sum(map(bool, repeats)) > len(cues)
    blocks: list[Block] = []
    for cue, repeated in zip(cues, repeats, strict=True):
        words = [word for line in cue.lines for word in line][repeated * rolling :]
        block = Block(" ".join(words), times=(cue.start, cue.end))
        if block.text and not block.is_break:
            block.runs_on = bool(blocks) and not is_closed(blocks[-1].text)
            blocks.append(block)
    leave_out((b for b in blocks[:2] + blocks[-2:] if _CREDIT.search(b.text)), "subtitle credits")
    return Document(blocks, marked=True)


def _cues(text: str) -> Iterator[_Cue]:
    check_length(_TIMING.sub("", text))
    timings = list(_TIMING.finditer(text))
    for timing, following in zip(timings, [*timings[1:], None], strict=False):
        payload = text[timing.end() : following.start() if following else None]
        lines = [line.strip() for line in _NOT_SPOKEN.split(payload, maxsplit=1)[0].split("\n")]
        # The line just above the next cue's times is its number or name, if it stands apart.
        if following and len(lines) > 1 and not lines[-1]:
            apart = len(lines) > 2 and not lines[-3]
            lines = lines[:-2] if lines[-2].isdecimal() or (apart and any(lines[:-2])) else lines
        spoken = (html.unescape(_TAG.sub("", line)).replace("\\N", " ").strip() for line in lines)
        words = [found for line in spoken if (found := _SPEAKER_DASH.sub("", line).split())]
        if words:
            yield _Cue(_seconds(*timing.groups("0")[:4]), _seconds(*timing.groups("0")[4:]), words)


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")


def _repeated(above: _Cue | None, cue: _Cue) -> int:
    """How many of the cue's first words are the last lines of the cue before, still on screen."""
    if above is None or cue.start - above.end > _TOUCHING:
        return 0
    words = [word for line in cue.lines for word in line]
    for first in range(max(0, len(above.lines) - 4), len(above.lines)):
        shown = [word for line in above.lines[first:] for word in line]
        if words[: len(shown)] == shown:
            return len(shown)
    return 0
