"""The data that the reader's scripts share. Each takes the data folder as an argument."""

import functools
import re
from pathlib import Path

from suspense import Story
from suspense.reading.fitting.labels import Run, read_runs

TRAINING = Path(__file__).parent.parent / "training"


def labelled_runs(data: Path) -> list[Run]:
    """The public passages, then this repository's. `set` names the file that each is from."""
    text = functools.cache(lambda name: (data / "novels" / name).read_text(encoding="utf-8"))
    runs = []
    for file in (data / "passages.jsonl.gz", *sorted(TRAINING.glob("*.jsonl"))):
        for run in read_runs(file):
            for passage in run["passages"]:
                if "span" in passage:
                    passage["text"] = text(run["novel"])[slice(*passage["span"])]
            runs.append({**run, "set": file.name.partition(".")[0]})
    return runs


def novel_splits(data: Path) -> dict[Path, str]:
    """Each novel's split, which is that of its author's labelled passages."""
    splits = {run["source"]: run["split"] for run in read_runs(data / "passages.jsonl.gz")}
    files = sorted((data / "novels").glob("*.txt"))
    return {file: splits["gutenberg:" + re.split(r"\D", file.name)[0]] for file in files}


def novels(data: Path, *, test: bool) -> list[Story]:
    files = [file for file, split in novel_splits(data).items() if (split == "test") == test]
    return [Story.from_file(file) for file in files]
