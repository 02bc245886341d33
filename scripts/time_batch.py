"""Time `suspense batch`: short stories beside a novel, and resuming a very large run.

python scripts/time_batch.py DATA speed
python scripts/time_batch.py DATA resume [--stories 100000]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa

import suspense
from suspense.story.tables import read_rows
from suspense.studies.batch.entries import Entry, Source
from suspense.studies.batch.store import Part, pack, unpack
from suspense.studies.batch.writer import write_parts

NOVEL = "novels/139_the_lost_world.txt"
SHORT = {"HANNA": "generated_hanna_llm.jsonl.gz", "five-sentence": "tiny_stories_rated.jsonl"}
WORDS = 25_000  # of each kind
PART = 80  # stories of this length that two cores read at once


def speed(data: Path, scratch: Path, repeats: int) -> None:
    """With the model loaded and no cache. Kinds take turns, and each keeps its best time."""
    novel = suspense.Story.from_file(data / NOVEL)
    chapters = [f"Chapter {n}\n\n{chapter.text}" for n, chapter in enumerate(novel.chapters, 1)]
    inputs = {"novel": ["\n\n".join(first_words(chapters))]}
    for kind, file in SHORT.items():
        inputs[kind] = first_words([row["text"] for row in read_rows(data / file)])
    suspense.batch(inputs["HANNA"][:2], scratch / "warm", cache=False)
    rates: dict[str, list[tuple[float, float]]] = {kind: [] for kind in inputs}
    for repeat in range(repeats):
        for kind, texts in inputs.items():
            wall, cpu = time.perf_counter(), time.process_time()
            run = suspense.batch(texts, scratch / f"{kind}{repeat}", cache=False)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            rates[kind].append(
                (run.stories["words"].sum() / wall, run.stories["words"].sum() / cpu)
            )
    best = {kind: [max(x) for x in zip(*found, strict=True)] for kind, found in rates.items()}
    for kind, (wall, cpu) in best.items():
        print(
            f"{kind}, {len(inputs[kind])} stories: "
            f"{wall:,.0f} words a second ({wall / best['novel'][0]:.0%}), "
            f"{cpu:,.0f} a CPU second ({cpu / best['novel'][1]:.0%})"
        )


def first_words(texts: list[str]) -> list[str]:
    words = 0
    return [text for text in texts if (words := words + len(text.split())) <= WORDS]


def resume(data: Path, scratch: Path, stories: int) -> None:
    """As after a kill: no tables yet, and one story left. One real part is stored many times."""
    rows = list(islice(read_rows(data / SHORT["HANNA"]), PART))
    seed = suspense.batch([row | {"id": at} for at, row in enumerate(rows)], scratch / "seed")
    part, table = Part.of(dict(seed.analyses())), scratch / "stories.jsonl"
    with table.open("w", encoding="utf-8") as file:
        for number, row in zip(range(stories), cycle(rows)):
            print(json.dumps(row | {"id": number}), file=file)
        print(json.dumps({"id": "last", "text": rows[0]["text"]}), file=file)

    def copies(entries: Iterator[Entry]) -> Iterator[Part]:
        while len(ids := [entry.id for entry in islice(entries, PART)]) == PART:
            tables = [
                pack(old.set_column(0, "id", pa.array(ids).take(old["id"].cast(pa.int64()))))
                for old in map(unpack, part.tables)
            ]
            scenes = dict(zip(ids, part.scenes.values(), strict=True))
            yield replace(part, scenes=scenes, tables=tuple(tables))
        raise InterruptedError

    settings = json.loads((seed.folder / "run.json").read_bytes())["settings"]
    with suppress(InterruptedError):
        write_parts(iter(Source(table)), scratch / "run", copies, settings)
    words = seed.stories["words"].mean()
    timed(f"{stories:,} stories of {words:.0f} words", table, scratch / "run", "--no-cache")


def timed(label: str, table: Path, folder: Path, *options: str) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "suspense", "batch", str(table), "-o", str(folder), *options]
    with subprocess.Popen(command) as process:
        _, _, usage = os.wait4(process.pid, 0)
    print(
        f"{label}: {time.perf_counter() - start:.1f} s, {usage.ru_utime:.1f} s user and "
        f"{usage.ru_stime:.1f} s system CPU, {usage.ru_maxrss / 1024:,.0f} MB at most"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the evaluation data")
    parser.add_argument("what", choices=["speed", "resume"])
    parser.add_argument("--stories", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.what == "speed":
            speed(given.data, Path(scratch), given.repeats)
        else:
            resume(given.data, Path(scratch), given.stories)


if __name__ == "__main__":
    main()
