"""Entries to results, a part at a time. The same code runs here and on a cluster's workers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.scoring import analyze_many
from suspense.settings import Settings
from suspense.story import Story
from suspense.story.files import naming, read_bytes
from suspense.studies.batch.entries import Entry
from suspense.studies.batch.run import differences
from suspense.studies.batch.store import Part

# A part is what the model reads at once, and the most that a kill can lose.
PART_CHARACTERS = 125_000  # for each core: enough that none stands idle for long at a part's end
PART_STORIES = 256


class File(NamedTuple):
    """A file's content, which a worker needs no shared disk to read."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Job:
    settings: Settings
    chapter_pattern: str | None

    def score(self, entries: Sequence[Entry]) -> Part:
        results: dict[str, Analysis | InputError] = {}
        stories: dict[str, Story] = {}
        for entry in entries:
            try:
                stories[entry.id] = self._story(entry)
            except Exception as error:  # whatever one story does, the run goes on
                results[entry.id] = _reason(error)
        return Part.of(results | self._analyse(stories))

    def _story(self, entry: Entry) -> Story:
        content, pattern = entry.content, self.chapter_pattern
        if entry.problem:
            raise InputError(entry.problem)
        if isinstance(content, str):
            return Story.from_text(content, title=entry.title, chapter_pattern=pattern)
        if isinstance(content, File):
            content = Story.from_bytes(content.data, content.name, chapter_pattern=pattern)
        if unlike := differences(self.settings.signature(), self.settings.signature(content)):
            raise InputError(f"It is cut otherwise than the run ({unlike}). Set scene_words.")
        return replace(content, title=entry.title) if entry.title else content

    def _analyse(self, stories: dict[str, Story]) -> dict[str, Analysis | InputError]:
        try:
            return dict(zip(stories, analyze_many([*stories.values()], self.settings), strict=True))
        except (InputError, OSError):  # the model, device or server is at fault, and not a story
            raise
        except Exception as error:
            if len(stories) == 1:
                return dict.fromkeys(stories, _reason(error))
        return {id: self._analyse({id: story})[id] for id, story in stories.items()}


def in_parts(entries: Iterator[Entry], cores: int = 2) -> Iterator[list[Entry]]:
    part: list[Entry] = []
    characters = 0
    for entry in map(_loaded, entries):
        part.append(entry)
        characters += _length(entry.content)
        if characters >= PART_CHARACTERS * cores or len(part) == PART_STORIES:
            yield part
            part, characters = [], 0
    if part:
        yield part


def _loaded(entry: Entry) -> Entry:
    """The entry as a worker gets it: its content, and none of its other columns."""
    entry = replace(entry, columns={})
    if not isinstance(path := entry.content, Path):
        return entry
    try:
        with naming(path.name):
            return replace(entry, content=File(path.name, read_bytes(path)))
    except InputError as error:
        return replace(entry, content="", problem=str(error))


def _length(content: str | File | Story) -> int:
    if isinstance(content, Story):
        return sum(len(chapter.text) for chapter in content.chapters)
    return len(content.data if isinstance(content, File) else content)


def _reason(error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    return InputError(f"A fault in suspense stopped this story: {error!r}")
