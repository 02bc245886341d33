"""Contents lists, which look like the headings that they name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from suspense.story.blocks import Block, leave_out, total_words
from suspense.story.headings import title_key

_LABEL = re.compile(r"(?:table of )?contents[.:]?|(?:list of )?illustrations[.:]?", re.IGNORECASE)
_OPENERS = ("prologue", "prolog", "prelude", "preface", "foreword", "introduction")


def mark_contents(blocks: Sequence[Block]) -> None:
    for index, block in enumerate(blocks):
        if not block.matter and _LABEL.fullmatch(block.text):
            run = list(takewhile(_may_be_entry, blocks[index + 1 : index + 5000]))
            leave_out([block, *run[: _list_length(run)]], "contents")
    _mark_unlabelled([block for block in blocks if not block.matter])


def _may_be_entry(block: Block) -> bool:
    return not _LABEL.fullmatch(block.text) and (not block.is_prose or block.heading is not None)


def _list_length(run: list[Block]) -> int:
    """The list runs straight into the first headings of the story, which repeat its first lines."""
    keys = [title_key(block.text) for block in run]
    entries = [(at, line) for at, block in enumerate(run[:3]) for line in block.lines]
    for at, line in entries[:3]:
        key = title_key(line)
        repeats = [later for later in range(at + 1, len(run)) if keys[later] == key]
        if key and repeats:
            return _with_part(run, repeats[-1])
    for at in reversed(range(len(run))):
        heading = run[at].heading
        opens = (
            heading and len(run[at].lines) < 3 and (heading.number == 1 or heading.word in _OPENERS)
        )
        if run[at].level or (opens and len(run) - at <= 4):
            return _with_part(run, at)
    return len(run)


def _with_part(run: list[Block], start: int) -> int:
    """Step back over the heading of a first part, or any declared heading."""
    above = run[start - 1] if start else None
    if above and (
        above.level
        or (above.heading and above.heading.kind == "part" and above.heading.number == 1)
    ):
        return _with_part(run, start - 1) if len(run) - start < 4 else start - 1
    return start


def _mark_unlabelled(blocks: list[Block]) -> None:
    """Headings at the front that all come again, with next to nothing under them the first time."""
    places = [at for at, block in enumerate(blocks) if block.heading]
    keys = [title_key(blocks[at].text) for at in places]
    if not keys or keys.count(keys[0]) < 2:
        return
    again = keys.index(keys[0], 1)
    listing = blocks[places[0] : places[again]]
    under = total_words(block for block in listing if block.is_prose)
    if again > 1 and not Counter(keys[:again]) - Counter(keys[again:]):
        following = blocks[places[again] : places[2 * again] if 2 * again < len(places) else None]
        if under * 15 < total_words(following):
            # What follows the last entry may be an untitled opening.
            tail = takewhile(
                lambda block: not block.is_prose, blocks[places[again - 1] : places[again]]
            )
            leave_out([*blocks[places[0] : places[again - 1]], *tail], "contents")
