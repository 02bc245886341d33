"""Files to chapters and scenes. Nothing here knows of models."""

from suspense.story.files import decode
from suspense.story.folder import story_files
from suspense.story.formats import SUFFIXES
from suspense.story.language import require_english
from suspense.story.parts import Chapter, LeftOut, Scene
from suspense.story.sentences import split_sentences
from suspense.story.story import SCENE_WORDS, WINDOW_WORDS, Story

__all__ = [
    "SCENE_WORDS",
    "SUFFIXES",
    "WINDOW_WORDS",
    "Chapter",
    "LeftOut",
    "Scene",
    "Story",
    "decode",
    "require_english",
    "split_sentences",
    "story_files",
]
