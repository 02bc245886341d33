"""A folder of chapter files, read as one story."""

from __future__ import annotations

import os
import re
from pathlib import Path

from suspense.errors import InputError
from suspense.story.blocks import Block, Document, leave_out, scene_break, total_words
from suspense.story.files import UnreadableError, check_size, check_words, naming, read_bytes
from suspense.story.formats import SUFFIXES, UNSUPPORTED_MANUSCRIPTS, read_document
from suspense.story.headings import is_plain_title, parse_heading
from suspense.story.labels import matter_heading
from suspense.story.wrappers import mark_wrappers

_ABOUT_THE_FOLDER = re.compile(r"readme|licen[cs]e|changelog", re.IGNORECASE)
_WORKING_NOTES = re.compile(r"notes|outline|synopsis|characters|research|to-?do", re.IGNORECASE)


def story_files(folder: str | os.PathLike[str], *, recursive: bool = False) -> list[Path]:
    """The readable files in natural order (2 before 10), without hidden, lock or README files."""
    return [path for path in _listing(Path(folder), recursive) if path.suffix.lower() in SUFFIXES]


def _listing(folder: Path, recursive: bool) -> list[Path]:
    try:
        entries = [
            path for path in folder.iterdir() if not path.name.startswith((".", "~$", "__MACOSX"))
        ]
    except OSError as error:
        raise InputError(f"{folder.name} cannot be opened: {error.strerror or error}.") from error
    found = []
    for path in sorted(entries, key=_natural):
        if path.is_dir():
            found += _listing(path, recursive) if recursive and not path.is_symlink() else []
        elif not _ABOUT_THE_FOLDER.fullmatch(path.stem):
            found.append(path)
    return found


def _natural(path: Path) -> tuple[int, list[str | int], str]:
    """Numbers sort by value, however they are written. A prologue leads and an epilogue follows."""
    name = _spaced(path).lower()
    if (heading := parse_heading(name.title())) and heading.word and heading.number is not None:
        name = f"{heading.word} {heading.number} {heading.title.lower()}"
    rank = -1 if name.startswith("prolog") else 1 if name.startswith("epilog") else 0
    pieces = re.split(r"(\d+)", name)
    return rank, [int(p) if at % 2 else p.strip() for at, p in enumerate(pieces)], path.name


def _spaced(path: Path) -> str:
    return " ".join(re.split(r"[\s_-]+", path.name if path.is_dir() else path.stem))


def read_folder(folder: Path) -> Document:
    """Each file is a chapter and each subfolder a part, but a chapter's own folder holds scenes."""
    listing = _listing(folder, recursive=True)
    files = [path for path in listing if path.suffix.lower() in SUFFIXES | UNSUPPORTED_MANUSCRIPTS]
    if not files:
        raise UnreadableError(f"holds no chapter files. They may be {', '.join(sorted(SUFFIXES))}.")
    _refuse_twins(files)
    check_size(sum(path.stat().st_size for path in files if path.exists()))
    blocks: list[Block] = []
    part, words, marked = folder, 0, True
    for path in files:
        with naming(path.name):
            document = read_document(read_bytes(path), path.suffix)
        check_words(words := words + total_words(document.blocks))
        if kind := _matter(path.relative_to(folder)):
            leave_out(document.blocks, kind)
            blocks += document.blocks
            continue
        parent = Block(_spaced(path.parent), level=1)
        of_scenes = path.parent != folder and parent.heading and parent.heading.kind == "chapter"
        if path.parent not in (part, folder):
            blocks.append(parent if of_scenes else Block(parent.text, role="part"))
        part, marked = path.parent, marked and document.marked
        if of_scenes and not document.marked:
            for block in document.blocks:
                block.demote()
            blocks += [scene_break(), *document.blocks]
        else:
            blocks += _headed(document, _spaced(path))
    return Document(blocks, marked=marked)


def _matter(path: Path) -> str:
    """The kind of matter that the name of a file, or of its subfolder, says it holds."""
    if any(_WORKING_NOTES.fullmatch(name) for name in (*path.parts[:-1], path.stem)):
        return "working notes"
    name = Block(" ".join(re.split(r"[\s_-]+", path.stem)).lstrip("0123456789. "), level=1)
    return matter_heading(name, sure=True)


def _refuse_twins(files: list[Path]) -> None:
    seen: dict[Path, Path] = {}
    for path in files:
        if (twin := seen.setdefault(path.with_suffix(""), path)) is not path:
            raise UnreadableError(
                f"holds both {twin.name} and {path.name}, which would be read as two chapters. "
                "Move one of them out."
            )


def _headed(document: Document, name: str) -> list[Block]:
    """The file's blocks under a top-level heading: its own first line, or else its name."""
    blocks = [block for block in document.blocks if block.text]
    if document.marked:
        for block in blocks:
            block.role = block.role and "section"
        return [Block(name, level=1, role="chapter"), *blocks]
    blocks = mark_wrappers(blocks)
    for block in blocks:
        block.demote()
    first, *rest = [block for block in blocks if not block.matter] or [Block("")]
    if rest and (
        first.level or (first.heading and not first.is_prose) or is_plain_title(first.text)
    ):
        first.level, first.role = 1, ""
        return blocks
    return [Block(document.title or name, level=1), *blocks]
