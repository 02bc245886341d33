"""What will be read and what was left out, as plain data."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from suspense.story.prose import count_words, ending, opening

if TYPE_CHECKING:
    from suspense.story.story import Story


def outline(story: Story) -> dict[str, Any]:
    scenes = Counter(scene.chapter for scene in story.scenes)
    scraps = Counter(scene.chapter for scene in story.scenes if scene.scrap)
    return {
        "format": 1,
        "title": story.title,
        "words": story.words,
        "scenes": len(story.scenes),
        "scene_words": story.scene_words,
        "flags": list(story.flags),
        "chapters": [
            {
                "title": chapter.title,
                "part": chapter.part,
                "words": count_words(chapter.text),
                "scenes": scenes[index],
                "scraps": scraps[index],
                "opening": opening(chapter.text),
                "ending": ending(chapter.text),
            }
            for index, chapter in enumerate(story.chapters)
        ],
        "left_out": [asdict(piece) for piece in story.left_out],
    }
