"""Refusing text that an English-only reader cannot read."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from suspense.errors import InputError
from suspense.story.prose import visible

if TYPE_CHECKING:
    from suspense.story.story import Story

_SAMPLES = 40
_SAMPLE_CHARACTERS = 1000


def require_english(story: Story) -> None:
    """Raise `InputError` if most of the story is in another language."""
    import pycld2

    text = "\n".join(chapter.text for chapter in story.chapters)
    votes: Counter[str] = Counter()
    for start in range(0, len(text), max(_SAMPLE_CHARACTERS, len(text) // _SAMPLES)):
        sample = visible(text[start : start + _SAMPLE_CHARACTERS])
        reliable, _, languages = pycld2.detect(sample, isPlainText=True)
        votes[languages[0][0] if reliable else "ENGLISH"] += len(sample)
    english = votes.pop("ENGLISH", 0) + votes.pop("SCOTS", 0)
    if votes.total() > english:
        language = votes.most_common(1)[0][0].title()
        raise InputError(
            f"{story.title or 'The story'} is in {language}, and this reader knows only English. "
            "Use the prompted reader with a multilingual language model (--model), "
            "or an English translation."
        )
