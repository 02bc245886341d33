"""Check chapter detection against the reference novels.

    python scripts/evaluate_chapters.py DATA

chapter_answers.json gives, for each novel, the line of every chapter's heading and the story's last
line. The answers are model-checked against the texts, with a pattern written for each book and not
with the detector. The rules were developed on these books, so expect less on others.
"""

from __future__ import annotations

import argparse
import json
import re
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from suspense.story import Story, decode

ANSWERS = Path(__file__).with_name("chapter_answers.json")
# Only letters and digits are compared, so that rewrapping and dropped marks do not matter.
HEADING_LETTERS = 200  # the most that a heading and its title may hold
END_LETTERS = 100
PROBE_LETTERS = 40


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(r"[\[{]\d+[\]}]", "", text))


def detected(text: str) -> list[str]:
    return [chapter.text for chapter in Story.from_text(text).chapters]


def without_blank_lines(text: str) -> list[str]:
    """The detector on the same book with one paragraph to a line: no spacing marks a heading."""
    return detected("\n".join(" ".join(lines.split()) for lines in re.split(r"\n\s*\n", text)))


def baseline(text: str) -> list[str]:
    """Split at every line that starts with the word "Chapter"."""
    return re.split(r"(?m)^\s*(?:CHAPTER|Chapter) .*$", text)[1:] or [text]


def faults(text: str, chapters: list[str], starts: list[int], end: int) -> tuple[str, str]:
    """What is wrong with the chapters' starts, and with the story's end; empty if nothing."""
    lines = [letters(line) for line in text.split("\n")]
    offsets, book = list(accumulate(map(len, lines), initial=0)), "".join(lines)
    last = offsets[end]
    ends = letters(chapters[-1])[-PROBE_LETTERS:] in book[last - END_LETTERS - PROBE_LETTERS : last]
    end_fault = "" if ends else "the last chapter does not end where the story does"
    if len(chapters) != len(starts):
        return f"{len(chapters)} chapters found, of {len(starts)}", end_fault
    for count, (chapter, line) in enumerate(zip(chapters, starts, strict=True), 1):
        near = book[offsets[line - 1] :][: HEADING_LETTERS + PROBE_LETTERS]
        # A section number may have been dropped at the first scene break.
        if letters(chapter[:1000].split("\n\n")[0])[:PROBE_LETTERS] not in near:
            return f"chapter {count} does not start at line {line}", end_fault
    return "", end_fault


def evaluate(novels: Path, split: Callable[[str], list[str]]) -> dict[str, tuple[str, str]]:
    results = {}
    for name, answer in json.loads(ANSWERS.read_text(encoding="utf-8")).items():
        text = decode((novels / name).read_bytes())
        results[name] = faults(text, split(text), answer["starts"], answer["end"])
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description="Check chapter detection on the reference novels.")
    parser.add_argument("data", type=Path, help="the folder that holds novels/")
    novels = parser.parse_args().data / "novels"
    for split in (detected, without_blank_lines, baseline):
        results = evaluate(novels, split)
        starts = sum(not start for start, _ in results.values())
        whole = sum(not any(found) for found in results.values())
        print(
            f"{split.__name__}: all starts right in {starts} of {len(results)}, end too in {whole}"
        )
        for name, found in results.items():
            if any(found) and split is not baseline:
                print(f"  {name}: {'; '.join(filter(None, found))}")


if __name__ == "__main__":
    main()
