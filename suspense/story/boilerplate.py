"""Project Gutenberg's header and footer, and the captions and notes set in brackets."""

from __future__ import annotations

from collections.abc import Sequence

from suspense.story.blocks import Block, leave_out
from suspense.story.prose import pattern

_GUTENBERG_START = pattern(r"\W*start of (?:the |this )?project gutenberg|\W*end\W*the small print")
_GUTENBERG_END = pattern(r"\W*end of (?:the |this )?project gutenberg|\W*start: full license")
_PICTURE = pattern(r"\[(?:illustration|picture|frontispiece|image|map|decoration)(?:[:.\]]| \d)")
_NOTE = pattern(r"\[(?:footnote|sidenote|transcriber|editor[’']s note|project gutenberg)")
_INLINE_NOTE = pattern(r"\[(?:footnote|sidenote|illustration)(?: \w{1,3})?(?::[^\[\]]*+)?\]")


def mark_boilerplate(blocks: list[Block]) -> list[Block]:
    """The blocks, with one more for the notes taken out of any paragraph."""
    starts = [at for at, block in enumerate(blocks) if _GUTENBERG_START.match(block.text[:80])]
    begin = starts[0] + 1 if starts and starts[0] < len(blocks) - 1 else 0
    ends = (
        at for at in range(max(begin, 1), len(blocks)) if _GUTENBERG_END.match(blocks[at].text[:80])
    )
    leave_out(blocks[:begin], "Project Gutenberg header")
    leave_out(blocks[next(ends, len(blocks)) :], "Project Gutenberg footer")
    marked = []
    for at, block in enumerate(blocks):
        marked.append(block)
        if block.matter or "[" not in block.text:
            continue
        if _PICTURE.match(block.text) or _NOTE.match(block.text):
            leave_out(
                _bracketed(blocks[at : at + 8]), "note" if _NOTE.match(block.text) else "caption"
            )
        if not block.matter and (notes := _INLINE_NOTE.findall(block.text)):
            block.rewrite(_INLINE_NOTE.sub("", block.text))
            marked.append(Block(" ".join(notes), matter="note"))
    return marked


def _bracketed(blocks: Sequence[Block]) -> Sequence[Block]:
    depth = 0
    for count, block in enumerate(blocks, 1):
        depth += block.text.count("[") - block.text.count("]")
        if depth <= 0:
            return blocks[:count] if block.text.rstrip(".").endswith("]") else []
    return []
