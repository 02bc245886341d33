"""A story: its chapters, and the scenes and windows cut from them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path, PureWindowsPath
from typing import Any

from suspense.errors import InputError
from suspense.story.assemble import assemble
from suspense.story.blocks import Document
from suspense.story.files import UnreadableError, check_words, naming, read_bytes
from suspense.story.flags import find_flags
from suspense.story.folder import read_folder
from suspense.story.formats import read_document, untyped
from suspense.story.outline import outline
from suspense.story.parts import Chapter, LeftOut, Scene
from suspense.story.prose import count_words, tidy
from suspense.story.scenes import cut_scenes, cut_windows
from suspense.story.sentences import sentence_spans

SCENE_WORDS = 120
WINDOW_WORDS = 250
_GIVEN_SCRAP_WORDS = 8
_LONGEST_RUN = 100_000  # characters
_PATH = re.compile(r"^(?:file:|[~.]*/\S+/|[A-Za-z]:[/\\]|\\\\)|[/\\].*\.[a-z]{2,4}$")


@dataclass(frozen=True)
class Story:
    """Make one with a `from_...` constructor. `scene_words` is None where the cuts were given."""

    title: str
    chapters: tuple[Chapter, ...]
    left_out: tuple[LeftOut, ...] = ()
    scene_words: int | None = SCENE_WORDS
    given_scenes: tuple[Scene, ...] = field(default=(), repr=False)

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], *, chapter_pattern: str | None = None
    ) -> Story:
        """Read a file, a folder of chapter files, or standard input (`-`)."""
        path = Path(path)
        piped = str(path) == "-"
        if not piped and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a long name)
            name = path.resolve().name
            with naming(name):
                return cls._from_document(read_folder(path), name, chapter_pattern)
        with naming("Standard input" if piped else path.name):
            document = read_document(read_bytes(path), path.suffix)
            return cls._from_document(document, "" if piped else path.stem, chapter_pattern)

    @classmethod
    def from_bytes(cls, data: bytes, name: str, *, chapter_pattern: str | None = None) -> Story:
        """Read a file's content. The suffix of `name` gives the format."""
        file = PureWindowsPath(name)  # parts at either kind of slash
        with naming(file.name or "The file"):
            return cls._from_document(read_document(data, file.suffix), file.stem, chapter_pattern)

    @classmethod
    def from_text(cls, text: str, *, title: str = "", chapter_pattern: str | None = None) -> Story:
        """Read plain text or Markdown."""
        with naming(title or "The text"):
            story = cls._from_document(untyped.parse(text), "", chapter_pattern)
        return replace(story, title=title) if title else story

    @classmethod
    def from_scenes(
        cls, scenes: Sequence[str], *, chapters: Sequence[int] | None = None, title: str = ""
    ) -> Story:
        """Keep the given cuts and text. `chapters` holds each scene's chapter, in order."""
        if isinstance(scenes, str):
            raise InputError("from_scenes takes a list of scenes. For one text, use from_text.")
        if len(scenes) == 0:
            raise InputError("There are no scenes to read.")
        numbers = [0] * len(scenes) if chapters is None else list(chapters)
        if len(numbers) != len(scenes) or numbers != sorted(numbers):
            raise InputError("`chapters` needs one number for each scene, never decreasing.")
        index = {number: place for place, number in enumerate(dict.fromkeys(numbers))}
        given: list[Scene] = []
        for text, number in zip(scenes, numbers, strict=True):
            if not isinstance(text, str) or not (words := count_words(text)):
                raise InputError(f"Scene {len(given) + 1} has no text. Remove it.")
            given.append(Scene(text, index[number], words, scrap=words < _GIVEN_SCRAP_WORDS))
        with naming(title or "The story"):
            check_words(sum(scene.words for scene in given))
        whole = tuple(
            Chapter("", "\n".join(scene.text.strip() for scene in group))
            for _, group in groupby(given, lambda scene: scene.chapter)
        )
        return cls(title, whole, scene_words=None, given_scenes=tuple(given))

    @classmethod
    def _from_document(cls, document: Document, name: str, pattern: str | None) -> Story:
        check_words(sum(block.words for block in document.blocks))
        if any(len(b.text) > _LONGEST_RUN + 100 * b.words for b in document.blocks):
            raise UnreadableError(
                f"holds over {_LONGEST_RUN:,} characters with hardly a space, which is data and "
                "not prose. Remove them."
            )
        title, chapters, left_out = assemble(document, pattern)
        if not chapters and left_out:
            kinds = ", ".join(dict.fromkeys(piece.kind for piece in left_out))
            raise UnreadableError(f"holds no story text, only: {kinds}.")
        if not chapters:
            raise UnreadableError("is empty: it holds no story text.")
        return cls(
            _without_path(title) or _without_path(document.fallback_title) or tidy(name),
            chapters,
            left_out,
        )

    @cached_property
    def words(self) -> int:
        return sum(count_words(chapter.text) for chapter in self.chapters)

    @cached_property
    def scenes(self) -> tuple[Scene, ...]:
        """A chapter's scenes depend on its own text alone."""
        if self.scene_words is None:
            return self.given_scenes
        return tuple(
            scene
            for index, chapter in enumerate(self.chapters)
            for scene in cut_scenes(chapter, index, self.scene_words)
        )

    @cached_property
    def sentence_count(self) -> int:
        paragraphs = (line for chapter in self.chapters for line in chapter.text.split("\n"))
        return sum(1 for paragraph in paragraphs for _ in sentence_spans(paragraph))

    @cached_property
    def flags(self) -> tuple[str, ...]:
        """Which of "looping" and "truncated" the text is."""
        return find_flags(self.chapters)

    def outline(self) -> dict[str, Any]:
        """What will be read and what was left out, ready for JSON."""
        return outline(self)

    def recut(self, scene_words: int) -> Story:
        """The same story in scenes of another size."""
        _check_positive("scene", scene_words)
        if scene_words == self.scene_words:
            return self
        return replace(self, scene_words=scene_words, given_scenes=())

    def windows(self, window_words: int = WINDOW_WORDS) -> list[str]:
        """The path measures' windows, which run across chapters and scene breaks."""
        _check_positive("window", window_words)
        text = "\n".join(chapter.text for chapter in self.chapters)
        return cut_windows(text.replace("\n\n", "\n"), window_words)


def _without_path(title: str) -> str:
    """Converters often write the source file's path where the title belongs."""
    return "" if _PATH.search(title) else tidy(title)


def _check_positive(unit: str, words: int) -> None:
    if words < 1:
        raise InputError(f"A {unit} needs at least 1 word, not {words}. Raise --{unit}-words.")
